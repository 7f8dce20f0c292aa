//! Carries out the commands that change the universe. One that fails leaves it as it was.

use std::sync::Arc;

use super::{
    Session,
    history::Change,
    keeping::Reason,
    risks::{self, LARGEST_PATCH},
};
use crate::{
    ErrorKind, Pattern, Rect, Result, Rule, Size,
    app::{
        commands::{Command, Task},
        edit::{Edit, Stroke},
        status::{CameraTarget, Event, Question, Request},
    },
    error::bail,
    format::Source,
    life::Blend,
};

/// The most cells that a paste, a copy or a turn may span.
pub(super) const LARGEST_PIECE: u64 = 1 << 28;

impl Session {
    pub(super) async fn execute(&mut self, command: Command, confirmed: bool) -> Result<String> {
        if !confirmed && let Some(risk) = risks::of(&command, &self.history) {
            self.ask(risk, vec![("Go ahead".to_owned(), vec![command])]);
            return Ok(String::new());
        }
        match command {
            Command::World(world) => self.replace(world).await?,
            Command::Link(link) => self.follow(&link, confirmed).await?,
            Command::Open(source) => self.open(source).await?,
            Command::OpenUnder(source, text) => self.open_under(source, text).await?,
            Command::OpenDrawing(drawing) => self.open_drawing(&drawing).await?,
            Command::Load(source) => self.load(source).await?,
            Command::Scene(scene) => self.stage(scene).await?,
            Command::Edit(edits) => self.edit(edits, false).await?,
            Command::Place(selection, cells) => self.place(selection, cells).await?,
            Command::Stroke(stroke) => self.stroke(stroke).await?,
            Command::TakeBackStroke => self.take_back_stroke().await?,
            Command::Selected(selection, operation) => self.operate(selection, operation).await?,
            Command::Clear => self.clear()?,
            Command::Convert(size, rule) => self.convert(size, rule, confirmed).await?,
            Command::StartOrStop => self.start_or_stop().await?,
            Command::Step(generations) => {
                self.status.running = false;
                self.finish_step().await?;
                self.step(generations, false).await?;
            }
            Command::Back if self.universe.generation() == 0 => {
                self.notify("This is the first generation")
            }
            Command::Back => {
                let back = std::mem::take(&mut self.into_step) + self.channel.settings().step;
                let goal = self.universe.generation().saturating_sub(back);
                self.jump_back(Some(goal)).await?
            }
            Command::GoTo(generation) => match generation.checked_sub(self.universe.generation()) {
                Some(more) => self.step(more, false).await?,
                None => self.jump_back(Some(generation)).await?,
            },
            Command::Reset if self.history.last_edit() == self.history.at => {
                self.notify("Nothing has run since the last edit")
            }
            Command::Reset => self.jump_back(None).await?,
            Command::Undo => self.undo().await?,
            Command::Redo => self.redo().await?,
            Command::AskForClipboard => self.events.push(Event::Request(Request::Paste)),
            Command::Paste(source) => self.paste(source).await?,
            Command::Preview(pattern) => self.offer(*pattern, false).await?,
            Command::Fit => {
                let size = self.universe.size();
                let blank = if size.is_plane() { self.blank_sight(size) } else { size.rect() };
                let target = self.occupied().await?.unwrap_or(blank);
                self.events.push(Event::MoveCamera(CameraTarget::Fit(target)));
            }
            Command::SelectCells => match self.universe.bounds_async().await? {
                Some(bounds) => self.events.push(Event::NewSelection(bounds)),
                None => self.notify("There are no cells to select"),
            },
            Command::Census => {
                let census = self.universe.take_census(&self.progress).await?;
                // Its examples must still be there when one is chosen.
                self.status.running = false;
                self.events.push(Event::Census(Arc::new(census), self.universe.generation()));
            }
            Command::Share(address, centre, zoom) => {
                self.share_link(&address, centre, zoom).await?
            }
            Command::Benchmark => self.benchmark().await?,
            Command::Stats => return self.stats().await,
            Command::Rle => {
                return self.rle(usize::MAX).await?.ok_or_else(|| {
                    crate::Error::new(
                        crate::ErrorKind::Memory,
                        "the torus is too large for one text",
                    )
                });
            }
        }
        Ok(String::new())
    }

    pub(super) fn ask(&mut self, text: String, answers: Vec<(String, Vec<Command>)>) {
        self.events.push(Event::Ask(Question { text, answers }));
    }

    pub(super) async fn edit(&mut self, edits: Vec<Edit>, joined: bool) -> Result<()> {
        let cells: u64 = edits.iter().map(|edit| edit.rect().width * edit.rect().height).sum();
        self.apply(edits, joined, cells <= LARGEST_PATCH).await
    }

    /// Makes and records `edits`, with what they overwrite if it `keeps_patches`.
    pub(super) async fn apply(
        &mut self,
        edits: Vec<Edit>,
        joined: bool,
        keeps_patches: bool,
    ) -> Result<()> {
        edits
            .iter()
            .try_for_each(|edit| self.universe.size().check_holds(edit.rect(), "pattern"))?;
        let mut reads = Vec::new();
        for edit in &edits {
            reads.extend(keeps_patches.then(|| (edit.rect(), self.universe.read(edit.rect()))));
            edit.apply(&mut self.universe)?;
        }
        self.history.push(Change::Edit(edits), self.universe.generation(), joined);
        self.keep_drawing_soon(Reason::Edited);
        self.publish();
        let mut patches = Vec::new();
        for (rect, cells) in reads {
            patches.push(Edit::Cells([rect.x, rect.y], Arc::new(cells.await?), Blend::Replace));
        }
        if keeps_patches {
            self.history.keep_patches(patches);
        }
        self.keep_if_worthwhile().await
    }

