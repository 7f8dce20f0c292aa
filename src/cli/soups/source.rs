//! Where the fates of the soups come from.

use super::results::Results;
use crate::{Fates, Result, engine::Description};

pub(super) trait Source {
    fn describe(&self) -> Description;

    fn is_done(&self) -> bool;

    /// Works or waits for a short while, and adds the fates that are then known, in order.
    fn add_some(&mut self, results: &mut Results<'_>) -> Result<()>;
}

impl Source for Fates {
    fn describe(&self) -> Description {
        self.describe()
    }

    fn is_done(&self) -> bool {
        self.is_done()
    }

    fn add_some(&mut self, results: &mut Results<'_>) -> Result<()> {
        self.work()?;
        while let Some(fate) = self.take_known() {
            results.add(fate)?;
        }
        Ok(())
    }
}
