// The unit of stepping and of skipping: one block across, one strip of rows down.

// What the last pass did to a tile.
const EMPTY = 0u;
const SETTLED = 1u;
const CHANGED = 2u;

struct Pass {
    band: Band,
    // Strips in this band, in the bands above it, and in all.
    strips: u32,
    strips_above: u32,
    all_strips: u32,
    generations: u32,
    // A pass may be cut into slices; this dispatch does every `slices`th workgroup's share.
    slice: u32,
    slices: u32,
    // Which of the list's two counts belongs to this pass.
    turn: u32,
    // A tile is stepped if its own flag, or a neighbour's, is at least this.
    wake: u32,
    // Whether there is a list at all; without one every tile is stepped.
    listed: u32,
}

struct Tile {
    column: u32,
    // Its first row, counted from the band's first.
    top: u32,
    rows: u32,
}

// Strips differ in height by at most one row.
fn tile_numbered(job: Pass, number: u32) -> Tile {
    let band = job.band;
    let strip = number / band.columns;
    let rows = band.rows / job.strips;
    let taller = band.rows % job.strips;
    return Tile(number % band.columns, strip * rows + min(strip, taller), rows + u32(strip < taller));
}
