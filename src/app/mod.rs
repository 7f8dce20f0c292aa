//! The app, without any window or page around it. Imports point down this list:
//!
//! - [`ui`] has the panels, which show the controls and ask them for changes.
//! - [`controls`] has the tools, the pointer, the keys and the camera, and sends tasks.
//! - [`session`] has the universe, its history and its clock, and sends back a status and events.
//!
//! The last two meet only through the plain data of [`commands`] and [`status`], on a [`channel`].
//!
//! A platform feeds the app egui's input, polls it when it is woken, has a [`presenter`] draw its
//! frames, and carries out its [`Request`]s. Tests do the same with no window at all.

mod channel;
mod commands;
mod controls;
mod drawings;
mod edit;
mod explanation;
mod graph;
pub(crate) mod link;
pub(crate) mod presenter;
mod scenes;
mod searching;
mod session;
mod status;
#[cfg(test)]
mod tests;
mod ui;

use std::{sync::Arc, task::Waker, time::Duration};

pub(crate) use commands::{Command, Destination};
use commands::{Export, Task};
pub(crate) use controls::Platform;
use controls::{Controls, Dialog, Urgency};
use drawings::Drawings;
pub(crate) use drawings::Store;
use presenter::Frame;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use scenes::showcase;
use session::{Runner, Setup};
use status::Job;
pub(crate) use status::Request;

use crate::{
    Error, Format, Options, Result,
    clock::{self, Instant},
    engine::gpu::Gpu,
};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(150);

/// What differs between a window and a page.
pub(crate) struct Host {
    pub platform: Platform,
    /// It creates a file of this name, gzipped or not.
    pub create: Box<Create>,
    pub store: Option<Arc<dyn Store>>,
    /// Wakes the platform, which must then call [`App::poll`].
    pub waker: Waker,
    #[cfg(not(target_arch = "wasm32"))]
    pub has_threads: bool,
}

type Create = dyn Fn(&str, bool) -> Result<Box<dyn Destination>>;

pub(crate) struct App {
    pub context: egui::Context,
    controls: Controls,
    form: Option<ui::Form>,
    panel: ui::Panel,
    session: Runner,
    host: Host,
    /// These describe the last frame that was laid out: when, in how many pixels, and what egui drew.
    laid_out: Instant,
    pixels: [u32; 2],
    shapes: Vec<egui::epaint::ClippedShape>,
    font: Arc<egui::ColorImage>,
    /// These say how much has changed since, and when egui next wants a frame in any case.
    urgency: Urgency,
    repaint: Option<Instant>,
}

impl App {
    /// Before it is first polled, give it a command that makes a world.
    pub fn new(options: Options, host: Host) -> Result<Self> {
        Self::with_budget(options, host, session::BUDGET)
    }

    fn with_budget(options: Options, host: Host, budget: u64) -> Result<Self> {
        let drawings = host.store.clone().map(Drawings);
        let mut controls = Controls::new(host.platform.clone(), drawings.clone());
        controls.recall_preferences();
        let channel = controls.channel.session_end(host.waker.clone());
        let is_phone = host.platform.is_phone;
        let setup = Setup { channel, options, drawings, budget, is_phone };
        let session = match () {
            #[cfg(not(target_arch = "wasm32"))]
            () if host.has_threads => Runner::on_thread(setup)?,
            () => Runner::here(setup),
        };
        let context = egui::Context::default();
        ui::set_style(&context, host.platform.is_touch);
        Ok(Self {
            context,
            controls,
            form: None,
            panel: ui::Panel::default(),
            session,
            host,
            laid_out: clock::now(),
            pixels: [0; 2],
            shapes: Vec::new(),
            font: Arc::default(),
            urgency: Urgency::Urgent,
            repaint: None,
        })
    }

    /// Lets a session on this thread do what it can without waiting, and takes the session's report.
    pub fn poll(&mut self) {
        self.session.poll(&self.host.waker);
        self.urgency = self.urgency.max(self.controls.receive());
        self.controls.send();
    }

    /// When to call [`Self::poll`] even if nothing wakes the platform.
    pub fn next_poll(&self) -> Option<Instant> {
        self.controls.channel.sleeping().filter(|_| self.session.is_here())?.until
    }

