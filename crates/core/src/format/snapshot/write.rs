//! Writes snapshots, each in the earliest version that can hold it.

use std::io::Write;

use crc32fast::Hasher;
use flate2::{Compression, write::DeflateEncoder};

use super::{
    BLOCK, CHUNK, DEFLATED, LATEST_VERSION, MAGIC, PLANE_VERSION, Provenance, STORED, TREE_VERSION,
    ZEROS, row_bytes,
};
use crate::{
    Result, Size,
    format::{Contents, Encoder, Strip},
    life::Area,
};

pub(in crate::format) struct SnapshotEncoder {
    row_bytes: u64,
    /// The rows of the torus, and those that have been added.
    height: u32,
    added: u32,
    /// The start of the unfinished chunk.
    chunk: Vec<u8>,
    pub(super) writer: CrcWriter,
}

fn deflate(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(2));
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}

/// The best method for a chunk that is not all zeros, and what it stores.
fn compress(chunk: Vec<u8>) -> Result<(u8, Vec<u8>)> {
    // A fresh soup does not compress, and a sample shows that in a fraction of the time.
    let sample = &chunk[chunk.len() / 2..][..(chunk.len() / 2).min(1 << 14)];
    if chunk.len() == CHUNK && deflate(sample)?.len() > sample.len() / 10 * 9 {
        return Ok((STORED, chunk));
    }
    let deflated = deflate(&chunk)?;
    Ok(if deflated.len() < chunk.len() { (DEFLATED, deflated) } else { (STORED, chunk) })
}

/// The best method for any chunk, and what it stores.
pub(super) fn stored_form(chunk: Vec<u8>) -> Result<(u8, Vec<u8>)> {
    let is_zeros = chunk.iter().fold(0, |any, byte| any | byte) == 0;
    if is_zeros { Ok((ZEROS, Vec::new())) } else { compress(chunk) }
}

/// Writes the parts of a file, and after each a CRC of all the parts so far.
pub(in crate::format) struct CrcWriter(Hasher);

impl CrcWriter {
    /// Starts a file with its header. If it `is_tree`, a tree must follow.
    pub fn start(contents: &Contents, is_tree: bool, out: &mut Vec<u8>) -> Self {
        let provenance = contents.provenance;
        let layout: u32 = match provenance == Provenance::default() {
            _ if is_tree => TREE_VERSION,
            _ if contents.size.is_endless() => PLANE_VERSION,
            true => 1,
            false => 2,
        };
        let Contents { size, rule, .. } = *contents;
        let is_classic = (size.is_torus() || size.is_plane())
            && rule.details().is_none()
            && !rule.has_marks()
            && rule.is_deterministic();
        let version = if is_classic { layout } else { LATEST_VERSION };
        let mut fields = Vec::new();
        fields.extend(contents.size.width().to_le_bytes());
        fields.extend(contents.size.height().to_le_bytes());
        fields.extend(contents.generation.to_le_bytes());
        fields.push(contents.rule.bit_planes() as u8);
        fields.push(contents.seed.is_some().into());
        fields.extend(contents.seed.unwrap_or(0).to_le_bytes());
        if version >= 2 {
            let rows = provenance.rows.unwrap_or_default();
            fields.push(provenance.is_checkpoint.into());
            fields.push(provenance.rows.is_some().into());
            fields.extend(rows.count.to_le_bytes());
            fields.extend(rows.crc.to_le_bytes());
        }
        let mut texts = vec![rule.definition()];
        if version == LATEST_VERSION {
            fields.push(layout.max(2) as u8);
            texts.insert(0, size.as_golly_writes_it());
        }
        texts.push(contents.notes.name.clone().unwrap_or_default());
        for text in texts.iter().chain(&contents.notes.comments) {
            fields.extend((text.len() as u32).to_le_bytes());
            fields.extend(text.as_bytes());
        }
        let mut writer = Self(Hasher::new());
        let length = fields.len() as u32;
        writer.put(&[MAGIC, &version.to_le_bytes(), &length.to_le_bytes(), &fields], out);
        writer
    }

