//! Every engine equals the reference under Larger than Life.

use std::sync::LazyLock;

use proptest::prelude::*;

use crate::{
    EngineKind, Format, Options, Pattern, Rect, Rule, Size, Soup, Soups, Universe,
    engine::tests::*, identify, identity::shape::Shape, life::random_range_rule,
};

fn rules(largest: u32) -> impl Strategy<Value = Rule> {
    any::<u64>().prop_map(move |seed| random_range_rule(seed, largest).parse().unwrap())
}

/// Worlds small enough for the reference, many of them smaller than the radius.
pub(super) fn worlds() -> impl Strategy<Value = Size> {
    let sides = prop_oneof![
        (1..9u32, 1..9u32),
        (1..140u32, 1..40u32),
        (1..9u32, 60..200u32),
        (300..620u32, 1..5u32)
    ];
    (sides, any::<bool>()).prop_map(|((width, height), wraps)| {
        if wraps { Size::new(width, height) } else { Size::bounded(width, height) }.unwrap()
    })
}

/// The usual actions, with fewer generations.
pub(super) fn short_actions() -> impl Strategy<Value = Vec<Action>> {
    let shortened = |action| match action {
        Action::Step(generations) => Action::Step(1 + generations % 3),
        Action::Count(generations, every) => Action::Count(1 + generations % 5, every.min(2)),
        // A nibble would be given to an engine that only holds the cells after a change of rule.
        Action::Nibble => Action::Step(1),
        other => other,
    };
    actions().prop_map(move |actions| {
        [Action::Step(1)].into_iter().chain(actions.into_iter().map(shortened)).collect()
    })
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn the_cpu_equals_the_reference(size in worlds(), rule in rules(12), overrides in limits(), threads in 1..3usize, actions in short_actions()) {
        agree(&Options { overrides, threads, ..on_cpu() }, size, rule, true, &actions);
    }

    #[test]
    #[cfg(feature = "window")]
    fn workers_equal_the_reference(size in worlds(), rule in rules(5), actions in short_actions()) {
        agree(&crate::engine::sharded::tests::Workers::default().options(3, true), size, rule, true, &actions);
    }

    #[test]
    fn a_list_of_cells_equals_the_reference(rule in rules(5), seed: u64) {
        let mut universe = Universe::new(Size::bounded(50, 50).unwrap(), rule, &on_reference()).unwrap();
        universe.fill_rect(Rect::new(-9, -9, 18, 18), Soup::new(0.3, seed).unwrap()).unwrap();
        let mut shape = Shape::of(&all_cells(&mut universe));
        for _ in 0..3 {
            universe.step(1).unwrap();
            shape = shape.next(rule);
            prop_assert_eq!(&shape, &Shape::of(&all_cells(&mut universe)), "{}", rule);
        }
    }
}

fn check_gpu(seeds: std::ops::Range<u64>) {
    static GPU: LazyLock<Options> = LazyLock::new(on_a_new_gpu);
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    for seed in seeds {
        use proptest::strategy::ValueTree;
        let (size, overrides, mut actions) =
            (worlds(), limits(), short_actions()).new_tree(&mut runner).unwrap().current();
        actions.retain(|action| !matches!(action, Action::SwitchRule) || seed % 8 == 0);
        actions.extend([Action::Nibble, Action::Count(2, 1)].into_iter().filter(|_| seed % 8 != 0));
        agree(
            &Options { overrides, ..GPU.clone() },
            size,
            random_range_rule(seed, 9).parse().unwrap(),
            true,
            &actions,
        );
    }
}

/// Each seed has another neighbourhood.
#[test]
fn the_gpu_equals_the_reference() {
    check_gpu(0..5);
    check_gpu(13..17);
}

#[test]
#[ignore = "slow: cargo xtask acceptance runs it"]
fn acceptance_the_gpu_equals_the_reference_under_many_range_rules() {
    check_gpu(0..126);
}

/// A rule whose ranges cut through the sums of a soup of this `density`, so that one wrong sum shows.
fn sensitive(radius: u32, letter: char, density: f64) -> Rule {
    let plain: Rule = format!("R{radius},C0,S,B,N{letter}").parse().unwrap();
    let mean = (f64::from(plain.range().unwrap().highest_count()) * density) as u32;
    let odd = Vec::from_iter(
        (mean.saturating_sub(40).max(1)..mean + 40).step_by(2).map(|it| it.to_string()),
    )
    .join(",");
    format!("R{radius},C0,S{odd},B1-{mean},N{letter}").parse().unwrap()
}

