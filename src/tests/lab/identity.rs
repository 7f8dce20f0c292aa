use super::{appearances, cells, cells_of};
use crate::{
    Behaviour, Cells, ErrorKind, Identity, Options, Pattern, Rule, Size, Soup, Universe,
    engine::tests::{all_cells, on_reference},
    format::builtin::{self, Kind},
    identify, identify_on, identify_pattern,
    identity::{names::NAMES, shape::Shape},
    life::Blend,
};

fn identity(text: &str) -> Identity {
    identify(&cells(text), Rule::LIFE, 1000).unwrap().unwrap()
}

#[test]
fn every_named_object_has_its_code_in_every_phase_and_orientation() {
    for &(apgcode, name) in NAMES {
        for cells in appearances(apgcode, identity(apgcode).period) {
            let found = identify(&cells, Rule::LIFE, 100).unwrap().unwrap();
            assert_eq!(
                (found.apgcode.as_deref(), found.name, found.transient),
                (Some(apgcode), Some(name), 0)
            );
        }
    }
}

#[test]
fn the_built_in_patterns_are_what_they_are_said_to_be() {
    for pattern in builtin::ALL.iter().filter(|it| !matches!(it.kind, Kind::Replicator(_))) {
        let (name, rule) = (pattern.name, pattern.rule.parse().unwrap());
        let found =
            identify_pattern(&Pattern::builtin(name).unwrap(), rule, 20_000).unwrap().expect(name);
        let (behaviour, period, distance) =
            (found.behaviour, found.period, found.dx.abs().max(found.dy.abs()) as u64);
        let expected = match pattern.kind {
            Kind::StillLife => (Behaviour::StillLife, 1, 0),
            Kind::Oscillator(period) => (Behaviour::Oscillator, period, 0),
            Kind::Spaceship(period, cells) => (Behaviour::Spaceship, period, cells),
            Kind::Gun(period) => (Behaviour::Gun, period, 0),
            Kind::Puffer(period) => (Behaviour::Puffer, period, distance.max(1)),
            Kind::Methuselah(lifespan, population) => {
                assert_eq!(
                    (found.transient, found.min_population),
                    (lifespan, population),
                    "{name}"
                );
                continue;
            }
            Kind::Replicator(_) => unreachable!(),
        };
        assert_eq!((behaviour, period, distance), expected, "{name}");
        assert!(
            found.growth > 0 || found.transient == 0 && (found.name.is_some() || rule.states() > 2),
            "{name}"
        );
    }
}

#[test]
fn what_comes_apart_has_its_census_and_what_grows_its_rate() {
    let known = |text: &str| identify(&cells(text), Rule::LIFE, 10_000).unwrap().unwrap();
    let pentomino = known("r-pentomino");
    let census = Vec::from_iter(pentomino.census.iter().map(|it| (it.count, it.name.unwrap())));
    let expected = [
        (8, "block"),
        (6, "glider"),
        (4, "blinker"),
        (4, "beehive"),
        (1, "boat"),
        (1, "ship"),
        (1, "loaf"),
    ];
    assert_eq!(
        (pentomino.behaviour, pentomino.period, &census[..]),
        (Behaviour::Methuselah, 4, &expected[..])
    );
    assert_eq!(known("x=9,y=3\n2o5bo$2o6bo$6b3o!").behaviour, Behaviour::Objects);
    assert_eq!(known("pi-heptomino").census[0].count, 6);
    let growth = |text: &str| {
        let found = known(text);
        (found.behaviour, found.period, found.growth, found.speed().unwrap_or_default())
    };
    assert_eq!(growth("gun"), (Behaviour::Gun, 30, 5, String::new()));
    assert_eq!(growth("ten-cell-growth"), (Behaviour::Puffer, 288, 32, "c/12 diagonal".into()));
    assert_eq!(growth("blinker-puffer"), (Behaviour::Puffer, 8, 3, "c/2 orthogonal".into()));
    let puffer = Shape::of(&cells("blinker-puffer"));
    let opposite = puffer.orientations(Rule::LIFE).nth(4).unwrap().moved([50, 50]);
    let both = cells_of(&Shape::new([puffer.cells(), opposite.cells()].concat()));
    assert_eq!(
        identify(&both, Rule::LIFE, 500).unwrap().unwrap().behaviour,
        Behaviour::LinearGrowth
    );
}

