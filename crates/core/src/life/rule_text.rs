//! Rule strings as people write them, with Golly's `:T` suffix.

use std::{fmt, str::FromStr};

use super::{Family, Neighbours, Rule, Size, hensel, rule::CENTRE};
use crate::{Error, ErrorKind, Result, error::bail};

/// Rules known by name. Case, spaces and punctuation in a name do not matter.
#[doc(hidden)]
pub const NAMED_RULES: [(&str, &str); 21] = [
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
];

/// Names that are read, and never written or offered.
const OTHER_NAMES: [(&str, &str); 7] = [
    ("Game of Life", "B3/S23"),
    ("Conway's Game of Life", "B3/S23"),
    ("Conway", "B3/S23"),
    ("Conway's Life", "B3/S23"),
    ("Conway Life", "B3/S23"),
    ("HexLife", "B2/S34H"),
    ("LeapLife", "B2n3/S23-q"),
];

const INFECTIONS: [(&str, u8); 2] = [("Immigration", 2), ("QuadLife", 4)];
const ADVICE: &str = "teralife runs rules such as B3/S23, B2-a/S12, 345/2/4, B2/S34H and QuadLife";

/// All that a rule string can say.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleText {
    pub rule: Rule,
    pub torus: Option<Size>,
    /// Whether the rule's name ends in History or Super.
    is_annotated: bool,
}

#[doc(hidden)]
impl RuleText {
    /// The rule that overrides a file's when the user gives this text. LifeHistory and its like
    /// override nothing: overriding would silently leave out state F, and whoever asks for such a
    /// rule wants it.
    pub fn overriding(self) -> Option<Rule> {
        (!self.is_annotated).then_some(self.rule)
    }
}

/// A suffix that gives a rule of two states more of them, to annotate a pattern with. The odd ones
/// are alive, and the even ones dead.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Annotations {
    pub suffix: &'static str,
    pub states: u32,
}

impl Annotations {
    const ALL: [Self; 2] =
        [Self { suffix: "History", states: 7 }, Self { suffix: "Super", states: 26 }];

    /// A rule string without its torus and annotations, and the annotations. It need not be a rule
    /// that teralife runs.
    pub fn split(text: &str) -> (&str, Option<Self>) {
        let body = text.split(':').next().unwrap_or(text).trim();
        for annotations in Self::ALL {
            let length = body.len().saturating_sub(annotations.suffix.len());
            if let Some((base, suffix)) = body.split_at_checked(length)
                && length > 0
                && suffix.eq_ignore_ascii_case(annotations.suffix)
            {
                return (base.trim_end_matches([' ', '_', '-']), Some(annotations));
            }
        }
        (body, None)
    }
}

impl FromStr for RuleText {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let (body, annotations) = Annotations::split(text);
        let name = plain_name(body);
        let is_named = |known: &str| plain_name(known) == name;
        let rule = if let Some(&(_, colours)) = INFECTIONS.iter().find(|known| is_named(known.0)) {
            Rule::LIFE.in_family(Family::Infection(colours))
        } else {
            let named = NAMED_RULES.iter().chain(&OTHER_NAMES).find(|known| is_named(known.0));
            parse(named.map_or(body, |known| known.1))
                .map_err(|error| explain_if_triangular(body, error))?
        };
        if let Some(Annotations { suffix, .. }) = annotations.filter(|_| rule.states() > 2) {
            let why = format!("has more than two states, so {suffix} cannot follow");
            return Err(refuse(text, why));
        }
        Ok(Self { rule, torus: torus_of(text)?, is_annotated: annotations.is_some() })
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(without_torus(text)?.rule)
    }
}

fn without_torus(text: &str) -> Result<RuleText> {
    let parsed: RuleText = text.parse()?;
    if let Some(size) = parsed.torus {
        bail!(Rule, "rule {text:?} includes a torus: give the size {size} separately");
    }
    Ok(parsed)
}

fn plain_name(name: &str) -> String {
    let name = name.replace('&', "and").to_ascii_lowercase();
    name.chars().filter(|letter| !" '’_-".contains(*letter)).collect()
}

