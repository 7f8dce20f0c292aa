//! Each fast engine equals the reference. GPU tests fail when there is no adapter.

use std::sync::{Arc, LazyLock};

use pollster::block_on;
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::{
    CpuOverrides, Request,
    gpu::{Cache, Gpu, GpuOverrides, Kernel},
    options::Overrides,
};
use crate::{
    Cells, EngineKind, ErrorKind, Options, Pattern, Rect, Rule, Size, Soup, Universe,
    life::{Blend, Family, Neighbours, rule_file::random_table},
    universe::{Sample, as_tallied, stepping::StepReport},
};

pub(crate) fn gpu() -> &'static Arc<Gpu> {
    static GPU: LazyLock<Arc<Gpu>> =
        LazyLock::new(|| block_on(Gpu::open(None, true)).expect("GPU tests need an adapter"));
    &GPU
}

/// These `options` with an empty cache, and with the driver either trusted or checked.
pub(crate) fn trusting(mut options: Options, trusts_driver: bool) -> Options {
    options.environment.cache = Cache::new(None);
    options.environment.trusts_driver = trusts_driver;
    options
}

/// These `options` with other overrides for the GPU.
pub(crate) fn overriding(mut options: Options, gpu: GpuOverrides) -> Options {
    options.overrides.gpu = gpu;
    options
}

/// A wrong kernel must fail a test, so it is not checked and replaced.
pub(crate) fn on_gpu() -> Options {
    trusting(Options::new().on(gpu()), true)
}

/// For a long test. Those that share a device also wait for one another's shaders to compile.
pub(crate) fn on_a_new_gpu() -> Options {
    on_gpu().on(&block_on(Gpu::open(None, true)).unwrap())
}

pub(crate) fn on_cpu() -> Options {
    Options::new().engine(EngineKind::Cpu)
}

pub(crate) fn on_reference() -> Options {
    Options::new().engine(EngineKind::Reference)
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1970),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Config::default()
    }
}

