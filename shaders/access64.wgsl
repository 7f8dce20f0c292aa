// The same bytes as two 64-bit halves, for lavapipe alone. It runs a loop over its lanes for each
// component of each load and store, and those loops are most of a pass's time there.

alias Stored = vec2<u64>;

fn fetched(stored: Stored) -> Quad {
    return Quad(vec2<u32>(stored), vec2<u32>(stored >> vec2(32u))).xzyw;
}

fn stowed(words: Quad) -> Stored {
    return Stored(words.xz) | (Stored(words.yw) << vec2(32u));
}
