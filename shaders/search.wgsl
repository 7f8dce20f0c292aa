// Burns soups of a search down, one in each workgroup. `crates/lab/src/search/head_start.rs` says how the host checks
// and finishes the work.
//
// A soup has a square of 256 × 256 cells, which stays in registers: each lane holds four whole rows.
// Before each pass of 8 generations, the lanes vote on what lies in these rings, counted inwards from the edges:
//
//   0 to 8     A cell here might reach the edge within the pass, so the soup stops unless that is cut out.
//   0 to 16    This is cut out, and reported, if the moat is empty.
//   16 to 20   The moat.
//   0 to 32    The zone, which is reported for WATCHED passes after a cut.

#include dispatch

alias Word = array<u32, 1>;

struct WordPair {
    left: Word,
    right: Word,
}

// As in ensemble_compare.wgsl, `summarise` takes a word with its west and east neighbours, and `combine` makes two rows.
#include circuit

struct Batch {
    soups: u32,
    // The entries that the report has room for.
    capacity: u32,
    most_passes: u32,
    unused: u32,
}

@group(0) @binding(0) var<uniform> batch: Batch;
// Each soup is 32 rows of one word.
@group(0) @binding(1) var<storage, read> soups: array<u32>;
// The number of entries; for each soup the pass at which it has stopped, or LOST; and then the entries. An entry is three
// words: a soup and the place of a word in its square, a pass and the entry's kind, and that word's cells.
@group(0) @binding(2) var<storage, read_write> report: array<atomic<u32>>;

const LANES = 64u;
alias Row = array<u32, COLUMNS>;

const DANGER = 8u;
const OUTER = 16u;
const MOAT = 20u;

// What the lanes vote on.
const IN_DANGER = 1u;
const IN_OUTER = 2u;
const IN_MOAT = 4u;
const UNLIKE_LAST = 8u;
const UNLIKE_SAVED = 16u;
// The cells are compared with those of the last pass, and of one in every so many. That finds all periods which divide 120.
const SAVED_EVERY = 15u;

// Every lane's top and bottom rows, once for even generations and once for odd ones.
var<workgroup> edges: array<u32, 4u * COLUMNS * LANES>;
var<workgroup> votes: atomic<u32>;
var<workgroup> verdict: u32;

var<private> rows: array<Row, ROWS>;

// The cells of a lane's words in this column that are less than `depth` from an edge. That is a multiple of four.
fn ring(depth: u32, column: u32, lane: u32) -> u32 {
    let ends = select(0u, 0xFFFFFFFFu >> (32u - depth), column == 0u) | select(0u, 0xFFFFFFFFu << (32u - depth), column == COLUMNS - 1u);
    return select(ends, 0xFFFFFFFFu, min(lane, LANES - 1u - lane) * ROWS < depth);
}

fn report_word(soup: u32, place: u32, label: u32, cells: u32) {
    let entry = atomicAdd(&report[0], 1u);
    if entry < batch.capacity {
        let start = 1u + batch.soups + 3u * entry;
        atomicStore(&report[start], (soup << 16u) | place);
        atomicStore(&report[start + 1u], label);
        atomicStore(&report[start + 2u], cells);
    } else {
        atomicOr(&report[1u + soup], LOST);
    }
}

// Reports the cells that are less than `depth` from an edge, or all if it is 0.
fn report_ring(depth: u32, soup: u32, lane: u32, label: u32) {
    #unroll y ROWS {
        #unroll column COLUMNS {
            let cells = rows[y][column] & select(ring(max(depth, 4u), column, lane), 0xFFFFFFFFu, depth == 0u);
            if cells != 0u {
                report_word(soup, (lane * ROWS + y) * COLUMNS + column, label, cells);
            }
        }
    }
}

