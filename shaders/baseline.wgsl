// The usual way to write Life, for the benchmark to compare with: one u32 for each cell, one
// invocation for each cell, one generation for each dispatch.

#include dispatch

@group(0) @binding(0) var<uniform> size: vec2<u32>;
@group(0) @binding(1) var<storage, read> front: array<u32>;
@group(0) @binding(2) var<storage, read_write> back: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let index = invocation_number(invocation);
    let at = vec2(index % size.x, index / size.x);
    if at.y >= size.y {
        return;
    }
    let before = select(at, size, at == vec2(0u)) - 1u;
    let after = select(at + 1u, vec2(0u), at + 1u == size);
    let rows = vec3(before.y, at.y, after.y) * size.x;
    let neighbours = front[rows.x + before.x] + front[rows.x + at.x] + front[rows.x + after.x]
        + front[rows.y + before.x] + front[rows.y + after.x]
        + front[rows.z + before.x] + front[rows.z + at.x] + front[rows.z + after.x];
    back[index] = u32((neighbours | front[index]) == 3u);
}
