// A map cuts the torus into a grid of *texels*, each 2^level cells on a side, and holds a window
// of that grid, which may cross the wrap. The last texel of a row or column takes the remainder.

struct Window {
    // Cells across and down the torus.
    torus: vec2<u32>,
    // The window's top-left texel in the grid, and its size in texels.
    corner: vec2<u32>,
    size: vec2<u32>,
    level: u32,
    // The kinds of cell that are counted apart: colours, or alive and dying.
    kinds: u32,
}

fn grid_of(window: Window) -> vec2<u32> {
    return max(window.torus >> vec2(window.level), vec2(1u));
}

// Returns `at` modulo `size`. `at` must be less than twice `size`.
fn wrapped(at: vec2<u32>, size: vec2<u32>) -> vec2<u32> {
    return min(at, at - size);
}

// The cells of the grid's `texel`: the first in xy, and the one past the last in zw.
fn cells_of(window: Window, texel: vec2<u32>) -> vec4<u32> {
    let end = select((texel + 1u) << vec2(window.level), window.torus, texel + 1u == grid_of(window));
    return vec4(texel << vec2(window.level), end);
}

const OUTSIDE = 0xFFFFFFFFu;

// The index of the grid's `texel` in the window, or OUTSIDE.
fn index_of(window: Window, texel: vec2<u32>) -> u32 {
    let at = wrapped(texel + grid_of(window) - window.corner, grid_of(window));
    return select(OUTSIDE, at.y * window.size.x + at.x, all(at < window.size));
}
