use std::collections::HashMap;

use proptest::prelude::*;

use crate::{
    Cycle, ErrorKind, Fate, Options, Rule, Size, Soup, Soups, Universe,
    engine::{
        gpu::{Capabilities, Processor},
        tests::{all_cells, on_a_new_gpu, on_cpu, on_gpu, on_reference, seeded},
    },
};

/// Keeps every generation until one comes again.
fn plain_search(
    size: Size,
    rule: Rule,
    soup: Soup,
    limit: u64,
    options: &Options,
) -> Option<Cycle> {
    let mut universe = Universe::new(size, rule, options).unwrap();
    universe.fill(soup).unwrap();
    let mut seen = HashMap::new();
    for generation in 0..=limit {
        let cells = all_cells(&mut universe);
        if let Some(transient) = seen.insert(cells.words().to_vec(), generation) {
            return Some(Cycle {
                transient,
                period: generation - transient,
                population: cells.population(),
            });
        }
        universe.step(1).unwrap();
    }
    None
}

#[derive(Clone, Copy, Debug)]
struct Case {
    size: Size,
    rule: Rule,
    first: Soup,
    count: u64,
    limit: u64,
}

impl Case {
    fn life(width: u32, height: u32, density: f64, count: u64, limit: u64) -> Self {
        Self {
            size: Size::of(width, height),
            rule: Rule::LIFE,
            first: Soup::new(density, 1).unwrap(),
            count,
            limit,
        }
    }

    fn soups(&self) -> Soups {
        Soups::new(self.size, self.rule, self.first, self.count).limit(self.limit)
    }

    fn fates(&self, options: &Options) -> Vec<Fate> {
        self.soups().run(options).unwrap().map(Result::unwrap).collect()
    }

    /// Compares with a plain search on the engine of `plain`, and gives the cycles.
    fn check_against(&self, options: &Options, plain: &Options) -> Vec<Option<Cycle>> {
        let fates = self.fates(options);
        assert_eq!(fates.len() as u64, self.count);
        for (index, fate) in (0..).zip(&fates) {
            let soup = self.first.with_seed(self.first.seed() + index);
            let expected = plain_search(self.size, self.rule, soup, self.limit, plain);
            assert_eq!((fate.seed, fate.cycle), (soup.seed(), expected), "{self:?}");
        }
        fates.iter().map(|fate| fate.cycle).collect()
    }

    fn check(&self, options: &Options) -> Vec<Option<Cycle>> {
        self.check_against(options, &on_reference())
    }
}

fn cases() -> impl Strategy<Value = Case> {
    let sizes = prop_oneof![
        3 => (1..6u32, 1..6u32),
        4 => (4..20u32, 4..20u32),
        2 => (prop::sample::select(vec![31, 32, 33, 63, 64, 65, 97, 129]), 1..8u32),
        1 => (1..7u32, prop::sample::select(vec![63, 64, 67, 127, 131, 259])),
    ];
    let named =
        vec!["Life", "Life", "Life", "HighLife", "B013/S23", "/2/3", "Immigration", "QuadLife"];
    let rules = prop_oneof![
        2 => prop::sample::select(named).prop_map(|name| name.parse().unwrap()),
        1 => any::<u64>().prop_map(Rule::random),
    ];
    let seeds = prop_oneof![0..100u64, Just(u64::from(u32::MAX) - 3), Just(u64::MAX - 70)];
    let density = prop::sample::select(vec![0.1, 0.3, 0.3, 0.5, 1.0]);
    let count = prop::sample::select(vec![1, 7, 33, 71]);
    let limit = prop_oneof![1 => 1..20u64, 3 => 20..500u64];
    (sizes, rules, density, seeds, count, limit).prop_map(
        |((width, height), rule, density, seed, count, limit)| Case {
            size: Size::of(width, height),
            rule,
            first: Soup::new(density, seed).unwrap(),
            count,
            limit,
        },
    )
}

