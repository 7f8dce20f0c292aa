// Flags each tile that a pass stepped as empty, settled or changed. In a lively soup the first
// row already differs, so this costs next to nothing.

#include layout
#include dispatch
#include tiles

struct List {
    counts: array<u32, 2>,
    tiles: array<u32>,
}

@group(0) @binding(0) var<uniform> job: Pass;
@group(0) @binding(1) var<storage, read> front: array<Block>;
@group(0) @binding(2) var<storage, read> back: array<Block>;
@group(0) @binding(3) var<storage, read> list: List;
@group(0) @binding(4) var<storage, read_write> flags: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(place: Place) {
    let index = invocation_number(place);
    if index >= list.counts[job.turn] {
        return;
    }
    let number = list.tiles[index];
    let tile = tile_numbered(job, number);
    let real = between(tile.column, 0u, job.band.width);
    var at = line_start(job.band, job.band.halo + tile.top, 0u) + tile.column;
    var flag = EMPTY;
    for (var line = 0u; line < tile.rows * PLANES && flag != CHANGED; line++) {
        let old = front[at] & real;
        flag = select(flag, SETTLED, any(old != Block()));
        flag = select(flag, CHANGED, any(old != (back[at] & real)));
        at += job.band.columns;
    }
    flags[job.strips_above * job.band.columns + number] = flag;
}
