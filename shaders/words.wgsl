// Reads a band as plain words. The shader that includes this binds `cells`.

// Cells `x..x + 32` of the line at `line`, without those from `end` on.
fn word_at(band: Band, line: u32, x: u32, end: u32) -> u32 {
    let column = column_of(x);
    let word = plain_cells(cells[line + column], cells[line + min(column + 1u, band.columns - 1u)], x + GHOSTS);
    return word & (~0u >> (32u - min(end - x, 32u)));
}
