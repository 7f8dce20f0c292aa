//! The interface of every engine.
//!
//! No call here waits for a device. Commands take effect in order, and a question returns a
//! [`Pending`] answer about the cells as they were when it was asked.

use std::{
    any::Any,
    fmt,
    ops::Range,
    pin::Pin,
    sync::atomic::{AtomicU64, Ordering},
};

use crate::{Patch, Request, Resolution, Sampling, Tally};
use teralife_core::{
    Cells, Rect, Result, Rule, Size, Soup,
    life::{Area, Blend, WordSum},
    tree::Quadtree,
};

/// `Send` wherever there are threads. A browser's objects are not.
#[cfg(not(target_arch = "wasm32"))]
pub trait MaybeSend: Send {}
#[cfg(not(target_arch = "wasm32"))]
impl<T: Send> MaybeSend for T {}
/// `Send` wherever there are threads. A browser's objects are not.
#[cfg(target_arch = "wasm32")]
pub trait MaybeSend {}
#[cfg(target_arch = "wasm32")]
impl<T> MaybeSend for T {}

/// A future that is `Send` wherever there are threads.
pub trait Answer<T>: Future<Output = Result<T>> + MaybeSend {}
impl<T, F: Future<Output = Result<T>> + MaybeSend> Answer<T> for F {}

/// An answer on its way. It does not borrow the engine.
pub type Pending<T> = Pin<Box<dyn Answer<T>>>;

/// Work that has the engine to itself until it is done.
pub type Borrowing<'a, T> = Pin<Box<dyn Answer<T> + 'a>>;
pub type Task<'a> = Borrowing<'a, ()>;

pub fn ready<T: Send + 'static>(result: Result<T>) -> Pending<T> {
    Box::pin(std::future::ready(result))
}

/// What computes the generations. All give the same cells.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize,
)]
#[non_exhaustive]
pub enum EngineKind {
    /// The fastest available: a hardware GPU if the torus fits on one, otherwise the CPU. On the
    /// plane, it changes between them and HashLife as the pattern does.
    #[default]
    Auto,
    /// Compute shaders, on a software adapter if there is no other.
    Gpu,
    /// SIMD on all the processor's cores.
    Cpu,
    /// One byte for each cell, plain and slow: the definition of right.
    Reference,
    /// A quadtree that remembers the future of each part, for regular patterns on the plane.
    HashLife,
}

#[doc(hidden)]
impl EngineKind {
    /// All the cells that it can hold of a world of this `size`.
    pub fn reach(self, size: Size) -> Rect {
        if self == Self::HashLife { size.reach() } else { size.grid_reach() }
    }

    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::Auto, Self::Gpu, Self::Cpu, Self::Reference, Self::HashLife];
        all.into_iter().find(|kind| kind.to_string() == name)
    }
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::Reference => "reference",
            Self::HashLife => "hashlife",
        })
    }
}

/// What an engine is, and what it runs on.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Description {
    pub kind: EngineKind,
    pub adapter: Option<String>,
    /// For people, such as `cpu (AVX2)`.
    pub text: String,
    /// Whether a profile's times come from the device's own clock.
    pub has_timestamps: bool,
    /// Whether the cells are spread over the ranks of a cluster.
    pub is_on_ranks: bool,
}

impl Description {
    /// That of an engine on the host.
    pub fn of(kind: EngineKind, text: String) -> Self {
        Self { kind, adapter: None, text, has_timestamps: false, is_on_ranks: false }
    }
}

/// The time before tuning where that takes long: on ranks, and on a software adapter, which compiles slowly.
pub const SLOW_TO_TUNE: std::time::Duration = std::time::Duration::from_secs(30);

/// Names one state of one torus's cells. No two states share one, even in different engines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(u64);

impl Revision {
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// What one call of [`Engine::advance`] started.
pub struct Slice {
    /// Generations that it completes; 0 for the early parts of a long pass.
    pub generations: u64,
    /// Cell updates, counting skipped ones.
    pub work: u64,
    /// Resolves when it is done, with the tallies of its passes that counted, in order.
    pub finished: Pending<Vec<Tally>>,
}

/// Whether a tile must be stepped, by what happened to it and its neighbours in the last pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flag {
    /// Empty before and after.
    Empty = 0,
    /// The same before and after.
    Settled = 1,
    /// Different, or edited since.
    Changed = 2,
}