/// With the shaders that another kind of adapter gets.
fn as_if_on(processor: Processor, mut options: Options) -> Options {
    options.overrides.gpu.capabilities = Some(Capabilities::least(processor));
    options
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn soups_on_the_cpu_equal_a_plain_search(case in cases(), rank in 0..3usize) {
        let mut options = on_cpu();
        options.overrides.cpu.kernel_rank = rank;
        case.check(&options);
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn soups_on_the_gpu_equal_a_plain_search(
        case in cases(),
        processor in prop::sample::select(vec![Processor::Software, Processor::Nvidia, Processor::Amd, Processor::OtherGpu]),
        workgroups in prop::option::of(1..3u32),
    ) {
        let mut options = as_if_on(processor, on_a_new_gpu());
        options.overrides.gpu.workgroups = workgroups;
        case.check(&options);
    }
}

#[test]
fn the_smallest_torus_and_one_that_no_workgroup_holds_work_on_every_engine() {
    for options in [on_cpu(), on_gpu(), on_reference()] {
        let cycles = Case::life(1, 1, 0.5, 9, 5).check(&options);
        assert!(cycles.contains(&Some(Cycle { transient: 1, period: 1, population: 0 })));
        assert!(Case::life(1100, 7, 0.05, 2, 60).check(&options).iter().any(Option::is_some));
    }
}

#[test]
fn gliders_circle_the_torus_and_slots_are_used_again() {
    // Many more than the CPU has slots for.
    let case = Case::life(9, 7, 0.3, 1500, 1000);
    let cycles = case.check(&on_cpu().threads(2));
    assert!(
        cycles.iter().flatten().any(|cycle| cycle.period == 4 * 9 * 7 && cycle.population == 5)
    );
    let case = Case { count: 20_000, ..case };
    assert_eq!(case.fates(&on_gpu()), case.fates(&on_cpu()));
}

#[test]
fn a_soup_has_a_cycle_just_when_it_has_come_round_by_the_limit() {
    let case = Case::life(12, 12, 0.3, 200, 2000);
    let cycles = case.check(&on_cpu());
    let (seed, cycle) =
        (1..).zip(cycles.iter().flatten()).find(|(_, cycle)| cycle.period == 48).unwrap();
    for options in [on_cpu(), on_gpu(), on_reference()] {
        let by = |limit| {
            Case { first: case.first.with_seed(seed), count: 1, limit, ..case }.fates(&options)[0]
                .cycle
        };
        assert_eq!([by(cycle.transient + 47), by(cycle.transient + 48)], [None, Some(*cycle)]);
    }
}

#[test]
fn the_largest_tori_that_a_workgroup_holds_equal_a_plain_search() {
    let options = as_if_on(Processor::Nvidia, on_a_new_gpu());
    for case in [Case::life(64, 64, 0.3, 5, 5000), Case::life(512, 510, 0.03, 3, 300)] {
        assert!(case.check_against(&options, &on_cpu()).iter().any(Option::is_some), "{case:?}");
    }
}

#[test]
fn a_soups_census_is_that_of_its_first_recurring_generation() {
    let small = Case::life(40, 33, 0.3, 30, 600);
    let of_three_regions = Case::life(2500, 70, 0.03, 2, 600);
    for (case, options) in [(small, on_cpu()), (small, on_gpu()), (of_three_regions, on_cpu())] {
        let mut objects = 0;
        for fate in case.soups().census(true).run(&options).unwrap().map(Result::unwrap) {
            let census = fate.cycle.map(|cycle| {
                let mut universe = Universe::new(case.size, case.rule, &on_cpu()).unwrap();
                universe.fill(case.first.with_seed(fate.seed)).unwrap();
                universe.step(cycle.transient).unwrap();
                universe.census().unwrap()
            });
            assert_eq!(fate.census, census);
            objects += census.map_or(0, |census| census.objects());
        }
        assert!(objects > 10, "{case:?}");
    }
}

#[test]
fn soups_that_fill_a_window_equal_a_plain_search_in_every_kernel() {
    for (width, height, rule) in
        [(64, 64, "Life"), (16, 32, "Life"), (32, 32, "B36/S125"), (1, 2, "B013/S23")]
    {
        for rank in 0..3 {
            let mut options = on_cpu();
            options.overrides.cpu.kernel_rank = rank;
            Case { rule: rule.parse().unwrap(), ..Case::life(width, height, 0.3, 4, 1500) }
                .check(&options);
        }
    }
}

#[test]
fn impossible_runs_are_refused() {
    let case = Case::life(8, 8, 0.3, 2, 10);
    let refusal = |soups: Soups| soups.run(&on_cpu()).unwrap_err().kind();
    assert_eq!(
        refusal(Case { first: case.first.with_seed(u64::MAX), ..case }.soups()),
        ErrorKind::Argument
    );
    assert_eq!(refusal(case.soups().limit(0)), ErrorKind::Argument);
    assert_eq!(
        refusal(Case { rule: "QuadLife".parse().unwrap(), ..case }.soups().census(true)),
        ErrorKind::Rule
    );
    assert_eq!(
        refusal(Case::life(2_000_000_000, 2_000_000_000, 0.3, 1, 1).soups()),
        ErrorKind::Memory
    );
    assert_eq!(Case { count: 0, ..case }.fates(&on_cpu()), []);
}
