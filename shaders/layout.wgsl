// How cells lie in a buffer. No other shader knows this.
//
// A band is a list of rows. A row is one *line* for each bit plane, and a line is a list of
// *blocks* of WORDS words, 4 or 16. Words are loaded four at a time, as a *quad*.
//
// Cell x of a line has the *position* x + origin. A block owns BLOCK_CELLS positions, dealt to its
// words in turn, so that a cell's neighbours are the same bit of other words and only the first
// and last words ever need a shift:
//
//     bit      31 30 |  29 ...  3  2 | 1 0         bit       31 |  30 ...  2  1 | 0
//     word 0    .  . | 108 ...  4  0 | . .         word 0     . | 464 ... 16  0 | .
//     word 1    .  . | 109 ...  5  1 | . .         word 1     . | 465 ... 17  1 | .
//     word 2    .  . | 110 ...  6  2 | . .           ...
//     word 3    .  . | 111 ...  7  3 | . .         word 15    . | 479 ... 31 15 | .
//
// The bits marked . mean nothing in memory, and nor do positions beyond the torus. A kernel fills
// them with GHOSTS cells from each neighbouring block, which lets it run that many generations
// without looking outside again. A cell's *offset* counts in the same order, but includes those
// bits, so a block has 32 * WORDS offsets.

alias Quad = vec4<u32>;
alias Block = array<Quad, QUADS>;
alias Row = array<Block, BIT_PLANES>;

const OWNED_BITS = 32u - 2u * GHOST_BITS;
const OWNED = Quad(((1u << OWNED_BITS) - 1u) << GHOST_BITS);

struct Band {
    // Cells across the torus.
    width: u32,
    // Blocks in a line.
    columns: u32,
    // The position of cell 0. It is GHOSTS if the last block would otherwise have too few cells to
    // fill its neighbours' ghosts, and else 0.
    origin: u32,
    // The torus's row that is this band's first.
    top: u32,
    rows: u32,
    // Rows copied from the neighbouring bands, above and below. A single band has none.
    halo: u32,
    // Rows in the buffer, halo included, and how many groups of GROUP_ROWS they make.
    span: u32,
    groups: u32,
}

// A rectangle within one band, in the torus's columns and rows.
struct BandRect {
    band: Band,
    left: u32,
    top: u32,
    width: u32,
    height: u32,
}

// The buffer's row that holds row y of the torus.
fn row_of(band: Band, y: u32) -> u32 {
    return band.halo + y - band.top;
}

// The index of a quad in the buffer. Neighbouring invocations should read neighbouring memory.
// With blocks of 4 words they take neighbouring blocks, so those lie row by row. With 16 they take
// one group of rows each, so the same quad of all groups lies together.
fn quad_at(band: Band, row: u32, plane: u32, column: u32, quad: u32) -> u32 {
    let by_rows = (row * BIT_PLANES + plane) * band.columns + column;
    let run = ((column * BIT_PLANES + plane) * GROUP_ROWS + row % GROUP_ROWS) * QUADS + quad;
    return select(run * band.groups + row / GROUP_ROWS, by_rows, GROUP_ROWS == 1u);
}

// The column and row of block `number` in a rectangle of blocks, in the order that suits memory.
fn nth_block(number: u32, columns: u32, rows: u32) -> vec2<u32> {
    let by_rows = vec2(number % columns, number / columns);
    return select(vec2(number / rows, number % rows), by_rows, GROUP_ROWS == 1u);
}

// The one before `at`, itself, and the one after, on a ring of `count`.
fn around(at: u32, count: u32) -> vec3<u32> {
    return vec3(select(at, count, at == 0u) - 1u, at, select(at + 1u, 0u, at + 1u == count));
}

// These three find the block, the word and the bit that hold cell x.
fn column_of(band: Band, x: u32) -> u32 { return (x + band.origin) / BLOCK_CELLS; }
fn word_of(band: Band, x: u32) -> u32 { return (x + band.origin) % WORDS; }
fn bit_of(band: Band, x: u32) -> u32 { return GHOST_BITS + (x + band.origin) % BLOCK_CELLS / WORDS; }

// The numbers of a quad's words within their block.
fn words_of(quad: u32) -> Quad {
    return Quad(0u, 1u, 2u, 3u) + 4u * quad;
}

// The offset of cell x in block `column`, clamped to the offsets that the block owns.
fn offset_in_block(band: Band, column: u32, x: u32) -> u32 {
    let start = column * BLOCK_CELLS;
    return GHOSTS + clamp(x + band.origin, start, start + BLOCK_CELLS) - start;
}

// The bits of a quad that come before `offset`, which is no later than the east ghosts.
fn bits_before(quad: u32, offset: u32) -> Quad {
    return (Quad(1u) << ((offset + WORDS - 1u - words_of(quad)) / WORDS)) - 1u;
}

