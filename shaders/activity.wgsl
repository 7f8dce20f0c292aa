// Counts a band's changing cells by texel: those that are occupied now, and will have another state
// in LOOK_AHEAD generations. Those generations are computed in registers, and never stored.
//
// An invocation walks down a *strip* of 128 cells, through a pipeline as in stream.wgsl. A strip lies
// as a block of four words does. It is one such block, or a fifth of a block of sixteen.

#include layout
#include dispatch
#include map
#include load

struct Activity {
    band: Band,
    window: Window,
    // The blocks and the rows to count.
    first_column: u32,
    columns: u32,
    top: u32,
    rows: u32,
}

struct Tile {
    column: u32,
}

@group(0) @binding(0) var<uniform> params: Activity;
@group(0) @binding(1) var<storage, read> cells: array<Quad>;
@group(0) @binding(2) var<storage, read_write> changing: array<atomic<u32>>;

fn fetch_quad(at: u32) -> Quad { return cells[at]; }

// The circuit is that of wide.wgsl, which takes its neighbours from other words. Here its north and
// south are west and east, and its columns are rows.
alias Word = array<u32, BIT_PLANES>;

struct WordPair {
    left: Word,
    right: Word,
}

#include circuit

alias Strip = array<Quad, BIT_PLANES>;
alias StripSummary = array<Summary, 4>;

struct Pair {
    upper: Strip,
    lower: Strip,
}

const STRIP_CELLS = BLOCK_CELLS / STRIPS;
// The pairs of rows by which the pipeline's output is behind its input.
const LAG = LOOK_AHEAD / 2u;

// Moves each word's low 8 bits 4 apart.
fn spread_byte(words: Quad) -> Quad {
    var bits = words & Quad(0xFFu);
    bits = (bits | (bits << Quad(12u))) & Quad(0x000F000Fu);
    bits = (bits | (bits << Quad(6u))) & Quad(0x03030303u);
    return (bits | (bits << Quad(3u))) & Quad(0x11111111u);
}

fn load_strip(tile: Tile, strip: u32, row: u32) -> Strip {
    var block: Row;
    if is_inner(tile) {
        block = load_inner_row(tile, row);
    } else {
        block = load_row(tile, row);
    }
    var words: Strip;
    #unroll plane BIT_PLANES {
        #unroll quad QUADS {
            let bits = block[plane][quad] >> Quad(strip * STRIP_CELLS / WORDS);
            words[plane] |= select(spread_byte(bits) << Quad(quad), bits, QUADS == 1u);
        }
    }
    return words;
}

fn summarise_strip(strip: Strip) -> StripSummary {
    var summary: StripSummary;
    #unroll word 4 {
        var west: Word;
        var centre: Word;
        var east: Word;
        #unroll plane BIT_PLANES {
            west[plane] = strip[plane][(word + 3u) % 4u] << u32(word == 0u);
            centre[plane] = strip[plane][word];
            east[plane] = strip[plane][(word + 1u) % 4u] >> u32(word == 3u);
        }
        summary[word] = summarise(west, centre, east, word % 2u == 0u);
    }
    return summary;
}

fn combine_strips(a: StripSummary, b: StripSummary, c: StripSummary, d: StripSummary) -> Pair {
    var pair: Pair;
    #unroll word 4 {
        let next = combine(a[word], b[word], c[word], d[word]);
        #unroll plane BIT_PLANES {
            pair.upper[plane][word] = next.left[plane];
            pair.lower[plane][word] = next.right[plane];
        }
    }
    return pair;
}

// The bits of a strip that come before its own cell number `cell`.
fn before_cell(cell: u32) -> Quad {
    return (Quad(1u) << ((GHOSTS + cell + 3u - Quad(0u, 1u, 2u, 3u)) / 4u)) - 1u;
}

// Counts row `y` of a strip whose first own cell has the position `start`.
fn count_changes(now: Strip, later: Strip, start: u32, y: u32) {
    var occupied = Quad();
    var different = Quad();
    #unroll plane BIT_PLANES {
        occupied |= now[plane];
        different |= now[plane] ^ later[plane];
    }
    let changes = occupied & different;
    if all(changes == Quad()) {
        return;
    }
    let origin = params.band.origin;
    let end = min(start + STRIP_CELLS - origin, params.band.width);
    var x = max(start, origin) - origin;
    while x < end {
        let texel = min(vec2(x, y) >> vec2(params.window.level), grid_of(params.window) - 1u);
        let next = min(cells_of(params.window, texel).z, end);
        let count = count_bits(changes & before_cell(next + origin - start) & ~before_cell(x + origin - start));
        let index = index_of(params.window, texel);
        if count != 0u && index != OUTSIDE {
            atomicAdd(&changing[index], count);
        }
        x = next;
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let number = invocation_number(invocation);
    let runs = (params.rows + RUN_ROWS - 1u) / RUN_ROWS;
    if number >= params.columns * runs * STRIPS {
        return;
    }
    let strip = number % STRIPS;
    let at = nth_block(number / STRIPS, params.columns, runs);
    let tile = Tile(params.first_column + at.x);
    let start = tile.column * BLOCK_CELLS + strip * STRIP_CELLS;
    let top = params.top + at.y * RUN_ROWS;
    let rows = min(RUN_ROWS, params.top + params.rows - top);

    // A single band wraps onto itself, however few rows it has.
    var row = (row_of(params.band, top) + params.band.span * LOOK_AHEAD - LOOK_AHEAD) % params.band.span;
    var older: array<StripSummary, LOOK_AHEAD>;
    var newer: array<StripSummary, LOOK_AHEAD>;
    var waiting: array<Pair, LAG>;
    for (var fed = 0u; fed < rows + 2u * LOOK_AHEAD; fed += 2u) {
        let below = row_after(row);
        var pair = Pair(load_strip(tile, strip, row), load_strip(tile, strip, below));
        row = row_after(below);
        let now = waiting[0];
        for (var place = 1u; place < LAG; place++) {
            waiting[place - 1u] = waiting[place];
        }
        waiting[LAG - 1u] = pair;
        #unroll stage LOOK_AHEAD {
            let upper = summarise_strip(pair.upper);
            let lower = summarise_strip(pair.lower);
            pair = combine_strips(older[stage], newer[stage], upper, lower);
            older[stage] = upper;
            newer[stage] = lower;
        }
        // Until the pipeline has filled, this wraps round to a huge number.
        let y = fed - 2u * LOOK_AHEAD;
        if y < rows {
            count_changes(now.upper, pair.upper, start, top + y);
        }
        if y + 1u < rows {
            count_changes(now.lower, pair.lower, start, top + y + 1u);
        }
    }
}
