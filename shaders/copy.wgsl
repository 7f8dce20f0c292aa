// Copies a buffer, so that the benchmark can measure the memory's bandwidth.

#include layout
#include access
#include dispatch

@group(0) @binding(0) var<uniform> count: u32;
@group(0) @binding(1) var<storage, read> source: array<Stored>;
@group(0) @binding(2) var<storage, read_write> copy: array<Stored>;

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let index = invocation_number(invocation);
    if index < count {
        copy[index] = source[index];
    }
}
