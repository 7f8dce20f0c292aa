//! The three spellings of Larger than Life: `R5,C0,M1,S34..58,B34..45,NM`, `5,34,45,34,58`, and HROT's
//! `R5,C0,S33-57,B34-45`.

use std::{fmt, ops::RangeInclusive};

use super::{
    Random, Rule,
    range::{Neighbourhood, RangeRule},
    rule_file::Definition,
    rule_text::refuse,
};
use crate::Result;

/// Rules known by name.
#[doc(hidden)]
pub const NAMED_RANGE_RULES: [(&str, &str); 4] = [
    ("Bosco", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Majority", "R4,C0,M1,S41..81,B41..81,NM"),
    ("Waffle", "R7,C0,M1,S100..200,B75..170,NM"),
    ("Ripples", "R7,C12,M0,S25..70,B28..100,NC"),
];

const LARGEST_RADIUS: u32 = 500;
const LARGEST_GAUSSIAN: u32 = 50;
/// This bounds the work for each cell of a custom or weighted neighbourhood.
const LONGEST: usize = 4096;

const LETTERS: [(&str, Neighbourhood); 14] = [
    ("M", Neighbourhood::Square),
    ("N", Neighbourhood::Diamond),
    ("C", Neighbourhood::Circle),
    ("2", Neighbourhood::Euclidean),
    ("B", Neighbourhood::Checkerboard),
    ("D", Neighbourhood::AlignedCheckerboard),
    ("+", Neighbourhood::Cross),
    ("X", Neighbourhood::Saltire),
    ("*", Neighbourhood::Star),
    ("#", Neighbourhood::Hash),
    ("H", Neighbourhood::Hexagon),
    ("A", Neighbourhood::Asterisk),
    ("3", Neighbourhood::Tripod),
    ("G", Neighbourhood::Gaussian),
];

/// What a part of a rule says, or else what is wrong with the rule.
type Read<T> = std::result::Result<T, String>;

/// Whether a `text` begins as only these rules do.
pub(super) fn is_meant(text: &str) -> bool {
    let rest = text.strip_prefix(['R', 'r']).filter(|_| text.contains(','));
    let is_five = text.split(',').count() == 5 && !text.contains('/');
    rest.or(is_five.then_some(text)).is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()))
}

fn number(digits: &str) -> Read<u32> {
    let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit());
    let number = digits.parse().ok().filter(|_| is_plain);
    number.ok_or_else(|| format!("has {digits:.20?} where a whole number should be"))
}

/// The ranges of a list, in order and with those that touch joined.
fn list(items: &str) -> Read<Vec<RangeInclusive<u32>>> {
    let mut ranges = Vec::new();
    for item in items.split(',').filter(|item| !item.is_empty()) {
        let (least, most) = item.split_once("..").or(item.split_once('-')).unwrap_or((item, item));
        ranges.push(number(least)?..=number(most)?);
        if ranges[ranges.len() - 1].is_empty() {
            return Err(format!("has the range {item}, whose lower end must come first"));
        }
    }
    ranges.sort_by_key(|range| *range.start());
    ranges.dedup_by(|next, kept| {
        let touches = *next.start() <= kept.end().saturating_add(1);
        if touches {
            *kept = *kept.start()..=*kept.end().max(next.end());
        }
        touches
    });
    Ok(ranges)
}

fn hexadecimal(digits: &str) -> Read<Vec<u8>> {
    let value = |digit: char| {
        let why = || format!("has {digit:?} where a hexadecimal digit should be");
        digit.to_digit(16).map(|value| value as u8).ok_or_else(why)
    };
    digits.chars().map(value).collect()
}

