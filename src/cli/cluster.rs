//! `--mpi`, and what a launcher's ranks do without it.

use std::process::ExitCode;

use super::files::record::Rank;
use crate::{Options, Result};

#[derive(clap::Args)]
pub(super) struct ClusterArguments {
    /// Spread the torus over the ranks that mpirun or srun has started
    #[arg(long, help_heading = "Cluster")]
    pub mpi: bool,
    /// Generations between two trades of rows; more hides a slower link [default: 16]
    #[arg(long, value_name = "N", requires = "mpi", value_parser = clap::value_parser!(u32).range(1..=4096), help_heading = "Cluster")]
    halo: Option<u32>,
}

/// Changes options so that they use all the ranks, or one rank's own device and cores.
pub(super) type Adapt<'a> = &'a dyn Fn(Options) -> Options;

impl ClusterArguments {
    pub fn halo(&self) -> u32 {
        self.halo.unwrap_or(crate::engine::cpu::GHOST_CELLS)
    }

    /// Runs `command` on rank 0, or in this process without `--mpi`. It is given a function that
    /// makes its options use the ranks.
    pub fn run(
        &self,
        command: impl FnOnce(Adapt<'_>) -> Result<ExitCode> + Send,
    ) -> Result<ExitCode> {
        self.run_after(|_, _| Ok(String::new()), |spread, _| command(spread))
    }

    /// Like [`Self::run`], but each rank calls `first` beforehand, with its number and a function
    /// that makes options use its own device. `command` gets the texts that those calls return.
    pub fn run_after(
        &self,
        first: impl FnOnce(u32, Adapt<'_>) -> Result<String> + Send,
        command: impl FnOnce(Adapt<'_>, Vec<String>) -> Result<ExitCode> + Send,
    ) -> Result<ExitCode> {
        if !self.mpi {
            return command(&|options| options, vec![first(0, &|options| options)?]);
        }
        #[cfg(not(feature = "mpi"))]
        return Err(lacks_mpi());
        #[cfg(feature = "mpi")]
        {
            use std::sync::Arc;

            use crate::engine::sharded::{Outbox, Ranks, Worker, pack_json};
            let lead = |link: Arc<crate::cluster::LeaderLink>| {
                let reports = link.ask_all(&[])?;
                let ranks = Ranks { count: link.ranks, transport: link, halo: self.halo() };
                let ranks = Arc::new(ranks);
                let spread = |mut options: Options| {
                    options.environment.factory = Some(ranks.clone());
                    options
                };
                command(&spread, reports)
            };
            on_ranks(lead, |link| {
                if link.next_job().is_some() {
                    let report = first(link.rank, &|options| link.resources.adapt(options))?;
                    link.answer(pack_json(&report)?);
                }
                let mut worker = Worker::on_rank(link.resources.clone());
                while let Some(job) = link.next_job() {
                    worker.receive(job, link)?;
                }
                Ok(())
            })
        }
    }
}

#[cfg(not(feature = "mpi"))]
pub(super) fn lacks_mpi() -> crate::Error {
    let why = "this teralife was built without MPI: install an MPI library and libclang, and then \
               run `cargo install --locked --path . --features mpi` in its source folder";
    crate::Error::new(crate::ErrorKind::Argument, why)
}

/// Has rank 0 `lead`, and all ranks `serve`.
#[cfg(feature = "mpi")]
pub(super) fn on_ranks(
    lead: impl FnOnce(std::sync::Arc<crate::cluster::LeaderLink>) -> Result<ExitCode> + Send,
    serve: impl FnOnce(&mut crate::cluster::WorkerLink) -> Result<()> + Send,
) -> Result<ExitCode> {
    // The leader catches its own signals, once it has something to save. A Ctrl-C is not passed on
    // to it, as it would then have two.
    let signal = |rank| -> Result<Box<dyn Fn() -> Option<u8>>> {
        if rank == 0 {
            return Ok(Box::new(|| None));
        }
        if std::env::var_os("RUST_LOG").is_none() {
            log::set_max_level(log::LevelFilter::Error);
        }
        super::signals::catch()?;
        let is_passed_on = |&number: &u8| i32::from(number) != signal_hook::consts::SIGINT;
        Ok(Box::new(move || super::signals::received().filter(is_passed_on)))
    };
    let lead = |link: std::sync::Arc<crate::cluster::LeaderLink>| match launched() {
        Some((0, ranks)) if link.ranks == 1 => crate::error::bail!(
            Argument,
            "{ranks} ranks were started, but MPI has not joined them: use the launcher of the MPI \
             that teralife was built with, or try `srun --mpi=pmix`"
        ),
        // A failure here might have the launcher end the first rank before it has said why.
        Some(_) if link.ranks == 1 => Ok(ExitCode::SUCCESS),
        _ => lead(link),
    };
    crate::cluster::run(|link| super::report::status_of(lead(link)), serve, signal)
}

/// This process's rank and the number of ranks, if a launcher has started several.
pub(super) fn launched() -> Option<(u64, u64)> {
    let number = |name: &str| std::env::var(name).ok()?.parse().ok();
    let names = [
        ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
        ("PMI_RANK", "PMI_SIZE"),
        ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
    ];
    let found = names.into_iter().find_map(|(rank, ranks)| number(rank).zip(number(ranks)));
    found.filter(|&(_, ranks)| ranks > 1)
}

/// This process's rank, if a launcher has started several and each runs alone for lack of `--mpi`.
pub(super) fn lone_rank(has_mpi: bool) -> Option<Rank> {
    let (number, ranks) = launched().filter(|_| !has_mpi)?;
    if number == 0 {
        note!("note: {ranks} ranks were started without --mpi, so each runs alone");
    }
    let names = ["PMIX_NAMESPACE", "SLURM_JOB_ID", "SLURM_STEP_ID"];
    let job = Vec::from_iter(names.iter().filter_map(|name| std::env::var(name).ok())).join(" ");
    Some(Rank { job, number })
}
