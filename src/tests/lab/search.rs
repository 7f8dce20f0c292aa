use std::collections::BTreeMap;

use crate::{
    EngineKind, ErrorKind, Find, Haul, Options, Rule, Search, Size, Symmetry, Universe,
    engine::{cpu::Field, tests::*},
    identify,
    identity::shape::Shape,
    lab::search::{HeadStart, Longest, Worker},
    progress::{Progress, now},
};

fn search(root: &str, symmetry: &str, rule: &str) -> Search {
    Search::new(root, symmetry.parse().unwrap(), rule.parse().unwrap()).unwrap()
}

fn counts(haul: &Haul) -> BTreeMap<String, u64> {
    let label = |find: &Find| find.apgcode().map(str::to_owned).or(find.name()).unwrap();
    haul.finds.iter().map(|(find, sightings)| (label(find), sightings.count)).collect()
}

#[test]
fn the_first_soups_of_k_test_have_the_census_of_apgsearch() {
    let haul = search("k_test", "C1", "Life").run(0..10_000, &on_cpu()).unwrap();
    let commonest = haul.finds[..7].iter().map(|(find, it)| (find.apgcode().unwrap(), it.count));
    // apgsearch takes 22 of these boats for gliders: docs/search.md says why.
    let expected = [
        ("xs4_33", 67_485),
        ("xp2_7", 62_154),
        ("xs6_696", 35_414),
        ("xq4_153", 19_160 - 22),
        ("xs7_2596", 10_471),
        ("xs5_253", 9_536 + 22),
        ("xs6_356", 6_764),
    ];
    assert_eq!(Vec::from_iter(commonest), expected);
    assert_eq!((haul.soups, haul.objects()), (10_000, 217_304));
    assert_eq!(haul.finds[3].1.soups, [1, 3, 4, 6, 9, 11, 13, 14, 15, 17]);
    assert_eq!((haul.longest[0].soup, haul.longest[0].generations), (7331, 10_955));
}

#[test]
fn a_soup_has_its_hash_and_its_symmetry() {
    let soup = search("k_test", "C1", "Life").soup(0).unwrap();
    let first_row: String = (0..16).map(|x| ['.', 'O'][usize::from(soup.get(x, 0))]).collect();
    assert_eq!(first_row, "...O.O.....OOOO.");
    for symmetry in Symmetry::ALL {
        let name = symmetry.to_string();
        let soup = search("k_test", &name, "Life").0.soup(0).normalised();
        let order =
            if name.contains('x') && !name.contains('_') { 1 } else { name[1..2].parse().unwrap() };
        let alike = soup.orientations(Rule::LIFE).filter(|turned| *turned == soup).count();
        assert_eq!(alike, if name == "1x256" { 2 } else { order }, "{name}");
    }
}

#[test]
fn every_engine_kernel_and_way_of_sharing_gives_the_same_haul() {
    for (symmetry, rule, count) in [
        ("C1", "Life", 60),
        ("D8_1", "Life", 20),
        ("C2_4", "B36/S125", 40),
        ("C1", "B3/S2-i34q", 40),
        ("D2_x", "B2/S34H", 40),
    ] {
        let search = search("every", symmetry, rule);
        let expected = search.run(0..count, &on_reference()).unwrap();
        assert!(expected.objects() > 0 && expected.longest.len() == 5, "{rule}");
        assert_eq!(search.run(0..count, &on_gpu()).unwrap(), expected, "{rule} {symmetry}");
        for rank in 0..3 {
            let mut options = on_cpu().threads(rank + 1);
            options.overrides.cpu.kernel_rank = rank;
            let mut haul = search.run(7..count, &options).unwrap();
            haul.merge(search.run(0..7, &options).unwrap());
            assert_eq!(haul, expected, "{rule} {symmetry} {rank}");
        }
    }
}

#[test]
fn a_soup_has_the_census_and_the_lifespan_that_a_universe_and_identify_find() {
    for (rule, count) in [("Life", 25), ("B38/S238", 10), ("23/3/3", 10), ("B2/S34H", 10)] {
        let (search, parsed) = (search("alone", "C1", rule), rule.parse().unwrap());
        for number in 0..count {
            let (soup, haul) =
                (search.soup(number).unwrap(), search.run(number..number + 1, &on_cpu()).unwrap());
            let mut universe = Universe::new(Size::PLANE, parsed, &on_cpu()).unwrap();
            universe.blend(0, 0, &soup, crate::life::Blend::Draw).unwrap();
            universe.step(haul.longest[0].generations + 500).unwrap();
            let census = universe.census().unwrap();
            assert_eq!(
                counts(&haul),
                census.species.into_iter().map(|it| (it.apgcode, it.count)).collect(),
                "{rule} {number}"
            );
            let found = identify(&soup, parsed, 50_000).unwrap().unwrap();
            assert!(
                found.apgcode.is_some() || found.transient == haul.longest[0].generations,
                "{rule} {number}"
            );
        }
    }
}

