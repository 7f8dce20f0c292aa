// Accesses the same bytes as access32.wgsl, but as two 64-bit halves. Only lavapipe gets this. It
// loops over its lanes for each component of a load or store, which is most of a pass's time.

alias Stored = vec2<u64>;

fn from_stored(stored: Stored) -> Quad {
    return Quad(vec2<u32>(stored), vec2<u32>(stored >> vec2(32u))).xzyw;
}

fn to_stored(words: Quad) -> Stored {
    return Stored(words.xz) | (Stored(words.yw) << vec2(32u));
}
