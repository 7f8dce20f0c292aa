//! The GPU engine: a torus in ping-ponged storage buffers, stepped by compute shaders.
//!
//! This file edits, reads and counts the cells, and [`stepper`] advances them. The host never holds
//! the torus, only the region that was asked for. An engine allocates all its buffers when it is
//! made.

pub(crate) mod adapter;
mod batch;
mod cache;
mod capabilities;
mod chance;
mod check;
mod config;
mod context;
mod device;
#[cfg(not(target_arch = "wasm32"))]
mod ensemble;
mod fault;
mod kernel;
mod layout;
mod logic;
mod params;
mod pipeline;
mod range;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod search;
mod settings;
mod shader;
mod shared;
mod skipping;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod sliced;
mod staging;
mod stepper;
mod switch;
#[cfg(test)]
pub(crate) mod tests;
mod tiling;
mod torus;
mod tuning;
#[cfg(feature = "cli")]
pub(crate) mod variants;
pub(crate) mod wait;
mod warnings;
mod worst_case;

use std::sync::Arc;

use batch::u64_from_words;
pub(crate) use batch::{Batch, Workgroups};
pub(crate) use cache::Cache;
pub(crate) use capabilities::{Capabilities, Processor};
use chance::{AfterPass, ChancePass};
pub(crate) use config::KernelConfig;
use context::Context;
pub(crate) use device::Gpu;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use ensemble::{EnsembleKernel, GpuEnsemble};
pub(crate) use kernel::Kernel;
pub(crate) use layout::{BlockWidth, Layout};
use logic::Logic;
pub(crate) use params::Band;
use params::{BandRect, Edit};
pub(crate) use pipeline::{BindGroups, Pipeline};
use range::RangeStepper;
pub(crate) use settings::{GpuOverrides, GpuSettings};
use shader::{ITEMS_PER_LANE, WORKGROUP};
pub(crate) use shader::{Shader, ShaderId};
pub(crate) use shared::SharedDevice;
use staging::TRANSFER_BYTES;
use stepper::Stepper;
use torus::Torus;
pub(crate) use tuning::Workload;
pub(crate) use warnings::Warnings;

use super::{
    Description, Device, Engine, EngineKind, Grid, Pending, Request, Revision, Slice, Task,
    profile::Phase, ready,
};
use crate::{
    Cells, Rect, Result, Rule, Size, Soup, clock,
    error::bail,
    life::{Area, Blend, WordSum},
    units,
};

/// The most cells that one dispatch fills with a soup.
const FILL_CELLS: u64 = 1 << 26;

pub(crate) struct GpuEngine {
    context: Context,
    bind_groups: BindGroups,
    torus: Torus,
    stepper: Stepper,
    /// It steps in place of that under Larger than Life.
    range: Option<RangeStepper>,
    chance: Option<ChancePass>,
    /// Holds sums, and plain words on their way to or from the host.
    scratch: wgpu::Buffer,
}

fn steppers(
    context: &Context,
    kernel: Kernel,
    rule: Rule,
) -> (Stepper, Option<RangeStepper>, Option<ChancePass>) {
    let range = rule.range().map(|range| RangeStepper::new(context, rule, range));
    (
        Stepper::new(context, kernel, rule),
        range,
        (!rule.is_deterministic()).then(|| ChancePass::new(context, rule)),
    )
}

impl GpuEngine {
    /// Makes an empty torus. An `Adapter` error means that the driver stores cells wrongly.
    pub async fn new(
        gpu: Arc<Gpu>,
        size: Size,
        rule: Rule,
        settings: &GpuSettings,
    ) -> Result<Self> {
        let engine = Self::unchecked(gpu, size, rule, settings).await?;
        engine.check_storage().await?;
        Ok(engine)
    }

