//! Compares an engine with the reference, cell for cell, and narrows down any difference.

pub(crate) mod soups;
pub(crate) mod suite;
mod windows;

use std::fmt;

pub(crate) use windows::{ALL_IN_REACH, Window};

use crate::{Cells, EngineKind, Options, Result, Size, Universe, progress::Progress, world::World};

/// Generations between comparisons: a whole number of any engine's passes.
const STRIDE: u64 = 256;

/// The first difference from the reference. With `Sums`, the cells agree but the population or the
/// checksum does not. With `Counts`, what a pass counted is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Mismatch {
    Cell { generation: u64, x: i64, y: i64, found: u8, expected: u8 },
    Sums { generation: u64 },
    Counts { generation: u64 },
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cell { generation, x, y, found, expected } => {
                write!(f, "first at generation {generation}, cell ({x}, {y}): ")?;
                write!(f, "the engine has {found} and the reference {expected}")
            }
            Self::Sums { generation } => write!(
                f,
                "at generation {generation} the cells agree, but the population or the checksum does not"
            ),
            Self::Counts { generation } => {
                write!(f, "the cells counted at generation {generation} are not the reference's")
            }
        }
    }
}

pub(crate) struct Verdict {
    pub mismatch: Option<Mismatch>,
    pub windows: Vec<Window>,
}

struct Comparison<'a> {
    world: &'a World,
    windows: &'a [Window],
    first_cells: &'a [Cells],
}

impl Comparison<'_> {
    async fn compare(
        &self,
        tested: &mut Universe,
        references: &mut [Universe],
    ) -> Result<Option<Mismatch>> {
        let generation = tested.generation();
        for (window, reference) in self.windows.iter().zip(references) {
            let found = tested.read(window.compared()).await?;
            let there = match windows::can_be_cut(self.world) {
                true => reference.size().rect_of(window.inner),
                false => window.compared(),
            };
            let expected = reference.read(there).await?;
            if let Some((across, down)) = found.first_difference(&expected) {
                let (size, rect) = (self.world.size, window.compared());
                let [x, y] = size.wrap([rect.x + i64::from(across), rect.y + i64::from(down)]);
                let (found, expected) = (found.get(across, down), expected.get(across, down));
                return Ok(Some(Mismatch::Cell { generation, x, y, found, expected }));
            }
            let sums_differ = window.outer == self.world.size.rect()
                && (tested.count().await?, tested.digest().await?)
                    != (reference.count().await?, reference.digest().await?);
            // With the same count, the plane has no stray cell outside the window either.
            let has_stray_cells = window.place == ALL_IN_REACH
                && tested.count().await?[1..] != reference.count().await?[1..];
            if sums_differ || has_stray_cells {
                return Ok(Some(Mismatch::Sums { generation }));
            }
        }
        Ok(None)
    }

    /// Fills `tested`, and runs both sides for `generations` or until they differ. A difference comes
    /// with the last generation at which they agreed, if any, and the one at which they did not.
    async fn run(
        &self,
        mut tested: Universe,
        generations: u64,
        progress: &Progress,
    ) -> Result<Option<(Option<u64>, u64, Mismatch)>> {
        self.world.fill(&mut tested, &Progress::default()).await?;
        let (mut references, options) = (Vec::new(), Options::new().engine(EngineKind::Reference));
        if !windows::can_be_cut(self.world) {
            references.push(self.world.build(&options, &Progress::default()).await?);
        }
        for cells in self.first_cells {
            let size = Size::new(cells.width(), cells.height())?;
            let mut reference = Universe::new_async(size, self.world.rule, &options).await?;
            reference.set_region(size.rect().x, size.rect().y, cells)?;
            references.push(reference);
        }
        let (mut agreed, mut done) = (None, 0);
        loop {
            if let Some(mismatch) = self.compare(&mut tested, &mut references).await? {
                return Ok(Some((agreed, done, mismatch)));
            } else if done == generations {
                return Ok(None);
            }
            let count = STRIDE.min(generations - done);
            for universe in [&mut tested].into_iter().chain(&mut references) {
                universe.step_async(count).await?;
            }
            (agreed, done) = (Some(done), done + count);
            progress.tick(done, generations).await?;
        }
    }
}