    /// When to draw again even if no input comes, or `None` while there is nothing new. In a flat-out
    /// run, frames are at least `interval` apart.
    pub fn next_frame(&self, interval: Duration) -> Option<Instant> {
        // Someone who waits behind a progress bar wants the result more than the picture.
        let has_job = self.controls.status.job.is_some();
        let interval = if has_job { interval.mul_f32(2.5) } else { interval };
        let urgency = match self.urgency {
            Urgency::None => None,
            Urgency::Routine => Some(self.laid_out + interval),
            Urgency::Urgent => Some(self.laid_out),
        };
        let progress = |job: &Job| {
            (job.began + Job::PROGRESS_DELAY).max(self.laid_out + interval.max(PROGRESS_INTERVAL))
        };
        let progress = self.controls.status.job.as_ref().map(progress);
        [urgency, progress, self.repaint].into_iter().flatten().min()
    }

    /// Acts on `input`, and lays out a frame of so many `pixels`.
    pub fn lay_out(&mut self, mut input: egui::RawInput, pixels: [u32; 2]) -> egui::PlatformOutput {
        self.controls.receive();
        self.urgency = Urgency::None;
        self.laid_out = clock::now();
        self.pixels = pixels;
        input.max_texture_side = Some(2048);
        self.controls.take_input(&self.context, &mut input);
        self.context.set_zoom_factor(self.controls.text_scale());
        let expiry = self.controls.notices.expire();
        let mut output = self.context.run_ui(input, |ui| {
            self.controls.take_width(ui.ctx());
            let middle = ui::show_bars(ui, &self.controls, &mut self.panel);
            self.controls.place_view(ui.ctx(), middle, pixels);
            ui::show_over_world(ui, middle, &self.controls, &mut self.form);
            if self.controls.apply_deferred() {
                self.urgency = Urgency::Urgent;
            }
        });
        if let Some(name) = self.controls.save_name.take() {
            self.save(name).unwrap_or_else(|error| self.show_error(&error));
        }
        for command in std::mem::take(&mut output.platform_output.commands) {
            if let egui::OutputCommand::CopyText(text) = command {
                self.controls.requests.push(Request::Copy { text, notice: None });
            }
        }
        if self.controls.show_postponed() {
            self.urgency = Urgency::Urgent;
        }
        self.controls.remember_preferences();
        self.controls.channel.count_frame();
        self.controls.send();

        if !output.textures_delta.is_empty() {
            self.font = Arc::new(self.context.fonts(|fonts| fonts.image()));
            output.textures_delta.clear();
        }
        self.shapes = std::mem::take(&mut output.shapes);
        let viewport = output.viewport_output.get(&egui::ViewportId::ROOT);
        let delay = viewport.map_or(Duration::MAX, |viewport| viewport.repaint_delay);
        let repaint = (delay.as_secs() < 3600).then(|| clock::now() + delay);
        self.repaint = repaint.into_iter().chain(expiry).min();
        std::mem::take(&mut output.platform_output)
    }

    /// The frame that was last laid out.
    pub fn frame(&self) -> Frame {
        let pixels_per_point = self.context.pixels_per_point();
        Frame {
            pixels: self.pixels,
            pixels_per_point,
            palette: self.controls.palette(),
            layers: self.controls.view.layers(&self.controls.status, self.controls.settings.style),
            interface: self.context.tessellate(self.shapes.clone(), pixels_per_point),
            font: self.font.clone(),
        }
    }

    /// Has the session write what the open dialog was for, to a file of this `name`.
    fn save(&mut self, name: String) -> Result<()> {
        let (export, gzip) = if self.controls.dialog == Some(Dialog::Record) {
            (Export::Gif(self.controls.recording(&name)?.into()), false)
        } else {
            let (format, gzip) = Format::of_path(name.as_ref())?;
            format.check(self.controls.status.rule)?;
            if self.controls.dialog == Some(Dialog::Screenshot) && format == Format::Png {
                (Export::Screenshot { grid_lines: self.controls.view.grid_lines }, gzip)
            } else {
                (Export::Cells(format), gzip)
            }
        };
        let destination = (self.host.create)(&name, gzip)?;
        self.controls.dialog = None;
        self.controls.queue(Task::Save(export, name, destination));
        Ok(())
    }

