//! A folder of patterns as a tree. It starts at Golly's collection, where that is installed.

use std::{
    collections::{HashMap, VecDeque},
    fs, io,
    path::{Path, PathBuf},
    rc::Rc,
};

use egui::Ui;

use super::{row, search::Search};
use crate::{
    Format,
    app::{
        commands::Command,
        controls::Controls,
        status::Request,
        ui::{
            saving::expand_home,
            style::{ERROR, button_row, footnote},
        },
    },
    format::Source,
};

/// The endings that are listed besides those which we write.
const OTHER_ENDINGS: [&str; 6] = ["mcl", "l", "txt", "csv", "zip", "rule"];
/// A folder shows so many entries, and a search looks into so many folders.
const MOST_ENTRIES: usize = 5000;
const MOST_SEARCHED: usize = 200;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// The order of these fields puts the folders first, and then goes by the alphabet.
    is_file: bool,
    sorting_name: String,
    name: String,
    path: PathBuf,
}

fn is_pattern(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    Format::of_path(path).is_ok_and(|(format, _)| format != Format::Png)
        || OTHER_ENDINGS.iter().any(|other| ending.eq_ignore_ascii_case(other))
}

fn list(folder: &Path) -> io::Result<Vec<Entry>> {
    let entry = |entry: fs::DirEntry| {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let is_file = is_pattern(&path) && path.is_file();
        let is_shown = !name.starts_with('.') && (is_file || path.is_dir());
        is_shown.then(|| Entry { is_file, sorting_name: name.to_lowercase(), name, path })
    };
    let mut entries: Vec<_> =
        fs::read_dir(folder)?.flatten().filter_map(entry).take(MOST_ENTRIES).collect();
    entries.sort();
    Ok(entries)
}

/// Golly's collection, if it is where a package puts it, or where people unpack Golly.
fn gollys_patterns() -> Option<PathBuf> {
    crate::rules::golly_folders()
        .map(|golly| golly.join("Patterns"))
        .find(|patterns| patterns.is_dir())
}

/// A row that opens a file, and has a menu that places it instead.
pub(super) fn file_row(
    ui: &mut Ui,
    path: &Path,
    name: &str,
    search: &mut Search,
    controls: &Controls,
) {
    let choose = |command: fn(Source) -> Command| match Source::file(path) {
        Ok(source) => controls.submit_from_panel(command(source)),
        Err(error) => controls.defer(|controls| controls.notices.error(error)),
    };
    let is_open = controls.status.file.as_ref().is_some_and(|file| Path::new(file) == path);
    let row =
        row::plain(ui, name, is_open).on_hover_ui(|ui| _ = ui.label(path.display().to_string()));
    if row.clicked() || search.takes_this() {
        choose(Command::Open);
    }
    row.context_menu(|ui| {
        if ui.button("Place it in this world").clicked() {
            choose(Command::Paste);
        }
    });
}

pub(super) struct Browser {
    golly: std::cell::LazyCell<Option<PathBuf>>,
    /// Each folder is read once for as long as the tab is open.
    listings: HashMap<PathBuf, Rc<io::Result<Vec<Entry>>>>,
}

impl Default for Browser {
    fn default() -> Self {
        Self { golly: std::cell::LazyCell::new(gollys_patterns), listings: HashMap::new() }
    }
}

impl Browser {
    fn listing(&mut self, folder: &Path) -> Rc<io::Result<Vec<Entry>>> {
        self.listings.entry(folder.to_owned()).or_insert_with(|| Rc::new(list(folder))).clone()
    }

    fn tree(&mut self, ui: &mut Ui, folder: &Path, search: &mut Search, controls: &Controls) {
        let listing = self.listing(folder);
        let entries = match &*listing {
            Ok(entries) if entries.is_empty() => {
                return drop(ui.weak("There are no patterns here."));
            }
            Ok(entries) => entries,
            Err(error) => return drop(ui.colored_label(ERROR, format!("Cannot read it: {error}"))),
        };
        for Entry { is_file, name, path, .. } in entries {
            if *is_file {
                file_row(ui, path, name, search, controls);
            } else {
                let header = egui::CollapsingHeader::new(name).id_salt(path);
                header.show(ui, |ui| self.tree(ui, path, search, controls));
            }
        }
        if entries.len() == MOST_ENTRIES {
            footnote(ui, format!("Only {MOST_ENTRIES} of this folder's entries are listed."));
        }
    }

    /// Lists the files in and below `root` that match, the nearest first.
    fn matches(&mut self, ui: &mut Ui, root: &Path, search: &mut Search, controls: &Controls) {
        let mut folders = VecDeque::from([root.to_owned()]);
        let mut has_found = false;
        for _ in 0..MOST_SEARCHED {
            let Some(folder) = folders.pop_front() else { break };
            for Entry { is_file, name, path, .. } in self.listing(&folder).iter().flatten() {
                if !is_file {
                    folders.push_back(path.clone());
                } else if search.matches(&path.strip_prefix(root).unwrap_or(path).to_string_lossy())
                {
                    file_row(ui, path, name, search, controls);
                    has_found = true;
                }
            }
        }
        if !folders.is_empty() {
            footnote(ui, format!("Only the nearest {MOST_SEARCHED} folders were searched."));
        } else if !has_found {
            ui.weak("No file matches.");
        }
    }

    /// `typed` is the search box's text, which may be the path of another folder.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        typed: &mut String,
        search: &mut Search,
        controls: &Controls,
    ) {
        let go_to = |folder: PathBuf| controls.defer(|controls| controls.open_path(folder));
        let path = PathBuf::from(expand_home(typed));
        if path.is_absolute() && path.exists() {
            if ui.button("Go there").clicked() || search.takes_this() {
                typed.clear();
                // A folder is not yet the choice of a file, which would close the panel.
                search.takes_first = true;
                go_to(path);
            }
            return;
        }
        if path.is_absolute() {
            return drop(ui.weak("There is no such folder."));
        }
        let root = controls.folder.clone().or_else(|| self.golly.clone());
        let root = root.or_else(std::env::home_dir).unwrap_or_default();
        let is_gollys = Some(&root) == self.golly.as_ref();
        button_row(ui, |ui| {
            if ui.button("Choose a folder…").clicked() {
                controls.request(Request::PickFolder);
            }
            if let Some(parent) = root.parent().filter(|_| !is_gollys)
                && ui.button("Up").clicked()
            {
                go_to(parent.to_owned());
            }
            if self.golly.is_some() && !is_gollys && ui.button("Golly's").clicked() {
                controls.defer(|controls| controls.folder = None);
            }
        });
        footnote(
            ui,
            if is_gollys { "Golly's collection".to_owned() } else { root.display().to_string() },
        );
        ui.spacing_mut().item_spacing.y = 1.0;
        if search.words.is_empty() {
            self.tree(ui, &root, &mut Search { words: Vec::new(), takes_first: false }, controls);
        } else {
            self.matches(ui, &root, search, controls);
        }
    }
}
