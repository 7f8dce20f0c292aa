//! Rule strings as people write them. Nothing here looks for a file.

use std::fmt;

use super::{
    Chance, Family, Neighbours, Rule, built_in, hensel, map_text,
    range_text::{self, NAMED_RANGE_RULES},
    rule::CENTRE,
    rule_file,
    von_neumann::Author,
};
use crate::{Error, ErrorKind, Result};

/// Rules known by name. Case, spaces and punctuation in a name do not matter.
#[doc(hidden)]
pub const NAMED_RULES: [(&str, &str); 27] = [
    ("Life", "B3/S23"),
    ("HighLife", "B36/S23"),
    ("Day & Night", "B3678/S34678"),
    ("Seeds", "B2/S"),
    ("Life without Death", "B3/S012345678"),
    ("Maze", "B3/S12345"),
    ("Coral", "B3/S45678"),
    ("Diamoeba", "B35678/S5678"),
    ("Anneal", "B4678/S35678"),
    ("Morley", "B368/S245"),
    ("Replicator", "B1357/S1357"),
    ("2x2", "B36/S125"),
    ("Immigration", "Immigration"),
    ("QuadLife", "QuadLife"),
    ("Brian's Brain", "/2/3"),
    ("Star Wars", "345/2/4"),
    ("Fireworks", "2/13/21"),
    ("Lava", "12345/45678/8"),
    ("tlife", "B3/S2-i34q"),
    ("Just Friends", "B2-a/S12"),
    ("Hexagonal Life", "B2/S34H"),
    ("LifeHistory", "LifeHistory"),
    ("LifeSuper", "LifeSuper"),
    ("WireWorld", "WireWorld"),
    ("JvN29", "JvN29"),
    ("Nobili32", "Nobili32"),
    ("Hutton32", "Hutton32"),
];

/// Names that are read, and never written or offered.
const OTHER_NAMES: [(&str, &str); 9] = [
    ("Game of Life", "B3/S23"),
    ("Conway's Game of Life", "B3/S23"),
    ("Conway", "B3/S23"),
    ("Conway's Life", "B3/S23"),
    ("Conway Life", "B3/S23"),
    ("HexLife", "B2/S34H"),
    ("LeapLife", "B2n3/S23-q"),
    ("JvN-32", "Nobili32"),
    ("modJvN-32", "Hutton32"),
];

const INFECTIONS: [(&str, u8); 2] = [("Immigration", 2), ("QuadLife", 4)];
const ADVICE: &str = "teralife runs rules such as B3/S23, B2-a/S12, 345/2/4, B2/S34H and WireWorld";

/// The spelling of the rule that goes by this `name`, if one does.
fn spelling_of(name: &str) -> Option<&'static str> {
    let name = plain_name(name);
    NAMED_RULES
        .iter()
        .chain(&NAMED_RANGE_RULES)
        .chain(&OTHER_NAMES)
        .find(|known| plain_name(known.0) == name)
        .map(|it| it.1)
}

/// A `text` without this `suffix`, in any case, if it has it and more.
fn without_suffix<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    let (base, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    (end.eq_ignore_ascii_case(suffix) && !base.is_empty())
        .then(|| base.trim_end_matches([' ', '_', '-']))
}

#[doc(hidden)]
impl Rule {
    /// The rule of a [definition](Self::definition), or of any spelling that needs no file and names no
    /// surface.
    pub fn from_definition(text: &str) -> Result<Self> {
        let text = text.trim();
        if let Some((chance, rest)) = Chance::split_off(text).transpose()? {
            return Self::from_definition(rest)?.with_chance(chance);
        }
        if text.starts_with(rule_file::MARK) {
            return rule_file::parse(text);
        }
        let text = spelling_of(text).unwrap_or(text);
        let unmarked = without_marks(text);
        let marked = |suffix| Some((without_suffix(text, suffix)?, suffix));
        let (Err(_), Some((base, suffix))) = (&unmarked, marked("History").or(marked("Super")))
        else {
            return unmarked;
        };
        match without_marks(spelling_of(base).unwrap_or(base))? {
            base if base.states() > 2 => {
                Err(refuse(text, format!("has more than two states, so {suffix} cannot follow")))
            }
            base if base.range().is_some() => {
                Err(refuse(text, format!("is of Larger than Life, so {suffix} cannot follow")))
            }
            base if base.fills_empty_space() => {
                Err(refuse(text, format!("has B0, which is not supported with {suffix}")))
            }
            base if suffix == "Super" => built_in::with_super(base),
            base => Ok(base.in_family(Family::History)),
        }
    }
}

