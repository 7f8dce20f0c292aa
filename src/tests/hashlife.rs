//! HashLife equals the tiles over long runs, within any memory, and stops whole at its limits.

use pollster::block_on;
use teralife_hashlife::HashLife;

use crate::{
    EngineKind, ErrorKind, Options, Pattern, Rect, Rule, Size, Soup, Universe,
    engine::{Engine, Request, Resolution, tests::on_cpu},
    life::Area,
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
fn its_births_and_its_densities_are_those_of_the_tiles() {
    for rule in ["Life", "345/2/7"] {
        let [tree, tiles] = [on_tree(), on_cpu()].map(|options| {
            let mut universe = soup(rule, 150, &options.activity(true));
            let activity = universe.activity(20).unwrap();
            let kinds = universe.rule().kinds();
            let densities = [1, 4, 7, 12].map(|level| {
                let (x, y) = Size::PLANE.locate(-64, -33);
                let area = Area { x: x >> level << level, y, width: 4 << level.max(5), height: 90 };
                let patches =
                    block_on(universe.density(area, Resolution { level, kinds })).unwrap();
                patches[0].counts.clone()
            });
            assert!(densities.iter().all(|counts| counts.iter().any(|&count| count > 0)));
            (activity, densities)
        });
        assert!(tree == tiles, "{rule}");
    }
}

#[test]
fn with_little_memory_and_short_slices_it_collects_inside_steps_and_stays_exact() {
    let (rect, first) = (Rect::new(-128, -128, 256, 256), Soup::new(0.4, 3).unwrap());
    let mut tiles = Universe::new(Size::PLANE, Rule::LIFE, &on_cpu()).unwrap();
    tiles.fill_rect(rect, first).unwrap();
    tiles.step(3000).unwrap();
    for threads in [1, 3] {
        let settings = on_tree().threads(threads).memory(150_000).cpu_settings();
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
        assert!(tree.collections() > 10 && unfinished_slices > 0, "{}", tree.collections());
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
fn a_gun_runs_for_hundreds_of_millions_of_generations_and_an_oscillator_for_ever() {
    let mut gun = builtin("gosper-glider-gun");
    gun.step(300_000_000).unwrap();
    assert_eq!(gun.population().unwrap(), 36 + 5 * 10_000_000);

    let mut pulsar = builtin("pulsar");
    let checksum = pulsar.checksum().unwrap();
    pulsar.step(u64::MAX).unwrap();
    assert_eq!((pulsar.generation(), pulsar.checksum().unwrap()), (u64::MAX, checksum));
}

#[test]
fn a_glider_stops_whole_at_the_end_of_the_plane() {
    let mut glider = builtin("glider");
    assert!(glider.step(1 << 40).unwrap_err().to_string().contains("end of the plane"));
    assert_eq!(glider.population().unwrap(), 5);
    assert!((3_999_999_800..4_000_000_000).contains(&glider.generation()));
}

#[test]
fn a_torus_is_refused_by_name() {
    let error = Universe::new(Size::of(64, 64), Rule::LIFE, &on_tree()).unwrap_err();
    assert!(error.to_string().contains("hashlife runs only on the plane"));
}
