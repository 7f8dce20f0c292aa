//! Films of a run: GIFs, numbered frames, and videos as ffprobe reads them.

use std::os::unix::{fs::PermissionsExt, process::CommandExt};

use crate::{
    Folder,
    pictures::{describe, pixels},
    process::{ENDLESS, Process},
    stderr,
};

const SOUP: &str = "--size 45x33 --soup 0.4 --seed 1";

fn probe(folder: &Folder, file: &str) -> String {
    let entries = "stream=codec_name,width,height,pix_fmt,r_frame_rate,nb_read_frames";
    let probe =
        format!("ffprobe -v error -count_frames -show_entries {entries} -of csv=p=0 {file}");
    String::from_utf8(folder.shell(&probe).stdout).unwrap().trim().to_owned()
}

#[test]
fn a_gif_of_a_whole_period_loops_without_a_stutter_or_a_strobe() {
    let folder = Folder::new();
    for (run, delays) in [
        ("blinker --generations 2 --label", "50 ".repeat(2)),
        ("blinker --size 9 --generations 100", "50 ".repeat(100)),
        ("blinker --generations 3 --fps 10", "10 ".repeat(4)),
        ("glider --size 10 --generations 40", "6 ".repeat(40)),
        ("glider --generations 40 --zoom 1", "6 ".repeat(41)),
        ("block --generations 0", "6 ".to_owned()),
    ] {
        folder.run(&format!("{run} -o a.gif"));
        assert_eq!(describe(&folder, "%T ", "a.gif"), delays, "{run}");
    }
}

#[test]
fn numbered_frames_are_those_of_the_gif_and_older_ones_are_pointed_out() {
    let folder = Folder::new();
    let run = format!("{SOUP} --zoom 2 --image-size 90 --colour age --frame-every 4");
    folder.run(&format!("{run} --generations 10 -o f_%02d.png -o a.gif"));
    assert_eq!(folder.names(), "a.gif f_00.png f_01.png f_02.png f_03.png");
    assert!(pixels(&folder, "f_*.png") == pixels(&folder, "a.gif"));
    let (_, notes) = folder.run_with_notes(&format!("{run} --generations 4 -o f_%02d.png"));
    assert!(notes.contains("f_02.png and any later frames are not from this run"), "{notes}");
}

#[test]
fn a_zoom_out_goes_from_single_cells_to_the_picture_of_the_whole() {
    let folder = Folder::new();
    let run = "--size 512x256 --soup 0.4 --seed 1 --image-size 128x64";
    folder.run(&format!("{run} --generations 50 --zoom-out --frames 9 -o f%d.png -o whole.png"));
    assert!(pixels(&folder, "f9.png") == pixels(&folder, "whole.png"));
    folder.run(&format!("{run} --generations 0 --zoom 8 -o close.png"));
    assert!(pixels(&folder, "f0.png") == pixels(&folder, "close.png"));
    assert!(!folder.path("f10.png").exists());
}

#[test]
fn videos_are_of_the_kind_that_every_player_takes_whatever_the_size() {
    let folder = Folder::new();
    folder.run(&format!("{SOUP} --generations 40 --zoom 3 -o a.mp4 -o a.WEBM -o a.png"));
    assert_eq!(probe(&folder, "a.mp4"), "h264,136,100,yuv420p,30/1,41");
    assert_eq!(probe(&folder, "a.WEBM"), "vp9,135,99,yuv420p,30/1,41");
    let last =
        folder.shell("ffmpeg -v error -i a.mp4 -vf crop=135:99:0:0:exact=1 -update 1 last.png");
    assert!(last.status.success(), "{}", stderr(&last));
    let (last, exact) = (pixels(&folder, "last.png"), pixels(&folder, "a.png"));
    let error: usize = last.iter().zip(&exact).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
    assert!(last.len() == exact.len() && error < 8 * exact.len(), "{error} in {}", exact.len());

    folder.run("glider --generations 4 --image-size 64x48 --fps 2.5 -o b.mp4");
    assert_eq!(probe(&folder, "b.mp4"), "h264,64,48,yuv420p,5/2,5");
}

#[test]
fn a_video_that_cannot_be_made_is_refused_before_the_run() {
    let folder = Folder::new();
    let refusal = |options: &str| {
        let mut command = folder.command(&format!("run {SOUP} {ENDLESS} -o a.rle {options}"));
        let output = command.env("PATH", folder.path("")).output().unwrap();
        assert!(!output.status.success() && !folder.path("a.rle").exists());
        stderr(&output)
    };
    assert!(refusal("-o a.mp4").contains("a.mp4 needs ffmpeg, which is not on the PATH"));
    assert!(refusal("-o a.mp4 --image-size 641x480").contains("make it 642x480"));
    install_ffmpeg(&folder, "");
    assert!(refusal("-o a.webm").contains("needs an ffmpeg that has libvpx-vp9"));
}

/// Puts an `ffmpeg` in the folder that has only H.264, and runs this `script` when it is to encode.
fn install_ffmpeg(folder: &Folder, script: &str) {
    let listing = "case \"$*\" in *-encoders) echo ' V libx264 '; exit;; esac";
    // A file that this process had open for writing could not be run while another test forks.
    folder.write("script", format!("#!/bin/sh\n{listing}\n{script}\n"));
    assert!(folder.shell("cat script > ffmpeg").status.success());
    std::fs::set_permissions(folder.path("ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn a_failing_ffmpeg_loses_nothing_else() {
    let unbroken = Folder::new().run(&format!("{SOUP} --generations 150"));
    for script in
        ["echo 'No space left' >&2; exit 1", "cat >/dev/null; echo 'No space left' >&2; exit 1"]
    {
        let folder = Folder::new();
        install_ffmpeg(&folder, script);
        folder.write("a.mp4", "earlier");
        let run = format!(
            "run {SOUP} --generations 150 --zoom 2 --engine cpu -o a.mp4 -o a.gif -o a.rle"
        );
        let output = folder.shell(&format!("PATH=\"$PWD:$PATH\"; teralife {run}"));
        let complaint = "error: cannot write a.mp4, since ffmpeg failed: No space left";
        assert!(stderr(&output).contains(complaint), "{}", stderr(&output));
        assert_eq!((output.status.code(), folder.read("a.mp4").as_str()), (Some(1), "earlier"));
        assert_eq!(folder.run("a.rle --generations 0")["checksum"], unbroken["checksum"]);
        assert_eq!(describe(&folder, ".", "a.gif").len(), 151);
    }
}

#[test]
fn ctrl_c_to_the_whole_group_of_processes_leaves_a_video_that_plays() {
    let folder = Folder::new();
    let films = "--zoom 2 --fps 10 --frame-every 1000 -o f%d.png -o a.mp4";
    let mut command = folder.command(&format!("run {SOUP} {ENDLESS} {films} --engine cpu"));
    let mut run = Process::start(command.process_group(0));
    folder.wait_for_file("f20.png");
    run.interrupt_group();
    assert_eq!(run.status(), Some(130));
    let frames = folder.names().matches(".png").count();
    assert_eq!(probe(&folder, "a.mp4"), format!("h264,90,66,yuv420p,10/1,{frames}"));
}
