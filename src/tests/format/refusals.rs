//! What is wrong, ambiguous or absurd.

use proptest::{
    prelude::*,
    sample::{Index, select},
};

use super::{CLEAN_GLIDERS, check_enough_are_accepted, gzipped, refusal, universe, written};
use crate::{ErrorKind, Format, Pattern, Rule, Size, Universe, engine::tests::on_cpu};

#[test]
fn what_is_wrong_or_ambiguous_is_refused_with_its_cause_and_line() {
    for (text, cause, line) in [
        ("x=1,y=1,rule=B39/S23\no!", "'9'", Some(1)),
        ("#C a\nx=1,y=1,rule=Nonesuch\nA!", "Nonesuch.rule", Some(2)),
        ("x=1,y=1,rule=B3/S23:K9*,9*\no!", "Klein", Some(1)),
        ("x=3,y=3,rule=B3/S2324bo$o!", "runs into the cells", Some(1)),
        ("x=2,y=2\no$\nok!", "'k'", Some(3)),
        ("x=2,y=2\no$\nB!", "state 2", Some(3)),
        ("x=3,y=1,rule=JvN29\nIp\nAI!", "two letters of a state", Some(2)),
        ("x=2,y=2\n0o!", "count is 0", Some(2)),
        ("x=2,y=2\no$12", "cut short", Some(2)),
        ("x=2,y=2\n2o$\nx=1,y=1\no!", "one pattern at a time", Some(3)),
        ("#r B36/S23\nx=1,y=1,rule=B3/S23\no!", "two rules", Some(2)),
        ("#CXRLE Gen=-1\no!", "not a generation", Some(1)),
        ("99999999999999999999o!", "count is above", Some(1)),
        ("2000000000b2000000000bo$o!", "at most", None),
        ("!Name: x\n.O\nOX\n", "'X'", Some(3)),
        (" O\n  O\nOOO\n", "indented unevenly", Some(2)),
        ("!a\nO O\n", "space within a row", Some(2)),
        ("#Life 1.06\n1 2\n3\n", "not a position", Some(3)),
        ("#Life 1.06\n0 0\n9000000000 0\n", "at most", None),
        ("[M2]\n*$\n4 1 2 0 0\n", "before it is defined", Some(3)),
        ("[M2]\n*$\n5 1 0 0 0\n", "level 3, not 4", Some(3)),
        ("[M2]\n*$\n.*$\n4 1 0 0 0\n", "cut short", None),
        ("xp2_", "cut short", Some(1)),
        ("xs4_3", "promises 4 cells", Some(1)),
        ("#MCell 4.00\n#GAME Cyclic CA\n#RULE R1/T3/C3/NM\n#L A$A\n", "Cyclic CA", Some(4)),
        ("#MCell 4.00\n#L A$A3\n", "cut short", None),
        ("P1\n3 3\n0 1 0\n0 0 1\n1 1 1", "Netpbm picture", None),
        ("3\n1 1\n1 2\n1 3", "#Life 1.06", Some(1)),
        ("x,y\n1,5\n2,5\n", "list of coordinates", Some(1)),
        ("0 0\n0 1\n1 1\n", "a matrix or a list of coordinates", None),
        ("aca\naac\nccc", "which of 'a' and 'c' is alive", Some(1)),
        ("0,1,0\n0,0,2\n1,1,1", "\"2\" is not a cell", Some(2)),
        ("#DIV/0!,1,0\n0,0,1\n1,1,1", "\"#DIV/0!\" is not a cell", Some(1)),
        ("0;1;0\n#N/A;#N/A;#N/A\n1;1;1", "\"#N/A\" is not a cell", Some(2)),
        ("0,1,0\n0,0,1\n1,1", "cut short", Some(3)),
        ("a,b,c\n0,1,0\n0,0,1\n1,1,1", "no title or labels", Some(1)),
        ("0100 0000\n0010 0000\n1110 0000\n", "\"0100\" is not a cell", Some(1)),
        ("array([[0, 1, 0],\n  [0, 0, 1]])", "text before the matrix", Some(1)),
        ("#CXRLE Gen=1e6\nx=1,y=1\no!", "\"1e6\" is not a generation", Some(1)),
        ("x=1,y=1,rule=B2/S3T\no!", "triangular", Some(1)),
        ("1 3\n***", "the size of the rows", Some(1)),
        ("3 3\n0 1 0\n0 0 1\n1 1 1", "the size of the rows", Some(1)),
        ("2 2\n1 1\n1 1", "the size of the rows", Some(1)),
        ("#Life 1.05\n1 3\n***", "among the rows", Some(2)),
        ("1\n010", "start with its size", Some(2)),
        ("[[[1],[1]],[[1],[1]]]", "three deep", Some(1)),
        ("[[1,1,1]]\n[[0,1,0]]", "one matrix", Some(2)),
        ("[[0,0],[0,1],[1,0],[1,1]]", "list of coordinates", None),
        ("0,1,0\n0,0,1\n\n1,1,1", "blank row", Some(4)),
        ("0,1,0\n0,,1\n1,1,1", "field is empty", Some(2)),
        ("| |X| |\n|-|-|-|\n| | |X|\n|X|X|X|", "Markdown", Some(2)),
        ("| 0 | 1 | 0 |\n|---|:-:|---|\n| 0 | 0 | 1 |", "Markdown", Some(2)),
        ("0,255,0\n0,0,255\n255,255,255", "\"255\" is not a cell", Some(1)),
        ("0 255 0\n0 0 255\n255 255 255", "\"255\" is not a cell", Some(1)),
        ("ROSTOV\nMOSCOW\nOSLO\n", "neither a picture", Some(1)),
        ("PK\x03\x04", "zip", None),
        ("x \n=-\nx\n3\n", "'='", Some(2)),
        ("", "no pattern", None),
        ("<!doctype html>", "not a cell", Some(1)),
    ] {
        let error = Pattern::from_bytes(text).expect_err(text);
        assert!(error.to_string().contains(cause) && error.line() == line, "{text:?}: {error}");
    }
    assert!(universe("10o!", Size::of(8, 8)).unwrap_err().to_string().contains("width of 10"));
}

