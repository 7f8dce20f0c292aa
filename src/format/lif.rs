//! Life 1.05 (blocks of `.` and `*`) and Life 1.06 (a cell's coordinates on each line).

use std::io::Write;

use super::{
    Batch, Contents, Encoder, Header, Placement, Reader, Run, Strip,
    plaintext::read_row,
    symbols::Symbols,
    text::{Text, is_fence, quoted, starts_with, two_integers},
};
use crate::{Rect, Result, error::bail};

pub(super) const MARK: &str = "#Life 1.0";

pub(super) struct LifReader {
    text: Text,
    /// The left edge of the block, and the row that comes next in it.
    left: i64,
    y: i64,
    /// The column, while within a row of a block.
    x: Option<i64>,
    has_cells: bool,
}

impl LifReader {
    pub fn new(text: Text) -> Self {
        Self { text, left: 0, y: 0, x: None, has_cells: false }
    }

    fn read_line(&mut self, line: &str, header: &mut Header, batch: &mut Batch) -> Result<()> {
        let position = |text: &str| match two_integers(text) {
            Some(position) => Ok(position),
            None => {
                bail!(
                    Format,
                    "{} is not a position: write two whole numbers, x and y",
                    quoted(text)
                )
            }
        };
        match line.split_at_checked(2).unwrap_or((line, "")) {
            _ if line.trim().is_empty() || is_fence(line.as_bytes()) || starts_with(line, MARK) => {
            }
            ("#P", text) if text.trim().is_empty() => (self.left, self.y) = (0, 0),
            ("#P", text) if !text.starts_with(char::is_alphabetic) => {
                (self.left, self.y) = position(text)?
            }
            ("#N", text) if text.trim().is_empty() => header.set_rule("B3/S23")?,
            ("#N", text) if text.starts_with(' ') => header.set_name(text),
            ("#R" | "#r", text) if text.starts_with([' ', '\t']) => header.set_rule(text)?,
            ("#D" | "#C" | "#O", text) => header.add_comment(text),
            _ if line.starts_with(['#', '!']) => header.add_comment(&line[1..]),
            _ => {
                let (x, y) = position(line.split('#').next().unwrap_or(line))?;
                batch.runs.push(Run { x, y, length: 1, state: 1 });
                self.has_cells = true;
            }
        }
        Ok(())
    }
}

impl Reader for LifReader {
    fn read(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        header.placement = Placement::At(0, 0);
        for _ in 0..4096 {
            if let Some(x) = &mut self.x {
                let mut symbols = Symbols::PLAINTEXT;
                if read_row(&mut self.text, &mut symbols, (x, self.y), batch)? {
                    self.x = None;
                    self.y += 1;
                    self.has_cells = true;
                } else if batch.is_full() {
                    break;
                }
                continue;
            }
            self.text.skip_blanks()?;
            match self.text.peek()? {
                None => return Ok(false),
                Some(b'.' | b'*' | b'O' | b'o') => self.x = Some(self.left),
                Some(_) => {
                    let (number, line) = (self.text.line, self.text.take_line()?);
                    if self.has_cells && starts_with(&line, MARK) {
                        return header.stop_at_second_pattern(&mut self.text);
                    }
                    self.read_line(&line, header, batch).map_err(|error| error.at_line(number))?;
                }
            }
        }
        Ok(true)
    }
}

/// Writes Life 1.06. It holds the coordinates of its next row.
pub(super) struct LifEncoder(i64, i64);

impl LifEncoder {
    pub fn new(contents: &Contents, rect: Rect, out: &mut Vec<u8>) -> Result<Self> {
        writeln!(out, "#Life 1.06")?;
        contents
            .notes
            .lines()
            .try_for_each(|line| writeln!(out, "{}", format!("#D {line}").trim_end()))?;
        Ok(Self(rect.x, rect.y))
    }
}

impl Encoder for LifEncoder {
    fn rows(&mut self, strip: &Strip, out: &mut Vec<u8>) -> Result<()> {
        strip.visit_runs(|y, run, _| {
            for x in run {
                writeln!(out, "{} {}", self.0 + i64::from(x), self.1 + i64::from(y))?;
            }
            Ok(())
        })
    }

    fn finish(&mut self, _: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }
}
