//! What the parts of one engine share: its device, its settings, its layout and some pipelines.

use std::sync::{Arc, OnceLock};

use super::{
    Batch, BindGroups, Capabilities, Gpu, GpuSettings, Layout, Pipeline, Shader, ShaderId,
};
use crate::engine::profile::Phase;

pub(super) struct Context {
    pub gpu: Arc<Gpu>,
    pub settings: GpuSettings,
    /// The device's, unless the settings force others.
    pub capabilities: Capabilities,
    pub layout: Layout,
    pipelines: [OnceLock<Pipeline>; ShaderId::ALL.len()],
}

impl Context {
    pub fn new(gpu: Arc<Gpu>, settings: GpuSettings, layout: Layout) -> Self {
        let capabilities = settings.capabilities(&gpu);
        Self { gpu, settings, capabilities, layout, pipelines: Default::default() }
    }

    pub fn compile(&self, shader: &Shader) -> Pipeline {
        self.settings.profile.time(Phase::Compile, || self.gpu.pipeline(shader))
    }

    /// Returns the pipeline of a shader that depends only on the layout, compiling it on first use.
    pub fn pipeline(&self, name: ShaderId) -> Pipeline {
        let compile = || self.compile(&self.layout.shader(name));
        self.pipelines[name as usize].get_or_init(compile).clone()
    }

    pub fn batch<'a>(&'a self, bind_groups: &'a mut BindGroups) -> Batch<'a> {
        Batch::new(&self.gpu, bind_groups)
            .with(&self.settings.profile, self.capabilities.dispatch_width)
    }
}
