//! The CSV file of populations.

use std::{
    fs::{File, OpenOptions},
    io::{self, BufRead, BufReader, BufWriter, Seek, Write},
    path::{Path, PathBuf},
};

use crate::{Error, ErrorKind, Result};

pub(super) struct Stats {
    path: PathBuf,
    file: BufWriter<File>,
    pub every: u64,
}

fn heading(states: usize) -> String {
    let columns = (1..states).filter(|_| states > 2).map(|state| format!(",state_{state}"));
    format!("generation,population,density{}\n", columns.collect::<String>())
}

/// `counts` has the cells in each state, from 0.
fn row(generation: u64, counts: &[u64]) -> String {
    let population: u64 = counts[1..].iter().sum();
    let states = counts[1..].iter().filter(|_| counts.len() > 2).map(|count| format!(",{count}"));
    format!(
        "{generation},{population},{}{}\n",
        population as f64 / (population + counts[0]) as f64,
        states.collect::<String>()
    )
}

/// How much of an earlier run's file to keep when carrying on from `generation`, and the last
/// generation in that part. Rows after a checkpoint are dropped, since they will come again.
fn kept(file: &File, generation: u64, counts: &[u64]) -> Result<(u64, Option<u64>)> {
    let (mut lines, mut length, mut last) = (BufReader::new(file), 0, None);
    for number in 1.. {
        let mut bytes = Vec::new();
        lines.read_until(b'\n', &mut bytes)?;
        if !bytes.ends_with(b"\n") {
            break;
        }
        let line = String::from_utf8_lossy(&bytes);
        let fields = |line: &str| {
            line.trim_start_matches('\u{FEFF}')
                .trim()
                .split(',')
                .map(|field| field.trim().trim_matches('"').to_owned())
                .collect::<Vec<_>>()
        };
        let belongs = match fields(&line)[0].parse::<u64>() {
            _ if number == 1 => fields(&line) == fields(&heading(counts.len())),
            Ok(at) if at > generation => break,
            Ok(at) => {
                last.replace(at).is_none_or(|before| before < at)
                    && (at < generation || fields(&line).get(1) == fields(&row(at, counts)).get(1))
            }
            Err(_) => line.trim().is_empty(),
        };
        if !belongs {
            return Err(Error::new(ErrorKind::Format, "this is not the record of the run that is being resumed: give --stats another name").at_line(number));
        }
        length += bytes.len() as u64;
    }
    Ok((length, last))
}

impl Stats {
    /// Starts a file with the row for `generation`, or continues one if `resuming`.
    pub fn open(
        path: &Path,
        every: u64,
        resuming: bool,
        generation: u64,
        counts: &[u64],
    ) -> Result<Self> {
        let failed = |error: io::Error| Error::file("write", path, error);
        let resuming = resuming && path.is_file();
        let mut file = OpenOptions::new()
            .read(resuming)
            .write(true)
            .create(true)
            .truncate(!resuming)
            .open(path)
            .map_err(failed)?;
        let (mut length, mut last) = (0, None);
        if resuming {
            (length, last) =
                kept(&file, generation, counts).map_err(|error| error.in_file(path.to_str()))?;
            file.set_len(length).and_then(|()| file.seek(io::SeekFrom::End(0))).map_err(failed)?;
        }
        let mut stats = Self { path: path.to_owned(), file: BufWriter::new(file), every };
        if length == 0 {
            stats.file.write_all(heading(counts.len()).as_bytes()).map_err(failed)?;
        }
        if let Some(last) = last.filter(|last| last / every < generation.saturating_sub(1) / every)
        {
            note!(
                "note: {} has no rows between generations {last} and {generation}",
                path.display()
            );
        }
        if last.is_none_or(|last| last < generation && generation.is_multiple_of(every)) {
            stats.record(generation, counts)?;
        }
        Ok(stats)
    }

    pub fn record(&mut self, generation: u64, counts: &[u64]) -> Result<()> {
        self.file
            .write_all(row(generation, counts).as_bytes())
            .map_err(|error| Error::file("write", &self.path, error))
    }

    /// Hands the rows to the system, and if `durably`, waits until they are on the disk.
    pub fn flush(&mut self, durably: bool) -> Result<()> {
        let synced = self.file.flush().and_then(|()| {
            if durably && self.path.is_file() { self.file.get_ref().sync_data() } else { Ok(()) }
        });
        synced.map_err(|error| Error::file("write", &self.path, error))
    }
}