#[test]
fn pandas_labels_are_named_as_the_cause_at_any_size() {
    for (width, height) in [1, 2, 3, 40].into_iter().flat_map(|w| [1, 2, 3, 70].map(|h| (w, h))) {
        for (separator, cell) in [(",", "1"), (",", "0"), ("\t", "1.0"), ("  ", "True")] {
            let labels: String = (0..width).map(|x| format!("{separator}{x}")).collect();
            let cells = format!("{separator}{cell}").repeat(width);
            let rows: String = (0..height).map(|y| format!("{y}{cells}\n")).collect();
            let why = refusal(&format!("{labels}\n{rows}"));
            assert!(why.contains("labels"), "{width}x{height} of {cell}: {why}");
        }
    }
    assert!(refusal("0,1\n1,1\n1,1\n").contains("labels"));
}

#[test]
fn a_few_bytes_that_describe_an_absurd_pattern_are_refused() {
    let tree = |top: u32| {
        (4..=top).fold("[M2]\n*$\n".to_owned(), |text, level| {
            format!("{text}{level} {0} {0} {0} {0}\n", level - 3)
        })
    };
    assert_eq!(Pattern::from_bytes(tree(100)).unwrap_err().kind(), ErrorKind::Size);
    assert_eq!(
        Universe::from_pattern(&tree(29).parse().unwrap(), &on_cpu()).unwrap_err().kind(),
        ErrorKind::Memory
    );
    let whole = gzipped(CLEAN_GLIDERS[0].as_bytes());
    assert!(
        Pattern::from_bytes(&whole[..whole.len() - 3])
            .unwrap_err()
            .to_string()
            .contains("cut short")
    );

    let mut snapshot = written(&mut universe("o!", Size::of(1, 1)).unwrap(), Format::Snapshot);
    snapshot[16..24].copy_from_slice(bytemuck::cast_slice(&[2_000_000_000u32.to_le(); 2]));
    let end = 16 + usize::from(snapshot[12]);
    let crc = crc32fast::hash(&snapshot[..end]);
    snapshot[end..end + 4].copy_from_slice(&crc.to_le_bytes());
    assert_eq!(Pattern::from_bytes(snapshot).unwrap_err().kind(), ErrorKind::Memory);
}

#[test]
fn no_mangled_file_causes_a_panic() {
    let byte = select(b"0199-$!#\n xyoApX.*=,:\xC3\0".to_vec());
    let insertions = prop::collection::vec((any::<Index>(), byte), 1..5);
    let inputs = (select(CLEAN_GLIDERS.to_vec()), insertions);
    check_enough_are_accepted(400, 12, inputs, |(clean, insertions)| {
        let mut bytes = clean.as_bytes().to_vec();
        for (index, byte) in insertions {
            bytes.insert(index.index(bytes.len()), byte);
        }
        let Ok(pattern) = Pattern::from_bytes(bytes) else { return Ok(false) };
        let size = Size::of(64, 64);
        let loaded = Universe::new(size, Rule::LIFE, &on_cpu()).unwrap().load(&pattern);
        prop_assert_eq!(loaded.is_ok(), pattern.check_fits(size, Rule::LIFE).is_ok());
        Ok(true)
    });
}
