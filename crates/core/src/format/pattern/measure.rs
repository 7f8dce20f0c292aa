//! The first reading of a file, which checks it and measures its cells.

use std::sync::Arc;

use super::Pattern;
use crate::{
    Error, ErrorKind, Rect, Result, Rule, Size,
    error::bail,
    format::{
        Batch, Header, Placement, Source, Word, bundle,
        detect::{self, Kind},
    },
    progress::Progress,
};

/// The edges and the counts of the cells seen so far.
struct Measurement {
    edges: [i64; 4],
    counts: Vec<u128>,
}

impl Measurement {
    #[inline]
    fn include(&mut self, x: i64, y: i64, width: u32, height: u32) {
        let [left, top, right, bottom] = self.edges;
        let (end_x, end_y) = (x + i64::from(width), y + i64::from(height));
        self.edges = [left.min(x), top.min(y), right.max(end_x), bottom.max(end_y)];
    }

    fn add(&mut self, batch: &mut Batch) -> Result<()> {
        for run in batch.runs.drain(..) {
            self.include(run.x, run.y, run.length, 1);
            self.counts[usize::from(run.state)] += u128::from(run.length);
        }
        for Word { x, y, bits } in batch.words.drain(..) {
            let first = bits.trailing_zeros();
            self.include(x + i64::from(first), y, 64 - bits.leading_zeros() - first, 1);
            self.counts[1] += u128::from(bits.count_ones());
        }
        if let Some((x, y, cells)) = batch.slab.take()
            && let Some(used) = cells.bounds()
        {
            self.include(x + i64::from(used.x), y + i64::from(used.y), used.width, used.height);
            match cells.bit_planes() {
                1 => self.counts[1] += u128::from(cells.population()),
                _ => (0..cells.height())
                    .flat_map(|y| cells.runs(y))
                    .for_each(|(run, state)| self.counts[usize::from(state)] += run.len() as u128),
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

#[doc(hidden)]
impl Pattern {
    pub fn read_now(source: Source, overriding: Option<Rule>) -> Result<Self> {
        crate::progress::now(Self::read(source, overriding, &Progress::default()))
    }

    /// Measures `source`. With an `overriding` rule, its own need not be one that teralife runs.
    pub async fn read(
        source: Source,
        overriding: Option<Rule>,
        progress: &Progress,
    ) -> Result<Self> {
        Self::read_assuming(source, overriding, Rule::LIFE, progress).await
    }

    /// Measures a pattern that is to be pasted under `rule`. If it names no rule, it may use the
    /// states of that one.
    pub async fn read_for_paste(source: Source, rule: Rule, progress: &Progress) -> Result<Self> {
        Self::read_assuming(source, None, rule, progress).await
    }

    /// The cells of an apgcode that teralife has made under `rule`, which are not run to check them.
    pub fn cells_of_own_apgcode(code: &str, rule: Rule) -> Result<crate::Cells> {
        let (source, progress) = (Source::bytes(code, None), Progress::default());
        crate::progress::now(Self::measure(source, Some(rule), rule, &progress))?.to_cells(rule)
    }

    /// Measures and checks a file. If it names no rule, the `assumed` one is used.
    async fn read_assuming(
        source: Source,
        overriding: Option<Rule>,
        assumed: Rule,
        progress: &Progress,
    ) -> Result<Self> {
        let name = source.name.clone();
        let in_file = |error: Error| error.in_file(name.as_deref());
        let pattern =
            Self::measure(source, overriding, assumed, progress).await.map_err(in_file)?;
        pattern.check_claim(assumed, progress).await.map_err(in_file)?;
        Ok(pattern)
    }

    async fn measure(
        source: Source,
        overriding: Option<Rule>,
        assumed: Rule,
        progress: &Progress,
    ) -> Result<Self> {
        let source = bundle::pattern_in(source)?;
        let kind = detect::kind(&source)?;
        let (mut reader, position) = detect::open(&source, kind)?;
        let (known, nearby) = (assumed.file().map(|_| assumed), source.nearby.clone());
        let mut header = Header { overriding, known, nearby, ..Header::default() };
        let mut batch = Batch::default();
        let mut measurement =
            Measurement { edges: [i64::MAX, i64::MAX, i64::MIN, i64::MIN], counts: vec![0; 256] };
        while reader.read(&mut header, &mut batch)? {
            measurement.add(&mut batch)?;
            progress.tick(position.get(), source.length).await?;
        }
        measurement.add(&mut batch)?;
        let tree = reader.take_tree().map(Arc::new);
        drop(reader);
        let (extent, mut counts) = match &tree {
            Some(tree) => (tree.bounds(), tree.counts()?),
            None => (measurement.extent(), measurement.counts),
        };
        counts.resize(256, 0);
        header.finish_comments()?;
        let centred = |start: i64, side: u64| -start - (side / 2) as i64;
        let cells = extent.unwrap_or(Rect::new(0, 0, 0, 0));
        let mut shift = match header.placement {
            Placement::At(x, y) => [x, y],
            Placement::Board(width, height) => {
                let margin =
                    |board: u32, side: u64| (u64::from(board) + 1).saturating_sub(side) / 2;
                let shift = |board, side| margin(board, side) as i64 - i64::from(board / 2);
                [shift(width, cells.width), shift(height, cells.height)]
            }
            Placement::Boxed(width, height)
                if cells.x as u64 + cells.width <= width
                    && cells.y as u64 + cells.height <= height
                    && width.max(height) < 1 << 61 =>
            {
                [centred(0, width), centred(0, height)]
            }
            _ => [centred(cells.x, cells.width), centred(cells.y, cells.height)],
        };
        // Where a header's box is larger than the surface, Golly starts at the surface's corner.
        if let (Placement::Boxed(width, height), Some(size)) = (header.placement, header.size)
            && let whole = size.grid_reach()
            && !size.is_torus()
            && (width > whole.width || height > whole.height)
            && !size.is_endless()
        {
            shift = [whole.x, whole.y];
        }
        let may_be_mistake =
            matches!(kind, Kind::Picture(_) | Kind::Table(_) | Kind::Lif | Kind::Macrocell);
        if extent.is_none() && may_be_mistake {
            header.warn("no cell in the file is alive");
        }
        let mut pattern = Self { source, kind, header, extent, shift, counts, tree };
        if pattern.has_only_colours() {
            pattern.counts = vec![0, pattern.population()];
        }
        pattern.check_states(assumed, batch.highest.1)?;
        Ok(pattern)
    }

    /// Fails if an apgcode's cells do not do what it says, under any rule that could be meant.
    async fn check_claim(&self, assumed: Rule, progress: &Progress) -> Result<()> {
        let Some(claim) = self.header.claim else { return Ok(()) };
        // A code can describe a few cells in more space than memory holds.
        if self.extent.is_some_and(|extent| extent.cells() > 1 << 28) {
            return Ok(());
        }
        let own = self.rule().unwrap_or(assumed);
        let cells =
            self.cells(self.rule().or(self.header.overriding).unwrap_or(own), progress).await?;
        // Most codes are Life's, whatever rule they are then run under.
        let usual = self.rule().unwrap_or_default();
        for rule in [usual, own].into_iter().chain(self.header.overriding) {
            if claim.holds(&cells, rule, progress).await? {
                return Ok(());
            }
        }
        bail!(
            Format,
            "the apgcode's cells are no {} of period {} under {}: it may be cut short, or need its rule after it, as in xq4_153/b36s23",
            claim.behaviour,
            claim.period,
            self.header.overriding.unwrap_or(own)
        )
    }

    /// Fails if a cell has a state that neither the file's own rule nor an overriding one has. If
    /// the file names no rule, the `assumed` one is used. The highest state stands on `line`.
    fn check_states(&self, assumed: Rule, line: u64) -> Result<()> {
        let highest = self.counts.iter().rposition(|&count| count > 0).unwrap_or(0) as u32;
        let own = self.rule().unwrap_or(assumed);
        let (rule, states) = match self.header.overriding {
            // A bare array's numbers were never those of another rule, so none is converted.
            Some(overriding) if matches!(self.kind, Kind::Npy) && self.rule().is_none() => {
                (overriding.to_string(), overriding.states())
            }
            Some(overriding) if self.rule().is_none() || highest < overriding.states() => {
                return Ok(());
            }
            _ => (own.to_string(), own.states()),
        };
        if highest >= states {
            let other = if matches!(self.kind, Kind::Npy) { ", or save `array > 0`" } else { "" };
            let why = format!(
                "a cell has state {highest}, but {rule} has only {states} states: give the rule that is meant{other}"
            );
            let error = Error::new(ErrorKind::Format, why);
            return Err(if line > 0 { error.at_line(line) } else { error });
        }
        Ok(())
    }
}
