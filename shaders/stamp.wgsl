// Runs last in each submission, so that the host can tell that all of it ran.

#include dispatch

@group(0) @binding(1) var<storage, read_write> stamp: u32;

@compute @workgroup_size(1)
fn main() {
    stamp = submission.stamp;
}
