//! Workers on the test's own thread, whose messages arrive in any order that a browser allows.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Mutex,
    task::Poll,
};

use futures_channel::oneshot;
use proptest::prelude::*;

use super::*;
use crate::{
    Error, ErrorKind, Options, Pattern, Universe,
    engine::cpu::Cut,
    engine::tests::{actions, agree, all_cells, any_rule, on_cpu, plain_rules, seeded, sizes},
};

const ENGINE: u32 = u32::MAX;

#[derive(Default)]
struct Office {
    workers: BTreeMap<u32, Worker>,
    /// Messages on their way, by sender and receiver.
    channels: BTreeMap<(u32, u32), VecDeque<Message>>,
    waiting: BTreeMap<u32, VecDeque<oneshot::Sender<Vec<u32>>>>,
    deliveries: u64,
    edge_words: usize,
    losses: u32,
}

struct Desk<'a>(u32, &'a mut Office);

impl Outbox for Desk<'_> {
    fn answer(&mut self, words: Vec<u32>) {
        _ = self.1.waiting.get_mut(&self.0).unwrap().pop_front().unwrap().send(words);
    }

    fn send(&mut self, worker: u32, message: Message) {
        self.1.edge_words += message.words.len();
        self.1.channels.entry((self.0, worker)).or_default().push_back(message);
    }
}

impl Office {
    fn deliver_one(&mut self) {
        self.channels.retain(|_, messages| !messages.is_empty());
        assert!(!self.channels.is_empty(), "the workers are waiting for each other");
        self.deliveries += 1;
        let chosen = fastrand::Rng::with_seed(self.deliveries).usize(..self.channels.len());
        let (&(_, to), messages) = self.channels.iter_mut().nth(chosen).unwrap();
        let message = messages.pop_front().unwrap();
        let mut worker = self.workers.remove(&to).unwrap_or_default();
        worker.receive(message, &mut Desk(to, self)).unwrap();
        self.workers.insert(to, worker);
    }
}

#[derive(Clone, Default)]
pub(crate) struct Workers(Arc<Mutex<Office>>);

impl Workers {
    pub fn options(&self, most_workers: u32, uses_all: bool) -> Options {
        let pool = WorkerPool { transport: Arc::new(self.clone()), most_workers, uses_all };
        let mut options = on_cpu();
        options.environment.factory = Some(Arc::new(pool));
        options
    }

    pub fn kill(&self) {
        let mut office = self.0.lock().unwrap();
        *office = Office { losses: office.losses + 1, ..Office::default() };
    }
}

impl Transport for Workers {
    fn ask(&self, worker: u32, message: Message) -> Pending<Vec<u32>> {
        let (reply, mut answer) = oneshot::channel();
        let mut office = self.0.lock().unwrap();
        office.channels.entry((ENGINE, worker)).or_default().push_back(message);
        office.waiting.entry(worker).or_default().push_back(reply);
        let office = self.0.clone();
        Box::pin(std::future::poll_fn(move |context| match answer.try_recv() {
            Ok(Some(words)) => Poll::Ready(Ok(words)),
            Ok(None) => {
                office.lock().unwrap().deliver_one();
                context.waker().wake_by_ref();
                Poll::Pending
            }
            Err(_) => Poll::Ready(Err(Error::new(ErrorKind::Device, "a worker has stopped"))),
        }))
    }

    fn losses(&self) -> u32 {
        self.0.lock().unwrap().losses
    }
}

/// A torus, or for a third of all numbers a bounded plane, that is so much `taller`.
fn either_surface(size: Size, taller: u32, rule: Rule) -> Size {
    let make = if taller.is_multiple_of(3) && !rule.fills_empty_space() {
        Size::bounded
    } else {
        Size::new
    };
    make(size.width().min(600), size.height() + taller).unwrap()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn shards_equal_the_reference(size in sizes(), taller in 0..150u32, rule in prop_oneof![plain_rules(), any_rule()], workers in 1..6u32, soup: bool, dense in prop::bool::weighted(0.2), actions in actions()) {
        let options = Workers::default().options(workers, true).dense(dense);
        agree(&options, either_surface(size, taller, rule), rule, soup, &actions);
    }

    #[test]
    fn a_cut_deals_every_row_once(height in prop_oneof![1..600u32, 1..2_000_000_000u32], most in 0..50u32) {
        let cut = Cut::new(Size::of(1, height), most);
        let mut next = 0;
        for rows in (0..cut.shards()).map(|shard| cut.rows(shard)) {
            prop_assert!(rows.start == next && (rows.len() >= 16 || cut.shards() == 1));
            next = rows.end;
        }
        prop_assert_eq!(next, height);
    }
}

#[test]
fn a_glider_crosses_every_seam_into_sleeping_ash_and_sleeping_edges_send_no_rows() {
    let workers = Workers::default();
    let mut both = [workers.options(3, true), on_cpu().dense(true)].map(|options| {
        let mut universe = Universe::new(Size::of(1001, 1601), Rule::LIFE, &options).unwrap();
        universe.load(&Pattern::builtin("glider").unwrap()).unwrap();
        // A blinker that the glider meets once it has gone right round.
        for x in 0..3 {
            universe.set_cell(x + 620, 20, 1).unwrap();
        }
        universe.step(7000).unwrap();
        universe
    });
    assert_eq!(both[0].boundaries().len(), 2);
    let [sharded, whole] = both.each_mut().map(all_cells);
    assert_eq!(sharded, whole);
    assert_ne!(whole.population(), 8, "they have met");

    let universe = &mut both[0];
    universe.fill(Soup::EMPTY).unwrap();
    for (x, y) in [(0, -800), (1, -800), (0, 800), (1, 800)] {
        universe.set_cell(x, y, 1).unwrap();
    }
    universe.step(64).unwrap();
    workers.0.lock().unwrap().edge_words = 0;
    universe.step(16).unwrap();
    assert_eq!(workers.0.lock().unwrap().edge_words, 3 * 2 * 3, "a flag for each tile");
    assert_eq!(universe.population().unwrap(), 4);
}

