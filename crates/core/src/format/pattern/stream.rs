//! The second reading of a file, which hands its cells to a torus.

use super::Pattern;
use crate::{
    Cells, Error, Rect, Result, Rule, Size,
    error::bail,
    format::{
        Batch, Header,
        canvas::{Block, Canvas},
        detect,
    },
    identity::shape::{Cell, Shape},
    life::{Area, Blend},
    progress::Progress,
};

/// A tree is handed over in squares of this level, so many at a time.
const TREE_BLOCK_LEVEL: u32 = 8;
const QUEUED_BLOCKS: usize = 256;

impl Pattern {
    /// The cells that loading the pattern gives, in the smallest rectangle that holds them and in
    /// the states of `rule`; see [`Self::warnings`].
    ///
    /// That rectangle is [`Self::bounds`], unless the file holds the complement of a B0 rule's
    /// cells. Then the live cells are the rest of its torus.
    pub fn to_cells(&self, rule: Rule) -> Result<Cells> {
        crate::progress::now(self.true_cells(rule, &Progress::default()))
    }
}

#[doc(hidden)]
impl Pattern {
    /// The same as [`Self::to_cells`], with its progress.
    pub async fn true_cells(&self, rule: Rule, progress: &Progress) -> Result<Cells> {
        let Some(size) = self.size().filter(|&size| self.is_complemented(size)) else {
            return self.cells(rule, progress).await;
        };
        let mut torus = self.drawn_on(size, Rule::LIFE, progress).await?;
        torus.invert();
        match torus.bounds() {
            Some(used) => torus.crop(used)?.in_bit_planes(rule.bit_planes()),
            None => Cells::with_bit_planes(0, 0, rule.bit_planes()),
        }
    }

    /// The cells within [`Self::bounds`] as the file has them, in the states of `rule`.
    pub async fn cells(&self, rule: Rule, progress: &Progress) -> Result<Cells> {
        match self.fitted()? {
            Some((size, moved)) => moved.drawn_on(size, rule, progress).await,
            None => Cells::with_bit_planes(0, 0, rule.bit_planes()),
        }
    }

    /// The same cells as [`Self::true_cells`], in memory that follows their number and not their bounds.
    pub async fn shape(&self, rule: Rule, progress: &Progress) -> Result<Shape> {
        if self.size().is_some_and(|size| self.is_complemented(size)) {
            return Ok(Shape::of(&self.true_cells(rule, progress).await?));
        }
        let mut cells = Vec::new();
        let add = |(left, top): (u32, u32), block: &Cells| {
            let cell = |(x, y, value): (u32, u32, u8)| Cell {
                x: (left + x).into(),
                y: (top + y).into(),
                value,
            };
            cells.extend(block.live().map(cell));
            std::future::ready(Ok(()))
        };
        if let Some((size, moved)) = self.fitted()? {
            moved.stream(size, rule, progress, add).await?;
        }
        Ok(Shape::new(cells))
    }

    /// The torus that just holds its cells, if it has any, and the pattern moved onto that.
    fn fitted(&self) -> Result<Option<(Size, Self)>> {
        let Some(Rect { width, height, .. }) = self.extent else { return Ok(None) };
        let Ok(size) = Size::from_sides(width, height) else {
            bail!(
                Size,
                "the pattern spans {width}x{height} cells, which only a run on the plane takes"
            );
        };
        Ok(Some((size, self.moved_to(size.rect().x, size.rect().y))))
    }

    /// A whole torus of `size`, with the cells as the file has them.
    async fn drawn_on(&self, size: Size, rule: Rule, progress: &Progress) -> Result<Cells> {
        let mut cells = Cells::with_bit_planes(size.width(), size.height(), rule.bit_planes())?;
        let draw = |corner, block: &Cells| {
            cells.paste(corner, block, block.area(), Blend::Draw);
            std::future::ready(Ok(()))
        };
        self.stream(size, rule, progress, draw).await?;
        Ok(cells)
    }

