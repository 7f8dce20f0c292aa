//! Text as people save it, made regular: every line end becomes `\n`, and no-break and zero-width
//! spaces become spaces. It is UTF-8, or UTF-16 if it starts with a byte-order mark.

use std::io::Read;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::{error_at, source::Bytes};
use crate::{Error, ErrorKind, Result};

/// The part of a comment or header line that is looked at. Rows of cells may be any length.
pub(super) const LONGEST_LINE: usize = 1 << 16;
const CHUNK: usize = 1 << 16;

pub(super) struct Text {
    input: DecodeReaderBytes<Bytes, Vec<u8>>,
    /// Bytes that may be the start of something that the next chunk completes.
    held: Vec<u8>,
    buffer: Vec<u8>,
    at: usize,
    ended: bool,
    /// The line of the next byte.
    pub line: u64,
}

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | 0x0B | 0x0C | 0x1A | 0xA0)
}

/// Names a byte in a message.
pub(super) fn describe_byte(byte: u8) -> String {
    if byte.is_ascii_graphic() {
        format!("'{}'", char::from(byte))
    } else {
        format!("the byte {byte:#04x}")
    }
}

/// The start of some text, in quotes, for a message.
pub(super) fn quoted(text: &str) -> String {
    format!("{:?}", text.trim().chars().take(40).collect::<String>())
}

impl Default for Text {
    fn default() -> Self {
        Self::new(Box::new(std::io::empty()))
    }
}

impl Text {
    pub fn new(input: Bytes) -> Self {
        let input =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        Self { input, held: Vec::new(), buffer: Vec::new(), at: 0, ended: false, line: 1 }
    }

    fn refill(&mut self) -> Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.at));
        let mut chunk = Vec::with_capacity(CHUNK);
        self.ended = self.input.by_ref().take(CHUNK as u64).read_to_end(&mut chunk)? < CHUNK;
        if self.held.is_empty() && chunk.is_ascii() && !chunk.contains(&b'\r') {
            self.buffer.extend(chunk);
            return Ok(());
        }
        let chunk = [std::mem::take(&mut self.held), chunk].concat();
        let mut rest = &chunk[..];
        while rest.len() > if self.ended { 0 } else { 2 } {
            let (byte, length) = match rest {
                [b'\r', b'\r', b'\n', ..] => (b'\n', 3),
                [b'\r', b'\n', ..] => (b'\n', 2),
                [b'\r', ..] => (b'\n', 1),
                [0xEF, 0xBB, 0xBF, ..] | [0xE2, 0x80, 0x8B, ..] => (b' ', 3),
                [0xC2, 0xA0, ..] => (b' ', 2),
                _ => (rest[0], 1),
            };
            self.buffer.push(byte);
            rest = &rest[length..];
        }
        self.held = rest.to_vec();
        Ok(())
    }

    /// The buffered bytes that come next. There are at least `wanted`, unless the text ends first.
    #[inline]
    pub fn lookahead(&mut self, wanted: usize) -> Result<&[u8]> {
        while self.buffer.len() - self.at < wanted && !self.ended {
            self.refill()?;
        }
        Ok(&self.buffer[self.at..])
    }

    /// Skips some bytes. The caller counts the line ends among them.
    #[inline]
    pub fn skip(&mut self, count: usize) {
        self.at += count;
    }

    #[inline]
    pub fn peek(&mut self) -> Result<Option<u8>> {
        Ok(self.lookahead(1)?.first().copied())
    }

    /// Skips spaces and tabs, and returns how many there were.
    pub fn skip_blanks(&mut self) -> Result<usize> {
        let mut count = 0usize;
        while self.peek()?.is_some_and(is_blank) {
            (self.at, count) = (self.at + 1, count.saturating_add(1));
        }
        Ok(count)
    }

    /// The rest of this line, or the start of it if it is very long.
    pub fn peek_line(&mut self) -> Result<&[u8]> {
        let ahead = self.lookahead(LONGEST_LINE)?;
        let ahead = &ahead[..ahead.len().min(LONGEST_LINE)];
        Ok(ahead.split(|&byte| byte == b'\n').next().unwrap_or_default())
    }

    /// Like [`Self::peek_line`], and moves to the next line.
    pub fn take_line(&mut self) -> Result<String> {
        let line = String::from_utf8_lossy(self.peek_line()?).into_owned();
        loop {
            let ahead = self.lookahead(1)?;
            let (end, length) = (ahead.iter().position(|&byte| byte == b'\n'), ahead.len());
            self.at += end.map_or(length, |end| end + 1);
            if end.is_some() || length == 0 {
                self.line += 1;
                let is_odd = |c: char| c.is_control() && c != '\t';
                return Ok(if line.contains(is_odd) { line.replace(is_odd, " ") } else { line });
            }
        }
    }

    /// Reads to the end, so that a gzip stream's checksum is checked.
    pub fn drain(&mut self) -> Result<()> {
        std::io::copy(&mut self.input, &mut std::io::sink())?;
        Ok(())
    }

    pub fn error(&self, why: impl Into<String>) -> Error {
        error_at(self.line, why)
    }
}

/// Whether a line only wraps a pattern: a forum's or Markdown's code fence, or the line with which
/// a spreadsheet announces its separator.
pub(super) fn is_wrapper_line(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    line.starts_with(b"```")
        || line.starts_with(b"sep=") && line.len() <= "sep=;".len()
        || ["[code]", "[/code]", "code: select all"]
            .iter()
            .any(|fence| line.eq_ignore_ascii_case(fence.as_bytes()))
}

/// Whether `line` starts with `prefix`, in any case.
pub(super) fn starts_with(line: &str, prefix: &str) -> bool {
    line.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

/// Parses exactly two integers, which spaces, a comma or a semicolon separate.
pub(super) fn two_integers(text: &str) -> Option<(i64, i64)> {
    const FARTHEST: i64 = 1 << 61;
    let parts = text.split([' ', '\t', ',', ';']).filter(|part| !part.is_empty());
    let mut numbers = parts
        .map(|part| part.parse().ok().filter(|number| (-FARTHEST..=FARTHEST).contains(number)));
    let pair = (numbers.next()??, numbers.next()??);
    numbers.next().is_none().then_some(pair)
}

#[doc(hidden)]
pub fn generation(text: &str) -> Result<u64> {
    let why = |_| {
        Error::new(ErrorKind::Format, format!("{text:?} is not a generation from 0 to 2^64 - 1"))
    };
    text.trim().replace(',', "").parse().map_err(why)
}
