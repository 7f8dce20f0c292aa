//! Keeps the plane's tiles and its tree on one Web Worker, so that they never hold up the page.
//!
//! The worker has a [`StepDriver`] of its own, which moves the cells between the two. The page has a
//! [`RemotePlane`], which passes each call on. Every answer also tells how the worker's engine stands.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use bytemuck::pod_collect_to_vec;
use serde::{Deserialize, Serialize};
use teralife_core::tree::Quadtree;

use super::message::{
    Place, PlaneJob, pack_bytes, pack_json, pack_patches, unpack_bytes, unpack_json, unpack_patches,
};
use crate::{
    Cells, EngineKind, Error, ErrorKind, Options, Rect, Result, Rule, Size, Soup,
    engine::{
        Borrowing, Description, Device, Engine, Grid, Patch, Pending, Request, Resolution,
        Revision, Sampling, Slice, StepDriver, Task, Tree,
    },
    error::bail,
    format::{
        picture::Lattice,
        snapshot::{read_tree, tree_list},
    },
    life::{Area, Blend, WordSum},
    progress::now,
};

/// The time of a slice on the worker. A question may have to wait for one.
const SLICE: Duration = Duration::from_millis(30);

fn place(Rect { x, y, width, height }: Rect) -> Place {
    (x, y, width, height)
}

fn rect((x, y, width, height): Place) -> Rect {
    Rect::new(x, y, width, height)
}

/// How the worker's engine stands after a job.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Standing {
    /// The longest step of the tree, if that has the cells.
    step: Option<u64>,
    /// The cells that the tiles hold, or the bytes of the tree.
    held: u64,
    tile_seconds: f64,
}

/// What comes before the words of an answer. An error has its text, and says whether it is one of memory.
type Outcome = (Standing, Option<(String, bool)>);

/// The worker's side.
pub(super) struct HostedPlane {
    driver: StepDriver,
    rule: Rule,
    /// The error of a job that nobody waited for. The next job that is waited for gives it.
    failure: Option<Error>,
}

impl HostedPlane {
    pub fn new(rule: Rule, engine: EngineKind, dense: bool) -> Result<Self> {
        let options = Options::new().engine(engine).threads(1).dense(dense).for_screen(None);
        let mut driver = now(StepDriver::new(Size::PLANE, rule, &options))?;
        driver.in_flight.pace.aim_at(SLICE);
        Ok(Self { driver, rule, failure: None })
    }

    pub fn answer(&mut self, job: &PlaneJob, words: &[u32]) -> Result<Vec<u32>> {
        use PlaneJob::{AskForTree, Fill, SetRule, Write};
        let is_awaited = !matches!(job, SetRule(_) | Fill(..) | Write(..) | AskForTree);
        // A job may rely on those before it, so after a failure none is done until that has been told.
        let done = self.failure.take().map_or_else(|| now(self.work(job, words)), Err);
        self.failure = done.as_ref().err().filter(|_| !is_awaited).cloned();
        let mut standing = Standing::default();
        if let Some(tree) = self.driver.tree() {
            (standing.step, standing.held) = (Some(tree.longest_step()), tree.stored_bytes());
        } else if let Some(grid) = self.driver.engine().grid() {
            (standing.held, standing.tile_seconds) =
                (grid.held_cells(), grid.tile_seconds().unwrap_or(0.0));
        }
        let error =
            done.as_ref().err().map(|error| (error.to_string(), error.kind() == ErrorKind::Memory));
        let mut answer = done.unwrap_or_default();
        // The outcome goes last, so that a large answer is not moved.
        let outcome = pack_json(&(standing, error))?;
        answer.extend(outcome.iter().chain([&(outcome.len() as u32)]));
        Ok(answer)
    }

    fn tree(&mut self) -> Result<&mut dyn Tree> {
        self.driver
            .tree()
            .ok_or_else(|| Error::new(ErrorKind::Memory, "there was no memory for a tree"))
    }

    fn grid(&mut self) -> Result<&mut dyn Grid> {
        self.driver.engine().grid().ok_or_else(|| Error::new(ErrorKind::Size, "a tree has no grid"))
    }

