//! Soups on the ranks of a cluster. The seeds are dealt round in blocks, and a rank sends the rows
//! of each block with one census for all of it.

use std::{
    collections::VecDeque,
    sync::Arc,
    task::{Context, Poll, Waker},
    time::Duration,
};

use pollster::block_on;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{record::Record, supply::Supply};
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

/// The first job. Each later one asks for the next block.
#[derive(Clone, Serialize, Deserialize)]
struct Deal {
    /// The seeds that are run again to check earlier rows. They are rank 0's first block.
    samples: Vec<u64>,
    first_seed: u64,
    count: u64,
    block: u64,
}

impl Deal {
    fn blocks(&self) -> u64 {
        1 + self.count.div_ceil(self.block)
    }

    fn seeds(&self, block: u64) -> Vec<u64> {
        let Some(earlier) = block.checked_sub(1) else { return self.samples.clone() };
        let start = earlier * self.block;
        let end = start.saturating_add(self.block).min(self.count);
        (start..end).map(|index| self.first_seed + index).collect()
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
    let deal: Deal = decode(&job.words)?;
    let ranks = u64::from(link.ranks);
    let mut own = (u64::from(link.rank)..deal.blocks()).step_by(ranks as usize);
    let dealt = deal.clone();
    let seeds = own.clone().flat_map(move |block| dealt.seeds(block));
    let most = deal.blocks().div_ceil(ranks).saturating_mul(deal.block);
    let most = most.saturating_add(deal.samples.len() as u64);
    let mut fates = soups.run_seeds(Box::new(seeds), most, &link.seat.adapt(options))?;
    let Description { kind, adapter, text, .. } = fates.describe();
    link.answer(encode(&(kind.to_string(), adapter, text))?);
    while link.next_job().is_some()
        && let Some(number) = own.next()
    {
        let mut block = Block::default();
        for _ in deal.seeds(number) {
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

/// The leader's part.
pub(super) struct Dealer {
    link: Arc<LeaderLink>,
    deal: Deal,
    description: Description,
    /// The number of the next block to add, and the answers for it and those after it.
    next: u64,
    answers: VecDeque<Pending<Vec<u32>>>,
}

impl Dealer {
    /// Deals the `samples`, and then `count` seeds from `first_seed` on.
    pub fn new(
        link: Arc<LeaderLink>,
        size: Size,
        samples: Vec<u64>,
        (first_seed, count): (u64, u64),
    ) -> Result<Self> {
        let ranks = u64::from(link.ranks);
        let block = ((1 << 22) / size.cells()).min(count / (AHEAD * ranks)).clamp(1, 4096);
        let deal = Deal { samples, first_seed, count, block };
        let words = encode(&deal)?;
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
        Ok(Self { link, deal, description, next: 0, answers: VecDeque::new() })
    }
}

impl Supply for Dealer {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn is_done(&self) -> bool {
        self.next == self.deal.blocks()
    }

    fn add_some(&mut self, record: &mut Record<'_>) -> Result<()> {
        let ranks = u64::from(self.link.ranks);
        let end = self.next.saturating_add(AHEAD * ranks).min(self.deal.blocks());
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
        let rows = self.deal.seeds(self.next).into_iter().zip(block.cycles);
        let fates =
            rows.map(|(seed, numbers)| Fate { seed, cycle: numbers.map(cycle), census: None });
        record.add_block(fates, (self.next > 0).then_some(block.objects))?;
        self.next += 1;
        Ok(())
    }
}
