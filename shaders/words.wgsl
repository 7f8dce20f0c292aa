// Reads a band as plain words. The shader that includes this binds `cells`.

// Cells `x..x + 32` of one plane of the torus's row y, without those from `end` on.
fn word_at(band: Band, y: u32, plane: u32, x: u32, end: u32) -> u32 {
    let row = row_of(band, y);
    let column = column_of(band, x);
    let next_column = min(column + 1u, band.columns - 1u);
    var word = 0u;
    #unroll quad QUADS {
        let own = cells[quad_at(band, row, plane, column, quad)];
        let next = cells[quad_at(band, row, plane, next_column, quad)];
        word |= plain_cells(own, next, quad, x + band.origin);
    }
    return word & (~0u >> (32u - min(end - x, 32u)));
}
