// Steps DEPTH generations. Each invocation walks down its own tile, and shares nothing.
//
// Rows go in two at a time and fall through a pipeline with a stage for each generation. A stage
// keeps the summaries of the last two rows that it saw, so its output lags its input by one row.
// The first 2 * DEPTH rows to come out are from before the pipeline filled, and are dropped.

#include step

@compute @workgroup_size(LANES)
fn main(place: Place) {
    let index = (workgroup_number(place.workgroup) * job.slices + job.slice) * LANES + place.lane;
    if index >= tiles_to_step() {
        return;
    }
    let tile = tile_to_step(index);
    var row = row_from(tile, GHOSTS - DEPTH);
    var older: array<Summary, DEPTH>;
    var newer: array<Summary, DEPTH>;
    for (var fed = 0u; fed < tile.rows + 2u * DEPTH; fed += 2u * PAIRS) {
        // With two pairs in the loop's body, registers can change roles instead of being copied.
        #unroll turn PAIRS {
            let below = row_after(row);
            var pair = Pair(load_row(tile, row), load_row(tile, below));
            row = row_after(below);
            #unroll stage DEPTH {
                let upper = summarise(pair.upper);
                let lower = summarise(pair.lower);
                pair = combine(older[stage], newer[stage], upper, lower);
                older[stage] = upper;
                newer[stage] = lower;
            }
            let y = fed + 2u * turn - 2u * DEPTH;
            store_row(tile, y, pair.upper);
            store_row(tile, y + 1u, pair.lower);
        }
    }
}
