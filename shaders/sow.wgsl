// Fills tori of an ensemble with soups, 32 cells for each invocation. An entry of the list is a
// seed's halves, and then a torus.

#include ensemble
#include random

@compute @workgroup_size(WORKGROUP)
fn main(place: Place) {
    let number = invocation_number(place);
    let index = number / (HEIGHT * COLUMNS);
    if index >= job.count {
        return;
    }
    let entry = list[job.first + index];
    let y = number / COLUMNS % HEIGHT;
    let column = number % COLUMNS;
    let planes = vec4(soup_planes(vec4(entry.xy, job.threshold), job.colours, column, y), 0u);
    #unroll plane PLANES {
        tori[word_index(entry.z, y, plane, column)] = planes[min(plane, 3u)] & real_cells(column);
    }
}
