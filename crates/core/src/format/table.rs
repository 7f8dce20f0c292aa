//! Matrices of 0 and 1, as spreadsheets and numpy write them, or of any two symbols with
//! separators between them.

use std::ops::Range;

use super::{
    Batch, Header, Reader,
    plaintext::read_comment,
    symbols::{Symbols, can_be_cell},
    text::{Text, is_blank, is_wrapper_line, quoted},
};
use crate::{Result, error::bail};

/// No cell is written longer than this: `numpy.savetxt` takes 25 bytes.
const LONGEST_FIELD: usize = 256;

const NO_LABELS: &str =
    "a matrix has no title or labels, so in pandas save it with header=False, index=False";

/// What stands between the cells of a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Separator {
    /// One of these stands after each field, and an empty field is a dead cell.
    Mark(u8),
    #[default]
    Blanks,
    /// Lists, as programs print them: `[[0, 1], [1, 0]]`.
    Brackets,
}

impl Separator {
    /// The one that `rows` use, if any. A comma may be a decimal one, so it comes late.
    pub fn of(rows: &[&str]) -> Option<Self> {
        let occurs = |mark: u8| rows.iter().any(|row| row.trim().contains(char::from(mark)));
        if rows.first()?.trim_start().starts_with(['[', '{']) {
            return Some(Self::Brackets);
        }
        let mark = b";\t,|".iter().copied().find(|&mark| occurs(mark));
        mark.map(Self::Mark).or(occurs(b' ').then_some(Self::Blanks))
    }

    fn ends_field(self, byte: u8) -> bool {
        match self {
            _ if byte == b'\n' => true,
            Self::Mark(mark) => byte == mark,
            Self::Blanks => matches!(byte, b' ' | b'\t'),
            Self::Brackets => b" \t,;[]{}".contains(&byte),
        }
    }

    /// The fields of a row, without those that are only a longer gap.
    pub fn fields(self, row: &str) -> impl Iterator<Item = &str> {
        row.split(move |letter: char| letter.is_ascii() && self.ends_field(letter as u8))
            .filter(move |field| matches!(self, Self::Mark(_)) || !field.is_empty())
    }
}

/// What stands between two separators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Empty,
    /// A single character. Numbers and truth values that mean 0 or 1 are those digits.
    Symbol(char),
    Other,
}

