//! Advances a torus, in passes of several generations.
//!
//! A pass exchanges the bands' edges, steps the awake tiles into the back buffers, and only then
//! swaps the buffers. For a single band of modest size, that is one dispatch. A long pass is cut
//! into parts over several slices. An edit can abandon it, since the front buffers are untouched.

use std::collections::{HashMap, HashSet};

use super::{
    Batch, Context, Kernel, KernelConfig, Pipeline, Torus, Workgroups,
    batch::{MOST_COMMANDS, u64_from_words},
    chance::AfterPass,
    params,
    skipping::{ARGS_BYTES, SkipMode, Skipping},
};
use crate::{
    Rule,
    engine::{Flag, Pending, Request, Slice, Tally, profile::Phase},
    life::Area,
};

/// The most generations that one slice can count.
const MOST_TALLIES: usize = 8192;

/// The properties of a pass that select its shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PassKind {
    /// Its generations, if the shader depends on them.
    pub compiled_length: Option<u32>,
    pub counts: bool,
}

/// A pass in progress.
struct Pass {
    generations: u32,
    wake_threshold: Flag,
    /// If it counts, how many generations the slice has counted before it.
    first_tally: Option<u32>,
    /// The next dispatch: a band, and one of its parts.
    band: usize,
    part: u32,
    parts: u32,
}

/// A slice while it is being put together.
struct SliceBuilder<'a, 'b> {
    context: &'a Context,
    torus: &'a mut Torus,
    batch: Batch<'b>,
    after_pass: AfterPass<'a>,
    request: Request,
    generations: u64,
    work: u64,
    /// The generations that its finished passes count.
    counted: Vec<u64>,
}

impl SliceBuilder<'_, '_> {
    /// Whether the slice can take `work` more, and the few commands that this needs.
    fn can_add(&self, work: u64) -> bool {
        self.work.saturating_add(work) <= self.request.work && self.batch.len() + 4 < MOST_COMMANDS
    }
}

pub(super) struct Stepper {
    pub config: KernelConfig,
    pub skipping: Skipping,
    /// The counts of a slice's generations: for each counter, a low word and a high word.
    totals: wgpu::Buffer,
    /// The kinds of pass that the driver is known to run correctly. No other kind is started.
    pub checked: HashSet<PassKind>,
    /// Cell updates a second with every tile awake, once that has been measured.
    pub dense_rate: Option<f64>,
    kernels: HashMap<PassKind, Pipeline>,
    /// The key is whether the pass counts.
    list_pipelines: HashMap<bool, Pipeline>,
    unfinished: Option<Pass>,
}

impl Stepper {
    /// A stepper for an empty torus.
    pub fn new(context: &Context, kernel: Kernel, rule: Rule) -> Self {
        let Context { gpu, settings, capabilities, layout, .. } = context;
        let fit = || KernelConfig::new(kernel, rule, *layout, *capabilities, &settings.overrides);
        let config =
            settings.profile.time(Phase::Compile, fit).counting_births(settings.counts_births);
        Self {
            skipping: Skipping::new(context, &config),
            totals: gpu.storage("totals", (MOST_TALLIES * config.counters() * 8) as u64),
            config,
            checked: HashSet::new(),
            dense_rate: None,
            kernels: HashMap::new(),
            list_pipelines: HashMap::new(),
            unfinished: None,
        }
    }

    /// Abandons any pass in progress, and has the next one step every tile.
    pub fn wake_all(&mut self) {
        self.unfinished = None;
        self.skipping.is_stale = true;
    }

    /// Wakes the tiles of `area`, which lies in `band`.
    pub fn edited(&mut self, context: &Context, batch: &mut Batch<'_>, band: usize, area: Area) {
        if self.unfinished.is_some() {
            self.wake_all();
        }
        self.skipping.wake(context, batch, self.config.tiling.meeting(band, area));
    }

