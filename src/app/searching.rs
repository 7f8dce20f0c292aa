//! A search of soups that goes on beside the world. In a window it has threads of its own. In a page it takes a turn in
//! each frame.

use std::{
    pin::Pin,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::{Context, Waker},
    time::Duration,
};

use web_time::Instant;

use crate::{Haul, Options, Result, Search, engine::cpu::usable_threads, progress::yield_now};

/// How long it works before it shows what it has, and before it looks for the longest-lived soups.
const TURN: Duration = Duration::from_millis(if cfg!(target_arch = "wasm32") { 12 } else { 100 });
const LONGEST_EVERY: Duration = Duration::from_secs(2);

/// What a search has to show.
#[derive(Default)]
pub(crate) struct Findings {
    pub haul: Haul,
    pub soups_per_second: f64,
    pub failure: Option<String>,
    /// The number of the run that may add to them, which is odd. Stopping and going on each add one.
    run: u64,
}

impl Findings {
    pub fn is_running(&self) -> bool {
        self.run % 2 == 1
    }
}

type Shared = Arc<Mutex<Findings>>;

fn lock(shared: &Shared) -> MutexGuard<'_, Findings> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Adds to the `shared` findings from soup `first` on, for as long as they are for this `run`.
async fn add_soups(search: &Search, shared: &Shared, run: u64, first: u64) -> Result<()> {
    // One core is left for the world and the window.
    let threads = if cfg!(target_arch = "wasm32") { 1 } else { (usable_threads(0) - 1).max(1) };
    let (mut searcher, mut numbers) =
        (search.start(&Options::new().threads(threads))?, first..u64::MAX);
    let began = Instant::now();
    let mut next_longest = LONGEST_EVERY / 4;
    loop {
        let mut haul = searcher.run_for(&mut numbers, TURN).await?;
        if began.elapsed() >= next_longest {
            haul.merge(searcher.longest_async().await?);
            next_longest = began.elapsed() + LONGEST_EVERY;
        }
        {
            let mut findings = lock(shared);
            if findings.run != run {
                break;
            }
            findings.haul.merge(haul);
            findings.soups_per_second =
                (numbers.start - first) as f64 / began.elapsed().as_secs_f64();
        }
        yield_now().await;
    }
    let longest = searcher.longest_async().await?;
    lock(shared).haul.merge(longest);
    Ok(())
}

pub(crate) struct Searching {
    pub search: Search,
    findings: Shared,
    /// The runs that have no thread of their own, and have not ended yet.
    polled: Vec<Pin<Box<dyn Future<Output = ()>>>>,
}

impl Searching {
    pub fn new(search: Search) -> Self {
        let mut searching = Self { search, findings: Shared::default(), polled: Vec::new() };
        searching.stop_or_go_on();
        searching
    }

    pub fn findings(&self) -> MutexGuard<'_, Findings> {
        lock(&self.findings)
    }

    pub fn stop_or_go_on(&mut self) {
        let (search, shared) = (self.search.clone(), self.findings.clone());
        let mut findings = lock(&self.findings);
        findings.run += 1;
        if !findings.is_running() {
            return;
        }
        let (run, first) = (findings.run, findings.haul.soups);
        let work = async move || {
            if let Err(error) = add_soups(&search, &shared, run, first).await {
                let mut findings = lock(&shared);
                (findings.failure, findings.run) = (Some(error.to_string()), run + 1);
            }
        };
        if cfg!(target_arch = "wasm32") {
            self.polled.push(Box::pin(async move { work().await }));
        } else if let Err(error) =
            std::thread::Builder::new().spawn(move || crate::progress::now(work()))
        {
            (findings.failure, findings.run) = (Some(error.to_string()), run + 1);
        }
    }

    /// Gives it its turn in a frame. Returns how soon it wants another, if at all.
    pub fn take_turn(&mut self) -> Option<Duration> {
        self.polled.retain_mut(|run| {
            run.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending()
        });
        if self.polled.is_empty() {
            self.findings().is_running().then_some(2 * TURN)
        } else {
            Some(Duration::ZERO)
        }
    }
}

impl Drop for Searching {
    fn drop(&mut self) {
        self.findings().run = 0;
    }
}
