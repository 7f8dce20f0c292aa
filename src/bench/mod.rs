//! The benchmark behind `teralife bench` and the page's Benchmark button.
//!
//! Each group of rows starts with the one that the others are compared with. Every result is
//! checked against another engine's, so a fast wrong kernel cannot win.

mod comparisons;
pub(crate) mod device;
mod limits;
#[cfg(not(target_arch = "wasm32"))]
mod others;
mod table;
pub(crate) mod timing;

use std::{collections::BTreeSet, sync::Arc};

pub(crate) use table::{Row, Table};
use timing::{Rate, measure};

use crate::{
    EngineKind, Options, Result, Rule, Size, Universe,
    engine::{
        circuit::{Circuit, GateSet},
        cpu,
        gpu::{Gpu, Kernel, ShaderId, Workload},
    },
    error::bail,
    progress::Progress,
    world::World,
};

const UPDATES: &str = " updates/s";
/// The generations in one round of a measurement, which is a whole number of any engine's passes.
const ROUND: u64 = 16;
/// About how many rows there will be, for the progress bar.
const ROWS: u64 = 85;

pub(crate) struct Bench<'a> {
    gpu: Option<Arc<Gpu>>,
    size: Size,
    /// Whether to add the slow rows, on large tori.
    full: bool,
    progress: &'a Progress,
    /// This is called whenever the table grows, with the index of the first new row.
    on_rows: &'a mut dyn FnMut(&Table, usize) -> Result<()>,
    table: Table,
    limits: limits::Limits,
}

fn at_most(size: Size, side: u32) -> Size {
    Size::of(size.width().min(side), size.height().min(side))
}

/// Builds `world`, and steps it by `generations`.
async fn advanced(world: &World, options: &Options, generations: u64) -> Result<Universe> {
    let mut universe = world.build(options, &Progress::default()).await?;
    universe.step_async(generations).await?;
    Ok(universe)
}

/// Measures the cell updates a second of `universe`.
async fn step_rate(universe: &mut Universe) -> Result<Rate> {
    let updates = (universe.size().cells() * ROUND) as f64;
    measure(updates, async |rounds| universe.step_async(rounds * ROUND).await).await
}

/// Measures the one-u32-per-cell shader of this `name` on a `world`, and checks it against the engine of `options`.
async fn baseline_rate(
    gpu: &Gpu,
    name: ShaderId,
    world: &World,
    options: &Options,
) -> Result<Rate> {
    let (mut ours, all) = (advanced(world, options, 0).await?, world.size.rect());
    let (rate, generations, cells) = device::baseline(gpu, name, &ours.read(all).await?).await?;
    ours.step_async(generations).await?;
    same(&ours.read(all).await?, &cells, "the one-u32-per-cell shader")?;
    Ok(rate)
}

async fn soup_rate(size: Size, options: &Options) -> Result<Rate> {
    step_rate(&mut advanced(&World::soup(size, Rule::LIFE, 1), options, 0).await?).await
}

impl<'a> Bench<'a> {
    pub fn new(
        gpu: Option<Arc<Gpu>>,
        size: Option<Size>,
        full: bool,
        progress: &'a Progress,
        on_rows: &'a mut dyn FnMut(&Table, usize) -> Result<()>,
    ) -> Self {
        let side = match &gpu {
            Some(gpu) if gpu.capabilities.is_discrete => 65_536,
            Some(gpu) if !gpu.capabilities.is_software() => 16_384,
            _ => 4096,
        };
        let size = size.unwrap_or(Size::of(side, side));
        let info = gpu.as_ref().map(|gpu| &gpu.info);
        let driver = info.map(|it| format!("{} {}", it.driver, it.driver_info).trim().to_owned());
        let (arch, instructions) = (std::env::consts::ARCH, cpu::instruction_set());
        let table = Table {
            version: env!("CARGO_PKG_VERSION"),
            adapter: gpu.as_ref().map(|gpu| gpu.name()),
            driver: driver.filter(|driver| !driver.is_empty()),
            cpu: format!("{arch}, {instructions}, {} threads", cpu::usable_threads(0)),
            width: size.width(),
            height: size.height(),
            ..Table::default()
        };
        Self { gpu, size, full, progress, on_rows, table, limits: Default::default() }
    }

    pub async fn run(mut self) -> Result<Table> {
        // A size that cannot fit is refused before anything is printed.
        let cpu = Options::new().engine(EngineKind::Cpu).dense(true);
        let largest = self.gpu.as_ref().map_or(cpu.clone(), |gpu| cpu.clone().on(gpu));
        drop(Universe::new_async(self.size, Rule::LIFE, &largest).await?);
        (self.on_rows)(&self.table, 0)?;
        if let Some(gpu) = self.gpu.clone() {
            let kernel = self.kernels(&gpu).await?;
            let options = Options { kernel: Some(kernel), ..cpu.clone().on(&gpu) };
            self.comparisons("GPU", &options, self.size).await?;
            #[cfg(not(target_arch = "wasm32"))]
            self.small_worlds("GPU", &Options::new().engine(EngineKind::Gpu).on(&gpu)).await?;
        }
        // A page has one thread, and it must stay free.
        if cfg!(not(target_arch = "wasm32")) {
            let size = if self.gpu.is_some() { at_most(self.size, 16_384) } else { self.size };
            self.cpu(&cpu, size).await?;
            self.comparisons("CPU", &cpu, size).await?;
        }
        #[cfg(not(target_arch = "wasm32"))]
        {
            self.small_worlds("CPU", &cpu).await?;
            self.plane().await?;
        }
        Ok(self.table)
    }

