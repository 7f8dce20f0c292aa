//! Plaintext (`.cells`): a picture in `.` and `O`, with comments after `!`.

use std::io::Write;

use super::{
    Batch, Contents, Encoder, Header, Reader, Run,
    text::{Text, is_fence, shown},
};
use crate::{Cells, Result};

/// Reads on in a row of a picture from (`x`, `y`). Returns whether the row ended, and is passed.
pub(super) fn read_row(text: &mut Text, x: &mut i64, y: i64, batch: &mut Batch) -> Result<bool> {
    let ahead = text.ahead(1)?;
    let cells =
        &ahead[..ahead.iter().take(1 << 14).take_while(|byte| b".Oo*".contains(byte)).count()];
    for same in cells.chunk_by(|a, b| a == b) {
        batch.runs.extend((same[0] != b'.').then_some(Run {
            x: *x,
            y,
            length: same.len() as u32,
            state: 1,
        }));
        *x += same.len() as i64;
    }
    let count = cells.len();
    text.skip(count);
    if count > 0 {
        return Ok(false);
    }
    let gap = text.skip_blanks()?;
    match text.peek()? {
        None | Some(b'\n') => text.take_line().map(|_| true),
        Some(b'.' | b'O' | b'o' | b'*') if gap > 0 => {
            Err(text.fault("there is a space within a row: write . for a dead cell"))
        }
        Some(byte) => Err(text.fault(format!(
            "{} is not a cell: write . for dead, and O or * for alive",
            shown(byte)
        ))),
    }
}

pub(super) struct PlaintextReader {
    text: Text,
    /// The column, while within a row.
    x: Option<i64>,
    y: i64,
    indent: Option<usize>,
    /// The first row that is indented unlike the first of all.
    ragged: Option<u64>,
    /// Whether any cell is written as dead. If none is, spaces may be meant as dead cells.
    has_dots: bool,
}

impl PlaintextReader {
    pub fn new(text: Text) -> Self {
        Self { text, x: None, y: 0, indent: None, ragged: None, has_dots: false }
    }
}

impl Reader for PlaintextReader {
    fn read(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        for _ in 0..256 {
            if let Some(x) = &mut self.x {
                if read_row(&mut self.text, x, self.y, batch)? {
                    (self.x, self.y) = (None, self.y + 1);
                } else if batch.is_full() {
                    break;
                }
                continue;
            }
            let indent = self.text.skip_blanks()?;
            match (self.text.peek()?, self.ragged) {
                (None, Some(line)) if !self.has_dots => {
                    self.text.line = line;
                    return Err(self.text.fault("rows are indented unevenly: if the spaces are dead cells, write . for each"));
                }
                (None, _) => return Ok(false),
                (Some(b'!' | b'#'), _) => header.add_comment(&self.text.take_line()?[1..]),
                (Some(b'\n'), _) => self.x = Some(0),
                _ if is_fence(self.text.peek_line()?) => drop(self.text.take_line()?),
                _ => {
                    self.has_dots = self.has_dots || self.text.peek_line()?.contains(&b'.');
                    if *self.indent.get_or_insert(indent) != indent {
                        self.ragged.get_or_insert(self.text.line);
                    }
                    self.x = Some(0);
                }
            }
        }
        Ok(true)
    }
}

pub(super) struct PlaintextEncoder;

impl PlaintextEncoder {
    pub fn new(contents: &Contents, out: &mut Vec<u8>) -> Result<Self> {
        // Even with no name and no cells, the file must say what it is.
        if contents.notes.name.is_none() {
            writeln!(out, "!Name:")?;
        }
        // Reading drops one space after the mark.
        let gap = |line: &str| if line.starts_with(' ') { " " } else { "" };
        contents.notes.lines().try_for_each(|line| writeln!(out, "!{}{line}", gap(&line)))?;
        Ok(Self)
    }
}

impl Encoder for PlaintextEncoder {
    fn rows(&mut self, cells: &Cells, out: &mut Vec<u8>) -> Result<()> {
        for y in 0..cells.height() {
            let start = out.len();
            for (run, _) in cells.runs(y) {
                out.resize(start + run.start as usize, b'.');
                out.resize(start + run.end as usize, b'O');
            }
            out.extend(if out.len() == start { &b".\n"[..] } else { b"\n" });
        }
        Ok(())
    }

    fn finish(&mut self, _: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }
}
