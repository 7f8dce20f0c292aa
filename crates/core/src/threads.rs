//! Spreads independent jobs over the cores, where there are threads.

use crate::Result;
#[cfg(not(target_arch = "wasm32"))]
use crate::{error::bail, process::Process};

pub struct Threads {
    #[cfg(not(target_arch = "wasm32"))]
    pool: Option<(rayon::ThreadPool, Process)>,
}

/// Threads that are started only if they come to be needed.
#[derive(Default)]
pub struct LazyThreads {
    count: usize,
    started: Option<Threads>,
}

impl LazyThreads {
    /// A `count` of 0 is one for each core.
    pub fn new(count: usize) -> Self {
        Self { count, started: None }
    }

    pub fn get(&mut self) -> Result<&Threads> {
        let threads = self.started.take().map_or_else(|| Threads::new(self.count, u64::MAX), Ok)?;
        Ok(self.started.insert(threads))
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl Drop for Threads {
    /// After a fork, a pool's locks may be held by threads that are not there.
    fn drop(&mut self) {
        std::mem::forget(self.pool.take_if(|(_, process)| !process.is_current()));
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl Threads {
    /// Starts `count` threads, or one for each core if it is 0, but no more than there are `jobs`.
    pub fn new(count: usize, jobs: u64) -> Result<Self> {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        // Asking for the cores takes longer than a step of a small torus.
        let wanted = if count == 0 && jobs > 1 { cores() } else { count };
        let count = wanted.min(jobs.min(1024) as usize);
        if count <= 1 {
            return Ok(Self { pool: None });
        }
        match rayon::ThreadPoolBuilder::new().num_threads(count).build() {
            Ok(pool) => Ok(Self { pool: Some((pool, Process::current())) }),
            Err(error) => bail!(Memory, "cannot start {count} threads: {error}"),
        }
    }

    pub fn count(&self) -> usize {
        self.pool.as_ref().map_or(1, |(pool, _)| pool.current_num_threads())
    }

    pub fn map<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        job: impl Fn(T) -> R + Send + Sync,
    ) -> Vec<R> {
        // Waking another thread takes as long as a few small jobs.
        if items.len() > 3 {
            self.map_long(items, job)
        } else {
            items.into_iter().map(job).collect()
        }
    }

    /// Does a `job` on one of the threads.
    pub fn within<R: Send>(&self, job: impl FnOnce() -> R + Send) -> R {
        match &self.pool {
            Some((pool, process)) if process.is_current() => pool.install(job),
            _ => job(),
        }
    }

    /// Does two jobs, at once if there is a thread for the second.
    pub fn join<R: Send>(
        &self,
        first: impl FnOnce() -> R + Send,
        second: impl FnOnce() -> R + Send,
    ) -> (R, R) {
        match &self.pool {
            Some((pool, process)) if process.is_current() => pool.join(first, second),
            _ => (first(), second()),
        }
    }

    /// Like [`Self::map`], for jobs so long that even two are worth sharing between threads.
    pub fn map_long<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        job: impl Fn(T) -> R + Send + Sync,
    ) -> Vec<R> {
        use rayon::prelude::*;
        match &self.pool {
            // A forked process has none of the pool's threads, and works alone.
            Some((pool, process)) if items.len() > 1 && process.is_current() => {
                pool.install(|| items.into_par_iter().map(job).collect())
            }
            _ => items.into_iter().map(job).collect(),
        }
    }
}

#[cfg(target_arch = "wasm32")]
impl Threads {
    pub fn new(_: usize, _: u64) -> Result<Self> {
        Ok(Self {})
    }

    pub fn count(&self) -> usize {
        1
    }

    pub fn map<T, R>(&self, items: Vec<T>, job: impl Fn(T) -> R) -> Vec<R> {
        items.into_iter().map(job).collect()
    }

    pub fn within<R>(&self, job: impl FnOnce() -> R) -> R {
        job()
    }

    pub fn join<R>(&self, first: impl FnOnce() -> R, second: impl FnOnce() -> R) -> (R, R) {
        (first(), second())
    }

    pub fn map_long<T, R>(&self, items: Vec<T>, job: impl Fn(T) -> R) -> Vec<R> {
        self.map(items, job)
    }
}
