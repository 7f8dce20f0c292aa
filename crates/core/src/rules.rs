//! Finds the rule that a text names, among the rule files on this machine if need be.

use std::{
    io::Read,
    path::{Path, PathBuf},
    str::FromStr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{
    Error, ErrorKind, Result, Rule, Size,
    error::bail,
    life::{Chance, is_name, rule_file},
};

/// The endings of rule files, each with the section that such a file is the bare body of.
const ENDINGS: [(&str, Option<&str>); 3] =
    [("rule", None), ("table", Some("@TABLE")), ("tree", Some("@TREE"))];

/// What this process has been given: folders of rule files, and single rules, the latest first.
struct Given {
    folders: Vec<PathBuf>,
    rules: Vec<Rule>,
}

fn given() -> MutexGuard<'static, Given> {
    static GIVEN: Mutex<Given> = Mutex::new(Given { folders: Vec::new(), rules: Vec::new() });
    GIVEN.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Rule {
    /// Adds a folder to those in which a rule's name is looked up, for the rest of the process.
    pub fn add_folder(folder: impl AsRef<Path>) -> Result<()> {
        let folder = folder.as_ref();
        folder.read_dir().map_err(|error| Error::file("read", folder, error))?;
        let folders = &mut given().folders;
        folders.retain(|other| other != folder);
        folders.push(folder.to_owned());
        Ok(())
    }

    /// Has its name mean this rule from now on, if it is a file's.
    #[doc(hidden)]
    pub fn remember(self) {
        if self.file().is_some() {
            let rules = &mut given().rules;
            rules.retain(|&other| other != self.without_chance());
            rules.insert(0, self.without_chance());
        }
    }
}

/// The text of a rule file, with `\n` for every kind of line end.
pub fn read_text(input: impl Read) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    decoded.take(rule_file::MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes)
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\u{A0}', " "))
}

fn ending_of(path: &Path) -> Option<(&str, Option<&str>)> {
    let own = path.extension()?;
    ENDINGS.into_iter().find(|ending| own.eq_ignore_ascii_case(ending.0))
}

/// The text of the file at `path`, as that of a `.rule` file.
fn read_file(path: &Path) -> std::io::Result<String> {
    let text = read_text(std::fs::File::open(path)?)?;
    let name = path.file_stem().unwrap_or_default().display();
    Ok(match ending_of(path).and_then(|ending| ending.1) {
        Some(section) => format!("{} {name}\n{section}\n{text}", rule_file::MARK),
        None => text,
    })
}

/// The rule of the file at `path`, which has this `text`. `Foo-bar` has the colours of `Foo-shared` unless
/// it has its own.
fn rule_of_file(path: &Path, mut text: String) -> Result<Rule> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    if let Some((family, _)) = stem.rsplit_once('-').filter(|_| !text.contains("\n@COLORS"))
        && let Ok(shared) = read_file(&path.with_file_name(format!("{family}-shared.rule")))
        && let Some((_, colours)) = shared.split_once("\n@COLORS")
    {
        text += &format!("\n@COLORS{}", colours.split("\n@").next().unwrap_or(colours));
    }
    rule_of_text(&text).map_err(|error| error.in_file(Some(&path.display().to_string())))
}

/// The rule of a whole rule file.
pub fn rule_of_text(text: &str) -> Result<Rule> {
    if rule_file::name_in(text).is_none() {
        bail!(Rule, "a rule file starts with {} and the rule's name", rule_file::MARK);
    }
    Rule::from_definition(text)
}

/// The folders in which Golly is installed, in the usual places.
pub fn golly_folders() -> impl Iterator<Item = PathBuf> {
    let usual = ["/usr/share", "/usr/local/share", "/Applications"].map(PathBuf::from);
    let others = [std::env::var_os("ProgramFiles").map(PathBuf::from), std::env::home_dir()];
    let parents = usual.into_iter().chain(others.into_iter().flatten());
    let folders = parents.flat_map(std::fs::read_dir).flatten().flatten();
    let golly =
        folders.filter(|it| it.file_name().to_string_lossy().to_lowercase().starts_with("golly"));
    golly.map(|golly| golly.path())
}

/// The user's own folders of rules: teralife's, and then Golly's.
fn users_folders() -> Vec<PathBuf> {
    #[cfg(target_arch = "wasm32")]
    return Vec::new();
    #[cfg(not(target_arch = "wasm32"))]
    {
        let gollys = match cfg!(any(windows, target_os = "macos")) {
            true => dirs::data_dir().map(|data| data.join("Golly/Rules")),
            false => dirs::home_dir().map(|home| home.join(".golly/Rules")),
        };
        dirs::data_dir().map(|data| data.join("teralife/rules")).into_iter().chain(gollys).collect()
    }
}

