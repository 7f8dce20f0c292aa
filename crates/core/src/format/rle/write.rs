//! Writes RLE that Golly reopens with the same cells in the same places.

use std::io::Write;

use crate::{
    Cells, Rect, Result, Rule,
    format::{Contents, Encoder, Strip},
};

const LONGEST_LINE: usize = 70;

pub(in crate::format) struct RleEncoder {
    two_states: bool,
    /// The rule file that follows the cells, as Golly 5 and LifeViewer read it.
    rule_file: Option<&'static str>,
    /// The cell that the next symbol stands for.
    x: u32,
    y: u32,
    /// The number of characters on the current line of text.
    column: usize,
}

impl RleEncoder {
    pub fn new(contents: &Contents, rect: Rect, out: &mut Vec<u8>) -> Result<Self> {
        writeln!(out, "#CXRLE Pos={},{} Gen={}", rect.x, rect.y, contents.generation)?;
        contents.notes.write_tagged(out)?;
        let rule = contents.rule_on_surface();
        writeln!(out, "x = {}, y = {}, rule = {rule}", rect.width, rect.height)?;
        Ok(Self { rule_file: contents.rule.file(), ..Self::headless(contents.rule) })
    }

    fn headless(rule: Rule) -> Self {
        Self { two_states: rule.states() == 2, rule_file: None, x: 0, y: 0, column: 0 }
    }

    #[inline]
    fn put(&mut self, count: u32, symbol: &[u8], out: &mut Vec<u8>) {
        let digits = if count == 1 { 0 } else { count.ilog10() as usize + 1 };
        if self.column + digits + symbol.len() > LONGEST_LINE {
            out.push(b'\n');
            self.column = 0;
        }
        match digits {
            0 => {}
            1 => out.push(b'0' + count as u8),
            _ => out.extend(
                (0..digits as u32).rev().map(|place| b'0' + (count / 10u32.pow(place) % 10) as u8),
            ),
        }
        symbol.iter().for_each(|&byte| out.push(byte));
        self.column += digits + symbol.len();
    }

    fn go_to_row(&mut self, y: u32, out: &mut Vec<u8>) {
        if y > self.y {
            self.put(y - self.y, b"$", out);
            (self.x, self.y) = (0, y);
        }
    }

    /// Writes a `line` of cells of two states, whose first is at (`left`, `y`). A soup is nearly all short runs, which
    /// this writes with no branch on their lengths.
    fn put_bits(&mut self, (left, y): (u32, u32), line: &[u32], out: &mut Vec<u8>) {
        let word_of =
            |pair: &[u32]| u64::from(pair[0]) | u64::from(pair.get(1).copied().unwrap_or(0)) << 32;
        // The text of one word's runs: at most a byte for each cell, and two for a run from the word before.
        let (mut text, mut before) = ([0; 128], 0);
        for (index, word) in (0..).zip(line.chunks(2).map(word_of).chain([0])) {
            // A run ends at each cell that differs from the one before it.
            let mut ends = word ^ (word << 1 | before);
            let mut symbol = if before == 1 { b'o' } else { b'b' };
            before = word >> 63;
            if ends == 0 {
                continue;
            }
            self.go_to_row(y, out);
            let (mut x, mut column, mut length) = (self.x, self.column, 0);
            while ends != 0 {
                let end = left + 64 * index + ends.trailing_zeros();
                let count = end - x;
                let bytes = 1 + usize::from(count > 1);
                if (1..=9).contains(&count) && column + bytes <= LONGEST_LINE {
                    text[length % 128] = b'0' + count as u8;
                    text[(length + bytes - 1) % 128] = symbol;
                    (length, column) = (length + bytes, column + bytes);
                } else if count > 0 {
                    out.extend_from_slice(&text[..length]);
                    self.column = column;
                    self.put(count, &[symbol], out);
                    (length, column) = (0, self.column);
                }
                (x, symbol, ends) = (end, symbol ^ b'o' ^ b'b', ends & (ends - 1));
            }
            out.extend_from_slice(&text[..length]);
            (self.x, self.column) = (x, column);
        }
    }
}

impl Encoder for RleEncoder {
    fn rows(&mut self, strip: &Strip, out: &mut Vec<u8>) -> Result<()> {
        if self.two_states && strip.blocks.iter().all(|block| block.1.bit_planes() == 1) {
            for y in strip.rows() {
                for (left, cells) in &strip.blocks {
                    self.put_bits((*left, y), cells.line(y - strip.top, 0), out);
                }
            }
            return Ok(());
        }
        strip.visit_runs(|y, run, state| {
            self.go_to_row(y, out);
            if run.start > self.x {
                self.put(run.start - self.x, if self.two_states { b"b" } else { b"." }, out);
            }
            let (length, letter) = (run.end - run.start, b'A' + (state - 1) % 24);
            match state {
                _ if self.two_states => self.put(length, b"o", out),
                ..=24 => self.put(length, &[letter], out),
                _ => self.put(length, &[b'o' + (state - 1) / 24, letter], out),
            }
            self.x = run.end;
            Ok(())
        })
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.put(1, b"!", out);
        out.push(b'\n');
        self.rule_file.map_or(Ok(()), |file| write!(out, "\n{file}"))?;
        Ok(())
    }
}

/// `cells` alone, with no place or torus, as people paste them into posts.
#[doc(hidden)]
pub fn fragment(cells: &Cells, rule: Rule) -> Result<String> {
    let (width, height, name) = (cells.width(), cells.height(), rule.as_golly_writes_it());
    let mut out = format!("x = {width}, y = {height}, rule = {name}\n").into_bytes();
    let mut encoder = RleEncoder::headless(rule);
    encoder.rows(&Strip { top: 0, blocks: vec![(0, cells.clone())] }, &mut out)?;
    encoder.finish(&mut out)?;
    Ok(String::from_utf8_lossy(&out).into_owned())
}
