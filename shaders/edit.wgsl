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
}

@group(0) @binding(0) var<uniform> edit: Edit;
@group(0) @binding(1) var<storage, read_write> cells: array<Block>;

@compute @workgroup_size(WORKGROUP)
fn main(place: Place) {
    let right = edit.piece.left + edit.piece.width;
    let columns = column_of(right - 1u) - column_of(edit.piece.left) + 1u;
    let number = invocation_number(place);
    if number >= columns * edit.piece.height {
        return;
    }
    let column = column_of(edit.piece.left) + number % columns;
    let y = edit.piece.top + number / columns;
    let start = max(column * BLOCK_CELLS, edit.piece.left + GHOSTS) - GHOSTS;
    let end = min((column + 1u) * BLOCK_CELLS - GHOSTS, right);

    var row: Row;
    var occupied = Block();
    for (var word = (start - edit.first_cell) / 32u; edit.first_cell + word * 32u < end; word++) {
        let planes = new_cells(word, y);
        #unroll plane PLANES {
            row[plane] |= dealt(planes[plane], edit.first_cell + word * 32u + GHOSTS, column);
            occupied |= row[plane];
        }
    }
    let changes = between(column, edit.piece.left, right) & select(occupied, OWNED, edit.blend == REPLACE);
    #unroll plane PLANES {
        let at = line_start(edit.piece.band, edit.piece.band.halo + y - edit.piece.band.top, plane) + column;
        cells[at] = merge(changes, select(row[plane], Block(), edit.blend == ERASE), cells[at]);
    }
}
