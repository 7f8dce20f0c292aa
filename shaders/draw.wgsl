// Draws the torus: straight from a band's storage buffer, or from a map's colours.
//
// An f32 cannot name a cell of a large torus, so a pixel's cell is a whole-number origin plus a
// small offset. `Projection` in src/view/camera.rs does the same sums to find what a click hits.

#include layout
#include map

const ONE = 262144u;

struct Transform {
    // The cell under the middle of the first pixel, and how far into it that is, in 1/ONE.
    origin: vec2<u32>,
    fraction: vec2<u32>,
    first_pixel: vec2<u32>,
    // The cells per pixel. Zoomed in, `step` has it in 1/ONE. Otherwise `step` is 0 and `stride`
    // has it.
    step: u32,
    stride: f32,
}

struct View {
    band: Band,
    window: Window,
    transform: Transform,
    // The packed colours of the grid lines and of every tenth line, with their opacity. A tenth line
    // lies before each cell whose column or row, plus `tens`, is a multiple of ten.
    lines: vec2<u32>,
    tens: vec2<u32>,
    // The packed colour of each state.
    states: array<vec4<u32>, 64>,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read> words: array<u32>;

// One triangle that covers the viewport.
@vertex
fn full_screen_triangle(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

fn cell_under(pixel: vec2<u32>) -> vec2<u32> {
    let torus = vec2<f32>(view.window.torus);
    var offset = vec2<f32>((view.transform.fraction + pixel * view.transform.step) / ONE);
    if view.transform.step == 0u {
        offset = floor(vec2<f32>(view.transform.fraction) / f32(ONE) + vec2<f32>(pixel) * view.transform.stride);
    }
    // Half a cell keeps the division clear of whole numbers, where it could round either way.
    offset -= floor((offset + 0.5) / torus) * torus;
    return wrapped(view.transform.origin + min(vec2<u32>(max(offset, vec2(0.0))), view.window.torus - 1u), view.window.torus);
}

fn with_lines(pixel: vec2<u32>, colour: u32) -> vec4<f32> {
    let on_lines = (view.transform.fraction + pixel * view.transform.step) % ONE < vec2(view.transform.step);
    let on_tens = (cell_under(pixel) + view.tens) % 10u == vec2(0u);
    let line = unpack4x8unorm(select(view.lines.x, view.lines.y, any(on_lines & on_tens)));
    return vec4(mix(unpack4x8unorm(colour).rgb, line.rgb, select(0.0, line.a, any(on_lines))), 1.0);
}

@fragment
fn from_cells(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let pixel = vec2<u32>(position.xy) - view.transform.first_pixel;
    let cell = cell_under(pixel);
    let row = cell.y - view.band.top;
    if row >= view.band.rows {
        discard;
    }
    let word = word_of(view.band, cell.x);
    var state = 0u;
    #unroll plane BIT_PLANES {
        let quad = quad_at(view.band, view.band.halo + row, plane, column_of(view.band, cell.x), word / 4u);
        state |= ((words[quad * 4u + word % 4u] >> bit_of(view.band, cell.x)) & 1u) << plane;
    }
    if BIT_PLANES == 1u {
        return with_lines(pixel, select(view.states[0].x, view.states[0].y, state == 1u));
    }
    return with_lines(pixel, view.states[state / 4u][state % 4u]);
}

@fragment
fn from_map(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let pixel = vec2<u32>(position.xy) - view.transform.first_pixel;
    let texel = min(cell_under(pixel) >> vec2(view.window.level), grid_of(view.window) - 1u);
    let index = index_of(view.window, texel);
    return with_lines(pixel, select(words[min(index, arrayLength(&words) - 1u)], view.states[0].x, index == OUTSIDE));
}