    /// Changes the controls from outside a frame.
    fn change(&mut self, change: impl FnOnce(&mut Controls)) {
        change(&mut self.controls);
        self.controls.send();
        self.urgency = Urgency::Urgent;
    }

    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.controls.requests)
    }

    /// Why the app cannot go on, if it cannot.
    pub fn failure(&self) -> Option<Error> {
        self.controls.status.failure.clone()
    }

    /// Carries on with another device after the first was lost.
    pub fn replace_gpu(&mut self, gpu: &Arc<Gpu>) {
        self.change(|controls| {
            controls.channel.replace_gpu(gpu.clone());
            controls.status.forget_views();
        });
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn title(&self) -> String {
        let status = &self.controls.status;
        let file =
            status.file.as_ref().and_then(|file| std::path::Path::new(file).file_name()?.to_str());
        let shortened = |name: &str| format!("{} - ", name.chars().take(60).collect::<String>());
        let title = status.name.as_deref().map(scenes::title);
        let name = file.or(title.as_deref()).map(shortened);
        let mark = if status.has_unsaved_edits { "*" } else { "" };
        format!("{mark}{}teralife", name.unwrap_or_default())
    }

    pub fn notify(&mut self, text: String) {
        self.change(|controls| controls.notices.info(text));
    }

    pub fn show_error(&mut self, error: &Error) {
        self.change(|controls| controls.notices.error(error));
    }

    pub fn command(&mut self, command: Command) {
        self.change(|controls| controls.command(command));
    }

    #[cfg(any(test, target_arch = "wasm32"))]
    pub fn open(&mut self, source: Result<crate::format::Source>) {
        match source {
            Ok(source) => self.command(Command::Open(source)),
            Err(error) => self.show_error(&error),
        }
    }

    pub fn paste(&mut self, text: Result<String>) {
        let context = self.context.clone();
        self.change(|controls| controls.paste(&context, text));
    }
}

/// What only a page needs.
#[cfg(any(test, target_arch = "wasm32"))]
impl App {
    /// Carries out `commands` after all earlier ones, asking nothing, and gives the last one's answer.
    pub fn call(&mut self, commands: Vec<Command>) -> impl Future<Output = Result<String>> + use<> {
        let (reply, answer) = futures_channel::oneshot::channel();
        self.controls.queue(Task::Commands { commands, confirmed: true, reply: Some(reply) });
        self.controls.send();
        let stopped = || Error::new(crate::ErrorKind::Device, "teralife has stopped");
        async move { answer.await.unwrap_or_else(|_| Err(stopped())) }
    }

    /// Offers to open this tab's own drawing, or else the latest, if there is one.
    pub fn offer_drawing(&mut self) {
        if let Some(drawing) = self.controls.drawings.as_ref().and_then(Drawings::to_restore) {
            let text = format!("{} is among the recent drawings.", drawing.title());
            let button = ("Restore it".to_owned(), Command::OpenDrawing(drawing));
            self.change(|controls| controls.notices.add(text, false, Some(button)));
        }
    }

    /// Whether work would be lost if the app ended now: a long run that is not saved, or an edit
    /// that is still to be kept, or could not be.
    pub fn would_lose_edits(&self) -> bool {
        self.controls.channel.has_edits(|status| {
            status.has_unsaved_run() || status.autosave_failed && status.has_unsaved_edits
        })
    }

    #[cfg(target_arch = "wasm32")]
    pub fn set_hidden(&mut self, hidden: bool) {
        self.change(|controls| controls.settings.hidden = hidden);
    }

    /// Whether `event` is a key that the app uses, and the browser should not.
    #[cfg(target_arch = "wasm32")]
    pub fn uses(&self, event: &egui::Event) -> bool {
        self.controls.uses(event)
    }
}

/// What only a window needs.
#[cfg(not(target_arch = "wasm32"))]
impl App {
    /// Shows the hint for a first visit, until the next command.
    pub fn show_welcome(&mut self) {
        self.change(|controls| controls.shows_welcome = true);
    }

    /// Asks to quit, first asking the user if edits or a long run are unsaved.
    pub fn close(&mut self) {
        self.change(Controls::quit);
    }

    /// Opens a file, or shows a folder in the side panel.
    pub fn open_path(&mut self, path: std::path::PathBuf) {
        self.change(|controls| controls.open_path(path));
    }

    pub fn save_as(&mut self, path: String) {
        self.change(|controls| controls.save_name = Some(path));
    }

    /// Asks for a path to be typed, where the system has no file dialog.
    pub fn ask_for_path(&mut self) {
        let text = "This system has no file dialog: type a path, or drop a file on the window";
        self.notify(text.to_owned());
        if self.controls.dialog.is_none() {
            self.controls.open_dialog(Dialog::Open);
        }
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.controls.channel.close();
    }
}
