//! Which of a picture's two symbols is the live one.

/// Plaintext's own live symbols, which a picture may mix.
const PLAINTEXT_ALIVE: &str = "Oo*";
/// Symbols that people write for dead cells, the surest first: beside a dot, 0 is alive.
const DEAD: [&str; 2] = [".-_·~", "0b□○░"];
/// Symbols that are alive even in a picture that has no other.
const ALIVE: &str = "Oo*#1xXyzA@■●█";

/// The symbols of a picture or a table. One that its first rows lack is learnt when it comes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Symbols {
    dead: Option<char>,
    alive: Option<char>,
}

/// It is higher the more surely a symbol means a dead cell, and 0 if it does not mean one.
fn dead_rank(symbol: char) -> usize {
    DEAD.iter().position(|tier| tier.contains(symbol)).map_or(0, |tier| DEAD.len() - tier)
}

pub(super) fn is_dead(symbol: char) -> bool {
    dead_rank(symbol) > 0
}

pub(super) fn is_plaintext(symbol: char) -> bool {
    symbol == '.' || PLAINTEXT_ALIVE.contains(symbol)
}

/// Whether a character can stand for a cell. Counts, separators and the marks of comments and code
/// fences cannot.
pub(super) fn can_be_cell(symbol: char) -> bool {
    let is_reserved = matches!(symbol, '2'..='9' | '!' | '`' | ',' | ';' | '|' | '"');
    !is_reserved && !symbol.is_whitespace() && symbol != char::REPLACEMENT_CHARACTER
}

impl Symbols {
    /// The symbols of `.cells` and Life 1.05 files.
    pub const PLAINTEXT: Self = Self { dead: Some('.'), alive: Some('O') };

    /// The meaning of the `distinct` symbols of a picture, if it is clear.
    pub fn of(distinct: &[char]) -> Option<Self> {
        match *distinct {
            _ if !distinct.iter().copied().all(can_be_cell) => None,
            [] => Some(Self::default()),
            [only] if is_dead(only) => Some(Self { dead: Some(only), alive: None }),
            [only] if ALIVE.contains(only) => Some(Self { dead: None, alive: Some(only) }),
            [dead, alive] | [alive, dead] if dead_rank(dead) > dead_rank(alive) => {
                Some(Self { dead: Some(dead), alive: Some(alive) })
            }
            _ if distinct.contains(&'.') && distinct.iter().copied().all(is_plaintext) => {
                Some(Self::PLAINTEXT)
            }
            _ => None,
        }
    }

    /// Whether `symbol` is alive, or `None` if it is not one of this picture's.
    #[inline]
    pub fn is_alive(&mut self, symbol: char) -> Option<bool> {
        if self.dead == Some(symbol) {
            Some(false)
        } else if self.alive == Some(symbol) {
            Some(true)
        } else {
            self.learn(symbol)
        }
    }

    fn learn(&mut self, symbol: char) -> Option<bool> {
        let mixes_plaintext = self.dead.is_none_or(|dead| dead == '.')
            && self.alive.is_some_and(|alive| PLAINTEXT_ALIVE.contains(alive));
        if mixes_plaintext && PLAINTEXT_ALIVE.contains(symbol) {
            return Some(true);
        }
        let distinct: Vec<char> = self.dead.into_iter().chain(self.alive).chain([symbol]).collect();
        let wider = Self::of(&distinct).filter(|_| distinct.len() <= 2)?;
        let keeps = |old: Option<char>, new: Option<char>| old.is_none() || old == new;
        if !keeps(self.dead, wider.dead) || !keeps(self.alive, wider.alive) {
            return None;
        }
        *self = wider;
        Some(wider.alive == Some(symbol))
    }

    /// Whether a line is a comment. One that starts with `#` is a row if `#` is the live symbol,
    /// unless words follow.
    pub fn is_comment(&self, line: &[u8]) -> bool {
        let Some(rest) = line.strip_prefix(b"#") else { return line.starts_with(b"!") };
        let rest = String::from_utf8_lossy(rest);
        let mut trial = *self;
        if trial.is_alive('#') != Some(true) {
            return true;
        }
        let is_row =
            rest.chars().all(|symbol| !can_be_cell(symbol) || trial.is_alive(symbol).is_some());
        !is_row && rest.starts_with(|first: char| first.is_whitespace() || first.is_alphabetic())
    }

    pub fn has_dead(&self) -> bool {
        self.dead.is_some()
    }

    /// Whether the cells are written as 0 and 1, so that a line of numbers could pass for a row.
    pub fn is_binary(&self) -> bool {
        matches!((self.dead, self.alive), (Some('0'), _) | (None, Some('1')))
    }

    /// What to write in place of something that is not a cell.
    pub fn advice(&self) -> String {
        let (dead, alive) = (self.dead.unwrap_or('.'), self.alive.unwrap_or('O'));
        format!("write {dead} for dead and {alive} for alive")
    }
}