fn refuse(text: &str, why: impl AsRef<str>) -> Error {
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
    let only = |allowed: &str| lower.chars().all(|c| c.is_ascii_digit() || allowed.contains(c));
    let has_number = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
    let numbered = |letter: char| lower.strip_prefix(letter).is_some_and(has_number);
    if lower.starts_with("map") && lower.len() > 8 {
        Some("a MAP rule")
    } else if lower.ends_with("investigator") {
        Some("a StateInvestigator rule")
    } else if numbered('r') && lower.contains(',') {
        Some("a Larger than Life rule")
    } else if numbered('w') && only("w") {
        Some("a one-dimensional Wolfram rule")
    } else if lower.ends_with('h') && lower.contains(['o', 'm', 'p']) && only("bsch/-omp") {
        Some("a non-totalistic hexagonal rule")
    } else if lower.contains('/') || ['b', 's', 'g'].into_iter().any(numbered) {
        None
    } else {
        (lower.chars().filter(char::is_ascii_alphabetic).count() > 2)
            .then_some("a rule table or an unknown name")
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
            let known: Vec<_> = hensel::letters(count).filter(|_| most == 8).collect();
            let found = known.iter().find(|known| known.0 == letter.1.to_ascii_lowercase());
            let Some(&(_, cells)) = found else {
                let why = match known.iter().map(|known| known.0).collect::<String>() {
                    _ if "VvHh".contains(letter.1) => "one V or H may stand, at the very end",
                    _ if most < 8 => "non-totalistic V and H rules are not supported",
                    none if none.is_empty() => &format!("no letter can follow {count}"),
                    letters => &format!("only the letters {letters} can follow {count}"),
                };
                return Err(error_at(text, letter, why));
            };
            listed.push(hensel::smallest_image(cells));
        }
        if negated && listed.is_empty() {
            return Err(error_at(text, group[1], "the letters to leave out must follow"));
        }
        named.extend((0..512u32).filter(|&cells| {
            let is_listed =
                || listed.is_empty() || listed.contains(&hensel::smallest_image(cells)) != negated;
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
    /// [`RuleText::overriding`] for a text that must not name a torus.
    pub fn parse_overriding(text: &str) -> Result<Option<Self>> {
        Ok(without_torus(text)?.overriding())
    }

    /// Its name if it has one, and otherwise its canonical form.
    pub fn label(&self) -> String {
        let text = self.to_string();
        NAMED_RULES.iter().find(|named| named.1 == text).map_or(text, |named| named.0.to_owned())
    }

    /// The list of births (`centre` is 0) or survivals, in its shortest spelling.
    fn list(&self, centre: u32) -> String {
        let mut list = String::new();
        let mut cells = 0;
        let has_letters = self.neighbours() == Neighbours::Moore;
        let neighbours =
            (0..9).map(|bit| 1 << bit & self.neighbours().mask()).filter(|&bit| bit != 0);
        for (count, next) in (0..).zip(neighbours.chain([0])) {
            let (mut with, mut without) = (String::new(), String::from("-"));
            for (letter, cells) in hensel::letters(count).filter(|_| has_letters) {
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
        let (birth, survival) = (self.list(0), self.list(CENTRE));
        let suffix = match self.neighbours() {
            Neighbours::Moore => "",
            Neighbours::VonNeumann => "V",
            Neighbours::Hexagonal => "H",
        };
        f.pad(&match self.family() {
            Family::Plain => format!("B{birth}/S{survival}{suffix}"),
            Family::Generations(states) => format!("{survival}/{birth}/{states}{suffix}"),
            Family::Infection(colours) => INFECTIONS[usize::from(colours > 2)].0.to_owned(),
        })
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The torus that a rule string's suffix names. Every other surface is refused by name.
pub(crate) fn torus_of(text: &str) -> Result<Option<Size>> {
    let Some((body, suffix)) = text.split_once(':') else { return Ok(None) };
    let suffix = suffix.trim();
    let other = |surface: &str| {
        let advice = format!("to do without it, override the rule with {}", body.trim());
        Err(refuse(text, format!("is on {surface}, which is not supported: {advice}")))
    };
    match suffix.chars().next().map(|letter| letter.to_ascii_uppercase()) {
        None => return Ok(None),
        Some('T') => {}
        Some('P') => return other("a bounded plane"),
        Some('K') => return other("a Klein bottle"),
        Some('C') => return other("a cross-surface"),
        Some('S') => return other("a sphere"),
        Some(_) => return Err(refuse(text, "names an unknown surface: a torus is :T100,80")),
    }
    if suffix.contains(['+', '-']) {
        return other("a shifted torus");
    }
    let (width, height) = suffix[1..].split_once(',').unwrap_or((&suffix[1..], &suffix[1..]));
    match (width.trim().parse(), height.trim().parse()) {
        (Ok(0), Ok(0)) => Ok(None),
        (Ok(0), Ok(_)) | (Ok(_), Ok(0)) => other("an infinite tube"),
        (Ok(width), Ok(height)) => Size::from_sides(width, height).map(Some),
        _ => Err(refuse(text, "has a malformed torus: write :T100,80")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn canonical(text: &str) -> String {
        text.parse::<RuleText>().unwrap().rule.to_string()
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
        assert_eq!(canonical("LifeSuper"), "B3/S23");
        assert_eq!(canonical("B2/S34HHistory:T9,9"), "B2/S34H");
        assert_eq!(canonical("highlife history"), "B36/S23");
    }

    #[test]
    fn every_rule_reads_back_from_its_canonical_form() {
        for rule in (0..2000).map(Rule::random) {
            assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
        }
    }

    #[test]
    fn tori() {
        for (suffix, size) in
            [(":T100,80", (100, 80)), (":t100,80", (100, 80)), (":T100", (100, 100))]
        {
            let parsed: RuleText = format!("B3/S23{suffix}").parse().unwrap();
            assert_eq!(parsed.torus, Some(Size::of(size.0, size.1)));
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
            ("WireWorld", "\"WireWorld\" is a rule table or an unknown name"),
            ("345/2/257", "has 257 at character 7"),
            ("345/2/", "ends too soon"),
            ("B2z/S12", "'z' at character 3: only the letters aceikn"),
            ("B2-/S12", "'-' at character 3"),
            ("B15/S012V", "'5' at character 3: a cell has at most 4"),
            ("B2a/S34H", "'a' at character 3: non-totalistic V and H rules"),
            ("B3/S8a", "no letter can follow 8"),
            ("12/2H/4", "'H' at character 5: one V or H may stand, at the very end"),
            ("B2/S1VH", "'V' at character 6: one V or H"),
            ("B2/S3T", "triangular"),
            ("B45/S34XLE", "triangular"),
            ("B3/S23Investigator", "StateInvestigator"),
            ("345/2/4History", "more than two states"),
            ("B2o/S2m34H", "non-totalistic hexagonal"),
            ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
            ("MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAA", "MAP"),
            ("B3/S23:T0,68", "tube"),
            ("B3/S23:T30+5,20", "shifted"),
            ("B3/S23:P30,20", "plane"),
            ("B3/S23:K30*,20", "Klein"),
            ("B3/S23:C30,20", "cross-surface"),
            ("B3/S23:S30", "sphere"),
            ("B3/S23:Tx", "malformed"),
            ("B3/S23:é", "unknown surface"),
        ] {
            let message = text.parse::<RuleText>().unwrap_err().to_string();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
