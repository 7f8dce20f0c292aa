//! Two small views, each made only while it is wished for: the bounds of the cells, which the
//! camera follows, and the cells in view, whose fates are shown.

use std::{sync::Arc, time::Duration};

use super::{Session, views, views::Tempo};
use crate::{
    Rect, Result,
    app::explanation::VisibleCells,
    clock::{self, Instant},
    engine::Revision,
};

/// Cells beyond the view that a closeup has, so that a little panning needs no new one.
const CLOSEUP_MARGIN: u32 = 8;

/// When a view was last made, of which cells, and how long that took.
#[derive(Clone, Copy)]
struct Made {
    revision: Revision,
    ended: Instant,
    cost: Duration,
}

#[derive(Default)]
pub(super) struct Glances {
    bounds: Option<Made>,
    visible_cells: Option<Made>,
}

/// A run that cannot keep up gives a view about a tenth of its time.
fn is_due(made: Option<Made>, revision: Revision, tempo: Tempo) -> bool {
    made.is_none_or(|made| {
        let rest = match tempo {
            Tempo::Still => Duration::ZERO,
            Tempo::Running => made.cost,
            Tempo::Racing => (10 * made.cost).max(Duration::from_millis(15)),
        };
        made.revision != revision && clock::since(made.ended) >= rest
    })
}

impl Session {
    /// Where the cells are. On a large torus that is known only roughly.
    pub(super) async fn occupied(&mut self) -> Result<Option<Rect>> {
        if self.universe.size().is_plane() {
            return self.universe.bounds_async().await;
        }
        let area = views::occupied(&mut self.universe, self.options.gpu.as_ref()).await?;
        Ok(area.map(|area| self.universe.size().rect_of(area)))
    }

    /// Brings both up to date, if that is due. Returns whether the status has changed.
    pub(super) async fn glance(&mut self, tempo: Tempo) -> Result<bool> {
        let settings = self.channel.settings();
        let (size, revision) = (self.universe.size(), self.universe.inner().revision());
        let made = |began| Some(Made { revision, ended: clock::now(), cost: clock::since(began) });
        let mut has_news = false;
        if !settings.bounds {
            self.glances.bounds = None;
            has_news |= self.status.bounds.take().is_some();
        } else if is_due(self.glances.bounds, revision, tempo) {
            let began = clock::now();
            let bounds = self.occupied().await;
            self.glances.bounds = made(began);
            self.status.bounds = bounds?;
            has_news = true;
        }

        let projection =
            settings.projection.filter(|view| settings.visible_cells && view.size == size);
        let Some(visible) = projection.map(|view| view.visible()) else {
            self.glances.visible_cells = None;
            return Ok(self.status.visible_cells.take().is_some() || has_news);
        };
        let is_covered = self
            .status
            .visible_cells
            .as_ref()
            .is_some_and(|visible_cells| visible_cells.covers(visible));
        if is_covered && !is_due(self.glances.visible_cells, revision, tempo) {
            return Ok(has_news);
        }
        let began = clock::now();
        let mut rect = visible.widened(CLOSEUP_MARGIN);
        rect.width = rect.width.min(size.width().into());
        rect.height = rect.height.min(size.height().into());
        let cells = self.universe.read(rect).await?;
        self.glances.visible_cells = made(began);
        self.status.visible_cells = Some(Arc::new(VisibleCells { size, rect, cells }));
        Ok(true)
    }
}
