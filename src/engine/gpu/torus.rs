//! The buffers that hold a torus, and the exchange of rows between its bands.

use super::{Batch, Context, Gpu, Layout, ShaderId, Workgroups, params::Neighbours};
use crate::engine::{Revision, profile::Phase};

pub(super) struct Torus {
    layout: Layout,
    /// Each band has a front buffer with the present generation, and a back buffer for the next.
    buffers: Vec<[wgpu::Buffer; 2]>,
    /// Whether the halos of the present generation are up to date.
    exchanged: bool,
    pub revision: Revision,
}

impl Torus {
    /// An empty torus, or `None` if the device is short of memory.
    pub async fn allocate(gpu: &Gpu, layout: Layout) -> Option<Self> {
        let mut buffers = Vec::new();
        for band in 0..layout.bands.parts as usize {
            let pair = || [(); 2].map(|()| gpu.storage("cells", layout.band_bytes(band)));
            buffers.push(gpu.allocating(pair).await?);
        }
        Some(Self { layout, buffers, exchanged: false, revision: Revision::fresh() })
    }

    /// The buffer with the present generation of a band. It does not change during a pass.
    pub fn front(&self, band: usize) -> &wgpu::Buffer {
        &self.buffers[band][0]
    }

    pub fn back(&self, band: usize) -> &wgpu::Buffer {
        &self.buffers[band][1]
    }

    /// Frees the buffers, which a browser would do only when it next collects garbage. Natively a
    /// window's thread may still be drawing them, so they are freed when it drops them.
    pub fn destroy(self) {
        if cfg!(target_arch = "wasm32") {
            self.buffers.as_flattened().iter().for_each(wgpu::Buffer::destroy);
        }
    }

    pub fn changed(&mut self) {
        self.exchanged = false;
        self.revision = Revision::fresh();
    }

    /// Makes the back buffers the present generation. [`Self::changed`] must follow.
    pub fn swap(&mut self) {
        for pair in &mut self.buffers {
            pair.swap(0, 1);
        }
    }

    /// Gives each band its neighbours' edge rows.
    pub fn exchange(&mut self, context: &Context, batch: &mut Batch<'_>) {
        let layout = self.layout;
        if layout.halo == 0 || self.exchanged {
            return;
        }
        self.exchanged = true;
        let pipeline = context.pipeline(ShaderId::Halo);
        let bands = self.buffers.len();
        for band in 0..bands {
            let indices = [band, (band + bands - 1) % bands, (band + 1) % bands];
            let buffers = indices.map(|index| self.front(index));
            let [band, above, below] = indices.map(|index| layout.band(index));
            let params = Neighbours { band, above, below };
            let workgroups = Workgroups::covering(2 * layout.halo * layout.columns);
            batch.dispatch(Phase::Halo, &pipeline, &params, &buffers, workgroups);
        }
    }
}
