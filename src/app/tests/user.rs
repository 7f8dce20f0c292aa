//! A user with a screen, a keyboard and a mouse, on any engine.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    task::{Wake, Waker},
    thread::Thread,
};

use super::{memory_stores::Files, *};
use crate::{
    app::{
        App, Host,
        presenter::{DevicePresenter, RasterPresenter},
        session::BUDGET,
        status::Status,
    },
    engine::{
        gpu::Gpu,
        sharded::tests::Workers,
        tests::{on_cpu, on_gpu},
    },
    view::{read_texture, render_target},
};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// An engine, and the presenter that usually goes with it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rig {
    Gpu,
    Cpu,
    /// Three of them, as in a browser.
    Workers,
}

pub struct Setting {
    pub options: Options,
    /// The device that draws, if one does.
    pub gpu: Option<Arc<Gpu>>,
    pub pixels: [u32; 2],
    pub budget: u64,
    pub platform: Platform,
    pub store: Arc<Memory>,
    pub has_threads: bool,
}

impl Rig {
    pub fn setting(self) -> Setting {
        let options = match self {
            Self::Gpu => on_gpu(),
            Self::Cpu => on_cpu(),
            Self::Workers => Workers::default().options(3, true),
        };
        Setting {
            gpu: options.environment.gpu.clone(),
            options,
            // Room for the bars, a dialog, and 64 cells each way at 4 pixels a cell.
            pixels: [800, 400],
            budget: BUDGET,
            platform: Platform::default(),
            store: Arc::default(),
            has_threads: false,
        }
    }

    pub fn user(self, world: World) -> User {
        User::new(world, self.setting())
    }
}

/// The test's thread, and whether it has been woken.
struct Unpark(Thread, AtomicBool);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.1.store(true, Ordering::Relaxed);
        self.0.unpark();
    }
}

enum Screen {
    Device(Arc<Gpu>, Box<DevicePresenter>),
    Host(RasterPresenter),
}

impl Screen {
    fn on(gpu: Option<Arc<Gpu>>) -> Self {
        match gpu {
            Some(gpu) => Self::Device(gpu.clone(), Box::new(DevicePresenter::new(&gpu, FORMAT))),
            None => Self::Host(RasterPresenter::default()),
        }
    }
}

pub struct User {
    pub app: App,
    waker: Arc<Unpark>,
    screen: Screen,
    pub pixels: [u32; 2],
    pub scale: f32,
    /// Painting is most of a frame's cost, so as a rule it waits until the screen is looked at.
    pub paints_every_frame: bool,
    /// Seconds on egui's clock, which moves on by the frame, however slow this machine is.
    pub time: f64,
    pub store: Arc<Memory>,
    pub requests: Vec<Request>,
    pub files: Files,
}

impl User {
    pub fn new(world: World, setting: Setting) -> Self {
        let mut user = Self::unseen(world, setting);
        user.settle();
        user
    }

    /// An app that has yet to do any work or draw a frame.
    pub fn unseen(world: World, setting: Setting) -> Self {
        let files = Files::default();
        let sink = files.clone();
        let waker = Arc::new(Unpark(std::thread::current(), AtomicBool::new(false)));
        let host = Host {
            platform: setting.platform,
            create: Box::new(move |_, _| Ok(sink.create())),
            store: Some(setting.store.clone()),
            waker: Waker::from(waker.clone()),
            has_threads: setting.has_threads,
        };
        let mut app = App::with_budget(setting.options, host, setting.budget).unwrap();
        app.command(Command::World(world));
        Self {
            app,
            waker,
            screen: Screen::on(setting.gpu),
            pixels: setting.pixels,
            scale: 1.0,
            paints_every_frame: false,
            time: 0.0,
            store: setting.store,
            requests: Vec::new(),
            files,
        }
    }

    pub fn draw_on(&mut self, gpu: Option<Arc<Gpu>>) {
        self.screen = Screen::on(gpu);
    }

