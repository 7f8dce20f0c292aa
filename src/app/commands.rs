//! Defines what the controls send to the session: tasks, which queue up, and view settings, of which
//! only the latest count.

use std::{io::Write, sync::Arc};

use futures_channel::oneshot;

use super::{
    drawings::Drawing,
    edit::{Edit, Operation, Selection, Stroke},
    scenes::Scene,
};
use crate::{
    Cells, Format, Pattern, PictureOptions, Result, Rule, Size,
    format::Source,
    life::Blend,
    palette::PALETTES,
    rules::RuleText,
    universe::pictures::Layout,
    view::{Projection, Style},
    world::World,
};

/// Where a saved file goes. Nothing is replaced until it is committed.
pub(crate) trait Destination: Write + wgpu::WasmNotSend {
    /// Renames a run's checkpoint if this file would replace it, and returns a sentence that says so.
    fn keep_checkpoint(&self) -> Result<Option<String>> {
        Ok(None)
    }

    fn commit(self: Box<Self>) -> Result<()>;
}

#[derive(Clone, Debug)]
pub(crate) enum Command {
    World(World),
    /// Opens the world that a link's query and fragment describe.
    Link(String),
    /// Opens a file, and offers another rule if the file's own is refused. A rule file changes the rule.
    Open(Source),
    /// Opens a file under its own rule, or under this one. A refused rule is simply an error.
    Load(Source, Option<RuleText>),
    /// Opens one of the recent drawings, which this window then holds.
    OpenDrawing(Drawing),
    /// Starts a ready-made world, and runs it.
    Scene(Scene),
    #[cfg_attr(not(test), expect(dead_code, reason = "tests set up their worlds with it"))]
    Edit(Vec<Edit>),
    /// Places pasted cells as a new selection, which floats over the cells beneath.
    Place(Selection, Arc<Cells>, Blend),
    Stroke(Stroke),
    /// Removes the stroke in progress, which turned out to be the start of a pinch.
    TakeBackStroke,
    Selected(Selection, Operation),
    /// Starts an empty world of the same size and rule.
    Clear,
    /// Keeps the cells, but changes the size or the rule.
    Convert(Option<Size>, Option<Rule>),
    /// Does the same, and moves the cells to the middle of the new torus.
    Centre(Size, Option<Rule>),
    StartOrStop,
    Step(u64),
    /// Goes back by one step.
    Back,
    GoTo(u64),
    Reset,
    Undo,
    Redo,
    /// Requests a paste, once any earlier copy has reached the clipboard.
    AskForClipboard,
    Paste(Source),
    /// Shows a pattern as the paste preview, without asking about its rule.
    Preview(Box<Pattern>),
    Fit,
    /// Zooms in on the cells that are nearest to the middle of the view, to so many points a cell.
    LookCloser(f64),
    /// Selects the rectangle around the cells.
    SelectCells,
    Census,
    /// Makes a link from the page's address, the middle of the view, and the cells across and down it.
    Share(String, [f64; 2], [f64; 2]),
    Benchmark,
    /// Answers with the keys of `run --json`.
    #[cfg_attr(not(any(test, target_arch = "wasm32")), expect(dead_code, reason = "for scripts"))]
    Stats,
    /// Answers with the world as RLE.
    #[cfg_attr(not(any(test, target_arch = "wasm32")), expect(dead_code, reason = "for scripts"))]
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
    pub options: PictureOptions,
    pub layout: Layout,
    pub steps: u64,
    /// Whether it has the marks of why cells live or die.
    pub explains: bool,
}

pub(crate) enum Export {
    Cells(Format),
    Gif(Box<Recording>),
    Screenshot { grid_lines: bool },
}

/// One item in the session's queue.
pub(crate) enum Task {
    /// Each command runs only if those before it succeeded. The last one's answer goes to `reply`.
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
        let is_step =
            matches!(self.commands(), [Command::Step(_) | Command::Back | Command::StartOrStop]);
        is_step && matches!(self, Self::Commands { reply: None, .. })
    }
}

/// As many steps as the device can do.
const NO_LIMIT: f64 = f64::INFINITY;
/// The speeds, in steps a second.
pub(crate) const SPEEDS: [f64; 15] = [
    0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 1000.0, 3000.0, 10_000.0,
    NO_LIMIT,
];
/// This and [`FLAT_OUT`] are indices into [`SPEEDS`].
pub(crate) const DEFAULT_SPEED: usize = 7;
pub(crate) const FLAT_OUT: usize = SPEEDS.len() - 1;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ViewSettings {
    /// While nobody can see the app, it does not run, and it does not catch up later.
    pub hidden: bool,
    /// The generations wait while the user draws or drags, so that the edit applies to one
    /// generation.
    pub drawing: bool,
    /// This is an index into [`SPEEDS`].
    pub speed: usize,
    /// A step has so many generations, and at least one.
    pub step: u64,
    pub projection: Option<Projection>,
    /// While the view rides with a spaceship, this has the generation that the projection is for, and
    /// the cells by which it moves in each later one.
    pub drift: Option<(u64, [f64; 2])>,
    pub is_camera_moving: bool,
    pub lens: Option<Projection>,
    pub style: Style,
    pub minimap: bool,
    /// Whether the status should have the bounds of the cells, and the visible cells.
    pub bounds: bool,
    pub visible_cells: bool,
}

impl ViewSettings {
    /// What will be in view when `generation` is shown.
    pub fn projection_at(&self, generation: u64) -> Option<Projection> {
        let (since, velocity) = self.drift.unwrap_or((generation, [0.0; 2]));
        let generations = (i128::from(generation) - i128::from(since)) as f64;
        Some(self.projection?.moved(velocity.map(|cells| cells * generations)))
    }
}

impl Default for ViewSettings {
    fn default() -> Self {
        Self {
            hidden: false,
            drawing: false,
            speed: DEFAULT_SPEED,
            projection: None,
            drift: None,
            is_camera_moving: false,
            lens: None,
            style: Style { palette: PALETTES[0], ages: false, activity: true },
            minimap: false,
            step: 1,
            bounds: false,
            visible_cells: false,
        }
    }
}
