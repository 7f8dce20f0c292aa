//! Compares the fates of soups with the reference's. They have shaders and SIMD of their own.

use crate::{EngineKind, Fate, Options, Result, Size, Soup, Soups};

/// A width, a height, a rule, a density, a number of soups and a limit.
type Case = (u32, u32, &'static str, f64, u64, u64);

/// Several soups in a workgroup, a workgroup to a soup, and many states on an odd size.
pub(crate) const CASES: [Case; 3] = [
    (64, 64, "B3/S23", 0.3, 3, 1500),
    (256, 199, "B3/S23", 0.04, 2, 150),
    (13, 9, "345/2/4", 0.5, 40, 200),
];

/// Describes the first soup whose fate differs from the reference's, if any does.
pub(crate) fn mismatch(case: Case, options: &Options) -> Result<Option<String>> {
    let (width, height, rule, density, count, limit) = case;
    let size = Size::of(width, height);
    let soups = Soups::new(size, rule.parse()?, Soup::new(density, 1)?, count).limit(limit);
    let fates = |options: &Options| soups.run(options)?.collect::<Result<Vec<Fate>>>();
    let found = fates(options)?;
    let expected = fates(&Options::new().engine(EngineKind::Reference))?;
    let differing = found.iter().zip(&expected).find(|(found, expected)| found != expected);
    Ok(differing.map(|(found, expected)| {
        format!("{size}: seed {} gives {:?}, not {:?}", found.seed, found.cycle, expected.cycle)
    }))
}
