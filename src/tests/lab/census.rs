use pollster::block_on;

use super::{appearances, cells, cells_of};
use crate::{
    Cells, Census, ErrorKind, Options, Rect, Rule, Size, Soup, Universe,
    engine::tests::{on_cpu, on_gpu},
    identify_pattern,
    identity::shape::Shape,
    life::Blend,
};

fn torus(side: u32, parts: &[(&Cells, i64, i64)]) -> Universe {
    let mut universe = Universe::new(Size::of(side, side), Rule::LIFE, &on_cpu()).unwrap();
    for &(cells, x, y) in parts {
        universe.blend(x, y, cells, Blend::Draw).unwrap();
    }
    universe
}

/// Such as `2 block, 1 blinker, 5 left`.
fn listed(universe: &mut Universe) -> String {
    let census = universe.census().unwrap();
    assert_adds_up(&census, universe);
    let named = census
        .species
        .iter()
        .map(|found| format!("{} {}", found.count, found.name.unwrap_or(&found.apgcode)));
    let left = (census.remainder > 0).then(|| format!("{} left", census.remainder));
    named.chain(left).collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn assert_adds_up(census: &Census, universe: &mut Universe) {
    let in_objects: u64 = census.species.iter().map(|species| species.cells).sum();
    assert_eq!(in_objects + census.remainder, universe.population().unwrap());
}

#[test]
fn objects_are_the_smallest_parts_that_evolve_alone_in_every_phase_and_across_the_wrap() {
    for (text, phases, expected) in [
        ("x=5,y=2\n2ob2o$2ob2o!", 1, "2 block"),
        ("x=7,y=7\n2b3o2$o5bo$o5bo$o5bo2$2b3o!", 2, "4 blinker"),
        ("beacon", 2, "1 beacon"),
        ("pulsar", 3, "1 pulsar"),
        ("pentadecathlon", 15, "1 pentadecathlon"),
        ("queen-bee-shuttle", 30, "1 cis-queen bee shuttle"),
        ("xs6_39c", 1, "1 aircraft carrier"),
        ("xs12_raar", 1, "1 table on table"),
        // The first block holds the table still, and the second does nothing for it.
        ("x=4,y=8\no2bo$4o2$2b2o$2b2o2$2b2o$2b2o!", 1, "1 xs10_32qr, 1 block"),
        ("glider", 4, "1 glider"),
        // In some phases these have sparks, which touch nothing and die at once.
        ("lwss", 4, "1 lightweight spaceship"),
        ("mwss", 4, "1 middleweight spaceship"),
        ("hwss", 4, "1 heavyweight spaceship"),
        ("weekender", 7, "1 weekender"),
        // No phase of the ship has this dying cell.
        ("x=7,y=5\n6bo$bo2bo$o$o3bo$4o!", 1, "1 lightweight spaceship, 1 left"),
        ("x=7,y=5\nbo$2bo$3o2b2o$5b2o!", 1, "9 left"),
    ] {
        for cells in appearances(text, phases) {
            assert_eq!(listed(&mut torus(80, &[(&cells, 37, 38)])), expected, "{cells:?}");
        }
    }
}

#[test]
fn what_has_not_settled_is_the_remainder_and_spares_its_neighbours() {
    let (block, glider) = (cells("block"), cells("glider"));
    assert_eq!(
        listed(&mut torus(200, &[(&cells("r-pentomino"), 0, 0), (&block, 60, 0)])),
        "1 block, 5 left"
    );
    // One glider passes close by a block, and the other will hit it.
    assert_eq!(listed(&mut torus(200, &[(&glider, 0, 0), (&block, 11, 4)])), "1 glider, 1 block");
    assert_eq!(listed(&mut torus(200, &[(&glider, 0, 0), (&block, 8, 8)])), "9 left");
    // Beside a glider, no phase of an oscillator brings its whole cluster back.
    for sparker in appearances("pentadecathlon", 15).iter().filter(|cells| cells.width() > 9) {
        let mut universe = torus(200, &[(sparker, 0, 0), (&glider, 4, 13)]);
        assert_eq!(listed(&mut universe), "1 pentadecathlon, 1 glider");
    }
    assert_eq!(listed(&mut torus(200, &[(&cells("gun"), 0, 0)])), "36 left");
}

#[test]
fn what_needs_the_torus_or_is_too_wide_is_the_remainder() {
    assert_eq!(listed(&mut torus(8, &[(&cells("glider"), 2, 2)])), "1 glider");
    assert_eq!(listed(&mut torus(4, &[(&cells("block"), 1, 1)])), "1 block");
    // Stripes are still only because they have no ends.
    assert_eq!(listed(&mut torus(6, &[(&cells("x=6,y=5\n6o2$6o2$6o!"), 0, 0)])), "18 left");
    // A long barge is one object, however long.
    let barge = |length: i64| Shape::at((0..length).flat_map(|at| [[at + 1, at], [at, at + 1]]));
    assert!(!listed(&mut torus(300, &[(&cells_of(&barge(127)), 0, 0)])).contains("left"));
    assert_eq!(listed(&mut torus(300, &[(&cells_of(&barge(128)), 0, 0)])), "256 left");
}

#[test]
fn a_stream_of_ships_or_a_long_row_of_objects_is_no_cluster() {
    for size in [Size::PLANE, Size::of(1500, 700)] {
        let mut universe = Universe::new(size, Rule::LIFE, &on_cpu()).unwrap();
        universe.blend(-60, -60, &cells("gun"), Blend::Draw).unwrap();
        universe.step(600).unwrap();
        assert_eq!(listed(&mut universe), "20 glider, 36 left");
        let small_regions = block_on(universe.census_by_regions(100, &Default::default())).unwrap();
        assert_eq!(small_regions, universe.census().unwrap());
    }
    let row = |cells: &Cells, spacing: i64| {
        let parts: Vec<_> = (0..300 / spacing).map(|index| (cells, spacing * index, 0)).collect();
        listed(&mut torus(300, &parts))
    };
    assert_eq!(row(&cells("block"), 3), "100 block");
    for ship in appearances("mwss", 4).iter().filter(|ship| ship.width() > ship.height()) {
        assert_eq!(row(ship, 15), "20 middleweight spaceship");
    }
    // A glider will hit the row, and the blocks that it disturbs are no objects.
    let (block, glider) = (cells("block"), cells("glider"));
    let mut parts: Vec<_> = (0..100).map(|index| (&block, 3 * index, 0)).collect();
    parts.push((&glider, 0, -12));
    let census = torus(300, &parts).census().unwrap();
    assert!(census.species.len() == 1 && (70..100).contains(&census.objects()), "{census:?}");
}

#[test]
fn an_example_is_the_one_nearest_to_the_middle() {
    let beehive = cells("beehive");
    let mut universe =
        torus(1500, &[(&beehive, 748, 749), (&beehive, -400, 300), (&cells("block"), 749, -3)]);
    let examples: Vec<Rect> =
        universe.census().unwrap().species.iter().map(|species| species.example).collect();
    assert_eq!(examples, [Rect::new(-400, 300, 4, 3), Rect::new(749, -3, 2, 2)]);
}

#[test]
fn a_census_adds_up_and_is_the_same_however_the_torus_is_cut_and_on_either_engine() {
    let census = |options: &Options, rule: &str, generations: u64, side: u32| {
        let mut universe =
            Universe::new(Size::of(610, 555), rule.parse().unwrap(), options).unwrap();
        universe.fill(Soup::new(0.35, 5).unwrap()).unwrap();
        universe.step(generations).unwrap();
        let census = block_on(universe.census_by_regions(side, &Default::default())).unwrap();
        assert_adds_up(&census, &mut universe);
        census
    };
    for (rule, generations) in [
        ("Life", 0),
        ("Life", 900),
        ("B36/S23", 4000),
        ("B3/S2-i34q", 2000),
        ("B2/S34H", 1000),
        ("23/3/3", 500),
    ] {
        let whole = census(&on_cpu(), rule, generations, 1024);
        assert_eq!(census(&on_cpu(), rule, generations, 150), whole, "{rule}");
        assert_eq!(whole.objects() > 50, generations > 0, "{rule}");
        for species in &whole.species {
            let code = format!("{}/{rule}", species.apgcode);
            let alone = identify_pattern(&code.parse().unwrap(), rule.parse().unwrap(), 64)
                .unwrap()
                .unwrap();
            assert_eq!((alone.apgcode.as_ref(), alone.transient), (Some(&species.apgcode), 0));
        }
    }
    assert_eq!(census(&on_gpu(), "Life", 904, 150), census(&on_cpu(), "Life", 904, 1024));
}

#[test]
fn rules_that_have_no_census_are_refused_by_name() {
    for rule in ["QuadLife", "B03/S23", "W30"] {
        let error = Universe::new(Size::of(9, 9), rule.parse().unwrap(), &on_cpu())
            .unwrap()
            .census()
            .unwrap_err();
        assert!(error.kind() == ErrorKind::Rule && error.to_string().contains(rule), "{error}");
    }
}
