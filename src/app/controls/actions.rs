//! Everything that a user can ask for, with its name and its keys. The menus, the tooltips, the
//! help and the keyboard all read this one table.

use egui::{Event, Key};

use crate::app::edit::Turn;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Draw,
    Select,
    Pan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    New,
    Open,
    Recent,
    Gallery,
    Save,
    Screenshot,
    Record,
    Info,
    Share,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    Clear,
    ClearTorus,
    FillRandom,
    SelectAll,
    Turn(Turn),
    /// Moves the selected cells this way.
    Nudge(i8, i8),
    AdvanceAlone,
    Cancel,
    Run,
    Step,
    BigStep,
    StepBack,
    GoTo,
    Reset,
    Faster,
    Slower,
    StepSize,
    Rule,
    Resize,
    Benchmark,
    ZoomIn,
    ZoomOut,
    Fit,
    FitTorus,
    Follow,
    Explain,
    LargerText,
    SmallerText,
    /// Moves the view this way.
    Scroll(i8, i8),
    Ages,
    Palette,
    GridLines,
    Minimap,
    Graph,
    Use(Tool),
    LargerBrush,
    SmallerBrush,
    NextColour,
    Identify,
    Census,
    Help,
    /// Shows all the menus as one list, on a small screen.
    Menu,
}

impl Action {
    /// Whether holding its key does it again and again.
    pub fn repeats(self) -> bool {
        let moves = matches!(self, Self::Step | Self::BigStep | Self::StepBack | Self::Scroll(..));
        moves || matches!(self, Self::Undo | Self::Redo | Self::Nudge(..) | Self::AdvanceAlone)
    }
}

/// What decides which keys there are.
#[derive(Clone, Copy)]
pub(crate) struct Keyboard {
    /// A browser keeps some keys for itself.
    pub is_web: bool,
    /// On a Mac, the key marked Delete is the one that others call Backspace.
    pub is_mac: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    Plain(Key),
    Shift(Key),
    /// Ctrl, or Cmd on a Mac.
    Ctrl(Key),
    CtrlShift(Key),
    /// A character, wherever the keyboard's layout puts it.
    Typed(char),
}

use Binding::{Ctrl, CtrlShift, Plain, Shift, Typed};

impl Binding {
    fn matches(self, event: &Event) -> bool {
        match (self, event) {
            (Typed(character), Event::Text(text)) => text.chars().eq([character]),
            (_, &Event::Key { key, pressed: true, modifiers, .. }) if !modifiers.alt => {
                match (modifiers.command || modifiers.ctrl, modifiers.shift) {
                    // Many layouts have + above =, and either means it.
                    (true, _) if matches!(key, Key::Plus | Key::Equals) => self == Ctrl(Key::Plus),
                    (false, false) => self == Plain(key),
                    (false, true) => self == Shift(key),
                    (true, false) => self == Ctrl(key),
                    (true, true) => self == CtrlShift(key),
                }
            }
            _ => false,
        }
    }

    pub fn name(self, keyboard: Keyboard) -> String {
        let ctrl = if keyboard.is_mac { "Cmd" } else { "Ctrl" };
        match self {
            Plain(key) => key.name().to_owned(),
            Shift(key) => format!("Shift+{}", key.name()),
            Ctrl(key) => format!("{ctrl}+{}", key.name()),
            CtrlShift(key) => format!("{ctrl}+Shift+{}", key.name()),
            Typed(character) => character.to_string(),
        }
    }
}

pub(crate) struct Entry {
    pub action: Action,
    pub label: &'static str,
    /// The keys in a window and in a browser, which keeps some for itself. With none, the action
    /// does not exist there.
    native: &'static [Binding],
    web: &'static [Binding],
}

impl Entry {
    pub fn keys(&self, keyboard: Keyboard) -> impl Iterator<Item = Binding> {
        let keys = if keyboard.is_web { self.web } else { self.native };
        keys.iter().copied().filter(move |&key| !keyboard.is_mac || key != Plain(Key::Backspace))
    }

    pub fn exists(&self, keyboard: Keyboard) -> bool {
        self.keys(keyboard).next().is_some()
    }

    pub fn keys_text(&self, keyboard: Keyboard) -> String {
        self.keys(keyboard).map(|key| key.name(keyboard)).collect::<Vec<_>>().join(" or ")
    }
}

