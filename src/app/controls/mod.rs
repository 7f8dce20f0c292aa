//! The controls turn keys, the pointer and the panels' buttons into camera moves and into tasks for
//! the session.
//!
//! [`state`] defines [`Controls`]. [`input`] takes each frame's events, and hands keys to
//! [`dispatch`] and the pointer to [`gestures`].

mod actions;
mod dispatch;
mod double_click;
mod gestures;
mod glide;
mod input;
mod layers;
mod notices;
mod platform;
mod pointer;
mod preferences;
mod recording;
mod state;
mod view;

pub(super) use actions::{Action, Dialog, MENUS, Menu, MenuItem, Tab, Tool, menu_items};
pub(super) use notices::capitalised;
pub(crate) use platform::Platform;
pub(super) use state::{BRUSHES, Controls, PASTE_MODES, Urgency};
pub(super) use view::Viewport;
