//! Measures a GPU's limits of memory and logic, and the usual one-cell-per-word Life shader.

use super::timing::{Rate, measure};
use crate::{
    Cells, Result, Size,
    engine::{
        circuit::{Circuit, GateSet},
        gpu::{Batch, BindGroups, BlockWidth, Gpu, Pipeline, Shader, ShaderId, Workgroups},
        profile::Phase,
    },
};

/// Dispatches a shader `rounds` times, each with the buffers of `buffers(round)`, and waits.
async fn repeat<'a>(
    gpu: &Gpu,
    pipeline: &Pipeline,
    params: impl bytemuck::Pod,
    invocations: u32,
    rounds: u64,
    buffers: impl Fn(u64) -> Vec<&'a wgpu::Buffer>,
) -> Result<()> {
    let mut bind_groups = BindGroups::default();
    let mut batch = Batch::new(gpu, &mut bind_groups);
    for round in 0..rounds {
        let workgroups = Workgroups::covering(invocations);
        batch.dispatch(Phase::Step, pipeline, &params, &buffers(round), workgroups);
    }
    batch.finished().await
}

/// The iterations of the loop in `shaders/logic.wgsl`.
const ITERATIONS: u32 = 256;

pub(crate) fn logic_shader(gates: GateSet) -> Shader {
    BlockWidth::Narrow
        .shader(ShaderId::Logic, 1)
        .with("ITERATIONS", ITERATIONS)
        .with_include("circuit", Circuit::for_rule(crate::life::CircuitRule::LIFE, gates).to_wgsl())
}

/// Bytes read plus bytes written, each second.
pub(super) async fn copy_rate(gpu: &Gpu) -> Result<Rate> {
    let capabilities = gpu.capabilities;
    let wanted_bytes = if capabilities.is_software() { 1 << 25 } else { 1 << 28 };
    let bytes = capabilities.binding_bytes.min(wanted_bytes);
    let shader =
        BlockWidth::Narrow.shader(ShaderId::Copy, 1).with_access(capabilities.has_access64);
    let pipeline = gpu.pipeline(&shader);
    let buffers = [gpu.storage("bench", bytes), gpu.storage("bench", bytes)];
    let count = (bytes / 16) as u32;
    let copy = async |rounds| {
        repeat(gpu, &pipeline, count, count, rounds, |_| buffers.iter().collect()).await
    };
    measure(2.0 * bytes as f64, copy).await
}

/// Cell updates each second, if there were neither memory nor ghosts.
pub(super) async fn logic_rate(gpu: &Gpu, gates: GateSet) -> Result<Rate> {
    let invocations: u32 = if gpu.capabilities.is_software() { 1 << 10 } else { 1 << 19 };
    let pipeline = gpu.pipeline(&logic_shader(gates));
    let results = gpu.storage("bench", u64::from(invocations + 64) * 16);
    let updates = f64::from(invocations) * f64::from(ITERATIONS) * 2.0 * 4.0 * 128.0;
    let run =
        async |rounds| repeat(gpu, &pipeline, 1u32, invocations, rounds, |_| vec![&results]).await;
    measure(updates, run).await
}

/// The largest torus up to `size` that the one-u32-per-cell shader is run on.
pub(super) fn baseline_size(gpu: &Gpu, size: Size) -> Size {
    let side = ((gpu.capabilities.binding_bytes / 4).isqrt() as u32).min(8192);
    Size::of(size.width().min(1 << side.ilog2()), size.height().min(1 << side.ilog2()))
}

/// Runs a one-u32-per-cell shader from `start`. Returns its rate, generations and final cells.
pub(super) async fn baseline(
    gpu: &Gpu,
    name: ShaderId,
    start: &Cells,
) -> Result<(Rate, u64, Cells)> {
    let (width, height) = (start.width(), start.height());
    let (pipeline, count) = (gpu.pipeline(&Shader::new(name)), width * height);
    let buffers = [(); 2].map(|()| gpu.storage("bench", u64::from(count) * 4));
    let words: Vec<u32> =
        (0..count).map(|index| start.get(index % width, index / width).into()).collect();
    gpu.queue.write_buffer(&buffers[0], 0, bytemuck::cast_slice(&words));
    drop(words);
    let mut generation = 0;
    let step = async |rounds| {
        let first = generation;
        generation += rounds;
        let turn =
            |round: u64| [0, 1].map(|side| &buffers[(first + round + side) as usize % 2]).into();
        repeat(gpu, &pipeline, [width, height], count, rounds, turn).await
    };
    let rate = measure(count.into(), step).await?;
    let last = &buffers[generation as usize % 2];
    let words = Batch::new(gpu, &mut BindGroups::default()).download(last, last.size());
    let mut cells = Cells::new(width, height)?;
    for (index, word) in (0..).zip(words.await?) {
        cells.fill_run(index / width, index % width..index % width + 1, u8::from(word != 0));
    }
    Ok((rate, generation, cells))
}
