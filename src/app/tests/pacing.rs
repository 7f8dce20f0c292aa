//! The run keeps its speed under a display's refresh and a browser's timer. The clock and the
//! device are fakes, so these tests take no real time and give the same figures everywhere.

use std::{
    collections::BTreeSet,
    sync::{Mutex, MutexGuard},
    task::Poll,
};

use super::*;
use crate::{
    EngineKind, Rect, Result, Soup, clock,
    engine::{
        self, Description, Engine, Grid, Patch, Pending, Resolution, Revision, Slice, Tally,
        options::EngineFactory,
    },
    life::{Area, Blend, WordSum},
    view::LayerContent,
};

const REFRESH: Duration = Duration::from_micros(16_667);
/// What the host spends on one poll.
const POLL: Duration = Duration::from_micros(20);
const WARM_UP: Duration = Duration::from_secs(3);
const MEASURED: Duration = Duration::from_secs(6);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Hindrance {
    None,
    /// Each present blocks until the next refresh, and holds up every thread.
    Vsync,
    /// Finished work is reported only on a timer of 100 ms, as in Firefox.
    Timer,
}

/// A device that does its work in order, at a fixed rate.
#[derive(Debug)]
struct Timeline {
    /// Cell updates a second.
    rate: f64,
    hindrance: Hindrance,
    epoch: Instant,
    busy_until: Instant,
    reports: BTreeSet<Instant>,
    /// When each slice of stepping ends, and its generations.
    slices: Vec<(Instant, u64)>,
    /// When a slice was last asked to count all its generations, which would slow a real device.
    counted_all: Instant,
}

impl Timeline {
    fn next_tick(&self, after: Instant, period: Duration) -> Instant {
        self.epoch + period * ((after - self.epoch).div_duration_f64(period) as u32 + 1)
    }
}

#[derive(Clone, Debug)]
struct Device(Arc<Mutex<Timeline>>);

impl Device {
    /// Also starts the fake clock.
    fn new(rate: f64, hindrance: Hindrance) -> Self {
        let epoch = Instant::now();
        clock::FAKE.set(Some(epoch));
        Self(Arc::new(Mutex::new(Timeline {
            rate,
            hindrance,
            epoch,
            busy_until: epoch,
            reports: BTreeSet::new(),
            slices: Vec::new(),
            counted_all: epoch,
        })))
    }

    fn timeline(&self) -> MutexGuard<'_, Timeline> {
        self.0.lock().unwrap()
    }

    /// Queues so much `work`, whose report brings `answer`.
    fn queue<T: Send + 'static>(&self, work: u64, answer: T) -> Pending<T> {
        let mut timeline = self.timeline();
        let time = Duration::from_secs_f64(work as f64 / timeline.rate + 20e-6);
        timeline.busy_until = timeline.busy_until.max(clock::now()) + time;
        let reported = match timeline.hindrance {
            Hindrance::Timer => timeline.next_tick(timeline.busy_until, Duration::from_millis(100)),
            _ => timeline.busy_until,
        };
        timeline.reports.insert(reported);
        let is_due = move || if clock::now() >= reported { Poll::Ready(()) } else { Poll::Pending };
        Box::pin(async move {
            std::future::poll_fn(|_| is_due()).await;
            Ok(answer)
        })
    }
}

impl EngineFactory for Device {
    fn make(&self, size: Size, _: Rule, _: &Options) -> Result<Box<dyn Engine>> {
        Ok(Box::new(Fake {
            device: self.clone(),
            size,
            generation: 0,
            revision: Revision::fresh(),
        }))
    }
}

/// An engine with no cells. Its population is its generation.
struct Fake {
    device: Device,
    size: Size,
    generation: u64,
    revision: Revision,
}

/// Counting or copying a cell takes as long as so many updates, since a pass keeps its cells on the chip.
const LOOK: u64 = 3;
const LOOK_AHEAD: u64 = 20;

impl Engine for Fake {
    fn describe(&self) -> Description {
        Description::of(EngineKind::Gpu, "fake".to_owned())
    }

    fn revision(&self) -> Revision {
        self.revision
    }

    fn set_rule(&mut self, _: Rule) -> Result<()> {
        Ok(())
    }

