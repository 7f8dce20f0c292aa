//! Steps a batch of boards that are given as bytes.

use std::time::{Duration, Instant};

use crate::{
    Cells, EngineKind, Options, Result, Rule, Size, Universe,
    engine::{
        gpu::sliced::{MOST_WORDS, SlicedOnGpu},
        gpu_for_boards,
        sliced::{self, BOARDS, Sliced},
    },
    error::bail,
    life::Surface,
    memory,
    threads::Threads,
    units,
};

/// Boards are sliced if there are at least so many, and each has at most so many cells.
const FEWEST_SLICED: usize = 8;
const LARGEST_SLICED: u64 = 1 << 16;
/// About the most cells that are in progress at a time.
const WAVE_CELLS: u64 = 1 << 24;
/// The longest that the caller should have to wait to be asked whether to go on.
const PATIENCE: Duration = Duration::from_millis(50);

/// A batch of worlds of one size, whose cells the caller keeps: a byte for each cell, row by row and board by board.
///
/// Board i has the [chance](Rule::with_chance) of its rule, with i added to the seed.
///
/// ```
/// use teralife::{Boards, Options, Rule, Size};
///
/// let boards = Boards::new(Size::bounded(3, 3)?, 2, vec![Rule::LIFE, "B2/S".parse()?])?;
/// let mut cells = [[0, 0, 0, 1, 1, 1, 0, 0, 0]; 2].concat();
/// boards.evolve(&mut cells, 1, &Options::new(), |_| true)?;
/// assert_eq!(cells, [[0, 1, 0, 0, 1, 0, 0, 1, 0], [1, 0, 1, 0, 0, 0, 1, 0, 1]].concat());
/// # Ok::<(), teralife::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Boards {
    size: Size,
    count: usize,
    rules: Vec<Rule>,
}

/// Some boards in progress, which one thread steps.
enum Group {
    Sliced(Box<Sliced>),
    Single(Box<Universe>),
}

impl Group {
    fn step(&mut self, generations: u64) -> Result<()> {
        match self {
            Self::Sliced(group) => group.step(generations),
            Self::Single(universe) => universe.step(generations)?,
        }
        Ok(())
    }

    fn write(&mut self, boards: &mut [u8]) -> Result<()> {
        match self {
            Self::Sliced(group) => group.write(boards),
            Self::Single(universe) => {
                boards.copy_from_slice(&universe.region(universe.size().rect())?.to_bytes()?)
            }
        }
        Ok(())
    }
}

