//! Pictures in two symbols. Plaintext (`.cells`) is the one in `.` and `O`, with comments after `!`.

use std::io::Write;

use super::{
    Batch, Contents, Encoder, Header, Reader, Strip,
    comments::{END, TERALIFE_TAG},
    error_at, second_pattern,
    symbols::Symbols,
    text::{Text, is_wrapper_line},
};
use crate::{Rect, Result, Size, error::bail};

/// The whole characters at the start of `bytes`, up to a line end, and not too many at a time.
fn start_of_line(bytes: &[u8]) -> &str {
    let length = bytes.iter().take(1 << 14).take_while(|&&byte| byte != b'\n').count();
    bytes[..length].utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

/// Continues a row of a picture from (`x`, `y`). Returns whether it has passed the row's end.
pub(super) fn read_row(
    text: &mut Text,
    symbols: &mut Symbols,
    (x, y): (&mut i64, i64),
    batch: &mut Batch,
) -> Result<bool> {
    let mut read = 0;
    for symbol in start_of_line(text.lookahead(4)?).chars() {
        match symbols.is_alive(symbol) {
            Some(true) => batch.add_cell(*x, y, 1),
            Some(false) => {}
            None => break,
        }
        *x += 1;
        read += symbol.len_utf8();
    }
    text.skip(read);
    if read > 0 {
        return Ok(false);
    }
    let gap = text.skip_blanks()?;
    if matches!(text.peek()?, None | Some(b'\n')) {
        return text.take_line().map(|_| true);
    }
    let advice = symbols.advice();
    let why = match start_of_line(text.lookahead(4)?).chars().next() {
        None => "a symbol is not in UTF-8: save the file as UTF-8".to_owned(),
        Some(symbol) if gap > 0 && symbols.is_alive(symbol).is_some() => {
            format!("there is a space within a row: {advice}")
        }
        Some(symbol) => format!("{symbol:?} is not a cell: {advice}"),
    };
    Err(text.error(why))
}

/// Reads a comment of a picture or a table. A name after the rows belongs to a second pattern.
pub(super) fn read_comment(text: &mut Text, has_rows: bool, header: &mut Header) -> Result<()> {
    let (number, line) = (text.line, text.take_line()?);
    let comment = &line.trim_start()[1..];
    if has_rows && comment.trim_start().starts_with("Name:") {
        return Err(second_pattern(number));
    }
    header.read_comment(comment).map_err(|error| error.at_line(number))
}

/// Finds the line of the first row whose length, or whose indent, differs from that of the top row.
#[derive(Default)]
struct FirstMismatch {
    first: Option<i64>,
    line: Option<u64>,
}

impl FirstMismatch {
    fn add(&mut self, measure: i64, line: u64) {
        if *self.first.get_or_insert(measure) != measure {
            self.line.get_or_insert(line);
        }
    }
}

#[derive(Default)]
pub(super) struct PictureReader {
    text: Text,
    symbols: Symbols,
    /// The next column, or `None` between rows.
    x: Option<i64>,
    y: i64,
    indents: FirstMismatch,
    lengths: FirstMismatch,
    /// The number of rows so far that are not blank lines.
    written: i64,
    /// Whether one blank line has come between each two of those.
    is_double_spaced: bool,
}

impl PictureReader {
    pub fn new(text: Text, symbols: Symbols) -> Self {
        Self { text, symbols, is_double_spaced: true, ..Self::default() }
    }

    /// Skips a line that has no cells, or else starts its row. Returns whether there is more.
    fn start_line(&mut self, header: &mut Header) -> Result<bool> {
        let indent = self.text.skip_blanks()?;
        if self.text.peek()?.is_none() {
            return self.check_layout().map(|()| false);
        }
        let line = self.text.peek_line()?;
        if line.is_empty() || is_wrapper_line(line) {
            self.y += i64::from(line.is_empty() && self.written > 0);
            self.text.take_line()?;
        } else if self.symbols.is_comment(line) {
            read_comment(&mut self.text, self.written > 0, header)?;
        } else {
            self.indents.add(indent as i64, self.text.line);
            self.is_double_spaced &= self.y == 2 * self.written;
            self.written += 1;
            self.x = Some(0);
        }
        Ok(true)
    }

    /// Refuses a picture whose layout leaves it unclear which cells are meant.
    fn check_layout(&self) -> Result<()> {
        // The spaces before a whole rectangle of dead and live symbols cannot be cells.
        let is_rectangle = self.symbols.has_dead() && self.lengths.line.is_none();
        if let Some(line) = self.indents.line.filter(|_| !is_rectangle) {
            let why = "rows are indented unevenly: remove the spaces, or write . for each that is a dead cell";
            return Err(error_at(line, why));
        }
        if let Some(line) = self.lengths.line.filter(|_| self.symbols.is_binary()) {
            let why = "this row of 0 and 1 is not as long as the first: the text may be cut short, or start with its size";
            return Err(error_at(line, why));
        }
        if self.is_double_spaced && self.written >= 3 {
            bail!(
                Format,
                "every other line is blank: remove those lines, or write . on each that is a row"
            );
        }
        Ok(())
    }
}

impl Reader for PictureReader {
    fn pieces_per_batch(&self) -> usize {
        256
    }

    fn read_next(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        let Some(x) = &mut self.x else { return self.start_line(header) };
        let line = self.text.line;
        if read_row(&mut self.text, &mut self.symbols, (x, self.y), batch)? {
            self.lengths.add(*x, line);
            self.x = None;
            self.y += 1;
        } else if *x > Size::MAX_SIDE.into() {
            return Err(self.text.error("a row is longer than 2,000,000,000 cells"));
        }
        Ok(true)
    }
}

pub(super) struct PlaintextEncoder {
    /// The cell that the next symbol stands for.
    x: u32,
    y: u32,
}

impl PlaintextEncoder {
    pub fn new(contents: &Contents, rect: Rect, out: &mut Vec<u8>) -> Result<Self> {
        let name = contents.notes.name.as_deref().unwrap_or_default();
        writeln!(out, "{}", format!("!Name: {name}").trim_end())?;
        writeln!(out, "!{TERALIFE_TAG}Pos={},{} Gen={}", rect.x, rect.y, contents.generation)?;
        writeln!(out, "!{}", contents.rule_comment())?;
        for comment in contents.plain_comments() {
            // Reading drops one space after the mark.
            let gap = if comment.starts_with(' ') { " " } else { "" };
            writeln!(out, "!{gap}{comment}")?;
        }
        Ok(Self { x: 0, y: 0 })
    }

    fn end_row(&mut self, out: &mut Vec<u8>) {
        out.extend(if self.x == 0 { &b".\n"[..] } else { b"\n" });
        self.x = 0;
        self.y += 1;
    }
}

impl Encoder for PlaintextEncoder {
    fn rows(&mut self, strip: &Strip, out: &mut Vec<u8>) -> Result<()> {
        strip.visit_runs(|y, run, _| {
            while self.y < y {
                self.end_row(out);
            }
            out.resize(out.len() + (run.start - self.x) as usize, b'.');
            out.resize(out.len() + run.len(), b'O');
            self.x = run.end;
            Ok(())
        })
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        if self.x > 0 {
            self.end_row(out);
        }
        Ok(writeln!(out, "!{END}")?)
    }
}
