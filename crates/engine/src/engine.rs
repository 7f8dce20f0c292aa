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

use crate::{Patch, Request, Resolution, Tally};
use teralife_core::{
    Cells, Result, Rule, Size, Soup,
    life::{Area, Blend, WordSum},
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
pub type Task<'a> = Pin<Box<dyn Answer<()> + 'a>>;

pub fn ready<T: Send + 'static>(result: Result<T>) -> Pending<T> {
    Box::pin(std::future::ready(result))
}

/// What computes the generations. All give the same cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EngineKind {
    /// The fastest available: a hardware GPU if the torus fits on one, otherwise the CPU. On the
    /// plane, it changes between them as the pattern does.
    #[default]
    Auto,
    /// Compute shaders, on a software adapter if there is no other.
    Gpu,
    /// SIMD on all the processor's cores.
    Cpu,
    /// One byte for each cell, plain and slow: the definition of right.
    Reference,
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::Reference => "reference",
        })
    }
}

/// What an engine is, and what it runs on.
#[derive(Clone, Debug)]
pub struct Description {
    pub kind: EngineKind,
    pub adapter: Option<String>,
    /// For people, such as `cpu (AVX2)`.
    pub text: String,
    /// Whether a profile's times come from the device's own clock.
    pub has_timestamps: bool,
}

impl Description {
    /// That of an engine on the host.
    pub fn of(kind: EngineKind, text: String) -> Self {
        Self { kind, adapter: None, text, has_timestamps: false }
    }
}

/// Names one state of one torus's cells. No two states share one, even in different engines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(u64);

impl Revision {
    pub fn new() -> Self {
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

impl Slice {
    /// So many `generations` of a torus of `size`, which the host has already done.
    pub fn done(generations: u64, size: Size, tallies: Vec<Tally>) -> Self {
        let work = generations.saturating_mul(size.cells());
        Self { generations, work, finished: ready(Ok(tallies)) }
    }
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

/// A torus of cells, or the plane. Areas lie within it, and cells have its rule's number of planes.
pub trait Engine: Any + MaybeSend {
    fn describe(&self) -> Description;

    /// Differs whenever the cells, or their colours, may.
    fn revision(&self) -> Revision;

    /// Fails once the device or a worker has been lost, and the cells with it.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Changes to a rule with the same number of states.
    fn set_rule(&mut self, rule: Rule) -> Result<()>;

    fn fill(&mut self, area: Area, soup: Soup) -> Result<()>;

    fn write(&mut self, corner: (u32, u32), cells: &Cells, blend: Blend) -> Result<()>;

    fn read(&mut self, area: Area) -> Pending<Cells>;

    /// Starts a slice of work. After an error, the cells are as they were or else every later call
    /// fails.
    fn advance(&mut self, request: Request) -> Result<Slice>;

    /// The number of cells in each state in some `rows`. The entry for state 0 means nothing.
    fn count(&mut self, rows: Range<u32>) -> Pending<Vec<u64>>;

    /// The counts of the texels of `area`, whose left and right edges are those of texels or of
    /// the torus. A texel that is in no patch is empty.
    fn density(&mut self, area: Area, resolution: Resolution) -> Pending<Vec<Patch>> {
        let x = area.x - area.x % 32;
        let cells = self.read(Area { x, width: area.columns().end - x, ..area });
        Box::pin(async move {
            let mut patch = Patch::over(area, resolution)?;
            patch.add(resolution, (x, area.y), &cells.await?);
            Ok(vec![patch])
        })
    }

    /// Whether every cell of `area` is dead.
    fn is_empty(&mut self, area: Area) -> Pending<bool> {
        let cells = self.read(area);
        Box::pin(async { Ok(cells.await?.is_empty()) })
    }

    fn word_sum(&mut self) -> Pending<WordSum>;

    /// Resolves when everything asked for so far is done.
    fn finished(&mut self) -> Pending<()> {
        ready(Ok(()))
    }

    /// Areas outside which every cell is dead, as [`Occupancy`](crate::format::Occupancy) orders
    /// them. An engine that would have to look at the cells gives none.
    fn live_areas(&self) -> Option<Vec<Area>> {
        None
    }

    /// On the plane, the cells that have memory, dead ones included.
    fn held_cells(&self) -> Option<u64> {
        None
    }

    /// Whether [`Self::advance`] can take `request`, whatever its work. If not, [`Self::prepare`]
    /// must come first.
    fn is_ready(&self, _request: Request) -> bool {
        true
    }

    /// Does all that `request` has to wait for. A GPU has its driver checked, and may change its
    /// kernel. The plane gives its cells room to spread, on the processor that suits them.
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

    /// Whether the cells are spread over the ranks of a cluster.
    fn is_spread(&self) -> bool {
        false
    }

    /// If they are, [the pieces](crate::format::snapshot::bands) that the ranks make of their rows.
    fn snapshot_pieces(&mut self) -> Option<Box<dyn std::io::BufRead + '_>> {
        None
    }

    /// The rows at which the storage is cut, where mistakes are likeliest.
    fn seams(&self) -> Vec<u32> {
        Vec::new()
    }

    /// Whether its way of stepping is only a guess, which [`Self::tune`] might improve on.
    fn is_untuned(&self) -> bool {
        false
    }

    /// Measures its ways of stepping, and changes to the fastest. The cells stay as they are, but
    /// an earlier picture of them must not be drawn once this is done.
    fn tune(&mut self) -> Task<'_> {
        ready(Ok(()))
    }
}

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
