//! Tells a file's format from its content.
//!
//! A text is given to a reader only if it has that format's own marks. No format is a fallback:
//! most words are valid RLE, so a fallback would read them as cells.

mod grid;
mod sample;

use std::io::Read;

use self::sample::{Line, Sample};
use super::{
    Reader, Source, apgcode, dblife, lif, macrocell, mcell, npy, plaintext, rle, snapshot,
    source::Position,
    symbols::{Symbols, is_plaintext},
    table,
    text::{Text, starts_with, two_integers},
};
use crate::{Result, error::bail};

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    /// The number is that of the lines, of prose or comments, before its header or its cells.
    Rle(u64),
    Picture(Symbols),
    Table(table::Layout),
    Dblife,
    Lif,
    Macrocell,
    Mcell,
    Apgcode,
    Snapshot,
    Npy,
}

/// A format is told from at most this many bytes.
const MOST_BYTES: u64 = 128 << 20;

pub(super) fn kind(source: &Source) -> Result<Kind> {
    let (mut bytes, _) = source.open()?;
    let start = bytes.fill_buf()?;
    let foreign = [
        (&b"PK\x03\x04"[..], "a zip archive inside another file"),
        (b"\x1F\x8B", "gzipped twice"),
        (b"\x89PNG", "a picture"),
        (b"GIF8", "a picture"),
        (b"\xFF\xD8\xFF", "a picture"),
    ];
    if let Some((_, what)) = foreign.iter().find(|(magic, _)| start.starts_with(magic)) {
        bail!(Format, "this is {what}, which teralife does not read: give it a pattern file");
    }
    if !start.is_empty() && snapshot::MAGIC.starts_with(&start[..start.len().min(6)]) {
        return Ok(Kind::Snapshot);
    }
    if start.starts_with(npy::MAGIC) {
        return Ok(Kind::Npy);
    }
    if source.is_rule_file()? {
        bail!(Format, "this is a rule file and no pattern: give it as the rule");
    }
    kind_of_text(&Sample::take(Text::new(Box::new(bytes.take(MOST_BYTES))))?)
}

fn kind_of_text(sample: &Sample) -> Result<Kind> {
    if let Some(kind) = sample.declared {
        return Ok(kind);
    }
    let first = sample.plain.first().map_or("", |line| line.text.trim());
    let preamble = sample.plain.first().map_or(0, |line| line.number - 1);
    let first_word = first.split_whitespace().next().unwrap_or_default();
    if matches!(first_word.as_bytes(), [b'P', b'1'..=b'6']) {
        bail!(
            Format,
            "this is a Netpbm picture, which teralife does not read: give it a pattern file"
        );
    }
    Ok(if apgcode::is_code(first) {
        Kind::Apgcode
    } else if is_rle(sample) {
        Kind::Rle(preamble)
    } else if sample.has_life_mark || is_coordinates(sample)? {
        Kind::Lif
    } else if is_dblife(&sample.plain) {
        Kind::Dblife
    } else if is_bare_rle(sample) {
        Kind::Rle(preamble)
    } else {
        grid::kind(sample)?
    })
}

/// Whether a text with no header has RLE's `$` or `!`, and a live cell.
fn is_rle(sample: &Sample) -> bool {
    let lines = sample.up_to_bang();
    let cells = || lines.iter().filter_map(|line| rle::cells_of(&line.text));
    let is_marked =
        |line: &Line| line.text.contains(['$', '!']) && rle::cells_of(&line.text).is_some();
    lines.iter().any(is_marked) && cells().any(|cells| cells.bytes().any(rle::is_live_letter))
}

/// Whether a text is a lone row of RLE, whose `!` is missing or on a line of its own.
fn is_bare_rle(sample: &Sample) -> bool {
    let cells = sample.plain.iter().map(|line| rle::cells_of(&line.text));
    let Some(cells) = cells.collect::<Option<String>>() else { return false };
    let is_no_picture = cells.contains(|letter| matches!(letter, 'b' | '2'..='9'));
    let is_marked = sample.has_rle_extension || sample.has_lone_bang && is_no_picture;
    is_marked && cells.bytes().any(rle::is_live_letter)
}

