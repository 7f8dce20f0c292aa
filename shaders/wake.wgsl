// Flags the tiles that an edit has touched, so that the next pass steps them. See tiles.wgsl.

#include dispatch

struct TileRect {
    // The number of the top-left tile, among those of all bands.
    first: u32,
    // Tiles across the torus.
    columns: u32,
    across: u32,
    down: u32,
}

@group(0) @binding(0) var<uniform> job: TileRect;
@group(0) @binding(1) var<storage, read_write> flags: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(place: Place) {
    let number = invocation_number(place);
    if number < job.across * job.down {
        flags[job.first + number / job.across * job.columns + number % job.across] = CHANGED << 1u;
    }
}
