//! Short messages, which go away by themselves.

use std::time::Duration;

use crate::{
    app::status::NoticeButton,
    clock::{self, Instant},
};

const MOST_NOTICES: usize = 3;

pub(crate) struct Notice {
    pub text: String,
    pub is_error: bool,
    pub button: Option<NoticeButton>,
    /// How long it shows, from the frame in which it is first drawn.
    duration: Duration,
    pub shown: Option<Instant>,
}

#[derive(Default)]
pub(crate) struct Notices(pub Vec<Notice>);

/// Errors start in lower case, for the terminal. This capitalises all but a file's name.
pub(crate) fn capitalised(mut text: String) -> String {
    let word = text.split(' ').next().unwrap_or_default();
    if !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        text[..1].make_ascii_uppercase();
    }
    text
}

impl Notices {
    /// A notice with the same text as an earlier one takes its place, and keeps its button.
    pub fn add(&mut self, text: String, is_error: bool, button: Option<NoticeButton>) {
        let text = capitalised(text);
        let earlier = self.remove(&text);
        let button = button.or(earlier);
        let least = if is_error || button.is_some() { 12_000 } else { 2500 };
        let duration = Duration::from_millis(least + 50 * text.len() as u64);
        self.0.drain(..self.0.len().saturating_sub(MOST_NOTICES - 1));
        self.0.push(Notice { text, is_error, button, duration, shown: None });
    }

    /// Removes the notice with this text, and returns its button.
    pub fn remove(&mut self, text: &str) -> Option<NoticeButton> {
        let index = self.0.iter().position(|notice| notice.text == text)?;
        self.0.remove(index).button
    }

    pub fn info(&mut self, text: impl Into<String>) {
        self.add(text.into(), false, None);
    }

    pub fn error(&mut self, error: impl ToString) {
        self.add(error.to_string(), true, None);
    }

    /// Shows a pattern's warnings as one notice, so that none of them pushes another out.
    pub fn warn(&mut self, warnings: Vec<String>) {
        if !warnings.is_empty() {
            let lines: Vec<_> = warnings.into_iter().map(capitalised).collect();
            self.error(lines.join("\n"));
        }
    }

    /// Drops the notices that have been shown long enough, and says when the next one will have been.
    pub fn expire(&mut self) -> Option<Instant> {
        let now = clock::now();
        let end = |notice: &mut Notice| *notice.shown.get_or_insert(now) + notice.duration;
        self.0.retain_mut(|notice| end(notice) > now);
        self.0.iter_mut().map(end).min()
    }
}