    async fn add(
        &mut self,
        group: &str,
        name: &str,
        unit: &'static str,
        rate: Rate,
        ceiling: Option<f64>,
    ) -> Result<()> {
        let first = self.table.rows.iter().find(|row| row.group == group);
        let ratio =
            first.filter(|first| first.unit == unit).map(|first| rate.median / first.rate.median);
        let share_of_ceiling = ceiling.map(|ceiling| rate.median / ceiling);
        let (group, name) = (group.to_owned(), name.to_owned());
        self.table.rows.push(Row { group, name, unit, rate, ratio, share_of_ceiling });
        (self.on_rows)(&self.table, self.table.rows.len() - 1)?;
        self.progress.tick(self.table.rows.len() as u64, ROWS).await
    }

    /// Measures the device's limits, the baseline and every kernel. Caches and returns the fastest.
    async fn kernels(&mut self, gpu: &Arc<Gpu>) -> Result<Kernel> {
        let copy = device::copy_rate(gpu).await?;
        self.add("GPU limits", "copy, read plus written", "B/s", copy, None).await?;
        self.limits.copy = copy.median;
        for gates in GateSet::ALL {
            let rate = device::logic_rate(gpu, gates).await?;
            let count = Circuit::for_rule(crate::life::CircuitRule::LIFE, gates).gates_per_word();
            let name = format!("logic, {count} {gates:?} gates a word").to_lowercase();
            self.add("GPU limits", &name, UPDATES, rate, None).await?;
            self.limits.logic[gates as usize] = rate.median;
        }

        let (group, options) =
            (format!("GPU kernels, {}", self.size), Options::new().dense(true).on(gpu));
        let settings = options.gpu_settings();
        let workload = Workload { gpu, size: self.size, rule: Rule::LIFE, settings: &settings };
        let with = |kernel| Options { kernel: Some(kernel), ..options.clone() };
        let small = World::soup(device::baseline_size(gpu, self.size), Rule::LIFE, 1);
        let rate = baseline_rate(gpu, ShaderId::Baseline, &small, &with(workload.guess())).await?;
        let size =
            if small.size == self.size { String::new() } else { format!(", {}", small.size) };
        let name = format!("one u32 per cell{size}");
        self.add(&group, &name, UPDATES, rate, Some(copy.median / 8.0)).await?;

        let (mut best, mut checksum) = ((0.0, workload.guess()), None);
        for kernel in Kernel::ALL {
            let mut universe =
                advanced(&World::soup(self.size, Rule::LIFE, 1), &with(kernel), ROUND).await?;
            let found = universe.digest().await?;
            same(found, *checksum.get_or_insert(found), &kernel.to_string())?;
            let rate = step_rate(&mut universe).await?;
            let ceiling = self.limits.of_kernel(gpu, kernel, self.size, Rule::LIFE);
            self.add(&group, &kernel.to_string(), UPDATES, rate, Some(ceiling)).await?;
            best = if rate.median > best.0 { (rate.median, kernel) } else { best };
        }
        workload.remember(best.1);
        self.table.kernel = Some(best.1.to_string());
        Ok(best.1)
    }

    async fn cpu(&mut self, options: &Options, size: Size) -> Result<()> {
        let (source, mut copy) = (vec![1u8; 1 << 27], vec![0u8; 1 << 27]);
        let copying = async |rounds| {
            (0..rounds).for_each(|_| std::hint::black_box(&mut copy).copy_from_slice(&source));
            Ok(())
        };
        let rate = measure(2.0 * source.len() as f64, copying).await?;
        self.add("CPU limits, 1 thread", "copy, read plus written", "B/s", rate, None).await?;
        let in_cache = soup_rate(Size::of(480, 256), options).await?;
        self.add("CPU limits, 1 thread", "one tile, in cache", UPDATES, in_cache, None).await?;

        let large = Size::of(16_384, 16_384);
        let sizes = if self.full && size != large { vec![size, large] } else { vec![size] };
        for size in sizes {
            let (group, small) = (format!("CPU engines, {size}"), at_most(size, 512));
            let rate = soup_rate(small, &Options::new().engine(EngineKind::Reference)).await?;
            let ceiling = self.ceiling(size, Rule::LIFE, &options.clone().threads(1)).await?;
            self.add(&group, &format!("reference, {small}"), UPDATES, rate, Some(ceiling)).await?;
            for threads in BTreeSet::from([1, cpu::usable_threads(0)]) {
                let rate = soup_rate(size, &options.clone().threads(threads)).await?;
                let name = format!("cpu, --threads {threads}");
                let ceiling = ceiling * threads as f64;
                self.add(&group, &name, UPDATES, rate, Some(ceiling)).await?;
            }
        }
        Ok(())
    }
}

fn same<T: PartialEq>(found: T, expected: T, what: &str) -> Result<()> {
    if found != expected {
        bail!(
            Device,
            "{what} gave other cells than expected, so no rate is reported: run `teralife verify`"
        );
    }
    Ok(())
}
