//! A file runs as its author meant, or is refused with the way out.

use super::{GLIDER, live, read, refusal, warnings, written};
use crate::{
    Cells, ErrorKind, Format, Pattern, Rule, Size, Soup, Universe,
    engine::tests::{all_cells, on_cpu, on_reference},
};

fn rule(text: &str) -> Rule {
    text.parse().unwrap()
}

fn under(text: &str, overriding: &str) -> Pattern {
    Pattern::from_bytes_under(text, rule(overriding)).unwrap()
}

fn states(pattern: &Pattern, under: &str) -> Vec<u8> {
    pattern.to_cells(rule(under)).unwrap().live().map(|(.., state)| state).collect()
}

#[test]
fn what_changes_the_evolution_and_is_not_run_is_refused_until_the_rule_is_overridden() {
    let mcell = |lines: &str| format!("#MCell 4.20\n#GAME Life\n#RULE 23/3\n{lines}\n#L .A$..A$3A");
    let text = mcell("#DIV #NOISE,act=1,cycl=1,cell=3,stt=1");
    let error = text.parse::<Pattern>().unwrap_err();
    let why = error.to_string();
    assert!(why.contains("diversity") && why.ends_with("override the rule with B3/S23"), "{why}");
    assert_eq!(error.kind(), ErrorKind::Rule);
    let overridden = under(&text, "Life");
    assert_eq!(states(&overridden, "Life"), [1; 5]);
    assert!(warnings(&overridden).contains("diversity"));
    assert_eq!(read(&mcell("#BOARD 10x10\n#WRAP 0")).size(), Size::bounded(10, 10).ok());
    assert_eq!(live(mcell("#WRAP 0\n#DIV #SYSTEM,act=0")), GLIDER);
}

#[test]
fn a_rule_that_a_comment_names_is_used() {
    for text in [
        "!Rule: B36/S23\n.O\n..O\nOOO\n",
        "!Name: g\n!rule=HighLife.\n.O\n..O\nOOO\n",
        "!B36/S23 (HighLife)\n.O\n..O\nOOO\n",
        "#R 23/36\n.*\n..*\n***\n",
        "#C rule = B36/S23\nx = 3, y = 3\nbo$2bo$3o!",
        "Rule: B36/S23\nx = 3, y = 3\nbo$2bo$3o!",
        "# Rule B36/S23\n0,1,0\n0,0,1\n1,1,1\n",
        "#Life 1.06\n#D Rule: 23/36\n0 -1\n1 0\n-1 1\n0 1\n1 1\n",
        "! rule: B36/S23\n2k3h@!\n.O\n2.O\n3O\n",
        "#C Rule: B36/S23\nxq4_456",
    ] {
        assert_eq!(read(text).rule(), Some(rule("HighLife")), "{text}");
        assert_eq!(live(text), GLIDER, "{text}");
    }
    assert_eq!(states(&read("#C Rule: /2/256\nAyO!"), "/2/256"), [1, 255]);
    let with_header = "#C rule = B36/S23\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!";
    assert_eq!(read(with_header).rule(), Some(Rule::LIFE));
    assert_eq!(read("!Rules are simple\n!R pentomino\n!1/2\n.OO\nOO\n.O\n").rule(), None);
    assert_eq!(read("!It works in B3/S23 and B36/S23.\n.OO\nOO\n.O\n").rule(), None);
    for unclear in [
        "!Rule: Nonesuch\n.O\n",
        "!Rule: B36/S23\n!Rule: B3/S23\n.O\n",
        "!Runs in HighLife (B36/S23).\n.O\n",
        "#C Name: dot, Rule: B36/S23\nx = 1, y = 1\no!",
    ] {
        assert!(refusal(unclear).contains("override the rule"), "{unclear}");
        assert_eq!(states(&under(unclear, "Seeds"), "Seeds"), [1]);
    }
}

#[test]
fn mcells_letters_are_states_or_colours_wherever_the_rule_is_named() {
    let generations = "#MCell 4.20\n#GAME Generations\n#L AB";
    assert_eq!(states(&under(generations, "/2/3"), "/2/3"), [1, 2]);
    assert_eq!(states(&read(&format!("{generations}\n#RULE /2/3")), "/2/3"), [1, 2]);
    assert!(refusal("#MCell 4.20\n#GAME Generations\n#L 2A").contains("give the rule"));
    assert_eq!(states(&read("#MCell 4.20\n#GOLLY LifeHistory\n#L 3A$3B$3D"), "Life"), [1; 3]);
    assert_eq!(states(&under("#MCell 4.20\n#GAME Life\n#L AB", "/2/3"), "/2/3"), [1, 1]);
}

