//! HashLife equals the tiles over long runs, within any memory, and stops whole at its limits.

use pollster::block_on;
use proptest::prelude::*;
use teralife_hashlife::HashLife;

use crate::{
    Colouring, EngineKind, ErrorKind, Format, Options, Pattern, PictureOptions, Rect, Rule, Size,
    Soup, Universe,
    engine::{
        Engine, Kinds, Request,
        tests::{on_cpu, samples, seeded},
    },
    universe::Chart,
};

fn on_tree() -> Options {
    Options::new().engine(EngineKind::HashLife)
}

fn soup(rule: &str, side: u32, options: &Options) -> Universe {
    let mut universe = Universe::new(Size::PLANE, rule.parse().unwrap(), options).unwrap();
    universe.fill_patch(Size::of(side, side), Soup::new(0.4, 3).unwrap()).unwrap();
    universe
}

fn builtin(name: &str) -> Universe {
    Universe::from_pattern(&Pattern::builtin(name).unwrap(), &on_tree()).unwrap()
}

#[test]
fn long_odd_runs_equal_the_tiles_on_any_threads() {
    for (rule, generations) in
        [("Life", 4099), ("QuadLife", 1001), ("345/2/4", 301), ("B2/S34H", 777)]
    {
        let mut tiles = soup(rule, 200, &on_cpu());
        let mut trees = [1, 3].map(|threads| soup(rule, 200, &on_tree().threads(threads)));
        for universe in trees.iter_mut().chain([&mut tiles]) {
            universe.step(generations).unwrap();
            universe.fill_rect(Rect::new(-30, -7, 50, 41), Soup::half_full(1)).unwrap();
            universe.step(generations / 3).unwrap();
        }
        for tree in &mut trees {
            assert_eq!(tree.engine(), EngineKind::HashLife);
            assert_eq!(tree.checksum().unwrap(), tiles.checksum().unwrap(), "{rule}");
            assert_eq!(tree.states().unwrap(), tiles.states().unwrap(), "{rule}");
            assert_eq!(tree.bounds().unwrap(), tiles.bounds().unwrap(), "{rule}");
        }
    }
}

#[test]
fn its_births_its_statistics_and_its_pictures_are_those_of_the_tiles() {
    for rule in ["Life", "345/2/7", "QuadLife"] {
        let [tree, tiles] = [on_tree(), on_cpu()].map(|options| {
            let mut universe = soup(rule, 150, &options.activity(true));
            let activity = universe.activity(20).unwrap();
            let counts = samples(&mut universe, 250, 100);
            let pictures =
                [(Colouring::State, 70), (Colouring::State, 900), (Colouring::Activity, 70)].map(
                    |(colouring, side)| {
                        let options = PictureOptions::new().colouring(colouring).size(side, side);
                        universe.picture_with(&options).unwrap()
                    },
                );
            (activity, counts, pictures)
        });
        assert!(tree == tiles, "{rule}");
    }
}

#[test]
fn with_little_memory_and_short_slices_it_collects_inside_steps_and_stays_exact() {
    // With the larger memory, batches are wide enough to be shared between threads.
    for (threads, memory, side) in [(1, 150_000, 256), (3, 4_000_000, 1024)] {
        let (rect, first) = (Size::of(side, side).rect(), Soup::new(0.4, 3).unwrap());
        let mut tiles = Universe::new(Size::PLANE, Rule::LIFE, &on_cpu()).unwrap();
        tiles.fill_rect(rect, first).unwrap();
        tiles.step(3000).unwrap();
        let settings = on_tree().threads(threads).memory(memory).cpu_settings();
        let mut tree = HashLife::new(Rule::LIFE, &settings).unwrap();
        tree.fill(rect, first).unwrap();
        let (mut generation, mut unfinished_slices) = (0, 0);
        while generation < 3000 {
            let request =
                Request { generation, most: 3000 - generation, work: 200_000, schedule: None };
            let done = tree.advance(request).unwrap().generations;
            generation += done;
            unfinished_slices += u32::from(done == 0);
        }
        assert!(tree.collections() > 2 && unfinished_slices > 0, "{}", tree.collections());
        let checksum = block_on(tree.word_sum()).unwrap().finish(Size::PLANE);
        assert_eq!(checksum, tiles.checksum().unwrap());
    }
}

