//! The comments that are more than notes. One names the rule. Two more start and end each `.cells`
//! or `.lif` file that teralife writes, since those formats have no header and no end mark.
//!
//! ```text
//! !Name: Blinker
//! !teralife: Pos=-1,0 Gen=30
//! !Rule: B3/S23:T20,10
//! OOO
//! !teralife: end
//! ```
//!
//! A file that has the first `teralife:` comment and lacks the second was cut short. There is no
//! count of the cells, so that people can still edit them.

use super::{Contents, Header, rle::read_extension, text::quoted};
use crate::{Error, ErrorKind, Result, Rule, error::bail, rules::split_surface};

pub(super) const TERALIFE_TAG: &str = "teralife: ";
pub(super) const END: &str = "teralife: end";

/// The position and the generation, if this is the comment with which teralife starts a file.
fn teralife_settings(comment: &str) -> Option<&str> {
    let settings = comment.trim().strip_prefix(TERALIFE_TAG)?;
    (settings.starts_with("Pos=") || settings.starts_with("Gen=")).then_some(settings)
}

/// Whether a text is a rule that needs no file, with any surface.
pub(super) fn is_rule(text: &str) -> bool {
    split_surface(text).and_then(|(rule, _)| Rule::from_definition(rule)).is_ok()
}

/// The rule that a comment names, as in `Rule: B36/S23 (HighLife)`, `R 23/36` or just `B36/S23`.
/// After `Rule:` or `rule =`, it may be text that is no rule of ours.
fn named_rule(comment: &str) -> Option<&str> {
    // Above a picture, `#C` and `#D` are not tags, so their letters are still here.
    let comment = comment.trim().trim_start_matches("C ").trim_start_matches("D ");
    let comment = comment.split('(').next()?.trim_end_matches(['.', ' ']);
    let (key, rest) = comment.split_at(comment.find([':', '=', ' ', '\t']).unwrap_or(0));
    let value = rest.trim_start_matches([':', '=', ' ', '\t']);
    match key.to_ascii_lowercase().as_str() {
        "rule" if rest.trim_start().starts_with([':', '=']) && !value.is_empty() => Some(value),
        "r" | "rule" | "rules" | "rulestring" => is_rule(value).then_some(value),
        _ => (comment.contains("/S") && is_rule(comment)).then_some(comment),
    }
}

fn names_known_rule(comment: &str) -> bool {
    named_rule(comment).is_some_and(is_rule)
}

/// The rules in B/S notation that occur anywhere in a comment.
fn mentioned_rules(comment: &str) -> impl Iterator<Item = Rule> {
    let words = comment.split_whitespace().filter(|word| word.contains("/S"));
    words.filter_map(|word| {
        Rule::from_definition(word.trim_matches(|c: char| !c.is_alphanumeric())).ok()
    })
}

impl Contents {
    pub(super) fn rule_comment(&self) -> String {
        format!("Rule: {}", self.rule_on_surface())
    }

    /// The pattern's comments, without those that would contradict the ones that teralife adds.
    pub(super) fn plain_comments(&self) -> impl Iterator<Item = &String> {
        self.notes.comments.iter().filter(|text| {
            !names_known_rule(text) && teralife_settings(text).is_none() && text.trim() != END
        })
    }
}

impl Header {
    /// Acts on one of teralife's own two comments, and adds any other to the notes.
    pub(super) fn read_comment(&mut self, comment: &str) -> Result<()> {
        if let Some(settings) = teralife_settings(comment) {
            self.expects_end_comment = true;
            read_extension(settings, self)?;
        } else if comment.trim() == END {
            self.expects_end_comment = false;
        } else {
            self.add_comment(comment);
        }
        Ok(())
    }

    /// Once the whole file has been read, checks that it is complete, and takes the rule from a
    /// comment if nothing else names one.
    pub(super) fn finish_comments(&mut self) -> Result<()> {
        if self.expects_end_comment {
            bail!(
                Format,
                "the file is cut short, as it lacks teralife's last line: if all of its cells are there, end it with the comment \"{END}\""
            );
        }
        self.check_rule()?;
        if self.rule.is_some() || self.missing_rule.is_some() {
            return Ok(());
        }
        let comments = std::mem::take(&mut self.notes.comments);
        let (known, others): (Vec<_>, Vec<_>) =
            comments.into_iter().partition(|comment| names_known_rule(comment));
        let naming = if known.is_empty() { &others } else { &known };
        for rule in naming.iter().filter_map(|comment| named_rule(comment)) {
            self.set_rule(rule, 0).and_then(|()| self.check_rule()).map_err(|error| {
                let why = format!(
                    "a comment names the rule {}, and it is unclear what to run: override the rule, or remove the comment ({error})",
                    quoted(rule)
                );
                Error::new(ErrorKind::Rule, why)
            })?;
            // Golly does not see this rule, so the cells were not complemented for it.
            self.has_true_cells = true;
        }
        let mentioned: Vec<Rule> = others.iter().flat_map(|text| mentioned_rules(text)).collect();
        if self.rule.is_none()
            && self.overriding.is_none()
            && !mentioned.contains(&Rule::LIFE)
            && let Some(rule) = mentioned.first()
        {
            bail!(
                Rule,
                "a comment mentions {rule}, and it is unclear whether to run that or Life: override the rule, or add the comment \"Rule: {rule}\""
            );
        }
        self.notes.comments = others;
        if self.rule.is_some() {
            self.notes.comments.retain(|comment| {
                named_rule(comment).is_none_or(|it| !it.starts_with(&self.rule_name))
            });
        }
        Ok(())
    }
}
