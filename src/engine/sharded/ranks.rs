//! The ranks of a cluster as workers: how a torus is divided among them, and how they save it.

use std::{
    any::Any,
    fmt,
    io::{self, BufRead, BufReader, Read, Seek},
    ops::Range,
    sync::Arc,
};

use pollster::block_on;
use serde::{Deserialize, Serialize};
use tempfile::SpooledTempFile;

use super::{
    Job, Outbox, Sharded, Transport,
    message::{pack_bytes, pack_json, unpack_bytes, unpack_json},
    shard::Shard,
    stitched::Stitched,
};
use crate::{
    EngineKind, Error, ErrorKind, Options, Result, Rule, Size,
    engine::{
        Description, Engine, Settings, Split, cpu,
        gpu::SharedDevice,
        options::{EngineFactory, Environment},
        stepwise::Stepwise,
    },
    error::bail,
    format::snapshot::bands::BandEncoder,
    life::Area,
    memory,
    units::{bytes, counted},
};

/// About how many rows a rank holds in edges, messages and its halo strip, per generation of a round.
const OVERHEAD_ROWS: u64 = 32;
/// A rank keeps this many bytes of a snapshot in memory, and any more in a temporary file.
const SNAPSHOT_MEMORY: usize = 1 << 25;

/// What one rank has of its machine.
#[derive(Clone, Default)]
pub(crate) struct RankResources {
    device: Option<Arc<SharedDevice>>,
    /// Its share of the cores.
    threads: usize,
    /// The ranks on the machine.
    ranks: u64,
}

impl RankResources {
    /// Makes the resources of the rank at `index` among so many `ranks` on a machine.
    pub fn new(index: usize, ranks: u64, threads: usize) -> Self {
        Self { device: Some(Arc::new(SharedDevice::at(index))), threads, ranks }
    }

    /// Puts `options` on the rank's device, and on its cores unless they give a number of threads.
    pub fn adapt(&self, mut options: Options) -> Options {
        options.environment.shared = self.device.clone();
        if options.threads == 0 { options.threads(self.threads) } else { options }
    }

    /// Each rank alone may have room for its bytes where all of them do not.
    fn check_memory(&self, each: u64) -> Result<()> {
        let needed = each.saturating_mul(self.ranks);
        let budget = memory::shared_budget("/".as_ref()).filter(|&budget| budget < needed);
        let Some(budget) = budget else { return Ok(()) };
        let (needed, ranks, budget) = (bytes(needed), counted(self.ranks, "rank"), bytes(budget));
        bail!(Memory, "its machine needs {needed} of memory for {ranks}, and {budget} is available")
    }
}

/// All that a rank needs to make its shard.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ShardSpec {
    width: u32,
    height: u32,
    is_bounded: bool,
    pub rule: String,
    pub index: u32,
    pub shards: u32,
    rows: Range<u32>,
    halo: u32,
    engine: EngineKind,
    adapter: Option<String>,
    kernel: Option<String>,
    threads: usize,
    dense: bool,
    activity: bool,
    trusts_driver: bool,
}

