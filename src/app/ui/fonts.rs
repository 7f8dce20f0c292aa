//! The app's two fonts. egui's own are turned off, since they would make the page larger.

use std::sync::Arc;

use egui::{FontData, FontDefinitions, FontFamily};
use teralife_core::font;

pub(super) fn definitions() -> FontDefinitions {
    let mut fonts = FontDefinitions::empty();
    for (name, bytes) in [("text", font::TEXT), ("monospace", font::MONOSPACE)] {
        fonts.font_data.insert(name.to_owned(), Arc::new(FontData::from_static(bytes)));
    }
    // Each font has a few characters that the other lacks.
    for (family, names) in [
        (FontFamily::Proportional, ["text", "monospace"]),
        (FontFamily::Monospace, ["monospace", "text"]),
    ] {
        fonts.families.insert(family, names.map(str::to_owned).to_vec());
    }
    fonts
}