#[test]
fn soups_that_grow_or_never_settle_are_counted_as_such() {
    let grows = search("k_other", "C1", "Life").run(208_649..208_650, &on_cpu()).unwrap();
    assert_eq!(
        counts(&grows),
        [("soup that grows by 16 cells in 144 generations".to_owned(), 1)].into()
    );
    let explodes = search("any", "C1", "B2/S").run(0..2, &on_cpu()).unwrap();
    assert_eq!(
        (&explodes.finds[0].0, &explodes.finds[0].1.soups[..]),
        (&Find::Unsettled, &[0, 1][..])
    );
    assert_eq!((explodes.objects(), explodes.longest.len(), explodes.soups), (0, 0, 2));
}

#[test]
fn a_field_steps_as_the_rule_says_under_any_table() {
    for seed in 0..60 {
        let random = Rule::random(seed);
        // Births from one or two neighbours would fill the field.
        let rule = Rule::from_fn(random.neighbours(), |cells| {
            cells.count_ones() > 2 && random.lives(cells)
        });
        let mut shape = search("field", "4x64", "Life")
            .0
            .soup(seed)
            .moved([seed as i64 * 3 - 90, 50 - seed as i64]);
        let mut field = Field::new(rule, seed as usize % 3).unwrap();
        assert!(field.draw(&shape));
        for _ in 0..5 {
            assert!(field.step());
            shape = shape.phases(rule, 0).nth(Field::PASS as usize).unwrap();
            assert_eq!(field.cells(), shape.cells(), "{rule}");
        }
        field.clear();
        assert!(field.is_quiet() && field.cells().is_empty());
    }
}

#[test]
fn a_head_start_is_taken_only_if_its_cuts_were_ships_that_met_nothing() {
    let recipe = search("k_test", "C1", "Life").0;
    let (mut worker, progress) = (Worker::new(&recipe, false, 0).unwrap(), Progress::default());
    // The worker learns what a glider is from this soup.
    now(worker.run(1, None, &progress)).unwrap();
    let at = |name: &str, corner| (800, Shape::of(&super::cells(name)).moved(corner));
    let mut is_taken = |cuts, in_zone| {
        let head_start =
            HeadStart { generation: 1000, cells: at("block", [0, 0]).1, cuts, in_zone };
        worker.take_haul(&mut Longest::default());
        now(worker.run(2, Some(&head_start), &progress)).unwrap();
        worker.take_haul(&mut Longest::default()).objects() == 2
    };
    assert!(is_taken(vec![at("glider", [113, 0])], vec![at("block", [100, 50])]));
    assert!(!is_taken(vec![at("glider", [113, 0])], vec![at("block", [105, 0])]));
    assert!(!is_taken(vec![at("glider", [-116, 0])], Vec::new()), "it flies inwards");
    assert!(!is_taken(vec![at("block", [113, 0])], Vec::new()));
}

#[test]
fn what_cannot_be_searched_is_refused_by_name() {
    let refusal = |symmetry: &str, rule: &str, options: Options| {
        let search =
            symmetry.parse().and_then(|symmetry| Search::new("a", symmetry, rule.parse()?));
        let error = search.and_then(|search| search.run(0..1, &options)).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::Rule | ErrorKind::Argument));
        error.to_string()
    };
    assert!(refusal("C3", "Life", on_cpu()).contains("D8_1"));
    assert!(refusal("D8_1", "B2/S34H", on_cpu()).contains("hexagons"));
    assert!(refusal("C1", "B03/S23", on_cpu()).contains("B0"));
    assert!(refusal("C1", "Life", on_cpu().engine(EngineKind::HashLife)).contains("HashLife"));
    assert!(refusal("C1", "/2/3", on_gpu()).contains("two states"));
    assert!(refusal("1x256", "Life", on_gpu()).contains("too wide"));
}