const fn both(action: Action, label: &'static str, keys: &'static [Binding]) -> Entry {
    Entry { action, label, native: keys, web: keys }
}

const fn apart(
    action: Action,
    label: &'static str,
    native: &'static [Binding],
    web: &'static [Binding],
) -> Entry {
    Entry { action, label, native, web }
}

/// By menu.
#[rustfmt::skip]
pub(crate) const MENUS: [(&str, &[Entry]); 5] = [
    ("File", &[
        apart(Action::New, "New world or soup…", &[Ctrl(Key::N), Plain(Key::N)], &[Plain(Key::N)]),
        both(Action::Gallery, "Patterns…", &[Plain(Key::P)]),
        both(Action::Open, "Open…", &[Ctrl(Key::O)]),
        both(Action::Recent, "Recent drawings…", &[Shift(Key::O)]),
        both(Action::Save, "Save…", &[Ctrl(Key::S)]),
        both(Action::Screenshot, "Save a screenshot…", &[Shift(Key::S)]),
        both(Action::Record, "Record a GIF…", &[Shift(Key::G)]),
        both(Action::Info, "Pattern info…", &[Shift(Key::H)]),
        apart(Action::Share, "Share a link", &[], &[Shift(Key::L)]),
        apart(Action::Benchmark, "Benchmark", &[], &[Shift(Key::B)]),
        both(Action::Help, "Help", &[Plain(Key::H), Typed('?')]),
        apart(Action::Quit, "Quit", &[Ctrl(Key::Q)], &[]),
    ]),
    ("Edit", &[
        both(Action::Undo, "Undo", &[Ctrl(Key::Z)]),
        both(Action::Redo, "Redo", &[CtrlShift(Key::Z), Ctrl(Key::Y)]),
        both(Action::Cut, "Cut", &[Ctrl(Key::X)]),
        both(Action::Copy, "Copy as RLE", &[Ctrl(Key::C)]),
        both(Action::Paste, "Paste", &[Ctrl(Key::V)]),
        both(Action::ClearTorus, "Clear everything", &[Shift(Key::C)]),
        both(Action::SelectAll, "Select all", &[Ctrl(Key::A)]),
        both(Action::Clear, "Clear the selection", &[Plain(Key::Delete)]),
        apart(Action::FillRandom, "Fill it at random", &[Ctrl(Key::Num5), Typed('5')], &[Typed('5')]),
        both(Action::Turn(Turn::FlipAcross), "Flip left to right", &[Plain(Key::X)]),
        both(Action::Turn(Turn::FlipDown), "Flip top to bottom", &[Plain(Key::Y)]),
        both(Action::Turn(Turn::Clockwise), "Rotate clockwise", &[Typed('>')]),
        both(Action::Turn(Turn::Anticlockwise), "Rotate anticlockwise", &[Typed('<')]),
        both(Action::Nudge(-1, 0), "Nudge left", &[Shift(Key::ArrowLeft)]),
        both(Action::Nudge(1, 0), "Nudge right", &[Shift(Key::ArrowRight)]),
        both(Action::Nudge(0, -1), "Nudge up", &[Shift(Key::ArrowUp)]),
        both(Action::Nudge(0, 1), "Nudge down", &[Shift(Key::ArrowDown)]),
        both(Action::AdvanceAlone, "Advance it alone", &[Plain(Key::E)]),
        both(Action::Cancel, "Cancel or deselect", &[Plain(Key::Escape)]),
    ]),
    ("Run", &[
        both(Action::Run, "Start or stop", &[Plain(Key::G), Plain(Key::Enter)]),
        both(Action::Step, "Step", &[Plain(Key::Space)]),
        apart(Action::BigStep, "Go on 100 generations", &[Plain(Key::Tab), Shift(Key::Space)], &[Shift(Key::Space)]),
        both(Action::StepBack, "Step back", &[Plain(Key::B), Plain(Key::Backspace)]),
        both(Action::GoTo, "Go to a generation…", &[Plain(Key::J)]),
        apart(Action::Reset, "Reset to the last edit", &[Ctrl(Key::R), Shift(Key::R)], &[Shift(Key::R)]),
        both(Action::Faster, "Faster", &[Typed('+'), Typed('=')]),
        both(Action::Slower, "Slower", &[Typed('-')]),
        both(Action::StepSize, "Step size…", &[Shift(Key::J)]),
        both(Action::Rule, "Rule…", &[Plain(Key::R)]),
        both(Action::Resize, "Torus or plane…", &[Shift(Key::N)]),
    ]),
    ("View", &[
        both(Action::ZoomIn, "Zoom in", &[Typed(']')]),
        both(Action::ZoomOut, "Zoom out", &[Typed('[')]),
        both(Action::Fit, "Fit the pattern", &[Plain(Key::F)]),
        both(Action::FitTorus, "Fit the torus", &[Shift(Key::F)]),
        both(Action::Follow, "Follow the pattern", &[Plain(Key::T)]),
        both(Action::Scroll(-1, 0), "Look left", &[Plain(Key::ArrowLeft)]),
        both(Action::Scroll(1, 0), "Look right", &[Plain(Key::ArrowRight)]),
        both(Action::Scroll(0, -1), "Look up", &[Plain(Key::ArrowUp)]),
        both(Action::Scroll(0, 1), "Look down", &[Plain(Key::ArrowDown)]),
        both(Action::Explain, "Why cells live or die", &[Plain(Key::W)]),
        both(Action::Ages, "Colour by age", &[Plain(Key::A)]),
        both(Action::Palette, "Next palette", &[Plain(Key::C)]),
        both(Action::GridLines, "Grid lines", &[Plain(Key::L)]),
        both(Action::Minimap, "Minimap", &[Plain(Key::M)]),
        both(Action::Graph, "Population graph", &[Shift(Key::P)]),
        apart(Action::LargerText, "Larger text", &[Ctrl(Key::Plus)], &[]),
        apart(Action::SmallerText, "Smaller text", &[Ctrl(Key::Minus)], &[]),
    ]),
    ("Tools", &[
        both(Action::Use(Tool::Draw), "Draw", &[Plain(Key::F2), Plain(Key::D)]),
        both(Action::Use(Tool::Select), "Select", &[Plain(Key::F4), Plain(Key::S)]),
        apart(Action::Use(Tool::Pan), "Pan", &[Plain(Key::F5), Plain(Key::V)], &[Plain(Key::V)]),
        both(Action::LargerBrush, "Larger brush", &[Typed('.')]),
        both(Action::SmallerBrush, "Smaller brush", &[Typed(',')]),
        both(Action::NextColour, "Next state to draw", &[Plain(Key::K)]),
        both(Action::Identify, "Identify the selection", &[Plain(Key::I)]),
        both(Action::Census, "Census…", &[Shift(Key::I)]),
    ]),
];

