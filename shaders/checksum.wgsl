// Hashes a band's words and adds them to the checksum, exactly as `life/checksum.rs` does.

#include layout
#include dispatch
#include threefry
#include words

// `top` is the band's row on the whole torus, of which this device may hold only a part.
@group(0) @binding(0) var<uniform> params: BandRect;
@group(0) @binding(1) var<storage, read> cells: array<Quad>;
@group(0) @binding(2) var<storage, read_write> sums: array<atomic<u32>, 2>;

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let band = params.band;
    let stride = (band.width + 31u) / 32u;
    let first = workgroup_number(invocation.workgroup) * WORKGROUP * ITEMS_PER_LANE + invocation.lane;
    var sum = vec2(0u);
    for (var number = first; number < min(first + WORKGROUP * ITEMS_PER_LANE, stride * band.rows * BIT_PLANES); number += WORKGROUP) {
        let line = number / stride;
        let y = band.top + line / BIT_PLANES;
        let word = word_at(band, y, line % BIT_PLANES, number % stride * 32u, band.width);
        if word != 0u {
            sum += threefry(vec2(number % stride, params.top + line / BIT_PLANES), vec2(word, line % BIT_PLANES));
        }
    }
    if any(sum != vec2(0u)) {
        atomicAdd(&sums[0], sum.x);
        atomicAdd(&sums[1], sum.y);
    }
}
