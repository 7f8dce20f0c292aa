// Copies a rectangle of a band out as lines of plain words, one for each invocation.

#include layout
#include dispatch
#include words

@group(0) @binding(0) var<uniform> job: Piece;
@group(0) @binding(1) var<storage, read> cells: array<Quad>;
@group(0) @binding(2) var<storage, read_write> words: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(place: Place) {
    let stride = (job.width + 31u) / 32u;
    let number = invocation_number(place);
    if number < stride * job.height * PLANES {
        let line = number / stride;
        let x = job.left + number % stride * 32u;
        words[number] = word_at(job.band, job.top + line / PLANES, line % PLANES, x, job.left + job.width);
    }
}