#[test]
fn a_small_torus_has_one_worker_and_a_lost_worker_fails_every_call() {
    let workers = Workers::default();
    let make = |side| Universe::new(Size::of(side, side), Rule::LIFE, &workers.options(4, false));
    assert_eq!(make(4096).unwrap().describe().text, "cpu (4 workers)");
    assert_eq!(make(2_000_000_000).unwrap_err().kind(), ErrorKind::Memory);
    let mut small = make(1024).unwrap();
    assert_eq!(small.describe().text, "cpu (1 worker)");
    workers.kill();
    assert_eq!(small.step(1).unwrap_err().kind(), ErrorKind::Device);
    assert_eq!(small.population().unwrap_err().kind(), ErrorKind::Device);
    assert_eq!(make(8).unwrap().population().unwrap(), 0);
}

#[cfg(feature = "mpi")]
mod ranks {
    use super::*;
    use crate::{
        Format,
        engine::tests::{on_reference, samples},
    };

    fn on_ranks(engine: EngineKind, count: u32, halo: u32) -> Options {
        let ranks = Ranks { transport: Arc::new(Workers::default()), count, halo };
        let mut options = Options::new().engine(engine).threads(1);
        options.environment.factory = Some(Arc::new(ranks));
        options
    }

    proptest! {
        #![proptest_config(seeded(80))]

        #[test]
        fn ranks_equal_the_reference(size in sizes(), taller in 0..150u32, rule in prop_oneof![plain_rules(), any_rule()], count in 1..6u32, halo in prop_oneof![1..20u32, Just(16)], soup: bool, dense in prop::bool::weighted(0.2), actions in actions()) {
            let options = on_ranks(EngineKind::Cpu, count, halo).dense(dense);
            agree(&options, either_surface(size, taller, rule), rule, soup, &actions);
        }
    }

    #[test]
    fn births_and_every_state_are_counted_across_the_seams_on_each_engine() {
        for (engine, rule) in [
            (EngineKind::Gpu, "345/2/4"),
            (EngineKind::Cpu, "B013/S238"),
            (EngineKind::Reference, "QuadLife"),
        ] {
            let [spread, whole] = [on_ranks(engine, 3, 5), on_reference()].map(|options| {
                let (size, rule) = (Size::of(131, 41), rule.parse().unwrap());
                let mut universe = Universe::new(size, rule, &options.activity(true)).unwrap();
                universe.fill(Soup::half_full(1)).unwrap();
                let counts = (universe.activity(23).unwrap(), samples(&mut universe, 40, 7));
                (counts, universe.checksum().unwrap())
            });
            assert_eq!(spread, whole, "{engine}");
        }
    }

    #[test]
    fn ranks_write_the_very_snapshot_that_one_process_does() {
        // Shares that end on a chunk's end, that lie within one chunk, and that hold whole chunks.
        for (size, count) in
            [(Size::of(8192, 2048), 2), (Size::of(70, 99), 3), (Size::of(9001, 7001), 3)]
        {
            let [spread, whole] = [on_ranks(EngineKind::Cpu, count, 16), on_cpu()].map(|options| {
                let mut universe = Universe::new(size, Rule::LIFE, &options).unwrap();
                let upper = crate::Rect { height: u64::from(size.height() / 2), ..size.rect() };
                universe.fill_rect(upper, Soup::new(0.02, 1).unwrap()).unwrap();
                let mut bytes = Vec::new();
                universe.write(Format::Snapshot, &mut bytes).unwrap();
                bytes
            });
            assert!(spread == whole, "{size}");
        }
    }
}

#[cfg(feature = "mpi")]
#[test]
fn a_rank_whose_driver_is_wrong_moves_its_rows_to_the_cpu() {
    use crate::engine::gpu::{ShaderId, tests::drivers::with_fault};

    // All kernels share the shader that lists the tiles that are awake.
    let mut options = with_fault((&[ShaderId::ListTiles], "if is_asleep(tile) {", "if true {"));
    options.overrides.gpu.lists = Some(true);
    // Only two kernels can count this rule's births, so few are compiled.
    let (size, rule) = (Size::of(300, 64), "Immigration".parse().unwrap());
    let cells = [options.clone().activity(true), on_cpu()].map(|options| {
        let mut shard = stitched::Stitched::new(size, [false; 2], rule, 4, &options).unwrap();
        let shard: &mut dyn shard::Shard = &mut shard;
        shard.engine().fill(size.rect(), Soup::half_full(1)).unwrap();
        let request = Request { generation: 0, most: 1, work: 1, schedule: None };
        shard.begin_round(request).unwrap();
        shard.end_round(request, None).unwrap();
        pollster::block_on(shard.engine().read(size.rect())).unwrap()
    });
    assert!(cells[0] == cells[1]);
    assert!(options.environment.warnings.given()[0].contains("every kernel"));
}
