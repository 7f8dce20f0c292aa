//! Carries out each [`Action`].

use std::sync::Arc;

use super::{
    actions::{Action, Dialog, Tab},
    state::{BRUSHES, Controls, PASTE_MODES, TEXT_SCALES},
    view::EXPLAINING_ZOOM,
};
use crate::{
    Cells, EngineKind, Rect, Result, Soup,
    app::{
        commands::{Command, FLAT_OUT},
        edit::{Operation, advanced},
        scenes::fresh_seed,
        status::{CameraTarget, Request},
    },
    error::bail,
    palette::PALETTES,
};

const BIG_STEP: u64 = 100;
/// A key that is held must not pile up work that a slow device would do for minutes.
const MOST_WAITING_STEPS: usize = 200;

impl Controls {
    pub fn is_possible(&self, action: Action) -> bool {
        let status = &self.status;
        match action {
            Action::Undo => status.can_undo,
            Action::Redo => status.can_redo,
            Action::Cut | Action::Copy | Action::FillRandom | Action::Identify => {
                self.selection.is_some() && self.preview.is_none()
            }
            Action::Clear | Action::Nudge(..) | Action::Transform(_) | Action::AdvanceAlone => {
                self.selection.is_some() || self.preview.is_some()
            }
            Action::FitTorus | Action::Minimap => !status.size.is_endless(),
            Action::Panel(Tab::Recent) => self.drawings.is_some(),
            Action::NextColour => status.rule.states() > 2,
            Action::Benchmark => self.engine() == EngineKind::Gpu,
            _ => true,
        }
    }

    pub fn engine(&self) -> EngineKind {
        self.status.engine.as_ref().map_or(EngineKind::Auto, |engine| engine.kind)
    }

    /// Whether the setting that `action` switches is on, if it switches one.
    pub fn is_on(&self, action: Action) -> Option<bool> {
        Some(match action {
            Action::Panel(tab) => self.panel == Some(tab),
            Action::Activity => self.settings.style.activity,
            Action::Lens => self.view.shows_lens,
            Action::Use(tool) => self.tool == tool,
            Action::Ages => self.settings.style.ages,
            Action::GridLines => self.view.grid_lines,
            Action::Minimap => self.view.shows_minimap,
            Action::Graph => self.shows_graph,
            Action::Follow => self.view.follows,
            Action::Explain => self.view.explains,
            _ => return None,
        })
    }

    pub fn text_scale(&self) -> f32 {
        TEXT_SCALES[self.text_size]
    }

