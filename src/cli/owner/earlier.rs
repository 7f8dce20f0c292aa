//! Reads a statistics file that is already there, to tell whether a run may continue it.

use std::{fs::File, num::NonZeroU64, path::Path};

use super::stats::{COLUMNS, Layout, heading, population};
use crate::{
    Error, ErrorKind, Result,
    cli::csv::{self, LONGEST_LINE, Line, Lines},
    format::snapshot::Fingerprint,
};

/// Where a run carries on from.
pub(super) struct Resumption<'a> {
    pub generation: u64,
    /// The cells in each state, from 0.
    pub counts: &'a [u64],
    pub layout: Layout,
    /// What its snapshot says of its rows so far.
    pub rows: Option<Fingerprint>,
}

/// The part of a file that a run writes after: the heading, and the rows up to its start.
#[derive(Default)]
pub(super) struct Kept {
    pub length: u64,
    pub rows: Fingerprint,
    /// The generation of the last row.
    pub last: Option<u64>,
    /// The generations between the last two rows.
    spacing: u64,
    pub lacks_line_end: bool,
    /// Whether it starts with the very rows that the snapshot knows of.
    pub is_recognised: bool,
    /// Whether the file goes on after this part.
    pub has_more: bool,
}

impl Kept {
    /// Whether a row for a multiple of `every` is missing between the last one and `generation`.
    pub fn has_gap(&self, generation: u64, every: NonZeroU64) -> bool {
        self.last.is_some_and(|last| last / every < generation.saturating_sub(1) / every)
    }

    /// Whether the fingerprint, or a row for the start, ties the file to the run.
    pub fn is_tied_to(&self, start: &Resumption) -> bool {
        self.is_recognised || self.last == Some(start.generation)
    }

    /// Whether a run that reached `start` would have written a later row, be it as often as the
    /// file has them or as often as is now asked.
    pub fn ends_early(&self, start: &Resumption) -> bool {
        let is_overdue = self.last.is_some_and(|last| start.generation - last > self.spacing);
        is_overdue && self.has_gap(start.generation, start.layout.every)
    }
}

/// The first two numbers of a row, or why the line is no row.
fn generation_and_population(line: &Line) -> Result<(u64, u64), String> {
    Ok((line.whole_number(0)?, line.whole_number(1)?))
}

/// Whether the numbers in a row agree with each other, as those of one that is cut short do not.
/// Nothing in a row vouches for its last digits of activity, so one that has that is never whole.
fn is_whole(line: &Line, &Resumption { counts, layout, .. }: &Resumption) -> bool {
    let Ok((_, population)) = generation_and_population(line) else { return false };
    let states = (3..line.width).filter_map(|column| line.whole_number(column).ok());
    let adds_up = counts.len() == 2 || states.fold(0, u64::saturating_add) == population;
    line.width == heading(counts.len(), false).split(',').count()
        && line.field(2) == layout.density(population, counts)
        && adds_up
}

fn not_ours(why: &str) -> Error {
    let text = format!(
        "this is not the record of the run that is being resumed, as {why}: give --stats another name"
    );
    Error::new(ErrorKind::Format, text)
}

fn check_heading(line: &Line, start: &Resumption) -> Result<()> {
    let is_heading = |has_activity| line.is_heading(&heading(start.counts.len(), has_activity));
    let why = if is_heading(start.layout.has_activity) {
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

/// Reads as far as the rows that come after `start`.
fn read_kept(file: File, start: &Resumption) -> Result<Kept> {
    let known_rows = start.rows.map_or(0, |rows| rows.count);
    let mut lines = Lines::new(file, 0)?;
    let Some(first) = lines.next_line()? else { return Ok(Kept::default()) };
    check_heading(&first, start)?;
    let mut kept = Kept { length: first.end, lacks_line_end: !first.is_ended, ..Kept::default() };
    while let Some(line) = lines.next_line()? {
        // A crash may cut the last row short, and an editor may drop just its line end.
        let is_cut = !line.is_ended && kept.rows.count >= known_rows && !is_whole(&line, start);
        let (generation, cells) = match generation_and_population(&line) {
            Ok(row) if !is_cut && row.0 <= start.generation => row,
            // A power cut may leave anything after the rows that were synced.
            Err(why) if !is_cut && !kept.is_recognised => {
                return Err(not_ours(&why).at_line(line.number));
            }
            _ => return Ok(Kept { has_more: true, ..kept }),
        };
        if kept.last.is_some_and(|last| last >= generation) {
            return Err(not_ours("its generations do not rise").at_line(line.number));
        }
        if generation == start.generation && cells != population(start.counts) {
            return Err(not_ours("it has another population").at_line(line.number));
        }
        kept.spacing = generation - kept.last.unwrap_or(generation);
        kept.last = Some(generation);
        kept.rows.add(generation, cells);
        kept.is_recognised |= Some(kept.rows) == start.rows;
        kept.length = line.end;
        kept.lacks_line_end = !line.is_ended;
    }
    Ok(kept)
}

/// Whether what a snapshot knows of its run's rows allows that they are the `kept` ones.
fn may_be_ours(kept: &Kept, start: &Resumption) -> bool {
    let Some(known) = start.rows else { return true };
    let is_empty = kept.rows.count == 0 && !kept.has_more;
    let has_start = kept.last == Some(start.generation);
    // A file that was begun from this snapshot is newer than all that the snapshot knows.
    let begins_at_start = has_start && kept.rows.count == 1;
    kept.is_recognised || is_empty || begins_at_start || has_start && known.count == 0
}

/// What a run that carries on from `start` keeps of the file. Fails if it is another run's.
pub(super) fn examine(path: &Path, start: &Resumption) -> Result<Kept> {
    let file = File::open(path).map_err(|error| Error::file("read", path, error))?;
    if !csv::starts_with(path, COLUMNS) {
        return Err(not_ours("it has another heading").in_file(path.to_str()));
    }
    let kept = read_kept(file, start).map_err(|error| error.in_file(path.to_str()))?;
    if !may_be_ours(&kept, start) {
        return Err(not_ours("its rows are not those that the run wrote").in_file(path.to_str()));
    }
    Ok(kept)
}

/// The generation of the file's last row.
pub(super) fn last_generation(path: &Path) -> Option<u64> {
    let file = File::open(path).ok()?;
    let start = file.metadata().ok()?.len().saturating_sub(LONGEST_LINE);
    let mut lines = Lines::new(file, start).ok()?;
    let lines = std::iter::from_fn(|| lines.next_line().ok()?);
    let (generation, _) = lines.filter_map(|line| generation_and_population(&line).ok()).last()?;
    Some(generation)
}
