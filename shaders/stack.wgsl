// The GPU kernel for blocks of 4 words. See registers.wgsl for how it loads and stores a tile.
//
// In each generation, a lane passes its top and bottom rows to the layers above and below through
// workgroup memory. It then summarises each row once, and combines every four summaries into two
// new rows. A workgroup has several tiles, and neighbouring lanes take neighbouring tiles, so that
// they read neighbouring memory.

#include registers
#include pairs

var<workgroup> tops: array<Row, LANES>;
var<workgroup> bottoms: array<Row, LANES>;
// This is nonzero for each tile that must be stepped.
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
    #unroll pair_index PAIRS {
        let upper = summarise(all_rows[2u * pair_index + 1u]);
        let lower = summarise(all_rows[2u * pair_index + 2u]);
        let pair = combine(older, newer, upper, lower);
        next[2u * pair_index] = pair.upper;
        next[2u * pair_index + 1u] = pair.lower;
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
    if params.skipping == SKIP_PER_TILE {
        if tile.rows > 0u && is_asleep(tile) {
            skip_tile(tile, lane / TILES_PER_WORKGROUP);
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
