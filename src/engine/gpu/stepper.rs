//! Advances a torus, in passes of several generations that can be cut into slices.
//!
//! A pass exchanges edges, lists the tiles that are awake, steps them into the back buffers, flags
//! what changed, and only then swaps the buffers. The host never learns which tiles were skipped.
//! An edit abandons a pass in progress, which has not touched the present generation.

use std::collections::HashMap;

use super::{
    Batch, Context, Gpu, Kernel, Torus,
    kernel::Program,
    layout::{Band, columns_of},
};
use crate::{
    Result, Rule,
    engine::{Flag, Slice, profile::Phase},
    life::Area,
};

/// Commands in one submission. With most tiles skipped, they cost more than the cells do.
const MOST_COMMANDS: usize = 512;

/// A pass in progress.
struct Pass {
    generations: u32,
    /// The next dispatch: a band, and one of its slices.
    band: usize,
    slice: u32,
    slices: u32,
}

pub(super) struct Stepper {
    pub kernel: Kernel,
    pub rule: Rule,
    program: Program,
    /// By the length of the pass.
    pipelines: HashMap<u32, wgpu::ComputePipeline>,
    /// A [`Flag`] for each tile of the torus; `None` when nothing is skipped.
    flags: Option<wgpu::Buffer>,
    /// For each band, the tiles to step.
    lists: Vec<wgpu::Buffer>,
    /// Which of each list's two counts is in use. Planning clears the other for the next pass.
    turn: u32,
    last_pass: Option<(Rule, u32)>,
    flags_are_stale: bool,
    pass: Option<Pass>,
}

impl Stepper {
    /// A stepper for an empty torus, which it cuts into tiles.
    pub fn new(context: &Context, torus: &mut Torus, kernel: Kernel, rule: Rule) -> Self {
        let (gpu, options, layout) = (&context.gpu, &context.options, torus.layout);
        let program =
            options.profile.time(Phase::Compile, || kernel.for_rule(rule, gpu.is_software()));
        let blocks = u64::from(layout.columns) * u64::from(layout.size.height());
        let tile_rows = program.tile_rows(blocks, if gpu.is_software() { 512 } else { 65_536 });
        torus.bands = layout.describe(options.forced.tile_rows.unwrap_or(tile_rows).min(tile_rows));
        let flag_bytes = torus.bands.iter().map(|band| u64::from(band.tiles()) * 4).sum();
        let flags =
            (!options.dense && flag_bytes <= gpu.binding_limit()).then(|| gpu.storage(flag_bytes));
        let list = |band: &Band| {
            gpu.storage(16 + flags.as_ref().map_or(0, |_| u64::from(band.tiles()) * 4))
        };
        let lists = torus.bands.iter().map(list).collect();
        Self {
            kernel,
            rule,
            program,
            pipelines: HashMap::new(),
            flags,
            lists,
            turn: 0,
            last_pass: None,
            flags_are_stale: false,
            pass: None,
        }
    }

    /// Abandons any pass in progress, and has the next one step every tile.
    pub fn wake_all(&mut self) {
        (self.pass, self.flags_are_stale) = (None, true);
    }

    /// Wakes the tiles of `area`, which lies in `band`.
    pub fn edited(&mut self, gpu: &Gpu, band: &Band, area: Area) {
        if self.pass.is_some() {
            self.wake_all();
        }
        let Some(flags) = self.flags.as_ref().filter(|_| !self.flags_are_stale) else { return };
        let (columns, strips) = (columns_of(area.columns()), band.strips_of(area.rows()));
        let mark = |strip: u32, tiles: usize| {
            let offset = u64::from(strip * band.columns + columns.start) * 4;
            gpu.queue.write_buffer(
                flags,
                offset,
                bytemuck::cast_slice(&vec![Flag::Changed as u32; tiles]),
            );
        };
        if columns.len() as u32 + 1 >= band.columns {
            mark(strips.start, (strips.len() - 1) * band.columns as usize + columns.len());
        } else {
            strips.for_each(|strip| mark(strip, columns.len()));
        }
    }

