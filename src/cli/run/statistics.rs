//! The statistics file, which has a CSV row of populations for each recorded generation.

use std::path::Path;

use crate::{
    Activity, Error, ErrorKind, Result,
    cli::{
        appender::Appender,
        csv::{self, Line, Lines, Prefix, STATISTICS_COLUMNS},
    },
    format::snapshot::Fingerprint,
};

/// Which columns the file has.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub states: u32,
    pub has_activity: bool,
    /// The plane has no density, so there that column is empty.
    pub has_density: bool,
}

impl Layout {
    fn heading(&self) -> String {
        let states = (1..self.states).filter(|_| self.states > 2);
        let states: String = states.map(|state| format!(",state_{state}")).collect();
        let activity = if self.has_activity { ",births,deaths" } else { "" };
        format!("{STATISTICS_COLUMNS}{states}{activity}")
    }

    fn check_heading(self, line: &Line) -> Result<()> {
        let is_heading = |has_activity| line.is_heading(&Self { has_activity, ..self }.heading());
        let why = if is_heading(self.has_activity) {
            return Ok(());
        } else if is_heading(true) {
            "it has births and deaths: add --activity to continue it"
        } else if is_heading(false) {
            "it has no births and deaths: leave out --activity, or give --stats another name"
        } else if let Some(cause) = line.foreign_dialect() {
            cause
        } else {
            return Err(not_ours("it has another heading").at_line(line.number));
        };
        Err(Error::new(ErrorKind::Format, why).at_line(line.number))
    }
}

fn not_ours(why: &str) -> Error {
    let text = format!(
        "this is not the record of the run that is being resumed, as {why}: give --stats another name"
    );
    Error::new(ErrorKind::Format, text)
}

/// The generation from which a run continues a file.
pub(super) struct ResumePoint {
    pub generation: u64,
    /// This is unknown until the cells have been loaded.
    pub population: Option<u128>,
    /// The rows that were committed with the run's snapshot, if it tells of any.
    pub committed: Option<Fingerprint>,
}

/// The part of an existing file that a run writes after: the heading and the rows up to its start.
#[derive(Default)]
pub(super) struct Earlier {
    prefix: Prefix,
    rows: Fingerprint,
    pub last_generation: Option<u64>,
    /// Whether the file starts with the committed rows.
    pub has_committed_rows: bool,
    /// Whether the file goes on after this part.
    pub has_more: bool,
}

impl Earlier {
    /// Reads a file that is not empty. Fails if it is known to be another run's. Returns nothing if
    /// that cannot be told, because no rows were committed and it has no row for the start.
    pub fn read(path: &Path, layout: Layout, start: &ResumePoint) -> Result<Option<Self>> {
        let in_file = |error: Error| error.in_file(path.to_str());
        let (heading, lines) = csv::open(path, STATISTICS_COLUMNS)?
            .ok_or_else(|| in_file(not_ours("it has another heading")))?;
        layout.check_heading(&heading).map_err(in_file)?;
        let earlier = Self::read_rows(&heading, lines, start).map_err(in_file)?;

        let is_empty = earlier.rows.count == 0 && !earlier.has_more;
        let has_start = earlier.last_generation == Some(start.generation);
        // A file that was begun from a snapshot has none of the rows committed with that snapshot.
        let begins_at_start = has_start && earlier.rows.count == 1;
        if earlier.has_committed_rows || is_empty || begins_at_start {
            Ok(Some(earlier))
        } else if start.committed.is_some() {
            Err(in_file(not_ours("its rows are not those that the run wrote")))
        } else {
            Ok(has_start.then_some(earlier))
        }
    }

    fn read_rows(heading: &Line, mut lines: Lines, start: &ResumePoint) -> Result<Self> {
        let mut earlier = Self { prefix: heading.prefix, ..Self::default() };
        while let Some(line) = lines.next_line()? {
            // A crash may cut the last row short, whereas an editor may drop just its line end.
            let is_cut = !line.prefix.is_ended && line.width < heading.fields.len();
            let numbers = line.whole_number(0).and_then(|first| Ok((first, line.whole_number(1)?)));
            let (generation, population) = match numbers {
                Ok(row) if !is_cut && row.0 <= start.generation => row,
                // After the committed rows, a power cut may have left anything.
                Err(why) if !is_cut && !earlier.has_committed_rows => {
                    return Err(not_ours(&why).at_line(line.number));
                }
                _ => return Ok(Self { has_more: true, ..earlier }),
            };
            if earlier.last_generation.is_some_and(|last| last >= generation) {
                return Err(not_ours("its generations do not rise").at_line(line.number));
            }
            if generation == start.generation
                && start.population.is_some_and(|ours| ours != population)
            {
                return Err(not_ours("it has another population").at_line(line.number));
            }
            earlier.prefix = line.prefix;
            earlier.rows.add(generation, population);
            earlier.last_generation = Some(generation);
            earlier.has_committed_rows |= Some(earlier.rows) == start.committed;
        }
        Ok(earlier)
    }
}

/// Writes the rows to a file or a stream.
pub(super) struct Statistics {
    layout: Layout,
    pub out: Appender,
    written: Fingerprint,
    /// The rows that are known to be on the disk. A stream has none.
    pub committed: Option<Fingerprint>,
}

impl Statistics {
    /// Opens `path` to write after its `earlier` part, and cuts off the rest.
    pub fn open(
        path: &Path,
        layout: Layout,
        earlier: &Earlier,
        outlives_reader: bool,
    ) -> Result<Self> {
        let out = Appender::open(path, earlier.prefix, &layout.heading(), outlives_reader)?;
        let committed = out.is_file().then_some(earlier.rows);
        Ok(Self { layout, out, written: earlier.rows, committed })
    }

    /// Adds a row. `counts` has the cells in each state, from 0. The generation that a run starts
    /// from has no `activity`.
    pub fn add(
        &mut self,
        generation: u64,
        counts: &[u128],
        activity: Option<Activity>,
    ) -> Result<()> {
        let population: u128 = counts[1..].iter().sum();
        let mut row = format!("{generation},{population},");
        if self.layout.has_density {
            row += &(population as f64 / (counts[0] + population) as f64).to_string();
        }
        if counts.len() > 2 {
            row.extend(counts[1..].iter().map(|count| format!(",{count}")));
        }
        match activity {
            Some(Activity { births, deaths }) => row += &format!(",{births},{deaths}"),
            None if self.layout.has_activity => row += ",,",
            None => {}
        }
        self.out.add_line(&row)?;
        self.written.add(generation, population);
        Ok(())
    }

    /// Waits until a file's rows are on the disk. A stream is left alone, as its reader may be slow.
    pub fn commit(&mut self) -> Result<()> {
        if self.out.is_file() {
            self.out.sync()?;
            self.committed = Some(self.written);
        }
        Ok(())
    }
}
