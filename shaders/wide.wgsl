// The kernel for blocks of 16 words. A workgroup holds one tile, up to 512 cells each way with its
// ghosts, for 16 generations. Each lane holds ROWS whole rows of it.
//
// The circuit is transposed. It first sums each column of three cells, from three rows that the
// lane has, and then combines four such columns into two new words. So no sum is made twice, and
// only two columns in 16 need a shift. Every rule that teralife runs looks the same transposed.

#include held

// 32 cells of a row: the same word of each plane.
alias Word = array<u32, PLANES>;

struct WordPair {
    left: Word,
    right: Word,
}

// Supplies `Summary`, `summarise` for a column and `combine` for four: see life.wgsl.
#include circuit

// The rows on either side of each seam between two lanes, for one plane at a time. They fill
// WebGPU's 16 KiB. The same quad of all seams lies together, which avoids bank conflicts. The last
// seam, from the last lane round to the first, carries nothing that can reach a stored cell, so it
// gives way to the counts.
const SEAMS = select(LANES, LANES - 1u, COUNTS);
var<workgroup> over_seams: array<Quad, QUADS * SEAMS>;
var<workgroup> under_seams: array<Quad, QUADS * SEAMS>;

// The lane's rows, between the last of the lane above and the first of the lane below. Of those
// two, only the planes that a neighbour's fate can depend on are filled in.
fn with_halo(rows: Rows, lane: u32) -> array<Row, ROWS + 2u> {
    var all_rows: array<Row, ROWS + 2u>;
    #unroll y ROWS {
        all_rows[y + 1u] = rows[y];
    }
    let seam_above = (lane - 1u) % LANES;
    let seam_below = lane % LANES;
    #unroll plane SEEN_PLANES {
        #unroll quad QUADS {
            if seam_above < SEAMS {
                under_seams[quad * SEAMS + seam_above] = rows[0][plane][quad];
            }
            if seam_below < SEAMS {
                over_seams[quad * SEAMS + seam_below] = rows[ROWS - 1u][plane][quad];
            }
        }
        workgroupBarrier();
        #unroll quad QUADS {
            all_rows[0][plane][quad] = over_seams[quad * SEAMS + min(seam_above, SEAMS - 1u)];
            all_rows[ROWS + 1u][plane][quad] = under_seams[quad * SEAMS + min(seam_below, SEAMS - 1u)];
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
            #unroll plane PLANES {
                north[plane] = all_rows[y][plane][word / 4u][word % 4u];
                centre[plane] = all_rows[y + 1u][plane][word / 4u][word % 4u];
                south[plane] = all_rows[y + 2u][plane][word / 4u][word % 4u];
            }
            columns[y][word + 1u] = summarise(north, centre, south, y % 2u == 0u);
        }
    }
    // The first word's west neighbours are the last word's cells of one bit lower, and likewise east.
    #unroll y ROWS {
        #unroll signal SIGNALS {
            columns[y][0][signal] = columns[y][WORDS][signal] << 1u;
            columns[y][WORDS + 1u][signal] = columns[y][1][signal] >> 1u;
        }
    }

    var next: Rows;
    #unroll turn PAIRS {
        const word = 2u * turn;
        #unroll y ROWS {
            let pair = combine(columns[y][word], columns[y][word + 1u], columns[y][word + 2u], columns[y][word + 3u]);
            #unroll plane PLANES {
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
    if job.skipping == ASKS_EACH && is_asleep(tile) {
        pass_over(tile, lane);
        return;
    }
    step_tile(tile, lane);
}
