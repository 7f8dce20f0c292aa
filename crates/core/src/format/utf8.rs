//! Reads text as UTF-8, whichever byte-order mark it starts with. The usual crate for this would add
//! its tables for Asian encodings, of 100 kB, to the page's download.

use std::{
    collections::VecDeque,
    io::{self, Cursor, Read},
};

use super::source::Bytes;

/// So many bytes of UTF-16 are decoded at a time.
const CHUNK: usize = 4096;

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    /// The function reads one unit in the text's byte order.
    Utf16(fn([u8; 2]) -> u16),
}

pub(super) struct Utf8Reader {
    input: Bytes,
    /// This is found by the first read.
    encoding: Option<Encoding>,
    /// The first half of a surrogate pair, if the last chunk ended with one.
    first_half: Option<u16>,
    decoded: VecDeque<u8>,
}

impl Utf8Reader {
    pub fn new(input: Bytes) -> Self {
        Self { input, encoding: None, first_half: None, decoded: VecDeque::new() }
    }

    fn take_mark(&mut self) -> io::Result<Encoding> {
        let mut start = Vec::new();
        self.input.by_ref().take(3).read_to_end(&mut start)?;
        let (encoding, mark_length) = match start[..] {
            [0xEF, 0xBB, 0xBF] => (Encoding::Utf8, 3),
            [0xFF, 0xFE, ..] => (Encoding::Utf16(u16::from_le_bytes), 2),
            [0xFE, 0xFF, ..] => (Encoding::Utf16(u16::from_be_bytes), 2),
            _ => (Encoding::Utf8, 0),
        };
        let rest = std::mem::replace(&mut self.input, Box::new(io::empty()));
        self.input = Box::new(Cursor::new(start.split_off(mark_length)).chain(rest));
        self.encoding = Some(encoding);
        Ok(encoding)
    }

    fn decode_chunk(&mut self, unit: fn([u8; 2]) -> u16) -> io::Result<()> {
        let mut bytes = Vec::with_capacity(CHUNK);
        let has_more = self.input.by_ref().take(CHUNK as u64).read_to_end(&mut bytes)? == CHUNK;
        let (pairs, odd_byte) = bytes.as_chunks();
        let mut units = Vec::from_iter(self.first_half);
        units.extend(pairs.iter().copied().map(unit));
        units.extend(odd_byte.iter().map(|_| char::REPLACEMENT_CHARACTER as u16));
        self.first_half = units.pop_if(|last| has_more && (0xD800..0xDC00).contains(last));
        self.decoded = String::from_utf16_lossy(&units).into_bytes().into();
        Ok(())
    }
}

impl Read for Utf8Reader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let encoding = self.encoding.map_or_else(|| self.take_mark(), Ok)?;
        let Encoding::Utf16(unit) = encoding else { return self.input.read(out) };
        if self.decoded.is_empty() {
            self.decode_chunk(unit)?;
        }
        self.decoded.read(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: Vec<u8>) -> String {
        io::read_to_string(Utf8Reader::new(Box::new(Cursor::new(bytes)))).unwrap()
    }

    #[test]
    fn a_mark_is_dropped_and_no_character_is_lost_between_chunks() {
        // Each of these characters is a surrogate pair, and the "é" puts one across every boundary.
        let long = format!("é{}", "𝄞".repeat(CHUNK));
        for text in ["", "o", "3o!", &long] {
            let marked = format!("\u{FEFF}{text}");
            assert_eq!(read(text.into()), text);
            assert_eq!(read(marked.clone().into()), text);
            for unit in [u16::to_le_bytes, u16::to_be_bytes] {
                assert_eq!(read(marked.encode_utf16().flat_map(unit).collect()), text);
            }
        }
    }

    #[test]
    fn utf16_that_is_cut_short_ends_in_a_replacement_character() {
        assert_eq!(read(vec![0xFF, 0xFE, b'o', 0, b'b']), "o\u{FFFD}");
        assert_eq!(read(vec![0xFF, 0xFE, b'o', 0, 0x34, 0xD8]), "o\u{FFFD}");
    }
}
