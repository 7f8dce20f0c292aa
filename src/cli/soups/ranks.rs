//! Soups on the ranks of a cluster. The ranks take blocks of seeds in turn, and each sends back the
//! rows of a block with one census for all of it.

use std::{
    collections::VecDeque,
    sync::Arc,
    task::{Context, Poll, Waker},
    time::Duration,
};

use pollster::block_on;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{results::Results, source::Source};
use crate::{
    Cycle, EngineKind, Fate, Options, Result, Size, Soups,
    cli::census::Totals,
    cluster::{LeaderLink, WorkerLink},
    engine::{
        Description, Pending,
        sharded::{Message, Outbox, Transport, pack_bytes, unpack_bytes},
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
    /// The transient, period and population of each soup that repeats.
    cycles: Vec<Option<[u64; 3]>>,
    objects: Totals,
}

fn encode(value: &impl Serialize) -> Result<Vec<u32>> {
    Ok(pack_bytes(&serde_json::to_vec(value).map_err(std::io::Error::from)?))
}

fn decode<T: DeserializeOwned>(words: &[u32]) -> Result<T> {
    Ok(serde_json::from_slice(unpack_bytes(words)).map_err(std::io::Error::from)?)
}

/// A rank's part: it runs its own blocks of `soups`, as they are asked for.
pub(super) fn serve(link: &mut WorkerLink, soups: Soups, options: Options) -> Result<()> {
    let Some(job) = link.next_job() else { return Ok(()) };
    let assignment: Assignment = decode(&job.words)?;
    let ranks = u64::from(link.ranks);
    let mut own = (u64::from(link.rank)..assignment.blocks()).step_by(ranks as usize);
    let seeds = own.clone().flat_map(move |block| assignment.seeds(block));
    let most = assignment.blocks().div_ceil(ranks).saturating_mul(assignment.block_length);
    let mut fates = soups.run_seeds(Box::new(seeds), most, &link.resources.adapt(options))?;
    let Description { kind, adapter, text, .. } = fates.describe();
    link.answer(encode(&(kind.to_string(), adapter, text))?);
    while link.next_job().is_some()
        && let Some(number) = own.next()
    {
        let mut block = Block::default();
        for _ in assignment.seeds(number) {
            let Some(fate) = fates.next_while(|| !link.is_over()).transpose()? else {
                return Ok(());
            };
            let numbers = |cycle: Cycle| [cycle.transient, cycle.period, cycle.population];
            block.cycles.push(fate.cycle.map(numbers));
            if let Some(census) = fate.census {
                block.objects.add(census, Some(fate.seed));
            }
        }
        link.answer(encode(&block)?);
    }
    Ok(())
}

/// The leader's part: it asks the ranks for their blocks, and collects them in order.
pub(super) struct Distributor {
    link: Arc<LeaderLink>,
    assignment: Assignment,
    description: Description,
    /// The number of the next block to add, and the answers for it and those after it.
    next: u64,
    answers: VecDeque<Pending<Vec<u32>>>,
}

impl Distributor {
    /// Shares out `count` seeds from `first_seed` on.
    pub fn new(link: Arc<LeaderLink>, size: Size, first_seed: u64, count: u64) -> Result<Self> {
        let ranks = u64::from(link.ranks);
        let block_length = ((1 << 22) / size.cells()).min(count / (AHEAD * ranks)).clamp(1, 4096);
        let assignment = Assignment { first_seed, count, block_length };
        let words = encode(&assignment)?;
        let ask = |rank| link.ask(rank, Message { head: String::new(), words: words.clone() });
        let mut all: Vec<(String, Option<String>, String)> = Vec::new();
        for answer in (0..link.ranks).map(ask).collect::<Vec<_>>() {
            all.push(decode(&block_on(answer)?)?);
        }
        let (kind, adapter, text) = all.swap_remove(0);
        let kinds = [EngineKind::Gpu, EngineKind::Reference];
        let kind = kinds.into_iter().find(|known| known.to_string() == kind);
        let text = format!("{text} on {}", counted(ranks, "rank"));
        let description =
            Description { adapter, ..Description::of(kind.unwrap_or(EngineKind::Cpu), text) };
        Ok(Self { link, assignment, description, next: 0, answers: VecDeque::new() })
    }
}

impl Source for Distributor {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn is_done(&self) -> bool {
        self.next == self.assignment.blocks()
    }

    fn add_some(&mut self, results: &mut Results<'_>) -> Result<()> {
        let ranks = u64::from(self.link.ranks);
        let end = self.next.saturating_add(AHEAD * ranks).min(self.assignment.blocks());
        for block in self.next + self.answers.len() as u64..end {
            self.answers.push_back(self.link.ask((block % ranks) as u32, Message::default()));
        }
        let Some(answer) = self.answers.front_mut() else { return Ok(()) };
        let Poll::Ready(words) = answer.as_mut().poll(&mut Context::from_waker(Waker::noop()))
        else {
            std::thread::sleep(Duration::from_millis(2));
            return Ok(());
        };
        self.answers.pop_front();
        let block: Block = decode(&words?)?;
        let cycle =
            |[transient, period, population]: [u64; 3]| Cycle { transient, period, population };
        let rows = self.assignment.seeds(self.next).zip(block.cycles);
        let fates =
            rows.map(|(seed, numbers)| Fate { seed, cycle: numbers.map(cycle), census: None });
        results.add_block(fates, block.objects)?;
        self.next += 1;
        Ok(())
    }
}
