// Colours a map of activity, as `levels` in crates/core/src/glow.rs and `Palette::of_glow` do. They
// explain the numbers.
//
// It takes three dispatches. The first sums each column of texels, the second adds up the columns
// to find the contrast, and the third colours the texels.

#include dispatch
#include map

const SUM_COLUMNS = 0u;
const FIND_CONTRAST = 1u;

struct Glow {
    window: Window,
    // The packed colours of ash, and then of the three kinds of fire.
    stops: vec4<u32>,
    dead: u32,
    stage: u32,
    // Whether the dead cells are the ones to show, as under B0.
    is_inverted: u32,
}

// These hold the values' count, sum, squares and cubes. In entry 0, which is the result, they hold
// the low value, the high one, and the share of values that are above 0.
struct Sums {
    density: vec4<f32>,
    activity: vec4<f32>,
}

@group(0) @binding(0) var<uniform> params: Glow;
@group(0) @binding(1) var<storage, read> counts: array<u32>;
@group(0) @binding(2) var<storage, read> changing: array<u32>;
@group(0) @binding(3) var<storage, read_write> sums: array<Sums>;
@group(0) @binding(4) var<storage, read_write> colours: array<u32>;

fn cells_in(at: vec2<u32>) -> f32 {
    let cells = cells_of(params.window, wrapped(params.window.corner + at, grid_of(params.window)));
    return f32(cells.z - cells.x) * f32(cells.w - cells.y);
}

fn density_at(at: vec2<u32>) -> f32 {
    var count = 0u;
    for (var kind = 0u; kind < params.window.kinds; kind++) {
        count += counts[(at.y * params.window.size.x + at.x) * params.window.kinds + kind];
    }
    return select(f32(count), cells_in(at) - f32(count), params.is_inverted != 0u) / cells_in(at);
}

fn activity_at(at: vec2<u32>) -> f32 {
    return f32(changing[at.y * params.window.size.x + at.x]) / cells_in(at);
}

fn powers(value: f32) -> vec4<f32> {
    return vec4(f32(value > 0.0), value, value * value, value * value * value);
}

fn deviation(mean: f32, mean_square: f32) -> f32 {
    return sqrt(max(mean_square - mean * mean, 0.0));
}

fn contrast(total: vec4<f32>, least_high: f32) -> vec4<f32> {
    let means = total / (f32(params.window.size.x) * f32(params.window.size.y));
    let low = max(means.y - 2.5 * deviation(means.y, means.z), 0.0);
    let weighted = total / max(total.y, 1e-30);
    let high = max(weighted.z + 2.0 * deviation(weighted.z, weighted.w), least_high);
    return vec4(min(low, 0.9 * high), high, means.x, 0.0);
}

fn share(range: vec4<f32>, value: f32) -> f32 {
    return saturate((value - range.x) / (range.y - range.x));
}

fn bloom_weight(distance: i32) -> f32 {
    return select(select(0.0625, 0.25, abs(distance) == 1), 0.375, distance == 0);
}

fn colour_at(at: vec2<u32>) -> u32 {
    let ranges = sums[0];
    var bloom = 0.0;
    for (var down = -2; down <= 2; down++) {
        for (var across = -2; across <= 2; across++) {
            let near = bitcast<vec2<u32>>(vec2<i32>(at) + vec2(across, down));
            if all(near < params.window.size) {
                bloom += bloom_weight(across) * bloom_weight(down) * share(ranges.activity, activity_at(near));
            }
        }
    }
    let faintest = 0.75 - 0.69 * ranges.density.z;
    let brightest = 1.0 - 0.6 * ranges.density.z;
    let density = density_at(at);
    let ground = select(0.0, mix(faintest, brightest, share(ranges.density, density)), density > 0.0);
    let own = share(ranges.activity, activity_at(at));
    let own_heat = select(0.0, 0.1 + 0.6 * own + 0.3 * sqrt(own), activity_at(at) > 0.0);
    let bloom_strength = max(1.0 - 2.5 * sqrt(ranges.activity.z), 0.42);
    let along = 3.0 * max(own_heat, bloom_strength * sqrt(bloom));

    var colour = mix(unpack4x8unorm(params.dead), unpack4x8unorm(params.stops.x), ground);
    #unroll stop 3 {
        colour = mix(colour, unpack4x8unorm(params.stops[stop + 1u]), saturate(along - f32(stop)));
    }
    return pack4x8unorm(colour);
}

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let number = invocation_number(invocation);
    let size = params.window.size;
    var total: Sums;
    if params.stage == SUM_COLUMNS {
        if number < size.x {
            for (var y = 0u; y < size.y; y++) {
                total.density += powers(density_at(vec2(number, y)));
                total.activity += powers(activity_at(vec2(number, y)));
            }
            sums[number + 1u] = total;
        }
    } else if params.stage == FIND_CONTRAST {
        if number == 0u {
            for (var x = 1u; x <= size.x; x++) {
                total.density += sums[x].density;
                total.activity += sums[x].activity;
            }
            let least_fire = min(24.0 / exp2(2.0 * f32(params.window.level)), 0.1);
            sums[0] = Sums(contrast(total.density, 1e-20), contrast(total.activity, least_fire));
        }
    } else if number < size.x * size.y {
        colours[number] = colour_at(vec2(number % size.x, number / size.x));
    }
}
