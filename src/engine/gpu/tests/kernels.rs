//! Every variant of every kernel equals the reference.

use proptest::{prelude::*, test_runner::TestRunner};

use super::super::{Kernel, KernelConfig, kernel::Shape, variants::Variant};
use crate::{
    Options, Rule, Size,
    engine::{
        gpu::GpuOverrides,
        options::Overrides,
        tests::overriding,
        tests::{Action, actions, agree, gpu, limits, on_a_new_gpu, on_gpu, seeded, sizes},
    },
};

/// Passes of every length that has a shader of its own, with and without counting.
const EVERY_PASS: [Action; 2] = [Action::Step(31), Action::Count(31, 1)];

fn config(variant: &Variant, rule: Rule, size: Size, overrides: GpuOverrides) -> KernelConfig {
    let capabilities = overriding(on_gpu(), overrides).gpu_settings().capabilities(gpu());
    let layout =
        variant.kernel.layout(size, rule).for_device(&capabilities, overrides.band_rows).unwrap();
    KernelConfig::new(variant.kernel, rule, layout, capabilities, &overrides)
}

/// One variant for each choice that an engine makes when it starts. Its passes choose among the rest.
fn settings(rule: Rule) -> Vec<Variant> {
    let mut variants = Variant::all(rule, gpu().capabilities.has_access64);
    variants.retain(|variant| !variant.counts && variant.generations == 16);
    variants
}

/// Checks `variant` on a torus that fills its tiles, and then on random ones that get the same shader.
fn check(variant: &Variant, rule: Rule, device: &Options) {
    let options = |overrides| {
        overriding(Options { kernel: Some(variant.kernel), ..device.clone() }, overrides)
    };
    let is_given = |size: Size, overrides: GpuOverrides| {
        let config = config(variant, rule, size, overrides);
        config.shader(config.pass_length(16), false) == variant.shader(rule)
    };

    let rows = match config(variant, rule, Size::DEFAULT, variant.overrides).shape {
        Shape::Wide(rows) => 128 * rows - 32,
        Shape::Stack(rows) => 16 * rows - 16,
        Shape::Stream(_) => 70,
    };
    let full = Size::of(if variant.is_resident { 473 } else { 969 }, rows);
    assert!(is_given(full, variant.overrides), "{variant:?}");
    agree(&options(variant.overrides), full, rule, true, &EVERY_PASS);

    let GpuOverrides { capabilities, halvings, .. } = variant.overrides;
    let limits = limits().prop_map(|limits: Overrides| GpuOverrides {
        capabilities,
        halvings,
        ..limits.gpu
    });
    let torus = (sizes(), limits)
        .prop_filter("another form", |&(size, overrides)| is_given(size, overrides));
    let result = TestRunner::new(seeded(4)).run(
        &(torus, any::<bool>(), actions()),
        |((size, overrides), soup, mut actions)| {
            actions.retain(|action| !matches!(action, Action::SwitchRule));
            agree(&options(overrides), size, rule, soup, &actions);
            Ok(())
        },
    );
    assert!(result.is_ok(), "{variant:?}: {result:?}");
}

/// Checks each size and kind of one shape, with its sets of gates taking turns. Each variant takes
/// seconds to compile, so only the acceptance checks run them all.
fn check_shape(shape: Shape) {
    let device = on_a_new_gpu();
    let kernels: Vec<_> = Kernel::ALL.into_iter().filter(|kernel| kernel.shape == shape).collect();
    let mut variants = settings(Rule::LIFE);
    variants.retain(|variant| variant.kernel == kernels[0]);
    assert!(variants.len() >= 2);
    for (variant, &kernel) in variants.into_iter().zip(kernels.iter().cycle()) {
        check(&Variant { kernel, ..variant }, Rule::LIFE, &device);
    }
}

#[test]
fn each_size_of_the_wide_kernel_equals_the_reference() {
    check_shape(Shape::Wide(4));
}

#[test]
fn each_size_of_the_stack_kernel_equals_the_reference() {
    check_shape(Shape::Stack(16));
}

#[test]
fn each_adapters_stream_kernel_equals_the_reference() {
    check_shape(Shape::Stream(8));
}

/// One of each family that fits wide blocks, and two that do not.
const RULES: [&str; 8] =
    ["B013/S23", "B2/S34H", "B3/S2-i34q", "/2/3", "345/2/4", "Immigration", "QuadLife", "2/13/21"];

#[test]
fn the_wide_kernel_equals_the_reference_in_every_family() {
    let kernels = Kernel::ALL.into_iter().filter(|kernel| matches!(kernel.shape, Shape::Wide(_)));
    for (rule, kernel) in RULES.into_iter().zip(kernels.cycle()) {
        let mut options = overriding(
            Options { kernel: Some(kernel), ..on_gpu() },
            Variant::usual(kernel).overrides,
        );
        options.overrides.gpu.band_rows = Some(80);
        let actions = [Action::Count(32, 1)];
        agree(&options, Size::of(969, 100), rule.parse().unwrap(), true, &actions);
    }
}

#[test]
#[ignore = "slow: cargo xtask acceptance runs it"]
fn acceptance_every_variant_equals_the_reference() {
    let device = on_a_new_gpu();
    for rule in ["B3/S23", "345/2/4"].map(|rule| rule.parse().unwrap()) {
        for variant in settings(rule) {
            check(&variant, rule, &device);
        }
    }
}