fn neighbourhood(spelling: &str, radius: u32, states: u32) -> Read<Neighbourhood> {
    let cells = (2 * radius as usize + 1).pow(2);
    // That letter only tells Golly to draw hexagons.
    let digits = spelling.get(1..).map_or("", |rest| rest.strip_suffix('H').unwrap_or(rest));
    if spelling.ends_with('L') {
        Err("is a triangular rule, which is not supported".to_owned())
    } else if spelling.contains(",P") {
        Err("has LifeViewer's chances, which are not supported".to_owned())
    } else if spelling.starts_with('@') {
        let digits = hexadecimal(digits)?;
        if digits.len() != cells / 4 {
            return Err(format!("needs {} digits after @, and has {}", cells / 4, digits.len()));
        }
        let mut bits = Vec::from_iter((0..cells - 1).map(|at| digits[at / 4] << (at % 4) & 8 != 0));
        bits.insert(cells / 2, true);
        Ok(Neighbourhood::Custom(bits))
    } else if spelling.starts_with('W') {
        let (weights, values) = digits.split_once(',').unwrap_or((digits, ""));
        let (weights, values) = (hexadecimal(weights)?, hexadecimal(values)?);
        if ![cells, 2 * cells].contains(&weights.len()) {
            return Err(format!(
                "needs {cells} or {} digits after W, and has {}",
                2 * cells,
                weights.len()
            ));
        } else if ![0, states as usize].contains(&values.len()) {
            return Err(format!("needs a digit after its weights for each of its {states} states"));
        }
        // The highest bit is a sign, and the rest a magnitude.
        let weight = |digits: &[u8]| {
            let magnitude =
                digits[1..].iter().fold(digits[0] & 7, |high, low| high << 4 | low) as i8;
            if digits[0] < 8 { magnitude } else { -magnitude }
        };
        Ok(Neighbourhood::Weighted(
            weights.chunks(weights.len() / cells).map(weight).collect(),
            values,
        ))
    } else if spelling == "G" && radius > LARGEST_GAUSSIAN {
        Err(format!("is Gaussian, so its radius is at most {LARGEST_GAUSSIAN}"))
    } else {
        let letters = LETTERS.map(|letter| letter.0).join(" ");
        let named = LETTERS.into_iter().find(|letter| letter.0 == spelling).map(|letter| letter.1);
        named.ok_or_else(|| {
            format!("has the neighbourhood {spelling:.20?}, which is none of {letters} @ W")
        })
    }
}

/// Reads a `text` in capitals, with no spaces.
fn read(text: &str) -> Read<RangeRule> {
    if let [radius, b_least, b_most, s_least, s_most] = text.split(',').collect::<Vec<_>>()[..]
        && !text.starts_with('R')
    {
        return read(&format!("R{radius},C0,M1,S{s_least}..{s_most},B{b_least}..{b_most},NM"));
    }
    let (text, spelling) = text.split_once(",N").unwrap_or((text, "M"));
    let parts = text.strip_prefix('R').and_then(|rest| {
        let (radius, rest) = rest.split_once(",C")?;
        let (states, lists) = rest.split_once(",S")?;
        Some((radius, states, lists.split_once(",B")?))
    });
    let Some((radius, states, (survival, birth))) = parts else {
        return Err("needs R, C, S and B in that order, as in R5,C0,M1,S34..58,B34..45,NM or R2,C0,S6-9,B7-8".to_owned());
    };
    let (states, middle) = states.split_once(",M").map_or((states, None), |(c, m)| (c, Some(m)));
    let (radius, states) = (number(radius)?, number(states)?.max(2));
    if !(1..=LARGEST_RADIUS).contains(&radius) {
        return Err(format!("has R{radius}: the radius is from 1 to {LARGEST_RADIUS}"));
    } else if states > 256 {
        return Err(format!("has C{states}: there are at most 256 states"));
    } else if birth.contains(",P") {
        return Err("has LifeViewer's chances, which are not supported".to_owned());
    }
    let lists = [list(birth)?, list(survival)?];
    let counts_middle = match middle {
        Some("0" | "1") if lists.iter().any(|list| list.len() != 1) => {
            return Err("has M, so S and B must have one range each".to_owned());
        }
        None | Some("0" | "1") => middle.map(|middle| middle == "1"),
        Some(_) => return Err("must have M0 or M1, which counts the middle cell".to_owned()),
    };
    let (neighbourhood, spelling) = (neighbourhood(spelling, radius, states)?, spelling.to_owned());
    Ok(RangeRule { radius, states, neighbourhood, lists, counts_middle, spelling })
}

pub(super) fn parse(text: &str) -> Result<Rule> {
    if text.len() > LONGEST {
        return Err(refuse(text, format!("is longer than {LONGEST} characters")));
    }
    let range =
        read(&text.replace(' ', "").to_ascii_uppercase()).map_err(|why| refuse(text, why))?;
    let name = range.to_string();
    let make = || {
        let highest = range.highest_count();
        if let Some(counts) = range.lists.iter().flatten().find(|counts| *counts.end() > highest) {
            return Err(refuse(
                text,
                format!("has the count {}, and none is over {highest}", counts.end()),
            ));
        }
        Ok(Definition::of_range(name.clone(), range))
    };
    Definition::of(&name, make).map(Rule::of_range)
}

