//! Mirek's Cellebration (`.mcl`): a keyword on each line, and run-length cells after each `#L`.

use super::{
    Batch, Header, Placement, Reader, Run, second_pattern,
    text::{Text, describe_byte, is_blank, is_wrapper_line, quoted, starts_with},
};
use crate::{Result, Size, error::bail, life::Surface};

pub(super) const MARK: &str = "#MCell";

#[derive(Default)]
pub(super) struct McellReader {
    text: Text,
    /// The name of the file's family of rules, if teralife does not run that family.
    unsupported_game: Option<String>,
    /// Whether its states above 1 are those of dying cells, and not mere colours.
    is_generations: bool,
    board: Option<Size>,
    wraps: bool,
    /// Whether MCell adds or removes cells of its own as it runs.
    has_diversities: bool,
    has_cells: bool,
    is_within_cells: bool,
    x: i64,
    y: i64,
    /// The count being read, and what a letter from a to j has added to the next state. A line may
    /// end after either.
    count: Option<u32>,
    prefix: u32,
}

impl McellReader {
    pub fn new(text: Text) -> Self {
        Self { text, ..Self::default() }
    }

    /// Reads a line that holds no cells. Colours and speeds are passed over.
    fn read_setting(&mut self, line: &str, header: &mut Header) -> Result<()> {
        let (keyword, value) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        match (keyword.to_ascii_uppercase().as_str(), value.trim()) {
            ("#GAME", game) if game.eq_ignore_ascii_case("Life") => {}
            ("#GAME", game)
                if ["Generations", "Larger than Life"]
                    .iter()
                    .any(|it| game.eq_ignore_ascii_case(it)) =>
            {
                self.is_generations = true;
            }
            ("#GAME", game) => self.unsupported_game = Some(quoted(game)),
            ("#RULE", _) if self.unsupported_game.is_some() => {}
            ("#RULE" | "#GOLLY", rule) => header.set_rule(rule, self.text.line - 1)?,
            ("#BOARD", size) => self.board = Some(size.parse::<Size>()?.on(Surface::Torus)?),
            ("#WRAP", flag) => self.wraps = flag != "0",
            ("#D", _) => header.add_comment(&line[2..]),
            ("#DIV", settings) => self.has_diversities |= !settings.contains("act=0"),
            _ if line.is_empty() || line.starts_with('#') || is_wrapper_line(line.as_bytes()) => {}
            _ => bail!(Format, "{} is not a line of MCell, which starts with #", quoted(line)),
        }
        Ok(())
    }

    fn check_game(&self, header: &Header) -> Result<()> {
        header.check_rule()?;
        match &self.unsupported_game {
            Some(game) if header.rule.is_none() && header.overriding.is_none() => bail!(
                Rule,
                "MCell's game {game} is not supported: teralife runs its Life, Generations and Larger than Life"
            ),
            _ => Ok(()),
        }
    }

    fn read_cell_byte(&mut self, byte: u8, batch: &mut Batch) -> Result<()> {
        let length = self.count.unwrap_or(1);
        match byte {
            b'0'..=b'9' => {
                let count = u64::from(self.count.unwrap_or(0)) * 10 + u64::from(byte - b'0');
                if !(1..=Size::MAX_SIDE.into()).contains(&count) {
                    bail!(Format, "a count is not from 1 to 2,000,000,000");
                }
                self.count = Some(count as u32);
                return Ok(());
            }
            b'a'..=b'j' => {
                self.prefix = 24 * u32::from(byte - b'a' + 1);
                return Ok(());
            }
            _ if is_blank(byte) => return Ok(()),
            b'.' => self.x += i64::from(length),
            b'$' => {
                self.x = 0;
                self.y += i64::from(length);
            }
            b'A'..=b'X' => {
                let Ok(state) = u8::try_from(self.prefix + u32::from(byte - b'@')) else {
                    bail!(Format, "a state is above 255, which is jO");
                };
                batch.runs.push(Run { x: self.x, y: self.y, length, state });
                batch.note_state(state, self.text.line);
                self.x += i64::from(length);
            }
            _ => bail!(
                Format,
                "{} is not a cell: MCell has . for dead, and letters",
                describe_byte(byte)
            ),
        }
        if self.x.max(self.y) > Size::MAX_SIDE.into() {
            bail!(Size, "the pattern is larger than any torus: a side is at most 2,000,000,000");
        }
        self.count = None;
        self.prefix = 0;
        Ok(())
    }

    fn finish(&self, header: &mut Header) -> Result<()> {
        self.check_game(header)?;
        if self.count.is_some() || self.prefix > 0 {
            bail!(Format, "the cells end within a run: the file may be cut short");
        }
        if self.is_generations && header.rule.is_none() && header.overriding.is_none() {
            bail!(Rule, "the file is for a game that needs a rule, and names none: give the rule");
        }
        header.has_colours = !self.is_generations && self.unsupported_game.is_none();
        if self.has_diversities {
            header.refuse_unless_overridden("a diversity of MCell's, such as noise")?;
        }
        let Some(board) = self.board else { return Ok(()) };
        header.placement = Placement::Board(board.width(), board.height());
        header.size =
            header.size.or(Some(if self.wraps { board } else { board.on(Surface::Bounded)? }));
        Ok(())
    }

    /// Reads one byte of cells, or one line of anything else. Returns whether there is more.
    fn read_byte_or_line(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        if self.is_within_cells {
            match self.text.peek()? {
                None | Some(b'\n') => self.is_within_cells = false,
                Some(byte) => {
                    self.read_cell_byte(byte, batch)?;
                    self.text.skip(1);
                }
            }
            return Ok(true);
        }
        self.text.skip_blanks()?;
        match self.text.lookahead(2)? {
            [] => return Ok(false),
            [b'#', b'L', ..] => {
                self.check_game(header)?;
                self.text.skip(2);
                self.has_cells = true;
                self.is_within_cells = true;
            }
            _ => {
                let line = self.text.take_line()?;
                if self.has_cells && starts_with(&line, MARK) {
                    return Err(second_pattern(self.text.line - 1));
                }
                self.read_setting(line.trim(), header)?;
            }
        }
        Ok(true)
    }
}

impl Reader for McellReader {
    fn read_next(&mut self, header: &mut Header, batch: &mut Batch) -> Result<bool> {
        let line = self.text.line;
        let has_more =
            self.read_byte_or_line(header, batch).map_err(|error| error.at_line(line))?;
        if !has_more {
            self.finish(header)?;
        }
        Ok(has_more)
    }
}
