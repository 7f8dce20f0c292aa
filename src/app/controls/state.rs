//! What the controls remember, and how they follow the session's reports.

use std::{cell::RefCell, collections::VecDeque, path::PathBuf, sync::Arc};

use super::{
    actions::{Dialog, Tab, Tool},
    double_click::DoubleClickFilter,
    notices::Notices,
    platform::Platform,
    pointer::Pointer,
    view::View,
};
use crate::{
    Cells, Census, Rect,
    app::{
        channel::ControlsEnd,
        commands::{Command, DEFAULT_SPEED, FLAT_OUT, Task, ViewSettings},
        drawings::Drawings,
        edit::Selection,
        scenes::{LINE_LENGTH, Scene},
        status::{CameraTarget, Event, Question, Report, Request, Status},
    },
    life::Blend,
};

/// The widths that the brush can have, in cells.
pub(crate) const BRUSHES: [u32; 8] = [1, 2, 3, 5, 9, 17, 33, 65];

pub(super) const TEXT_SCALES: [f32; 6] = [1.0, 1.2, 1.4, 1.6, 1.9, 2.25];
/// The ways in which a paste can meet the cells beneath it: Golly's name for each, and what it does.
pub(crate) const PASTE_MODES: [(&str, &str, Blend); 3] = [
    ("Or", "adds its live cells", Blend::Draw),
    ("Xor", "switches the cells under its live ones", Blend::Toggle),
    ("Copy", "replaces its whole rectangle", Blend::Replace),
];
/// The largest soup starts with cells of so many points, and takes so many seconds to come into view.
const FLY_OUT: (f64, f64) = (8.0, 8.0);
/// A window of at least so many points opens with the side panel on a first visit.
const ROOM_FOR_PANEL: f32 = 1100.0;

/// Pasted cells, which follow the pointer until a click places them.
pub(crate) struct PastePreview {
    pub cells: Arc<Cells>,
    /// How far they have been nudged from the pointer.
    pub offset: [i64; 2],
}

type Change = Box<dyn FnOnce(&mut Controls)>;

#[derive(Default)]
pub(crate) struct Controls {
    pub channel: ControlsEnd,
    pub platform: Platform,
    pub drawings: Option<Drawings>,
    pub status: Status,
    pub settings: ViewSettings,
    /// These tasks have yet to be sent to the session.
    tasks: Vec<Task>,
    pub requests: Vec<Request>,
    /// The panels have asked for these changes during this frame.
    deferred: RefCell<Vec<Change>>,
    /// egui gets these events in its next frame.
    pub(super) injected: Vec<egui::Event>,

    pub view: View,
    pub pointer: Pointer,
    pub(super) double_clicks: DoubleClickFilter,
    pub tool: Tool,
    /// This is an index into [`BRUSHES`].
    pub brush: usize,
    pub brush_state: u8,
    pub selection: Option<Selection>,
    last_selection_id: u64,
    /// The id of the selection that the latest paste made. That one lasts only until the user draws
    /// or the generation changes.
    pub(super) pasted: Option<u64>,
    /// The id of the selection that moves along while the view rides with an object.
    ridden: Option<u64>,
    pub preview: Option<PastePreview>,
    /// The cells of the selection, while it is being dragged.
    pub dragged_cells: Option<Arc<Cells>>,
    /// This is an index into [`PASTE_MODES`].
    pub paste_mode: usize,
    pub density: f64,
    pub gif_steps: u64,
    pub gif_has_label: bool,
    /// How many times the text has been made larger.
    pub(super) text_size: usize,

