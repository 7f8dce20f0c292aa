// Lists the tiles of a band that are awake, for an indirect dispatch of the kernel. An invocation
// asks about one tile. A small torus does without: there each tile asks for itself.

#include layout
#include dispatch
#include tiles

// The three sides of a dispatch, and the length of the list.
struct Launch {
    across: atomic<u32>,
    down: atomic<u32>,
    deep: atomic<u32>,
    tiles: atomic<u32>,
}

struct List {
    launches: array<Launch, 2>,
    tiles: array<u32>,
}

@group(0) @binding(5) var<storage, read_write> list: List;

// A bit for each of the workgroup's tiles, and where in the list the first goes.
var<workgroup> awake: array<atomic<u32>, 2>;
var<workgroup> first: u32;
// The counts of those that sleep.
var<workgroup> sleeping: array<atomic<u32>, SLOTS>;

// Makes room in the list for `more` tiles, and has the dispatch cover them.
fn reserve(more: u32) -> u32 {
    let launch = &list.launches[job.turn];
    let start = atomicAdd(&(*launch).tiles, more);
    let workgroups = (start + more - 1u) / (TILES_PER_WORKGROUP * job.parts) + 1u;
    atomicMax(&(*launch).across, min(workgroups, submission.dispatch_width));
    atomicMax(&(*launch).down, (workgroups - 1u) / submission.dispatch_width + 1u);
    atomicStore(&(*launch).deep, 1u);
    return start;
}

@compute @workgroup_size(WORKGROUP)
fn main(place: Place) {
    let number = invocation_number(place);
    if number == 0u {
        let next = &list.launches[1u - job.turn];
        atomicStore(&(*next).across, 1u);
        atomicStore(&(*next).down, 1u);
        atomicStore(&(*next).deep, 1u);
        atomicStore(&(*next).tiles, 0u);
    }
    let half = place.lane / 32u;
    let bit = 1u << (place.lane % 32u);
    if number < job.band.columns * job.strips {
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
    if place.lane == 0u && counts.x + counts.y > 0u {
        first = reserve(counts.x + counts.y);
    }
    if COUNTS && place.lane < SLOTS {
        add_to_total(place.lane, atomicLoad(&sleeping[place.lane]));
    }
    workgroupBarrier();
    // The tiles keep their order, so that neighbours in memory stay together.
    if (bits[half] & bit) != 0u {
        list.tiles[first + half * counts.x + countOneBits(bits[half] & (bit - 1u))] = number;
    }
}
