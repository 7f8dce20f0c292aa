// Adds a band's hashed words to the checksum: the twin of src/life/checksum.rs.

#include layout
#include dispatch
#include threefry
#include words

// Its `top` is the band's row on the whole torus, of which this device may have only a share.
@group(0) @binding(0) var<uniform> job: Piece;
@group(0) @binding(1) var<storage, read> cells: array<Quad>;
@group(0) @binding(2) var<storage, read_write> sums: array<atomic<u32>, 2>;

@compute @workgroup_size(WORKGROUP)
fn main(place: Place) {
    let band = job.band;
    let stride = (band.width + 31u) / 32u;
    let first = workgroup_number(place.workgroup) * WORKGROUP * SHARE + place.lane;
    var sum = vec2(0u);
    for (var number = first; number < min(first + WORKGROUP * SHARE, stride * band.rows * PLANES); number += WORKGROUP) {
        let line = number / stride;
        let y = band.top + line / PLANES;
        let word = word_at(band, y, line % PLANES, number % stride * 32u, band.width);
        if word != 0u {
            sum += threefry(vec2(number % stride, job.top + line / PLANES), vec2(word, line % PLANES));
        }
    }
    if any(sum != vec2(0u)) {
        atomicAdd(&sums[0], sum.x);
        atomicAdd(&sums[1], sum.y);
    }
}
