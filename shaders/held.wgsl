// What the kernels share in which LAYERS invocations hold a whole tile in registers, ROWS rows each.
// The shader that includes this supplies `next_rows(rows, lane)`: one generation, with barriers.
//
// Wrong cells creep in from the top and bottom by a row a generation, so the layers hold GHOSTS
// more rows at each end than they store.

#include step

const LANES = LAYERS * TILES_PER_WORKGROUP;

alias Rows = array<Row, ROWS>;

#if COUNTS
var<workgroup> counted: array<atomic<u32>, TILES_PER_WORKGROUP * SLOTS>;
#end

fn load_rows(tile: Tile, layer: u32) -> Rows {
    var rows: Rows;
    var row = row_from(tile, layer * ROWS);
    // One branch round all the loads lets them all be under way at once.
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

// In a lively soup the first row already differs, so the old cells of the others are not read.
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
fn step_round(tile: Tile, lane: u32, done: u32, generations: u32) {
    let layer = lane / TILES_PER_WORKGROUP;
    // The tile's row that is this layer's first. Above the tile it wraps round to a huge number.
    let top = layer * ROWS - GHOSTS;
    #if COUNTS
    let slots = lane % TILES_PER_WORKGROUP * SLOTS;
    if layer < SLOTS {
        atomicStore(&counted[slots + layer], 0u);
    }
    #end

    var rows = load_rows(tile, layer);
    for (var generation = 0u; generation < generations; generation++) {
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
    if job.skipping != STEPS_ALL && tile.rows > 0u {
        let flag = flag_of_rows(tile, top, rows);
        // The first layer speaks for an empty tile. Keeping `layer` for this would take a 129th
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
    // Ghosts from a torus narrower than they are last only as many generations as it is wide.
    let longest = min(GHOSTS, job.band.width);
    for (var done = 0u; done < job.generations; done += longest) {
        step_round(tile, lane, done, min(longest, job.generations - done));
        storageBarrier();
    }
    #else
    step_round(tile, lane, 0u, job.generations);
    #end
}

// All that a layer does for a tile that sleeps.
fn pass_over(tile: Tile, layer: u32) {
    if layer == 0u {
        keep_flag(tile);
    }
    if COUNTS && layer < SLOTS {
        add_to_total(layer, kept_count(tile, layer));
    }
}