#[test]
fn an_apgcode_must_do_what_it_says() {
    assert!(refusal("xq4_6fr").contains("no spaceship of period 4"));
    assert!(refusal("xp3_7").contains("no oscillator of period 3"));
    assert!(refusal("xs4_f").contains("no still life"));
    assert!(Pattern::from_bytes_under("xq4_6fr", Rule::LIFE).is_err());
    // Under Seeds, two cells that touch at a corner change places with the other two.
    assert!(refusal("xp2_12").contains("need its rule"));
    for pattern in [read("xp2_12/b2s"), under("xp2_12", "Seeds")] {
        assert_eq!(states(&pattern, "Seeds"), [1, 1]);
    }
    assert_eq!(states(&under("xq4_6frc", "Seeds"), "Seeds").len(), 12);
}

fn trimmed(cells: &Cells) -> Cells {
    cells.crop(cells.bounds().unwrap()).unwrap()
}

#[test]
fn a_b0_file_has_the_same_cells_loaded_stamped_or_as_an_array() {
    for (rule, generations) in [(rule("B013/S23"), 1), (rule("B0123478/S01234678"), 2)] {
        let new = |side: u32| Universe::new(Size::of(side, side), rule, &on_reference()).unwrap();
        let mut saved = new(12);
        saved.fill(Soup::half_full(1)).and_then(|()| saved.step(generations)).unwrap();
        let cells = trimmed(&all_cells(&mut saved));
        for format in [Format::Rle, Format::Macrocell] {
            let pattern = Pattern::from_bytes(written(&mut saved, format)).unwrap();
            assert_eq!(pattern.to_cells(rule).unwrap(), cells);
            let mut stamped = new(30);
            stamped.stamp(-10, -7, &pattern).unwrap();
            assert_eq!(trimmed(&all_cells(&mut stamped)), cells);
            assert_eq!(stamped.bounds().unwrap().map(|rect| (rect.x, rect.y)), Some((-10, -7)));
        }
    }
}

#[test]
fn a_note_tells_when_a_b0_rule_from_outside_the_file_starts_otherwise_than_in_golly() {
    const ANTI_LIFE: &str = "B0123478/S01234678";
    for (own, size, is_told) in [
        ("Life", Size::of(20, 20), true),
        (ANTI_LIFE, Size::of(20, 20), false),
        ("Life", Size::PLANE, false),
    ] {
        let pattern = format!("x=3,y=1,rule={own}\n3o!").parse().unwrap();
        let start = crate::world::Start::Pattern(Box::new(pattern));
        let world = crate::world::World::new(start, Some(size), Some(rule(ANTI_LIFE))).unwrap();
        assert_eq!(world.warnings().concat().contains("swap live and dead"), is_told, "{own}");
    }
}

#[test]
fn a_glider_saved_from_the_plane_reopens_on_the_plane_under_its_rule() {
    for rule in [Rule::LIFE, rule("HighLife")] {
        let mut saved = Universe::new(Size::PLANE, rule, &on_cpu()).unwrap();
        saved.stamp(700, -90, &Pattern::builtin("glider").unwrap()).unwrap();
        for format in [Format::Npy, Format::Plaintext, Format::Life106] {
            let pattern = Pattern::from_bytes(written(&mut saved, format)).unwrap();
            let mut again = Universe::from_pattern(&pattern, &on_cpu()).unwrap();
            assert_eq!((again.size(), again.rule()), (Size::PLANE, rule), "{format:?}");
            assert_eq!(again.checksum().unwrap(), saved.checksum().unwrap(), "{format:?}");
        }
    }
}

#[test]
fn a_save_says_what_it_loses() {
    let said = |text: &str, generations: u64, name: &str| {
        let mut universe = Universe::new(Size::of(8, 8), rule(text), &on_reference()).unwrap();
        universe.step(generations).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let saved = universe.save_with_warnings_async(folder.path().join(name));
        pollster::block_on(saved).unwrap().join("\n")
    };
    assert!(said("HighLife", 0, "a.cells").contains("tell other programs that it is B36/S23"));
    assert!(said("HighLife", 0, "a.npy.gz").contains("B36/S23"));
    assert!(said("Life", 7, "a.npy").contains("reopens at 0 and not at 7"));
    assert!(said("B013/S23", 1, "a.rle").contains("complement"));
    assert!(said("B013/S23", 1, "a.lif").contains("B013/S23"));
    for (rule, name) in [("Life", "a.cells"), ("HighLife", "a.lif"), ("B013/S23", "a.tlife")] {
        assert_eq!(said(rule, 7, name), "");
    }
}
