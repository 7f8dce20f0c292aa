//! Turns the files in `shaders/` into WGSL. They are plain WGSL with two additions:
//!
//! - `#include name` stands for `shaders/name.wgsl`, or for generated text of that name.
//! - `#unroll i N {` … `}` repeats a block N times, each with its own constant `i`. Arrays that
//!   are indexed by constants alone live in registers, and drivers cannot be relied on to unroll.

macro_rules! files {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../../../shaders/", $name, ".wgsl")))),+]
    };
}

#[rustfmt::skip]
const FILES: &[(&str, &str)] = files![
    "baseline", "census", "checksum", "copy", "density", "dispatch", "draw", "edit", "ghosts",
    "layout", "logic", "map", "plan", "read", "settle", "shade", "soup", "stack", "step", "stream",
    "threefry", "tiles", "words", "write",
];

/// Invocations in a workgroup, as in `shaders/dispatch.wgsl`.
pub(crate) const WORKGROUP: u32 = 64;

/// Blocks or words that one invocation counts or hashes.
pub(super) const SHARE: u32 = 64;

/// A shader with its constants chosen.
pub(crate) struct Shader {
    name: &'static str,
    constants: Vec<(&'static str, u32)>,
    generated: Vec<(&'static str, String)>,
}

impl Shader {
    pub fn new(name: &'static str, planes: usize) -> Self {
        Self { name, constants: vec![("PLANES", planes as u32)], generated: Vec::new() }
    }

    pub fn with(mut self, constant: &'static str, value: u32) -> Self {
        self.constants.push((constant, value));
        self
    }

    /// Supplies the text for `#include name`.
    pub fn including(mut self, name: &'static str, text: String) -> Self {
        self.generated.push((name, text));
        self
    }

    /// Chooses how `#include access` reaches memory.
    pub fn with_access(self, wide: bool) -> Self {
        let text = if wide {
            include_str!("../../../shaders/access64.wgsl")
        } else {
            include_str!("../../../shaders/access32.wgsl")
        };
        self.including("access", text.to_owned())
    }

    pub fn source(&self) -> String {
        let mut text: String = self
            .constants
            .iter()
            .map(|(name, value)| format!("const {name} = {value}u;\n"))
            .collect();
        text.push('\n');
        self.expand(&[&format!("#include {}", self.name)], &mut text);
        text
    }

    /// A directive that names nothing known stays as it is, for the compiler to report.
    fn expand(&self, mut lines: &[&str], text: &mut String) {
        while let [line, rest @ ..] = lines {
            lines = rest;
            let indent = &line[..line.len() - line.trim_start().len()];
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["#include", name]
                    if let Some((_, part)) = self.generated.iter().find(|part| part.0 == name) =>
                {
                    text.push_str(part)
                }
                ["#include", name]
                    if let Some((_, file)) = FILES.iter().find(|file| file.0 == name) =>
                {
                    self.expand(&file.lines().collect::<Vec<_>>(), text);
                }
                ["#unroll", counter, count, "{"]
                    if let Some(count) = self.value(count)
                        && let Some(end) =
                            rest.iter().position(|line| line.strip_prefix(indent) == Some("}")) =>
                {
                    for value in 0..count {
                        text.push_str(&format!(
                            "{indent}{{\n{indent}    const {counter} = {value}u;\n"
                        ));
                        self.expand(&rest[..=end], text);
                    }
                    lines = &rest[end + 1..];
                }
                _ => text.extend([line, "\n"]),
            }
        }
    }

    fn value(&self, text: &str) -> Option<u32> {
        self.constants
            .iter()
            .find(|constant| constant.0 == text)
            .map(|constant| constant.1)
            .or(text.parse().ok())
    }
}
