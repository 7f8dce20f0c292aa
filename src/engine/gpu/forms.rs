//! Every form in which some adapter can be given a kernel, for the checks that must see them all.

use std::collections::HashSet;

use super::{Blocks, Capabilities, Fitted, Kernel, Name, Processor, Shader};
use crate::{Rule, Size, engine::gpu::GpuOverrides};

/// One shader of one kernel, with what makes an engine choose it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Form {
    pub kernel: Kernel,
    pub overrides: GpuOverrides,
    pub is_resident: bool,
    pub counts: bool,
    /// The length of a pass that uses it.
    pub generations: u32,
}

impl Form {
    /// The kernel as a large torus gets it on a GPU.
    pub fn usual(kernel: Kernel) -> Self {
        let capabilities = Some(Capabilities::least(Processor::OtherGpu));
        let overrides = GpuOverrides { capabilities, halvings: Some(0), ..GpuOverrides::default() };
        Self { kernel, overrides, is_resident: false, counts: false, generations: 16 }
    }

    fn fitted(&self, rule: Rule) -> Fitted {
        let size = if self.is_resident { Size::of(32, 32) } else { Size::DEFAULT };
        let capabilities =
            self.overrides.capabilities.unwrap_or(Capabilities::least(Processor::OtherGpu));
        Fitted::new(
            self.kernel,
            rule,
            self.kernel.layout(size, rule),
            capabilities,
            &self.overrides,
        )
    }

    pub fn shader(&self, rule: Rule) -> Shader {
        let fitted = self.fitted(rule);
        fitted.shader(fitted.pass_length(self.generations.into()), self.counts)
    }

    /// Those that differ under `rule`. Only lavapipe is given 64-bit access.
    pub fn all(rule: Rule, with_access64: bool) -> Vec<Self> {
        let software = Capabilities::least(Processor::Software);
        let mut adapters = vec![Capabilities::least(Processor::OtherGpu), software];
        if with_access64 {
            adapters.push(Capabilities { has_access64: true, ..software });
        }
        let mut forms: Vec<Self> = Kernel::ALL.map(Self::usual).into();
        forms =
            varied(&forms, &adapters, |form, adapter| form.overrides.capabilities = Some(adapter));
        forms =
            varied(&forms, &[0, 1, 2], |form, halvings| form.overrides.halvings = Some(halvings));
        forms = varied(&forms, &[false, true], |form, is_resident| form.is_resident = is_resident);
        forms = varied(&forms, &[false, true], |form, counts| form.counts = counts);
        forms = varied(&forms, &[16, 4, 2, 1], |form, generations| form.generations = generations);
        let mut known = HashSet::new();
        forms.retain(|form| known.insert(form.shader(rule)));
        forms
    }
}

/// Each of `forms` with each of `values`.
fn varied<T: Copy>(forms: &[Form], values: &[T], set: impl Fn(&mut Form, T)) -> Vec<Form> {
    let mut all = Vec::new();
    for &form in forms {
        for &value in values {
            let mut other = form;
            set(&mut other, value);
            all.push(other);
        }
    }
    all
}

/// Every shader that `rule` can need outside the benchmark, with a name for each.
pub(crate) fn every_shader(rule: Rule, with_access64: bool) -> Vec<(String, Shader)> {
    let mut shaders = Vec::new();
    for form in Form::all(rule, with_access64) {
        let name = format!("{} #{}", form.kernel, shaders.len());
        shaders.push((name.clone(), form.shader(rule)));
        shaders.push((format!("plan for {name}"), form.fitted(rule).planner(form.counts)));
    }
    let mut widths = vec![Blocks::Narrow];
    widths.extend(Kernel::ALL.map(|kernel| kernel.layout(Size::DEFAULT, rule).blocks));
    for blocks in widths {
        for &name in Name::ALL {
            let is_special =
                [Name::Plan, Name::Logic].contains(&name) || Name::OF_ENSEMBLE.contains(&name);
            if !name.is_kernel() && !is_special {
                let shader = blocks.shader(name, rule.planes()).with_access(false);
                shaders.push((format!("{name:?} on {blocks:?} blocks"), shader));
            }
        }
    }
    #[cfg(not(target_arch = "wasm32"))]
    for (width, height) in [(1, 1), (64, 64), (512, 512)] {
        let size = Size::of(width, height);
        if let Some(holding) =
            super::Holding::all(size, rule, &Capabilities::least(Processor::Nvidia)).next()
        {
            shaders.extend(
                Name::OF_ENSEMBLE.map(|name| (format!("{name:?} on {size}"), holding.shader(name))),
            );
        }
    }
    // The shaders that count births too.
    for kernel in Kernel::ALL {
        let fitted = Form::usual(kernel.for_births(rule)).fitted(rule).counting_births(true);
        shaders
            .push((format!("{kernel} with births"), fitted.shader(fitted.pass_length(16), true)));
    }
    let mut known = HashSet::new();
    shaders.retain(|(_, shader)| known.insert(shader.clone()));
    shaders
}
