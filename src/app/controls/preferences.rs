//! The settings that are remembered from one start to the next.

use std::{collections::BTreeMap, path::PathBuf};

use super::{
    actions::Tab,
    state::{Controls, PASTE_MODES, TEXT_SCALES},
};
use crate::{app::drawings::Drawings, engine::gpu::Cache, palette::PALETTES};

const MOST_RECENT_FILES: usize = 12;

#[derive(serde::Serialize, serde::Deserialize)]
struct Preferences {
    palette: String,
    ages: bool,
    activity: bool,
    grid_lines: bool,
    lens: bool,
    minimap: bool,
    graph: bool,
    text_size: usize,
    paste_mode: usize,
    density: f64,
    panel: Option<Tab>,
    folder: Option<PathBuf>,
    recent_files: Vec<PathBuf>,
    /// The kernels that a page has measured to be fastest. A window has a folder for those.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    kernels: BTreeMap<String, String>,
}

impl Preferences {
    /// Settings that are damaged count as none.
    fn stored(drawings: &Option<Drawings>) -> Option<Self> {
        serde_json::from_str(&drawings.as_ref()?.0.read_settings()?).ok()
    }
}

impl Controls {
    /// The settings, as they are stored.
    fn preferences(&self) -> String {
        let style = self.settings.style;
        let preferences = Preferences {
            palette: style.palette.name.to_owned(),
            ages: style.ages || self.are_ages_suspended,
            activity: style.activity,
            grid_lines: self.view.grid_lines,
            lens: self.view.shows_lens,
            minimap: self.view.shows_minimap,
            graph: self.shows_graph,
            text_size: self.text_size,
            paste_mode: self.paste_mode,
            density: self.density,
            // A sheet would cover the next visit's world, and a census or a search is not kept.
            panel: self
                .panel
                .filter(|&tab| !matches!(tab, Tab::Census | Tab::Finds) && !self.view.is_narrow),
            // JSON has no place for a path that is not Unicode.
            folder: self.folder.clone().filter(|folder| folder.to_str().is_some()),
            recent_files: self.recent_files.clone(),
            kernels: if self.platform.is_web() {
                Cache::default().kernels()
            } else {
                BTreeMap::new()
            },
        };
        serde_json::to_string_pretty(&preferences).unwrap_or_default()
    }

    /// Takes the settings of the last start. This must come before the first frame.
    pub fn recall_preferences(&mut self) {
        if let Some(stored) = Preferences::stored(&self.drawings) {
            let style = &mut self.settings.style;
            let palette = PALETTES.into_iter().find(|palette| palette.name == stored.palette);
            style.palette = palette.unwrap_or(style.palette);
            style.ages = stored.ages;
            style.activity = stored.activity;
            self.view.grid_lines = stored.grid_lines;
            self.view.shows_lens = stored.lens;
            self.view.shows_minimap = stored.minimap;
            self.shows_graph = stored.graph;
            self.text_size = stored.text_size.min(TEXT_SCALES.len() - 1);
            self.paste_mode = stored.paste_mode.min(PASTE_MODES.len() - 1);
            self.density = stored.density.clamp(0.0, 1.0);
            self.panel = stored.panel;
            self.folder = stored.folder;
            self.recent_files = stored.recent_files;
            Cache::default().recall_kernels(stored.kernels);
            self.has_been_here = true;
        }
        self.remembered = self.preferences();
    }

    /// Stores the settings if they have changed.
    pub fn remember_preferences(&mut self) {
        self.note_recent_file();
        let present = self.preferences();
        if present != self.remembered
            && let Some(drawings) = &self.drawings
        {
            drawings.0.write_settings(&present);
        }
        self.remembered = present;
    }

    /// Puts the world's file first among the recent ones, which other windows may have added to.
    fn note_recent_file(&mut self) {
        if self.platform.is_web() || self.status.file == self.noted_file {
            return;
        }
        self.noted_file.clone_from(&self.status.file);
        let path = self.noted_file.as_ref().and_then(|file| std::path::absolute(file).ok());
        let Some(path) = path.filter(|path| path.to_str().is_some()) else { return };
        if let Some(stored) = Preferences::stored(&self.drawings) {
            self.recent_files = stored.recent_files;
        }
        self.recent_files.retain(|other| *other != path);
        self.recent_files.insert(0, path);
        self.recent_files.truncate(MOST_RECENT_FILES);
    }
}
