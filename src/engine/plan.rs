//! Chooses the engine. This is the one place that does, and it only calculates: `build` makes the
//! engine, and `driver` moves the cells when the plan changes. Only whether HashLife is faster cannot be
//! calculated, so `race` finds that out.
//!
//! The figures are round ones from docs/performance.md. A wrong guess costs little, since it can
//! happen only where the CPU and a GPU take about as long.

use super::{cpu, range};
use crate::{Rect, Rule, Size};

/// Seconds to open a device and compile its shaders.
pub(super) const GPU_START: f64 = 0.5;
/// Cell updates a second, of one plane, on a modest GPU.
const GPU_RATE: f64 = 2e12;
/// Seconds for a generation on a GPU, however small the torus.
const GPU_GENERATION: f64 = 1e-6;

/// What the user has asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Choice {
    Auto,
    /// Like `Auto`, but a torus that does not fit the GPU is refused. The app asks for this where
    /// the CPU would be far too slow for such a torus.
    GpuFirst,
    Gpu,
    Cpu,
    Reference,
    HashLife,
    /// Like `HashLife`, but a torus goes to the CPU engine. The app asks for this, since it has both.
    HashLifeFirst,
}

/// What is known of a run before it starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forecast {
    pub generations: u64,
    /// The rectangle that holds the first cells, if they are not everywhere.
    pub bounds: Option<Rect>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Work {
    Torus {
        size: Size,
        rule: Rule,
        forecast: Option<Forecast>,
    },
    /// Cells on the plane, which an embedded torus of `torus_cells` would hold.
    Plane {
        rule: Rule,
        torus_cells: u64,
    },
    /// Many soups of `size`, which will take about so many cell `updates` in all.
    #[cfg(not(target_arch = "wasm32"))]
    Soups {
        size: Size,
        updates: f64,
        fits_workgroup: bool,
    },
}

/// What is known of the machine, and what has been found out about it during a run.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Machine {
    /// The threads that the CPU may use; 0 is one for each core.
    pub threads: usize,
    /// Whether there has proved to be no hardware GPU, or none with a right driver.
    pub lacks_gpu: bool,
    /// The cells of the smallest torus that the GPU has refused.
    pub refused_cells: Option<u64>,
    /// The seconds that a generation of the plane takes on the CPU at present.
    pub plane_seconds: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Plan {
    Gpu(Fallback),
    Cpu,
    Reference,
    HashLife,
}

/// When the CPU takes over from a GPU that cannot do the work. Otherwise the call fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fallback {
    Never,
    /// Only if the driver gives wrong results.
    IfWrong,
    /// After any failure, and also if there is only a software adapter.
    Always,
}

pub(super) fn plan(choice: Choice, work: Work, machine: &Machine) -> Plan {
    match (choice, work) {
        (Choice::Cpu, _) => Plan::Cpu,
        (Choice::Reference, _) => Plan::Reference,
        (Choice::HashLife, _) | (Choice::HashLifeFirst, Work::Plane { .. }) => Plan::HashLife,
        (Choice::HashLifeFirst, _) => Plan::Cpu,
        (Choice::Gpu, _) => Plan::Gpu(Fallback::Never),
        _ if machine.lacks_gpu => Plan::Cpu,
        (Choice::GpuFirst, Work::Torus { .. }) => Plan::Gpu(Fallback::IfWrong),
        _ if gpu_is_faster(work, machine) => Plan::Gpu(Fallback::Always),
        _ => Plan::Cpu,
    }
}

fn gpu_is_faster(work: Work, machine: &Machine) -> bool {
    match work {
        Work::Torus { forecast: None, .. } => true,
        Work::Torus { size, rule, forecast: Some(forecast) } => {
            /// Making a soup and its checksum takes the CPU as long as so many generations.
            const CPU_OVERHEAD: f64 = 100.0;
            let reach = reach(size, rule, forecast);
            let generations = forecast.generations as f64;
            let on_cpu = cpu::generation_seconds(reach, rule, machine.threads);
            let on_gpu = gpu_seconds(reach.cells(), rule);
            GPU_START + generations * on_gpu <= (generations + CPU_OVERHEAD) * on_cpu
        }
        // Moving the cells is worth it only for a clear gain.
        Work::Plane { rule, torus_cells } => {
            let may_fit = machine.refused_cells.is_none_or(|refused| torus_cells < refused);
            // A GPU would have to change its rule in every generation of one that strobes.
            may_fit
                && !rule.strobes()
                && 2.0 * gpu_seconds(torus_cells, rule) < machine.plane_seconds
        }
        // A torus that is too large for a workgroup takes a round trip in each generation.
        #[cfg(not(target_arch = "wasm32"))]
        Work::Soups { size, fits_workgroup: false, .. } => size.cells() > 1 << 26,
        #[cfg(not(target_arch = "wasm32"))]
        Work::Soups { updates, .. } => {
            /// Cell updates of one core in the time that it takes to open a device.
            const WORTH_OPENING: f64 = 2e10;
            updates > WORTH_OPENING * cpu::usable_threads(machine.threads) as f64
        }
    }
}

