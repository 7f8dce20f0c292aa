// Adds a band's cells to the counts of some rows of a map's texels. Every cell counts, so a soup
// does not shimmer and a lone glider does not vanish.

#include layout
#include dispatch
#include map

struct Density {
    band: Band,
    window: Window,
    // The invocations that share a large texel, across and down.
    shares: vec2<u32>,
    first_row: u32,
    rows: u32,
}

@group(0) @binding(0) var<uniform> job: Density;
@group(0) @binding(1) var<storage, read> cells: array<Quad>;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;

// The cells of each kind among `wanted`. Kind k is state k + 1, and the last is all the rest.
fn count_kinds(y: u32, column: u32, quad: u32, wanted: Quad) -> vec4<u32> {
    var planes: array<Quad, PLANES>;
    var left = Quad();
    #unroll plane PLANES {
        planes[plane] = cells[quad_at(job.band, row_of(job.band, y), plane, column, quad)];
        left |= planes[plane] & wanted;
    }
    if PLANES == 1u {
        return vec4(count_bits(left), 0u, 0u, 0u);
    }
    var found = vec4(0u);
    #unroll kind 4 {
        var same = left;
        #unroll plane PLANES {
            same &= select(~planes[plane], planes[plane], (((kind + 1u) >> plane) & 1u) == 1u);
        }
        same = select(same, left, kind + 1u == job.window.kinds);
        found[kind] = count_bits(same);
        left &= ~same;
    }
    return found;
}

@compute @workgroup_size(WORKGROUP)
fn main(place: Place) {
    let number = invocation_number(place);
    let across = job.window.size.x * job.shares.x;
    let part = vec2(number % across, number / across);
    if part.y >= job.rows * job.shares.y {
        return;
    }
    let at = part / job.shares + vec2(0u, job.first_row);
    let share = part % job.shares;
    let texel = cells_of(job.window, wrapped(job.window.corner + at, grid_of(job.window)));
    let bottom = min(texel.w, job.band.top + job.band.rows);
    var found = vec4(0u);
    for (var column = column_of(job.band, texel.x) + share.x; column <= column_of(job.band, texel.z - 1u); column += job.shares.x) {
        #unroll quad QUADS {
            let wanted = between(job.band, column, quad, texel.x, texel.z);
            // A small texel lies in only some of a wide block's quads.
            let end = select(0u, bottom, any(wanted != Quad()));
            for (var y = max(texel.y, job.band.top) + share.y; y < end; y += job.shares.y) {
                found += count_kinds(y, column, quad, wanted);
            }
        }
    }
    #unroll kind 4 {
        if (PLANES > 1u || kind == 0u) && found[kind] != 0u {
            atomicAdd(&counts[(at.y * job.window.size.x + at.x) * job.window.kinds + kind], found[kind]);
        }
    }
}
