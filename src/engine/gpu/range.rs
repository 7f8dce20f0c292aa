//! Advances a torus under Larger than Life, a generation at a time. `shaders/slab.wgsl` says how.
//!
//! No tile sleeps. A generation may be spread over several slices, a slab or more in each. An edit can
//! abandon it, since the front buffers are untouched until its end.

use std::collections::BTreeSet;

use super::{
    Batch, Context, Layout, Pipeline, Shader, ShaderId, Torus, Workgroups,
    batch::{MOST_COMMANDS, u64_from_words},
    chance::AfterPass,
    params::Slab,
};
use crate::{
    Rule,
    engine::{
        Pending, Request, Slice, Tally,
        profile::Phase,
        range::{Path, Recipe},
    },
    life::{Area, RangeRule, Surface},
};

/// The words that a generation's counts take: those of states 1 and 2 and of births, in 64 bits each.
const TALLY_WORDS: usize = 6;
/// The most that a slab's masks should take.
const SLAB_BYTES: u64 = 1 << 25;
/// The most taps of a cell, over all its cells, that a slab should take. A small GPU does that in 0.1 s.
const SLAB_TAPS: u64 = 1 << 35;
/// Mesa 22's lavapipe silently ends an invocation's loops after 65,535 iterations in all.
const MOST_ITERATIONS: usize = 50_000;

/// The bits of a sum in `shaders/range_sums.wgsl`, one of which is spare.
fn field_bits(recipe: &Recipe) -> u32 {
    ((recipe.span.max(64).ilog2() + 2).next_power_of_two()).min(32)
}

/// The invocations in a workgroup of that shader.
fn lanes(recipe: &Recipe) -> u32 {
    if recipe.path == Path::Diagonals { 128 } else { 64 }
}

/// The shaders for the masks, for the sums, for the states, and for the states with counting.
pub(super) fn shaders(recipe: &Recipe, layout: &Layout) -> [Shader; 4] {
    let mask = |states: &Vec<u8>| {
        Vec::from_iter(states.iter().map(|state| format!("in_state(cells, {state}u)"))).join(" | ")
    };
    let masks = Vec::from_iter(recipe.masks.iter().map(mask)).join(", ");
    let masks =
        format!("fn masks_of(cells: BitPlanes) -> array<u32, MASKS> {{ return array({masks}); }}");
    let with_masks = |name| layout.shader(name).with("MASKS", recipe.masks.len() as u32);
    let states = |counts| {
        layout
            .shader(ShaderId::RangeStates)
            .with("STATES", recipe.states)
            .with_flag("COUNTS", counts)
    };
    [
        with_masks(ShaderId::RangeMasks)
            .with_flag("BOUNDED", layout.size.surface() == Surface::Bounded)
            .with_include("masks", masks),
        with_masks(ShaderId::RangeSums)
            .with("FIELD", field_bits(recipe))
            .with("LANES", lanes(recipe))
            .with_flag("BY_TWO", recipe.path == Path::DownByTwo)
            .with_flag("TWICE", recipe.path == Path::DownTwice)
            .with_flag("ACROSS", recipe.path == Path::DownAndAcross)
            .with_flag("DIAGONALS", recipe.path == Path::Diagonals),
        states(false),
        states(true),
    ]
}

/// The taps and then the ranges, as `shaders/range_sums.wgsl` reads them.
fn table(recipe: &Recipe, border: u32) -> Vec<[u32; 4]> {
    let taps = recipe.taps.iter().map(|tap| {
        let (word, trail) = (border as i32 + tap.x.div_euclid(32), recipe.radius as i32 - tap.y);
        [word, 32 * tap.mask as i32 + tap.x.rem_euclid(32), trail, tap.weight]
            .map(i32::cast_unsigned)
    });
    let field = field_bits(recipe);
    let ones = u32::MAX / (u32::MAX >> (32 - field));
    let limit = |sum: i64| (((1 << (field - 1)) - sum) as u32).wrapping_mul(ones);
    let ranges =
        recipe.sums.iter().flatten().map(|it| [limit(*it.start()), limit(it.end() + 1), 0, 0]);
    // No buffer may be empty.
    taps.chain(ranges).chain([[0; 4]]).collect()
}

