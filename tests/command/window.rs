//! The app in a real window, under Xvfb.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use crate::{Folder, assert_in_module, stderr, wait_for};

/// A process that ends with the test.
struct Owned(Child);

impl Drop for Owned {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct Desktop {
    app: Owned,
    _server: Owned,
    folder: Folder,
    display: String,
    window: String,
}

impl Desktop {
    fn open(arguments: &str) -> Self {
        assert_in_module("window");
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0", "900x600x24", "-nolisten", "tcp"])
            .stdout(Stdio::piped())
            .spawn()
            .map(Owned)
            .expect("these tests need Xvfb");
        let display = format!(
            ":{}",
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap()
        );
        let folder = Folder::new();
        let app = Owned(
            folder
                .command(arguments)
                .env("DISPLAY", &display)
                .env("XDG_DATA_HOME", folder.path("data"))
                .env("WINIT_X11_SCALE_FACTOR", "1")
                .env_remove("WAYLAND_DISPLAY")
                .spawn()
                .unwrap(),
        );
        let mut desktop = Self { app, _server: server, folder, display, window: String::new() };
        desktop.window = String::from_utf8(
            desktop.shell("timeout 120 xdotool search --sync --onlyvisible --name teralife"),
        )
        .unwrap()
        .trim()
        .to_owned();
        desktop.xdotool("windowfocus --sync $W");
        // The seam is drawn once the torus is there, and the first frames have fitted it.
        wait_for(|| {
            desktop
                .pixels()
                .any(|(_, _, [red, green, blue])| red > 140 && green < 125 && blue < 30)
                .then_some(())
        });
        desktop.until_idle();
        desktop
    }

    fn shell(&self, script: &str) -> Vec<u8> {
        let output = self
            .folder
            .shell(&format!("export DISPLAY={} W={}; {script}", self.display, self.window));
        assert!(output.status.success(), "{script}: {}", stderr(&output));
        output.stdout
    }

    fn xdotool(&self, commands: &str) {
        self.shell(&format!("xdotool {commands}"));
    }

    /// Waits until the app uses no processor time, as it should whenever it is paused.
    fn until_idle(&self) {
        let ticks = || {
            std::fs::read_to_string(format!("/proc/{}/stat", self.app.0.id()))
                .unwrap()
                .split(' ')
                .skip(13)
                .take(2)
                .collect::<Vec<_>>()
                .join(" ")
        };
        wait_for(|| {
            let before = ticks();
            std::thread::sleep(std::time::Duration::from_millis(600));
            (ticks() == before).then_some(())
        });
    }

    /// The pixels of the torus, away from the bars and the cards.
    fn pixels(&self) -> impl Iterator<Item = (usize, usize, [u8; 3])> {
        let bytes = self.shell("import -window root -crop 440x330+260+130 -depth 8 rgb:- && import -window root -crop 440x60+260+36 -depth 8 rgb:-");
        (0..bytes.len() / 3).map(move |index| {
            (
                260 + index % 440,
                130 + index / 440,
                [0, 1, 2].map(|channel| bytes[3 * index + channel]),
            )
        })
    }

    /// The left, top, width and height of the live cells that show.
    fn live(&self) -> Option<[usize; 4]> {
        let lit: Vec<_> =
            self.pixels().filter(|pixel| pixel.2 == [235, 240, 245] && pixel.1 < 460).collect();
        let (left, right) =
            (lit.iter().map(|pixel| pixel.0).min()?, lit.iter().map(|pixel| pixel.0).max()?);
        Some([left, lit[0].1, right - left + 1, lit.last()?.1 - lit[0].1 + 1])
    }

