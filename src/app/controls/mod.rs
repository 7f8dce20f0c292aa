//! The controls: tools, pointer, keys and camera. Input and intents come in, and orders go out.
//!
//! The panels may read all of this, and change none of it but through an [`UiEvent`].

pub(crate) mod actions;
mod dispatch;
mod double_click;
mod input;
pub(super) mod notices;
mod pointer;
mod recording;
mod view;

use std::{collections::VecDeque, sync::Arc};

use actions::{Action, Keyboard, Tool};
use double_click::DoubleClickFilter;
use notices::Notices;
use pointer::Pointer;
pub(super) use recording::GifOptions;
pub(super) use view::{View, Viewport};

use super::{
    channel::ControlsEnd,
    commands::{Command, Task, ViewSettings},
    drawings::Drawings,
    edit::Selection,
    status::{Event, Question, Report, Request, Status},
};
use crate::{Cells, Rect, view::Layer};

pub(super) const BRUSHES: [u32; 8] = [1, 2, 3, 5, 9, 17, 33, 65];

/// The sizes of the text, and of all the panels with it.
const TEXT_SCALES: [f32; 6] = [1.0, 1.2, 1.4, 1.6, 1.9, 2.25];

/// Where the app finds itself.
#[derive(Clone, Default)]
pub(crate) struct Platform {
    /// In a browser, the address that links start with.
    pub address: Option<String>,
    pub is_mac: bool,
    /// Whether a finger is the usual pointer.
    pub is_touch: bool,
    /// Whether the screen is small besides.
    pub is_phone: bool,
}

impl Platform {
    pub fn is_web(&self) -> bool {
        self.address.is_some()
    }

    pub fn keyboard(&self) -> Keyboard {
        Keyboard { is_web: self.is_web(), is_mac: self.is_mac }
    }
}

/// Which dialog is open. What has been typed into it is the panel's business.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialog {
    New,
    Resize,
    Rule,
    GoTo,
    StepSize,

    Info,
    Gallery,
    Recent,
    /// A path to type, where there is no file dialog.
    #[cfg(not(target_arch = "wasm32"))]
    Open,
    Save,
    Screenshot,
    Record,
    Help,
    Menu,
    Quit,
    /// It shows [`Controls::report`].
    Report,
}

/// What the user has asked for through a panel.
pub(super) enum UiEvent {
    Act(Action),
    /// Gives an order, and closes any dialog.
    Command(Command),
    Request(Request),
    #[cfg_attr(target_arch = "wasm32", expect(dead_code, reason = "a typed path may be wrong"))]
    Error(String),
    CloseDialog,
    /// Answers the dialog for saving with this name.
    SaveAs(String),
    SaveAndQuit,
    /// Answers the question with one of its answers, or cancels it.
    Answer(Option<usize>),
    Dismiss {
        notice: usize,
        accepts: bool,
    },
    DismissWelcome,
    /// Closes the dialog, and selects and shows this part of the torus.
    Visit(Rect),
    /// An index into the speeds.
    Speed(usize),
    /// Sets the generations in a step, and closes the dialog.
    StepSize(u64),
    GifOptions(GifOptions),
    /// An index into [`BRUSHES`].
    Brush(usize),
    Ink(u8),
    Density(f64),
}

pub(super) struct Controls {
    channel: ControlsEnd,
    pub platform: Platform,
    /// `None` where the app keeps no drawings.
    pub drawings: Option<Drawings>,
    /// The session's latest.
    pub status: Status,
    pub settings: ViewSettings,
    /// Those that go out with the wishes.
    tasks: Vec<Task>,
    requests: Vec<Request>,

