//! Animated GIFs.

use std::io::Write;

use super::{
    Compressed, Image,
    colour_table::{ColourTable, squared_distance, unnoticed_distance},
    failed,
};
use crate::{Result, palette::Rgb};

fn compressed(indices: Vec<u8>) -> Vec<u8> {
    let mut frame = gif::Frame { buffer: indices.into(), ..gif::Frame::default() };
    frame.make_lzw_pre_encoded();
    let mut bytes = frame.buffer.into_owned();
    bytes.shrink_to_fit();
    bytes
}

/// Compresses the frames of a GIF, one after another.
///
/// A frame of up to 256 colours is kept exactly. Any other has its colours merged, and may leave
/// pixels transparent where the frame before looks the same. Most of a soup's ash then takes no room.
#[derive(Default)]
pub struct GifCompressor {
    /// What a player shows by now, if the last frame had its colours merged.
    shown: Option<Vec<Rgb>>,
}

impl GifCompressor {
    /// No side of the `image` may be above 65,535 pixels.
    pub fn compress(&mut self, image: &Image) -> Result<Compressed> {
        let earlier = self.shown.take();
        if let Some(table) = ColourTable::exact(&image.pixels) {
            let bytes = compressed(table.indices(&image.pixels)?);
            return Ok(Compressed { colours: table.into_bytes(), ..image.compressed(bytes) });
        }
        let distance = unnoticed_distance(&image.pixels);
        let table = ColourTable::merged(&image.pixels, distance);
        let mut indices = table.indices(&image.pixels)?;
        let mut shown =
            Vec::from_iter(indices.iter().map(|&index| table.colours[usize::from(index)]));
        let mut frame = image.compressed(compressed(indices.clone()));
        if let Some(mut earlier) = earlier {
            let transparent = table.colours.len() as u8;
            for (at, old) in earlier.iter_mut().enumerate() {
                // The commonest colour is the background, on which a remnant would show.
                let is_near = squared_distance(*old, image.pixels[at]) < distance * distance;
                if *old == shown[at] || is_near && indices[at] != 0 {
                    indices[at] = transparent;
                } else {
                    *old = shown[at];
                }
            }
            let changes = compressed(indices);
            if changes.len() < frame.bytes.len() {
                (frame.bytes, frame.transparent, shown) = (changes, Some(transparent), earlier);
            }
        }
        self.shown = Some(shown);
        frame.colours = table.into_bytes();
        // The transparent index needs a colour too.
        frame.colours.extend([0; 3]);
        Ok(frame)
    }
}

/// Writes a GIF that plays in a loop, a frame at a time. It takes its size from the first frame.
#[derive(Default)]
pub struct GifEncoder(Option<gif::Encoder<Vec<u8>>>);

impl GifEncoder {
    /// Writes a frame of a GIF that plays at about `rate` frames a second.
    pub fn add(&mut self, frame: Compressed, rate: f64, out: &mut dyn Write) -> Result<()> {
        let [width, height] = frame.pixels.map(|side| side as u16);
        let encoder = match &mut self.0 {
            Some(encoder) => encoder,
            None => {
                let mut encoder =
                    gif::Encoder::new(Vec::new(), width, height, &[]).map_err(failed)?;
                encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
                self.0.insert(encoder)
            }
        };
        let frame = gif::Frame {
            width,
            height,
            delay: (100.0 / rate).round() as u16,
            transparent: frame.transparent,
            palette: Some(frame.colours),
            buffer: frame.bytes.into(),
            ..gif::Frame::default()
        };
        encoder.write_lzw_pre_encoded_frame(&frame).map_err(failed)?;
        Ok(out.write_all(&std::mem::take(encoder.get_mut()))?)
    }

    pub fn finish(self, out: &mut dyn Write) -> Result<()> {
        let Some(encoder) = self.0 else { return Ok(()) };
        Ok(out.write_all(&encoder.into_inner().map_err(failed)?)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_stays_the_same_takes_little_room_and_a_player_shows_every_frame() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut noise =
            |count| Vec::from_iter((0..count).map(|_| [random.u8(..), random.u8(..64), 9]));
        let mut image = Image { width: 100, height: 100, pixels: noise(10_000) };
        let (mut compressor, mut encoder) = (GifCompressor::default(), GifEncoder::default());
        let (mut gif, mut wanted, mut lengths) = (Vec::new(), Vec::new(), Vec::new());
        for row in 0..4 {
            image.pixels[1000 * row..][..500].copy_from_slice(&noise(500));
            let frame = compressor.compress(&image).unwrap();
            lengths.push(frame.bytes.len());
            encoder.add(frame, 10.0, &mut gif).unwrap();
            wanted.push(image.pixels.clone());
        }
        encoder.finish(&mut gif).unwrap();
        assert!(lengths[3] < lengths[0] / 3, "{lengths:?}");

        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let mut decoder = options.read_info(&gif[..]).unwrap();
        let mut screen = vec![[255; 3]; 10_000];
        for pixels in wanted {
            let frame = decoder.read_next_frame().unwrap().unwrap();
            assert_eq!(frame.dispose, gif::DisposalMethod::Keep);
            for (shown, &[red, green, blue, alpha]) in
                screen.iter_mut().zip(frame.buffer.as_chunks().0)
            {
                if alpha > 0 {
                    *shown = [red, green, blue];
                }
            }
            assert!(screen.iter().zip(pixels).all(|(&a, b)| squared_distance(a, b) < 28 * 28));
        }
    }
}