#[test]
fn a_pattern_that_outgrows_its_memory_stops_whole() {
    let mut tree = soup("B2/S", 40, &on_tree().memory(300_000));
    let error = tree.step(100_000).unwrap_err();
    assert!(error.kind() == ErrorKind::Memory && error.to_string().contains("300 kB"), "{error}");
    let mut tiles = soup("B2/S", 40, &on_cpu());
    tiles.step(tree.generation()).unwrap();
    assert!(tree.generation() > 50);
    assert_eq!(tree.checksum().unwrap(), tiles.checksum().unwrap());
}

#[test]
fn auto_takes_a_gun_to_generation_2_60_and_an_oscillator_to_the_last() {
    let on_auto = |name| Universe::from_pattern(&Pattern::builtin(name).unwrap(), &Options::new());
    let (mut gun, mut early) =
        (on_auto("gosper-glider-gun").unwrap(), builtin("gosper-glider-gun"));
    gun.step(1 << 60).unwrap();
    early.step((1 << 60) % 30).unwrap();
    assert_eq!(gun.population().unwrap(), early.population().unwrap() + 5 * ((1 << 60) / 30));
    assert_eq!(gun.checksum().unwrap_err().kind(), ErrorKind::Size);
    assert!(gun.write(Format::Rle, Vec::new()).unwrap_err().to_string().contains(".mc"));

    let mut pulsar = on_auto("pulsar").unwrap();
    let checksum = pulsar.checksum().unwrap();
    pulsar.step(u64::MAX).unwrap();
    assert_eq!((pulsar.generation(), pulsar.checksum().unwrap()), (u64::MAX, checksum));
}

#[test]
fn a_glider_leaves_the_grid_for_the_tree_and_stops_whole_at_the_end_of_the_plane() {
    let glider = "x=3,y=3\nbo$2bo$3o!".parse::<Pattern>().unwrap().to_cells(Rule::LIFE).unwrap();
    let mut universe = Universe::new(Size::PLANE, Rule::LIFE, &Options::new()).unwrap();
    universe.set_region(999_999_950, 0, &glider).unwrap();
    // Counting every generation keeps it on the tiles for as long as they can go on.
    assert_eq!(universe.trace(400).unwrap(), [5; 400]);
    assert_eq!(universe.bounds().unwrap(), Some(Rect::new(1_000_000_050, 100, 3, 3)));
    assert_eq!(universe.census().unwrap().species[0].name, Some("glider"));

    assert!(universe.step(u64::MAX - 400).unwrap_err().to_string().contains("end of the plane"));
    let bounds = universe.bounds().unwrap().unwrap();
    assert_eq!((bounds.end()[0], universe.region(bounds).unwrap().population()), (1 << 62, 5));
    assert!(universe.set_cell(1 << 62, 0, 1).is_err());
}

/// A square of blocks, 2^`level` cells on a side, of which a quarter are alive.
fn field_of_blocks(level: u32) -> String {
    let nodes = (4..=level).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3));
    "[M2]\n**..**$**..**$$$**..**$**..**$\n".to_owned() + &nodes.collect::<String>()
}

