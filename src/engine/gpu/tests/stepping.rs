//! What a pass leaves out, and how an engine changes its kernel.

use std::time::Duration;

use pollster::block_on;

use super::super::{Capabilities, GpuEngine, Kernel, Processor, Workload, variants::Variant};
use crate::{
    Cells, Options, Pattern, Rule, Size, Soup, Universe,
    engine::{
        Engine, Pace, Request, TallySchedule,
        profile::Profile,
        run,
        tests::{gpu, on_cpu, on_gpu, overriding},
    },
    life::Blend,
};

const KERNELS: [&str; 3] = ["wide-ternary", "stack16-ternary", "stream8-binary"];

fn with(kernel: &str) -> Options {
    let kernel = kernel.parse().unwrap();
    overriding(Options { kernel: Some(kernel), ..on_gpu() }, Variant::usual(kernel).overrides)
}

fn engine(size: Size, options: &Options) -> GpuEngine {
    block_on(GpuEngine::new(gpu().clone(), size, Rule::LIFE, &options.gpu_settings())).unwrap()
}

fn pattern(name: &str) -> Cells {
    block_on(Pattern::builtin(name).unwrap().cells(Rule::LIFE, &Default::default())).unwrap()
}

/// Runs one pass, and gives its counts.
fn pass(engine: &mut GpuEngine, counts: bool) -> Vec<u64> {
    let schedule = counts.then_some(TallySchedule { every: 1.try_into().unwrap(), window: 1 });
    let slice =
        engine.advance(Request { generation: 0, most: 8, work: u64::MAX, schedule }).unwrap();
    block_on(slice.finished).unwrap().iter().map(|tally| tally.cells[0] as u64).collect()
}

/// A tile that is stepped is written to the back buffer. So once that is wiped, whatever sleeps
/// through the next pass vanishes.
#[test]
fn sleeping_tiles_are_not_stepped_but_are_still_counted() {
    for kernel in KERNELS {
        for (lists, counts, dense) in [
            (false, false, false),
            (false, true, false),
            (true, false, false),
            (true, true, false),
            (true, false, true),
        ] {
            let mut options = with(kernel).dense(dense);
            options.overrides.gpu.lists = Some(lists);
            let mut engine = engine(Size::of(2400, 100), &options);
            engine.write([-1100, -10], &pattern("glider"), Blend::Draw).unwrap();
            engine.write([100, -10], &pattern("beacon"), Blend::Draw).unwrap();
            let beacon = pattern("beacon").population();
            pass(&mut engine, counts);
            pass(&mut engine, counts);

            let mut batch = engine.context.batch(&mut engine.bind_groups);
            batch.clear(
                crate::engine::profile::Phase::Upload,
                engine.torus.back(0),
                engine.torus.back(0).size(),
            );
            batch.submit().unwrap();
            let counted = pass(&mut engine, counts);
            let population = block_on(engine.count(Size::of(2400, 100).rect())).unwrap()[1] as u64;
            assert_eq!(population, if dense { 5 + beacon } else { 5 }, "{kernel} {lists} {counts}");
            if counts {
                assert_eq!(counted, [5 + 14 - beacon, 5 + beacon].repeat(4), "{kernel} {lists}");
            }
        }
    }
}

#[test]
fn flags_stay_right_when_the_numbers_of_passes_run_out() {
    let size = Size::of(2400, 100);
    let mut tested = engine(size, &with(KERNELS[0]));
    let mut expected = Universe::new(size, Rule::LIFE, &on_cpu()).unwrap();
    tested.stepper.skipping.pass_number = super::super::skipping::LAST_PASS_NUMBER - 3;
    for engine in [&mut tested, expected.inner()] as [&mut dyn Engine; 2] {
        engine.write([100, -10], &pattern("lwss"), Blend::Draw).unwrap();
        block_on(run(engine, &mut Pace::headless(), 2000)).unwrap();
    }
    assert!(block_on(tested.read(size.rect())).unwrap() == expected.region(size.rect()).unwrap());
    assert_eq!(tested.stepper.skipping.pass_number, 2000 / 16 - 3);
}