    pub fn frame(&mut self, events: Vec<Event>) {
        let size = egui::vec2(self.pixels[0] as f32, self.pixels[1] as f32) / self.scale;
        self.time += 1.0 / 30.0;
        let mut input = egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(Pos2::ZERO, size)),
            time: Some(self.time),
            events,
            ..Default::default()
        };
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point =
            Some(self.scale);
        self.app.lay_out(input, self.pixels);
        if self.paints_every_frame {
            self.paint();
        }
    }

    /// Draws the last frame, and returns its RGBA pixels.
    pub fn paint(&mut self) -> Vec<u8> {
        let frame = self.app.frame();
        match &mut self.screen {
            Screen::Device(gpu, presenter) => {
                let target = render_target(gpu, frame.pixels, FORMAT);
                presenter.draw(&frame, &target).unwrap();
                block_on(read_texture(gpu, &target)).unwrap()
            }
            Screen::Host(presenter) => bytemuck::pod_collect_to_vec(&presenter.draw(&frame).pixels),
        }
    }

    /// Polls once. Returns whether the session has nothing to do.
    fn poll(&mut self) -> bool {
        let is_idle =
            |app: &App| app.controls.channel.sleeping().is_some_and(|sleep| !sleep.awaits_engine);
        // A session on another thread may send its last news after the poll.
        let was_idle = self.app.session.is_here() || is_idle(&self.app);
        self.app.poll();
        assert!(self.app.failure().is_none(), "{:?}", self.app.failure());
        was_idle && is_idle(&self.app)
    }

    /// Polls once. Returns whether the app has asked to be polled again at once.
    pub fn poll_for_more(&mut self) -> bool {
        self.poll();
        self.waker.1.swap(false, Ordering::Relaxed)
    }

    /// One turn of an event loop. Returns whether the app is idle.
    pub fn turn(&mut self) -> bool {
        let is_idle = self.poll();
        self.requests.extend(self.app.take_requests());
        let rest = match &self.screen {
            Screen::Device(_, presenter) => presenter.frame_interval(),
            Screen::Host(presenter) => presenter.frame_interval(),
        };
        if self.app.next_frame(rest).is_some_and(|due| due <= Instant::now()) {
            self.frame(Vec::new());
            return false;
        }
        std::thread::park_timeout(Duration::from_millis(if is_idle { 0 } else { 5 }));
        is_idle
    }

    pub fn until(&mut self, done: impl Fn(&Self, bool) -> bool) {
        let began = Instant::now();
        while let is_idle = self.turn()
            && !done(self, is_idle)
        {
            assert!(began.elapsed() < Duration::from_secs(300), "the app never got there");
        }
    }

    pub fn settle(&mut self) {
        self.until(|_, is_idle| is_idle);
    }

    /// Lets the session finish, with no frame.
    pub fn work(&mut self) {
        while !self.poll() {
            std::thread::park_timeout(Duration::from_millis(5));
        }
    }

    /// Does what a menu's item does, with no frame.
    pub fn act(&mut self, action: Action) {
        self.app.change(|controls| controls.act(action));
        self.work();
    }

    pub fn status(&self) -> &Status {
        &self.app.controls.status
    }

    /// The middle of the only text on the screen that reads `label`.
    pub fn find(&self, label: &str) -> Pos2 {
        let found = self.texts().into_iter().filter(|text| text.0 == label).collect::<Vec<_>>();
        assert_eq!(found.len(), 1, "{label:?} among {:?}", self.texts());
        found[0].1.center()
    }

    /// The texts that show in the last frame, in the order that they are drawn.
    pub fn texts(&self) -> Vec<(String, egui::Rect)> {
        let text = |clipped: &egui::epaint::ClippedShape| {
            let egui::Shape::Text(text) = &clipped.shape else { return None };
            let rect = text.visual_bounding_rect();
            clipped.clip_rect.intersects(rect).then(|| (text.galley.text().to_owned(), rect))
        };
        self.app.shapes.iter().filter_map(text).collect()
    }

    pub fn shows(&self, part: &str) -> bool {
        self.texts().iter().any(|text| text.0.contains(part))
    }

    pub fn click_on(&mut self, label: &str) {
        self.send(click_at(self.find(label)));
    }

    /// Clicks each of `cells`, all within one frame.
    pub fn draw(&mut self, cells: &[(i64, i64)]) {
        self.send(cells.iter().flat_map(|&(x, y)| click_at(self.at(x, y))).collect());
    }

    pub fn send(&mut self, events: Vec<Event>) {
        self.frame(events);
        self.settle();
    }

    pub fn press(&mut self, key: Key, modifiers: Modifiers) {
        self.send(keystroke(key, modifiers));
    }

    pub fn key(&mut self, key: Key) {
        self.press(key, Modifiers::NONE);
    }

    /// Runs beyond `generation`, and stops. A slow machine is never idle in between.
    pub fn run_past(&mut self, generation: u64) {
        self.frame(keystroke(Key::G, NONE));
        self.until(|user, _| user.generation() > generation);
        self.key(Key::G);
    }

    pub fn ctrl(&mut self, key: Key) {
        self.press(key, Modifiers::COMMAND);
    }

    pub fn redo(&mut self) {
        self.press(Key::Z, Modifiers::COMMAND | Modifiers::SHIFT);
    }

    pub fn type_in(&mut self, text: &str) {
        self.send(vec![Event::Text(text.to_owned())]);
    }

    /// Opens a dialog, types over its first box, and confirms.
    pub fn answer(&mut self, key: Key, modifiers: Modifiers, text: &str) {
        self.press(key, modifiers);
        self.type_in(text);
        self.key(Key::Enter);
    }

    /// The middle of a cell, in points.
    pub fn at(&self, x: i64, y: i64) -> Pos2 {
        let view = &self.app.controls.view;
        let pixel = view.projection().pixel_of([x as f64 + 0.5, y as f64 + 0.5]);
        let [x, y] = [0, 1].map(|axis| pixel[axis] as f32 + view.viewport.corner[axis] as f32);
        egui::pos2(x, y) / self.scale
    }

    /// Presses, moves and releases, all within one frame.
    pub fn drag_with(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        let event = |pos, pressed| Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers: Modifiers::NONE,
        };
        self.send(vec![
            Event::PointerMoved(from),
            event(from, true),
            Event::PointerMoved(to),
            event(to, false),
        ]);
    }

    pub fn drag(&mut self, from: (i64, i64), to: (i64, i64)) {
        self.drag_with(PointerButton::Primary, self.at(from.0, from.1), self.at(to.0, to.1));
    }

    pub fn click(&mut self, x: i64, y: i64) {
        self.drag((x, y), (x, y));
    }

    pub fn paste(&mut self, text: &str) {
        self.ctrl(Key::V);
        assert_eq!(self.requests.pop(), Some(Request::Paste));
        self.app.paste(Ok(text.to_owned()));
        self.settle();
    }

    pub fn ask(&mut self, command: Command) -> String {
        let answer = self.app.call(vec![command]);
        self.work();
        block_on(answer).unwrap()
    }

    pub fn cells(&mut self) -> Cells {
        let pattern: Pattern = self.ask(Command::Rle).parse().unwrap();
        all_cells(&mut Universe::from_pattern(&pattern, &on_cpu()).unwrap())
    }

    pub fn live(&mut self) -> Vec<(i64, i64)> {
        let (corner, cells) = if self.status().size.is_plane() {
            let pattern: Pattern = self.ask(Command::Rle).parse().unwrap();
            let Some(bounds) = pattern.bounds() else { return Vec::new() };
            (bounds, pattern.to_cells(self.status().rule).unwrap())
        } else {
            (self.status().size.rect(), self.cells())
        };
        cells.live().map(|(x, y, _)| (corner.x + i64::from(x), corner.y + i64::from(y))).collect()
    }

    pub fn generation(&self) -> u64 {
        self.status().generation
    }

    pub fn notice(&self) -> String {
        self.app.controls.notices.0.last().map(|notice| notice.text.clone()).unwrap_or_default()
    }

    pub fn question(&self) -> String {
        self.app
            .controls
            .question
            .as_ref()
            .map(|question| question.text.clone())
            .unwrap_or_default()
    }

    pub fn look(&mut self, centre: [f64; 2], zoom: f64) {
        self.app.controls.view.camera = crate::view::Camera { centre, zoom };
        self.send(Vec::new());
    }

    /// The last frame's colour at each point that is asked for.
    pub fn screen(&mut self) -> impl Fn(Pos2) -> [u8; 3] + use<> {
        let (bytes, width, scale) = (self.paint(), self.pixels[0] as usize, self.scale);
        move |point| {
            let pixel = (point.y * scale) as usize * width + (point.x * scale) as usize;
            std::array::from_fn(|channel| bytes[4 * pixel + channel])
        }
    }
}
