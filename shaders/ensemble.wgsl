// The definitions that an ensemble's shaders share. Its tori lie one after another as plain words.
// A torus has HEIGHT rows, a row has BIT_PLANES lines, and a line has COLUMNS words. Spare bits are
// zero.

#include dispatch

const ROW_WORDS = BIT_PLANES * COLUMNS;
const TORUS_WORDS = HEIGHT * ROW_WORDS;

struct EnsembleParams {
    // The two halves of a soup's threshold.
    threshold: vec2<u32>,
    // The entries of `list` that this dispatch is for.
    first: u32,
    count: u32,
    // This is 2 if the tortoise steps along with the hare, and otherwise 1.
    tori_stepped: u32,
    states: u32,
}

@group(0) @binding(0) var<uniform> params: EnsembleParams;
// Each shader says what an entry means.
@group(0) @binding(1) var<storage, read> list: array<vec4<u32>>;
@group(0) @binding(2) var<storage, read_write> tori: array<u32>;

fn word_index(torus: u32, y: u32, plane: u32, column: u32) -> u32 {
    return torus * TORUS_WORDS + y * ROW_WORDS + plane * COLUMNS + column;
}

// The bit that holds the last cell in a word of this column.
fn last_bit(column: u32) -> u32 {
    return select(31u, LAST_BIT, column == COLUMNS - 1u);
}

fn real_cells(column: u32) -> u32 {
    return ~0u >> (31u - last_bit(column));
}
