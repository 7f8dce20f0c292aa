//! Defines what the session sends to the controls: its status, of which only the latest counts, and
//! events, which queue up.

use std::{sync::Arc, time::Duration};

use super::{
    commands::Command, edit::Selection, explanation::VisibleCells, graph::Graph, scenes::Scene,
};
use crate::{
    Cells, Census, Error, Rect, Rule, Size,
    clock::{self, Instant},
    engine::Description,
    format::Source,
    lab::identify::Verdict,
    progress::Progress,
    universe::Sample,
    view::{CellBuffers, LayerContent, Projection, ShadedMap, Style},
};

/// Generations that took longer than this to compute are not given up without a question.
pub(crate) const LONG_RUN: Duration = Duration::from_secs(60);

#[derive(Clone, Default)]
pub(crate) struct Status {
    /// It is `None` until there is a world, and while a lost one is being restored.
    pub engine: Option<Description>,
    pub size: Size,
    /// The generations of each of HashLife's steps, while it runs flat out.
    pub leap: Option<u64>,
    pub rule: Rule,
    pub generation: u64,
    /// The cells, if they are on a GPU.
    pub cell_buffers: Option<CellBuffers>,
    pub map: Option<ShadedMap>,
    pub lens: Option<ShadedMap>,
    pub minimap: Option<ShadedMap>,
    /// This and the visible cells are there only while the view settings ask for them.
    pub bounds: Option<Rect>,
    pub visible_cells: Option<Arc<VisibleCells>>,
    /// The latest count of each state, with its generation. That may be earlier than the present one.
    pub counted: Option<Sample>,
    pub graph: Arc<Graph>,

    pub running: bool,
    /// Whether more generations are wanted than the engine can give.
    pub is_flat_out: bool,
    /// The recent rate in generations a second, or 0 if it is not known.
    pub rate: f64,
    pub job: Option<Job>,

    pub name: Option<String>,
    pub comments: Arc<Vec<String>>,
    /// The file that the world was opened from, or last saved to.
    pub file: Option<String>,
    /// Whether it has been saved to that file, and not only opened from it.
    pub is_own_file: bool,
    pub can_undo: bool,
    pub can_redo: bool,
    pub has_unsaved_edits: bool,
    /// About how long the generations took that have run since the world was opened or saved.
    pub unsaved_run_time: Duration,
    /// Whether this world's latest drawing could not be saved among the recent ones.
    pub autosave_failed: bool,
    /// Why the session has ended, if it has.
    pub failure: Option<Error>,
}

impl Status {
    pub fn has_world(&self) -> bool {
        self.engine.is_some()
    }

    /// All the cells that the engine can hold.
    pub fn reach(&self) -> Rect {
        self.engine.as_ref().map_or(self.size.rect(), |engine| engine.kind.reach(self.size))
    }

    /// The latest count, as its generation and its population.
    pub fn population(&self) -> Option<(u64, u128)> {
        self.counted.as_ref().map(|(generation, counts)| (*generation, counts[1..].iter().sum()))
    }

    pub fn has_unsaved_run(&self) -> bool {
        self.unsaved_run_time > LONG_RUN
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.has_unsaved_edits || self.has_unsaved_run()
    }

    /// The present job, once it has taken long enough to be shown.
    pub fn long_job(&self) -> Option<&Job> {
        self.job.as_ref().filter(|job| clock::since(job.began) >= Job::PROGRESS_DELAY)
    }

    /// Whether generations are going by, in a run or on the way to a far generation.
    pub fn is_advancing(&self) -> bool {
        self.running || self.long_job().is_some_and(|job| job.steps)
    }

    /// What to draw for this view, if there is anything yet.
    pub fn layer_content(&self, projection: &Projection, style: Style) -> Option<LayerContent> {
        let map = self.map.clone().map(LayerContent::Map);
        let cells = self.cell_buffers.clone().map(LayerContent::Cells);
        // Until there is a map, single cells stand in for their neighbours.
        if style.ages || !projection.is_zoomed_in() { map.or(cells) } else { cells.or(map) }
    }

    /// The generation of the cells that this `content` shows.
    pub fn generation_of(&self, content: &LayerContent) -> u64 {
        match content {
            LayerContent::Cells(_) => self.generation,
            LayerContent::Map(map) => map.spec.generation,
        }
    }

