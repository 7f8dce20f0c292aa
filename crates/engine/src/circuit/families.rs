//! Builds the whole circuit of a rule around its [decision] of who lives.
//!
//! Each family of rules says which states count as alive, what else it needs to know of a row, and
//! how a cell's bit planes change. [`reference`](crate::reference) does the same one cell at a time.

use super::{
    Circuit, GateSet, Netlist, Side, Wire, decision,
    netlist::{A, B, C},
};
use teralife_core::{
    Rule,
    life::{CENTRE, Family},
};

/// The signals from which a family computes a cell's next state.
struct CellInputs<'a> {
    /// The cell's bit planes.
    bit_planes: &'a [Wire],
    /// Whether it is alive now.
    alive: Wire,
    /// Whether the rule's table has it alive next.
    lives: Wire,
    /// The family's own summaries of the outer row, row b and row c.
    rows: [&'a [Wire]; 3],
    /// Whether it is in row b, so that the outer row is above it.
    is_upper: bool,
}

/// One of QuadLife's colours in two bits, which add by xor. State 4 is zero, as a dead cell is.
type Colour = [Wire; 2];

struct Builder {
    net: Netlist,
    set: GateSet,
    family: Family,
    /// The places of the neighbours.
    neighbours: u32,
}

impl Builder {
    fn alive(&mut self, bit_planes: &[Wire]) -> Wire {
        match self.family {
            // Of three states, only 1 is odd.
            Family::Plain | Family::Generations(3) | Family::History => bit_planes[0],
            Family::Generations(_) | Family::WireWorld => {
                let dying = self.net.any(bit_planes[1], &bit_planes[2..]);
                self.net.and_not(bit_planes[0], dying)
            }
            _ => self.net.any(bit_planes[0], &bit_planes[1..]),
        }
    }

    /// What the family needs to know of a row, besides who is alive.
    fn summary(&mut self, bit_planes: &[Wire]) -> Vec<Wire> {
        match self.family {
            // For each of three rows, whether it has a boundary among the neighbours that it gives.
            Family::History => {
                let boundary = self.net.and(bit_planes[1], bit_planes[2]);
                let [west, east] =
                    [Side::West, Side::East].map(|side| self.net.shift(side, boundary));
                let of_row = |row: u32| {
                    let given =
                        (0..3).filter(|x| (self.neighbours | CENTRE) >> (3 * row + x) & 1 == 1);
                    let sides = given.filter(|&x| x != 1).map(|x| if x == 0 { west } else { east });
                    self.net.any(boundary, &sides.collect::<Vec<_>>())
                };
                [0, 1, 2].map(of_row).into()
            }
            Family::Infection(2) => self.row_sum(bit_planes[1]).into(),
            Family::Infection(_) => {
                let own = [bit_planes[0], bit_planes[1]];
                let [near, far] = [Side::Near, Side::Far]
                    .map(|side| own.map(|plane| self.net.shift(side, plane)));
                let [sum, correction] = self.sum_and_correction([own, near, far]);
                [&sum[..], &correction, &[self.net.xor(sum[0], sum[1])]].concat()
            }
            _ => Vec::new(),
        }
    }

    fn next(&mut self, cell: &CellInputs<'_>) -> Vec<Wire> {
        match self.family {
            Family::Generations(states) => self.generations(cell, states),
            Family::Infection(2) => self.immigration(cell),
            Family::Infection(_) => self.quadlife(cell),
            Family::History => self.history(cell),
            Family::WireWorld => self.wire_world(cell),
            _ => vec![cell.lives],
        }
    }

    /// Heads and tails count up, and a wire loses its high bit to become a head.
    fn wire_world(&mut self, cell: &CellInputs<'_>) -> Vec<Wire> {
        let (low, high, net) = (cell.bit_planes[0], cell.bit_planes[1], &mut self.net);
        let (stays, is_tail) = (net.and_not(low, cell.lives), net.and_not(high, low));
        vec![high, net.or(stays, is_tail)]
    }

    /// A boundary counts as beside itself, and so is never born.
    fn history(&mut self, cell: &CellInputs<'_>) -> Vec<Wire> {
        let ([outer, b, c], net) = (cell.rows, &mut self.net);
        let [alive, twos, fours] = [0, 1, 2].map(|plane| cell.bit_planes[plane]);
        let [north, own, south] = if cell.is_upper { [outer, b, c] } else { [b, c, outer] };
        let (boundary, is_beside) = (net.and(twos, fours), net.any(own[1], &[north[0], south[2]]));
        let killed = net.and(alive, is_beside);
        let barred = net.or(killed, boundary);
        let lives = net.and_not(cell.lives, barred);
        // States 3 to 6 have a mark, which they keep.
        let is_three = net.and(alive, twos);
        let is_marked = net.or(is_three, fours);
        let is_five = net.and(alive, fours);
        let stays_five = net.and(is_five, lives);
        let was_alive = net.or(alive, twos);
        let was_unmarked = net.and_not(was_alive, is_marked);
        let twos_if_dead = net.or(was_unmarked, boundary);
        let twos_if_alive = net.and_not(is_marked, is_five);
        let (if_alive, if_dead) = (net.and(twos_if_alive, lives), net.and_not(twos_if_dead, lives));
        let dead_mark = net.and_not(is_marked, lives);
        vec![lives, net.or(if_alive, if_dead), net.or(dead_mark, stays_five)]
    }

