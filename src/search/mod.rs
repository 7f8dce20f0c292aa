//! The search of soups on the plane: it shares them out among threads, and perhaps a GPU. `crates/lab/src/search/`
//! runs each one.

#[cfg(not(target_arch = "wasm32"))]
mod batches;

use std::{
    ops::Range,
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use web_time::Instant;

use crate::{
    Cells, EngineKind, Haul, Options, Result, Rule, Symmetry,
    error::bail,
    lab::search::{HeadStart, Longest, Recipe, Worker},
    progress::{Progress, now},
    threads::Threads,
};

/// A search of apgsearch's soups: each is run on the plane until it has settled, and its objects are counted.
///
/// ```
/// use teralife::{Options, Rule, Search, Symmetry};
///
/// let search = Search::new("k_test", Symmetry::default(), Rule::LIFE)?;
/// let haul = search.run(0..100, &Options::new())?;
/// let (commonest, sightings) = &haul.finds[0];
/// assert_eq!((commonest.apgcode(), sightings.soups[0]), (Some("xs4_33"), 0));
/// assert_eq!(search.soup(0)?.width(), 16);
/// # Ok::<(), teralife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search(pub(crate) Recipe);

impl Search {
    /// The soups of this `root`, which is any text. It fails under a `rule` that has no [census](crate::Universe::census_async),
    /// or that lacks the `symmetry`.
    pub fn new(root: impl Into<String>, symmetry: Symmetry, rule: Rule) -> Result<Self> {
        let recipe = Recipe { root: root.into(), symmetry, rule };
        recipe.check()?;
        Ok(Self(recipe))
    }

    /// The soup with this `number`, in the smallest rectangle that holds it.
    pub fn soup(&self, number: u64) -> Result<Cells> {
        self.0.soup(number).to_cells(self.0.rule)
    }

    /// Runs the soups with some `numbers`. It uses a GPU only if the `options` ask for one.
    pub fn run(&self, mut numbers: Range<u64>, options: &Options) -> Result<Haul> {
        let (mut searcher, mut haul) = (self.start(options)?, Haul::default());
        while !numbers.is_empty() {
            haul.merge(searcher.run_some(&mut numbers)?);
        }
        haul.merge(searcher.longest()?);
        Ok(haul)
    }

    /// Starts threads for it, and any GPU, so that it can be run a little at a time.
    pub fn start(&self, options: &Options) -> Result<Searcher> {
        if options.engine == EngineKind::HashLife {
            bail!(Argument, "HashLife gains nothing on soups: search them on another engine");
        }
        let (settings, is_plain) =
            (options.cpu_settings(), options.engine == EngineKind::Reference);
        let threads = Threads::new(settings.threads, u64::MAX)?;
        let worker = |_| Worker::new(&self.0, is_plain, settings.cpu.kernel_rank);
        Ok(Searcher {
            workers: (0..threads.count()).map(worker).collect::<Result<_>>()?,
            threads,
            #[cfg(not(target_arch = "wasm32"))]
            batches: crate::engine::gpu_for_search(&self.0, options)?.map(batches::Batches::new),
            longest: Longest::default(),
        })
    }

    /// A random root in the style of apgsearch.
    #[cfg(any(feature = "cli", feature = "window"))]
    pub(crate) fn random_root() -> String {
        "k_".chars().chain((0..12).map(|_| fastrand::alphanumeric())).collect()
    }

    /// The cells of a `find`: the object itself, or else the `soup` that has it.
    #[cfg(any(feature = "cli", feature = "window"))]
    pub(crate) fn cells_of(&self, find: &crate::Find, soup: u64) -> Result<Cells> {
        match find.apgcode() {
            Some(code) => crate::Pattern::cells_of_own_apgcode(code, self.0.rule),
            None => self.soup(soup),
        }
    }
}

/// A [`Search`] that is under way.
pub struct Searcher {
    threads: Threads,
    workers: Vec<Worker>,
    #[cfg(not(target_arch = "wasm32"))]
    batches: Option<batches::Batches>,
    longest: Longest,
}

impl Searcher {
    /// Runs soups from the start of `numbers` for about a quarter of a second, takes them off that range, and returns
    /// their haul. That lacks the [longest-lived](Self::longest).
    pub fn run_some(&mut self, numbers: &mut Range<u64>) -> Result<Haul> {
        #[cfg(not(target_arch = "wasm32"))]
        if let Some(batches) = self.batches.as_mut().filter(|_| !numbers.is_empty()) {
            let (first, reports) = (numbers.start, batches.next(numbers.clone())?);
            let head_start = |soup: u64| reports[(soup - first) as usize].head_start();
            let end = first + reports.len() as u64;
            let haul = now(self.share_out(first..end, Duration::MAX, head_start))?;
            numbers.start = end;
            return Ok(haul);
        }
        now(self.run_for(numbers, Duration::from_millis(250)))
    }

    /// The same on the CPU, for some `time`. With one thread, it yields during a soup that takes long.
    pub(crate) async fn run_for(
        &mut self,
        numbers: &mut Range<u64>,
        time: Duration,
    ) -> Result<Haul> {
        let haul = self.share_out(numbers.clone(), time, |_| None).await?;
        numbers.start += haul.soups;
        Ok(haul)
    }

    /// Each thread takes the next of the `numbers`, until they or the `time` run out.
    async fn share_out(
        &mut self,
        numbers: Range<u64>,
        time: Duration,
        head_start: impl Fn(u64) -> Option<HeadStart> + Sync,
    ) -> Result<Haul> {
        let (began, next) = (Instant::now(), AtomicU64::new(numbers.start));
        let after = |soup: u64| (soup < numbers.end).then(|| soup + 1);
        let work = async |worker: &mut Worker| -> Result<()> {
            let progress = Progress::default();
            while let Ok(soup) = next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, after) {
                worker.run(soup, head_start(soup).as_ref(), &progress).await?;
                if began.elapsed() >= time {
                    break;
                }
            }
            Ok(())
        };
        match &mut self.workers[..] {
            [worker] => work(worker).await?,
            workers => {
                let results =
                    self.threads.map_long(workers.iter_mut().collect(), |it| now(work(it)));
                results.into_iter().collect::<Result<()>>()?;
            }
        }
        let mut haul = Haul::default();
        self.workers.iter_mut().for_each(|worker| haul.merge(worker.take_haul(&mut self.longest)));
        if self.longest.is_due() {
            self.longest_async().await?;
        }
        Ok(haul)
    }

    /// A haul of no soups that has the longest-lived of all those so far. Finding them takes some milliseconds.
    pub fn longest(&mut self) -> Result<Haul> {
        now(self.longest_async())
    }

    pub(crate) async fn longest_async(&mut self) -> Result<Haul> {
        self.longest.resolve(&mut self.workers[0], &Progress::default()).await
    }

    /// The GPU that it uses, if any.
    #[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
    pub(crate) fn gpu(&self) -> Option<crate::engine::Description> {
        self.batches.as_ref().map(|batches| batches.gpu.describe())
    }

    /// The share of the generations so far that a GPU has not stepped.
    #[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
    pub(crate) fn host_share(&self) -> f64 {
        let [host, gpu] =
            [0, 1].map(|side| self.workers.iter().map(|it| it.generations[side]).sum::<u64>());
        host as f64 / (host + gpu).max(1) as f64
    }
}
