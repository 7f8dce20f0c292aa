// Lists the tiles of a band that a pass must step. The others already hold, in the back buffer,
// what it would write there.

#include layout
#include dispatch
#include tiles

struct List {
    counts: array<atomic<u32>, 2>,
    tiles: array<u32>,
}

@group(0) @binding(0) var<uniform> job: Pass;
@group(0) @binding(1) var<storage, read> flags: array<u32>;
@group(0) @binding(2) var<storage, read_write> list: List;

fn highest_flag_around(number: u32) -> u32 {
    let columns = job.band.columns;
    let column = number % columns;
    // The last block may hold few real cells or none, so the first also touches the last but one.
    let last_but_one = max(columns, 2u) - 2u;
    let across = select(select(column, 0u, column == last_but_one), last_but_one, column == 0u);
    let sides = vec4(column, (column + 1u) % columns, (column + columns - 1u) % columns, across);
    let above = job.strips_above + number / columns + job.all_strips - 1u;
    var highest = EMPTY;
    #unroll down 3 {
        let at = (above + down) % job.all_strips * columns + sides;
        highest = max(highest, max(max(flags[at.x], flags[at.y]), max(flags[at.z], flags[at.w])));
    }
    return highest;
}

// An invocation lists 32 tiles in order, so that neighbours in memory stay together.
@compute @workgroup_size(WORKGROUP)
fn main(place: Place) {
    let first = invocation_number(place) * 32u;
    if first == 0u {
        atomicStore(&list.counts[1u - job.turn], 0u);
    }
    var awake = 0u;
    for (var number = first; number < min(first + 32u, job.band.columns * job.strips); number++) {
        awake |= u32(highest_flag_around(number) >= job.wake) << (number - first);
    }
    if awake != 0u {
        for (var at = atomicAdd(&list.counts[job.turn], countOneBits(awake)); awake != 0u; at++) {
            list.tiles[at] = first + firstTrailingBit(awake);
            awake &= awake - 1u;
        }
    }
}
