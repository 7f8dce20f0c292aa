//! Advances a torus, in passes of several generations that can be cut into slices.
//!
//! A pass exchanges edges, lists the tiles that are awake, steps them into the back buffers, flags
//! what changed, and only then swaps the buffers. The host never learns which tiles were skipped.
//! An edit abandons a pass in progress, which has not touched the present generation.

use std::collections::HashMap;

use super::{
    Batch, Context, Kernel, Name, Pipeline, Torus, Workgroups, batch::MOST_COMMANDS, jobs,
    kernel::Program, tiling::Tiling,
};
use crate::{
    Result, Rule,
    engine::{Flag, Slice, profile::Phase},
    life::Area,
};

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
    tiling: Tiling,
    /// By the length of the pass.
    pipelines: HashMap<u32, Pipeline>,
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
    pub fn new(context: &Context, kernel: Kernel, rule: Rule) -> Self {
        let (gpu, options, layout) = (&context.gpu, &context.options, context.layout);
        let program =
            options.profile.time(Phase::Compile, || kernel.for_rule(rule, &context.capabilities));
        let blocks = u64::from(layout.columns) * u64::from(layout.size.height());
        let tile_rows = program
            .tile_rows(blocks, if context.capabilities.is_software() { 512 } else { 65_536 });
        let tiling =
            Tiling::new(layout, options.forced.tile_rows.unwrap_or(tile_rows).min(tile_rows));
        let flag_bytes = tiling.all_tiles() * 4;
        let flags = (!options.dense && flag_bytes <= context.capabilities.binding_bytes)
            .then(|| gpu.storage("flags", flag_bytes));
        let list = |band| {
            gpu.storage(
                "list",
                16 + flags.as_ref().map_or(0, |_| u64::from(tiling.tiles(band)) * 4),
            )
        };
        let lists = (0..tiling.bands.len()).map(list).collect();
        Self {
            kernel,
            rule,
            program,
            tiling,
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
    pub fn edited(&mut self, context: &Context, batch: &mut Batch<'_>, band: usize, area: Area) {
        if self.pass.is_some() {
            self.wake_all();
        }
        let Some(flags) = self.flags.as_ref().filter(|_| !self.flags_are_stale) else { return };
        let tiles = self.tiling.meeting(band, area);
        let workgroups = Workgroups::covering(tiles.across * tiles.down);
        batch.dispatch(Phase::Upload, &context.helper(Name::Wake), &tiles, &[flags], workgroups);
    }

    pub fn advance(
        &mut self,
        context: &Context,
        torus: &mut Torus,
        mut batch: Batch<'_>,
        most: u64,
        work: u64,
    ) -> Result<Slice> {
        if self.pass.as_ref().is_some_and(|pass| u64::from(pass.generations) > most) {
            self.wake_all();
        }
        let (mut generations, mut done) = (0, 0);
        while generations < most && done < work.max(1) && batch.len() < MOST_COMMANDS {
            let mut pass = match self.pass.take() {
                Some(pass) => pass,
                None => self.begin(context, torus, &mut batch, most - generations),
            };
            done += self.step_slice(context, torus, &mut batch, &mut pass, work.max(1));
            if pass.band < self.tiling.bands.len() {
                self.pass = Some(pass);
            } else {
                generations += u64::from(pass.generations);
                self.last_pass = Some((self.rule, pass.generations));
                torus.swap();
            }
        }
        let finished = batch.finished();
        let finished = Box::pin(async { finished.await.map(|()| Vec::new()) });
        Ok(Slice { generations, work: done, is_queued: true, finished })
    }

    fn parameters(&self, context: &Context, band: usize, pass: &Pass, wake: Flag) -> jobs::Pass {
        jobs::Pass {
            band: context.layout.band(band),
            strips: self.tiling.bands[band].rows.parts,
            strips_above: self.tiling.bands[band].above,
            all_strips: self.tiling.all_strips,
            generations: pass.generations,
            slice: pass.slice,
            slices: pass.slices,
            turn: self.turn,
            wake: wake as u32,
            listed: self.flags.is_some().into(),
        }
    }

    fn begin(
        &mut self,
        context: &Context,
        torus: &mut Torus,
        batch: &mut Batch<'_>,
        most: u64,
    ) -> Pass {
        let generations =
            self.program.pass_length(most.min(context.layout.longest_pass().into()) as u32);
        let pass = Pass { generations, band: 0, slice: 0, slices: 0 };
        torus.exchange(context, batch);
        if let Some(flags) = &self.flags {
            let stale = std::mem::take(&mut self.flags_are_stale);
            let wake = if stale {
                Flag::Empty
            } else {
                Flag::waking(self.rule, generations, self.last_pass)
            };
            self.turn ^= 1;
            for (band, list) in self.lists.iter().enumerate() {
                let workgroups = Workgroups::covering(self.tiling.tiles(band).div_ceil(32));
                batch.dispatch(
                    Phase::Skip,
                    &context.helper(Name::Plan),
                    &self.parameters(context, band, &pass, wake),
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
        context: &Context,
        torus: &Torus,
        batch: &mut Batch<'_>,
        pass: &mut Pass,
        work: u64,
    ) -> u64 {
        let band = context.layout.band(pass.band);
        let workgroups = self.tiling.tiles(pass.band).div_ceil(self.program.tiles_per_workgroup());
        let band_work = u64::from(band.width) * u64::from(band.rows) * u64::from(pass.generations);
        if pass.slice == 0 {
            pass.slices = (band_work / work).clamp(1, workgroups.into()) as u32;
        }
        let parameters = self.parameters(context, pass.band, pass, Flag::Empty);
        let pipeline = self.pipelines.entry(pass.generations).or_insert_with(|| {
            context.compile(&self.program.shader(
                pass.generations,
                &context.layout,
                &context.capabilities,
            ))
        });
        let buffers = [torus.front(pass.band), torus.back(pass.band), &self.lists[pass.band]];
        batch.dispatch(
            Phase::Step,
            pipeline,
            &parameters,
            &buffers,
            Workgroups::Direct((workgroups - pass.slice).div_ceil(pass.slices)),
        );
        pass.slice += 1;
        if pass.slice == pass.slices {
            if let Some(flags) = &self.flags {
                let buffers = [&buffers[..], &[flags]].concat();
                batch.dispatch(
                    Phase::Skip,
                    &context.helper(Name::Settle),
                    &parameters,
                    &buffers,
                    Workgroups::covering(self.tiling.tiles(pass.band)),
                );
            }
            (pass.band, pass.slice) = (pass.band + 1, 0);
        }
        band_work / u64::from(pass.slices)
    }
}