    fn fill(&mut self, _: Rect, _: Soup) -> Result<()> {
        self.generation = 0;
        self.revision = Revision::fresh();
        Ok(())
    }

    fn write(&mut self, _: [i64; 2], _: &Cells, _: Blend) -> Result<()> {
        Ok(())
    }

    fn read(&mut self, rect: Rect) -> Pending<Cells> {
        let area = self.size.area_of(rect);
        self.device.queue(LOOK * area.cells(), Cells::new(area.width, area.height).unwrap())
    }

    fn advance(&mut self, request: engine::Request) -> Result<Slice> {
        let generations = (request.work / self.size.cells()).clamp(1, request.most);
        let every = request.schedule.map_or(u64::MAX, |schedule| schedule.every.get());
        let multiples = request.generation / every + 1..=(request.generation + generations) / every;
        let tally =
            |generation: u64| Tally { generation, cells: [generation.into(), 0, 0, 0], births: 0 };
        let tallies = multiples.map(|multiple| tally(multiple * every)).collect();
        self.generation += generations;
        self.revision = Revision::fresh();
        let work = generations * self.size.cells();
        let finished = self.device.queue(work, tallies);
        let mut timeline = self.device.timeline();
        let end = timeline.busy_until;
        timeline.slices.push((end, generations));
        if every == 1 {
            timeline.counted_all = clock::now();
        }
        Ok(Slice { generations, work, finished })
    }

    fn count(&mut self, rows: Rect) -> Pending<Vec<u128>> {
        let rows = self.size.area_of(rows).rows();
        let work = LOOK * u64::from(self.size.width()) * rows.len() as u64;
        self.device.queue(work, vec![0, if rows.start == 0 { self.generation.into() } else { 0 }])
    }

    fn word_sum(&mut self) -> Pending<WordSum> {
        self.device.queue(LOOK * self.size.cells(), WordSum::default())
    }

    fn grid(&mut self) -> Option<&mut dyn Grid> {
        Some(self)
    }
}

impl Grid for Fake {
    fn size(&self) -> Size {
        self.size
    }

    fn activity(&mut self, area: Area, _: u32, _: Rule) -> Pending<Vec<Patch>> {
        self.device.queue(LOOK_AHEAD * area.cells(), Vec::new())
    }

    fn density(&mut self, area: Area, _: Resolution) -> Pending<Vec<Patch>> {
        self.device.queue(LOOK * area.cells(), Vec::new())
    }
}

/// A user with a soup on a device of so many cell updates a second, and no room for copies of it.
/// Time passes only in [`User::wait`], until the test stops the fake clock.
pub fn on_fake_device(side: u32, rate: f64) -> User {
    let mut setting = Setting { budget: 100_000, ..Rig::Cpu.setting() };
    setting.options.environment.factory = Some(Arc::new(Device::new(rate, Hindrance::None)));
    let mut user = User::unseen(World::soup(Size::of(side, side), Rule::LIFE, 1), setting);
    for _ in 0..5 {
        user.wait(Duration::from_millis(200));
        user.frame(Vec::new());
    }
    user
}

impl User {
    /// Lets the session work for some `time` on the fake clock, with no frame.
    pub fn wait(&mut self, time: Duration) {
        let end = clock::now() + time;
        while clock::now() < end {
            let pause = if self.poll_for_more() { POLL } else { Duration::from_millis(5) };
            clock::FAKE.set(Some(clock::now() + pause));
        }
        self.requests.extend(self.app.take_requests());
    }
}

/// The longest time for which something on the screen stayed the same.
struct Stillness {
    value: u64,
    since: Instant,
    longest: Duration,
}

impl Stillness {
    fn see(&mut self, value: u64) {
        self.longest = self.longest.max(clock::since(self.since));
        if std::mem::replace(&mut self.value, value) != value {
            self.since = clock::now();
        }
    }
}

#[derive(Debug)]
struct Figures {
    /// The share of the device's rate that went into generations.
    share: f64,
    stillest_picture: Duration,
    stillest_population: Duration,
}