    async fn unchecked(
        gpu: Arc<Gpu>,
        size: Size,
        rule: Rule,
        settings: &GpuSettings,
    ) -> Result<Self> {
        gpu.check()?;
        let capabilities = settings.capabilities(&gpu);
        let mut kernel = Workload { gpu: &gpu, size, rule, settings }.kernel();
        if settings.counts_births {
            kernel = kernel.for_births(rule);
        }
        let layout =
            kernel.layout(size, rule).for_device(&capabilities, settings.overrides.band_rows)?;
        let context = Context::new(gpu.clone(), settings.clone(), layout);
        let row_bytes = u64::from(size.width().div_ceil(32)) * 4 * layout.bit_planes as u64;
        let allocate = || {
            let scratch = gpu.storage("scratch", TRANSFER_BYTES.max(row_bytes));
            (steppers(&context, kernel, rule), scratch)
        };
        let (Some(torus), Some(((stepper, range, chance), scratch))) =
            (Torus::allocate(&gpu, layout).await, gpu.allocating(allocate).await)
        else {
            let (needed, adapter) = (units::bytes(layout.bytes()), gpu.name());
            bail!(
                Memory,
                "{} needs {needed}, more than is free on {adapter}: try a smaller one",
                size.name()
            );
        };
        gpu.check()?;
        Ok(Self {
            context,
            bind_groups: BindGroups::default(),
            torus,
            stepper,
            range,
            chance,
            scratch,
        })
    }

    /// Under chance, a stepper counts nothing.
    fn for_stepper(&self, request: Request) -> Request {
        Request { schedule: request.schedule.filter(|_| self.chance.is_none()), ..request }
    }

    /// The cells whose states differ from those of an `other` engine, if that lays them out alike on this device.
    pub fn distance(&mut self, other: &Self) -> Option<Pending<u64>> {
        let shape = |it: &Layout| (it.size, it.bit_planes, it.blocks, it.bands.parts, it.halo);
        let layout = self.context.layout;
        if !Arc::ptr_eq(&self.context.gpu, &other.context.gpu)
            || shape(&layout) != shape(&other.context.layout)
        {
            return None;
        }
        // These bind groups hold the other's buffers, so they are not kept.
        let (pipeline, mut bind_groups) =
            (self.context.pipeline(ShaderId::Distance), BindGroups::default());
        let mut batch = self.context.batch(&mut bind_groups);
        batch.clear(Phase::Count, &self.scratch, 8);
        for index in 0..layout.bands.parts as usize {
            let (band, buffers) = (
                layout.band(index),
                [self.torus.front(index), other.torus.front(index), &self.scratch],
            );
            let workgroups = Workgroups::Direct(
                (layout.columns * band.rows).div_ceil(WORKGROUP * ITEMS_PER_LANE),
            );
            batch.dispatch(Phase::Count, &pipeline, &band, &buffers, workgroups);
        }
        let words = batch.download(&self.scratch, 8);
        Some(Box::pin(async { Ok(u64_from_words(&words.await?)) }))
    }

    /// Whether the driver is known to be right with all that a slice for `request` can begin with.
    fn is_checked(&self, request: Request) -> bool {
        let request = self.for_stepper(request);
        let is_known = || self.stepper.unchecked(&self.context, request).is_none();
        self.range.as_ref().map_or_else(is_known, |range| range.is_checked)
    }

