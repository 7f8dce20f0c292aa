//! The picture of activity: places where cells are changing glow over a dim picture of the density.
//!
//! A cell is *changing* if it is occupied now, and has another state [`LOOK_AHEAD`] generations later.
//! So the picture depends only on the present cells, and not on how fast they were reached.
//!
//! In a large soup all places are nearly alike, and in a late one nearly all are quiet. The contrast
//! therefore follows the data. `shaders/glow.wgsl` computes the same on the GPU.

use crate::{Result, memory};

/// Still lifes and the oscillators of periods 2, 3 and 6 are the same after so many generations.
pub const LOOK_AHEAD: u32 = 6;

/// How much of a sample's glow goes to each of the five samples around it, along one axis.
const BLOOM: [f32; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];
/// A sample with fewer changing cells than this is never the hottest, so gliders stay embers.
const FEWEST_IN_A_FIRE: f32 = 24.0;

/// The values that are drawn darkest and brightest.
struct Contrast {
    low: f32,
    high: f32,
    /// The share of all values that are above 0.
    cover: f32,
}

impl Contrast {
    fn of(values: impl ExactSizeIterator<Item = f32>, least_high: f32) -> Self {
        let all = values.len().max(1) as f64;
        let (mut count, mut sum, mut squares, mut cubes) = (0.0, 0.0, 0.0, 0.0);
        for value in values.filter(|&value| value > 0.0).map(f64::from) {
            count += 1.0;
            sum += value;
            squares += value * value;
            cubes += value * value * value;
        }
        let deviation = |mean: f64, mean_square: f64| (mean_square - mean * mean).max(0.0).sqrt();
        let mean = sum / all;
        let low = (mean - 2.5 * deviation(mean, squares / all)).max(0.0) as f32;
        // Weighting each value by itself leaves out the empty space, however much there is.
        let weight = sum.max(1e-30);
        let typical = squares / weight;
        let high = ((typical + 2.0 * deviation(typical, cubes / weight)) as f32).max(least_high);
        Self { low: low.min(0.9 * high), high, cover: (count / all) as f32 }
    }

    /// Where `value` lies between the two, from 0 to 1.
    fn share(&self, value: f32) -> f32 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }
}

/// Gives each sample its levels of ground and of heat, for [`of_glow`](crate::palette::Palette::of_glow).
///
/// The `samples` lie in rows of `width`. Each has the share of its cells that are occupied, and the
/// share that are changing.
pub fn levels(width: usize, samples: &[[f32; 2]], cells_per_sample: f32) -> Result<Vec<[u8; 2]>> {
    let density = Contrast::of(samples.iter().map(|sample| sample[0]), 1e-20);
    let least_fire = (FEWEST_IN_A_FIRE / cells_per_sample).min(0.1);
    let activity = Contrast::of(samples.iter().map(|sample| sample[1]), least_fire);

    // The bloom is spread along the rows first. Two empty rows lie above and below.
    let mut spread: Vec<f32> = memory::zeroed((samples.len() + 4 * width) as u64)?;
    let mut padded = vec![0.0; width + 4];
    for (row, spread) in samples.chunks(width).zip(spread.chunks_mut(width).skip(2)) {
        for (share, sample) in padded[2..].iter_mut().zip(row) {
            *share = activity.share(sample[1]);
        }
        for (sum, near) in spread.iter_mut().zip(padded.windows(5)) {
            *sum = near.iter().zip(BLOOM).map(|(share, weight)| share * weight).sum();
        }
    }

    // A few cells in empty space must be bright to be seen, and a world full of them must be dim.
    let (faintest, brightest) = (0.75 - 0.69 * density.cover, 1.0 - 0.6 * density.cover);
    // The last few fires get a wide glow, so that they can be found.
    let bloom_strength = (1.0 - 2.5 * activity.cover.sqrt()).max(0.42);
    let mut levels: Vec<[u8; 2]> = memory::zeroed(samples.len() as u64)?;
    for (index, (level, &[occupied, changing])) in levels.iter_mut().zip(samples).enumerate() {
        let ground = faintest + (brightest - faintest) * density.share(occupied);
        let share = activity.share(changing);
        let own_heat = 0.1 + 0.6 * share + 0.3 * share.sqrt();
        let bloom: f32 = (0..5).map(|row| BLOOM[row] * spread[index + row * width]).sum();
        let heat = (if changing > 0.0 { own_heat } else { 0.0 }).max(bloom_strength * bloom.sqrt());
        let ground = if occupied > 0.0 { ground } else { 0.0 };
        *level = [ground, heat].map(|level| (255.0 * level + 0.5) as u8);
    }
    Ok(levels)
}
