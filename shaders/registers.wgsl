// The common part of the wide and stack kernels, which keep a whole tile in registers.
//
// A tile is cut into LAYERS layers of ROWS rows, and each invocation (a *lane*) takes one layer. It
// loads its rows once, steps them for up to GHOSTS generations, and stores them once. The including
// shader supplies `next_rows(rows, lane)`, which steps one generation and has barriers.
//
// The top and bottom rows lack a neighbour, so wrong cells spread inwards from them by one row in
// each generation. The layers therefore load GHOSTS more rows at each end than they store.

#include step

const LANES = LAYERS * TILES_PER_WORKGROUP;

alias Rows = array<Row, ROWS>;

#if COUNTS
var<workgroup> counted: array<atomic<u32>, TILES_PER_WORKGROUP * SLOTS>;
#end

fn load_rows(tile: Tile, layer: u32) -> Rows {
    var rows: Rows;
    var row = row_from(tile, layer * ROWS);
    // With a single branch around all the loads, they can all be in flight at once.
    if is_inner(tile) {
        #unroll y ROWS {
            rows[y] = load_inner_row(tile, row);
            row = row_after(row);
        }
    } else {
        #unroll y ROWS {
            rows[y] = load_row(tile, row);
            row = row_after(row);
        }
    }
    return rows;
}

// Returns the highest flag of a layer's rows. In an active soup the first row has already changed,
// so the old cells of the other rows need not be read.
fn flag_of_rows(tile: Tile, top: u32, rows: Rows) -> u32 {
    var flag = flag_of_row(tile, top, rows[0]);
    let holds_stored_rows = top + ROWS - 1u < tile.rows + ROWS - 1u;
    if flag != CHANGED && holds_stored_rows {
        #unroll y ROWS {
            if y > 0u {
                flag = max(flag, flag_of_row(tile, top + y, rows[y]));
            }
        }
    }
    return flag;
}

// Steps a tile by up to GHOSTS generations, which come after `done` others of the same pass. A tile
// of no rows is stepped too, so that its lanes reach the barriers, but leaves no trace.
fn load_step_store(tile: Tile, lane: u32, done: u32, generations: u32) {
    let layer = lane / TILES_PER_WORKGROUP;
    // The layer's first row, counted from the tile's top. Above the tile it wraps to a huge number.
    let top = layer * ROWS - GHOSTS;
    #if COUNTS
    let slots = lane % TILES_PER_WORKGROUP * SLOTS;
    if layer < SLOTS {
        atomicStore(&counted[slots + layer], 0u);
    }
    #end

    var rows = load_rows(tile, layer);
    for (var generation = 0u; generation < generations; generation++) {
        #if BOUNDED
        if is_at_wall(tile) {
            #unroll y ROWS {
                rows[y] = within_walls(tile, top + y, rows[y]);
            }
        }
        #end
        #if COUNTS_BIRTHS
        let older = rows;
        #end
        rows = next_rows(rows, lane);
        #if COUNTS_BIRTHS
        var births = 0u;
        #unroll y ROWS {
            births += count_births(tile, top + y, occupied_cells(older[y]), occupied_cells(rows[y]));
        }
        atomicAdd(&counted[slots + generation * COUNTERS + KINDS], births);
        #end
        #if COUNTS
        var counts = vec4(0u);
        if is_inner(tile) {
            #unroll y ROWS {
                counts += count_row(tile, top + y, rows[y], true);
            }
        } else {
            #unroll y ROWS {
                counts += count_row(tile, top + y, rows[y], false);
            }
        }
        #unroll kind KINDS {
            atomicAdd(&counted[slots + generation * COUNTERS + kind], counts[kind]);
        }
        #end
    }

    #if RESIDENT
    // No store may overtake another layer's loads.
    storageBarrier();
    #end
    #unroll y ROWS {
        store_row(tile, top + y, rows[y]);
    }
    if params.skipping != SKIP_OFF && tile.rows > 0u {
        let flag = flag_of_rows(tile, top, rows);
        // Only the first layer flags an empty tile. Testing `layer` here would take a 129th
        // register in stack16, and halve the waves that fit on an AMD GPU.
        if flag != EMPTY || top + GHOSTS == 0u {
            atomicMax(&next_flags[tile.id], flag_word(flag));
        }
    }
    #if COUNTS
    workgroupBarrier();
    if layer < SLOTS && tile.rows > 0u {
        report_count(tile, done * COUNTERS + layer, atomicLoad(&counted[slots + layer]));
    }
    #end
}

fn step_tile(tile: Tile, lane: u32) {
    #if RESIDENT
    // If the torus is narrower than the ghosts, they last only as many generations as it is wide.
    let longest = min(GHOSTS, params.band.width);
    for (var done = 0u; done < params.generations; done += longest) {
        load_step_store(tile, lane, done, min(longest, params.generations - done));
        storageBarrier();
    }
    #else
    load_step_store(tile, lane, 0u, params.generations);
    #end
}

// Carries a sleeping tile's flag and counts over to this pass.
fn skip_tile(tile: Tile, layer: u32) {
    if layer == 0u {
        keep_flag(tile);
    }
    if COUNTS && layer < SLOTS {
        add_to_total(layer, kept_count(tile, layer));
    }
}
