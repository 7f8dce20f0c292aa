use pollster::block_on;

use super::{appearances, cells};
use crate::{
    Cells, Options, Pattern, Rect, Rule, Size, Soup, Universe,
    engine::tests::{on_cpu, on_gpu, on_reference},
    lab::{objects::Outcome, stability::Stability},
    life::{Blend, Random},
};

fn world(size: Size, rule: Rule, parts: &[(&Cells, i64, i64)]) -> Universe {
    let mut universe = Universe::new(size, rule, &on_cpu().threads(1)).unwrap();
    for &(cells, x, y) in parts {
        universe.blend(x, y, cells, Blend::Draw).unwrap();
    }
    universe
}

fn outcome(universe: &mut Universe) -> Outcome {
    block_on(universe.outcome_of_objects(1 << 20, &|| false)).unwrap()
}

/// Runs until stable, or for `limit` generations. Gives the period and its start if it is stable,
/// and every population.
fn run(universe: &mut Universe, window: u64, limit: u64) -> (Option<(u64, u64)>, Vec<u64>) {
    let mut populations = vec![universe.population().unwrap()];
    let mut stability = Stability::new(window, window, 0, populations[0]);
    while stability.found().is_none() && universe.generation() < limit {
        let generations = stability.wait().min(limit - universe.generation());
        for population in universe.trace(generations).unwrap() {
            stability.record(population);
            populations.push(population);
        }
        universe.seek_proof(&mut stability, &|| false).unwrap();
    }
    (stability.found().map(|found| (found.period, found.since)), populations)
}

#[test]
fn objects_that_never_meet_repeat_and_those_that_will_are_an_encounter() {
    let (glider, block, lwss) = (cells("glider"), cells("block"), cells("lwss"));
    let with_block = |size: Size, x: i64, y: i64| {
        outcome(&mut world(size, Rule::LIFE, &[(&glider, 0, 0), (&block, x, y)]))
    };
    let repeats = Outcome::Repeats { cycle: 4 };
    assert_eq!(with_block(Size::PLANE, 900_000, 900_000), Outcome::Encounter);
    assert_eq!(with_block(Size::PLANE, 900_000, 900_010), repeats);
    assert_eq!(with_block(Size::PLANE, -20, -20), repeats);
    assert_eq!(with_block(Size::of(640, 640), -20, -20), Outcome::Encounter);
    assert_eq!(with_block(Size::of(640, 640), 160, 0), repeats);
    assert_eq!(with_block(Size::of(640, 480), 160, 0), Outcome::Encounter);
    assert_eq!(with_block(Size::of(640, 480), 80, 0), repeats);
    assert_eq!(with_block(Size::of(641, 480), 80, 0), Outcome::Encounter);

    // The two paths cross at (1000, 1000), and it matters when each ship gets there.
    let crossing =
        |x: i64| outcome(&mut world(Size::PLANE, Rule::LIFE, &[(&glider, 0, 0), (&lwss, x, 1000)]));
    assert_eq!([2900, 3000, 3100].map(crossing), [repeats, Outcome::Encounter, repeats]);
}

#[test]
fn fragments_are_joined_into_objects_in_every_phase_and_across_the_wrap() {
    let glider = cells("glider");
    for (name, period, cycle) in
        [("pentadecathlon", 15, 60), ("queen-bee-shuttle", 30, 60), ("pulsar", 3, 12)]
    {
        for object in appearances(name, period).iter().step_by(7) {
            let parts = [(object, 145, 95), (&glider, 0, 0)];
            let mut universe = world(Size::of(300, 200), Rule::LIFE, &parts);
            assert_eq!(outcome(&mut universe), Outcome::Repeats { cycle }, "{object:?}");
        }
    }
    for name in ["gun", "r-pentomino"] {
        let mut universe = world(Size::PLANE, Rule::LIFE, &[(&cells(name), 0, 0)]);
        let found = block_on(universe.outcome_of_objects(1 << 14, &|| false)).unwrap();
        assert_eq!(found, Outcome::Undecided, "{name}");
    }
}

#[test]
fn ships_under_any_rule_are_stable_long_before_they_circle_a_torus() {
    let check = |options: &Options, text: &str, period: u64| {
        let pattern: Pattern = text.parse().unwrap();
        let mut universe = Universe::from_pattern(&pattern, options).unwrap();
        let (found, _) = run(&mut universe, 64, 999);
        assert_eq!((found, universe.generation()), (Some((period, 0)), 64), "{text}");
    };
    for options in [on_cpu(), on_gpu(), on_reference()] {
        check(&options, "x=3,y=3,rule=B3/S23:T101,67\nbo$2bo$3o!", 1);
    }
    check(&on_cpu(), "x=2,y=2,rule=/2/3:T67,1009\n2A$2B!", 1);
    check(&on_cpu(), "x=3,y=3,rule=QuadLife:T101,67\n.A$2.A$3A!", 1);
    // Life with the living and the dead exchanged, in which empty space is alive.
    check(&on_cpu(), "x=3,y=3,rule=B0123478/S01234678:T101,67\nbo$2bo$3o!", 1);
    // This wave has no ends, so it is no object, but it comes back shifted.
    check(&on_cpu(), "x=5,y=2,rule=/3/3:T5,1009\n5A$5B!", 1);
}

