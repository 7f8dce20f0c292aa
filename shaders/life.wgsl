// Life's circuit for wide.wgsl, on GPUs where any function of three inputs is one instruction. It
// takes 7.5 gates a word. For other rules, `circuit/emit.rs` generates the same three items.
//
// WGSL has no such instruction, so the driver must fuse each formula into one, and whether it does
// depends on the spelling. These were found by timing 300 on an H100, where they make 482
// instructions of 480 gates; the shortest spellings make 682, and a kernel a quarter slower.
// Do not simplify them, or change the order of their operands, without timing it there.

fn majority(a: u32, b: u32, c: u32) -> u32 { return (((b ^ c) | a) ^ a) ^ (b | c); }
fn parity(a: u32, b: u32, c: u32) -> u32 { return ((a & b) ^ c) ^ ((a ^ b) | a); }
fn even(a: u32, b: u32, c: u32) -> u32 { return (((b | c) ^ a) ^ b) ^ (c | ~b); }
fn all_equal(a: u32, b: u32, c: u32) -> u32 { return ((a | ~(b ^ c)) ^ a) ^ (b & c); }
// Takes a's bit where b is set, and c's elsewhere.
fn either(a: u32, b: u32, c: u32) -> u32 { return ((a ^ c) & b) ^ c; }
// These are named by their truth tables, in which bit 4a + 2b + c is the result.
fn gate_4d(a: u32, b: u32, c: u32) -> u32 { return ~(((a & b) ^ (a | c)) ^ (b & c)); }
fn gate_9e(a: u32, b: u32, c: u32) -> u32 { return (((b & c) | a) ^ c) ^ b; }
fn gate_0b(a: u32, b: u32, c: u32) -> u32 { return (((a ^ c) | c) | ~b) ^ a; }

// A cell, and the two bits of the sum of itself and the cells above and below it.
alias Summary = array<u32, 3>;
const CELL = 0u;
const ONES = 1u;
const TWOS = 2u;

fn summarise(north: Word, centre: Word, south: Word, is_even: bool) -> Summary {
    let twos = majority(north[0], centre[0], south[0]);
    #if MULTIPLIES
    // As numbers, the three words add up to ones + 2 * twos. That takes the parity off the logic
    // units and gives it to the multipliers, which are idle. Two rows share the sum of their pair.
    let pair = select(north[0], centre[0], is_even) * params.one + select(centre[0], south[0], is_even);
    let outer = select(south[0], north[0], is_even);
    let ones = twos * params.minus_two + (outer * params.one + pair);
    #else
    let ones = parity(north[0], centre[0], south[0]);
    #end
    return Summary(centre[0], ones, twos);
}

// The next generation of columns b and c, which lie between a and d. This is the circuit of
// `circuit/stored.rs`. A search found it, so its inner signals have no plain meaning.
fn combine(a: Summary, b: Summary, c: Summary, d: Summary) -> WordPair {
    // Three gates depend on the middle columns alone, and serve both.
    let first = majority(c[TWOS], c[ONES], b[TWOS]);
    let second = gate_4d(c[TWOS], c[ONES], b[TWOS]);
    let third = all_equal(second, c[ONES], b[ONES]);

    let left_even = even(c[ONES], b[ONES], a[ONES]);
    let left_dies = gate_9e(either(left_even, third, second), first, a[TWOS]);
    let left = gate_0b(left_dies, left_even, b[CELL]);

    let right_even = even(c[ONES], b[ONES], d[ONES]);
    let right_dies = gate_9e(either(right_even, third, second), first, d[TWOS]);
    let right = gate_0b(right_dies, right_even, c[CELL]);
    return WordPair(Word(left), Word(right));
}
