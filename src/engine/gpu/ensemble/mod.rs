//! The ensemble on a GPU, for tori that a workgroup can hold: see `shaders/ensemble_compare.wgsl`.
//!
//! The tori stay on the device. A round uploads a list, and reads two words for each comparison.

mod check;
mod kernel;

use std::sync::Arc;

pub(crate) use kernel::EnsembleKernel;

use super::{
    Batch, BindGroups, Capabilities, Gpu, GpuSettings, Pipeline, ShaderId, Workgroups,
    params::EnsembleParams, staging::TRANSFER_BYTES,
};
use crate::{
    Cells, Result,
    engine::{
        Description, EngineKind, Pending,
        ensemble::{Batching, Comparison, Ensemble, Outcome, SoupSpec, Start, TORI},
        profile::{Phase, Profile},
    },
    error::bail,
};

/// An entry of the list in `shaders/ensemble.wgsl`.
type Entry = [u32; 4];

/// A batch's comparisons and seeds must fit one transfer.
const MOST_SLOTS: u64 = TRANSFER_BYTES / (2 * size_of::<Entry>() as u64);

pub(crate) struct GpuEnsemble {
    gpu: Arc<Gpu>,
    spec: SoupSpec,
    kernel: EnsembleKernel,
    batching: Batching,
    dispatch_width: u32,
    /// The shaders that make the soups, and that compare the tori.
    pipelines: [Pipeline; 2],
    bind_groups: BindGroups,
    /// The list, the tori, and the answers: outcomes or tori on their way to the host.
    buffers: [wgpu::Buffer; 3],
}

/// A round must fill a large card, and yet be short on a GPU that also draws the desktop.
fn batching(spec: SoupSpec, kernel: &EnsembleKernel, capabilities: &Capabilities) -> Batching {
    let (batches, batch_words) = match (capabilities.is_software(), capabilities.is_discrete) {
        (true, _) => (2, 1 << 16),
        (_, true) => (3, 1 << 21),
        (_, false) => (3, 1 << 18),
    };
    let slots = (batch_words / u64::from(kernel.torus_words())).min(MOST_SLOTS);
    let slowdown = (kernel.gates / 16.0).clamp(1.0, 8.0) as u32;
    Batching {
        batches,
        slots: slots.min(spec.count.div_ceil(batches.into())).max(1) as u32,
        generations: spec.comparison_length().min(256 / slowdown),
    }
}

impl GpuEnsemble {
    fn unchecked(
        gpu: Arc<Gpu>,
        spec: SoupSpec,
        kernel: EnsembleKernel,
        settings: &GpuSettings,
    ) -> Result<Self> {
        let dispatch_width = settings.capabilities(&gpu).dispatch_width;
        let batching = batching(spec, &kernel, &gpu.capabilities);
        let words =
            u64::from(batching.batches * batching.slots * TORI) * u64::from(kernel.torus_words());
        let sizes = [("list", TRANSFER_BYTES), ("tori", 4 * words), ("answers", TRANSFER_BYTES)];
        let allocate = || sizes.map(|(label, bytes)| gpu.storage(label, bytes));
        let Some(buffers) = gpu.try_allocating(allocate) else {
            bail!(Memory, "{} has no memory left for the soups", gpu.name());
        };
        let pipelines = [ShaderId::EnsembleSoup, ShaderId::EnsembleCompare]
            .map(|name| gpu.pipeline(&kernel.shader(name)));
        gpu.check()?;
        let bind_groups = BindGroups::default();
        Ok(Self { gpu, spec, kernel, batching, dispatch_width, pipelines, bind_groups, buffers })
    }

    /// The parameters for `count` entries of the list, from the `first`.
    fn params(&self, first: usize, count: usize) -> EnsembleParams {
        let [_, _, low, high] = self.spec.soup.parameters();
        EnsembleParams {
            threshold: [low, high],
            first: first as u32,
            count: count as u32,
            tori_stepped: 1,
            states: self.spec.rule.soup_states().into(),
        }
    }
}

