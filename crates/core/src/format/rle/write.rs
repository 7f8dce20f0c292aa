//! Writes RLE that Golly reopens with the same cells in the same places.

use std::io::Write;

use super::runs::{Runs, ends_run, put};
use crate::{
    Cells, Rect, Result, Rule,
    format::{Contents, Encoder, Strip},
    threads::LazyThreads,
};

const LONGEST_LINE: usize = 70;
/// A thread spells whole rows of about so many cells at a time.
const PART_CELLS: u64 = 1 << 17;

pub(in crate::format) struct RleEncoder {
    two_states: bool,
    /// The rule file that follows the cells, as Golly 5 and LifeViewer read it.
    rule_file: Option<&'static str>,
    /// The row of the last run.
    y: u32,
    /// The number of characters on the current line of text.
    column: usize,
    threads: LazyThreads,
}

impl RleEncoder {
    pub fn new(contents: &Contents, rect: Rect, threads: usize, out: &mut Vec<u8>) -> Result<Self> {
        writeln!(out, "#CXRLE Pos={},{} Gen={}", rect.x, rect.y, contents.generation)?;
        contents.notes.write_tagged(out)?;
        let rule = contents.rule_on_surface();
        writeln!(out, "x = {}, y = {}, rule = {rule}", rect.width, rect.height)?;
        Ok(Self { rule_file: contents.rule.file(), ..Self::headless(contents.rule, threads) })
    }

    fn headless(rule: Rule, threads: usize) -> Self {
        let threads = LazyThreads::new(threads);
        Self { two_states: rule.states() == 2, rule_file: None, y: 0, column: 0, threads }
    }

    /// Writes some `runs`, and starts a new line before each that would not fit.
    fn wrap(&mut self, mut runs: &[u8], out: &mut Vec<u8>) {
        while let room = LONGEST_LINE - self.column
            && runs.len() > room
        {
            let (line, rest) =
                runs.split_at(runs[..room].iter().rposition(ends_run).map_or(0, |last| last + 1));
            out.extend_from_slice(line);
            out.push(b'\n');
            (runs, self.column) = (rest, 0);
        }
        out.extend_from_slice(runs);
        self.column += runs.len();
    }
}

impl Encoder for RleEncoder {
    fn rows(&mut self, strip: &Strip, out: &mut Vec<u8>) -> Result<()> {
        let (rows, two_states) = (strip.rows(), self.two_states);
        let width: u64 = strip.blocks.iter().map(|block| u64::from(block.1.width())).sum();
        let step = PART_CELLS.div_ceil(width.max(1)) as u32;
        let tops = Vec::from_iter(rows.clone().step_by(step as usize));
        let spell = |top: u32| Runs::of(strip, top..rows.end.min(top + step), two_states);
        let parts = match tops.len() {
            ..4 => tops.into_iter().map(spell).collect(),
            _ => self.threads.get()?.map(tops, spell),
        };
        for Runs { text, rows, .. } in parts {
            let Some([first, last]) = rows else { continue };
            if first > self.y {
                let mut ends = Vec::new();
                put(first - self.y, b"$", &mut ends);
                self.wrap(&ends, out);
            }
            self.wrap(&text, out);
            self.y = last;
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.wrap(b"!", out);
        out.push(b'\n');
        self.rule_file.map_or(Ok(()), |file| write!(out, "\n{file}"))?;
        Ok(())
    }
}

/// `cells` alone, with no place or torus, as people paste them into posts.
#[doc(hidden)]
pub fn fragment(cells: &Cells, rule: Rule) -> Result<String> {
    let (width, height, name) = (cells.width(), cells.height(), rule.as_golly_writes_it());
    let mut out = format!("x = {width}, y = {height}, rule = {name}\n").into_bytes();
    let mut encoder = RleEncoder::headless(rule, 1);
    encoder.rows(&Strip { top: 0, blocks: vec![(0, cells.clone())] }, &mut out)?;
    encoder.finish(&mut out)?;
    Ok(String::from_utf8_lossy(&out).into_owned())
}
