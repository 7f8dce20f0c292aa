//! Chooses the 256 colours that an indexed PNG or a GIF's frame may have.

use std::{cmp::Reverse, collections::HashMap};

use crate::{Result, memory, palette::Rgb};

/// A table of merged colours leaves one index free, for a GIF's transparent pixels.
const MOST_MERGED: usize = 255;

pub(super) fn squared_distance(a: Rgb, b: Rgb) -> i32 {
    a.iter().zip(b).map(|(&a, b)| (i32::from(a) - i32::from(b)).pow(2)).sum()
}

fn runs(pixels: &[Rgb]) -> impl Iterator<Item = &[Rgb]> {
    pixels.chunk_by(|left, right| left == right)
}

/// The distance below which two colours of these `pixels` look the same. The more often neighbours
/// differ, the less the eye notices, and the more a GIF gains from merging them.
pub(super) fn unnoticed_distance(pixels: &[Rgb]) -> i32 {
    (96 * runs(pixels).count() as u64 / pixels.len() as u64).clamp(2, 28) as i32
}

pub(super) struct ColourTable {
    pub colours: Vec<Rgb>,
    /// The index that stands for each colour of the picture.
    index_of: HashMap<Rgb, u8>,
}

impl ColourTable {
    /// The very colours of the `pixels`, if there are few enough.
    pub fn exact(pixels: &[Rgb]) -> Option<Self> {
        let mut table = Self { colours: Vec::new(), index_of: HashMap::new() };
        for run in runs(pixels) {
            if !table.index_of.contains_key(&run[0]) {
                table.index_of.insert(run[0], table.colours.len().try_into().ok()?);
                table.colours.push(run[0]);
            }
        }
        Some(table)
    }

    /// Takes the commonest colours first, and passes over any that is near one already taken: within
    /// the `least` distance, or further if need be. So the background and the cells keep their very
    /// colours, and do not flicker from frame to frame.
    pub fn merged(pixels: &[Rgb], least: i32) -> Self {
        let mut counts: HashMap<Rgb, usize> = HashMap::new();
        runs(pixels).for_each(|run| *counts.entry(run[0]).or_default() += run.len());
        let mut wanted = Vec::from_iter(counts.keys().copied());
        wanted.sort_by_cached_key(|colour| (Reverse(counts[colour]), *colour));
        let spaced = |distance: i32| {
            let mut taken: Vec<Rgb> = Vec::new();
            for &colour in &wanted {
                if taken.iter().all(|&other| squared_distance(colour, other) >= distance * distance)
                {
                    taken.push(colour);
                }
                if taken.len() > MOST_MERGED {
                    return None;
                }
            }
            Some(taken)
        };
        let colours = (least..).step_by(3).find_map(spaced).unwrap_or_default();
        let nearest = |colour: Rgb| {
            let indices = (0..=u8::MAX).zip(&colours);
            indices.min_by_key(|(_, other)| squared_distance(colour, **other)).map_or(0, |it| it.0)
        };
        let index_of = wanted.iter().map(|&colour| (colour, nearest(colour))).collect();
        Self { colours, index_of }
    }

    /// The index of each of the `pixels` that this table was made for.
    pub fn indices(&self, pixels: &[Rgb]) -> Result<Vec<u8>> {
        let mut indices = memory::zeroed(pixels.len() as u64)?;
        let mut done = 0;
        for run in runs(pixels) {
            indices[done..done + run.len()].fill(self.index_of[&run[0]]);
            done += run.len();
        }
        Ok(indices)
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.colours.into_flattened()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn among_too_many_colours_the_common_ones_stay_exact_and_the_others_near() {
        let mut pixels =
            Vec::from_iter((0..20_000).map(|n| [(n % 200) as u8, (n / 200) as u8, 40]));
        pixels.extend([[14, 17, 23]; 50]);
        assert!(ColourTable::exact(&pixels[..256]).is_some());
        assert!(ColourTable::exact(&pixels[..257]).is_none());
        let table = ColourTable::merged(&pixels, 2);
        let indices = table.indices(&pixels).unwrap();
        let shown = Vec::from_iter(indices.iter().map(|&index| table.colours[usize::from(index)]));
        assert_eq!(shown.last(), Some(&[14, 17, 23]));
        assert!(
            pixels.iter().zip(shown).all(|(&pixel, shown)| squared_distance(pixel, shown) < 144)
        );
    }
}
