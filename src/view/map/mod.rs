//! A map has a colour for each texel of a [`Window`], which shows how many of its cells are alive.
//!
//! The cells are counted in slices, so that even a map of billions of cells never holds up a frame.
//! Cells on a GPU are counted and coloured there, and those of any other engine on the host.

mod device;
mod host;

use std::sync::Arc;

use device::DeviceMap;
use host::HostMap;

use super::Window;
use crate::{
    Cells, Result, Rule, Universe,
    engine::{Patch, Pending, Revision, gpu::Gpu},
    life::Area,
    palette::Palette,
    universe::Chart,
};

/// What a map's colours show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Colouring {
    State,
    Age,
    /// Changing cells [glow](teralife_core::glow). It needs texels of more than one cell.
    Activity,
}

/// How the user wants the cells coloured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Style {
    pub palette: Palette,
    pub ages: bool,
    /// Whether activity is shown in place of states or ages where a pixel covers several cells.
    pub activity: bool,
}

impl Style {
    /// The colouring of a view with so many cells along a pixel. Up to two, the shapes still show.
    pub fn colouring(&self, rule: Rule, cells_per_pixel: f64) -> Colouring {
        // Looking ahead costs too much under a stepwise rule.
        match (self.activity && !rule.is_stepwise() && cells_per_pixel > 2.0, self.ages) {
            (true, _) => Colouring::Activity,
            (false, true) => Colouring::Age,
            (false, false) => Colouring::State,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct MapSpec {
    /// The window lies on the grid of this chart.
    pub chart: Chart,
    pub window: Window,
    pub palette: Palette,
    pub colouring: Colouring,
    pub rule: Rule,
    /// Whether the dead cells are the ones to show, since B0 has brought empty space to life.
    pub is_inverted: bool,
    pub revision: Revision,
    pub generation: u64,
}

/// The window of a map whose ages are continued, and the generations since it was made.
type PreviousAges = Option<(Window, u32)>;

impl MapSpec {
    /// Returns `None` if this map cannot continue the ages of the `previous` one.
    fn previous_ages(&self, previous: Option<Self>) -> PreviousAges {
        let old = previous.filter(|old| old.colouring == Colouring::Age)?;
        (old.chart == self.chart && old.window.has_same_grid(&self.window)).then_some(())?;
        let generations = self.generation.checked_sub(old.generation)?;
        Some((old.window, generations.min(0xFFFF) as u32))
    }
}

/// A packed colour for each texel, row by row.
#[derive(Clone)]
pub(crate) enum Colours {
    Device(wgpu::Buffer),
    Host(Arc<Vec<u32>>),
}

/// A finished map, ready to draw.
#[derive(Clone)]
pub(crate) struct ShadedMap {
    pub spec: MapSpec,
    pub colours: Colours,
}

/// The result of one slice of counting. It is empty on a GPU, where the counts stay.
#[derive(Default)]
pub(crate) struct MapCounts {
    patches: Vec<Patch>,
    /// When a texel is a single cell, the cells are read instead of counted.
    cells: Vec<(Area, Cells)>,
}

enum Counts {
    Device(Box<DeviceMap>),
    Host(HostMap),
}

/// How much work a slice of a [`Scan`] is, and the result to add once it has finished.
pub(crate) type Slice<Part> = (u64, Pending<Part>);

/// A view that is added up from slices of rows.
pub(crate) trait Scan {
    type Part;
    /// Starts counting about `work` more cells.
    fn count(&mut self, universe: &mut Universe, work: u64) -> Result<Slice<Self::Part>>;
    fn has_rows_left(&self) -> bool;
    fn add(&mut self, part: &Self::Part);
}

pub(crate) struct Map {
    counts: Counts,
    /// The map that is being counted, and its next row.
    pub spec: MapSpec,
    next_row: u32,
    /// The map that was last coloured.
    shaded: Option<MapSpec>,
}

impl Map {
    /// Starts a map. The cells are on `gpu`, or on the host if that is `None`.
    pub fn new(gpu: Option<&Arc<Gpu>>, spec: MapSpec) -> Result<Self> {
        let counts = match gpu {
            Some(gpu) => Counts::Device(Box::new(DeviceMap::new(gpu))),
            None => Counts::Host(HostMap::default()),
        };
        let mut map = Self { counts, spec, next_row: 0, shaded: None };
        map.restart(spec)?;
        Ok(map)
    }

    /// Starts counting again. The ages are kept.
    pub fn restart(&mut self, spec: MapSpec) -> Result<()> {
        self.spec = spec;
        self.next_row = 0;
        match &mut self.counts {
            Counts::Device(map) => map.clear(spec),
            Counts::Host(map) => map.clear(spec),
        }
    }

    /// A map on the device can be coloured as soon as its last slice has been submitted.
    pub fn is_on_device(&self) -> bool {
        matches!(self.counts, Counts::Device(_))
    }

    pub async fn shade(&mut self) -> Result<ShadedMap> {
        let spec = self.spec;
        let previous = spec.previous_ages(self.shaded);
        let colours = match &mut self.counts {
            Counts::Device(map) => Colours::Device(map.shade(spec, previous)?),
            Counts::Host(map) => Colours::Host(Arc::new(map.shade(spec, previous).await?)),
        };
        self.shaded = Some(spec);
        Ok(ShadedMap { spec, colours })
    }

    /// Returns the area around all texels that show cells. The map must be counted, and cover the torus.
    pub async fn occupied(&self) -> Result<Option<Area>> {
        let window = self.spec.window;
        let counts = match &self.counts {
            Counts::Device(map) => map.download(window).await?,
            Counts::Host(map) => map.counts.clone(),
        };
        let per_texel = counts.len() / window.texels() as usize;
        let area = |index: u32| {
            let (column, row) = (index % window.size[0], index / window.size[0]);
            let (x, width) = window.cells(0, column..column + 1);
            let (y, height) = window.cells(1, row..row + 1);
            Area { x, y, width, height }
        };
        let is_shown = |(area, counts): &(Area, &[u32])| match self.spec.is_inverted {
            true => u64::from(counts[0]) < area.cells(),
            false => counts.iter().any(|&count| count > 0),
        };
        let texels = (0..window.texels()).map(area).zip(counts.chunks(per_texel));
        Ok(texels.filter(is_shown).map(|(area, _)| area).reduce(Area::union))
    }
}

impl Scan for Map {
    type Part = MapCounts;

    fn has_rows_left(&self) -> bool {
        self.next_row < self.spec.window.size[1]
    }

    fn count(&mut self, universe: &mut Universe, work: u64) -> Result<Slice<MapCounts>> {
        let window = self.spec.window;
        let side = window.torus.map(|side| side.min(1 << window.level));
        // A narrow texel still has whole words read for it.
        let row_work =
            u64::from(window.size[0]) * u64::from(side[0] + 128) * u64::from(side[1] + 2);
        let top = window.texel_at(1, self.next_row);
        let most = (window.size[1] - self.next_row).min(window.grid()[1] - top);
        // A tree's time follows the texels, and not the cells.
        let work = if universe.tree_step().is_some() { u64::MAX } else { work };
        let rows = (work / row_work).clamp(1, most.into()) as u32;
        let counted = match (&mut self.counts, universe.cell_buffers()) {
            (Counts::Device(map), Some(cell_buffers)) => {
                if self.spec.colouring == Colouring::Activity {
                    universe.exchange_halos()?;
                }
                map.count(&cell_buffers, self.spec, self.next_row, rows)
            }
            _ => host::count(universe, self.spec, top..top + rows),
        };
        self.next_row += rows;
        Ok((row_work * u64::from(rows), counted))
    }

    fn add(&mut self, counted: &MapCounts) {
        if let Counts::Host(map) = &mut self.counts {
            map.add(self.spec, counted);
        }
    }
}
