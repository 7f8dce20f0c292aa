//! The cases that `verify` runs when it is given no world: a test of a driver.

use crate::{
    EngineKind, Options, Result, Size,
    engine::gpu::Kernel,
    world::{Start, World},
};

/// This many generations need passes of every length, from 16 down to 1.
pub(crate) const GENERATIONS: u64 = 63;

pub(crate) struct Group {
    pub name: String,
    pub cases: Vec<Case>,
}

pub(crate) struct Case {
    pub world: World,
    pub options: Options,
    /// Whether each generation's counts are compared, instead of the last one's cells.
    pub counts: bool,
}

/// Makes cases with tori that fit one workgroup, that fill large tiles, and that have many bands.
fn group(name: String, rule: &str, options: &Options) -> Result<Group> {
    let rule = rule.parse()?;
    let mut large = options.clone();
    large.overrides.gpu.halvings = Some(0);
    let mut banded = large.clone();
    banded.overrides.gpu.band_rows = Some(75);
    banded.overrides.gpu.tile_rows = Some(32);
    banded.overrides.gpu.workgroups = Some(2);
    banded.overrides.cpu.tile_rows = Some(32);
    banded.overrides.cpu.batch_tiles = Some(2);
    banded.overrides.gpu.lists = Some(true);
    let soup = |width, height| World::soup(Size::of(width, height), rule, 1);
    let gun = Start::Pattern(Box::new(crate::Pattern::builtin("gosper-glider-gun")?));
    let sparse = World::new(gun, Some(Size::of(560, 130)), Some(rule))?;
    let cases = [
        (soup(1, 1), options, false),
        (soup(7, 3), options, false),
        (soup(997, 101), options, false),
        (soup(969, 480), &large, false),
        (soup(97, 211), &banded, false),
        (sparse.clone(), &banded, false),
        (sparse, &banded, true),
    ];
    let cases =
        cases.map(|(world, options, counts)| Case { world, options: options.clone(), counts });
    Ok(Group { name, cases: cases.into() })
}

/// Makes cases with dead edges, and with edges that the host joins.
fn surfaces(options: &Options) -> Result<Group> {
    let mut cases = Vec::new();
    for size in ["P7,3", "P997,211", "K150*,140"] {
        let world = World::soup(size.parse()?, crate::Rule::LIFE, 1);
        cases.push(Case { world, options: options.clone(), counts: false });
    }
    Ok(Group { name: "other surfaces".to_owned(), cases })
}

/// Makes cases of Larger than Life with a square, a diamond and a circle, and one with chance.
fn ranges(options: &Options) -> Result<Group> {
    let mut cases = Vec::new();
    for (rule, size) in [
        ("Bosco", "150x97"),
        ("R8,C0,S40-70,B45-60,NN", "P97,41"),
        ("R2,C4,S4-9,B5-7,NC", "7x3"),
        ("chance(0.9,0.001,1) Life", "150x97"),
    ] {
        let world = World::soup(size.parse()?, rule.parse()?, 1);
        cases.push(Case { world, options: options.clone(), counts: false });
    }
    Ok(Group { name: "long range, and chance".to_owned(), cases })
}

/// Makes a group for Life on each kernel, and one for each family of rules on the default kernel.
pub(crate) fn groups(options: &Options) -> Result<Vec<Group>> {
    let mut groups = Vec::new();
    if options.engine == EngineKind::Gpu && options.kernel.is_none() {
        for kernel in Kernel::ALL {
            let options = Options { kernel: Some(kernel), ..options.clone() };
            groups.push(group(format!("kernel {kernel}"), "B3/S23", &options));
        }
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
        "WireWorld",
        "JvN29",
    ];
    groups.extend(rules.map(|rule| group(format!("rule {rule}"), rule, options)));
    groups.extend([surfaces(options), ranges(options)]);
    groups.into_iter().collect()
}

/// Makes cases with tori that are tall enough for ranks that need `rows` rows together.
pub(crate) fn across_ranks(rows: u64, options: &Options) -> Result<Group> {
    let size = Size::from_sides(97, rows + 3)?;
    let mut cases = Vec::new();
    for rule in ["B3/S23", "B013/S238", "345/2/4"] {
        let world = World::soup(size, rule.parse()?, 1);
        let case = |counts| Case { world: world.clone(), options: options.clone(), counts };
        cases.extend([false, true].map(case));
    }
    Ok(Group { name: "across the ranks".to_owned(), cases })
}