pub(crate) fn all_cells(universe: &mut Universe) -> Cells {
    universe.region(universe.size().rect()).unwrap()
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Step(u64),
    /// Steps so far, and compares the counts at each multiple of the second number.
    Count(u64, u64),
    /// Starts a pass and leaves it unfinished, where the engine can.
    Nibble,
    Fill([u32; 4], f64, u64),
    Paste([u32; 4], Blend, u64),
    Stamp([u32; 4], &'static str),
    Read([u32; 4]),
    /// Switches between the rule and another with as many states.
    SwitchRule,
}

pub(crate) fn actions() -> impl Strategy<Value = Vec<Action>> {
    let place = || any::<[u32; 4]>();
    let action = prop_oneof![
        4 => prop::sample::select(vec![1, 2, 3, 7, 8, 9, 16, 17, 32, 41]).prop_map(Action::Step),
        2 => (prop::sample::select(vec![1, 5, 16, 32, 37, 48]), prop::sample::select(vec![1, 1, 1, 3, 20])).prop_map(|(g, e)| Action::Count(g, e)),
        1 => Just(Action::Nibble),
        1 => (place(), prop::sample::select(vec![0.0, 0.1, 0.375, 1.0]), any::<u64>()).prop_map(|(p, d, s)| Action::Fill(p, d, s)),
        1 => (place(), prop::sample::select(vec![Blend::Replace, Blend::Draw, Blend::Erase]), any::<u64>()).prop_map(|(p, b, s)| Action::Paste(p, b, s)),
        2 => (place(), prop::sample::select(vec!["glider", "blinker", "pulsar", "block", "lwss"])).prop_map(|(p, n)| Action::Stamp(p, n)),
        1 => place().prop_map(Action::Read),
        1 => Just(Action::SwitchRule),
    ];
    prop::collection::vec(action, 4..14)
}

/// Sides around the ghosts, the words, the GPU's blocks and the CPU's tiles, and some primes.
pub(crate) fn sizes() -> impl Strategy<Value = Size> {
    let widths = vec![
        1, 2, 3, 5, 7, 8, 9, 15, 17, 31, 32, 33, 95, 96, 97, 111, 112, 113, 119, 120, 224, 225,
        230, 331, 479, 480, 481, 495, 496, 961, 1447,
    ];
    let heights = vec![1, 2, 3, 7, 8, 9, 16, 31, 33, 64, 97, 131];
    prop_oneof![
        6 => (prop::sample::select(widths), prop::sample::select(heights)),
        1 => (1..40u32, 250..600u32),
        1 => (1..700u32, 1..200u32),
    ]
    .prop_map(|(width, height)| Size::of(width, height))
}

pub(crate) fn limits() -> impl Strategy<Value = Overrides> {
    let band_rows =
        prop::sample::select(vec![None, None, Some(3), Some(9), Some(17), Some(32), Some(90)]);
    let on_the_cpu = (0..3usize, any::<bool>());
    (band_rows, prop::option::of(Just(32)), prop::option::of(1..4u32), any::<bool>(), on_the_cpu)
        .prop_map(|(band_rows, tile_rows, workgroups, lists, (kernel_rank, interpreted))| {
            Overrides {
                cpu: CpuOverrides { tile_rows, batch_tiles: workgroups, kernel_rank, interpreted },
                gpu: GpuOverrides {
                    band_rows,
                    tile_rows,
                    workgroups,
                    lists: Some(lists),
                    ..GpuOverrides::default()
                },
                ..Overrides::default()
            }
        })
}

fn random_cells(width: u32, height: u32, states: u32, seed: u64) -> Cells {
    let (mut cells, mut random) =
        (Cells::new(width, height).unwrap(), crate::life::Random::new(seed));
    for index in 0..width * height {
        cells
            .set(index % width, index / width, (random.below(2) * random.below(states)) as u8)
            .unwrap();
    }
    cells
}

/// Steps `universe`, and gives what its passes count at each multiple of `every`.
pub(crate) fn samples(universe: &mut Universe, generations: u64, every: u64) -> Vec<Sample> {
    let mut samples = Vec::new();
    let keep = |report: StepReport| {
        samples.extend(report.samples);
        Ok(true)
    };
    block_on(universe.run_while(generations, every.try_into().ok(), keep)).unwrap();
    samples
}

/// The same, from a count after each single step.
fn samples_by_counting(universe: &mut Universe, generations: u64, every: u64) -> Vec<Sample> {
    let mut samples = Vec::new();
    for _ in 0..generations {
        universe.step(1).unwrap();
        if universe.generation().is_multiple_of(every) {
            let counts = as_tallied(universe.rule(), block_on(universe.count()).unwrap());
            samples.push((universe.generation(), counts));
        }
    }
    samples
}

/// A rule with as many states as `rule`, under which cells do something else.
pub(crate) fn another_rule(rule: Rule) -> Rule {
    // A rule of colours has only Life's table, but Generations has the same number of states.
    let family = match rule.states() {
        2 => Family::Plain,
        states => Family::Generations(states as u16),
    };
    let rules = ["B36/S23", "B3/S238"].map(|text| text.parse::<Rule>().unwrap().in_family(family));
    if rules[0] == rule { rules[1] } else { rules[0] }
}

/// Does `actions` on the engine and on the reference, comparing after each.
pub(crate) fn agree(options: &Options, size: Size, rule: Rule, soup: bool, actions: &[Action]) {
    let mut both =
        [options, &on_reference()].map(|options| Universe::new(size, rule, options).unwrap());
    let rect = |[x, y, w, h]: [u32; 4]| {
        // Only a torus has cells everywhere.
        let near = |at: u32, side: u32| {
            if size.is_torus() {
                at.into()
            } else {
                i64::from(at % side) - i64::from(side - side / 3)
            }
        };
        Rect::new(
            near(x, size.width()),
            near(y, size.height()),
            (1 + w % size.width()).into(),
            (1 + h % size.height()).into(),
        )
    };
    let other = another_rule(rule);
    for universe in both.iter_mut().filter(|_| soup) {
        universe.fill(Soup::new(0.4, 11).unwrap()).unwrap();
    }
    for action in actions {
        if matches!(action, Action::Nibble) && size.is_torus() {
            let request =
                Request { generation: both[0].generation(), most: 16, work: 1, schedule: None };
            let done = both[0].inner().advance(request).unwrap().generations;
            both[0].contents_mut().generation += done;
            both[1].step(done).unwrap();
        }
        if let Action::Count(generations, every) = *action {
            let found = samples(&mut both[0], generations, every);
            let expected = samples_by_counting(&mut both[1], generations, every);
            assert_eq!(found, expected, "{rule} on {size} in {action:?}");
        }
        let reads = both.each_mut().map(|universe| {
            match *action {
                Action::Step(generations) => universe.step(generations).unwrap(),
                Action::Fill(place, density, seed) => {
                    universe.fill_rect(rect(place), Soup::new(density, seed).unwrap()).unwrap()
                }
                Action::Paste(place, blend, seed) => {
                    let Rect { x, y, width, height } = rect(place);
                    universe
                        .blend(
                            x,
                            y,
                            &random_cells(width as u32, height as u32, rule.states(), seed),
                            blend,
                        )
                        .unwrap();
                }
                Action::Stamp(place, name) => {
                    let Rect { x, y, .. } = rect(place);
                    let cells =
                        block_on(Pattern::builtin(name).unwrap().cells(rule, &Default::default()))
                            .unwrap();
                    let fitting =
                        cells.crop(cells.area().intersection(size.area()).unwrap()).unwrap();
                    universe.blend(x, y, &fitting, Blend::Draw).unwrap();
                }
                Action::SwitchRule => {
                    universe.set_rule(if universe.rule() == rule { other } else { rule }).unwrap()
                }
                Action::Read(place) => return universe.region(rect(place)).unwrap(),
                Action::Nibble | Action::Count(..) => {}
            }
            all_cells(universe)
        });
        assert_eq!(reads[0].first_difference(&reads[1]), None, "{rule} on {size} after {action:?}");
    }
    let sums = both.map(|mut universe| (universe.states().unwrap(), universe.checksum().unwrap()));
    assert_eq!(sums[0], sums[1], "{rule} on {size}");
}

pub(crate) fn plain_rules() -> impl Strategy<Value = Rule> {
    prop::sample::select(vec![
        "B3/S23",
        "B3/S23",
        "B3/S23",
        "B36/S23",
        "B0123478/S01234678",
        "B013/S23",
        "B1357/S1357",
    ])
    .prop_map(|text| text.parse().unwrap())
}

pub(crate) fn tables() -> impl Strategy<Value = Rule> {
    any::<u64>().prop_map(|seed| random_table(seed).parse().unwrap())
}

pub(crate) fn any_rule() -> impl Strategy<Value = Rule> {
    let named = prop::sample::select(crate::life::NAMED_RULES.to_vec())
        .prop_map(|named| named.1.parse().unwrap());
    prop_oneof![2 => named, 4 => any::<u64>().prop_map(Rule::random), 1 => tables()]
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_gpu_equals_the_reference(size in sizes(), rule in plain_rules(), overrides in limits(), soup: bool, dense in prop::bool::weighted(0.2), actions in actions()) {
        static GPU: LazyLock<Options> = LazyLock::new(on_a_new_gpu);
        agree(&Options { overrides, dense, ..GPU.clone() }, size, rule, soup, &actions);
    }

    #[test]
    fn the_cpu_equals_the_reference(size in sizes(), rule in prop_oneof![plain_rules(), any_rule()], overrides in limits(), soup: bool, dense in prop::bool::weighted(0.2), threads in 1..4usize, actions in actions()) {
        agree(&Options { overrides, dense, threads, ..on_cpu() }, size, rule, soup, &actions);
    }
}

proptest! {
    #![proptest_config(seeded(14))]

    #[test]
    fn the_gpu_equals_the_reference_in_every_family(rule in any_rule(), kernel in prop::sample::select(Kernel::ALL.to_vec()), size in sizes(), overrides in limits(), actions in actions()) {
        static GPU: LazyLock<Options> = LazyLock::new(on_a_new_gpu);
        agree(&Options { overrides, kernel: Some(kernel), ..GPU.clone() }, size, rule, true, &actions);
    }
}

/// Each engine and shape of kernel in small tiles, with a width whose last block holds one cell.
fn in_small_tiles() -> [(Options, u32); 5] {
    let small = GpuOverrides { tile_rows: Some(32), halvings: Some(0), ..GpuOverrides::default() };
    let in_listed_bands = GpuOverrides { band_rows: Some(80), lists: Some(true), ..small };
    let mut in_batches = on_cpu();
    in_batches.overrides.cpu.tile_rows = Some(32);
    in_batches.overrides.cpu.batch_tiles = Some(2);
    let with = |name: &str| Options { kernel: Some(name.parse().unwrap()), ..on_gpu() };
    [
        (overriding(on_gpu(), small), 449),
        (overriding(on_gpu(), in_listed_bands), 449),
        (overriding(with("stack16-ternary"), small), 449),
        (overriding(with("wide-ternary"), in_listed_bands), 1441),
        (in_batches, 1441),
    ]
}

#[test]
fn gliders_wake_the_ash_that_they_fly_into_and_cross_every_seam() {
    for (options, width) in in_small_tiles() {
        let stamp = |x: u32, y: u32, name| Action::Stamp([x, y, 0, 0], name);
        let edge = width - width / 2;
        let mut actions = vec![
            stamp(edge - 30, 60, "glider"),
            stamp(edge + 25, 118, "blinker"),
            stamp(edge + 40, 10, "lwss"),
            stamp(20, 20, "pulsar"),
            stamp(edge - 1, 150, "blinker"),
            stamp(90, 96, "block"),
        ];
        actions.extend([48, 48, 1, 48, 3, 48, 2, 2, 2, 48, 6, 6, 48, 1, 1, 96].map(Action::Step));
        agree(&options, Size::of(width, 200), Rule::LIFE, false, &actions);
    }
}

#[test]
fn counts_are_right_at_every_generation_while_beacons_and_pulsars_sleep() {
    for (options, _) in in_small_tiles() {
        let stamp = |x: u32, y: u32, name| Action::Stamp([x, y, 0, 0], name);
        // Each pass of 8 or 16 generations leaves a beacon as it was, and each of 6 a pulsar too.
        let mut actions = vec![stamp(20, 20, "beacon"), stamp(499, 94, "beacon")];
        actions.extend([Action::Step(64), Action::Count(64, 1), Action::Count(96, 40)]);
        actions.extend([Action::Step(32), stamp(30, 150, "pulsar"), Action::Count(48, 1)]);
        actions
            .extend([6, 6, 6, 6, 5, 5, 6, 6, 6].map(|generations| Action::Count(generations, 1)));
        agree(&options, Size::of(1500, 200), Rule::LIFE, false, &actions);
    }
}

#[test]
fn every_state_of_dying_is_counted_at_any_interval() {
    for options in [on_gpu(), on_cpu(), on_reference()] {
        let actions = [(3, 1), (70, 50), (40, 7), (64, 64), (9, 2), (9, 1)];
        let actions = actions.map(|(generations, every)| Action::Count(generations, every));
        agree(&options, Size::of(130, 70), "2/13/21".parse().unwrap(), true, &actions);
    }
}

#[test]
fn a_new_rule_wakes_what_had_settled_or_was_empty() {
    for (options, _) in in_small_tiles() {
        let mut both = [&options, &on_reference()]
            .map(|options| Universe::new(Size::of(1500, 170), Rule::LIFE, options).unwrap());
        let results = both.each_mut().map(|universe| {
            universe.load(&Pattern::builtin("block").unwrap()).unwrap();
            ["B3/S23", "B1357/S1357", "B013/S23"].map(|rule| {
                universe.set_rule(rule.parse().unwrap()).unwrap();
                [32, 1, 16].map(|generations| {
                    universe.step(generations).and_then(|()| universe.checksum()).unwrap()
                })
            })
        });
        assert_eq!(results[0], results[1]);
    }
}

#[test]
fn published_results_hold_on_every_engine() {
    for options in [on_gpu(), on_cpu(), on_reference()] {
        let population = |name: &str, side: u32, generations: u64| {
            let mut universe = Universe::new(Size::of(side, side), Rule::LIFE, &options).unwrap();
            universe.load(&Pattern::builtin(name).unwrap()).unwrap();
            universe.step(generations).unwrap();
            universe.population().unwrap()
        };
        assert_eq!(population("r-pentomino", 512, 1103), 116);
        assert_eq!(population("r-pentomino", 256, 1103), 142);
        assert_eq!([129, 130].map(|generations| population("diehard", 128, generations)), [2, 0]);
        let mut soup = Universe::new(Size::of(2048, 2048), Rule::LIFE, &options).unwrap();
        soup.fill(Soup::half_full(5)).unwrap();
        soup.step(1).unwrap();
        assert!(
            (soup.population().unwrap() as f64 / 2048f64.powi(2) - 140.0 / 512.0).abs() < 0.001
        );
        if options.engine != EngineKind::Reference {
            long_published_results(&options);
        }
    }
}

fn long_published_results(options: &Options) {
    for (side, expected) in [(2048, 633), (1024, 620)] {
        let mut acorn = Universe::new(Size::of(side, side), Rule::LIFE, options).unwrap();
        acorn.load(&Pattern::builtin("acorn").unwrap()).unwrap();
        acorn.step(5206).unwrap();
        assert_eq!(acorn.population().unwrap(), expected);
    }
    let mut soup = Universe::new(Size::of(1024, 1024), Rule::LIFE, options).unwrap();
    soup.fill(Soup::new(0.375, 1).unwrap()).unwrap();
    soup.step(20_000).unwrap();
    assert!((soup.population().unwrap() as f64 / 1024f64.powi(2) - 0.0287).abs() < 0.0009);
}

#[test]
#[ignore = "slow: cargo xtask acceptance runs it"]
fn acceptance_the_reference_reproduces_the_long_published_results() {
    long_published_results(&on_reference());
}

#[test]
fn small_tori_wrap_exactly() {
    for options in [on_gpu(), on_cpu(), on_reference()] {
        let mut universe =
            Universe::new(Size::of(4, 4), "B0/S".parse().unwrap(), &options).unwrap();
        assert_eq!(
            [0, 1, 1].map(|generations| universe
                .step(generations)
                .and_then(|()| universe.population())
                .unwrap()),
            [0, 16, 0]
        );

        let mut universe = Universe::new(Size::of(5, 7), Rule::LIFE, &options).unwrap();
        universe.load(&Pattern::builtin("glider").unwrap()).unwrap();
        let start = all_cells(&mut universe);
        assert_eq!(
            (1..200).find(|_| universe.step(1).is_ok() && all_cells(&mut universe) == start),
            Some(140)
        );

        // The only cell is its own neighbour eight times.
        for (survival, population) in [(1 << 8, 1), (0xFF, 0)] {
            let mut universe = Universe::new(
                Size::of(1, 1),
                Rule::from_masks(0, survival, Neighbours::Moore),
                &options,
            )
            .unwrap();
            universe.set_cell(0, 0, 1).and_then(|()| universe.step(1)).unwrap();
            assert_eq!(universe.population().unwrap(), population);
        }
    }
}

#[test]
fn ignoring_colour_an_infection_is_life() {
    for options in [on_gpu(), on_cpu(), on_reference()] {
        let [life, two, four] = ["Life", "Immigration", "QuadLife"].map(|rule| {
            let mut universe =
                Universe::new(Size::of(301, 203), rule.parse().unwrap(), &options).unwrap();
            universe.fill(Soup::half_full(9)).unwrap();
            let counts = universe.states().unwrap();
            let even = counts[1..].iter().sum::<u64>() / (counts.len() as u64 - 1);
            assert!(counts[1..].iter().all(|count| count.abs_diff(even) < 400), "{counts:?}");
            universe.step(48).unwrap();
            all_cells(&mut universe).recoloured(1, |_| 1).unwrap()
        });
        assert!(life == two && life == four && life.population() > 1000);
    }
}

#[test]
fn a_newborn_takes_the_colour_of_most_parents_or_the_fourth() {
    for (rule, parents, child) in [
        ("Immigration", [1, 2, 2], 2),
        ("Immigration", [1, 2, 1], 1),
        ("QuadLife", [4, 3, 4], 4),
        ("QuadLife", [1, 2, 4], 3),
        ("QuadLife", [3, 1, 2], 4),
    ] {
        let [a, b, c] = parents;
        assert_eq!(
            crate::life::next_state(&rule.parse().unwrap(), [a, 0, 0, 0, 0, b, 0, c, 0]),
            child
        );
    }
}

/// The vectors of docs/hashes.md. They were worked out from its text by a separate program.
#[test]
fn soups_and_checksums_match_their_test_vectors() {
    let table = include_str!("../../docs/hashes.md").lines().filter(|line| line.starts_with("| `"));
    let rows: Vec<Vec<&str>> = table
        .map(|line| line.split('|').map(|field| field.trim().trim_matches('`')).collect())
        .collect();
    assert_eq!(rows.len(), 8);
    for options in [on_gpu(), on_cpu(), on_reference()] {
        for row in &rows {
            let mut universe =
                Universe::new(row[1].parse().unwrap(), row[2].parse().unwrap(), &options).unwrap();
            universe
                .fill(Soup::new(row[3].parse().unwrap(), row[4].parse().unwrap()).unwrap())
                .unwrap();
            assert_eq!(
                [
                    universe.population().unwrap().to_string(),
                    universe.checksum().unwrap().to_string()
                ],
                row[5..7],
                "{row:?}"
            );
        }
    }
}

#[test]
fn the_checksum_notices_moved_and_swapped_rows() {
    let checksum = |rle: &str| {
        let pattern: Pattern =
            format!("#CXRLE Pos=0,0\nx=0,y=0,rule=B3/S23:T64,64\n{rle}!").parse().unwrap();
        Universe::from_pattern(&pattern, &on_cpu()).unwrap().checksum().unwrap()
    };
    let all: std::collections::HashSet<_> =
        ["o$2o", "2o$o", "$o$2o", "32bo$32b2o", ""].map(checksum).into();
    assert_eq!(all.len(), 5);
}

#[test]
fn a_torus_beyond_memory_is_refused() {
    for options in [on_gpu(), on_cpu(), on_reference()] {
        let error = Universe::new(Size::of(2_000_000_000, 2_000_000_000), Rule::LIFE, &options)
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Memory, "{error}");
    }
}

#[test]
fn a_universe_and_its_futures_can_move_between_threads() {
    fn sent<T: Send>(value: T) -> T {
        value
    }
    let pattern = sent(Pattern::builtin("glider").unwrap());
    let mut universe =
        sent(block_on(sent(Universe::from_pattern_async(&pattern, &on_cpu()))).unwrap());
    block_on(sent(universe.step_async(4))).unwrap();
    block_on(sent(universe.write_async(crate::Format::Rle, Vec::new()))).unwrap();
    assert_eq!(std::thread::spawn(move || universe.population().unwrap()).join().unwrap(), 5);
}
