// A rule's circuit on blocks of one quad: it summarises a row, and makes two rows from four.

struct Pair {
    upper: Row,
    lower: Row,
}

// Each cell's neighbour on one side. Cells are *near* in pairs: x with y, and z with w.
fn west(b: Quad) -> Quad { return Quad(b.w << 1u, b.x, b.y, b.z); }
fn east(b: Quad) -> Quad { return Quad(b.y, b.z, b.w, b.x >> 1u); }
fn near(b: Quad) -> Quad { return b.yxwz; }
fn far(b: Quad) -> Quad { return Quad(b.w << 1u, b.z, b.y, b.x >> 1u); }

#include circuit