    /// A cell that is not alive next counts up, and goes from the last state to 0.
    fn generations(&mut self, cell: &CellInputs<'_>, states: u16) -> Vec<Wire> {
        let (bit_planes, net) = (cell.bit_planes, &mut self.net);
        let dying = net.any(bit_planes[1], &bit_planes[2..]);
        let lives = net.and_not(cell.lives, dying);
        if states == 3 {
            return vec![lives, net.and_not(bit_planes[0], lives)];
        }
        let occupied = net.or(dying, bit_planes[0]);
        let mut ages = net.and_not(occupied, lives);
        if !states.is_power_of_two() {
            // No state is higher, so one that has all the bits of the last is the last.
            let set_planes = (0..bit_planes.len()).filter(|plane| (states - 1) >> plane & 1 == 1);
            let last =
                set_planes.map(|plane| bit_planes[plane]).reduce(|all, bit| net.and(all, bit));
            ages = net.and_not(ages, last.unwrap_or(bit_planes[0]));
        }
        let odd = net.and_not(ages, bit_planes[0]);
        let mut next = vec![net.or(odd, lives)];
        let mut carry = bit_planes[0];
        for &plane in &bit_planes[1..] {
            let sum = net.xor(plane, carry);
            next.push(net.and(sum, ages));
            carry = net.and(plane, carry);
        }
        next
    }

    /// State 2 is plane 1. A newborn has it if two or three of its parents do.
    fn immigration(&mut self, cell: &CellInputs<'_>) -> Vec<Wire> {
        let ([outer, b, c], net) = (cell.rows, &mut self.net);
        let (differ, both) = (net.xor(b[0], c[0]), net.and(b[0], c[0]));
        let (pair, carry) = (net.any(b[1], &[c[1], both]), net.and(differ, outer[0]));
        let most = net.any(pair, &[outer[1], carry]);
        let colour = self.inherit(cell, 1, most);
        vec![self.net.xor(cell.lives, colour), colour]
    }

    /// Planes 0 and 1 are a [`Colour`]. Read as elements of the field GF(4), parents p, q and r
    /// have the child √(pq + qr + rp), whether they agree or not. A dead cell adds nothing to that,
    /// so it can be taken over all nine cells, a row at a time. It comes to the correction of the
    /// three rows' sums, plus each row's own correction.
    fn quadlife(&mut self, cell: &CellInputs<'_>) -> Vec<Wire> {
        let [outer, b, c] = cell.rows;
        let own = |row: &[Wire]| [row[2], row[3]];
        let pair = self.add(own(b), own(c));
        let [most, rest] = if self.set == GateSet::Ternary {
            // Each of the three disagreements is one gate, given the xor of a sum's bits.
            let net = &mut self.net;
            let [low, high, both] =
                [0, 1, 4].map(|bit| net.gate((A ^ B) | (A ^ C), [b[bit], c[bit], outer[bit]]));
            let most = [0, 1]
                .map(|bit| net.gate(A ^ B ^ C, [pair[bit], own(outer)[bit], [high, low][bit]]));
            [most, [both, both]]
        } else {
            let [_, of_sums] = self.sum_and_correction([b, c, outer].map(|row| [row[0], row[1]]));
            [self.add(pair, own(outer)), of_sums]
        };
        let newborn = self.add(most, rest);
        let [low, high] = [0, 1].map(|plane| self.inherit(cell, plane, newborn[plane]));
        let named = self.net.or(low, high);
        vec![low, high, self.net.xor(cell.lives, named)]
    }

    fn add(&mut self, left: Colour, right: Colour) -> Colour {
        [0, 1].map(|bit| self.net.xor(left[bit], right[bit]))
    }

    /// The sum of three colours, and the correction that turns it into their child: the sum of the
    /// two colours among them if there are just two, and otherwise zero.
    fn sum_and_correction(&mut self, [first, second, third]: [Colour; 3]) -> [Colour; 2] {
        let (u, v) = (self.add(first, second), self.add(first, third));
        let (sum, net) = (self.add(u, third), &mut self.net);
        // Whether they disagree in the low bit, in the high bit, and in the xor of the two.
        let [u_xor, v_xor] = if self.set == GateSet::Ternary {
            // Nothing else then reads `u` or `v`, and they merge into the gates below.
            let all = net.xor(sum[0], sum[1]);
            [first, second].map(|[low, high]| net.gate(A ^ B ^ C, [all, low, high]))
        } else {
            [u, v].map(|[low, high]| net.xor(low, high))
        };
        let [low, high, both] =
            [(u[0], v[0]), (u[1], v[1]), (u_xor, v_xor)].map(|(u, v)| net.or(u, v));
        [sum, [net.xor(high, both), net.xor(low, both)]]
    }

