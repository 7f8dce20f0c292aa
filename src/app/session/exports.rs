//! Carries out the commands that save, copy, share or report the world.

use std::{io::Write, time::Duration};

use super::{history::Change, recording::record, rle::to_rle, saved_view, state::Session};
use crate::{
    Cells, Error, ErrorKind, Format, Rect, Result,
    app::{
        commands::{Destination, Export},
        link,
        status::{Event, Report, Request},
    },
    bench::Bench,
    error::bail,
    format::{fragment, picture::write_png},
    view::{Colours, Layer, LayerContent, Raster, ShadedMap, capture},
    world::Start,
};

/// The longest RLE that is given to a script, in bytes.
const LONGEST_TEXT: usize = 1 << 28;

pub(super) async fn save(
    session: &mut Session,
    export: Export,
    name: &str,
    mut destination: Box<dyn Destination>,
) -> Result<()> {
    let is_gif = matches!(export, Export::Gif(_));
    session.begin_job(if is_gif { "Recording" } else { "Saving" }, false);
    let mut notice = format!("Saved {name}");
    match export {
        Export::Cells(format) => {
            encode_with_view(session, format, &mut destination).await?;
            if let Some(warning) = destination.keep_checkpoint()? {
                session.channel.emit(Event::Warn(vec![warning]));
            }
            destination.commit()?;
            if let Some(present) = session.history.present().filter(|_| format != Format::Png) {
                present.mark_saved(name);
            }
            for loss in session.universe.contents().losses(format) {
                notice += &format!("; {loss}");
            }
        }
        Export::Screenshot { grid_lines } => {
            destination.write_all(&screenshot(session, grid_lines).await?)?;
            destination.commit()?;
        }
        Export::Gif(recording) => record(session, *recording, destination).await?,
    }
    session.notify(notice);
    Ok(())
}

/// Writes the cells. A format that keeps their position also gets the view.
async fn encode_with_view(
    session: &mut Session,
    format: Format,
    out: &mut impl Write,
) -> Result<()> {
    let keeps_position = matches!(format, Format::Rle | Format::Macrocell | Format::Snapshot);
    let view = session.channel.settings().projection.filter(|_| keeps_position);
    let comment =
        view.map(|view| saved_view::comment(session.universe.generation(), view.visible()));
    let comments = session.universe.comments_mut();
    comments.retain(|comment| !saved_view::is_view(comment));
    let others = comments.len();
    comments.extend(comment);
    let written = session.universe.encode(format, out, &session.progress).await;
    session.universe.comments_mut().truncate(others);
    written
}

/// Draws the view as a PNG.
async fn screenshot(session: &mut Session, grid_lines: bool) -> Result<Vec<u8>> {
    let settings = session.channel.settings();
    let subject =
        settings.projection.and_then(|view| session.status.layer_content(&view, settings.style));
    let (Some(projection), Some(subject)) = (settings.projection, subject) else {
        bail!(Argument, "there is nothing on the screen yet")
    };
    let is_on_host =
        matches!(subject, LayerContent::Map(ShadedMap { colours: Colours::Host(_), .. }));
    let palette = settings.style.palette.for_rule(session.status.rule);
    let generation = session.status.generation;
    let layer = Layer { subject, projection, first_pixel: [0; 2], palette, grid_lines, generation };
    let mut pixels = match session.options.environment.gpu.as_ref().filter(|_| !is_on_host) {
        Some(gpu) => capture(gpu, layer).await?,
        None => {
            let mut raster = Raster::default();
            raster.clear(projection.pixels, palette.dead);
            raster.draw(&layer);
            bytemuck::pod_collect_to_vec(&raster.pixels)
        }
    };
    // The copies of the world that are drawn side by side are true only of a torus.
    let edges = (!projection.size.is_torus()).then(|| session.status.reach());
    for (index, pixel) in (0..).zip(pixels.as_chunks_mut::<4>().0) {
        let [x, y] = projection
            .cell_at([index % projection.pixels[0], index / projection.pixels[0]].map(f64::from));
        if edges.is_some_and(|edges| !edges.contains(Rect::new(x, y, 1, 1))) {
            pixel[..3].copy_from_slice(&palette.dead);
        }
    }
    let mut png = Vec::new();
    write_png(projection.pixels.into(), &pixels, None, &mut png)?;
    Ok(png)
}

