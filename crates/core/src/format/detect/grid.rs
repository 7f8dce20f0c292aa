//! Tells whether a text that has no format's marks is a picture or a table, and in which symbols.

use super::{
    Kind,
    sample::{Line, Sample, distinct},
};
use crate::{
    Error, Result,
    error::bail,
    format::{
        rle,
        symbols::{Symbols, can_be_cell, is_dead, is_plaintext},
        table::{Field, Layout, Separator},
        text::quoted,
    },
};

pub(super) fn kind(sample: &Sample) -> Result<Kind> {
    let rows = rows(sample)?;
    match rows[..] {
        [] if sample.has_bang_comments => return Ok(Kind::Picture(Symbols::default())),
        [] => bail!(Format, "there is no pattern here: the file is empty, or holds only comments"),
        [only] if only.text.trim() == "x" => {
            return Err(only.error("there is only an x: the text may be cut short"));
        }
        [first, ..] if first.text.contains("[[") && !first.text.starts_with('[') => {
            return Err(first.error("there is text before the matrix: leave only [[ to ]]"));
        }
        _ => {}
    }
    let texts: Vec<&str> = rows.iter().map(|row| row.text.as_str()).collect();
    let tab = (sample.has_tabs && has_one_cell_a_row(&texts)).then_some(Separator::Mark(b'\t'));
    if let Some(separator) = tab.or_else(|| Separator::of(&texts))
        && let Some(layout) = table(&rows, separator)?
    {
        return Ok(Kind::Table(layout));
    }
    let symbols = distinct(rows.iter().flat_map(|row| symbols_of(row)));
    if is_column_of_numbers(&texts) {
        if symbols.len() <= 2 {
            let why = "this could be a picture or a column of numbers: write each cell as 0 or 1";
            return Err(rows[0].error(why));
        }
        return Ok(Kind::Table(Layout::default()));
    }
    picture(&rows, &symbols, sample.has_bang_comments).map(Kind::Picture)
}

/// A line's characters, without spaces and without invalid bytes, which the reader will refuse with
/// their line number.
fn symbols_of(line: &Line) -> impl Iterator<Item = char> {
    let is_symbol = |c: &char| !c.is_whitespace() && *c != char::REPLACEMENT_CHARACTER;
    line.text.chars().filter(is_symbol)
}

/// A line's symbols, other than `#`, that could be cells.
fn other_cells(line: &Line) -> impl Iterator<Item = char> {
    symbols_of(line).filter(|&symbol| can_be_cell(symbol) && symbol != '#')
}

/// The lines that hold cells. A line that starts with `#` is among them if `#` can be one of the
/// picture's two symbols.
fn rows(sample: &Sample) -> Result<Vec<&Line>> {
    let others = distinct(sample.plain.iter().flat_map(other_cells));
    let has_hash = sample.plain.iter().any(|line| line.text.contains('#'));
    let is_row = |line: &&Line| match others[..] {
        _ if has_hash => true,
        [] => other_cells(line).all(is_dead),
        [other] => {
            let is_as_long = line.text.trim().len() == sample.plain[0].text.trim().len();
            other_cells(line).all(|symbol| symbol == other) && (is_dead(other) || is_as_long)
        }
        _ => false,
    };
    let (mut rows, comments): (Vec<&Line>, Vec<&Line>) = sample.hash_lines.iter().partition(is_row);
    rows.extend(&sample.plain);
    rows.sort_by_key(|row| row.number);
    let has_comments = sample.has_hash_comments || !comments.is_empty();
    match rows[..] {
        [only] if only.text.trim() == "#" => Ok(Vec::new()),
        [first, ..] if has_comments && symbols_of(first).all(|symbol| symbol == '#') => {
            if sample.plain.is_empty() && rows.iter().all(|row| other_cells(row).next().is_none()) {
                return Ok(Vec::new());
            }
            Err(first.error("this line could be a row or a comment: start comments with !"))
        }
        _ => Ok(rows),
    }
}

/// Whether each row is the same live symbol, as in a sheet whose dead cells are left empty.
fn has_one_cell_a_row(rows: &[&str]) -> bool {
    let Field::Symbol(symbol) = Field::of(rows[0]) else { return false };
    !is_dead(symbol) && rows.iter().all(|row| Field::of(row) == Field::Symbol(symbol))
}

