//! What only the CPU engine does. The property tests of every engine are in the crate `teralife`.

use std::{cell::Cell, num::NonZeroU64, sync::atomic::Ordering};

use pollster::block_on;

use super::{
    CpuEngine, InstructionSet, SmallTorus, SmallTorusKernel, compiled,
    halves::{Halves, Portable},
    kernel::{Job, Logic, Outcome},
    line::Line,
    masked::Masks,
    registers::Registers,
};
use crate::{CpuOverrides, Engine, Request, Settings, Slice, Tally, TallySchedule};
use teralife_core::{
    Cells, ErrorKind, Pattern, Rule, Size, Soup,
    life::{Area, Blend, Neighbours, Random},
};

/// One thread, and tiles of 32 rows.
fn in_small_tiles() -> Settings {
    let cpu = CpuOverrides { tile_rows: Some(32), ..CpuOverrides::default() };
    Settings { cpu, threads: 1, ..Settings::default() }
}

/// Asks for all of `generations` in one slice.
fn request(generations: u64) -> Request {
    Request { generation: 0, most: generations, work: u64::MAX, schedule: None }
}

fn word_sum(engine: &mut CpuEngine) -> [u32; 2] {
    block_on(engine.word_sum()).unwrap().0
}

/// A soup that spreads into the empty tiles around it, a cell each generation.
fn spreading(settings: &Settings) -> CpuEngine {
    let rule: Rule = "B2/S".parse().unwrap();
    let mut engine = CpuEngine::new(Size::of(1400, 512), rule, settings).unwrap();
    let rect = engine.grid.size.rect_of(Area { x: 400, y: 10, width: 60, height: 250 });
    engine.fill(rect, Soup::half_full(1)).unwrap();
    engine
}

#[test]
fn without_memory_the_cells_are_those_of_the_generations_reported() {
    const GENERATIONS: u64 = 64;
    let mut unhindered = spreading(&in_small_tiles());
    let mut sums = vec![word_sum(&mut unhindered)];
    for _ in 0..GENERATIONS {
        unhindered.advance(request(1)).unwrap();
        sums.push(word_sum(&mut unhindered));
    }
    for (threads, batch) in [(1, 1), (1, 3), (2, 5)] {
        let mut settings = Settings { threads, ..in_small_tiles() };
        settings.cpu.batch_tiles = Some(batch);
        let mut stops = Vec::new();
        // Each allocation in turn is the first to fail.
        for allowance in 0..40 {
            let mut engine = spreading(&settings);
            engine.pool.allowance.store(allowance, Ordering::Relaxed);
            let mut done = 0;
            while done < GENERATIONS {
                match engine.advance(request(GENERATIONS - done)) {
                    Ok(Slice { generations, .. }) => done += generations,
                    Err(error) => {
                        assert_eq!(error.kind(), ErrorKind::Memory);
                        break;
                    }
                }
            }
            assert_eq!(word_sum(&mut engine), sums[done as usize], "{allowance} buffers");
            stops.push(done);

            engine.pool.allowance.store(usize::MAX, Ordering::Relaxed);
            if done < GENERATIONS {
                engine.advance(request(GENERATIONS - done)).unwrap();
            }
            assert_eq!(word_sum(&mut engine), sums[GENERATIONS as usize], "{allowance} buffers");
        }
        assert!([0, 16, GENERATIONS].iter().all(|stop| stops.contains(stop)), "{stops:?}");
    }
}

#[test]
fn a_full_torus_is_stepped_with_four_strips_of_spares() {
    let size = Size::of(1400, 1024);
    let mut engine = CpuEngine::new(size, Rule::LIFE, &in_small_tiles()).unwrap();
    engine.fill(size.rect(), Soup::half_full(1)).unwrap();
    engine.pool.allowance.store(4 * engine.grid.columns as usize, Ordering::Relaxed);
    assert_eq!(engine.advance(request(48)).unwrap().generations, 48);
}

/// Advances by `generations`, and gives a tally of each.
fn tallies(engine: &mut CpuEngine, generations: u64) -> teralife_core::Result<Vec<Tally>> {
    let schedule = Some(TallySchedule { every: NonZeroU64::MIN, window: 1 });
    block_on(engine.advance(Request { schedule, ..request(generations) })?.finished)
}

#[test]
fn a_pass_that_fails_leaves_no_counts_behind() {
    let expected = tallies(&mut spreading(&in_small_tiles()), 64).unwrap();
    for allowance in 0..40 {
        let mut engine = spreading(&in_small_tiles());
        engine.pool.allowance.store(allowance, Ordering::Relaxed);
        let mut found = tallies(&mut engine, 64).unwrap_or_default();
        engine.pool.allowance.store(usize::MAX, Ordering::Relaxed);
        if found.len() < 64 {
            found.extend(tallies(&mut engine, 64 - found.len() as u64).unwrap());
        }
        let cells = |tallies: &[Tally]| tallies.iter().map(|tally| tally.cells).collect::<Vec<_>>();
        assert_eq!(cells(&found), cells(&expected), "{allowance} buffers");
    }
}

