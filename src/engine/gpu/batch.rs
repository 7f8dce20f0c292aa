//! Collects dispatches and transfers, and submits them together.
//!
//! A submission's parameters are written to a [staging buffer](super::staging), and copied from
//! there to the device's one uniform buffer. Each dispatch finds its slot there by a dynamic
//! offset.

use std::time::Duration;

use bytemuck::Pod;
use web_time::Instant;

use super::{
    BindGroups, Gpu, Pipeline,
    params::Submission,
    pipeline::SLOT,
    shader::WORKGROUP,
    staging::{FENCE_BYTES, StagingPair},
};
use crate::{
    Result,
    engine::{
        Pending,
        profile::{Phase, Profile},
        ready,
    },
};

/// The most commands in one submission. A longer batch is cut into several.
pub(super) const MOST_COMMANDS: usize = 512;

/// A slot for the submission itself, and one for each command.
pub(super) const PARAMETER_BYTES: u64 = (MOST_COMMANDS as u64 + 1) * SLOT;

/// How many workgroups a dispatch has.
#[derive(Clone)]
pub(crate) enum Workgroups {
    Direct(u32),
    /// The number is read from this offset of this buffer, where a shader has written it.
    Indirect(wgpu::Buffer, u64),
}

impl Workgroups {
    /// Enough workgroups of the usual size for `invocations`.
    pub fn covering(invocations: u32) -> Self {
        Self::Direct(invocations.div_ceil(WORKGROUP))
    }
}

enum Action<'a> {
    Dispatch {
        pipeline: wgpu::ComputePipeline,
        bind_group: wgpu::BindGroup,
        workgroups: Workgroups,
    },
    Upload(&'a wgpu::Buffer),
    Clear(wgpu::Buffer, u64),
}

struct Command<'a> {
    phase: Phase,
    action: Action<'a>,
    /// Where the bytes that it sends lie in [`Batch::sent`].
    sent: std::ops::Range<usize>,
}

/// A buffer, and how many of its first bytes are read back after a submission.
type Readback<'a> = (&'a wgpu::Buffer, u64);

pub(crate) struct Batch<'a> {
    gpu: &'a Gpu,
    bind_groups: &'a mut BindGroups,
    profile: Profile,
    dispatch_width: u32,
    commands: Vec<Command<'a>>,
    /// The parameters of dispatches, and the words of uploads.
    sent: Vec<u8>,
}

impl<'a> Batch<'a> {
    pub fn new(gpu: &'a Gpu, bind_groups: &'a mut BindGroups) -> Self {
        Self {
            gpu,
            bind_groups,
            profile: Profile::default(),
            dispatch_width: gpu.capabilities.dispatch_width,
            commands: Vec::new(),
            sent: Vec::new(),
        }
    }

    pub(super) fn with(self, profile: &Profile, dispatch_width: u32) -> Self {
        Self { profile: profile.clone(), dispatch_width, ..self }
    }

    fn push(&mut self, phase: Phase, action: Action<'a>, bytes: &[u8]) {
        let start = self.sent.len();
        self.sent.extend_from_slice(bytes);
        self.commands.push(Command { phase, action, sent: start..self.sent.len() });
    }

    /// Runs a shader with `params` at binding 0, and `buffers` from binding 1 on.
    pub fn dispatch<Params: Pod>(
        &mut self,
        phase: Phase,
        pipeline: &Pipeline,
        params: &Params,
        buffers: &[&wgpu::Buffer],
        workgroups: Workgroups,
    ) {
        const { assert!(size_of::<Params>() <= SLOT as usize) };
        let bind_group = self.bind_groups.get(self.gpu, pipeline, buffers);
        let action =
            Action::Dispatch { pipeline: pipeline.compute.clone(), bind_group, workgroups };
        self.push(phase, action, bytemuck::bytes_of(params));
    }

