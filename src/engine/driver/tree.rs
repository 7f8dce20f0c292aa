//! Moves the plane's cells to HashLife's tree and back: as the [race](crate::engine::race) decides, and
//! whenever only one of the two can go on.

use std::time::Duration;

use teralife_hashlife::HashLife;

use super::{StepDriver, downcast};
use crate::{
    Error, ErrorKind, Result, Size, clock,
    engine::{
        Request, Tree, blocks::BLOCK_LEVEL, build::needs_torus, cpu::plane_generation_seconds,
        race::Race,
    },
    memory,
    progress::now,
};

/// About how many of a grid's cells, dead ones included, move to a tree in a second.
const MOVED_PER_SECOND: f64 = 1e9;
/// About how long a block takes to move to the tiles, and the most that each bit plane of it takes there.
const BLOCK_SECONDS: f64 = 4e-5;
const BLOCK_BYTES: f64 = 9e3;
/// Between two estimates, this multiple of the time of one passes.
const ESTIMATE_REST: u32 = 30;

impl StepDriver {
    /// The tree, if it has the cells now.
    pub fn tree(&mut self) -> Option<&mut dyn Tree> {
        self.engine.tree()
    }

    /// Whether the cells are in a tree, or may move to one.
    pub fn can_have_tree(&mut self) -> bool {
        self.tree().is_some()
            || !needs_torus(self.size, self.rule) && self.options.may_choose_tree()
    }

    /// The tree, to which the cells first move if the user has left the engine open.
    pub async fn ask_for_tree(&mut self) -> Result<Option<&mut dyn Tree>> {
        if self.can_have_tree() && self.tree().is_none() {
            if self.race.is_some() {
                self.enter_tree().await?;
            } else {
                // A page's worker has both the tiles and the tree.
                if self.tile_seconds().is_none() {
                    self.move_to_cpu().await?;
                }
                self.engine.become_tree()?;
                self.may_have_changed = true;
            }
            self.notice_change(None);
        }
        Ok(self.tree())
    }

    /// The same for a caller that cannot wait, so cells that are on a GPU stay there.
    pub fn ask_for_tree_now(&mut self) -> Result<Option<&mut dyn Tree>> {
        if self.tile_seconds().is_some() {
            return now(self.ask_for_tree());
        }
        Ok(self.tree())
    }

    pub(super) async fn move_to_tree(&mut self) -> Result<()> {
        let tree = HashLife::new(self.rule, &self.options.cpu_settings())?;
        self.migrate(Box::new(tree)).await
    }

    async fn enter_tree(&mut self) -> Result<()> {
        let began = clock::now();
        let moved = self.move_to_tree().await;
        self.race.iter_mut().for_each(|race| race.enter(clock::since(began).as_secs_f64()));
        self.next_estimate = began;
        moved
    }

    async fn leave_tree(&mut self) -> Result<()> {
        let began = clock::now();
        self.move_to_cpu().await?;
        self.race.iter_mut().for_each(|race| race.leave(clock::since(began).as_secs_f64()));
        Ok(())
    }

    /// Tells the race how the tiles would do with the tree's cells. Returns whether they can take them.
    fn estimate_tiles(&mut self) -> bool {
        let began = clock::now();
        let (Some(race), Some(tree)) = (&mut self.race, downcast::<HashLife>(self.engine.as_mut()))
        else {
            return false;
        };
        let blocks = tree.quadtree().occupied_squares(BLOCK_LEVEL) as f64;
        let bytes = blocks * BLOCK_BYTES * self.rule.bit_planes() as f64;
        let fits = tree
            .quadtree()
            .bounds()
            .is_none_or(|bounds| Size::PLANE.rect().contains(bounds.widened(64)))
            && memory::shortfall(bytes as u64).is_none();
        let changed = tree.changed_squares(BLOCK_LEVEL);
        let seconds =
            plane_generation_seconds(changed.unwrap_or(blocks), self.rule, self.machine.threads);
        let exit_seconds = if fits { blocks * BLOCK_SECONDS } else { f64::INFINITY };
        log::debug!(
            "the tiles would take about {seconds:.1e} s for a generation of {blocks} blocks"
        );
        race.estimate(seconds, exit_seconds, changed.is_some());
        self.next_estimate = began + ESTIMATE_REST * clock::since(began);
        fits
    }

    pub(super) fn add_to_race(&mut self, time: Duration, generations: u64) {
        let step = self.tree().map(|tree| tree.longest_step());
        if self.race.is_some()
            && step.is_some()
            && generations > 0
            && clock::now() >= self.next_estimate
        {
            self.estimate_tiles();
        }
        match (&mut self.race, step) {
            (Some(race), Some(step)) => race.add_tree_slice(time.as_secs_f64(), generations, step),
            (Some(race), None) => race.add_grid_slice(time.as_secs_f64(), generations),
            (None, _) => {}
        }
    }

    /// Moves the cells if the race says so. If that fails they are still whole, and stay where they are.
    pub(super) async fn follow_race(&mut self, Request { most, schedule, .. }: Request) {
        let Some(race) = self.race.as_ref().filter(|_| !self.rule.is_stepwise()) else { return };
        let is_on_tree = self.engine.tree().is_some();
        let moved = if self.options.overrides.keeps_moving {
            if is_on_tree { self.leave_tree().await } else { self.enter_tree().await }
        } else if is_on_tree {
            if !race.should_leave(most) {
                return;
            } else if !race.has_estimate() {
                self.estimate_tiles();
                return;
            }
            self.leave_tree().await
        } else {
            let cells = self.engine.grid().map_or(0, |grid| grid.held_cells());
            let at_a_time =
                schedule.map_or(most, |it| most.min(it.every.get().saturating_sub(it.window)));
            if !race.should_enter([most, at_a_time], cells as f64 / MOVED_PER_SECOND) {
                return;
            }
            self.enter_tree().await
        };
        if let Err(error) = moved {
            log::info!("the plane stays where it is: {error}");
            self.race.iter_mut().for_each(Race::stay);
        }
    }

    /// Answers an `error` of stepping. If the engine has met one of its limits, the other takes over.
    pub(super) async fn move_after(&mut self, error: Error) -> Result<()> {
        let is_limit = matches!(error.kind(), ErrorKind::Size | ErrorKind::Memory);
        if self.race.is_none()
            || self.rule.is_stepwise()
            || !is_limit
            || std::mem::replace(&mut self.has_just_failed, true)
        {
            return Err(error);
        }
        let moved = match self.tree() {
            None => self.enter_tree().await,
            Some(_) => match self.estimate_tiles() {
                true => self.leave_tree().await,
                false => return Err(error),
            },
        };
        moved.map_err(|_| error)
    }
}
