//! Everything that a user can ask for, with its name and its keys. The menus, the tooltips, the
//! help and the keyboard all read this one table.

use egui::{Event, Key};

use super::platform::Platform;
use crate::app::edit::Transform;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tool {
    #[default]
    Draw,
    Select,
    Pan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialog {
    New,
    Resize,
    Rule,
    GoTo,
    Position,
    StepSize,
    Info,
    /// The user types a path, where the system has no file dialog.
    #[cfg(not(target_arch = "wasm32"))]
    Open,
    Save,
    Screenshot,
    Record,
    Help,
    /// All the menus are shown as one list, on a small screen.
    Menu,
    Quit,
    /// The session's latest report is shown.
    Report,
}

/// What the side panel shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Tab {
    Patterns,
    Recent,
    Folder,
    Census,
    Finds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Show(Dialog),
    /// Opens the side panel at this tab, or closes it if it is there.
    Panel(Tab),
    Open,
    Save,
    Share,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    PasteMode,
    Clear,
    ClearTorus,
    FillRandom,
    SelectAll,
    Transform(Transform),
    /// Moves the selected cells this way.
    Nudge(i8, i8),
    AdvanceAlone,
    Cancel,
    Run,
    Step,
    BigStep,
    StepBack,
    Reset,
    Faster,
    Slower,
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
    Activity,
    Ages,
    Palette,
    GridLines,
    Lens,
    Minimap,
    Graph,
    Use(Tool),
    LargerBrush,
    SmallerBrush,
    NextColour,
    Identify,
    Census,
    SearchSoups,
}

impl Action {
    /// Whether holding its key does it again and again.
    pub fn repeats(self) -> bool {
        let moves = matches!(self, Self::Step | Self::BigStep | Self::StepBack | Self::Scroll(..));
        moves || matches!(self, Self::Undo | Self::Redo | Self::Nudge(..) | Self::AdvanceAlone)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    Plain(Key),
    Shift(Key),
    /// On a Mac, this means Cmd.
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

    pub fn name(self, platform: &Platform) -> String {
        let ctrl = if platform.is_mac { "Cmd" } else { "Ctrl" };
        match self {
            Plain(key) => key.name().to_owned(),
            Shift(key) => format!("Shift+{}", key.name()),
            Ctrl(key) => format!("{ctrl}+{}", key.name()),
            CtrlShift(key) => format!("{ctrl}+Shift+{}", key.name()),
            Typed(character) => character.to_string(),
        }
    }
}

type Keys = &'static [Binding];

pub(crate) struct MenuItem {
    pub action: Action,
    pub label: &'static str,
    /// A browser keeps some keys for itself, so its keys may differ from a window's. An action with
    /// no keys does not exist there.
    native: Keys,
    web: Keys,
}

impl MenuItem {
    pub fn keys(&self, platform: &Platform) -> impl Iterator<Item = Binding> + use<> {
        let keys = if platform.is_web() { self.web } else { self.native };
        // On a Mac, the key marked Delete is the one that others call Backspace.
        let taken = platform.is_mac.then_some(Plain(Key::Backspace));
        keys.iter().copied().filter(move |&key| Some(key) != taken)
    }

    pub fn exists(&self, platform: &Platform) -> bool {
        self.keys(platform).next().is_some()
    }