    /// Hands the cells to `draw` in blocks, each within a torus of `size` and in the states of `rule`.
    pub async fn stream<F>(
        &self,
        size: Size,
        rule: Rule,
        progress: &Progress,
        mut draw: impl FnMut((u32, u32), &Cells) -> F,
    ) -> Result<()>
    where
        F: Future<Output = Result<()>>,
    {
        self.check_fits_as(size, rule, false)?;
        let Some(extent) = self.extent else { return Ok(()) };
        let states = self.states_under(rule);
        if let Some(tree) = &self.tree {
            let total = tree.occupied_squares(TREE_BLOCK_LEVEL) as u64;
            let mut blocks = Vec::new();
            for (done, square) in (1..).zip(tree.squares(extent, TREE_BLOCK_LEVEL)) {
                let slab = (square.corner[0], square.corner[1], tree.read(square.rect())?);
                blocks.extend(self.blocks_of(slab, size, rule, &states)?);
                if blocks.len() >= QUEUED_BLOCKS || done == total {
                    draw_all(std::mem::take(&mut blocks), &mut draw).await?;
                    progress.tick(done, total).await?;
                }
            }
            return Ok(());
        }
        let in_file = |error: Error| error.in_file(self.source.name.as_deref());
        let (mut reader, position) = detect::open(&self.source, self.kind).map_err(in_file)?;
        let mut header = Header {
            overriding: self.header.overriding,
            known: self.rule(),
            nearby: self.source.nearby.clone(),
            ..Header::default()
        };
        let mut batch = Batch::default();
        let corner = size.locate(extent.x + self.shift[0], extent.y + self.shift[1]);
        let mut canvas = Canvas::new(size, rule.bit_planes(), extent, corner);
        let mut more = true;
        while more {
            more = reader.read(&mut header, &mut batch).map_err(in_file)?;
            if let Some(slab) = batch.slab.take() {
                draw_all(self.blocks_of(slab, size, rule, &states)?, &mut draw).await?;
            }
            canvas.draw_words(&mut batch, &states).map_err(in_file)?;
            while !batch.runs.is_empty() {
                canvas.draw(&mut batch.runs, &states).map_err(in_file)?;
                if canvas.is_full() {
                    draw_all(canvas.take()?, &mut draw).await?;
                }
            }
            progress.tick(position.get(), self.source.length).await?;
        }
        draw_all(canvas.take()?, &mut draw).await
    }

    /// Gives a rectangle of the file the states of `rule`, and cuts them at the edges of the torus.
    fn blocks_of(
        &self,
        slab: (i64, i64, Cells),
        size: Size,
        rule: Rule,
        states: &[u8],
    ) -> Result<Vec<Block>> {
        let (x, y, mut cells) = slab;
        let Some(used) = cells.bounds() else { return Ok(Vec::new()) };
        let mut own_states =
            (0..=255).zip(states).zip(&self.counts).filter(|(_, count)| **count > 0);
        let keeps_states = own_states.all(|((old, &new), _)| old == new);
        if !keeps_states || cells.bit_planes() != rule.bit_planes() {
            cells = cells.recoloured(rule.bit_planes(), |state| states[usize::from(state)])?;
        }
        let rect = Rect::new(used.x.into(), used.y.into(), used.width.into(), used.height.into());
        let mut blocks = Vec::new();
        for (area, (across, down)) in size.pieces(rect.moved([x, y]).moved(self.shift))? {
            let part = Area { x: used.x + across, y: used.y + down, ..area };
            blocks.push(((area.x, area.y), cells.crop(part)?));
        }
        Ok(blocks)
    }
}

/// Queues all the `blocks` before it waits for any.
async fn draw_all<F: Future<Output = Result<()>>>(
    blocks: Vec<Block>,
    draw: &mut impl FnMut((u32, u32), &Cells) -> F,
) -> Result<()> {
    let queued: Vec<F> = blocks.into_iter().map(|(corner, cells)| draw(corner, &cells)).collect();
    for block in queued {
        block.await?;
    }
    Ok(())
}
