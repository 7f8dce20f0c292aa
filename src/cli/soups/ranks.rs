//! Soups on the ranks of a cluster. The ranks take blocks of seeds in turn, and each sends back the
//! rows of a block with one census for all of it.

use std::{
    collections::VecDeque,
    sync::Arc,
    task::{Context, Poll, Waker},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use super::{
    arguments::{Arguments, Plan},
    results::{Results, Source},
};
use crate::{
    Cycle, Fate, Result, Rule,
    cli::census::Totals,
    cluster::{LeaderLink, WorkerLink},
    engine::{
        Description,
        sharded::{Message, Outbox, Transport, pack_json, unpack_json},
    },
    units::counted,
};

/// The blocks that each rank may be ahead, so that a slow soup holds up no other rank.
const AHEAD: u64 = 16;

/// A rank's first job, which says how the seeds are cut into blocks. Each later job asks it for its
/// next block.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Assignment {
    first_seed: u64,
    count: u64,
    block_length: u64,
}

impl Assignment {
    fn blocks(&self) -> u64 {
        self.count.div_ceil(self.block_length)
    }

    fn seeds(self, block: u64) -> impl Iterator<Item = u64> {
        let start = block * self.block_length;
        let end = start.saturating_add(self.block_length).min(self.count);
        (start..end).map(move |index| self.first_seed + index)
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Block {
    cycles: Vec<Option<Cycle>>,
    objects: Totals,
}

/// A rank's part: it runs its own blocks of `soups`, as they are asked for.
pub(super) fn serve(link: &mut WorkerLink, arguments: &Arguments) -> Result<()> {
    let Some(job) = link.next_job() else { return Ok(()) };
    let (assignment, size, rule): (Assignment, String, String) = unpack_json(&job.words)?;
    let Plan { soups, options, .. } =
        arguments.plan_for(size.parse()?, Rule::from_definition(&rule)?)?;
    let ranks = u64::from(link.ranks);
    let mut own = (u64::from(link.rank)..assignment.blocks()).step_by(ranks as usize);
    let seeds = own.clone().flat_map(move |block| assignment.seeds(block));
    let most = assignment.blocks().div_ceil(ranks).saturating_mul(assignment.block_length);
    let mut fates = soups.run_seeds(Box::new(seeds), most, &link.resources.adapt(options))?;
    link.answer(pack_json(&fates.describe())?);
    while link.next_job().is_some()
        && let Some(number) = own.next()
    {
        let mut block = Block::default();
        for _ in assignment.seeds(number) {
            let Some(fate) = fates.next_while(|| !link.is_over()).transpose()? else {
                return Ok(());
            };
            block.cycles.push(fate.cycle);
            if let Some(census) = fate.census {
                block.objects.add(census, Some(fate.seed));
            }
        }
        link.answer(pack_json(&block)?);
    }
    Ok(())
}

/// The leader's part: it shares out `count` seeds from `first_seed` on, asks the ranks for their
/// blocks, and collects them in order.
pub(super) fn distribute(
    link: Arc<LeaderLink>,
    Plan { size, rule, .. }: &Plan,
    first_seed: u64,
    count: u64,
) -> Result<(Description, Source)> {
    let ranks = u64::from(link.ranks);
    let block_length = ((1 << 22) / size.cells()).min(count / (AHEAD * ranks)).clamp(1, 4096);
    let assignment = Assignment { first_seed, count, block_length };
    let job = pack_json(&(assignment, size.to_string(), rule.definition()))?;
    let mut engine: Description = link.ask_all(&job)?.swap_remove(0);
    engine.text += &format!(" on {}", counted(ranks, "rank"));

    // These are the number of the next block to add, and the answers for it and those after it.
    let mut next: u64 = 0;
    let mut answers = VecDeque::new();
    let source = move |results: &mut Results<'_>| {
        let end = next.saturating_add(AHEAD * ranks).min(assignment.blocks());
        for block in next + answers.len() as u64..end {
            answers.push_back(link.ask((block % ranks) as u32, Message::default()));
        }
        let Some(answer) = answers.front_mut() else { return Ok(()) };
        let Poll::Ready(words) = answer.as_mut().poll(&mut Context::from_waker(Waker::noop()))
        else {
            std::thread::sleep(Duration::from_millis(2));
            return Ok(());
        };
        answers.pop_front();
        let block: Block = unpack_json(&words?)?;
        let rows = assignment.seeds(next).zip(block.cycles);
        next += 1;
        let fates = rows.map(|(seed, cycle)| Fate { seed, cycle, census: None });
        results.add_block(fates, block.objects)
    };
    Ok((engine, Box::new(source)))
}