pub(super) struct RangeStepper {
    rule: Rule,
    recipe: Recipe,
    pub shaders: [Shader; 4],
    pipelines: [Option<Pipeline>; 4],
    /// Whether the driver is known to run the shaders correctly.
    pub is_checked: bool,
    /// The slabs of a generation, each with its band, and the next one to step.
    slabs: Vec<(usize, Area)>,
    pub next_slab: usize,
    /// Whether the generation in progress is being counted.
    is_counting: bool,
    /// The parameters that all slabs share.
    common: Slab,
    /// The rows that an invocation walks in one dispatch.
    dispatch_steps: u32,
    masks: wgpu::Buffer,
    table: wgpu::Buffer,
    lives: wgpu::Buffer,
    paused: wgpu::Buffer,
    totals: wgpu::Buffer,
}

impl RangeStepper {
    pub fn new(context: &Context, rule: Rule, range: &RangeRule) -> Self {
        let Context { gpu, layout, capabilities, settings, .. } = context;
        let (recipe, radius, size) = (Recipe::new(range), range.radius, layout.size);
        let (words, border) = (size.width().div_ceil(32), (radius + 2).div_ceil(32));
        let row_bytes = 4 * u64::from(words + 2 * border + 1) * recipe.masks.len() as u64;
        let row_taps = 32 * u64::from(words) * recipe.taps.len().max(1) as u64;
        let rows = (SLAB_BYTES / row_bytes).min(SLAB_TAPS / row_taps).max(2 * u64::from(radius));
        let rows = (rows as u32)
            .min(layout.band(0).rows)
            .min(settings.overrides.tile_rows.map_or(u32::MAX, |it| 3 * it));
        let slabs =
            layout.slabs(size.area(), u64::from(rows) * u64::from(size.width().max(32))).collect();

        // A walk starts two radii before its strip, but short strips give more invocations.
        let busy_lanes = if capabilities.is_software() { 512 } else { 1 << 17 };
        let strip_rows = (u64::from(words) * u64::from(rows) / busy_lanes) as u32;
        let strip_rows = strip_rows.clamp(radius.max(8), (16 * radius).max(128));
        let table = table(&recipe, border);
        let [births, survivals] = recipe.sums.each_ref().map(|list| list.len() as u32);
        let taps_end = recipe.taps.len() as u32;
        let common = Slab {
            world_height: size.height(),
            radius,
            words,
            border,
            strip_rows,
            taps_end,
            births_end: taps_end + births,
            survivals_end: taps_end + births + survivals,
            ..bytemuck::Zeroable::zeroed()
        };
        let dispatch_steps = (MOST_ITERATIONS / (table.len() + 4 * border as usize + 8)) as u32;
        let dispatch_steps = dispatch_steps.min(settings.overrides.tile_rows.unwrap_or(u32::MAX));
        let pauses = dispatch_steps < strip_rows + 2 * radius;
        let paused_lanes =
            if pauses { Self::workgroups(&recipe, &common, rows) * lanes(&recipe) } else { 1 };
        let table_buffer = gpu.storage("recipe", 16 * table.len() as u64);
        gpu.queue.write_buffer(&table_buffer, 0, bytemuck::cast_slice(&table));
        Self {
            rule,
            shaders: shaders(&recipe, layout),
            pipelines: Default::default(),
            is_checked: settings.trusts_driver,
            slabs,
            next_slab: 0,
            is_counting: false,
            common,
            dispatch_steps,
            masks: gpu.storage("masks", row_bytes * u64::from(rows + 2 * radius)),
            table: table_buffer,
            lives: gpu.storage("lives", 4 * u64::from(words) * u64::from(rows)),
            paused: gpu.storage(
                "paused",
                4 * u64::from(paused_lanes) * u64::from(2 * field_bits(&recipe) + 1),
            ),
            totals: gpu.storage("totals", (4 * TALLY_WORDS * MOST_COMMANDS) as u64),
            recipe,
        }
    }

    /// The workgroups that find the sums of a slab of so many `rows`.
    fn workgroups(recipe: &Recipe, slab: &Slab, rows: u32) -> u32 {
        let strips = rows.div_ceil(slab.strip_rows);
        match recipe.path {
            Path::Diagonals => strips * slab.words.div_ceil(lanes(recipe) - 4 * slab.border),
            _ => (strips * slab.words).div_ceil(lanes(recipe)),
        }
    }

    /// The most work for a slice, however quick the earlier ones were.
    pub fn most_work(&self) -> u64 {
        4 * SLAB_TAPS / self.recipe.taps.len().max(1) as u64
    }

    fn pipeline(&mut self, context: &Context, index: usize) -> Pipeline {
        self.pipelines[index].get_or_insert_with(|| context.compile(&self.shaders[index])).clone()
    }

