//! Streams a torus, or part of one, through a format's encoder.

use std::io::Write;

use super::{
    Encoder, Format, Notes,
    lif::LifEncoder,
    macrocell::MacrocellEncoder,
    picture::{Frame, PngEncoder},
    plaintext::PlaintextEncoder,
    rle::RleEncoder,
    snapshot::SnapshotEncoder,
};
use crate::{Cells, Rect, Result, Rule, Size, life::Area, progress::Progress};

/// Cells that are read and encoded at a time.
const SLAB_CELLS: u64 = 1 << 22;

/// All that a file says of a torus, besides its cells.
#[derive(Clone, Debug)]
pub(crate) struct Contents {
    pub size: Size,
    pub rule: Rule,
    pub generation: u64,
    /// The seed of the soup that the cells grew from.
    pub seed: Option<u64>,
    pub notes: Notes,
}

impl Contents {
    pub(super) fn rule_on_torus(&self) -> String {
        format!("{}:T{},{}", self.rule, self.size.width(), self.size.height())
    }

    pub fn is_complemented_in(&self, format: Format) -> bool {
        matches!(format, Format::Rle | Format::Macrocell)
            && self.rule.is_complemented_in_files(self.generation)
    }
}

/// Hands `rect` to `visit` in slabs of whole rows. The next is on its way while one is visited.
pub(super) async fn scan<F>(
    rect: Rect,
    read: &mut impl FnMut(Rect) -> F,
    progress: &Progress,
    mut visit: impl FnMut(Area, Cells) -> Result<()>,
) -> Result<()>
where
    F: Future<Output = Result<Cells>>,
{
    let whole = Area { x: 0, y: 0, width: rect.width as u32, height: rect.height as u32 };
    let mut reads = whole.slabs(SLAB_CELLS).map(|slab| {
        (slab, read(Rect { y: rect.y + i64::from(slab.y), height: slab.height.into(), ..rect }))
    });
    let mut next = reads.next();
    while let Some((slab, cells)) = next {
        next = reads.next();
        visit(slab, cells.await?)?;
        progress.tick(slab.rows().end.into(), rect.height).await?;
    }
    Ok(())
}

/// Writes the cells that `read` gives: those of `frame` in a picture, otherwise the whole torus.
pub(crate) async fn encode<F>(
    format: Format,
    contents: &Contents,
    frame: Frame,
    mut read: impl FnMut(Rect) -> F,
    out: &mut (impl Write + ?Sized),
    progress: &Progress,
) -> Result<()>
where
    F: Future<Output = Result<Cells>>,
{
    format.check(contents.rule)?;
    let as_stored = |mut cells: Cells| {
        if contents.is_complemented_in(format) {
            cells.invert();
        }
        cells
    };
    let rect = match format {
        Format::Png => frame.region,
        Format::Snapshot => contents.size.rect(),
        _ => {
            let mut bounds: Option<Area> = None;
            let widen = |slab: Area, cells| {
                let found =
                    as_stored(cells).bounds().map(|used| Area { y: slab.y + used.y, ..used });
                bounds = bounds.into_iter().chain(found).reduce(Area::union);
                Ok(())
            };
            scan(contents.size.rect(), &mut read, progress, widen).await?;
            bounds.map_or(Rect::new(0, 0, 0, 0), |area| contents.size.rect_of(area))
        }
    };
    let mut bytes = Vec::new();
    let mut encoder: Box<dyn Encoder> = match format {
        Format::Rle => Box::new(RleEncoder::new(contents, rect, &mut bytes)?),
        Format::Plaintext => Box::new(PlaintextEncoder::new(contents, &mut bytes)?),
        Format::Life106 => Box::new(LifEncoder::new(contents, rect, &mut bytes)?),
        Format::Macrocell => Box::new(MacrocellEncoder::new(contents, rect, &mut bytes)?),
        Format::Snapshot => Box::new(SnapshotEncoder::new(contents, &mut bytes)),
        Format::Png => Box::new(PngEncoder::new(frame, contents.rule)),
    };
    let write = |_, cells| {
        encoder.rows(&as_stored(cells), &mut bytes)?;
        out.write_all(&bytes)?;
        bytes.clear();
        Ok(())
    };
    scan(rect, &mut read, progress, write).await?;
    encoder.finish(&mut bytes)?;
    Ok(out.write_all(&bytes)?)
}
