//! The population graph's data: every count since the world began, in a bounded amount of memory.
//!
//! Counts that would be drawn in one column are merged into a [`Span`], which keeps the first, the
//! last, the lowest and the highest of them. So a long run loses detail, but never a peak, and
//! every point that is drawn is a count that was really made.

use std::cmp::{self, Reverse};

use crate::{Rule, universe::Sample};

/// A line is merged down to about this many spans, whenever it has twice as many.
const COLUMNS: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Point {
    pub generation: u64,
    pub cells: u128,
}

/// The counts of some neighbouring generations.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub first: Point,
    pub last: Point,
    pub lowest: Point,
    pub highest: Point,
    /// Whether every generation from the first to the last was counted.
    pub is_complete: bool,
}

impl Span {
    fn of(point: Point) -> Self {
        Self { first: point, last: point, lowest: point, highest: point, is_complete: true }
    }

    /// Whether no generation lies between this span and the `next`.
    pub fn touches(&self, next: &Self) -> bool {
        self.last.generation + 1 == next.first.generation
    }

    /// Takes in the `next` span if both start in one column of `width` generations. Returns whether it did.
    fn absorb(&mut self, next: &Self, width: u64) -> bool {
        if self.first.generation / width != next.first.generation / width {
            return false;
        }
        self.is_complete &= next.is_complete && self.touches(next);
        self.last = next.last;
        // Of equal counts, the earlier one stays.
        self.lowest = cmp::min_by_key(self.lowest, next.lowest, |point| point.cells);
        self.highest = cmp::max_by_key(next.highest, self.highest, |point| point.cells);
        true
    }
}

/// The population of one colour, or of all the cells under a rule with no colours.
#[derive(Clone, Default)]
pub(crate) struct Line {
    spans: Vec<Span>,
    /// The latest count stays out of the spans, since an edit replaces it.
    latest: Option<Point>,
}

impl Line {
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.spans.iter().copied().chain(self.latest.map(Span::of))
    }

    fn end(&self) -> Option<u64> {
        self.latest.or(self.spans.last().map(|span| span.last)).map(|point| point.generation)
    }

    /// The generations in a column, when the line ends at generation `end`.
    fn column_width(&self, end: u64) -> u64 {
        let start = self.spans.first().map_or(end, |span| span.first.generation);
        (end.saturating_sub(start) / COLUMNS + 1).next_power_of_two()
    }

    fn add(&mut self, point: Point) {
        match self.latest {
            Some(latest) if point.generation == latest.generation => {}
            // A replay passes through generations that are on the graph already.
            _ if self.end().is_some_and(|end| point.generation <= end) => return,
            Some(latest) => self.push(Span::of(latest)),
            None => {}
        }
        self.latest = Some(point);
    }

    fn push(&mut self, span: Span) {
        let width = self.column_width(span.last.generation);
        if !self.spans.last_mut().is_some_and(|last| last.absorb(&span, width)) {
            self.spans.push(span);
        }
        if self.spans.len() as u64 > 2 * COLUMNS {
            self.spans.dedup_by(|next, span| span.absorb(next, width));
        }
    }

    fn forget_from(&mut self, generation: u64) {
        self.latest.take_if(|latest| latest.generation >= generation);
        self.spans.retain(|span| span.last.generation < generation);
    }
}

#[derive(Clone, Default)]
pub(crate) struct Graph {
    pub lines: Vec<Line>,
}

impl Graph {
    pub fn add(&mut self, (generation, counts): &Sample, rule: Rule) {
        let colours = usize::from(rule.colours());
        if self.lines.len() != colours {
            self.lines = vec![Line::default(); colours];
        }
        for (line, &of_colour) in self.lines.iter_mut().zip(&counts[1..]) {
            let cells = if colours > 1 { of_colour } else { counts[1..].iter().sum() };
            line.add(Point { generation: *generation, cells });
        }
    }

    /// The first and the last generation that were counted.
    pub fn extent(&self) -> Option<[u64; 2]> {
        let line = self.lines.first()?;
        Some([line.spans().next()?.first.generation, line.end()?])
    }

    /// The lowest and the highest count of any line. Of equal counts, each is the first one found.
    pub fn range(&self) -> Option<[Point; 2]> {
        let spans = || self.lines.iter().flat_map(Line::spans);
        let lowest = spans().map(|span| span.lowest).min_by_key(|point| point.cells)?;
        let highest = spans().map(|span| span.highest).min_by_key(|point| Reverse(point.cells))?;
        Some([lowest, highest])
    }

    /// Whether every generation of its extent was counted.
    pub fn is_complete(&self) -> bool {
        self.lines.iter().all(|line| {
            let mut neighbours = line.spans().zip(line.spans().skip(1));
            line.spans().all(|span| span.is_complete)
                && neighbours.all(|(span, next)| span.touches(&next))
        })
    }

    /// Drops the counts of `generation` and after, with any others that were merged with them.
    pub fn forget_from(&mut self, generation: u64) {
        self.lines.iter_mut().for_each(|line| line.forget_from(generation));
    }

    /// After a long way back, spans that were merged for a far longer graph would look like blocks.
    /// This drops them if a replay from generation `start` to `end` is about to count them again.
    pub fn forget_coarse_spans(&mut self, start: u64, end: u64) {
        for line in &mut self.lines {
            let widest = 4 * line.column_width(end);
            let is_coarse = |span: &&Span| {
                let (first, last) = (span.first.generation, span.last.generation);
                first >= start && last - first > widest
            };
            if let Some(span) = line.spans.iter().find(is_coarse) {
                line.forget_from(span.first.generation);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graph_of(generations: impl Iterator<Item = u64>, cells: impl Fn(u64) -> u128) -> Graph {
        let mut graph = Graph::default();
        for generation in generations {
            graph.add(&(generation, vec![0, cells(generation)]), Rule::LIFE);
        }
        graph
    }

    #[test]
    fn a_long_run_keeps_its_extremes_and_only_true_points_in_bounded_memory() {
        let cells = |generation: u64| match generation {
            821 => 9000,
            77_777 => 1,
            _ => 100 + u128::from(generation % 7),
        };
        let graph = graph_of(0..100_000, cells);
        let range = graph.range().unwrap().map(|point| (point.generation, point.cells));
        assert_eq!(range, [(77_777, 1), (821, 9000)]);
        assert!(graph.is_complete() && graph.lines[0].spans().count() as u64 <= 2 * COLUMNS + 1);
        for span in graph.lines[0].spans() {
            for point in [span.first, span.last, span.lowest, span.highest] {
                assert_eq!(point.cells, cells(point.generation));
            }
        }
    }

    #[test]
    fn one_missing_generation_is_still_known_after_merging() {
        for missing in [1, 511, 512, 9998] {
            let generations = (0..10_000).filter(|&generation| generation != missing);
            assert!(!graph_of(generations, |_| 4).is_complete(), "{missing}");
        }
    }

    #[test]
    fn the_last_generations_of_all_are_plotted_without_overflow() {
        let graph = graph_of([0, u64::MAX - 1, u64::MAX, u64::MAX].into_iter(), |_| 4);
        assert_eq!((graph.extent(), graph.is_complete()), (Some([0, u64::MAX]), false));
    }
}
