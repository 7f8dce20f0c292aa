//! The controls: tools, pointer, keys and camera. Input and intents come in, and orders go out.
//!
//! The panels may read all of this, and change none of it but through an [`Intent`].

mod acting;
pub(crate) mod actions;
mod double_click;
mod keys;
pub(super) mod notices;
mod pointer;
mod recording;
mod view;

use std::{collections::VecDeque, sync::Arc};

use actions::{Action, Keyboard, Tool};
use double_click::DoubleClickFilter;
use notices::Notices;
use pointer::Pointer;
pub(super) use recording::Take;
pub(super) use view::{View, Viewport};

use super::{
    drawings::Drawings,
    edit::Selection,
    line::ControlsEnd,
    orders::{Command, Order, Wishes},
    status::{Event, Question, Refusal, Request, Status},
};
use crate::{Cells, Census, Rect, identity::Verdict, view::Layer};

pub(super) const BRUSHES: [u32; 8] = [1, 2, 3, 5, 9, 17, 33, 65];

/// The sizes of the text, and of all the panels with it.
const TEXT_SCALES: [f32; 6] = [1.0, 1.2, 1.4, 1.6, 1.9, 2.25];

/// Where the app finds itself.
#[derive(Clone, Default)]
pub(crate) struct Place {
    /// In a browser, the address that links start with.
    pub address: Option<String>,
    pub is_mac: bool,
    /// Whether a finger is the usual pointer.
    pub is_touch: bool,
    /// Whether the screen is small besides.
    pub is_phone: bool,
}

impl Place {
    pub fn is_web(&self) -> bool {
        self.address.is_some()
    }

    pub fn keyboard(&self) -> Keyboard {
        Keyboard { is_web: self.is_web(), is_mac: self.is_mac }
    }
}

/// Which dialog is open. What has been typed into it is the panel's business.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Dialog {
    New,
    Resize,
    Rule,
    GoTo,
    StepSize,
    /// Asks for a rule for the [file that was refused](Controls::refusal).
    Override,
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
    Report(String),
    Identity(Verdict),
    /// With the generation that it was taken at.
    Census(Arc<Census>, u64),
}

/// What the user has asked for through a panel.
pub(super) enum Intent {
    Act(Action),
    /// Gives an order, and closes any dialog.
    Command(Command),
    Request(Request),
    #[cfg_attr(target_arch = "wasm32", expect(dead_code, reason = "a typed path may be wrong"))]
    Complain(String),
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
    Take(Take),
    /// An index into [`BRUSHES`].
    Brush(usize),
    Ink(u8),
    Density(f64),
}

