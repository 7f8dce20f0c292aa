// Loads the rows of a tile with their ghost cells. The including shader supplies `params.band`,
// `fetch_quad`, and a `Tile` that has a `column`.

fn row_after(row: u32) -> u32 {
    // Before the end, the subtraction wraps round to a huge number.
    return min(row + 1u, row + 1u - params.band.span);
}

fn load_quad(row: u32, plane: u32, column: u32, quad: u32) -> Quad {
    return fetch_quad(quad_at(params.band, row, plane, column, quad));
}

// Whether a tile is in neither the first column nor the last.
fn is_inner(tile: Tile) -> bool {
    return tile.column > 0u && tile.column + 1u < params.band.columns;
}

// A row of an inner tile, with its ghosts.
fn load_inner_row(tile: Tile, row: u32) -> Row {
    var cells: Row;
    #unroll plane BIT_PLANES {
        #unroll quad QUADS {
            cells[plane][quad] = with_neighbours(
                load_quad(row, plane, tile.column - 1u, quad),
                load_quad(row, plane, tile.column, quad),
                load_quad(row, plane, tile.column + 1u, quad),
            );
        }
    }
    return cells;
}

// Loads a block with its cells rotated up by `distance` offsets.
fn load_rotated(row: u32, plane: u32, column: u32, distance: u32) -> Block {
    var quads: Block;
    #unroll quad QUADS {
        quads[quad] = load_quad(row, plane, column, source_quad(quad, distance));
    }
    return rotated_block(quads, distance);
}

// A row of any tile, with its ghosts. The blocks at the wrap need not be full, so each neighbour
// is moved until its cells adjoin the tile's own.
fn load_row(tile: Tile, row: u32) -> Row {
    const BLOCK_BITS = 32u * WORDS;
    let band = params.band;
    let columns = around(tile.column, band.columns);
    let start = offset_in_block(band, tile.column, 0u);
    let end = offset_in_block(band, tile.column, band.width);
    let before_start = Quad((1u << (start / WORDS)) - 1u);
    let west_distance = (start - offset_in_block(band, columns.x, band.width)) % BLOCK_BITS;
    let east_distance = (end - offset_in_block(band, columns.z, 0u)) % BLOCK_BITS;
    var cells: Row;
    #unroll plane BIT_PLANES {
        let west_block = load_rotated(row, plane, columns.x, west_distance);
        let east_block = load_rotated(row, plane, columns.z, east_distance);
        #unroll quad QUADS {
            let own = merge(bits_before(quad, end), load_quad(row, plane, tile.column, quad), east_block[quad]);
            cells[plane][quad] = merge(before_start, west_block[quad], own);
        }
    }
    return cells;
}
