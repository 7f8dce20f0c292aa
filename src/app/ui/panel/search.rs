//! The search of the panel's lists.

/// What has been typed into the search box.
pub(super) struct Search {
    pub words: Vec<String>,
    /// Whether Enter has been pressed, which takes the first match.
    pub takes_first: bool,
}

impl Search {
    pub fn plain(text: &str) -> String {
        text.to_lowercase().replace(['-', '_'], " ")
    }

    pub fn matches(&self, text: &str) -> bool {
        self.words.is_empty() || {
            let text = Self::plain(text);
            self.words.iter().all(|word| text.contains(word))
        }
    }

    /// Whether the row that has just matched is chosen by Enter.
    pub fn takes_this(&mut self) -> bool {
        std::mem::take(&mut self.takes_first)
    }
}