impl Flag {
    /// The lowest flag that wakes a tile and its neighbours for a pass. A settled neighbourhood
    /// stays as it is only under a pass just like the last; an empty one, under any rule but B0.
    pub fn waking(rule: Rule, generations: u32, last: Option<(Rule, u32)>) -> Self {
        if !rule.is_deterministic() {
            return Self::Empty;
        }
        match (last == Some((rule, generations)), rule.fills_empty_space()) {
            (true, _) => Self::Changed,
            (false, false) => Self::Settled,
            (false, true) => Self::Empty,
        }
    }
}

/// The cells of one world, and the means to advance them.
///
/// Coordinates are Golly's, with (0, 0) in the middle. Every rectangle lies within the world's edges,
/// because `Universe` has cut it at them. All [`Cells`] have the rule's number of bit planes.
pub trait Engine: Any + MaybeSend {
    fn describe(&self) -> Description;

    /// Differs whenever the cells, or their colours, may.
    fn revision(&self) -> Revision;

    /// Changes to a rule with the same number of states.
    fn set_rule(&mut self, rule: Rule) -> Result<()>;

    /// Replaces the cells of `rect` with those of a soup.
    fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()>;

    /// Blends in `cells`, with their top-left one at `corner`.
    fn write(&mut self, corner: [i64; 2], cells: &Cells, blend: Blend) -> Result<()>;

    fn read(&mut self, rect: Rect) -> Pending<Cells>;

    /// The number of cells in each state in `rows`, a rectangle that is as wide as the world. The
    /// entry for state 0 means nothing. A tree counts all its cells, whatever the rows.
    fn count(&mut self, rows: Rect) -> Pending<Vec<u128>>;

    /// The sum from which the checksum is made.
    fn word_sum(&mut self) -> Pending<WordSum>;

    /// Starts a slice of work. After an error, the cells are as they were or else every later call
    /// fails.
    fn advance(&mut self, request: Request) -> Result<Slice>;

    /// What it can do besides if it keeps its cells in rows and columns, as a tree does not.
    fn grid(&mut self) -> Option<&mut dyn Grid>;

    /// What it can do besides if it keeps its cells in a tree.
    fn tree(&mut self) -> Option<&mut dyn Tree> {
        None
    }

    /// Moves its cells to a tree, if it has one of its own besides its grid.
    fn become_tree(&mut self) -> Result<()> {
        Ok(())
    }

    /// Where its work is done.
    fn device(&mut self) -> &mut dyn Device {
        // A box of nothing allocates nothing.
        Box::leak(Box::new(ThisThread))
    }
}

/// An engine that keeps its cells in rows and columns. Areas are counted from the top-left cell.
pub trait Grid: Engine {
    fn size(&self) -> Size;

    /// The counts of the texels of `area`, whose left and right edges are those of texels or of
    /// the world. A texel that is in no patch is empty.
    fn density(&mut self, area: Area, resolution: Resolution) -> Pending<Vec<Patch>> {
        let x = area.x - area.x % 32;
        let cells =
            self.read(self.size().rect_of(Area { x, width: area.columns().end - x, ..area }));
        Box::pin(async move {
            let mut patch = Patch::over(area, resolution)?;
            patch.add(resolution, (x, area.y), &cells.await?);
            Ok(vec![patch])
        })
    }

    /// Like [`Self::density`], but each texel has two counts: of its occupied cells, and of those
    /// that are [changing](teralife_core::glow) under `rule`, which is the engine's own.
    fn activity(&mut self, area: Area, level: u32, rule: Rule) -> Pending<Vec<Patch>>;

    /// Whether every cell of `area` is dead.
    fn is_empty(&mut self, area: Area) -> Pending<bool> {
        let cells = self.read(self.size().rect_of(area));
        Box::pin(async { Ok(cells.await?.is_empty()) })
    }