/// The rule of this `name`, if one of these `folders` has it.
fn look_in(folders: &[PathBuf], name: &str) -> Option<Result<Rule>> {
    let stem = name.replace(['/', '\\'], "_");
    let in_folder =
        |folder: &PathBuf| ENDINGS.map(|ending| folder.join(format!("{stem}.{}", ending.0)));
    folders.iter().flat_map(in_folder).filter(|path| path.is_file()).find_map(
        |path| match read_file(&path) {
            Ok(text)
                if rule_file::name_in(&text).is_some() && !rule_file::has_transitions(&text) =>
            {
                None
            }
            Ok(text) => Some(rule_of_file(&path, text)),
            Err(error) => Some(Err(Error::file("read", &path, error))),
        },
    )
}

/// The places that a pattern brings with it, where its rule is looked for first.
#[derive(Clone, Debug, Default)]
pub struct Nearby {
    /// The texts of the rule files in its zip archive.
    pub bundled: Arc<[String]>,
    /// The folder that it is in.
    pub folder: Option<PathBuf>,
}

impl Nearby {
    /// The rule of a `text` that names no surface. A user's own file comes before a built-in rule of the
    /// same name, and Golly's come last.
    pub fn find(&self, text: &str) -> Result<Rule> {
        let built_in = Rule::from_definition(text);
        if text.is_empty() || built_in.as_ref().is_ok_and(|it| it.has_marks() || !is_name(text)) {
            return built_in;
        }
        let is_named = |file: &&String| rule_file::name_in(file) == Some(text);
        if let Some(file) =
            self.bundled.iter().filter(is_named).find(|it| rule_file::has_transitions(it))
        {
            return rule_of_text(file)
                .map_err(|error| error.in_file(Some(&format!("{text}.rule"))));
        }
        let mut looked_in = Vec::new();
        let mut search = |folders: Vec<PathBuf>| {
            let found = look_in(&folders, text);
            looked_in.extend(folders);
            found
        };
        let given_folders = given().folders.clone();
        let remembered = || given().rules.iter().copied().find(|rule| rule.to_string() == text);
        // Golly's own patterns find its rules wherever it has been unpacked.
        let ancestors = self.folder.iter().flat_map(|folder| folder.ancestors());
        let unpacked =
            ancestors.filter(|it| it.ends_with("Patterns")).map(|it| it.with_file_name("Rules"));
        let gollys = || unpacked.chain(golly_folders().map(|golly| golly.join("Rules"))).collect();
        let found = search(self.folder.iter().cloned().chain(given_folders).collect())
            .or_else(|| remembered().map(Ok))
            .or_else(|| search(users_folders()))
            .or_else(|| built_in.clone().ok().map(Ok))
            .or_else(|| search(gollys()));
        match found {
            Some(found) => found,
            None if is_name(text) && !text.ends_with("Investigator") => {
                Err(missing(text, looked_in))
            }
            None => built_in,
        }
    }

    /// The same for a text that may end in a colon and a surface.
    pub fn parse(&self, text: &str) -> Result<RuleText> {
        let (rule, size) = split_surface(text)?;
        Ok(RuleText { rule: self.find(rule)?, size })
    }
}

fn missing(name: &str, mut folders: Vec<PathBuf>) -> Error {
    folders.dedup();
    let folders: Vec<_> = folders.iter().map(|folder| folder.display().to_string()).collect();
    let why = if cfg!(target_arch = "wasm32") {
        format!("there is no rule called {name:.60}: open, drop or paste {name:.60}.rule first")
    } else {
        format!(
            "there is no rule called {name:.60}, and no {name:.60}.rule in {}: put that file in one of those folders, or give its path as the rule",
            folders.join(" or ")
        )
    };
    Error::new(ErrorKind::Rule, why)
}

/// A rule string without its surface, and the surface.
pub fn split_surface(text: &str) -> Result<(&str, Option<Size>)> {
    let (rule, surface) = text.split_once(':').unwrap_or((text, ""));
    let size =
        Some(surface.trim()).filter(|it| !it.is_empty()).map(Size::from_golly).transpose()?;
    Ok((rule.trim(), size.filter(|size| !size.is_plane())))
}

/// All that a rule string can say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleText {
    pub rule: Rule,
    pub size: Option<Size>,
}

/// A user may also give the path of a rule file, or its whole text.
impl FromStr for RuleText {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Some((chance, rest)) = Chance::split_off(text).transpose()? {
            let Self { rule, size } = rest.trim_start().parse()?;
            return Ok(Self { rule: rule.with_chance(chance)?, size });
        }
        let path = Path::new(text);
        let rule = if rule_file::name_in(text).is_some() {
            rule_of_text(&read_text(text.as_bytes())?)?
        } else if ending_of(path).is_some() {
            rule_of_file(path, read_file(path).map_err(|error| Error::file("read", path, error))?)?
        } else {
            return Nearby::default().parse(text);
        };
        Ok(Self { rule, size: None })
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.parse()? {
            RuleText { rule, size: None } => Ok(rule),
            RuleText { size: Some(size), .. } => {
                bail!(
                    Rule,
                    "rule {text:?} includes a {}: give the size {size} separately",
                    size.surface().noun()
                )
            }
        }
    }
}
