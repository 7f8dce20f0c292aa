//! Pattern files, snapshots and pictures, streamed in both directions.
//!
//! A `Reader` hands out a few runs of cells at a time, and an `Encoder` takes a few rows at a
//! time. Neither ever holds all the cells. A file that holds a tree is read and written as one.
//! docs/formats.md states the limits.

mod apgcode;
#[cfg(not(target_arch = "wasm32"))]
#[doc(hidden)]
pub mod atomic;
#[doc(hidden)]
pub mod builtin;
mod bundle;
mod canvas;
mod comments;
mod dblife;
mod detect;
mod lif;
mod macrocell;
mod mcell;
mod npy;
#[doc(hidden)]
mod occupancy;
mod pattern;
#[doc(hidden)]
pub mod picture;
mod plaintext;
mod rle;
#[doc(hidden)]
mod save;
#[doc(hidden)]
pub mod snapshot;
#[doc(hidden)]
mod source;
#[doc(hidden)]
mod strip;
mod symbols;
mod table;
mod text;

use std::{io::Write, path::Path};

pub use pattern::Pattern;

#[doc(hidden)]
pub use self::{
    apgcode::is_code as is_apgcode,
    occupancy::Occupancy,
    rle::fragment,
    save::{Contents, encode, encode_tree},
    source::Source,
    strip::Strip,
    text::generation as parse_generation,
};
use crate::{
    Cells, Error, ErrorKind, Rect, Result, Rule, Size,
    error::bail,
    rules::{Nearby, rule_of_text, split_surface},
    tree::Quadtree,
};

/// A format that teralife writes. In reading, the format is told from the content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Golly's extended RLE, `.rle`.
    Rle,
    /// Plaintext, `.cells`: two states, with the rule, surface and position in comments.
    Plaintext,
    /// Life 1.06, `.lif`: two states.
    Life106,
    /// Golly's macrocell, `.mc`.
    Macrocell,
    /// Our own snapshot, `.tlife`.
    Snapshot,
    /// A picture of the whole torus, `.png`. It cannot be read back.
    Png,
    /// NumPy's `.npy`: the whole torus as `uint8`, indexed `[y, x]`, with no generation.
    Npy,
}

#[doc(hidden)]
impl Format {
    pub const ALL: [(Self, &str, &str); 7] = [
        (Self::Rle, "rle", "RLE"),
        (Self::Snapshot, "tlife", "Snapshot"),
        (Self::Macrocell, "mc", "Macrocell"),
        (Self::Plaintext, "cells", "Plaintext"),
        (Self::Life106, "lif", "Life 1.06"),
        (Self::Npy, "npy", "NumPy"),
        (Self::Png, "png", "Picture"),
    ];

    /// The format that a file's name asks for, and whether it is to be gzipped.
    pub fn of_path(path: &Path) -> Result<(Self, bool)> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let plain = name.strip_suffix(".gz").unwrap_or(&name);
        let extension = plain.rsplit_once('.').map_or("", |parts| parts.1);
        let extension = if extension == "life" { "lif" } else { extension };
        match Self::ALL.iter().find(|known| known.1 == extension) {
            Some(&(format, ..))
                if plain == name || !matches!(format, Self::Png | Self::Snapshot) =>
            {
                Ok((format, plain != name))
            }
            _ => bail!(
                Argument,
                "cannot tell a format from the name {}: end it in .rle, .cells, .lif, .mc or .npy (each with .gz if you like), .tlife or .png",
                path.display()
            ),
        }
    }

    /// Whether a file in this format can hold a tree as such.
    pub fn holds_trees(self) -> bool {
        matches!(self, Self::Macrocell | Self::Snapshot)
    }

    /// Fails if this format lists dead cells too, and `bounds` has too many. A few gliders that are far
    /// apart would fill the disk with them.
    pub fn check_on_plane(self, bounds: Rect) -> Result<()> {
        let Rect { width, height, .. } = bounds;
        let extension = match self {
            Self::Npy if bounds.cells() > 1 << 32 => "npy",
            Self::Plaintext if bounds.cells() > 1 << 32 || width.max(height) > 1 << 20 => "cells",
            _ => return Ok(()),
        };
        bail!(
            Format,
            "the pattern spans {width}x{height} cells, too many for a .{extension} file: use .rle, .mc or .tlife"
        )
    }

    /// Fails if this format cannot hold the cells of `rule`.
    pub fn check(self, rule: Rule) -> Result<()> {
        if matches!(self, Self::Plaintext | Self::Life106) && rule.states() > 2 {
            bail!(
                Format,
                "a .cells or .lif file holds two states, and {rule} has {}: use .rle, .mc or .tlife",
                rule.states()
            );
        }
        Ok(())
    }
}

