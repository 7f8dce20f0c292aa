//! Carries out the commands that must look at the cells to know where the camera should go.

use super::{state::Session, view_cache, worlds};
use crate::{
    Rect, Result,
    app::status::{CameraTarget, Event},
};

/// Cells are looked for in a square of this side, in the middle of the view.
const SEARCHED_SIDE: u64 = 1024;
/// Cells within this distance of the nearest one count as the same object.
const OBJECT_REACH: u32 = 8;

pub(super) async fn fit(session: &mut Session) -> Result<()> {
    let (size, gpu) = (session.universe.size(), session.options.environment.gpu.as_ref());
    let bounds = view_cache::rough_bounds(&mut session.universe, gpu).await?;
    let blank = if size.is_endless() { worlds::blank_view(session, size) } else { size.rect() };
    session.channel.emit(Event::Glide(CameraTarget::Fit(bounds.unwrap_or(blank))));
    Ok(())
}

/// Zooms in on the object that is nearest to the middle of the view, or else on the middle.
pub(super) async fn look_closer(session: &mut Session, zoom: f64) -> Result<()> {
    let Some(view) = session.channel.settings().projection else { return Ok(()) };
    let (visible, size) = (view.visible(), session.universe.size());
    let width = visible.width.min(size.width().into()).min(SEARCHED_SIDE);
    let height = visible.height.min(size.height().into()).min(SEARCHED_SIDE);
    let margins = [visible.width - width, visible.height - height].map(|cells| (cells / 2) as i64);
    let rect = Rect { width, height, ..visible.moved(margins) };
    let cells = session.universe.read_as_drawn(rect).await?;

    let live = || cells.live().map(|(x, y, _)| [x, y]);
    let distance = |[x, y]: [u32; 2], to: [u32; 2]| x.abs_diff(to[0]).max(y.abs_diff(to[1]));
    let middle = [cells.width() / 2, cells.height() / 2];
    let nearest = live().min_by_key(|&cell| distance(cell, middle)).unwrap_or(middle);
    let object = || live().filter(|&cell| distance(cell, nearest) <= OBJECT_REACH);
    let centre = [(0, rect.x), (1, rect.y)].map(|(axis, first)| {
        let along = || object().map(|cell| cell[axis]);
        let ends = [along().min(), along().max()].map(|end| f64::from(end.unwrap_or(middle[axis])));
        Some(first as f64 + (ends[0] + ends[1] + 1.0) / 2.0)
    });
    session.channel.emit(Event::Glide(CameraTarget::At(centre, Some(zoom))));
    Ok(())
}