// The bits of a quad of block `column` that own cells `left..right`.
fn bits_between(band: Band, column: u32, quad: u32, left: u32, right: u32) -> Quad {
    return bits_before(quad, offset_in_block(band, column, right)) & ~bits_before(quad, offset_in_block(band, column, left));
}

// The bits of `one` where `mask` is set, and of `other` elsewhere.
fn merge(mask: Quad, one: Quad, other: Quad) -> Quad {
    return (one & mask) | (other & ~mask);
}

fn count_bits(bits: Quad) -> u32 {
    let counts = countOneBits(bits);
    return counts.x + counts.y + counts.z + counts.w;
}

// Fills in a quad's ghosts from the same quad of the two blocks beside it, which must be full.
fn with_neighbours(west: Quad, centre: Quad, east: Quad) -> Quad {
    const LOW = Quad((1u << GHOST_BITS) - 1u);
    const HIGH = ~(LOW | OWNED);
    return (centre & OWNED) | ((west >> Quad(OWNED_BITS)) & LOW) | ((east << Quad(OWNED_BITS)) & HIGH);
}

fn rotated(words: Quad, bits: u32) -> Quad {
    return (words << Quad(bits % 32u)) | (words >> Quad((32u - bits) % 32u));
}

// Rotating a block's cells up by `distance` offsets takes two steps. First, each quad is loaded
// from the quad that this function names.
fn source_quad(quad: u32, distance: u32) -> u32 {
    return (quad - distance / 4u) % QUADS;
}

// This is the second step. A word that wraps from the last to the first also moves up by one bit.
fn rotated_block(quads: Block, distance: u32) -> Block {
    var by_quads: Block;
    #unroll quad QUADS {
        by_quads[quad] = rotated(quads[quad], (distance / 4u + QUADS - 1u - quad) / QUADS);
    }
    let by_two = (distance & 2u) != 0u;
    let by_one = (distance & 1u) != 0u;
    var block: Block;
    #unroll quad QUADS {
        let own = by_quads[quad];
        let earlier = rotated(by_quads[(quad + QUADS - 1u) % QUADS], u32(quad == 0u));
        let words = select(own, Quad(earlier.zw, own.xy), by_two);
        block[quad] = select(words, Quad(select(earlier.w, earlier.y, by_two), words.xyz), by_one);
    }
    return block;
}

// Moves each word's low 32 / WORDS bits WORDS apart.
fn spread(low_bits: Quad) -> Quad {
    if WORDS == 16u {
        return (low_bits & Quad(1u)) | ((low_bits & Quad(2u)) << Quad(15u));
    }
    var bits = low_bits & Quad(0xFFu);
    bits = (bits | (bits << Quad(12u))) & Quad(0x000F000Fu);
    bits = (bits | (bits << Quad(6u))) & Quad(0x03030303u);
    return (bits | (bits << Quad(3u))) & Quad(0x11111111u);
}

// Undoes `spread`.
fn compacted(spread_bits: Quad) -> Quad {
    if WORDS == 16u {
        return (spread_bits & Quad(1u)) | ((spread_bits >> Quad(15u)) & Quad(2u));
    }
    var bits = spread_bits & Quad(0x11111111u);
    bits = (bits | (bits >> Quad(3u))) & Quad(0x03030303u);
    bits = (bits | (bits >> Quad(6u))) & Quad(0x000F000Fu);
    return (bits | (bits >> Quad(12u))) & Quad(0xFFu);
}

// For each word of a quad, which of the WORDS cells from `position` on it holds.
fn phases(quad: u32, position: u32) -> Quad {
    return (words_of(quad) - position) % WORDS;
}

// Returns one quad's share of the 32 cells from `position` on, with the first cell in the lowest
// bit. It reads that quad of the position's block and of the next block.
fn plain_cells(own: Quad, next: Quad, quad: u32, position: u32) -> u32 {
    let skipped = (position % BLOCK_CELLS + phases(quad, position)) / WORDS;
    let low_bits = ((own & OWNED) >> (skipped + GHOST_BITS)) | ((next >> Quad(GHOST_BITS)) << (OWNED_BITS - skipped));
    let bits = spread(low_bits) << phases(quad, position);
    return bits.x | bits.y | bits.z | bits.w;
}

// Undoes `plain_cells`: returns the bits that a quad of block `column` owns of these 32 `cells`.
fn interleaved(cells: u32, position: u32, column: u32, quad: u32) -> Quad {
    let start = column * BLOCK_CELLS;
    if position + 32u <= start || position >= start + BLOCK_CELLS {
        return Quad();
    }
    let first = max(position, start);
    let bits = compacted(Quad(cells >> (first - position)) >> phases(quad, first));
    return (bits << ((first - start + phases(quad, first)) / WORDS + GHOST_BITS)) & OWNED;
}
