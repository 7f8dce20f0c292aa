//! The cases that `verify` runs when it is given no world: a test of a driver.

use crate::{
    EngineKind, Options, Result, Size,
    engine::gpu::Kernel,
    world::{Start, World},
};

/// Passes of every length, 16 down to 1.
pub(crate) const GENERATIONS: u64 = 63;

pub(crate) struct Group {
    pub name: String,
    pub cases: Vec<(World, Options)>,
}

/// Life on every kernel variant, then each family of rules on the usual one.
pub(crate) fn groups(options: &Options) -> Result<Vec<Group>> {
    let group = |name: String, rule: &str, options: &Options| {
        let (rule, mut banded) = (rule.parse()?, options.clone());
        (banded.forced.band_rows, banded.forced.tile_rows, banded.forced.workgroups) =
            (Some(75), Some(32), Some(2));
        let soup = |width, height| World::soup(Size::of(width, height), rule, 1);
        let gun = Start::Pattern(Box::new(crate::Pattern::builtin("gosper-glider-gun")?));
        let sparse = World::new(gun, Some(Size::of(560, 130)), Some(rule))?;
        let cases = [
            (soup(1, 1), options),
            (soup(7, 3), options),
            (soup(223, 281), options),
            (soup(97, 211), &banded),
            (sparse, &banded),
        ];
        Ok(Group { name, cases: cases.map(|(world, options)| (world, options.clone())).into() })
    };
    let mut groups = Vec::new();
    if options.engine == EngineKind::Gpu && options.kernel.is_none() {
        groups.extend(Kernel::all().map(|kernel| {
            group(
                format!("kernel {kernel}"),
                "B3/S23",
                &Options { kernel: Some(kernel), ..options.clone() },
            )
        }));
    }
    let rules = [
        "B3/S23",
        "B36/S23",
        "B013/S238",
        "B3/S2-i34q",
        "B2/S34H",
        "345/2/4",
        "2/13/21",
        "Immigration",
        "QuadLife",
    ];
    groups.extend(rules.map(|rule| group(format!("rule {rule}"), rule, options)));
    groups.into_iter().collect()
}
