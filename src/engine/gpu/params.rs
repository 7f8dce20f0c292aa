//! The parameters of the engine's shaders. Each struct mirrors the one of the same name in
//! `shaders/`, which explains its fields. A test compares their offsets.

use bytemuck::{Pod, Zeroable};

use crate::life::{Area, Blend};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Submission {
    pub fence: u32,
    pub dispatch_width: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Band {
    pub width: u32,
    pub columns: u32,
    pub origin: u32,
    pub top: u32,
    pub rows: u32,
    pub halo: u32,
    pub span: u32,
    pub groups: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BandRect {
    pub band: Band,
    pub left: u32,
    pub top: u32,
    pub width: u32,
    pub height: u32,
}

impl BandRect {
    pub fn new(band: Band, area: Area) -> Self {
        Self { band, left: area.x, top: area.y, width: area.width, height: area.height }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Edit {
    pub rect: BandRect,
    pub soup: [u32; 4],
    pub first_cell: u32,
    pub blend: u32,
    pub states: u32,
    pub first_row: u32,
}

impl Edit {
    /// An edit that takes its cells from plain words, the first of which starts at `first_cell`.
    pub fn writing(rect: BandRect, first_cell: u32, blend: Blend) -> Self {
        Self { rect, first_cell, blend: blend as u32, ..Self::zeroed() }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Neighbours {
    pub band: Band,
    pub above: Band,
    pub below: Band,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TileRect {
    pub first: u32,
    pub columns: u32,
    pub across: u32,
    pub down: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pass {
    pub band: Band,
    pub strips: u32,
    pub strips_above: u32,
    pub all_strips: u32,
    pub generations: u32,
    pub part: u32,
    pub parts: u32,
    pub skipping: u32,
    pub wake_threshold: u32,
    pub number: u32,
    pub args_index: u32,
    pub first_tally: u32,
    pub one: u32,
    pub minus_two: u32,
    pub height: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Slab {
    pub band: Band,
    pub top: u32,
    pub height: u32,
    pub world_height: u32,
    pub radius: u32,
    pub words: u32,
    pub border: u32,
    pub strip_rows: u32,
    pub first_step: u32,
    pub end_step: u32,
    pub taps_end: u32,
    pub births_end: u32,
    pub survivals_end: u32,
    pub first_total: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Draws {
    pub band: Band,
    pub stays: [u32; 4],
    pub flips: [u32; 4],
    pub first_word: u32,
    pub first_row: u32,
    pub first_total: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct EnsembleParams {
    pub threshold: [u32; 2],
    pub first: u32,
    pub count: u32,
    pub tori_stepped: u32,
    pub states: u32,
}
