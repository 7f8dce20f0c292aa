//! Gives the soups of a search a head start on a GPU: see `shaders/search.wgsl`.

use std::{collections::BTreeMap, sync::Arc};

use pollster::block_on;

use super::{
    Batch, BindGroups, Gpu, GpuSettings, Kernel, Logic, Pipeline, Shader, ShaderId, Workgroups,
    check::{is_correct, wrong_driver},
    staging::TRANSFER_BYTES,
};
use crate::{
    Result, Rule, Size,
    engine::{
        Pending,
        circuit::GateSet,
        cpu::Field,
        profile::{Phase, Profile},
    },
    error::bail,
    identity::shape::Shape,
    lab::search::{HeadStart, Recipe},
};

/// The rows of a soup, each of which is one word.
const SOUP_ROWS: usize = 32;
/// The host takes over a soup that is still burning after so many passes, which keeps a dispatch short.
const MOST_PASSES: u32 = 1024;

/// The kinds of entry in a report, and the mark of a soup whose entries did not all fit.
const AT_END: u32 = 0;
const CUT: u32 = 1;
const IN_ZONE: u32 = 2;
const LOST: u32 = 1 << 31;

pub(super) fn shader(rule: Rule, gates: GateSet) -> Shader {
    let kinds = [("AT_END", AT_END), ("CUT", CUT), ("IN_ZONE", IN_ZONE), ("LOST", LOST)];
    let shape = [
        ("ROWS", 4),
        ("ALL_ROWS", 6),
        ("COLUMNS", HeadStart::SIDE / 32),
        ("ZONE", HeadStart::ZONE),
    ];
    let constants = kinds.into_iter().chain(shape).chain([("WATCHED", HeadStart::WATCHED)]);
    let shader = constants
        .fold(Shader::new(ShaderId::Search), |shader, (name, value)| shader.with(name, value));
    Logic::new(rule, gates, false).for_words(shader, false)
}

/// What the GPU has said of one soup.
#[derive(Clone)]
pub(crate) struct Report {
    passes: u32,
    entries: Vec<[u32; 3]>,
}

impl Report {
    /// It gives `None` if some of the report is lost.
    pub fn head_start(&self) -> Option<HeadStart> {
        let mut cells = BTreeMap::<u32, Vec<[i64; 2]>>::new();
        for &[place, label, mut word] in &self.entries {
            let first = 32 * (place & 0xFFFF);
            let [x, y] = [first % HeadStart::SIDE, first / HeadStart::SIDE]
                .map(|at| i64::from(at) - i64::from(HeadStart::SIDE / 2));
            let cells = cells.entry(label).or_default();
            while word != 0 {
                cells.push([x + i64::from(word.trailing_zeros()), y]);
                word &= word - 1;
            }
        }
        let mut head_start =
            HeadStart { generation: u64::from(self.passes) * Field::PASS, ..HeadStart::default() };
        for (label, cells) in cells {
            let seen = (u64::from(label / 4) * Field::PASS, Shape::at(cells));
            match label % 4 {
                CUT => head_start.cuts.push(seen),
                IN_ZONE => head_start.in_zone.push(seen),
                _ => head_start.cells = seen.1,
            }
        }
        (self.passes & LOST == 0).then_some(head_start)
    }
}

pub(crate) struct GpuSearch {
    gpu: Arc<Gpu>,
    recipe: Recipe,
    pipeline: Pipeline,
    dispatch_width: u32,
    /// The room in a report for each soup, which is about twice what one takes on average.
    entries: u32,
    /// The soups, and the report.
    buffers: [wgpu::Buffer; 2],
    bind_groups: BindGroups,
}

impl GpuSearch {
    pub const MOST_SOUPS: u64 = TRANSFER_BYTES / 4 / SOUP_ROWS as u64;

