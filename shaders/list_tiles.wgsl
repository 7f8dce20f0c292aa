// Lists the tiles of a band that are awake, and sizes an indirect dispatch of the kernel for them.
//
// Each invocation tests one tile, and each workgroup reserves one stretch of the list for its
// tiles. A small torus needs no list, because there the kernel tests each tile itself.

#include layout
#include dispatch
#include tiles

// The arguments of an indirect dispatch, followed by the length of the list.
struct DispatchArgs {
    across: atomic<u32>,
    down: atomic<u32>,
    deep: atomic<u32>,
    tiles: atomic<u32>,
}

struct List {
    dispatches: array<DispatchArgs, 2>,
    tiles: array<u32>,
}

@group(0) @binding(5) var<storage, read_write> list: List;

// One bit for each of the workgroup's tiles, and the list index of the first that is awake.
var<workgroup> awake: array<atomic<u32>, 2>;
var<workgroup> first: u32;
// The summed counts of the tiles that sleep.
var<workgroup> sleeping: array<atomic<u32>, SLOTS>;

// Makes room in the list for `more` tiles, and has the dispatch cover them.
fn reserve(more: u32) -> u32 {
    let dispatch_args = &list.dispatches[params.args_index];
    let start = atomicAdd(&(*dispatch_args).tiles, more);
    let workgroups = (start + more - 1u) / (TILES_PER_WORKGROUP * params.parts) + 1u;
    atomicMax(&(*dispatch_args).across, min(workgroups, submission.dispatch_width));
    atomicMax(&(*dispatch_args).down, (workgroups - 1u) / submission.dispatch_width + 1u);
    atomicStore(&(*dispatch_args).deep, 1u);
    return start;
}

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let number = invocation_number(invocation);
    if number == 0u {
        let next = &list.dispatches[1u - params.args_index];
        atomicStore(&(*next).across, 1u);
        atomicStore(&(*next).down, 1u);
        atomicStore(&(*next).deep, 1u);
        atomicStore(&(*next).tiles, 0u);
    }
    let half = invocation.lane / 32u;
    let bit = 1u << (invocation.lane % 32u);
    if number < params.band.columns * params.strips {
        let tile = tile_numbered(number);
        if is_asleep(tile) {
            keep_flag(tile);
            #if COUNTS
            #unroll slot SLOTS {
                atomicAdd(&sleeping[slot], kept_count(tile, slot));
            }
            #end
        } else {
            atomicOr(&awake[half], bit);
        }
    }
    workgroupBarrier();
    let bits = vec2(atomicLoad(&awake[0]), atomicLoad(&awake[1]));
    let counts = countOneBits(bits);
    if invocation.lane == 0u && counts.x + counts.y > 0u {
        first = reserve(counts.x + counts.y);
    }
    if COUNTS && invocation.lane < SLOTS {
        add_to_total(invocation.lane, atomicLoad(&sleeping[invocation.lane]));
    }
    workgroupBarrier();
    // The tiles keep their order, so that neighbours in memory stay together.
    if (bits[half] & bit) != 0u {
        list.tiles[first + half * counts.x + countOneBits(bits[half] & (bit - 1u))] = number;
    }
}
