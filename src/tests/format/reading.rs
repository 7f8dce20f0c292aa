//! Files as people write and save them.

use super::{CLEAN_GLIDERS, GLIDER, gzipped, live, read, refusal, universe, warnings};
use crate::{
    Pattern, Rule, Size,
    engine::tests::all_cells,
    format::{Source, fragment},
};

#[test]
fn every_format_survives_the_ways_that_text_is_saved() {
    let wide = |text: &str, unit: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(unit).collect::<Vec<u8>>()
    };
    for clean in CLEAN_GLIDERS {
        let marked = format!("\u{FEFF}{clean}");
        let variants: [Vec<u8>; 13] = [
            clean.into(),
            marked.clone().into(),
            wide(&marked.replace('\n', "\r\n"), u16::to_le_bytes),
            wide(&marked, u16::to_be_bytes),
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            clean.trim_end().into(),
            format!("\n\n \t{}\n\n", clean.replace('\n', "  \n \t")).into(),
            clean.replace(' ', "\u{A0}").into(),
            clean.chars().map(|c| c as u8).collect(),
            format!("```\n{clean}```\n").into(),
            format!("Code: Select all\n{clean}").into(),
            gzipped(clean.as_bytes()),
        ];
        for variant in variants {
            assert_eq!(live(&variant[..]), GLIDER, "{clean}");
            assert_eq!(warnings(&Pattern::from_bytes(variant).unwrap()), "", "{clean}");
        }
        let unmarked = Pattern::from_bytes(wide(clean, u16::to_le_bytes)).unwrap_err();
        assert!(unmarked.to_string().contains("UTF-16 with no byte-order mark"), "{unmarked}");
    }
}

#[test]
fn pictures_in_any_two_symbols() {
    for (dead, alive) in [
        (".", "#"),
        (".", "x"),
        (".", "A"),
        (".", "X"),
        (".", "0"),
        ("-", "X"),
        ("b", "o"),
        ("_", "@"),
        ("0", "#"),
        ("□", "■"),
    ] {
        let text = "dad\ndda\naaa".replace('d', dead).replace('a', alive);
        assert_eq!(live(&*text), GLIDER, "{text}");
    }
    assert_eq!(live("# A glider\n.#\n..#\n###\n"), GLIDER);
    assert_eq!(live("##\n##\n").len(), 4);
    assert!(warnings(&read("...\n...\n")).contains("no cell in the file is alive"));
}

#[test]
fn a_picture_that_may_be_meant_otherwise_is_refused() {
    assert!(refusal(" OO\nO..O\n OO\n").contains("indented unevenly"));
    assert!(refusal(".O.\n\n..O\n\nOOO\n").contains("every other line is blank"));
    assert_eq!(live(".O.\n\t..O\n\tOOO\n"), GLIDER);
    assert_eq!(warnings(&read("!Rule: B3/S23\n.O\n\n..O\nOOO\n")), "");
}

#[test]
fn matrices_as_spreadsheets_and_programs_write_them() {
    let savetxt =
        "0 1 0\n0 0 1\n1 1 1\n".replace('0', "z").replace('1', "1.000000000000000000e+00");
    for text in [
        "0;1;0\r\n0;0;1\r\n1;1;1\r\n",
        "sep=;\n0;1;0\n0;0;1\n1;1;1\n",
        "0\t1\t0\n0\t0\t1\n1\t1\t1\n",
        "0, 1, 0,\n0, 0, 1,\n1, 1, 1,\n",
        "\"0\",\"1\",\"0\"\n\"0\",\"0\",\"1\"\n\"1\",\"1\",\"1\"\n",
        "0,00;1,00;0,00\n0,00;0,00;1,00\n1,00;1,00;1,00\n",
        "FALSE,TRUE,FALSE\nFALSE,FALSE,TRUE\nTRUE,TRUE,TRUE\n",
        ",1,\n,,1\n1,1,1\n",
        "\tx\t\n\t\tx\nx\tx\tx\n",
        ",,,\n,0,1,0\n,0,0,1\n,1,1,1\n,,,\n",
        "|0|1|0|\n|0|0|1|\n|1|1|1|\n",
        "{0, 1, 0},\n{0, 0, 1},\n{1, 1, 1},\n",
        "[[0 1 0]\n [0 0 1]\n [1 1 1]]",
        "[[0, 1, 0], [0, 0, 1], [1, 1, 1]]",
        "# from numpy\n0.0 1.0 0.0\n0.0 0.0 1.0\n1.0 1.0 1.0\n",
        &savetxt.replace('z', "0.000000000000000000e+00"),
    ] {
        assert_eq!(live(text), GLIDER, "{text}");
    }
}