/// Whether a text is Life 1.06 without its first line.
fn is_coordinates(sample: &Sample) -> Result<bool> {
    let pair_of = |line: &Line| two_integers(line.text.split('#').next().unwrap_or_default());
    let is_bits = |line: &Line| matches!(pair_of(line), None | Some((0 | 1, 0 | 1)));
    let Some((first, rest)) = sample.plain.split_first() else { return Ok(false) };
    if sample.plain.iter().all(is_bits) || is_groups_of_bits(&sample.plain) {
        return Ok(false);
    }
    match pair_of(first) {
        Some(_) if !rest.is_empty() && rest.iter().all(is_bits) => Err(first.error(
            "this could be the size of the rows below it: remove it, or put #Life 1.06 above a list of coordinates",
        )),
        None if rest.iter().all(|line| pair_of(line).is_some()) => Err(first.error(
            "this could be a list of coordinates, or a column with labels: put #Life 1.06 in place of its first line, or remove the labels",
        )),
        pair => Ok(pair.is_some()),
    }
}

/// Whether the numbers have only 0 and 1, and one has a leading zero, as in `0100 0000`.
fn is_groups_of_bits(lines: &[Line]) -> bool {
    let groups = || lines.iter().flat_map(|line| line.text.split([' ', '\t', ',', ';']));
    groups().all(|group| group.bytes().all(|byte| matches!(byte, b'0' | b'1')))
        && groups().any(|group| group.len() > 1 && group.starts_with('0'))
}

fn is_dblife(lines: &[Line]) -> bool {
    let has = |letters: &[char]| lines.iter().any(|line| line.text.contains(letters));
    let has_counts = has(&['2', '3', '4', '5', '6', '7', '8', '9']) && has(&['O']);
    lines.first().is_some_and(|first| dblife::is_command(&first.text))
        || has_counts && lines.iter().all(|line| dblife::is_row(&line.text))
}

/// Whether a line that stands before or after a pattern is part of another one.
pub(super) fn looks_like_pattern(line: &str) -> bool {
    let line = line.trim();
    let is_row = line.chars().all(is_plaintext) && line.contains('.') && line.contains(['O', '*']);
    is_row
        || rle::is_header(line.as_bytes())
        || rle::is_surely_cells(line)
        || apgcode::is_code(line)
        || [lif::MARK, macrocell::MARK, mcell::MARK].iter().any(|mark| starts_with(line, mark))
}

pub(super) fn open(source: &Source, kind: Kind) -> Result<(Box<dyn Reader>, Position)> {
    let (bytes, position) = source.open()?;
    let reader: Box<dyn Reader> = match kind {
        Kind::Rle(preamble) => {
            Box::new(rle::RleReader::new(Text::new(bytes), preamble, source.threads))
        }
        Kind::Picture(symbols) => {
            Box::new(plaintext::PictureReader::new(Text::new(bytes), symbols))
        }
        Kind::Table(layout) => Box::new(table::TableReader::new(Text::new(bytes), layout)),
        Kind::Dblife => Box::new(dblife::DblifeReader::new(Text::new(bytes))),
        Kind::Lif => Box::new(lif::LifReader::new(Text::new(bytes))),
        Kind::Macrocell => Box::new(macrocell::MacrocellReader::new(Text::new(bytes))),
        Kind::Mcell => Box::new(mcell::McellReader::new(Text::new(bytes))),
        Kind::Apgcode => Box::new(apgcode::ApgcodeReader::new(Text::new(bytes))),
        Kind::Snapshot => Box::new(snapshot::SnapshotReader::new(bytes)),
        Kind::Npy => Box::new(npy::NpyReader::new(bytes)?),
    };
    Ok((reader, position))
}
