//! The app in a winit window. The loop sleeps until there is input, news from the session or a timer.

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

use super::{
    clipboard::Clipboard,
    desktop::{self, Picked},
    folder::Folder,
    screen::{Drawn, Screen},
};
use crate::{
    EngineKind, Error, ErrorKind, Options, Result, Universe,
    app::{App, Command, Host, Platform, Request, Store},
    error::bail,
    format::Source,
    world::World,
};

/// Frames in 1000 s, where the display does not say.
const USUAL_MILLIHERTZ: u32 = 60_000;
/// How long after a frame that could not be drawn another is tried.
const RETRY: Duration = Duration::from_millis(100);
/// A device that is lost more often than this in a minute is given up.
const MOST_LOSSES: usize = 3;

enum Message {
    Wake,
    Picked(Picked),
}

struct Waker(EventLoopProxy<Message>);

impl Wake for Waker {
    fn wake(self: Arc<Self>) {
        _ = self.0.send_event(Message::Wake);
    }
}

struct Open {
    app: App,
    /// `None` only while a lost device is being replaced.
    screen: Option<Screen>,
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
    clipboard: Clipboard,
    /// Whether input is waiting, or the last frame has yet to be shown.
    needs_frame: bool,
    drawn: Drawn,
    /// No frame is drawn before this.
    rested: Instant,
    losses: Vec<Instant>,
}

struct Handler {
    world: Option<World>,
    welcomes: bool,
    options: Options,
    proxy: EventLoopProxy<Message>,
    open: Option<Open>,
    result: Result<()>,
}

fn no_display(error: impl std::fmt::Display) -> Error {
    // winit's messages start with a place in its own source.
    let cause = error.to_string();
    let cause = cause
        .split_once(".rs:")
        .and_then(|parts| parts.1.split_once(": "))
        .map_or(&cause[..], |parts| parts.1);
    Error::new(
        ErrorKind::Adapter,
        format!(
            "cannot open a window ({}): with no display, use `teralife run`",
            cause.trim_end_matches('.')
        ),
    )
}

fn event_loop() -> Result<EventLoop<Message>> {
    let mut builder = EventLoop::with_user_event();
    // Its Quit would end the process without asking about unsaved edits. Cmd+Q comes as a key instead.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    // winit panics when one of the libraries that it loads is missing.
    crate::engine::gpu::without_panic(|| builder.build()).map_err(no_display)?.map_err(no_display)
}

/// Shows `world` until the user closes the window, under a hint for newcomers if it `welcomes`.
pub(crate) fn open_window(world: World, welcomes: bool, options: Options) -> Result<()> {
    let events = event_loop()?;
    let proxy = events.create_proxy();
    let mut handler =
        Handler { world: Some(world), welcomes, options, proxy, open: None, result: Ok(()) };
    events.run_app(&mut handler).map_err(no_display)?;
    handler.result
}

impl Handler {
    fn start(&mut self, events: &ActiveEventLoop, world: World) -> Result<Open> {
        let room = events
            .primary_monitor()
            .map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()))
            .filter(|size| size.width > 0.0);
        let size =
            room.map_or((1200.0, 780.0), |room| (room.width.min(1200.0), room.height.min(780.0)));
        let attributes = Window::default_attributes()
            .with_title("teralife")
            .with_inner_size(winit::dpi::LogicalSize::<f64>::from(size))
            .with_visible(false);
        let window = Arc::new(events.create_window(attributes).map_err(no_display)?);
        let screen = Screen::new(&window, events, &self.options)?;
        let options = match screen.gpu().filter(|_| self.options.engine != EngineKind::Cpu) {
            Some(gpu) => Options { gpu: Some(gpu.clone()), ..self.options.clone() },
            None => self.options.clone().engine(EngineKind::Cpu),
        };
        // A torus that cannot fit is refused before anything is shown.
        drop(Universe::new(world.size, world.rule, &options)?);
        let host = Host {
            platform: Platform { is_mac: cfg!(target_os = "macos"), ..Platform::default() },
            create: Box::new(desktop::create),
            store: Folder::of_user().map(|folder| Arc::new(folder) as Arc<dyn Store>),
            waker: Arc::new(Waker(self.proxy.clone())).into(),
            has_threads: true,
        };
        let mut app = App::new(options, host)?;
        app.command(Command::World(world));
        if self.welcomes {
            app.show_welcome();
        }
        let mut input = egui_winit::State::new(
            app.context.clone(),
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            None,
        );
        input.set_clipboard_shortcuts(false);
        window.set_visible(true);
        Ok(Open {
            app,
            screen: Some(screen),
            input,
            window,
            title: String::new(),
            clipboard: Clipboard::new(events),
            needs_frame: true,
            drawn: Drawn::Shown,
            rested: Instant::now(),
            losses: Vec::new(),
        })
    }

    fn stop_on(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() {
            self.result = result;
            events.exit();
        }
    }
}

