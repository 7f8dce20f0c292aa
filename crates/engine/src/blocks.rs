//! Lists where a tree's cells are, for those who must visit them all.

use teralife_core::{Rect, Result, Size, error::bail, life::Area, tree::Quadtree, units::grouped};

use crate::cpu::joined_across;

/// A tree's cells are listed in blocks of this level, and never in more than so many.
pub const BLOCK_LEVEL: u32 = 7;
const MOST_BLOCKS: usize = if cfg!(target_arch = "wasm32") { 1 << 20 } else { 1 << 24 };

/// Some parts of `rect` that hold all the cells that `tree` has in it. It fails if they are too many to
/// visit.
pub fn blocks_of(tree: &Quadtree, rect: Rect) -> Result<impl Iterator<Item = Rect>> {
    let is_whole = tree.bounds().is_some_and(|bounds| rect.contains(bounds));
    let is_hopeless = is_whole && tree.occupied_squares(BLOCK_LEVEL) > MOST_BLOCKS as u128;
    let blocks = move || {
        tree.squares(rect, BLOCK_LEVEL).filter_map(move |block| block.rect().intersection(rect))
    };
    if is_hopeless || !is_whole && blocks().nth(MOST_BLOCKS).is_some() {
        let most = grouped((MOST_BLOCKS as u64) << (2 * BLOCK_LEVEL));
        bail!(
            Size,
            "the pattern covers more than {most} cells, too many to visit one by one: only .mc and .tlife files take it"
        );
    }
    Ok(blocks())
}

/// The same for those who have a grid's coordinates. It also fails if some cells are beyond those.
pub fn blocks_on_grid(tree: &Quadtree, rect: Rect) -> Result<impl Iterator<Item = Rect>> {
    let grid = Size::PLANE.rect();
    let wanted = tree.bounds().and_then(|bounds| bounds.intersection(rect));
    if wanted.is_some_and(|wanted| !grid.contains(wanted)) {
        let most = grouped(Size::MAX_SIDE / 2);
        bail!(
            Size,
            "the pattern reaches over {most} cells from (0, 0), too far to visit cell by cell: only .mc and .tlife files take it"
        );
    }
    blocks_of(tree, rect.intersection(grid).unwrap_or(Rect::new(0, 0, 0, 0)))
}

/// Those blocks as areas, in the order that `Occupancy` needs.
pub fn areas_of(tree: &Quadtree, rect: Rect) -> Result<Vec<Area>> {
    Ok(joined_across(blocks_on_grid(tree, rect)?.map(|block| Size::PLANE.area_of(block)).collect()))
}
