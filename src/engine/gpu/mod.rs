//! The GPU engine: a torus in ping-ponged storage buffers, stepped by compute shaders.
//!
//! This file edits, reads and counts the cells; [`stepper`] advances them. The host never holds
//! the torus, only the region that was asked for.

pub(crate) mod adapter;
mod batch;
mod device;
mod kernel;
pub(crate) mod layout;
mod shader;
mod stepper;
mod torus;
pub(crate) mod tuning;
mod wait;

use std::{collections::HashMap, ops::Range, sync::Arc};

pub(crate) use batch::Batch;
pub(crate) use device::Gpu;
pub(crate) use kernel::{Kernel, Shape};
pub(crate) use shader::Shader;
use shader::{SHARE, WORKGROUP};
use stepper::Stepper;
pub(crate) use torus::Picture;
use torus::Torus;
pub(crate) use wait::{panic_is_handled, without_panic};

use super::{
    Description, Engine, EngineKind, MOST_KINDS, Options, Pending, Request, Revision, Slice, Tally,
    Task, profile::Phase, ready,
};
use crate::{
    Cells, Result, Rule, Size, Soup,
    life::{Area, Blend, WordSum},
};

/// Cells of one plane in an upload or download. Staging memory is held until it completes.
const TRANSFER_CELLS: u64 = 1 << 26;

/// The shaders that do not depend on the rule's table.
pub(crate) const HELPERS: [&str; 8] =
    ["census", "checksum", "ghosts", "plan", "read", "settle", "soup", "write"];

pub(crate) fn helper_source(name: &'static str, planes: usize) -> String {
    Shader::new(name, planes).with("SHARE", SHARE).source()
}

/// What the parts of one engine share.
struct Context {
    gpu: Arc<Gpu>,
    options: Options,
    planes: usize,
    helpers: HashMap<&'static str, wgpu::ComputePipeline>,
}

impl Context {
    fn compile(&self, source: &str) -> wgpu::ComputePipeline {
        self.options.profile.time(Phase::Compile, || self.gpu.pipeline(source))
    }

    /// Shaders are compiled when they are first needed.
    fn helper(&mut self, name: &'static str) -> wgpu::ComputePipeline {
        if !self.helpers.contains_key(name) {
            self.helpers.insert(name, self.compile(&helper_source(name, self.planes)));
        }
        self.helpers[name].clone()
    }

    fn batch<'a>(&self, gpu: &'a Gpu) -> Batch<'a> {
        Batch::new(gpu).with(&self.options.profile, self.options.forced.workgroups)
    }
}

pub(crate) struct GpuEngine {
    context: Context,
    torus: Torus,
    stepper: Stepper,
}

impl GpuEngine {
    pub async fn new(gpu: Arc<Gpu>, size: Size, rule: Rule, options: &Options) -> Result<Self> {
        gpu.check()?;
        let mut torus =
            Torus::allocate(&gpu, size, rule.planes(), options.forced.band_rows).await?;
        let kernel = options
            .kernel
            .or_else(|| tuning::cached(&gpu))
            .unwrap_or_else(|| Kernel::default_for(&gpu));
        let context = Context {
            gpu,
            options: options.clone(),
            planes: rule.planes(),
            helpers: HashMap::new(),
        };
        let stepper = Stepper::new(&context, &mut torus, kernel, rule);
        context.gpu.check()?;
        Ok(Self { context, torus, stepper })
    }

    /// Tiles depend on the kernel and the rule, so what was known of them is forgotten.
    fn restart(&mut self, kernel: Kernel, rule: Rule) {
        self.stepper = Stepper::new(&self.context, &mut self.torus, kernel, rule);
        self.stepper.wake_all();
    }

    /// Runs `shaders/edit.wgsl` over an area within one band. `source` is the shader's parameters
    /// from `soup` on.
    fn edit(
        &mut self,
        band: usize,
        area: Area,
        source: [u32; 7],
        upload: Option<&wgpu::Buffer>,
    ) -> Result<()> {
        let pipeline = self.context.helper(if upload.is_some() { "write" } else { "soup" });
        let parameters = self.torus.bands[band]
            .and(&[&[area.x, area.y, area.width, area.height], &source[..]].concat());
        let buffers: Vec<_> = [self.torus.front(band)].into_iter().chain(upload).collect();
        let blocks = layout::columns_of(area.columns()).len() as u32 * area.height;
        let mut batch = self.context.batch(&self.context.gpu);
        batch.dispatch(Phase::Upload, &pipeline, parameters, &buffers, Batch::covering(blocks));
        self.stepper.edited(&self.context.gpu, &self.torus.bands[band], area);
        self.torus.changed();
        batch.submit()
    }

    /// Runs a shader over the rows of `area`, with one invocation for each [`SHARE`] things in them,
    /// and brings back the `words` that they add up.
    fn sum(
        &mut self,
        shader: &'static str,
        area: Area,
        per_row: u32,
        words: u64,
    ) -> Pending<Vec<u32>> {
        let (pipeline, sums) = (self.context.helper(shader), self.context.gpu.storage(words * 4));
        let mut batch = self.context.batch(&self.context.gpu);
        for (index, piece) in self.torus.layout.pieces(area) {
            // To the shader, the rows above the piece are more halo.
            let whole = self.torus.bands[index];
            let band = layout::Band {
                top: piece.y,
                rows: piece.height,
                halo: whole.halo + piece.y - whole.top,
                ..whole
            };
            let workgroups = (per_row * band.rows).div_ceil(WORKGROUP * SHARE);
            batch.dispatch(
                Phase::Count,
                &pipeline,
                band.and(&[]),
                &[self.torus.front(index), &sums],
                workgroups,
            );
        }
        batch.download(&sums)
    }

