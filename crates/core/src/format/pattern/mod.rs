//! A pattern file that has been checked and measured, and can be streamed onto a torus.

mod measure;
mod stream;

use std::{fmt, str::FromStr, sync::Arc};

use super::{Header, Notes, Source, builtin, detect::Kind};
use crate::{Error, Rect, Result, Rule, Size, error::bail, tree::Quadtree};

/// A pattern or a snapshot in any format that teralife reads, checked and measured.
///
/// The format is told from the content: RLE, a picture in two symbols such as plaintext, a matrix
/// of 0 and 1, Life 1.05, Life 1.06, dblife, macrocell, MCell, an apgcode, a NumPy array or a
/// `.tlife` snapshot, each also gzipped or in a zip archive. The cells stay in the file until `Universe::load` streams
/// them onto a torus, unless it holds a tree.
#[derive(Clone)]
pub struct Pattern {
    source: Source,
    kind: Kind,
    header: Header,
    /// The bounds of the cells, in the reader's coordinates.
    extent: Option<Rect>,
    /// Adding this turns the reader's coordinates into Golly's.
    shift: [i64; 2],
    /// The number of cells in each state, as the file has them.
    counts: Vec<u128>,
    /// The cells, if the file has them as a tree. Its coordinates are the reader's.
    tree: Option<Arc<Quadtree>>,
}

impl Pattern {
    /// What the pattern runs on under `rule` when no size is given, in every front end.
    ///
    /// That is the surface that its file names, or else [the plane](Size::PLANE). A rule of more than
    /// two states that would fill the plane gets the torus of [`Self::on_torus`].
    pub fn default_size(&self, rule: Rule) -> Size {
        match self.size() {
            Some(named) => named,
            None if rule.check_runs_on(Size::PLANE).is_err() => self.default_torus(),
            None => Size::PLANE,
        }
    }

    /// Reads the file at `path`.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self> {
        Self::read_now(Source::file(path.as_ref())?, None)
    }

    /// Reads the file at `path`, to be run under `rule`. The file may then have that rule's states
    /// without naming it, as an array does, or name a rule that teralife does not run.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn open_under(path: impl AsRef<std::path::Path>, rule: Rule) -> Result<Self> {
        Self::read_now(Source::file(path.as_ref())?, Some(rule))
    }

    /// [`Self::open_under`] if there is a `rule`, and otherwise [`Self::open`]. Dropping the future
    /// cancels it.
    #[cfg(not(target_arch = "wasm32"))]
    pub async fn open_async(path: impl AsRef<std::path::Path>, rule: Option<Rule>) -> Result<Self> {
        Self::read(Source::file(path.as_ref())?, rule, &Default::default()).await
    }

    /// Reads a file's content.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Self::read_now(Source::bytes(bytes, None), None)
    }

    /// Reads a file's content, to be run under `rule`, as `open_under` reads a file.
    pub fn from_bytes_under(bytes: impl Into<Vec<u8>>, rule: Rule) -> Result<Self> {
        Self::read_now(Source::bytes(bytes, None), Some(rule))
    }

    /// One of the patterns that `teralife patterns` lists, such as `"glider"`.
    pub fn builtin(name: &str) -> Result<Self> {
        match builtin::find(name) {
            Some(found) => found.rle().parse(),
            None => bail!(Argument, "there is no built-in pattern called {name:?}"),
        }
    }

    /// The rule that the file names, if only in a comment.
    pub fn rule(&self) -> Option<Rule> {
        self.header.rule
    }

    /// The surface that the file names, or [`Size::PLANE`] for a snapshot of the plane.
    pub fn size(&self) -> Option<Size> {
        self.header.size
    }

    /// The generation that the file names, or 0.
    pub fn generation(&self) -> u64 {
        self.header.generation
    }

    /// The smallest rectangle that holds the cells, in Golly's coordinates; `None` if there are none.
    pub fn bounds(&self) -> Option<Rect> {
        self.extent.map(|rect| rect.moved(self.shift))
    }

    /// The name that the file gives.
    pub fn name(&self) -> Option<&str> {
        self.header.notes.name.as_deref()
    }

    /// The file's comments, a line each.
    pub fn comments(&self) -> impl Iterator<Item = &str> {
        self.header.notes.comments.iter().map(String::as_str)
    }

    /// What loading the pattern under `rule` drops or converts, to be shown to the user.
    pub fn warnings(&self, rule: Rule) -> Vec<String> {
        let mut warnings = self.conversion_warnings(rule);
        if self.size().is_some_and(|size| self.is_complemented(size)) {
            warnings.push("Golly stores the complement of a B0 rule's cells, so the file's live cells are the dead ones".into());
        }
        warnings
    }

    /// The same pattern, naming a torus: its own, or else one with each side the larger of 4096
    /// and twice the pattern's. This is what `--surface torus` does.
    #[must_use]
    pub fn on_torus(&self) -> Self {
        let mut pattern = self.clone();
        pattern.header.size = Some(self.default_torus());
        pattern
    }
}

