//! The definition of right: one byte for each cell, and two buffers.
//!
//! It shares no stepping code with the other engines, and makes no attempt to be fast.

use crate::{
    Description, Engine, EngineKind, Grid, MOST_KINDS, Patch, Pending, Request, Revision, Settings,
    Slice, Tally, activity, profile::Phase, ready,
};
use teralife_core::{
    Cells, Rect, Result, Rule, Size, Soup,
    life::{Area, Blend, RangeRule, WordSum, next_state},
    memory,
};

pub struct Reference {
    size: Size,
    rule: Rule,
    cells: Vec<u8>,
    next: Vec<u8>,
    /// Only Larger than Life needs these.
    sums: Vec<i32>,
    revision: Revision,
    settings: Settings,
}

impl Reference {
    pub fn new(size: Size, rule: Rule, settings: &Settings) -> Result<Self> {
        size.check_memory(size.cells() * 2)?;
        Ok(Self {
            size,
            rule,
            cells: memory::zeroed(size.cells())?,
            next: memory::zeroed(size.cells())?,
            sums: Vec::new(),
            revision: Revision::fresh(),
            settings: settings.clone(),
        })
    }

    /// The states of a cell and its neighbours, row by row. Beyond a dead edge, all have the state `outside`.
    fn neighbourhood(&self, x: usize, y: usize, outside: u8) -> [u8; 9] {
        let (width, height) = (self.size.width() as usize, self.size.height() as usize);
        if (1..width - 1).contains(&x) && (1..height - 1).contains(&y) {
            let [above, level, below] =
                [y - 1, y, y + 1].map(|y| &self.cells[y * width + x - 1..][..3]);
            return std::array::from_fn(|index| [above, level, below][index / 3][index % 3]);
        }
        std::array::from_fn(|index| {
            let cell = self.size.cell_at((x + index % 3) as i64 - 1, (y + index / 3) as i64 - 1);
            cell.map_or(outside, |(x, y)| self.cells[y as usize * width + x as usize])
        })
    }

    /// Each cell adds to the sums of all that have it in their neighbourhoods. Only its difference from a dead
    /// cell is added, since the sums start as in empty space.
    fn step_by_sums(&mut self, rule: &RangeRule) {
        let (width, weights) = (self.size.width() as usize, Vec::from_iter(rule.weights()));
        self.sums.fill(0);
        for (index, &state) in self.cells.iter().enumerate() {
            let (x, y, value) =
                ((index % width) as i64, (index / width) as i64, rule.value(state) - rule.value(0));
            for &(across, down, weight) in if value == 0 { &[][..] } else { &weights } {
                if let Some((x, y)) = self.size.cell_at(x - i64::from(across), y - i64::from(down))
                {
                    self.sums[y as usize * width + x as usize] += weight * value;
                }
            }
        }
        let in_empty_space = rule.uniform_sum(0);
        for ((next, &state), &sum) in self.next.iter_mut().zip(&self.cells).zip(&self.sums) {
            *next = rule.next_state(state, in_empty_space + i64::from(sum));
        }
    }

    fn step(&mut self, generation: u64) {
        match self.rule.range() {
            Some(range) => self.step_by_sums(range),
            None => self.step_by_neighbours(generation),
        }
        if !self.rule.is_deterministic() {
            self.leave_to_chance(generation);
        }
        std::mem::swap(&mut self.cells, &mut self.next);
    }

    fn leave_to_chance(&mut self, generation: u64) {
        let draws = self.rule.chance().draws(generation).map(|draw| (draw, draw.odds_of_none()));
        let width = self.size.width() as usize;
        for (y, (next, old)) in (0..).zip(self.next.chunks_mut(width).zip(self.cells.chunks(width)))
        {
            for (word, (next, old)) in (0..).zip(next.chunks_mut(32).zip(old.chunks(32))) {
                let [stays, flips] = draws.each_ref().map(|(draw, odds)| draw.word(word, y, odds));
                for (bit, (next, &old)) in next.iter_mut().zip(old).enumerate() {
                    *next =
                        if stays >> bit & 1 == 1 { old } else { *next } ^ (flips >> bit & 1) as u8;
                }
            }
        }
    }

    fn step_by_neighbours(&mut self, generation: u64) {
        let outside = self.rule.has_live_background(self.size, generation).into();
        let width = self.size.width() as usize;
        for y in 0..self.size.height() as usize {
            for x in 0..width {
                self.next[y * width + x] =
                    next_state(&self.rule, self.neighbourhood(x, y, outside));
            }
        }
    }

