//! The ranks of a cluster as workers: how a torus is dealt to them, and how they save it.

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
    message::{garbled, pack_bytes, unpack_bytes},
    shard::Shard,
    stitched::Stitched,
};
use crate::{
    EngineKind, Error, ErrorKind, Options, Result, Rule, Size,
    engine::{
        Description, Engine, Split, cpu,
        gpu::SharedDevice,
        options::{EngineFactory, Environment},
    },
    error::bail,
    format::snapshot::bands::BandEncoder,
    memory,
    units::{bytes, counted},
};

const KINDS: [EngineKind; 4] =
    [EngineKind::Auto, EngineKind::Gpu, EngineKind::Cpu, EngineKind::Reference];

/// For each generation of the halo, about the rows that a rank holds in edges, messages and its seam.
const ROWS_IN_HAND: u64 = 32;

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
    /// For the rank at `index` among so many `ranks` on a machine.
    pub fn new(index: usize, ranks: u64, threads: usize) -> Self {
        Self { device: Some(Arc::new(SharedDevice::at(index))), threads, ranks }
    }

    /// These `options` on its device, and on its cores unless they give a number of threads.
    pub fn adapt(&self, mut options: Options) -> Options {
        options.environment.shared = self.device.clone();
        if options.threads == 0 { options.threads(self.threads) } else { options }
    }

    /// Each rank alone may have room for its bytes where all of them do not.
    fn check_memory(&self, each: u64) -> Result<()> {
        let needed = each.saturating_mul(self.ranks);
        match memory::shared_budget("/".as_ref()) {
            Some(budget) if budget < needed => bail!(
                Memory,
                "its machine needs {} of memory for {}, and {} is available",
                bytes(needed),
                counted(self.ranks, "rank"),
                bytes(budget)
            ),
            _ => Ok(()),
        }
    }
}

/// What a rank is told of its rows.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Share {
    torus: String,
    pub rule: String,
    pub index: u32,
    pub shards: u32,
    rows: Range<u32>,
    halo: u32,
    /// Its place in [`KINDS`].
    engine: usize,
    adapter: Option<String>,
    kernel: Option<String>,
    threads: usize,
    dense: bool,
    activity: bool,
    trusts_driver: bool,
}

/// What it answers: the place of its engine in [`KINDS`], its adapter, and a text for people.
type Joined = (usize, Option<String>, String);

fn place_of(kind: EngineKind) -> usize {
    KINDS.iter().position(|&known| known == kind).unwrap_or(0)
}

impl Share {
    fn size(&self) -> Result<Size> {
        Size::new(self.torus.parse::<Size>()?.width(), self.rows.len() as u32)
    }

    /// The shard, and the answer to [`Job::Join`].
    pub fn build(&self, seat: &RankResources) -> Result<(Box<dyn Shard>, Vec<u32>)> {
        let options = seat.adapt(Options {
            engine: KINDS[self.engine],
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
        let (size, rule) = (self.size()?, self.rule.parse()?);
        let mut shard = Stitched::new(size, rule, self.halo, &options).map_err(|error| {
            let why =
                format!("its rows need more machines, or a smaller torus. Taken alone, {error}");
            if error.kind() == ErrorKind::Memory {
                Error::new(ErrorKind::Memory, why)
            } else {
                error
            }
        })?;
        let Description { kind, adapter, text, .. } = shard.engine().describe();
        let own_rows = if kind == EngineKind::Cpu { size.height() } else { 0 };
        let rows = u64::from(own_rows) + ROWS_IN_HAND * u64::from(self.halo);
        seat.check_memory(cpu::bytes(Size::from_sides(size.width().into(), rows)?, rule))?;
        let joined: Joined = (place_of(kind), adapter, text);
        Ok((Box::new(shard), pack_bytes(&serde_json::to_vec(&joined).map_err(garbled)?)))
    }
}

/// Makes engines of any kind on all the ranks.
pub(crate) struct Ranks {
    pub transport: Arc<dyn Transport>,
    pub count: u32,
    /// The generations between two trades of edges; at least 1.
    pub halo: u32,
}

impl fmt::Debug for Ranks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ranks", self.count)
    }
}

impl EngineFactory for Ranks {
    fn makes_all(&self) -> bool {
        true
    }

    fn make(&self, size: Size, rule: Rule, options: &Options) -> Result<Box<dyn Engine>> {
        if size.is_plane() {
            bail!(
                Argument,
                "--mpi does not run the plane, which is where a pattern that names no torus goes: \
                 give --surface torus or --size, or leave out --mpi"
            );
        }
        let halo = self.halo.min(size.height().div_ceil(2 * rule.radius()));
        let shards = self.count.min(size.height() / (2 * halo * rule.radius())).max(1);
        let split = Split { total: size.height(), parts: shards };
        let shares = (0..shards).map(|shard| split.part(shard)).collect();
        let mut engine = Sharded::new(&self.transport, size, rule, shares);
        engine.round = halo.into();
        let mut answers = Vec::new();
        for index in 0..shards {
            let share = Share {
                torus: size.to_string(),
                rule: rule.definition(),
                index,
                shards,
                rows: split.part(index),
                halo,
                engine: place_of(options.engine),
                adapter: options.adapter.clone(),
                kernel: options.kernel.map(|kernel| kernel.to_string()),
                threads: options.threads,
                dense: options.dense,
                activity: options.activity,
                trusts_driver: options.environment.trusts_driver,
            };
            answers.push(engine.ask(index, Job::Join(share), Vec::new())?);
        }
        let mut all: Vec<Joined> = Vec::new();
        for answer in answers {
            all.push(serde_json::from_slice(unpack_bytes(&block_on(answer)?)).map_err(garbled)?);
        }
        engine.description = self.describe(&all);
        Ok(Box::new(engine))
    }
}

