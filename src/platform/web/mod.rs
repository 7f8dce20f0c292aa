//! The app on a canvas. `web/host.js` drives an [`Instance`], and `web/teralife.js` is the
//! interface that pages use; nothing here is promised to stay.

mod download;
mod glyphs;
mod input;
mod screen;
mod storage;
mod workers;

use std::{cell::RefCell, rc::Rc, sync::Arc, task::Wake};

use screen::Screen;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;
use web_time::Instant;

use crate::{
    Options,
    app::{App, Command, Host, Platform, Request, Store, link},
    engine::sharded::WorkerPool,
    format::Source,
};

#[wasm_bindgen]
extern "C" {
    /// What the page does for the app, in `web/services.js` and `web/host.js`.
    #[derive(Clone)]
    pub type Page;
    #[wasm_bindgen(method)]
    fn wake(this: &Page);
    /// Shows the `notice` once the text is on the clipboard.
    #[wasm_bindgen(method)]
    fn copy(this: &Page, text: &str, notice: Option<String>);
    #[wasm_bindgen(method)]
    fn paste(this: &Page);
    #[wasm_bindgen(method)]
    fn pick(this: &Page);
    /// Adds bytes to the download in progress.
    #[wasm_bindgen(method)]
    fn append(this: &Page, id: u32, bytes: &[u8]);
    /// Hands the download to the user, or with no name, drops it.
    #[wasm_bindgen(method)]
    fn download(this: &Page, id: u32, name: Option<&str>);
    #[wasm_bindgen(method)]
    fn fail(this: &Page, message: &str);
    /// Gives the canvas a 2D context. Returns false if it already has a WebGPU one.
    #[wasm_bindgen(method, js_name = takesPixels)]
    fn takes_pixels(this: &Page) -> bool;
    #[wasm_bindgen(method)]
    fn show(this: &Page, rgba: &[u8], width: u32, height: u32);
    /// Draws one character in the browser's own fonts, at a `size` in pixels.
    #[wasm_bindgen(method, js_name = drawGlyph)]
    fn draw_glyph(this: &Page, text: &str, size: f32, is_monospace: bool) -> Option<glyphs::Glyph>;
}

thread_local! {
    /// This holds every mounted page. A waker must be `Send`, so it has only an index into it.
    static PAGES: RefCell<Vec<Option<Page>>> = const { RefCell::new(Vec::new()) };
}

struct Waker(usize);

impl Wake for Waker {
    fn wake(self: Arc<Self>) {
        PAGES.with_borrow(|pages| pages[self.0].iter().for_each(Page::wake));
    }
}

fn watch_for_loss(screen: &Screen, page_index: usize) {
    if let Some(gpu) = screen.gpu() {
        gpu.wake_on_failure(Arc::new(Waker(page_index)).into());
    }
}

fn to_js_error(error: crate::Error) -> JsValue {
    js_sys::Error::new(&error.to_string()).into()
}

#[wasm_bindgen]
pub struct Instance {
    parts: Rc<RefCell<(App, Screen)>>,
    page: Page,
    index: usize,
    uses_gpu: bool,
    events: Vec<egui::Event>,
    began: Instant,
    /// Whether the last frame could not be drawn.
    needs_redraw: bool,
}

/// What `web/host.js` has found out about the page, as JSON.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Environment {
    /// What shared links start with.
    address: String,
    /// The first link, which may name an engine.
    link: String,
    /// Why WebGPU cannot be used, if it cannot.
    why_no_gpu: Option<String>,
    is_mac: bool,
    is_touch: bool,
    is_phone: bool,
    most_workers: u32,
    /// Tests set these two to cut a small torus as if it were huge.
    uses_all_workers: bool,
    band_rows: Option<u32>,
}

fn show_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let message = format!(
            "teralife has met a bug, and has stopped: {panic}. Reload the page to start again."
        );
        PAGES.with(|pages| {
            for page in pages.try_borrow().iter().flat_map(|pages| pages.iter().flatten()) {
                page.fail(&message);
            }
        });
    }));
}

