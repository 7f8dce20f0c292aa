// The kernel for blocks of 4 words on a GPU. A workgroup holds several tiles, and neighbouring lanes
// take neighbouring tiles, and so neighbouring memory. The layers of a tile trade their edge rows
// through workgroup memory once a generation.

#include held
#include pairs

var<workgroup> tops: array<Row, LANES>;
var<workgroup> bottoms: array<Row, LANES>;
// Whether each tile is to be stepped.
var<workgroup> wanted: array<u32, TILES_PER_WORKGROUP>;

fn next_rows(rows: Rows, lane: u32) -> Rows {
    // The last entry is the top row of the layer below.
    var all_rows: array<Row, ROWS + 1u>;
    #unroll y ROWS {
        all_rows[y] = rows[y];
    }
    tops[lane] = rows[0];
    bottoms[lane] = rows[ROWS - 1u];
    workgroupBarrier();
    var older = summarise(bottoms[(lane - TILES_PER_WORKGROUP) % LANES]);
    all_rows[ROWS] = tops[(lane + TILES_PER_WORKGROUP) % LANES];
    workgroupBarrier();

    var next: Rows;
    var newer = summarise(rows[0]);
    #unroll turn PAIRS {
        let upper = summarise(all_rows[2u * turn + 1u]);
        let lower = summarise(all_rows[2u * turn + 2u]);
        let pair = combine(older, newer, upper, lower);
        next[2u * turn] = pair.upper;
        next[2u * turn + 1u] = pair.lower;
        older = upper;
        newer = lower;
    }
    return next;
}

// The built-ins are separate parameters because a barrier needs them to be provably uniform.
@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let count = tiles_to_step();
    if first_index(workgroup) >= count {
        return;
    }
    let index = first_index(workgroup) + lane % TILES_PER_WORKGROUP;
    var tile = tile_to_step(min(index, count - 1u));
    if index >= count {
        tile.rows = 0u;
    }
    if job.skipping == ASKS_EACH {
        if tile.rows > 0u && is_asleep(tile) {
            pass_over(tile, lane / TILES_PER_WORKGROUP);
            tile.rows = 0u;
        }
        if lane < TILES_PER_WORKGROUP {
            wanted[lane] = tile.rows;
        }
        let all_wanted = workgroupUniformLoad(&wanted);
        var any_wanted = 0u;
        #unroll other TILES_PER_WORKGROUP {
            any_wanted |= all_wanted[other];
        }
        if any_wanted == 0u {
            return;
        }
    }
    step_tile(tile, lane);
}
