//! The file of rows, one for each soup: reading what an earlier run left, and adding to it.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use crate::{
    Cycle, Error, ErrorKind, Result,
    cli::{
        appender::Appender,
        csv::{LONGEST_LINE, SOUP_COLUMNS, fields},
        signals::Signals,
        stream::{is_stdout, is_stream},
    },
    format::atomic::Lock,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Row {
    pub seed: u64,
    pub cycle: Option<Cycle>,
}

impl Row {
    fn parse(line: &str) -> Option<Self> {
        let fields: Vec<&str> = fields(line).collect();
        let cycle = match fields[..] {
            [_, "", "", ""] => None,
            [_, transient, period, population] => Some(Cycle {
                transient: transient.parse().ok()?,
                period: period.parse().ok()?,
                population: population.parse().ok()?,
            }),
            _ => return None,
        };
        Some(Self { seed: fields[0].parse().ok()?, cycle })
    }
}

/// The error for a file that some other command wrote.
pub(super) fn not_ours(path: &Path, why: &str) -> Error {
    let text =
        format!("this command cannot continue the file, as {why}: give --output another name");
    Error::new(ErrorKind::Format, text).in_file(path.to_str())
}

/// What a run must keep of the file.
#[derive(Clone, Copy, Default)]
pub(super) struct Earlier {
    pub rows: u64,
    bytes: u64,
}

/// The seeds of a run, and its limit.
#[derive(Clone, Copy)]
pub(super) struct Expected {
    pub first: u64,
    pub count: u64,
    pub limit: u64,
}

impl Earlier {
    /// Hands `take` each row that `path` has for the expected seeds. A last line that has no end may
    /// have been cut short, so its soup is run again.
    pub fn read(path: &Path, expected: Expected, mut take: impl FnMut(Row)) -> Result<Self> {
        let mut earlier = Self::default();
        let mut lines = match File::open(path) {
            Ok(file) => BufReader::new(file),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(earlier),
            Err(error) => return Err(Error::file("read", path, error)),
        };
        let mut bytes = Vec::new();
        for number in 1.. {
            bytes.clear();
            let read = lines.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes);
            let length = read.map_err(|error| Error::file("read", path, error))? as u64;
            let line = String::from_utf8_lossy(&bytes);
            let refusal = |why: &str| not_ours(path, why).at_line(number);
            if number == 1 && length > 0 && !fields(&line).eq(fields(SOUP_COLUMNS)) {
                return Err(refusal(&format!("its heading is not {SOUP_COLUMNS}")));
            }
            if earlier.rows == expected.count || !line.ends_with('\n') && length < LONGEST_LINE {
                break;
            }
            earlier.bytes += length;
            if number == 1 || line.trim().is_empty() {
                continue;
            }
            let row =
                Row::parse(&line).ok_or_else(|| refusal("this is not a row of whole numbers"))?;
            let seed = expected.first + earlier.rows;
            if row.seed != seed {
                return Err(refusal(&format!("seed {seed} should come here")));
            }
            if row
                .cycle
                .is_some_and(|cycle| cycle.transient.saturating_add(cycle.period) > expected.limit)
            {
                return Err(refusal("this soup repeats only after the limit of --generations"));
            }
            earlier.rows += 1;
            take(row);
        }
        Ok(earlier)
    }
}

/// Where the rows go. Nothing is changed there before the first is added.
pub(super) struct Rows {
    path: PathBuf,
    out: Option<Appender>,
    /// Whether the soups go on if the reader of the rows stops.
    outlives_reader: bool,
    /// It comes last, so that the last rows are written while it is held.
    lock: Option<Lock>,
}

impl Rows {
    /// Keeps other runs from the file.
    pub fn claim(path: &Path, has_census: bool) -> Result<Self> {
        let lock = if is_stream(path) { None } else { Some(Lock::take(path)?) };
        // With the rows elsewhere, stdout is still to get the summary.
        let outlives_reader = has_census || !is_stdout(path);
        Ok(Self { path: path.to_owned(), out: None, outlives_reader, lock })
    }

    /// The file, unless the rows go to a stream.
    pub fn file_path(&self) -> Option<&Path> {
        self.lock.as_ref().map(Lock::name)
    }

    /// Adds a row after the `earlier` ones.
    pub fn add(
        &mut self,
        Row { seed, cycle }: Row,
        earlier: Earlier,
        signals: &Signals,
    ) -> Result<()> {
        let out = match &mut self.out {
            Some(out) => out,
            None => {
                let opened = Appender::open(&self.path, earlier.bytes, signals)?;
                let out = self.out.insert(opened.outliving_reader(self.outlives_reader));
                if earlier.bytes == 0 {
                    writeln!(out, "{SOUP_COLUMNS}")?;
                }
                out
            }
        };
        match cycle {
            Some(Cycle { transient, period, population }) => {
                writeln!(out, "{seed},{transient},{period},{population}")
            }
            None => writeln!(out, "{seed},,,"),
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        self.out.as_mut().map_or(Ok(()), Appender::flush)
    }

    pub fn sync(&mut self) -> Result<()> {
        self.out.as_mut().map_or(Ok(()), Appender::sync)
    }
}
