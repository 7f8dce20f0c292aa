//! The app in a winit window. The event loop sleeps until input, the session or a timer wakes it.

mod clipboard;
mod drawings;
mod files;
mod screen;

use std::{
    sync::Arc,
    task::Wake,
    time::{Duration, Instant},
};

use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy},
    window::{Window, WindowId},
};

use self::{
    clipboard::Clipboard,
    drawings::Folder,
    files::Picked,
    screen::{Drawn, Screen},
};
use crate::{
    EngineKind, Error, ErrorKind, Options, Result, Universe,
    app::{App, Command, Host, Platform, Request, Store},
    error::bail,
    world::World,
};

/// The refresh rate that is assumed if the display does not report one.
const USUAL_MILLIHERTZ: u32 = 60_000;
/// The time to wait after a frame could not be drawn.
const RETRY: Duration = Duration::from_millis(100);
/// The window gives up if it loses its device more often than this in a minute.
const MOST_LOSSES: usize = 3;

/// A message is a file dialog's answer, or else it only wakes the event loop.
type Message = Option<Picked>;

struct Waker(EventLoopProxy<Message>);

impl Wake for Waker {
    fn wake(self: Arc<Self>) {
        _ = self.0.send_event(None);
    }
}

struct OpenWindow {
    app: App,
    /// This is `None` only while a lost device is being replaced.
    screen: Option<Screen>,
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
    clipboard: Clipboard,
    /// Whether input is waiting, or the last frame has yet to be shown.
    needs_frame: bool,
    drawn: Drawn,
    earliest_frame: Instant,
    losses: Vec<Instant>,
    options: Options,
    proxy: EventLoopProxy<Message>,
}

struct Handler {
    world: Option<World>,
    shows_welcome: bool,
    options: Options,
    proxy: EventLoopProxy<Message>,
    open: Option<OpenWindow>,
    result: Result<()>,
}

fn no_display(error: impl std::fmt::Display) -> Error {
    // winit's messages start with a place in its own source.
    let cause = error.to_string();
    let after_place = cause.split_once(".rs:").and_then(|(_, rest)| rest.split_once(": "));
    let cause = after_place.map_or(&cause[..], |(_, message)| message).trim_end_matches('.');
    let message = format!("cannot open a window ({cause}): with no display, use `teralife run`");
    Error::new(ErrorKind::Adapter, message)
}

fn event_loop() -> Result<EventLoop<Message>> {
    let mut builder = EventLoop::with_user_event();
    // The default menu's Quit would not ask about unsaved edits. Without it, Cmd+Q arrives as a
    // key.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    // winit panics when one of the libraries that it loads is missing.
    let built = crate::engine::gpu::wait::without_panic(|| builder.build()).map_err(no_display)?;
    built.map_err(no_display)
}

/// Shows `world` until the user closes the window. The welcome is a hint for newcomers.
pub(crate) fn open_window(world: World, shows_welcome: bool, options: Options) -> Result<()> {
    let events = event_loop()?;
    let proxy = events.create_proxy();
    let mut handler =
        Handler { world: Some(world), shows_welcome, options, proxy, open: None, result: Ok(()) };
    events.run_app(&mut handler).map_err(no_display)?;
    handler.result
}

impl Handler {
    fn start(&mut self, events: &ActiveEventLoop, world: World) -> Result<OpenWindow> {
        let mut size = winit::dpi::LogicalSize::new(1200.0, 780.0);
        if let Some(monitor) = events.primary_monitor().filter(|monitor| monitor.size().width > 0) {
            let screen = monitor.size().to_logical::<f64>(monitor.scale_factor());
            size.width = screen.width.min(size.width);
            size.height = screen.height.min(size.height);
        }
        let hidden = Window::default_attributes().with_visible(false);
        let attributes = hidden.with_title("teralife").with_inner_size(size);
        let window = Arc::new(events.create_window(attributes).map_err(no_display)?);
        let screen = Screen::new(&window, events, &self.options)?;
        let options = self.options.clone().for_screen(screen.gpu());
        // A torus that cannot fit is refused before anything is shown.
        drop(Universe::new(world.size, world.rule, &options)?);
        let host = Host {
            platform: Platform { is_mac: cfg!(target_os = "macos"), ..Platform::default() },
            create: Box::new(files::create),
            store: Folder::of_user().map(|folder| Arc::new(folder) as Arc<dyn Store>),
            waker: Arc::new(Waker(self.proxy.clone())).into(),
            has_threads: true,
        };
        let mut app = App::new(options, host)?;
        app.command(Command::World(world));
        if self.shows_welcome {
            app.show_welcome();
        }
        let (context, root) = (app.context.clone(), egui::ViewportId::ROOT);
        let scale = Some(window.scale_factor() as f32);
        let mut input = egui_winit::State::new(context, root, &window, scale, None, None);
        input.set_clipboard_shortcuts(false);
        window.set_visible(true);
        Ok(OpenWindow {
            app,
            screen: Some(screen),
            input,
            window,
            title: String::new(),
            clipboard: Clipboard::new(events),
            needs_frame: true,
            drawn: Drawn::Shown,
            earliest_frame: Instant::now(),
            losses: Vec::new(),
            options: self.options.clone(),
            proxy: self.proxy.clone(),
        })
    }