/// Starts the app on `canvas`. Its first order must be `follow` or `embed`.
#[wasm_bindgen]
#[expect(clippy::arc_with_non_send_sync, reason = "shared across threads natively")]
pub async fn start(
    canvas: HtmlCanvasElement,
    page: Page,
    workers: workers::Workers,
    storage: Option<storage::Storage>,
    environment: String,
) -> Result<Instance, JsValue> {
    show_panics();
    let environment: Environment = serde_json::from_str(&environment).map_err(JsError::from)?;
    // Following the link reports an engine that is misspelt.
    let engine = link::engine(&environment.link).unwrap_or_default();
    let screen =
        Screen::new(canvas, &page, engine, environment.why_no_gpu).await.map_err(to_js_error)?;
    let mut options = Options::new().engine(engine).for_screen(screen.gpu());
    let uses_gpu = options.environment.gpu.is_some();
    let pool = WorkerPool {
        transport: Arc::new(workers),
        most_workers: environment.most_workers,
        uses_all: environment.uses_all_workers,
    };
    options.environment.factory = Some(Arc::new(pool));
    // Workers would be far too slow for a torus that does not fit the GPU.
    options.environment.prefers_gpu = true;
    options.overrides.gpu.band_rows = environment.band_rows.map(|rows| rows.max(3));

    let index = PAGES.with_borrow_mut(|pages| {
        pages.push(Some(page.clone()));
        pages.len() - 1
    });
    watch_for_loss(&screen, index);
    let Environment { address, is_mac, is_touch, is_phone, .. } = environment;
    let host = Host {
        platform: Platform { address: Some(address), is_mac, is_touch, is_phone },
        create: Box::new(download::factory(page.clone())),
        store: storage.map(|storage| Arc::new(storage) as Arc<dyn Store>),
        waker: Arc::new(Waker(index)).into(),
    };
    let app = App::new(options, host).map_err(to_js_error)?;
    app.context.add_glyph_rasterizer(egui::GlyphRasterizer::new("browser", move |request| {
        let is_monospace = *request.family == egui::FontFamily::Monospace;
        let page = PAGES.with_borrow(|pages| pages[index].clone())?;
        Some(page.draw_glyph(request.cluster, request.font_size_px, is_monospace)?.rasterized())
    }));
    Ok(Instance {
        parts: Rc::new(RefCell::new((app, screen))),
        page,
        index,
        uses_gpu,
        events: Vec::new(),
        began: Instant::now(),
        needs_redraw: false,
    })
}

/// Returns the milliseconds until `when`, or infinity if it is `None`.
fn delay(when: Option<Instant>) -> f64 {
    when.map_or(f64::INFINITY, |when| {
        when.saturating_duration_since(Instant::now()).as_secs_f64() * 1000.0
    })
}

#[wasm_bindgen]
impl Instance {
    /// Takes an event. Returns whether it is a key that the app uses, and the browser should not.
    pub fn input(&mut self, json: &str) -> bool {
        let events = serde_json::from_str(json).map(input::Input::events).unwrap_or_default();
        let is_ours = events.iter().any(|event| self.parts.borrow().0.uses(event));
        self.events.extend(events);
        is_ours
    }

    /// Polls the app. Returns the milliseconds until the next poll, and until the next frame.
    pub fn poll(&mut self) -> Result<Vec<f64>, JsValue> {
        let (app, screen) = &mut *self.parts.borrow_mut();
        app.poll();
        for request in app.take_requests() {
            match request {
                Request::Copy { text, notice } => self.page.copy(&text, notice),
                Request::Paste => self.page.paste(),
                Request::PickFile => self.page.pick(),
                Request::PickPath(_) | Request::Quit => {}
            }
        }
        app.failure().map_or(Ok(()), Err).map_err(to_js_error)?;
        let needs_frame = self.needs_redraw || !self.events.is_empty();
        let frame = if needs_frame { 0.0 } else { delay(app.next_frame(screen.frame_interval())) };
        Ok(vec![delay(app.next_poll()), frame])
    }