#[test]
fn the_space_between_cells_costs_nothing() {
    let far: Pattern = "#Life 1.06\n0 0\n1 0\n0 1\n1 1\n900000000 900000000\n900000001 900000000\n900000002 900000000\n".parse().unwrap();
    let found = identify_pattern(&far, Rule::LIFE, 100).unwrap().unwrap();
    assert_eq!(
        (found.behaviour, found.period, found.max_population),
        (Behaviour::Oscillator, 2, 7)
    );
}

#[test]
fn a_transient_and_a_period_are_those_of_the_first_shape_that_comes_again() {
    let rules =
        ["Life", "B36/S125", "23/3/4", "B2/S34H", "QuadLife"].map(|it| it.parse::<Rule>().unwrap());
    for (seed, rule) in (0..150).zip(rules.into_iter().cycle()) {
        let start = Soup::new(0.4, seed).unwrap().cells(Size::of(5, 6).area(), rule).unwrap();
        let shapes =
            Vec::from_iter(Shape::of(&start).phases(rule, 0).take(61).map(|it| it.normalised()));
        let earlier = |end: usize| {
            Some((shapes[..end].iter().position(|it| *it == shapes[end])? as u64, end as u64))
        };
        let found = identify(&start, rule, 60)
            .unwrap()
            .filter(|it| it.behaviour != Behaviour::Objects && it.growth == 0);
        assert_eq!(
            found.map(|it| (it.transient, it.transient + it.period)),
            (0..=60).find_map(earlier),
            "{rule} {seed}"
        );
    }
}

#[test]
fn motion_and_population_are_of_the_pattern_as_it_lies() {
    let facts = |text: &str| {
        let found = identity(text);
        (found.dx, found.dy, found.speed(), found.min_population, found.max_population)
    };
    assert_eq!(facts("glider"), (1, 1, Some("c/4 diagonal".into()), 5, 5));
    assert_eq!(facts("lwss"), (-2, 0, Some("c/2 orthogonal".into()), 9, 12));
    assert_eq!(facts("weekender").2.unwrap(), "2c/7 orthogonal");
    assert_eq!(facts("pulsar"), (0, 0, None, 48, 72));
    let mut knight = identity("glider");
    (knight.dx, knight.dy, knight.period) = (-2, 4, 12);
    assert_eq!(knight.speed().unwrap(), "(2,1)c/6 oblique");
}

#[test]
fn an_object_across_the_wrap_is_whole_wherever_it_lies() {
    // The shuttle's widest gaps are within it, and the beacon's halves are blocks.
    for (text, width, height) in
        [("glider", 6, 5), ("beacon", 9, 7), ("pulsar", 17, 18), ("queen-bee-shuttle", 24, 14)]
    {
        let (torus, expected) = (Size::of(width, height), identity(text));
        for shift in 0..24 {
            let mut universe = Universe::new(torus, Rule::LIFE, &on_reference()).unwrap();
            universe.blend(shift, 2 * shift, &cells(text), Blend::Draw).unwrap();
            let found = identify_on(&all_cells(&mut universe), torus, Rule::LIFE, 100).unwrap();
            assert_eq!(found.as_ref(), Some(&expected), "{text} {shift}");
        }
    }
}

#[test]
fn a_tight_torus_never_has_an_object_cut_in_two() {
    let on = |name: &str, width, height| {
        let torus = Size::of(width, height);
        let mut universe = Universe::new(torus, Rule::LIFE, &on_reference()).unwrap();
        universe.load(&crate::Pattern::builtin(name).unwrap()).unwrap();
        identify_on(&all_cells(&mut universe), torus, Rule::LIFE, 2000)
    };
    assert_eq!(on("queen-bee-shuttle", 23, 40).unwrap(), Some(identity("queen-bee-shuttle")));
    assert_eq!(on("diehard", 14, 40).unwrap(), Some(identity("diehard")));
    for (name, width, height) in [("copperhead", 40, 12), ("diehard", 10, 40)] {
        let error = on(name, width, height).unwrap_err();
        assert!(error.to_string().contains("all the way round"), "{error}");
    }
}

