//! A file that was cut short never passes for a whole one.

use proptest::prelude::*;

use super::{GLIDER, live, read, refusal, written};
use crate::{
    Cells, Format, Pattern, Rect, Rule, Size, Soup, Universe,
    engine::tests::{all_cells, on_reference, seeded},
    format::fragment,
    progress::now,
};

#[test]
fn rle_with_no_end_is_refused_unless_it_ends_at_its_headers_last_cell() {
    for text in [
        "x = 3, y = 3\nbo$2bo$2o",
        "x = 3, y = 3\nbo$2bo",
        "x = 2, y = 1\nbo$2bo$2o",
        "bo$2bo$2o",
        "3o",
    ] {
        assert!(refusal(text).contains("a final '!' makes it whole"), "{text}");
        assert!(read(&format!("{text}!")).bounds().is_some());
    }
    assert!(refusal("x = 3, y = 3\nbo$2bo$2o").contains("cut short"));
    assert_eq!(live("x = 3, y = 3\nbo$2bo$3o"), GLIDER);
}

#[test]
fn gollys_empty_macrocell_is_whole() {
    assert_eq!(read("[M2] (golly 3.3)\n#R B3/S23\n#G 2\n").bounds(), None);
}

#[test]
fn files_that_earlier_releases_wrote_need_no_last_line() {
    assert_eq!(live("!Name: g\n!A comment\n.O\n..O\nOOO\n"), GLIDER);
    assert_eq!(live("#Life 1.06\n#D Name: g\n0 -1\n1 0\n-1 1\n0 1\n1 1\n"), GLIDER);
    assert!(live("!Name:\n").is_empty() && live("#Life 1.06\n").is_empty());
}

#[test]
fn our_own_picture_can_still_be_edited() {
    let mut block = super::universe("2o$2o!", Size::of(9, 9)).unwrap();
    let text = String::from_utf8(written(&mut block, Format::Plaintext)).unwrap();
    assert_eq!(live(text.replace("OO\nOO\n", ".O\n..O\nOOO\n").trim_end()), GLIDER);
}

/// All that a pattern puts on a torus.
fn meaning(pattern: &Pattern) -> (Option<Rule>, Option<Size>, u64, Option<Rect>, Cells) {
    let cells = now(pattern.cells(pattern.rule().unwrap_or_default(), &Default::default()));
    (pattern.rule(), pattern.size(), pattern.generation(), pattern.bounds(), cells.unwrap())
}

/// The bytes with which a file says that teralife wrote it. Fewer could be another's empty file.
fn length_of_mark(file: &[u8]) -> usize {
    let mark = file.windows(10).position(|window| window == b"teralife: ");
    mark.map_or(0, |start| start + "teralife: Pos=".len())
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_prefix_of_a_file_that_we_wrote_is_whole_or_refused(
        (width, height) in (1..40u32, 1..24u32),
        rule in prop_oneof![Just(Rule::LIFE), any::<u64>().prop_map(Rule::random)],
        density in prop::sample::select(vec![0.0, 0.02, 0.1, 0.5, 1.0]),
        seed in any::<u64>(),
    ) {
        let mut universe = Universe::new(Size::of(width, height), rule, &on_reference()).unwrap();
        universe.fill(Soup::new(density, seed).unwrap()).unwrap();
        universe.step(seed % 3).unwrap();
        let mut files = vec![
            written(&mut universe, Format::Rle),
            written(&mut universe, Format::Macrocell),
            fragment(&all_cells(&mut universe), rule).unwrap().into_bytes(),
        ];
        if rule.states() == 2 && width * height < 200 {
            files.extend([Format::Plaintext, Format::Life106].map(|format| written(&mut universe, format)));
        }
        for file in files {
            let whole = meaning(&Pattern::from_bytes(&file[..]).unwrap());
            for length in length_of_mark(&file)..file.len() {
                let Ok(pattern) = Pattern::from_bytes(&file[..length]) else { continue };
                prop_assert!(meaning(&pattern) == whole, "{:?}", String::from_utf8_lossy(&file[..length]));
            }
        }
    }
}
