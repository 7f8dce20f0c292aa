//! Catagolue's apgcodes for still lifes, oscillators and spaceships, such as `xq4_153`.
//!
//! After the underscore come strips of five rows, a character for each column. A rule may follow a
//! slash, as in Catagolue's addresses.

use super::{
    Batch, Header, Reader, Run,
    text::{Text, is_fence, quoted, shown},
};
use crate::Result;

/// The most characters after the underscore.
pub(crate) const LONGEST: usize = 60_000;

pub(crate) fn is_code(text: &str) -> bool {
    let number = |prefix: &str| text.strip_prefix(prefix)?.split_once('_').map(|parts| parts.0);
    ["xs", "xp", "xq", "yl"]
        .into_iter()
        .filter_map(number)
        .any(|number| !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit()))
}

pub(super) struct ApgcodeReader {
    text: Text,
    has_code: bool,
}

impl ApgcodeReader {
    pub fn new(text: Text) -> Self {
        Self { text, has_code: false }
    }

    fn decode(&self, code: &str, batch: &mut Batch) -> Result<()> {
        let (kind, strips) = code.split_once('_').unwrap_or_default();
        if kind.starts_with('y') {
            return Err(self.text.fault(
                "a yl apgcode names a rate of growth, not its cells: download the pattern as RLE",
            ));
        } else if strips.contains('_') {
            return Err(self.text.fault(
                "apgcodes of more than two states are not supported: download the pattern as RLE",
            ));
        } else if strips.len() > LONGEST {
            return Err(self.text.fault("an apgcode has at most 60,000 characters"));
        }
        let (mut x, mut top, mut bytes) = (0, 0, strips.bytes());
        let digit = |byte: Option<u8>| match byte {
            Some(byte @ (b'0'..=b'9' | b'a'..=b'z')) => {
                Ok(i64::from(char::from(byte).to_digit(36).unwrap_or(0)))
            }
            Some(byte) => {
                Err(self.text.fault(format!("{} cannot stand in an apgcode", shown(byte))))
            }
            None => Err(self.text.fault("the apgcode ends with y, which needs a digit after it")),
        };
        while let Some(byte) = bytes.next() {
            match byte {
                b'w' => x += 2,
                b'x' => x += 3,
                b'y' => x += 4 + digit(bytes.next())?,
                b'z' => (x, top) = (0, top + 5),
                _ => {
                    let column = digit(Some(byte))?;
                    batch.runs.extend((0..5).filter(|row| column >> row & 1 == 1).map(|row| Run {
                        x,
                        y: top + row,
                        length: 1,
                        state: 1,
                    }));
                    x += 1;
                }
            }
        }
        match kind.strip_prefix("xs") {
            Some(cells) if cells.parse() != Ok(batch.runs.len()) => Err(self.text.fault(format!(
                "the apgcode promises {cells} cells and has {}: it may be cut short",
                batch.runs.len()
            ))),
            None if batch.runs.is_empty() => {
                Err(self.text.fault("the apgcode has no cells: it may be cut short"))
            }
            _ => Ok(()),
        }
    }
}

impl Reader for ApgcodeReader {
    fn read(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        self.text.skip_blanks()?;
        let number = self.text.line;
        let line = String::from_utf8_lossy(self.text.peek_line()?).trim().to_owned();
        let mut rule = line.strip_prefix("#r ").or(line.strip_prefix("#R "));
        if is_code(&line) && self.has_code {
            return header.stop_at_second_pattern(&mut self.text);
        } else if is_code(&line) {
            let code = line.split('/').next().unwrap_or(&line);
            rule = line.get(code.len() + 1..);
            self.decode(code, batch)?;
            header.set_name(code);
            self.has_code = true;
        } else if !(line.is_empty() || line.starts_with(['#', '!']) || is_fence(line.as_bytes())) {
            return Err(self.text.fault(format!("{} is not an apgcode", quoted(&line))));
        }
        if let Some(rule) = rule {
            header.set_rule(rule).map_err(|error| error.at_line(number))?;
        }
        self.text.take_line()?;
        Ok(self.text.peek()?.is_some())
    }
}
