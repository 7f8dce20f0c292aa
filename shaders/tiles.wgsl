// The unit of stepping and of skipping: one block across, one strip of rows down.
//
// A pass flags each tile EMPTY, SETTLED or CHANGED. A tile *sleeps* through the next pass if its
// flag and its neighbours' are all too low to wake it. Then the back buffer already holds what the
// pass would write there, and the tile's counts are those of the last pass that stepped it.
//
// A pass that COUNTS has COUNTERS for each of GHOSTS generations, which makes SLOTS counts a tile.
// They are one for each of KINDS states, and then one more if it COUNTS_BIRTHS.

// How a pass finds the tiles to step.
const STEPS_ALL = 0u;
const ASKS_EACH = 1u;
const TAKES_LIST = 2u;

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
    // One of the three above.
    skipping: u32,
    // The lowest flag that wakes a tile and its neighbours.
    wake: u32,
    // Greater than in any earlier pass.
    number: u32,
    // Which of the list's two launches belongs to this pass.
    turn: u32,
    // Where in `totals` the counts of its first generation go, in generations.
    first_tally: u32,
    // 1 and -2, where the compiler cannot see them: see life.wgsl.
    one: u32,
    minus_two: u32,
}

// A flag's word. With the pass's number on top, the greatest word that a pass offers for a tile
// replaces the old one, so a tile's invocations need not agree on when to clear it.
//
//     31 ... 3 | 2 1  | 0
//     number   | flag | set if the pass kept no counts
const FLAG = 6u;
const UNCOUNTED = 1u;

@group(0) @binding(0) var<uniform> job: Pass;
// For the tiles of all bands: the last pass's words of flags, this pass's, and their counts.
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
    let columns = job.band.columns;
    let strip = number / columns;
    let rows = job.band.rows / job.strips;
    let taller = job.band.rows % job.strips;
    let top = strip * rows + min(strip, taller);
    return Tile(job.strips_above * columns + number, number % columns, top, rows + u32(strip < taller));
}

// The one before `at`, itself, and the one after, on a ring of `count`.
fn around(at: u32, count: u32) -> vec3<u32> {
    return vec3(select(at, count, at == 0u) - 1u, at, select(at + 1u, 0u, at + 1u == count));
}

fn flag_word(flag: u32) -> u32 {
    return (job.number << 3u) | (flag << 1u) | select(UNCOUNTED, 0u, COUNTS);
}

fn is_asleep(tile: Tile) -> bool {
    let columns = around(tile.column, job.band.columns);
    let strips = around(tile.id / job.band.columns, job.all_strips);
    var highest = 0u;
    #unroll down 3 {
        let at = strips[down] * job.band.columns + columns;
        highest = max(highest, max(flags[at.x] & FLAG, max(flags[at.y] & FLAG, flags[at.z] & FLAG)));
    }
    let lacks_counts = COUNTS && (flags[tile.id] & UNCOUNTED) != 0u;
    return (highest >> 1u) < job.wake && !lacks_counts;
}

// A tile that sleeps keeps its flag.
fn keep_flag(tile: Tile) {
    atomicStore(&next_flags[tile.id], flags[tile.id]);
}

// Slot 0 is the first kind of cell at the pass's first generation.
fn add_to_total(slot: u32, count: u32) {
    let low = 2u * (job.first_tally * COUNTERS + slot);
    if count != 0u {
        if atomicAdd(&totals[low], count) > ~count {
            atomicAdd(&totals[low + 1u], 1u);
        }
    }
}

fn kept_count(tile: Tile, slot: u32) -> u32 {
    return kept_counts[tile.id * SLOTS + slot];
}