pub(super) fn copy(session: &mut Session, cells: &Cells) -> Result<()> {
    let Some(used) = cells.bounds() else { return copy_text(session, String::new(), 0) };
    let text = fragment(&cells.crop(used)?, session.universe.rule())?;
    copy_text(session, text, cells.population())
}

/// Puts the RLE of so many cells on the clipboard.
pub(super) fn copy_text(session: &mut Session, text: String, population: u64) -> Result<()> {
    if population == 0 {
        bail!(Argument, "the selection is empty, so nothing was copied");
    }
    let notice = format!("Copied {} as RLE", crate::units::cells(population));
    session.channel.emit(Event::Request(Request::Copy { text, notice: Some(notice) }));
    Ok(())
}

pub(super) async fn rle(session: &mut Session) -> Result<String> {
    let rle = to_rle(&mut session.universe, LONGEST_TEXT, &session.progress).await?;
    rle.ok_or_else(|| Error::new(ErrorKind::Memory, "the torus is too large for one text"))
}

pub(super) async fn stats(session: &mut Session) -> Result<String> {
    let runs = session.history.changes().map(|entry| entry.change.run());
    let (generations, time) =
        runs.fold((0, Duration::ZERO), |sum, run| (sum.0 + run.0, sum.1 + run.1));
    let report = session.universe.report(generations, time).await?;
    Ok(serde_json::to_string(&report).map_err(std::io::Error::from)?)
}

/// The query for the present cells, if they are a soup that has only been run.
fn soup_query(session: &Session) -> Option<String> {
    let start = session.history.changes_up_to(session.history.last_edit()).next()?;
    let Change::World(world) = &start.change else { return None };
    let (soup, size) = match world.start {
        Start::Soup(soup) => (soup, world.size),
        Start::Patch(soup, patch) => (soup, patch),
        _ => return None,
    };
    let [size, rule] = [size.to_string(), world.rule.without_chance().definition()]
        .map(|text| link::encode(&text));
    let generation = session.universe.generation();
    let soup = link::soup_query(soup);
    Some(format!("&size={size}&rule={rule}&{soup}&generation={generation}"))
}

pub(super) async fn share(
    session: &mut Session,
    address: &str,
    centre: [f64; 2],
    cells_in_view: [f64; 2],
) -> Result<()> {
    let mut cells = soup_query(session);
    if cells.is_none() {
        let rle = to_rle(&mut session.universe, link::LONGEST, &session.progress).await?;
        cells = rle.map(|rle| format!("#rle={}", link::encode(&rle)));
    }
    let Some(cells) = cells.filter(|cells| cells.len() <= link::LONGEST) else {
        bail!(
            Size,
            "this pattern is too large for a link, which holds {} characters: save it as a file instead",
            crate::units::grouped(link::LONGEST as u64)
        );
    };
    let autoplay = if session.playback.is_running { "&autoplay=1" } else { "" };
    let size = session.universe.size();
    let surface = if size.is_endless() {
        format!("&surface={}", link::encode(&size.surface_text()))
    } else {
        String::new()
    };
    let view = link::view_query(centre, cells_in_view);
    let chance = link::chance_query(session.universe.rule().chance());
    let text = format!("{address}?{view}{autoplay}{surface}{chance}{cells}");
    let notice = Some("Copied a link to this view".to_owned());
    session.channel.emit(Event::Request(Request::Copy { text, notice }));
    Ok(())
}

pub(super) async fn benchmark(session: &mut Session) -> Result<()> {
    session.playback.is_running = false;
    let Some(gpu) = session.options.environment.gpu.clone() else {
        bail!(Adapter, "the benchmark needs WebGPU: the largest soup shows this engine's rate")
    };
    let side = if gpu.capabilities.is_software() { 1024 } else { 16_384 };
    let size = Some(crate::Size::of(side, side));
    let table =
        Bench::new(Some(gpu), size, false, &session.progress, &mut |_, _| Ok(())).run().await?;
    session.channel.emit(Event::Request(Request::Copy { text: table.to_string(), notice: None }));
    session.channel.emit(Event::Report(Report::Text(table.to_string())));
    Ok(())
}