#[test]
fn a_tree_of_10_30_cells_is_stepped_edited_drawn_and_saved_as_a_tree() {
    let pattern: Pattern = field_of_blocks(51).parse().unwrap();
    let mut universe = Universe::from_pattern(&pattern, &Options::new()).unwrap();
    universe.fill_rect(Rect::new((1 << 49) + 4, 1, 2, 2), Soup::EMPTY).unwrap();
    let population = (1 << 100) - 4;
    assert_eq!(samples(&mut universe, 1 << 40, 1 << 40), [(1 << 40, vec![0, population])]);
    assert_eq!(universe.population().unwrap_err().kind(), ErrorKind::Size);

    let chart = Chart::around([0.0; 2], 2f64.powi(49));
    let map = universe.count_texels_on(
        chart,
        Size::PLANE.area_of(Size::of(4096, 4096).rect()),
        9,
        Kinds::States(1),
    );
    let counts = block_on(map).unwrap().remove(0).counts;
    assert_eq!(counts.iter().filter(|&&count| count == 1 << 16).count(), 16, "{counts:?}");
    assert_eq!(counts.iter().sum::<u32>(), 1 << 20);
    assert!(universe.picture(300).is_ok());

    for format in [Format::Macrocell, Format::Snapshot] {
        let mut bytes = Vec::new();
        universe.write(format, &mut bytes).unwrap();
        assert!(bytes.len() < 4000, "{format:?}");
        let pattern = Pattern::from_bytes(bytes).unwrap();
        let mut again = Universe::from_pattern(&pattern, &Options::new()).unwrap();
        assert_eq!((again.generation(), again.population_u128().unwrap()), (1 << 40, population));
        assert_eq!(again.fingerprint().unwrap(), universe.fingerprint().unwrap());
        again.set_cell(1 << 55, 0, 1).unwrap();
        assert_ne!(again.fingerprint().unwrap(), universe.fingerprint().unwrap());
        assert_eq!(
            Universe::from_pattern(&pattern, &on_cpu()).unwrap_err().kind(),
            ErrorKind::Size
        );
    }
    // The edges of this rectangle pass through 2^46 leaves.
    universe.fill_rect(Rect::new(4, 5, 1 << 49, 1 << 49), Soup::EMPTY).unwrap();
    assert_eq!(universe.population_u128().unwrap(), population - (1 << 96));
    let folder = tempfile::tempdir().unwrap();
    universe
        .record(folder.path().join("film.gif"), 2, &PictureOptions::new().size(40, 40))
        .unwrap();

    let mut on_tiles = soup("Life", 9, &on_cpu());
    let before = on_tiles.checksum().unwrap();
    assert!(on_tiles.load(&pattern).is_err());
    assert_eq!(on_tiles.checksum().unwrap(), before);
    let across_the_edge =
        PictureOptions::new().size(40, 40).region(Rect::new(0, 0, 2_000_000_000, 2_000_000_000));
    assert_eq!(on_tiles.picture_with(&across_the_edge).unwrap_err().kind(), ErrorKind::Size);
    assert!(soup("Life", 9, &Options::new()).picture_with(&across_the_edge).is_ok());
    assert!(field_of_blocks(64).parse::<Pattern>().unwrap_err().to_string().contains("2^62"));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_tree_is_written_read_and_stamped_as_flat_cells_are(
        rules in prop::array::uniform2(prop::sample::select(vec!["Life", "/2/3", "/2/20"])),
        format in prop::sample::select(vec![Format::Macrocell, Format::Snapshot]),
        [x, y] in prop::array::uniform2(-300..300i64),
    ) {
        let mut source = soup(rules[0], 100, &on_tree());
        source.step(25).unwrap();
        let (contents, mut bytes, mut flat) = (source.contents().clone(), Vec::new(), Vec::new());
        let tree = block_on(source.inner().tree().unwrap().cells()).unwrap();
        crate::format::encode_tree(format, &contents, tree, &mut bytes).unwrap();
        source.write(Format::Rle, &mut flat).unwrap();
        let [tree, flat] = [bytes, flat].map(|bytes| Pattern::from_bytes(bytes).unwrap());
        prop_assert_eq!(tree.bounds(), flat.bounds());
        let checksums = [(&flat, on_cpu()), (&tree, on_cpu()), (&tree, on_tree())].map(|(pattern, options)| {
            let mut universe = soup(rules[1], 200, &options);
            universe.stamp(x, y, pattern).unwrap();
            universe.checksum().unwrap()
        });
        prop_assert_eq!(checksums, [checksums[0]; 3]);
    }
}

#[test]
fn a_torus_is_refused_by_name() {
    let error = Universe::new(Size::of(64, 64), Rule::LIFE, &on_tree()).unwrap_err();
    assert!(error.to_string().contains("hashlife runs only on the plane"));
}