    /// Fails unless the driver steps some soups as the rule says.
    pub fn new(gpu: &Arc<Gpu>, recipe: &Recipe, settings: &GpuSettings) -> Result<Self> {
        let (first, rule) = (recipe.soup(0), recipe.rule.unmarked());
        if rule.states() > 2 {
            bail!(
                Argument,
                "a GPU searches only rules of two states: leave out the engine and the adapter"
            );
        } else if first.bounds().width > SOUP_ROWS as u64 {
            bail!(
                Argument,
                "soups of {} are too wide for a GPU: leave out the engine and the adapter",
                recipe.symmetry
            );
        }
        let entries = first.population() as u32 * 3 / 2;
        let sizes = [
            ("soups", TRANSFER_BYTES),
            ("report", 4 + Self::MOST_SOUPS * u64::from(4 + 12 * entries)),
        ];
        let Some(buffers) =
            gpu.try_allocating(|| sizes.map(|(label, bytes)| gpu.storage(label, bytes)))
        else {
            bail!(Memory, "{} has no memory left for the soups", gpu.name());
        };
        let capabilities = settings.capabilities(gpu);
        let gates = Kernel::default_for(&capabilities, Size::DEFAULT, rule).gates;
        let mut search = Self {
            gpu: gpu.clone(),
            recipe: Recipe { rule, ..recipe.clone() },
            pipeline: gpu.pipeline(&shader(rule, gates)),
            dispatch_width: capabilities.dispatch_width,
            entries,
            buffers,
            bind_groups: BindGroups::default(),
        };
        let variant = format!("search under {rule:?}, {gates:?} gates");
        match block_on(is_correct(gpu, settings, &variant, Box::pin(search.agrees_with_rule())))? {
            true => Ok(search),
            false => Err(wrong_driver(gpu, "for a search")),
        }
    }

    async fn agrees_with_rule(&mut self) -> Result<bool> {
        // No cell can be cut out within so many passes, and no report be too long with so much room.
        let reports = self.submit(0..8, 6, 8 * 2048).await?;
        let is_right = |(soup, report): (u64, &Report)| {
            report.head_start().is_some_and(|found| {
                let mut phases = self.recipe.soup(soup).phases(self.recipe.rule, 0);
                phases.nth(found.generation.min(6 * Field::PASS) as usize) == Some(found.cells)
            })
        };
        Ok((0..).zip(&reports).all(is_right))
    }

    #[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
    pub fn describe(&self) -> crate::engine::Description {
        use crate::engine::{Description, EngineKind};
        let description = Description::of(EngineKind::Gpu, format!("gpu ({})", self.gpu.name()));
        Description { adapter: Some(self.gpu.name()), ..description }
    }

    /// Starts the soups with some `numbers`, which are at most [`Self::MOST_SOUPS`].
    pub fn start(&mut self, numbers: std::ops::Range<u64>) -> Pending<Vec<Report>> {
        let capacity = self.entries * (numbers.end - numbers.start).max(16) as u32;
        self.submit(numbers, MOST_PASSES, capacity)
    }

    fn submit(
        &mut self,
        numbers: std::ops::Range<u64>,
        most_passes: u32,
        capacity: u32,
    ) -> Pending<Vec<Report>> {
        let count = (numbers.end - numbers.start) as usize;
        let mut words = vec![0; count * SOUP_ROWS];
        for (rows, number) in words.chunks_mut(SOUP_ROWS).zip(numbers) {
            for cell in self.recipe.soup(number).cells() {
                rows[(cell.y + 16) as usize] |= 1 << (cell.x + 16);
            }
        }
        let buffers @ [soups, report] = self.buffers.each_ref();
        let mut batch = Batch::new(&self.gpu, &mut self.bind_groups)
            .with(&Profile::default(), self.dispatch_width);
        batch.upload(soups, &words);
        let head_bytes = 4 * (1 + count as u64);
        batch.clear(Phase::Upload, report, head_bytes);
        let params = [count as u32, capacity, most_passes, 0];
        batch.dispatch(
            Phase::Step,
            &self.pipeline,
            &params,
            &buffers,
            Workgroups::Direct(count as u32),
        );
        let words = batch.download(report, head_bytes + 12 * u64::from(capacity));
        Box::pin(async move {
            let words = words.await?;
            let (head, entries) = words.split_at(1 + count);
            let mut reports = Vec::from_iter(
                head[1..].iter().map(|&passes| Report { passes, entries: Vec::new() }),
            );
            for &entry in entries.as_chunks().0.iter().take(head[0] as usize) {
                reports
                    .get_mut(entry[0] as usize >> 16)
                    .into_iter()
                    .for_each(|report| report.entries.push(entry));
            }
            Ok(reports)
        })
    }
}