#[test]
fn rle_as_people_write_it() {
    for text in [
        "bo$2bo$3o\n!",
        "bo$2bo$3o2!",
        "bo\\$2bo\\$3o!",
        "NEW GUN!\nx = 3, y = 3\nbo$2bo$3o!",
        "x=3,y=3\nbo$2bo$3o! and some words, o$o!",
        "x = 0, y = 0\nbo$2bo$3o!",
        "x = 2, y = 1\n3$5bo$6bo$4b3o!",
        "x = 3, y = 3, rule = B3/S23 bo$2bo$3o!",
        "x = 3, y = 3 bo$2bo$3o!",
        "X = 3, Y = 3, Rule = b3 / s23 : T64, 64\n.A$2.x$yzo!",
        "x=3,y=3\nbo$\n#C within\n2\nbo$\n3o! ",
        "#C see [M2] files\n#R -7 9\n#r 23/3\nbo$2bo$3o!",
        "Look what I found!\n[code]x = 3, y = 3, rule = Life\nbo$2bo$3o![/code]",
        "> x = 3, y = 3\n> bo$2bo$\n> 3o!",
        "#C first\n#CXRLE Pos=9,9\nx = 3, y = 3\nbo$2bo$3o!",
        "#CXRLE Pos=63,-65\nbo$2bo$3o!",
    ] {
        assert_eq!(live(text), GLIDER, "{text}");
    }
    assert_eq!(live("x=1,y=4\no3$o!"), [(0, -2), (0, 1)]);
    assert_eq!(live("#C see [M2] files\nx=2,y=2\n2o$2o!").len(), 4);
    assert_eq!(live("1\n2o!").len(), 12);
    assert_eq!(live("x = 9, y = 5\no!"), [(-4, -2)]);
    assert_eq!(live("O\n\n*\n"), [(0, -1), (0, 1)]);
    assert_eq!(live("xp2_7y07zz7").len(), 9);
    let mut row = universe("4o!", Size::of(16, 16)).unwrap();
    row.step(2).unwrap();
    let cells = all_cells(&mut row);
    assert_eq!(
        fragment(&cells.crop(cells.bounds().unwrap()).unwrap(), Rule::LIFE).unwrap().lines().last(),
        Some("b2o$o2bo$b2o!")
    );
}

#[test]
fn history_and_super_files_keep_their_marks_unless_the_base_rule_is_given() {
    for (written, base) in [
        ("B3/S23History", "B3/S23"),
        ("B36/S23History", "B36/S23"),
        ("LifeSuper", "B3/S23"),
        ("B2n3/S23-qSuper", "B2n3/S23-q"),
    ] {
        let text = format!("x=3,y=3,rule={written}\n.A$B.C$3A!");
        let pattern = read(&text);
        let rule = pattern.rule().unwrap();
        assert_eq!(rule.unmarked(), base.parse().unwrap());
        assert_eq!(
            (pattern.to_cells(rule).unwrap().get(0, 1), pattern.warnings(rule).len()),
            (2, 0)
        );

        let overridden = Pattern::read_now(Source::bytes(text, None), Some(Rule::LIFE)).unwrap();
        let cells = crate::progress::now(overridden.cells(Rule::LIFE, &Default::default()));
        assert_eq!(cells.unwrap().live().count(), 5, "{written}");
    }
    assert_eq!(live("x=3,y=3,rule=LifeSuper\nHIJ$2.pA$GUW!").len(), 7);
}

#[test]
fn an_apgcode_may_name_its_rule() {
    assert_eq!(live("xq4_153/b3s23"), live("xq4_153"));
    assert_eq!(read("xq4_153/b36s23").rule(), "B36/S23".parse().ok());
}

#[test]
fn an_mcell_file_has_a_rule_states_and_a_board() {
    let text =
        "#MCell 4.20\n#GAME Generations\n#RULE 345/2/4\n#BOARD 30x20\n#WRAP 1\n#L A2.\n#L BC";
    let pattern = read(text);
    assert_eq!((pattern.rule(), pattern.size()), ("345/2/4".parse().ok(), Some(Size::of(30, 20))));
    let cells = all_cells(&mut universe(text, Size::of(30, 20)).unwrap());
    assert_eq!(cells.live().collect::<Vec<_>>(), [(13, 10, 1), (16, 10, 2), (17, 10, 3)]);
}

#[test]
fn two_patterns_are_refused_where_the_second_starts() {
    for (first, second) in [
        (CLEAN_GLIDERS[2], "!Name: Block\nOO\nOO\n"),
        (CLEAN_GLIDERS[4], "#Life 1.06\n5 5\n"),
        (CLEAN_GLIDERS[5], "[M2]\n**$**$\n4 0 0 0 1\n"),
        (CLEAN_GLIDERS[6], "xs4_33"),
        (CLEAN_GLIDERS[11], "1k@!\n2O\n2O\n"),
        (CLEAN_GLIDERS[12], "#MCell 4.20\n#L 2A$2A"),
    ] {
        let text = format!("{first}{second}");
        let line = first.lines().count() + 1;
        let expected = format!("line {line}: the text holds more than one pattern");
        assert!(refusal(&text).starts_with(&expected), "{text}");
    }
}

#[test]
fn a_pattern_after_the_end_of_rle_is_a_comment() {
    for second in ["#C a block\nx = 2, y = 2\n2o$2o!", "2o$2o!"] {
        let pattern = read(&format!("#C a glider\nx=3,y=3\nbo$2bo$3o!\n{second}"));
        assert_eq!(pattern.population(), 5);
        assert_eq!(pattern.comments().collect::<Vec<_>>(), ["a glider"]);
        assert!(pattern.warnings(Rule::LIFE)[0].contains("the pattern that follows"));
    }
}

#[test]
fn comments_after_the_cells_are_kept() {
    let pattern = read("#C before\nx=3,y=3\nbo$2bo$3o!\n#C after\n#C and more\n");
    assert_eq!(pattern.comments().collect::<Vec<_>>(), ["before", "after", "and more"]);
}

#[test]
fn an_overriding_rule_lends_its_states_to_a_file() {
    let under = |rule: &str| {
        let source = Source::bytes("x=3,y=1,rule=B3/S23\nABD!", None);
        Pattern::read_now(source, Some(rule.parse().unwrap()))
    };
    let cells = crate::progress::now(
        under("QuadLife").unwrap().cells("QuadLife".parse().unwrap(), &Default::default()),
    );
    assert_eq!(cells.unwrap().live().map(|cell| cell.2).collect::<Vec<_>>(), [1, 2, 4]);
    assert!(under("Immigration").unwrap_err().to_string().contains("state 4"));
}
