//! Reads back our own CSV files, which pandas or a spreadsheet may have saved in the meantime.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use csv::{ByteRecord, Reader, ReaderBuilder, Terminator};

use crate::{Error, Result};

// Each kind of file starts with these columns, and may have more.
pub(super) const STATISTICS_COLUMNS: &str = "generation,population,density";
pub(super) const SOUP_COLUMNS: &str = "seed,transient,period,population";
pub(super) const CENSUS_COLUMNS: &str = "apgcode,name,count,share";

/// No line of ours is as long, even with 256 states.
const LONGEST_LINE: u64 = 1 << 16;

/// The part of a file up to the end of some line.
#[derive(Clone, Copy, Default)]
pub(super) struct Prefix {
    pub bytes: u64,
    /// Whether it includes that line's end, which a crash or an editor may not have left.
    pub is_ended: bool,
}

/// A line that is not blank.
pub(super) struct Line {
    /// The fields have no quotes or spaces round them, and empty ones at the end are left out.
    pub fields: Vec<String>,
    /// The number of fields, with those empty ones.
    pub width: usize,
    /// The line's number in the file, from 1.
    pub number: u64,
    pub prefix: Prefix,
}

impl Line {
    /// The field in `column`, counted from 0.
    pub fn field(&self, column: usize) -> &str {
        self.fields.get(column).map_or("", String::as_str)
    }

    /// The whole number in `column`, or why there is none. pandas writes 67 as `67.0` in a column
    /// that has empty fields.
    pub fn whole_number<T: std::str::FromStr>(&self, column: usize) -> Result<T, String> {
        let field = self.field(column);
        let digits = match field.split_once('.') {
            Some((digits, "0" | "00")) => digits,
            _ => field,
        };
        digits.parse().map_err(|_| {
            let shown: String = field.chars().take(40).collect();
            format!("{shown:?} in column {} is not a whole number in plain digits", column + 1)
        })
    }

    /// Whether this is the heading with these `columns`.
    pub fn is_heading(&self, columns: &str) -> bool {
        self.fields.iter().eq(columns.split(','))
    }

    /// How another program has changed this heading so that our rows cannot follow it, and what to
    /// do about that.
    pub fn foreign_dialect(&self) -> Option<&'static str> {
        let has = |mark: char| self.fields.iter().any(|field| field.contains(mark));
        Some(if has('\0') {
            "it is in UTF-16: save it as CSV in UTF-8"
        } else if has(';') {
            "it has semicolons between its fields: save it with commas"
        } else if has('\t') {
            "it has tabs between its fields: save it with commas"
        } else if has('\r') {
            "its lines end in a carriage return alone: save it with Unix or Windows line ends"
        } else if self.field(0).is_empty() {
            "its first column has no name: remove it, or save it from pandas with index=False"
        } else {
            return None;
        })
    }
}

/// The lines of a file. Those that are blank or have only commas are passed over.
pub(super) struct Lines {
    reader: Reader<File>,
    record: ByteRecord,
    /// The byte at which the reading began.
    start: u64,
    /// The file's length, if it ends within a line.
    unended_at: Option<u64>,
}

impl Lines {
    /// Reads from the byte `start`.
    fn new(mut file: File, start: u64) -> io::Result<Self> {
        let length = file.metadata()?.len();
        let mut last = [b'\n'];
        if length > 0 {
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
        }
        file.seek(SeekFrom::Start(start))?;
        // With this terminator, a line's end is after the whole of `\r\n`.
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .terminator(Terminator::Any(b'\n'))
            .from_reader(file);
        let unended_at = (last != [b'\n']).then_some(length);
        Ok(Self { reader, record: ByteRecord::new(), start, unended_at })
    }

    pub fn next_line(&mut self) -> io::Result<Option<Line>> {
        while self.reader.read_byte_record(&mut self.record)? {
            let text = |field| String::from_utf8_lossy(field).trim().to_owned();
            let mut fields: Vec<String> = self.record.iter().map(text).collect();
            while fields.pop_if(|field| field.is_empty()).is_some() {}
            if !fields.is_empty() {
                let position = self.reader.position();
                let end = self.start + position.byte();
                let is_ended = self.unended_at != Some(end);
                let number = position.line() - u64::from(is_ended);
                let prefix = Prefix { bytes: end, is_ended };
                return Ok(Some(Line { fields, width: self.record.len(), number, prefix }));
            }
        }
        Ok(None)
    }
}

/// Opens a file and reads its heading. Returns nothing unless it starts with these `columns`.
pub(super) fn open(path: &Path, columns: &str) -> Result<Option<(Line, Lines)>> {
    let read = || {
        let mut lines = Lines::new(File::open(path)?, 0)?;
        let heading = if starts_with(path, columns) { lines.next_line()? } else { None };
        Ok(heading.map(|heading| (heading, lines)))
    };
    read().map_err(|error: io::Error| Error::file("read", path, error))
}

/// The last line that has more than one field, and so a whole first field.
pub(super) fn last_line(path: &Path) -> Option<Line> {
    let file = File::open(path).ok()?;
    let start = file.metadata().ok()?.len().saturating_sub(LONGEST_LINE);
    let mut lines = Lines::new(file, start).ok()?;
    std::iter::from_fn(|| lines.next_line().ok()?).filter(|line| line.width > 1).last()
}

/// Whether the file at `path` starts with the names of these `columns`, whatever stands between
/// them. Such a file is one of ours, even if it cannot be continued as it is.
pub(super) fn starts_with(path: &Path, columns: &str) -> bool {
    let mut start = Vec::new();
    _ = File::open(path).and_then(|file| file.take(200).read_to_end(&mut start));
    let letters =
        |text: &[u8]| text.iter().copied().filter(u8::is_ascii_alphabetic).collect::<Vec<u8>>();
    letters(&start).starts_with(&letters(columns.as_bytes()))
}
