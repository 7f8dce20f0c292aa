// Turns a map's counts into colours, and keeps each texel's age if ages are shown.
//
// A texel's age is the number of generations for which its count has been the same each time
// that the map was made. For a texel of one cell, that is how long it has been alive, or dead.

#include dispatch
#include map

struct Shading {
    window: Window,
    // The window that `old_ages` belongs to; empty if there are none.
    old: Window,
    // The packed colours of each kind, and then those for newborn, grown, old and a fresh trail.
    kinds: vec4<u32>,
    ages: vec4<u32>,
    dead: u32,
    shows_ages: u32,
    generations: u32,
    // Whether the dead cells are the ones to show, as under B0. There is then one kind.
    is_inverted: u32,
}

// The ages at which a cell has the oldest colour, and at which a trail is gone.
const OLD = 64.0;
const FADED = 24.0;

@group(0) @binding(0) var<uniform> params: Shading;
@group(0) @binding(1) var<storage, read> counts: array<u32>;
// Each word has 16 bits of a texel's count above 16 bits of its age.
@group(0) @binding(2) var<storage, read> old_ages: array<u32>;
@group(0) @binding(3) var<storage, read_write> ages: array<u32>;
@group(0) @binding(4) var<storage, read_write> colours: array<u32>;

// Keeps even one cell in a texel visible. It mirrors `strength` in `palette.rs`.
fn strength(density: f32) -> f32 {
    return select(0.0, 0.3 + 0.7 * sqrt(density), density > 0.0);
}

fn age_of(texel: vec2<u32>, count: u32) -> u32 {
    let index = index_of(params.old, texel);
    if index == OUTSIDE {
        // A texel that was not in the last map counts as newborn, or else as long dead.
        return select(0u, 0xFFFFu, count == 0u);
    }
    let old = old_ages[index];
    // A cell that was erased leaves no trail, and nor does one that may have died long ago.
    let after_change = select(0u, min(params.generations - 1u, 0xFFFFu), count == 0u);
    return select(after_change, min((old & 0xFFFFu) + params.generations, 0xFFFFu), (old >> 16u) == (count & 0xFFFFu));
}

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let index = invocation_number(invocation);
    let at = vec2(index % params.window.size.x, index / params.window.size.x);
    if at.y >= params.window.size.y {
        return;
    }
    let texel = wrapped(params.window.corner + at, grid_of(params.window));
    let cells = cells_of(params.window, texel);
    let extent = cells.zw - cells.xy;
    var count = 0u;
    var colour = vec4(0.0);
    #unroll kind 4 {
        if kind < params.window.kinds {
            let live = counts[index * params.window.kinds + kind];
            let found = select(live, extent.x * extent.y - live, params.is_inverted != 0u);
            count += found;
            colour += f32(found) * unpack4x8unorm(params.kinds[kind]);
        }
    }
    colour /= f32(max(count, 1u));
    var share = strength(f32(count) / (f32(extent.x) * f32(extent.y)));
    if params.shows_ages != 0u {
        let age = age_of(texel, count);
        ages[index] = (count << 16u) | age;
        let along = 2.0 * min(log2(1.0 + f32(age)) / log2(1.0 + OLD), 1.0);
        colour = mix(unpack4x8unorm(params.ages.x), unpack4x8unorm(params.ages.y), min(along, 1.0));
        colour = mix(colour, unpack4x8unorm(params.ages.z), max(along - 1.0, 0.0));
        if count == 0u {
            colour = unpack4x8unorm(params.ages.w);
            share = 0.55 * max(1.0 - f32(age) / FADED, 0.0);
        }
    }
    colours[index] = pack4x8unorm(mix(unpack4x8unorm(params.dead), colour, share));
}
