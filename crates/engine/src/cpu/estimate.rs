//! About how fast the CPU engine is, for choosing between it and a GPU.

use std::{sync::LazyLock, thread::available_parallelism};

use super::{compiled, grid::Grid, instruction_set, line::GHOST_CELLS};
use teralife_core::{Rule, Size};

/// Asking the system reads several files.
static CORES: LazyLock<usize> = LazyLock::new(|| available_parallelism().map_or(1, usize::from));

/// How many of so many `threads` can run at once; 0 asks for one on each core.
pub fn usable_threads(threads: usize) -> usize {
    if threads == 0 { *CORES } else { threads.min(*CORES) }
}

/// About how long a generation takes with nothing asleep, on `threads`; 0 is one for each core.
pub fn generation_seconds(size: Size, rule: Rule, threads: usize) -> f64 {
    let grid = Grid::new(size, rule.bit_planes(), None);
    let rows = f64::from(size.height()) + f64::from(grid.strips.parts) * f64::from(GHOST_CELLS);
    f64::from(grid.columns) * rows * row_seconds(rule, threads, grid.tiles())
}

/// The same on the plane, where so many squares of 128 × 128 cells are changing.
pub fn plane_generation_seconds(squares: f64, rule: Rule, threads: usize) -> f64 {
    /// A square full of soup takes as long as about so many rows of a tile. One with a glider takes less.
    const ROWS: f64 = 64.0;
    /// More squares than this do not fit the cache.
    const CACHED: f64 = 4096.0;
    (squares + 0.5 * (squares - CACHED).max(0.0))
        * ROWS
        * row_seconds(rule, threads, squares as u64 / 16)
}

/// The same for each row of a tile, where there are so many `tiles` to share out.
pub(super) fn row_seconds(rule: Rule, threads: usize, tiles: u64) -> f64 {
    // Lines of 512 cells a second, under Life on one core.
    let rate = match instruction_set() {
        "AVX-512" => 3e8,
        "AVX2" => 1.5e8,
        _ => 7e7,
    };
    let slowdown = if let Some(range) = rule.range() {
        crate::range::slowdown(range)
    } else if !rule.is_deterministic() {
        // Drawing takes far longer than any circuit.
        30.0
    } else if rule.for_circuit().is_none() {
        // A diagram is walked only where cells change, which is seldom everywhere.
        16.0
    } else if compiled::RULES.contains(&rule.to_string().as_str()) {
        1.0
    } else if rule.counts_all_eight() {
        2.0
    } else {
        5.0
    };
    // A thread needs a few tiles to be worth waking, and sixteen do about what eight should.
    let busy_threads = (usable_threads(threads) as u64).min(tiles / 2).max(1);
    rule.bit_planes() as f64 * slowdown / rate / (busy_threads as f64).powf(0.75)
}
