//! Reads the cells of an RLE file.

use super::header::{is_header, read_comment, read_header, split_comment};
use crate::{
    Result, Size,
    format::{
        Batch, Header, Reader, Run, Word, detect, second_pattern,
        text::{Text, describe_byte, is_blank, is_wrapper_line},
    },
    life::rule_file,
};

#[derive(Default)]
pub(in crate::format) struct RleReader {
    text: Text,
    /// The number of lines before the header. Those that are not comments are someone's prose.
    preamble: u64,
    has_comment: bool,
    has_cells: bool,
    x: i64,
    y: i64,
    /// The count being read, which line ends and comments may split.
    count: Option<u32>,
    /// The width and height that the header gives, or zeros.
    declared_size: [u64; 2],
    /// It is `None` until the `!` has been read.
    comments_before_end: Option<usize>,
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

impl RleReader {
    pub fn new(text: Text, preamble: u64) -> Self {
        Self { text, preamble, ..Self::default() }
    }

    /// Reads a line before the header that is not a `#` comment.
    fn read_prose(&mut self, header: &mut Header) -> Result<()> {
        let (number, prose) = (self.text.line, self.text.take_line()?);
        if detect::looks_like_pattern(&prose) {
            return Err(second_pattern(number));
        }
        if !prose.trim().is_empty() && !is_wrapper_line(prose.as_bytes()) {
            header.keep_comment(prose.trim_start_matches(['!', '>']));
        }
        Ok(())
    }

    /// Reads a line after the `!`. All that stands there is a comment, even another pattern, up to a
    /// rule file. Returns whether there is more.
    fn read_trailer(&mut self, own_comments: usize, header: &mut Header) -> Result<bool> {
        self.text.skip_blanks()?;
        let line = self.text.take_line()?;
        if line.starts_with(rule_file::MARK) {
            let mut file = line;
            while self.text.peek()?.is_some() && file.len() <= rule_file::MOST_BYTES {
                file.extend(["\n", &self.text.take_line()?]);
            }
            header.set_embedded_rule(&file);
            return self.text.drain().map(|()| false);
        }
        if detect::looks_like_pattern(&line) {
            // The comments since the `!` belong to this other pattern.
            header.notes.comments.truncate(own_comments);
            header.warn("RLE ends at its '!': the pattern that follows is a comment, as in Golly");
            return self.text.drain().map(|()| false);
        }
        if line.starts_with('#') {
            header.keep_comment(split_comment(&line).1);
        }
        Ok(self.text.peek()?.is_some())
    }

    /// Checks a text that ends with no `!`. It is whole only if it ends at its header's last cell.
    fn check_unclosed_end(&self) -> Result<()> {
        if self.count.is_some() {
            return Err(self.text.error("the cells end with a count: the file is cut short"));
        }
        if self.x == 0 || [self.x as u64, self.y as u64 + 1] != self.declared_size {
            return Err(self.text.error(
                "the pattern is cut short: if all of its cells are there, a final '!' makes it whole",
            ));
        }
        Ok(())
    }

