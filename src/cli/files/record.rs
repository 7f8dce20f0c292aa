//! The record of a run: a hidden JSON file, such as `.soup.tlife.teralife-run`, beside each file
//! that the run may continue. It holds no path, so a folder can be moved or copied.

use std::{fmt, fs, io, path::Path};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Error, Haul, Result,
    cli::census::Totals,
    format::{
        atomic::{AtomicFile, hidden_beside},
        snapshot::Summary,
    },
};

const ENDING: &str = "teralife-run";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::cli) enum Record {
    Run(RunRecord),
    Soups(SoupsRecord),
    Search(SearchRecord),
}

/// The record of `search`. Its census file can be made again from this.
#[derive(PartialEq, Serialize, Deserialize)]
pub(in crate::cli) struct SearchRecord {
    pub root: String,
    pub symmetry: String,
    pub rule: String,
    pub haul: Haul,
}

/// The record of `run`. It need not say how many rows of statistics are committed, because each
/// checkpoint holds their number and their fingerprint.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::cli) struct RunRecord {
    /// A random number, which shows that a checkpoint and a statistics file had the same writer.
    pub id: u64,
    pub identity: RunIdentity,
    /// The generation from which `--generations` counts.
    pub first_generation: u64,
    /// The soup's seed, if the command gave none.
    pub picked_seed: Option<u64>,
    /// What the checkpoint holds. The record is written just before the checkpoint is replaced, so
    /// it lists both the old state and the new one.
    pub checkpoints: Vec<State>,
}

/// What two `run` commands must share to be the same run. The engine does not matter, and neither
/// does the length, since a longer run passes through the same generations.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(in crate::cli) struct RunIdentity {
    pub origin: Origin,
    /// The options that decide the rows of statistics and when the run is stable.
    pub options: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::cli) enum Origin {
    Cells(State),
    /// The run's input is its checkpoint, so its first cells are soon gone. Another number of
    /// `generations` then asks for a new run from the cells that are there now.
    OwnCheckpoint {
        generations: Option<u64>,
    },
}

/// A universe at one generation. Its rule has the seed of any chance, so this decides all later generations.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(in crate::cli) struct State {
    size: String,
    rule: String,
    generation: u64,
    seed: Option<u64>,
    pub checksum: String,
}

impl State {
    pub fn new(header: Summary, checksum: impl ToString) -> Self {
        let Summary { size, rule, generation, seed, .. } = header;
        let (size, rule, checksum) = (size.to_string(), format!("{rule:?}"), checksum.to_string());
        Self { size, rule, generation, seed, checksum }
    }

    /// Whether a snapshot's header agrees with this state. Its cells may still differ.
    pub fn matches(&self, header: Summary) -> bool {
        *self == Self::new(header, &self.checksum)
    }
}

/// The record of `soups`.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::cli) struct SoupsRecord {
    pub settings: SoupSettings,
    /// The rows that had reached the disk when the record was written.
    pub committed: RowsDigest,
    pub census: Option<CensusCheckpoint>,
}

/// All that decides each soup's row.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(in crate::cli) struct SoupSettings {
    pub size: String,
    pub rule: String,
    /// This is text, so that it reads back to the last digit.
    pub density: String,
    pub seed: u64,
    pub limit: u64,
}

impl fmt::Display for SoupSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { size, rule, density, seed, limit } = self;
        write!(
            f,
            "--size {size} --rule {rule} --soup {density} --seed {seed} --generations {limit}"
        )
    }
}

/// The number of some rows, and the CRC-32 of their text as teralife writes it.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(in crate::cli) struct RowsDigest {
    pub count: u64,
    crc: u32,
}

impl RowsDigest {
    pub fn add(&mut self, row: &str) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.crc);
        hasher.update(row.as_bytes());
        *self = Self { count: self.count + 1, crc: hasher.finalize() };
    }
}

/// The census of the first soups. It only saves running them again.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::cli) struct CensusCheckpoint {
    /// The release and the settings that took this census.
    pub settings: String,
    pub soups: u64,
    pub totals: Totals,
}

/// One of several processes that a launcher has started without `--mpi`.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::cli) struct Rank {
    /// The launcher's name for the job. MPICH gives none.
    pub job: String,
    pub number: u64,
}

impl Rank {
    /// Whether another rank of the same job has claimed `path`, even if it has ended since.
    pub fn shares(&self, path: &Path) -> bool {
        let writer = read_hidden::<Stored>(path, ENDING).and_then(|stored| stored.rank);
        writer.is_some_and(|writer| writer.job == self.job && writer.number != self.number)
            && !self.job.is_empty()
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    record: Option<Record>,
    rank: Option<Rank>,
}

/// Reads a hidden JSON file beside `path`. One that is damaged counts as missing.
pub(in crate::cli) fn read_hidden<T: DeserializeOwned>(path: &Path, ending: &str) -> Option<T> {
    serde_json::from_slice(&fs::read(hidden_beside(path, ending)).ok()?).ok()
}

/// The record of the file at `path`.
pub(in crate::cli) fn read(path: &Path) -> Option<Record> {
    read_hidden::<Stored>(path, ENDING)?.record
}

/// Replaces the record of the file at `path` atomically, or removes it if there is nothing to say.
pub(super) fn write(path: &Path, record: Option<Record>, rank: Option<Rank>) -> Result<()> {
    let hidden = hidden_beside(path, ENDING);
    if record.is_none() && rank.is_none() {
        return match fs::remove_file(&hidden) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed.map_err(|error| Error::file("remove", &hidden, error)),
        };
    }
    let mut file = AtomicFile::create(&hidden, false)?;
    serde_json::to_writer(&mut file, &Stored { record, rank }).map_err(io::Error::from)?;
    file.commit()
}
