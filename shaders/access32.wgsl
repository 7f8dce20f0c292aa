// How the step kernels reach memory: a block at a time.

alias Stored = Block;

fn fetched(stored: Stored) -> Block { return stored; }
fn stowed(block: Block) -> Stored { return block; }
