//! What only the CPU engine does. The property tests of every engine are in `engine/tests.rs`.

use std::sync::atomic::Ordering;

use pollster::block_on;

use super::CpuEngine;
use crate::{
    ErrorKind, Options, Rule, Size, Soup,
    engine::{Engine, Forced, Request, Slice, tests::on_cpu},
    life::Area,
};

/// One thread, and tiles of 32 rows.
fn in_small_tiles() -> Options {
    let forced = Forced { tile_rows: Some(32), ..Forced::default() };
    Options { forced, ..on_cpu().threads(1) }
}

/// Asks for all of `generations` in one slice.
fn request(generations: u64) -> Request {
    Request { generation: 0, most: generations, work: u64::MAX, watch: None }
}

fn word_sum(engine: &mut CpuEngine) -> [u32; 2] {
    block_on(engine.word_sum()).unwrap().0
}

/// A soup that spreads into the empty tiles around it, a cell each generation.
fn spreading(options: &Options) -> CpuEngine {
    let rule: Rule = "B2/S".parse().unwrap();
    let mut engine = CpuEngine::new(Size::of(1400, 512), rule, options).unwrap();
    engine.fill(Area { x: 400, y: 10, width: 60, height: 250 }, Soup::half_full(1)).unwrap();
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
    for (threads, wave) in [(1, 1), (1, 3), (2, 5)] {
        let mut options = in_small_tiles().threads(threads);
        options.forced.workgroups = Some(wave);
        let mut stops = Vec::new();
        // Each allocation in turn is the first to fail.
        for allowance in 0..40 {
            let mut engine = spreading(&options);
            engine.spares.allowance.store(allowance, Ordering::Relaxed);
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

            engine.spares.allowance.store(usize::MAX, Ordering::Relaxed);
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
    engine.fill(size.area(), Soup::half_full(1)).unwrap();
    engine.spares.allowance.store(4 * engine.grid.columns as usize, Ordering::Relaxed);
    assert_eq!(engine.advance(request(48)).unwrap().generations, 48);
}
