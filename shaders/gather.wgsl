// Copies tori of an ensemble side by side, for the host to fetch. An entry of the list starts with
// a torus.

#include ensemble

@group(0) @binding(3) var<storage, read_write> gathered: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(place: Place) {
    let number = invocation_number(place);
    if number < job.count * TORUS_WORDS {
        let torus = list[job.first + number / TORUS_WORDS].x;
        gathered[number] = tori[torus * TORUS_WORDS + number % TORUS_WORDS];
    }
}