    fn workload(&self) -> Workload<'_> {
        let Context { gpu, settings, layout, .. } = &self.context;
        Workload { gpu, size: layout.size, rule: self.stepper.config.rule, settings }
    }

    /// Runs `shaders/edit.wgsl` within one band: with `words` from the host, or else with a soup.
    fn edit(&mut self, band: usize, area: Area, edit: Edit, words: Option<&[u32]>) -> Result<()> {
        let pipeline =
            self.context.pipeline(if words.is_some() { ShaderId::Write } else { ShaderId::Soup });
        let mut batch = self.context.batch(&mut self.bind_groups);
        if let Some(words) = words {
            batch.upload(&self.scratch, words);
        }
        let blocks = self.context.layout.columns_of(area.columns()).len() as u32 * area.height;
        let buffers = [self.torus.front(band), &self.scratch];
        batch.dispatch(Phase::Upload, &pipeline, &edit, &buffers, Workgroups::covering(blocks));
        self.stepper.edited(&self.context, &mut batch, band, area);
        self.range.iter_mut().for_each(|stepper| stepper.next_slab = 0);
        self.torus.changed();
        batch.submit()
    }

    /// Counts the cells of each state in `area`. The count for state 0 is left at zero.
    fn count_states(&mut self, area: Area) -> Pending<Vec<u128>> {
        let words = 2 * u64::from(self.stepper.config.rule.states());
        let halves = self.sum(ShaderId::Count, area, self.context.layout.columns, words);
        Box::pin(async {
            Ok(halves.await?.chunks(2).map(u64_from_words).map(u128::from).collect())
        })
    }

    /// Runs a summing shader over `area`, and reads back `words` of sums. Each row has `per_row`
    /// blocks or words, and each invocation takes [`ITEMS_PER_LANE`] of them.
    fn sum(&mut self, name: ShaderId, area: Area, per_row: u32, words: u64) -> Pending<Vec<u32>> {
        let layout = self.context.layout;
        let pipeline = self.context.pipeline(name);
        let mut batch = self.context.batch(&mut self.bind_groups);
        batch.clear(Phase::Count, &self.scratch, words * 4);
        for (band, part) in layout.pieces(area) {
            let mut rect = BandRect::new(layout.band(band), part);
            if name == ShaderId::Checksum {
                rect.top += self.context.settings.first_row;
            }
            let workgroups =
                Workgroups::Direct((per_row * part.height).div_ceil(WORKGROUP * ITEMS_PER_LANE));
            let buffers = [self.torus.front(band), &self.scratch];
            batch.dispatch(Phase::Count, &pipeline, &rect, &buffers, workgroups);
        }
        batch.download(&self.scratch, words * 4)
    }
}

/// The buffers of a torus's present generation, by band, for shaders that draw it.
#[derive(Clone)]
#[cfg(feature = "window")]
pub(crate) struct CellBuffers {
    pub layout: Layout,
    pub rule: Rule,
    pub buffers: Vec<wgpu::Buffer>,
}

/// The buffers that hold the cells of `engine`, valid until its revision changes. Any other engine
/// than the GPU's has none, and is drawn from its cells or densities.
#[cfg(feature = "window")]
pub(crate) fn cell_buffers_of(engine: &dyn Engine) -> Option<CellBuffers> {
    if let Some(seamed) = (engine as &dyn std::any::Any).downcast_ref::<super::seams::Seamed>() {
        return cell_buffers_of(seamed.inner());
    }
    let engine: &GpuEngine = (engine as &dyn std::any::Any).downcast_ref()?;
    let (layout, rule) = (engine.context.layout, engine.stepper.config.rule);
    let buffers = (0..layout.bands.parts as usize).map(|band| engine.torus.front(band).clone());
    Some(CellBuffers { layout, rule, buffers: buffers.collect() })
}

/// Brings up to date the rows that each band of [`cell_buffers_of`] copies from its neighbours.
#[cfg(feature = "window")]
pub(crate) fn exchange_halos(engine: &mut dyn Engine) -> Result<()> {
    let engine = engine as &mut dyn std::any::Any;
    if let Some(seamed) = engine.downcast_mut::<super::seams::Seamed>() {
        return exchange_halos(seamed.inner_mut());
    }
    let Some(engine) = engine.downcast_mut::<GpuEngine>() else {
        return Ok(());
    };
    let mut batch = engine.context.batch(&mut engine.bind_groups);
    engine.torus.exchange(&engine.context, &mut batch);
    batch.submit()
}