    /// Writes `words` at the start of `buffer`.
    pub fn upload(&mut self, buffer: &'a wgpu::Buffer, words: &[u32]) {
        self.push(Phase::Upload, Action::Upload(buffer), bytemuck::cast_slice(words));
    }

    /// Zeroes the first `bytes` of `buffer`.
    pub fn clear(&mut self, phase: Phase, buffer: &wgpu::Buffer, bytes: u64) {
        self.push(phase, Action::Clear(buffer.clone(), bytes), &[]);
    }

    pub fn len(&self) -> usize {
        self.commands.len()
    }

    /// Submits without waiting. If the work fails later, some later call returns the error.
    pub fn submit(self) -> Result<()> {
        self.finish(None).map(drop)
    }

    /// Submits, and resolves when this and all earlier work is done.
    pub fn finished(self) -> Pending<()> {
        let done = self.finish(None);
        Box::pin(async { done?.await.map(drop) })
    }

    /// Submits, then brings back the first `bytes` of `buffer`.
    pub fn download(self, buffer: &wgpu::Buffer, bytes: u64) -> Pending<Vec<u32>> {
        self.finish(Some((buffer, bytes))).unwrap_or_else(|error| ready(Err(error)))
    }

    fn finish(mut self, wanted: Option<Readback<'_>>) -> Result<Pending<Vec<u32>>> {
        let commands = std::mem::take(&mut self.commands);
        let mut rest = &commands[..];
        if self.profile.is_enabled() {
            for phase in commands.chunk_by(|a, b| a.phase == b.phase) {
                for part in phase.chunks(MOST_COMMANDS) {
                    self.profile.add(part[0].phase, self.timed(part)?);
                }
            }
            rest = &[];
        }
        while rest.len() > MOST_COMMANDS {
            drop(self.send(&rest[..MOST_COMMANDS], None, None)?);
            rest = &rest[MOST_COMMANDS..];
        }
        self.send(rest, wanted, None)
    }