    /// Drops the views that may lie on a device, since no other device can draw them.
    pub fn forget_views(&mut self) {
        self.cell_buffers = None;
        self.map = None;
        self.lens = None;
        self.minimap = None;
    }

    /// Takes a count. Under B0, the app counts the cells that it shows.
    pub fn add_sample(&mut self, mut sample: Sample) {
        let rule = self.rule;
        if rule.has_live_background(self.size, sample.0) {
            sample.1[1] = u128::from(self.size.cells()).saturating_sub(sample.1[1]);
        }
        self.graph_mut().add(&sample, rule);
        self.counted = Some(sample);
    }

    pub fn graph_mut(&mut self) -> &mut Graph {
        Arc::make_mut(&mut self.graph)
    }

    pub fn forget_counts(&mut self) {
        self.counted = None;
        self.graph = Arc::default();
    }
}

/// A command in progress.
#[derive(Clone)]
pub(crate) struct Job {
    pub label: &'static str,
    /// Whether it goes on to a later generation.
    pub steps: bool,
    pub progress: Progress,
    pub began: Instant,
}

impl Job {
    /// A job that ends sooner shows no progress.
    pub const PROGRESS_DELAY: Duration = Duration::from_millis(400);
}

/// Something that only the platform can do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Request {
    PickFile,
    #[cfg(not(target_arch = "wasm32"))]
    PickFolder,
    /// Let the user pick where to save, starting from this name.
    PickPath(String),
    /// Put `text` on the clipboard, and show `notice` only if that works.
    Copy {
        text: String,
        notice: Option<String>,
    },
    Paste,
    Quit,
}

/// A choice that needs the user. Each answer is a label and what to do; one may always cancel.
pub(crate) struct Question {
    pub text: String,
    pub answers: Vec<(String, Vec<Command>)>,
}

/// A result that is shown in a dialog.
pub(crate) enum Report {
    /// A file's rule or surface cannot be run, and `rule` is the likeliest one to use instead.
    Refusal {
        source: Source,
        why: String,
        rule: Rule,
    },
    Text(String),
    Identity(Verdict),
}

/// A button on a notice, and what it does.
pub(crate) type NoticeButton = (String, Command);

#[derive(Clone, Copy, Debug)]
pub(crate) enum CameraTarget {
    Fit(Rect),
    /// The camera centres on this position, with at least so many cells across and down in view.
    Showing {
        centre: [f64; 2],
        cells: [f64; 2],
    },
    /// The camera centres on this position, with a cell so many points wide.
    At([Option<f64>; 2], Option<f64>),
}

/// An object that was in `rect` at this `generation`, and moves so many cells in each generation.
#[derive(Clone, Copy)]
pub(crate) struct Ride {
    pub rect: Rect,
    pub generation: u64,
    pub velocity: [f64; 2],
}

impl Ride {
    /// How far it has moved by `generation`.
    pub fn offset(&self, generation: u64) -> [f64; 2] {
        let generations = (i128::from(generation) - i128::from(self.generation)) as f64;
        self.velocity.map(|cells| cells * generations)
    }
}

pub(crate) enum Event {
    /// The world was replaced or resized, so what was selected no longer applies.
    NewWorld,
    /// A new world has opened, so earlier errors no longer apply.
    Opened,
    /// Nothing was asked for, so this may be a first visit.
    Welcome,
    MoveCamera(CameraTarget),
    /// The camera moves there smoothly.
    Glide(CameraTarget),
    /// This scene has just started.
    Scene(Scene),
    /// The selected object travels in this way.
    Ride(Ride),
    /// A census, and the generation at which it was taken.
    Census(Arc<Census>, u64),
    Preview(Cells),
    /// Undo or Redo has brought back this selection, or the lack of one.
    Select(Option<Selection>),
    /// The cells of a selection have moved, and it should follow them if it is still in use.
    SelectionMoved(Selection),
    NewSelection(Rect),
    /// These are the cells of the selection that is being dragged.
    PickedUp(Arc<Cells>),
    Notice(String),
    Error(String, Option<NoticeButton>),
    Warn(Vec<String>),
    Ask(Question),
    Report(Report),
    /// A task to save a file has ended, and has succeeded or not.
    Saved(bool),
    Request(Request),
}
