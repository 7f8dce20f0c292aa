//! Writes snapshots, each in the earliest version that can hold it.

use std::io::Write;

use crc32fast::Hasher;
use flate2::{Compression, write::DeflateEncoder};

use super::{CHUNK, DEFLATED, MAGIC, Provenance, STORED, ZEROS, row_bytes};
use crate::{
    Result,
    format::{Contents, Encoder, Strip},
};

pub(in crate::format) struct SnapshotEncoder {
    row_bytes: u64,
    /// The rows of the torus, and those that have been added.
    height: u32,
    added: u32,
    /// The start of the unfinished chunk.
    chunk: Vec<u8>,
    /// Zero bytes that follow it. They are only counted, as the whole chunk may be zeros.
    zeros: usize,
    crc: Hasher,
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

impl SnapshotEncoder {
    pub fn new(contents: &Contents, out: &mut Vec<u8>) -> Self {
        let provenance = contents.provenance;
        let version: u32 = if provenance == Provenance::default() { 1 } else { 2 };
        let mut fields = Vec::new();
        fields.extend(contents.size.width().to_le_bytes());
        fields.extend(contents.size.height().to_le_bytes());
        fields.extend(contents.generation.to_le_bytes());
        fields.push(contents.rule.planes() as u8);
        fields.push(contents.seed.is_some().into());
        fields.extend(contents.seed.unwrap_or(0).to_le_bytes());
        if version >= 2 {
            let rows = provenance.rows.unwrap_or_default();
            fields.push(provenance.is_checkpoint.into());
            fields.push(provenance.rows.is_some().into());
            fields.extend(rows.count.to_le_bytes());
            fields.extend(rows.crc.to_le_bytes());
        }
        let rule = contents.rule.to_string();
        let name = contents.notes.name.clone().unwrap_or_default();
        for text in [&rule, &name].into_iter().chain(&contents.notes.comments) {
            fields.extend((text.len() as u32).to_le_bytes());
            fields.extend(text.as_bytes());
        }
        let row_bytes = row_bytes(contents.size, contents.rule);
        let mut encoder = Self {
            row_bytes,
            height: contents.size.height(),
            added: 0,
            chunk: Vec::new(),
            zeros: 0,
            crc: Hasher::new(),
        };
        let length = fields.len() as u32;
        encoder.put(&[MAGIC, &version.to_le_bytes(), &length.to_le_bytes(), &fields], out);
        encoder
    }

    /// Writes `parts`, and then the checksum of all parts so far.
    fn put(&mut self, parts: &[&[u8]], out: &mut Vec<u8>) {
        for part in parts {
            self.crc.update(part);
            out.extend(*part);
        }
        out.extend(self.crc.clone().finalize().to_le_bytes());
    }

    /// The bytes that the unfinished chunk lacks.
    fn room(&self) -> usize {
        CHUNK - self.chunk.len() - self.zeros
    }

    fn flush(&mut self, out: &mut Vec<u8>) -> Result<()> {
        let mut chunk = std::mem::take(&mut self.chunk);
        let zeros = std::mem::take(&mut self.zeros);
        let (method, bytes) = if chunk.iter().fold(0, |any, byte| any | byte) == 0 {
            (ZEROS, Vec::new())
        } else {
            chunk.resize(chunk.len() + zeros, 0);
            compress(chunk)?
        };
        self.put(&[&[method], &(bytes.len() as u32).to_le_bytes(), &bytes], out);
        Ok(())
    }

    /// Adds empty rows, up to row `end`.
    fn add_zeros(&mut self, end: u32, out: &mut Vec<u8>) -> Result<()> {
        let mut bytes = self.row_bytes * u64::from(end - self.added);
        while bytes > 0 {
            let count = bytes.min(self.room() as u64);
            self.zeros += count as usize;
            bytes -= count;
            if self.room() == 0 {
                self.flush(out)?;
            }
        }
        Ok(())
    }

    fn add_words(&mut self, mut words: &[u32], out: &mut Vec<u8>) -> Result<()> {
        self.chunk.resize(self.chunk.len() + self.zeros, 0);
        self.zeros = 0;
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
        if self.room() == CHUNK { Ok(()) } else { self.flush(out) }
    }
}