    /// Makes one submission. With a `clock`, it reads back the device's time before and after.
    fn send(
        &self,
        commands: &[Command<'_>],
        wanted: Option<Readback<'_>>,
        clock: Option<&wgpu::QuerySet>,
    ) -> Result<Pending<Vec<u32>>> {
        let gpu = self.gpu;
        gpu.check()?;
        let fence = gpu.next_fence();
        let (bytes, offsets) = self.pack(commands, fence);
        let result_bytes = wanted.map_or(0, |(_, bytes)| bytes);
        let lease = gpu.staging.lease(gpu, bytes.len() as u64, result_bytes)?;
        let StagingPair { upload, readback } = &lease.pair;
        gpu.check()?;
        let view = upload.get_mapped_range_mut(..bytes.len() as u64);
        view.map_err(|error| gpu.fail(error))?.copy_from_slice(&bytes);
        upload.unmap();

        let descriptor = wgpu::CommandEncoderDescriptor { label: Some("batch") };
        let mut encoder = gpu.device.create_command_encoder(&descriptor);
        let slot_bytes = (commands.len() as u64 + 1) * SLOT;
        encoder.copy_buffer_to_buffer(upload, 0, &gpu.parameters, 0, slot_bytes);
        if let Some(clock) = clock {
            encoder.write_timestamp(clock, 0);
        }
        self.encode(commands, &offsets, upload, &mut encoder);
        if let Some((buffer, bytes)) = wanted {
            if let Some(clock) = clock {
                encoder.write_timestamp(clock, 1);
                encoder.resolve_query_set(clock, 0..2, buffer, 0);
            }
            encoder.copy_buffer_to_buffer(buffer, 0, readback, FENCE_BYTES, bytes);
        }
        encoder.copy_buffer_to_buffer(&gpu.fence, 0, readback, 0, 4);
        gpu.submit_staged(encoder, lease, fence, result_bytes)
    }

    /// Returns the bytes to stage, which are the parameter slots followed by the uploads, and the
    /// offset of each command's part.
    fn pack(&self, commands: &[Command<'_>], fence: u32) -> (Vec<u8>, Vec<u64>) {
        let slot = SLOT as usize;
        let mut bytes = vec![0; (commands.len() + 1) * slot];
        let submission = Submission { fence, dispatch_width: self.dispatch_width };
        bytes[..size_of::<Submission>()].copy_from_slice(bytemuck::bytes_of(&submission));
        let mut offsets = Vec::new();
        for (index, command) in commands.iter().enumerate() {
            let sent = &self.sent[command.sent.clone()];
            let is_upload = matches!(command.action, Action::Upload(_));
            let offset = if is_upload { bytes.len() } else { (index + 1) * slot };
            bytes.resize(bytes.len().max(offset + sent.len()), 0);
            bytes[offset..][..sent.len()].copy_from_slice(sent);
            offsets.push(offset as u64);
        }
        (bytes, offsets)
    }

    /// Records `commands`, followed by the dispatch that writes the fence value.
    fn encode(
        &self,
        commands: &[Command<'_>],
        offsets: &[u64],
        upload: &wgpu::Buffer,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        let begin = |encoder: &mut wgpu::CommandEncoder| {
            let descriptor =
                wgpu::ComputePassDescriptor { label: Some("batch"), ..Default::default() };
            encoder.begin_compute_pass(&descriptor).forget_lifetime()
        };
        // Dispatches share a compute pass, which ends when it is dropped.
        let mut open = None;
        for (command, &offset) in commands.iter().zip(offsets) {
            match &command.action {
                Action::Dispatch { pipeline, bind_group, workgroups } => {
                    let pass = open.get_or_insert_with(|| begin(encoder));
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, bind_group, &[offset as u32]);
                    match workgroups {
                        Workgroups::Direct(count) => {
                            let width = self.dispatch_width;
                            pass.dispatch_workgroups(width.min(*count), count.div_ceil(width), 1);
                        }
                        Workgroups::Indirect(buffer, offset) => {
                            pass.dispatch_workgroups_indirect(buffer, *offset);
                        }
                    }
                }
                Action::Upload(buffer) => {
                    open = None;
                    let bytes = command.sent.len() as u64;
                    encoder.copy_buffer_to_buffer(upload, offset, buffer, 0, bytes);
                }
                Action::Clear(buffer, bytes) => {
                    open = None;
                    encoder.clear_buffer(buffer, 0, Some(*bytes));
                }
            }
        }
        let (pipeline, bind_group) = &self.gpu.fence_dispatch;
        let mut pass = open.unwrap_or_else(|| begin(encoder));
        pass.set_pipeline(&pipeline.compute);
        pass.set_bind_group(0, bind_group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }

    /// Runs `commands` alone and times them, by the device's clock if it has one.
    fn timed(&self, commands: &[Command<'_>]) -> Result<Duration> {
        let gpu = self.gpu;
        if !gpu.has_timestamps() {
            let start = Instant::now();
            pollster::block_on(self.send(commands, None, None)?)?;
            return Ok(start.elapsed());
        }
        let ty = wgpu::QueryType::Timestamp;
        let descriptor = wgpu::QuerySetDescriptor { label: Some("clock"), ty, count: 2 };
        let clock = gpu.device.create_query_set(&descriptor);
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let wanted = (&gpu.buffer("ticks", 16, usage), 16);
        let words = pollster::block_on(self.send(commands, Some(wanted), Some(&clock))?)?;
        let ticks = u64_from_words(&words[2..]).saturating_sub(u64_from_words(&words));
        let nanoseconds = ticks as f64 * f64::from(gpu.queue.get_timestamp_period());
        Ok(Duration::from_nanos(nanoseconds as u64))
    }
}

/// The 64-bit number in the first two `words`, the low one first.
pub(super) fn u64_from_words(words: &[u32]) -> u64 {
    u64::from(words[0]) | u64::from(words[1]) << 32
}
