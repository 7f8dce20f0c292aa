//! Rule files are read as Golly reads them, are refused with a cause, and travel with their cells.

use crate::{
    Format, Pattern, Rule, Size, Soup, Universe, engine::tests::on_cpu, life::next_state,
    palette::PALETTES,
};

const FALLING: &str = "@RULE Falling
@TABLE
n_states:3
neighborhood:vonNeumann
symmetries:none
var a={0,1,2}
var b={a}
var c={a}
var d={a}
var e={a}
a,b,c,d,e,b # each cell takes the state above it
@COLORS
2 10 20 30
@NAMES
2 a stone
";

#[test]
fn a_file_gives_transitions_colours_and_names_however_it_is_saved() {
    let rule: Rule = FALLING.parse().unwrap();
    assert_eq!(next_state(&rule, [0, 2, 0, 1, 1, 1, 0, 0, 0]), 2);
    assert_eq!((rule.to_string().as_str(), rule.state_name(2)), ("Falling", Some("a stone")));
    assert_eq!(PALETTES[0].colour(rule, 2), [10, 20, 30]);
    for resaved in [FALLING.replace('\n', "\r\n"), FALLING.replace('\n', "  \r")] {
        assert_eq!(resaved.parse::<Rule>().unwrap(), rule);
    }
}

#[test]
fn a_tree_is_descended_in_its_own_order() {
    // Only the first input, which is north, matters.
    let levels =
        (2..5).flat_map(|depth| [0, 1].map(|it| format!("{depth} {0} {0}\n", 2 * depth - 4 + it)));
    let nodes: String = levels.collect();
    let text = format!(
        "@RULE North\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=9\n1 0 0\n1 1 1\n{nodes}5 6 7\n"
    );
    let rule: Rule = text.parse().unwrap();
    assert!((0..512).all(|cells| rule.lives(cells) == (cells & 2 != 0)));
    assert!(
        text.replace("5 6 7\n", "").parse::<Rule>().unwrap_err().to_string().contains("cut short")
    );
}

#[test]
fn mistakes_and_explosions_are_refused_with_their_line() {
    let all = Vec::from_iter((0..256).map(|state| state.to_string())).join(",");
    let huge = FALLING.replace(":3", ":256").replace("0,1,2", &all).replace("vonNeumann", "Moore");
    for (text, cause) in [
        (FALLING.replace("e,b #", "e,z #"), "line 11: z is neither"),
        (FALLING.replace("c,d,e,b #", "c #"), "5 inputs and an output"),
        (FALLING.replace(":none", ":rotate8"), "line 5: the symmetries of vonNeumann"),
        (FALLING.replace(":3", ":257"), "from 2 to 256"),
        (FALLING.replace("@TABLE", "@ICONS"), "no @TABLE or @TREE"),
        (huge.replace("a,b,c,d,e,b", "a,a,b,b,c,c,d,d,e,e"), "too large"),
    ] {
        let message = text.parse::<Rule>().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_snapshot_and_an_rle_file_carry_the_definition_and_marks_are_kept() {
    for rule in [FALLING, "LifeHistory", "B36/S23Super"] {
        let mut universe =
            Universe::new(Size::of(20, 9), rule.parse().unwrap(), &on_cpu()).unwrap();
        universe.fill(Soup::half_full(1)).and_then(|()| universe.step(3)).unwrap();
        assert!(universe.states().unwrap()[2] > 0);
        for format in [Format::Snapshot, Format::Rle] {
            let mut bytes = Vec::new();
            universe.write(format, &mut bytes).unwrap();
            let mut again =
                Universe::from_pattern(&Pattern::from_bytes(bytes).unwrap(), &on_cpu()).unwrap();
            assert_eq!(
                (again.rule(), again.checksum().unwrap()),
                (universe.rule(), universe.checksum().unwrap())
            );
        }
    }
}

#[test]
fn under_history_and_super_the_live_cells_are_those_of_the_base_rule() {
    let [life, history, marked] = ["Life", "LifeHistory", "LifeSuper"].map(|rule| {
        let mut universe =
            Universe::new(Size::of(70, 70), rule.parse().unwrap(), &on_cpu()).unwrap();
        universe.fill(Soup::half_full(1)).and_then(|()| universe.step(300)).unwrap();
        let cells = universe.region(universe.size().rect()).unwrap();
        (cells.recoloured(1, |state| state % 2).unwrap(), universe.census().unwrap())
    });
    assert!(life == history && life == marked && !life.1.species.is_empty());
}
