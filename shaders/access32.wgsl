// The kernels' usual access to memory, which loads and stores four 32-bit words at a time.

alias Stored = Quad;

fn from_stored(stored: Stored) -> Quad { return stored; }
fn to_stored(words: Quad) -> Stored { return words; }