    async fn work(&mut self, job: &PlaneJob, words: &[u32]) -> Result<Vec<u32>> {
        let (rule, engine) = (self.rule, self.driver.engine());
        match *job {
            PlaneJob::SetRule(ref rule) => {
                self.rule = Rule::from_definition(rule)?;
                self.driver.set_rule(self.rule)?;
            }
            PlaneJob::Fill(place, density, seed) => {
                engine.fill(rect(place), Soup::new(density, seed)?)?
            }
            PlaneJob::Write((x, y, width, height), blend) => {
                let mut cells =
                    Cells::with_bit_planes(width as u32, height as u32, rule.bit_planes())?;
                cells.words_mut().copy_from_slice(words);
                engine.write([x, y], &cells, blend)?;
            }
            PlaneJob::AskForTree => _ = self.driver.ask_for_tree().await?,
            PlaneJob::Graft { bit_planes, shift, ref states } => {
                self.tree()?
                    .graft(&read_tree(unpack_bytes(words), bit_planes)?, shift, states)
                    .await?;
            }
            PlaneJob::Advance(request) => {
                let generations = self.driver.start(request).await?;
                let finished = self.driver.next(false).await.transpose()?;
                let tallies = finished.map_or(Vec::new(), |finished| finished.tallies);
                let head = [generations, self.driver.in_flight.pace.work()];
                return Ok([pod_collect_to_vec(&head), pod_collect_to_vec(&tallies)].concat());
            }
            PlaneJob::Finish => {}
            PlaneJob::Read(place) => return Ok(engine.read(rect(place)).await?.words().to_vec()),
            PlaneJob::Count => {
                return Ok(pod_collect_to_vec(&engine.count(Size::PLANE.rect()).await?));
            }
            PlaneJob::WordSum => return Ok(engine.word_sum().await?.0.to_vec()),
            PlaneJob::Density(area, level) => {
                let resolution = Resolution { level, kinds: rule.kinds() };
                return Ok(pack_patches(&self.grid()?.density(area, resolution).await?));
            }
            PlaneJob::Activity(area, level) => {
                return Ok(pack_patches(&self.grid()?.activity(area, level, rule).await?));
            }
            PlaneJob::LiveAreas => return pack_json(&self.grid()?.live_areas().await?),
            PlaneJob::Bounds => return pack_json(&self.tree()?.bounds().await?.map(place)),
            PlaneJob::Sample { rect: place, side, kinds, slack, unit } => {
                let lattice = Lattice { rect: rect(place), side };
                return self.tree()?.sample(Sampling { lattice, kinds, slack, unit }).await;
            }
            PlaneJob::Tree => return Ok(pack_bytes(&tree_list(self.tree()?.cells().await?)?)),
        }
        Ok(Vec::new())
    }
}

/// The way to the worker that has a plane. Dropping it frees the plane.
pub(super) trait Line: wgpu::WasmNotSendSync {
    fn ask(&self, job: PlaneJob, words: Vec<u32>) -> Result<Pending<Vec<u32>>>;

    /// Fails once the worker has been lost.
    fn check(&self) -> Result<()>;
}

/// The page's side.
pub(super) struct RemotePlane {
    line: Box<dyn Line>,
    rule: Rule,
    revision: Revision,
    /// The jobs so far, and the latest standing with the number of the job that it came after.
    jobs: u64,
    standing: Arc<Mutex<(u64, Standing)>>,
    /// A slice that the worker has done. Nobody knows its generations beforehand, so
    /// [`Device::prepare`] waits for it, and [`Engine::advance`] then hands it on.
    stepped: Option<Slice>,
    /// A copy of the tree, for what needs all of it.
    copy: Option<(Revision, Quadtree)>,
}

fn lock<T>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    value.lock().unwrap_or_else(PoisonError::into_inner)
}

