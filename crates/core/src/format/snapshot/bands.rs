//! Writes a snapshot of a torus whose rows are held in bands by several processes, each of which
//! compresses its own.
//!
//! A band becomes a series of pieces, each a method byte, a `u32` length and that many bytes. A
//! piece is either a finished chunk, or the plain bytes of a chunk that reaches into another band.

use std::io::{self, Write};

use super::{
    CHUNK, row_bytes,
    write::{SnapshotEncoder, stored_form},
};
use crate::{Cells, Result, Rule, Size, format::Contents};

/// This stands in place of a method to mark plain bytes.
const PLAIN: u8 = u8::MAX;

/// Turns the rows of one band into pieces.
pub struct BandEncoder {
    chunk: Vec<u8>,
    /// The bytes of the unfinished chunk that lie in earlier bands.
    before: usize,
}

fn put((method, bytes): (u8, Vec<u8>), out: &mut impl Write) -> io::Result<()> {
    out.write_all(&[method])?;
    out.write_all(&(bytes.len() as u32).to_le_bytes())?;
    out.write_all(&bytes)
}

impl BandEncoder {
    /// An encoder for the band that begins at `first_row` of a torus of `size`.
    pub fn new(size: Size, rule: Rule, first_row: u32) -> Self {
        let before = row_bytes(size, rule) * u64::from(first_row) % CHUNK as u64;
        Self { chunk: Vec::new(), before: before as usize }
    }

    /// Adds the next whole rows.
    pub fn add(&mut self, rows: &Cells, out: &mut impl Write) -> Result<()> {
        let mut words = rows.words();
        while !words.is_empty() {
            let room = CHUNK - self.before - self.chunk.len();
            let (now, later) = words.split_at(words.len().min(room / 4));
            self.chunk.extend(now.iter().flat_map(|word| word.to_le_bytes()));
            words = later;
            if self.before + self.chunk.len() == CHUNK {
                let chunk = std::mem::take(&mut self.chunk);
                put(if self.before == 0 { stored_form(chunk)? } else { (PLAIN, chunk) }, out)?;
                self.before = 0;
            }
        }
        Ok(())
    }

    pub fn finish(self, out: &mut impl Write) -> Result<()> {
        Ok(put((PLAIN, self.chunk), out)?)
    }
}

/// Writes the snapshot whose bands, from the top down, became `pieces`. It is byte for byte the
/// one that the whole torus gives.
pub fn join(
    contents: &Contents,
    mut pieces: impl io::BufRead,
    out: &mut (impl Write + ?Sized),
) -> Result<()> {
    let mut bytes = Vec::new();
    let mut encoder = SnapshotEncoder::new(contents, &mut bytes);
    while !pieces.fill_buf()?.is_empty() {
        let mut start = [0; 5];
        pieces.read_exact(&mut start)?;
        let [method, length @ ..] = start;
        let mut piece = vec![0; u32::from_le_bytes(length) as usize];
        pieces.read_exact(&mut piece)?;
        if method == PLAIN {
            let words: Vec<u32> =
                piece.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
            encoder.add_words(&words, &mut bytes)?;
        } else {
            encoder.writer.put_chunk((method, piece), &mut bytes);
        }
        out.write_all(&bytes)?;
        bytes.clear();
    }
    encoder.flush(&mut bytes)?;
    Ok(out.write_all(&bytes)?)
}
