//! The frames of a GIF whose region is known only when the run is over.

use std::io::Write;

use super::{Animation, Bitmap};
use crate::{
    Rect, Result,
    error::bail,
    format::{Occupancy, Strip, occupancy::Read},
    life::Area,
    memory,
    progress::Progress,
};

/// The cells of one generation.
struct PendingFrame {
    generation: u64,
    /// The rectangle from whose top-left cell the strips count.
    bounds: Rect,
    strips: Vec<Strip>,
    bytes: u64,
}

#[derive(Default)]
pub struct PendingFrames {
    frames: Vec<PendingFrame>,
    /// The memory that all the frames take.
    bytes: u64,
}

impl PendingFrames {
    /// Keeps the cells of a `generation`, which lie within `bounds`.
    pub async fn add(
        &mut self,
        generation: u64,
        bounds: Option<Rect>,
        occupancy: &Occupancy,
        mut read: impl Read,
    ) -> Result<()> {
        let bounds = bounds.unwrap_or(Rect::new(0, 0, 0, 0));
        let mut frame = PendingFrame { generation, bounds, strips: Vec::new(), bytes: 0 };
        // What has been kept so far may double before this is asked again.
        if memory::shortfall(self.bytes).is_some() {
            bail!(Memory, "there is no memory for more frames of the GIF: give it a region");
        }
        // The empty columns at the sides of each block are not kept.
        let keep = |strip: Strip| {
            let mut blocks = Vec::new();
            for (left, cells) in strip.blocks {
                let Some(Area { x, width, .. }) = cells.bounds() else { continue };
                let trimmed = cells.crop(Area { x, width, ..cells.area() })?;
                frame.bytes += 4 * trimmed.words().len() as u64;
                blocks.push((left + x, trimmed));
            }
            frame.strips.push(Strip { top: strip.top, blocks });
            Ok(())
        };
        occupancy.scan(bounds, &mut read, &Progress::default(), keep).await?;
        self.bytes += frame.bytes;
        self.frames.push(frame);
        Ok(())
    }

    /// Drops the frames whose generation is not kept.
    pub fn retain(&mut self, is_kept: impl Fn(u64) -> bool) {
        self.frames.retain(|frame| is_kept(frame.generation));
        self.bytes = self.frames.iter().map(|frame| frame.bytes).sum();
    }

    /// Writes all the frames to an `animation` whose region holds their cells.
    pub fn write_to(&mut self, animation: &mut Animation<impl Write>) -> Result<()> {
        let region = animation.frame.region;
        for frame in &mut self.frames {
            let mut bitmap = Bitmap::new(animation.frame, animation.rule, frame.generation)?;
            let across = frame.bounds.x.abs_diff(region.x) as u32;
            let down = frame.bounds.y.abs_diff(region.y) as u32;
            frame.bounds = region;
            for strip in &mut frame.strips {
                strip.top += down;
                strip.blocks.iter_mut().for_each(|(left, _)| *left += across);
                bitmap.add(strip)?;
            }
            animation.write(bitmap)?;
        }
        Ok(())
    }
}
