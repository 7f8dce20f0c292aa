// Numbers the workgroups of a dispatch. A dimension holds only 65,535 of them, so the host folds a
// longer dispatch into two, and the last row of that may have some to spare.

struct Submission {
    // This differs from one submission to the next: see fence.wgsl.
    fence: u32,
    // The workgroups in a row of a folded dispatch. The built-in `num_workgroups` has the same
    // number, but on Direct3D it is wrong inside a function and in an indirect dispatch.
    dispatch_width: u32,
}

@group(0) @binding(10) var<uniform> submission: Submission;

struct Invocation {
    @builtin(workgroup_id) workgroup: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
}

fn workgroup_number(workgroup: vec3<u32>) -> u32 {
    return workgroup.y * submission.dispatch_width + workgroup.x;
}

fn invocation_number(invocation: Invocation) -> u32 {
    return workgroup_number(invocation.workgroup) * WORKGROUP + invocation.lane;
}
