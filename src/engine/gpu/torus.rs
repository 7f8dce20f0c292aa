//! The buffers that hold a torus, and the exchange of cells between their edges.

use super::{
    Batch, Gpu,
    layout::{Band, Layout},
};
use crate::{
    Result, Rule, Size,
    engine::{Revision, profile::Phase},
    error::bail,
    memory, units,
};

/// The buffers of a torus's present generation, for shaders that draw it.
#[derive(Clone)]
pub(crate) struct Picture {
    pub layout: Layout,
    pub rule: Rule,
    pub bands: Vec<(Band, wgpu::Buffer)>,
}

pub(super) struct Torus {
    pub layout: Layout,
    pub bands: Vec<Band>,
    /// For each band, the present generation and then the one that a pass is making.
    buffers: Vec<[wgpu::Buffer; 2]>,
    /// Whether the ghosts and halos of the present generation are up to date.
    exchanged: bool,
    pub revision: Revision,
}

impl Torus {
    pub(super) async fn allocate(
        gpu: &Gpu,
        size: Size,
        planes: usize,
        forced_rows: Option<u32>,
    ) -> Result<Self> {
        // A lone band is the least that any layout needs, and memory is the likelier obstacle.
        let least = Layout::new(size, planes, u64::MAX, None)?.bytes();
        let budget = if least < 1 << 24 { u64::MAX } else { gpu.memory_budget() };
        memory::check(size, least, budget)?;
        let layout = Layout::new(size, planes, gpu.binding_limit(), forced_rows)?;
        memory::check(size, layout.bytes(), budget)?;
        let mut buffers = Vec::new();
        for band in 0..layout.bands.parts {
            let bytes = layout.band_bytes(band);
            let (Some(front), Some(back)) =
                (gpu.try_storage(bytes).await, gpu.try_storage(bytes).await)
            else {
                let needed = units::bytes(layout.bytes());
                bail!(
                    Memory,
                    "a {size} torus needs {needed}, more than is free on {}: try a smaller one",
                    gpu.name()
                );
            };
            buffers.push([front, back]);
        }
        Ok(Self { layout, bands: Vec::new(), buffers, exchanged: false, revision: Revision::new() })
    }

    pub fn picture(&self, rule: Rule) -> Picture {
        let fronts = self.buffers.iter().map(|pair| pair[0].clone());
        Picture {
            layout: self.layout,
            rule,
            bands: self.bands.iter().copied().zip(fronts).collect(),
        }
    }

    /// The buffer with the present generation of a band. It does not change during a pass.
    pub fn front(&self, band: usize) -> &wgpu::Buffer {
        &self.buffers[band][0]
    }

    pub(super) fn back(&self, band: usize) -> &wgpu::Buffer {
        &self.buffers[band][1]
    }

    pub(super) fn changed(&mut self) {
        self.exchanged = false;
        self.revision = Revision::new();
    }

    pub(super) fn swap(&mut self) {
        self.buffers.iter_mut().for_each(|pair| pair.swap(0, 1));
        self.changed();
    }

    /// Refills every line's ghosts, then gives each band its neighbours' edge rows.
    ///
    /// These copies are the only cells that ever cross between bands, so they are all that
    /// several devices would need to trade.
    pub(super) fn exchange(&mut self, batch: &mut Batch<'_>, ghosts: &wgpu::ComputePipeline) {
        if std::mem::replace(&mut self.exchanged, true) {
            return;
        }
        for (index, band) in self.bands.iter().enumerate() {
            let lines = band.rows * self.layout.planes as u32;
            batch.dispatch(
                Phase::Halo,
                ghosts,
                band.and(&[]),
                &[self.front(index)],
                Batch::covering(lines),
            );
        }
        let halo = self.layout.halo;
        let bytes = |rows: u32| u64::from(rows) * self.layout.row_bytes();
        for (upper, band) in self.bands.iter().enumerate().filter(|_| halo > 0) {
            let (upper, lower) = (self.front(upper), self.front((upper + 1) % self.bands.len()));
            batch.copy(Phase::Halo, (upper, bytes(band.rows)), (lower, 0), bytes(halo));
            batch.copy(
                Phase::Halo,
                (lower, bytes(halo)),
                (upper, bytes(halo + band.rows)),
                bytes(halo),
            );
        }
    }
}
