//! Lists every variant of a kernel's shader that some adapter can get, so that all can be checked.

use std::collections::HashSet;

use super::{BlockWidth, Capabilities, Kernel, KernelConfig, Processor, Shader, ShaderId};
use crate::{Rule, Size, engine::gpu::GpuOverrides};

/// One variant of a kernel's shader, with the conditions under which an engine chooses it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variant {
    pub kernel: Kernel,
    pub overrides: GpuOverrides,
    pub is_resident: bool,
    pub counts: bool,
    /// The length of a pass that uses it.
    pub generations: u32,
}

impl Variant {
    /// The variant that a large torus gets on a GPU.
    pub fn usual(kernel: Kernel) -> Self {
        let capabilities = Some(Capabilities::least(Processor::OtherGpu));
        let overrides = GpuOverrides { capabilities, halvings: Some(0), ..GpuOverrides::default() };
        Self { kernel, overrides, is_resident: false, counts: false, generations: 16 }
    }

    fn config(&self, rule: Rule) -> KernelConfig {
        let size = if self.is_resident { Size::of(32, 32) } else { Size::DEFAULT };
        let capabilities =
            self.overrides.capabilities.unwrap_or(Capabilities::least(Processor::OtherGpu));
        KernelConfig::new(
            self.kernel,
            rule,
            self.kernel.layout(size, rule),
            capabilities,
            &self.overrides,
        )
    }

    pub fn shader(&self, rule: Rule) -> Shader {
        let config = self.config(rule);
        config.shader(config.pass_length(self.generations.into()), self.counts)
    }

    /// All variants whose shaders differ under `rule`. Only lavapipe gets 64-bit access.
    pub fn all(rule: Rule, with_access64: bool) -> Vec<Self> {
        let software = Capabilities::least(Processor::Software);
        let mut adapters = vec![Capabilities::least(Processor::OtherGpu), software];
        if with_access64 {
            adapters.push(Capabilities { has_access64: true, ..software });
        }
        let mut variants: Vec<Self> = Kernel::ALL.map(Self::usual).into();
        variants = varied(&variants, &adapters, |variant, adapter| {
            variant.overrides.capabilities = Some(adapter)
        });
        variants = varied(&variants, &[0, 1, 2], |variant, halvings| {
            variant.overrides.halvings = Some(halvings)
        });
        variants = varied(&variants, &[false, true], |variant, is_resident| {
            variant.is_resident = is_resident
        });
        variants = varied(&variants, &[false, true], |variant, counts| variant.counts = counts);
        variants = varied(&variants, &[16, 4, 2, 1], |variant, generations| {
            variant.generations = generations
        });
        let mut known = HashSet::new();
        variants.retain(|variant| known.insert(variant.shader(rule)));
        variants
    }
}

/// Combines each of `variants` with each of `values`.
fn varied<T: Copy>(
    variants: &[Variant],
    values: &[T],
    set: impl Fn(&mut Variant, T),
) -> Vec<Variant> {
    let mut all = Vec::new();
    for &variant in variants {
        for &value in values {
            let mut other = variant;
            set(&mut other, value);
            all.push(other);
        }
    }
    all
}

/// Every shader that `rule` can need outside the benchmark, with a name for each.
pub(crate) fn every_shader(rule: Rule, with_access64: bool) -> Vec<(String, Shader)> {
    let mut shaders = Vec::new();
    for variant in Variant::all(rule, with_access64) {
        let name = format!("{} #{}", variant.kernel, shaders.len());
        shaders.push((name.clone(), variant.shader(rule)));
        shaders
            .push((format!("list for {name}"), variant.config(rule).list_shader(variant.counts)));
    }
    let mut widths = vec![BlockWidth::Narrow];
    widths.extend(Kernel::ALL.map(|kernel| kernel.layout(Size::DEFAULT, rule).blocks));
    for blocks in widths {
        for &name in ShaderId::ALL {
            let is_special = [ShaderId::ListTiles, ShaderId::Logic].contains(&name)
                || ShaderId::FOR_ENSEMBLES.contains(&name);
            if !name.is_kernel() && !is_special {
                let shader = blocks.shader(name, rule.planes()).with_access(false);
                shaders.push((format!("{name:?} on {blocks:?} blocks"), shader));
            }
        }
    }
    #[cfg(not(target_arch = "wasm32"))]
    for (width, height) in [(1, 1), (64, 64), (512, 512)] {
        let size = Size::of(width, height);
        let nvidia = Capabilities::least(Processor::Nvidia);
        if let Some(kernel) = super::EnsembleKernel::all(size, rule, &nvidia).next() {
            let named = |name| (format!("{name:?} on {size}"), kernel.shader(name));
            shaders.extend(ShaderId::FOR_ENSEMBLES.map(named));
        }
    }
    // Add the shaders that also count births.
    for kernel in Kernel::ALL {
        let config = Variant::usual(kernel.for_births(rule)).config(rule).counting_births(true);
        shaders
            .push((format!("{kernel} with births"), config.shader(config.pass_length(16), true)));
    }
    let mut known = HashSet::new();
    shaders.retain(|(_, shader)| known.insert(shader.clone()));
    shaders
}