pub(crate) fn entries() -> impl Iterator<Item = &'static Entry> {
    MENUS.iter().flat_map(|menu| menu.1)
}

/// The action that a key or a typed character asks for.
pub(crate) fn bound_to(event: &Event, keyboard: Keyboard) -> Option<Action> {
    if keyboard.is_mac && Plain(Key::Backspace).matches(event) {
        return Some(Action::Clear);
    }
    entries()
        .find(|entry| entry.keys(keyboard).any(|key| key.matches(event)))
        .map(|entry| entry.action)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pc(is_web: bool) -> Keyboard {
        Keyboard { is_web, is_mac: false }
    }

    #[test]
    fn no_key_does_two_things_and_the_browser_keeps_its_own() {
        for web in [false, true] {
            let keys: Vec<_> = entries().flat_map(|entry| entry.keys(pc(web))).collect();
            assert!(keys.iter().enumerate().all(|(index, key)| !keys[..index].contains(key)));
            for reserved in
                [Plain(Key::F5), Ctrl(Key::R), Plain(Key::Tab), Ctrl(Key::N), Ctrl(Key::Num5)]
            {
                assert_eq!(keys.contains(&reserved), !web);
            }
        }
    }

    #[test]
    fn the_manual_lists_every_key() {
        let keys = |entry: &Entry, web| {
            entry
                .keys(pc(web))
                .map(|key| format!("`{}`", key.name(pc(web))))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let row = |entry: &Entry| {
            let web =
                if entry.web == entry.native { "the same".to_owned() } else { keys(entry, true) };
            format!("| {} | {} | {web} |\n", entry.label.trim_end_matches('…'), keys(entry, false))
        };
        let table: String = entries().map(row).collect();
        assert!(
            include_str!("../../../docs/app.md").replace('\r', "").contains(&table),
            "docs/app.md should have:\n{table}"
        );
    }
}
