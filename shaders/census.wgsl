// Counts the cells in each state but 0, in some whole rows of a band.

#include layout
#include dispatch

const STATES = 1u << PLANES;

@group(0) @binding(0) var<uniform> job: Piece;
@group(0) @binding(1) var<storage, read> cells: array<Block>;
// Atomics have 32 bits, so each count is a low word and a high word.
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;

var<workgroup> partial: array<atomic<u32>, STATES>;

// Counts the cells that share the state of the first one left, until none are left.
fn tally(row: Row, occupied: Block) {
    var left = occupied;
    while any(left != Block()) {
        let word = firstTrailingBit(dot(min(left, Block(1u)), Block(1u, 2u, 4u, 8u)));
        let bit = firstTrailingBit(left[word]);
        var state = 0u;
        var same = left;
        #unroll plane PLANES {
            let is_set = (row[plane][word] >> bit) & 1u;
            state |= is_set << plane;
            same &= row[plane] ^ Block(is_set - 1u);
        }
        atomicAdd(&partial[state], count_bits(same));
        left &= ~same;
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(place: Place) {
    let band = job.band;
    let first = workgroup_number(place.workgroup) * WORKGROUP * SHARE + place.lane;
    var ones = 0u;
    for (var number = first; number < min(first + WORKGROUP * SHARE, band.columns * job.height); number += WORKGROUP) {
        let column = number % band.columns;
        var row: Row;
        var others = Block();
        #unroll plane PLANES {
            row[plane] = cells[line_start(band, band.halo + job.top - band.top + number / band.columns, plane) + column];
            others |= select(row[plane], Block(), plane == 0u);
        }
        let real = between(column, 0u, band.width);
        ones += count_bits(row[0] & ~others & real);
        if PLANES > 1u {
            tally(row, others & real);
        }
    }
    atomicAdd(&partial[1], ones);
    workgroupBarrier();
    for (var state = place.lane; state < STATES; state += WORKGROUP) {
        let count = atomicLoad(&partial[state]);
        if count != 0u && atomicAdd(&counts[2u * state], count) > ~count {
            atomicAdd(&counts[2u * state + 1u], 1u);
        }
    }
}