/// A pattern's name and comments. Whatever they say, they are only ever written as comments.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    pub name: Option<String>,
    pub comments: Vec<String>,
}

impl Notes {
    /// Writes `#N` and `#C` lines.
    fn write_tagged(&self, out: &mut Vec<u8>) -> std::io::Result<()> {
        self.name.iter().try_for_each(|name| writeln!(out, "#N {name}"))?;
        let mut lines = self.comments.iter().map(|comment| format!("#C {comment}"));
        lines.try_for_each(|line| writeln!(out, "{}", line.trim_end()))
    }
}

/// What a file says besides its cells.
#[derive(Clone, Debug, Default)]
struct Header {
    rule: Option<Rule>,
    /// What the file calls its rule, and why that cannot be had. Its definition may yet follow the cells.
    rule_name: String,
    missing_rule: Option<Error>,
    /// Where the rule is looked for, and a rule that its name is already known to mean.
    nearby: Nearby,
    known: Option<Rule>,
    /// The rule that the user gives in place of the file's. With one, the file may name a rule that
    /// teralife does not run.
    overriding: Option<Rule>,
    size: Option<Size>,
    generation: u64,
    seed: Option<u64>,
    notes: Notes,
    comment_bytes: usize,
    placement: Placement,
    /// Whether cells under a B0 rule are the true ones, not Golly's complement.
    has_true_cells: bool,
    /// Whether a rule of two states takes every other state for a colour of live cells, as in MCell.
    has_colours: bool,
    /// Whether teralife wrote the file, and its last line has not yet come.
    expects_end_comment: bool,
    /// What an apgcode says that its cells do.
    claim: Option<apgcode::Claim>,
    warnings: Vec<String>,
}

/// Where a reader's coordinates go on the torus.
#[derive(Clone, Copy, Debug, Default)]
enum Placement {
    /// The bounding box is centred.
    #[default]
    Centred,
    /// A box of this size, with its corner at (0, 0), is centred, if it holds the cells.
    Boxed(u64, u64),
    /// The cells are centred on a board of this size, as MCell does it.
    Board(u32, u32),
    /// The reader's (0, 0) goes to this position.
    At(i64, i64),
}

impl Header {
    /// Comments beyond this many bytes are dropped, with a warning.
    const MOST_COMMENTS: usize = 1 << 20;

    /// Adds a warning, unless it has been given.
    fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|given| given == warning) {
            self.warnings.push(warning.to_owned());
        }
    }

    /// Refuses a file for a `feature` that changes how its cells evolve, and that teralife lacks.
    /// A user who overrides the rule has asked to run the cells without it.
    fn refuse_unless_overridden(&mut self, feature: &str) -> Result<()> {
        let Some(overriding) = self.overriding else {
            let rule = self.rule.unwrap_or_default();
            bail!(
                Rule,
                "the file has {feature}, which is not supported: to do without it, override the rule with {rule}"
            );
        };
        self.warn(&format!("the file has {feature}, which is left out under {overriding}"));
        Ok(())
    }

    /// Takes a rule string. If its rule cannot be had, [`Self::check_rule`] fails later.
    fn set_rule(&mut self, text: &str, line: u64) -> Result<()> {
        let (name, size) = split_surface(text)?;
        let known = self.known.or(self.overriding).filter(|rule| rule.to_string() == name);
        (self.rule_name, self.size) = (name.to_owned(), size.or(self.size));
        let rule = match known.map_or_else(|| self.nearby.find(name), Ok) {
            Ok(rule) => rule,
            Err(error) => {
                // An error in a rule file has that file's own line.
                let is_placed = line == 0 || error.line().is_some();
                self.missing_rule = Some(if is_placed { error } else { error.at_line(line) });
                return Ok(());
            }
        };
        if let Some(earlier) = self.rule.replace(rule)
            && earlier != rule
            && self.overriding.is_none()
        {
            bail!(Rule, "the file gives two rules, {earlier} and {rule}: remove one");
        }
        Ok(())
    }

    /// Takes a rule file that stands in the pattern's own, if it is for the pattern's rule.
    fn set_embedded_rule(&mut self, text: &str) {
        use crate::life::rule_file::{has_transitions, name_in};
        if name_in(text) == Some(&self.rule_name) && has_transitions(text) {
            let rule = rule_of_text(text).map_err(|error| {
                Error::new(ErrorKind::Rule, format!("in the rule that follows the cells, {error}"))
            });
            (self.rule, self.missing_rule) = (rule.as_ref().ok().copied(), rule.err());
        }
    }

    /// Fails if the file names a rule that cannot be had, unless the user has given another.
    fn check_rule(&self) -> Result<()> {
        self.missing_rule.clone().filter(|_| self.overriding.is_none()).map_or(Ok(()), Err)
    }

    fn set_name(&mut self, name: &str) {
        match self.notes.name {
            None if !name.trim().is_empty() => self.notes.name = Some(name.trim().to_owned()),
            _ => self.keep_comment(name),
        }
    }

    /// Keeps a comment, or takes it as the name if it is written as one.
    fn add_comment(&mut self, text: &str) {
        match text.trim_start().strip_prefix("Name:") {
            Some(name) if self.comment_bytes == 0 && self.notes.name.is_none() => {
                self.notes.name = Some(name.trim().to_owned()).filter(|name| !name.is_empty());
                self.comment_bytes = 1;
            }
            _ => self.keep_comment(text),
        }
    }

    fn keep_comment(&mut self, text: &str) {
        self.comment_bytes = self.comment_bytes.saturating_add(text.len() + 1);
        if self.comment_bytes <= Self::MOST_COMMENTS {
            self.notes.comments.push(text.strip_prefix(' ').unwrap_or(text).trim_end().to_owned());
        } else {
            self.warn("comments beyond the first megabyte are dropped");
        }
    }
}