/// The parts of `area` that lie within one band and, as plain words, fit the scratch buffer.
fn transfers(layout: Layout, area: Area) -> impl Iterator<Item = (usize, Area)> {
    let rows = TRANSFER_BYTES / (4 * plain_words(layout, Area { height: 1, ..area }).max(1));
    layout.slabs(area, rows * u64::from(area.width.max(32)))
}

/// How many words `area` takes as [`Cells`] keep it.
fn plain_words(layout: Layout, area: Area) -> u64 {
    u64::from(area.width.div_ceil(32)) * layout.bit_planes as u64 * u64::from(area.height)
}

impl Engine for GpuEngine {
    fn describe(&self) -> Description {
        let gpu = &self.context.gpu;
        Description {
            kind: EngineKind::Gpu,
            adapter: Some(gpu.name()),
            text: match self.range {
                Some(_) => format!("gpu ({})", gpu.name()),
                None => format!("gpu ({}), kernel {}", gpu.name(), self.stepper.config.kernel),
            },
            has_timestamps: gpu.has_timestamps(),
            is_on_ranks: false,
        }
    }

    fn revision(&self) -> Revision {
        self.torus.revision
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        // Tiles depend on the rule, so what was known of them is forgotten.
        let (gpu, kernel) = (&self.context.gpu, self.stepper.config.kernel);
        let Some((stepper, range, chance)) =
            gpu.try_allocating(|| steppers(&self.context, kernel, rule))
        else {
            bail!(Memory, "{} has no memory left for a change of rule", gpu.name());
        };
        self.replace_stepper(stepper);
        (self.range, self.chance) = (range, chance);
        // The same cells may now have other colours.
        self.torus.changed();
        self.context.gpu.check()
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        let layout = self.context.layout;
        for (band, slab) in layout.slabs(layout.size.area_of(rect), FILL_CELLS) {
            let edit = Edit {
                rect: BandRect::new(layout.band(band), slab),
                soup: soup.parameters(),
                first_cell: 0,
                blend: Blend::Replace as u32,
                states: self.stepper.config.rule.soup_states().into(),
                first_row: self.context.settings.first_row,
            };
            self.edit(band, slab, edit, None)?;
        }
        Ok(())
    }

    fn write(&mut self, [x, y]: [i64; 2], cells: &Cells, blend: Blend) -> Result<()> {
        let (x, y) = self.context.layout.size.locate(x, y);
        let layout = self.context.layout;
        let mut rest = cells.words();
        for (band, slab) in transfers(layout, Area { x, y, ..cells.area() }) {
            let (words, later) = rest.split_at(plain_words(layout, slab) as usize);
            let rect = BandRect::new(layout.band(band), slab);
            self.edit(band, slab, Edit::writing(rect, x, blend), Some(words))?;
            rest = later;
        }
        Ok(())
    }

    fn read(&mut self, rect: Rect) -> Pending<Cells> {
        let area = self.context.layout.size.area_of(rect);
        let layout = self.context.layout;
        let mut cells = match Cells::with_bit_planes(area.width, area.height, layout.bit_planes) {
            Ok(cells) => cells,
            Err(error) => return ready(Err(error)),
        };
        let pipeline = self.context.pipeline(ShaderId::Read);
        let mut downloads = Vec::new();
        for (band, slab) in transfers(layout, area) {
            let words = plain_words(layout, slab);
            let rect = BandRect::new(layout.band(band), slab);
            let buffers = [self.torus.front(band), &self.scratch];
            let mut batch = self.context.batch(&mut self.bind_groups);
            let workgroups = Workgroups::covering(words as u32);
            batch.dispatch(Phase::Readback, &pipeline, &rect, &buffers, workgroups);
            downloads.push(batch.download(&self.scratch, words * 4));
        }
        Box::pin(async move {
            let mut filled = 0;
            for download in downloads {
                let words = download.await?;
                cells.words_mut()[filled..][..words.len()].copy_from_slice(&words);
                filled += words.len();
            }
            Ok(cells)
        })
    }

