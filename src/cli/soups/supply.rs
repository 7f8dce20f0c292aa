//! Where the fates of the soups come from.

use super::record::Record;
use crate::{Fates, Result, engine::Description};

pub(super) trait Supply {
    fn describe(&self) -> Description;

    fn is_done(&self) -> bool;

    /// Works or waits for a short while, and adds the fates that are then known, in order.
    fn add_some(&mut self, record: &mut Record<'_>) -> Result<()>;
}

impl Supply for Fates {
    fn describe(&self) -> Description {
        self.describe()
    }

    fn is_done(&self) -> bool {
        self.is_done()
    }

    fn add_some(&mut self, record: &mut Record<'_>) -> Result<()> {
        self.work()?;
        while let Some(fate) = self.take_known() {
            record.add(fate)?;
        }
        Ok(())
    }
}
