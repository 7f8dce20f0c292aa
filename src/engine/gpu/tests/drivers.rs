//! A driver that compiles a shader wrongly is caught, and the user's cells come out right.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use pollster::block_on;

use super::{
    super::{
        Cache, Capabilities, Gpu, GpuEngine, Kernel, Processor, ShaderId, stepper::PassKind,
        variants::Variant,
    },
    injected::{EVERY_KERNEL, Miscompilation},
};
use crate::{
    EngineKind, ErrorKind, Fate, Options, Pattern, Result, Rule, Size, Soup, Soups, Universe,
    engine::{
        ensemble,
        gpu::{GpuOverrides, GpuSettings},
        tests::{all_cells, gpu, on_cpu, on_gpu, overriding, samples, trusting},
    },
    universe::Sample,
};

const STREAM: &[ShaderId] = &[ShaderId::Stream];
const STORE: &str = "store_quad(at, cells[plane][quad]);";

/// Options that leave the engine open, on a device of their own that has this `fault`.
pub(crate) fn with_fault(fault: Miscompilation) -> Options {
    let gpu = block_on(Gpu::open(None, true)).unwrap();
    gpu.injected.miscompiles.set(fault).unwrap();
    let mut options = trusting(Options::new(), false);
    options.environment.gpu = Some(gpu);
    // The smallest shapes compile soonest.
    options.overrides.gpu.halvings = Some(2);
    options.overrides.gpu.capabilities = Some(Capabilities::least(Processor::Software));
    options
}

/// What a user sees of a soup on half of a torus: its populations if it `counts`, and its cells.
fn outcome(universe: &mut Universe, counts: bool) -> (Vec<Sample>, crate::Cells) {
    let mut half = universe.size().rect();
    half.width /= 2;
    universe.fill_rect(half, Soup::half_full(5)).unwrap();
    (samples(universe, 400, counts.into()), all_cells(universe))
}

/// Asserts that the fault in `options` spoils a run that trusts the driver, and no other. Returns the
/// engine that has taken over.
fn assert_caught(options: &Options, size: Size, counts: bool) -> String {
    let universe = |options: &Options| Universe::new(size, Rule::LIFE, options).unwrap();
    let expected = outcome(&mut universe(&on_cpu()), counts);
    let unchecked = trusting(options.clone(), true);
    assert!(outcome(&mut universe(&unchecked), counts) != expected, "the fault does no harm");

    let mut checked = universe(options);
    assert!(outcome(&mut checked, counts) == expected, "the fault has reached the user");
    let warnings = options.environment.warnings.given();
    assert!(warnings.len() == 1 && warnings[0].contains("gives wrong results"), "{warnings:?}");
    checked.describe().text.clone()
}

const SIZE: Size = Size::of(1500, 100);

#[test]
fn a_kernel_that_is_wrong_only_when_resident_is_replaced() {
    let mut options = with_fault((&[ShaderId::Stack], "done += longest", "done += longest + 1u"));
    options.overrides.gpu.capabilities = Some(Capabilities::least(Processor::OtherGpu));
    assert!(assert_caught(&options, Size::of(200, 40), false).ends_with("stream8-ternary"));
}

#[test]
fn a_kernel_that_is_wrong_only_in_bands_is_replaced() {
    let mut options =
        with_fault((STREAM, "(params.band.halo + tile.top + offset", "(tile.top + offset"));
    options.overrides.gpu.band_rows = Some(60);
    assert!(assert_caught(&options, SIZE, false).ends_with("stack16-ternary"));
}

#[test]
fn a_kernel_that_is_wrong_only_in_skipping_is_replaced() {
    let options = with_fault((STREAM, "flags[at.z] & FLAG", "0u"));
    assert!(assert_caught(&options, SIZE, false).ends_with("stack16-ternary"));

    // This one forgets the flags of the tiles that it was given in a list.
    let mut options =
        with_fault((STREAM, "params.skipping != SKIP_OFF", "params.skipping == SKIP_PER_TILE"));
    options.overrides.gpu.lists = Some(true);
    assert!(assert_caught(&options, SIZE, false).ends_with("stack16-ternary"));
}

#[test]
fn a_kernel_that_is_wrong_only_in_counting_is_replaced_when_counting_begins() {
    let options =
        with_fault((STREAM, "add_to_total(slot, count);", "add_to_total(slot, count | 1u);"));
    let mut universe = Universe::new(SIZE, Rule::LIFE, &options).unwrap();
    outcome(&mut universe, false);
    assert!(universe.describe().text.ends_with("stream8-binary"));
    assert!(assert_caught(&options, SIZE, true).ends_with("stack16-ternary"));
}