    /// A plane that survivors keep and newborns take from `newborn`.
    fn inherit(&mut self, cell: &CellInputs<'_>, plane: usize, newborn: Wire) -> Wire {
        let taken = self.net.and_not(newborn, cell.alive);
        let either = self.net.or(taken, cell.bit_planes[plane]);
        self.net.and(either, cell.lives)
    }

    /// For each cell, the ones and twos of `centre` summed over itself and its row's neighbours.
    fn row_sum(&mut self, centre: Wire) -> [Wire; 2] {
        let net = &mut self.net;
        let (near, far) = (net.shift(Side::Near, centre), net.shift(Side::Far, centre));
        if self.set == GateSet::Ternary {
            return [A ^ B ^ C, A & B | A & C | B & C]
                .map(|table| net.gate(table, [centre, near, far]));
        }
        let differ = net.xor(centre, near);
        let twos = if self.set == GateSet::Fused {
            let both = net.and(centre, near);
            net.gate(A & B | C, [differ, far, both])
        } else {
            let (both, carry) = (net.and(centre, near), net.and(differ, far));
            net.or(both, carry)
        };
        [net.xor(differ, far), twos]
    }
}

pub(super) fn build(rule: Rule, set: GateSet) -> Circuit {
    let decision = decision::for_rule(rule, set);
    let bit_planes = rule.bit_planes();
    let builder = |inputs| Builder {
        net: Netlist::new(inputs),
        set,
        family: rule.family(),
        neighbours: rule.neighbours().mask(),
    };

    // A summary is the bit planes, a row's five inputs to a decision, and the family's own part.
    let mut row = builder(bit_planes);
    let mut summary: Vec<Wire> = (0..bit_planes as Wire).collect();
    let (alive, own) = (row.alive(&summary), row.summary(&summary));
    summary.extend([row.net.shift(Side::West, alive), alive, row.net.shift(Side::East, alive)]);
    summary.extend(row.row_sum(alive));
    summary.extend(own);

    let mut rows = builder(4 * summary.len());
    let wires: Vec<Wire> = (0..rows.net.inputs as Wire).collect();
    let part = |row: usize, range: std::ops::Range<usize>| &wires[row * summary.len()..][range];
    let mut next = Vec::new();
    for (middle, outer) in [(1, 0), (2, 3)] {
        let own_planes = part(middle, 0..bit_planes);
        let alive = match rule.family() {
            // This is carried in place of a plane that nothing else reads.
            Family::Infection(_) => part(middle, bit_planes..bit_planes + 3)[1],
            // Working it out again is cheaper than another register.
            _ => rows.alive(own_planes),
        };
        let inputs = if rule.counts_all_eight() {
            let sums = [outer, 1, 2].map(|row| part(row, bit_planes + 3..bit_planes + 5));
            [sums.concat(), vec![alive]].concat()
        } else {
            [middle - 1, middle, middle + 1]
                .map(|row| part(row, bit_planes..bit_planes + 5))
                .concat()
        };
        let lives = rows.net.include(&decision, &inputs)[0];
        let own = [outer, 1, 2].map(|row| part(row, bit_planes + 5..summary.len()));
        next.extend(rows.next(&CellInputs {
            bit_planes: own_planes,
            alive,
            lives,
            rows: own,
            is_upper: middle == 1,
        }));
    }

    // Keep each signal of the summary once, and only if `combine` reads it.
    let combine = rows.net.pruned_to(&next);
    let is_read =
        |index: &usize| (0..4).any(|row| combine.reads((row * summary.len() + index) as Wire));
    let mut kept: Vec<Wire> =
        (0..summary.len()).filter(is_read).map(|index| summary[index]).collect();
    kept.push(0);
    kept.sort_unstable();
    kept.dedup();
    let place = |row: usize, wire: &Wire| {
        (row * kept.len() + kept.binary_search(wire).unwrap_or(0)) as Wire
    };
    let renamed: Vec<Wire> =
        (0..4).flat_map(|row| summary.iter().map(move |wire| place(row, wire))).collect();
    let mut narrow = Netlist::new(4 * kept.len());
    narrow.outputs = narrow.include(&combine, &renamed);
    let [summarise, combine] = [row.net.pruned_to(&kept), narrow]
        .map(|netlist| if set == GateSet::Ternary { netlist.merged() } else { netlist });
    Circuit { set, summarise, combine }
}