    /// Areas outside which every cell is dead, in the order that `Occupancy` needs. An engine that
    /// would have to look at the cells gives `None`.
    fn live_areas(&mut self) -> Pending<Option<Vec<Area>>> {
        ready(Ok(None))
    }

    /// About how long each of the next generations will take, if it is the CPU's tiles for the plane.
    fn tile_seconds(&self) -> Option<f64> {
        None
    }

    /// The most cells that take memory, dead ones included.
    fn held_cells(&self) -> u64 {
        self.size().cells()
    }

    /// The rows at which its storage is cut into parts. `verify` looks there, as mistakes are likeliest.
    fn boundaries(&self) -> Vec<u32> {
        Vec::new()
    }
}

/// An engine that keeps the plane in a quadtree.
pub trait Tree: Engine {
    /// The present cells. If they are elsewhere, this fetches a copy.
    fn cells(&mut self) -> Borrowing<'_, &Quadtree>;

    /// The smallest rectangle that holds the cells.
    fn bounds(&mut self) -> Pending<Option<Rect>>;

    /// The counts of each sample of a picture, row by row.
    fn sample(&mut self, sampling: Sampling) -> Pending<Vec<u32>>;

    /// Adds the cells of another tree; see [`Quadtree::graft`].
    fn graft(&mut self, other: &Quadtree, shift: [i64; 2], states: &[u8]) -> Pending<()>;

    /// The generations of the longest step that it would take now.
    fn longest_step(&self) -> u64;

    /// About how many bytes the nodes of its cells would take in a file. It may be a little out of date.
    fn stored_bytes(&mut self) -> u64;
}

/// What does an engine's work: a GPU, some workers, or the calling thread. The defaults are those
/// of the calling thread, which has done its work when a call returns.
pub trait Device {
    /// Fails once the GPU or a worker has been lost, and the cells with it.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Resolves when everything asked for so far is done.
    fn finished(&mut self) -> Pending<()> {
        ready(Ok(()))
    }

    /// Whether [`Engine::advance`] can take `request`, whatever its work. If not, [`Self::prepare`]
    /// must come first.
    fn is_ready(&self, _request: Request) -> bool {
        true
    }

    /// Does all that `request` has to wait for. A GPU has its driver checked, and may change its kernel.
    ///
    /// An error of the kind `Adapter` means that no kernel is right. The cells can still be read.
    fn prepare(&mut self, _request: Request) -> Task<'_> {
        ready(Ok(()))
    }

    /// The most work to ask for in a slice of at most `most` generations, however quick the earlier
    /// slices were.
    fn most_work(&self, _most: u64) -> u64 {
        u64::MAX
    }

    /// Whether its kernel is only a guess, which [`Self::tune`] might improve on.
    fn is_untuned(&self) -> bool {
        false
    }

    /// The time spent stepping after which [`Self::tune`] is worth its delay.
    fn time_before_tuning(&self) -> std::time::Duration {
        SLOW_TO_TUNE
    }

    /// Measures its kernels, and changes to the fastest. The cells stay as they are, but an earlier
    /// picture of them must not be drawn once this is done.
    fn tune(&mut self) -> Task<'_> {
        ready(Ok(()))
    }
}

struct ThisThread;

impl Device for ThisThread {}

/// `total` things dealt into `parts` runs that differ in length by at most one.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    pub total: u32,
    pub parts: u32,
}

impl Split {
    /// The fewest runs of at most `longest` each.
    pub fn at_most(total: u32, longest: u32) -> Self {
        Self { total, parts: total.div_ceil(longest) }
    }

    pub fn part(&self, index: u32) -> Range<u32> {
        let start =
            |index: u32| index * (self.total / self.parts) + index.min(self.total % self.parts);
        start(index)..start(index + 1)
    }

    /// The index of the run that holds `item`.
    pub fn part_of(&self, item: u32) -> u32 {
        let (length, longer) = (self.total / self.parts, self.total % self.parts);
        if item < longer * (length + 1) { item / (length + 1) } else { (item - longer) / length }
    }

    /// The runs that meet `items`, which is not empty.
    pub fn parts_of(&self, items: Range<u32>) -> Range<u32> {
        self.part_of(items.start)..self.part_of(items.end - 1) + 1
    }
}
