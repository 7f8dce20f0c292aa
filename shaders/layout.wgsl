// How cells lie in a buffer. No other shader knows this.
//
// A band is a list of rows. A row is one *line* for each bit plane, and a line is a list of
// *blocks* of four words. Cell x of a line has the *position* x + 8: the first and last eight
// positions are ghosts, copies of the cells across the wrap.
//
// A block owns 112 positions, dealt to its four words in turn, so that a cell's neighbours are
// the same bit of other words and only two words in four ever need a shift:
//
//     bit      31 30 |  29 ...  3  2 | 1 0
//     word x    .  . | 108 ...  4  0 | . .
//     word y    .  . | 109 ...  5  1 | . .
//     word z    .  . | 110 ...  6  2 | . .
//     word w    .  . | 111 ...  7  3 | . .
//
// The bits marked . mean nothing in memory. A step kernel fills them with eight cells from each
// neighbouring block, which lets it run eight generations without looking outside again.

alias Block = vec4<u32>;
alias Row = array<Block, PLANES>;

const OWNED = Block(0x3FFFFFFCu);

struct Band {
    // Cells across the torus.
    width: u32,
    // Blocks in a line.
    columns: u32,
    // The position of cell 0.
    origin: u32,
    // The torus's row that is this band's first.
    top: u32,
    rows: u32,
    // Rows copied from the neighbouring bands, above and below. A lone band has none.
    halo: u32,
    // Rows in the buffer, halo included, and how many groups they make.
    span: u32,
    groups: u32,
}

// A rectangle within one band, in the torus's columns and rows.
struct Piece {
    band: Band,
    left: u32,
    top: u32,
    width: u32,
    height: u32,
}

// The index of a line's first block. Rows count from the top of the buffer, halo included.
fn line_start(band: Band, row: u32, plane: u32) -> u32 {
    return (row * PLANES + plane) * band.columns;
}

// The column of the block that owns cell x.
fn column_of(x: u32) -> u32 {
    return (x + GHOSTS) / BLOCK_CELLS;
}

fn with_neighbours(west: Block, centre: Block, east: Block) -> Block {
    return (centre & OWNED) | ((west >> Block(28u)) & Block(3u)) | ((east >> Block(2u)) << Block(30u));
}

// Each cell's neighbour on one side. Cells are *near* in pairs: x with y, and z with w.
fn west(b: Block) -> Block { return Block(b.w << 1u, b.x, b.y, b.z); }
fn east(b: Block) -> Block { return Block(b.y, b.z, b.w, b.x >> 1u); }
fn near(b: Block) -> Block { return b.yxwz; }
fn far(b: Block) -> Block { return Block(b.w << 1u, b.z, b.y, b.x >> 1u); }

// The bits of block `column` that own positions before that of cell x.
fn before(column: u32, x: u32) -> Block {
    let start = column * BLOCK_CELLS;
    let count = clamp(x + GHOSTS, start, start + BLOCK_CELLS) - start;
    return ((Block(1u) << ((count + Block(3u, 2u, 1u, 0u)) / 4u)) - 1u) << Block(2u);
}

// The bits of block `column` that own cells `left..right`.
fn between(column: u32, left: u32, right: u32) -> Block {
    return before(column, right) & ~before(column, left);
}

// The word of its block, and the bit of that word, that own cell x.
fn word_of(x: u32) -> u32 { return (x + GHOSTS) % 4u; }
fn bit_of(x: u32) -> u32 { return 2u + (x + GHOSTS) % BLOCK_CELLS / 4u; }

// For each word, which of the four cells from `position` on it holds.
fn phases(position: u32) -> Block {
    return (Block(0u, 1u, 2u, 3u) - position) & Block(3u);
}

// The 32 cells from `position` on, the first in the lowest bit, from its block and the next.
fn plain_cells(block: Block, next: Block, position: u32) -> u32 {
    let skipped = (position % BLOCK_CELLS + phases(position)) / 4u;
    var bits = ((block & OWNED) >> (skipped + 2u)) | ((next >> Block(2u)) << (28u - skipped));
    bits &= Block(0xFFu);
    bits = (bits | (bits << Block(12u))) & Block(0x000F000Fu);
    bits = (bits | (bits << Block(6u))) & Block(0x03030303u);
    bits = (bits | (bits << Block(3u))) & Block(0x11111111u);
    bits <<= phases(position);
    return bits.x | bits.y | bits.z | bits.w;
}

// The reverse: the part that block `column` owns of 32 `cells` from `position` on.
fn dealt(cells: u32, position: u32, column: u32) -> Block {
    let start = column * BLOCK_CELLS;
    if position + 32u <= start || position >= start + BLOCK_CELLS {
        return Block();
    }
    let first = max(position, start);
    var bits = (Block(cells >> (first - position)) >> phases(first)) & Block(0x11111111u);
    bits = (bits | (bits >> Block(3u))) & Block(0x03030303u);
    bits = (bits | (bits >> Block(6u))) & Block(0x000F000Fu);
    bits = (bits | (bits >> Block(12u))) & Block(0xFFu);
    return (bits << ((first - start + phases(first)) / 4u + 2u)) & OWNED;
}

// The bits of `one` where `mask` is set, and of `other` elsewhere.
fn merge(mask: Block, one: Block, other: Block) -> Block {
    return (one & mask) | (other & ~mask);
}

fn count_bits(block: Block) -> u32 {
    return dot(countOneBits(block), Block(1u));
}