fn step(lane: u32, parity: u32) {
    let tops = parity * 2u * COLUMNS * LANES;
    let bottoms = tops + COLUMNS * LANES;
    #unroll column COLUMNS {
        edges[tops + column * LANES + lane] = rows[0][column];
        edges[bottoms + column * LANES + lane] = rows[ROWS - 1u][column];
    }
    workgroupBarrier();
    // The square wraps round, which does no harm since its outermost cells are dead here.
    var all_rows: array<Row, ALL_ROWS>;
    #unroll column COLUMNS {
        all_rows[0][column] = edges[bottoms + column * LANES + (lane + LANES - 1u) % LANES];
        all_rows[ROWS + 1u][column] = edges[tops + column * LANES + (lane + 1u) % LANES];
    }
    #unroll y ROWS {
        all_rows[y + 1u] = rows[y];
    }
    #unroll column COLUMNS {
        var summaries: array<Summary, ALL_ROWS>;
        #unroll y ALL_ROWS {
            let own = all_rows[y][column];
            let west = (own << 1u) | (all_rows[y][(column + COLUMNS - 1u) % COLUMNS] >> 31u);
            let east = (own >> 1u) | (all_rows[y][(column + 1u) % COLUMNS] << 31u);
            summaries[y] = summarise(Word(west), Word(own), Word(east), true);
        }
        #unroll pair_index 2 {
            const y = 2u * pair_index;
            let pair = combine(summaries[y], summaries[y + 1u], summaries[y + 2u], summaries[y + 3u]);
            rows[y][column] = pair.left[0];
            rows[y + 1u][column] = pair.right[0];
        }
    }
}

// The built-ins are separate parameters because a barrier needs them to be provably uniform.
@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let soup = workgroup_number(workgroup);
    if soup >= batch.soups {
        return;
    }
    // The soup goes in the middle: rows and columns 112 to 143.
    #unroll y ROWS {
        let row = lane * ROWS + y - 112u;
        if row < 32u {
            let cells = soups[32u * soup + row];
            rows[y][3] = cells << 16u;
            rows[y][4] = cells >> 16u;
        }
    }
    // These are hashes of the lane's cells. If two are equal by chance, the host merely has more to do.
    var last = 0u;
    var saved = 0u;
    var watched = 0u;
    var passes = 0u;
    for (; passes < batch.most_passes; passes++) {
        var hash = 0u;
        var in_danger = 0u;
        var in_outer = 0u;
        var in_moat = 0u;
        #unroll column COLUMNS {
            var any_row = 0u;
            #unroll y ROWS {
                any_row |= rows[y][column];
                hash = ((hash << 7u) | (hash >> 25u)) * 5u + rows[y][column];
            }
            in_danger |= any_row & ring(DANGER, column, lane);
            in_outer |= any_row & ring(OUTER, column, lane);
            in_moat |= any_row & ring(MOAT, column, lane) & ~ring(OUTER, column, lane);
        }
        let places = select(0u, IN_DANGER, in_danger != 0u) | select(0u, IN_OUTER, in_outer != 0u) | select(0u, IN_MOAT, in_moat != 0u);
        let vote = places | select(0u, UNLIKE_LAST, hash != last) | select(0u, UNLIKE_SAVED, hash != saved);
        if vote != 0u {
            atomicOr(&votes, vote);
        }
        last = hash;
        saved = select(saved, hash, passes % SAVED_EVERY == 0u);
        workgroupBarrier();
        if lane == 0u {
            verdict = atomicExchange(&votes, 0u);
        }
        let found = workgroupUniformLoad(&verdict);

        let cuts = (found & (IN_OUTER | IN_MOAT)) == IN_OUTER;
        if (found & UNLIKE_LAST) == 0u || (found & UNLIKE_SAVED) == 0u || (!cuts && (found & IN_DANGER) != 0u) {
            break;
        }
        if cuts {
            report_ring(OUTER, soup, lane, 4u * passes + CUT);
            #unroll y ROWS {
                #unroll column COLUMNS {
                    rows[y][column] &= ~ring(OUTER, column, lane);
                }
            }
            watched = WATCHED;
        }
        if watched > 0u {
            report_ring(ZONE, soup, lane, 4u * passes + IN_ZONE);
            watched--;
        }
        for (var generation = 0u; generation < 8u; generation++) {
            step(lane, generation & 1u);
        }
    }
    report_ring(0u, soup, lane, 4u * passes + AT_END);
    if lane == 0u {
        atomicOr(&report[1u + soup], passes);
    }
}
