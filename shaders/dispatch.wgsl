// A dimension holds only 65,535 workgroups, so the host folds long dispatches into two.

const WORKGROUP = 64u;

struct Place {
    @builtin(workgroup_id) workgroup: vec3<u32>,
    @builtin(num_workgroups) workgroups: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
}

fn workgroup_number(place: Place) -> u32 {
    return place.workgroup.y * place.workgroups.x + place.workgroup.x;
}

fn invocation_number(place: Place) -> u32 {
    return workgroup_number(place) * WORKGROUP + place.lane;
}
