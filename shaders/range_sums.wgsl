// Walks down one word of a strip of rows in each invocation, with running sums in its registers. See slab.wgsl,
// and recipe.rs for the taps. Neighbouring invocations read neighbouring words.
//
// A sum is a *field* of FIELD bits, so FIELD registers hold those of 32 cells. Register p has cells p,
// p + FIELD and so on, which one shift and one mask pick from a word. A field may borrow from the next on the
// way, since all is linear and the finished sums fit. Their highest bit is spare, for comparing.

#include slab

@group(0) @binding(1) var<storage, read> masks: array<u32>;
// A tap is its offset in words, 32 times its mask plus its shift, the rows by which it trails the newest, and its
// weight. A range is two limits, each of which, when it is added, sets the highest bit of the fields that reach it.
@group(0) @binding(2) var<storage, read> recipe: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read_write> lives: array<u32>;
// The registers, between the dispatches of a long walk.
@group(0) @binding(4) var<storage, read_write> paused: array<u32>;

alias Sums = array<u32, FIELD>;

const ONES = 0xFFFFFFFFu / (0xFFFFFFFFu >> (32u - FIELD));
const HIGHEST = ONES << (FIELD - 1u);

#if DIAGONALS
// The sums that leave each word for the next one, in the even rows and in the odd ones.
var<workgroup> leaving: array<vec2<u32>, 2u * LANES>;
#end

// The words of a line that this invocation sees. The rest are zero to it.
var<private> seen: vec2<u32>;

fn mask_word(line: u32, word: u32) -> u32 {
    #if DIAGONALS
    return select(0u, masks[line + clamp(word, seen.x, seen.y - 1u)], word - seen.x < seen.y - seen.x);
    #else
    return masks[line + word];
    #end
}

// The set bits of a line of the masks among the 2 * radius + 1 from `first` on.
fn count_across(line: u32, first: u32) -> u32 {
    let end = first + 2u * slab.radius + 1u;
    var count = 0u;
    var kept = ~0u << (first % 32u);
    for (var word = first / 32u; word < end / 32u; word++) {
        count += countOneBits(masks[line + word] & kept);
        kept = ~0u;
    }
    return count + countOneBits(masks[line + end / 32u] & kept & ~(~0u << (end % 32u)));
}

// The cells whose sums lie in one of some ranges of the recipe.
fn within(sums: Sums, first: u32, end: u32) -> u32 {
    var cells = 0u;
    for (var index = first; index < end; index++) {
        let limits = recipe[index].xy;
        #unroll p FIELD {
            cells |= (((sums[p] + limits.x) ^ (sums[p] + limits.y)) & HIGHEST) >> (FIELD - 1u - p);
        }
    }
    return cells;
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let number = workgroup_number(workgroup) * LANES + lane;
    #if DIAGONALS
    // A workgroup's outer words are a margin, at whose ends all sums are zero.
    let margin = 2u * slab.border;
    let useful = LANES - 2u * margin;
    let across = (slab.words + useful - 1u) / useful;
    let left = workgroup_number(workgroup) % across * useful;
    let top = workgroup_number(workgroup) / across * slab.strip_rows;
    let word = left + lane - margin;
    let is_own = lane - margin < useful && word < slab.words;
    seen = vec2(left, min(left + useful, slab.words) + 2u * slab.border);
    #else
    let top = min(number / slab.words, slab.height) * slab.strip_rows;
    let word = number % slab.words;
    let is_own = true;
    #end
    if top >= slab.height {
        return;
    }

    var first: Sums;
    var second: Sums;
    // The sum of the cell before the word, in a square.
    var before = 0u;
    #unroll p FIELD {
        // On a diagonal, a field moves by itself, so it must never be negative.
        first[p] = select(0u, HIGHEST, DIAGONALS);
    }
    let saved = number * (2u * FIELD + 1u);
    if slab.first_step > 0u {
        #unroll p FIELD {
            first[p] = paused[saved + p];
            second[p] = paused[saved + FIELD + p];
        }
        before = paused[saved + 2u * FIELD];
    }

    let row_words = MASKS * line_words();
    let steps = min(slab.strip_rows, slab.height - top) + 2u * slab.radius;
    for (var step = slab.first_step; step < min(steps, slab.end_step); step++) {
        let newest = (top + step) * row_words;
        #if DIAGONALS
        let shared_row = step % 2u * LANES;
        leaving[shared_row + lane] = vec2(first[FIELD - 1u] >> (32u - FIELD), second[0] << (32u - FIELD));
        workgroupBarrier();
        let west = select(leaving[shared_row + (lane - 1u) % LANES].x, 1u << (FIELD - 1u), lane == 0u);
        let east = select(leaving[shared_row + (lane + 1u) % LANES].y, 0u, lane == LANES - 1u);
        let old = array(first, second);
        #unroll p FIELD {
            first[p] = old[0][(p + FIELD - 1u) % FIELD];
            second[p] = old[1][(p + 1u) % FIELD];
        }
        first[0] = ((first[0] << (FIELD - 1u)) << 1u) | west;
        second[FIELD - 1u] = ((second[FIELD - 1u] >> (FIELD - 1u)) >> 1u) | east;
        #end
        #if BY_TWO
        let other = first;
        first = second;
        second = other;
        #end

        for (var index = 0u; index < slab.taps_end; index++) {
            let tap = recipe[index];
            if tap.z <= step {
                let line = newest - tap.z * row_words + (tap.y >> 5u) * line_words();
                let shift = tap.y % 32u;
                let cells = (mask_word(line, word + tap.x) >> shift) | ((mask_word(line, word + tap.x + 1u) << 1u) << (31u - shift));
                #unroll p FIELD {
                    first[p] += ((cells >> p) & ONES) * tap.w;
                }
            }
        }

        var sums = first;
        if TWICE || DIAGONALS {
            #unroll p FIELD {
                second[p] += first[p] - select(0u, HIGHEST, DIAGONALS);
            }
            sums = second;
        }
        #if ACROSS
        let edge = 32u * (word + slab.border) - slab.radius - 1u;
        before += count_across(newest, edge);
        if step > 2u * slab.radius {
            before -= count_across(newest - (2u * slab.radius + 1u) * row_words, edge);
        }
        var running = 0u;
        #unroll p FIELD {
            running += first[p];
            sums[p] = running;
        }
        // The product has in each field the total of those below it.
        let start = before * ONES + running * (ONES - 1u);
        #unroll p FIELD {
            sums[p] += start;
        }
        #end

        if step >= 2u * slab.radius && is_own {
            let alive = masks[newest - slab.radius * row_words + slab.border + word];
            let born = within(sums, slab.taps_end, slab.births_end);
            let survive = within(sums, slab.births_end, slab.survivals_end);
            lives[(top + step - 2u * slab.radius) * slab.words + word] = (alive & survive) | (~alive & born);
        }
    }

    if slab.end_step < steps {
        #unroll p FIELD {
            paused[saved + p] = first[p];
            paused[saved + FIELD + p] = second[p];
        }
        paused[saved + 2u * FIELD] = before;
    }
}
