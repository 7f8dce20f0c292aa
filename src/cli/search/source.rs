//! Where the soups of `search` are run: in this process, or on ranks.

use std::ops::Range;

use crate::{
    EngineKind, Haul, Result, Searcher,
    engine::{Description, cpu::instruction_set},
};

pub(super) trait Source {
    /// Works or waits for a short while, and returns the haul of the next soups.
    fn next_haul(&mut self) -> Result<Haul>;

    /// The longest-lived soups so far, unless the hauls have them.
    fn longest(&mut self) -> Result<Haul> {
        Ok(Haul::default())
    }

    /// The share of the generations that no GPU has stepped, if that is known.
    fn host_share(&self) -> Option<f64> {
        None
    }
}

impl Source for (Searcher, Range<u64>) {
    fn next_haul(&mut self) -> Result<Haul> {
        self.0.run_some(&mut self.1)
    }

    fn longest(&mut self) -> Result<Haul> {
        self.0.longest()
    }

    fn host_share(&self) -> Option<f64> {
        self.0.gpu().map(|_| self.0.host_share())
    }
}

pub(super) fn describe(searcher: &Searcher, engine: EngineKind) -> Description {
    searcher.gpu().unwrap_or_else(|| match engine {
        EngineKind::Reference => Description::of(engine, engine.to_string()),
        _ => Description::of(EngineKind::Cpu, format!("cpu ({})", instruction_set())),
    })
}
