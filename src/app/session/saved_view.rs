//! The comment by which a saved world reopens at its view.
//!
//! It names its generation, since `teralife run` keeps comments while the cells move on.

use crate::{Rect, app::status::CameraTarget};

const PREFIX: &str = "teralife view at generation ";

pub(super) fn is_view(comment: &str) -> bool {
    comment.starts_with(PREFIX)
}

pub(super) fn comment(generation: u64, Rect { x, y, width, height }: Rect) -> String {
    format!("{PREFIX}{generation}: {x},{y},{width},{height}")
}

/// The view that a `comment` gives for this `generation`, if it gives one.
pub(super) fn parse(comment: &str, generation: u64) -> Option<CameraTarget> {
    let numbers = comment.strip_prefix(&format!("{PREFIX}{generation}: "))?.split(',');
    let numbers: Option<Vec<i64>> = numbers.map(|number| number.trim().parse().ok()).collect();
    let [x, y, width @ (1..), height @ (1..)] = numbers?[..] else { return None };
    let cells = [width, height].map(|cells| cells as f64);
    let centre = [x as f64 + cells[0] / 2.0, y as f64 + cells[1] / 2.0];
    // The cells at the edges were only partly in view.
    Some(CameraTarget::Showing { centre, cells: cells.map(|cells| (cells - 1.0).max(1.0)) })
}