fn is_column_of_numbers(rows: &[&str]) -> bool {
    rows.iter().all(|row| matches!(Field::of(row), Field::Symbol('0' | '1')))
        && rows.iter().any(|row| row.trim().len() > 1)
}

/// The layout of a table, unless only spaces suggest one and they seem to be part of a picture.
fn table(rows: &[&Line], separator: Separator) -> Result<Option<Layout>> {
    let is_divider = |row: &&&Line| row.text.chars().all(|symbol| "|-: ".contains(symbol));
    if let (Separator::Mark(b'|'), Some(row)) = (separator, rows.get(1).filter(is_divider)) {
        return Err(row.error(
            "this could be a row or the divider of a Markdown table: remove it with any labels, or write . for dead",
        ));
    }
    let values: Vec<Field> =
        rows.iter().flat_map(|row| separator.fields(&row.text)).map(Field::of).collect();
    let all = distinct(values.iter().filter_map(Field::cell_symbol));
    let is_value = |field: &str| Field::of(field) != Field::Other || field.parse::<f64>().is_ok();
    let is_spaced =
        |row: &&Line| row.text.trim().contains(' ') && separator.fields(&row.text).all(is_value);
    // Beside live symbols alone, the spaces may be dead cells, which a picture's reader refuses.
    let lacks_dead = matches!(all[..], [only] if only != '1' && !is_dead(only));
    if separator == Separator::Blanks && (lacks_dead || !rows.iter().any(is_spaced)) {
        return Ok(None);
    }
    let symbols = match Symbols::of(&all) {
        Some(symbols) => symbols,
        None if all.len() <= 2 => return Err(unclear(rows[0], &all)),
        // The reader refuses the third symbol where it stands.
        None => Symbols::default(),
    };
    // The sample has lost the tabs that start a line, and with them its first empty fields.
    let has_empty = values.contains(&Field::Empty) || separator == Separator::Mark(b'\t');
    let is_sparse = !symbols.has_dead() && has_empty;
    Ok(Some(Layout { separator, symbols, is_sparse }))
}

fn picture(rows: &[&Line], all: &[char], has_bang_comments: bool) -> Result<Symbols> {
    if let Some(symbols) = Symbols::of(all) {
        return Ok(symbols);
    }
    let is_rectangle = rows.windows(2).all(|pair| {
        pair[0].number + 1 == pair[1].number
            && pair[0].text.trim().len() == pair[1].text.trim().len()
    });
    let is_all_plaintext = all.iter().copied().all(is_plaintext);
    if is_all_plaintext && !is_rectangle {
        // Live symbols are mixed, and dead cells are left out.
        return Ok(Symbols::of(&all[..1]).unwrap_or_default());
    }
    if all.len() <= 2 && all.iter().copied().all(can_be_cell) {
        return Err(unclear(rows[0], all));
    }
    // It starts as a picture, so that its reader can say where it stops being one.
    let start = distinct(symbols_of(rows[0]));
    match Symbols::of(&start).filter(Symbols::has_dead) {
        Some(symbols) => Ok(symbols),
        None if has_bang_comments && !is_all_plaintext => Ok(Symbols::PLAINTEXT),
        None => Err(unknown(rows)),
    }
}

fn unclear(row: &Line, symbols: &[char]) -> Error {
    let question = match symbols {
        [first, second] => format!("which of {first:?} and {second:?} is alive"),
        _ => format!("whether {:?} is alive", symbols.first().unwrap_or(&' ')),
    };
    row.error(format!("it is unclear {question}: write . for dead and O for alive"))
}

/// The error that says why a text is no pattern.
fn unknown(rows: &[&Line]) -> Error {
    const OTHERS: &str = "the text is neither a picture in two symbols nor a matrix of 0 and 1";
    let is_stray = |symbol: &char| !u8::try_from(*symbol).is_ok_and(rle::is_cell_byte);
    for row in rows {
        if let Some(symbol) = row.text.chars().find(is_stray) {
            return row.error(format!("{symbol:?} is not a cell of RLE, and {OTHERS}"));
        }
    }
    let start = quoted(&rows[0].text);
    rows[0].error(format!("{OTHERS}: if {start} starts RLE, a final '!' makes it whole"))
}
