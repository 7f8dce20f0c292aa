//! Tells whether earlier rows are this command's. A file may have been copied without its
//! settings, so a few of its soups are run again.

use std::collections::BTreeMap;

use super::rows::Row;
use crate::{Cycle, Size};

pub(super) struct Samples {
    /// How many are taken from the start, and how many of those that did not repeat.
    each: usize,
    first: Vec<Row>,
    /// These tell if the limit has been raised.
    unrepeated: Vec<Row>,
    last: Option<Row>,
}

impl Samples {
    pub fn new(size: Size) -> Self {
        // Tiny soups may agree by chance, and large ones take long.
        let each = ((1 << 20) / size.cells()).clamp(1, 64) as usize;
        Self { each, first: Vec::new(), unrepeated: Vec::new(), last: None }
    }

    pub fn consider(&mut self, row: Row) {
        if self.first.len() < self.each {
            self.first.push(row);
        } else if row.cycle.is_none() && self.unrepeated.len() < self.each {
            self.unrepeated.push(row);
        }
        self.last = Some(row);
    }

    /// The cycles that the chosen seeds must have.
    pub fn chosen(self) -> BTreeMap<u64, Option<Cycle>> {
        let rows = self.first.into_iter().chain(self.unrepeated).chain(self.last);
        rows.map(|row| (row.seed, row.cycle)).collect()
    }
}