impl Open {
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
        // Frames that came faster than the display's would wait in the driver, and hold up the device.
        let millihertz =
            self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        let period = Duration::from_secs(1000)
            / millihertz.filter(|&rate| rate > 0).unwrap_or(USUAL_MILLIHERTZ);
        self.rested = began + if self.drawn == Drawn::Shown { period } else { RETRY };
        Ok(())
    }

    fn replace_device(
        &mut self,
        events: &ActiveEventLoop,
        options: &Options,
        error: &Error,
    ) -> Result<()> {
        self.losses.retain(|when| when.elapsed() < Duration::from_secs(60));
        self.losses.push(Instant::now());
        if self.losses.len() > MOST_LOSSES {
            bail!(Device, "{error}");
        }
        // A window has one surface at a time.
        self.screen = None;
        // The session is waiting for a device, so whichever there is will do.
        let screen = Screen::new(&self.window, events, &options.clone().engine(EngineKind::Gpu))?;
        if let Some(gpu) = screen.gpu().filter(|_| options.engine != EngineKind::Cpu) {
            self.app.replace_gpu(gpu);
        }
        self.screen = Some(screen);
        self.needs_frame = true;
        Ok(())
    }

    /// Lets the app work, does what it asks, and says when to come back.
    fn tend(
        &mut self,
        events: &ActiveEventLoop,
        options: &Options,
        proxy: &EventLoopProxy<Message>,
    ) -> Result<()> {
        self.app.poll();
        self.app.failure().map_or(Ok(()), Err)?;
        if let Some(Err(error)) = self.screen.as_ref().and_then(Screen::gpu).map(|gpu| gpu.check())
        {
            self.replace_device(events, options, &error)?;
        }
        for request in self.app.take_requests() {
            let proxy = proxy.clone();
            let answer = move |picked| _ = proxy.send_event(Message::Picked(picked));
            match request {
                Request::PickFile => desktop::pick(None, answer),
                Request::PickPath(name) => desktop::pick(Some(&name), answer),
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
        let rest = self.screen.as_ref().map_or(RETRY, Screen::rest);
        let wanted = if self.needs_frame { Some(self.rested) } else { self.app.next_frame(rest) };
        let mut frame = wanted.map(|frame| frame.max(self.rested));
        if frame.take_if(|frame| *frame <= Instant::now()).is_some() {
            self.window.request_redraw();
        }
        events.set_control_flow(
            [frame, self.app.next_poll()]
                .into_iter()
                .flatten()
                .min()
                .map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
        );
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
        let (Some(Open { app, .. }), Message::Picked(picked)) = (&mut self.open, message) else {
            return;
        };
        match picked {
            Picked::Open(path) => app.open(Source::file(&path)),
            Picked::Save(path) => app.save_as(path.display().to_string()),
            Picked::Unavailable => app.ask_for_path(),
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
            WindowEvent::DroppedFile(path) => open.app.open(Source::file(&path)),
            event => open.take_input(&event),
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let tended =
            self.open.as_mut().map_or(Ok(()), |open| open.tend(events, &self.options, &self.proxy));
        self.stop_on(events, tended);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The session may take a moment to end.
        if let Some(open) = &self.open {
            open.window.set_visible(false);
        }
        // The surface must go before the display that it is on.
        self.open = None;
    }
}