impl RemotePlane {
    pub fn new(line: Box<dyn Line>, rule: Rule, engine: EngineKind) -> Self {
        let standing =
            Standing { step: (engine == EngineKind::HashLife).then_some(1), ..Standing::default() };
        let (revision, standing) = (Revision::fresh(), Arc::new(Mutex::new((0, standing))));
        Self { line, rule, revision, jobs: 0, standing, stepped: None, copy: None }
    }

    fn standing(&self) -> Standing {
        lock(&self.standing).1
    }

    /// Sends a job, whose answer `unpack` makes of the words.
    fn ask<T>(
        &mut self,
        job: PlaneJob,
        words: Vec<u32>,
        unpack: impl FnOnce(Vec<u32>) -> Result<T> + Send + 'static,
    ) -> Pending<T> {
        self.jobs += 1;
        let (answer, number, latest) =
            (self.line.ask(job, words), self.jobs, self.standing.clone());
        Box::pin(async move {
            let mut words = answer?.await?;
            let length = words.pop().unwrap_or(0) as usize;
            let (standing, error): Outcome = unpack_json(&words.split_off(words.len() - length))?;
            let mut latest = lock(&latest);
            if number > latest.0 {
                *latest = (number, standing);
            }
            match error {
                Some((why, true)) => bail!(Memory, "{why}"),
                Some((why, false)) => bail!(Size, "{why}"),
                None => unpack(words),
            }
        })
    }

    fn change(&mut self, job: PlaneJob, words: Vec<u32>) -> Result<()> {
        (self.revision, self.copy) = (Revision::fresh(), None);
        self.line.ask(job, words).map(drop)
    }
}

impl Engine for RemotePlane {
    fn describe(&self) -> Description {
        match self.standing().step {
            Some(_) => Description::of(EngineKind::HashLife, "hashlife (1 worker)".to_owned()),
            None => Description::of(EngineKind::Cpu, "cpu (1 worker)".to_owned()),
        }
    }

    fn revision(&self) -> Revision {
        self.revision
    }

    fn set_rule(&mut self, rule: Rule) -> Result<()> {
        rule.check_runs_on(Size::PLANE)?;
        self.rule = rule;
        self.change(PlaneJob::SetRule(rule.definition()), Vec::new())
    }

    fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        self.rule.check_plane_memory(
            "the soup",
            if soup.density() > 0.0 { rect.cells_in_tiles() } else { 0 },
        )?;
        self.change(PlaneJob::Fill(place(rect), soup.density(), soup.seed()), Vec::new())
    }

    fn write(&mut self, [x, y]: [i64; 2], cells: &Cells, blend: Blend) -> Result<()> {
        let place = (x, y, cells.width().into(), cells.height().into());
        self.change(PlaneJob::Write(place, blend), cells.words().to_vec())
    }

    fn read(&mut self, rect: Rect) -> Pending<Cells> {
        let bit_planes = self.rule.bit_planes();
        self.ask(PlaneJob::Read(place(rect)), Vec::new(), move |words| {
            let mut cells =
                Cells::with_bit_planes(rect.width as u32, rect.height as u32, bit_planes)?;
            cells.words_mut().copy_from_slice(&words);
            Ok(cells)
        })
    }

    fn count(&mut self, _: Rect) -> Pending<Vec<u128>> {
        self.ask(PlaneJob::Count, Vec::new(), |words| Ok(pod_collect_to_vec(&words)))
    }

    fn word_sum(&mut self) -> Pending<WordSum> {
        self.ask(PlaneJob::WordSum, Vec::new(), |words| Ok(WordSum([words[0], words[1]])))
    }

    fn advance(&mut self, _: Request) -> Result<Slice> {
        self.stepped
            .take()
            .ok_or_else(|| Error::new(ErrorKind::Device, "the worker was not prepared"))
    }

    fn grid(&mut self) -> Option<&mut dyn Grid> {
        self.standing().step.is_none().then_some(self)
    }

    fn tree(&mut self) -> Option<&mut dyn Tree> {
        self.standing().step.is_some().then_some(self)
    }

    fn become_tree(&mut self) -> Result<()> {
        self.jobs += 1;
        *lock(&self.standing) = (self.jobs, Standing { step: Some(1), ..Standing::default() });
        self.line.ask(PlaneJob::AskForTree, Vec::new()).map(drop)
    }

    fn device(&mut self) -> &mut dyn Device {
        self
    }
}

