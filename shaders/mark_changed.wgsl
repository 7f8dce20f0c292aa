// Flags the tiles that an edit has touched as CHANGED, so the next pass steps them: see tiles.wgsl.

#include dispatch

struct TileRect {
    // The number of the top-left tile, among those of all bands.
    first: u32,
    // Tiles across the torus.
    columns: u32,
    across: u32,
    down: u32,
}

@group(0) @binding(0) var<uniform> params: TileRect;
@group(0) @binding(1) var<storage, read_write> flags: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let number = invocation_number(invocation);
    if number < params.across * params.down {
        flags[params.first + number / params.across * params.columns + number % params.across] = CHANGED << 1u;
    }
}