/// About how long a generation of so many `cells` takes on a GPU.
fn gpu_seconds(cells: u64, rule: Rule) -> f64 {
    // Larger than Life takes three dispatches, and an invocation walks down several radii.
    let (slowdown, least) = match rule.range() {
        Some(range) => (range::slowdown(range), f64::from(20 + 2 * range.radius) * GPU_GENERATION),
        None if !rule.is_deterministic() => (30.0, 10.0 * GPU_GENERATION),
        None => (rule.bit_planes() as f64, GPU_GENERATION),
    };
    least.max(cells as f64 * slowdown / GPU_RATE)
}

/// The part of a torus that cells can reach, outside which every engine skips everything.
fn reach(size: Size, rule: Rule, forecast: Forecast) -> Size {
    let Some(bounds) =
        forecast.bounds.filter(|_| !rule.fills_empty_space() && !rule.chance().has_noise())
    else {
        return size;
    };
    let growth = forecast.generations.saturating_mul(2 * u64::from(rule.radius()));
    let side = |cells: u64, most: u32| cells.saturating_add(growth).clamp(1, most.into()) as u32;
    Size::of(side(bounds.width, size.width()), side(bounds.height, size.height()))
}

#[cfg(test)]
mod tests {
    use Fallback::{Always, IfWrong, Never};

    use super::*;

    fn torus(side: u32, rule: &str, generations: u64, bounds: Option<Rect>) -> Work {
        let forecast = Some(Forecast { generations, bounds });
        Work::Torus { size: Size::of(side, side), rule: rule.parse().unwrap(), forecast }
    }

    #[test]
    fn the_plan_for_each_kind_of_work() {
        let soup = |side, generations| torus(side, "Life", generations, None);
        let gun =
            |rule, generations| torus(65_536, rule, generations, Some(Rect::new(0, 0, 36, 9)));
        let unknown = Work::Torus { size: Size::of(9, 9), rule: Rule::LIFE, forecast: None };
        let plane = |torus_cells| Work::Plane { rule: Rule::LIFE, torus_cells };
        let soups = |side, updates, fits_workgroup| Work::Soups {
            size: Size::of(side, side),
            updates,
            fits_workgroup,
        };
        let fresh = Machine { threads: 1, ..Machine::default() };
        let busy = Machine { plane_seconds: 0.01, ..fresh };
        let refused = Machine { refused_cells: Some(1 << 30), ..busy };
        let no_gpu = Machine { lacks_gpu: true, ..busy };
        let table = [
            // What the user names is kept, whatever the work.
            (Choice::Cpu, soup(65_536, 1000), fresh, Plan::Cpu),
            (Choice::Reference, plane(1), fresh, Plan::Reference),
            (Choice::Gpu, soup(9, 9), no_gpu, Plan::Gpu(Never)),
            // A small or short run is over before a GPU has started.
            (Choice::Auto, soup(256, 20_000), fresh, Plan::Cpu),
            (Choice::Auto, soup(4096, 100), fresh, Plan::Cpu),
            (Choice::Auto, gun("Life", 500), fresh, Plan::Cpu),
            (Choice::Auto, gun("Life", u64::MAX), fresh, Plan::Gpu(Always)),
            (Choice::Auto, gun("B0/S", 500), fresh, Plan::Gpu(Always)),
            (Choice::Auto, soup(1024, 1 << 20), fresh, Plan::Gpu(Always)),
            (Choice::Auto, soup(16_384, 1000), fresh, Plan::Gpu(Always)),
            (Choice::Auto, soup(65_536, 0), fresh, Plan::Gpu(Always)),
            (Choice::Auto, unknown, fresh, Plan::Gpu(Always)),
            (Choice::Auto, unknown, no_gpu, Plan::Cpu),
            (Choice::GpuFirst, soup(9, 9), fresh, Plan::Gpu(IfWrong)),
            (Choice::GpuFirst, soup(9, 9), no_gpu, Plan::Cpu),
            // The plane goes to a GPU while it is busy and compact.
            (Choice::GpuFirst, plane(1 << 20), fresh, Plan::Cpu),
            (Choice::Auto, plane(1 << 30), busy, Plan::Gpu(Always)),
            (Choice::Auto, plane(1 << 40), busy, Plan::Cpu),
            (Choice::Auto, plane(1 << 30), refused, Plan::Cpu),
            (Choice::Auto, plane(1 << 29), refused, Plan::Gpu(Always)),
            (Choice::Auto, plane(1 << 30), no_gpu, Plan::Cpu),
            (Choice::Auto, soups(64, 1e9, true), fresh, Plan::Cpu),
            (Choice::Auto, soups(64, 1e12, true), fresh, Plan::Gpu(Always)),
            (Choice::Auto, soups(2048, 1e15, false), fresh, Plan::Cpu),
            (Choice::Auto, soups(16_384, 1e15, false), fresh, Plan::Gpu(Always)),
        ];
        for (choice, work, machine, expected) in table {
            assert_eq!(plan(choice, work, &machine), expected, "{choice:?} {work:?} {machine:?}");
        }
    }
}
