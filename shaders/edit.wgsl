// Changes a rectangle of a band. Each invocation takes one block of one row. The including shader
// supplies `new_cells(word, y)`, which gives the 32 cells from `first_cell + 32 * word` on.

#include layout
#include dispatch

const REPLACE = 0u;
const ERASE = 2u;
const TOGGLE = 3u;

alias BitPlanes = array<u32, 8>;

struct Edit {
    rect: BandRect,
    // A soup's seed and then its threshold, each with the low half first.
    soup: vec4<u32>,
    // The x at which word 0 starts.
    first_cell: u32,
    blend: u32,
    states: u32,
    // The row of the whole torus at which this device's rows begin. A soup depends on it.
    first_row: u32,
}

@group(0) @binding(0) var<uniform> edit: Edit;
@group(0) @binding(1) var<storage, read_write> cells: array<Quad>;

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let rect = edit.rect;
    let band = rect.band;
    let right = rect.left + rect.width;
    let columns = column_of(band, right - 1u) - column_of(band, rect.left) + 1u;
    let number = invocation_number(invocation);
    if number >= columns * rect.height {
        return;
    }
    let block = nth_block(number, columns, rect.height);
    let column = column_of(band, rect.left) + block.x;
    let y = rect.top + block.y;
    let start = max(column * BLOCK_CELLS, rect.left + band.origin) - band.origin;
    let end = min((column + 1u) * BLOCK_CELLS - band.origin, right);

    var row: Row;
    var occupied: Block;
    for (var word = (start - edit.first_cell) / 32u; edit.first_cell + word * 32u < end; word++) {
        let bit_planes = new_cells(word, y);
        #unroll plane BIT_PLANES {
            #unroll quad QUADS {
                row[plane][quad] |= interleaved(bit_planes[plane], edit.first_cell + word * 32u + band.origin, column, quad);
                occupied[quad] |= row[plane][quad];
            }
        }
    }
    #unroll quad QUADS {
        let changes = bits_between(band, column, quad, rect.left, right) & select(occupied[quad], OWNED, edit.blend == REPLACE);
        var killed = select(Quad(), OWNED, edit.blend == ERASE);
        #unroll plane BIT_PLANES {
            killed |= select(Quad(), cells[quad_at(band, row_of(band, y), plane, column, quad)], edit.blend == TOGGLE);
        }
        #unroll plane BIT_PLANES {
            let at = quad_at(band, row_of(band, y), plane, column, quad);
            cells[at] = merge(changes, row[plane][quad] & ~killed, cells[at]);
        }
    }
}