#[test]
fn a_kernel_that_miscounts_only_sleeping_tiles_is_caught() {
    let options = with_fault((STREAM, "add_to_total(slot, kept_count(tile, slot));", ""));
    let mut universe = Universe::new(SIZE, Rule::LIFE, &options).unwrap();
    universe.stamp(0, 0, &Pattern::builtin("block").unwrap()).unwrap();
    assert_eq!(universe.trace(64).unwrap(), [4; 64]);
}

#[test]
fn a_kernel_that_is_wrong_only_in_a_short_pass_never_steps_one() {
    let wrong = "store_quad(at, cells[plane][quad] ^ Quad(select(0u, 256u, DEPTH == 2u)));";
    let options = with_fault((STREAM, STORE, wrong));
    let checksums = [&options, &on_cpu()].map(|options| {
        let mut universe = Universe::new(SIZE, Rule::LIFE, options).unwrap();
        universe.fill(Soup::half_full(5)).unwrap();
        universe.step(18).unwrap();
        universe.checksum().unwrap()
    });
    assert_eq!(checksums[0], checksums[1]);
    assert_eq!(options.environment.warnings.given().len(), 1);
}

#[test]
fn with_no_right_kernel_the_cpu_takes_over_unless_the_gpu_was_asked_for() {
    let options = with_fault(EVERY_KERNEL);
    assert!(assert_caught(&options, SIZE, true).starts_with("cpu"));

    let glider = Pattern::builtin("glider").unwrap();
    let mut on_plane = options.clone();
    on_plane.overrides.embedded_cells = Some(u64::MAX);
    let mut universe = Universe::new(Size::PLANE, Rule::LIFE, &on_plane).unwrap();
    universe.stamp(0, 0, &glider).unwrap();
    assert_eq!(universe.trace(64).unwrap(), [5; 64]);
    assert_eq!(universe.engine(), EngineKind::Cpu);

    let named = Options { kernel: Some(Kernel::ALL[9]), ..options.clone() };
    let insisting = options.engine(EngineKind::Gpu);
    for (options, size, cause) in [
        (&insisting, SIZE, "every kernel"),
        (&insisting, Size::PLANE, "every kernel"),
        (&named, SIZE, "stream8-binary"),
    ] {
        let mut universe = Universe::new(size, Rule::LIFE, options).unwrap();
        universe.stamp(0, 0, &glider).unwrap();
        let error = universe.trace(64).unwrap_err();
        assert!(error.kind() == ErrorKind::Adapter && error.to_string().contains(cause), "{error}");
        // The cells can still be saved.
        assert_eq!((universe.generation(), universe.population().unwrap()), (0, 5));
    }
}

#[test]
fn a_driver_that_stores_cells_wrongly_is_never_given_any() {
    let options =
        with_fault((&[ShaderId::Soup], "const OWNED_BITS = 32u", "const OWNED_BITS = 31u"));
    assert!(assert_caught(&options, SIZE, false).starts_with("cpu"));
    let error = Universe::new(SIZE, Rule::LIFE, &options.engine(EngineKind::Gpu)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Adapter);
}

fn fates(options: &Options) -> Result<Vec<Fate>> {
    let soups = Soups::new(Size::of(16, 12), Rule::LIFE, Soup::new(0.4, 1)?, 20).limit(500);
    soups.run(options)?.collect()
}

/// The same, from the start of a search that is long enough for `auto` to take the GPU.
fn first_fates(options: &Options) -> Vec<Fate> {
    let soups = Soups::new(Size::of(16, 12), Rule::LIFE, Soup::new(0.4, 1).unwrap(), 1 << 40);
    soups.limit(500).run(options).unwrap().take(20).map(Result::unwrap).collect()
}

#[test]
fn a_wrong_ensemble_is_replaced() {
    let expected = fates(&on_cpu()).unwrap();

    // Only NVIDIA's usual gates are wrong.
    let gate = "{ return ((a ^ c) & b) ^ c; }";
    let mut options =
        with_fault((&[ShaderId::EnsembleCompare], gate, "{ return a; }")).engine(EngineKind::Gpu);
    options.overrides.gpu.capabilities = Some(Capabilities::least(Processor::Nvidia));
    assert_ne!(fates(&trusting(options.clone(), true)).unwrap(), expected);
    assert_eq!(fates(&options).unwrap(), expected);
    assert!(options.environment.warnings.given()[0].contains("another takes over"));

    // All are wrong, and only in paired trials.
    let options =
        with_fault((&[ShaderId::EnsembleCompare], "_ = store(comparison.z, layer, tortoise);", ""));
    let options = options.engine(EngineKind::Gpu);
    assert_eq!(fates(&options).unwrap_err().kind(), ErrorKind::Adapter);
    let open = options.engine(EngineKind::Auto);
    assert_eq!(first_fates(&open), expected);
    assert!(open.environment.warnings.given()[0].contains("only the CPU engine"));
}

