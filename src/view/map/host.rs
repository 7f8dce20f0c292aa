//! A map that is counted by any engine and coloured on the CPU, as `shaders/shade.wgsl` does.

use std::ops::Range;

use super::{Colouring, MapCounts, MapSpec, PreviousAges};
use crate::{
    Result, Universe,
    engine::{Kinds, Pending, Resolution},
    glow,
    life::Area,
    memory,
    palette::{FADED, OLD, Palette, Rgb, mix, strength},
    progress::{Progress, yield_now},
    view::packed,
};

/// Colours are precomputed for texels of up to this many cells.
const MOST_TABULATED_CELLS: u64 = 4096;

#[derive(Default)]
pub(super) struct HostMap {
    /// Holds each texel's count of each kind of cell, or just the state if a texel is one cell.
    /// For activity it holds the occupied cells, and then the changing ones.
    pub counts: Vec<u32>,
    /// Holds a word for each texel of the last map: 16 bits of its count above 16 bits of its age.
    ages: Vec<u32>,
}

fn numbers_per_texel(MapSpec { window, colouring, .. }: MapSpec) -> usize {
    match colouring {
        Colouring::Activity => Resolution::of_activity(window.level).kinds,
        _ if window.level == 0 => 1,
        _ => window.kinds as usize,
    }
}

/// Asks `universe` about the window's texels in some `rows` of the grid.
pub(super) fn count(
    universe: &mut Universe,
    MapSpec { chart, window, colouring, .. }: MapSpec,
    rows: Range<u32>,
) -> Pending<MapCounts> {
    let (y, height) = window.cells(1, rows);
    let mut reads = Vec::new();
    let mut densities = Vec::new();
    for columns in window.column_ranges() {
        let (x, width) = window.cells(0, columns);
        let area = Area { x, y, width, height };
        if colouring == Colouring::Activity {
            densities.push(universe.count_texels_on(chart, area, window.level, Kinds::Activity));
        } else if window.level == 0 {
            reads.push((area, universe.read(chart.cells_under(universe.size().rect_of(area)))));
        } else {
            let kinds = Kinds::States(window.kinds as usize);
            densities.push(universe.count_texels_on(chart, area, window.level, kinds));
        }
    }
    Box::pin(async move {
        let mut counted = MapCounts::default();
        for (area, cells) in reads {
            counted.cells.push((area, cells.await?));
        }
        for patches in densities {
            counted.patches.extend(patches.await?);
        }
        Ok(counted)
    })
}

impl HostMap {
    pub fn clear(&mut self, spec: MapSpec) -> Result<()> {
        let numbers = u64::from(spec.window.texels()) * numbers_per_texel(spec) as u64;
        self.counts = memory::zeroed(numbers)?;
        Ok(())
    }

    pub fn add(&mut self, spec: MapSpec, counted: &MapCounts) {
        let (window, per_texel) = (spec.window, numbers_per_texel(spec));
        let row_length = window.size[0] as usize * per_texel;
        // An engine counts the remainder at the torus's edge apart. It belongs to the last texel.
        let offset = |axis: usize, texel: u32| {
            window.offset_of(axis, texel.min(window.grid()[axis] - 1)).map(|offset| offset as usize)
        };
        for (area, cells) in &counted.cells {
            let Some((left, top)) = offset(0, area.x).zip(offset(1, area.y)) else { continue };
            for (y, row) in (0..area.height).zip(self.counts.chunks_mut(row_length).skip(top)) {
                for plane in 0..cells.bit_planes() {
                    for (states, word) in row[left..].chunks_mut(32).zip(cells.line(y, plane)) {
                        for (bit, state) in states.iter_mut().enumerate() {
                            *state |= (word >> bit & 1) << plane;
                        }
                    }
                }
            }
        }
        for patch in &counted.patches {
            let columns: Vec<_> = patch.texels.columns().map(|x| offset(0, x)).collect();
            let lines = patch.counts.chunks(columns.len() * per_texel);
            for (y, line) in patch.texels.rows().zip(lines) {
                let Some(row) = offset(1, y) else { continue };
                let row = &mut self.counts[row * row_length..][..row_length];
                for (column, counts) in columns.iter().zip(line.chunks(per_texel)) {
                    let Some(column) = column else { continue };
                    for (sum, count) in row[column * per_texel..].iter_mut().zip(counts) {
                        *sum = sum.saturating_add(*count);
                    }
                }
            }
        }
    }

    /// Colours the map. It yields now and then, since a large screen has millions of texels.
    pub async fn shade(&mut self, spec: MapSpec, previous: PreviousAges) -> Result<Vec<u32>> {
        let window = spec.window;
        let [width, height] = window.size;
        let side = |axis: usize, offset: u32| {
            let texel = window.texel_at(axis, offset);
            u64::from(window.cells(axis, texel..texel + 1).1)
        };
        let old_offset =
            |axis: usize, offset: u32| previous?.0.offset_of(axis, window.texel_at(axis, offset));
        let widths: Vec<u64> = (0..width).map(|x| side(0, x)).collect();
        let old_columns: Vec<Option<u32>> = (0..width).map(|x| old_offset(0, x)).collect();
        let per_texel = numbers_per_texel(spec);
        let heights = (0..height).map(|y| side(1, y));
        let cells = heights.flat_map(|rows| widths.iter().map(move |columns| columns * rows));
        if spec.is_inverted {
            for (counts, cells) in self.counts.chunks_mut(per_texel).zip(cells.clone()) {
                counts[0] = (cells as u32).wrapping_sub(counts[0]);
            }
        }
        if spec.colouring == Colouring::Activity {
            return self.glow(spec, cells).await;
        }
        let (tables, shows_ages) = (ColourTables::new(spec), spec.colouring == Colouring::Age);
        let mut colours: Vec<u32> = memory::zeroed(window.texels().into())?;
        let mut ages = memory::zeroed(if shows_ages { window.texels().into() } else { 0 })?;
        let progress = Progress::default();
        for y in 0..height {
            let (rows, old_row) = (side(1, y), old_offset(1, y));
            let first = (y * width) as usize;
            let texels = self.counts[first * per_texel..].chunks(per_texel);
            for (x, (counts, columns)) in texels.zip(&widths).enumerate() {
                if !shows_ages {
                    colours[first + x] = tables.by_kind(counts, columns * rows);
                    continue;
                }
                let count = if window.level == 0 { counts[0].min(1) } else { total(counts) };
                let before = previous.and_then(|(old, generations)| {
                    Some((
                        self.ages[(old_row? * old.size[0] + old_columns[x]?) as usize],
                        generations,
                    ))
                });
                let age = age_of(count, before);
                ages[first + x] = count << 16 | age;
                colours[first + x] = tables.by_age(count, age, columns * rows);
            }
            progress.tick(y.into(), height.into()).await?;
        }
        self.ages = ages;
        Ok(colours)
    }

