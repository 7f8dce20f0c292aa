//! Reads *plain* RLE, which has only counts, cells of two states and the ends of rows and lines. Nearly all of a large
//! file is plain, so this is the fast path, and a long stretch of it is read on all cores.

use crate::{
    Size,
    format::{Batch, Run, Word},
    threads::Threads,
};

/// The text that one thread reads at a time, in bytes.
pub(super) const PIECE: usize = 1 << 18;

/// How far a reading has come.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Place {
    pub x: i64,
    pub y: i64,
    /// The count being read, which line ends and comments may split.
    pub count: Option<u32>,
}

/// The bytes that have been read, and the line ends among them.
#[derive(Clone, Copy, Default)]
pub(super) struct Taken {
    pub bytes: usize,
    pub lines: u64,
}

pub(super) fn is_plain(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'b' | b'.' | b'o' | b'$' | b'\n' | b' ')
}

/// What a byte is to [`short_runs`].
#[derive(Clone, Copy)]
struct Symbol {
    /// It ends the reading if this shares a bit with the `stops` of the symbol before it.
    kind: u8,
    stops: u8,
    /// Whether it is `b` or `o`, and whether it is `o`.
    is_cell: u8,
    is_alive: u8,
    /// The length of a run that comes next.
    count: u8,
}

const DIGIT: u8 = 1;
const OTHER: u8 = 2;
const DEAD: Symbol = Symbol { kind: 0, stops: OTHER, is_cell: 1, is_alive: 0, count: 1 };

static SYMBOLS: [Symbol; 256] = {
    let mut symbols = [Symbol { kind: OTHER, ..DEAD }; 256];
    symbols[b'b' as usize] = DEAD;
    symbols[b'o' as usize] = Symbol { is_alive: 1, ..DEAD };
    let mut count = 1;
    while count <= 9 {
        symbols[(b'0' + count) as usize] =
            Symbol { kind: DIGIT, stops: DIGIT | OTHER, is_cell: 0, is_alive: 0, count };
        count += 1;
    }
    symbols
};

/// Reads runs of up to nine dead or live cells from the start of `text`, until they fill a word. Returns the bytes that
/// it has read, the number of cells, and their bits.
///
/// Nearly all of a soup is such runs. A branch on each symbol would be guessed wrongly half of the time, so this has none.
#[inline]
fn short_runs(text: &[u8]) -> (usize, u32, u64) {
    let (mut read, mut cells, mut bits, mut last) = (0, 0, 0, &DEAD);
    while let Some(&byte) = text.get(read) {
        let symbol = &SYMBOLS[usize::from(byte)];
        if symbol.kind & last.stops != 0 || cells > 54 {
            break;
        }
        // A run is the difference of two powers of two.
        let end = cells + u32::from(last.count) * u32::from(symbol.is_cell);
        bits += (u64::from(symbol.is_alive) << end) - (u64::from(symbol.is_alive) << cells);
        (read, cells, last) = (read + 1, end, symbol);
    }
    (read - usize::from(last.kind == DIGIT), cells, bits)
}

impl Place {
    /// Reads `text` from here on into a `batch`, up to the first byte that is not plain.
    pub fn read(&mut self, text: &[u8], batch: &mut Batch) -> Taken {
        let (Self { mut x, mut y, mut count }, mut read, mut lines) = (*self, 0, 0);
        while let Some(&byte) = text.get(read) {
            if count.is_none()
                && let (bytes @ 1.., cells, bits) = short_runs(&text[read..])
            {
                batch.words.extend((bits != 0).then_some(Word { x, y, bits }));
                (x, read) = (x + i64::from(cells), read + bytes);
                continue;
            }
            let length = count.unwrap_or(1);
            match byte {
                b'0'..=b'9' if length < Size::MAX_SIDE / 10 => {
                    count = Some(count.unwrap_or(0) * 10 + u32::from(byte - b'0'))
                }
                _ if length == 0 => break,
                b'o' => {
                    batch.runs.push(Run { x, y, length, state: 1 });
                    (x, count) = (x + i64::from(length), None);
                }
                b'b' | b'.' => (x, count) = (x + i64::from(length), None),
                b'$' => (x, y, count) = (0, y + i64::from(length), None),
                b'\n' => lines += 1,
                b' ' => {}
                _ => break,
            }
            read += 1;
        }
        *self = Self { x, y, count };
        Taken { bytes: read, lines }
    }

    /// Does the same in pieces, each of which is read as if it began at (0, 0) and then moved to its place. It may leave
    /// some plain text at the end.
    pub fn read_on(&mut self, threads: &Threads, text: &[u8], batch: &mut Batch) -> Taken {
        let (mut pieces, mut rest) = (Vec::new(), text);
        // No count is left open at the end of a run.
        let ends_run = |byte: &u8| b"bo$".contains(byte);
        while let Some(last) = rest[..rest.len().min(PIECE)].iter().rposition(ends_run) {
            let count = self.count.filter(|_| pieces.is_empty());
            pieces.push((&rest[..=last], count));
            rest = &rest[last + 1..];
        }
        let read = |(text, count): (&[u8], _)| {
            let (mut end, mut cells) = (Self { count, ..Self::default() }, Batch::default());
            let taken = end.read(text, &mut cells);
            (taken, taken.bytes == text.len(), end, cells)
        };
        let mut all = Taken::default();
        for (taken, is_whole, end, cells) in threads.map_long(pieces, read) {
            let start = *self;
            let moved = |x: i64, y: i64| (x + if y == 0 { start.x } else { 0 }, start.y + y);
            batch.runs.extend(cells.runs.into_iter().map(|run| {
                let (x, y) = moved(run.x, run.y);
                Run { x, y, ..run }
            }));
            batch.words.extend(cells.words.into_iter().map(|word| {
                let (x, y) = moved(word.x, word.y);
                Word { x, y, ..word }
            }));
            let (x, y) = moved(end.x, end.y);
            *self = Self { x, y, ..end };
            all = Taken { bytes: all.bytes + taken.bytes, lines: all.lines + taken.lines };
            if !is_whole {
                break;
            }
        }
        all
    }
}
