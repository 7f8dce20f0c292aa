// The kernel for software adapters and for large circuits. It steps DEPTH generations. Each
// invocation walks down a tile of its own, so there are no barriers.
//
// Rows are loaded two at a time, and pass through a pipeline with one stage for each generation. A
// stage keeps the summaries of the last two rows that it saw, and combines them with those of the
// new pair, so its output is one row behind its input. The first 2 * DEPTH rows come out before the
// pipeline has filled, and are dropped.

#include step
#include pairs

@compute @workgroup_size(TILES_PER_WORKGROUP)
fn main(invocation: Invocation) {
    let index = first_index(invocation.workgroup) + invocation.lane;
    if index >= tiles_to_step() {
        return;
    }
    let tile = tile_to_step(index);
    if params.skipping == SKIP_PER_TILE && is_asleep(tile) {
        keep_flag(tile);
        #if COUNTS
        #unroll slot SLOTS {
            add_to_total(slot, kept_count(tile, slot));
        }
        #end
        return;
    }

    // Once the tile is known to have changed, its old cells are not read again.
    var flag = select(EMPTY, CHANGED, params.skipping == SKIP_OFF);
    var counts: array<vec4<u32>, GHOSTS>;
    #if COUNTS_BIRTHS
    var births: array<u32, GHOSTS>;
    // For each stage, the last row that went in.
    var last_occupied: array<Block, DEPTH>;
    #end
    var row = row_from(tile, GHOSTS - DEPTH);
    var older: array<Summary, DEPTH>;
    var newer: array<Summary, DEPTH>;
    for (var fed = 0u; fed < tile.rows + 2u * DEPTH; fed += 2u * PAIRS) {
        // With two pairs in the loop's body, registers can change roles instead of being copied.
        #unroll pair_index PAIRS {
            let below = row_after(row);
            var pair = Pair(load_row(tile, row), load_row(tile, below));
            row = row_after(below);
            // The tile's row that is the upper of the pair. Above the tile it wraps round.
            var y = fed + 2u * pair_index - DEPTH;
            #unroll stage DEPTH {
                #if BOUNDED
                if is_at_wall(tile) {
                    pair = Pair(within_walls(tile, y, pair.upper), within_walls(tile, y + 1u, pair.lower));
                }
                #end
                let upper = summarise(pair.upper);
                let lower = summarise(pair.lower);
                #if COUNTS_BIRTHS
                let fed_pair = pair;
                #end
                pair = combine(older[stage], newer[stage], upper, lower);
                older[stage] = upper;
                newer[stage] = lower;
                y -= 1u;
                #if COUNTS_BIRTHS
                births[stage] += count_births(tile, y, last_occupied[stage], occupied_cells(pair.upper));
                births[stage] += count_births(tile, y + 1u, occupied_cells(fed_pair.upper), occupied_cells(pair.lower));
                last_occupied[stage] = occupied_cells(fed_pair.lower);
                #end
                #if COUNTS
                counts[stage] += count_row(tile, y, pair.upper, false) + count_row(tile, y + 1u, pair.lower, false);
                #end
            }
            store_row(tile, y, pair.upper);
            store_row(tile, y + 1u, pair.lower);
            if flag != CHANGED && y + 1u <= tile.rows {
                flag = max(flag, max(flag_of_row(tile, y, pair.upper), flag_of_row(tile, y + 1u, pair.lower)));
            }
        }
    }

    if params.skipping != SKIP_OFF {
        atomicStore(&next_flags[tile.id], flag_word(flag));
    }
    #if COUNTS
    #unroll generation GHOSTS {
        #unroll kind KINDS {
            report_count(tile, generation * COUNTERS + kind, counts[generation][kind]);
        }
    }
    #end
    #if COUNTS_BIRTHS
    #unroll generation GHOSTS {
        report_count(tile, generation * COUNTERS + KINDS, births[generation]);
    }
    #end
}