pub(super) struct Controls {
    line: ControlsEnd,
    pub place: Place,
    /// `None` where the app keeps no drawings.
    pub drawings: Option<Drawings>,
    /// The session's latest.
    pub status: Status,
    pub wishes: Wishes,
    /// Those that go out with the wishes.
    orders: Vec<Order>,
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
    pub ghost: Option<Arc<Cells>>,
    /// How far they have been nudged from the pointer.
    ghost_offset: [i64; 2],
    /// The cells of the selection, while it is dragged.
    pub lifted: Option<Arc<Cells>>,
    pub density: f64,
    pub take: Take,
    pub refusal: Option<Refusal>,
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
pub(super) enum News {
    None,
    /// Only what changes all the time while the generations race.
    Routine,
    Urgent,
}

impl Controls {
    pub fn new(line: ControlsEnd, place: Place, drawings: Option<Drawings>) -> Self {
        Self {
            line,
            // On a phone it would cover a quarter of the torus.
            shows_graph: !place.is_phone,
            place,
            drawings,
            status: Status::default(),
            wishes: Wishes::default(),
            orders: Vec::new(),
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
            ghost: None,
            ghost_offset: [0; 2],
            lifted: None,
            density: 0.375,
            take: Take::default(),
            refusal: None,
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

    pub fn line(&self) -> &ControlsEnd {
        &self.line
    }

    pub fn text_scale(&self) -> f32 {
        TEXT_SCALES[self.text_size]
    }

    pub fn order(&mut self, order: Order) {
        self.saves += usize::from(order.saves());
        // Whoever gives an order has found the way in.
        self.shows_welcome &= order.only_asks() || order.commands().is_empty();
        self.orders.push(order);
    }

    pub fn command(&mut self, command: Command) {
        self.order(Order::of(command));
    }

    /// Sends the orders so far, and the wishes.
    pub fn send(&mut self) {
        self.line.send(std::mem::take(&mut self.orders), self.wishes);
    }

    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }

    /// Takes the session's status, and follows its events.
    pub fn receive(&mut self) -> News {
        let Some((status, events)) = self.line.receive() else { return News::None };
        let is_routine = status.is_racing && self.status.is_racing && events.is_empty();
        if status.generation != self.status.generation {
            self.deselect_paste();
        }
        self.status = status;
        for event in events {
            if event.is_modal() {
                self.postponed.push_back(event);
            } else {
                self.follow(event);
            }
        }
        self.show_postponed();
        if is_routine { News::Routine } else { News::Urgent }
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
                self.ghost = None;
                self.ink = 1;
                // The examples of a census would lead to cells that are no longer there.
                self.postponed.retain(|event| !matches!(event, Event::Census(..)));
                self.dialog.take_if(|dialog| matches!(dialog, Dialog::Census(..)));
            }
            Event::Opened => self.notices.0.retain(|notice| !notice.is_error),
            Event::Welcome => self.shows_welcome = true,
            Event::Look(sight) => self.view.look(sight),
            Event::Speed(speed) => self.wishes.speed = speed,
            Event::Ghost(cells) => {
                self.selection = None;
                self.ghost = Some(Arc::new(cells));
                self.ghost_offset = [0; 2];
            }
            Event::Select(selection) => self.selection = selection,
            Event::SelectionMoved(moved) => {
                if self.selection.is_some_and(|selection| selection.serial == moved.serial) {
                    self.selection = Some(moved);
                }
            }
            Event::SelectAnew(rect) => self.select(rect),
            Event::Lifted(cells) => self.lifted = self.pointer.moved_by().map(|_| cells),
            Event::Refused(refusal) => {
                self.refusal = Some(refusal);
                self.open_dialog(Dialog::Override);
            }
            Event::Tell(text) => self.notices.tell(text),
            Event::Complain(text, offer) => self.notices.add(text, true, offer),
            Event::Warn(warnings) => self.notices.warn(warnings),
            Event::Ask(question) => self.question = Some(question),
            Event::Report(text) => self.open_dialog(Dialog::Report(text)),
            Event::Identified(verdict) => self.open_dialog(Dialog::Identity(verdict)),
            Event::Census(census, generation) => {
                self.open_dialog(Dialog::Census(census, generation))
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
        self.selection = Some(Selection { rect, serial: self.selections });
    }

    fn deselect_paste(&mut self) {
        self.selection.take_if(|selection| Some(selection.serial) == self.pasted);
    }

    /// Moves the camera on, once the bars have left the torus its place, and wishes for its views.
    pub fn place_view(&mut self, context: &egui::Context, middle: egui::Rect, target: [u32; 2]) {
        let size = self.status.has_world().then_some(self.status.size);
        let is_dragging = self.pointer.is_dragging();
        self.view.followed = self.status.bounds;
        self.view.lay_out(context, middle, target, size, is_dragging, self.shows_welcome);
        if self.view.is_placed {
            self.wishes.projection = Some(self.view.projection());
            self.wishes.minimap = self.view.minimap.is_some();
            self.wishes.bounds = self.view.follows || self.dialog == Some(Dialog::Info);
            self.wishes.closeup = self.view.explains && self.view.is_close();
        }
    }

    /// What to draw beneath egui: the torus, then the minimap.
    pub fn layers(&self) -> Vec<Layer> {
        self.view.layers(&self.status, self.wishes.style)
    }
}
