//! The births and deaths that each engine counts are the differences between its generations.

use pollster::block_on;

use super::{Activity, Universe, stepping::StepReport};
use crate::{
    ErrorKind, Options, Pattern, Rect, Rule, Size, Soup,
    engine::tests::{all_cells, on_a_new_gpu, on_cpu, on_reference},
    life::Blend,
};

/// A patch of soup, and far from it a pulsar whose tile falls asleep.
fn scene(size: Size, rule: Rule, options: &Options) -> Universe {
    let mut universe = Universe::new(size, rule, &options.clone().activity(true)).unwrap();
    let corner = size.rect();
    universe
        .fill_rect(Rect::new(corner.x - 12, corner.y - 9, 25, 20), Soup::new(0.4, 2).unwrap())
        .unwrap();
    universe
        .blend(0, 0, &Pattern::builtin("pulsar").unwrap().to_cells(rule).unwrap(), Blend::Draw)
        .unwrap();
    universe
}

fn by_comparing(universe: &mut Universe) -> Activity {
    let before = all_cells(universe);
    universe.step(1).unwrap();
    let after = all_cells(universe);
    Activity {
        births: after.live().filter(|&(x, y, _)| before.get(x, y) == 0).count() as u64,
        deaths: before.live().filter(|&(x, y, _)| after.get(x, y) == 0).count() as u64,
    }
}

fn check(size: Size, rule: &str, options: &Options) {
    let rule: Rule = rule.parse().unwrap();
    let mut plain = scene(size, rule, &on_cpu());
    let expected: Vec<Activity> = (0..144).map(|_| by_comparing(&mut plain)).collect();
    assert!(expected[0].births > 0);

    let mut universe = scene(size, rule, options);
    assert_eq!(universe.activity(64).unwrap(), expected[..64], "{rule} {options:?}");
    // Passes that do not count come between these.
    universe.step(16).unwrap();
    let mut sparse = Vec::new();
    let keep = |report: StepReport| {
        sparse.extend(report.activities);
        Ok(true)
    };
    block_on(universe.run_while(64, 27.try_into().ok(), keep)).unwrap();
    assert_eq!(sparse, [80, 107, 134].map(|index| Some(expected[index])), "{rule} {options:?}");
}

#[test]
fn the_cpu_counts_births_and_deaths_in_every_family() {
    for rule in ["Life", "B013/S23", "345/2/4", "23/3/9", "QuadLife"] {
        check(Size::of(61, 45), rule, &on_reference());
        for rank in 0..3 {
            let mut options = on_cpu();
            options.overrides.cpu.kernel_rank = rank;
            options.overrides.cpu.tile_rows = Some(32);
            check(Size::of(500, 260), rule, &options);
        }
    }
}

#[test]
fn each_shape_of_kernel_counts_births_and_deaths() {
    let gpu = on_a_new_gpu();
    for (rule, kernel, width, height) in [
        ("Life", "stream8-binary", 500, 260),
        ("Life", "stack8-binary", 500, 260),
        ("Life", "wide-ternary", 61, 45),
        ("Immigration", "wide-ternary", 130, 70),
    ] {
        let mut options = Options { kernel: Some(kernel.parse().unwrap()), ..gpu.clone() };
        options.overrides.gpu.lists = Some(kernel.starts_with("stack"));
        check(Size::of(width, height), rule, &options);
    }
}

#[test]
fn activity_must_have_been_asked_for() {
    let mut universe = Universe::new(Size::of(9, 9), Rule::LIFE, &on_cpu()).unwrap();
    assert_eq!(universe.activity(1).unwrap_err().kind(), ErrorKind::Argument);
}