/// A few ships and objects at random places, or a small soup.
fn random_world(random: &mut Random, menagerie: &[Vec<Cells>]) -> Universe {
    let side = 24 + 4 * random.below(12);
    let size = match random.below(6) {
        0 | 1 => Size::PLANE,
        2 | 3 => Size::of(side, side),
        4 => Size::of(side, 2 * side),
        _ => Size::of(side, 24 + random.below(48)),
    };
    let kind = random.below(6);
    let rule = match kind {
        0 => Rule::random(random.below(1 << 30).into()),
        1 => ["HighLife", "/2/3", "345/2/4", "B2/S34H", "B013/S012"][random.below(5) as usize]
            .parse()
            .unwrap(),
        _ => Rule::LIFE,
    };
    // Most other rules would fill the plane.
    let size = if size.is_plane() && kind < 2 { Size::of(side + 6, side) } else { size };
    let mut universe = world(size, rule, &[]);
    if kind < 3 {
        let side = u64::from(2 + random.below(if kind < 2 { 4 } else { 9 }));
        let soup = Soup::new(0.45, random.below(1 << 30).into()).unwrap();
        universe.fill_rect(Rect::new(0, 0, side, side), soup).unwrap();
        return universe;
    }
    for _ in 0..2 + random.below(3) {
        let forms = &menagerie[random.below(menagerie.len() as u32) as usize];
        let cells = &forms[random.below(forms.len() as u32) as usize];
        let [x, y] = [(); 2].map(|()| random.below(side).into());
        universe.blend(x, y, cells, Blend::Draw).unwrap();
    }
    universe
}

const WINDOW: u64 = 100;

/// The first period that lasts for a window, and its start. It is what the populations alone suggest.
fn apparent_period(populations: &[u64]) -> Option<(u64, u64)> {
    (0..).zip(populations.windows(WINDOW as usize + 1)).find_map(|(since, window)| {
        let fits = |&period: &u64| window.starts_with(&window[period as usize..]);
        Some(((1..=WINDOW / 2).find(fits)?, since))
    })
}

#[derive(Debug, Default)]
struct Tally {
    /// The worlds that were found stable: on square tori, on oblong ones, and on the plane.
    stable: [u64; 3],
    /// Those of them whose populations seemed to have settled, and then changed.
    deceptive: u64,
}

/// Checks each claim against a run that goes on for `further` generations.
fn check_claims(seeds: std::ops::Range<u64>, further: u64) -> Tally {
    let names = ["copperhead", "loafer", "glider", "lwss", "block", "blinker", "pentadecathlon"];
    let menagerie = names.map(|name| appearances(name, 10));
    let mut tally = Tally::default();
    for seed in seeds {
        let mut universe = random_world(&mut Random::new(seed), &menagerie);
        let (found, mut populations) = run(&mut universe, WINDOW, 1500);
        let Some((period, since)) = found else { continue };
        assert!(universe.generation() >= since + WINDOW, "seed {seed}");
        let apparent = apparent_period(&populations);
        populations.extend(universe.trace(further).unwrap());
        let start_of = |period: u64| {
            let mut pairs = populations.iter().zip(&populations[period as usize..]);
            pairs.rposition(|(earlier, later)| earlier != later).map_or(0, |last| last as u64 + 1)
        };
        assert_eq!(start_of(period), since, "seed {seed}, period {period}, {universe:?}");
        assert!((1..period).all(|shorter| start_of(shorter) > since), "seed {seed}");

        let size = universe.size();
        let surface = if size.is_plane() { 2 } else { usize::from(size.width() != size.height()) };
        tally.stable[surface] += 1;
        tally.deceptive += u64::from(apparent.is_some() && apparent != found);
    }
    tally
}

#[test]
fn no_claim_of_stability_is_contradicted_by_a_far_longer_run() {
    let tally = check_claims(0..120, 15_000);
    assert!(tally.stable.iter().sum::<u64>() >= 90, "{tally:?}");
    assert!(tally.stable.iter().all(|&count| count >= 15) && tally.deceptive >= 3, "{tally:?}");
}

#[test]
#[ignore = "slow: cargo xtask acceptance runs it"]
fn acceptance_no_claim_of_stability_is_contradicted_in_thousands_of_worlds() {
    let tally = check_claims(1000..4000, 40_000);
    println!("{tally:?}");
    assert!(tally.stable.iter().sum::<u64>() >= 2250);
}