    /// The fast path. It reads counts and two-state cells, and stops at anything else.
    fn read_plain(&mut self, batch: &mut Batch) -> Result<()> {
        let (mut x, mut y, mut count, mut lines) = (self.x, self.y, self.count, 0);
        let ahead = self.text.lookahead(1)?;
        let (ahead, mut read) = (&ahead[..ahead.len().min(1 << 14)], 0);
        while let Some(&byte) = ahead.get(read) {
            if count.is_none()
                && let (bytes @ 1.., cells, bits) = short_runs(&ahead[read..])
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
        self.has_cells |= (x, y, count) != (self.x, self.y, self.count);
        (self.x, self.y, self.count) = (x, y, count);
        self.text.skip(read);
        self.text.line += lines;
        Ok(())
    }

    /// Reads whatever `read_plain` stops at. Returns whether there is more.
    fn read_other(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        let line = self.text.line;
        let (byte, next) = match *self.text.lookahead(2)? {
            [] => return self.check_unclosed_end().map(|()| false),
            [byte] => (byte, 0),
            [byte, next, ..] => (byte, next),
        };
        let is_state_letter = (b'A'..=b'X').contains(&next);
        // Until the end, a comment may still name a rule of many states.
        let rule = header.rule.filter(|rule| rule.file().is_none()).or(header.overriding);
        let has_two_states = rule.map_or(!is_state_letter, |rule| rule.states() == 2);
        let (state, length) = match byte {
            b'!' => {
                self.comments_before_end = Some(header.notes.comments.len());
                (None, 1)
            }
            b'#' => {
                let comment = self.text.take_line()?;
                let is_first = !self.has_comment && !self.has_cells;
                self.has_comment |= !comment.starts_with("#CXRLE");
                read_comment(&comment, line, is_first, header)
                    .map_err(|error| error.at_line(line))?;
                return Ok(true);
            }
            b'x' | b'X' | b'y' | b'Y' | b'r' | b'R' | b'['
                if is_header(self.text.lookahead(64)?) =>
            {
                if self.has_cells {
                    return Err(self.text.error("a header follows cells that have no closing '!': give one pattern at a time"));
                }
                let (length, sides) = read_header(self.text.peek_line()?, line, header)
                    .map_err(|error| error.at_line(line))?;
                if sides != [0, 0] {
                    self.declared_size = sides;
                }
                (None, length)
            }
            b'`' | b'[' | b'C'
                if (byte != b'C' || self.text.lookahead(4)?.starts_with(b"Code"))
                    && is_wrapper_line(self.text.peek_line()?) =>
            {
                return self.text.take_line().map(|_| true);
            }
            b'0'..=b'9' => {
                let count = u64::from(self.count.unwrap_or(0)) * 10 + u64::from(byte - b'0');
                if count > Size::MAX_SIDE.into() {
                    return Err(self.text.error(
                        "a count is above 2,000,000,000, the longest side that a torus can have",
                    ));
                }
                (self.count, self.has_cells) = (Some(count as u32), true);
                (None, 1)
            }
            _ if self.count == Some(0) => return Err(self.text.error("a count is 0")),
            b'b' | b'.' | b'o' | b'$' | b'\n' | b' ' => return Ok(true),
            // These come from a quoted e-mail, or from Markdown's or a shell's escapes.
            b'>' => (None, 1),
            b'\\' if matches!(next, b'$' | b'!') => (None, 1),
            _ if is_blank(byte) => (None, 1),
            b'x' | b'y' | b'z' if has_two_states => (Some(1), 1),
            b'A'..=b'X' => (Some(u32::from(byte - b'@')), 1),
            b'p'..=b'y' if is_state_letter => {
                (Some(24 * u32::from(byte - b'o') + u32::from(next - b'@')), 2)
            }
            _ => return Err(self.text.error(format!(
                "{} is not a cell: RLE has b for dead, o for alive, $ for a new row, and counts",
                describe_byte(byte)
            ))),
        };
        if let Some(state) = state {
            let state = u8::try_from(state)
                .map_err(|_| self.text.error("a state is above 255, which is yO"))?;
            let length = self.count.take().unwrap_or(1);
            batch.runs.push(Run { x: self.x, y: self.y, length, state });
            batch.note_state(state, line);
            (self.x, self.has_cells) = (self.x + i64::from(length), true);
        }
        self.text.skip(length);
        Ok(true)
    }
}

impl Reader for RleReader {
    fn read_next(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        if let Some(own_comments) = self.comments_before_end {
            return self.read_trailer(own_comments, header);
        }
        if self.text.line <= self.preamble {
            self.text.skip_blanks()?;
            if self.text.peek()? != Some(b'#') {
                return self.read_prose(header).map(|()| true);
            }
        } else {
            self.read_plain(batch)?;
        }
        if self.x.max(self.y) > 1 << 40 {
            let why = "the pattern is far larger than any torus: a side is at most 2,000,000,000";
            return Err(self.text.error(why));
        }
        self.read_other(header, batch)
    }
}