    async fn stroke(&mut self, stroke: Stroke) -> Result<()> {
        let (size, rule) = (self.universe.size(), self.universe.rule());
        let stroke = Stroke { state: stroke.state.clamp(1, (rule.states() - 1) as u8), ..stroke };
        if stroke.starts {
            self.erasing = self
                .universe
                .read(Rect::new(stroke.from[0], stroke.from[1], 1, 1))
                .await?
                .get(0, 0)
                == stroke.state;
        }
        let joined = !stroke.starts && self.is_stroke_open;
        let mut edits = stroke.edits(self.erasing, size, rule.planes())?;
        // Each edit waits for the device once, which may take longer than the pointer does to move.
        let goes_on =
            |task: &Task| matches!(task.commands(), [Command::Stroke(next)] if !next.starts);
        while let Some(task) = self.channel.take_task_if(goes_on)
            && let [Command::Stroke(next)] = task.commands()
        {
            let next = Stroke { state: stroke.state, ..*next };
            edits.extend(next.edits(self.erasing, size, rule.planes())?);
        }
        self.edit(edits, joined).await?;
        self.is_stroke_open = true;
        Ok(())
    }

    async fn convert(
        &mut self,
        new_size: Option<Size>,
        new_rule: Option<Rule>,
        confirmed: bool,
    ) -> Result<()> {
        let (old, from) = (self.universe.size(), self.universe.rule());
        let (size, rule) = (new_size.unwrap_or(old), new_rule.unwrap_or(from));
        if (size, rule) == (old, from) {
            return Ok(());
        } else if self.universe.suits(size, rule) {
            self.set_rule(rule)?;
        } else {
            let counts = self.universe.count().await?;
            let mut converted = self.converted(size, rule, &self.progress.clone()).await?;
            let states = (0..=255).zip(&counts);
            let kept: u64 = states
                .filter(|(state, _)| rule.adopt(from, *state) != 0)
                .map(|(_, count)| count)
                .sum();
            let outside = kept.saturating_sub(converted.population_async().await?);
            let cropped = (outside > 0).then(|| {
                format!("{} outside a {size} torus will be lost", crate::units::cells(outside))
            });
            let losses: Vec<_> = rule.loss(from, &counts).into_iter().chain(cropped).collect();
            if !losses.is_empty() && !confirmed {
                let label = if size == old { "Change the rule" } else { "Resize anyway" };
                let answer = (label.to_owned(), vec![Command::Convert(new_size, new_rule)]);
                self.ask(format!("{}.", losses.join(". ")), vec![answer]);
                return Ok(());
            }
            self.adopt(converted);
        }
        self.history.push(Change::Convert(size, rule), self.universe.generation(), false);
        self.keep_drawing_soon(Reason::Edited);
        Ok(())
    }

    async fn paste(&mut self, source: Source) -> Result<()> {
        let rule = self.universe.rule();
        match Pattern::read_for_paste(source.clone(), rule, &self.progress).await {
            Ok(piece) => self.offer(piece, true).await,
            Err(error) if error.kind() == ErrorKind::Rule => {
                let Ok(piece) = Pattern::read(source, Some(rule), &self.progress).await else {
                    return Err(error);
                };
                let button =
                    (format!("Paste it under {}", rule.label()), Command::Preview(Box::new(piece)));
                self.events.push(Event::Error(error.to_string(), Some(button)));
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    /// Makes a pattern the ghost, first asking about its size, and about its rule if `asks`.
    async fn offer(&mut self, pattern: Pattern, asks: bool) -> Result<()> {
        let (size, rule) = (self.universe.size(), self.universe.rule());
        let Some(bounds) = pattern.paste_bounds() else {
            bail!(Format, "that pattern has no cells")
        };
        let preview = Command::Preview(Box::new(pattern.clone()));
        if bounds.width * bounds.height > LARGEST_PIECE {
            let open = Command::Open(pattern.source().clone());
            self.ask(
                format!(
                    "The pattern is {} by {} cells, too large to place by hand.",
                    bounds.width, bounds.height
                ),
                vec![("Open it instead".to_owned(), vec![open])],
            );
        } else if let Some(other) = pattern
            .rule()
            .filter(|&other| other != rule && asks && !(other == Rule::LIFE && rule.colours() > 1))
        {
            let loss = other
                .loss(rule, &self.universe.count().await?)
                .map(|loss| format!(" {loss}."))
                .unwrap_or_default();
            let (theirs, ours) = (other.label(), rule.label());
            let answers = vec![
                (
                    format!("Switch to {theirs}"),
                    vec![Command::Convert(None, Some(other)), preview.clone()],
                ),
                (format!("Keep {ours}"), vec![preview]),
            ];
            self.ask(
                format!("The pattern is for the rule {theirs}, and this world runs {ours}.{loss}"),
                answers,
            );
        } else if size.check_holds(Rect { x: 0, y: 0, ..bounds }, "pattern").is_err() {
            let grown = Size::from_sides(
                (2 * bounds.width).max(size.width().into()),
                (2 * bounds.height).max(size.height().into()),
            )?;
            let answers = vec![(
                format!("Grow to {grown}"),
                vec![Command::Convert(Some(grown), None), preview],
            )];
            self.ask(
                format!(
                    "The pattern is {} by {} cells, and does not fit this {size} torus.",
                    bounds.width, bounds.height
                ),
                answers,
            );
        } else {
            let cells = pattern.cells_to_paste(rule, &self.progress).await?;
            self.events.push(Event::Warn(pattern.conversion_warnings(rule)));
            self.events.push(Event::Preview(cells));
        }
        Ok(())
    }
}
