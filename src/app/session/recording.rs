//! Records a GIF of the steps to come. A copy of the world takes them, so the world stays where it is.

use super::{replay::converted, state::Session};
use crate::{
    Result, Universe,
    app::{
        commands::{Destination, Recording},
        explanation::{Explanation, Outcome, VisibleCells},
    },
    format::picture::{GifCompressor, GifEncoder, Image, Mask},
    progress::Progress,
    universe::pictures::{
        Camera, Medium,
        reel::{Frame, Reel},
    },
};

pub(super) async fn record(
    session: &mut Session,
    recording: Recording,
    mut destination: Box<dyn Destination>,
) -> Result<()> {
    session.playback.is_running = false;
    session.send_status();
    let Recording { options, layout, steps, explains } = recording;
    let (step, progress) = (session.channel.settings().step, session.progress.clone());
    let (size, rule) = (session.universe.size(), session.universe.rule());
    session.universe.check_generation_overflow(steps.saturating_mul(step))?;
    let mut camera = Camera::new(&options, layout, rule)?;
    progress.begin_part(0, steps + 1);
    let mut copy = converted(session, (size, rule, [0, 0]), &progress).await?;
    copy.allow_tuning(false);

    let mut reel = Reel::new(Medium::Gif, options.fps);
    let (mut compressor, mut encoder) = (GifCompressor::default(), GifEncoder::default());
    for index in 0..=steps {
        if index > 0 {
            progress.begin_part(index, steps + 1);
            copy.step_while_async(step, |_| !progress.is_cancelled()).await?;
            progress.tick(1, 1).await?;
        }
        let mut shot = camera.shoot_cells(&mut copy, 1.0, &Progress::default()).await?;
        if explains {
            mark_outcomes(&mut shot.image, &camera, &mut copy).await?;
        }
        let generation = copy.generation();
        camera.add_label(&mut shot.image, generation)?;
        reel.add(Frame {
            generation,
            digest: shot.digest,
            data: compressor.compress(&shot.image)?,
        })?;
        for (frame, rate) in reel.take(index == steps) {
            encoder.add(frame, rate, &mut destination)?;
        }
    }
    encoder.finish(&mut destination)?;
    destination.commit()
}

/// Marks each cell with its number of live neighbours and what happens to it, as the window does.
async fn mark_outcomes(image: &mut Image, camera: &Camera, universe: &mut Universe) -> Result<()> {
    let (region, view, palette) =
        (camera.layout.region, camera.layout.view, camera.options.palette);
    let cells = VisibleCells::read(universe, region.widened(1)).await?;
    let explanation = Explanation::of(universe.rule());

    let zoom = (1.0 / view.scale).round() as u32;
    let side = zoom - 2 * (zoom / 16 + 1);
    let square = Mask::rounded(side, side, 0.0);
    let disc = Mask::rounded(side, side, side as f32 / 2.0);
    let hollow_side = side - 2 * zoom.div_ceil(12);
    let hollow = Mask::rounded(hollow_side, hollow_side, 0.0);
    let numbers = (0..=8).map(|count: u8| Mask::of_text(&count.to_string(), 0.6 * zoom as f32));
    let numbers: Vec<Mask> = numbers.collect::<Result<_>>()?;

    let [right, bottom] = region.end();
    for (x, y) in (region.y..bottom).flat_map(|y| (region.x..right).map(move |x| (x, y))) {
        let Some(states) = cells.around(x, y) else { continue };
        let (count, outcome) = explanation.outcome(states);
        if outcome == Outcome::Fades || (count, outcome) == (0, Outcome::StaysDead) {
            continue;
        }
        let mut paint = |mask: &Mask, colour| {
            let inset = |length: u32| (i64::from(zoom) - i64::from(length) + 1) / 2;
            let left = view.pixel_of(0, x) + inset(mask.width);
            image.paint([left, view.pixel_of(1, y) + inset(mask.height)], mask, colour, 1.0);
        };
        match outcome {
            Outcome::StaysDead | Outcome::Fades => {}
            Outcome::Born | Outcome::Survives => paint(&square, outcome.colour()),
            Outcome::Lonely | Outcome::Crowded | Outcome::Dies => paint(&disc, outcome.colour()),
        }
        let ink = match outcome {
            Outcome::StaysDead | Outcome::Fades => outcome.colour(),
            Outcome::Born => {
                paint(&hollow, palette.dead);
                palette.alive
            }
            _ => [255; 3],
        };
        paint(&numbers[count], ink);
    }
    Ok(())
}