#[test]
fn a_torus_that_just_holds_a_pattern_changes_nothing_and_a_ring_is_refused() {
    for name in ["glider", "pulsar", "diehard", "queen-bee-shuttle"] {
        let cells = cells(name);
        let torus = Size::of(cells.width(), cells.height());
        assert_eq!(identify_on(&cells, torus, Rule::LIFE, 1000).unwrap(), Some(identity(name)));
    }
    let error = identify_on(&cells("x=6,y=1\n6o!"), Size::of(6, 9), Rule::LIFE, 9).unwrap_err();
    assert!(error.to_string().contains("all the way round the 6x9 torus"), "{error}");
}

#[test]
fn a_pattern_must_repeat_by_the_limit() {
    // Four cells in a row are a beehive at generation 2, and again at 3.
    let row = cells("x=4,y=1\n4o!");
    assert_eq!(identify(&row, Rule::LIFE, 2).unwrap(), None);
    let found = identify(&row, Rule::LIFE, 3).unwrap().unwrap();
    assert_eq!((found.transient, found.name), (2, Some("beehive")));
}

#[test]
fn wide_gaps_and_empty_strips_are_written_as_catagolue_writes_them() {
    let code = identity("x=47,y=17\n2o43b2o$2o43b2o14$2o$2o!").apgcode.unwrap();
    assert_eq!(Shape::of(&cells(&code)).population(), 12);
    assert_eq!(code, "xs12_33yzy033zzz33");
    assert_eq!(identity("x=49,y=2\n2o45b2o$2o45b2o!").apgcode.unwrap(), "xs8_33yzy233");
    assert_eq!(
        identify(&Cells::new(0, 0).unwrap(), Rule::LIFE, 1).unwrap().unwrap().apgcode.unwrap(),
        "xs0_0"
    );
}

#[test]
fn a_pattern_too_large_for_a_code_is_still_identified() {
    let row_of_blocks = |count: usize, gap: usize| {
        let row = format!("2o{gap}b").repeat(count);
        let found = identity(&format!("x={},y=2\n{row}${row}!", count * (2 + gap)));
        assert_eq!(
            (found.behaviour, found.min_population),
            (Behaviour::StillLife, 4 * count as u64)
        );
        found.apgcode
    };
    assert_eq!(cells(&row_of_blocks(4096, 2).unwrap()).population(), 16_384);
    assert_eq!(row_of_blocks(4097, 2), None);
    assert_eq!(row_of_blocks(2, 1_200_000), None);
}

#[test]
fn other_rules_have_codes_and_names_only_where_those_hold() {
    let under = |text: &str, rule: &str| {
        let rule: Rule = rule.parse().unwrap();
        identify(&text.parse::<Pattern>().unwrap().to_cells(rule).unwrap(), rule, 100)
    };
    assert_eq!(under("xq4_153", "HighLife").unwrap().unwrap().name, Some("glider"));
    let photon = under("x=2,y=2,rule=/2/3\n2A$2B!", "/2/3").unwrap().unwrap();
    assert_eq!(
        (photon.speed().unwrap().as_str(), photon.dy, photon.apgcode),
        ("c orthogonal", -1, Some("xq1_03_3".into()))
    );
    // These are the codes that lifelib gives.
    for code in ["xq1_03_3/g3b2s", "xp4_14g/b2s34h", "xq5_y0geez0333_g0cs91z1_w4w1z1/g5b34s23"] {
        let pattern: Pattern = code.parse().unwrap();
        let found = identify_pattern(&pattern, pattern.rule().unwrap(), 100).unwrap().unwrap();
        assert_eq!(found.apgcode.as_deref(), code.split('/').next());
    }
    assert!(
        "xq1_03_3".parse::<Pattern>().unwrap_err().to_string().contains("its Generations rule")
    );
    assert_eq!(under("xs4_33", "B0/S").unwrap_err().kind(), ErrorKind::Rule);
}

#[test]
fn a_shape_steps_as_the_reference_does_away_from_the_wrap() {
    let options: Options = on_reference();
    for rule in (0..40).map(Rule::random).filter(|rule| !rule.fills_empty_space()) {
        let mut universe = Universe::new(Size::of(40, 40), rule, &options).unwrap();
        universe.fill_rect(crate::Rect::new(-9, -7, 18, 14), Soup::new(0.2, 3).unwrap()).unwrap();
        let mut shape = Shape::of(&all_cells(&mut universe));
        for _ in 0..8 {
            universe.step(1).unwrap();
            shape = shape.next(rule);
            assert_eq!(
                shape,
                Shape::of(&all_cells(&mut universe)),
                "{rule} {:?}",
                cells_of(&shape)
            );
        }
    }
}
