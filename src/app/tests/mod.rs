//! Drives the app as a user would, with no window.

/// Makes a test of each of these functions on each [`Rig`].
macro_rules! on_each_rig {
    ($($name:ident),* $(,)?) => {
        on_each_rig!(@ on_gpu Gpu $($name)*);
        on_each_rig!(@ on_cpu Cpu $($name)*);
        on_each_rig!(@ on_workers Workers $($name)*);
    };
    (@ $module:ident $rig:ident $($name:ident)*) => {
        mod $module {
            $(#[test] fn $name() { super::$name(super::Rig::$rig) })*
        }
    };
}

mod accidental_input;
mod activity;
mod analysis;
mod autosave;
mod bench;
mod comfort;
mod editing;
mod faulty_drivers;
mod keyboards_and_phones;
mod layering;
mod links;
mod looking;
mod memory_stores;
mod pacing;
mod plane;
mod population;
mod rendering;
mod selections;
mod teaching;
mod undo;
mod undo_properties;
mod user;
mod workbench;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use memory_stores::Memory;
use pollster::block_on;
use user::{Rig, Setting, User};

use super::{
    Command, Platform, Request,
    commands::FLAT_OUT,
    controls::{Action, Dialog, Tab},
};
use crate::{
    Cells, Options, Pattern, Rule, Size, Universe,
    engine::tests::{all_cells, gpu, on_reference},
    world::{Start, World},
};

const NONE: Modifiers = Modifiers::NONE;
const GLIDER: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];

fn empty(width: u32, height: u32) -> World {
    World { size: Size::of(width, height), rule: Rule::LIFE, start: Start::Empty }
}

fn keystroke(key: Key, modifiers: Modifiers) -> Vec<Event> {
    let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
    vec![event(true), event(false)]
}

fn left_button(pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: NONE }
}

fn click_at(pos: Pos2) -> Vec<Event> {
    vec![Event::PointerMoved(pos), left_button(pos, true), left_button(pos, false)]
}

fn reference(world: &World, generations: u64) -> Universe {
    let mut universe = block_on(world.build(&on_reference(), &Default::default())).unwrap();
    universe.step(generations).unwrap();
    universe
}

fn copy_of(text: &str, notice: &str) -> Request {
    Request::Copy { text: text.to_owned(), notice: Some(notice.to_owned()) }
}

/// [`GLIDER`] with its top-left cell at (`x`, `y`).
fn glider_at(x: i64, y: i64) -> Vec<(i64, i64)> {
    GLIDER.iter().map(|cell| (cell.0 + x, cell.1 + y)).collect()
}