impl Grid for RemotePlane {
    fn size(&self) -> Size {
        Size::PLANE
    }

    fn density(&mut self, area: Area, resolution: Resolution) -> Pending<Vec<Patch>> {
        self.ask(PlaneJob::Density(area, resolution.level), Vec::new(), |words| {
            Ok(unpack_patches(&words))
        })
    }

    fn activity(&mut self, area: Area, level: u32, _: Rule) -> Pending<Vec<Patch>> {
        self.ask(PlaneJob::Activity(area, level), Vec::new(), |words| Ok(unpack_patches(&words)))
    }

    fn live_areas(&mut self) -> Pending<Option<Vec<Area>>> {
        self.ask(PlaneJob::LiveAreas, Vec::new(), |words| unpack_json(&words))
    }

    fn held_cells(&self) -> u64 {
        self.standing().held
    }

    fn tile_seconds(&self) -> Option<f64> {
        Some(self.standing().tile_seconds)
    }
}

impl Tree for RemotePlane {
    fn cells(&mut self) -> Borrowing<'_, &Quadtree> {
        Box::pin(async {
            let (revision, bit_planes) = (self.revision, self.rule.bit_planes());
            let tree = match self.copy.take().filter(|copy| copy.0 == revision) {
                Some((_, tree)) => tree,
                None => {
                    let unpack = move |words: Vec<u32>| read_tree(unpack_bytes(&words), bit_planes);
                    self.ask(PlaneJob::Tree, Vec::new(), unpack).await?
                }
            };
            Ok(&self.copy.insert((revision, tree)).1)
        })
    }

    fn bounds(&mut self) -> Pending<Option<Rect>> {
        let unpack = |words: Vec<u32>| Ok(unpack_json::<Option<Place>>(&words)?.map(rect));
        self.ask(PlaneJob::Bounds, Vec::new(), unpack)
    }

    fn sample(&mut self, Sampling { lattice, kinds, slack, unit }: Sampling) -> Pending<Vec<u32>> {
        let (rect, side) = (place(lattice.rect), lattice.side);
        self.ask(PlaneJob::Sample { rect, side, kinds, slack, unit }, Vec::new(), Ok)
    }

    fn graft(&mut self, other: &Quadtree, shift: [i64; 2], states: &[u8]) -> Pending<()> {
        (self.revision, self.copy) = (Revision::fresh(), None);
        let job =
            PlaneJob::Graft { bit_planes: other.nodes.bit_planes, shift, states: states.to_vec() };
        match tree_list(other) {
            Ok(list) => self.ask(job, pack_bytes(&list), |_| Ok(())),
            Err(error) => crate::engine::ready(Err(error)),
        }
    }

    fn longest_step(&self) -> u64 {
        self.standing().step.unwrap_or(1)
    }

    fn stored_bytes(&mut self) -> u64 {
        self.standing().held
    }
}

impl Device for RemotePlane {
    fn check(&self) -> Result<()> {
        self.line.check()
    }

    fn finished(&mut self) -> Pending<()> {
        self.ask(PlaneJob::Finish, Vec::new(), |_| Ok(()))
    }

    fn is_ready(&self, _: Request) -> bool {
        self.stepped.is_some()
    }

    fn prepare(&mut self, request: Request) -> Task<'_> {
        Box::pin(async move {
            let words = self.ask(PlaneJob::Advance(request), Vec::new(), Ok).await?;
            let head: Vec<u64> = pod_collect_to_vec(&words[..4]);
            if head[0] > 0 {
                (self.revision, self.copy) = (Revision::fresh(), None);
            }
            let finished = crate::engine::ready(Ok(pod_collect_to_vec(&words[4..])));
            self.stepped = Some(Slice { generations: head[0], work: head[1], finished });
            Ok(())
        })
    }
}
