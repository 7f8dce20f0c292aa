//! The file of rows, one for each soup, and reading what an earlier run has left in it.

use std::{fmt, path::Path};

use crate::{
    Cycle, Error, ErrorKind, Result,
    cli::{
        csv::{self, Line, Prefix, SOUP_COLUMNS},
        files::record::SoupSettings,
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Row {
    pub seed: u64,
    pub cycle: Option<Cycle>,
}

impl Row {
    /// The row on a `line`, or why there is none.
    fn parse(line: &Line) -> Result<Self, String> {
        let seed = line.whole_number(0)?;
        let cycle = match line.fields.len() {
            1 if line.width >= 4 => None,
            4 => Some(Cycle {
                transient: line.whole_number(1)?,
                period: line.whole_number(2)?,
                population: line.whole_number(3)?,
            }),
            _ => return Err("this row does not have four fields".to_owned()),
        };
        Ok(Self { seed, cycle })
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cycle {
            Some(Cycle { transient, period, population }) => {
                write!(f, "{},{transient},{period},{population}", self.seed)
            }
            None => write!(f, "{},,,", self.seed),
        }
    }
}

fn cannot_continue(path: &Path, why: &str) -> Error {
    let text = format!("this command cannot continue the file, as {why}");
    Error::new(ErrorKind::Format, text).in_file(path.to_str())
}

/// The error for a file that some other command wrote.
pub(super) fn not_ours(path: &Path, why: &str) -> Error {
    cannot_continue(path, &format!("{why}: give --output another name"))
}

/// Hands `take` the first rows of a file that is not empty, `count` at most, and returns the part
/// of the file that holds them. A last line with no end may have been cut short, and is left out.
pub(super) fn read(
    path: &Path,
    settings: &SoupSettings,
    count: u64,
    mut take: impl FnMut(Row),
) -> Result<Prefix> {
    let other_heading = || not_ours(path, &format!("its heading is not {SOUP_COLUMNS}")).at_line(1);
    let (heading, mut lines) = csv::open(path, SOUP_COLUMNS)?.ok_or_else(other_heading)?;
    if !heading.is_heading(SOUP_COLUMNS) {
        let cause = heading.foreign_dialect();
        return Err(cause.map_or_else(other_heading, |cause| cannot_continue(path, cause)));
    }
    let mut prefix = heading.prefix;
    for seed in (0..count).map(|index| settings.seed + index) {
        let line = lines.next_line().map_err(|error| Error::file("read", path, error))?;
        // An open quote makes one line of all that follows, which must not be cut off.
        let has_open_quote = |line: &Line| line.fields.iter().any(|field| field.contains('\n'));
        let Some(line) = line.filter(|line| line.prefix.is_ended || has_open_quote(line)) else {
            break;
        };
        let refusal = |why: &str| not_ours(path, why).at_line(line.number);
        let row = Row::parse(&line).map_err(|why| refusal(&why))?;
        if row.seed != seed {
            return Err(refusal(&format!("seed {seed} should come here")));
        }
        let repeats_at = row.cycle.map_or(0, |cycle| cycle.transient.saturating_add(cycle.period));
        if repeats_at > settings.limit {
            return Err(refusal("this soup repeats only after the limit of --generations"));
        }
        prefix = line.prefix;
        take(row);
    }
    Ok(prefix)
}