    fn advance(&mut self, request: Request) -> Result<Slice> {
        if !self.is_checked(request) {
            bail!(Argument, "the GPU engine has not been prepared");
        }
        let Self { context, bind_groups, torus, stepper, range, .. } = self;
        let mut step = |batch: Batch<'_>, request, after_pass: AfterPass<'_>| match range {
            Some(range) => range.advance(context, torus, batch, request, after_pass),
            None => stepper.advance(context, torus, batch, request, after_pass),
        };
        let slice = match &mut self.chance {
            Some(chance) => chance.advance(context, bind_groups, request, step),
            None => step(context.batch(bind_groups), request, &mut |_, _, _| {}),
        };
        #[cfg(test)]
        self.context.gpu.injected.take_time(slice.work, self.context.settings.dense);
        self.context.gpu.check()?;
        Ok(slice)
    }

    fn count(&mut self, rows: Rect) -> Pending<Vec<u128>> {
        self.count_states(self.context.layout.size.area_of(rows))
    }

    fn word_sum(&mut self) -> Pending<WordSum> {
        let layout = self.context.layout;
        let area = layout.size.area();
        let per_row = plain_words(layout, Area { height: 1, ..area }) as u32;
        let sums = self.sum(ShaderId::Checksum, area, per_row, 2);
        Box::pin(async { sums.await.map(|sums| WordSum([sums[0], sums[1]])) })
    }

    fn grid(&mut self) -> Option<&mut dyn Grid> {
        Some(self)
    }

    fn device(&mut self) -> &mut dyn Device {
        self
    }
}

impl Grid for GpuEngine {
    fn size(&self) -> Size {
        self.context.layout.size
    }

    fn activity(&mut self, area: Area, level: u32, rule: Rule) -> Pending<Vec<super::Patch>> {
        super::activity::by_reading(self, area, level, rule)
    }

    fn is_empty(&mut self, area: Area) -> Pending<bool> {
        let counts = self.count_states(area);
        Box::pin(async { Ok(counts.await?.iter().all(|&count| count == 0)) })
    }

    fn boundaries(&self) -> Vec<u32> {
        let bands = self.context.layout.bands;
        (1..bands.parts).map(|band| bands.part(band).start).collect()
    }
}

impl Device for GpuEngine {
    fn check(&self) -> Result<()> {
        self.context.gpu.check()
    }

    fn finished(&mut self) -> Pending<()> {
        self.context.gpu.finished()
    }

    fn is_ready(&self, request: Request) -> bool {
        self.is_checked(request) && !self.lacks_dense_rate(request)
    }

    fn prepare(&mut self, request: Request) -> Task<'_> {
        Box::pin(async move {
            let began = clock::now();
            match self.range {
                Some(_) => self.check_range().await?,
                None => self.ensure_correct_kernel(self.for_stepper(request)).await?,
            }
            if self.lacks_dense_rate(request) {
                self.find_dense_rate(request).await?;
            }
            // Nearly all of that time goes to the driver's compiler.
            self.context.settings.profile.add(Phase::Compile, clock::since(began));
            Ok(())
        })
    }

    fn most_work(&self, most: u64) -> u64 {
        self.safe_work(most)
    }

    fn is_untuned(&self) -> bool {
        let GpuSettings { kernel, counts_births, .. } = self.context.settings;
        let has_choice =
            kernel.is_none() && !(counts_births && self.stepper.config.rule.kinds() > 1);
        has_choice && !self.stepper.config.rule.is_stepwise() && self.workload().cached().is_none()
    }

    fn time_before_tuning(&self) -> std::time::Duration {
        self.workload().time_before_tuning()
    }

    fn tune(&mut self) -> Task<'_> {
        Box::pin(async move {
            if let Some(kernel) = self.workload().tune().await?
                && let Some(old) = self.switch_to(kernel).await?
            {
                old.destroy();
            }
            Ok(())
        })
    }
}
