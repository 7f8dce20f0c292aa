//! `@TREE`: a decision diagram, node by node, with the root last.

use super::{Line, error_at, words};
use crate::{
    Result,
    error::bail,
    life::diagram::{
        Diagram, Reading,
        place::{C, E, N, NE, NW, S, SE, SW, W},
    },
};

/// Each node's depth and entries. At depth 1 they are states, and otherwise earlier nodes.
struct Nodes(Vec<(u32, Vec<u32>)>);

impl Reading for Nodes {
    type Seen = u32;

    fn see(&mut self, &node: &u32, _: usize, state: u8) -> Result<u32> {
        Ok(self.0[node as usize].1[usize::from(state)])
    }

    fn result(&self, &state: &u32) -> u8 {
        state as u8
    }
}

/// Returns the number of states, and the diagram.
pub(super) fn parse(lines: &[Line<'_>]) -> Result<(u32, Diagram)> {
    let setting = |key: &str| {
        let value = |&(_, line): &Line<'_>| {
            line.strip_prefix(key)?.trim_start().strip_prefix('=')?.trim().parse::<u32>().ok()
        };
        lines.iter().find_map(value)
    };
    let (Some(states @ 2..=256), Some(neighbours @ (4 | 8)), Some(promised)) =
        (setting("num_states"), setting("num_neighbors"), setting("num_nodes"))
    else {
        bail!(
            Rule,
            "a @TREE needs num_states= from 2 to 256, num_neighbors= 4 or 8, and num_nodes="
        );
    };
    let mut nodes: Vec<(u32, Vec<u32>)> = Vec::new();
    for &(number, line) in lines.iter().filter(|(_, line)| !line.starts_with("num_")) {
        let numbers: Option<Vec<u32>> = words(line).map(|word| word.parse().ok()).collect();
        let Some((&depth, entries)) = numbers.as_deref().and_then(<[u32]>::split_first) else {
            return Err(error_at(number, "a node of a @TREE has only whole numbers"));
        };
        let is_right = |&entry: &u32| match depth {
            1 => entry < states,
            _ => nodes.get(entry as usize).is_some_and(|child| child.0 + 1 == depth),
        };
        if entries.len() != states as usize || !entries.iter().all(is_right) {
            let why = format!(
                "a node is a depth and {states} numbers: states at depth 1, and otherwise earlier nodes of the depth below"
            );
            return Err(error_at(number, why));
        }
        nodes.push((depth, entries.to_vec()));
    }
    if nodes.len() != promised as usize || nodes.last().is_none_or(|root| root.0 != neighbours + 1)
    {
        bail!(
            Rule,
            "the @TREE has {} of its {promised} nodes, and the last must have depth {}: it may be cut short",
            nodes.len(),
            neighbours + 1
        );
    }
    let inputs = &[NW, NE, SW, SE, N, W, E, S, C][8 - neighbours as usize..];
    Ok((states, Diagram::of(Nodes(nodes), promised - 1, states, inputs)?))
}
