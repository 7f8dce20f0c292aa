//! The plane equals the reference on a torus too large to wrap, on tiles and on embedded tori.

use proptest::prelude::*;

use crate::{
    Cells, EngineKind, ErrorKind, Format, Options, Pattern, Rect, Rule, Size, Soup, Universe,
    engine::{
        Engine, Request,
        cpu::Sparse,
        tests::{another_rule, on_a_new_gpu, on_cpu, on_gpu, on_reference, samples, seeded},
    },
    life::{Area, Blend},
};

/// A corner where four tiles meet.
const CORNER: [i64; 2] = [-160, -64];

#[derive(Clone, Debug)]
enum Action {
    Step(u64),
    /// Steps so far, and compares the counts at each multiple of the second number.
    Count(u64, u64),
    Soup([i64; 2], [u32; 2], f64, Blend, u64),
    Stamp([i64; 2], &'static str),
    Clear([i64; 2], [u32; 2]),
    SwitchRule,
}

fn actions() -> impl Strategy<Value = Vec<Action>> {
    let place = || prop::array::uniform2(-30..20i64);
    let sides = || prop::array::uniform2(1..24u32);
    let blend = prop::sample::select(vec![
        Blend::Replace,
        Blend::Draw,
        Blend::Draw,
        Blend::Erase,
        Blend::Toggle,
    ]);
    let soup = (place(), sides(), 0.2..0.6, blend, any::<u64>()).prop_map(
        |(place, sides, density, blend, seed)| Action::Soup(place, sides, density, blend, seed),
    );
    let names = prop::sample::select(vec!["glider", "blinker", "pulsar", "beacon", "lwss"]);
    let counting =
        (prop::sample::select(vec![1, 5, 16, 32, 32]), prop::sample::select(vec![1, 1, 3, 20]));
    let action = prop_oneof![
        4 => prop::sample::select(vec![1, 2, 7, 16, 16, 17, 32, 32]).prop_map(Action::Step),
        3 => counting.prop_map(|(generations, every)| Action::Count(generations, every)),
        2 => soup,
        2 => (place(), names).prop_map(|(place, name)| Action::Stamp(place, name)),
        1 => (place(), sides()).prop_map(|(place, sides)| Action::Clear(place, sides)),
        1 => Just(Action::SwitchRule),
    ];
    prop::collection::vec(action, 5..11)
}

fn plane(rule: Rule, options: &Options) -> Universe {
    Universe::new(Size::PLANE, rule, options).unwrap()
}

fn stamp(universe: &mut Universe, name: &str, [x, y]: [i64; 2]) {
    let cells = Pattern::builtin(name).unwrap().to_cells(Rule::LIFE).unwrap();
    universe.set_region(x, y, &cells).unwrap();
}

fn without_b0(rule: Rule) -> Rule {
    Rule::from_fn(rule.neighbours(), |cells| cells != 0 && rule.lives(cells))
        .in_family(rule.family())
}

/// Does `actions` around `centre` on the plane, and around (0, 0) on a torus.
fn check(options: &Options, rule: Rule, centre: [i64; 2], actions: &[Action]) {
    let length = |action: &Action| match action {
        Action::Step(generations) | Action::Count(generations, _) => *generations as u32,
        _ => 0,
    };
    let side = 2 * (48 + actions.iter().map(length).sum::<u32>());
    let torus = Size::of(side, side);
    let other_rule = another_rule(rule);
    let mut both = [
        (plane(rule, options), centre),
        (Universe::new(torus, rule, &on_reference()).unwrap(), [0, 0]),
    ];
    let first = Action::Soup([-12, -12], [24, 24], 0.4, Blend::Draw, side.into());
    for action in [&first].into_iter().chain(actions) {
        let found = both.each_mut().map(|(universe, origin)| {
            let at = |place: [i64; 2]| [0, 1].map(|axis| origin[axis] + place[axis]);
            let mut counted = Vec::new();
            match *action {
                Action::Step(generations) => universe.step(generations).unwrap(),
                Action::Count(generations, every) => {
                    counted = samples(universe, generations, every)
                }
                Action::Soup(place, [width, height], density, blend, seed) => {
                    let soup = Soup::new(density, seed).unwrap();
                    let cells = soup.cells(Area { x: 0, y: 0, width, height }, rule).unwrap();
                    universe.blend(at(place)[0], at(place)[1], &cells, blend).unwrap();
                }
                Action::Stamp(place, name) => stamp(universe, name, at(place)),
                Action::Clear(place, [width, height]) => {
                    let rect = Rect::new(at(place)[0], at(place)[1], width.into(), height.into());
                    universe.fill_rect(rect, Soup::EMPTY).unwrap();
                }
                Action::SwitchRule => universe
                    .set_rule(if universe.rule() == rule { other_rule } else { rule })
                    .unwrap(),
            }
            counted.push((universe.generation(), pollster::block_on(universe.count()).unwrap()));
            counted.iter_mut().for_each(|(_, counts)| counts[0] = 0);
            let [x, y] = at([torus.rect().x, torus.rect().y]);
            let bounds = universe.bounds().unwrap().map(|rect| Rect {
                x: rect.x - x,
                y: rect.y - y,
                ..rect
            });
            (counted, bounds, universe.region(Rect { x, y, ..torus.rect() }).unwrap())
        });
        assert_eq!(found[0], found[1], "{rule} after {action:?}");
    }
}

fn centres() -> impl Strategy<Value = [i64; 2]> {
    let far = [CORNER[0] + 480 * 2_000_000, CORNER[1] - 144 * 6_000_000];
    prop::sample::select(vec![CORNER, CORNER, far, [CORNER[0] + 30, CORNER[1] - 20], [0, 0]])
}

fn rules() -> impl Strategy<Value = Rule> {
    prop_oneof![Just(Rule::LIFE), any::<u64>().prop_map(|seed| without_b0(Rule::random(seed)))]
}

/// Embedded tori whose margins are looked at after every pass or two.
fn with_narrow_margins(mut options: Options) -> Options {
    options.overrides.margin = Some(16);
    options
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn tiles_equal_the_reference(rule in rules(), centre in centres(), actions in actions(), cpu_rank in 0..3usize) {
        let mut options = on_cpu();
        options.overrides.cpu.kernel_rank = cpu_rank;
        check(&options, rule, centre, &actions);
    }

    #[test]
    fn scattered_cells_that_share_sheets_equal_those_of_a_torus(
        rule in prop_oneof![rules(), Just("WireWorld".parse().unwrap())],
        soups in prop::collection::vec((-700..500i64, -250..100i64, 1..90u64, 3..40u64), 10..60),
        steps in prop::collection::vec(prop::sample::select(vec![5, 16, 32, 48]), 4),
        cpu_rank in 0..3usize,
    ) {
        let mut options = on_cpu();
        options.overrides.cpu.kernel_rank = cpu_rank;
        let torus = Size::of(1920, 960);
        let mut both = [plane(rule, &options), Universe::new(torus, rule, &on_cpu()).unwrap()];
        for &(x, y, width, height) in &soups {
            let area = Area { x: 0, y: 0, width: (width * width / 90 + 3) as u32, height: height as u32 };
            let cells = Soup::new(0.4, x as u64).unwrap().cells(area, rule).unwrap();
            both.iter_mut().for_each(|universe| universe.set_region(x, y, &cells).unwrap());
        }
        for generations in steps {
            let [found, expected] = both.each_mut().map(|universe| {
                universe.step(generations).unwrap();
                universe.region(torus.rect()).unwrap()
            });
            prop_assert!(found == expected, "{rule}");
        }
    }

    #[test]
    fn hashlife_equals_the_reference(rule in rules(), centre in centres(), actions in actions(), cpu_rank in 0..3usize) {
        let mut options = Options::new().engine(EngineKind::HashLife).threads(1 + cpu_rank);
        options.overrides.cpu.kernel_rank = cpu_rank;
        check(&options, rule, centre, &actions);
    }

    #[test]
    fn cells_that_keep_moving_between_the_tiles_and_the_tree_equal_the_reference(rule in rules(), centre in centres(), actions in actions()) {
        let mut options = Options::new();
        options.overrides.keeps_moving = true;
        check(&options, rule, centre, &actions);
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn the_plane_on_a_worker_equals_the_reference(rule in rules(), centre in centres(), actions in actions(), is_tree: bool) {
        // A worker gets the rule as text, which not every random table has.
        let rule = rule.definition().parse().unwrap();
        let options = crate::engine::sharded::tests::Workers::default().options(2, true);
        check(&options.engine(if is_tree { EngineKind::HashLife } else { EngineKind::Auto }), rule, centre, &actions);
    }
}

proptest! {
    #![proptest_config(seeded(5))]

    #[test]
    fn embedded_tori_equal_the_reference(rule in prop::sample::select(vec!["Life", "/2/3"]), centre in centres(), actions in actions()) {
        check(&with_narrow_margins(on_gpu()), rule.parse().unwrap(), centre, &actions);
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    #[ignore = "slow: cargo xtask acceptance runs it"]
    fn acceptance_the_plane_equals_the_reference_in_many_cases(rule in rules(), centre in centres(), actions in actions(), gpu in 0..10) {
        check(&if gpu == 0 { with_narrow_margins(on_gpu()) } else { on_cpu() }, rule, centre, &actions);
    }
}

#[test]
fn a_growing_pattern_goes_from_torus_to_torus_and_then_to_the_cpu() {
    // Under Seeds it spreads at a cell a generation, which is as fast as anything can.
    let rule: Rule = "B2/S".parse().unwrap();
    let on_gpu = with_narrow_margins(on_a_new_gpu()).activity(true);
    let mut on_either = on_gpu.clone().engine(EngineKind::Auto);
    on_either.overrides.embedded_cells = Some(1440 * 720);
    let mut by_worker = on_either.clone().activity(false);
    let workers = crate::engine::sharded::tests::Workers::default().options(2, true);
    by_worker.environment.factory = workers.environment.factory;
    let mut by_worker = plane(rule, &by_worker);
    stamp(&mut by_worker, "r-pentomino", [0, 0]);
    let mut torus = Universe::new(Size::of(1024, 1024), rule, &on_cpu().activity(true)).unwrap();
    let mut planes =
        [on_cpu().activity(true), on_gpu, on_either].map(|options| plane(rule, &options));
    for universe in planes.iter_mut().chain([&mut torus]) {
        stamp(universe, "r-pentomino", [0, 0]);
    }
    let mut engines = Vec::new();
    for _ in 0..5 {
        let activity = torus.activity(100).unwrap();
        let cells = torus.region(torus.size().rect()).unwrap();
        for universe in &mut planes {
            assert_eq!(universe.activity(100).unwrap(), activity);
            assert_eq!(universe.region(torus.size().rect()).unwrap(), cells);
            assert_eq!(universe.checksum().unwrap(), plane_with(&cells, rule).checksum().unwrap());
        }
        engines.push(planes.each_ref().map(Universe::engine));
        by_worker.step(100).unwrap();
        assert_eq!(by_worker.region(torus.size().rect()).unwrap(), cells);
        assert_eq!(by_worker.engine(), planes[2].engine());
    }
    use EngineKind::{Cpu, Gpu};
    assert_eq!((engines[0], engines[4]), ([Cpu, Gpu, Gpu], [Cpu, Gpu, Cpu]));
}

fn plane_with(centred: &Cells, rule: Rule) -> Universe {
    let mut universe = plane(rule, &on_cpu());
    let corner = Size::of(centred.width(), centred.height()).rect();
    universe.set_region(corner.x, corner.y, centred).unwrap();
    universe
}

#[test]
fn a_patch_has_the_cells_of_a_torus_on_every_engine() {
    let (patch, rule, soup) = (Size::of(701, 203), "QuadLife".parse().unwrap(), Soup::half_full(5));
    let mut torus = Universe::new(patch, rule, &on_cpu()).unwrap();
    torus.fill(soup).unwrap();
    let mut expected = plane_with(&torus.region(patch.rect()).unwrap(), rule);
    for options in [on_cpu(), on_gpu(), on_reference()] {
        let mut universe = plane(rule, &options);
        universe.set_cell(1 << 20, 0, 1).unwrap();
        assert!(universe.fill(soup).is_err() && universe.population().unwrap() == 1);
        universe.fill_patch(patch, soup).unwrap();
        assert_eq!(universe.checksum().unwrap(), expected.checksum().unwrap());
    }
}

/// Blocks, and gliders that fly down and to the right, at each of `places`.
fn scattered(places: &[[i64; 2]], options: &Options) -> Universe {
    let mut universe = plane(Rule::LIFE, options);
    for &[x, y] in places {
        let glider =
            "x=3,y=3\nbo$2bo$3o!".parse::<Pattern>().unwrap().to_cells(Rule::LIFE).unwrap();
        universe.set_region(x, y, &glider).unwrap();
        stamp(&mut universe, "block", [x - 20, y]);
    }
    universe
}

#[test]
fn distance_costs_nothing_and_neither_does_what_has_settled() {
    let work = |places: &[[i64; 2]], blocks: i64| {
        let mut universe = scattered(places, &on_cpu());
        (1..=blocks).for_each(|index| stamp(&mut universe, "block", [-1000 * index, 0]));
        universe.step(32).unwrap();
        let request = Request { generation: 32, most: 4096, work: u64::MAX, schedule: None };
        (universe.inner().advance(request).unwrap().work, universe.held_cells())
    };
    let near = work(&[[0, 0], [0, 14_400]], 0);
    assert_eq!(work(&[[-480_000_000, 576_000_000], [480_000_000, -576_000_000]], 0), near);
    assert_eq!(work(&[[0, 0], [0, 14_400]], 100).0, near.0);
}

#[test]
fn far_apart_cells_go_through_every_format_and_the_census() {
    let places = [[-999_000_000, 5], [0, -999_000_000], [999_000_000, 999_000_000], [317, 78]];
    let mut universe = scattered(&places, &on_cpu());
    let expected = universe.checksum().unwrap();
    for format in [Format::Rle, Format::Macrocell, Format::Life106, Format::Snapshot] {
        let mut bytes = Vec::new();
        universe.write(format, &mut bytes).unwrap();
        assert!(
            bytes.len() < 4000 && !String::from_utf8_lossy(&bytes).contains(":T"),
            "{format:?}"
        );
        let mut again = plane(Rule::LIFE, &on_cpu());
        again.load(&Pattern::from_bytes(bytes).unwrap()).unwrap();
        assert_eq!(again.checksum().unwrap(), expected, "{format:?}");
    }
    assert!(
        universe.write(Format::Plaintext, Vec::new()).unwrap_err().to_string().contains(".rle")
    );
    universe.write(Format::Png, Vec::new()).unwrap();
    let census = universe.census().unwrap();
    let found: Vec<_> =
        census.species.iter().map(|species| (species.name, species.count)).collect();
    assert!(found.contains(&(Some("glider"), 4)) && found.contains(&(Some("block"), 4)));
    assert_eq!((found.len(), census.remainder), (2, 0));
}

#[test]
fn a_run_stops_whole_at_the_edge_and_nothing_wraps() {
    let limit = Size::PLANE.rect();
    for place in [[limit.end()[0] - 100, 0], [0, limit.end()[1] - 100]] {
        let mut universe = scattered(&[place], &on_cpu());
        let error = universe.step(1000).unwrap_err();
        assert!(error.to_string().contains("end of the plane"), "{error}");
        assert_eq!((universe.generation(), universe.population().unwrap()), (336, 9));
    }
    let mut universe = plane(Rule::LIFE, &on_cpu());
    universe.set_cell(limit.x, 0, 1).unwrap();
    assert!(universe.set_cell(limit.x - 1, 0, 1).is_err() && universe.step(1).is_err());
    assert_eq!(universe.region(Rect::new(limit.end()[0] - 2, 0, 9, 1)).unwrap().population(), 0);
    assert_eq!(universe.region(Rect::new(limit.x - 2, 0, 9, 1)).unwrap().get(2, 0), 1);
}

#[test]
fn a_gpu_that_cannot_hold_the_pattern_says_so_and_loses_nothing() {
    let mut universe = scattered(&[[0, 0], [900_000_000, 900_000_000]], &on_gpu());
    let before = universe.checksum().unwrap();
    assert!(universe.step(1).unwrap_err().to_string().contains("cpu and auto"));
    assert_eq!((universe.generation(), universe.checksum().unwrap()), (0, before));
}

#[test]
fn running_out_of_memory_leaves_a_whole_generation() {
    let rule = "B2/S".parse().unwrap();
    let start = |allowance: usize| {
        let mut plane = Sparse::new(rule, &on_cpu().cpu_settings()).unwrap();
        plane.fill(Rect::new(CORNER[0] + 40, CORNER[1] + 20, 16, 16), Soup::half_full(1)).unwrap();
        plane.allow(allowance);
        Universe::with_engine(Box::new(plane), Size::PLANE, rule)
    };
    for allowance in 0..8 {
        let mut universe = start(allowance);
        assert_eq!(universe.step(400).unwrap_err().kind(), ErrorKind::Memory);
        let mut unbroken = start(usize::MAX);
        unbroken.step(universe.generation()).unwrap();
        assert_eq!(universe.checksum().unwrap(), unbroken.checksum().unwrap());
    }
}

#[test]
fn b0_with_more_states_is_refused_by_name() {
    let b0: Rule = "23/03/3".parse().unwrap();
    let refusals = [
        Universe::new(Size::PLANE, b0, &on_cpu()).map(drop),
        plane("/2/3".parse().unwrap(), &on_cpu()).set_rule(b0),
    ];
    assert!(
        refusals
            .iter()
            .all(|result| result.as_ref().is_err_and(|error| error.to_string().contains("B0")))
    );
}
