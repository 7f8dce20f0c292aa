//! A pattern file that has been surveyed, and can be streamed onto a torus.

use std::{fmt, str::FromStr};

use super::{
    Batch, Header, Notes, Placement, Source, builtin,
    canvas::Canvas,
    sniff::{self, Kind},
};
use crate::{
    Cells, Error, ErrorKind, Rect, Result, Rule, Size, error::bail, progress::Progress,
    units::grouped,
};

/// A pattern or a snapshot in any format that teralife reads, checked and measured.
///
/// The format is told from the content: RLE, plaintext, Life 1.05, Life 1.06, macrocell, an
/// apgcode or a `.tlife` snapshot, each also gzipped. The cells stay in the file until
/// [`Universe::load`](crate::Universe::load) streams them onto a torus.
#[derive(Clone)]
pub struct Pattern {
    source: Source,
    kind: Kind,
    header: Header,
    /// In the reader's coordinates.
    extent: Option<Rect>,
    /// From the reader's coordinates to Golly's.
    shift: (i64, i64),
    /// Cells in each state, as the file has them.
    counts: Vec<u64>,
}

/// The edges and the counts of the cells seen so far.
struct Survey {
    edges: [i64; 4],
    counts: Vec<u64>,
}

impl Survey {
    #[inline]
    fn include(&mut self, x: i64, y: i64, width: u32, height: u32) {
        let [left, top, right, bottom] = self.edges;
        self.edges = [
            left.min(x),
            top.min(y),
            right.max(x + i64::from(width)),
            bottom.max(y + i64::from(height)),
        ];
    }

    fn add(&mut self, batch: &mut Batch) -> Result<()> {
        for run in batch.runs.drain(..) {
            self.include(run.x, run.y, run.length, 1);
            self.counts[usize::from(run.state)] += u64::from(run.length);
        }
        if let Some((x, y, cells)) = batch.slab.take()
            && let Some(used) = cells.bounds()
        {
            self.include(x + i64::from(used.x), y + i64::from(used.y), used.width, used.height);
            match cells.planes() {
                1 => self.counts[1] += cells.population(),
                _ => (0..cells.height())
                    .flat_map(|y| cells.runs(y))
                    .for_each(|(run, state)| self.counts[usize::from(state)] += run.len() as u64),
            }
        }
        match self.extent() {
            Some(Rect { width, height, .. }) if width.max(height) > Size::MAX_SIDE.into() => {
                bail!(
                    Size,
                    "the pattern is at least {width} by {height} cells: a torus is at most 2,000,000,000 on a side"
                )
            }
            _ => Ok(()),
        }
    }

    fn extent(&self) -> Option<Rect> {
        let [left, top, right, bottom] = self.edges;
        (left < right).then(|| Rect::new(left, top, right.abs_diff(left), bottom.abs_diff(top)))
    }
}

