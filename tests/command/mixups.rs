//! Random sequences of runs, resumes and signals in one folder, with file names mixed up.
//!
//! After each command, every checkpoint and every row that was there must still be in some file.
//! Only a run's own progress is excepted: it may replace the checkpoint that it started or carried
//! on from, and after a crash it may drop the rows past that checkpoint.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    time::Duration,
};

use fastrand::Rng;

use crate::{Folder, process::ENDLESS, stderr, wait_for};

const STEPS: usize = 16;
const SIGNALS: &[&str] =
    if cfg!(unix) { &["KILL", "KILL", "TERM", "INT", "HUP"] } else { &["KILL"] };

type Files = BTreeMap<String, Vec<u8>>;

/// All soups have one size and density, so this fixes the cells.
#[derive(Clone, Copy, Debug, PartialEq)]
struct State {
    seed: u64,
    generation: u64,
}

/// Reads a snapshot's header, as docs/snapshots.md lays it out.
fn state_of(bytes: &[u8]) -> Option<State> {
    let number = |at: usize| u64::from_le_bytes(bytes[at..at + 8].try_into().unwrap());
    bytes.starts_with(b"\x89TLIFE").then(|| State { generation: number(24), seed: number(34) })
}

/// The whole rows of a statistics file. Any other file has none.
fn rows_of(bytes: &[u8]) -> Vec<&str> {
    let text = std::str::from_utf8(bytes).unwrap_or_default();
    let rows = text.strip_prefix("generation,population,density\n").unwrap_or_default();
    rows.split_inclusive('\n').filter(|row| row.ends_with('\n')).collect()
}

fn generation_of(row: &str) -> u64 {
    row.split(',').next().unwrap().parse().unwrap()
}

#[derive(Clone)]
struct Run {
    /// Without one, the run starts from a soup.
    source: Option<String>,
    start: State,
    checkpoint: Option<String>,
    stats: Option<String>,
    output: Option<String>,
    every: u64,
}

impl Run {
    fn arguments(&self) -> String {
        let soup = format!("--size 24 --soup .5 --seed {}", self.start.seed);
        let mut words = vec![self.source.clone().unwrap_or(soup)];
        if let Some(name) = &self.checkpoint {
            words.push(format!("--checkpoint {name} --checkpoint-every 0.005"));
        }
        if let Some(name) = &self.stats {
            words.push(format!("--stats {name} --every {}", self.every));
        }
        if let Some(name) = &self.output {
            words.push(format!("--output {name}"));
        }
        words.join(" ")
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Done,
    Refused,
    /// By a signal, perhaps before it could save anything.
    Stopped,
}

struct Sequence {
    folder: Folder,
    random: Rng,
    /// The commands so far, for a failure's message.
    story: String,
    /// The bytes of every checkpoint that has been written.
    checkpoints: BTreeSet<Vec<u8>>,
    /// The same bytes, each with the start of the run that wrote them.
    origins: Vec<(Vec<u8>, State)>,
    /// The statistics that each stopped run left, and the state in its checkpoint.
    crashes: Vec<(Vec<u8>, State)>,
    /// The last run, if it is known to have taken its files.
    latest: Option<Run>,
}

impl Sequence {
    fn new(seed: u64) -> Self {
        let folder = Folder::new();
        #[cfg(unix)]
        for extension in ["tlife", "csv"] {
            let link = folder.path(&format!("link.{extension}"));
            std::os::unix::fs::symlink(format!("a.{extension}"), link).unwrap();
        }
        Self {
            folder,
            random: Rng::with_seed(seed),
            story: format!("sequence {seed}:\n"),
            checkpoints: BTreeSet::new(),
            origins: Vec::new(),
            crashes: Vec::new(),
            latest: None,
        }
    }

    fn visible_files(&self) -> Files {
        let mut files = self.folder.files();
        files.retain(|name, _| !name.starts_with('.'));
        files
    }