    pub shows_graph: bool,
    pub shows_welcome: bool,
    /// Whether the card that describes the largest soup shows, and the speed from before it.
    pub shows_caption: bool,
    speed_before_soup: Option<usize>,
    /// Whether the user wants ages, although they are off because they do not suit this world.
    pub(super) are_ages_suspended: bool,
    pub panel: Option<Tab>,
    /// Whether the panel has just been opened by a key, so that its search box should take the focus.
    pub wants_search: bool,
    /// Whether a key has opened it. A choice that is made with Enter then closes it again.
    pub is_panel_summoned: bool,
    /// Whether a text box has the focus.
    pub(super) is_typing: bool,
    /// The folder that the panel shows, if the user has chosen one.
    pub folder: Option<PathBuf>,
    pub recent_files: Vec<PathBuf>,
    /// The latest census of this world, and the generation at which it was taken.
    pub census: Option<(Arc<Census>, u64)>,
    /// The code of the object to go to once the next census has come.
    pub sought_species: Option<String>,
    /// Whether the panel is to start a search of soups.
    pub wants_soup_search: bool,
    /// These are the settings as they were last stored, and the file that was last noted among them.
    pub(super) remembered: String,
    pub(super) noted_file: Option<String>,
    /// Whether there were settings from an earlier start, or a first visit has been set up.
    pub(super) has_been_here: bool,
    last_width: f32,
    pub dialog: Option<Dialog>,
    /// This changes each time that a dialog is opened.
    pub dialog_id: u64,
    pub report: Option<Report>,
    pub question: Option<Question>,
    /// Reports and questions that came while the user was busy with a dialog or a drag.
    postponed: VecDeque<Event>,
    pub notices: Notices,
    /// The file name that the user has just chosen for a save.
    pub save_name: Option<String>,
    unfinished_saves: usize,
    pub quits_when_saved: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Urgency {
    None,
    /// Nothing has changed but what changes all the time in a flat-out run.
    Routine,
    Urgent,
}

impl Controls {
    pub fn new(platform: Platform, drawings: Option<Drawings>) -> Self {
        Self {
            // On a phone the graph would cover a quarter of the world.
            shows_graph: !platform.is_phone,
            platform,
            drawings,
            last_width: f32::INFINITY,
            brush_state: 1,
            density: 0.375,
            gif_steps: 60,
            gif_has_label: true,
            ..Self::default()
        }
    }

    /// Lets a panel change the controls. The change waits until all panels have been laid out, so
    /// that they all show the same state.
    pub fn defer(&self, change: impl FnOnce(&mut Self) + 'static) {
        self.deferred.borrow_mut().push(Box::new(change));
    }

    /// Returns whether there were any changes to make.
    pub fn apply_deferred(&mut self) -> bool {
        let changes = self.deferred.take();
        let has_changes = !changes.is_empty();
        changes.into_iter().for_each(|change| change(self));
        has_changes
    }

    /// Closes any dialog and gives a command, once the panels have been laid out.
    pub fn submit(&self, command: Command) {
        self.defer(|controls| {
            controls.dialog = None;
            controls.command(command);
        });
    }

    /// Makes a request of the platform, once the panels have been laid out.
    pub fn request(&self, request: Request) {
        self.defer(|controls| controls.requests.push(request));
    }

    pub fn queue(&mut self, task: Task) {
        self.unfinished_saves += usize::from(matches!(task, Task::Save(..)));
        // A user who gives a command needs the welcome no longer.
        self.shows_welcome &= task.is_query() || task.commands().is_empty();
        self.tasks.push(task);
    }

    pub fn command(&mut self, command: Command) {
        self.queue(Task::Commands { commands: vec![command], confirmed: false, reply: None });
    }

    /// Answers the open question with the answer of this index, or cancels it.
    pub fn answer(&mut self, choice: Option<usize>) {
        if let Some((mut question, index)) = self.question.take().zip(choice) {
            let (_, commands) = question.answers.swap_remove(index);
            self.queue(Task::Commands { commands, confirmed: true, reply: None });
        }
    }

    pub fn send(&mut self) {
        self.channel.send(std::mem::take(&mut self.tasks), self.settings);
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
            match event {
                Event::Ask(_) | Event::Report(_) => self.postponed.push_back(event),
                event => self.follow(event),
            }
        }
        self.show_postponed();
        if is_routine { Urgency::Routine } else { Urgency::Urgent }
    }

