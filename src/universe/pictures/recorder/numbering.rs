//! The names of numbered frames, such as `f_%04d.png`.

use std::path::{Path, PathBuf};

pub(crate) struct Numbering {
    pattern: PathBuf,
    before: String,
    /// A number with fewer digits is padded with zeros.
    digits: usize,
    after: String,
}

impl Numbering {
    /// Finds `%d`, or one of `%01d` to `%09d`, in the file's own name. Any other `%` is just a letter.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        name.match_indices('%').find_map(|(start, _)| {
            let (digits, length) = match name.as_bytes()[start..] {
                [_, b'd', ..] => (1, 2),
                [_, b'0', digit @ b'1'..=b'9', b'd', ..] => (usize::from(digit - b'0'), 4),
                _ => return None,
            };
            let (before, after) = (name[..start].to_owned(), name[start + length..].to_owned());
            Some(Self { pattern: path.to_owned(), before, digits, after })
        })
    }

    pub(super) fn path(&self, number: u64) -> PathBuf {
        let Self { before, digits, after, .. } = self;
        self.pattern.with_file_name(format!("{before}{number:0digits$}{after}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_number_in_the_files_own_name_is_filled_in() {
        let twelfth = |name: &str| Numbering::of(name.as_ref()).map(|names| names.path(12));
        assert_eq!(twelfth("a/f_%04d.png"), Some("a/f_0012.png".into()));
        assert_eq!(twelfth("50%_é%d.png"), Some("50%_é12.png".into()));
        assert_eq!(
            [twelfth("%d/f.png"), twelfth("my%20duck.png"), twelfth("%")],
            [None, None, None]
        );
    }
}