impl Pattern {
    /// Reads the file at `path`.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self> {
        Self::read_now(Source::file(path.as_ref())?, None)
    }

    /// Reads a file's content.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Self::read_now(Source::bytes(bytes, None), None)
    }

    /// One of the patterns that `teralife patterns` lists, such as `"glider"`.
    pub fn builtin(name: &str) -> Result<Self> {
        match builtin::find(name) {
            Some(found) => found.rle().parse(),
            None => bail!(Argument, "there is no built-in pattern called {name:?}"),
        }
    }

    pub(crate) fn read_now(source: Source, overriding: Option<Rule>) -> Result<Self> {
        crate::progress::now(Self::read(source, overriding, &Progress::default()))
    }

    /// Surveys `source`. With an `overriding` rule, its own need not be one that teralife runs.
    pub(crate) async fn read(
        source: Source,
        overriding: Option<Rule>,
        progress: &Progress,
    ) -> Result<Self> {
        let name = source.name.clone();
        Self::survey(source, overriding, progress)
            .await
            .map_err(|error| error.in_file(name.as_deref()))
    }

    async fn survey(source: Source, overriding: Option<Rule>, progress: &Progress) -> Result<Self> {
        let kind = sniff::kind(&source)?;
        let (mut reader, position) = sniff::open(&source, kind)?;
        let (mut header, mut batch) =
            (Header { overriding, ..Header::default() }, Batch::default());
        let mut survey =
            Survey { edges: [i64::MAX, i64::MAX, i64::MIN, i64::MIN], counts: vec![0; 256] };
        let (extent, counts) = loop {
            let more = reader.read(&mut header, &mut batch)?;
            survey.add(&mut batch)?;
            match reader.outline() {
                Some(outline) => break outline,
                None if !more => break (survey.extent(), survey.counts),
                None => progress.tick(position.get(), source.length).await?,
            }
        };
        let centred = |start: i64, side: u64| -start - (side / 2) as i64;
        let cells = extent.unwrap_or(Rect::new(0, 0, 0, 0));
        let shift = match header.placement {
            Placement::At(x, y) => (x, y),
            Placement::Boxed(width, height)
                if cells.x as u64 + cells.width <= width
                    && cells.y as u64 + cells.height <= height
                    && width.max(height) < 1 << 61 =>
            {
                (centred(0, width), centred(0, height))
            }
            _ => (centred(cells.x, cells.width), centred(cells.y, cells.height)),
        };
        let mut pattern = Self { source, kind, header, extent, shift, counts };
        pattern.check_states(batch.highest.1)?;
        Ok(pattern)
    }

    fn is_history(&self) -> bool {
        self.header.rule.is_some_and(|text| text.history)
    }

    /// Fails if a cell has a state that the file's own rule lacks. `line` has the highest state.
    fn check_states(&mut self, line: u64) -> Result<()> {
        let highest = self.counts.iter().rposition(|&count| count > 0).unwrap_or(0) as u32;
        let (rule, states) = match (self.rule(), self.header.overriding) {
            _ if self.is_history() => ("LifeHistory".to_owned(), 7),
            (None, Some(_)) => return Ok(()),
            (rule, _) => (rule.unwrap_or_default().to_string(), rule.unwrap_or_default().states()),
        };
        if highest >= states {
            let error = Error::new(
                ErrorKind::Format,
                format!(
                    "a cell has state {highest}, but {rule} has only {states} states: give the rule that is meant"
                ),
            );
            return Err(if line > 0 { error.at_line(line) } else { error });
        }
        if self.is_history() && self.counts[6] > 0 {
            let count = grouped(self.counts[6]);
            self.header.warnings.push(format!(
                "{count} cells of LifeHistory's state F, which kills its neighbours, are dropped"
            ));
        }
        Ok(())
    }

    /// The rule that the file names.
    pub fn rule(&self) -> Option<Rule> {
        self.header.rule.map(|text| text.rule)
    }

    /// The torus that the file names.
    pub fn size(&self) -> Option<Size> {
        self.header.torus
    }

    /// The generation that the file names, or 0.
    pub fn generation(&self) -> u64 {
        self.header.generation
    }

    /// The smallest rectangle that holds the cells, in Golly's coordinates; `None` if there are none.
    pub fn bounds(&self) -> Option<Rect> {
        self.extent.map(|rect| Rect { x: rect.x + self.shift.0, y: rect.y + self.shift.1, ..rect })
    }

    /// The name that the file gives.
    pub fn name(&self) -> Option<&str> {
        self.header.notes.name.as_deref()
    }

    /// The file's comments, a line each.
    pub fn comments(&self) -> impl Iterator<Item = &str> {
        self.header.notes.comments.iter().map(String::as_str)
    }

    /// What loading the pattern under `rule` drops or converts, to be shown to the user.
    pub fn warnings(&self, rule: Rule) -> Vec<String> {
        let mut warnings = self.header.warnings.clone();
        warnings.extend(
            rule.loss(self.rule().unwrap_or_default(), &self.counts).filter(|_| !self.is_history()),
        );
        if self.is_complemented() {
            warnings.push("Golly stores the complement of a B0 rule's cells, so the file's live cells are the dead ones".into());
        }
        warnings
    }

    pub(crate) fn notes(&self) -> &Notes {
        &self.header.notes
    }

    pub(crate) fn source(&self) -> &Source {
        &self.source
    }

    pub(crate) fn seed(&self) -> Option<u64> {
        self.header.seed
    }

    pub(crate) fn is_snapshot(&self) -> bool {
        matches!(self.kind, Kind::Snapshot)
    }

    /// Whether the file lists the dead cells of a torus that is otherwise alive.
    pub(crate) fn is_complemented(&self) -> bool {
        !self.header.literal
            && self.rule().is_some_and(|rule| rule.is_complemented_in_files(self.generation()))
    }

    /// The file's torus, or else one with each side the larger of 4096 and twice the pattern's.
    pub(crate) fn roomy_size(&self) -> Size {
        let side = |side: u64| (2 * side).clamp(4096, Size::MAX_SIDE.into()) as u32;
        self.size().unwrap_or(
            self.extent.map_or(Size::DEFAULT, |rect| Size::of(side(rect.width), side(rect.height))),
        )
    }

    pub(crate) fn check_fits(&self, size: Size) -> Result<()> {
        self.extent
            .map_or(Ok(()), |rect| size.check_holds(rect, "pattern"))
            .map_err(|error| error.in_file(self.source.name.as_deref()))
    }

    /// The cells within [`Self::bounds`], in the states of `rule`.
    pub(crate) async fn cells(&self, rule: Rule, progress: &Progress) -> Result<Cells> {
        let Some(extent) = self.extent else { return Cells::with_planes(0, 0, rule.planes()) };
        let size = Size::from_sides(extent.width, extent.height)?;
        let mut cells = Cells::with_planes(size.width(), size.height(), rule.planes())?;
        let moved =
            Self { shift: (size.rect().x - extent.x, size.rect().y - extent.y), ..self.clone() };
        let draw = |corner, block: &Cells| {
            cells.paste(corner, block, block.area(), crate::life::Blend::Draw);
            std::future::ready(Ok(()))
        };
        moved.stream(size, rule, progress, draw).await?;
        Ok(cells)
    }

    /// Hands the cells to `draw` in blocks, each within a torus of `size` and in the states of `rule`.
    pub(crate) async fn stream<F>(
        &self,
        size: Size,
        rule: Rule,
        progress: &Progress,
        mut draw: impl FnMut((u32, u32), &Cells) -> F,
    ) -> Result<()>
    where
        F: Future<Output = Result<()>>,
    {
        self.check_fits(size)?;
        let Some(extent) = self.extent else { return Ok(()) };
        let in_file = |error: Error| error.in_file(self.source.name.as_deref());
        let (mut reader, position) = sniff::open(&self.source, self.kind).map_err(in_file)?;
        let (mut header, mut batch) =
            (Header { overriding: self.header.overriding, ..Header::default() }, Batch::default());
        let own = self.rule().unwrap_or_default();
        let states: Vec<u8> = (0..=255)
            .map(|state| if self.is_history() { state % 2 } else { rule.adopt(own, state) })
            .collect();
        let (left, top) = size.locate(extent.x + self.shift.0, extent.y + self.shift.1);
        let wrap = |at: u32, side: u32| at.min(at.wrapping_sub(side));
        let mut canvas = Canvas::new(size, rule.planes());
        let mut more = true;
        while more {
            more = reader.read(&mut header, &mut batch).map_err(in_file)?;
            if let Some((x, y, cells)) = batch.slab.take()
                && let Some(used) = cells.bounds()
            {
                let cells = if own.states() == rule.states() {
                    cells
                } else {
                    cells.recoloured(rule.planes(), |state| states[usize::from(state)])?
                };
                let rect = Rect::new(
                    x + i64::from(used.x) + self.shift.0,
                    y + i64::from(used.y) + self.shift.1,
                    used.width.into(),
                    used.height.into(),
                );
                for (area, (across, down)) in size.pieces(rect)? {
                    draw(
                        (area.x, area.y),
                        &cells.crop(crate::life::Area {
                            x: used.x + across,
                            y: used.y + down,
                            ..area
                        })?,
                    )
                    .await?;
                }
            }
            for run in &batch.runs {
                let (across, down) =
                    (run.x.wrapping_sub(extent.x) as u64, run.y.wrapping_sub(extent.y) as u64);
                if across.saturating_add(run.length.into()) > extent.width || down >= extent.height
                {
                    return Err(in_file(Error::new(
                        ErrorKind::Io,
                        "the file changed while it was being read",
                    )));
                }
                let (mut x, y, mut length) =
                    (left + across as u32, wrap(top + down as u32, size.height()), run.length);
                while length > 0 {
                    let count = canvas.draw(
                        wrap(x, size.width()),
                        y,
                        length,
                        states[usize::from(run.state)],
                    )?;
                    (x, length) = (x + count, length - count);
                    if canvas.is_full() {
                        flush(&mut canvas, &mut draw).await?;
                    }
                }
            }
            batch.runs.clear();
            progress.tick(position.get(), self.source.length).await?;
        }
        flush(&mut canvas, &mut draw).await
    }
}

async fn flush<F: Future<Output = Result<()>>>(
    canvas: &mut Canvas,
    draw: &mut impl FnMut((u32, u32), &Cells) -> F,
) -> Result<()> {
    // All blocks are queued before any is waited for.
    let mut drawn = Vec::new();
    for block in canvas.take() {
        let (corner, cells) = block?;
        drawn.push(draw(corner, &cells));
    }
    for block in drawn {
        block.await?;
    }
    Ok(())
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::from_bytes(text)
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pattern")
            .field("name", &self.name())
            .field("rule", &self.rule())
            .field("bounds", &self.bounds())
            .finish_non_exhaustive()
    }
}
