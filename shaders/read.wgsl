// Copies a rectangle of a band out as lines of plain words, one for each invocation.

#include layout
#include dispatch
#include words

@group(0) @binding(0) var<uniform> params: BandRect;
@group(0) @binding(1) var<storage, read> cells: array<Quad>;
@group(0) @binding(2) var<storage, read_write> words: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let stride = (params.width + 31u) / 32u;
    let number = invocation_number(invocation);
    if number < stride * params.height * BIT_PLANES {
        let line = number / stride;
        let x = params.left + number % stride * 32u;
        words[number] = word_at(params.band, params.top + line / BIT_PLANES, line % BIT_PLANES, x, params.left + params.width);
    }
}
