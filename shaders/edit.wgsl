// Changes a rectangle of a band, one block of one row for each invocation. The shader that
// includes this supplies `new_cells(word, y)`: the planes of 32 cells, from `origin + 32 * word`.

#include layout
#include dispatch

const REPLACE = 0u;
const ERASE = 2u;

alias Planes = array<u32, 8>;

struct Edit {
    band: Band,
    // The rectangle, in the torus's columns and rows.
    left: u32,
    top: u32,
    width: u32,
    height: u32,
    // For a soup: the seed, then the threshold, each with its low half first.
    soup: vec4<u32>,
    origin: u32,
    blend: u32,
    colours: u32,
}

@group(0) @binding(0) var<uniform> edit: Edit;
@group(0) @binding(1) var<storage, read_write> cells: array<Block>;

@compute @workgroup_size(WORKGROUP)
fn main(place: Place) {
    let right = edit.left + edit.width;
    let columns = column_of(right - 1u) - column_of(edit.left) + 1u;
    let number = invocation_number(place);
    if number >= columns * edit.height {
        return;
    }
    let column = column_of(edit.left) + number % columns;
    let y = edit.top + number / columns;
    let start = max(column * BLOCK_CELLS, edit.left + GHOSTS) - GHOSTS;
    let end = min((column + 1u) * BLOCK_CELLS - GHOSTS, right);

    var row: Row;
    var occupied = Block();
    for (var word = (start - edit.origin) / 32u; edit.origin + word * 32u < end; word++) {
        let planes = new_cells(word, y);
        #unroll plane PLANES {
            row[plane] |= dealt(planes[plane], edit.origin + word * 32u + GHOSTS, column);
            occupied |= row[plane];
        }
    }
    let changes = between(column, edit.left, right) & select(occupied, OWNED, edit.blend == REPLACE);
    #unroll plane PLANES {
        let at = line_start(edit.band, edit.band.halo + y - edit.band.top, plane) + column;
        cells[at] = merge(changes, select(row[plane], Block(), edit.blend == ERASE), cells[at]);
    }
}