    /// Colours a map of activity, whose texels have so many `cells` each.
    async fn glow(&self, spec: MapSpec, cells: impl Iterator<Item = u64>) -> Result<Vec<u32>> {
        let MapSpec { window, palette, .. } = spec;
        let mut samples: Vec<[f32; 2]> = memory::zeroed(window.texels().into())?;
        for ((sample, counts), cells) in samples.iter_mut().zip(self.counts.chunks(2)).zip(cells) {
            *sample = [counts[0] as f32 / cells as f32, counts[1] as f32 / cells as f32];
        }
        let levels =
            glow::levels(window.size[0] as usize, &samples, 4f32.powi(window.level as i32))?;
        yield_now().await;
        // Each colour is mixed once. No packed colour is 0, since all are opaque.
        let mut known = vec![0; 1 << 16];
        let colour = |level: [u8; 2]| {
            let colour = &mut known[usize::from(u16::from_le_bytes(level))];
            if *colour == 0 {
                *colour = packed(palette.of_glow(level), 255);
            }
            *colour
        };
        Ok(levels.into_iter().map(colour).collect())
    }
}

fn total(counts: &[u32]) -> u32 {
    counts.iter().fold(0, |sum, count| sum.saturating_add(*count))
}

/// `before` has the texel's entry in the last map, and the generations since.
fn age_of(count: u32, before: Option<(u32, u32)>) -> u32 {
    match before {
        Some((old, generations)) if old >> 16 == count & 0xFFFF => {
            ((old & 0xFFFF) + generations).min(0xFFFF)
        }
        // A texel that was not in the last map counts as long dead, or else as newborn.
        None if count == 0 => 0xFFFF,
        // A cell that was erased leaves no trail, and nor does one that may have died long ago.
        Some((_, generations)) if count == 0 => generations.wrapping_sub(1).min(0xFFFF),
        _ => 0,
    }
}

/// Colours the texels of one map. The commonest colours are precomputed.
struct ColourTables {
    palette: Palette,
    kinds: [Rgb; 4],
    /// The colour for each count or state, for texels of exactly `tabulated_cells` cells.
    table: Vec<u32>,
    tabulated_cells: u64,
    /// These two are indexed by age.
    living: Vec<Rgb>,
    trails: Vec<u32>,
}

impl ColourTables {
    fn new(MapSpec { window, palette, rule, .. }: MapSpec) -> Self {
        let mut tables = Self {
            palette,
            kinds: [0, 1, 2, 3].map(|kind| palette.of_kind(rule, kind)),
            table: Vec::new(),
            tabulated_cells: 0,
            living: (0..=OLD).map(|age| palette.of_age(age)).collect(),
            trails: (0..=FADED).map(|age| packed(palette.of_trail(age), 255)).collect(),
        };
        let cells = 1 << (2 * window.level);
        tables.table = if cells == 1 {
            (0..=255).map(|state| packed(palette.colour(rule, state), 255)).collect()
        } else if window.kinds == 1 && cells <= MOST_TABULATED_CELLS {
            (0..=cells as u32).map(|count| tables.by_kind(&[count], cells)).collect()
        } else {
            return tables;
        };
        Self { tabulated_cells: cells, ..tables }
    }

    /// The colour of a texel in which `count` of the `cells` have `colour`, and the rest are dead.
    fn blend_by_density(&self, colour: Rgb, count: u32, cells: u64) -> u32 {
        packed(mix(self.palette.dead, colour, strength(count as f32 / cells as f32)), 255)
    }

    fn by_kind(&self, counts: &[u32], cells: u64) -> u32 {
        if cells == self.tabulated_cells {
            return self.table[counts[0] as usize];
        }
        let count = total(counts);
        if count == 0 {
            return packed(self.palette.dead, 255);
        }
        let mean = [0, 1, 2].map(|channel| {
            let kinds = counts.iter().zip(self.kinds);
            let sum: f32 =
                kinds.map(|(&count, colour)| count as f32 * f32::from(colour[channel])).sum();
            (sum / count as f32 + 0.5) as u8
        });
        self.blend_by_density(mean, count, cells)
    }

    fn by_age(&self, count: u32, age: u32, cells: u64) -> u32 {
        let living = self.living[age.min(OLD) as usize];
        match count {
            0 => self.trails[age.min(FADED) as usize],
            _ if cells == 1 => packed(living, 255),
            _ => self.blend_by_density(living, count, cells),
        }
    }
}
