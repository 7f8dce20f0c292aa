//! Loading patterns into a universe, and writing it out.

use std::io::Write;

use super::Universe;
use crate::{
    Cells, Format, Options, Pattern, Result, Soup,
    engine::{Pending, ready},
    format::{self, picture::Frame},
    life::Blend,
    progress::Progress,
};

impl Universe {
    /// A universe with a pattern's cells, rule, generation and torus. Where the file names no
    /// torus, each side is the larger of 4096 and twice the pattern's.
    pub async fn from_pattern_async(pattern: &Pattern, options: &Options) -> Result<Self> {
        let mut universe =
            Self::new_async(pattern.roomy_size(), pattern.rule().unwrap_or_default(), options)
                .await?;
        universe.load_into_empty(pattern, &Progress::default()).await?;
        Ok(universe)
    }

    /// Replaces the cells, the generation and the comments with a pattern's, keeping this size
    /// and rule. A pattern larger than the torus is refused, and then nothing changes.
    pub async fn load_async(&mut self, pattern: &Pattern) -> Result<()> {
        pattern.check_fits(self.size())?;
        self.fill(Soup::EMPTY)?;
        self.load_into_empty(pattern, &Progress::default()).await
    }

    /// Writes the torus to `out`, a few rows at a time, and flushes it.
    pub async fn write_async(&mut self, format: Format, mut out: impl Write) -> Result<()> {
        let frame = Frame::new(self.size().rect(), Frame::PNG_SIDE, 1);
        self.encode(format, frame, &mut out, &Progress::default()).await?;
        Ok(out.flush()?)
    }

    pub(crate) async fn encode(
        &mut self,
        format: Format,
        frame: Frame,
        out: &mut (impl Write + ?Sized),
        progress: &Progress,
    ) -> Result<()> {
        let contents = self.contents.clone();
        let wanted = if format == Format::Png { frame.region } else { self.size().rect() };
        let occupancy = self.occupancy(wanted).await?;
        let read = |rect| self.read(rect);
        format::encode(format, &contents, frame, occupancy, read, out, progress).await
    }

    pub(crate) async fn load_into_empty(
        &mut self,
        pattern: &Pattern,
        progress: &Progress,
    ) -> Result<()> {
        let blend = if pattern.is_complemented() { Blend::Erase } else { Blend::Draw };
        if blend == Blend::Erase {
            self.fill(Soup::FULL)?;
        }
        let (size, rule) = (self.size(), self.rule());
        let draw = |corner, cells: &Cells| -> Pending<()> {
            match self.engine.write(corner, cells, blend) {
                Ok(()) => self.engine.finished(),
                Err(error) => ready(Err(error)),
            }
        };
        pattern.stream(size, rule, progress, draw).await?;
        self.flight.pace.forget();
        let contents = &mut self.contents;
        (contents.generation, contents.seed, contents.notes) =
            (pattern.generation(), pattern.seed(), pattern.notes().clone());
        Ok(())
    }
}
