// Counts the cells whose states differ between the same band of two tori.

#include layout
#include dispatch

@group(0) @binding(0) var<uniform> band: Band;
@group(0) @binding(1) var<storage, read> one: array<Quad>;
@group(0) @binding(2) var<storage, read> other: array<Quad>;
// Atomics have 32 bits, so the count is a low word and a high word.
@group(0) @binding(3) var<storage, read_write> total: array<atomic<u32>>;

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let first = workgroup_number(invocation.workgroup) * WORKGROUP * ITEMS_PER_LANE + invocation.lane;
    var count = 0u;
    for (var number = first; number < min(first + WORKGROUP * ITEMS_PER_LANE, band.columns * band.rows); number += WORKGROUP) {
        let block = nth_block(number, band.columns, band.rows);
        #unroll quad QUADS {
            var differs = Quad();
            #unroll plane BIT_PLANES {
                let at = quad_at(band, band.halo + block.y, plane, block.x, quad);
                differs |= one[at] ^ other[at];
            }
            count += count_bits(differs & bits_between(band, block.x, quad, 0u, band.width));
        }
    }
    if count != 0u && atomicAdd(&total[0], count) > ~count {
        atomicAdd(&total[1], 1u);
    }
}