    fn read(&self, name: &Option<String>) -> Option<Vec<u8>> {
        fs::read(self.folder.path(name.as_ref()?)).ok()
    }

    fn state_in(&self, name: &Option<String>) -> Option<State> {
        state_of(&self.read(name)?)
    }

    /// Mostly one of a few names with `extension`, and now and then that of any file.
    fn pick_name(&mut self, extension: &str, files: &Files) -> String {
        let stem = self.random.choice(["a", "./a", "link", "b"]).unwrap();
        match self.random.choice(files.keys()) {
            Some(any) if self.random.u8(..6) == 0 => any.clone(),
            _ => format!("{stem}.{extension}"),
        }
    }

    fn pick_run(&mut self, files: &Files) -> Run {
        let mut snapshots = files.clone();
        snapshots.retain(|_, bytes| state_of(bytes).is_some());
        let source = self.random.choice(snapshots.into_keys()).filter(|_| self.random.u8(..3) > 0);
        let soup = State { seed: self.random.u64(1..4), generation: 0 };
        let start = self.state_in(&source).unwrap_or(soup);
        let checkpoint = (self.random.u8(..5) > 0).then(|| self.pick_name("tlife", files));
        let stats = (self.random.u8(..5) > 0).then(|| self.pick_name("csv", files));
        let output = (self.random.u8(..3) == 0).then(|| self.pick_name("tlife", files));
        let every = self.random.choice([1, 7, 7]).unwrap();
        Run { source, start, checkpoint, stats, output, every }
    }

    /// The resume that the manual gives for the latest run.
    fn proper_resume(&self) -> Option<Run> {
        let latest = self.latest.clone()?;
        let start = self.state_in(&latest.checkpoint)?;
        Some(Run { source: latest.checkpoint.clone(), start, output: None, ..latest })
    }

    /// The latest run once more, from whatever its source now holds.
    fn repetition(&self) -> Option<Run> {
        let latest = self.latest.clone()?;
        let start = self.state_in(&latest.source).unwrap_or(latest.start);
        Some(Run { start, ..latest })
    }

    fn finish(&mut self, run: &Run) -> Ending {
        let length = self.random.choice([0, 10, 14, 30]).unwrap();
        let arguments = format!("run {} --generations {length} --engine cpu", run.arguments());
        let output = self.folder.command(&arguments).output().unwrap();
        self.story += &format!("$ {arguments}\n{}", stderr(&output));
        match output.status.code() {
            Some(0) => {
                self.latest = Some(run.clone());
                Ending::Done
            }
            Some(1 | 2) => Ending::Refused,
            _ => panic!("{}", self.story),
        }
    }

    /// Stops a run with a signal, either as it starts or once it is under way.
    fn interrupt(&mut self, run: &Run) -> Ending {
        let signal = self.random.choice(SIGNALS).unwrap();
        let is_early = self.random.u8(..4) == 0 || run.checkpoint.is_none();
        let pause = Duration::from_millis(self.random.u64(..20));
        let intrusion = self.random.choice(["--checkpoint", "--stats", "--output"]).unwrap();
        let earlier = self.state_in(&run.checkpoint);
        self.story += &format!("$ run {} and {signal}\n", run.arguments());
        let mut process = self.folder.start(&format!("{} {ENDLESS}", run.arguments()));
        if !is_early {
            let is_under_way = || {
                let state = self.state_in(&run.checkpoint);
                state.is_some() && state != earlier && state != Some(run.start)
            };
            wait_for(|| (process.has_ended() || is_under_way()).then_some(()));
            if process.has_ended() {
                return Ending::Refused;
            }
            self.latest = Some(run.clone());
            for name in run.checkpoint.iter().chain(&run.stats) {
                let second = format!("run glider --size 24 --generations 1 {intrusion} {name}");
                let output = self.folder.command(&second).output().unwrap();
                assert!(!output.status.success(), "{}$ {second}", self.story);
            }
        }
        std::thread::sleep(pause);
        process.stop(signal);
        Ending::Stopped
    }