/// Runs `world` for `generations` on the empty universe that each call of `make` returns.
pub(crate) async fn verify(
    world: &World,
    generations: u64,
    mut make: impl AsyncFnMut() -> Result<Universe>,
    progress: &Progress,
) -> Result<Verdict> {
    let mut tested = make().await?;
    let windows = windows::choose(world, &tested.boundaries(), generations).await?;
    let first_cells = windows::first_cells(world, &windows).await?;
    let comparison = Comparison { world, windows: &windows, first_cells: &first_cells };
    let difference = comparison.run(tested, generations, progress).await?;
    let Some((mut agreed, mut differed, mut mismatch)) = difference else {
        return Ok(Verdict { mismatch: None, windows });
    };
    // Bisect from the start each time, because single steps would not use the passes at fault.
    while let Some(good) = agreed.filter(|good| good + 1 < differed) {
        let middle = good.midpoint(differed);
        match comparison.run(make().await?, middle, &Progress::default()).await? {
            Some((_, at, earlier)) => (differed, mismatch) = (at, earlier),
            None => agreed = Some(middle),
        }
    }
    Ok(Verdict { mismatch: Some(mismatch), windows })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Rect, Rule, Soup,
        engine::{Description, Engine, Pending, Request, Revision, Slice, cpu::CpuEngine},
        life::{Area, Blend, WordSum},
    };

    /// Right, except that it flips one cell on reaching generation 37.
    struct Wrong {
        engine: CpuEngine,
        cell: Rect,
        generation: u64,
    }

    impl Engine for Wrong {
        fn advance(&mut self, request: Request) -> Result<Slice> {
            self.generation += 1;
            let slice = self.engine.advance(Request { most: 1, ..request })?;
            if self.generation == 37 {
                let mut cell = pollster::block_on(self.engine.read(self.cell))?;
                cell.invert();
                self.engine.write([self.cell.x, self.cell.y], &cell, Blend::Replace)?;
            }
            Ok(slice)
        }

        fn describe(&self) -> Description {
            self.engine.describe()
        }

        fn revision(&self) -> Revision {
            self.engine.revision()
        }

        fn set_rule(&mut self, rule: Rule) -> Result<()> {
            self.engine.set_rule(rule)
        }

        fn fill(&mut self, area: Rect, soup: Soup) -> Result<()> {
            self.engine.fill(area, soup)
        }

        fn write(&mut self, corner: [i64; 2], cells: &Cells, blend: Blend) -> Result<()> {
            self.engine.write(corner, cells, blend)
        }

        fn read(&mut self, area: Rect) -> Pending<Cells> {
            self.engine.read(area)
        }

        fn count(&mut self, rows: Rect) -> Pending<Vec<u128>> {
            self.engine.count(rows)
        }

        fn word_sum(&mut self) -> Pending<WordSum> {
            self.engine.word_sum()
        }

        fn grid(&mut self) -> Option<&mut dyn crate::engine::Grid> {
            None
        }
    }

    #[test]
    fn a_wrong_engine_is_caught_and_its_first_wrong_cell_named() {
        // Under this rule a difference spreads for ever. The second torus is checked in windows.
        let rule = "B1357/S1357".parse().unwrap();
        for (size, whole) in [(Size::of(90, 70), true), (Size::of(8192, 4200), false)] {
            let cell = Area { x: size.width() - 3, y: 5, width: 1, height: 1 };
            let make = async || {
                let engine = CpuEngine::new(size, rule, &Options::new().cpu_settings())?;
                Ok(Universe::with_engine(
                    Box::new(Wrong { engine, cell: size.rect_of(cell), generation: 0 }),
                    size,
                    rule,
                ))
            };
            let run = |generations| {
                pollster::block_on(verify(
                    &World::soup(size, rule, 3),
                    generations,
                    make,
                    &Progress::default(),
                ))
                .unwrap()
            };
            let verdict = run(40);
            let Some(Mismatch::Cell { generation, x, y, found, expected }) = verdict.mismatch
            else {
                panic!("not caught")
            };
            assert_eq!(
                (generation, size.locate(x, y), found ^ expected),
                (37, (cell.x, cell.y), 1)
            );
            assert_eq!(verdict.windows.len() == 1, whole);
            assert_eq!(run(36).mismatch, None);
        }
    }
}
