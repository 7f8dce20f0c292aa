//! What is written is read back, and pictures show what is there.

use proptest::prelude::*;

use super::written;
use crate::{
    Format, Pattern, Rect, Rule, Size, Soup, Universe,
    engine::tests::{all_cells, on_cpu, seeded},
    format::{Notes, Source},
};

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_format_round_trips(
        (width, height) in prop_oneof![(1..90u32, 1..90u32), (2000..2200u32, 1..140u32)],
        rule in prop_oneof![Just(Rule::LIFE), any::<u64>().prop_map(Rule::random)],
        cells in prop::collection::vec((any::<i64>(), any::<i64>(), 1..=255u32), 0..40),
        density in prop::sample::select(vec![0.0, 0.0, 0.3, 1.0]),
        generation in prop_oneof![0..4u64, any::<u64>()],
        name in prop::option::of("[A-Z#!][a-zé =:,]{0,9}[a-z]"),
        comments in prop::collection::vec(prop::sample::select(vec!["x = 9, y = 9", "#R B2/S", "Rules: none", "XRLE Pos=1,1", "[M2]", "o$o!", "1 2", "日本", "  indented"]), 0..4),
    ) {
        let options = crate::engine::tests::on_reference();
        let mut universe = Universe::new(Size::of(width, height), rule, &options).unwrap();
        universe.fill(Soup::new(density, generation).unwrap()).unwrap();
        cells.iter().for_each(|&(x, y, state)| universe.set_cell(x, y, (state % rule.states()) as u8).unwrap());
        let contents = universe.contents_mut();
        (contents.generation, contents.notes) = (generation, Notes { name, comments: comments.iter().map(|&line| line.to_owned()).collect() });
        let cells = all_cells(&mut universe);
        for format in [Format::Rle, Format::Macrocell, Format::Snapshot, Format::Life106, Format::Plaintext] {
            if format.check(rule).is_err() {
                prop_assert!(universe.write(format, Vec::new()).is_err());
                continue;
            }
            let bytes = written(&mut universe, format);
            let pattern = Pattern::from_bytes(&bytes[..]).unwrap();
            prop_assert_eq!(pattern.notes(), &universe.contents().notes);
            let mut again = Universe::new(universe.size(), rule, &options).unwrap();
            again.load(&pattern).unwrap();
            prop_assert_eq!(&all_cells(&mut again), &cells, "{:?}", format);
            prop_assert_eq!((pattern.size(), pattern.rule(), pattern.generation()), (Some(universe.size()), Some(rule), generation));
            prop_assert!(format != Format::Rle || bytes.split(|&byte| byte == b'\n').all(|line| line.len() <= 70 || line.starts_with(b"x")));
        }
    }
}

#[test]
fn a_large_rle_is_the_same_on_any_threads_and_its_errors_have_their_lines() {
    let size = Size::of(3001, 1500);
    let [mut alone, mut shared] =
        [1, 3].map(|threads| Universe::new(size, Rule::LIFE, &on_cpu().threads(threads)).unwrap());
    let [text, again] = [&mut alone, &mut shared].map(|universe| {
        universe.fill(Soup::new(0.4, 1).unwrap()).unwrap();
        universe.fill_rect(Rect::new(-1500, 0, 3001, 200), Soup::new(1e-5, 1).unwrap()).unwrap();
        String::from_utf8(written(universe, Format::Rle)).unwrap()
    });
    assert!(text == again && text.len() > 2_500_000);
    assert!(text.lines().all(|line| line.len() <= 70));
    let read = |text: String| {
        let mut source = Source::bytes(text, None);
        source.threads = 3;
        Pattern::read_now(source, None)
    };
    let lines = Vec::from_iter(text.lines());
    let with = |line| [&lines[..20_000], &[line], &lines[20_000..]].concat().join("\n");
    // The last has line ends within counts.
    for text in [with(""), with("#C 3o$bo"), text.replace("10b", "1\n0b")] {
        shared.load(&read(text).unwrap()).unwrap();
        assert_eq!(shared.checksum().unwrap(), alone.checksum().unwrap());
    }
    assert_eq!(read(with("o?")).unwrap_err().line(), Some(20_001));
}

#[test]
fn a_sparse_picture_that_gzip_shrinks_a_thousandfold_is_read_back() {
    let size = Size::of(12_000, 12_000);
    let mut sparse = Universe::new(size, Rule::LIFE, &on_cpu()).unwrap();
    sparse.set_cell(-6000, -6000, 1).unwrap();
    sparse.fill_rect(Rect::new(5999, -6000, 1, 12_000), Soup::FULL).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sparse.cells.gz");
    sparse.save(&path).unwrap();
    assert_eq!(Pattern::open(path).unwrap().bounds(), Some(size.rect()));
}

#[test]
fn a_soup_starts_afresh_after_a_pattern() {
    let new = || {
        Universe::new(Size::of(9, 9), Rule::LIFE, &crate::engine::tests::on_reference()).unwrap()
    };
    let (mut used, mut fresh) = (new(), new());
    used.load(&"#N old\nx=3,y=1\n3o!".parse().unwrap()).and_then(|()| used.step(5)).unwrap();
    used.fill(Soup::half_full(7)).and(fresh.fill(Soup::half_full(7))).unwrap();
    assert_eq!(written(&mut used, Format::Snapshot), written(&mut fresh, Format::Snapshot));
}

#[test]
fn a_buffered_writer_that_runs_out_of_room_is_an_error() {
    let mut universe =
        Universe::new(Size::of(9, 9), Rule::LIFE, &crate::engine::tests::on_reference()).unwrap();
    let error = universe.write(Format::Rle, std::io::BufWriter::new(&mut [0; 4][..])).unwrap_err();
    assert_eq!(error.kind(), crate::ErrorKind::Io);
}
