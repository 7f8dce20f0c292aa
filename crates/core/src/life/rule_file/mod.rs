//! Golly's `.rule` files: a name, then sections that each start with `@`.
//!
//! `table.rs` reads `@TABLE` and `tree.rs` reads `@TREE`. This file reads the rest.

mod random;
mod table;
mod tree;

use std::{
    collections::HashMap,
    sync::{LazyLock, Mutex, PoisonError},
};

pub use self::random::random_table;
use super::{RangeRule, Rule, diagram::Diagram};
use crate::{Error, ErrorKind, Result, error::bail};

/// What starts a rule file.
pub const MARK: &str = "@RULE";
/// The longest file. A snapshot's header has room for it.
pub const MOST_BYTES: usize = 6 << 20;

/// What a rule has that does not fit a [`Rule`]. Each is made once and kept for ever, which lets a rule be
/// copied freely.
#[derive(Debug, Default)]
pub struct Definition {
    pub name: String,
    /// What it is made from: a whole file, or the name of a rule that is built in.
    pub text: String,
    pub states: u32,
    pub diagram: Option<Diagram>,
    pub range: Option<RangeRule>,
    /// For each state, if it is given.
    pub colours: HashMap<u8, [u8; 3]>,
    pub names: HashMap<u8, String>,
}

/// Equal texts share one definition.
impl PartialEq for Definition {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Definition {}

impl std::hash::Hash for Definition {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl Definition {
    /// The one definition of this `text`, which `make` is asked for only the first time.
    pub(super) fn of(text: &str, make: impl FnOnce() -> Result<Self>) -> Result<&'static Self> {
        static KNOWN: LazyLock<Mutex<HashMap<&str, &Definition>>> = LazyLock::new(Mutex::default);
        let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(definition) = known().get(text) {
            return Ok(definition);
        }
        let made: &Self = Box::leak(Box::new(Self { text: text.to_owned(), ..make()? }));
        Ok(known().entry(&made.text).or_insert(made))
    }

    pub(super) fn of_range(name: String, range: RangeRule) -> Self {
        Self { name, states: range.states, range: Some(range), ..Self::default() }
    }

    /// Whether its text is a file, which whoever runs the rule must have.
    pub fn is_file(&self) -> bool {
        self.text.starts_with(MARK)
    }
}

/// A line's number, and its text without any comment. It is not empty.
type Line<'a> = (u64, &'a str);

fn error_at(line: u64, why: impl Into<String>) -> Error {
    Error::new(ErrorKind::Rule, why).at_line(line)
}

/// The first section of a `text` that has one of these `titles`, with its title.
fn section<'a>(text: &'a str, titles: &[&str]) -> Option<(&'a str, Vec<Line<'a>>)> {
    let mut lines = (1..).zip(text.lines());
    let title = |line: &'a str| line.split_whitespace().next().filter(|it| titles.contains(it));
    let title = lines.find_map(|(_, line)| title(line))?;
    let body = lines.take_while(|(_, line)| !line.starts_with('@'));
    let body = body.map(|(number, line)| (number, line.split('#').next().unwrap_or(line).trim()));
    Some((title, body.filter(|(_, line)| !line.is_empty()).collect()))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', ',']).filter(|word| !word.is_empty())
}

fn colours(text: &str, states: u32) -> HashMap<u8, [u8; 3]> {
    let mut colours = HashMap::new();
    for (_, line) in section(text, &["@COLORS"]).unwrap_or_default().1 {
        match words(line).map_while(|word| word.parse().ok()).collect::<Vec<u8>>()[..] {
            [r, g, b, to_r, to_g, to_b, ..] => {
                for state in 1..states {
                    let share = (state - 1) as f32 / (states - 2).max(1) as f32;
                    let between = |(from, to): (u8, u8)| {
                        (f32::from(from) * (1.0 - share) + f32::from(to) * share).round() as u8
                    };
                    colours.insert(state as u8, [(r, to_r), (g, to_g), (b, to_b)].map(between));
                }
            }
            [state, r, g, b, ..] => _ = colours.insert(state, [r, g, b]),
            _ => {}
        }
    }
    colours
}

fn names(text: &str) -> HashMap<u8, String> {
    let entry = |(_, line): Line<'_>| {
        let (state, name) = line.split_once([' ', '\t'])?;
        Some((state.parse().ok()?, name.trim().chars().take(60).collect()))
    };
    section(text, &["@NAMES"]).unwrap_or_default().1.into_iter().filter_map(entry).collect()
}

/// The name on the first line of a rule file.
pub fn name_in(text: &str) -> Option<&str> {
    text.trim_start().strip_prefix(MARK)?.lines().next()?.split_whitespace().next()
}

/// Whether a rule file says how cells change. One that does not only gives colours to another rule.
pub fn has_transitions(text: &str) -> bool {
    section(text, &["@TABLE", "@TREE"]).is_some()
}

/// The rule of a file, whose lines end in `\n` or `\r\n`.
pub(super) fn parse(text: &str) -> Result<Rule> {
    if text.len() > MOST_BYTES {
        bail!(Rule, "a rule file has at most {} MiB", MOST_BYTES >> 20);
    }
    // Saving a file again must not make it another rule.
    let text: String = text.trim().lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    let Some(name) = name_in(&text).filter(|name| !name.contains([':', '!', '$', '#'])) else {
        return Err(error_at(1, "a rule file starts with @RULE and a name, with no : ! $ or #"));
    };
    let make = || {
        let (states, diagram) = match section(&text, &["@TABLE", "@TREE"]) {
            Some(("@TABLE", lines)) => table::parse(&lines)?,
            Some((_, lines)) => tree::parse(&lines)?,
            None => bail!(Rule, "the rule file {name} has no @TABLE or @TREE, so it cannot be run"),
        };
        Ok(Definition {
            name: name.to_owned(),
            states,
            diagram: Some(diagram),
            colours: colours(&text, states),
            names: names(&text),
            ..Definition::default()
        })
    };
    Definition::of(&text, make).map(Rule::of_diagram)
}
