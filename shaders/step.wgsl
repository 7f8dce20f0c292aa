// The common part of all kernels. It finds their tiles, and loads, stores, compares and counts
// rows.

#include layout
#include dispatch
#include tiles
#include access

// list_tiles.wgsl writes this. The last word of a dispatch's arguments is the length of the list.
struct List {
    dispatches: array<vec4<u32>, 2>,
    tiles: array<u32>,
}

@group(0) @binding(5) var<storage, read> list: List;
#if RESIDENT
// The torus fits one workgroup, which steps it in place, so its invocations read one another's
// stores. On Vulkan a barrier alone does not make plain stores visible: they may wait in a cache
// unless the buffer is marked coherent, which WGSL cannot ask for. Atomics are always coherent.
@group(0) @binding(6) var<storage, read_write> front: array<atomic<u32>>;

fn fetch_quad(at: u32) -> Quad {
    var words: Quad;
    #unroll word 4 {
        words[word] = atomicLoad(&front[4u * at + word]);
    }
    return words;
}

fn store_quad(at: u32, words: Quad) {
    #unroll word 4 {
        atomicStore(&front[4u * at + word], words[word]);
    }
}
#else
@group(0) @binding(6) var<storage, read> front: array<Stored>;
@group(0) @binding(7) var<storage, read_write> back: array<Stored>;

fn fetch_quad(at: u32) -> Quad { return from_stored(front[at]); }
fn store_quad(at: u32, words: Quad) { back[at] = to_stored(words); }
#end

fn tiles_to_step() -> u32 {
    return select(params.band.columns * params.strips, list.dispatches[params.args_index].w, params.skipping == SKIP_BY_LIST);
}

// The index of a workgroup's first tile among the tiles to step.
fn first_index(workgroup: vec3<u32>) -> u32 {
    return (workgroup_number(workgroup) * params.parts + params.part) * TILES_PER_WORKGROUP;
}

fn tile_to_step(index: u32) -> Tile {
    var number = index;
    if params.skipping == SKIP_BY_LIST {
        number = list.tiles[index];
    }
    return tile_numbered(number);
}

// The buffer's row that is `offset` rows below the row GHOSTS above the tile. A single band wraps
// onto itself, however few rows it has.
fn row_from(tile: Tile, offset: u32) -> u32 {
    return (params.band.halo + tile.top + offset + (params.band.span - 1u) * GHOSTS) % params.band.span;
}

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

// Stores the tile's row `y`, unless the tile has no such row.
fn store_row(tile: Tile, y: u32, cells: Row) {
    if y < tile.rows {
        #unroll plane BIT_PLANES {
            #unroll quad QUADS {
                let at = quad_at(params.band, params.band.halo + tile.top + y, plane, tile.column, quad);
                store_quad(at, cells[plane][quad]);
            }
        }
    }
}

// The bits of a quad that are cells of the tile.
fn real_cells(tile: Tile, quad: u32) -> Quad {
    return bits_between(params.band, tile.column, quad, 0u, params.band.width);
}

// Compares the tile's new row `y` with the old one, and gives its flag. A missing row is EMPTY.
fn flag_of_row(tile: Tile, y: u32, cells: Row) -> u32 {
    let row = params.band.halo + tile.top + select(0u, y, y < tile.rows);
    var occupied = Quad();
    var different = Quad();
    #unroll plane BIT_PLANES {
        #unroll quad QUADS {
            let real = real_cells(tile, quad);
            occupied |= cells[plane][quad] & real;
            different |= (cells[plane][quad] ^ load_quad(row, plane, tile.column, quad)) & real;
        }
    }
    let flag = select(select(EMPTY, SETTLED, any(occupied != Quad())), CHANGED, any(different != Quad()));
    return select(EMPTY, flag, y < tile.rows);
}

// Counts the cells of states 1 to KINDS in the tile's row `y`, or none if it has no such row. If
// the tile `is_full`, one mask serves for every word.
fn count_row(tile: Tile, y: u32, cells: Row, is_full: bool) -> vec4<u32> {
    var counts = vec4(0u);
    #unroll kind KINDS {
        #unroll quad QUADS {
            var same = select(real_cells(tile, quad), OWNED, is_full);
            #unroll plane BIT_PLANES {
                same &= select(~cells[plane][quad], cells[plane][quad], (((kind + 1u) >> plane) & 1u) == 1u);
            }
            counts[kind] += count_bits(same);
        }
    }
    return select(vec4(0u), counts, y < tile.rows);
}

// The cells of a row that are not dead.
fn occupied_cells(cells: Row) -> Block {
    var occupied: Block;
    #unroll plane BIT_PLANES {
        #unroll quad QUADS {
            occupied[quad] |= cells[plane][quad];
        }
    }
    return occupied;
}

// Counts the newly occupied cells in the tile's row `y`, or none if it has no such row.
fn count_births(tile: Tile, y: u32, was_occupied: Block, occupied: Block) -> u32 {
    var births = 0u;
    #unroll quad QUADS {
        births += count_bits(occupied[quad] & ~was_occupied[quad] & real_cells(tile, quad));
    }
    return select(0u, births, y < tile.rows);
}

// Adds one of a stepped tile's counts to the total, and keeps it for passes that skip the tile.
fn report_count(tile: Tile, slot: u32, count: u32) {
    add_to_total(slot, count);
    if params.skipping != SKIP_OFF {
        kept_counts[tile.id * SLOTS + slot] = count;
    }
}
