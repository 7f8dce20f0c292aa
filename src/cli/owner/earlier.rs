//! Reads a statistics file that is already there, to tell whether a run may continue it.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read, Seek, SeekFrom},
    num::NonZeroU64,
    path::Path,
};

use super::stats::{Layout, heading, population};
use crate::{
    Error, ErrorKind, Result,
    cli::csv::{LONGEST_LINE, fields},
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

fn generation_and_population(line: &str) -> Option<(u64, u64)> {
    let mut fields = fields(line);
    Some((fields.next()?.parse().ok()?, fields.next()?.parse().ok()?))
}

/// Whether the numbers in a row agree with each other, as those of one that is cut short do not.
/// Nothing in a row vouches for its last digits of activity, so one that has that is never whole.
fn is_whole(line: &str, &Resumption { counts, layout, .. }: &Resumption) -> bool {
    let Some((_, population)) = generation_and_population(line) else { return false };
    let density = layout.density(population, counts);
    let states = fields(line).skip(3).filter_map(|count| count.parse().ok());
    let adds_up = counts.len() == 2 || states.fold(0, u64::saturating_add) == population;
    fields(line).count() == fields(&heading(counts.len(), false)).count()
        && fields(line).nth(2) == Some(&density)
        && adds_up
}

fn not_ours(why: &str) -> Error {
    let text = format!(
        "this is not the record of the run that is being resumed, as {why}: give --stats another name"
    );
    Error::new(ErrorKind::Format, text)
}

/// Reads as far as the rows that come after `start`.
fn read_kept(file: &File, start: &Resumption) -> Result<Kept> {
    let known_rows = start.rows.map_or(0, |rows| rows.count);
    let mut lines = BufReader::new(file);
    let mut kept = Kept::default();
    let mut bytes = Vec::new();
    for number in 1.. {
        bytes.clear();
        if lines.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes)? == 0 {
            break;
        }
        let line = String::from_utf8_lossy(&bytes);
        let is_ended = line.ends_with('\n');
        if number == 1 {
            let is_heading =
                |has_activity| fields(&line).eq(fields(&heading(start.counts.len(), has_activity)));
            if !is_heading(start.layout.has_activity) {
                let refusal = |text: &str| Error::new(ErrorKind::Format, text.to_owned());
                let error = match (is_heading(true), is_heading(false)) {
                    (true, _) => refusal("it has births and deaths: add --activity to continue it"),
                    (_, true) => refusal(
                        "it has no births and deaths: leave out --activity, or give --stats another name",
                    ),
                    _ => not_ours("it has another heading"),
                };
                return Err(error.at_line(number));
            }
        } else if !line.trim().is_empty() {
            // A crash may cut the last row short, and an editor may drop just its line end.
            if !is_ended && kept.rows.count >= known_rows && !is_whole(&line, start) {
                break;
            }
            let Some((generation, cells)) = generation_and_population(&line) else {
                // A power cut may leave anything after the rows that were synced.
                if kept.is_recognised {
                    break;
                }
                return Err(not_ours("this line is not a row").at_line(number));
            };
            if generation > start.generation {
                break;
            }
            if kept.last.is_some_and(|last| last >= generation) {
                return Err(not_ours("its generations do not rise").at_line(number));
            }
            if generation == start.generation && cells != population(start.counts) {
                return Err(not_ours("it has another population").at_line(number));
            }
            kept.spacing = generation - kept.last.unwrap_or(generation);
            kept.last = Some(generation);
            kept.rows.add(generation, cells);
            kept.is_recognised |= Some(kept.rows) == start.rows;
        }
        kept.length += bytes.len() as u64;
        kept.lacks_line_end = !is_ended;
    }
    kept.has_more = kept.length < file.metadata()?.len();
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
    let kept = read_kept(&file, start).map_err(|error| error.in_file(path.to_str()))?;
    if !may_be_ours(&kept, start) {
        return Err(not_ours("its rows are not those that the run wrote").in_file(path.to_str()));
    }
    Ok(kept)
}

/// The generation of the file's last row.
pub(super) fn last_generation(path: &Path) -> Option<u64> {
    let mut file = File::open(path).ok()?;
    let length = file.metadata().ok()?.len();
    file.seek(SeekFrom::Start(length.saturating_sub(LONGEST_LINE))).ok()?;
    let mut end = Vec::new();
    file.take(LONGEST_LINE).read_to_end(&mut end).ok()?;
    let end = String::from_utf8_lossy(&end);
    let (generation, _) = end.lines().rev().find_map(generation_and_population)?;
    Some(generation)
}
