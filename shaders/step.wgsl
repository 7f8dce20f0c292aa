// What the kernels share: finding their tiles, and loading, storing, comparing and counting rows.

#include layout
#include dispatch
#include tiles
#include access

// As plan.wgsl wrote it. The last word of a launch is the length of the list.
struct List {
    launches: array<vec4<u32>, 2>,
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

fn fetch_quad(at: u32) -> Quad { return fetched(front[at]); }
fn store_quad(at: u32, words: Quad) { back[at] = stowed(words); }
#end

fn tiles_to_step() -> u32 {
    return select(job.band.columns * job.strips, list.launches[job.turn].w, job.skipping == TAKES_LIST);
}

// The index among them of a workgroup's first.
fn first_index(workgroup: vec3<u32>) -> u32 {
    return (workgroup_number(workgroup) * job.parts + job.part) * TILES_PER_WORKGROUP;
}

fn tile_to_step(index: u32) -> Tile {
    var number = index;
    if job.skipping == TAKES_LIST {
        number = list.tiles[index];
    }
    return tile_numbered(number);
}

// The buffer's row that is `offset` rows below the row GHOSTS above the tile. A lone band wraps
// onto itself, however few rows it has.
fn row_from(tile: Tile, offset: u32) -> u32 {
    return (job.band.halo + tile.top + offset + (job.band.span - 1u) * GHOSTS) % job.band.span;
}

fn row_after(row: u32) -> u32 {
    // Before the end, the subtraction wraps round to a huge number.
    return min(row + 1u, row + 1u - job.band.span);
}

fn load_quad(row: u32, plane: u32, column: u32, quad: u32) -> Quad {
    return fetch_quad(quad_at(job.band, row, plane, column, quad));
}

// Whether a tile is in neither the first column nor the last.
fn is_inner(tile: Tile) -> bool {
    return tile.column > 0u && tile.column + 1u < job.band.columns;
}

// A row of an inner tile, with its ghosts.
fn load_inner_row(tile: Tile, row: u32) -> Row {
    var cells: Row;
    #unroll plane PLANES {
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

// A block with its cells moved up by `distance` places.
fn load_moved(row: u32, plane: u32, column: u32, distance: u32) -> Block {
    var quads: Block;
    #unroll quad QUADS {
        quads[quad] = load_quad(row, plane, column, quad_moving_to(quad, distance));
    }
    return moved(quads, distance);
}

// A row of any tile, with its ghosts. The blocks at the wrap need not be full, so each neighbour
// is moved until its cells adjoin the tile's own.
fn load_row(tile: Tile, row: u32) -> Row {
    const PLACES = 32u * WORDS;
    let band = job.band;
    let columns = around(tile.column, band.columns);
    let start = place_of(band, tile.column, 0u);
    let end = place_of(band, tile.column, band.width);
    let before_start = Quad((1u << (start / WORDS)) - 1u);
    let west_distance = (start - place_of(band, columns.x, band.width)) % PLACES;
    let east_distance = (end - place_of(band, columns.z, 0u)) % PLACES;
    var cells: Row;
    #unroll plane PLANES {
        let west_block = load_moved(row, plane, columns.x, west_distance);
        let east_block = load_moved(row, plane, columns.z, east_distance);
        #unroll quad QUADS {
            let own = merge(before(quad, end), load_quad(row, plane, tile.column, quad), east_block[quad]);
            cells[plane][quad] = merge(before_start, west_block[quad], own);
        }
    }
    return cells;
}

// Stores the tile's row `y`, unless the tile has no such row.
fn store_row(tile: Tile, y: u32, cells: Row) {
    if y < tile.rows {
        #unroll plane PLANES {
            #unroll quad QUADS {
                let at = quad_at(job.band, job.band.halo + tile.top + y, plane, tile.column, quad);
                store_quad(at, cells[plane][quad]);
            }
        }
    }
}

// The bits of a quad that are cells of the tile.
fn real_cells(tile: Tile, quad: u32) -> Quad {
    return between(job.band, tile.column, quad, 0u, job.band.width);
}

// The flag that the tile's new row `y` earns it; EMPTY if it has no such row.
fn flag_of_row(tile: Tile, y: u32, cells: Row) -> u32 {
    let row = job.band.halo + tile.top + select(0u, y, y < tile.rows);
    var occupied = Quad();
    var different = Quad();
    #unroll plane PLANES {
        #unroll quad QUADS {
            let real = real_cells(tile, quad);
            occupied |= cells[plane][quad] & real;
            different |= (cells[plane][quad] ^ load_quad(row, plane, tile.column, quad)) & real;
        }
    }
    let flag = select(select(EMPTY, SETTLED, any(occupied != Quad())), CHANGED, any(different != Quad()));
    return select(EMPTY, flag, y < tile.rows);
}

// The cells in states 1 to KINDS of the tile's row `y`; none if it has no such row. A caller that
// knows that the tile `is_full` saves the work of a different mask for each word.
fn count_row(tile: Tile, y: u32, cells: Row, is_full: bool) -> vec4<u32> {
    var counts = vec4(0u);
    #unroll kind KINDS {
        #unroll quad QUADS {
            var same = select(real_cells(tile, quad), OWNED, is_full);
            #unroll plane PLANES {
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
    #unroll plane PLANES {
        #unroll quad QUADS {
            occupied[quad] |= cells[plane][quad];
        }
    }
    return occupied;
}

// The cells of the tile's row `y` that are `occupied` and were not; none if it has no such row.
fn count_births(tile: Tile, y: u32, was_occupied: Block, occupied: Block) -> u32 {
    var births = 0u;
    #unroll quad QUADS {
        births += count_bits(occupied[quad] & ~was_occupied[quad] & real_cells(tile, quad));
    }
    return select(0u, births, y < tile.rows);
}

// Adds one of a stepped tile's counts to the total, and keeps it for the passes that it sleeps through.
fn report_count(tile: Tile, slot: u32, count: u32) {
    add_to_total(slot, count);
    if job.skipping != STEPS_ALL {
        kept_counts[tile.id * SLOTS + slot] = count;
    }
}
