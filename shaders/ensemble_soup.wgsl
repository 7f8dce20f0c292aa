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
    let bit_planes = soup_planes(vec4(entry.xy, params.threshold), params.states, column, y);
    #unroll plane BIT_PLANES {
        tori[word_index(entry.z, y, plane, column)] = bit_planes[plane] & real_cells(column);
    }
}
