//! Turns the files in `shaders/` into WGSL. They are plain WGSL with these additions:
//!
//! - Constants in capitals that a file does not define come from here, at the top.
//! - `#include name` stands for `shaders/name.wgsl`, or for generated text of that name.
//! - `#unroll i N {` … `}` repeats a block N times, each with its own constant `i`. Arrays that
//!   are indexed by constants alone live in registers, and drivers cannot be relied on to unroll.
//! - `#if NAME` … `#else` … `#end` keeps one branch, by a Boolean constant. They do not nest.

use crate::{Rule, engine::Flag};

/// A file's name and its text.
type File = (&'static str, &'static str);

macro_rules! files {
    ($($name:literal),+ $(,)?) => {
        [$(($name, include_str!(concat!("../../../shaders/", $name, ".wgsl")))),+]
    };
}

macro_rules! names {
    ($($name:ident: $file:literal),+ $(,)?) => {
        /// A file with an entry point.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum ShaderId {
            $($name),+
        }

        impl ShaderId {
            pub const ALL: &[Self] = &[$(Self::$name),+];

            pub fn file(self) -> File {
                files![$($file),+][self as usize]
            }
        }
    };
}

names! {
    Activity: "activity", Baseline: "baseline", BaselineRange: "baseline_range",
    Chance: "chance", Checksum: "checksum", Copy: "copy", Count: "count", Density: "density",
    Distance: "distance",
    Draw: "draw", EnsembleCompare: "ensemble_compare", EnsembleRead: "ensemble_read",
    EnsembleSoup: "ensemble_soup", Fence: "fence", Glow: "glow", Halo: "halo", ListTiles: "list_tiles",
    Logic: "logic", MarkChanged: "mark_changed", RangeMasks: "range_masks", RangeStates: "range_states",
    RangeSums: "range_sums", Read: "read", Search: "search", Shade: "shade", Sliced: "sliced",
    Soup: "soup", Stack: "stack", Stream: "stream", Wide: "wide", Write: "write",
}

impl ShaderId {
    /// The shaders that work on an ensemble's tori instead of an engine's.
    #[cfg(feature = "cli")]
    pub const FOR_ENSEMBLES: [Self; 3] =
        [Self::EnsembleRead, Self::EnsembleSoup, Self::EnsembleCompare];

    /// Whether it steps an engine's torus. A kernel sets all the workgroup memory that it reads.
    pub fn is_kernel(self) -> bool {
        matches!(self, Self::Stack | Self::Stream | Self::Wide | Self::RangeSums)
    }
}

/// The files that others include.
const PARTS: &[File] = &files! {
    "access32", "access64", "diagram", "dispatch", "edit", "ensemble", "layout", "life", "load", "map", "pairs",
    "random", "registers", "slab", "step", "threefry", "tiles", "words",
};

fn files() -> impl Iterator<Item = File> {
    ShaderId::ALL.iter().map(|name| name.file()).chain(PARTS.iter().copied())
}

/// A hash that changes when any shader does.
pub(super) fn hash_of_all() -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    files().for_each(|(_, text)| hasher.update(text.as_bytes()));
    hasher.finalize()
}

/// The invocations in a workgroup of any shader except a kernel.
pub(super) const WORKGROUP: u32 = 64;

/// How many blocks or words one invocation counts or hashes.
pub(super) const ITEMS_PER_LANE: u32 = 64;

/// A shader with its constants chosen.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Shader {
    pub name: ShaderId,
    pub diagram_of: Option<Rule>,
    constants: Vec<(&'static str, u32)>,
    flags: Vec<(&'static str, bool)>,
    generated: Vec<(&'static str, String)>,
}

impl Shader {
    pub fn new(name: ShaderId) -> Self {
        let constants = vec![
            ("WORKGROUP", WORKGROUP),
            ("ITEMS_PER_LANE", ITEMS_PER_LANE),
            ("EMPTY", Flag::Empty as u32),
            ("SETTLED", Flag::Settled as u32),
            ("CHANGED", Flag::Changed as u32),
        ];
        Self { name, diagram_of: None, constants, flags: Vec::new(), generated: Vec::new() }
    }

    pub fn with(mut self, constant: &'static str, value: u32) -> Self {
        self.constants.push((constant, value));
        self
    }

    pub fn with_flag(mut self, constant: &'static str, is_on: bool) -> Self {
        self.flags.push((constant, is_on));
        self
    }

    /// Supplies the text for `#include name`.
    pub fn with_include(mut self, name: &'static str, text: String) -> Self {
        self.generated.push((name, text));
        self
    }

    /// Has its pipeline bind the diagram of this `rule`.
    pub fn with_diagram_of(self, rule: Rule) -> Self {
        Self { diagram_of: Some(rule), ..self }
    }

    /// Chooses how `#include access` reaches memory.
    pub fn with_access(self, has_access64: bool) -> Self {
        let bits = if has_access64 { 64 } else { 32 };
        self.with_include("access", format!("#include access{bits}"))
    }

    pub fn source(&self) -> String {
        let constants = self.constants.iter().map(|(name, n)| format!("const {name} = {n}u;\n"));
        let flags = self.flags.iter().map(|(name, is_on)| format!("const {name} = {is_on};\n"));
        let mut text: String = constants.chain(flags).collect();
        text.push('\n');
        self.expand(&self.name.file().1.lines().collect::<Vec<_>>(), &mut text);
        text
    }

    /// A directive that names nothing known stays as it is, for the compiler to report.
    fn expand(&self, mut lines: &[&str], text: &mut String) {
        while let [line, rest @ ..] = lines {
            lines = rest;
            let indent = &line[..line.len() - line.trim_start().len()];
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["#include", name] if let Some(part) = self.part(name) => {
                    self.expand(&part.lines().collect::<Vec<_>>(), text);
                }
                ["#if", name]
                    if let Some(&(_, is_on)) = self.flags.iter().find(|flag| flag.0 == name)
                        && let Some(end) = rest.iter().position(|line| line.trim() == "#end") =>
                {
                    let mut branches = rest[..end].split(|line| line.trim() == "#else");
                    self.expand(branches.nth(usize::from(!is_on)).unwrap_or_default(), text);
                    lines = &rest[end + 1..];
                }
                ["#unroll", counter, count, "{"]
                    if let Some(count) = self.value(count)
                        && let Some(end) =
                            rest.iter().position(|line| line.strip_prefix(indent) == Some("}")) =>
                {
                    for value in 0..count {
                        *text += &format!("{indent}{{\n{indent}    const {counter} = {value}u;\n");
                        self.expand(&rest[..=end], text);
                    }
                    lines = &rest[end + 1..];
                }
                _ => text.extend([line, "\n"]),
            }
        }
    }

    fn part(&self, name: &str) -> Option<&str> {
        let generated = self.generated.iter().find(|part| part.0 == name);
        let file = PARTS.iter().find(|file| file.0 == name);
        generated.map(|part| &*part.1).or(file.map(|file| file.1))
    }

    fn value(&self, text: &str) -> Option<u32> {
        let constant = self.constants.iter().find(|constant| constant.0 == text);
        constant.map(|constant| constant.1).or(text.parse().ok())
    }
}
