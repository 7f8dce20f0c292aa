//! Pictures for slides, as ImageMagick reads them.

use crate::{Folder, stderr};

fn describe(folder: &Folder, format: &str, file: &str) -> String {
    String::from_utf8(folder.shell(&format!("convert '{file}' -format '{format}' info:")).stdout)
        .unwrap()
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
        let pixels = |name: &str| folder.shell(&format!("convert {name} rgb:-")).stdout;
        assert!(pixels("u.gif") == pixels("even.gif"), "{options}");
    }
}

#[test]
fn a_label_lies_beneath_the_cells_and_changes_with_the_generation() {
    let folder = Folder::new();
    folder.run("block --size 20 --zoom 8 --generations 1 --label -o a.gif");
    assert_eq!(describe(&folder, "%wx%h ", "a.gif"), "160x173 ".repeat(2));
    let digest = |frame: u32, part: &str| {
        folder.shell(&format!("convert 'a.gif[{frame}]' -crop {part} +repage rgb:-")).stdout
    };
    assert_eq!(digest(0, "160x160+0+0"), digest(1, "160x160+0+0"));
    assert_ne!(digest(0, "160x13+0+160"), digest(1, "160x13+0+160"));
}

#[test]
fn an_option_for_pictures_needs_one() {
    let folder = Folder::new();
    for option in ["--fit", "--grid", "--label", "--palette ember", "--fps 2 -o a.png"] {
        let output =
            folder.command(&format!("run glider --generations 1 {option}")).output().unwrap();
        assert!(
            output.status.code() == Some(2) && stderr(&output).contains("add --output"),
            "{option}"
        );
    }
}