    fn stop_on(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() {
            self.result = result;
            events.exit();
        }
    }
}

impl OpenWindow {
    fn take_input(&mut self, event: &WindowEvent) {
        let earlier = self.input.egui_input().events.len();
        self.needs_frame |= self.input.on_window_event(&self.window, event).repaint;
        // egui works out for itself that a key is held, but only after the controls have seen it.
        if let WindowEvent::KeyboardInput { event: key, .. } = event {
            for event in &mut self.input.egui_input_mut().events[earlier..] {
                if let egui::Event::Key { repeat, .. } = event {
                    *repeat = key.repeat;
                }
            }
        }
    }

    /// Input is acted on even if nothing can be drawn, so that the keys still stop and save.
    fn draw(&mut self) -> Result<()> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        let began = Instant::now();
        let pixels = screen.limit(self.window.inner_size().into());
        let output = self.app.lay_out(self.input.take_egui_input(&self.window), pixels);
        self.input.handle_platform_output(&self.window, output);
        self.drawn = screen.draw(&self.app.frame(), &self.window)?;
        self.needs_frame = self.drawn != Drawn::Shown && !pixels.contains(&0);
        // Frames beyond the display's rate would queue in the driver, and hold up the device.
        let rate = self.window.current_monitor().and_then(|it| it.refresh_rate_millihertz());
        let millihertz = rate.filter(|&rate| rate > 0).unwrap_or(USUAL_MILLIHERTZ);
        let period = Duration::from_secs(1000) / millihertz;
        self.earliest_frame = began + if self.drawn == Drawn::Shown { period } else { RETRY };
        Ok(())
    }

    fn replace_device(&mut self, events: &ActiveEventLoop, error: &Error) -> Result<()> {
        self.losses.retain(|when| when.elapsed() < Duration::from_secs(60));
        self.losses.push(Instant::now());
        if self.losses.len() > MOST_LOSSES {
            bail!(Device, "{error}");
        }
        // A window has one surface at a time.
        self.screen = None;
        // The session is waiting for a device, so whichever there is will do.
        let options = self.options.clone().engine(EngineKind::Gpu);
        let screen = Screen::new(&self.window, events, &options)?;
        if let Some(gpu) = &self.options.clone().for_screen(screen.gpu()).environment.gpu {
            self.app.replace_gpu(gpu);
        }
        self.screen = Some(screen);
        self.needs_frame = true;
        Ok(())
    }

    /// Polls the app, carries out its requests, and tells the event loop when to wake next.
    fn update(&mut self, events: &ActiveEventLoop) -> Result<()> {
        self.app.poll();
        self.app.failure().map_or(Ok(()), Err)?;
        let gpu = self.screen.as_ref().and_then(Screen::gpu);
        if let Some(Err(error)) = gpu.map(|gpu| gpu.check()) {
            self.replace_device(events, &error)?;
        }
        for request in self.app.take_requests() {
            let proxy = self.proxy.clone();
            let answer = move |picked| _ = proxy.send_event(Some(picked));
            match request {
                Request::PickFile | Request::PickFolder | Request::PickPath(_) => {
                    files::pick(&request, answer)
                }
                Request::Copy { text, notice } => match (self.clipboard.set_text(text), notice) {
                    (Ok(()), Some(notice)) => self.app.notify(notice),
                    (Ok(()), None) => {}
                    (Err(error), _) => self.app.show_error(&error),
                },
                Request::Paste => self.app.paste(self.clipboard.text()),
                Request::Quit => events.exit(),
            }
        }
        let mut title = self.app.title();
        if self.drawn == Drawn::ShortOfMemory {
            title += " (no picture until the GPU has memory to spare)";
        }
        if self.title != title {
            self.window.set_title(&title);
            self.title = title;
        }
        let interval = self.screen.as_ref().map_or(RETRY, Screen::frame_interval);
        let wanted =
            self.needs_frame.then_some(self.earliest_frame).or(self.app.next_frame(interval));
        let mut frame = wanted.map(|frame| frame.max(self.earliest_frame));
        if frame.take_if(|frame| *frame <= Instant::now()).is_some() {
            self.window.request_redraw();
        }
        let wake_at = frame.into_iter().chain(self.app.next_poll()).min();
        events.set_control_flow(wake_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        Ok(())
    }
}

impl ApplicationHandler<Message> for Handler {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(world) = self.world.take() {
            let started = self.start(events, world).map(|open| self.open = Some(open));
            self.stop_on(events, started);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, message: Message) {
        let (Some(open), Some(picked)) = (&mut self.open, message) else { return };
        match picked {
            Picked::Open(path) => open.app.open_path(path),
            Picked::Save(path) => open.app.save_as(path.display().to_string()),
            Picked::Unavailable => open.app.ask_for_path(),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::RedrawRequested => {
                let drawn = open.draw();
                self.stop_on(events, drawn);
            }
            WindowEvent::CloseRequested => open.app.close(),
            WindowEvent::DroppedFile(path) => open.app.open_path(path),
            event => open.take_input(&event),
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(open) = &mut self.open else { return };
        let updated = open.update(events);
        self.stop_on(events, updated);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the display that it is on.
        if let Some(open) = self.open.take() {
            // The session may take a moment to end.
            open.window.set_visible(false);
        }
    }
}