/// Does `generations` by `step`, in turns that grow to last some time, and never beyond the `longest`. Returns whether
/// `goes_on`, which is told how many are done, has let it finish.
fn in_turns(
    generations: u64,
    (turn, longest): (&mut u64, u64),
    mut step: impl FnMut(u64) -> Result<()>,
    mut goes_on: impl FnMut(u64) -> bool,
) -> Result<bool> {
    let mut done = 0;
    while done < generations {
        let (count, began) = ((*turn).min(generations - done), Instant::now());
        step(count)?;
        done += count;
        *turn = if began.elapsed() < PATIENCE {
            (*turn).max(count.saturating_mul(4)).min(longest)
        } else {
            count.div_ceil(2)
        };
        if !goes_on(done) {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Boards {
    /// So many tori or bounded planes of this `size`, with one of the `rules` for all or one for each.
    pub fn new(size: Size, count: usize, rules: Vec<Rule>) -> Result<Self> {
        if !matches!(size.surface(), Surface::Torus | Surface::Bounded) {
            bail!(Argument, "a board is a torus or a bounded plane, not {}", size.name());
        } else if rules.len() != 1 && rules.len() != count {
            bail!(Argument, "{count} boards need one rule or {count}, not {}", rules.len());
        }
        rules.iter().try_for_each(|rule| rule.check_runs_on(size))?;
        Ok(Self { size, count, rules })
    }

    /// The bytes in so many `frames` of all the boards. It fails if there is not that much free memory.
    pub fn bytes(&self, frames: u64) -> Result<usize> {
        let bytes = self.size.cells().saturating_mul(self.count as u64).saturating_mul(frames);
        if let Some(budget) = memory::shortfall(bytes) {
            bail!(
                Memory,
                "the result would take {}, and {} is available",
                units::bytes(bytes),
                units::bytes(budget)
            );
        }
        Ok(bytes as usize)
    }

    /// Advances all the `cells` by `generations`. Now and then `goes_on` is told the share that is done, from 0 to 1.
    /// If it says no, or after an error, some boards have advanced and others have not.
    pub fn evolve(
        &self,
        cells: &mut [u8],
        generations: u64,
        options: &Options,
        goes_on: impl FnMut(f64) -> bool,
    ) -> Result<()> {
        if cells.len() as u128 != u128::from(self.size.cells()) * self.count as u128 {
            bail!(
                Argument,
                "{} bytes are not those of {} boards of {}",
                cells.len(),
                self.count,
                self.size
            );
        }
        self.run(vec![cells], 0, generations, options, goes_on)
    }

    /// Takes the first of some `frames` of all the boards, and makes each of the others `every` so many generations
    /// after the one before. See [`Self::evolve`].
    pub fn trajectory(
        &self,
        frames: &mut [u8],
        every: u64,
        options: &Options,
        goes_on: impl FnMut(f64) -> bool,
    ) -> Result<()> {
        let frame = u128::from(self.size.cells()) * self.count as u128;
        if frames.is_empty() != (frame == 0) || !(frames.len() as u128).is_multiple_of(frame) {
            bail!(
                Argument,
                "{} bytes are no frames of {} boards of {}",
                frames.len(),
                self.count,
                self.size
            );
        }
        self.run(frames.chunks_mut(frame.max(1) as usize).collect(), 1, every, options, goes_on)
    }

    fn rule(&self, board: usize) -> Rule {
        self.rules[board % self.rules.len()]
    }

    /// Makes the group that begins with board `first`, and has these `states`.
    fn group(
        &self,
        first: usize,
        states: &[u8],
        is_sliced: bool,
        options: &Options,
    ) -> Result<Group> {
        let cells = self.size.cells() as usize;
        for (board, states) in (first..).zip(states.chunks(cells)) {
            let (highest, rule) =
                (states.iter().fold(0, |highest, &state| state.max(highest)), self.rule(board));
            if u32::from(highest) >= rule.states() {
                bail!(
                    Argument,
                    "board {board} has state {highest}, and {rule} has 0 to {}",
                    rule.states() - 1
                );
            }
        }
        if is_sliced {
            let rules = (first..first + states.len() / cells).map(|board| self.rule(board));
            return Ok(Group::Sliced(Box::new(Sliced::new(
                self.size,
                states,
                rules,
                options.overrides.cpu.kernel_rank,
            )?)));
        }
        let (rule, rect) = (self.rule(first), self.size.rect());
        let chance = rule.chance().with_seed(rule.chance().seed().wrapping_add(first as u64));
        let mut universe = Universe::new(self.size, rule.with_chance(chance)?, options)?;
        universe.set_region(
            rect.x,
            rect.y,
            &Cells::from_bytes(self.size.width(), self.size.height(), states)?,
        )?;
        Ok(Group::Single(Box::new(universe)))
    }

    /// Starts from the first of the `frames`, and makes those from the `first_made` on.
    fn run(
        &self,
        mut frames: Vec<&mut [u8]>,
        first_made: usize,
        every: u64,
        options: &Options,
        mut goes_on: impl FnMut(f64) -> bool,
    ) -> Result<()> {
        let (size, cells, stops) =
            (self.size, self.size.cells() as usize, frames.len().saturating_sub(first_made));
        let is_sliced = self.count >= FEWEST_SLICED
            && size.cells() <= LARGEST_SLICED
            && matches!(options.engine, EngineKind::Auto | EngineKind::Cpu | EngineKind::Gpu)
            && self.rules.iter().all(|&rule| sliced::suits(size, rule));
        let generations = every.saturating_mul(stops as u64);
        let updates = self.count as f64 * cells as f64 * generations as f64;
        let gpu = if is_sliced { gpu_for_boards(size, updates, options)? } else { None };

        // Small boards take a thread each, and large ones all the threads, or the GPU, in turn.
        let (per_group, mut options) =
            (if is_sliced { BOARDS } else { 1 }, options.clone().expected_generations(generations));
        let is_shared_out =
            is_sliced || self.count > 1 && size.cells() <= 1 << 20 && !options.requires_gpu();
        let threads = Threads::new(
            options.threads,
            if is_shared_out { self.count.div_ceil(per_group) as u64 } else { 1 },
        )?;
        let mut wave = 1;
        if is_shared_out {
            let groups = if gpu.is_some() {
                MOST_WORDS / size.cells()
            } else {
                WAVE_CELLS / (per_group * cells.max(1 << 14)) as u64
            };
            wave = per_group
                * if gpu.is_some() {
                    groups as usize
                } else {
                    (groups as usize).max(4 * threads.count())
                };
            options = options.clone().threads(1).engine(if options.engine == EngineKind::Auto {
                EngineKind::Cpu
            } else {
                options.engine
            });
        } else if options.environment.shared.is_none() {
            options = options.share_device();
        }

        let mut turn = 16;
        for first in (0..self.count).step_by(wave) {
            let (end, length) = (self.count.min(first + wave), per_group * cells);
            let starts = Vec::from_iter(
                (first..)
                    .step_by(per_group)
                    .zip(frames[0][first * cells..end * cells].chunks(length)),
            );
            let groups = threads
                .map_long(starts, |(first, states)| self.group(first, states, is_sliced, &options));
            let mut groups = groups.into_iter().collect::<Result<Vec<_>>>()?;
            let mut device = gpu
                .as_ref()
                .map(|gpu| SlicedOnGpu::new(gpu, size, &sliced_of(&mut groups)))
                .transpose()?;
            for (stop, frame) in frames.iter_mut().skip(first_made).enumerate() {
                let longest = if device.is_some() { 500 } else { u64::MAX };
                let step = |count| match &mut device {
                    Some(device) => device.step(count),
                    None => threads
                        .map_long(groups.iter_mut().collect(), |group| group.step(count))
                        .into_iter()
                        .collect(),
                };
                let share = |done: u64| {
                    (first as f64
                        + (end - first) as f64 * (stop as f64 + done as f64 / every as f64)
                            / stops as f64)
                        / self.count as f64
                };
                if !in_turns(every, (&mut turn, longest), step, |done| goes_on(share(done)))? {
                    return Ok(());
                }
                device
                    .as_mut()
                    .map_or(Ok(()), |device| device.read(&mut sliced_of(&mut groups)))?;
                let ends = groups
                    .iter_mut()
                    .zip(frame[first * cells..end * cells].chunks_mut(length))
                    .collect();
                threads
                    .map_long(ends, |(group, boards)| group.write(boards))
                    .into_iter()
                    .collect::<Result<()>>()?;
            }
        }
        Ok(())
    }
}

fn sliced_of(groups: &mut [Group]) -> Vec<&mut Sliced> {
    groups
        .iter_mut()
        .filter_map(
            |group| if let Group::Sliced(group) = group { Some(&mut **group) } else { None },
        )
        .collect()
}