/// Whether a `text` is a mere name, which a user's own rule file may have too.
pub(crate) fn is_name(text: &str) -> bool {
    let is_numbered = text.starts_with(['b', 's', 'g', 'w', 'r', 'B', 'S', 'G', 'W', 'R'])
        && text[1..].starts_with(|c: char| c.is_ascii_digit());
    let is_notation = is_numbered || text.contains(['/', ',']) || text.starts_with("MAP");
    !is_notation && text.chars().filter(|c| c.is_alphabetic()).count() > 2
}

fn without_marks(text: &str) -> Result<Rule> {
    let wolfram = text.strip_prefix(['W', 'w']).and_then(|number| number.parse::<u64>().ok());
    match text {
        "WireWorld" => built_in::wire_world(),
        "JvN29" => built_in::after_von_neumann(text, Author::VonNeumann),
        "Nobili32" => built_in::after_von_neumann(text, Author::Nobili),
        "Hutton32" => built_in::after_von_neumann(text, Author::Hutton),
        _ if range_text::is_meant(text) => range_text::parse(text),
        _ if let Some(&(_, colours)) = INFECTIONS.iter().find(|known| known.0 == text) => {
            Ok(Rule::LIFE.in_family(Family::Infection(colours)))
        }
        _ if let Some(digits) = text.strip_prefix("MAP").or(text.strip_prefix("map")) => {
            map_text::parse_map(digits)
        }
        _ if let Some(number) = wolfram => match u8::try_from(number) {
            Ok(number) if number % 2 == 0 => Ok(map_text::wolfram(number)),
            _ => Err(refuse(text, "needs an even number from 0 to 254, as in Golly")),
        },
        _ => parse(text).map_err(|error| explain_if_triangular(text, error)),
    }
}

fn plain_name(name: &str) -> String {
    let name = name.replace('&', "and").to_ascii_lowercase();
    name.chars().filter(|letter| !" '’_-".contains(*letter)).collect()
}

pub(super) fn refuse(text: &str, why: impl AsRef<str>) -> Error {
    let shown: String = text.chars().take(60).collect();
    Error::new(ErrorKind::Rule, format!("rule {shown:?} {}", why.as_ref()))
}

/// Replaces a rule's `error` with a clearer one if the rule is triangular. That can be told only
/// after parsing has failed, since T is also a Hensel letter: B2/S34T is a valid rule.
fn explain_if_triangular(text: &str, error: Error) -> Error {
    let is_digit = |c: char| c.is_ascii_digit();
    let is_listed = |c: char| is_digit(c) || "BSCXYZbscxyz/".contains(c);
    let is_lists = |body: &str| body.contains(is_digit) && body.chars().all(is_listed);
    let mut bodies =
        ["T", "L", "LE", "LV", "LI", "LO"].iter().filter_map(|suffix| text.strip_suffix(suffix));
    if bodies.any(is_lists) { unsupported(text, "a triangular rule") } else { error }
}

fn unsupported(text: &str, kind: &str) -> Error {
    refuse(text, format!("is {kind}, which is not supported: {ADVICE}"))
}

/// The kind of a rule that other programs run and teralife does not.
fn unsupported_kind(text: &str) -> Option<&'static str> {
    let lower = text.to_ascii_lowercase();
    if lower.ends_with("investigator") {
        Some("a StateInvestigator rule")
    } else {
        is_name(text).then_some("an unknown name")
    }
}

/// What a part of a rule string lists.
#[derive(Clone, Copy, PartialEq)]
enum Label {
    Birth,
    Survival,
    States,
}

/// A part of a rule string: its letter if it has one, and its characters with their positions.
type Part = (Option<Label>, Vec<(usize, char)>);

fn error_at(text: &str, (index, letter): (usize, char), why: &str) -> Error {
    refuse(text, format!("has {letter:?} at character {}: {why}", index + 1))
}

