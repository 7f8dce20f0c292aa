//! Collects dispatches and copies, and submits them together.

use std::{collections::HashMap, time::Duration};

use web_time::Instant;

use super::{Gpu, shader::WORKGROUP};
use crate::{
    Result,
    engine::{
        Pending,
        profile::{Phase, Profile},
        ready,
    },
};

/// Bytes of parameters for one dispatch: the coarsest alignment that an adapter may ask for.
const SLOT: u64 = 256;

/// A shader with its parameters, at binding 0, and its buffers, from binding 1 on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Call {
    pipeline: wgpu::ComputePipeline,
    parameters: Vec<u32>,
    buffers: Vec<wgpu::Buffer>,
}

enum Command {
    Dispatch { call: usize, workgroups: u32 },
    Copy { from: (wgpu::Buffer, u64), to: (wgpu::Buffer, u64), bytes: u64 },
}

pub(crate) struct Batch<'a> {
    gpu: &'a Gpu,
    profile: Profile,
    /// Workgroups along a dispatch's first dimension.
    widest: u32,
    /// Each distinct call and its number. Passes repeat, and so share their bind groups.
    calls: HashMap<Call, usize>,
    commands: Vec<(Phase, Command)>,
}

impl<'a> Batch<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        let widest = gpu.device.limits().max_compute_workgroups_per_dimension;
        Self {
            gpu,
            profile: Profile::default(),
            widest,
            calls: HashMap::new(),
            commands: Vec::new(),
        }
    }

    pub fn with(self, profile: &Profile, widest: Option<u32>) -> Self {
        Self { profile: profile.clone(), widest: widest.unwrap_or(self.widest), ..self }
    }

    /// Workgroups enough for `invocations` of the usual size.
    pub fn covering(invocations: u32) -> u32 {
        invocations.div_ceil(WORKGROUP)
    }

    pub fn dispatch(
        &mut self,
        phase: Phase,
        pipeline: &wgpu::ComputePipeline,
        parameters: Vec<u32>,
        buffers: &[&wgpu::Buffer],
        workgroups: u32,
    ) {
        let call = Call {
            pipeline: pipeline.clone(),
            parameters,
            buffers: buffers.iter().copied().cloned().collect(),
        };
        let next = self.calls.len();
        let call = *self.calls.entry(call).or_insert(next);
        self.commands.push((phase, Command::Dispatch { call, workgroups }));
    }

    pub fn copy(
        &mut self,
        phase: Phase,
        from: (&wgpu::Buffer, u64),
        to: (&wgpu::Buffer, u64),
        bytes: u64,
    ) {
        self.commands.push((
            phase,
            Command::Copy { from: (from.0.clone(), from.1), to: (to.0.clone(), to.1), bytes },
        ));
    }

    pub fn len(&self) -> usize {
        self.commands.len()
    }

    pub fn submit(self) -> Result<()> {
        let encoder = self.finish()?;
        self.gpu.guard(|| self.gpu.queue.submit([encoder.finish()]))?;
        self.gpu.check()
    }

    /// Submits, then brings back the words of `buffer`.
    pub fn download(self, buffer: &wgpu::Buffer) -> Pending<Vec<u32>> {
        match self.finish() {
            Ok(encoder) => self.gpu.download(encoder, buffer),
            Err(error) => ready(Err(error)),
        }
    }

    /// An encoder with the commands that are still to run.
    fn finish(&self) -> Result<wgpu::CommandEncoder> {
        self.gpu.check()?;
        let bound = self.bind();
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        if self.profile.is_enabled() {
            for commands in self.commands.chunk_by(|a, b| a.0 == b.0) {
                self.profile.add(commands[0].0, self.timed(commands, &bound)?);
            }
        } else {
            self.encode(&self.commands, &bound, &mut encoder);
        }
        Ok(encoder)
    }

    /// Each call's pipeline and bind group, by its number.
    fn bind(&self) -> Vec<(&wgpu::ComputePipeline, wgpu::BindGroup)> {
        let mut calls: Vec<_> = self.calls.iter().collect();
        calls.sort_by_key(|(_, number)| **number);
        let mut words = vec![0; calls.len().max(1) * SLOT as usize / 4];
        for (slot, (call, _)) in words.chunks_mut(SLOT as usize / 4).zip(&calls) {
            slot[..call.parameters.len()].copy_from_slice(&call.parameters);
        }
        let uniforms = self.gpu.buffer(
            words.len() as u64 * 4,
            wgpu::BufferUsages::UNIFORM
                | wgpu::BufferUsages::STORAGE
                | wgpu::BufferUsages::COPY_DST,
        );
        self.gpu.queue.write_buffer(&uniforms, 0, bytemuck::cast_slice(&words));
        let bind = |call: &Call, number: usize| {
            let slot = wgpu::BufferBinding {
                buffer: &uniforms,
                offset: number as u64 * SLOT,
                size: wgpu::BufferSize::new(SLOT),
            };
            let resources = [wgpu::BindingResource::Buffer(slot)]
                .into_iter()
                .chain(call.buffers.iter().map(wgpu::Buffer::as_entire_binding));
            let entries: Vec<_> = (0..)
                .zip(resources)
                .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
                .collect();
            let layout = &call.pipeline.get_bind_group_layout(0);
            self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &entries,
            })
        };
        calls.into_iter().map(|(call, &number)| (&call.pipeline, bind(call, number))).collect()
    }

    fn encode(
        &self,
        commands: &[(Phase, Command)],
        bound: &[(&wgpu::ComputePipeline, wgpu::BindGroup)],
        encoder: &mut wgpu::CommandEncoder,
    ) {
        let mut pass = None;
        for (_, command) in commands {
            match *command {
                Command::Dispatch { call, workgroups } => {
                    let pass = pass.get_or_insert_with(|| {
                        encoder.begin_compute_pass(&Default::default()).forget_lifetime()
                    });
                    pass.set_pipeline(bound[call].0);
                    pass.set_bind_group(0, &bound[call].1, &[]);
                    let down = workgroups.div_ceil(self.widest).max(1);
                    pass.dispatch_workgroups(workgroups.div_ceil(down), down, 1);
                }
                Command::Copy { ref from, ref to, bytes } => {
                    pass = None;
                    encoder.copy_buffer_to_buffer(&from.0, from.1, &to.0, to.1, bytes);
                }
            }
        }
    }

    /// Runs `commands` alone and waits: the device's own time if it tells, or else the host's.
    fn timed(
        &self,
        commands: &[(Phase, Command)],
        bound: &[(&wgpu::ComputePipeline, wgpu::BindGroup)],
    ) -> Result<Duration> {
        let descriptor =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let queries =
            self.gpu.has_timestamps().then(|| self.gpu.device.create_query_set(&descriptor));
        let ticks =
            self.gpu.buffer(16, wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        queries.iter().for_each(|queries| encoder.write_timestamp(queries, 0));
        self.encode(commands, bound, &mut encoder);
        if let Some(queries) = &queries {
            encoder.write_timestamp(queries, 1);
            encoder.resolve_query_set(queries, 0..2, &ticks, 0);
        }
        let start = Instant::now();
        let words = pollster::block_on(self.gpu.download(encoder, &ticks))?;
        let tick = |index: usize| u64::from(words[index]) | u64::from(words[index + 1]) << 32;
        let nanoseconds = tick(2).saturating_sub(tick(0)) as f64
            * f64::from(self.gpu.queue.get_timestamp_period());
        Ok(if queries.is_some() {
            Duration::from_nanos(nanoseconds as u64)
        } else {
            start.elapsed()
        })
    }
}
