// The usual way to write Bosco's rule, for the benchmark to compare with: one u32 and one invocation for each
// cell, which reads each of its neighbours.

#include dispatch

@group(0) @binding(0) var<uniform> size: vec2<u32>;
@group(0) @binding(1) var<storage, read> front: array<u32>;
@group(0) @binding(2) var<storage, read_write> back: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let index = invocation_number(invocation);
    if index >= size.x * size.y {
        return;
    }
    let corner = (vec2(index % size.x, index / size.x) + 5u * size - 5u) % size;
    var sum = 0u;
    var y = corner.y;
    for (var down = 0u; down < 11u; down++) {
        var x = corner.x;
        for (var across = 0u; across < 11u; across++) {
            sum += front[y * size.x + x];
            x = select(x + 1u, 0u, x + 1u == size.x);
        }
        y = select(y + 1u, 0u, y + 1u == size.y);
    }
    back[index] = u32(sum >= 34u && sum <= select(45u, 58u, front[index] == 1u));
}
