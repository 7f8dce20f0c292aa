// Includes a rule's circuit for blocks of one quad. Its `summarise` works out what the rows above
// and below need to know of a row, and its `combine` makes two new rows from four summaries.

struct Pair {
    upper: Row,
    lower: Row,
}

// Each of these gives every cell's neighbour on one side. Word x is paired with y, and z with w. A
// cell's `near` neighbour is in the same pair, and its `far` one is on the other side.
fn west(b: Quad) -> Quad { return Quad(b.w << 1u, b.x, b.y, b.z); }
fn east(b: Quad) -> Quad { return Quad(b.y, b.z, b.w, b.x >> 1u); }
fn near(b: Quad) -> Quad { return b.yxwz; }
fn far(b: Quad) -> Quad { return Quad(b.w << 1u, b.z, b.y, b.x >> 1u); }

#include circuit