impl Ranks {
    /// Such as `cpu (AVX2) on 4 ranks`. The kind and the adapter are those of rank 0.
    fn describe(&self, all: &[Joined]) -> Description {
        let alike = all.chunk_by(|one, next| one.2 == next.2);
        let text =
            |same: &[Joined]| format!("{} on {}", same[0].2, counted(same.len() as u64, "rank"));
        let mut texts: Vec<String> = alike.map(text).collect();
        let idle = u64::from(self.count) - all.len() as u64;
        if idle > 0 {
            let rows = 2 * u64::from(self.halo);
            texts.push(format!("{} idle, as each needs {rows} rows", counted(idle, "rank")));
        }
        let (kind, adapter, _) = &all[0];
        Description {
            adapter: adapter.clone(),
            is_on_ranks: true,
            ..Description::of(KINDS[*kind], texts.join("; "))
        }
    }
}

/// Keeps a rank's pieces of a snapshot until it is that rank's turn, so that all compress at once.
pub(super) struct Spool {
    torus: Size,
    rows: Range<u32>,
    pieces: SpooledTempFile,
}

impl Default for Spool {
    fn default() -> Self {
        Self { torus: Size::DEFAULT, rows: 0..0, pieces: SpooledTempFile::new(Self::IN_MEMORY) }
    }
}

impl Spool {
    /// More bytes than this go to a temporary file.
    const IN_MEMORY: usize = 1 << 25;
    const SLAB_CELLS: u64 = 1 << 24;
    const FETCHED: u64 = 1 << 22;

    fn failed(cause: impl fmt::Display) -> Error {
        Error::file("keep its rows in", &std::env::temp_dir(), cause)
    }

    /// A folder that cannot be used is found now, and not after hours of work.
    pub fn of(share: &Share) -> Result<Self> {
        if cpu::bytes(share.size()?, share.rule.parse()?) > Self::IN_MEMORY as u64 {
            tempfile::tempfile().map_err(Self::failed)?;
        }
        Ok(Self { torus: share.torus.parse()?, rows: share.rows.clone(), ..Self::default() })
    }

    pub fn pack(&mut self, engine: &mut dyn Engine, rule: Rule, outbox: &dyn Outbox) -> Result<()> {
        self.pieces = SpooledTempFile::new(Self::IN_MEMORY);
        let mut encoder = BandEncoder::new(self.torus, rule, self.rows.start);
        let share = Size::new(self.torus.width(), self.rows.len() as u32)?;
        for slab in share.rect().slabs(Self::SLAB_CELLS).take_while(|_| !outbox.is_over()) {
            encoder.add(&block_on(engine.read(slab))?, &mut self.pieces).map_err(Self::failed)?;
        }
        encoder.finish(&mut self.pieces).map_err(Self::failed)?;
        Ok(self.pieces.rewind()?)
    }

    pub fn fetch(&mut self) -> Result<Vec<u32>> {
        let mut bytes = Vec::new();
        if self.pieces.by_ref().take(Self::FETCHED).read_to_end(&mut bytes)? == 0 {
            self.pieces = SpooledTempFile::new(Self::IN_MEMORY);
        }
        Ok(pack_bytes(&bytes))
    }
}

/// Reads the spools one after another.
struct Pieces<'a> {
    engine: &'a Sharded,
    shard: u32,
    fetched: io::Cursor<Vec<u8>>,
}

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.fetched.fill_buf()?.is_empty() && self.shard < self.engine.shares.len() as u32 {
            let answer = self.engine.ask(self.shard, Job::Fetch, Vec::new());
            let words = answer.and_then(block_on).map_err(io::Error::other)?;
            self.fetched = io::Cursor::new(unpack_bytes(&words).to_vec());
            self.shard += u32::from(self.fetched.get_ref().is_empty());
        }
        self.fetched.read(buffer)
    }
}

/// If `engine` is on ranks, the pieces of a snapshot that they make of their rows.
pub(crate) fn snapshot_pieces(engine: &dyn Engine) -> Option<impl BufRead> {
    let engine = (engine as &dyn Any).downcast_ref::<Sharded>()?;
    if !engine.description.is_on_ranks {
        return None;
    }
    // If this fails, so does the first fetch.
    drop(engine.ask_all(Job::Pack));
    Some(BufReader::new(Pieces { engine, shard: 0, fetched: io::Cursor::default() }))
}
