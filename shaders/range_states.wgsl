// Writes the next states of one block of one row in each invocation. See slab.wgsl.

#include slab

@group(0) @binding(1) var<storage, read> cells: array<Quad>;
@group(0) @binding(2) var<storage, read_write> next: array<Quad>;
@group(0) @binding(3) var<storage, read> lives: array<u32>;
// Atomics have 32 bits, so each count is a low word and a high word.
@group(0) @binding(4) var<storage, read_write> totals: array<atomic<u32>>;

// The cells in states 1 and 2, and the births.
var<workgroup> counts: array<atomic<u32>, 3>;

alias BitPlanes = array<Quad, BIT_PLANES>;

fn in_state(bit_planes: BitPlanes, state: u32) -> Quad {
    var same = Quad(~0u);
    #unroll plane BIT_PLANES {
        same &= bit_planes[plane] ^ Quad(((state >> plane) & 1u) - 1u);
    }
    return same;
}

fn step_block(column: u32, y: u32) -> vec3<u32> {
    let band = slab.band;
    let start = max(column * BLOCK_CELLS, band.origin) - band.origin;
    let end = min((column + 1u) * BLOCK_CELLS - band.origin, band.width);
    var judged: Block;
    for (var word = start / 32u; word * 32u < end; word++) {
        let plain = lives[y * slab.words + word];
        #unroll quad QUADS {
            judged[quad] |= interleaved(plain, word * 32u + band.origin, column, quad);
        }
    }
    let row = row_of(band, slab.top + y);
    var counted = vec3(0u);
    #unroll quad QUADS {
        let real = bits_between(band, column, quad, 0u, band.width);
        var old: BitPlanes;
        #unroll plane BIT_PLANES {
            old[plane] = cells[quad_at(band, row, plane, column, quad)] & real;
        }
        let dead = in_state(old, 0u);
        let alive = judged[quad] & real & (dead | in_state(old, 1u));
        // All other cells that are not dead count up, and the last state wraps round.
        let stays = ~in_state(old, STATES - 1u);
        var carry = ~(alive | dead);
        #unroll plane BIT_PLANES {
            next[quad_at(band, row, plane, column, quad)] = ((old[plane] ^ carry) & stays) | select(Quad(), alive, plane == 0u);
            carry &= old[plane];
        }
        counted += vec3(count_bits(alive), count_bits(in_state(old, 1u) & ~alive), count_bits(alive & dead));
    }
    return counted;
}

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let number = invocation_number(invocation);
    var counted = vec3(0u);
    if number < slab.band.columns * slab.height {
        let block = nth_block(number, slab.band.columns, slab.height);
        counted = step_block(block.x, block.y);
    }
    #if COUNTS
    #unroll index 3 {
        atomicAdd(&counts[index], counted[index]);
    }
    workgroupBarrier();
    if invocation.lane < 3u {
        let count = atomicLoad(&counts[invocation.lane]);
        let total = slab.first_total + 2u * invocation.lane;
        if count != 0u && atomicAdd(&totals[total], count) > ~count {
            atomicAdd(&totals[total + 1u], 1u);
        }
    }
    #end
}