fn entries(comparisons: &[Comparison]) -> Vec<Entry> {
    let entry = |comparison: &Comparison| {
        let source =
            if comparison.start == Start::Hare { comparison.hare } else { comparison.tortoise };
        [source, comparison.hare, comparison.tortoise, comparison.generations]
    };
    let mut entries: Vec<Entry> = comparisons.iter().map(entry).collect();
    for comparison in comparisons {
        if let Start::Seed(seed) = comparison.start {
            entries.push([seed as u32, (seed >> 32) as u32, comparison.tortoise, 0]);
        }
    }
    entries
}

impl Ensemble for GpuEnsemble {
    fn describe(&self) -> Description {
        let description = Description::of(EngineKind::Gpu, format!("gpu ({})", self.gpu.name()));
        Description { adapter: Some(self.gpu.name()), ..description }
    }

    fn batching(&self) -> Batching {
        self.batching
    }

    fn start(&mut self, comparisons: &[Comparison]) -> Result<Pending<Vec<Outcome>>> {
        let entries = entries(comparisons);
        let unpaired = comparisons.partition_point(|comparison| !comparison.is_paired);
        let filling = self.params(comparisons.len(), entries.len() - comparisons.len());
        let paired = self.params(unpaired, comparisons.len() - unpaired);
        let stepping = [self.params(0, unpaired), EnsembleParams { tori_stepped: 2, ..paired }];
        let answer_bytes = 8 * comparisons.len() as u64;
        let buffers @ [list, _, answers] = self.buffers.each_ref();
        let [make_soups, compare] = &self.pipelines;

        let mut batch = Batch::new(&self.gpu, &mut self.bind_groups)
            .with(&Profile::default(), self.dispatch_width);
        batch.upload(list, entries.as_flattened());
        batch.clear(Phase::Count, answers, answer_bytes);
        if filling.count > 0 {
            let words =
                filling.count * self.kernel.torus_words() / self.spec.rule.bit_planes() as u32;
            let workgroups = Workgroups::covering(words);
            batch.dispatch(Phase::Upload, make_soups, &filling, &buffers, workgroups);
        }
        for params in stepping.iter().filter(|params| params.count > 0) {
            let workgroups = Workgroups::Direct(params.count.div_ceil(self.kernel.comparisons));
            batch.dispatch(Phase::Step, compare, params, &buffers, workgroups);
        }
        let words = batch.download(answers, answer_bytes);
        let outcome = |&[generations, population]: &[u32; 2]| match generations {
            0 => Outcome::Apart,
            _ => Outcome::Met { generations, population: population.into() },
        };
        Ok(Box::pin(async move { Ok(words.await?.as_chunks().0.iter().map(outcome).collect()) }))
    }

    fn read(&mut self, tori: &[u32]) -> Result<Pending<Vec<Cells>>> {
        let pipeline = self.gpu.pipeline(&self.kernel.shader(ShaderId::EnsembleRead));
        let torus_words = self.kernel.torus_words();
        let mut downloads = Vec::new();
        for some in tori.chunks((TRANSFER_BYTES / 4 / u64::from(torus_words)) as usize) {
            let entries: Vec<Entry> = some.iter().map(|&torus| [torus, 0, 0, 0]).collect();
            let params = self.params(0, some.len());
            let words = params.count * torus_words;
            let buffers @ [list, _, answers] = self.buffers.each_ref();
            let mut batch = Batch::new(&self.gpu, &mut self.bind_groups);
            batch.upload(list, entries.as_flattened());
            let workgroups = Workgroups::covering(words);
            batch.dispatch(Phase::Readback, &pipeline, &params, &buffers, workgroups);
            downloads.push(batch.download(answers, 4 * u64::from(words)));
        }
        let SoupSpec { size, rule, .. } = self.spec;
        Ok(Box::pin(async move {
            let mut all_cells = Vec::new();
            for download in downloads {
                for words in download.await?.chunks(torus_words as usize) {
                    let mut cells =
                        Cells::with_bit_planes(size.width(), size.height(), rule.bit_planes())?;
                    cells.words_mut().copy_from_slice(words);
                    all_cells.push(cells);
                }
            }
            Ok(all_cells)
        }))
    }
}
