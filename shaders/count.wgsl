// Counts the cells of each state except 0 in a rectangle of a band. Each workgroup adds up its
// counts in workgroup memory, and then adds them to the totals.

#include layout
#include dispatch

const STATES = 1u << BIT_PLANES;

@group(0) @binding(0) var<uniform> params: BandRect;
@group(0) @binding(1) var<storage, read> cells: array<Quad>;
// Atomics have 32 bits, so each count is a low word and a high word.
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;

var<workgroup> partial: array<atomic<u32>, STATES>;

// Takes the first uncounted cell and counts all cells of its state, until none are left.
fn count_states(bit_planes: array<Quad, BIT_PLANES>, occupied: Quad) {
    var left = occupied;
    while any(left != Quad()) {
        let word = firstTrailingBit(dot(min(left, Quad(1u)), Quad(1u, 2u, 4u, 8u)));
        let bit = firstTrailingBit(left[word]);
        var state = 0u;
        var same = left;
        #unroll plane BIT_PLANES {
            let is_set = (bit_planes[plane][word] >> bit) & 1u;
            state |= is_set << plane;
            same &= bit_planes[plane] ^ Quad(is_set - 1u);
        }
        atomicAdd(&partial[state], count_bits(same));
        left &= ~same;
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let band = params.band;
    let first = workgroup_number(invocation.workgroup) * WORKGROUP * ITEMS_PER_LANE + invocation.lane;
    var ones = 0u;
    for (var number = first; number < min(first + WORKGROUP * ITEMS_PER_LANE, band.columns * params.height); number += WORKGROUP) {
        let block = nth_block(number, band.columns, params.height);
        #unroll quad QUADS {
            var bit_planes: array<Quad, BIT_PLANES>;
            var others = Quad();
            #unroll plane BIT_PLANES {
                bit_planes[plane] = cells[quad_at(band, row_of(band, params.top + block.y), plane, block.x, quad)];
                others |= select(bit_planes[plane], Quad(), plane == 0u);
            }
            let real = bits_between(band, block.x, quad, params.left, params.left + params.width);
            ones += count_bits(bit_planes[0] & ~others & real);
            if BIT_PLANES > 1u {
                count_states(bit_planes, others & real);
            }
        }
    }
    atomicAdd(&partial[1], ones);
    workgroupBarrier();
    for (var state = invocation.lane; state < STATES; state += WORKGROUP) {
        let count = atomicLoad(&partial[state]);
        if count != 0u && atomicAdd(&counts[2u * state], count) > ~count {
            atomicAdd(&counts[2u * state + 1u], 1u);
        }
    }
}
