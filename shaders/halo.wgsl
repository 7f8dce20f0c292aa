// Copies the edge rows of a band's two neighbours into its halo, a block for each invocation.

#include layout
#include dispatch

struct Neighbours {
    band: Band,
    above: Band,
    below: Band,
}

@group(0) @binding(0) var<uniform> params: Neighbours;
@group(0) @binding(1) var<storage, read_write> cells: array<Quad>;
@group(0) @binding(2) var<storage, read> above: array<Quad>;
@group(0) @binding(3) var<storage, read> below: array<Quad>;

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let band = params.band;
    let number = invocation_number(invocation);
    if number >= band.columns * 2u * band.halo {
        return;
    }
    let block = nth_block(number, band.columns, 2u * band.halo);
    let column = block.x;
    let y = block.y;
    #unroll plane BIT_PLANES {
        #unroll quad QUADS {
            if y < band.halo {
                cells[quad_at(band, y, plane, column, quad)] = above[quad_at(params.above, params.above.rows + y, plane, column, quad)];
            } else {
                cells[quad_at(band, band.rows + y, plane, column, quad)] = below[quad_at(params.below, y, plane, column, quad)];
            }
        }
    }
}
