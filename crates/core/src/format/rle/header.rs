//! The `x = 3, y = 3, rule = B3/S23` line, and the `#` lines.

use super::is_cell_byte;
use crate::{
    Result,
    error::bail,
    format::{Header, Placement, comments::is_rule, text::two_integers},
};

/// What follows `key =`, in any case and with any spaces.
fn after_key<'a>(text: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let (start, rest) = text.trim_ascii_start().split_at_checked(key.len())?;
    let value = rest.trim_ascii_start().strip_prefix(b"=")?.trim_ascii_start();
    start.eq_ignore_ascii_case(key.as_bytes()).then_some(value)
}

/// A line without the markup that a forum or an e-mail puts before it.
fn unquoted(line: &[u8]) -> &[u8] {
    let line = &line[line.iter().take_while(|byte| b"> \t".contains(byte)).count()..];
    line.strip_prefix(b"[code]").unwrap_or(line)
}

/// Whether the first line of `text` is a header.
pub(in crate::format) fn is_header(text: &[u8]) -> bool {
    let line = text[..text.len().min(64)].split(|&byte| byte == b'\n').next().unwrap_or_default();
    ["x", "y", "rule"].iter().any(|key| after_key(unquoted(line), key).is_some())
}

/// How much of `text` is the rule, when cells may follow on the same line.
fn rule_length(text: &str) -> Result<usize> {
    // After `,N` it names a neighbourhood of Larger than Life, and starts no comment.
    let mut comments = text.match_indices('#').map(|(at, _)| &text[..at]);
    let text = comments.find(|before| !before.to_ascii_uppercase().ends_with(",N")).unwrap_or(text);
    let has_cells = text.contains(['$', '!']);
    if !has_cells && is_rule(text) {
        return Ok(text.len());
    }
    let is_cells = |rest: &str| rest.bytes().take_while(|&byte| byte != b'!').all(is_cell_byte);
    let gaps = text.match_indices([' ', '\t']).map(|gap| gap.0).take(16);
    let mut gaps = gaps.filter(|&gap| !text[..gap].contains(['$', '!']) && is_cells(&text[gap..]));
    let after_rule = gaps.clone().find(|&gap| is_rule(&text[..gap]));
    match after_rule.or(gaps.next().filter(|_| has_cells)) {
        None if has_cells => {
            bail!(Format, "the rule runs into the cells: start a new line after it")
        }
        gap => Ok(gap.unwrap_or(text.len())),
    }
}

/// Reads the header at the start of `line`. Returns its length, and the width and height that it
/// gives.
pub(super) fn read_header(
    line: &[u8],
    number: u64,
    header: &mut Header,
) -> Result<(usize, [u64; 2])> {
    let (mut rest, mut sides) = (unquoted(line), [0, 0]);
    loop {
        let value_for = |side: usize| Some((side, after_key(rest, ["x", "y"][side])?));
        if let Some((side, value)) = (0..2).find_map(value_for) {
            let (digits, after) =
                value.split_at(value.iter().take_while(|byte| byte.is_ascii_digit()).count());
            let runs_on =
                after.first().is_some_and(|&byte| !b", \t;#".contains(&byte)) && !is_header(after);
            if digits.is_empty() || runs_on {
                bail!(
                    Format,
                    "the header is malformed: write x = 3, y = 3, rule = B3/S23, and the cells on the next line"
                );
            }
            sides[side] = String::from_utf8_lossy(digits).parse().unwrap_or(0);
            rest = after;
        } else if let Some(value) = after_key(rest, "rule") {
            let text = value.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            let length = rule_length(text)?;
            header.set_rule(text[..length].trim_end_matches([' ', '\t', ',', ';']), number)?;
            rest = &value[length..];
        } else {
            break;
        }
        rest = &rest[rest.iter().take_while(|byte| b", \t;".contains(byte)).count()..];
    }
    if sides != [0, 0] && matches!(header.placement, Placement::Centred) {
        header.placement = Placement::Boxed(sides[0], sides[1]);
    }
    Ok((line.len() - rest.len(), sides))
}

/// The letter after the `#` that starts a line, if it has one, and the rest of the line.
pub(super) fn split_comment(line: &str) -> (&str, &str) {
    match line[1..].split_at_checked(1) {
        Some((tag, text)) if text.is_empty() || text.starts_with([' ', '\t']) || tag == "C" => {
            (tag, text)
        }
        _ => ("", &line[1..]),
    }
}

/// Reads a line that starts with `#`. Golly obeys `#CXRLE` only if it is the first comment.
pub(super) fn read_comment(
    line: &str,
    number: u64,
    is_first: bool,
    header: &mut Header,
) -> Result<()> {
    let (tag, text) = split_comment(line);
    match tag {
        "C" if text.starts_with("XRLE") && !is_first => {
            header.warn("#CXRLE is not on the first line, so its position and generation are ignored, as in Golly");
        }
        "C" if text.starts_with("XRLE") => read_extension(&text[4..], header)?,
        // These are other programs' positions, which Golly ignores too.
        "P" | "R" if two_integers(text).is_some() => {}
        "r" | "R" => header.set_rule(text, number)?,
        "N" => header.set_name(text),
        _ => header.keep_comment(text),
    }
    Ok(())
}

/// What follows `key =` on a `#CXRLE` line, up to the next word.
fn value_of(text: &str, key: &str) -> Option<String> {
    let value = after_key(&text.as_bytes()[text.find(key)?..], key).unwrap_or_default();
    let starts_word = |at: usize| {
        let rest = &value[at..];
        matches!(rest, [b' ' | b'\t', letter, ..] if letter.is_ascii_alphabetic())
            || rest.starts_with(b"Pos")
            || rest.starts_with(b"Gen")
    };
    let length = (0..value.len()).find(|&at| starts_word(at)).unwrap_or(value.len());
    Some(String::from_utf8_lossy(&value[..length]).trim().to_owned())
}

/// Reads `Pos=x,y` and `Gen=n`, where `text` has them.
pub(in crate::format) fn read_extension(text: &str, header: &mut Header) -> Result<()> {
    if let Some(position) = value_of(text, "Pos") {
        let Some((x, y)) = two_integers(&position) else {
            bail!(Format, "{position:?} is not a position: write Pos=-3,4")
        };
        header.placement = Placement::At(x, y);
    }
    if let Some(generation) = value_of(text, "Gen") {
        header.generation = crate::format::text::generation(&generation)?;
    }
    Ok(())
}
