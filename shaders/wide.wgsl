// The GPU kernel for blocks of 16 words. A workgroup keeps one tile, of up to 512 x 512 cells with
// its ghosts, in registers for 16 generations. See registers.wgsl for how it is loaded and stored.
//
// In each generation, a lane first gets one row from the lane above and one from the lane below. It
// then summarises each column of three cells, and combines every four columns into two new words.
// So no sum is made twice, and only two columns in 16 need a shift. This is the other kernels'
// circuit transposed, so it is made for the transposed rule.

#include registers

// 32 cells of a row: the same word of each plane.
alias Word = array<u32, BIT_PLANES>;

struct WordPair {
    left: Word,
    right: Word,
}

// Supplies `Summary`, `summarise` for a column and `combine` for four: see life.wgsl.
#include circuit

// These hold the rows on either side of each boundary between two lanes, one plane at a time, and
// fill WebGPU's 16 KiB. The same quad of all boundaries lies together, which avoids bank conflicts.
// The boundary from the last lane round to the first cannot affect a stored cell, so a pass that
// counts uses its memory for the counts.
const BOUNDARIES = select(LANES, LANES - 1u, COUNTS);
var<workgroup> last_rows: array<Quad, QUADS * BOUNDARIES>;
var<workgroup> first_rows: array<Quad, QUADS * BOUNDARIES>;

// Returns the lane's rows, with one row from each neighbouring lane added. Those two rows have only
// the bit planes that a neighbouring cell can depend on.
fn with_halo(rows: Rows, lane: u32) -> array<Row, ROWS + 2u> {
    var all_rows: array<Row, ROWS + 2u>;
    #unroll y ROWS {
        all_rows[y + 1u] = rows[y];
    }
    let boundary_above = (lane - 1u) % LANES;
    let boundary_below = lane % LANES;
    #unroll plane SEEN_PLANES {
        #unroll quad QUADS {
            if boundary_above < BOUNDARIES {
                first_rows[quad * BOUNDARIES + boundary_above] = rows[0][plane][quad];
            }
            if boundary_below < BOUNDARIES {
                last_rows[quad * BOUNDARIES + boundary_below] = rows[ROWS - 1u][plane][quad];
            }
        }
        workgroupBarrier();
        #unroll quad QUADS {
            all_rows[0][plane][quad] = last_rows[quad * BOUNDARIES + min(boundary_above, BOUNDARIES - 1u)];
            all_rows[ROWS + 1u][plane][quad] = first_rows[quad * BOUNDARIES + min(boundary_below, BOUNDARIES - 1u)];
        }
        workgroupBarrier();
    }
    return all_rows;
}

fn next_rows(rows: Rows, lane: u32) -> Rows {
    let all_rows = with_halo(rows, lane);

    // For each row, entry j + 1 is about word j.
    var columns: array<array<Summary, WORDS + 2u>, ROWS>;
    #unroll word WORDS {
        #unroll y ROWS {
            var north: Word;
            var centre: Word;
            var south: Word;
            #unroll plane BIT_PLANES {
                north[plane] = all_rows[y][plane][word / 4u][word % 4u];
                centre[plane] = all_rows[y + 1u][plane][word / 4u][word % 4u];
                south[plane] = all_rows[y + 2u][plane][word / 4u][word % 4u];
            }
            columns[y][word + 1u] = summarise(north, centre, south, y % 2u == 0u);
        }
    }
    // The first word's west neighbours are in the last word, one bit lower, and likewise east.
    #unroll y ROWS {
        #unroll signal SIGNALS {
            columns[y][0][signal] = columns[y][WORDS][signal] << 1u;
            columns[y][WORDS + 1u][signal] = columns[y][1][signal] >> 1u;
        }
    }

    var next: Rows;
    #unroll pair_index PAIRS {
        const word = 2u * pair_index;
        #unroll y ROWS {
            let pair = combine(columns[y][word], columns[y][word + 1u], columns[y][word + 2u], columns[y][word + 3u]);
            #unroll plane BIT_PLANES {
                next[y][plane][word / 4u][word % 4u] = pair.left[plane];
                next[y][plane][word / 4u][word % 4u + 1u] = pair.right[plane];
            }
        }
    }
    return next;
}

// The built-ins are separate parameters because a barrier needs them to be provably uniform.
@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = first_index(workgroup);
    if index >= tiles_to_step() {
        return;
    }
    let tile = tile_to_step(index);
    if params.skipping == SKIP_PER_TILE && is_asleep(tile) {
        skip_tile(tile, lane);
        return;
    }
    step_tile(tile, lane);
}