/// Cuts a rule string at each slash and at each letter that starts a part.
fn split(text: &str, body: &str) -> Result<Vec<Part>> {
    let mut parts: Vec<Part> = vec![(None, Vec::new())];
    for (index, letter) in body.chars().enumerate().filter(|(_, letter)| *letter != ' ') {
        let last = parts.len() - 1;
        let is_fresh = parts[last] == (None, Vec::new());
        let label = match letter.to_ascii_lowercase() {
            'b' => Label::Birth,
            's' => Label::Survival,
            // Elsewhere, c is a Hensel letter.
            'c' if is_fresh => Label::States,
            'g' => Label::States,
            '/' | '_' => {
                parts.push((None, Vec::new()));
                continue;
            }
            _ => {
                parts[last].1.push((index, letter));
                continue;
            }
        };
        if parts.iter().any(|earlier| earlier.0 == Some(label)) {
            return Err(error_at(text, (index, letter), "it may stand only once"));
        } else if is_fresh {
            parts[last].0 = Some(label);
        } else {
            parts.push((Some(label), Vec::new()));
        }
    }
    Ok(parts)
}

/// The arrangements of neighbours that a list such as `2-i34q` names.
fn arrangements(text: &str, list: &[(usize, char)], neighbours: Neighbours) -> Result<Vec<u32>> {
    let most = neighbours.mask().count_ones();
    let mut named = Vec::new();
    for group in list.chunk_by(|_, next| !next.1.is_ascii_digit()) {
        let count = group[0].1.to_digit(10).ok_or_else(|| error_at(text, group[0], ADVICE))?;
        if count > most {
            return Err(error_at(text, group[0], &format!("a cell has at most {most} neighbours")));
        }
        let negated = group.get(1).is_some_and(|minus| minus.1 == '-');
        let mut listed = Vec::new();
        for &letter in &group[1 + usize::from(negated)..] {
            let known: Vec<_> = hensel::letters(count, neighbours).collect();
            let found = known.iter().find(|known| known.0 == letter.1.to_ascii_lowercase());
            let Some(&(_, cells)) = found else {
                let why = match known.iter().map(|known| known.0).collect::<String>() {
                    _ if "VvHh".contains(letter.1) => "one V or H may stand, at the very end",
                    _ if most == 4 => "a V rule has no letters, but can be written as a MAP",
                    none if none.is_empty() => &format!("no letter can follow {count}"),
                    letters => &format!("only the letters {letters} can follow {count}"),
                };
                return Err(error_at(text, letter, why));
            };
            listed.push(hensel::smallest_image(cells, neighbours));
        }
        if negated && listed.is_empty() {
            return Err(error_at(text, group[1], "the letters to leave out must follow"));
        }
        named.extend((0..512u32).filter(|&cells| {
            let is_listed = || {
                listed.is_empty()
                    || listed.contains(&hensel::smallest_image(cells, neighbours)) != negated
            };
            cells & !neighbours.mask() == 0 && cells.count_ones() == count && is_listed()
        }));
        named.sort_unstable();
        named.dedup();
    }
    Ok(named)
}

fn family(text: &str, digits: &[(usize, char)]) -> Result<Family> {
    const RANGE: &str = "the number of states is from 2 to 256";
    if let Some(&other) = digits.iter().find(|digit| !digit.1.is_ascii_digit()) {
        return Err(error_at(text, other, RANGE));
    }
    let number: String = digits.iter().map(|digit| digit.1).collect();
    match (number.parse(), digits.first()) {
        (Ok(2), _) => Ok(Family::Plain),
        (Ok(states @ 3..=256), _) => Ok(Family::Generations(states)),
        (_, Some(first)) => {
            Err(refuse(text, format!("has {number:.12} at character {}: {RANGE}", first.0 + 1)))
        }
        (_, None) => Err(refuse(text, format!("ends too soon: {RANGE}"))),
    }
}

