//! What the parts of one engine share: its device, its settings, and what it makes only once.

use std::sync::{Arc, OnceLock};

use super::{Batch, BindGroups, Capabilities, Gpu, Name, Pipeline, Shader, layout::Layout};
use crate::engine::{gpu::GpuSettings, profile::Phase};

pub(super) struct Context {
    pub gpu: Arc<Gpu>,
    pub settings: GpuSettings,
    /// The device's, unless the settings force others.
    pub capabilities: Capabilities,
    pub layout: Layout,
    helpers: [OnceLock<Pipeline>; Name::ALL.len()],
}

impl Context {
    pub fn new(
        gpu: Arc<Gpu>,
        settings: &GpuSettings,
        capabilities: Capabilities,
        layout: Layout,
    ) -> Self {
        Self { gpu, settings: settings.clone(), capabilities, layout, helpers: Default::default() }
    }

    pub fn compile(&self, shader: &Shader) -> Pipeline {
        self.settings.profile.time(Phase::Compile, || self.gpu.pipeline(shader))
    }

    /// A shader that depends on nothing but the layout. It is compiled when it is first needed.
    pub fn helper(&self, name: Name) -> Pipeline {
        self.helpers[name as usize].get_or_init(|| self.compile(&self.layout.shader(name))).clone()
    }

    pub fn batch<'a>(&'a self, bind_groups: &'a mut BindGroups) -> Batch<'a> {
        Batch::new(&self.gpu, bind_groups)
            .with(&self.settings.profile, self.capabilities.dispatch_width)
    }
}
