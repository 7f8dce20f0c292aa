// Fills some of an ensemble's tori with soups, 32 cells for each invocation. A list entry has the
// two halves of a seed, and then the number of a torus.

#include ensemble
#include random

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let number = invocation_number(invocation);
    let index = number / (HEIGHT * COLUMNS);
    if index >= params.count {
        return;
    }
    let entry = list[params.first + index];
    let y = number / COLUMNS % HEIGHT;
    let column = number % COLUMNS;
    let bit_planes = vec4(soup_planes(vec4(entry.xy, params.threshold), params.colours, column, y), 0u);
    #unroll plane BIT_PLANES {
        tori[word_index(entry.z, y, plane, column)] = bit_planes[min(plane, 3u)] & real_cells(column);
    }
}