fn parse(text: &str) -> Result<Rule> {
    if let Some(kind) = unsupported_kind(text) {
        return Err(unsupported(text, kind));
    }
    let (body, neighbours) = match (text.strip_suffix(['V', 'v']), text.strip_suffix(['H', 'h'])) {
        (Some(body), _) => (body, Neighbours::VonNeumann),
        (_, Some(body)) => (body, Neighbours::Hexagonal),
        _ => (text, Neighbours::Moore),
    };
    let mut parts = split(text, body)?;
    let labelled = parts.iter().position(|part| part.0 == Some(Label::States));
    let third = (parts.len() == 3 && parts[2].0.is_none()).then_some(2);
    let family = match labelled.or(third) {
        Some(index) => family(text, &parts.remove(index).1)?,
        None => Family::Plain,
    };
    let none = Vec::new();
    let (birth, survival) = match &parts[..] {
        [(Some(Label::Birth), birth)] => (birth, &none),
        [(Some(Label::Survival), survival)] => (&none, survival),
        [(Some(Label::Birth), birth), (_, survival)]
        | [(None, birth), (Some(Label::Survival), survival)]
        | [(_, survival), (_, birth)] => (birth, survival),
        _ => {
            let why = format!("needs one list of births and one of survivals: {ADVICE}");
            return Err(refuse(text, why));
        }
    };
    let lists = [arrangements(text, birth, neighbours)?, arrangements(text, survival, neighbours)?];
    let lives =
        |cells: u32| lists[usize::from(cells & CENTRE != 0)].contains(&(cells & neighbours.mask()));
    Ok(Rule::from_fn(neighbours, lives).in_family(family))
}

#[doc(hidden)]
impl Rule {
    /// Its canonical form, or a `MAP` where that has letters on hexagons, which Golly does not read.
    pub fn as_golly_writes_it(&self) -> String {
        let text = self.to_string();
        let has_letters = self.neighbours() == Neighbours::Hexagonal
            && self.in_family(Family::Plain).to_string().contains(['m', 'o', 'p']);
        if has_letters { self.as_map() } else { text }
    }

    fn as_map(&self) -> String {
        match self.family() {
            Family::Generations(states) => format!("{}/{states}", map_text::map_of(self)),
            _ => map_text::map_of(self) + self.suffix(),
        }
    }

    fn suffix(&self) -> &'static str {
        match self.family() {
            Family::History => "History",
            Family::Super => "Super",
            _ => "",
        }
    }

    /// Its name if it has one, and otherwise its canonical form.
    pub fn label(&self) -> String {
        let text = self.to_string();
        NAMED_RULES
            .iter()
            .chain(&NAMED_RANGE_RULES)
            .find(|named| named.1 == text)
            .map_or(text, |named| named.0.to_owned())
    }

    /// The list of births (`centre` is 0) or survivals, in its shortest spelling.
    fn list(&self, centre: u32) -> String {
        let mut list = String::new();
        let mut cells = 0;
        let neighbours =
            (0..9).map(|bit| 1 << bit & self.neighbours().mask()).filter(|&bit| bit != 0);
        for (count, next) in (0..).zip(neighbours.chain([0])) {
            let (mut with, mut without) = (String::new(), String::from("-"));
            for (letter, cells) in hensel::letters(count, self.neighbours()) {
                if self.lives(cells | centre) { &mut with } else { &mut without }.push(letter);
            }
            if !with.is_empty() && without.len() > 1 {
                list +=
                    &format!("{count}{}", if without.len() < with.len() { without } else { with });
            } else if self.lives(cells | centre) {
                list += &count.to_string();
            }
            cells |= next;
        }
        list
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(definition) = self.details() {
            return f.pad(&definition.name);
        } else if !self.is_unchanged_by(hensel::symmetries(self.neighbours())) {
            let wolfram = map_text::wolfram_number(self);
            return f.pad(&wolfram.map_or_else(|| self.as_map(), |number| format!("W{number}")));
        }
        let (birth, survival) = (self.list(0), self.list(CENTRE));
        let neighbours = match self.neighbours() {
            Neighbours::Moore => "",
            Neighbours::VonNeumann => "V",
            Neighbours::Hexagonal => "H",
        };
        f.pad(&match self.family() {
            Family::Generations(states) => format!("{survival}/{birth}/{states}{neighbours}"),
            Family::Infection(colours) => INFECTIONS[usize::from(colours > 2)].0.to_owned(),
            Family::WireWorld => "WireWorld".to_owned(),
            _ if self.has_marks() && self.unmarked().without_chance() == Self::LIFE => {
                format!("Life{}", self.suffix())
            }
            _ => format!("B{birth}/S{survival}{neighbours}{}", self.suffix()),
        })
    }
}