    /// The parts of `area` that lie within one band and suit one transfer.
    fn transfers(&self, area: Area) -> impl Iterator<Item = (usize, Area)> + use<> {
        let cells = TRANSFER_CELLS / self.context.planes as u64;
        self.torus
            .layout
            .pieces(area)
            .flat_map(move |(band, piece)| piece.slabs(cells).map(move |slab| (band, slab)))
    }
}

impl Engine for GpuEngine {
    fn describe(&self) -> Description {
        let gpu = &self.context.gpu;
        Description {
            kind: EngineKind::Gpu,
            adapter: Some(gpu.name()),
            text: format!("gpu ({}), kernel {}", gpu.name(), self.stepper.kernel),
            has_timestamps: gpu.has_timestamps(),
        }
    }

    fn revision(&self) -> Revision {
        self.torus.revision
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.restart(self.stepper.kernel, rule);
        // The same cells may now have other colours.
        self.torus.changed();
        self.context.gpu.check()
    }

    fn fill(&mut self, area: Area, soup: Soup) -> Result<()> {
        let [a, b, c, d] = soup.parameters();
        let source = [a, b, c, d, 0, Blend::Replace as u32, self.stepper.rule.colours().into()];
        self.transfers(area).try_for_each(|(band, slab)| self.edit(band, slab, source, None))
    }

    fn write(&mut self, (x, y): (u32, u32), cells: &Cells, blend: Blend) -> Result<()> {
        let row_words = cells.stride() * cells.planes();
        self.transfers(Area { x, y, ..cells.area() }).try_for_each(|(band, slab)| {
            let words = &cells.words()[(slab.y - y) as usize * row_words..]
                [..slab.height as usize * row_words];
            let upload = self.context.gpu.storage(words.len() as u64 * 4);
            self.context.gpu.queue.write_buffer(&upload, 0, bytemuck::cast_slice(words));
            self.edit(band, slab, [0, 0, 0, 0, x, blend as u32, 0], Some(&upload))
        })
    }

    fn read(&mut self, area: Area) -> Pending<Cells> {
        let mut cells = match Cells::with_planes(area.width, area.height, self.context.planes) {
            Ok(cells) => cells,
            Err(error) => return ready(Err(error)),
        };
        let pipeline = self.context.helper("read");
        let start = |(band, slab): (usize, Area)| {
            let words = (cells.stride() * cells.planes()) as u32 * slab.height;
            let output = self.context.gpu.storage(u64::from(words) * 4);
            let parameters = self.torus.bands[band].and(&[slab.x, slab.y, slab.width, slab.height]);
            let mut batch = self.context.batch(&self.context.gpu);
            batch.dispatch(
                Phase::Readback,
                &pipeline,
                parameters,
                &[self.torus.front(band), &output],
                Batch::covering(words),
            );
            batch.download(&output)
        };
        let downloads: Vec<_> = self.transfers(area).map(start).collect();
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
        let Some(watch) = request.watch else {
            return self.stepper.advance(
                &mut self.context,
                &mut self.torus,
                request.most,
                request.work,
            );
        };
        let distance = watch.distance(request.generation).saturating_sub(watch.run - 1);
        let most = distance.clamp(1, request.most);
        let slice = self.stepper.advance(&mut self.context, &mut self.torus, most, request.work)?;
        if slice.generations == 0 {
            return Ok(slice);
        }
        let census = self.census(0..self.torus.layout.size.height());
        let kinds = self.stepper.rule.kinds();
        let generation = request.generation + slice.generations;
        let finished = Box::pin(async move {
            let mut cells = [0; MOST_KINDS];
            cells[..kinds].copy_from_slice(&census.await?[1..=kinds]);
            Ok(vec![Tally { generation, cells }])
        });
        Ok(Slice { finished, ..slice })
    }

    fn census(&mut self, rows: Range<u32>) -> Pending<Vec<u64>> {
        let states = self.stepper.rule.states() as usize;
        let area =
            Area { y: rows.start, height: rows.len() as u32, ..self.torus.layout.size.area() };
        let halves = self.sum("census", area, self.torus.layout.columns, 2 << self.context.planes);
        let whole = |halves: &[u32]| u64::from(halves[0]) | u64::from(halves[1]) << 32;
        Box::pin(async move { Ok(halves.await?.chunks(2).take(states).map(whole).collect()) })
    }

    fn word_sum(&mut self) -> Pending<WordSum> {
        let per_row = self.torus.layout.size.width().div_ceil(32) * self.context.planes as u32;
        let sums = self.sum("checksum", self.torus.layout.size.area(), per_row, 2);
        Box::pin(async { sums.await.map(|sums| WordSum([sums[0], sums[1]])) })
    }

    fn finished(&mut self) -> Pending<()> {
        self.context.gpu.finished()
    }

    fn seams(&self) -> Vec<u32> {
        self.torus.bands[1..].iter().map(|band| band.top).collect()
    }

    fn picture(&self) -> Option<Picture> {
        Some(self.torus.picture(self.stepper.rule))
    }

    fn is_untuned(&self) -> bool {
        self.context.options.kernel.is_none() && tuning::cached(&self.context.gpu).is_none()
    }

    fn tune(&mut self) -> Task<'_> {
        Box::pin(async move {
            let kernel = tuning::tune(self.context.gpu.clone()).await?;
            self.restart(kernel, self.stepper.rule);
            Ok(())
        })
    }
}
