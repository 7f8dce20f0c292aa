//! Tells a file's format from its content.

use super::{
    Reader, Source, apgcode, lif, macrocell, plaintext, rle, snapshot,
    source::Position,
    text::{Text, is_blank, is_fence, two_integers},
};
use crate::{Result, error::bail};

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    /// With the number of lines, of prose or comments, before its header if it has one.
    Rle(u64),
    Plaintext,
    Lif,
    Macrocell,
    Apgcode,
    Snapshot,
}

/// Lines, other than comments, that are enough to judge by.
const ENOUGH: usize = 64;

pub(super) fn kind(source: &Source) -> Result<Kind> {
    let (mut bytes, _) = source.open()?;
    let start = bytes.fill_buf()?;
    let foreign = [
        (&b"PK\x03\x04"[..], "a zip archive"),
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

    let mut text = Text::new(bytes)?;
    let (mut content, mut has_bang_comments, mut has_blocks) = (Vec::<String>::new(), false, false);
    while content.len() < ENOUGH {
        text.skip_blanks()?;
        let Some(first) = text.peek()? else { break };
        if first == b'\n' {
            text.skip(1);
            text.line += 1;
            continue;
        }
        if text.peek_line()?.contains(&0) && content.is_empty() && first != b'#' {
            bail!(Format, "this is binary data, not a pattern");
        }
        let (number, line) = (text.line, text.take_line()?);
        let starts = |prefix: &str| {
            content.is_empty()
                && line.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
        };
        if starts("#MCell") {
            bail!(
                Format,
                "this is an MCell file, which teralife does not read: save it as RLE in Golly"
            );
        } else if starts("[M2]") {
            return Ok(Kind::Macrocell);
        } else if rle::is_header(line.as_bytes()) {
            return Ok(Kind::Rle(number - 1));
        } else if starts("#Life 1.0") || starts("#P ") && two_integers(&line[2..]).is_some() {
            has_blocks = true;
        } else if first == b'!' && content.iter().all(|line| is_picture(line)) {
            has_bang_comments = true;
        } else if first != b'#' && !is_fence(line.as_bytes()) {
            let ends_rle =
                line.split_once('!').is_some_and(|(cells, _)| cells.bytes().all(rle::is_cell_byte));
            content.push(line);
            if ends_rle {
                break;
            }
        }
    }

    let first = content.first().map_or("", |line| line.trim());
    let is_rle = |line: &String| {
        line.contains(['$', '!', 'b'])
            && line.bytes().all(|byte| byte == b'!' || rle::is_cell_byte(byte))
    };
    Ok(match content.len() {
        _ if content.iter().any(is_rle) && !apgcode::is_code(first) => Kind::Rle(0),
        _ if has_blocks || two_integers(first).is_some() => Kind::Lif,
        0 if has_bang_comments => Kind::Plaintext,
        0 => bail!(Format, "there is no pattern here: the file is empty, or holds only comments"),
        1 if apgcode::is_code(first) => Kind::Apgcode,
        _ if has_bang_comments
            || is_picture(first)
                && (first.contains(['O', '*']) || content.iter().all(|line| is_picture(line))) =>
        {
            Kind::Plaintext
        }
        _ => Kind::Rle(0),
    })
}

fn is_picture(line: &str) -> bool {
    line.bytes().all(|byte| b".Oo*".contains(&byte) || is_blank(byte))
}

pub(super) fn open(source: &Source, kind: Kind) -> Result<(Box<dyn Reader>, Position)> {
    let (bytes, position) = source.open()?;
    let reader: Box<dyn Reader> = match kind {
        Kind::Rle(preamble) => Box::new(rle::RleReader::new(Text::new(bytes)?, preamble)),
        Kind::Plaintext => Box::new(plaintext::PlaintextReader::new(Text::new(bytes)?)),
        Kind::Lif => Box::new(lif::LifReader::new(Text::new(bytes)?)),
        Kind::Macrocell => Box::new(macrocell::MacrocellReader::new(Text::new(bytes)?)),
        Kind::Apgcode => Box::new(apgcode::ApgcodeReader(Text::new(bytes)?)),
        Kind::Snapshot => Box::new(snapshot::SnapshotReader::new(bytes)),
    };
    Ok((reader, position))
}
