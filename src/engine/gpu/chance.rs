//! Leaves each generation that a stepper makes to chance. The stepper's own counts would be of the cells before
//! that, so these take their place.

use super::{
    Batch, BindGroups, Context, Layout, Pipeline, Shader, ShaderId, Torus, Workgroups,
    batch::{MOST_COMMANDS, u64_from_words},
    params::Draws,
};
use crate::{
    Rule,
    engine::{Pending, Request, Slice, Tally, profile::Phase},
};

/// What a stepper calls once it has made some more of a slice's generations, with how many it has made in all.
pub(super) type AfterPass<'a> = &'a mut dyn FnMut(&mut Batch<'_>, &Torus, u64);

pub(super) fn shader(rule: Rule, layout: &Layout, counts: bool) -> Shader {
    let shader = layout.shader(ShaderId::Chance).with("KINDS", rule.kinds() as u32);
    shader.with_flag("MIXED_KIND", rule.has_mixed_kind()).with_flag("COUNTS", counts)
}

pub(super) struct ChancePass {
    rule: Rule,
    /// The second one counts.
    pipelines: [Option<Pipeline>; 2],
    odds: wgpu::Buffer,
    totals: wgpu::Buffer,
}

impl ChancePass {
    pub fn new(Context { gpu, .. }: &Context, rule: Rule) -> Self {
        let odds = rule.chance().draws(0).map(|draw| draw.odds_of_none());
        let buffer = gpu.storage("odds", size_of_val(&odds) as u64);
        gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&odds));
        let totals = gpu.storage("totals", (8 * (rule.kinds() + 1) * MOST_COMMANDS) as u64);
        Self { rule, pipelines: Default::default(), odds: buffer, totals }
    }

    /// Has `step` submit a slice in passes of one generation that count nothing.
    pub fn advance(
        &mut self,
        context: &Context,
        bind_groups: &mut BindGroups,
        request: Request,
        step: impl FnOnce(Batch<'_>, Request, AfterPass<'_>) -> Slice,
    ) -> Slice {
        let (layout, rule, tally_words) = (context.layout, self.rule, 2 * (self.rule.kinds() + 1));
        let (mut batch, mut counted) = (context.batch(bind_groups), Vec::new());
        if request.schedule.is_some() {
            batch.clear(Phase::Count, &self.totals, self.totals.size());
        }
        let mut after = |batch: &mut Batch<'_>, torus: &Torus, done: u64| {
            let (counts, draws) =
                (request.counts(done - 1, 1), rule.chance().draws(request.generation + done - 1));
            let compile = || context.compile(&shader(rule, &layout, counts));
            let pipeline = self.pipelines[usize::from(counts)].get_or_insert_with(compile);
            let [stays, flips] = draws
                .map(|it| [it.key[0], it.key[1], it.threshold as u32, (it.threshold >> 32) as u32]);
            let ([first_word, first_row], first_total) =
                (draws[0].origin, (counted.len() * tally_words) as u32);
            for index in 0..layout.bands.parts as usize {
                let params = Draws {
                    band: layout.band(index),
                    stays,
                    flips,
                    first_word,
                    first_row,
                    first_total,
                };
                let buffers = [torus.back(index), torus.front(index), &self.odds, &self.totals];
                batch.dispatch(
                    Phase::Step,
                    pipeline,
                    &params,
                    &buffers,
                    Workgroups::covering(layout.columns * params.band.rows),
                );
            }
            counted.extend(counts.then_some(request.generation + done));
        };
        let slice = step(batch, Request { schedule: None, ..request }, &mut after);
        if counted.is_empty() {
            return slice;
        }
        let words = context
            .batch(bind_groups)
            .download(&self.totals, (4 * tally_words * counted.len()) as u64);
        let counters = rule.kinds() + usize::from(context.settings.counts_births);
        let tally = move |(generation, words): (u64, &[u32])| {
            Tally::of(generation, rule.kinds(), words.chunks(2).map(u64_from_words).take(counters))
        };
        let finished: Pending<Vec<Tally>> = Box::pin(async move {
            slice.finished.await?;
            Ok(counted.into_iter().zip(words.await?.chunks(tally_words)).map(tally).collect())
        });
        Slice { generations: slice.generations, work: slice.work, finished }
    }
}
