//! Reads the cells of an RLE file.

use super::{
    header::{is_header, read_comment, read_header, split_comment},
    plain::{PIECE, Place, is_plain},
};
use crate::{
    Result, Size,
    format::{
        Batch, Header, Reader, Run, detect, second_pattern,
        text::{Text, describe_byte, is_blank, is_wrapper_line},
    },
    life::rule_file,
    threads::LazyThreads,
};

#[derive(Default)]
pub(in crate::format) struct RleReader {
    text: Text,
    /// The number of lines before the header. Those that are not comments are someone's prose.
    preamble: u64,
    has_comment: bool,
    has_cells: bool,
    place: Place,
    /// The length of the stretch of plain text that it is in.
    plain_bytes: usize,
    threads: LazyThreads,
    /// The width and height that the header gives, or zeros.
    declared_size: [u64; 2],
    /// It is `None` until the `!` has been read.
    comments_before_end: Option<usize>,
}

impl RleReader {
    pub fn new(text: Text, preamble: u64, threads: usize) -> Self {
        Self { text, preamble, threads: LazyThreads::new(threads), ..Self::default() }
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
        if self.place.count.is_some() {
            return Err(self.text.error("the cells end with a count: the file is cut short"));
        }
        if self.place.x == 0 || [self.place.x as u64, self.place.y as u64 + 1] != self.declared_size
        {
            return Err(self.text.error(
                "the pattern is cut short: if all of its cells are there, a final '!' makes it whole",
            ));
        }
        Ok(())
    }

    /// Reads some plain text, on all threads if there has been much of it.
    fn read_plain(&mut self, batch: &mut Batch) -> Result<()> {
        const MOST_ALONE: usize = 1 << 14;
        let before = self.place;
        let taken = if cfg!(not(target_arch = "wasm32"))
            && self.plain_bytes > 2 * PIECE
            && let threads = self.threads.get()?
            && threads.count() > 1
        {
            let wanted = PIECE * (2 * threads.count()).min(32);
            let ahead = self.text.lookahead(wanted)?;
            self.place.read_on(threads, &ahead[..ahead.len().min(wanted)], batch)
        } else {
            let ahead = self.text.lookahead(1)?;
            self.place.read(&ahead[..ahead.len().min(MOST_ALONE)], batch)
        };
        self.has_cells |= self.place != before;
        self.text.skip(taken.bytes);
        self.text.line += taken.lines;
        let goes_on = taken.bytes > 0 && self.text.peek()?.is_some_and(is_plain);
        self.plain_bytes = if goes_on { self.plain_bytes.saturating_add(taken.bytes) } else { 0 };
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
                let count = u64::from(self.place.count.unwrap_or(0)) * 10 + u64::from(byte - b'0');
                if count > Size::MAX_SIDE.into() {
                    return Err(self.text.error(
                        "a count is above 2,000,000,000, the longest side that a torus can have",
                    ));
                }
                (self.place.count, self.has_cells) = (Some(count as u32), true);
                (None, 1)
            }
            _ if self.place.count == Some(0) => return Err(self.text.error("a count is 0")),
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
            b'p'..=b'y' if next == b'\n' && !has_two_states => {
                return Err(self.text.error(
                    "the line ends between the two letters of a state: join it to the next",
                ));
            }
            _ => return Err(self.text.error(format!(
                "{} is not a cell: RLE has b for dead, o for alive, $ for a new row, and counts",
                describe_byte(byte)
            ))),
        };
        if let Some(state) = state {
            let state = u8::try_from(state)
                .map_err(|_| self.text.error("a state is above 255, which is yO"))?;
            let length = self.place.count.take().unwrap_or(1);
            batch.runs.push(Run { x: self.place.x, y: self.place.y, length, state });
            batch.note_state(state, line);
            (self.place.x, self.has_cells) = (self.place.x + i64::from(length), true);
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
        if self.place.x.max(self.place.y) > 1 << 40 {
            let why = "the pattern is far larger than any torus: a side is at most 2,000,000,000";
            return Err(self.text.error(why));
        }
        self.read_other(header, batch)
    }
}