/// Runs flat out with the whole torus in view, which is the costliest to draw.
fn flat_out(side: u32, rate: f64, hindrance: Hindrance) -> Figures {
    let device = Device::new(rate, hindrance);
    let epoch = clock::now();
    let mut setting = Setting { pixels: [560, 260], ..Rig::Cpu.setting() };
    setting.options.environment.factory = Some(Arc::new(device.clone()));
    let mut user = User::unseen(World::soup(Size::of(side, side), Rule::LIFE, 1), setting);
    user.app.controls.settings.speed = FLAT_OUT;
    user.app.change(|controls| controls.act(Action::Run));

    let measured = epoch + WARM_UP..epoch + WARM_UP + MEASURED;
    let mut seen =
        [(); 2].map(|()| Stillness { value: 0, since: measured.start, longest: Duration::ZERO });
    let mut rested = epoch;
    while clock::now() < measured.end {
        // The session has a thread of its own, so it does all that it can.
        while user.poll_for_more() {
            clock::FAKE.set(Some(clock::now() + POLL));
        }
        let now = clock::now();
        let frame = user.app.next_frame(Duration::ZERO).map(|frame| frame.max(rested));
        let next = if frame.is_some_and(|frame| frame <= now) {
            user.frame(Vec::new());
            let layers =
                user.app.controls.view.layers(user.status(), user.app.controls.settings.style);
            if let (Some(LayerContent::Map(map)), true) =
                (layers.first().map(|layer| &layer.subject), now > measured.start)
            {
                seen[0].see(map.spec.generation);
                seen[1].see(user.status().population().unwrap().1 as u64);
            }
            rested = now + if hindrance == Hindrance::Vsync { Duration::ZERO } else { REFRESH };
            if hindrance == Hindrance::Vsync {
                device.timeline().next_tick(now, REFRESH)
            } else {
                now
            }
        } else {
            let report = device.timeline().reports.range(now + POLL / 2..).next().copied();
            [report, frame, user.app.next_poll(), Some(now + REFRESH)]
                .into_iter()
                .flatten()
                .min()
                .unwrap()
        };
        clock::FAKE.set(Some(next.max(now + POLL)));
    }
    let [stillest_picture, stillest_population] =
        seen.map(|seen| seen.longest.max(clock::since(seen.since)));
    clock::FAKE.set(None);
    assert!(device.timeline().counted_all < measured.start, "only the start is counted in full");
    let slices = device.timeline().slices.clone();
    let generations: u64 =
        slices.iter().filter(|slice| measured.contains(&slice.0)).map(|slice| slice.1).sum();
    let share = generations as f64 * f64::from(side).powi(2) / (rate * MEASURED.as_secs_f64());
    Figures { share, stillest_picture, stillest_population }
}

fn check(hindrance: Hindrance, longest_stillness: Duration) {
    // From a laptop's GPU to the fastest.
    let slow = [(4096, 3e11), (32_768, 3e11), (32_768, 3e12)];
    for (side, rate) in slow.into_iter().chain([(4096, 1e13), (65_536, 5e13), (131_072, 5e13)]) {
        let [free, hindered] =
            [Hindrance::None, hindrance].map(|hindrance| flat_out(side, rate, hindrance));
        let figures =
            format!("{side}² at {rate:e} under {hindrance:?}: {hindered:.2?}, against {free:.2?}");
        println!("{figures}");
        assert!(free.share > 0.87 && hindered.share >= 0.8 * free.share, "{figures}");
        // The picture of activity rests for 30 times what it costs.
        let between_maps =
            Duration::from_secs_f64(32.0 * LOOK_AHEAD as f64 * f64::from(side).powi(2) / rate);
        assert!(hindered.stillest_picture <= longest_stillness + between_maps, "{figures}");
        // Flat out, the passes count at most every 256th generation.
        let between_counts = Duration::from_secs_f64(256.0 * f64::from(side).powi(2) / rate);
        assert!(hindered.stillest_population <= longest_stillness + between_counts, "{figures}");
    }
}

#[test]
fn a_present_that_waits_for_the_display_costs_the_run_little() {
    check(Hindrance::Vsync, Duration::from_millis(300));
}

#[test]
fn completions_on_a_timer_cost_the_run_little() {
    check(Hindrance::Timer, Duration::from_millis(500));
}