    pub fn act(&mut self, action: Action) {
        let is_behind = self.channel.waiting_tasks() > MOST_WAITING_STEPS;
        let is_stepping = self.status.long_job().is_some_and(|job| job.steps);
        let settings = &mut self.settings;
        match action {
            Action::Faster => settings.speed = (settings.speed + 1).min(FLAT_OUT),
            Action::Slower => settings.speed = settings.speed.saturating_sub(1),
            Action::Activity => settings.style.activity ^= true,
            Action::Ages => {
                settings.style.ages ^= true;
                self.are_ages_suspended = false;
            }
            Action::Palette => {
                let present =
                    PALETTES.iter().position(|palette| *palette == settings.style.palette);
                settings.style.palette = PALETTES[(present.unwrap_or(0) + 1) % PALETTES.len()];
            }

            Action::Run if is_stepping => self.stop_stepping(),
            Action::Run => self.command(Command::StartOrStop),
            Action::Step | Action::BigStep | Action::StepBack if is_behind => {}
            Action::Nudge(..) | Action::AdvanceAlone if is_behind => {}
            Action::Step => self.command(Command::Step(self.settings.step)),
            Action::BigStep => self.command(Command::Step(BIG_STEP)),
            Action::StepBack => self.command(Command::Back),
            Action::Reset => self.command(Command::Reset),
            Action::ClearTorus => self.command(Command::Clear),
            Action::Undo => self.command(Command::Undo),
            Action::Redo => self.command(Command::Redo),
            Action::Fit => self.command(Command::Fit),
            Action::Census => self.command(Command::Census),
            Action::SearchSoups => (self.panel, self.wants_soup_search) = (Some(Tab::Finds), true),
            Action::Benchmark => self.command(Command::Benchmark),
            Action::Share => {
                let address = self.platform.address.clone().unwrap_or_default();
                let cells = self.view.cells_in_view();
                self.command(Command::Share(address, self.view.centre_on_torus(), cells));
            }
            Action::Open => self.requests.push(Request::PickFile),
            Action::Save if self.status.is_own_file => self.save_name.clone_from(&self.status.file),
            Action::Save => self.show_dialog(Dialog::Save),
            Action::PasteMode => {
                self.paste_mode = (self.paste_mode + 1) % PASTE_MODES.len();
                let (name, effect, _) = PASTE_MODES[self.paste_mode];
                self.notices.0.retain(|notice| notice.is_error);
                self.notices.info(format!("{name}: a paste {effect}"));
            }
            Action::Paste if self.dialog.is_some() || self.is_typing => {
                self.requests.push(Request::Paste)
            }
            Action::Paste => {
                // A key that is meant for the paste may come before the clipboard has answered.
                self.selection = None;
                self.command(Command::AskForClipboard);
            }
            Action::Quit => self.quit(),

            Action::Transform(how) if let Some(preview) = &self.preview => {
                self.replace_preview(how.of(&preview.cells))
            }
            Action::Transform(transform) => self.operate(Operation::Transform(transform)),
            Action::AdvanceAlone if let Some(preview) = &self.preview => {
                let cropped = |(next, _): (Cells, _)| match next.bounds() {
                    Some(used) => next.crop(used),
                    None => bail!(Argument, "it would die out in the next generation"),
                };
                let next = advanced(&preview.cells, self.status.rule, self.status.size);
                self.replace_preview(next.and_then(cropped));
            }
            Action::AdvanceAlone => self.operate(Operation::Advance),
            Action::Nudge(x, y) if let Some(preview) = &mut self.preview => {
                preview.offset[0] += i64::from(x);
                preview.offset[1] += i64::from(y);
            }
            Action::Nudge(x, y) => self.operate(Operation::Move([x.into(), y.into()])),
            Action::Cut => self.operate(Operation::Cut),
            Action::Copy => self.operate(Operation::Copy),
            Action::Identify => self.operate(Operation::Identify),
            Action::Clear if self.preview.is_some() => self.preview = None,
            Action::Clear => self.operate(Operation::Clear),
            Action::FillRandom => match Soup::new(self.density, fresh_seed()) {
                Ok(soup) => self.operate(Operation::Fill(soup)),
                Err(error) => self.notices.error(error),
            },
            Action::SelectAll if self.status.size.is_endless() => {
                self.command(Command::SelectCells)
            }
            Action::SelectAll => _ = self.select(self.status.size.rect()),
            Action::Cancel => self.cancel(),

            Action::Use(tool) => self.tool = tool,
            Action::LargerBrush => self.brush = (self.brush + 1).min(BRUSHES.len() - 1),
            Action::SmallerBrush => self.brush = self.brush.saturating_sub(1),
            Action::NextColour => {
                self.brush_state =
                    (u32::from(self.brush_state) % (self.status.rule.states() - 1) + 1) as u8
            }
            Action::ZoomIn => self.view.zoom_by(2.0, [0.0; 2]),
            Action::ZoomOut => self.view.zoom_by(0.5, [0.0; 2]),
            Action::FitTorus if self.status.size.is_endless() => self.command(Command::Fit),
            Action::FitTorus => self.view.glide_to(CameraTarget::Fit(self.status.size.rect())),
            Action::Follow if !self.view.follows && self.selection.is_some() => {
                self.operate(Operation::Follow)
            }
            Action::Follow => self.view.follow(!self.view.follows),
            Action::Explain => {
                self.view.explains ^= true;
                if self.view.explains && !self.view.is_close() {
                    self.command(Command::LookCloser(EXPLAINING_ZOOM.1));
                }
            }
            Action::LargerText => self.text_size = (self.text_size + 1).min(TEXT_SCALES.len() - 1),
            Action::SmallerText => self.text_size = self.text_size.saturating_sub(1),
            Action::Scroll(x, y) => self.view.scroll([x, y]),
            Action::GridLines => self.view.grid_lines ^= true,
            Action::Lens => self.view.shows_lens ^= true,
            Action::Minimap => self.view.shows_minimap ^= true,
            Action::Graph => self.shows_graph ^= true,

            Action::Show(dialog) => self.show_dialog(dialog),
            Action::Panel(tab) => {
                self.panel = (self.panel != Some(tab)).then_some(tab);
                self.is_panel_summoned = false;
            }
        }
    }

    /// Opens a file, or shows a folder in the side panel.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn open_path(&mut self, path: std::path::PathBuf) {
        if path.is_dir() {
            self.folder = Some(std::path::absolute(&path).unwrap_or(path));
            self.panel = Some(Tab::Folder);
            return;
        }
        match crate::format::Source::file(&path) {
            Ok(source) => self.command(Command::Open(source)),
            Err(error) => self.notices.error(error),
        }
    }

    /// Selects an object and goes to it. If the view was following, it follows that object.
    pub fn visit(&mut self, object: Rect) {
        let follows = self.view.follows;
        self.select(object);
        self.view.follow(false);
        self.view.targets.push(CameraTarget::Fit(object));
        if follows {
            self.operate(Operation::Follow);
        }
    }

    /// Cancels the present job, and the steps that were to follow it.
    fn stop_stepping(&mut self) {
        self.send();
        self.channel.cancel_waiting_steps();
        if let Some(job) = &self.status.job {
            job.progress.cancel();
        }
    }

    fn cancel(&mut self) {
        if self.preview.take().is_some() || self.pointer.abandon_move() {
            return;
        }
        if self.status.long_job().is_some() {
            self.stop_stepping();
        } else if self.notices.0.iter().any(|notice| notice.is_error) {
            self.notices.0.clear();
        } else {
            self.selection = None;
            self.shows_welcome = false;
            self.shows_caption = false;
            self.panel.take_if(|_| self.view.is_narrow);
        }
    }

    fn replace_preview(&mut self, cells: Result<Cells>) {
        match cells {
            Ok(cells) if let Some(preview) = &mut self.preview => preview.cells = Arc::new(cells),
            Ok(_) => {}
            Err(error) => self.notices.error(error),
        }
    }

    pub(super) fn operate(&mut self, operation: Operation) {
        match self.selection {
            _ if self.preview.is_some() => self.notices.info("Place the paste first, or cancel it"),
            Some(selection) => self.command(Command::Selected(selection, operation)),
            None => self.notices.info("Select some cells first"),
        }
    }
}
