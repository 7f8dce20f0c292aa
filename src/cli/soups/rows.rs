//! The file of rows, one for each soup: reading what an earlier run left, and adding to it.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use crate::{
    Cycle, Error, ErrorKind, Result,
    cli::{
        appender::Appender,
        csv::{self, Line, Lines, SOUP_COLUMNS},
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
    /// The row on a `line`, or why there is none.
    fn parse(line: &Line) -> Result<Self, String> {
        let seed = line.whole_number(0)?;
        let cycle = match line.fields.len() {
            1 if line.width >= 4 => None,
            4 => Some(Cycle {
                transient: line.whole_number(1)?,
                period: line.whole_number(2)?,
                population: line.whole_number(3)?,
            }),
            _ => return Err("this row does not have four fields".to_owned()),
        };
        Ok(Self { seed, cycle })
    }
}

/// The error for a file that some other command wrote.
pub(super) fn not_ours(path: &Path, why: &str) -> Error {
    let text =
        format!("this command cannot continue the file, as {why}: give --output another name");
    Error::new(ErrorKind::Format, text).in_file(path.to_str())
}

/// Reads the heading of a file that is not empty.
fn read_heading(path: &Path, lines: &mut Lines) -> Result<Line> {
    let other = || not_ours(path, &format!("its heading is not {SOUP_COLUMNS}")).at_line(1);
    if !csv::starts_with(path, SOUP_COLUMNS) {
        return Err(other());
    }
    let heading = lines.next_line()?.ok_or_else(other)?;
    if heading.is_heading(SOUP_COLUMNS) {
        return Ok(heading);
    }
    let cause = heading.foreign_dialect().ok_or_else(other)?;
    let text = format!("this command cannot continue the file, as {cause}");
    Err(Error::new(ErrorKind::Format, text).in_file(path.to_str()))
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
        let unreadable = |error| Error::file("read", path, error);
        let mut lines = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(earlier),
            Ok(file) if file.metadata()?.len() == 0 => return Ok(earlier),
            opened => opened.and_then(|file| Lines::new(file, 0)).map_err(unreadable)?,
        };
        let heading = read_heading(path, &mut lines)?;
        earlier.bytes = if heading.is_ended { heading.end } else { 0 };
        while earlier.rows < expected.count
            && let Some(line) = lines.next_line().map_err(unreadable)?
        {
            // An open quote makes one line of all that follows, which must not be cut off.
            if !line.is_ended && !line.fields.iter().any(|field| field.contains('\n')) {
                break;
            }
            let refusal = |why: &str| not_ours(path, why).at_line(line.number);
            let row = Row::parse(&line).map_err(|why| refusal(&why))?;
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
            earlier.bytes = line.end;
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
    pub fn add(&mut self, Row { seed, cycle }: Row, earlier: Earlier) -> Result<()> {
        let out = match &mut self.out {
            Some(out) => out,
            None => {
                let opened = Appender::open(&self.path, earlier.bytes)?;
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
