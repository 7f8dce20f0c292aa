// Makes a word of each mask in each invocation, if its row lies in this band. See slab.wgsl.

#include slab
#include words

@group(0) @binding(1) var<storage, read> cells: array<Quad>;
@group(0) @binding(2) var<storage, read_write> masks: array<u32>;

alias BitPlanes = array<u32, BIT_PLANES>;

fn in_state(bit_planes: BitPlanes, state: u32) -> u32 {
    var same = ~0u;
    #unroll plane BIT_PLANES {
        same &= bit_planes[plane] ^ (((state >> plane) & 1u) - 1u);
    }
    return same;
}

// This supplies `masks_of(bit_planes)`.
#include masks

// Where position `at - before` is on a ring of `length`, or `length` if it is beyond a dead edge.
fn wrapped(at: u32, before: u32, length: u32) -> u32 {
    if at >= before && at - before < length {
        return at - before;
    }
    return select((at + length - before % length) % length, length, BOUNDED);
}

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let band = slab.band;
    let number = invocation_number(invocation);
    let row = number / line_words();
    let word = number % line_words();
    let y = wrapped(slab.top + row, slab.radius, slab.world_height);
    let is_dead = y == slab.world_height;
    if row >= slab.height + 2u * slab.radius || (!is_dead && y - band.top >= band.rows) {
        return;
    }
    var bit_planes: BitPlanes;
    var x = wrapped(32u * word, 32u * slab.border, band.width);
    // Round a narrow torus, the same cells come several times.
    for (var done = 0u; done < 32u && x < band.width && !is_dead;) {
        #unroll plane BIT_PLANES {
            bit_planes[plane] |= word_at(band, y, plane, x, band.width) << done;
        }
        done += band.width - x;
        x = select(0u, band.width, BOUNDED);
    }
    let found = masks_of(bit_planes);
    #unroll mask MASKS {
        masks[(row * MASKS + mask) * line_words() + word] = found[mask];
    }
}
