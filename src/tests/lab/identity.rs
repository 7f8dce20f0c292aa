use super::{appearances, cells, cells_of};
use crate::{
    Behaviour, Cells, ErrorKind, Identity, Options, Pattern, Rule, Size, Soup, Universe,
    engine::tests::{all_cells, on_reference},
    format::builtin::{self, Kind},
    identify, identify_on,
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
    for pattern in builtin::ALL {
        let rule = pattern.rule.parse().unwrap();
        let cells = crate::Pattern::builtin(pattern.name).unwrap().to_cells(rule).unwrap();
        let found = identify(&cells, rule, 140).unwrap();
        let expected = match pattern.kind {
            Kind::StillLife => Some((Behaviour::StillLife, 0, 1, 0)),
            Kind::Oscillator(period) => Some((Behaviour::Oscillator, 0, period, 0)),
            Kind::Spaceship(period, cells) => Some((Behaviour::Spaceship, 0, period, cells)),
            Kind::Methuselah(lifespan, 0) => Some((Behaviour::Empty, lifespan, 1, 0)),
            Kind::Replicator(_) => continue,
            _ => None,
        };
        let facts = |found: &Identity| {
            (
                found.behaviour,
                found.transient,
                found.period,
                found.dx.abs().max(found.dy.abs()) as u64,
            )
        };
        assert_eq!(found.as_ref().map(facts), expected, "{}", pattern.name);
        assert!(
            found.is_none_or(|found| found.name.is_some()
                || found.transient > 0
                || rule.states() > 2),
            "{} {:?}",
            pattern.name,
            identity(pattern.name)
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
        ("c orthogonal", -1, None)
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
