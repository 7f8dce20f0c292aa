// Refills the ghosts at both ends of each line with the cells across the wrap.

#include layout
#include dispatch

// Not a uniform: Mesa 22's lavapipe compiles a shader again for every dispatch if it branches
// much on uniforms, and that took a fifth of each pass.
@group(0) @binding(0) var<storage, read> band: Band;
@group(0) @binding(1) var<storage, read_write> cells: array<Block>;

fn crosses_blocks(position: u32) -> bool {
    return position % BLOCK_CELLS > BLOCK_CELLS - GHOSTS;
}

fn load_eight(line: u32, position: u32) -> u32 {
    let at = line + position / BLOCK_CELLS;
    var next = Block();
    if crosses_blocks(position) {
        next = cells[at + 1u];
    }
    return plain_cells(cells[at], next, position) & 0xFFu;
}

fn store_part(line: u32, column: u32, position: u32, eight: u32) {
    cells[line + column] = merge(dealt(0xFFu, position, column), dealt(eight, position, column), cells[line + column]);
}

@compute @workgroup_size(WORKGROUP)
fn main(place: Place) {
    let number = invocation_number(place);
    if number >= band.rows * PLANES {
        return;
    }
    let line = line_start(band, band.halo, number);
    var first = load_eight(line, GHOSTS);
    var last = load_eight(line, band.width);
    if band.width < GHOSTS {
        // The ghosts go round the torus more than once.
        var repeated = first & ((1u << band.width) - 1u);
        #unroll doubling 4 {
            repeated |= repeated << min(band.width << doubling, 16u);
        }
        first = repeated;
        last = repeated >> (band.width - GHOSTS % band.width);
    }
    store_part(line, 0u, 0u, last);
    let end = band.width + GHOSTS;
    store_part(line, end / BLOCK_CELLS, end, first);
    if crosses_blocks(end) {
        store_part(line, end / BLOCK_CELLS + 1u, end, first);
    }
}