/// Golly's canonical form, which keeps to the notation that the rule came in.
impl fmt::Display for RangeRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let item = |counts: &RangeInclusive<u32>| match (counts.start(), counts.end()) {
            (least, most) if self.counts_middle.is_some() => format!("{least}..{most}"),
            (least, most) if least == most => least.to_string(),
            (least, most) => format!("{least}-{most}"),
        };
        let [birth, survival] =
            self.lists.each_ref().map(|list| Vec::from_iter(list.iter().map(item)).join(","));
        write!(f, "R{},C{}", self.radius, if self.states == 2 { 0 } else { self.states })?;
        self.counts_middle.map_or(Ok(()), |counts| write!(f, ",M{}", u8::from(counts)))?;
        write!(f, ",S{survival},B{birth}")?;
        if self.counts_middle.is_some() || self.neighbourhood != Neighbourhood::Square {
            write!(f, ",N{}", self.spelling)?;
        }
        Ok(())
    }
}

/// The text of a rule of any neighbourhood and at most the `largest` radius, the same for the same `seed`. Its
/// lists are short ranges all over the counts, so that a soup seldom dies. It has no B0.
#[doc(hidden)]
pub fn random_range_rule(seed: u64, largest: u32) -> String {
    let mut random = Random::new(seed);
    let (radius, states) =
        (1 + random.below(largest), [2, 2, 2, 3, 4, 11][random.below(6) as usize]);
    let cells = (2 * radius + 1).pow(2);
    let mut digits = |count: u32, below: u32| {
        String::from_iter((0..count).map(|_| format!("{:X}", random.below(below))))
    };
    let spelling = match seed as usize % 21 {
        14 if radius < 10 => format!("@{}", digits(cells / 4, 16)),
        15 if radius < 10 => format!("W7{}", digits(cells - 1, 11)),
        16 if radius < 10 => format!("W7{},0F{}", digits(2 * cells - 1, 9), digits(states - 2, 16)),
        13 if radius > LARGEST_GAUSSIAN => "M".to_owned(),
        kind @ 0..14 => LETTERS[kind].0.to_owned(),
        kind => LETTERS[kind % 2].0.to_owned(),
    };
    let Ok(mut rule) = read(&format!("R{radius},C{states},S,B,N{spelling}")) else {
        return spelling;
    };
    let highest = rule.highest_count().max(1);
    rule.counts_middle = [None, None, None, Some(false), Some(true)][random.below(5) as usize];
    for list in &mut rule.lists {
        let mut least = 1 + random.below(highest / 8 + 1);
        while least <= highest && list.len() < if rule.counts_middle.is_some() { 1 } else { 6 } {
            let most = (least
                + random.below(highest / if rule.counts_middle.is_some() { 2 } else { 8 } + 1))
            .min(highest);
            list.push(least..=most);
            least = most + 2 + random.below(highest / 8 + 1);
        }
    }
    rule.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings() {
        let bosco = NAMED_RANGE_RULES[0].1;
        for (text, canonical) in [
            ("5,34,45,34,58", bosco),
            ("r5, c2, m1, s34..58, b34..45, nm", bosco),
            ("bosco", bosco),
            ("R2,C3,S7,2,4-6,B3,9-11,NM", "R2,C3,S2,4-7,B3,9-11"),
            ("R1,C1,S,B,n@a5h", "R1,C0,S,B,N@A5H"),
        ] {
            assert_eq!(Rule::from_definition(text).unwrap().to_string(), canonical);
        }
        for text in (0..200).map(|seed| random_range_rule(seed, 12)) {
            assert_eq!(Rule::from_definition(&text).unwrap().to_string(), text);
        }
    }

    #[test]
    fn refusals_name_the_cause() {
        for (text, cause) in [
            ("R501,C0,S,B1", "from 1 to 500"),
            ("R51,C0,S,B1,NG", "at most 50"),
            ("R2,C0,S25,B1", "none is over 24"),
            ("R2,C0,S5-3,B1", "lower end"),
            ("R2,C0,S3,B1,NL", "triangular"),
            ("R2,C0,S3,B1,P50", "chances"),
            ("R2,C0,S3,B1,NF", "none of M N C"),
            ("R2,C0,S3,B1,N@12", "needs 6 digits"),
            ("R1,C3,S3,B1,NW111111111,01", "each of its 3 states"),
            ("R2,C0,B1,S3", "in that order"),
            ("R2,C0,Sé,B1,Né", "whole number"),
        ] {
            let message = Rule::from_definition(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
