//! Drives the app as a user would, with no window.

mod bench;
mod editing;
mod looks;

use std::{
    cell::RefCell,
    io::Write,
    rc::Rc,
    sync::Arc,
    task::{Wake, Waker},
    thread::Thread,
    time::{Duration, Instant},
};

use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use pollster::block_on;

use super::{App, Command, Destination, Host, Request};
use crate::{
    Cells, Options, Pattern, Rule, Size, Universe,
    engine::{
        gpu::Gpu,
        tests::{all_cells, gpu, on_gpu, on_reference},
    },
    view::{read_texture, render_target},
    world::{Start, World},
};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

type Files = Rc<RefCell<Vec<Vec<u8>>>>;

struct Saved(Vec<u8>, Files);

impl Write for Saved {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Destination for Saved {
    fn commit(self: Box<Self>) -> crate::Result<()> {
        self.1.borrow_mut().push(self.0);
        Ok(())
    }
}

struct User {
    app: App,
    gpu: Arc<Gpu>,
    target: wgpu::Texture,
    scale: f32,
    began: Instant,
    requests: Vec<Request>,
    files: Files,
}

fn empty(width: u32, height: u32) -> World {
    World { size: Size::of(width, height), rule: Rule::LIFE, start: Start::Empty }
}

fn reference(world: &World, generations: u64) -> Universe {
    let mut universe = block_on(world.build(&on_reference(), &Default::default())).unwrap();
    universe.step(generations).unwrap();
    universe
}

impl User {
    fn of(world: World) -> Self {
        Self::with(gpu(), world, on_gpu(), [800, 560], super::worker::history::BUDGET)
    }

    fn with(gpu: &Arc<Gpu>, world: World, options: Options, pixels: [u32; 2], budget: u64) -> Self {
        let files = Files::default();
        let sink = files.clone();
        let create = Box::new(move |_: &str, _| {
            Ok(Box::new(Saved(Vec::new(), sink.clone())) as Box<dyn Destination>)
        });
        let host = Host {
            address: None,
            create,
            waker: Waker::from(Arc::new(Unpark(std::thread::current()))),
        };
        let mut app = App::with_budget(gpu, FORMAT, options, host, budget);
        app.command(Command::World(world));
        let mut user = Self {
            app,
            gpu: gpu.clone(),
            target: render_target(gpu, pixels, FORMAT),
            scale: 1.0,
            began: Instant::now(),
            requests: Vec::new(),
            files,
        };
        user.settle();
        user
    }

