//! The session owns the universe. It carries out the controls' tasks one at a time, runs the
//! generations, keeps the views up to date, and reports back over the channel.
//!
//! It is one async task, which knows nothing of egui or of the display. Natively it has a thread of
//! its own. On a page it shares the only thread, and the engine works on a GPU or on Web Workers.
//!
//! Start reading at [`main_loop`]. [`state::Session`] holds the parts: the [`history`], the
//! [`playback`] clock, the [`view_cache`] and the [`autosave`]. None of those knows of the session.
//! The other modules are functions on the session, which [`commands`] calls.

mod autosave;
mod commands;
mod confirmation;
mod editing;
mod exports;
mod history;
mod keyframes;
mod looking;
mod main_loop;
mod playback;
mod recording;
mod replay;
mod rle;
mod runner;
mod running;
mod saved_view;
mod selection;
mod state;
mod stepping;
mod view_cache;
mod view_schedule;
mod worlds;

pub(super) use history::BUDGET;
pub(super) use runner::Runner;
pub(super) use state::Setup;