    fn step(&mut self) {
        let before = self.visible_files();
        let resume = self.proper_resume().filter(|_| self.random.u8(..3) == 0);
        let repetition = self.repetition().filter(|_| self.random.bool());
        let run = resume.clone().or(repetition).unwrap_or_else(|| self.pick_run(&before));
        let old_checkpoint = self.read(&run.checkpoint);
        let old_output = self.read(&run.output);
        self.latest = None;
        let is_interrupted = self.random.u8(..4) == 0;
        let ending = if is_interrupted { self.interrupt(&run) } else { self.finish(&run) };
        let after = self.visible_files();
        if ending == Ending::Refused {
            assert!(resume.is_none(), "{}a proper resume was refused", self.story);
            assert!(after == before, "{}a refused run changed a file", self.story);
            return;
        }

        let is_renamed = |old: &Vec<u8>| {
            after.iter().any(|(name, bytes)| bytes == old && !before.contains_key(name))
        };
        // The same command may carry on from its checkpoint, but never take it back.
        let mut advanced = Vec::new();
        let mut resumed = run.source.is_some().then_some(run.start);
        if let Some(old) = &old_checkpoint
            && self.origins.contains(&(old.clone(), run.start))
            && let (Some(then), Some(now)) = (state_of(old), self.state_in(&run.checkpoint))
            && now.seed == then.seed
            && now.generation >= then.generation
            && !is_renamed(old)
        {
            advanced.push(old);
            resumed = Some(then);
        }
        for (name, old) in [(&run.checkpoint, &old_checkpoint), (&run.output, &old_output)] {
            let Some(old) = old.as_ref().filter(|old| self.checkpoints.contains(*old)) else {
                continue;
            };
            let follows =
                |now: State| now.seed == run.start.seed && now.generation >= run.start.generation;
            if state_of(old) == Some(run.start)
                && !is_renamed(old)
                && self.state_in(name).is_some_and(follows)
            {
                advanced.push(old);
                self.checkpoints.extend(self.read(name));
            }
        }
        for (name, old) in &before {
            if self.checkpoints.contains(old) && !advanced.contains(&old) {
                let is_kept = after.values().any(|bytes| bytes == old);
                assert!(is_kept, "{}the checkpoint in {name} is lost", self.story);
            }
            let mut rows = rows_of(old);
            if let Some(resumed) =
                resumed.filter(|&state| self.crashes.contains(&(old.clone(), state)))
            {
                rows.retain(|row| generation_of(row) <= resumed.generation);
            }
            let is_kept = after.values().any(|bytes| rows_of(bytes).starts_with(&rows));
            assert!(is_kept, "{}rows of {name} are lost", self.story);
        }
        if resume.is_some() {
            assert!(after.keys().eq(before.keys()), "{}a proper resume made a file", self.story);
        }

        let checkpoint = self.read(&run.checkpoint);
        if ending == Ending::Done || checkpoint != old_checkpoint {
            self.origins.extend(checkpoint.clone().map(|bytes| (bytes, run.start)));
            self.checkpoints.extend(checkpoint);
        }
        if ending == Ending::Stopped {
            self.crashes.extend(self.read(&run.stats).zip(self.state_in(&run.checkpoint)));
        }
    }
}

fn play(seeds: std::ops::Range<u64>) {
    for seed in seeds {
        let mut sequence = Sequence::new(seed);
        for _ in 0..STEPS {
            sequence.step();
        }
    }
}

#[test]
fn no_checkpoint_or_row_is_ever_lost() {
    play(0..6);
}

#[test]
#[ignore = "slow: cargo xtask acceptance runs it"]
fn acceptance_no_checkpoint_or_row_is_lost_in_many_more_sequences() {
    play(6..106);
}