#[test]
fn auto_takes_the_cpu_for_soups_that_do_not_fit_a_gpus_registers() {
    let engine = |processor, side| {
        let mut options = Options { engine: EngineKind::Auto, ..on_gpu().threads(1) };
        options.overrides.gpu.capabilities = Some(Capabilities::least(processor));
        let (size, soup) = (Size::of(side, side), Soup::half_full(1));
        let spec = ensemble::SoupSpec { size, rule: Rule::LIFE, soup, count: 1 << 20 };
        crate::engine::build_ensemble(spec, &options).unwrap().describe().kind
    };
    assert_eq!(engine(Processor::OtherGpu, 512), EngineKind::Cpu);
    assert_eq!(engine(Processor::OtherGpu, 64), EngineKind::Gpu);
}

/// A check of another shader than the user's would prove nothing.
#[test]
fn each_case_has_the_shader_and_the_dispatches_of_the_variant_that_it_checks() {
    let engine = |size, rule, settings: &GpuSettings| {
        block_on(GpuEngine::unchecked(gpu().clone(), size, rule, settings)).unwrap()
    };
    for rule in ["B3/S23", "345/2/4", "QuadLife"].map(|rule| rule.parse().unwrap()) {
        for (index, variant) in Variant::all(rule, false).into_iter().enumerate() {
            let band_rows = (index % 3 == 0 && !variant.is_resident).then_some(64);
            let overrides =
                GpuOverrides { band_rows, lists: Some(index % 5 < 2), ..variant.overrides };
            let options =
                Options { kernel: Some(variant.kernel), ..overriding(on_gpu(), overrides) };
            let options = options.dense(index % 7 == 0).activity(index % 11 == 0);
            let size = if variant.is_resident { Size::of(20, 30) } else { Size::of(2000, 300) };
            let user = engine(size, rule, &options.gpu_settings());
            let length = user.stepper.config.pass_length(variant.generations.into());
            let compiled_length = user.stepper.config.compiled_length(length);
            let case = user.case(PassKind { compiled_length, counts: variant.counts });
            let small = engine(case.size, rule, &case.settings);

            let form_of = |engine: &GpuEngine, most: u64| {
                let config = &engine.stepper.config;
                let shader = config.shader(config.pass_length(most), variant.counts);
                (shader, engine.stepper.skipping.mode, engine.context.layout.halo > 0)
            };
            assert!(
                form_of(&user, length.into()) == form_of(&small, case.generations),
                "{variant:?}"
            );
        }
    }
}

/// Steps a new soup with `options`, in passes of every length.
fn first_steps(options: &Options) -> Universe {
    let mut universe = Universe::new(Size::of(2048, 2048), Rule::LIFE, options).unwrap();
    universe.fill(Soup::half_full(1)).unwrap();
    universe.step(31).unwrap();
    universe
}

fn with_cache_in(gpu: &Arc<Gpu>, folder: &tempfile::TempDir) -> Options {
    let mut options = Options::new().on(gpu);
    options.environment.cache = Cache::new(Some(folder.path().into()));
    options
}

#[test]
fn a_later_run_checks_and_measures_nothing() {
    let (gpu, folder) = (block_on(Gpu::open(None, true)).unwrap(), tempfile::tempdir().unwrap());
    let submissions = |options: &Options| {
        let before = gpu.next_fence();
        first_steps(options);
        gpu.next_fence() - before
    };
    let first = submissions(&with_cache_in(&gpu, &folder));
    let later = submissions(&with_cache_in(&gpu, &folder));
    // There is at most one for each pass, and one for the soup.
    assert!(first > 50 && later <= 16, "{first} {later}");
}

#[test]
#[ignore = "a benchmark: cargo xtask acceptance runs it"]
fn acceptance_the_check_is_quick_and_is_made_once() {
    let time = |options: &Options| {
        let began = Instant::now();
        first_steps(options);
        began.elapsed()
    };
    // The device keeps what it has compiled, and these options keep the measured rate.
    let trusting = on_gpu();
    let mut checking = trusting.clone();
    checking.environment.trusts_driver = false;
    time(&checking);
    let mut times: [Vec<Duration>; 3] = Default::default();
    for _ in 0..15 {
        let folder = tempfile::tempdir().unwrap();
        times[0].push(time(&trusting));
        times[1].push(time(&with_cache_in(gpu(), &folder)));
        times[2].push(time(&with_cache_in(gpu(), &folder)));
    }
    let [unchecked, first, later] = times.map(|mut times| {
        times.sort();
        times[7]
    });
    println!("unchecked {unchecked:.1?}, a first run {first:.1?}, a later run {later:.1?}");
    assert!(first < unchecked * 7);
    assert!(later < unchecked.mul_f64(1.25));
}
