//! The first lines of a text, sorted into what may be cells and what is surely not.

use super::Kind;
use crate::{
    Error, Result,
    error::bail,
    format::{
        error_at, lif, macrocell, mcell, rle,
        symbols::can_be_cell,
        text::{Text, is_wrapper_line, starts_with, two_integers},
    },
};

/// The format is judged by at most this many lines that are not comments.
const ENOUGH_LINES: usize = 64;

pub(super) struct Line {
    pub number: u64,
    /// The line without its indent.
    pub text: String,
}

impl Line {
    pub fn error(&self, why: impl Into<String>) -> Error {
        error_at(self.number, why)
    }
}

#[derive(Default)]
pub(super) struct Sample {
    /// The format, if a line says what it is. The other fields are then incomplete.
    pub declared: Option<Kind>,
    /// The lines that are neither blank nor start with `#` or `!`.
    pub plain: Vec<Line>,
    /// Lines that start with `#` and have at most one other symbol: comments, or a picture's rows.
    pub hash_lines: Vec<Line>,
    pub has_hash_comments: bool,
    pub has_bang_comments: bool,
    /// Whether `!` stands alone on a line, after a plain one.
    pub has_lone_bang: bool,
    /// Whether `#Life 1.05`, `#Life 1.06` or a block's position comes before the cells.
    pub has_life_mark: bool,
    pub has_rle_extension: bool,
    /// Whether any line has a tab, if only in its indent.
    pub has_tabs: bool,
}

/// Each different symbol once, in the order in which they first come. It stops at five, which is
/// more than any picture has.
pub(super) fn distinct(symbols: impl Iterator<Item = char>) -> Vec<char> {
    let mut distinct = Vec::new();
    for symbol in symbols {
        if distinct.len() < 5 && !distinct.contains(&symbol) {
            distinct.push(symbol);
        }
    }
    distinct
}

impl Sample {
    pub fn take(mut text: Text) -> Result<Self> {
        let mut sample = Self::default();
        while sample.plain.len() < ENOUGH_LINES && sample.declared.is_none() {
            sample.has_tabs |= text.peek_line()?.contains(&b'\t');
            text.skip_blanks()?;
            let Some(first) = text.peek()? else { break };
            if text.peek_line()?.contains(&0) && sample.plain.is_empty() {
                let is_comment = first == b'#' && text.peek_line()?.get(1) != Some(&0);
                if !is_comment {
                    bail!(
                        Format,
                        "this is binary data, or UTF-16 with no byte-order mark: save a pattern as UTF-8"
                    );
                }
            }
            let number = text.line;
            sample.add(Line { number, text: text.take_line()? });
        }
        Ok(sample)
    }

    fn add(&mut self, line: Line) {
        let text = line.text.trim_end();
        let is_first = self.plain.is_empty();
        let is_block = starts_with(text, "#P ") && two_integers(&text[2..]).is_some();
        if text.is_empty() || is_wrapper_line(text.as_bytes()) {
            return;
        }
        if is_first && starts_with(text, mcell::MARK) {
            self.declared = Some(Kind::Mcell);
        } else if is_first && starts_with(text, macrocell::MARK) {
            self.declared = Some(Kind::Macrocell);
        } else if rle::is_header(text.as_bytes()) {
            // What comes before a header is prose, unless it is a whole pattern.
            let start = if self.starts_with_rle() { self.plain[0].number } else { line.number };
            self.declared = Some(Kind::Rle(start - 1));
        } else if is_first && (is_block || starts_with(text, lif::MARK)) {
            self.has_life_mark = true;
        } else if text.starts_with('!') {
            self.has_bang_comments = true;
            self.has_lone_bang |= text == "!" && !is_first;
        } else if !text.starts_with('#') {
            self.plain.push(line);
        } else if distinct(text.chars().filter(|&symbol| can_be_cell(symbol))).len() > 2 {
            self.has_hash_comments = true;
            self.has_rle_extension |= text.starts_with("#CXRLE");
        } else if self.hash_lines.len() < ENOUGH_LINES {
            self.hash_lines.push(line);
        }
    }

    /// The plain lines up to the first that could end RLE's cells, or all of them.
    pub fn up_to_bang(&self) -> &[Line] {
        let ends_rle = |line: &Line| line.text.contains('!') && rle::cells_of(&line.text).is_some();
        let end = self.plain.iter().position(ends_rle).map_or(self.plain.len(), |last| last + 1);
        &self.plain[..end]
    }

    fn starts_with_rle(&self) -> bool {
        let lines = self.up_to_bang();
        let joined: String = lines.iter().map(|line| line.text.as_str()).collect();
        joined.contains('!') && rle::is_surely_cells(&joined)
    }
}
