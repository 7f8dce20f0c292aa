//! Snapshots that earlier releases wrote.

use super::written;
use crate::{
    Format, Pattern, Universe,
    engine::tests::on_cpu,
    format::{
        Source,
        snapshot::{Fingerprint, Provenance, summary},
    },
};

#[test]
fn a_version_2_checkpoint_still_opens_and_knows_its_rows() {
    let bytes = include_bytes!("../../../tests/data/life-v2.tlife");
    let mut rows = Fingerprint::default();
    for line in include_str!("../../../tests/data/life.csv").lines().skip(1) {
        let fields: Vec<&str> = line.split(',').collect();
        rows.add(fields[0].parse().unwrap(), fields[1].parse().unwrap());
    }
    let summary = summary(&Source::bytes(bytes, None)).unwrap();
    assert_eq!(summary.provenance, Provenance { is_checkpoint: true, rows: Some(rows) });

    // Without what it knows of its run, it is the version 1 file of the same cells.
    let pattern = Pattern::from_bytes(bytes).unwrap();
    let mut universe = Universe::from_pattern(&pattern, &on_cpu()).unwrap();
    assert_eq!(universe.checksum().unwrap().to_string(), "ca98f91f62fd9717");
    assert_eq!(
        written(&mut universe, Format::Snapshot),
        include_bytes!("../../../tests/data/life-v1.tlife")
    );
}
