//! Progress bars. They show only on a terminal, and leave nothing behind.

use std::{future::poll_fn, pin::pin};

use indicatif::{ProgressBar, ProgressStyle};

use super::signals;
use crate::progress::Progress;

/// A bar, or a spinner if the `length` is not known.
pub(super) fn progress_bar(length: Option<u64>) -> ProgressBar {
    let template =
        if length.is_some() { "{wide_bar} {msg}, {eta} left" } else { "{spinner} {msg}" };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = length.map_or_else(ProgressBar::new_spinner, ProgressBar::new);
    bar.with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}

/// Finishes `work`, and shows the `progress` that it reports. A caught signal cancels it.
pub(super) fn watch<T>(
    label: &'static str,
    progress: &Progress,
    work: impl Future<Output = T>,
) -> T {
    const STEPS: f32 = 1000.0;
    let bar = progress_bar(Some(STEPS as u64)).with_message(label);
    let mut work = pin!(work);
    pollster::block_on(poll_fn(|context| {
        if signals::received().is_some() {
            progress.cancel();
        }
        let polled = work.as_mut().poll(context);
        if polled.is_pending() {
            bar.set_position((progress.fraction() * STEPS) as u64);
        }
        polled
    }))
}
