// Steps up to GHOSTS generations. A stack of LAYERS invocations holds a whole tile in registers,
// ROWS rows each, and trades edge rows through workgroup memory once a generation.
//
// Wrong cells creep in from the top and bottom of the stack by a row a generation, so it holds
// GHOSTS more rows at each end than it stores.

#include step

// Tiles in a workgroup. Neighbouring lanes take neighbouring tiles, and so neighbouring memory.
const ACROSS = 8u;
const LANES = ACROSS * LAYERS;

var<workgroup> tops: array<Row, LANES>;
var<workgroup> bottoms: array<Row, LANES>;

// The built-ins are separate parameters because a barrier needs them to be provably uniform.
@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) workgroup: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let first = (workgroup_number(workgroup) * job.slices + job.slice) * ACROSS;
    let count = tiles_to_step();
    if first >= count {
        return;
    }
    // Lanes without a tile must still reach the barriers. They step one, and store nothing.
    let index = first + lane % ACROSS;
    var tile = tile_to_step(min(index, count - 1u));
    tile.rows *= u32(index < count);
    let offset = lane / ACROSS * ROWS;

    // The last entry is the top row of the layer below.
    var rows: array<Row, ROWS + 1u>;
    var row = row_from(tile, offset);
    #unroll y ROWS {
        rows[y] = load_row(tile, row);
        row = row_after(row);
    }
    for (var generation = 0u; generation < job.generations; generation++) {
        tops[lane] = rows[0];
        bottoms[lane] = rows[ROWS - 1u];
        workgroupBarrier();
        var older = summarise(bottoms[(lane - ACROSS) % LANES]);
        rows[ROWS] = tops[(lane + ACROSS) % LANES];
        workgroupBarrier();
        var newer = summarise(rows[0]);
        #unroll turn PAIRS {
            let upper = summarise(rows[2u * turn + 1u]);
            let lower = summarise(rows[2u * turn + 2u]);
            let pair = combine(older, newer, upper, lower);
            rows[2u * turn] = pair.upper;
            rows[2u * turn + 1u] = pair.lower;
            older = upper;
            newer = lower;
        }
    }
    #unroll y ROWS {
        store_row(tile, offset + y - GHOSTS, rows[y]);
    }
}
