// Stands in for a circuit under a rule that has a decision diagram: see life/diagram.rs. The walk looks
// at INPUTS places of the neighbourhood, which are numbered row by row. PLACES has them, four bits each,
// and LAST_PLACE a ninth.

@group(0) @binding(9) var<storage, read> diagram: array<u32>;

// For each place, the bit planes of 32 cells.
alias Neighbourhoods = array<array<u32, BIT_PLANES>, 9>;

// The next generation of the 32 cells in the middle place. It turns every eighth cell into a byte, and so
// walks four at a time.
fn walk(cells: Neighbourhoods) -> array<u32, BIT_PLANES> {
    const LOW_BITS = 0x01010101u;
    const BYTES = vec4(0u, 8u, 16u, 24u);
    var occupied = select(0u, 1u, FILLS_EMPTY_SPACE);
    #unroll place 9 {
        #unroll plane BIT_PLANES {
            occupied |= cells[place][plane];
        }
    }
    var next: array<u32, BIT_PLANES>;
    for (var bit = select(0u, 8u, occupied == 0u); bit < 8u; bit++) {
        var nodes = vec4(ROOT);
        #unroll input INPUTS {
            const place = select((PLACES >> (input % 8u * 4u)) & 15u, LAST_PLACE, input == 8u);
            var states = 0u;
            #unroll plane BIT_PLANES {
                states |= ((cells[place][plane] >> bit) & LOW_BITS) << plane;
            }
            let at = nodes + ((vec4(states) >> BYTES) & vec4(255u));
            nodes = vec4(diagram[at.x], diagram[at.y], diagram[at.z], diagram[at.w]);
        }
        let bytes = nodes << BYTES;
        let states = bytes.x | bytes.y | bytes.z | bytes.w;
        #unroll plane BIT_PLANES {
            next[plane] |= ((states >> plane) & LOW_BITS) << bit;
        }
    }
    return next;
}

#if IN_QUADS
// These are the functions that pairs.wgsl calls. A row's summary is its cells and those beside them.
alias Summary = array<Quad, SIGNALS>;

fn summarise(row: Row) -> Summary {
    var summary: Summary;
    #unroll plane BIT_PLANES {
        summary[plane] = west(row[plane][0]);
        summary[BIT_PLANES + plane] = row[plane][0];
        summary[2u * BIT_PLANES + plane] = east(row[plane][0]);
    }
    return summary;
}

fn next_row(above: Summary, own: Summary, below: Summary) -> Row {
    var row: Row;
    for (var word = 0u; word < 4u; word++) {
        var cells: Neighbourhoods;
        #unroll signal SIGNALS {
            cells[signal / BIT_PLANES][signal % BIT_PLANES] = above[signal][word];
            cells[3u + signal / BIT_PLANES][signal % BIT_PLANES] = own[signal][word];
            cells[6u + signal / BIT_PLANES][signal % BIT_PLANES] = below[signal][word];
        }
        let next = walk(cells);
        #unroll plane BIT_PLANES {
            row[plane][0] = select(row[plane][0], Quad(next[plane]), Quad(0u, 1u, 2u, 3u) == Quad(word));
        }
    }
    return row;
}

fn combine(a: Summary, b: Summary, c: Summary, d: Summary) -> Pair {
    return Pair(next_row(a, b, c), next_row(b, c, d));
}
#else
// These are the same for single words, as in wide.wgsl.
alias Summary = array<u32, SIGNALS>;

fn summarise(before: Word, own: Word, after: Word, is_even: bool) -> Summary {
    var summary: Summary;
    #unroll plane BIT_PLANES {
        summary[plane] = before[plane];
        summary[BIT_PLANES + plane] = own[plane];
        summary[2u * BIT_PLANES + plane] = after[plane];
    }
    return summary;
}

fn next_word(first: Summary, own: Summary, last: Summary) -> Word {
    var cells: Neighbourhoods;
    #unroll signal SIGNALS {
        cells[signal / BIT_PLANES][signal % BIT_PLANES] = first[signal];
        cells[3u + signal / BIT_PLANES][signal % BIT_PLANES] = own[signal];
        cells[6u + signal / BIT_PLANES][signal % BIT_PLANES] = last[signal];
    }
    return walk(cells);
}

fn combine(a: Summary, b: Summary, c: Summary, d: Summary) -> WordPair {
    return WordPair(next_word(a, b, c), next_word(b, c, d));
}
#end
