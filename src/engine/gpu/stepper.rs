//! Advances a torus, in passes of several generations.
//!
//! A pass exchanges the bands' edges, steps the tiles that are awake into the back buffers, and only
//! then swaps the buffers. On a lone band of modest size that is one dispatch. A long pass is cut
//! into parts, over several slices. An edit abandons it, which has not touched the present cells.

use std::collections::{HashMap, HashSet};

use super::{
    Batch, Context, Fitted, Kernel, Pipeline, Torus, Workgroups,
    batch::{MOST_COMMANDS, long_word},
    jobs,
    skipping::{Method, Skipping},
};
use crate::{
    Rule,
    engine::{Flag, Pending, Request, Slice, Tally, profile::Phase},
    life::Area,
};

/// Generations that one slice can count.
const MOST_TALLIES: usize = 8192;

/// What decides the shader of one of an engine's passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PassKind {
    /// Its generations, if the shader depends on them.
    pub compiled_length: Option<u32>,
    pub counts: bool,
}

/// A pass in progress.
struct Pass {
    generations: u32,
    wake: Flag,
    /// If it counts, how many generations the slice has counted before it.
    first_tally: Option<u32>,
    /// The next dispatch: a band, and one of its parts.
    band: usize,
    part: u32,
    parts: u32,
}

/// A slice while it is being put together.
struct Draft<'a> {
    context: &'a Context,
    torus: &'a mut Torus,
    batch: Batch<'a>,
    request: Request,
    generations: u64,
    work: u64,
    /// The generations that its finished passes count.
    counted: Vec<u64>,
}

impl Draft<'_> {
    /// Whether there is room for `work` more, and for the few commands that that takes.
    fn has_room(&self, work: u64) -> bool {
        self.work.saturating_add(work) <= self.request.work && self.batch.len() + 4 < MOST_COMMANDS
    }
}

pub(super) struct Stepper {
    pub fitted: Fitted,
    pub skipping: Skipping,
    /// The counts of a slice's generations: for each counter, a low word and a high word.
    totals: wgpu::Buffer,
    /// The kinds of pass that the driver is known to run rightly. No other is started.
    pub checked: HashSet<PassKind>,
    /// Cell updates a second with every tile awake, once that has been measured.
    pub dense_rate: Option<f64>,
    kernels: HashMap<PassKind, Pipeline>,
    /// By whether the pass counts.
    planners: HashMap<bool, Pipeline>,
    unfinished: Option<Pass>,
}

impl Stepper {
    /// A stepper for an empty torus.
    pub fn new(context: &Context, kernel: Kernel, rule: Rule) -> Self {
        let Context { gpu, settings, capabilities, layout, .. } = context;
        let fit = || Fitted::new(kernel, rule, *layout, *capabilities, &settings.overrides);
        let fitted =
            settings.profile.time(Phase::Compile, fit).counting_births(settings.counts_births);
        Self {
            skipping: Skipping::new(context, &fitted),
            totals: gpu.storage("totals", (MOST_TALLIES * fitted.counters() * 8) as u64),
            fitted,
            checked: HashSet::new(),
            dense_rate: None,
            kernels: HashMap::new(),
            planners: HashMap::new(),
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
        self.skipping.wake(context, batch, self.fitted.tiling.meeting(band, area));
    }

    /// Submits a slice: more of one pass, and then as many whole passes as there is room for.
    pub fn advance<'a>(
        &mut self,
        context: &'a Context,
        torus: &'a mut Torus,
        batch: Batch<'a>,
        request: Request,
    ) -> Slice {
        if let Some(pass) = &self.unfinished {
            let length = u64::from(pass.generations);
            if length > request.most || request.counts(0, length) && pass.first_tally.is_none() {
                self.wake_all();
            }
        }
        let mut draft =
            Draft { context, torus, batch, request, generations: 0, work: 0, counted: Vec::new() };
        let bands = self.fitted.tiling.bands.len();
        // This comes first so that all dispatches share one compute pass with the stamp: on Metal
        // each compute pass can fail alone.
        let is_counting = self.unfinished.as_ref().is_some_and(|pass| pass.first_tally.is_some());
        if request.schedule.is_some() && !is_counting {
            draft.batch.clear(Phase::Count, &self.totals, self.totals.size());
        }

        let mut pass = self.unfinished.take().unwrap_or_else(|| self.begin(&mut draft));
        self.step_part(&mut draft, &mut pass);
        while pass.band < bands && draft.has_room(1) {
            self.step_part(&mut draft, &mut pass);
        }
        if pass.band < bands {
            self.unfinished = Some(pass);
        } else {
            self.end(&mut draft, &pass);
            while self.has_room_for_pass(&draft) {
                let mut pass = self.begin(&mut draft);
                while pass.band < bands {
                    self.step_part(&mut draft, &mut pass);
                }
                self.end(&mut draft, &pass);
            }
        }
        let Draft { batch, generations, work, counted, .. } = draft;
        Slice { generations, work, finished: self.submit(batch, counted) }
    }

