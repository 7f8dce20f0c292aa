// Runs an ensemble's comparisons. Each steps one torus, the *hare*, until it equals another, the
// *tortoise*. A workgroup runs COMPARISONS of them, and its first is its longest.
//
// Both tori stay in registers, with ROWS whole rows in each of LAYERS invocations. In every
// generation, each invocation compares its rows, and passes its outer rows to its neighbours
// through workgroup memory. The torus wraps onto itself, so it needs no ghosts. If it is
// BOUNDED, the cells beyond its edges are taken as dead instead.
//
// A list entry names the torus that the hare starts from, the hare, the tortoise, and the most
// generations to step.

#include ensemble

// 32 cells of a row: the same word of each plane.
alias Word = array<u32, BIT_PLANES>;

struct WordPair {
    left: Word,
    right: Word,
}

// The circuit of wide.wgsl, which is written for columns. It is transposed once more, so
// here `summarise` takes a word with its west and east neighbours, and `combine` makes two rows.
#include circuit

struct Row {
    words: array<Word, COLUMNS>,
}

alias Rows = array<Row, ROWS>;

// Each comparison gets two words: the generations until the two met (or 0), and their population.
@group(0) @binding(3) var<storage, read_write> outcomes: array<atomic<u32>>;

const LANES = LAYERS * COMPARISONS;

// `edges` holds every lane's top row, and then every lane's bottom row. If both do not fit, the
// bottom rows reuse the space of the top rows.
const BOTTOMS = select(ROW_WORDS * LANES, 0u, REUSES_EDGES);
var<workgroup> edges: array<u32, BOTTOMS + ROW_WORDS * LANES>;
// For each comparison, this is the last tick at which a lane saw the two tori differ.
var<workgroup> differed_at: array<atomic<u32>, COMPARISONS>;

// The last layer has only LAST_ROWS rows, and keeps its others empty.
fn has_row(layer: u32, y: u32) -> bool {
    return y < LAST_ROWS || layer != LAYERS - 1u;
}

fn load(torus: u32, layer: u32) -> Rows {
    var rows: Rows;
    #unroll y ROWS {
        if has_row(layer, y) {
            #unroll column COLUMNS {
                #unroll plane BIT_PLANES {
                    rows[y].words[column][plane] = tori[word_index(torus, layer * ROWS + y, plane, column)];
                }
            }
        }
    }
    return rows;
}

// Stores a layer's rows, and gives their population.
fn store(torus: u32, layer: u32, rows: Rows) -> u32 {
    var population = 0u;
    #unroll y ROWS {
        if has_row(layer, y) {
            #unroll column COLUMNS {
                var occupied = 0u;
                #unroll plane BIT_PLANES {
                    tori[word_index(torus, layer * ROWS + y, plane, column)] = rows[y].words[column][plane];
                    occupied |= rows[y].words[column][plane];
                }
                population += countOneBits(occupied);
            }
        }
    }
    return population;
}

fn differ(a: Rows, b: Rows) -> bool {
    var different = 0u;
    #unroll y ROWS {
        #unroll column COLUMNS {
            #unroll plane BIT_PLANES {
                different |= a[y].words[column][plane] ^ b[y].words[column][plane];
            }
        }
    }
    return different != 0u;
}

fn select_row(usual: Row, other: Row, takes_other: bool) -> Row {
    var row: Row;
    #unroll column COLUMNS {
        #unroll plane BIT_PLANES {
            row.words[column][plane] = select(usual.words[column][plane], other.words[column][plane], takes_other);
        }
    }
    return row;
}

// The same word of all lanes lies together, which avoids bank conflicts.
fn store_edge(start_index: u32, row: Row) {
    #unroll column COLUMNS {
        #unroll plane BIT_PLANES {
            edges[start_index + (column * BIT_PLANES + plane) * LANES] = row.words[column][plane];
        }
    }
}

fn load_edge(start_index: u32) -> Row {
    var row: Row;
    #unroll column COLUMNS {
        #unroll plane BIT_PLANES {
            row.words[column][plane] = edges[start_index + (column * BIT_PLANES + plane) * LANES];
        }
    }
    return row;
}

