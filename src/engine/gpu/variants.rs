//! Lists every variant of a kernel's shader that some adapter can get, so that all can be checked.

use std::collections::HashSet;

use super::{BlockWidth, Capabilities, Kernel, KernelConfig, Layout, Processor, Shader, ShaderId};
use crate::{
    Rule, Size,
    engine::{gpu::GpuOverrides, range::Recipe},
};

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
        let layout = self.kernel.layout(size, rule);
        KernelConfig::new(self.kernel, rule, layout, capabilities, &self.overrides)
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
        let mut choices = Vec::new();
        for capabilities in adapters.into_iter().map(Some) {
            let with = |halvings| GpuOverrides { capabilities, halvings, ..Default::default() };
            choices.extend([Some(0), Some(1), Some(2)].map(with));
        }
        let mut known = HashSet::new();
        (Kernel::ALL.into_iter().map(Self::usual))
            .flat_map(|base| choices.iter().map(move |&overrides| Self { overrides, ..base }))
            .flat_map(|base| [false, true].map(|is_resident| Self { is_resident, ..base }))
            .flat_map(|base| [false, true].map(|counts| Self { counts, ..base }))
            .flat_map(|base| [16, 4, 2, 1].map(|generations| Self { generations, ..base }))
            .filter(|variant| known.insert(variant.shader(rule)))
            .collect()
    }
}

/// Every shader that `rule` can need outside the benchmark, with a name for each.
pub(crate) fn every_shader(rule: Rule, with_access64: bool) -> Vec<(String, Shader)> {
    if let Some(range) = rule.range() {
        let layout = Kernel::STEPWISE.layout(Size::DEFAULT, rule);
        let named =
            |(index, shader): (usize, Shader)| (format!("{:?} #{index}", shader.name), shader);
        let shaders = super::range::shaders(&Recipe::new(range), &layout);
        return shaders.into_iter().enumerate().map(named).collect();
    }
    let mut shaders = Vec::new();
    for variant in Variant::all(rule, with_access64) {
        let name = format!("{} #{}", variant.kernel, shaders.len());
        shaders.push((name.clone(), variant.shader(rule)));
        let list_shader = variant.config(rule).list_shader(variant.counts);
        shaders.push((format!("list for {name}"), list_shader));
    }
    let mut widths = vec![BlockWidth::Narrow];
    widths.extend(Kernel::ALL.map(|kernel| kernel.layout(Size::DEFAULT, rule).blocks));
    for blocks in widths {
        shaders.push((format!("Activity on {blocks:?} blocks"), blocks.activity_shader(rule)));
        let layout = Layout::single_band(Size::DEFAULT, rule.bit_planes(), blocks);
        shaders.push((
            format!("Chance on {blocks:?} blocks"),
            super::chance::shader(rule, &layout, true),
        ));
        for &name in ShaderId::ALL {
            let is_special =
                [ShaderId::Activity, ShaderId::ListTiles, ShaderId::Logic, ShaderId::Search]
                    .contains(&name)
                    || [ShaderId::Chance, ShaderId::RangeMasks, ShaderId::RangeStates]
                        .contains(&name)
                    || ShaderId::FOR_ENSEMBLES.contains(&name);
            if !name.is_kernel() && !is_special {
                let shader = blocks.shader(name, rule.bit_planes()).with_access(false);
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
    #[cfg(not(target_arch = "wasm32"))]
    if rule.states() == 2 {
        let named =
            |gates| (format!("Search with {gates:?} gates"), super::search::shader(rule, gates));
        shaders.extend(crate::engine::circuit::GateSet::ALL.map(named));
    }
    // Add the shaders that also count births.
    for kernel in Kernel::ALL {
        let config = Variant::usual(kernel.for_births(rule)).config(rule).counting_births(true);
        let shader = config.shader(config.pass_length(16), true);
        shaders.push((format!("{kernel} with births"), shader));
    }
    let mut known = HashSet::new();
    shaders.retain(|(_, shader)| known.insert(shader.clone()));
    shaders
}
