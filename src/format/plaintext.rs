//! Pictures in two symbols. Plaintext (`.cells`) is the one in `.` and `O`, with comments after `!`.

use std::io::Write;

use super::{
    Batch, Contents, Encoder, Header, Reader, Strip,
    symbols::Symbols,
    text::{Text, is_fence},
};
use crate::{Rect, Result, Rule, Size, error::bail};

/// The whole characters at the start of `bytes`, up to a line end, and not too many at a time.
fn start_of_line(bytes: &[u8]) -> &str {
    let length = bytes.iter().take(1 << 14).take_while(|&&byte| byte != b'\n').count();
    bytes[..length].utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

/// Reads on in a row of a picture from (`x`, `y`). Returns whether the row ended, and is passed.
pub(super) fn read_row(
    text: &mut Text,
    symbols: &mut Symbols,
    (x, y): (&mut i64, i64),
    batch: &mut Batch,
) -> Result<bool> {
    let mut read = 0;
    for symbol in start_of_line(text.ahead(4)?).chars() {
        match symbols.is_alive(symbol) {
            Some(true) => batch.add_cell(*x, y),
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
    let why = match start_of_line(text.ahead(4)?).chars().next() {
        None => "a symbol is not in UTF-8: save the file as UTF-8".to_owned(),
        Some(symbol) if gap > 0 && symbols.is_alive(symbol).is_some() => {
            format!("there is a space within a row: {advice}")
        }
        Some(symbol) => format!("{symbol:?} is not a cell: {advice}"),
    };
    Err(text.fault(why))
}

/// Takes a comment of a picture or a table. Returns whether it is the title of a second one.
pub(super) fn read_comment(text: &mut Text, has_rows: bool, header: &mut Header) -> Result<bool> {
    let line = text.take_line()?;
    let comment = &line.trim_start()[1..];
    let is_title = has_rows && comment.trim_start().starts_with("Name:");
    if !is_title {
        header.add_comment(comment);
        warn_of_rule(comment, header);
    }
    Ok(is_title)
}

/// These formats have no rule, and Golly heeds none in a comment.
fn warn_of_rule(comment: &str, header: &mut Header) {
    if let Some((key, value)) = comment.split_once([':', '='])
        && key.trim().eq_ignore_ascii_case("rule")
        && let Ok(rule) = value.trim().parse::<Rule>()
        && rule != header.overriding.unwrap_or_default()
    {
        header.warn("a comment names a rule, which is not heeded: choose it to run under it");
    }
}

pub(super) struct PictureReader {
    text: Text,
    symbols: Symbols,
    /// The column, while within a row.
    x: Option<i64>,
    y: i64,
    /// That of the first row, once there is one.
    indent: Option<usize>,
    /// The first row that is indented unlike the first of all.
    ragged: Option<u64>,
    /// The rows that are not blank lines: how many, and the `y` of the last.
    written: u64,
    last_y: i64,
    /// Whether one blank line has come between each two of those.
    is_double_spaced: bool,
}

impl PictureReader {
    pub fn new(text: Text, symbols: Symbols) -> Self {
        Self {
            text,
            symbols,
            x: None,
            y: 0,
            indent: None,
            ragged: None,
            written: 0,
            last_y: 0,
            is_double_spaced: true,
        }
    }

    /// Passes a line that is not a row, or else starts the row. Returns whether there is more.
    fn start_line(&mut self, header: &mut Header) -> Result<bool> {
        let indent = self.text.skip_blanks()?;
        if self.text.peek()?.is_none() {
            return Ok(false);
        }
        let line = self.text.peek_line()?;
        if line.is_empty() {
            self.x = Some(0);
        } else if is_fence(line) {
            self.text.take_line()?;
        } else if self.symbols.is_comment(line) {
            if read_comment(&mut self.text, self.indent.is_some(), header)? {
                return header.stop_at_second_pattern(&mut self.text);
            }
        } else {
            if *self.indent.get_or_insert(indent) != indent {
                self.ragged.get_or_insert(self.text.line);
            }
            self.is_double_spaced &= self.written == 0 || self.y == self.last_y + 2;
            self.written += 1;
            self.last_y = self.y;
            self.x = Some(0);
        }
        Ok(true)
    }

    /// Blank lines may come from pasting, and uneven indents may be meant as dead cells.
    fn check_spacing(&mut self, header: &mut Header) -> Result<()> {
        if self.is_double_spaced && self.written >= 3 {
            header.warn("every other line is blank, and is read as a row of dead cells");
        }
        let Some(line) = self.ragged else { return Ok(()) };
        if self.symbols.has_dead() {
            header.warn("rows are indented unevenly, and the spaces are not read as dead cells");
            return Ok(());
        }
        self.text.line = line;
        Err(self
            .text
            .fault("rows are indented unevenly: if the spaces are dead cells, write . for each"))
    }
}

impl Reader for PictureReader {
    fn read(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        for _ in 0..256 {
            let Some(x) = &mut self.x else {
                if self.start_line(header)? {
                    continue;
                }
                return self.check_spacing(header).map(|()| false);
            };
            if read_row(&mut self.text, &mut self.symbols, (x, self.y), batch)? {
                self.x = None;
                self.y += 1;
            } else if *x > Size::MAX_SIDE.into() {
                return Err(self.text.fault("a row is longer than 2,000,000,000 cells"));
            } else if batch.is_full() {
                break;
            }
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
        // A few gliders that are far apart would fill the disk with dots.
        let Rect { width, height, .. } = rect;
        if contents.size.is_plane() && (width * height > 1 << 32 || width.max(height) > 1 << 20) {
            bail!(
                Format,
                "the pattern spans {width}x{height} cells, too many for a .cells file: use .rle, .mc or .tlife"
            );
        }
        // Even with no name and no cells, the file must say what it is.
        if contents.notes.name.is_none() {
            writeln!(out, "!Name:")?;
        }
        // Reading drops one space after the mark.
        let gap = |line: &str| if line.starts_with(' ') { " " } else { "" };
        contents.notes.lines().try_for_each(|line| writeln!(out, "!{}{line}", gap(&line)))?;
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
        Ok(())
    }
}
