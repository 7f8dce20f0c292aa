//! The app's imports point one way.

use std::{fs, path::Path};

/// Each part, and the words that may not appear in its code.
const FORBIDDEN: [(&str, &[&str]); 6] = [
    ("ui", &["session::", "Universe", "&mut Controls"]),
    ("controls", &["ui::", "session::", "Universe"]),
    ("session", &["ui::", "controls::", "presenter::", "egui"]),
    ("channel.rs", &["ui::", "controls::", "session::", "egui"]),
    ("commands.rs", &["ui::", "controls::", "session::", "status::", "egui"]),
    ("status.rs", &["ui::", "controls::", "session::", "egui"]),
];

fn code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|file| code(&file.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    lines.join("\n").replace("egui::", "egui ")
}

#[test]
fn no_part_names_one_above_it() {
    for (part, words) in FORBIDDEN {
        let code = code(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/app").join(part));
        for word in words {
            assert!(!code.contains(word), "{part} has {word}");
        }
    }
}
