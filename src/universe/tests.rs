//! What tests may do to a universe besides, and the tests of `mod.rs`.

use pollster::block_on;

use super::*;
use crate::engine::{Engine, tests::on_cpu};

impl Universe {
    /// A universe on an `engine` that a test has made.
    pub(crate) fn with_engine(engine: Box<dyn Engine>, size: Size, rule: Rule) -> Self {
        let options = Options::new().engine(EngineKind::Cpu);
        Self::with_driver(StepDriver::of(engine, size, rule, &options), size, rule, &options)
    }

    /// The engine itself, for tests that ask it directly.
    pub(crate) fn inner(&mut self) -> &mut dyn Engine {
        self.driver.engine()
    }

    /// What a file records besides the cells, for tests that set it.
    pub(crate) fn contents_mut(&mut self) -> &mut Contents {
        &mut self.contents
    }
}

#[test]
fn a_cancelled_soup_stops_after_a_slab_and_claims_no_seed() {
    let mut universe = Universe::new(Size::of(1 << 14, 8200), Rule::LIFE, &on_cpu()).unwrap();
    let progress = Progress::default();
    progress.cancel();
    assert!(block_on(universe.fill_slabs(Soup::FULL, &progress)).is_err());
    assert_eq!((universe.population().unwrap(), universe.seed()), (1 << 27, None));
}
