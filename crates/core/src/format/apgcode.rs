//! Catagolue's apgcodes for still lifes, oscillators and spaceships, such as `xq4_153`.
//!
//! After the underscore come strips of five rows, a character for each column. A rule may follow a
//! slash, as in Catagolue's addresses.

use super::{
    Batch, Header, Reader, Run, second_pattern,
    text::{Text, describe_byte, is_wrapper_line, quoted},
};
use crate::{
    Behaviour, Cells, Result, Rule,
    error::bail,
    identify_async,
    identity::{USUAL_LIMIT, apgcode::LONGEST_CODE},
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
    pub async fn holds(self, cells: &Cells, rule: Rule) -> Result<bool> {
        if rule.fills_empty_space() {
            return Ok(true);
        }
        let Some(found) = identify_async(cells, rule, self.period.min(USUAL_LIMIT)).await? else {
            return Ok(self.period > USUAL_LIMIT);
        };
        Ok((found.behaviour, found.period, found.transient) == (self.behaviour, self.period, 0))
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

fn decode(code: &str, batch: &mut Batch) -> Result<()> {
    const ADVICE: &str = "download the pattern as RLE";
    let (kind, strips) = code.split_once('_').unwrap_or_default();
    if kind.starts_with('y') {
        bail!(Format, "a yl apgcode names a rate of growth, not its cells: {ADVICE}");
    } else if strips.contains('_') {
        bail!(Format, "apgcodes of more than two states are not supported: {ADVICE}");
    } else if strips.len() > LONGEST_CODE {
        bail!(Format, "an apgcode has at most 60,000 characters");
    }
    let (mut x, mut top, mut bytes) = (0, 0, strips.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'w' => x += 2,
            b'x' => x += 3,
            b'y' => x += 4 + digit(bytes.next())?,
            b'z' => (x, top) = (0, top + 5),
            _ => {
                let column = digit(Some(byte))?;
                let rows = (0..5).filter(|row| column >> row & 1 == 1);
                batch.runs.extend(rows.map(|row| Run { x, y: top + row, length: 1, state: 1 }));
                x += 1;
            }
        }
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
        if is_code(&line) && self.has_code {
            return Err(second_pattern(number));
        } else if is_code(&line) {
            let code = line.split('/').next().unwrap_or(&line);
            rule = line.get(code.len() + 1..);
            decode(code, batch).map_err(|error| error.at_line(number))?;
            header.set_name(code);
            header.claim = Claim::of(code);
            self.has_code = true;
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
        self.text.take_line()?;
        Ok(self.text.peek()?.is_some())
    }
}
