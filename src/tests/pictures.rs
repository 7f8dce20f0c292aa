//! Pictures show what is there, on every engine.

use crate::{
    Colouring, EngineKind, ErrorKind, Options, PictureOptions, Rect, Size, Soup, Universe,
    engine::tests::{on_cpu, on_reference},
    palette::{PALETTES, Palette, Rgb},
};

const NIGHT: Palette = PALETTES[0];

#[derive(Debug, PartialEq)]
struct Decoded {
    size: (u32, u32),
    pixels: Vec<Rgb>,
}

impl Decoded {
    fn of(png: Vec<u8>) -> Self {
        let mut decoder = png::Decoder::new(std::io::Cursor::new(png));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut pixels).unwrap();
        Self { size: (info.width, info.height), pixels: pixels.as_chunks().0.to_vec() }
    }

    fn at(&self, x: u32, y: u32) -> Rgb {
        self.pixels[(y * self.size.0 + x) as usize]
    }

    fn count(&self, colour: Rgb) -> usize {
        self.pixels.iter().filter(|&&pixel| pixel == colour).count()
    }
}

fn picture(universe: &mut Universe, options: PictureOptions) -> Decoded {
    Decoded::of(universe.picture_with(&options).unwrap())
}

fn loaded(rle: &str, size: Size, options: &Options) -> Universe {
    let pattern: crate::Pattern = rle.parse().unwrap();
    let mut universe = Universe::new(size, pattern.rule().unwrap_or_default(), options).unwrap();
    universe.load(&pattern).unwrap();
    universe
}

#[test]
fn a_picture_shows_states_or_density_and_never_loses_a_glider() {
    let mut strains = loaded("x=4,y=1,rule=QuadLife\nABCD!", Size::of(5, 1), &on_cpu());
    let pixels = [&NIGHT.strains[..], &[NIGHT.dead]].concat();
    assert_eq!(picture(&mut strains, PictureOptions::new()), Decoded { size: (5, 1), pixels });

    let mut large = loaded("#CXRLE Pos=1,1\nbo$2bo$3o!", Size::of(4000, 2000), &on_cpu());
    large.fill_rect(Rect::new(-2000, -1000, 100, 100), Soup::FULL).unwrap();
    large.fill_rect(Rect::new(-1900, -1000, 100, 100), Soup::half_full(1)).unwrap();
    let small = PictureOptions::new().longest_side(40);
    let shown = picture(&mut large, small.colouring(Colouring::State));
    assert_eq!((shown.size, shown.at(0, 0), shown.at(2, 0)), ((40, 20), NIGHT.alive, NIGHT.dead));
    let (half, glider) = (shown.at(1, 0)[0], shown.at(20, 10)[0]);
    assert!((185..195).contains(&half) && (75..95).contains(&glider), "{half} {glider}");
    assert_ne!(picture(&mut large, small).at(20, 10), NIGHT.dead);
}

#[test]
fn the_outermost_cells_of_a_vast_pattern_show() {
    let mut far = Universe::new(Size::PLANE, crate::Rule::LIFE, &on_cpu()).unwrap();
    for at in [-900_000_000, 900_000_000] {
        far.set_cell(at, at, 1).unwrap();
    }
    let shown = picture(&mut far, PictureOptions::new().longest_side(400));
    let is_bright = |pixel: &Rgb| pixel.iter().any(|&channel| channel > 50);
    let (upper, lower) = shown.pixels.split_at(shown.pixels.len() / 2);
    assert!(upper.iter().any(is_bright) && lower.iter().any(is_bright));
}

/// Blocks on the left, and a burning soup of about the same density on the right.
fn blocks_and_fire(options: &Options) -> Universe {
    let mut universe = Universe::new(Size::of(500, 250), crate::Rule::LIFE, options).unwrap();
    universe.fill_rect(Rect::new(20, -125, 200, 250), Soup::half_full(1)).unwrap();
    universe.step(12).unwrap();
    let mut blocks = crate::Cells::new(200, 240).unwrap();
    for (x, y) in (0..200).flat_map(|x| (0..240).map(move |y| (x, y))) {
        blocks.set(x, y, u8::from(x % 4 < 2 && y % 5 < 2)).unwrap();
    }
    universe.set_region(-230, -120, &blocks).unwrap();
    universe
}

#[test]
fn zoomed_out_a_fire_glows_and_blocks_do_not_on_every_engine() {
    let options = PictureOptions::new().longest_side(63);
    let shown = picture(&mut blocks_and_fire(&on_reference()), options);
    let warmth = |columns: std::ops::Range<u32>| {
        let pixels = columns.flat_map(|x| (5..25).map(move |y| (x, y)));
        pixels.map(|(x, y)| shown.at(x, y)).filter(|[red, _, blue]| red > blue).count()
    };
    assert!(warmth(5..25) == 0 && warmth(37..57) > 300, "{} {}", warmth(5..25), warmth(37..57));
    for engine in [EngineKind::Cpu, EngineKind::Gpu] {
        let mut universe = blocks_and_fire(&Options::new().engine(engine));
        assert!(picture(&mut universe, options) == shown, "{engine}");
        assert!(picture(&mut universe, options.colouring(Colouring::State)) != shown);
    }
}

