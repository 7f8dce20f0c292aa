//! What the controls send to the session: orders, which queue, and wishes, which replace each other.

use std::{io::Write, sync::Arc};

use futures_channel::oneshot;

use super::{
    drawings::Drawing,
    edit::{Edit, Operation, Selection, Stroke},
    scenes::Scene,
};
use crate::{
    Cells, Format, Pattern, Result, Rule, Size,
    format::{Source, picture::Frame},
    life::RuleText,
    palette::PALETTES,
    view::{Projection, Style},
    world::World,
};

/// Where a saved file goes. Nothing is replaced until it is committed.
pub(crate) trait Destination: Write + wgpu::WasmNotSend {
    /// Renames a run's checkpoint that this would replace, and gives a sentence that says so.
    fn keep_checkpoint(&self) -> Result<Option<String>> {
        Ok(None)
    }

    fn commit(self: Box<Self>) -> Result<()>;
}

/// Something for the session to do. Orders are carried out one at a time, in order.
#[derive(Clone, Debug)]
pub(crate) enum Command {
    World(World),
    /// A link's query and fragment.
    Link(String),
    /// Opens a file as the user does: on the plane, unless it calls for a torus.
    Open(Source),
    /// Opens a file under its own rule, or under this one. A refused rule is simply an error.
    Load(Source, Option<RuleText>),
    /// Opens one of the recent drawings, which this window then holds.
    OpenDrawing(Drawing),

    /// Starts a ready-made world, and runs it.
    Scene(Scene),
    #[cfg_attr(not(test), expect(dead_code, reason = "tests set up their worlds with it"))]
    Edit(Vec<Edit>),
    /// Lays pasted cells down in the rectangle of a new selection, where they float.
    Place(Selection, Arc<Cells>),
    Stroke(Stroke),
    /// Removes the stroke in progress, which turned out to be the start of a pinch.
    TakeBackStroke,
    Selected(Selection, Operation),
    /// Starts an empty world of the same size and rule.
    Clear,
    /// Keeps the cells, in another size or under another rule.
    Convert(Option<Size>, Option<Rule>),
    StartOrStop,
    Step(u64),
    /// Goes back by one step.
    Back,
    GoTo(u64),
    Reset,
    Undo,
    Redo,
    /// Requests a paste, once any copy that was ordered earlier is on the clipboard.
    AskForClipboard,
    Paste(Source),
    /// Offers a pattern for placing, once any question about its rule is settled.
    Preview(Box<Pattern>),
    Fit,
    /// Selects the rectangle around the cells.
    SelectCells,
    /// Reports the objects on the torus.
    Census,
    /// Makes a link from the page's address, the middle of the view and its zoom.
    Share(String, [f64; 2], f64),
    Benchmark,
    /// Answers with the keys of `run --json`.
    #[cfg_attr(
        not(any(test, target_arch = "wasm32")),
        expect(dead_code, reason = "for a page's scripts")
    )]
    Stats,
    /// Answers with the torus as RLE.
    #[cfg_attr(
        not(any(test, target_arch = "wasm32")),
        expect(dead_code, reason = "for a page's scripts")
    )]
    Rle,
}

impl Command {
    /// Whether it changes cells by hand.
    pub fn draws(&self) -> bool {
        match self {
            Self::Selected(_, operation) => !operation.is_read_only(),
            command => matches!(command, Self::Edit(_) | Self::Place(..) | Self::Stroke(_)),
        }
    }
}

/// A GIF of the present generation and some steps after it.
pub(crate) struct Recording {
    pub frame: Frame,
    pub steps: u64,
    /// Frames a second.
    pub rate: f64,
}

pub(crate) enum Export {
    Cells(Format),
    Gif(Recording),
    /// A PNG of the view.
    Screenshot {
        grid_lines: bool,
    },
}

/// One item in the session's queue.
pub(crate) enum Task {
    /// Commands, each only if those before it succeeded. The last one's answer goes to `reply`.
    Commands {
        commands: Vec<Command>,
        confirmed: bool,
        reply: Option<oneshot::Sender<Result<String>>>,
    },
    /// Writes a file of this name.
    Save(Export, String, Box<dyn Destination>),
}

impl Task {
    pub fn commands(&self) -> &[Command] {
        if let Self::Commands { commands, .. } = self { commands } else { &[] }
    }

    /// Whether it is a script's question, which may come at any moment and must disturb nothing.
    pub fn is_query(&self) -> bool {
        matches!(self.commands(), [Command::Stats | Command::Rle])
    }

    pub fn draws(&self) -> bool {
        self.commands().iter().any(Command::draws)
    }

    /// Whether it is the user's, and only moves through the generations.
    pub fn only_steps(&self) -> bool {
        let is_users = matches!(self, Self::Commands { reply: None, .. });
        is_users
            && matches!(self.commands(), [Command::Step(_) | Command::Back | Command::StartOrStop])
    }
}

/// Steps a second; the last is as many as the device can do.
pub(crate) const SPEEDS: [f64; 15] = [
    0.2,
    0.5,
    1.0,
    2.0,
    5.0,
    10.0,
    15.0,
    30.0,
    60.0,
    120.0,
    300.0,
    1000.0,
    3000.0,
    10_000.0,
    f64::INFINITY,
];
/// Indices into [`SPEEDS`].
pub(crate) const DEFAULT_SPEED: usize = 7;
pub(crate) const FLAT_OUT: usize = SPEEDS.len() - 1;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ViewSettings {
    /// While nobody can see the app, it does not run, and it does not catch up later.
    pub hidden: bool,
    /// The generations wait for a stroke or a move to end, so that it is of one state.
    pub drawing: bool,
    /// An index into [`SPEEDS`].
    pub speed: usize,
    /// The generations in a step; at least 1.
    pub step: u64,
    pub projection: Option<Projection>,
    pub style: Style,
    pub minimap: bool,
    /// Whether the status should have the bounds of the cells, and the cells in view.
    pub bounds: bool,
    pub visible_cells: bool,
}

impl Default for ViewSettings {
    fn default() -> Self {
        Self {
            hidden: false,
            drawing: false,
            speed: DEFAULT_SPEED,
            projection: None,
            style: Style { palette: PALETTES[0], ages: false },
            minimap: false,
            step: 1,
            bounds: false,
            visible_cells: false,
        }
    }
}