    pub view: View,
    pub pointer: Pointer,
    double_clicks: DoubleClickFilter,
    pub tool: Tool,
    /// An index into [`BRUSHES`].
    pub brush: usize,
    /// The state that the brush draws.
    pub ink: u8,
    pub selection: Option<Selection>,
    /// How many selections have been made.
    selections: u64,
    /// The serial of the selection that the latest paste made. That one lasts only until the user
    /// draws or the generation changes.
    pasted: Option<u64>,
    /// Cells that follow the pointer until a click places them.
    pub preview: Option<Arc<Cells>>,
    /// How far they have been nudged from the pointer.
    preview_offset: [i64; 2],
    /// The cells of the selection, while it is dragged.
    pub dragged_cells: Option<Arc<Cells>>,
    pub density: f64,
    pub gif_options: GifOptions,
    /// The latest result from the session.
    pub report: Option<Report>,
    /// An index into [`TEXT_SCALES`].
    text_size: usize,

    pub shows_graph: bool,
    pub shows_welcome: bool,
    pub dialog: Option<Dialog>,
    /// How many dialogs have been opened.
    pub dialogs: u64,
    pub question: Option<Question>,
    /// Results and questions that came while the user was busy with a dialog or a drag.
    postponed: VecDeque<Event>,
    pub notices: Notices,
    /// The name that the dialog for saving was answered with.
    pub saving: Option<String>,
    /// Files that have been ordered and are not yet written.
    saves: usize,
    quits_when_saved: bool,
    /// Events for egui's next frame.
    injected: Vec<egui::Event>,
}

/// How much has changed since the controls last heard from the session.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    None,
    /// Only what changes all the time while the generations race.
    Routine,
    Urgent,
}

impl Controls {
    pub fn new(channel: ControlsEnd, platform: Platform, drawings: Option<Drawings>) -> Self {
        Self {
            channel,
            // On a phone it would cover a quarter of the torus.
            shows_graph: !platform.is_phone,
            platform,
            drawings,
            status: Status::default(),
            settings: ViewSettings::default(),
            tasks: Vec::new(),
            requests: Vec::new(),
            view: View::default(),
            pointer: Pointer::default(),
            double_clicks: DoubleClickFilter::default(),
            tool: Tool::Draw,
            brush: 0,
            ink: 1,
            selection: None,
            selections: 0,
            pasted: None,
            preview: None,
            preview_offset: [0; 2],
            dragged_cells: None,
            density: 0.375,
            gif_options: GifOptions::default(),
            report: None,
            text_size: 0,
            shows_welcome: false,
            dialog: None,
            dialogs: 0,
            question: None,
            postponed: VecDeque::new(),
            notices: Notices::default(),
            saving: None,
            saves: 0,
            quits_when_saved: false,
            injected: Vec::new(),
        }
    }

    pub fn channel(&self) -> &ControlsEnd {
        &self.channel
    }

    pub fn text_scale(&self) -> f32 {
        TEXT_SCALES[self.text_size]
    }

    pub fn task(&mut self, task: Task) {
        self.saves += usize::from(matches!(task, Task::Save(..)));
        // Whoever gives an order has found the way in.
        self.shows_welcome &= task.is_query() || task.commands().is_empty();
        self.tasks.push(task);
    }

    pub fn command(&mut self, command: Command) {
        self.task(Task::of(command));
    }

