// Leaves to chance a generation that a kernel has just made, one block of one row in each invocation, and then
// counts it. The draws are those of docs/hashes.md, exactly as in `life/chance.rs`.

#include layout
#include dispatch
#include random

struct Draws {
    band: Band,
    // The key and then the threshold of the cells that stay, and of those that are flipped.
    stays: vec4<u32>,
    flips: vec4<u32>,
    // The word and the row of the whole world at which this torus begins.
    first_word: u32,
    first_row: u32,
    // The first of the totals that this generation's counts are added to.
    first_total: u32,
}

@group(0) @binding(0) var<uniform> draws: Draws;
@group(0) @binding(1) var<storage, read> before: array<Quad>;
@group(0) @binding(2) var<storage, read_write> cells: array<Quad>;
// For each draw, the odds that none of 1 to 32 cells is picked, with the low half first.
@group(0) @binding(3) var<storage, read> odds_of_none: array<vec2<u32>>;
// Atomics have 32 bits, so each count is a low word and a high word.
@group(0) @binding(4) var<storage, read_write> totals: array<atomic<u32>>;

// The cells of each kind, and the births.
var<workgroup> counts: array<atomic<u32>, KINDS + 1u>;

fn is_below(number: vec2<u32>, odds: vec2<u32>) -> bool {
    return number.y < odds.y || (number.y == odds.y && number.x < odds.x);
}

fn picked_cells(draw: vec4<u32>, first_odds: u32, word: u32, y: u32) -> u32 {
    if draw.w != 0u || draw.z >= (1u << 25u) {
        return alive_cells(draw, word, y);
    }
    var picked = 0u;
    for (var cell = 0u; cell < 32u && draw.z != 0u; cell++) {
        let number = threefry(draw.xy, vec2(word * 32u + cell, y));
        if is_below(number, odds_of_none[first_odds + 31u - cell]) {
            break;
        }
        for (var skipped = 0u; skipped < 31u && is_below(number, odds_of_none[first_odds + skipped]); skipped++) {
            cell++;
        }
        picked |= 1u << cell;
    }
    return picked;
}

fn change_block(column: u32, y: u32) {
    let band = draws.band;
    let row = row_of(band, y);
    var differs = Quad();
    #unroll quad QUADS {
        #unroll plane BIT_PLANES {
            let at = quad_at(band, row, plane, column, quad);
            differs |= (before[at] ^ cells[at]) & OWNED;
        }
    }
    var stays: Block;
    var flips: Block;
    let start = max(column * BLOCK_CELLS, band.origin) - band.origin;
    let end = min((column + 1u) * BLOCK_CELLS - band.origin, band.width);
    for (var word = start / 32u; word * 32u < end; word++) {
        var staying = 0u;
        if any(differs != Quad()) {
            staying = picked_cells(draws.stays, 0u, draws.first_word + word, draws.first_row + y);
        }
        let flipped = picked_cells(draws.flips, 32u, draws.first_word + word, draws.first_row + y);
        #unroll quad QUADS {
            stays[quad] |= interleaved(staying, word * 32u + band.origin, column, quad);
            flips[quad] |= interleaved(flipped, word * 32u + band.origin, column, quad);
        }
    }
    #unroll quad QUADS {
        let real = bits_between(band, column, quad, 0u, band.width);
        var was_occupied = Quad();
        var is_occupied = Quad();
        var of_kind: array<Quad, KINDS>;
        #unroll kind KINDS {
            of_kind[kind] = real;
        }
        #unroll plane BIT_PLANES {
            let at = quad_at(band, row, plane, column, quad);
            let now = (merge(stays[quad], before[at], cells[at]) ^ flips[quad]) & real;
            cells[at] = now;
            was_occupied |= before[at];
            is_occupied |= now;
            #unroll kind KINDS {
                of_kind[kind] &= select(~now, now, (((kind + 1u) >> plane) & 1u) == 1u);
            }
        }
        #if MIXED_KIND
        of_kind[1] = is_occupied & ~of_kind[0];
        #end
        #if COUNTS
        #unroll kind KINDS {
            atomicAdd(&counts[kind], count_bits(of_kind[kind]));
        }
        atomicAdd(&counts[KINDS], count_bits(is_occupied & ~was_occupied));
        #end
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let band = draws.band;
    let number = invocation_number(invocation);
    if number < band.columns * band.rows {
        let block = nth_block(number, band.columns, band.rows);
        change_block(block.x, band.top + block.y);
    }
    #if COUNTS
    workgroupBarrier();
    if invocation.lane <= KINDS {
        let count = atomicLoad(&counts[invocation.lane]);
        let total = draws.first_total + 2u * invocation.lane;
        if count != 0u && atomicAdd(&totals[total], count) > ~count {
            atomicAdd(&totals[total + 1u], 1u);
        }
    }
    #end
}