    fn keep(&self, name: &str) {
        let folder = format!("{}/../screenshots", env!("CARGO_TARGET_TMPDIR"));
        self.shell(&format!("mkdir -p '{folder}' && import -window root '{folder}/{name}.png'"));
    }
}

/// With no hardware GPU, that is the CPU engine, and pixels that the host draws.
#[test]
fn the_default_engine_draws_and_runs() {
    draw_run_resize_and_hide("auto");
}

#[test]
fn the_gpu_engine_draws_and_runs() {
    draw_run_resize_and_hide("gpu");
}

#[test]
fn the_cpu_engine_pastes_and_copies() {
    paste_run_undo_and_copy("cpu");
}

#[test]
fn the_gpu_engine_pastes_and_copies() {
    paste_run_undo_and_copy("gpu");
}

fn draw_run_resize_and_hide(engine: &str) {
    // This torus fills the window with cells of 16 pixels, of which one is a grid line.
    let mut desktop = Desktop::open(&format!("--size 28 --engine {engine}"));
    desktop.xdotool("key bracketleft sleep 0.5 key f");
    desktop.until_idle();
    for x in [434, 450, 466] {
        desktop.xdotool(&format!("mousemove {x} 300 sleep 0.2 click 1"));
    }
    let [left, top, ..] = wait_for(|| desktop.live().filter(|live| live[2..] == [47, 15]));
    assert!((left - 1..left + 15).contains(&434) && (top - 1..top + 15).contains(&300));
    desktop.keep(&format!("blinker-{engine}"));
    desktop.xdotool("key space");
    wait_for(|| (desktop.live() == Some([left + 16, top - 16, 15, 47])).then_some(()));

    // A fourth cell makes a row that becomes a beehive.
    desktop.xdotool("key space mousemove 482 300 sleep 0.5 click 1");
    wait_for(|| (desktop.live() == Some([left, top, 63, 15])).then_some(()));
    // A held key repeats, and must start the run only once. Otherwise the next G would start it
    // again half of the time, and the app would never be idle.
    desktop.xdotool("keydown g sleep 1.2 keyup g");
    let beehive = Some([left, top - 16, 63, 47]);
    wait_for(|| (desktop.live() == beehive).then_some(()));
    desktop.xdotool("key g windowsize $W 1 1 sleep 0.3 windowunmap $W sleep 0.3 windowmap --sync $W windowsize $W 900 600");
    desktop.until_idle();
    assert_eq!(desktop.live(), beehive);
    assert!(desktop.app.0.try_wait().unwrap().is_none());
}

fn paste_run_undo_and_copy(engine: &str) {
    let desktop = Desktop::open(&format!("--size 28 --engine {engine}"));
    desktop.folder.write(
        "post",
        "Code: Select all\r\n  x = 3, y = 3, rule = B3/S23\r\n  b2o$2o$\r\n  bo!\r\n",
    );
    desktop.shell("xclip -selection clipboard -i post >/dev/null 2>&1");
    desktop.xdotool("mousemove 450 300 sleep 0.2 key ctrl+v");
    desktop.until_idle();
    desktop.keep(&format!("ghost-{engine}"));
    // The cells that it places are selected, and so tinted, until Escape.
    desktop.xdotool("click 1");
    desktop.until_idle();
    desktop.xdotool("key Escape");
    let placed = wait_for(|| desktop.live());
    desktop.xdotool("key g");
    wait_for(|| (desktop.live() != Some(placed)).then_some(()));
    desktop.xdotool("key g");
    desktop.until_idle();
    desktop.xdotool("key ctrl+z ctrl+a ctrl+c");
    wait_for(|| {
        (desktop.shell("xclip -selection clipboard -o || true")
            == b"x = 3, y = 3, rule = B3/S23\nb2o$2o$bo!\n")
            .then_some(())
    });
    desktop.keep(&format!("copied-{engine}"));

    // Clear leaves the drawing among the recent ones, on disk.
    desktop.xdotool("key shift+c");
    wait_for(|| desktop.live().is_none().then_some(()));
    assert!(desktop.shell("cat data/teralife/drawings/*.rle").ends_with(b"\nb2o$2o$bo!\n"));
    desktop.xdotool("key shift+o");
    desktop.until_idle();
    desktop.keep(&format!("recent-drawings-{engine}"));
    desktop.xdotool("key Return");
    desktop.until_idle();

    // A paste takes what was cut just before it. The clipboard held a row, which is not square.
    desktop.shell("echo 'OOO' | xclip -selection clipboard >/dev/null 2>&1");
    desktop.xdotool("key ctrl+a ctrl+x ctrl+v");
    desktop.until_idle();
    desktop.xdotool("click 1");
    desktop.until_idle();
    desktop.xdotool("key Escape");
    wait_for(|| desktop.live().filter(|live| live[2..] == [47, 47]));
}