    /// Dispatches the next slab. If the generation is counted, that is after so many `tallies` of the slice.
    fn step_slab(
        &mut self,
        context: &Context,
        torus: &Torus,
        batch: &mut Batch<'_>,
        tallies: usize,
    ) {
        let (layout, (band, area)) = (context.layout, self.slabs[self.next_slab]);
        let Slab { radius, words, border, strip_rows, .. } = self.common;
        let first_total = (tallies * TALLY_WORDS) as u32;
        let slab = Slab {
            band: layout.band(band),
            top: area.y,
            height: area.height,
            first_total,
            ..self.common
        };

        let beside = (1..=i64::from(radius))
            .flat_map(|far| [i64::from(area.y) - far, i64::from(area.rows().end - 1) + far]);
        let others =
            beside.filter(|_| layout.bands.parts > 1).filter_map(|y| layout.size.cell_at(0, y));
        let sources = others.map(|(_, y)| layout.bands.part_of(y) as usize).chain([band]);
        let workgroups =
            Workgroups::covering((area.height + 2 * radius) * (words + 2 * border + 1));
        for source in sources.collect::<BTreeSet<_>>() {
            let (pipeline, slab) =
                (self.pipeline(context, 0), Slab { band: layout.band(source), ..slab });
            batch.dispatch(
                Phase::Step,
                &pipeline,
                &slab,
                &[torus.front(source), &self.masks],
                workgroups.clone(),
            );
        }

        let workgroups = Workgroups::Direct(Self::workgroups(&self.recipe, &slab, area.height));
        for first_step in
            (0..strip_rows.min(area.height) + 2 * radius).step_by(self.dispatch_steps as usize)
        {
            let slab = Slab { first_step, end_step: first_step + self.dispatch_steps, ..slab };
            let pipeline = self.pipeline(context, 1);
            let buffers = [&self.masks, &self.table, &self.lives, &self.paused];
            batch.dispatch(Phase::Step, &pipeline, &slab, &buffers, workgroups.clone());
        }

        let pipeline = self.pipeline(context, 2 + usize::from(self.is_counting));
        let buffers = [torus.front(band), torus.back(band), &self.lives, &self.totals];
        batch.dispatch(
            Phase::Step,
            &pipeline,
            &slab,
            &buffers,
            Workgroups::covering(layout.columns * area.height),
        );
    }

    /// Submits a slice of at least one slab.
    pub fn advance(
        &mut self,
        context: &Context,
        torus: &mut Torus,
        mut batch: Batch<'_>,
        request: Request,
        after_pass: AfterPass<'_>,
    ) -> Slice {
        if request.counts(0, 1) != self.is_counting {
            self.next_slab = 0;
        }
        if request.schedule.is_some() && !(self.is_counting && self.next_slab > 0) {
            batch.clear(Phase::Count, &self.totals, self.totals.size());
        }
        let (mut generations, mut work, mut counted) = (0, 0, Vec::new());
        loop {
            self.is_counting = request.counts(generations, 1);
            self.step_slab(context, torus, &mut batch, counted.len());
            work += self.slabs[self.next_slab].1.cells();
            self.next_slab = (self.next_slab + 1) % self.slabs.len();
            // Only a slice's first generation may be left unfinished, as its counts are the first.
            let can_stop = generations == 0 || self.next_slab == 0;
            let mut coming = self.slabs[self.next_slab].1.cells();
            if self.next_slab == 0 {
                torus.swap();
                torus.changed();
                generations += 1;
                after_pass(&mut batch, torus, generations);
                counted.extend(self.is_counting.then_some(request.generation + generations));
                coming = context.layout.size.cells();
            }
            let is_full = work + coming > request.work || batch.len() + 4 > MOST_COMMANDS;
            if generations == request.most || can_stop && is_full {
                return Slice { generations, work, finished: self.submit(context, batch, counted) };
            }
        }
    }

    /// Submits a slice, and brings back the counts of the generations that it has `counted`.
    fn submit(
        &self,
        context: &Context,
        batch: Batch<'_>,
        counted: Vec<u64>,
    ) -> Pending<Vec<Tally>> {
        let words = batch.download(&self.totals, (4 * TALLY_WORDS * counted.len().max(1)) as u64);
        let (kinds, births) = (self.rule.kinds(), context.settings.counts_births.then_some(2));
        let tally = move |(generation, words): (u64, &[u32])| {
            Tally::of(
                generation,
                kinds,
                (0..kinds).chain(births).map(|it| u64_from_words(&words[2 * it..])),
            )
        };
        Box::pin(async move {
            Ok(counted.into_iter().zip(words.await?.chunks(TALLY_WORDS)).map(tally).collect())
        })
    }
}
