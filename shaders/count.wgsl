// Counts the cells in each state but 0, in a piece of a band. It visits the piece's whole rows.

#include layout
#include dispatch

const STATES = 1u << PLANES;

@group(0) @binding(0) var<uniform> job: Piece;
@group(0) @binding(1) var<storage, read> cells: array<Quad>;
// Atomics have 32 bits, so each count is a low word and a high word.
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;

var<workgroup> partial: array<atomic<u32>, STATES>;

// Counts the cells that share the state of the first one left, until none are left.
fn tally(planes: array<Quad, PLANES>, occupied: Quad) {
    var left = occupied;
    while any(left != Quad()) {
        let word = firstTrailingBit(dot(min(left, Quad(1u)), Quad(1u, 2u, 4u, 8u)));
        let bit = firstTrailingBit(left[word]);
        var state = 0u;
        var same = left;
        #unroll plane PLANES {
            let is_set = (planes[plane][word] >> bit) & 1u;
            state |= is_set << plane;
            same &= planes[plane] ^ Quad(is_set - 1u);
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
        let block = nth_block(number, band.columns, job.height);
        #unroll quad QUADS {
            var planes: array<Quad, PLANES>;
            var others = Quad();
            #unroll plane PLANES {
                planes[plane] = cells[quad_at(band, row_of(band, job.top + block.y), plane, block.x, quad)];
                others |= select(planes[plane], Quad(), plane == 0u);
            }
            let real = between(band, block.x, quad, job.left, job.left + job.width);
            ones += count_bits(planes[0] & ~others & real);
            if PLANES > 1u {
                tally(planes, others & real);
            }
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