#[test]
fn a_region_across_the_wrap_looks_as_the_same_cells_do_in_the_middle() {
    let mut torus = blocks_and_fire(&on_cpu());
    let region = Rect::new(101, 33, 500, 250);
    let mut turned = Universe::new(torus.size(), torus.rule(), &on_cpu()).unwrap();
    turned.set_region(-250, -125, &torus.region(region).unwrap()).unwrap();
    for colouring in [Colouring::State, Colouring::Activity] {
        let options = PictureOptions::new().longest_side(100).colouring(colouring);
        let across = picture(&mut torus, options.region(region));
        assert!(across == picture(&mut turned, options), "{colouring:?}");
    }
}

#[test]
fn a_torus_fills_an_exact_size_and_a_pattern_is_shown_whole_in_its_middle() {
    let slide = PictureOptions::new().size(321, 180).colouring(Colouring::State);
    for side in [7, 100, 1000] {
        let mut full = Universe::new(Size::of(side, side), crate::Rule::LIFE, &on_cpu()).unwrap();
        full.fill(Soup::FULL).unwrap();
        let shown = picture(&mut full, slide);
        assert_eq!((shown.size, shown.count(NIGHT.alive)), ((321, 180), 321 * 180), "{side}");
    }
    let shown = picture(&mut loaded("10o!", Size::PLANE, &on_cpu()), slide);
    assert_eq!((shown.size, shown.count(NIGHT.alive)), ((321, 180), 10 * 24 * 24));
    assert_eq!([shown.at(42, 90), shown.at(278, 90)], [NIGHT.alive; 2]);
}

#[test]
fn under_b0_only_the_cells_that_differ_from_the_background_show() {
    for rule in ["B03/S23", "B0/S2/4"] {
        let mut universe =
            Universe::new(Size::of(100, 100), rule.parse().unwrap(), &on_cpu()).unwrap();
        universe.fill_rect(Rect::new(0, 0, 6, 6), Soup::half_full(3)).unwrap();
        for generation in 0..5 {
            for side in [100, 25] {
                let shown = picture(&mut universe, PictureOptions::new().longest_side(side));
                let share = shown.count(NIGHT.dead) as f32 / shown.pixels.len() as f32;
                assert!((0.85..1.0).contains(&share), "{rule} at {generation} in {side}: {share}");
            }
            let fitted = picture(&mut universe, PictureOptions::new().fit(true).zoom(1));
            assert!(fitted.size.0 <= 16, "{rule} at {generation}: {:?}", fitted.size);
            universe.step(1).unwrap();
        }
    }
}

#[test]
fn a_picture_at_the_end_of_a_run_has_the_ages_of_its_last_generations() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("end.png");
    let options = PictureOptions::new().colouring(Colouring::Age).zoom(1);
    for (size, options) in
        [(Size::of(30, 30), options.region(Rect::new(-2, -2, 5, 5))), (Size::PLANE, options)]
    {
        let mut blinker = loaded("#CXRLE Pos=-1,0\n3o!", size, &on_cpu());
        assert_eq!(blinker.record(&path, 1000, &options).unwrap(), [""; 0]);
        let shown = Decoded::of(std::fs::read(&path).unwrap());
        let expected = [NIGHT.of_age(64), NIGHT.of_age(0), NIGHT.of_trail(0), NIGHT.dead];
        assert_eq!(
            [(2, 2), (1, 2), (2, 1), (1, 1)].map(|(x, y)| shown.at(x, y)),
            expected,
            "{size}"
        );
        assert_eq!(blinker.picture_with(&options).unwrap_err().kind(), ErrorKind::Argument);

        let warnings = blinker.record_while(&path, 1 << 40, &options, |_| false).unwrap();
        assert!(warnings[0].contains("before any ages were measured"), "{warnings:?}");
        assert_eq!(Decoded::of(std::fs::read(&path).unwrap()).count(NIGHT.alive), 3);
    }
}

#[test]
fn a_wrong_recording_is_refused_before_the_first_step() {
    let folder = tempfile::tempdir().unwrap();
    let mut glider = loaded("bo$2bo$3o!", Size::of(20, 20), &on_cpu());
    let usual = PictureOptions::new();
    for (name, options) in [
        ("a.rle", usual),
        ("a_%d.gif", usual),
        ("missing/a.gif", usual),
        ("a.png", usual.zoom_out(true)),
        ("a.mp4", usual.size(641, 480)),
        ("a.gif", usual.size(0, 10)),
        ("a.gif", usual.longest_side(20_000)),
        ("a.gif", usual.zoom(0)),
        ("a.gif", usual.fps(f64::NAN)),
        ("a.gif", usual.frames(0)),
        ("a.gif", usual.frame_every(0)),
        ("a.gif", usual.region(Rect::new(0, 0, 0, 5))),
        ("a.gif", usual.region(Rect::new(0, 0, 21, 5))),
    ] {
        assert!(
            glider.record(folder.path().join(name), 8, &options).is_err(),
            "{name} {options:?}"
        );
        assert_eq!((glider.generation(), folder.path().read_dir().unwrap().count()), (0, 0));
    }
}