/// Two chances, or two files of one name, are told apart, so this can be a key.
impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{self}", self.chance().prefix())?;
        self.file().map_or(Ok(()), |text| write!(f, " #{:08x}", crc32fast::hash(text.as_bytes())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn canonical(text: &str) -> String {
        Rule::from_definition(text).unwrap().to_string()
    }

    #[test]
    fn spellings() {
        for text in
            ["B3/S23", "b3s23", "B3S23", "S23/B3", "23/3", "Life", "Conway", " b3 / s32 ", "B3/23"]
        {
            assert_eq!(canonical(text), "B3/S23", "{text}");
        }
        assert_eq!(canonical("3/23"), "B23/S3");
        assert_eq!(canonical("/2"), "B2/S");
        assert_eq!(canonical("B3"), "B3/S");
        assert_eq!(canonical("day and night"), "B3678/S34678");
        for text in ["345/2/4", "B2/S345/4", "B2/S345/C4", "g4b2s345", "Star Wars"] {
            assert_eq!(canonical(text), "345/2/4", "{text}");
        }
        assert_eq!(canonical("23/3/2"), "B3/S23");
        assert_eq!(canonical("b2cekin/s12"), "B2-a/S12");
        assert_eq!(canonical("B3/S2-i34q"), "B3/S2-i34q");
        assert_eq!(canonical("B2-cekin/S1ec"), "B2a/S1");
        assert_eq!(canonical("012/13v"), "B13/S012V");
        assert_eq!(canonical("B2/S12/C4H"), "12/2/4H");
        assert_eq!(canonical("quadlife"), "QuadLife");
        for (name, text) in NAMED_RULES {
            assert_eq!(canonical(name), text);
        }
        assert_eq!(canonical("LeapLife"), "B2n3/S23-q");
        assert_eq!(canonical("HexLife"), "B2/S34H");
        assert_eq!(canonical("Conway's Life"), "B3/S23");
        assert_eq!(canonical("B2/S34T"), "B2/S34t");
        assert_eq!(canonical("b3/s23super"), "LifeSuper");
        assert_eq!(canonical("B2/S34HHistory"), "B2/S34HHistory");
        assert_eq!(canonical("highlife history"), "B36/S23History");
        assert_eq!(canonical("b2-mp/s2m3omp4h"), "B2o/S2m34H");
        assert_eq!(canonical("w22"), "W22");
        assert_eq!(canonical("JvN-29"), "JvN29");
        let life = "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";
        assert_eq!(canonical(life), "B3/S23");
        assert_eq!(canonical(&format!("{life}==/4")), "23/3/4");
        assert_eq!(canonical("MAPAAD//w/3"), "MAPAAD//w/3");
    }

    #[test]
    fn every_rule_reads_back_from_its_canonical_form() {
        for rule in (0..2000).map(Rule::random) {
            assert_eq!(Rule::from_definition(&rule.to_string()).unwrap(), rule);
            assert_eq!(Rule::from_definition(&rule.as_golly_writes_it()).unwrap(), rule);
        }
    }

    #[test]
    fn refusals_name_the_cause() {
        for (text, cause) in [
            ("B39/S23", "'9' at character 3"),
            ("B3/S2x", "'x' at character 6"),
            ("B3/B3", "only once"),
            ("", "needs one list"),
            ("23", "needs one list"),
            ("W31", "an even number"),
            ("B013/S238History", "B0"),
            ("345/2/257", "has 257 at character 7"),
            ("345/2/", "ends too soon"),
            ("B2z/S12", "'z' at character 3: only the letters aceikn"),
            ("B2-/S12", "'-' at character 3"),
            ("B15/S012V", "'5' at character 3: a cell has at most 4"),
            ("B2a/S34H", "'a' at character 3: only the letters mop"),
            ("B2a/S3V", "a V rule has no letters"),
            ("B3/S8a", "no letter can follow 8"),
            ("12/2H/4", "'H' at character 5: one V or H may stand, at the very end"),
            ("B2/S1VH", "'V' at character 6: one V or H"),
            ("B2/S3T", "triangular"),
            ("B45/S34XLE", "triangular"),
            ("B3/S23Investigator", "StateInvestigator"),
            ("345/2/4History", "more than two states"),
            ("R5,C0,M1,S34..58,B34..45,NMHistory", "History cannot follow"),
            ("MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAA", "MAP"),
        ] {
            let message = Rule::from_definition(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