#[doc(hidden)]
impl Pattern {
    /// The same cells, with the top-left corner of their bounds at (`x`, `y`).
    pub fn moved_to(&self, x: i64, y: i64) -> Self {
        let shift = self
            .extent
            .map_or([0, 0], |extent| [x.saturating_sub(extent.x), y.saturating_sub(extent.y)]);
        Self { shift, ..self.clone() }
    }

    /// Whether the file's states above 0 are all just alive.
    fn has_only_colours(&self) -> bool {
        let Header { has_colours, rule, .. } = self.header;
        has_colours && rule.unwrap_or_default().states() == 2
    }

    /// The state under `rule` of a cell that the file gives the state `written`.
    fn state_under(&self, rule: Rule, written: u8) -> u8 {
        if self.has_only_colours() {
            written.min(1)
        } else {
            rule.adopt(self.rule().unwrap_or_default(), written)
        }
    }

    /// The state under `rule` of each state that the file may have.
    pub fn states_under(&self, rule: Rule) -> Vec<u8> {
        (0..=255).map(|written| self.state_under(rule, written)).collect()
    }

    /// The cells if the file has them as a tree, and how far they have been moved from there.
    pub fn tree(&self) -> Option<(&Quadtree, [i64; 2])> {
        Some((self.tree.as_deref()?, self.shift))
    }

    /// The warnings that still apply when the cells are only pasted or identified.
    pub fn conversion_warnings(&self, rule: Rule) -> Vec<String> {
        let mut warnings = self.header.warnings.clone();
        warnings.extend(rule.loss(self.rule().unwrap_or_default(), &self.counts));
        warnings
    }

    pub fn notes(&self) -> &Notes {
        &self.header.notes
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn seed(&self) -> Option<u64> {
        self.header.seed
    }

    pub fn is_snapshot(&self) -> bool {
        matches!(self.kind, Kind::Snapshot)
    }

    /// Whether, in a world of this `size`, the file lists the dead cells and all others are alive.
    pub fn is_complemented(&self, size: Size) -> bool {
        !self.header.has_true_cells
            && self.rule().is_some_and(|rule| rule.has_live_background(size, self.generation()))
    }

    /// A torus with the sides of the file's surface, or else one with each side the larger of 4096 and twice the pattern's.
    pub fn default_torus(&self) -> Size {
        let side = |side: u64| side.saturating_mul(2).clamp(4096, Size::MAX_SIDE.into()) as u32;
        let around = |rect: Rect| Size::of(side(rect.width), side(rect.height));
        let named = self.size().filter(|size| !size.is_endless());
        let named = named.map(|size| Size::of(size.width(), size.height()));
        named.or(self.extent.map(around)).unwrap_or(Size::DEFAULT)
    }

    /// The number of cells that are not dead, as the file has them.
    pub fn population(&self) -> u128 {
        self.counts[1..].iter().sum()
    }

    /// Fails unless the cells, in the states of `rule`, can be put on a surface of `size`. A tree is
    /// taken to stay one.
    pub fn check_fits(&self, size: Size, rule: Rule) -> Result<()> {
        self.check_fits_as(size, rule, self.tree.is_some())
    }

    /// The same, for an engine that keeps a tree or not, as `is_tree` says.
    pub fn check_fits_as(&self, size: Size, rule: Rule, is_tree: bool) -> Result<()> {
        let check = || {
            let check_rect = if is_tree { Size::check_reaches } else { Size::check_holds };
            self.bounds().map_or(Ok(()), |rect| check_rect(&size, rect, "pattern"))?;
            if !size.is_endless() {
                return Ok(());
            }
            let has_live_space =
                |own| self.rule().is_some_and(|it| it.has_live_background(own, self.generation()));
            if self.header.has_true_cells && self.size().is_some_and(has_live_space) {
                bail!(
                    Rule,
                    "the file is for a rule with B0, and its empty space is alive: run it on its own surface"
                );
            }
            // Cells that lie far apart take a tile each. A square of 512 × 512 is larger than one.
            let tiles = |tree: &Arc<Quadtree>| tree.occupied_squares(9);
            let in_tiles = || {
                self.tree
                    .as_ref()
                    .map_or(0, tiles)
                    .saturating_mul(Rect::new(0, 0, 1, 1).cells_in_tiles().into())
            };
            let cells = if is_tree { 0 } else { self.population().max(in_tiles()) };
            rule.check_plane_memory("the pattern", cells.try_into().unwrap_or(u64::MAX))
        };
        check().map_err(|error| error.in_file(self.source.name.as_deref()))
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::from_bytes(text)
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pattern")
            .field("name", &self.name())
            .field("rule", &self.rule())
            .field("bounds", &self.bounds())
            .finish_non_exhaustive()
    }
}
