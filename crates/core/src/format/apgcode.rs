//! Catagolue's apgcodes for still lifes, oscillators and spaceships, such as `xq4_153`.
//!
//! After the underscore come strips of five rows, a character for each column. A rule may follow a
//! slash, as in Catagolue's addresses.

use std::collections::BTreeMap;

use super::{
    Batch, Header, Reader, Run, second_pattern,
    text::{Text, describe_byte, is_wrapper_line, quoted},
};
use crate::{
    Behaviour, Cells, Result, Rule,
    error::bail,
    identity::{
        apgcode::{LONGEST_CODE, layers_of},
        shape::Shape,
    },
    life::Family,
    progress::Progress,
};

#[doc(hidden)]
pub fn is_code(text: &str) -> bool {
    let number = |prefix: &str| text.strip_prefix(prefix)?.split_once('_').map(|parts| parts.0);
    ["xs", "xp", "xq", "yl"]
        .into_iter()
        .filter_map(number)
        .any(|number| !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit()))
}

/// What the part of a code before the underscore says that the cells do. Nothing else shows that a
/// code has lost its end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Claim {
    pub behaviour: Behaviour,
    pub period: u64,
}

impl Claim {
    fn of(code: &str) -> Option<Self> {
        let (prefix, _) = code.split_once('_')?;
        let (behaviour, period) = match prefix.split_at(2) {
            ("xs", "0") => return None,
            ("xs", _) => (Behaviour::StillLife, "1"),
            ("xp", period) => (Behaviour::Oscillator, period),
            (_, period) => (Behaviour::Spaceship, period),
        };
        Some(Self { behaviour, period: period.parse().unwrap_or(0) })
    }

    /// Whether `cells` do what is claimed under `rule`. A claim is believed if it would take too
    /// long to disprove, or if the rule cannot run on the plane.
    pub async fn holds(self, cells: &Cells, rule: Rule, progress: &Progress) -> Result<bool> {
        const MOST_GENERATIONS: u64 = 10_000;
        const MOST_CELLS: u64 = 1 << 20;
        if rule.fills_empty_space() {
            return Ok(true);
        } else if u32::from(cells.highest_state()) >= rule.states() {
            return Ok(false);
        }
        let (start, rule) = (Shape::of(cells), rule.unmarked().without_chance());
        let most = self.period.min(MOST_GENERATIONS);
        for (period, phase) in (1..=most).zip(start.phases(rule, 0).skip(1)) {
            progress.tick(period, most).await?;
            let behaviour = match (phase.shift_from(&start), period) {
                (None, _) if (1..MOST_CELLS).contains(&phase.population()) => continue,
                (None, _) => return Ok(false),
                (Some([0, 0]), 1) => Behaviour::StillLife,
                (Some([0, 0]), _) => Behaviour::Oscillator,
                (Some(_), _) => Behaviour::Spaceship,
            };
            return Ok((behaviour, period) == (self.behaviour, self.period));
        }
        Ok(self.period > MOST_GENERATIONS)
    }
}

fn digit(byte: Option<u8>) -> Result<i64> {
    match byte {
        Some(byte @ b'0'..=b'9') => Ok((byte - b'0').into()),
        Some(byte @ b'a'..=b'z') => Ok((byte - b'a' + 10).into()),
        Some(byte) => bail!(Format, "{} cannot stand in an apgcode", describe_byte(byte)),
        None => bail!(Format, "the apgcode ends with y, which needs a digit after it"),
    }
}

/// Hands `visit` the column and the row of each cell in one layer of a code.
fn visit_layer(strips: &str, mut visit: impl FnMut(i64, i64)) -> Result<()> {
    let (mut x, mut top, mut bytes) = (0, 0, strips.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'w' => x += 2,
            b'x' => x += 3,
            b'y' => x += 4 + digit(bytes.next())?,
            b'z' => (x, top) = (0, top + 5),
            _ => {
                let column = digit(Some(byte))?;
                (0..5).filter(|row| column >> row & 1 == 1).for_each(|row| visit(x, top + row));
                x += 1;
            }
        }
    }
    Ok(())
}

/// Only a code of several layers needs its `rule`.
fn decode(code: &str, rule: Rule, batch: &mut Batch) -> Result<()> {
    let (kind, layers) = code.split_once('_').unwrap_or_default();
    if kind.starts_with('y') {
        bail!(
            Format,
            "a yl apgcode names a rate of growth, not its cells: download the pattern as RLE"
        );
    } else if layers.len() > LONGEST_CODE {
        bail!(Format, "an apgcode has at most 60,000 characters");
    } else if layers.contains('_') && !matches!(rule.family(), Family::Generations(_)) {
        bail!(
            Format,
            "an apgcode of more than two states needs its Generations rule after it, as in xq1_03_3/g3b2s"
        );
    }
    let mut cells = BTreeMap::<(i64, i64), u32>::new();
    for (layer, strips) in (0..).zip(layers.split('_')) {
        visit_layer(strips, |x, y| *cells.entry((y, x)).or_default() |= 1 << layer.min(31))?;
    }
    for ((y, x), layers) in cells {
        let mut states = 1..=(rule.states() - 1) as u8;
        let Some(state) = states.find(|&state| layers_of(state, rule) == layers) else {
            bail!(Format, "the apgcode has a cell in a state that {rule} lacks");
        };
        batch.runs.push(Run { x, y, length: 1, state });
    }
    let count = batch.runs.len();
    match kind.strip_prefix("xs") {
        Some(cells) if cells.parse() != Ok(count) => {
            bail!(Format, "the apgcode promises {cells} cells and has {count}: it may be cut short")
        }
        None if count == 0 => bail!(Format, "the apgcode has no cells: it may be cut short"),
        _ => Ok(()),
    }
}

pub(super) struct ApgcodeReader {
    text: Text,
    has_code: bool,
}

impl ApgcodeReader {
    pub fn new(text: Text) -> Self {
        Self { text, has_code: false }
    }
}

impl Reader for ApgcodeReader {
    fn read_next(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        self.text.skip_blanks()?;
        let number = self.text.line;
        let line = String::from_utf8_lossy(self.text.peek_line()?).trim().to_owned();
        let mut rule = line.strip_prefix("#r ").or(line.strip_prefix("#R "));
        let mut code = None;
        if is_code(&line) && self.has_code {
            return Err(second_pattern(number));
        } else if is_code(&line) {
            code = line.split('/').next();
            rule = line.split_once('/').map(|parts| parts.1);
        } else if let Some(comment) = line.strip_prefix(['#', '!']) {
            if rule.is_none() {
                header.keep_comment(comment.strip_prefix("C ").unwrap_or(comment));
            }
        } else if !(line.is_empty() || is_wrapper_line(line.as_bytes())) {
            return Err(self.text.error(format!("{} is not an apgcode", quoted(&line))));
        }
        if let Some(rule) = rule {
            header.set_rule(rule, number).map_err(|error| error.at_line(number))?;
        }
        if let Some(code) = code {
            let own = header.rule.or(header.overriding).unwrap_or_default();
            decode(code, own, batch).map_err(|error| error.at_line(number))?;
            header.set_name(code);
            header.claim = Claim::of(code);
            self.has_code = true;
        }
        self.text.take_line()?;
        Ok(self.text.peek()?.is_some())
    }
}
