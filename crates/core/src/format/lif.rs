//! Life 1.05 (blocks of `.` and `*`) and Life 1.06 (a cell's coordinates on each line).

use std::io::Write;

use super::{
    Batch, Contents, Encoder, Header, Placement, Reader, Run, Strip,
    comments::{END, TERALIFE_TAG},
    error_at,
    plaintext::read_row,
    second_pattern,
    symbols::Symbols,
    text::{Text, is_wrapper_line, quoted, starts_with, two_integers},
};
use crate::{Rect, Result, error::bail};

pub(super) const MARK: &str = "#Life 1.0";

pub(super) struct LifReader {
    text: Text,
    /// The left edge of the block, and the row that comes next in it.
    left: i64,
    y: i64,
    /// The next column, or `None` between rows.
    x: Option<i64>,
    has_rows: bool,
    /// The first line that holds a cell's coordinates.
    first_coordinates: Option<u64>,
}

impl LifReader {
    pub fn new(text: Text) -> Self {
        Self { text, left: 0, y: 0, x: None, has_rows: false, first_coordinates: None }
    }

    fn read_line(&mut self, line: &str, header: &mut Header, batch: &mut Batch) -> Result<()> {
        let position = |text: &str| {
            let Some(position) = two_integers(text) else {
                bail!(
                    Format,
                    "{} is not a position: write two whole numbers, x and y",
                    quoted(text)
                )
            };
            Ok(position)
        };
        match line.split_at_checked(2).unwrap_or((line, "")) {
            _ if line.trim().is_empty()
                || is_wrapper_line(line.as_bytes())
                || starts_with(line, MARK) => {}
            ("#P", text) if text.trim().is_empty() => (self.left, self.y) = (0, 0),
            ("#P", text) if !text.starts_with(char::is_alphabetic) => {
                (self.left, self.y) = position(text)?
            }
            ("#N", text) if text.trim().is_empty() => header.set_rule("B3/S23", 0)?,
            ("#N", text) if text.starts_with(' ') => header.set_name(text),
            ("#R" | "#r", text) if text.starts_with([' ', '\t']) => {
                header.set_rule(text, self.text.line - 1)?
            }
            ("#D" | "#C" | "#O", text) => header.read_comment(text)?,
            _ if line.starts_with(['#', '!']) => header.read_comment(&line[1..])?,
            _ => {
                let (x, y) = position(line.split('#').next().unwrap_or(line))?;
                batch.runs.push(Run { x, y, length: 1, state: 1 });
                self.first_coordinates.get_or_insert(self.text.line - 1);
            }
        }
        Ok(())
    }

    /// Refuses a file that has both coordinates and rows of a picture. Its numbers are then a size
    /// or a setting, and not a cell.
    fn check_one_kind(&self) -> Result<()> {
        let Some(line) = self.first_coordinates.filter(|_| self.has_rows) else { return Ok(()) };
        let why = "these numbers stand among the rows of a picture: remove them, or put #P before a position";
        Err(error_at(line, why))
    }
}

impl Reader for LifReader {
    fn read_next(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        header.placement = Placement::At(0, 0);
        if let Some(x) = &mut self.x {
            let mut symbols = Symbols::PLAINTEXT;
            if read_row(&mut self.text, &mut symbols, (x, self.y), batch)? {
                self.x = None;
                self.y += 1;
                self.has_rows = true;
            }
            return Ok(true);
        }
        self.text.skip_blanks()?;
        match self.text.peek()? {
            None => return self.check_one_kind().map(|()| false),
            Some(b'.' | b'*' | b'O' | b'o') => self.x = Some(self.left),
            Some(_) => {
                let (number, line) = (self.text.line, self.text.take_line()?);
                let has_cells = self.has_rows || self.first_coordinates.is_some();
                if has_cells && starts_with(&line, MARK) {
                    return Err(second_pattern(number));
                }
                self.read_line(&line, header, batch).map_err(|error| error.at_line(number))?;
            }
        }
        Ok(true)
    }
}

/// Writes Life 1.06. It holds the coordinates of the rectangle's top-left cell.
pub(super) struct LifEncoder(i64, i64);

impl LifEncoder {
    pub fn new(contents: &Contents, rect: Rect, out: &mut Vec<u8>) -> Result<Self> {
        writeln!(out, "#Life 1.06")?;
        writeln!(out, "#D {TERALIFE_TAG}Gen={}", contents.generation)?;
        if let Some(name) = &contents.notes.name {
            writeln!(out, "#D Name: {name}")?;
        }
        if contents.rule.fills_empty_space() {
            // Under a B0 rule in `#R`, Golly would take the cells for their complement.
            writeln!(out, "#D {}", contents.rule_comment())?;
        } else {
            writeln!(out, "#R {}", contents.rule_on_surface())?;
        }
        for comment in contents.plain_comments() {
            writeln!(out, "{}", format!("#D {comment}").trim_end())?;
        }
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

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        Ok(writeln!(out, "#D {END}")?)
    }
}
