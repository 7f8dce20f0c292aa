//! Reads snapshots. Rows that lie in chunks of zeros are passed over without being made.

use std::{
    io::{Cursor, Read},
    sync::atomic::Ordering,
};

use crc32fast::Hasher;
use flate2::read::DeflateDecoder;

use super::{
    BLOCK, CHUNK, DEFLATED, Fingerprint, LATEST_VERSION, MAGIC, PLANE_VERSION, Provenance, STORED,
    Summary, TREE_VERSION, ZEROS, row_bytes, tree::read_tree,
};
use crate::{
    Cells, Checksum, Error, ErrorKind, Rect, Result, Rule, Size,
    error::bail,
    format::{Batch, Header, Placement, Reader, Source, source::Bytes},
    life::{WordSum, low_bits},
    memory,
    tree::Quadtree,
};

pub(super) fn damaged(what: &str) -> Error {
    Error::new(ErrorKind::Format, format!("the snapshot is {what}: use an earlier copy"))
}

/// Reads exactly `count` bytes, taking memory only for those that are there.
fn take(input: &mut impl Read, count: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if input.take(count as u64).read_to_end(&mut bytes)? < count {
        return Err(damaged("cut short"));
    }
    Ok(bytes)
}

pub(super) fn number(input: &mut impl Read, bytes: usize) -> Result<u64> {
    Ok(take(input, bytes)?.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
}

fn string(input: &mut impl Read) -> Result<String> {
    let length = number(input, 4)? as usize;
    String::from_utf8(take(input, length)?).map_err(|_| damaged("damaged"))
}

fn provenance(fields: &mut impl Read) -> Result<Provenance> {
    let is_checkpoint = number(fields, 1)? != 0;
    let knows_rows = number(fields, 1)? != 0;
    let count = number(fields, 8)?;
    let crc = number(fields, 4)? as u32;
    Ok(Provenance { is_checkpoint, rows: knows_rows.then_some(Fingerprint { count, crc }) })
}

/// Whether `source` starts as a snapshot does. It may yet be damaged.
pub fn is_snapshot(source: &Source) -> bool {
    let Ok((mut bytes, _)) = source.open() else { return false };
    bytes.fill_buf().is_ok_and(|start| start.starts_with(MAGIC))
}

/// Reads the start of a snapshot. The cells are neither read nor checked.
pub fn summary(source: &Source) -> Result<Summary> {
    SnapshotReader::new(source.open()?.0).read_header(&mut Header::default())
}

/// The checksum that a universe would have with this snapshot's cells, or a huge tree's
/// [fingerprint](Quadtree::fingerprint).
pub fn checksum(source: &Source) -> Result<Checksum> {
    let mut reader = SnapshotReader::new(source.open()?.0);
    let summary = reader.start(&mut Header::default())?;
    let mut sum = WordSum::default();
    while reader.y < summary.size.height() {
        if let Some((x, y, cells)) = reader.read_some(summary)? {
            sum = sum.plus(WordSum::of(&cells, x, y));
        }
    }
    reader.tree.map_or(Ok(sum.finish(summary.size)), |tree| tree.fingerprint())
}

pub(in crate::format) struct SnapshotReader {
    input: Bytes,
    /// It is `None` until the header has been read.
    summary: Option<Summary>,
    /// The next row. On the plane it stays 0 until all blocks have been read.
    y: u32,
    /// The bytes of cells that are in the chunks still to be read.
    left: u64,
    /// The zero bytes that have been read and not yet used. They come before those of `chunk`.
    zeros: u64,
    chunk: Cursor<Vec<u8>>,
    crc: Hasher,
    /// In version 4, the bytes of the tree so far, and then the tree itself.
    list: Option<Vec<u8>>,
    tree: Option<Quadtree>,
}

impl SnapshotReader {
    pub fn new(input: Bytes) -> Self {
        let (chunk, crc, list, tree) = Default::default();
        Self { input, summary: None, y: 0, left: 0, zeros: 0, chunk, crc, list, tree }
    }

    /// Checks the checksum that follows against all the bytes so far, `bytes` being the latest.
    fn check(&mut self, bytes: &[&[u8]]) -> Result<()> {
        bytes.iter().for_each(|bytes| self.crc.update(bytes));
        let is_right = number(&mut self.input, 4)? == u64::from(self.crc.clone().finalize());
        if is_right { Ok(()) } else { Err(damaged("damaged")) }
    }

    fn read_header(&mut self, header: &mut Header) -> Result<Summary> {
        let start = take(&mut self.input, 16)?;
        let version = number(&mut &start[8..], 4)? as u32;
        let length = number(&mut &start[12..], 4)?;
        if !start.starts_with(MAGIC) || length > 1 << 23 {
            return Err(damaged("damaged"));
        }
        let bytes = take(&mut self.input, length as usize)?;
        self.check(&[&start, &bytes])?;
        if !(1..=LATEST_VERSION).contains(&version) {
            bail!(
                Format,
                "the snapshot has version {version}, and this teralife reads up to version {LATEST_VERSION}: upgrade it"
            );
        }
        let fields = &mut &bytes[..];
        let sides = Size::from_sides(number(fields, 4)?, number(fields, 4)?)?;
        let generation = number(fields, 8)?;
        let bit_planes = number(fields, 1)? as usize;
        let has_seed = number(fields, 1)? != 0;
        let seed = has_seed.then_some(number(fields, 8)?);
        let provenance = if version >= 2 { provenance(fields)? } else { Provenance::default() };
        let (layout, size) = match version {
            LATEST_VERSION => (number(fields, 1)? as u32, Size::from_golly(&string(fields)?)?),
            PLANE_VERSION | TREE_VERSION => (version, Size::PLANE),
            _ => (version, sides),
        };
        let rule = Rule::from_definition(&string(fields)?)?;
        let suits_layout = match layout {
            1 | 2 => !size.is_endless(),
            PLANE_VERSION => size.is_endless(),
            _ => layout == TREE_VERSION && size.is_plane(),
        };
        if bit_planes != rule.bit_planes() || size.rect() != sides.rect() || !suits_layout {
            return Err(damaged("damaged"));
        }
        let plain = |text: String| text.replace(|c: char| c.is_control() && c != '\t', " ");
        header.notes.name = Some(plain(string(fields)?)).filter(|name| !name.is_empty());
        while !fields.is_empty() {
            header.keep_comment(&format!(" {}", plain(string(fields)?)));
        }
        header.rule = Some(rule);
        header.size = Some(size);
        header.generation = generation;
        header.seed = seed;
        header.has_true_cells = !size.is_endless();
        header.placement = Placement::At(size.rect().x, size.rect().y);
        if layout == TREE_VERSION {
            header.placement = Placement::At(0, 0);
            self.list = Some(Vec::new());
        }
        Ok(Summary { size, rule, generation, seed, provenance })
    }

    /// Reads the header, and gets ready for the cells.
    fn start(&mut self, header: &mut Header) -> Result<Summary> {
        let summary = self.read_header(header)?;
        self.summary = Some(summary);
        if self.list.is_some() {
            let length = take(&mut self.input, 8)?;
            self.check(&[&length])?;
            self.left = number(&mut &length[..], 8)?;
            summary.rule.check_plane_memory("the snapshot", self.left.saturating_mul(16))?;
        }
        if summary.size.is_endless() {
            return Ok(summary);
        }
        self.left = row_bytes(summary.size, summary.rule) * u64::from(summary.size.height());
        // A GPU may have more memory than the host, but not four times as much.
        let holders = memory::PROCESS_COUNT.load(Ordering::Relaxed);
        if let Some(budget) = memory::shortfall(self.left / 4 / holders) {
            summary.size.check_budget(self.left, budget * holders)?;
        }
        Ok(summary)
    }

    fn read_chunk(&mut self) -> Result<()> {
        let wanted = self.left.min(CHUNK as u64) as usize;
        let start = take(&mut self.input, 5)?;
        let length = number(&mut &start[1..], 4)? as usize;
        let stored = take(&mut self.input, length.min(CHUNK))?;
        self.check(&[&start, &stored])?;
        self.left -= wanted as u64;
        let bytes = match start[0] {
            ZEROS => {
                self.zeros += wanted as u64;
                return Ok(());
            }
            STORED => stored,
            DEFLATED => take(&mut DeflateDecoder::new(&stored[..]), wanted)
                .map_err(|_| damaged("damaged"))?,
            _ => Vec::new(),
        };
        if bytes.len() != wanted {
            return Err(damaged("damaged"));
        }
        self.chunk = Cursor::new(bytes);
        Ok(())
    }

    /// Fills `rest`, which is all zeros, with the next bytes of cells.
    fn fill(&mut self, mut rest: &mut [u8]) -> Result<()> {
        while !rest.is_empty() {
            let zeros = self.zeros.min(rest.len() as u64);
            self.zeros -= zeros;
            let count = if zeros > 0 { zeros as usize } else { self.chunk.read(rest)? };
            if count == 0 {
                self.read_chunk()?;
            }
            rest = &mut rest[count..];
        }
        Ok(())
    }

    fn fill_cells(&mut self, cells: &mut Cells) -> Result<()> {
        self.fill(bytemuck::cast_slice_mut(cells.words_mut()))?;
        if cfg!(target_endian = "big") {
            cells.words_mut().iter_mut().for_each(|word| *word = u32::from_le(*word));
        }
        Ok(())
    }

    fn read_block(&mut self, rule: Rule) -> Result<Option<(u32, u32, Cells)>> {
        let place = take(&mut self.input, 16)?;
        self.check(&[&place])?;
        let fields = &mut &place[..];
        let (x, y) = (number(fields, 4)? as i32, number(fields, 4)? as i32);
        let (width, height) = (number(fields, 4)? as u32, number(fields, 4)? as u32);
        if (x, y, width, height) == (0, 0, 0, 0) {
            self.y = Size::PLANE.height();
            return Ok(None);
        }
        let rect = Rect::new(x.into(), y.into(), width.into(), height.into());
        let has_whole_words = x % 32 == 0 && width % 32 == 0;
        let is_within = Size::PLANE.rect().intersection(rect) == Some(rect);
        if !has_whole_words || !is_within || width > BLOCK.0 || height > BLOCK.1 {
            return Err(damaged("damaged"));
        }
        let mut cells = Cells::with_bit_planes(width, height, rule.bit_planes())?;
        self.left = 4 * cells.words().len() as u64;
        self.fill_cells(&mut cells)?;
        let (column, row) = Size::PLANE.locate(rect.x, rect.y);
        Ok(Some((column, row, cells)))
    }

    /// Adds the next chunk to the `list` of a tree, and makes the tree after the last.
    fn read_list(&mut self, mut list: Vec<u8>, rule: Rule) -> Result<()> {
        let start = list.len();
        list.resize(start + self.left.min(CHUNK as u64) as usize, 0);
        self.fill(&mut list[start..])?;
        if self.left > 0 {
            self.list = Some(list);
            return Ok(());
        }
        self.y = Size::PLANE.height();
        read_tree(&list, rule.bit_planes()).map(|tree| self.tree = Some(tree))
    }

    /// Reads the next rows, or the next block of the plane. Unless they are known to be empty,
    /// returns the column and the row of their top-left cell, and the cells.
    fn read_some(&mut self, summary: Summary) -> Result<Option<(u32, u32, Cells)>> {
        let Summary { size, rule, .. } = summary;
        if let Some(list) = self.list.take() {
            return self.read_list(list, rule).map(|()| None);
        } else if size.is_endless() {
            return self.read_block(rule);
        }
        let row = row_bytes(size, rule);
        let unused = |chunk: &Cursor<Vec<u8>>| chunk.get_ref().len() as u64 - chunk.position();
        while self.zeros < row && unused(&self.chunk) == 0 {
            self.read_chunk()?;
        }
        if self.zeros >= row {
            self.y += (self.zeros / row) as u32;
            self.zeros %= row;
            return Ok(None);
        }
        // A slab ends with the row in which its chunk does, so that the next may be passed over.
        let top = self.y;
        let height = (self.zeros + unused(&self.chunk)).div_ceil(row) as u32;
        let mut cells = Cells::with_bit_planes(size.width(), height, rule.bit_planes())?;
        self.fill_cells(&mut cells)?;
        let stride = cells.stride();
        let spare = !low_bits((size.width() - 1) % 32 + 1);
        if cells.words().chunks(stride).any(|line| line[stride - 1] & spare != 0) {
            return Err(damaged("damaged"));
        }
        self.y += height;
        Ok(Some((0, top, cells)))
    }
}

impl Reader for SnapshotReader {
    fn read_next(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        let summary = match self.summary {
            Some(summary) => summary,
            None => self.start(header)?,
        };
        if self.y == summary.size.height() {
            if !self.input.fill_buf()?.is_empty() {
                return Err(damaged("followed by other data"));
            }
            return Ok(false);
        }
        batch.slab = self.read_some(summary)?.map(|(x, y, cells)| (x.into(), y.into(), cells));
        Ok(true)
    }

    fn take_tree(&mut self) -> Option<Quadtree> {
        self.tree.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{Contents, Encoder, Notes, Strip, snapshot::SnapshotEncoder};

    /// The snapshot and the checksum of a torus with one live cell in each of some rows.
    fn snapshot(size: Size, rule: Rule, live: [(u32, u32); 2]) -> (Source, Checksum) {
        let (notes, provenance) = (Notes::default(), Provenance::default());
        let contents = Contents { size, rule, generation: 0, seed: None, notes, provenance };
        let mut bytes = Vec::new();
        let mut encoder = SnapshotEncoder::new(&contents, &mut bytes);
        let mut sum = WordSum::default();
        for (x, y) in live {
            let mut row = Cells::with_bit_planes(size.width(), 1, rule.bit_planes()).unwrap();
            row.set(x, 0, 1).unwrap();
            sum = sum.plus(WordSum::of(&row, 0, y));
            encoder.rows(&Strip { top: y, blocks: vec![(0, row)] }, &mut bytes).unwrap();
        }
        encoder.finish(&mut bytes).unwrap();
        (Source::bytes(bytes, None), sum.finish(size))
    }

    #[test]
    fn reading_makes_only_the_rows_of_chunks_that_have_cells() {
        // The rows of the last torus are longer than a chunk.
        for (size, rule) in
            [("30001x40000", "Life"), ("16384x30000", "/2/3"), ("9000000x99", "Life")]
        {
            let (size, rule): (Size, Rule) = (size.parse().unwrap(), rule.parse().unwrap());
            let (source, expected) =
                snapshot(size, rule, [(size.width() - 1, 1), size.locate(5, 7)]);

            let mut reader = SnapshotReader::new(source.open().unwrap().0);
            let mut header = Header::default();
            let mut batch = Batch::default();
            let mut rows = 0;
            while reader.read(&mut header, &mut batch).unwrap() {
                rows += batch.slab.take().map_or(0, |(_, _, cells)| u64::from(cells.height()));
            }
            let rows_in_a_chunk = CHUNK as u64 / row_bytes(size, rule) + 2;
            assert!((2..=2 * rows_in_a_chunk).contains(&rows), "{rows} rows of {size}");
            assert_eq!(checksum(&source).unwrap(), expected, "{size}");
        }
    }
}