#[test]
fn wide_neighbourhoods_equal_the_reference_on_a_narrow_torus() {
    for (radius, letter) in [(31, 'M'), (100, 'M'), (500, 'M'), (300, 'N'), (140, 'C')] {
        // The reference is quick enough, as the cells are few.
        let (size, rule) = (Size::of(67, 3), sensitive(radius, letter, 0.1));
        let [expected, on_cpu, on_gpu] = [on_reference(), on_cpu(), on_gpu()].map(|options| {
            let mut universe = Universe::new(size, rule, &options).unwrap();
            universe.fill(Soup::new(0.1, 1).unwrap()).and_then(|()| universe.step(1)).unwrap();
            all_cells(&mut universe)
        });
        assert!(on_cpu == expected && on_gpu == expected, "{radius}{letter}");
    }
}

#[test]
fn the_engines_agree_across_many_tiles_and_workgroups() {
    for (radius, letter) in [(7, 'M'), (130, 'M'), (45, 'N')] {
        let [on_cpu, on_gpu] = [on_cpu(), on_gpu()].map(|options| {
            let mut universe =
                Universe::new(Size::of(8203, 300), sensitive(radius, letter, 0.5), &options)
                    .unwrap();
            universe.fill(Soup::half_full(1)).and_then(|()| universe.step(1)).unwrap();
            all_cells(&mut universe)
        });
        assert!(on_cpu == on_gpu && on_cpu.population() > 100_000, "{radius}{letter}");
    }
}

#[test]
fn a_pattern_on_the_plane_outgrows_its_torus_changes_its_rule_and_is_saved() {
    let growing: Rule = "R6,C0,S2-9,B1,NX".parse().unwrap();
    let [plane, torus] = [Size::PLANE, Size::of(2400, 2400)].map(|size| {
        let mut universe =
            Universe::new(size, Rule::LIFE, &Options::new().expected_generations(1)).unwrap();
        universe.stamp(0, 0, &Pattern::builtin("acorn").unwrap()).unwrap();
        for (rule, generations) in [(Rule::LIFE, 50), (growing, 130), (Rule::LIFE, 5), (growing, 1)]
        {
            universe.set_rule(rule).and_then(|()| universe.step(generations)).unwrap();
        }
        assert!(universe.bounds().unwrap().unwrap().height > 1300);
        for format in [Format::Rle, Format::Snapshot, Format::Macrocell] {
            let mut bytes = Vec::new();
            universe.write(format, &mut bytes).unwrap();
            let mut again =
                Universe::from_pattern(&Pattern::from_bytes(bytes).unwrap(), &on_cpu()).unwrap();
            assert_eq!(
                (again.rule(), again.checksum().unwrap()),
                (growing, universe.checksum().unwrap())
            );
        }
        universe.region(Rect::new(-1200, -1200, 2400, 2400)).unwrap()
    });
    assert!(plane == torus);
}

#[test]
fn soups_have_the_references_fates_and_a_glider_is_identified() {
    let soups =
        Soups::new(Size::of(9, 8), "R2,C0,S6-11,B7-9".parse().unwrap(), Soup::half_full(1), 6)
            .limit(200);
    let [found, expected] = [on_cpu(), on_reference()]
        .map(|options| Vec::from_iter(soups.run(&options).unwrap().map(Result::unwrap)));
    assert!(found == expected && found.iter().any(|fate| fate.cycle.is_some()));

    let life: Rule = "R1,C0,M1,S3..4,B3..3,NM".parse().unwrap();
    let glider = Pattern::builtin("glider").unwrap().to_cells(life).unwrap();
    assert_eq!(identify(&glider, life, 9).unwrap().unwrap().apgcode.as_deref(), Some("xq4_153"));
}

#[test]
fn b0_and_valued_dead_cells_run_on_a_torus() {
    for rule in ["R2,C0,S3-9,B0-4", "R1,C3,S9-30,B0-12,NW123081021,21F"] {
        for options in [on_cpu(), on_gpu()] {
            agree(
                &options,
                Size::of(40, 9),
                rule.parse().unwrap(),
                false,
                &[Action::Step(1), Action::Stamp([0; 4], "pulsar"), Action::Count(4, 1)],
            );
        }
    }
}

#[test]
fn what_is_left_out_is_refused_by_name() {
    let new = |size: &str, rule: &str, options: &Options| {
        Universe::new(size.parse().unwrap(), rule.parse().unwrap(), options)
    };
    for (error, cause) in [
        (new("K20*,20", "Bosco", &on_cpu()).unwrap_err(), "not on a 20x20 Klein bottle"),
        (new("T0,0", "R2,C0,S,B0", &on_cpu()).unwrap_err(), "B0 runs only on a torus"),
        (
            new("T0,0", "Bosco", &Options::new().engine(EngineKind::HashLife)).unwrap_err(),
            "does not run under Larger than Life",
        ),
        (new("20", "Bosco", &on_cpu()).unwrap().census().unwrap_err(), "under Larger than Life"),
    ] {
        assert!(error.to_string().contains(cause), "{error}");
    }
}
