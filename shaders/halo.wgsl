// Copies the edge rows of a band's two neighbours into its halo, a block for each invocation.

#include layout
#include dispatch

struct Neighbours {
    band: Band,
    above: Band,
    below: Band,
}

@group(0) @binding(0) var<uniform> job: Neighbours;
@group(0) @binding(1) var<storage, read_write> cells: array<Block>;
@group(0) @binding(2) var<storage, read> above: array<Block>;
@group(0) @binding(3) var<storage, read> below: array<Block>;

@compute @workgroup_size(WORKGROUP)
fn main(place: Place) {
    let band = job.band;
    let column = invocation_number(place) % band.columns;
    let y = invocation_number(place) / band.columns;
    #unroll plane PLANES {
        if y < band.halo {
            cells[line_start(band, y, plane) + column] = above[line_start(band, job.above.rows + y, plane) + column];
        } else if y < 2u * band.halo {
            cells[line_start(band, band.rows + y, plane) + column] = below[line_start(band, y, plane) + column];
        }
    }
}
