//! The fonts of the app and of the labels on pictures.
//!
//! The published page has only their Latin characters, since whole fonts would be a seventh of its
//! download. `cargo xtask web` makes those subsets, and sets `subset_fonts`.

/// Ubuntu Light, as TrueType.
pub static TEXT: &[u8] = cfg_select! {
    subset_fonts => include_bytes!(concat!(env!("TERALIFE_FONTS"), "/text.ttf")),
    _ => epaint_default_fonts::UBUNTU_LIGHT,
};

/// Hack, as TrueType.
pub static MONOSPACE: &[u8] = cfg_select! {
    subset_fonts => include_bytes!(concat!(env!("TERALIFE_FONTS"), "/monospace.ttf")),
    _ => epaint_default_fonts::HACK_REGULAR,
};