    /// Writes `parts`, and then the checksum of all parts so far.
    pub(super) fn put(&mut self, parts: &[&[u8]], out: &mut Vec<u8>) {
        for part in parts {
            self.0.update(part);
            out.extend(*part);
        }
        out.extend(self.0.clone().finalize().to_le_bytes());
    }

    pub fn put_chunk(&mut self, (method, bytes): (u8, Vec<u8>), out: &mut Vec<u8>) {
        self.put(&[&[method], &(bytes.len() as u32).to_le_bytes(), &bytes], out);
    }
}

impl SnapshotEncoder {
    pub fn new(contents: &Contents, out: &mut Vec<u8>) -> Self {
        Self {
            row_bytes: row_bytes(contents.size, contents.rule),
            height: contents.size.height(),
            added: 0,
            chunk: Vec::new(),
            writer: CrcWriter::start(contents, false, out),
        }
    }

    /// The bytes that the unfinished chunk lacks.
    fn room(&self) -> usize {
        CHUNK - self.chunk.len()
    }

    /// Writes the unfinished chunk, if it has been begun.
    pub(super) fn flush(&mut self, out: &mut Vec<u8>) -> Result<()> {
        if !self.chunk.is_empty() {
            self.writer.put_chunk(stored_form(std::mem::take(&mut self.chunk))?, out);
        }
        Ok(())
    }

    /// Adds empty rows, up to row `end`.
    fn add_zeros(&mut self, end: u32, out: &mut Vec<u8>) -> Result<()> {
        let mut bytes = self.row_bytes * u64::from(end - self.added);
        while bytes > 0 {
            let count = bytes.min(self.room() as u64) as usize;
            bytes -= count as u64;
            if count == CHUNK {
                // A whole chunk of zeros need not be made.
                self.writer.put_chunk((ZEROS, Vec::new()), out);
            } else {
                self.chunk.resize(self.chunk.len() + count, 0);
            }
            if self.room() == 0 {
                self.flush(out)?;
            }
        }
        Ok(())
    }

    pub(super) fn add_words(&mut self, mut words: &[u32], out: &mut Vec<u8>) -> Result<()> {
        while !words.is_empty() {
            let count = words.len().min(self.room() / 4);
            self.chunk.extend(words[..count].iter().flat_map(|word| word.to_le_bytes()));
            words = &words[count..];
            if self.room() == 0 {
                self.flush(out)?;
            }
        }
        Ok(())
    }
}

impl Encoder for SnapshotEncoder {
    fn rows(&mut self, strip: &Strip, out: &mut Vec<u8>) -> Result<()> {
        self.add_zeros(strip.top, out)?;
        self.added = strip.rows().end;
        strip.blocks.iter().try_for_each(|(_, cells)| self.add_words(cells.words(), out))
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.add_zeros(self.height, out)?;
        self.flush(out)
    }
}

/// Writes the plane, as the blocks that have cells.
pub(in crate::format) struct BlockEncoder(pub CrcWriter);

impl Encoder for BlockEncoder {
    /// Each block of `strip` starts and ends with a word, and has no more rows than a tile.
    fn rows(&mut self, strip: &Strip, out: &mut Vec<u8>) -> Result<()> {
        for (left, cells) in &strip.blocks {
            for x in (0..cells.width()).step_by(BLOCK.0 as usize) {
                let width = BLOCK.0.min(cells.width() - x);
                let part = cells.crop(Area { x, width, ..cells.area() })?;
                let Some(used) = part.bounds() else { continue };
                let first = used.x - used.x % 32;
                let width = used.columns().end.next_multiple_of(32) - first;
                let block = Area { x: first, width, ..used };
                let bytes: Vec<u8> =
                    part.crop(block)?.words().iter().flat_map(|word| word.to_le_bytes()).collect();
                let corner = [left + x + block.x, strip.top + block.y];
                let [x, y] = corner.map(|at| at.wrapping_sub(Size::MAX_SIDE / 2));
                let place = [x, y, block.width, block.height].map(u32::to_le_bytes);
                self.0.put(&[place.as_flattened()], out);
                // Starting a compressor takes long, and would save little on a glider.
                let chunk = if bytes.len() <= 64 { (STORED, bytes) } else { compress(bytes)? };
                self.0.put_chunk(chunk, out);
            }
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.0.put(&[&[0; 16]], out);
        Ok(())
    }
}