    /// Submits a slice. It continues one pass, and then adds all the whole passes that it can take.
    pub fn advance<'a>(
        &mut self,
        context: &'a Context,
        torus: &'a mut Torus,
        batch: Batch<'_>,
        request: Request,
        after_pass: AfterPass<'a>,
    ) -> Slice {
        if let Some(pass) = &self.unfinished {
            let length = u64::from(pass.generations);
            if length > request.most || request.counts(0, length) && pass.first_tally.is_none() {
                self.wake_all();
            }
        }
        let mut slice = SliceBuilder {
            context,
            torus,
            batch,
            after_pass,
            request,
            generations: 0,
            work: 0,
            counted: Vec::new(),
        };
        let bands = self.config.tiling.bands.len();
        // The totals are cleared first, so that all dispatches share one compute pass with the
        // fence. On Metal, each compute pass can fail by itself.
        let is_counting = self.unfinished.as_ref().is_some_and(|pass| pass.first_tally.is_some());
        if request.schedule.is_some() && !is_counting {
            slice.batch.clear(Phase::Count, &self.totals, self.totals.size());
        }

        let mut pass = self.unfinished.take().unwrap_or_else(|| self.begin(&mut slice));
        self.step_part(&mut slice, &mut pass);
        while pass.band < bands && slice.can_add(1) {
            self.step_part(&mut slice, &mut pass);
        }
        if pass.band < bands {
            self.unfinished = Some(pass);
        } else {
            self.end(&mut slice, &pass);
            while self.can_add_pass(&slice) {
                let mut pass = self.begin(&mut slice);
                while pass.band < bands {
                    self.step_part(&mut slice, &mut pass);
                }
                self.end(&mut slice, &pass);
            }
        }
        let SliceBuilder { batch, generations, work, counted, .. } = slice;
        Slice { generations, work, finished: self.submit(batch, counted) }
    }

    /// The length of the pass that comes after `done` generations of a slice.
    fn next_length(&self, context: &Context, request: Request, done: u64) -> u32 {
        let mut most = request.most - done;
        if self.config.is_resident {
            // A resident pass cannot be cut into parts, so its length must limit its work.
            let affordable = request.work / context.layout.size.cells();
            most = most.min(affordable.clamp(1, u32::MAX.into()).next_multiple_of(16));
        }
        self.config.pass_length(most)
    }

    /// The kind of that pass, if it has yet to be checked.
    fn next_unchecked(&self, context: &Context, request: Request, done: u64) -> Option<PassKind> {
        let length = self.next_length(context, request, done);
        let kind = PassKind {
            compiled_length: self.config.compiled_length(length),
            counts: request.counts(done, length.into()),
        };
        (!context.settings.trusts_driver && !self.checked.contains(&kind)).then_some(kind)
    }

    /// Returns an unchecked kind of pass that could begin a slice for `request`, with any work.
    pub fn unchecked(&self, context: &Context, request: Request) -> Option<PassKind> {
        let with = |work| self.next_unchecked(context, Request { work, ..request }, 0);
        with(0).or(with(u64::MAX))
    }

    fn can_add_pass(&self, slice: &SliceBuilder<'_, '_>) -> bool {
        let SliceBuilder { context, request, generations: done, .. } = *slice;
        if done == request.most || self.next_unchecked(context, request, done).is_some() {
            return false;
        }
        let length = self.next_length(context, request, done);
        let work = context.layout.size.cells().saturating_mul(length.into());
        slice.can_add(work) && slice.counted.len() + length as usize <= MOST_TALLIES
    }

    fn begin(&mut self, slice: &mut SliceBuilder<'_, '_>) -> Pass {
        let generations = self.next_length(slice.context, slice.request, slice.generations);
        let counts = slice.request.counts(slice.generations, generations.into());
        slice.torus.exchange(slice.context, &mut slice.batch);
        let wake_threshold =
            self.skipping.begin_pass(&mut slice.batch, self.config.rule, generations);
        let first_tally = counts.then_some(slice.counted.len() as u32);
        Pass { generations, wake_threshold, first_tally, band: 0, part: 0, parts: 0 }
    }

    fn end(&mut self, slice: &mut SliceBuilder<'_, '_>, pass: &Pass) {
        if pass.first_tally.is_some() {
            let before = slice.request.generation + slice.generations;
            slice.counted.extend((1..=u64::from(pass.generations)).map(|more| before + more));
        }
        slice.generations += u64::from(pass.generations);
        self.skipping.end_pass(self.config.rule, pass.generations);
        if !self.config.is_resident {
            slice.torus.swap();
        }
        slice.torus.changed();
        (slice.after_pass)(&mut slice.batch, slice.torus, slice.generations);
    }

    /// Dispatches the next part of `pass`, of at most about a slice's work.
    fn step_part(&mut self, slice: &mut SliceBuilder<'_, '_>, pass: &mut Pass) {
        let band = slice.context.layout.band(pass.band);
        let band_work = u64::from(band.width) * u64::from(band.rows) * u64::from(pass.generations);
        let tiles = self.config.tiling.tiles(pass.band);
        let all_workgroups = tiles.div_ceil(self.config.tiles_per_workgroup());
        let is_listed = self.skipping.mode == SkipMode::List;
        if pass.part == 0 {
            let parts = band_work / slice.request.work.max(1);
            // A part too small to fill the device would be done no sooner.
            let most_parts = u64::from(all_workgroups) / slice.context.capabilities.busy_workgroups;
            pass.parts = parts.min(most_parts).max(1) as u32;
            if is_listed {
                self.list_tiles(slice, pass);
            }
        }

        let params = self.params(slice.context, pass);
        let counts = pass.first_tally.is_some();
        let kind =
            PassKind { compiled_length: self.config.compiled_length(pass.generations), counts };
        let compile = || slice.context.compile(&self.config.shader(pass.generations, counts));
        let pipeline = self.kernels.entry(kind).or_insert_with(compile);
        let [flags, next_flags, kept_counts] = self.skipping.buffers(counts);
        let list = &self.skipping.lists[pass.band].buffer;
        let (front, back) = (slice.torus.front(pass.band), slice.torus.back(pass.band));
        let buffers = [flags, next_flags, kept_counts, &self.totals, list, front, back];
        let workgroups = if is_listed {
            Workgroups::Indirect(list.clone(), u64::from(params.args_index) * ARGS_BYTES)
        } else {
            Workgroups::Direct((all_workgroups - pass.part).div_ceil(pass.parts))
        };
        slice.batch.dispatch(Phase::Step, pipeline, &params, &buffers, workgroups);

        slice.work += band_work / u64::from(pass.parts);
        pass.part += 1;
        if pass.part == pass.parts {
            pass.band += 1;
            pass.part = 0;
        }
    }

    fn list_tiles(&mut self, slice: &mut SliceBuilder<'_, '_>, pass: &Pass) {
        self.skipping.lists[pass.band].args_index ^= 1;
        let params = self.params(slice.context, pass);
        let counts = pass.first_tally.is_some();
        let compile = || slice.context.compile(&self.config.list_shader(counts));
        let pipeline = self.list_pipelines.entry(counts).or_insert_with(compile);
        let [flags, next_flags, kept_counts] = self.skipping.buffers(counts);
        let buffers =
            [flags, next_flags, kept_counts, &self.totals, &self.skipping.lists[pass.band].buffer];
        let workgroups = Workgroups::covering(self.config.tiling.tiles(pass.band));
        slice.batch.dispatch(Phase::Skip, pipeline, &params, &buffers, workgroups);
    }

    fn params(&self, context: &Context, pass: &Pass) -> params::Pass {
        let tiling = &self.config.tiling;
        params::Pass {
            band: context.layout.band(pass.band),
            strips: tiling.bands[pass.band].rows.parts,
            strips_above: tiling.bands[pass.band].above,
            all_strips: tiling.all_strips,
            generations: pass.generations,
            part: pass.part,
            parts: pass.parts,
            skipping: self.skipping.mode as u32,
            wake_threshold: pass.wake_threshold as u32,
            number: self.skipping.pass_number,
            args_index: self.skipping.lists[pass.band].args_index,
            first_tally: pass.first_tally.unwrap_or(0),
            one: 1,
            minus_two: 2u32.wrapping_neg(),
            height: context.layout.size.height(),
        }
    }

    /// Submits a slice, and brings back the counts of the generations that it has `counted`.
    fn submit(&self, batch: Batch<'_>, counted: Vec<u64>) -> Pending<Vec<Tally>> {
        if counted.is_empty() {
            let finished = batch.finished();
            return Box::pin(async { finished.await.map(|()| Vec::new()) });
        }
        let tally_words = 2 * self.config.counters();
        let words = batch.download(&self.totals, (counted.len() * tally_words * 4) as u64);
        let kinds = self.config.rule.kinds();
        let tally = move |(generation, words): (u64, &[u32])| {
            Tally::of(generation, kinds, words.chunks(2).map(u64_from_words))
        };
        Box::pin(async move {
            let words = words.await?;
            Ok(counted.into_iter().zip(words.chunks(tally_words)).map(tally).collect())
        })
    }
}