fn summarise_word(column: u32, west: Word, own: Word, east: Word) -> Summary {
    var wests: Word;
    var easts: Word;
    #unroll plane BIT_PLANES {
        let from_west = west[plane] >> last_bit((column + COLUMNS - 1u) % COLUMNS);
        wests[plane] = (own[plane] << 1u) | select(from_west, 0u, BOUNDED && column == 0u);
        easts[plane] = (own[plane] >> 1u) | select(east[plane] << last_bit(column), 0u, BOUNDED && column == COLUMNS - 1u);
    }
    return summarise(wests, own, easts, true);
}

fn next_rows(above: Row, rows: Rows, below: Row, layer: u32) -> Rows {
    var all_rows: array<Row, ROWS + 2u>;
    all_rows[0] = above;
    #unroll y ROWS {
        all_rows[y + 1u] = rows[y];
    }
    all_rows[ROWS + 1u] = below;
    all_rows[LAST_ROWS + 1u] = select_row(all_rows[LAST_ROWS + 1u], below, layer == LAYERS - 1u);

    var next: Rows;
    #unroll column COLUMNS {
        const west = (column + COLUMNS - 1u) % COLUMNS;
        const east = (column + 1u) % COLUMNS;
        var summaries: array<Summary, ROWS + 2u>;
        #unroll y ALL_ROWS {
            summaries[y] = summarise_word(column, all_rows[y].words[west], all_rows[y].words[column], all_rows[y].words[east]);
        }
        #unroll pair_index PAIRS {
            const y = 2u * pair_index;
            let pair = combine(summaries[y], summaries[y + 1u], summaries[y + 2u], summaries[y + 3u]);
            #unroll plane BIT_PLANES {
                next[y].words[column][plane] = select(0u, pair.left[plane] & real_cells(column), has_row(layer, y));
                next[y + 1u].words[column][plane] = select(0u, pair.right[plane] & real_cells(column), has_row(layer, y + 1u));
            }
        }
    }
    return next;
}

// The built-ins are separate parameters because a barrier needs them to be provably uniform.
@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let first = workgroup_number(workgroup) * COMPARISONS;
    if first >= params.count {
        return;
    }
    let local_comparison = lane % COMPARISONS;
    let layer = lane / COMPARISONS;
    // Lanes beyond the last comparison repeat it, so that they reach the barriers, but store
    // nothing.
    let index = params.first + min(first + local_comparison, params.count - 1u);
    let comparison = list[index];
    var hare = load(comparison.x, layer);
    var tortoise = load(comparison.z, layer);

    // A tick steps the hare. In a paired comparison the two tori then change places, so that one
    // copy of the circuit serves both, and a generation takes two ticks.
    let last_tick = list[params.first + first].w * params.tori_stepped;
    var met_after = 0u;
    for (var tick = 0u; tick <= last_tick; tick++) {
        if differ(hare, tortoise) {
            atomicStore(&differed_at[local_comparison], tick);
        }
        let bottom = select_row(hare[ROWS - 1u], hare[LAST_ROWS - 1u], layer == LAYERS - 1u);
        store_edge(lane, hare[0]);
        #if REUSES_EDGES
        workgroupBarrier();
        let below = load_edge((lane + COMPARISONS) % LANES);
        workgroupBarrier();
        store_edge(lane, bottom);
        workgroupBarrier();
        #else
        store_edge(BOTTOMS + lane, bottom);
        workgroupBarrier();
        let below = load_edge((lane + COMPARISONS) % LANES);
        #end
        let above = load_edge(BOTTOMS + (lane + LANES - COMPARISONS) % LANES);
        let is_equal = atomicLoad(&differed_at[local_comparison]) != tick;
        workgroupBarrier();

        let ends_generation = (tick & (params.tori_stepped - 1u)) == 0u;
        if met_after == 0u && is_equal && ends_generation {
            met_after = tick >> (params.tori_stepped - 1u);
        }
        if met_after == 0u && tick < comparison.w * params.tori_stepped {
            let north = select_row(above, Row(), BOUNDED && layer == 0u);
            let south = select_row(below, Row(), BOUNDED && layer == LAYERS - 1u);
            let next = next_rows(north, hare, south, layer);
            if params.tori_stepped == 2u {
                hare = tortoise;
                tortoise = next;
            } else {
                hare = next;
            }
        }
    }

    if first + local_comparison < params.count {
        let population = store(comparison.y, layer, hare);
        if params.tori_stepped == 2u {
            _ = store(comparison.z, layer, tortoise);
        }
        if met_after != 0u {
            atomicStore(&outcomes[2u * index], met_after);
            atomicAdd(&outcomes[2u * index + 1u], population);
        }
    }
}
