//! Pictures for slides, as ImageMagick reads them.

use crate::{Folder, stderr};

pub fn describe(folder: &Folder, format: &str, file: &str) -> String {
    String::from_utf8(folder.shell(&format!("convert '{file}' -format '{format}' info:")).stdout)
        .unwrap()
}

/// The red, green and blue of every pixel of every frame.
pub fn pixels(folder: &Folder, files: &str) -> Vec<u8> {
    let output = folder.shell(&format!("convert {files} -depth 8 rgb:-"));
    assert!(output.status.success(), "{}", stderr(&output));
    output.stdout
}

#[test]
fn a_fitted_gif_holds_the_whole_flight_on_either_surface() {
    let folder = Folder::new();
    folder.write("g.rle", "x = 3, y = 3\nbo$2bo$3o!");
    for surface in ["torus", "plane"] {
        let look = "--fit --zoom 10 --grid --palette paper --fps 0.5";
        folder.run(&format!(
            "g.rle --surface {surface} --generations 8 {look} -o {surface}.gif -o g.png"
        ));
        assert_eq!(
            describe(&folder, "%wx%h %T ", &format!("{surface}.gif")),
            "70x70 200 ".repeat(9)
        );
    }
    let [torus, plane] =
        ["torus.gif", "plane.gif"].map(|name| std::fs::read(folder.path(name)).unwrap());
    assert_eq!(torus, plane);
    let pixels = "%[hex:p{25,15}] %[hex:p{45,35}] %[hex:p{20,15}]";
    assert_eq!(describe(&folder, pixels, "plane.gif[0]"), "191C24 FAF8F2 AEAEAB");
    assert_eq!(describe(&folder, pixels, "g.png"), "FAF8F2 191C24 AEAEAB");
    folder.run("g.rle --surface plane --generations 0 -o plain.png");
    assert_eq!(describe(&folder, "%wx%h", "plain.png"), "160x160");
}

#[test]
fn a_gif_of_a_run_until_stable_holds_the_whole_run_in_evenly_spaced_frames() {
    let folder = Folder::new();
    for options in ["--generations 1000000", "", "--fit"] {
        let run = format!("r-pentomino --size 64 {options}");
        let last = folder.run(&format!("{run} --until-stable -o u.gif"))["generation"].as_u64();
        let frames = describe(&folder, ".", "u.gif").len() as u64;
        assert!((101..=201).contains(&frames), "{frames} frames");
        let (last, run) = (last.unwrap(), run.replace("--generations 1000000", ""));
        let every = last.div_ceil(frames - 1);
        folder.run(&format!("{run} --generations {last} --frame-every {every} -o even.gif"));
        assert!(pixels(&folder, "u.gif") == pixels(&folder, "even.gif"), "{options}");
    }
}

#[test]
fn a_label_is_small_lies_inside_the_picture_and_changes_with_the_generation() {
    let folder = Folder::new();
    let run = "block --size 20 --zoom 8 --generations 1";
    folder.run(&format!("{run} --label -o a%d.png"));
    folder.run(&format!("{run} -o plain.png"));
    assert_eq!(describe(&folder, "%wx%h ", "a?.png"), "160x160 ".repeat(2));
    let [first, second, plain] =
        ["a0.png", "a1.png", "plain.png"].map(|name| pixels(&folder, name));
    let above = 3 * 160 * 130;
    assert!(first[..above] == plain[..above] && first != plain && first != second);
    assert!(describe(&folder, "%k", "a0.png").parse::<u32>().unwrap() > 20, "its edges are rough");
    let (_, notes) = folder.run_with_notes("block --size 20 --generations 0 --label -o a.png");
    assert!(notes.contains("too small for a label"), "{notes}");
}

#[test]
fn an_exact_size_is_kept_and_the_user_is_told_what_it_crops() {
    let folder = Folder::new();
    let run =
        "--size 600 --soup 0.5 --generations 0 --image-size 301x100 --label -o a.png -o a.gif";
    let (_, notes) = folder.run_with_notes(run);
    assert_eq!(describe(&folder, "%wx%h ", "a.*"), "301x100 ".repeat(2));
    assert_eq!(notes.matches("the middle 600x200 of the torus").count(), 1, "{notes}");
}

#[test]
fn ages_that_cannot_be_measured_are_refused_and_a_resumed_run_measures_them_all() {
    let folder = Folder::new();
    for length in ["--generations 0", "--until-stable"] {
        let output = folder.command(&format!("run glider {length} --colour age -o a.png")).output();
        let output = output.unwrap();
        assert!(output.status.code() == Some(2) && stderr(&output).contains("the colour age"));
    }
    let run = "--size 40 --soup 0.4 --seed 1 --colour age";
    for (earlier, outcome) in [(20, "carries on"), (80, "starts again")] {
        let run = format!("{run} --checkpoint {earlier}.tlife -o a.png --generations");
        folder.run(&format!("{run} {earlier}"));
        let (_, notes) = folder.run_with_notes(&format!("{run} 100"));
        assert!(notes.contains(outcome), "{notes}");
        folder.run(&format!("{} 100", run.replace("a.png", "b.png").replace(".tlife", "b.tlife")));
        assert!(pixels(&folder, "a.png") == pixels(&folder, "b.png"), "{earlier}");
    }
}

#[test]
fn an_option_for_pictures_needs_one() {
    let folder = Folder::new();
    for option in [
        "--fit",
        "--grid",
        "--label",
        "--palette ember",
        "--fps 2 -o a.png",
        "--colour state",
        "--zoom-out -o a.png",
        "--frames 9 -o a.png",
    ] {
        let output =
            folder.command(&format!("run glider --generations 1 {option}")).output().unwrap();
        assert!(
            output.status.code() == Some(2) && stderr(&output).contains("add --output"),
            "{option}"
        );
    }
}