    /// The length of the pass that comes after `done` generations of a slice.
    fn next_length(&self, context: &Context, request: Request, done: u64) -> u32 {
        let mut most = request.most - done;
        if self.fitted.is_resident {
            // Such a pass cannot be cut into parts.
            let affordable = request.work / context.layout.size.cells();
            most = most.min(affordable.clamp(1, u32::MAX.into()).next_multiple_of(16));
        }
        self.fitted.pass_length(most)
    }

    /// The kind of that pass, if it has yet to be checked.
    fn next_unchecked(&self, context: &Context, request: Request, done: u64) -> Option<PassKind> {
        let length = self.next_length(context, request, done);
        let kind = PassKind {
            compiled_length: self.fitted.compiled_length(length),
            counts: request.counts(done, length.into()),
        };
        (!context.settings.trusts_driver && !self.checked.contains(&kind)).then_some(kind)
    }

    /// A kind of pass that has yet to be checked, and with which a slice for `request` may begin,
    /// whatever its work.
    pub fn unchecked(&self, context: &Context, request: Request) -> Option<PassKind> {
        let with = |work| self.next_unchecked(context, Request { work, ..request }, 0);
        with(0).or(with(u64::MAX))
    }

    fn has_room_for_pass(&self, draft: &Draft<'_>) -> bool {
        let Draft { context, request, generations: done, .. } = *draft;
        if done == request.most || self.next_unchecked(context, request, done).is_some() {
            return false;
        }
        let length = self.next_length(context, request, done);
        let work = context.layout.size.cells().saturating_mul(length.into());
        draft.has_room(work) && draft.counted.len() + length as usize <= MOST_TALLIES
    }

    fn begin(&mut self, draft: &mut Draft<'_>) -> Pass {
        let generations = self.next_length(draft.context, draft.request, draft.generations);
        let counts = draft.request.counts(draft.generations, generations.into());
        draft.torus.exchange(draft.context, &mut draft.batch);
        Pass {
            generations,
            wake: self.skipping.begin_pass(&mut draft.batch, self.fitted.rule, generations),
            first_tally: counts.then_some(draft.counted.len() as u32),
            band: 0,
            part: 0,
            parts: 0,
        }
    }

    fn end(&mut self, draft: &mut Draft<'_>, pass: &Pass) {
        if pass.first_tally.is_some() {
            let before = draft.request.generation + draft.generations;
            draft.counted.extend((1..=u64::from(pass.generations)).map(|more| before + more));
        }
        draft.generations += u64::from(pass.generations);
        self.skipping.end_pass(self.fitted.rule, pass.generations);
        if !self.fitted.is_resident {
            draft.torus.swap();
        }
        draft.torus.changed();
    }

