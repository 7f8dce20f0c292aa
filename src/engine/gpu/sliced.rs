//! Steps [sliced](crate::engine::sliced) boards on a GPU.

use std::sync::Arc;

use pollster::block_on;

use super::{
    Batch, BindGroups, Gpu, GpuSettings, Shader, ShaderId, Workgroups,
    batch::u64_from_words,
    check::{is_correct, wrong_driver},
};
use crate::{
    Result, Rule, Size,
    engine::{
        profile::Phase,
        sliced::{BOARDS, Outcomes, Sliced},
    },
    error::bail,
    life::Random,
};

/// The most words, of 64 boards each, that are on the device at a time.
pub(crate) const MOST_WORDS: u64 = super::TRANSFER_BYTES / 8;

pub(crate) struct SlicedOnGpu {
    gpu: Arc<Gpu>,
    size: Size,
    groups: u32,
    /// The present generation is in the first.
    cells: [wgpu::Buffer; 2],
    outcomes: wgpu::Buffer,
    bind_groups: BindGroups,
}

impl SlicedOnGpu {
    /// Fails unless the driver is right with some random boards under random rules.
    pub fn check(gpu: &Arc<Gpu>, settings: &GpuSettings) -> Result<()> {
        let agrees = |size: Size| {
            let mut random = Random::new(1);
            let states =
                Vec::from_iter((0..size.cells() as usize * BOARDS).map(|_| random.below(2) as u8));
            let group = || Sliced::new(size, &states, (0..BOARDS as u64).map(Rule::random), 0);
            let (mut found, mut expected) = (group()?, group()?);
            let mut device = Self::new(gpu, size, &[&mut found])?;
            device.step(2)?;
            device.read(&mut [&mut found])?;
            expected.step(2);
            Ok::<_, crate::Error>(found.words() == expected.words())
        };
        let check = async { Ok(agrees(Size::of(13, 9))? && agrees(Size::bounded(13, 9)?)?) };
        match block_on(is_correct(gpu, settings, "sliced boards", Box::pin(check)))? {
            true => Ok(()),
            false => Err(wrong_driver(gpu, "for batches")),
        }
    }

    /// Takes copies of some `groups` of boards, which have at most [`MOST_WORDS`] in all.
    pub fn new(gpu: &Arc<Gpu>, size: Size, groups: &[&mut Sliced]) -> Result<Self> {
        let words = Vec::from_iter(groups.iter().flat_map(|group| group.words()));
        let outcomes: Vec<Outcomes> = groups.iter().map(|group| group.outcomes).collect();
        let bytes: [&[u8]; 3] = [
            bytemuck::cast_slice(&words),
            bytemuck::cast_slice(&words),
            bytemuck::cast_slice(&outcomes),
        ];
        let Some(buffers) =
            block_on(gpu.allocating(|| bytes.map(|it| gpu.storage("boards", it.len() as u64))))
        else {
            bail!(Memory, "{} has no memory left for a batch", gpu.name());
        };
        let [front, back, outcomes] = buffers;
        gpu.queue.write_buffer(&front, 0, bytes[0]);
        gpu.queue.write_buffer(&outcomes, 0, bytes[2]);
        Ok(Self {
            gpu: gpu.clone(),
            size,
            groups: groups.len() as u32,
            cells: [front, back],
            outcomes,
            bind_groups: BindGroups::default(),
        })
    }

    /// Advances by a few hundred `generations` at most, and waits for that.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        let pipeline = self.gpu.pipeline(&Shader::new(ShaderId::Sliced));
        let params =
            [self.size.width(), self.size.height(), self.groups, self.size.is_torus().into()];
        let workgroups = Workgroups::covering(self.groups * self.size.cells() as u32);
        let mut batch = Batch::new(&self.gpu, &mut self.bind_groups);
        for _ in 0..generations {
            batch.dispatch(
                Phase::Step,
                &pipeline,
                &params,
                &[&self.cells[0], &self.cells[1], &self.outcomes],
                workgroups.clone(),
            );
            self.cells.swap(0, 1);
        }
        block_on(batch.finished())
    }

    /// Gives the `groups` their present cells.
    pub fn read(&mut self, groups: &mut [&mut Sliced]) -> Result<()> {
        let halves = block_on(
            Batch::new(&self.gpu, &mut self.bind_groups)
                .download(&self.cells[0], self.cells[0].size()),
        )?;
        let words = Vec::from_iter(halves.chunks_exact(2).map(u64_from_words));
        groups
            .iter_mut()
            .zip(words.chunks(self.size.cells() as usize))
            .for_each(|(group, words)| group.set_words(words));
        Ok(())
    }
}
