// A tile is what a pass steps or skips as a whole. It is one block across and one strip of rows
// down.
//
// A pass flags each tile EMPTY, SETTLED or CHANGED. A tile *sleeps* through the next pass if its
// flag and its neighbours' are all too low to wake it. Then the back buffer already holds what the
// pass would write there, and the tile's counts are those of the last pass that stepped it.
//
// If a pass COUNTS, each tile has SLOTS counts: COUNTERS for each of GHOSTS generations. There is a
// counter for each of KINDS states, and one more if the pass COUNTS_BIRTHS.

// How a pass skips sleeping tiles. `SkipMode` in src/engine/gpu/skipping.rs explains the modes.
const SKIP_OFF = 0u;
const SKIP_PER_TILE = 1u;
const SKIP_BY_LIST = 2u;

struct Pass {
    band: Band,
    // Strips in this band, in the bands above it, and in all.
    strips: u32,
    strips_above: u32,
    all_strips: u32,
    generations: u32,
    // A band may take several dispatches; this one does every `parts`th workgroup's share.
    part: u32,
    parts: u32,
    // One of the three modes above.
    skipping: u32,
    // The lowest flag that wakes a tile and its neighbours.
    wake_threshold: u32,
    // The pass's number, which is greater than that of any earlier pass.
    number: u32,
    // Which of the list's two sets of dispatch arguments belongs to this pass.
    args_index: u32,
    // How many generations' counts come before this pass's in `totals`.
    first_tally: u32,
    // These hold 1 and -2, hidden from the compiler so that it must multiply: see life.wgsl.
    one: u32,
    minus_two: u32,
    // The rows of all bands.
    height: u32,
}

// A tile's flag is stored in a word with the pass's number on top. Any word of this pass is then
// greater than an old one, so `atomicMax` replaces the old flag and nobody has to clear it.
//
//     31 ... 3 | 2 1  | 0
//     number   | flag | set if the pass kept no counts
const FLAG = 6u;
const UNCOUNTED = 1u;

@group(0) @binding(0) var<uniform> params: Pass;
// These hold, for the tiles of all bands, the last pass's flags, this pass's flags, and the counts.
@group(0) @binding(1) var<storage, read> flags: array<u32>;
@group(0) @binding(2) var<storage, read_write> next_flags: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> kept_counts: array<u32>;
// The counts of the whole torus. Atomics have 32 bits, so each is a low word and a high word.
@group(0) @binding(4) var<storage, read_write> totals: array<atomic<u32>>;

struct Tile {
    // Its number among those of all bands.
    id: u32,
    column: u32,
    // Its first row, counted from the band's first.
    top: u32,
    rows: u32,
}

// Tiles are numbered row by row within their band. Strips differ in height by at most one row.
fn tile_numbered(number: u32) -> Tile {
    let columns = params.band.columns;
    let strip = number / columns;
    let rows = params.band.rows / params.strips;
    let taller = params.band.rows % params.strips;
    let top = strip * rows + min(strip, taller);
    return Tile(params.strips_above * columns + number, number % columns, top, rows + u32(strip < taller));
}

fn flag_word(flag: u32) -> u32 {
    return (params.number << 3u) | (flag << 1u) | select(UNCOUNTED, 0u, COUNTS);
}

fn is_asleep(tile: Tile) -> bool {
    let columns = around(tile.column, params.band.columns);
    let strips = around(tile.id / params.band.columns, params.all_strips);
    var highest = 0u;
    #unroll down 3 {
        let at = strips[down] * params.band.columns + columns;
        highest = max(highest, max(flags[at.x] & FLAG, max(flags[at.y] & FLAG, flags[at.z] & FLAG)));
    }
    let lacks_counts = COUNTS && (flags[tile.id] & UNCOUNTED) != 0u;
    return (highest >> 1u) < params.wake_threshold && !lacks_counts;
}

// A tile that sleeps keeps its flag.
fn keep_flag(tile: Tile) {
    atomicStore(&next_flags[tile.id], flags[tile.id]);
}

// Slot 0 is the first kind of cell at the pass's first generation.
fn add_to_total(slot: u32, count: u32) {
    let low = 2u * (params.first_tally * COUNTERS + slot);
    if count != 0u {
        if atomicAdd(&totals[low], count) > ~count {
            atomicAdd(&totals[low + 1u], 1u);
        }
    }
}

fn kept_count(tile: Tile, slot: u32) -> u32 {
    return kept_counts[tile.id * SLOTS + slot];
}
