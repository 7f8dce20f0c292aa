// Measures how fast a device runs a rule's circuit, on a ring of four rows that never leave the
// registers. No kernel that uses the same circuit can be faster.

#include layout
#include dispatch
#include pairs

@group(0) @binding(0) var<uniform> salt: u32;
@group(0) @binding(1) var<storage, read_write> results: array<Quad>;

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let seed = results[invocation.lane] + salt + invocation_number(invocation) * Quad(3u, 5u, 7u, 11u);
    var top = Pair(Row(Block(seed * 0x9E3779B1u)), Row(Block(seed * 0x85EBCA77u)));
    var bottom = Pair(Row(Block(seed * 0xC2B2AE3Du)), Row(Block(seed * 0x27D4EB2Fu)));
    for (var done = 0u; done < ITERATIONS; done++) {
        #unroll twice 2 {
            let a = summarise(top.upper);
            let b = summarise(top.lower);
            let c = summarise(bottom.upper);
            let d = summarise(bottom.lower);
            top = combine(a, b, c, d);
            bottom = combine(c, d, a, b);
        }
    }
    results[WORKGROUP + invocation_number(invocation)] = top.upper[0][0] ^ top.lower[0][0] ^ bottom.upper[0][0] ^ bottom.lower[0][0];
}
