//! Follows the cells of a run whose picture is fitted to them, and so has no layout until the end.
//! The generations that the picture needs are kept until then, and played back.

use teralife_core::glow::LOOK_AHEAD;

use crate::{
    Cells, EngineKind, Options, PictureOptions, Rect, Result, Size, Soup, Universe,
    error::bail,
    format::{
        Strip,
        snapshot::{read_tree, tree_list},
    },
    life::Blend,
    memory,
    progress::{Progress, now},
    universe::pictures::{Camera, Layout, Medium},
};

/// The cells of one generation.
pub(super) struct Kept {
    pub generation: u64,
    /// For each frame that shows it, the share of the film that has played.
    pub frames: Vec<f64>,
    /// Each block has its top-left cell.
    blocks: Vec<([i64; 2], Cells)>,
    /// Or else, the cells as the list of a tree.
    tree: Option<Vec<u8>>,
    bytes: u64,
}

impl Kept {
    /// Puts these cells into a universe from [`Follower::stand_in`].
    pub fn restore(&self, universe: &mut Universe) -> Result<()> {
        universe.fill(Soup::EMPTY)?;
        universe.contents.generation = self.generation;
        if let (Some(list), Some(engine)) = (&self.tree, universe.driver.tree()) {
            let tree = read_tree(list, universe.contents.rule.bit_planes())?;
            return now(engine.graft(&tree, [0; 2], &Vec::from_iter(0..=255)));
        }
        let mut blocks = self.blocks.iter();
        blocks.try_for_each(|([x, y], cells)| universe.blend(*x, *y, cells, Blend::Draw))
    }
}

#[derive(Default)]
pub(super) struct Follower {
    /// The rectangle around the first cells that were seen, and that around all of them.
    first: Option<Rect>,
    touched: Option<Rect>,
    pub kept: Vec<Kept>,
}

impl Follower {
    /// Makes room in the picture for the present cells, and returns their bounds.
    pub async fn touch(&mut self, universe: &mut Universe) -> Result<Option<Rect>> {
        let bounds = universe.shown_bounds().await?;
        self.first = self.first.or(bounds);
        self.touched = self.touched.into_iter().chain(bounds).reduce(Rect::union);
        Ok(bounds)
    }

    /// Keeps the present cells for some `frames`, and makes room for them.
    pub async fn keep(&mut self, universe: &mut Universe, frames: Vec<f64>) -> Result<()> {
        // What has been kept so far may double before this is asked again.
        if memory::shortfall(self.kept.iter().map(|kept| kept.bytes).sum()).is_some() {
            bail!(Memory, "there is no memory for more frames of the picture: give it a region");
        }
        let shown = self.touch(universe).await?;
        let has_b0 = universe.rule().fills_empty_space();
        let bounds = if has_b0 { Some(universe.size().rect()) } else { shown };
        let mut kept = Kept {
            generation: universe.generation(),
            frames,
            blocks: Vec::new(),
            tree: None,
            bytes: 0,
        };
        if let Some(engine) = universe.driver.tree() {
            let list = kept.tree.insert(tree_list(engine.cells().await?)?);
            kept.bytes = list.len() as u64;
        } else if let Some(bounds) = bounds {
            let keep = |strip: Strip| {
                for (left, cells) in strip.blocks {
                    let Some(used) = cells.bounds() else { continue };
                    let (across, down) = (left + used.x, strip.top + used.y);
                    let trimmed = cells.crop(used)?;
                    kept.bytes += 4 * trimmed.words().len() as u64;
                    kept.blocks.push((
                        [bounds.x + i64::from(across), bounds.y + i64::from(down)],
                        trimmed,
                    ));
                }
                Ok(())
            };
            let occupancy = universe.occupancy(bounds).await?;
            occupancy
                .scan(bounds, &mut |rect| universe.read(rect), &Progress::default(), keep)
                .await?;
        }
        self.kept.push(kept);
        Ok(())
    }

    /// A camera that shows all the cells that have been touched.
    pub fn camera(
        &self,
        options: &PictureOptions,
        medium: Medium,
        of: &Universe,
    ) -> Result<Camera> {
        let layout = Layout::around(self.touched, options, medium, of.size());
        Camera::new(
            options,
            self.first.map_or(layout, |first| layout.starting_at(first)),
            of.rule(),
        )
    }

    /// An empty universe in which the kept cells look as they did in the `original`. It is the plane
    /// if that serves, since a second torus might not fit in memory.
    pub async fn stand_in(&self, original: &Universe) -> Result<Universe> {
        let (size, rule) = (original.size(), original.rule());
        let reach = self.touched.map(|touched| touched.widened(LOOK_AHEAD));
        let stays_inside =
            reach.is_none_or(|reach| size.grid_reach().intersection(reach) == Some(reach));
        let size = if stays_inside && !rule.fills_empty_space() { Size::PLANE } else { size };
        let has_trees = self.kept.iter().any(|kept| kept.tree.is_some());
        let engine = if has_trees { EngineKind::HashLife } else { EngineKind::Cpu };
        let options = Options::new().engine(engine).threads(original.threads);
        Universe::new_async(size, rule, &options).await
    }
}
