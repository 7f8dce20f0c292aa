//! A search on the ranks of a cluster. They take blocks of soups in turn, and each sends back the haul of a block.

use std::{
    collections::VecDeque,
    ops::Range,
    sync::Arc,
    task::{Context, Poll, Waker},
    time::{Duration, Instant},
};

use super::{
    arguments::Arguments,
    source::{Source, describe},
};
use crate::{
    Haul, Result, Rule, Search,
    cluster::{LeaderLink, WorkerLink},
    engine::{
        Description, Pending,
        sharded::{Message, Outbox, Transport, pack_json, unpack_json},
    },
    units::counted,
};

/// The blocks that each rank may be ahead, so that a slow soup holds up no other rank.
const AHEAD: u64 = 4;

/// A rank's part. Its first job has the root and the rule, whose file it may lack, and each later one a block.
pub(super) fn serve(link: &mut WorkerLink, arguments: &Arguments) -> Result<()> {
    let Some(job) = link.next_job() else { return Ok(()) };
    let (root, rule): (String, String) = unpack_json(&job.words)?;
    let search = Search::new(root, arguments.symmetry, Rule::from_definition(&rule)?)?;
    let mut searcher = search.start(&link.resources.adapt(arguments.options()?))?;
    link.answer(pack_json(&describe(&searcher, arguments.engine))?);
    while let Some(job) = link.next_job() {
        let (mut numbers, mut haul): (Range<u64>, _) = (unpack_json(&job.words)?, Haul::default());
        while !numbers.is_empty() {
            if link.is_over() {
                return Ok(());
            }
            haul.merge(searcher.run_some(&mut numbers)?);
        }
        haul.merge(searcher.longest()?);
        link.answer(pack_json(&haul)?);
    }
    Ok(())
}

/// The leader's part, which asks for the blocks and collects them in order.
struct Blocks {
    link: Arc<LeaderLink>,
    /// The soups that no rank has been asked for, and how many blocks have been.
    rest: Range<u64>,
    asked: u64,
    answers: VecDeque<Pending<Vec<u32>>>,
    /// The soups that have come back, and since when.
    done: u64,
    began: Instant,
}

impl Source for Blocks {
    fn next_haul(&mut self) -> Result<Haul> {
        let ranks = u64::from(self.link.ranks);
        while !self.rest.is_empty() && (self.answers.len() as u64) < AHEAD * ranks {
            // A block takes about a second, and the last ones less, so that the ranks finish together.
            let rate = self.done as f64 / self.began.elapsed().as_secs_f64().max(1e-3);
            let left = self.rest.end - self.rest.start;
            let length = (rate as u64 / ranks).min(left / (AHEAD * ranks)).max(64).min(left);
            let block = self.rest.start..self.rest.start + length;
            let job = Message { words: pack_json(&block)?, ..Message::default() };
            self.answers.push_back(self.link.ask((self.asked % ranks) as u32, job));
            (self.rest.start, self.asked) = (block.end, self.asked + 1);
        }
        let polled = self
            .answers
            .front_mut()
            .map(|it| it.as_mut().poll(&mut Context::from_waker(Waker::noop())));
        let Some(Poll::Ready(words)) = polled else {
            std::thread::sleep(Duration::from_millis(2));
            return Ok(Haul::default());
        };
        self.answers.pop_front();
        let haul: Haul = unpack_json(&words?)?;
        self.done += haul.soups;
        Ok(haul)
    }
}

pub(super) fn distribute(
    link: Arc<LeaderLink>,
    search: &Search,
    rest: Range<u64>,
) -> Result<(Description, Box<dyn Source>)> {
    let job = pack_json(&(&search.0.root, search.0.rule.definition()))?;
    let mut engine: Description = link.ask_all(&job)?.swap_remove(0);
    engine.text += &format!(" on {}", counted(link.ranks, "rank"));
    let blocks =
        Blocks { link, rest, asked: 0, answers: VecDeque::new(), done: 0, began: Instant::now() };
    Ok((engine, Box::new(blocks)))
}