    /// Acts on the input so far, and draws a frame. Returns the CSS cursor.
    pub fn frame(&mut self, width: u32, height: u32, pixel_ratio: f32) -> String {
        let (app, screen) = &mut *self.parts.borrow_mut();
        let pixels = screen.limit([width, height]);
        let points = egui::vec2(width as f32, height as f32) / pixel_ratio;
        let mut input = egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(egui::Pos2::ZERO, points)),
            time: Some(self.began.elapsed().as_secs_f64()),
            events: std::mem::take(&mut self.events),
            ..Default::default()
        };
        let viewport = input.viewports.entry(egui::ViewportId::ROOT).or_default();
        viewport.native_pixels_per_point = Some(pixel_ratio);
        let output = app.lay_out(input, pixels);
        self.needs_redraw = !pixels.contains(&0) && !screen.draw(&app.frame());
        let cursor = match output.cursor_icon {
            egui::CursorIcon::Crosshair => "crosshair",
            egui::CursorIcon::Grab => "grab",
            egui::CursorIcon::PointingHand => "pointer",
            egui::CursorIcon::Text => "text",
            _ => "default",
        };
        cursor.to_owned()
    }

    pub fn is_typing(&self) -> bool {
        self.parts.borrow().0.context.text_edit_focused()
    }

    pub fn is_lost(&self) -> bool {
        self.parts.borrow().1.gpu().is_some_and(|gpu| gpu.check().is_err())
    }

    /// Gets a new device in place of a lost one.
    pub fn replace_device(&self, canvas: HtmlCanvasElement) -> js_sys::Promise {
        let (parts, uses_gpu, index) = (self.parts.clone(), self.uses_gpu, self.index);
        wasm_bindgen_futures::future_to_promise(async move {
            let new = Screen::on_gpu(canvas).await.map_err(to_js_error)?;
            watch_for_loss(&new, index);
            let (app, screen) = &mut *parts.borrow_mut();
            if let Some(gpu) = new.gpu().filter(|_| uses_gpu) {
                app.replace_gpu(gpu);
            }
            *screen = new;
            Ok(JsValue::UNDEFINED)
        })
    }

    pub fn set_hidden(&self, hidden: bool) {
        self.parts.borrow_mut().0.set_hidden(hidden);
    }

    pub fn open(&self, bytes: Vec<u8>, name: &str) {
        self.parts.borrow_mut().0.open(Ok(Source::bytes(bytes, Some(name))));
    }

    pub fn paste(&self, text: String) {
        self.parts.borrow_mut().0.paste(Ok(text));
    }

    pub fn show_error(&self, text: String) {
        self.parts.borrow_mut().0.show_error(&crate::Error::new(crate::ErrorKind::Io, text));
    }

    pub fn notify(&self, text: String) {
        self.parts.borrow_mut().0.notify(text);
    }

    pub fn offer_drawing(&self) {
        self.parts.borrow_mut().0.offer_drawing();
    }

    pub fn would_lose_edits(&self) -> bool {
        self.parts.borrow().0.would_lose_edits()
    }

    pub fn follow(&self, link: String) {
        self.parts.borrow_mut().0.command(Command::Link(link));
    }

    /// Follows a link for an embedding script. It asks the user nothing, and rejects a wrong link.
    pub fn embed(&self, link: String) -> js_sys::Promise {
        self.call(vec![Command::Link(link)])
    }

    fn call(&self, commands: Vec<Command>) -> js_sys::Promise {
        let answer = self.parts.borrow_mut().0.call(commands);
        wasm_bindgen_futures::future_to_promise(async {
            answer.await.map(JsValue::from).map_err(to_js_error)
        })
    }

    /// Resolves to the stats as JSON, as `step` and `stats` do.
    pub fn load(&self, text: String) -> js_sys::Promise {
        let text = crate::format::builtin::find(text.trim()).map_or(text, |pattern| pattern.rle());
        self.call(vec![Command::Load(Source::bytes(text, None), None), Command::Stats])
    }

    pub fn step(&self, generations: f64) -> js_sys::Promise {
        self.call(vec![Command::Step(generations as u64), Command::Stats])
    }

    /// Resolves once all earlier orders are done.
    pub fn ready(&self) -> js_sys::Promise {
        self.call(Vec::new())
    }

    pub fn stats(&self) -> js_sys::Promise {
        self.call(vec![Command::Stats])
    }

    pub fn rle(&self) -> js_sys::Promise {
        self.call(vec![Command::Rle])
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        PAGES.with_borrow_mut(|pages| pages[self.index] = None);
        // A browser frees a dropped buffer only when it next collects garbage.
        if let Some(gpu) = self.parts.borrow().1.gpu() {
            gpu.device.destroy();
        }
    }
}