    fn tally(&self, generation: u64) -> Tally {
        let mut cells = [0; MOST_KINDS];
        for (kind, count) in cells[..self.rule.kinds()].iter_mut().enumerate() {
            let states = self.rule.states_of_kind(kind);
            *count =
                self.cells.iter().filter(|&&cell| states.contains(&cell.into())).count() as u128;
        }
        // After a step, `next` holds the generation before.
        let changes = self.next.iter().zip(&self.cells).filter(|_| self.settings.counts_births);
        let births = changes.filter(|&(&before, &now)| before == 0 && now != 0).count() as u64;
        Tally { generation, cells, births }
    }

    fn cell(&mut self, x: u32, y: u32) -> &mut u8 {
        &mut self.cells[y as usize * self.size.width() as usize + x as usize]
    }

    fn copy(&mut self, area: Area) -> Result<Cells> {
        let mut cells = Cells::with_bit_planes(area.width, area.height, self.rule.bit_planes())?;
        for y in 0..area.height {
            for x in 0..area.width {
                cells.fill_run(y, x..x + 1, *self.cell(area.x + x, area.y + y));
            }
        }
        Ok(cells)
    }
}

impl Engine for Reference {
    fn describe(&self) -> Description {
        Description::of(EngineKind::Reference, "reference".to_owned())
    }

    fn revision(&self) -> Revision {
        self.revision
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        self.revision = Revision::fresh();
        self.rule = rule;
        Ok(())
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        let area = self.size.area_of(rect);
        self.revision = Revision::fresh();
        for y in area.rows() {
            let mut bit_planes = [0; 8];
            for x in area.columns() {
                if x == area.x || x % 32 == 0 {
                    bit_planes = soup.bit_planes(
                        x / 32,
                        self.settings.first_row + y,
                        self.rule.soup_states(),
                    );
                }
                *self.cell(x, y) = (0..8)
                    .map(|plane| (bit_planes[plane] >> (x % 32) & 1) << plane)
                    .sum::<u32>() as u8;
            }
        }
        Ok(())
    }

    fn write(&mut self, [left, top]: [i64; 2], cells: &Cells, blend: Blend) -> Result<()> {
        let (left, top) = self.size.locate(left, top);
        self.revision = Revision::fresh();
        for y in 0..cells.height() {
            for x in 0..cells.width() {
                match (blend, cells.get(x, y)) {
                    (Blend::Draw | Blend::Erase | Blend::Toggle, 0) => {}
                    (Blend::Toggle, state) => {
                        let cell = self.cell(left + x, top + y);
                        *cell = if *cell == 0 { state } else { 0 };
                    }
                    (Blend::Erase, _) => *self.cell(left + x, top + y) = 0,
                    (_, state) => *self.cell(left + x, top + y) = state,
                }
            }
        }
        Ok(())
    }

    fn read(&mut self, rect: Rect) -> Pending<Cells> {
        ready(self.copy(self.size.area_of(rect)))
    }

    fn advance(&mut self, request: Request) -> Result<Slice> {
        self.revision = Revision::fresh();
        if self.rule.range().is_some() && self.sums.is_empty() {
            self.size.check_memory(self.size.cells() * 4)?;
            self.sums = memory::zeroed(self.size.cells())?;
        }
        let generations = (request.work / self.size.cells()).clamp(1, request.most);
        let mut tallies = Vec::new();
        for done in 0..generations {
            self.settings
                .profile
                .clone()
                .time(Phase::Step, || self.step(request.generation + done));
            if request.counts(done, 1) {
                tallies.push(self.tally(request.generation + done + 1));
            }
        }
        let work = generations.saturating_mul(self.size.cells());
        Ok(Slice { generations, work, finished: ready(Ok(tallies)) })
    }

    fn count(&mut self, rows: Rect) -> Pending<Vec<u128>> {
        let rows = self.size.area_of(rows).rows();
        let width = self.size.width() as usize;
        let mut counts = vec![0; self.rule.states() as usize];
        for &state in &self.cells[rows.start as usize * width..rows.end as usize * width] {
            counts[usize::from(state)] += 1;
        }
        ready(Ok(counts))
    }

    fn word_sum(&mut self) -> Pending<WordSum> {
        let cells = self.copy(self.size.area());
        ready(cells.map(|cells| WordSum::of(&cells, 0, self.settings.first_row)))
    }

    fn grid(&mut self) -> Option<&mut dyn Grid> {
        Some(self)
    }
}

impl Grid for Reference {
    fn size(&self) -> Size {
        self.size
    }

    fn activity(&mut self, area: Area, level: u32, rule: Rule) -> Pending<Vec<Patch>> {
        activity::by_reading(self, area, level, rule)
    }
}
