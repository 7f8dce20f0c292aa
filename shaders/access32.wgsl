// How the kernels reach memory: a quad at a time.

alias Stored = Quad;

fn fetched(stored: Stored) -> Quad { return stored; }
fn stowed(words: Quad) -> Stored { return words; }