impl ShardSpec {
    /// Returns the shard, and the answer to [`Job::MakeOnRank`].
    pub fn build(&self, resources: &RankResources) -> Result<(Box<dyn Shard>, Vec<u32>)> {
        let options = resources.adapt(Options {
            engine: self.engine,
            adapter: self.adapter.clone(),
            kernel: self.kernel.as_deref().map(str::parse).transpose()?,
            threads: self.threads,
            dense: self.dense,
            activity: self.activity,
            environment: Environment {
                trusts_driver: self.trusts_driver,
                first_row: self.rows.start,
                ..Environment::default()
            },
            ..Options::new()
        });
        let make_size = if self.is_bounded { Size::bounded } else { Size::new };
        let size = make_size(self.width, self.rows.len() as u32)?;
        let rule = Rule::from_definition(&self.rule)?;
        let has_walls = [self.index == 0, self.index + 1 == self.shards]
            .map(|is_last| is_last && self.is_bounded);
        let made: Result<Box<dyn Shard>> = if rule.is_deterministic() {
            Stitched::new(size, has_walls, rule, self.halo, &options).map(|it| Box::new(it) as _)
        } else {
            // A strip would have its rows in other places, and so other draws.
            let (whole, settings) = (
                make_size(self.width, self.height)?,
                Settings { first_row: 0, ..options.cpu_settings() },
            );
            Stepwise::shard(whole, self.rows.clone(), rule, &settings).map(|it| Box::new(it) as _)
        };
        let mut shard = match made {
            Err(error) if error.kind() == ErrorKind::Memory => {
                let advice = "its rows need more machines, or a smaller torus";
                bail!(Memory, "{advice}. Taken alone, {error}")
            }
            made => made?,
        };
        let description = shard.engine().describe();
        let own_rows = if description.kind == EngineKind::Cpu { size.height() } else { 0 };
        let rows = u64::from(own_rows) + OVERHEAD_ROWS * u64::from(self.halo * rule.radius());
        resources.check_memory(cpu::bytes(Size::from_sides(self.width.into(), rows)?, rule))?;
        // A folder that cannot be used is found now, and not after hours of work.
        if cpu::bytes(size, rule) > SNAPSHOT_MEMORY as u64 {
            tempfile::tempfile().map_err(cannot_keep)?;
        }
        Ok((shard, pack_json(&description)?))
    }
}

/// Makes engines of any kind on all the ranks.
pub(crate) struct Ranks {
    pub transport: Arc<dyn Transport>,
    pub count: u32,
    /// The generations between two exchanges of edges; at least 1.
    pub halo: u32,
}

impl EngineFactory for Ranks {
    fn makes_all(&self) -> bool {
        true
    }

    fn make(&self, size: Size, rule: Rule, options: &Options) -> Result<Box<dyn Engine>> {
        if size.is_endless() {
            bail!(
                Argument,
                "--mpi does not run a tube or the plane, which is where a pattern that names no torus goes: \
                 give --surface torus or --size, or leave out --mpi"
            );
        } else if !size.is_torus() && rule.fills_empty_space() {
            bail!(Argument, "--mpi does not run a rule with B0 between dead edges");
        } else if !rule.is_deterministic()
            && (options.requires_gpu() || options.engine == EngineKind::Reference)
        {
            bail!(Argument, "--mpi runs chance only with the engines cpu and auto");
        }
        // A wider rule has shorter rounds, so that its edges have about as many rows.
        let wanted = if rule.is_deterministic() { self.halo.div_ceil(rule.radius()) } else { 1 };
        let halo = wanted.min(size.height().div_ceil(2 * rule.radius()));
        let shards = self.count.min(size.height() / (2 * halo * rule.radius())).max(1);
        let split = Split { total: size.height(), parts: shards };
        let rows = (0..shards).map(|shard| split.part(shard)).collect();
        let mut engine = Sharded::new(self.transport.clone(), size, rule, rows);
        engine.round = halo.into();
        let mut answers = Vec::new();
        for index in 0..shards {
            let spec = ShardSpec {
                width: size.width(),
                height: size.height(),
                is_bounded: !size.is_torus(),
                rule: rule.definition(),
                index,
                shards,
                rows: split.part(index),
                halo,
                engine: options.engine,
                adapter: options.adapter.clone(),
                kernel: options.kernel.map(|kernel| kernel.to_string()),
                threads: options.threads,
                dense: options.dense,
                activity: options.activity,
                trusts_driver: options.environment.trusts_driver,
            };
            answers.push(engine.ask(index, Job::MakeOnRank(spec), Vec::new())?);
        }
        let mut all = Vec::new();
        for answer in answers {
            all.push(unpack_json(&block_on(answer)?)?);
        }
        engine.description = self.describe(&all, 2 * u64::from(wanted) * u64::from(rule.radius()));
        Ok(Box::new(engine))
    }
}