#[test]
fn a_pass_on_a_lone_band_is_one_dispatch() {
    for kernel in KERNELS {
        let mut options = with(kernel);
        options.environment.profile = Profile::enabled();
        pass(&mut engine(Size::of(2001, 100), &options), false);
        let totals = options.environment.profile.totals().into_iter();
        let phases: Vec<_> =
            totals.filter(|total| !total.1.is_zero()).map(|total| total.0).collect();
        assert_eq!(phases, ["compile", "step"], "{kernel}");
    }
}

#[test]
fn a_small_torus_gets_small_tiles_and_a_tiny_one_stays_in_its_workgroup() {
    let mut options = on_gpu();
    options.overrides.gpu.capabilities = Some(Capabilities::least(Processor::Nvidia));
    for (side, tiles, longest_pass) in
        [(256, 1, 1024), (1024, 33, 16), (2048, 110, 16), (4096, 81, 16)]
    {
        let config = engine(Size::of(side, side), &options).stepper.config;
        assert_eq!((config.tiling.all_tiles(), config.pass_length(5000)), (tiles, longest_pass));
    }

    let [mut tested, mut expected] =
        [options, on_cpu()].map(|options| soup(Size::of(77, 50), &options));
    let samples = crate::engine::tests::samples;
    assert!(samples(&mut tested, 9000, 1) == samples(&mut expected, 9000, 1));
}

fn soup(size: Size, options: &Options) -> Universe {
    let mut universe = Universe::new(size, Rule::LIFE, options).unwrap();
    universe.fill(Soup::half_full(3)).unwrap();
    universe
}

#[test]
fn cells_survive_a_change_to_blocks_of_another_width() {
    let size = Size::of(969, 231);
    let mut options = with(KERNELS[0]);
    options.overrides.gpu.band_rows = Some(90);
    let mut tested = engine(size, &options);
    tested.fill(size.rect(), Soup::half_full(3)).unwrap();
    let mut expected = soup(size, &on_cpu());
    for name in [KERNELS[1], KERNELS[2], KERNELS[0]] {
        block_on(tested.switch_to(name.parse().unwrap())).unwrap();
        assert!(tested.describe().text.ends_with(name));
        block_on(run(&mut tested, &mut Pace::headless(), 32)).unwrap();
        expected.step(32).unwrap();
        assert!(
            block_on(tested.read(size.rect())).unwrap() == expected.region(size.rect()).unwrap()
        );
    }
}

#[test]
fn a_long_run_measures_the_kernels_and_goes_on_with_the_fastest() {
    let size = Size::of(969, 523);
    let mut options = Options { kernel: None, ..with(KERNELS[0]) };
    options.overrides.gpu.capabilities = Some(Capabilities::least(Processor::Nvidia));
    options.overrides.tunes_after = Some(Duration::from_nanos(1));
    let settings = options.gpu_settings();
    let workload = |size, rule| Workload { gpu: gpu(), size, rule, settings: &settings };
    let kernel_of = |universe: &mut Universe| -> Kernel {
        universe.describe().text.rsplit(' ').next().unwrap().parse().unwrap()
    };

    let [mut tested, mut expected] = [&options, &on_cpu()].map(|options| soup(size, options));
    assert_eq!(kernel_of(&mut tested).to_string(), "wide-ternary");
    for universe in [&mut tested, &mut expected] {
        universe.step(800).unwrap();
    }
    assert_eq!(tested.checksum().unwrap(), expected.checksum().unwrap());

    // Which is fastest depends on the machine. It serves the same workload again, and no other.
    let winner = workload(size, Rule::LIFE).cached().expect("the run did not measure");
    assert_eq!(kernel_of(&mut tested), winner);
    assert_eq!(kernel_of(&mut soup(Size::of(1000, 600), &options)), winner);
    assert_eq!(workload(Size::of(4096, 4096), Rule::LIFE).cached(), None);
    assert_eq!(workload(size, "HighLife".parse().unwrap()).cached(), None);
}

#[test]
fn a_hardware_gpu_is_tuned_within_seconds() {
    use crate::engine::gpu::{Capabilities, Processor, Workload};
    let wait = |processor| {
        let mut options = on_gpu();
        options.overrides.gpu.capabilities = Some(Capabilities::least(processor));
        let settings = &options.gpu_settings();
        Workload { gpu: gpu(), size: Size::DEFAULT, rule: Rule::LIFE, settings }
            .time_before_tuning()
            .as_secs()
    };
    assert_eq!([Processor::OtherGpu, Processor::Software].map(wait), [2, 30]);
}