    fn frame(&mut self, events: Vec<Event>) {
        let size = egui::vec2(self.target.width() as f32, self.target.height() as f32) / self.scale;
        let mut input = egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(Pos2::ZERO, size)),
            time: Some(self.began.elapsed().as_secs_f64()),
            events,
            ..Default::default()
        };
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point =
            Some(self.scale);
        self.app.frame(input, &self.target).unwrap();
    }

    /// One turn of an event loop. Returns whether the app is idle.
    fn turn(&mut self) -> bool {
        self.app.poll();
        assert!(self.app.failure().is_none(), "{:?}", self.app.failure());
        self.requests.extend(self.app.take_requests());
        if self.app.next_frame().is_some_and(|due| due <= Instant::now()) {
            self.frame(Vec::new());
            block_on(self.gpu.finished()).unwrap();
            return false;
        }
        let is_idle = self.app.board.borrow().waker.is_some();
        std::thread::park_timeout(Duration::from_millis(if is_idle { 0 } else { 5 }));
        is_idle
    }

    fn until(&mut self, done: impl Fn(&Self, bool) -> bool) {
        let began = Instant::now();
        while let is_idle = self.turn()
            && !done(self, is_idle)
        {
            assert!(began.elapsed() < Duration::from_secs(300), "the app never got there");
        }
    }

    fn settle(&mut self) {
        self.until(|_, is_idle| is_idle);
    }

    fn send(&mut self, events: Vec<Event>) {
        self.frame(events);
        self.settle();
    }

    fn press(&mut self, key: Key, modifiers: Modifiers) {
        self.send(
            [true, false]
                .map(|pressed| Event::Key {
                    key,
                    physical_key: None,
                    pressed,
                    repeat: false,
                    modifiers,
                })
                .into(),
        );
    }

    fn key(&mut self, key: Key) {
        self.press(key, Modifiers::NONE);
    }

    fn ctrl(&mut self, key: Key) {
        self.press(key, Modifiers::COMMAND);
    }

    fn redo(&mut self) {
        self.press(Key::Z, Modifiers::COMMAND | Modifiers::SHIFT);
    }

    fn type_in(&mut self, text: &str) {
        self.send(vec![Event::Text(text.to_owned())]);
    }

    /// Opens a dialog, types over its first box, and confirms.
    fn answer(&mut self, key: Key, modifiers: Modifiers, text: &str) {
        self.press(key, modifiers);
        self.type_in(text);
        self.key(Key::Enter);
    }

    /// The middle of a cell, in points.
    fn at(&self, x: i64, y: i64) -> Pos2 {
        let state = &self.app.state;
        let pixel =
            state.projection(&self.app.board.borrow()).pixel_of([x as f64 + 0.5, y as f64 + 0.5]);
        egui::pos2(
            pixel[0] as f32 + state.viewport.corner[0] as f32,
            pixel[1] as f32 + state.viewport.corner[1] as f32,
        ) / self.scale
    }

    /// Presses, moves and releases, all within one frame.
    fn drag_with(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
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

    fn drag(&mut self, from: (i64, i64), to: (i64, i64)) {
        self.drag_with(PointerButton::Primary, self.at(from.0, from.1), self.at(to.0, to.1));
    }

    fn click(&mut self, x: i64, y: i64) {
        self.drag((x, y), (x, y));
    }

    fn paste(&mut self, text: &str) {
        self.ctrl(Key::V);
        assert_eq!(self.requests.pop(), Some(Request::Paste));
        self.app.paste(Ok(text.to_owned()));
        self.settle();
    }

    fn ask(&mut self, command: Command) -> String {
        let answer = self.app.call(vec![command]);
        self.settle();
        block_on(answer).unwrap()
    }

    fn cells(&mut self) -> Cells {
        let pattern: Pattern = self.ask(Command::Rle).parse().unwrap();
        all_cells(&mut Universe::from_pattern(&pattern, &crate::engine::tests::on_cpu()).unwrap())
    }

    fn live(&mut self) -> Vec<(i64, i64)> {
        let corner = self.app.board.borrow().size().rect();
        self.cells()
            .live()
            .map(|(x, y, _)| (corner.x + i64::from(x), corner.y + i64::from(y)))
            .collect()
    }

    fn generation(&self) -> u64 {
        self.app.board.borrow().generation
    }

    fn notice(&self) -> String {
        self.app.board.borrow().notices.last().map(|notice| notice.text.clone()).unwrap_or_default()
    }

    fn question(&self) -> String {
        self.app
            .board
            .borrow()
            .question
            .as_ref()
            .map(|question| question.text.clone())
            .unwrap_or_default()
    }

    fn look(&mut self, centre: [f64; 2], zoom: f64) {
        self.app.state.camera = crate::view::Camera { centre, zoom };
        self.send(Vec::new());
    }

    /// The last frame's colour at each point that is asked for.
    fn screen(&self) -> impl Fn(Pos2) -> [u8; 3] + use<> {
        let (bytes, width, scale) = (
            block_on(read_texture(&self.gpu, &self.target)).unwrap(),
            self.target.width() as usize,
            self.scale,
        );
        move |point| {
            std::array::from_fn(|channel| {
                bytes[((point.y * scale) as usize * width + (point.x * scale) as usize) * 4
                    + channel]
            })
        }
    }
}