    /// Sends the orders so far, and the wishes.
    pub fn send(&mut self) {
        self.channel.send(std::mem::take(&mut self.tasks), self.settings);
    }

    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }

    /// Takes the session's status, and follows its events.
    pub fn receive(&mut self) -> Urgency {
        let Some((status, events)) = self.channel.receive() else { return Urgency::None };
        let is_routine = status.is_flat_out && self.status.is_flat_out && events.is_empty();
        if status.generation != self.status.generation {
            self.deselect_paste();
        }
        self.status = status;
        for event in events {
            if matches!(event, Event::Ask(_) | Event::Report(_)) {
                self.postponed.push_back(event);
            } else {
                self.follow(event);
            }
        }
        self.show_postponed();
        if is_routine { Urgency::Routine } else { Urgency::Urgent }
    }

    /// Opens the next result or question, unless that would interrupt the user. Returns whether it did.
    pub fn show_postponed(&mut self) -> bool {
        let is_free = !self.is_modal() && !self.pointer.is_dragging();
        let Some(event) = self.postponed.pop_front_if(|_| is_free) else { return false };
        self.follow(event);
        true
    }

    fn follow(&mut self, event: Event) {
        match event {
            Event::NewWorld => {
                self.selection = None;
                self.preview = None;
                self.ink = 1;
                // The examples of a census would lead to cells that are no longer there.
                self.postponed.retain(|event| !matches!(event, Event::Report(Report::Census(..))));
                if self.report.take_if(|report| matches!(report, Report::Census(..))).is_some() {
                    self.dialog.take_if(|dialog| *dialog == Dialog::Report);
                }
            }
            Event::Opened => self.notices.0.retain(|notice| !notice.is_error),
            Event::Welcome => self.shows_welcome = true,
            Event::MoveCamera(target) => self.view.look(target),
            Event::Speed(speed) => self.settings.speed = speed,
            Event::Preview(cells) => {
                self.selection = None;
                self.preview = Some(Arc::new(cells));
                self.preview_offset = [0; 2];
            }
            Event::Select(selection) => self.selection = selection,
            Event::SelectionMoved(moved) => {
                if self.selection.is_some_and(|selection| selection.id == moved.id) {
                    self.selection = Some(moved);
                }
            }
            Event::NewSelection(rect) => self.select(rect),
            Event::PickedUp(cells) => self.dragged_cells = self.pointer.moved_by().map(|_| cells),

            Event::Notice(text) => self.notices.info(text),
            Event::Error(text, button) => self.notices.add(text, true, button),
            Event::Warn(warnings) => self.notices.warn(warnings),
            Event::Ask(question) => self.question = Some(question),
            Event::Report(report) => {
                self.report = Some(report);
                self.open_dialog(Dialog::Report);
            }
            Event::Saved(succeeded) => self.end_save(succeeded),
            Event::Request(request) => self.requests.push(request),
        }
    }

    /// Quits after the last save if that was asked for. That asks again if something is still unsaved.
    fn end_save(&mut self, succeeded: bool) {
        self.saves -= 1;
        self.quits_when_saved &= succeeded;
        let quits = self.saves == 0 && std::mem::take(&mut self.quits_when_saved);
        if quits {
            self.quit();
        }
    }

    pub fn open_dialog(&mut self, dialog: Dialog) {
        self.dialog = Some(dialog);
        self.dialogs += 1;
    }

    /// Whether a dialog or a question has the keys.
    pub fn is_modal(&self) -> bool {
        self.dialog.is_some() || self.question.is_some()
    }

    pub fn select(&mut self, rect: Rect) {
        self.selections += 1;
        self.selection = Some(Selection { rect, id: self.selections });
    }

    fn deselect_paste(&mut self) {
        self.selection.take_if(|selection| Some(selection.id) == self.pasted);
    }

    /// Moves the camera on, once the bars have left the torus its place, and wishes for its views.
    pub fn place_view(&mut self, context: &egui::Context, middle: egui::Rect, target: [u32; 2]) {
        let size = self.status.has_world().then_some(self.status.size);
        let is_dragging = self.pointer.is_dragging();
        self.view.followed = self.status.bounds;
        self.view.lay_out(context, middle, target, size, is_dragging, self.shows_welcome);
        if self.view.is_placed {
            self.settings.projection = Some(self.view.projection());
            self.settings.minimap = self.view.minimap.is_some();
            self.settings.bounds = self.view.follows || self.dialog == Some(Dialog::Info);
            self.settings.visible_cells = self.view.explains && self.view.is_close();
        }
    }

    /// What to draw beneath egui: the torus, then the minimap.
    pub fn layers(&self) -> Vec<Layer> {
        self.view.layers(&self.status, self.settings.style)
    }
}
