// Steps groups of 64 boards by a generation, one cell of a group in each invocation. A bit is a board, as in
// `sliced.rs`.

#include dispatch

alias Bits = vec2<u32>;

struct Groups {
    width: u32,
    height: u32,
    count: u32,
    wraps: u32,
}

@group(0) @binding(0) var<uniform> groups: Groups;
@group(0) @binding(1) var<storage, read> front: array<Bits>;
@group(0) @binding(2) var<storage, read_write> back: array<Bits>;
// For each group, ten for a dead cell and ten for a live one: the boards on which it is alive next, by the sum of
// all nine cells.
@group(0) @binding(3) var<storage, read> outcomes: array<Bits>;

fn either(choice: Bits, one: Bits, other: Bits) -> Bits {
    return (one & choice) | (other & ~choice);
}

fn add_three(bits: array<Bits, 3>) -> array<Bits, 2> {
    return array(bits[0] ^ bits[1] ^ bits[2], either(bits[0] ^ bits[1], bits[2], bits[0]));
}

@compute @workgroup_size(WORKGROUP)
fn main(invocation: Invocation) {
    let number = invocation_number(invocation);
    let size = vec2(groups.width, groups.height);
    let group = number / (size.x * size.y);
    if group >= groups.count {
        return;
    }
    let at = vec2(number % size.x, number / size.x % size.y);
    var ones: array<Bits, 3>;
    var twos: array<Bits, 3>;
    #unroll row 3 {
        var cells: array<Bits, 3>;
        #unroll column 3 {
            let near = at + vec2(column, row) - 1u;
            let wrapped = select(near, select(size - 1u, vec2(0u), near == size), near >= size);
            cells[column] = select(Bits(), front[(group * size.y + wrapped.y) * size.x + wrapped.x], groups.wraps == 1u || all(near < size));
        }
        let sum = add_three(cells);
        ones[row] = sum[0];
        twos[row] = sum[1];
    }
    let low = add_three(ones);
    let high = add_three(twos);
    var by_pairs: array<Bits, 5>;
    #unroll pair 5 {
        let first = 20u * group + 2u * pair;
        by_pairs[pair] = either(front[number], either(low[0], outcomes[first + 11u], outcomes[first + 10u]), either(low[0], outcomes[first + 1u], outcomes[first]));
    }
    let two = low[1] ^ high[0];
    let carry = low[1] & high[0];
    let below_eight = either(high[1] ^ carry, either(two, by_pairs[3], by_pairs[2]), either(two, by_pairs[1], by_pairs[0]));
    back[number] = either(high[1] & carry, by_pairs[4], below_eight);
}
