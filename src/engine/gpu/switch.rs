//! Changes an engine's kernel in the middle of a run.

use super::{
    BindGroups, GpuEngine, GpuSettings, Kernel, ShaderId, Stepper, Torus, Workgroups,
    params::{BandRect, Edit},
    plain_words, transfers,
};
use crate::{ErrorKind, Result, engine::profile::Phase, life::Blend};

/// How many transfers share a submission while the cells move to blocks of another width.
const TRANSFERS: usize = 32;

impl GpuEngine {
    pub(super) fn replace_stepper(&mut self, stepper: Stepper) {
        self.bind_groups = BindGroups::default();
        self.stepper = stepper;
        self.stepper.wake_all();
    }

    /// Changes to `kernel`. If it has another block width, the cells are copied, and the old torus
    /// is returned. If there is not enough memory for the change, the engine stays as it is.
    pub(super) async fn switch_to(&mut self, kernel: Kernel) -> Result<Option<Torus>> {
        let (size, rule) = (self.context.layout.size, self.stepper.config.rule);
        let gpu = self.context.gpu.clone();
        if kernel == self.stepper.config.kernel {
            return Ok(None);
        }
        if kernel.layout(size, rule).blocks == self.context.layout.blocks {
            let stepper = gpu.allocating(|| Stepper::new(&self.context, kernel, rule)).await;
            if let Some(stepper) = stepper {
                self.replace_stepper(stepper);
            }
            return gpu.check().map(|()| None);
        }
        // A browser's budget is fixed, and knows nothing of the torus that is there already.
        if 2 * self.context.layout.bytes() > self.context.capabilities.memory_budget() {
            log::info!("this run does not change to kernel {kernel}: memory is short");
            return Ok(None);
        }
        let settings = GpuSettings { kernel: Some(kernel), ..self.context.settings.clone() };
        match Self::new(gpu, size, rule, &settings).await {
            Ok(mut other) => {
                other.copy_cells(self).await?;
                other.context.settings.kernel = self.context.settings.kernel;
                return Ok(Some(std::mem::replace(self, other).torus));
            }
            Err(error) if error.kind() == ErrorKind::Device => return Err(error),
            Err(error) => log::info!("this run does not change to kernel {kernel}: {error}"),
        }
        Ok(None)
    }

    /// Takes the cells of `source`, as plain words that never leave the device.
    async fn copy_cells(&mut self, source: &mut Self) -> Result<()> {
        let (from, to) = (source.context.layout, self.context.layout);
        let (read, write) =
            (source.context.pipeline(ShaderId::Read), self.context.pipeline(ShaderId::Write));
        let mut slabs = Vec::new();
        for (old_band, rect) in from.pieces(from.size.area()) {
            slabs.extend(transfers(to, rect).map(|(new_band, slab)| (old_band, new_band, slab)));
        }
        for some_slabs in slabs.chunks(TRANSFERS) {
            // These bind groups hold the old buffers, so they must go with them.
            let mut batch = self.context.batch(&mut source.bind_groups);
            for &(old_band, new_band, slab) in some_slabs {
                let rect = BandRect::new(from.band(old_band), slab);
                let buffers = [source.torus.front(old_band), &self.scratch];
                let words = Workgroups::covering(plain_words(from, slab) as u32);
                batch.dispatch(Phase::Upload, &read, &rect, &buffers, words);

                let rect = BandRect::new(to.band(new_band), slab);
                let edit = Edit::writing(rect, 0, Blend::Replace);
                let buffers = [self.torus.front(new_band), &self.scratch];
                let blocks = Workgroups::covering(to.columns * slab.height);
                batch.dispatch(Phase::Upload, &write, &edit, &buffers, blocks);
            }
            batch.finished().await?;
        }
        self.stepper.wake_all();
        Ok(())
    }
}