/// The error for something malformed at a `line` of a text.
fn error_at(line: u64, why: impl Into<String>) -> Error {
    Error::new(ErrorKind::Format, why).at_line(line)
}

/// The error for a text in which another pattern starts at `line`.
fn second_pattern(line: u64) -> Error {
    error_at(line, "the text holds more than one pattern: give one at a time")
}

/// Adjacent cells of one row that are in the same state, which is not 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Run {
    x: i64,
    y: i64,
    length: u32,
    state: u8,
}

/// Up to 64 cells of one row, the first in the lowest bit. Those that are set have state 1, and there is one.
#[derive(Clone, Copy)]
struct Word {
    x: i64,
    y: i64,
    bits: u64,
}

/// The cells that a reader has read, and that its caller has not yet taken.
#[derive(Default)]
struct Batch {
    runs: Vec<Run>,
    words: Vec<Word>,
    /// Whole rows, with the place of their top-left cell.
    slab: Option<(i64, i64, Cells)>,
    /// The highest state so far, and the line on which it first stood.
    highest: (u8, u64),
}

impl Batch {
    /// Adds a cell that is not dead. It extends the last run if it can.
    #[inline]
    fn add_cell(&mut self, x: i64, y: i64, state: u8) {
        if let Some(last) = self.runs.last_mut()
            && (last.x + i64::from(last.length), last.y, last.state) == (x, y, state)
        {
            last.length += 1;
        } else {
            self.runs.push(Run { x, y, length: 1, state });
        }
    }

    /// Remembers the line of the highest state, for the message if the rule lacks that state.
    fn note_state(&mut self, state: u8, line: u64) {
        if state > self.highest.0 {
            self.highest = (state, line);
        }
    }
}

trait Reader: Send {
    /// Reads a small piece of the file, such as a line, and adds its cells to `batch`. Returns
    /// whether there may be more.
    fn read_next(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool>;

    /// The number of such pieces that can be read in a short time.
    fn pieces_per_batch(&self) -> usize {
        4096
    }

    /// Reads until `batch` is full, or for a short time. Returns whether there may be more.
    fn read(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        for _ in 0..self.pieces_per_batch() {
            if !self.read_next(header, batch)? {
                return Ok(false);
            }
            if batch.runs.len() + batch.words.len() >= 4096 || batch.slab.is_some() {
                break;
            }
        }
        Ok(true)
    }

    /// The cells of a file that holds a tree, once it has been read to its end. None of them were added
    /// to a batch.
    fn take_tree(&mut self) -> Option<Quadtree> {
        None
    }
}

/// Writes the rows of a rectangle, which it is given from the top down. Any row that it is not
/// given is empty.
trait Encoder: Send {
    fn rows(&mut self, strip: &Strip, out: &mut Vec<u8>) -> Result<()>;
    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()>;
}
