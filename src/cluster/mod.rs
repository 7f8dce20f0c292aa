//! Runs one command on all the ranks that MPI has started.
//!
//! Rank 0 *leads*: it runs the command as one process would, and asks the ranks, itself included,
//! for all that needs cells. Each rank *serves* those jobs on a thread of its own. Only the main
//! thread calls MPI, so messages move while the others compute, and no rank ever blocks in a send.

mod mpi_thread;

use std::{
    process::ExitCode,
    sync::{
        Arc,
        atomic::Ordering,
        mpsc::{Receiver, Sender, channel},
    },
    thread,
};

use futures_channel::oneshot;
use mpi::{Threading, topology::SimpleCommunicator, traits::*};
use mpi_thread::{Command, MpiThread, State, Tag};
use serde::de::DeserializeOwned;

use crate::{
    Error, ErrorKind, Result,
    engine::{
        Pending,
        gpu::wait::without_panic,
        sharded::{Message, Outbox, RankResources, Transport, pack_bytes, unpack_json},
    },
    error::bail,
    memory,
};

/// The leader's end of the connection, through which it gives the ranks their jobs.
pub(crate) struct LeaderLink {
    pub ranks: u32,
    commands: Sender<Command>,
    state: Arc<State>,
}

impl LeaderLink {
    /// Gives every rank the same job, and waits for their answers, which are JSON.
    pub fn ask_all<T: DeserializeOwned>(&self, words: &[u32]) -> Result<Vec<T>> {
        let ask = |rank| self.ask(rank, Message { head: String::new(), words: words.to_vec() });
        let answers: Vec<_> = (0..self.ranks).map(ask).collect();
        answers.into_iter().map(|answer| unpack_json(&pollster::block_on(answer)?)).collect()
    }
}

impl Transport for LeaderLink {
    fn ask(&self, rank: u32, message: Message) -> Pending<Vec<u32>> {
        let (reply, answer) = oneshot::channel();
        _ = self.commands.send(Command::Ask(rank, message, reply));
        let state = self.state.clone();
        let ended = || Error::new(ErrorKind::Device, "the ranks have ended");
        let failure = move |_| state.failure.get().cloned().unwrap_or_else(ended);
        Box::pin(async move { answer.await.map_err(failure) })
    }
}

/// A rank's end of the connection: it receives jobs, and sends answers and rows.
pub(crate) struct WorkerLink {
    pub rank: u32,
    pub ranks: u32,
    pub resources: RankResources,
    jobs: Receiver<Message>,
    commands: Sender<Command>,
    state: Arc<State>,
}

impl WorkerLink {
    /// Waits for the next job. There is none once the leader has finished.
    pub fn next_job(&self) -> Option<Message> {
        self.jobs.recv().ok().filter(|_| !self.is_over())
    }
}

impl Outbox for WorkerLink {
    fn answer(&mut self, words: Vec<u32>) {
        _ = self.commands.send(Command::TellLeader(Tag::Answer, words));
    }

    fn send(&mut self, rank: u32, message: Message) {
        _ = self.commands.send(Command::Send(rank, message));
    }

    fn is_over(&self) -> bool {
        self.state.is_over.load(Ordering::Relaxed)
    }
}

/// Finds this rank's place on its machine. Ranks that may run on the same cores share them out.
fn resources(world: &SimpleCommunicator) -> RankResources {
    let machine = world.split_shared(world.rank());
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let allowed = status.lines().find(|line| line.starts_with("Cpus_allowed_list"));
    let own = crc32fast::hash(allowed.unwrap_or_default().as_bytes());
    let mut all = vec![0; machine.size() as usize];
    machine.all_gather_into(&own, &mut all[..]);
    let sharers = all.iter().filter(|&&cores| cores == own).count();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    RankResources::new(machine.rank() as usize, all.len() as u64, (cores / sharers).max(1))
}

/// Has rank 0 `lead` and all ranks `serve`, and ends them together. Rank 0 gets the leader's
/// status, and the others success. `signal` returns a function that reports a signal which has
/// asked this rank to stop.
pub(crate) fn run(
    lead: impl FnOnce(Arc<LeaderLink>) -> ExitCode + Send,
    serve: impl FnOnce(&mut WorkerLink) -> Result<()> + Send,
    signal: impl FnOnce(u32) -> Result<Box<dyn Fn() -> Option<u8>>>,
) -> Result<ExitCode> {
    let (mpi, threading) = mpi::initialize_with_threading(Threading::Funneled)
        .ok_or_else(|| Error::new(ErrorKind::Device, "MPI has been started already"))?;
    if threading < Threading::Funneled {
        bail!(Device, "this MPI library allows no threads, which teralife needs");
    }
    let world = mpi.world();
    let (rank, ranks) = (world.rank() as u32, world.size() as u32);
    memory::PROCESS_COUNT.store(ranks.into(), Ordering::Relaxed);
    let (commands, command_receiver) = channel();
    let (job_sender, jobs) = channel();
    let state = Arc::new(State::default());
    let mpi_thread = MpiThread::new(&world, job_sender, &state);
    let link = Arc::new(LeaderLink { ranks, commands: commands.clone(), state: state.clone() });
    let mut worker_link = WorkerLink {
        rank,
        ranks,
        resources: resources(&world),
        jobs,
        commands: commands.clone(),
        state: state.clone(),
    };

    let fail = |error: Error| {
        let why = format!("rank {rank}: {error}");
        _ = commands.send(Command::TellLeader(Tag::Failure, pack_bytes(why.as_bytes())));
    };
    let signal = signal(rank).map_err(fail).unwrap_or_else(|()| Box::new(|| None));
    thread::scope(|scope| {
        let server = thread::Builder::new().spawn_scoped(scope, || {
            let served = without_panic(|| serve(&mut worker_link));
            served.unwrap_or_else(|why| bail!(Device, "{why}")).unwrap_or_else(fail);
        });
        if let Err(error) = server {
            fail(error.into());
        }
        let leader = (rank == 0).then(|| {
            let end_on_drop = EndOnDrop(commands.clone());
            thread::Builder::new().spawn_scoped(scope, move || {
                let _end_on_drop = end_on_drop;
                lead(link)
            })
        });
        mpi_thread.run(&command_receiver, &signal);
        let Some(leader) = leader else { return Ok(ExitCode::SUCCESS) };
        Ok(leader?.join().unwrap_or(ExitCode::FAILURE))
    })
}

/// Ends all ranks when the leader is gone, however that comes about.
struct EndOnDrop(Sender<Command>);

impl Drop for EndOnDrop {
    fn drop(&mut self) {
        _ = self.0.send(Command::End);
    }
}
