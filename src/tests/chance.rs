//! Under chance, every engine equals the reference, however a run is split.

use std::sync::LazyLock;

use proptest::prelude::*;

use super::ranges::{short_actions, worlds};
use crate::{
    Chance, EngineKind, Format, Options, Pattern, Rect, Rule, Size, Soup, Soups, Universe,
    engine::tests::*, identify, life::random_range_rule,
};

fn by_chance(rules: impl Strategy<Value = Rule>) -> impl Strategy<Value = Rule> {
    let updates = prop::sample::select(vec![0.9, 0.5, 0.999, 0.0, 1.0]);
    let noises = prop::sample::select(vec![0.0, 0.005, 0.3, 1.0]);
    (
        rules.prop_filter("B0 runs only on a torus", |rule| !rule.fills_empty_space()),
        updates,
        noises,
        any::<u64>(),
    )
        .prop_map(|(rule, update, noise, seed)| {
            rule.with_chance(
                Chance::new(update, if rule.states() == 2 { noise } else { 0.0 }, seed).unwrap(),
            )
            .unwrap()
        })
}

fn all_rules() -> impl Strategy<Value = Rule> {
    by_chance(
        prop_oneof![2 => plain_rules(), 2 => any_rule(), 1 => any::<u64>().prop_map(|seed| random_range_rule(seed, 4).parse().unwrap())],
    )
}

fn asynchronous(text: &str, noise: f64) -> Rule {
    text.parse::<Rule>().unwrap().with_chance(Chance::new(0.9, noise, 7).unwrap()).unwrap()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_cpu_equals_the_reference(size in worlds(), rule in all_rules(), overrides in limits(), threads in 1..3usize, soup: bool, actions in short_actions()) {
        agree(&Options { overrides, threads, ..on_cpu() }, size, rule, soup, &actions);
    }

    #[test]
    #[cfg(feature = "window")]
    fn workers_equal_the_reference(size in worlds(), rule in by_chance(plain_rules()), actions in short_actions()) {
        agree(&crate::engine::sharded::tests::Workers::default().options(3, true), size, rule, true, &actions);
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn the_gpu_equals_the_reference(size in worlds(), rule in by_chance(Just(Rule::LIFE)), overrides in limits(), actions in short_actions()) {
        static GPU: LazyLock<Options> = LazyLock::new(on_a_new_gpu);
        agree(&Options { overrides, ..GPU.clone() }, size, rule, true, &actions);
    }
}

#[test]
fn the_gpu_is_checked_and_counts_dying_cells_and_long_ranges() {
    for (rule, options) in [
        (asynchronous("345/2/5", 0.0), trusting(on_gpu(), false)),
        (asynchronous("Bosco", 0.001), on_gpu()),
    ] {
        agree(&options, Size::of(130, 40), rule, true, &[Action::Step(2), Action::Count(5, 1)]);
    }
}

#[test]
fn a_run_that_is_split_by_snapshots_and_engines_equals_a_whole_one() {
    for (size, noise) in [(Size::of(300, 70), 1e-3), (Size::PLANE, 0.0)] {
        let start = |options: &Options| {
            let mut universe = Universe::new(size, asynchronous("Life", noise), options).unwrap();
            universe.fill_rect(Rect::new(-40, -30, 80, 60), Soup::half_full(1)).unwrap();
            universe
        };
        let (mut whole, mut part) = (start(&on_cpu()), start(&on_cpu()));
        whole.step(30).unwrap();
        for (generations, options) in [(1, on_gpu()), (2, on_reference()), (27, on_cpu())] {
            let mut snapshot = Vec::new();
            part.write(Format::Snapshot, &mut snapshot).unwrap();
            part =
                Universe::from_pattern(&Pattern::from_bytes(snapshot).unwrap(), &options).unwrap();
            part.step(generations).unwrap();
        }
        assert!(whole.population().unwrap() > 100);
        assert_eq!(part.distance(&mut whole).unwrap(), 0, "{size}");
    }
}

/// The plane draws as the torus of 2,000,000,000² does, wherever the cells are held.
#[test]
fn a_far_cell_does_not_change_the_draws_on_the_plane() {
    let [alone, beside] = [None, Some(-3000)].map(|far| {
        let mut universe =
            Universe::new(Size::PLANE, asynchronous("Life", 0.0), &on_cpu()).unwrap();
        universe.fill_rect(Rect::new(0, 0, 50, 50), Soup::half_full(1)).unwrap();
        far.into_iter().for_each(|at| universe.set_cell(at, at, 1).unwrap());
        universe.step(20).unwrap();
        universe.region(Rect::new(-20, -20, 90, 90)).unwrap()
    });
    assert!(alone == beside && !alone.is_empty());
}

/// The vectors of docs/hashes.md. They were worked out from its text by a separate program.
#[test]
fn draws_match_their_test_vectors() {
    let table =
        include_str!("../../docs/hashes.md").split("| Update probability |").nth(1).unwrap();
    let rows = Vec::from_iter(table.lines().skip(2).take_while(|line| line.starts_with('|')));
    assert_eq!(rows.len(), 4);
    for row in rows {
        let row = Vec::from_iter(row.split('|').map(|field| field.trim().trim_matches('`')));
        let rule = Rule::LIFE
            .with_chance(Chance::new(row[1].parse().unwrap(), row[2].parse().unwrap(), 7).unwrap());
        let mut universe =
            Universe::new(Size::of(100, 37), rule.unwrap(), &on_reference()).unwrap();
        universe.fill(Soup::new(0.375, 7).unwrap()).and_then(|()| universe.step(3)).unwrap();
        assert_eq!(
            [universe.population().unwrap().to_string(), universe.checksum().unwrap().to_string()],
            row[3..5]
        );
    }
}

#[test]
fn what_chance_makes_meaningless_is_refused_by_name() {
    let (rule, torus) = (asynchronous("Life", 0.0), Size::of(9, 9));
    let new = |size, rule, options: &Options| Universe::new(size, rule, options);
    for (error, cause) in [
        (
            new(Size::PLANE, asynchronous("Life", 0.1), &on_cpu()).unwrap_err(),
            "noise would fill the plane",
        ),
        (
            new(Size::PLANE, rule, &Options::new().engine(EngineKind::HashLife)).unwrap_err(),
            "hashlife does not run under chance",
        ),
        (
            new(torus, rule, &on_cpu()).unwrap().run_until_stable(9, |_| true).unwrap_err(),
            "no proof of stability",
        ),
        (new(torus, rule, &on_cpu()).unwrap().census().unwrap_err(), "no census"),
        (Soups::new(torus, rule, Soup::half_full(1), 1).run(&on_cpu()).err().unwrap(), "no cycle"),
        (identify(&crate::Cells::new(1, 1).unwrap(), rule, 9).unwrap_err(), "no period"),
        (
            "/2/3"
                .parse::<Rule>()
                .unwrap()
                .with_chance(Chance::new(1.0, 0.1, 1).unwrap())
                .unwrap_err(),
            "cells of two states",
        ),
    ] {
        assert!(error.to_string().contains(cause), "{error}");
    }
}
