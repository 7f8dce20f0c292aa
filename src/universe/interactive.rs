//! What the app needs of a universe, since it steps and looks at the cells between its frames.

use std::{
    task::{Context, Poll},
    time::Duration,
};

use super::{Chart, Sample, Universe};
use crate::{
    Cells, EngineKind, Error, ErrorKind, Rect, Result, Rule, Size,
    engine::{
        Kinds, Pace, Patch, Pending, Resolution, Revision,
        gpu::{CellBuffers, cell_buffers_of, exchange_halos},
        ready,
    },
    format::Contents,
    life::Area,
};

impl Universe {
    /// Whether no slice is in flight.
    pub(crate) fn is_idle(&self) -> bool {
        self.driver.in_flight.is_empty()
    }

    /// Whether another [slice](Self::start_slice) should start now.
    pub(crate) fn can_submit(&self) -> bool {
        self.driver.can_submit()
    }

    /// The samples of the oldest slice in flight, once it has finished.
    pub(crate) fn poll_samples(&mut self, context: &mut Context<'_>) -> Poll<Result<Vec<Sample>>> {
        self.driver.poll_finished(context).map_ok(|finished| self.report_of(&finished).samples)
    }

    /// Stops listening for the slices in flight.
    pub(crate) fn abandon_slices(&mut self) {
        self.driver.in_flight.abandon();
    }

    /// Sets the time that a slice should take.
    pub(crate) fn aim_slices_at(&mut self, time: Duration) {
        self.driver.in_flight.pace.aim_at(time);
    }

    /// Whether the next slice will begin with a pause to measure the kernels.
    pub(crate) fn will_tune(&self) -> bool {
        self.driver.will_tune()
    }

    /// About how long a question to the device would wait behind the slices in flight.
    pub(crate) fn backlog(&self) -> Duration {
        self.driver.in_flight.backlog()
    }

    pub(crate) fn pace(&self) -> &Pace {
        &self.driver.in_flight.pace
    }

    /// The revision changes whenever the cells, or their colours, may have changed.
    pub(crate) fn revision(&self) -> Revision {
        self.driver.revision()
    }

    /// Fails once the GPU or a worker has been lost, and the cells with it.
    pub(crate) fn check_device(&mut self) -> Result<()> {
        self.driver.engine().device().check()
    }

    /// The cells as a shader can draw them, if they are on the GPU.
    pub(crate) fn cell_buffers(&mut self) -> Option<CellBuffers> {
        cell_buffers_of(self.driver.engine())
    }

    /// The chart on which a view of the surroundings of `position` is mapped.
    pub(crate) fn chart_around(&self, position: [f64; 2], cells_per_pixel: f64) -> Chart {
        match self.engine() {
            EngineKind::HashLife => Chart::around(position, cells_per_pixel),
            _ => Chart::default(),
        }
    }

    /// The counts of the texels of `area` on a `chart`. With `kinds` of activity, each texel has a count of
    /// its occupied cells and one of the changing ones.
    pub(crate) fn count_texels_on(
        &mut self,
        chart: Chart,
        area: Area,
        level: u32,
        kinds: Kinds,
    ) -> Pending<Vec<Patch>> {
        let rule = self.rule();
        if let Some(tree) = self.driver.tree() {
            return chart.sample(tree, area, level, kinds);
        }
        match (self.driver.engine().grid(), kinds) {
            (Some(grid), Kinds::States(kinds)) => grid.density(area, Resolution { level, kinds }),
            (Some(grid), Kinds::Activity) => grid.activity(area, level, rule),
            (None, _) => ready(Err(Error::new(ErrorKind::Argument, "this engine has no map"))),
        }
    }

    /// The generations of the longest step that HashLife would take now, if it has the cells.
    pub(crate) fn tree_step(&mut self) -> Option<u64> {
        self.driver.tree().map(|tree| tree.longest_step())
    }

    /// Draws the cells of an `other` universe here, moved by `shift`, if both can have them as a tree.
    /// Returns whether they could.
    pub(crate) async fn graft_from(&mut self, other: &mut Self, shift: [i64; 2]) -> Result<bool> {
        let states = Vec::from_iter((0..=255).map(|state| self.rule().adopt(other.rule(), state)));
        let Some(from) = other.driver.tree() else { return Ok(false) };
        let Some(to) = self.driver.ask_for_tree().await? else { return Ok(false) };
        to.graft(from.cells().await?, shift, &states).await.map(|()| true)
    }

    /// Lets a shader read beyond the ends of each band of the [buffers](Self::cell_buffers).
    pub(crate) fn exchange_halos(&mut self) -> Result<()> {
        exchange_halos(self.driver.engine())
    }

    /// The number of cells in each state in some whole `rows`. The entry for state 0 means nothing.
    pub(crate) fn count_rows(&mut self, rows: Area) -> Pending<Vec<u128>> {
        self.driver.engine().count(self.contents.size.rect_of(rows))
    }

    /// The most cells that take memory, dead ones included. For a tree, those that would take as much.
    pub(crate) fn held_cells(&mut self) -> u64 {
        if let Some(tree) = self.driver.tree() {
            return 8 * tree.stored_bytes() / self.rule().bit_planes() as u64;
        }
        self.driver.engine().grid().map_or(0, |grid| grid.held_cells())
    }

    /// Whether these buffers would serve a torus of `size` under `rule`.
    pub(crate) fn suits(&self, size: Size, rule: Rule) -> bool {
        (size, rule.states()) == (self.size(), self.rule().states())
            && rule.shares_engines_with(self.rule())
    }

    /// Says that the cells are no longer those of a soup.
    pub(crate) fn forget_seed(&mut self) {
        self.contents.seed = None;
    }

    /// Whether the app shows the dead cells, since B0 has brought empty space to life.
    pub(crate) fn is_shown_inverted(&self) -> bool {
        self.rule().has_live_background(self.size(), self.generation())
    }

    /// The cells of `rect` as the app draws them.
    pub(crate) async fn read_as_drawn(&mut self, rect: Rect) -> Result<Cells> {
        let mut cells = self.read(rect).await?;
        if self.is_shown_inverted() {
            cells.invert();
        }
        Ok(cells)
    }

    pub(crate) fn comments_mut(&mut self) -> &mut Vec<String> {
        &mut self.contents.notes.comments
    }

    /// Takes the generation, the seed and the comments of `other`.
    pub(crate) fn inherit_from(&mut self, other: &Self) {
        self.contents = Contents { size: self.size(), rule: self.rule(), ..other.contents.clone() };
    }
}
