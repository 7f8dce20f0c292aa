//! The font of the app and of the labels on pictures.

/// Ubuntu Light, as TrueType.
pub static TEXT: &[u8] = epaint_default_fonts::UBUNTU_LIGHT;