    pub fn keys_text(&self, platform: &Platform) -> String {
        self.keys(platform).map(|key| key.name(platform)).collect::<Vec<_>>().join(" or ")
    }
}

const fn everywhere(action: Action, label: &'static str, keys: Keys) -> MenuItem {
    MenuItem { action, label, native: keys, web: keys }
}

const fn per_platform(action: Action, label: &'static str, native: Keys, web: Keys) -> MenuItem {
    MenuItem { action, label, native, web }
}

/// A title, and groups of items that belong together.
pub(crate) type Menu = (&'static str, &'static [&'static [MenuItem]]);

#[rustfmt::skip]
pub(crate) const MENUS: [Menu; 6] = [
    ("File", &[&[
        per_platform(Action::Show(Dialog::New), "New world or soup…", &[Ctrl(Key::N), Plain(Key::N)], &[Plain(Key::N)]),
        everywhere(Action::Open, "Open…", &[Ctrl(Key::O)]),
    ], &[
        everywhere(Action::Panel(Tab::Patterns), "Patterns", &[Plain(Key::P)]),
        everywhere(Action::Panel(Tab::Recent), "Recent work", &[Shift(Key::O)]),
        per_platform(Action::Panel(Tab::Folder), "Browse a folder", &[CtrlShift(Key::O)], &[]),
    ], &[
        everywhere(Action::Save, "Save", &[Ctrl(Key::S)]),
        everywhere(Action::Show(Dialog::Save), "Save as…", &[CtrlShift(Key::S)]),
        everywhere(Action::Show(Dialog::Screenshot), "Save a screenshot…", &[Shift(Key::S)]),
        everywhere(Action::Show(Dialog::Record), "Record a GIF…", &[Shift(Key::G)]),
        per_platform(Action::Share, "Share a link", &[], &[Shift(Key::L)]),
    ], &[
        everywhere(Action::Show(Dialog::Info), "Pattern info…", &[Shift(Key::H)]),
        per_platform(Action::Benchmark, "Benchmark", &[], &[Shift(Key::B)]),
        everywhere(Action::Show(Dialog::Help), "Help", &[Plain(Key::H), Typed('?')]),
    ], &[
        per_platform(Action::Quit, "Quit", &[Ctrl(Key::Q)], &[]),
    ]]),
    ("Edit", &[&[
        everywhere(Action::Undo, "Undo", &[Ctrl(Key::Z)]),
        everywhere(Action::Redo, "Redo", &[CtrlShift(Key::Z), Ctrl(Key::Y)]),
    ], &[
        everywhere(Action::Cut, "Cut", &[Ctrl(Key::X)]),
        everywhere(Action::Copy, "Copy as RLE", &[Ctrl(Key::C)]),
        everywhere(Action::Paste, "Paste", &[Ctrl(Key::V)]),
        everywhere(Action::PasteMode, "Change the paste mode", &[Shift(Key::M)]),
    ], &[
        everywhere(Action::SelectAll, "Select all", &[Ctrl(Key::A)]),
        everywhere(Action::Cancel, "Cancel or deselect", &[Plain(Key::Escape)]),
    ], &[
        everywhere(Action::ClearTorus, "Clear everything", &[Shift(Key::C)]),
    ]]),
    ("Selection", &[&[
        everywhere(Action::Clear, "Clear the selection", &[Plain(Key::Delete)]),
        per_platform(Action::FillRandom, "Fill it at random", &[Ctrl(Key::Num5), Typed('5')], &[Typed('5')]),
        everywhere(Action::AdvanceAlone, "Advance it alone", &[Plain(Key::E)]),
    ], &[
        everywhere(Action::Transform(Transform::FlipAcross), "Flip left to right", &[Plain(Key::X)]),
        everywhere(Action::Transform(Transform::FlipDown), "Flip top to bottom", &[Plain(Key::Y)]),
        everywhere(Action::Transform(Transform::Clockwise), "Rotate clockwise", &[Typed('>')]),
        everywhere(Action::Transform(Transform::Anticlockwise), "Rotate anticlockwise", &[Typed('<')]),
    ], &[
        everywhere(Action::Nudge(-1, 0), "Nudge left", &[Shift(Key::ArrowLeft)]),
        everywhere(Action::Nudge(1, 0), "Nudge right", &[Shift(Key::ArrowRight)]),
        everywhere(Action::Nudge(0, -1), "Nudge up", &[Shift(Key::ArrowUp)]),
        everywhere(Action::Nudge(0, 1), "Nudge down", &[Shift(Key::ArrowDown)]),
    ]]),
    ("Run", &[&[
        everywhere(Action::Run, "Start or stop", &[Plain(Key::G), Plain(Key::Enter)]),
        everywhere(Action::Step, "Step", &[Plain(Key::Space)]),
        per_platform(Action::BigStep, "Go on 100 generations", &[Plain(Key::Tab), Shift(Key::Space)], &[Shift(Key::Space)]),
    ], &[
        everywhere(Action::StepBack, "Step back", &[Plain(Key::B), Plain(Key::Backspace)]),
        everywhere(Action::Show(Dialog::GoTo), "Go to a generation…", &[Plain(Key::J)]),
        per_platform(Action::Reset, "Reset", &[Ctrl(Key::R), Shift(Key::R)], &[Shift(Key::R)]),
    ], &[
        everywhere(Action::Faster, "Faster", &[Typed('+'), Typed('=')]),
        everywhere(Action::Slower, "Slower", &[Typed('-')]),
        everywhere(Action::Show(Dialog::StepSize), "Step size…", &[Shift(Key::J)]),
    ], &[
        everywhere(Action::Show(Dialog::Rule), "Rule…", &[Plain(Key::R)]),
        everywhere(Action::Show(Dialog::Resize), "Surface and size…", &[Shift(Key::N)]),
    ]]),
    ("View", &[&[
        everywhere(Action::ZoomIn, "Zoom in", &[Typed(']')]),
        everywhere(Action::ZoomOut, "Zoom out", &[Typed('[')]),
        everywhere(Action::Fit, "Fit the pattern", &[Plain(Key::F)]),
        everywhere(Action::FitTorus, "Fit the torus", &[Shift(Key::F)]),
        everywhere(Action::Show(Dialog::Position), "Go to a position…", &[Shift(Key::V)]),
        everywhere(Action::Follow, "Follow the pattern or selection", &[Plain(Key::T)]),
    ], &[
        everywhere(Action::Scroll(-1, 0), "Look left", &[Plain(Key::ArrowLeft)]),
        everywhere(Action::Scroll(1, 0), "Look right", &[Plain(Key::ArrowRight)]),
        everywhere(Action::Scroll(0, -1), "Look up", &[Plain(Key::ArrowUp)]),
        everywhere(Action::Scroll(0, 1), "Look down", &[Plain(Key::ArrowDown)]),
    ], &[
        everywhere(Action::Activity, "Show activity when zoomed out", &[Shift(Key::A)]),
        everywhere(Action::Ages, "Colour by age", &[Plain(Key::A)]),
        everywhere(Action::Palette, "Next palette", &[Plain(Key::C)]),
        everywhere(Action::Explain, "Why cells live or die", &[Plain(Key::W)]),
    ], &[
        everywhere(Action::GridLines, "Grid lines", &[Plain(Key::L)]),
        everywhere(Action::Lens, "Lens when zoomed out", &[Plain(Key::Z)]),
        everywhere(Action::Minimap, "Minimap", &[Plain(Key::M)]),
        everywhere(Action::Graph, "Graph and legend", &[Shift(Key::P)]),
    ], &[
        per_platform(Action::LargerText, "Larger text", &[Ctrl(Key::Plus)], &[]),
        per_platform(Action::SmallerText, "Smaller text", &[Ctrl(Key::Minus)], &[]),
    ]]),
    ("Tools", &[&[
        everywhere(Action::Use(Tool::Draw), "Draw", &[Plain(Key::F2), Plain(Key::D)]),
        everywhere(Action::Use(Tool::Select), "Select", &[Plain(Key::F4), Plain(Key::S)]),
        per_platform(Action::Use(Tool::Pan), "Pan", &[Plain(Key::F5), Plain(Key::V)], &[Plain(Key::V)]),
    ], &[
        everywhere(Action::LargerBrush, "Larger brush", &[Typed('.')]),
        everywhere(Action::SmallerBrush, "Smaller brush", &[Typed(',')]),
        everywhere(Action::NextColour, "Next state to draw", &[Plain(Key::K)]),
    ], &[
        everywhere(Action::Identify, "Identify the selection", &[Plain(Key::I)]),
        everywhere(Action::Census, "Census", &[Shift(Key::I)]),
        everywhere(Action::SearchSoups, "Search this rule", &[Shift(Key::U)]),
    ]]),
];

pub(crate) fn menu_items() -> impl Iterator<Item = &'static MenuItem> {
    MENUS.iter().flat_map(|menu| menu.1).copied().flatten()
}

/// The action that a key or a typed character asks for.
pub(crate) fn bound_to(event: &Event, platform: &Platform) -> Option<Action> {
    if platform.is_mac && Plain(Key::Backspace).matches(event) {
        return Some(Action::Clear);
    }
    let is_bound = |item: &&MenuItem| item.keys(platform).any(|key| key.matches(event));
    menu_items().find(is_bound).map(|item| item.action)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pc(is_web: bool) -> Platform {
        Platform { address: is_web.then(String::new), ..Platform::default() }
    }

    #[test]
    fn no_key_does_two_things_and_the_browser_keeps_its_own() {
        for web in [false, true] {
            let keys: Vec<_> = menu_items().flat_map(|item| item.keys(&pc(web))).collect();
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
        let keys = |item: &MenuItem, web| {
            item.keys(&pc(web))
                .map(|key| format!("`{}`", key.name(&pc(web))))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let row = |item: &MenuItem| {
            let web =
                if item.web == item.native { "the same".to_owned() } else { keys(item, true) };
            format!("| {} | {} | {web} |\n", item.label.trim_end_matches('…'), keys(item, false))
        };
        let table: String = menu_items().map(row).collect();
        assert!(
            include_str!("../../../docs/app.md").replace('\r', "").contains(&table),
            "docs/app.md should have:\n{table}"
        );
    }
}
