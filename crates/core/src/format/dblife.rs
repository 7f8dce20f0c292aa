//! David Bell's dblife: a line for each row, in `.` and `O` with counts, and comments after `!`.
//!
//! A command such as `2k3h@!` may come first. It only moves the whole pattern, which is centred.

use super::{
    Batch, Header, Reader, Run, second_pattern,
    text::{LONGEST_LINE, Text, is_wrapper_line, quoted},
};
use crate::{Result, Size, error::bail};

pub(super) fn is_command(line: &str) -> bool {
    let is_move = |byte: u8| byte.is_ascii_digit() || b"hjkl".contains(&byte);
    line.trim().strip_suffix("@!").is_some_and(|moves| moves.bytes().all(is_move))
}

pub(super) fn is_row(line: &str) -> bool {
    let line = line.trim();
    line.ends_with(['.', 'O'])
        && line.bytes().all(|byte| byte.is_ascii_digit() || b".O".contains(&byte))
}

pub(super) struct DblifeReader {
    text: Text,
    y: i64,
    has_rows: bool,
}

impl DblifeReader {
    pub fn new(text: Text) -> Self {
        Self { text, y: 0, has_rows: false }
    }

    fn read_row(&mut self, row: &str, batch: &mut Batch) -> Result<()> {
        if !is_row(row) {
            bail!(Format, "{} is not a row of dblife, which has . and O with counts", quoted(row));
        }
        let mut x = 0;
        for run in row.split_inclusive(['.', 'O']) {
            let (count, symbol) = run.split_at(run.len() - 1);
            let length = match count.parse() {
                _ if count.is_empty() => 1,
                Ok(length @ 1..=Size::MAX_SIDE) => length,
                _ => bail!(Format, "the count {} is not from 1 to 2,000,000,000", quoted(count)),
            };
            if symbol == "O" {
                batch.runs.push(Run { x, y: self.y, length, state: 1 });
            }
            x += i64::from(length);
        }
        self.y += 1;
        self.has_rows = true;
        Ok(())
    }
}

impl Reader for DblifeReader {
    fn read_next(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        self.text.skip_blanks()?;
        if self.text.peek()?.is_none() {
            return Ok(false);
        }
        if self.text.peek_line()?.len() == LONGEST_LINE {
            return Err(self.text.error("a line of dblife has at most 65,535 characters"));
        }
        let number = self.text.line;
        match self.text.take_line()?.trim() {
            "" => self.y += 1,
            line if line.starts_with(['!', '#']) => header.add_comment(&line[1..]),
            line if is_command(line) && self.has_rows => return Err(second_pattern(number)),
            line if is_command(line) || is_wrapper_line(line.as_bytes()) => {}
            row => self.read_row(row, batch).map_err(|error| error.at_line(number))?,
        }
        Ok(true)
    }
}
