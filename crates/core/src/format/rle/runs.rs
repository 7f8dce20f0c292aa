//! Spells rows of cells as runs, with no line ends. Each part of a strip can be spelt on a thread of its own.

use std::ops::Range;

use crate::format::Strip;

/// The runs of some rows, from the first cell that is not dead to the last.
#[derive(Default)]
pub(super) struct Runs {
    pub text: Vec<u8>,
    /// The row of the first run and that of the last, if there is one.
    pub rows: Option<[u32; 2]>,
    /// The column that the next run starts in.
    x: u32,
}

/// Writes one run.
pub(super) fn put(count: u32, symbol: &[u8], text: &mut Vec<u8>) {
    if count > 1 {
        let digit = |place: u32| b'0' + (count / 10u32.pow(place) % 10) as u8;
        text.extend((0..count.ilog10() + 1).rev().map(digit));
    }
    symbol.iter().for_each(|&byte| text.push(byte));
}

/// Whether a byte is the last of its run.
pub(super) fn ends_run(byte: &u8) -> bool {
    !matches!(byte, b'0'..=b'9' | b'p'..=b'y')
}

impl Runs {
    pub fn of(strip: &Strip, rows: Range<u32>, two_states: bool) -> Self {
        let mut runs = Self::default();
        for y in rows {
            for (left, cells) in &strip.blocks {
                if two_states && cells.bit_planes() == 1 {
                    runs.put_bits((*left, y), cells.line(y - strip.top, 0));
                    continue;
                }
                for (run, state) in cells.runs(y - strip.top) {
                    runs.put_run(y, left + run.start..left + run.end, state, two_states);
                }
            }
        }
        runs
    }

    fn go_to_row(&mut self, y: u32) {
        let [_, last] = self.rows.get_or_insert([y, y]);
        if y > *last {
            put(y - *last, b"$", &mut self.text);
            (self.x, *last) = (0, y);
        }
    }

    fn put_run(&mut self, y: u32, run: Range<u32>, state: u8, two_states: bool) {
        self.go_to_row(y);
        let text = &mut self.text;
        if run.start > self.x {
            put(run.start - self.x, if two_states { b"b" } else { b"." }, text);
        }
        let (length, letter) = (run.end - run.start, b'A' + (state - 1) % 24);
        match state {
            _ if two_states => put(length, b"o", text),
            ..=24 => put(length, &[letter], text),
            _ => put(length, &[b'o' + (state - 1) / 24, letter], text),
        }
        self.x = run.end;
    }

    /// Writes a `line` of cells of two states, whose first is at (`left`, `y`). A soup is nearly all short runs, which
    /// this writes with no branch on their lengths.
    fn put_bits(&mut self, (left, y): (u32, u32), line: &[u32]) {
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
            self.go_to_row(y);
            let (mut x, mut length) = (self.x, 0);
            while ends != 0 {
                let end = left + 64 * index + ends.trailing_zeros();
                let count = end - x;
                if (1..=9).contains(&count) {
                    text[length % 128] = b'0' + count as u8;
                    length += usize::from(count > 1);
                    text[length % 128] = symbol;
                    length += 1;
                } else if count > 0 {
                    self.text.extend_from_slice(&text[..std::mem::take(&mut length)]);
                    put(count, &[symbol], &mut self.text);
                }
                (x, symbol, ends) = (end, symbol ^ b'o' ^ b'b', ends & (ends - 1));
            }
            self.text.extend_from_slice(&text[..length]);
            self.x = x;
        }
    }
}
