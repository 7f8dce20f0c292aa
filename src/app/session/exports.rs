//! Carries out the commands that only look at the universe: saving, copying, sharing, reporting.

use std::{io::Write, time::Duration};

use super::{Session, history::Change};
use crate::{
    Cells, Format, Result,
    app::{
        commands::Destination,
        link,
        status::{Event, Request},
    },
    bench::Bench,
    error::bail,
    format::{fragment, picture::write_png},
    view::{Colours, Layer, Raster, Shaded, Subject, capture},
    world::Start,
};

/// The longest text that is made in memory.
const LONGEST_TEXT: usize = 1 << 28;

/// Takes bytes up to a limit, and then fails.
struct Limited(Vec<u8>, usize);

impl Write for Limited {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        if self.0.len() + bytes.len() > self.1 {
            Err(std::io::ErrorKind::FileTooLarge.into())
        } else {
            self.0.write(bytes)
        }
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Session {
    async fn write(&mut self, format: Format, out: &mut dyn Write) -> Result<()> {
        self.universe.encode(format, None, out, &self.progress).await
    }

    pub(super) async fn save(
        &mut self,
        format: Format,
        name: &str,
        mut destination: Box<dyn Destination>,
    ) -> Result<()> {
        self.begin("Saving", false);
        self.write(format, &mut destination).await?;
        let kept = destination.keep_checkpoint()?;
        self.events.extend(kept.map(|kept| Event::Warn(vec![kept])));
        destination.commit()?;
        if let Some(present) = self.history.present().filter(|_| format != Format::Png) {
            present.mark_saved(name);
        }
        let mut notice = format!("Saved {name}");
        for loss in self.universe.contents.losses(format) {
            notice += &format!("; {loss}");
        }
        self.notify(notice);
        Ok(())
    }

    pub(super) async fn screenshot(
        &mut self,
        grid_lines: bool,
        name: &str,
        mut destination: Box<dyn Destination>,
    ) -> Result<()> {
        self.begin("Saving", false);
        let settings = self.channel.settings();
        let subject =
            settings.projection.and_then(|view| self.status.subject(&view, settings.style));
        let (Some(projection), Some(subject)) = (settings.projection, subject) else {
            bail!(Argument, "there is nothing on the screen yet")
        };
        let is_on_host = matches!(subject, Subject::Map(Shaded { colours: Colours::Host(_), .. }));
        let palette = settings.style.palette;
        let layer = Layer { subject, projection, first_pixel: [0; 2], palette, grid_lines };
        let pixels = match self.options.gpu.as_ref().filter(|_| !is_on_host) {
            Some(gpu) => capture(gpu, layer).await?,
            None => {
                let mut raster = Raster::default();
                raster.clear(projection.pixels, palette.dead);
                raster.draw(&layer);
                bytemuck::pod_collect_to_vec(&raster.pixels)
            }
        };
        let mut png = Vec::new();
        write_png(projection.pixels.into(), &pixels, None, &mut png)?;
        destination.write_all(&png)?;
        destination.commit()?;
        self.notify(format!("Saved {name}"));
        Ok(())
    }

    pub(super) fn copy(&mut self, cells: &Cells) -> Result<()> {
        let Some(used) = cells.bounds() else {
            bail!(Argument, "the selection is empty, so nothing was copied")
        };
        let text = fragment(&cells.crop(used)?, self.universe.rule())?;
        let notice = format!("Copied {} as RLE", crate::units::cells(cells.population()));
        self.events.push(Event::Request(Request::Copy { text, notice: Some(notice) }));
        Ok(())
    }

    /// The torus as RLE, unless that is longer than `limit`.
    pub(super) async fn rle(&mut self, limit: usize) -> Result<Option<String>> {
        let mut text = Limited(Vec::new(), limit.min(LONGEST_TEXT));
        match self.write(Format::Rle, &mut text).await {
            Err(error) if error.kind() == crate::ErrorKind::Io => Ok(None),
            written => written.map(|()| Some(String::from_utf8_lossy(&text.0).into_owned())),
        }
    }

    pub(super) async fn stats(&mut self) -> Result<String> {
        let runs = self.history.causes(self.history.at).filter_map(|entry| {
            if let Change::Run(generations, time) = entry.change {
                Some((generations, time))
            } else {
                None
            }
        });
        let (generations, time) =
            runs.fold((0, Duration::ZERO), |sum, run| (sum.0 + run.0, sum.1 + run.1));
        Ok(serde_json::to_string(&self.universe.report(generations, time).await?)
            .map_err(std::io::Error::from)?)
    }

    /// The query for the present cells, if they are a soup that has only been run.
    fn soup_query(&self) -> Option<String> {
        let start = self.history.causes(self.history.last_edit()).next()?;
        let Change::World(world) = &start.change else { return None };
        let (soup, size) = match world.start {
            Start::Soup(soup) => (soup, world.size),
            Start::Patch(soup, patch) => (soup, patch),
            _ => return None,
        };
        let (rule, generation) =
            (link::encode(&world.rule.to_string()), self.universe.generation());
        Some(format!(
            "&size={size}&rule={rule}&soup={}&seed={}&generation={generation}",
            soup.density(),
            soup.seed()
        ))
    }

    pub(super) async fn share_link(
        &mut self,
        address: &str,
        [x, y]: [f64; 2],
        zoom: f64,
    ) -> Result<()> {
        let cells = match self.soup_query() {
            Some(query) => Some(query),
            None => {
                self.rle(link::LONGEST).await?.map(|rle| format!("#rle={}", link::encode(&rle)))
            }
        };
        let Some(cells) = cells.filter(|cells| cells.len() <= link::LONGEST) else {
            bail!(
                Size,
                "this pattern is too large for a link, which holds {} characters: save it as a file instead",
                crate::units::grouped(link::LONGEST as u64)
            );
        };
        let autoplay = if self.status.running { "&autoplay=1" } else { "" };
        let surface = if self.universe.size().is_plane() { "&surface=plane" } else { "" };
        let zoom = zoom as f32;
        let text = format!("{address}?x={x:.3}&y={y:.3}&zoom={zoom}{autoplay}{surface}{cells}");
        let notice = Some("Copied a link to this view".to_owned());
        self.events.push(Event::Request(Request::Copy { text, notice }));
        Ok(())
    }

    pub(super) async fn benchmark(&mut self) -> Result<()> {
        self.status.running = false;
        let Some(gpu) = self.options.gpu.clone() else {
            bail!(Adapter, "the benchmark needs WebGPU: the largest soup shows this engine's rate")
        };
        let side = if gpu.capabilities.is_software() { 1024 } else { 16_384 };
        let table = Bench::new(
            Some(gpu),
            Some(crate::Size::of(side, side)),
            false,
            &self.progress,
            &mut |_, _| Ok(()),
        )
        .run()
        .await?;
        self.events.push(Event::Request(Request::Copy { text: table.to_string(), notice: None }));
        self.events.push(Event::Report(table.to_string()));
        Ok(())
    }
}
