// The common part of all kernels. It finds their tiles, and loads, stores, compares and counts
// rows.

#include layout
#include dispatch
#include tiles
#include access
#include load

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

// Whether a dead edge may lie within a tile's ghosts. The cells beyond it are loaded as on a torus, and
// must be killed before each generation.
fn is_at_wall(tile: Tile) -> bool {
    let top = params.band.top + tile.top;
    return BOUNDED && (!is_inner(tile) || top < GHOSTS || top + tile.rows + GHOSTS > params.height);
}

// The tile's row `y` without the cells that are beyond the dead edges. Above the tile, `y` wraps round.
fn within_walls(tile: Tile, y: u32, cells: Row) -> Row {
    let band = params.band;
    var kept: Row;
    #unroll quad QUADS {
        let from_left = select(~Quad(), ~bits_before(quad, offset_in_block(band, 0u, 0u)), tile.column == 0u);
        let to_right = select(~Quad(), bits_before(quad, offset_in_block(band, tile.column, band.width)), tile.column + 1u == band.columns);
        let inside = select(Quad(), from_left & to_right, band.top + tile.top + y < params.height);
        #unroll plane BIT_PLANES {
            kept[plane][quad] = cells[plane][quad] & inside;
        }
    }
    return kept;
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
// the tile `is_full`, one mask serves for every word. With a MIXED_KIND, state 2 stands for all from 2 on.
fn count_row(tile: Tile, y: u32, cells: Row, is_full: bool) -> vec4<u32> {
    var counts = vec4(0u);
    #unroll kind KINDS {
        #unroll quad QUADS {
            let real = select(real_cells(tile, quad), OWNED, is_full);
            var same = real;
            var higher = Quad();
            #unroll plane BIT_PLANES {
                same &= select(~cells[plane][quad], cells[plane][quad], (((kind + 1u) >> plane) & 1u) == 1u);
                higher |= select(cells[plane][quad], Quad(), plane == 0u);
            }
            counts[kind] += count_bits(select(same, higher & real, MIXED_KIND && kind == 1u));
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
