// Runs last in each submission and writes its fence value, so the host can tell that all of it ran.

#include dispatch

@group(0) @binding(1) var<storage, read_write> fence: u32;

@compute @workgroup_size(1)
fn main() {
    fence = submission.fence;
}