impl Field {
    pub fn of(text: &str) -> Self {
        let text = text.trim();
        let unquoted = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote);
        let text = unquoted('"').or_else(|| unquoted('\'')).unwrap_or(text).trim();
        let mut letters = text.chars();
        match (letters.next(), letters.next()) {
            (None, _) => Self::Empty,
            (Some(only), None) => Self::Symbol(only),
            // 01 is two cells with no separator, and no program's way to write 1.
            (Some('0'..='9'), Some('0'..='9')) => Self::Other,
            _ if text.eq_ignore_ascii_case("false") => Self::Symbol('0'),
            _ if text.eq_ignore_ascii_case("true") => Self::Symbol('1'),
            _ => match text.replace(',', ".").parse::<f64>() {
                Ok(0.0) => Self::Symbol('0'),
                Ok(1.0) => Self::Symbol('1'),
                _ => Self::Other,
            },
        }
    }

    pub fn cell_symbol(&self) -> Option<char> {
        match *self {
            Self::Symbol(symbol) if can_be_cell(symbol) => Some(symbol),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Layout {
    pub separator: Separator,
    pub symbols: Symbols,
    /// Whether dead cells are left empty, so that a row may end early.
    pub is_sparse: bool,
}

impl Layout {
    /// Whether a line is no comment, but a row whose first cell is a spreadsheet's error, such as
    /// `#N/A` or `#DIV/0!`.
    fn starts_with_error(&self, line: &[u8]) -> bool {
        let line = String::from_utf8_lossy(line);
        let fields: Vec<&str> = self.separator.fields(&line).collect();
        let is_error = |field: &str| field.starts_with('#') && !field.contains(' ');
        let is_cell = |field: &str| Field::of(field) != Field::Other;
        matches!(self.separator, Separator::Mark(_))
            && fields.len() > 1
            && is_error(fields[0])
            && fields.iter().all(|field| is_error(field) || is_cell(field))
    }
}

#[derive(Default)]
pub(super) struct TableReader {
    text: Text,
    layout: Layout,
    is_within_line: bool,
    /// The fields of this row so far.
    x: i64,
    y: i64,
    /// The columns that this row has filled, and those that the first row filled.
    filled: Option<Range<i64>>,
    columns: Option<Range<i64>>,
    /// The brackets that are open, and the most that have been.
    depth: i64,
    deepest: i64,
    /// Whether a blank row or the closing bracket has ended the matrix.
    has_ended: bool,
}

impl TableReader {
    pub fn new(text: Text, layout: Layout) -> Self {
        Self { text, layout, ..Self::default() }
    }

    /// Skips a line that is not a row, or else starts the row. Returns whether there is more.
    fn start_line(&mut self, header: &mut Header) -> Result<bool> {
        // Where tabs separate the fields, those that start a line stand for empty cells.
        let tabs_are_cells = self.layout.separator == Separator::Mark(b'\t');
        let is_indent = |byte: u8| is_blank(byte) && !(tabs_are_cells && byte == b'\t');
        while self.text.peek()?.is_some_and(is_indent) {
            self.text.skip(1);
        }
        if self.text.peek()?.is_none() {
            return self.check_end().map(|()| false);
        }
        let line = self.text.peek_line()?.trim_ascii();
        if line.is_empty() && !(tabs_are_cells && self.layout.is_sparse) || is_wrapper_line(line) {
            self.has_ended |= self.columns.is_some() && self.depth == 0;
            self.text.take_line()?;
        } else if self.layout.symbols.is_comment(line) && !self.layout.starts_with_error(line) {
            read_comment(&mut self.text, self.y > 0, header)?;
        } else {
            self.is_within_line = true;
        }
        Ok(true)
    }

    /// Reads a field, and what ends it.
    fn read_field(&mut self, batch: &mut Batch) -> Result<()> {
        let separator = self.layout.separator;
        let ahead = self.text.lookahead(LONGEST_FIELD + 1)?;
        let is_within = |byte: &&u8| !separator.ends_field(**byte);
        let length = ahead.iter().take(LONGEST_FIELD).take_while(is_within).count();
        let end = ahead.get(length).copied().unwrap_or(b'\n');
        let taken = ahead.len().min(length + 1);
        let written = String::from_utf8_lossy(&ahead[..length]);
        match Field::of(&written) {
            Field::Empty if length < LONGEST_FIELD => {
                self.x += i64::from(matches!(separator, Separator::Mark(_)));
            }
            Field::Symbol(symbol)
                if length < LONGEST_FIELD
                    && let Some(is_alive) = self.layout.symbols.is_alive(symbol) =>
            {
                self.add_cell(is_alive, batch)?
            }
            _ => bail!(
                Format,
                "{} is not a cell: write only 0 and 1, or two symbols; {NO_LABELS}",
                quoted(&written)
            ),
        }
        self.text.skip(taken);
        self.pass(end)
    }

    fn add_cell(&mut self, is_alive: bool, batch: &mut Batch) -> Result<()> {
        let filled = self.filled.get_or_insert(self.x..self.x);
        if self.has_ended {
            bail!(
                Format,
                "cells follow a blank row or the closing bracket: give one matrix, with no blank row in it"
            );
        } else if filled.end != self.x && !self.layout.is_sparse {
            bail!(Format, "a field is empty, though other dead cells are written: fill it in");
        }
        if is_alive {
            batch.add_cell(self.x, self.y, 1);
        }
        self.x += 1;
        filled.end = self.x;
        Ok(())
    }

    /// Acts on the byte that ended a field.
    fn pass(&mut self, end: u8) -> Result<()> {
        match end {
            b'[' | b'{' if self.depth == 2 => bail!(
                Format,
                "the brackets are three deep, and a matrix has the shape of rows and columns: give two dimensions"
            ),
            b'[' | b'{' => {
                self.depth += 1;
                self.deepest = self.deepest.max(self.depth);
            }
            b']' | b'}' => {
                self.depth -= 1;
                self.has_ended |= self.depth < self.deepest - 1;
                self.end_row()?;
            }
            b';' if self.layout.separator == Separator::Brackets => self.end_row()?,
            b'\n' => {
                // numpy wraps a long row within its brackets.
                if self.depth < 2 {
                    self.end_row()?;
                }
                self.text.line += 1;
                self.is_within_line = false;
            }
            _ => {}
        }
        Ok(())
    }

    /// Where dead cells are written, every row must fill the same columns.
    fn end_row(&mut self) -> Result<()> {
        if std::mem::take(&mut self.x) == 0 {
            return Ok(());
        }
        self.y += 1;
        let Some(filled) = self.filled.take() else {
            self.has_ended |= self.columns.is_some() && !self.layout.is_sparse;
            return Ok(());
        };
        if *self.columns.get_or_insert(filled.clone()) != filled && !self.layout.is_sparse {
            bail!(
                Format,
                "this row does not fill the same columns as the first: the text may be cut short; {NO_LABELS}"
            );
        }
        Ok(())
    }

    fn check_end(&self) -> Result<()> {
        if self.depth != 0 {
            bail!(Format, "the brackets do not match: the text may be cut short");
        }
        // Two rows of ones are clear, since a list names no cell twice.
        let Layout { symbols, is_sparse, .. } = self.layout;
        let is_in_pairs =
            self.columns.as_ref().is_some_and(|filled| filled.end - filled.start == 2);
        if is_in_pairs && !is_sparse && symbols.is_binary() && (symbols.has_dead() || self.y == 1) {
            bail!(
                Format,
                "two columns could be a matrix or a list of coordinates: add a column of 0, or #Life 1.06 as the first line; {NO_LABELS}"
            );
        }
        Ok(())
    }
}

impl Reader for TableReader {
    fn read_next(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        if !self.is_within_line {
            return self.start_line(header);
        }
        let line = self.text.line;
        self.read_field(batch).map_err(|error| error.at_line(line))?;
        Ok(true)
    }
}
