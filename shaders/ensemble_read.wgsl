// Copies some of an ensemble's tori side by side, so that the host can read them in one transfer.
// The first word of a list entry is the number of a torus.

#include ensemble

@group(0) @binding(3) var<storage, read_write> gathered: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let number = invocation_number(invocation);
    if number < params.count * TORUS_WORDS {
        let torus = list[params.first + number / TORUS_WORDS].x;
        gathered[number] = tori[torus * TORUS_WORDS + number % TORUS_WORDS];
    }
}