    pub fn advance(
        &mut self,
        context: &mut Context,
        torus: &mut Torus,
        most: u64,
        work: u64,
    ) -> Result<Slice> {
        if self.pass.as_ref().is_some_and(|pass| u64::from(pass.generations) > most) {
            self.wake_all();
        }
        let gpu = context.gpu.clone();
        let mut batch = context.batch(&gpu);
        let (mut generations, mut done) = (0, 0);
        while generations < most && done < work.max(1) && batch.len() < MOST_COMMANDS {
            let mut pass = match self.pass.take() {
                Some(pass) => pass,
                None => self.begin(context, torus, &mut batch, most - generations),
            };
            done += self.step_slice(context, torus, &mut batch, &mut pass, work.max(1));
            if pass.band < torus.bands.len() {
                self.pass = Some(pass);
            } else {
                generations += u64::from(pass.generations);
                self.last_pass = Some((self.rule, pass.generations));
                torus.swap();
            }
        }
        batch.submit()?;
        let finished = gpu.finished();
        let finished = Box::pin(async { finished.await.map(|()| Vec::new()) });
        Ok(Slice { generations, work: done, is_queued: true, finished })
    }

    /// The parameters of `Pass` in `shaders/tiles.wgsl`.
    fn parameters(&self, band: &Band, pass: &Pass, wake: Flag) -> Vec<u32> {
        band.and(&[
            pass.generations,
            pass.slice,
            pass.slices,
            self.turn,
            wake as u32,
            self.flags.is_some().into(),
        ])
    }

    fn begin(
        &mut self,
        context: &mut Context,
        torus: &mut Torus,
        batch: &mut Batch<'_>,
        most: u64,
    ) -> Pass {
        let generations =
            self.program.pass_length(most.min(torus.layout.longest_pass().into()) as u32);
        let pass = Pass { generations, band: 0, slice: 0, slices: 0 };
        torus.exchange(batch, &context.helper("ghosts"));
        if let Some(flags) = &self.flags {
            let stale = std::mem::take(&mut self.flags_are_stale);
            let wake = if stale {
                Flag::Empty
            } else {
                Flag::waking(self.rule, generations, self.last_pass)
            };
            self.turn ^= 1;
            for (band, list) in torus.bands.iter().zip(&self.lists) {
                let workgroups = Batch::covering(band.tiles().div_ceil(32));
                batch.dispatch(
                    Phase::Skip,
                    &context.helper("plan"),
                    self.parameters(band, &pass, wake),
                    &[flags, list],
                    workgroups,
                );
            }
        }
        pass
    }

    /// Dispatches the next slice of `pass`, of at most about `work`, and returns its size.
    fn step_slice(
        &mut self,
        context: &mut Context,
        torus: &Torus,
        batch: &mut Batch<'_>,
        pass: &mut Pass,
        work: u64,
    ) -> u64 {
        let band = &torus.bands[pass.band];
        let workgroups = band.tiles().div_ceil(self.program.tiles_per_workgroup());
        let band_work = u64::from(band.width) * u64::from(band.rows) * u64::from(pass.generations);
        if pass.slice == 0 {
            pass.slices = (band_work / work).clamp(1, workgroups.into()) as u32;
        }
        let parameters = self.parameters(band, pass, Flag::Empty);
        let pipeline = self.pipelines.entry(pass.generations).or_insert_with(|| {
            context.compile(&self.program.source(pass.generations, context.gpu.has_wide_access()))
        });
        let buffers = [torus.front(pass.band), torus.back(pass.band), &self.lists[pass.band]];
        batch.dispatch(
            Phase::Step,
            pipeline,
            parameters.clone(),
            &buffers,
            (workgroups - pass.slice).div_ceil(pass.slices),
        );
        pass.slice += 1;
        if pass.slice == pass.slices {
            if let Some(flags) = &self.flags {
                let buffers = [&buffers[..], &[flags]].concat();
                batch.dispatch(
                    Phase::Skip,
                    &context.helper("settle"),
                    parameters,
                    &buffers,
                    Batch::covering(band.tiles()),
                );
            }
            (pass.band, pass.slice) = (pass.band + 1, 0);
        }
        band_work / u64::from(pass.slices)
    }
}
