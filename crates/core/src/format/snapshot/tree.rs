//! The cells of a version 4 snapshot: a list of the leaves and nodes of a tree, children first.

use std::io::Write;

use super::{
    CHUNK, CrcWriter,
    read::{damaged, number},
    write::stored_form,
};
use crate::{
    Result,
    format::Contents,
    tree::{EMPTY, HIGHEST_ROOT, LEAF_LEVEL, LEAF_SIDE, LOWEST_ROOT, Quadtree, Root},
};

/// Writes a whole snapshot of a `tree` that has cells.
pub(in crate::format) fn write_tree(
    contents: &Contents,
    tree: &Quadtree,
    out: &mut (impl Write + ?Sized),
) -> Result<()> {
    let list = tree_list(tree)?;
    let mut bytes = Vec::new();
    let mut writer = CrcWriter::start(contents, true, &mut bytes);
    writer.put(&[&(list.len() as u64).to_le_bytes()], &mut bytes);
    for chunk in list.chunks(CHUNK) {
        writer.put_chunk(stored_form(chunk.to_vec())?, &mut bytes);
        out.write_all(&std::mem::take(&mut bytes))?;
    }
    Ok(())
}

/// The list of a `tree`.
pub fn tree_list(tree: &Quadtree) -> Result<Vec<u8>> {
    let (mut list, mut count) = (Vec::new(), 0u32);
    tree.fold(|node, level, children: [u32; 4]| {
        list.push(level as u8);
        count += 1;
        if level == LEAF_LEVEL {
            let planes = (0..tree.nodes.bit_planes).flat_map(|plane| tree.nodes.plane(node, plane));
            list.extend(planes.flat_map(u32::to_le_bytes));
        } else {
            list.extend(children.map(u32::to_le_bytes).as_flattened());
        }
        Ok(count)
    })?;
    Ok(list)
}

/// Makes the tree of a `list`.
pub fn read_tree(mut list: &[u8], bit_planes: usize) -> Result<Quadtree> {
    let mut tree = Quadtree::new(bit_planes, None);
    let mut entries = vec![Root::EMPTY];
    while !list.is_empty() {
        let level = number(&mut list, 1)? as u32;
        let length = if level == LEAF_LEVEL { 4 * LEAF_SIDE * bit_planes } else { 16 };
        let bytes = list.split_off(..length).ok_or_else(|| damaged("damaged"))?;
        let words =
            Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
        let child = |at: usize| match entries.get(words[at] as usize) {
            _ if words[at] == 0 => Ok(EMPTY),
            Some(child) if child.level + 1 == level => Ok(child.node),
            _ => Err(damaged("damaged")),
        };
        let node = match level {
            LEAF_LEVEL => tree.nodes.leaf(words.as_chunks().0)?,
            _ => tree.nodes.join([child(0)?, child(1)?, child(2)?, child(3)?])?,
        };
        tree.root = Root { node, level };
        entries.push(tree.root);
    }
    if !(LOWEST_ROOT..=HIGHEST_ROOT).contains(&tree.root.level) {
        return Err(damaged("damaged"));
    }
    tree.root = tree.root.narrowed(&mut tree.nodes)?;
    Ok(tree)
}
