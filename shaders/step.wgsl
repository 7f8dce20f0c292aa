// What the step kernels share: their buffers, their tiles, and loading and storing rows.

#include layout
#include dispatch
#include tiles
#include access

struct Pair {
    upper: Row,
    lower: Row,
}

#include circuit

struct List {
    counts: array<u32, 2>,
    tiles: array<u32>,
}

@group(0) @binding(0) var<uniform> job: Pass;
@group(0) @binding(1) var<storage, read> front: array<Stored>;
@group(0) @binding(2) var<storage, read_write> back: array<Stored>;
@group(0) @binding(3) var<storage, read> list: List;

fn tiles_to_step() -> u32 {
    return select(job.band.columns * job.strips, list.counts[job.turn], job.listed != 0u);
}

fn tile_to_step(index: u32) -> Tile {
    var number = index;
    if job.listed != 0u {
        number = list.tiles[index];
    }
    return tile_numbered(job, number);
}

// The buffer's row that is `offset` rows below the row GHOSTS above the tile. A lone band wraps
// onto itself, however few rows it has.
fn row_from(tile: Tile, offset: u32) -> u32 {
    let all = job.band.rows + 2u * job.band.halo;
    return (job.band.halo + tile.top + offset + (all - 1u) * GHOSTS) % all;
}

fn row_after(row: u32) -> u32 {
    // Before the end, the subtraction wraps round to a huge number.
    return min(row + 1u, row + 1u - job.band.rows - 2u * job.band.halo);
}

fn load_row(tile: Tile, row: u32) -> Row {
    // What lies beyond the first and last blocks cannot reach a real cell within a pass.
    let left = max(tile.column, 1u) - 1u;
    let right = min(tile.column + 1u, job.band.columns - 1u);
    var cells: Row;
    #unroll plane PLANES {
        let line = line_start(job.band, row, plane);
        cells[plane] = with_neighbours(
            fetched(front[line + left]),
            fetched(front[line + tile.column]),
            fetched(front[line + right]),
        );
    }
    return cells;
}

// Stores the tile's row `y`, unless the tile has no such row.
fn store_row(tile: Tile, y: u32, cells: Row) {
    if y < tile.rows {
        #unroll plane PLANES {
            back[line_start(job.band, job.band.halo + tile.top + y, plane) + tile.column] = stowed(cells[plane]);
        }
    }
}