thread_local! {
    static TILES_STEPPED: Cell<usize> = const { Cell::new(0) };
}

/// The fastest kernel, with a note of each call.
fn noting_step(job: Job<'_>) -> Outcome<'_> {
    TILES_STEPPED.set(TILES_STEPPED.get() + 1);
    (InstructionSet::ranked(0).step_tile)(job)
}

/// The tiles that a pass of 16 generations steps, when it does not count.
fn plain_pass(engine: &mut CpuEngine) -> usize {
    TILES_STEPPED.set(0);
    engine.advance(request(16)).unwrap();
    TILES_STEPPED.get()
}

/// The same for one that counts, which must find the two `populations` in turn.
fn counting_pass(engine: &mut CpuEngine, populations: [u64; 2]) -> usize {
    TILES_STEPPED.set(0);
    let tallies = tallies(engine, 16).unwrap();
    let found: Vec<u64> = tallies.iter().map(|tally| tally.cells[0] as u64).collect();
    assert_eq!(found, populations.repeat(8));
    TILES_STEPPED.get()
}

/// An empty torus of 10 x 10 tiles, whose steps are noted.
fn noted(rule: &str) -> CpuEngine {
    let size = Size::of(4800, 320);
    let mut engine = CpuEngine::new(size, rule.parse().unwrap(), &in_small_tiles()).unwrap();
    engine.stepper.instruction_set.step_tile = noting_step;
    engine
}

fn stamp(engine: &mut CpuEngine, corner: (u32, u32), rle: &str) {
    let pattern: Pattern = format!("x=0,y=0\n{rle}!").parse().unwrap();
    let cells = block_on(pattern.cells(Rule::LIFE, &Default::default())).unwrap();
    let corner = engine.grid.size.rect().moved([corner.0.into(), corner.1.into()]);
    engine.write([corner.x, corner.y], &cells, Blend::Draw).unwrap();
}

/// Of 8 cells, and 6 in odd generations.
const BEACON: &str = "2o$2o$2b2o$2b2o";

#[test]
fn a_beacon_sleeps_whether_it_is_counted_or_not() {
    let mut engine = noted("B3/S23");
    stamp(&mut engine, (1000, 70), BEACON);
    assert_eq!(plain_pass(&mut engine), 9);
    assert_eq!(plain_pass(&mut engine), 0);
    assert_eq!(counting_pass(&mut engine, [6, 8]), 9);
    assert_eq!(counting_pass(&mut engine, [6, 8]), 0);
    assert_eq!(plain_pass(&mut engine), 0);
    assert_eq!(counting_pass(&mut engine, [6, 8]), 0);

    // Only the tiles that settle while nothing counts are stepped again.
    stamp(&mut engine, (3000, 200), BEACON);
    assert_eq!(plain_pass(&mut engine), 9);
    assert_eq!(plain_pass(&mut engine), 0);
    assert_eq!(counting_pass(&mut engine, [12, 16]), 9);
    assert_eq!(counting_pass(&mut engine, [12, 16]), 0);
}

#[test]
fn empty_space_is_neither_stepped_nor_counted() {
    let mut engine = noted("B3/S23");
    assert_eq!(plain_pass(&mut engine), 0);
    assert!(engine.counts.is_none());
    assert_eq!(counting_pass(&mut engine, [0, 0]), 0);
    stamp(&mut engine, (1000, 66), "bo$2bo$3o");
    for _ in 0..4 {
        assert_eq!(counting_pass(&mut engine, [5, 5]), 9);
    }
}

#[test]
fn space_that_flashes_is_counted_while_it_sleeps() {
    let mut engine = noted("B0/S");
    let flashing = [engine.grid.size.cells(), 0];
    assert_eq!(plain_pass(&mut engine), 100);
    assert_eq!(plain_pass(&mut engine), 0);
    assert_eq!(counting_pass(&mut engine, flashing), 100);
    assert_eq!(counting_pass(&mut engine, flashing), 0);
    assert!(engine.tiles.iter().all(Option::is_none));
    engine.set_rule(Rule::LIFE).unwrap();
    assert_eq!(counting_pass(&mut engine, [0, 0]), 0);
}

/// A two-state rule that counts all eight neighbours.
fn life_like(random: &mut Random) -> Rule {
    Rule::from_masks(random.below(512) as u16, random.below(512) as u16, Neighbours::Moore)
}

#[test]
fn the_masked_circuit_is_right_on_every_neighbourhood() {
    let one_count = (0..9).flat_map(|count| [(1 << count, 0), (0, 1 << count)]);
    let simple =
        one_count.map(|(birth, survival)| Rule::from_masks(birth, survival, Neighbours::Moore));
    let mut random = Random::new(1);
    let seeded = (0..1000).map(|_| life_like(&mut random));

    // Each line holds 128 arrangements of four rows of three cells, side by side, so that both
    // rows of the pair meet every neighbourhood.
    let first_position = |arrangement: u32| 3 * (arrangement % 128);
    let mut blocks = [[Line::default(); 6]; 4096 / 128];
    for arrangement in 0..4096 {
        for cell in 0..12 {
            let (word, bit) = Line::word_and_bit(first_position(arrangement) + cell % 3);
            let line = &mut blocks[arrangement as usize / 128][cell as usize / 3];
            line.0[word] |= u64::from(arrangement >> cell & 1) << bit;
        }
    }
    for rule in simple.chain(seeded) {
        let masks = Masks::new(rule).unwrap();
        let mut next = blocks;
        for lines in &mut next {
            Halves::<Portable>::masked_generation::<1>(&masks, lines, 2, &mut Vec::new());
        }
        for arrangement in 0..4096 {
            let (word, bit) = Line::word_and_bit(first_position(arrangement) + 1);
            let lines = &next[arrangement as usize / 128];
            let found = [0, 1].map(|row| lines[row].0[word] >> bit & 1 == 1);
            let expected = [0, 1].map(|row| rule.lives(arrangement >> (3 * row) & 511));
            assert_eq!(found, expected, "{rule} {arrangement:012b}");
        }
    }
}

#[test]
fn each_rule_gets_the_fastest_logic_unless_the_interpreter_is_forced() {
    let logic_of = |rule: &str, interpreted| {
        Logic::new(rule.parse().unwrap(), interpreted, super::lookup::LookupCode::PORTABLE)
    };
    assert!(matches!(logic_of("B3/S23", false), Logic::Compiled(_)));
    assert!(matches!(logic_of("B368/S245", false), Logic::Masked(_)));
    assert!(matches!(logic_of("B368/S245", true), Logic::Interpreted(_)));
    assert!(matches!(logic_of("B2/S34H", false), Logic::LookedUp(_)));
    assert!(matches!(logic_of("W30", false), Logic::Interpreted(_)));
}

/// A torus of `size` with a soup of every state of `rule`, and the reference's next so many generations of that.
fn soup_and_later(size: Size, rule: Rule, generations: u32) -> [Cells; 2] {
    let mut random = teralife_core::life::Random::new(7);
    let mut start = Cells::with_bit_planes(size.width(), size.height(), rule.bit_planes()).unwrap();
    for (x, y) in (0..size.height()).flat_map(|y| (0..size.width()).map(move |x| (x, y))) {
        start
            .set(x, y, [0, 1, random.below(rule.states()) as u8][random.below(3) as usize])
            .unwrap();
    }
    let reference = crate::reference::Reference::new(size, rule, &Settings::default()).unwrap();
    let later = stepped(reference, &start, generations);
    [start, later]
}

/// What an `engine` makes of the `start` of its whole torus.
fn stepped(mut engine: impl crate::Grid, start: &Cells, generations: u32) -> Cells {
    let (whole, mut generation, end) = (engine.size().rect(), 0, u64::from(generations));
    engine.write([whole.x, whole.y], start, Blend::Replace).unwrap();
    while generation < end {
        let request =
            Request { generation, most: end - generation, work: u64::MAX, schedule: None };
        generation += engine.advance(request).unwrap().generations;
    }
    pollster::block_on(engine.read(whole)).unwrap()
}

#[test]
fn every_kind_of_logic_follows_the_rule_in_every_kernel() {
    let size = Size::of(501, 23);
    let named = compiled::RULES.map(|text| text.parse().unwrap());
    for (rule, kernel_rank) in
        named.into_iter().chain((0..30).map(Rule::random)).flat_map(|rule| [(rule, 0), (rule, 1)])
    {
        let [start, later] = soup_and_later(size, rule, 5);
        let settings = Settings {
            cpu: crate::CpuOverrides { kernel_rank, ..Default::default() },
            ..Settings::default()
        };
        let engine = CpuEngine::new(size, rule, &settings).unwrap();
        assert_eq!(stepped(engine, &start, 5), later, "{rule}");
    }
}

#[test]
fn tori_that_fill_a_window_meet_when_the_rule_says() {
    for (width, height, rule) in
        [(64, 64, "Life"), (32, 64, "B36/S125"), (16, 8, "Life"), (63, 64, "Life")]
    {
        let (size, rule) = (Size::of(width, height), rule.parse().unwrap());
        let [start, later] =
            soup_and_later(size, rule, 3).map(|cells| SmallTorus::of(&cells).unwrap());
        let (kernel, mut hare, mut tortoise) =
            (SmallTorusKernel::new(rule, 0), start.clone(), later.clone());
        assert_eq!(kernel.until_equal([&mut hare, &mut tortoise], false, 9).unwrap(), Some(3));
        hare = start;
        assert_eq!(kernel.until_equal([&mut hare, &mut tortoise], true, 3).unwrap(), None);
        assert!(hare == later && tortoise.to_cells().unwrap() == soup_and_later(size, rule, 6)[1]);
    }
}
