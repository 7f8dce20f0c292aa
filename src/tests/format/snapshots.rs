//! Snapshots that were stored, damaged or large.

use super::written;
use crate::{Format, Pattern, Rect, Rule, Size, Soup, Universe, engine::tests::on_cpu};

#[test]
fn version_1_snapshots_still_open() {
    for (bytes, rule, generation, checksum) in [
        (
            &include_bytes!("../../../tests/data/life-v1.tlife")[..],
            "B36/S23",
            100,
            "ca98f91f62fd9717",
        ),
        (
            include_bytes!("../../../tests/data/quadlife-v1.tlife"),
            "QuadLife",
            10,
            "75bbcf4fb13ad801",
        ),
    ] {
        let mut universe =
            Universe::from_pattern(&Pattern::from_bytes(bytes).unwrap(), &on_cpu()).unwrap();
        assert_eq!(
            (universe.size(), universe.rule().to_string(), universe.generation()),
            (Size::of(70, 45), rule.to_owned(), generation)
        );
        assert_eq!(
            (universe.checksum().unwrap().to_string(), universe.contents().seed),
            (checksum.to_owned(), Some(7))
        );
    }
}

#[test]
fn a_snapshot_that_is_cut_or_changed_anywhere_is_refused() {
    let whole = include_bytes!("../../../tests/data/life-v1.tlife");
    for index in 0..whole.len() {
        let mut changed = whole.to_vec();
        changed[index] ^= 1 << (index % 8);
        assert!(
            Pattern::from_bytes(&whole[..index]).is_err() && Pattern::from_bytes(changed).is_err(),
            "byte {index}"
        );
    }
    assert!(Pattern::from_bytes([&whole[..], b"\n"].concat()).is_err());
}

#[test]
fn a_snapshot_of_several_chunks_of_every_kind_comes_back() {
    let mut universe = Universe::new(Size::of(8191, 4100), Rule::LIFE, &on_cpu()).unwrap();
    for (y, density) in [(-2050, 0.5), (-1000, 0.01)] {
        universe.fill_rect(Rect::new(0, y, 8191, 1030), Soup::new(density, 1).unwrap()).unwrap();
    }
    let bytes = written(&mut universe, Format::Snapshot);
    assert!((1 << 20..3 << 19).contains(&bytes.len()), "{} bytes", bytes.len());
    assert_eq!(
        Universe::from_pattern(&Pattern::from_bytes(bytes).unwrap(), &on_cpu())
            .unwrap()
            .checksum()
            .unwrap(),
        universe.checksum().unwrap()
    );
}
