// Adds a band's cells to the counts of some rows of a map's texels. Every cell counts, so a soup
// does not shimmer and a lone glider does not vanish.

#include layout
#include dispatch
#include map

struct Density {
    band: Band,
    window: Window,
    // How many invocations share one large texel, across and down.
    lanes_per_texel: vec2<u32>,
    first_row: u32,
    rows: u32,
}

@group(0) @binding(0) var<uniform> params: Density;
@group(0) @binding(1) var<storage, read> cells: array<Quad>;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;

// Counts the `wanted` cells by kind. Kind k is state k + 1, and the last kind is all other states.
fn count_kinds(y: u32, column: u32, quad: u32, wanted: Quad) -> vec4<u32> {
    var bit_planes: array<Quad, BIT_PLANES>;
    var left = Quad();
    #unroll plane BIT_PLANES {
        bit_planes[plane] = cells[quad_at(params.band, row_of(params.band, y), plane, column, quad)];
        left |= bit_planes[plane] & wanted;
    }
    if BIT_PLANES == 1u {
        return vec4(count_bits(left), 0u, 0u, 0u);
    }
    var found = vec4(0u);
    #unroll kind 4 {
        var same = left;
        #unroll plane BIT_PLANES {
            same &= select(~bit_planes[plane], bit_planes[plane], (((kind + 1u) >> plane) & 1u) == 1u);
        }
        same = select(same, left, kind + 1u == params.window.kinds);
        found[kind] = count_bits(same);
        left &= ~same;
    }
    return found;
}

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let number = invocation_number(invocation);
    let across = params.window.size.x * params.lanes_per_texel.x;
    let part = vec2(number % across, number / across);
    if part.y >= params.rows * params.lanes_per_texel.y {
        return;
    }
    let at = part / params.lanes_per_texel + vec2(0u, params.first_row);
    let share = part % params.lanes_per_texel;
    let texel = cells_of(params.window, wrapped(params.window.corner + at, grid_of(params.window)));
    let bottom = min(texel.w, params.band.top + params.band.rows);
    var found = vec4(0u);
    for (var column = column_of(params.band, texel.x) + share.x; column <= column_of(params.band, texel.z - 1u); column += params.lanes_per_texel.x) {
        #unroll quad QUADS {
            let wanted = bits_between(params.band, column, quad, texel.x, texel.z);
            // A small texel lies in only some of a wide block's quads.
            let end = select(0u, bottom, any(wanted != Quad()));
            for (var y = max(texel.y, params.band.top) + share.y; y < end; y += params.lanes_per_texel.y) {
                found += count_kinds(y, column, quad, wanted);
            }
        }
    }
    #unroll kind 4 {
        if (BIT_PLANES > 1u || kind == 0u) && found[kind] != 0u {
            atomicAdd(&counts[(at.y * params.window.size.x + at.x) * params.window.kinds + kind], found[kind]);
        }
    }
}
