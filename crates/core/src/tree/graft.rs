//! Adds the cells of one tree to another, at any place.

use super::{Children, EMPTY, Id, IdMap, LEAF_LEVEL, LEAF_SIDE, Nodes, Quadtree, Root};
use crate::{Result, life::Blend};

impl Quadtree {
    /// Draws the live cells of `other` over its own, moved by `shift`. A cell in state n gets
    /// `states[n]`. The cells must stay within reach. After an error, nothing has changed.
    pub fn graft(&mut self, other: &Self, shift: [i64; 2], states: &[u8]) -> Result<()> {
        let Some(bounds) = other.bounds() else { return Ok(()) };
        let nodes = &mut self.nodes;
        let mut added = other.copied_to(nodes, states)?.widened(self.root.level, nodes)?;
        if shift != [0; 2] {
            added = moved(added.covering(bounds.moved(shift), nodes)?, shift, nodes)?;
        }
        let own = self.root.widened(added.level, nodes)?;
        let node = overlaid(nodes, (own.node, added.node), own.level, &mut IdMap::default())?;
        self.root = Root { node, ..own }.narrowed(nodes)?;
        Ok(())
    }

    fn copied_to(&self, nodes: &mut Nodes, states: &[u8]) -> Result<Root> {
        let mut own_states = (0..=255).zip(states).take(1 << self.nodes.bit_planes);
        let keeps_states =
            self.nodes.bit_planes == nodes.bit_planes && own_states.all(|(old, &new)| old == new);
        let mut cells = self.nodes.empty_leaf()?;
        let node = self.fold(|node, level, children| {
            if level > LEAF_LEVEL {
                return nodes.join(children);
            }
            self.nodes.unpack(node, &mut cells);
            if keeps_states {
                return nodes.pack(&cells);
            }
            nodes.pack(&cells.recoloured(nodes.bit_planes, |state| states[usize::from(state)])?)
        })?;
        Ok(Root { node, ..self.root })
    }
}

/// The cells of `root`, moved by `shift`. They must stay within it.
fn moved(root: Root, shift: [i64; 2], nodes: &mut Nodes) -> Result<Root> {
    // Moving the cells is moving a window over them the other way.
    let mut four = [EMPTY; 4];
    four[usize::from(shift[0] > 0) + 2 * usize::from(shift[1] > 0)] = root.node;
    let offset = shift.map(|cells| cells.wrapping_neg() as u64);
    Ok(Root { node: window(nodes, four, root.level, offset, &mut IdMap::default())?, ..root })
}

/// The node of this `level` that lies within `four` others of that level, at an `offset` from their
/// top-left cell. Only the offset's bits below the level count.
fn window(
    nodes: &mut Nodes,
    four: Children,
    level: u32,
    offset: [u64; 2],
    known: &mut IdMap<Children, Id>,
) -> Result<Id> {
    let [across, down] = offset.map(|cells| cells & ((1 << level) - 1));
    if four == [EMPTY; 4] || [across, down] == [0; 2] {
        return Ok(four[0]);
    } else if let Some(&node) = known.get(&four) {
        return Ok(node);
    }
    let node = if level == LEAF_LEVEL {
        let plane = |plane: usize| {
            let leaves = four.map(|leaf| nodes.plane(leaf, plane));
            std::array::from_fn(|y| {
                let (half, y) = ((y + down as usize) / LEAF_SIDE, (y + down as usize) % LEAF_SIDE);
                let (west, east) = (leaves[2 * half][y], leaves[2 * half + 1][y]);
                ((u64::from(west) | u64::from(east) << 32) >> across) as u32
            })
        };
        let planes = Vec::from_iter((0..nodes.bit_planes).map(plane));
        nodes.leaf(&planes)?
    } else {
        let sixteen = four.map(|node| nodes.children(node));
        let [left, top] = [across, down].map(|cells| (cells >> (level - 1)) as usize);
        let at = |x: usize, y: usize| sixteen[y / 2 * 2 + x / 2][y % 2 * 2 + x % 2];
        let [a, b, c, d] = [0, 1, 2, 3].map(|quarter| {
            let (x, y) = (left + quarter % 2, top + quarter / 2);
            let four = [at(x, y), at(x + 1, y), at(x, y + 1), at(x + 1, y + 1)];
            window(nodes, four, level - 1, offset, known)
        });
        nodes.join([a?, b?, c?, d?])?
    };
    known.insert(four, node);
    Ok(node)
}

/// The node that has the live cells of `over`, and elsewhere the cells of `under`.
fn overlaid(
    nodes: &mut Nodes,
    (under, over): (Id, Id),
    level: u32,
    known: &mut IdMap<(Id, Id), Id>,
) -> Result<Id> {
    if under == EMPTY || over == EMPTY {
        return Ok(under | over);
    } else if let Some(&node) = known.get(&(under, over)) {
        return Ok(node);
    }
    let node = if level == LEAF_LEVEL {
        let (mut cells, mut added) = (nodes.empty_leaf()?, nodes.empty_leaf()?);
        nodes.unpack(under, &mut cells);
        nodes.unpack(over, &mut added);
        cells.paste((0, 0), &added, added.area(), Blend::Draw);
        nodes.pack(&cells)?
    } else {
        let (unders, overs) = (nodes.children(under), nodes.children(over));
        let [a, b, c, d] =
            [0, 1, 2, 3].map(|at| overlaid(nodes, (unders[at], overs[at]), level - 1, known));
        nodes.join([a?, b?, c?, d?])?
    };
    known.insert((under, over), node);
    Ok(node)
}