impl Ranks {
    /// Makes a text such as `cpu (AVX2) on 4 ranks`. The kind and the adapter are those of rank 0.
    /// A rank needs so many `rows`.
    fn describe(&self, all: &[Description], rows: u64) -> Description {
        let mut texts = Vec::new();
        for alike in all.chunk_by(|one, next| one.text == next.text) {
            texts.push(format!("{} on {}", alike[0].text, counted(alike.len() as u64, "rank")));
        }
        let idle = u64::from(self.count) - all.len() as u64;
        if idle > 0 {
            texts.push(format!("{} idle, as each needs {rows} rows", counted(idle, "rank")));
        }
        let description = Description::of(all[0].kind, texts.join("; "));
        Description { adapter: all[0].adapter.clone(), is_on_ranks: true, ..description }
    }
}

fn cannot_keep(cause: impl fmt::Display) -> Error {
    Error::file("keep its rows in", &std::env::temp_dir(), cause)
}

/// Keeps a rank's pieces of a snapshot until it is that rank's turn, so that all compress at once.
#[derive(Default)]
pub(super) struct SnapshotBuffer(Option<SpooledTempFile>);

impl SnapshotBuffer {
    /// Encodes all the cells of `shard`, which are these `rows` of the `torus`.
    pub fn pack(
        &mut self,
        shard: &mut dyn Shard,
        torus: Size,
        rule: Rule,
        rows: Area,
        outbox: &dyn Outbox,
    ) -> Result<()> {
        const SLAB_CELLS: u64 = 1 << 24;
        let mut encoder = BandEncoder::new(torus, rule, rows.y);
        let pieces = self.0.insert(SpooledTempFile::new(SNAPSHOT_MEMORY));
        for slab in shard.rect_of(rows).slabs(SLAB_CELLS).take_while(|_| !outbox.is_over()) {
            encoder.add(&block_on(shard.engine().read(slab))?, pieces).map_err(cannot_keep)?;
        }
        encoder.finish(pieces).map_err(cannot_keep)?;
        Ok(pieces.rewind()?)
    }

    /// Returns the next few megabytes. After the last of them, it frees the buffer.
    pub fn fetch(&mut self) -> Result<Vec<u32>> {
        let mut bytes = Vec::new();
        if let Some(pieces) = &mut self.0
            && pieces.take(1 << 22).read_to_end(&mut bytes)? == 0
        {
            self.0 = None;
        }
        Ok(pack_bytes(&bytes))
    }
}

/// Reads the ranks' snapshot buffers one after another.
struct Pieces<'a> {
    engine: &'a Sharded,
    shard: u32,
    fetched: io::Cursor<Vec<u8>>,
}

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.fetched.fill_buf()?.is_empty() && self.shard < self.engine.rows.len() as u32 {
            let answer = self.engine.ask(self.shard, Job::Fetch, Vec::new());
            let words = answer.and_then(block_on).map_err(io::Error::other)?;
            self.fetched = io::Cursor::new(unpack_bytes(&words).to_vec());
            self.shard += u32::from(self.fetched.get_ref().is_empty());
        }
        self.fetched.read(buffer)
    }
}

/// If `engine` is on ranks, returns the pieces of a snapshot that they make of their rows.
pub(crate) fn snapshot_pieces(engine: &dyn Engine) -> Option<impl BufRead> {
    let engine = (engine as &dyn Any).downcast_ref::<Sharded>()?;
    if !engine.description.is_on_ranks {
        return None;
    }
    // If this fails, so does the first fetch.
    drop(engine.ask_about(engine.size.area(), |rows| Job::Pack(rows, engine.size.to_string())));
    Some(BufReader::new(Pieces { engine, shard: 0, fetched: io::Cursor::default() }))
}