    /// Opens the next report or question, unless that would interrupt the user. Returns whether it did.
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
                self.brush_state = 1;
                // The examples of a census would lead to cells that are no longer there.
                self.census = None;
                self.sought_species = None;
                self.shows_caption = false;
                self.view.follows &= self.view.ride.take().is_none();
                self.view.glide_target = None;
                if let Some(speed) = self.speed_before_soup.take() {
                    self.settings.speed = self.settings.speed.min(speed);
                }
                // Ages would hide the colours of the states.
                self.suspend_ages(self.status.rule.states() > 2);
            }
            Event::Opened => self.notices.0.retain(|notice| !notice.is_error),
            Event::Welcome => self.shows_welcome = true,
            Event::MoveCamera(target) => self.view.targets.push(target),
            Event::Glide(target) => self.view.glide_to(target),
            Event::Scene(Scene::LargestSoup) => self.fly_out(0.0, self.status.size.rect()),
            // From the line's end, where the fractal begins, to the square that it comes to fill.
            Event::Scene(Scene::Line) => {
                let square = crate::Size::of(LINE_LENGTH, LINE_LENGTH).rect();
                self.fly_out(square.x as f64, square);
            }
            Event::Scene(_) => self.settings.speed = DEFAULT_SPEED,
            Event::Ride(ride) => {
                self.view.follow(true);
                self.view.ride = Some(ride);
                self.ridden = self.selection.map(|selection| selection.id);
            }
            Event::Census(census, generation) => {
                let sought = self.sought_species.take();
                if let Some(species) =
                    census.species.iter().find(|it| Some(&it.apgcode) == sought.as_ref())
                {
                    self.visit(species.example);
                }
                self.census = Some((census, generation));
                self.panel = Some(Tab::Census);
            }
            Event::Preview(cells) => {
                self.selection = None;
                self.preview = Some(PastePreview { cells: Arc::new(cells), offset: [0; 2] });
            }
            Event::Select(selection) => self.selection = selection,
            Event::SelectionMoved(moved) => {
                if self.selection.is_some_and(|selection| selection.id == moved.id) {
                    self.selection = Some(moved);
                }
            }
            Event::NewSelection(rect) => _ = self.select(rect),
            Event::PickedUp(cells) => self.dragged_cells = self.pointer.moved_by().map(|_| cells),
            Event::Notice(text) => self.notices.info(text),
            Event::Error(text, button) => self.notices.add(text, true, button),
            Event::Warn(warnings) => self.notices.warn(warnings),
            Event::Ask(question) => self.question = Some(question),
            Event::Report(report) => {
                self.report = Some(report);
                self.open_dialog(Dialog::Report);
            }
            Event::Saved(succeeded) => {
                self.unfinished_saves -= 1;
                self.quits_when_saved &= succeeded;
                if self.unfinished_saves == 0 && std::mem::take(&mut self.quits_when_saved) {
                    self.quit();
                }
            }
            Event::Request(request) => self.requests.push(request),
        }
    }

    fn suspend_ages(&mut self, suspends: bool) {
        let are_wanted = self.settings.style.ages || self.are_ages_suspended;
        self.settings.style.ages = are_wanted && !suspends;
        self.are_ages_suspended = are_wanted && suspends;
    }

    /// Runs the largest soup flat out, and goes from a few of its cells out to the whole.
    fn fly_out(&mut self, x: f64, whole: crate::Rect) {
        self.speed_before_soup = Some(std::mem::replace(&mut self.settings.speed, FLAT_OUT));
        // Cells that have just come into view would all look newborn.
        self.suspend_ages(true);
        self.shows_caption = !self.status.size.is_endless();
        self.view.follow(false);
        self.view.targets.push(CameraTarget::At([Some(x), Some(0.0)], Some(FLY_OUT.0)));
        self.view.glide_target = Some((CameraTarget::Fit(whole), FLY_OUT.1));
    }

    /// Notes the width of the screen. A first visit gets colours, and the panel if it fits.
    pub fn take_width(&mut self, context: &egui::Context) {
        self.view.is_narrow = context.content_rect().width() < 720.0;
        // Larger text makes the points larger, but is no reason to close the panel.
        let width = (context.content_rect().width() * context.zoom_factor()).round();
        if self.shows_welcome && !std::mem::replace(&mut self.has_been_here, true) {
            self.settings.style.ages = true;
            self.panel = Some(Tab::Patterns);
            self.last_width = f32::INFINITY;
        }
        // A window manager may make the window smaller just after it has opened.
        if self.shows_welcome && width < ROOM_FOR_PANEL && width < self.last_width {
            self.panel = None;
            self.shows_graph &= !self.view.is_narrow;
        }
        self.last_width = width;
    }

    /// Carries out a command that the side panel gives. A sheet then gets out of the way.
    pub fn submit_from_panel(&self, command: Command) {
        self.submit(command);
        self.defer(|controls| _ = controls.panel.take_if(|_| controls.view.is_narrow));
    }

    /// Quits, unless a save is in progress or the user must first be asked about unsaved work.
    pub fn quit(&mut self) {
        self.send();
        if self.unfinished_saves > 0 {
            self.quits_when_saved = true;
            self.notices.info("The window will close once the file is saved");
        } else if self.channel.has_edits(Status::has_unsaved_work) {
            // One press of Enter must not answer both the question and the dialog.
            if let Some(question) = self.question.take() {
                self.postponed.push_front(Event::Ask(question));
            }
            self.show_dialog(Dialog::Quit);
        } else {
            self.requests.push(Request::Quit);
        }
    }

    /// Opens a dialog that the user has asked for, which makes earlier notices obsolete.
    pub(super) fn show_dialog(&mut self, dialog: Dialog) {
        self.open_dialog(dialog);
        self.quits_when_saved = false;
        self.notices.0.clear();
    }

    pub fn open_dialog(&mut self, dialog: Dialog) {
        self.dialog = Some(dialog);
        self.dialog_id += 1;
    }

    /// Whether a dialog or a question has the keys.
    pub fn is_modal(&self) -> bool {
        self.dialog.is_some() || self.question.is_some()
    }

    pub fn select(&mut self, rect: Rect) -> Selection {
        self.last_selection_id += 1;
        *self.selection.insert(Selection { rect, id: self.last_selection_id })
    }

    pub(super) fn deselect_paste(&mut self) {
        let is_ridden = self.view.ride.is_some() && self.ridden == self.pasted;
        self.selection.take_if(|selection| Some(selection.id) == self.pasted && !is_ridden);
    }

    /// Moves the camera, once the bars have left the world its place, and asks for the views it needs.
    pub fn place_view(&mut self, context: &egui::Context, middle: egui::Rect, target: [u32; 2]) {
        let world = self.status.has_world().then_some((self.status.size, self.status.reach()));
        let is_dragging = self.pointer.is_dragging();
        self.view.followed = self.status.bounds;
        self.view.lay_out(context, middle, target, world, is_dragging, self.shows_welcome);
        let content = self.status.layer_content(&self.view.projection(), self.settings.style);
        let shown =
            content.map_or(self.status.generation, |content| self.status.generation_of(&content));
        if let Some(rect) = self.view.ride_to(shown)
            && self.selection.is_some_and(|old| Some(old.id) == self.ridden && old.rect != rect)
        {
            self.ridden = Some(self.select(rect).id);
        }
        if self.view.is_placed {
            let pointer = self.hovered(context).filter(|_| !is_dragging && !self.platform.is_touch);
            self.view.place_insets(middle, target, pointer);
            self.settings.lens = self.view.lens.map(|(_, projection)| projection);
            self.settings.drift = self.view.ride.map(|ride| (shown, ride.velocity));
            self.settings.is_camera_moving = self.view.is_moving() || self.view.ride.is_some();
            self.settings.projection = Some(self.view.projection());
            self.settings.minimap = self.view.minimap.is_some();
            self.settings.bounds =
                self.view.follows && self.view.ride.is_none() || self.dialog == Some(Dialog::Info);
            self.settings.visible_cells = self.view.explains && self.view.is_close();
        }
    }
}
