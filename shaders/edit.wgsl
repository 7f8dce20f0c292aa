// Changes a rectangle of a band, one block of one row for each invocation. The shader that
// includes this supplies `new_cells(word, y)`: the planes of 32 cells, from `first_cell + 32 * word`.

#include layout
#include dispatch

const REPLACE = 0u;
const ERASE = 2u;

alias Planes = array<u32, 8>;

struct Edit {
    piece: Piece,
    // For a soup: the seed, then the threshold, each with its low half first.
    soup: vec4<u32>,
    // The x at which word 0 starts.
    first_cell: u32,
    blend: u32,
    colours: u32,
    // Where these rows begin on the torus that the soup is for.
    first_row: u32,
}

@group(0) @binding(0) var<uniform> edit: Edit;
@group(0) @binding(1) var<storage, read_write> cells: array<Quad>;

@compute @workgroup_size(WORKGROUP)
fn main(place: Place) {
    let piece = edit.piece;
    let band = piece.band;
    let right = piece.left + piece.width;
    let columns = column_of(band, right - 1u) - column_of(band, piece.left) + 1u;
    let number = invocation_number(place);
    if number >= columns * piece.height {
        return;
    }
    let block = nth_block(number, columns, piece.height);
    let column = column_of(band, piece.left) + block.x;
    let y = piece.top + block.y;
    let start = max(column * BLOCK_CELLS, piece.left + band.origin) - band.origin;
    let end = min((column + 1u) * BLOCK_CELLS - band.origin, right);

    var row: Row;
    var occupied: Block;
    for (var word = (start - edit.first_cell) / 32u; edit.first_cell + word * 32u < end; word++) {
        let planes = new_cells(word, y);
        #unroll plane PLANES {
            #unroll quad QUADS {
                row[plane][quad] |= dealt(planes[plane], edit.first_cell + word * 32u + band.origin, column, quad);
                occupied[quad] |= row[plane][quad];
            }
        }
    }
    #unroll quad QUADS {
        let changes = between(band, column, quad, piece.left, right) & select(occupied[quad], OWNED, edit.blend == REPLACE);
        #unroll plane PLANES {
            let at = quad_at(band, row_of(band, y), plane, column, quad);
            cells[at] = merge(changes, select(row[plane][quad], Quad(), edit.blend == ERASE), cells[at]);
        }
    }
}
