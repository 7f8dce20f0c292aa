//! Lets long work report how far it is, yield to a window's event loop, and be cancelled.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::{Context, Poll, Waker},
    time::Duration,
};

use web_time::Instant;

use crate::{Result, error::bail};

/// A handle that the work shares with whoever watches it.
#[derive(Clone, Default)]
pub struct Progress(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    fraction: f32,
    /// If the work is in equal parts, the index of the current one and their number.
    part: Option<(u64, u64)>,
    cancelled: bool,
    resumed: Option<Instant>,
}

impl Progress {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reports that `done` of `total` are done, and yields if the work has run for long enough.
    /// Fails if the work has been cancelled.
    pub async fn tick(&self, done: u64, total: u64) -> Result<()> {
        const TURN: Duration = Duration::from_millis(25);
        let must_yield = {
            let mut state = self.state();
            state.fraction = (done as f32 / total.max(1) as f32).min(1.0);
            state.resumed.get_or_insert_with(Instant::now).elapsed() > TURN
        };
        if must_yield {
            yield_now().await;
            self.state().resumed = Some(Instant::now());
        }
        if self.is_cancelled() {
            bail!(Argument, "cancelled");
        }
        Ok(())
    }

    pub fn fraction(&self) -> f32 {
        let state = self.state();
        let (index, count) = state.part.unwrap_or((0, 1));
        (index as f32 + state.fraction) / count as f32
    }

    /// Says that the next ticks are for part `index` of `count` equal parts.
    pub fn begin_part(&self, index: u64, count: u64) {
        let mut state = self.state();
        state.part = Some((index, count));
        state.fraction = 0.0;
    }

    pub fn cancel(&self) {
        self.state().cancelled = true;
    }

    pub fn is_cancelled(&self) -> bool {
        self.state().cancelled
    }
}

/// Yields to the executor once, and asks to be polled again at once.
pub async fn yield_now() {
    let mut has_yielded = false;
    std::future::poll_fn(|context| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

/// Runs a future to its end on this thread. It may yield but must never wait for anything, so this
/// works in a browser too.
pub fn now<T>(work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}
