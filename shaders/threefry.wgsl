// Threefry-2x32 with 20 rounds, exactly as in `life/threefry.rs`.

fn threefry_round(state: vec2<u32>, rotation: u32) -> vec2<u32> {
    let sum = state.x + state.y;
    return vec2(sum, ((state.y << rotation) | (state.y >> (32u - rotation))) ^ sum);
}

fn threefry(key: vec2<u32>, counter: vec2<u32>) -> vec2<u32> {
    let keys = vec3(key, key.x ^ key.y ^ 0x1BD11BDAu);
    var state = counter + key;
    #unroll group 5 {
        let by = select(vec4(13u, 15u, 26u, 6u), vec4(17u, 29u, 16u, 24u), group % 2u == 1u);
        state = threefry_round(threefry_round(threefry_round(threefry_round(state, by.x), by.y), by.z), by.w);
        state += vec2(keys[(group + 1u) % 3u], keys[(group + 2u) % 3u] + group + 1u);
    }
    return state;
}