    /// Dispatches the next part of `pass`, of at most about a slice's work.
    fn step_part(&mut self, draft: &mut Draft<'_>, pass: &mut Pass) {
        let band = draft.context.layout.band(pass.band);
        let band_work = u64::from(band.width) * u64::from(band.rows) * u64::from(pass.generations);
        let tiles = self.fitted.tiling.tiles(pass.band);
        let all_workgroups = tiles.div_ceil(self.fitted.tiles_per_workgroup());
        let is_listed = self.skipping.method == Method::TakesList;
        if pass.part == 0 {
            let parts = band_work / draft.request.work.max(1);
            // A part too small to fill the device would be done no sooner.
            let most_parts = u64::from(all_workgroups) / draft.context.capabilities.filled_by;
            pass.parts = parts.min(most_parts).max(1) as u32;
            if is_listed {
                self.list_tiles(draft, pass);
            }
        }

        let job = self.job(draft.context, pass);
        let counts = pass.first_tally.is_some();
        let compiled_length = self.fitted.compiled_length(pass.generations);
        let pipeline =
            self.kernels.entry(PassKind { compiled_length, counts }).or_insert_with(|| {
                draft.context.compile(&self.fitted.shader(pass.generations, counts))
            });
        let [flags, next_flags, kept_counts] = self.skipping.buffers(counts);
        let list = self.skipping.list(pass.band);
        let (front, back) = (draft.torus.front(pass.band), draft.torus.back(pass.band));
        let buffers = [flags, next_flags, kept_counts, &self.totals, list, front, back];
        let workgroups = if is_listed {
            self.skipping.launch(pass.band)
        } else {
            Workgroups::Direct((all_workgroups - pass.part).div_ceil(pass.parts))
        };
        draft.batch.dispatch(Phase::Step, pipeline, &job, &buffers, workgroups);

        draft.work += band_work / u64::from(pass.parts);
        pass.part += 1;
        if pass.part == pass.parts {
            pass.band += 1;
            pass.part = 0;
        }
    }

    fn list_tiles(&mut self, draft: &mut Draft<'_>, pass: &Pass) {
        self.skipping.next_turn(pass.band);
        let job = self.job(draft.context, pass);
        let counts = pass.first_tally.is_some();
        let pipeline = self
            .planners
            .entry(counts)
            .or_insert_with(|| draft.context.compile(&self.fitted.planner(counts)));
        let [flags, next_flags, kept_counts] = self.skipping.buffers(counts);
        let buffers = [flags, next_flags, kept_counts, &self.totals, self.skipping.list(pass.band)];
        let workgroups = Workgroups::covering(self.fitted.tiling.tiles(pass.band));
        draft.batch.dispatch(Phase::Skip, pipeline, &job, &buffers, workgroups);
    }

    fn job(&self, context: &Context, pass: &Pass) -> jobs::Pass {
        let tiling = &self.fitted.tiling;
        jobs::Pass {
            band: context.layout.band(pass.band),
            strips: tiling.bands[pass.band].rows.parts,
            strips_above: tiling.bands[pass.band].above,
            all_strips: tiling.all_strips,
            generations: pass.generations,
            part: pass.part,
            parts: pass.parts,
            skipping: self.skipping.method as u32,
            wake: pass.wake as u32,
            number: self.skipping.pass_number,
            turn: self.skipping.turn(pass.band),
            first_tally: pass.first_tally.unwrap_or(0),
            one: 1,
            minus_two: 2u32.wrapping_neg(),
        }
    }

    /// Submits a slice, and brings back the counts of the generations that it has `counted`.
    fn submit(&self, batch: Batch<'_>, counted: Vec<u64>) -> Pending<Vec<Tally>> {
        if counted.is_empty() {
            let finished = batch.finished();
            return Box::pin(async { finished.await.map(|()| Vec::new()) });
        }
        let tally_words = 2 * self.fitted.counters();
        let words = batch.download(&self.totals, (counted.len() * tally_words * 4) as u64);
        let kinds = self.fitted.rule.kinds();
        let tally = move |(generation, words): (u64, &[u32])| {
            Tally::of(generation, kinds, words.chunks(2).map(long_word))
        };
        Box::pin(async move {
            let words = words.await?;
            Ok(counted.into_iter().zip(words.chunks(tally_words)).map(tally).collect())
        })
    }
}
