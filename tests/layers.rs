//! Imports point one way. Cargo enforces that between the crates, and these tests within them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The modules of a folder from the lowest up. Each may import only those before it.
const LAYERS: [(&str, &str, &str); 4] = [
    (
        "src",
        "",
        "clock engine search soups universe boards world verify bench view app platform cluster cli",
    ),
    (
        "src",
        "engine",
        "pace in_flight gpu plan race options build embedded build_ensemble driver sharded",
    ),
    (
        "crates/core/src",
        "",
        "error units vectors process threads progress memory font life rules tree glow palette identity format",
    ),
    (
        "crates/engine/src",
        "",
        "profile settings tally density bitwise engine circuit range cpu blocks activity stepwise sliced seams reference ensemble",
    ),
];

/// A module or an item, as its path from the crate's root.
type Name = Vec<String>;

/// The paths that each module of a crate names outside its tests.
struct Crate(BTreeMap<Name, Module>);

#[derive(Default)]
struct Module {
    paths: Vec<Name>,
    /// Those of the paths that stand in a `use`, through which other modules may reach an item.
    uses: Vec<Name>,
}

/// Adds each path that starts at the first of these `tokens`, such as the two of `a::{b, c::d}`.
fn add_paths(prefix: &[String], tokens: &[TokenTree], paths: &mut Vec<Name>) {
    let is_colon = |token: &TokenTree| matches!(token, TokenTree::Punct(p) if p.as_char() == ':');
    match tokens {
        [TokenTree::Ident(name), rest @ ..] => {
            let path = [prefix, &[name.to_string()]].concat();
            match rest {
                [a, b, rest @ ..] if is_colon(a) && is_colon(b) => add_paths(&path, rest, paths),
                _ => paths.push(path),
            }
        }
        [TokenTree::Group(group), ..] if group.delimiter() == Delimiter::Brace => {
            let tokens: Vec<_> = group.stream().into_iter().collect();
            let parts = tokens.split(|token| token.to_string() == ",");
            parts.filter(|part| !part.is_empty()).for_each(|part| add_paths(prefix, part, paths));
        }
        _ => paths.push(prefix.to_vec()),
    }
}

fn scan(stream: TokenStream, module: &mut Module) {
    let tokens: Vec<_> = stream.into_iter().collect();
    let text = |index: usize| tokens.get(index).map(TokenTree::to_string).unwrap_or_default();
    let mut is_in_use = false;
    for (index, token) in tokens.iter().enumerate() {
        match token {
            // A module inside a file counts as that file, so its first `super` leads nowhere.
            TokenTree::Group(group) if index > 1 && text(index - 2) == "mod" => {
                let mut inner = Module::default();
                scan(group.stream(), &mut inner);
                for path in inner.paths {
                    module
                        .paths
                        .push(path.strip_prefix(&["super".to_owned()]).unwrap_or(&path).to_vec());
                }
            }
            TokenTree::Group(group) if !is_in_use => scan(group.stream(), module),
            TokenTree::Ident(name) if name == "use" => {
                is_in_use = true;
                add_paths(&[], &tokens[index + 1..], &mut module.uses);
                add_paths(&[], &tokens[index + 1..], &mut module.paths);
            }
            TokenTree::Punct(end) if end.as_char() == ';' => is_in_use = false,
            TokenTree::Ident(_)
                if !is_in_use && text(index + 1) == ":" && text(index + 2) == ":" =>
            {
                let continues_a_path = index > 1 && text(index - 1) + &text(index - 2) == "::";
                let is_visibility = index == 1 && text(0) == "in";
                if !continues_a_path && !is_visibility {
                    add_paths(&[], &tokens[index..], &mut module.paths);
                }
            }
            _ => {}
        }
    }
}

impl Crate {
    fn read(folder: &str) -> Self {
        let mut found = Self(BTreeMap::new());
        found.add(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), &[]);
        found
    }

    fn add(&mut self, folder: &Path, parent: &[String]) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let stem = path.file_stem().unwrap().to_str().unwrap();
            let mut name = parent.to_vec();
            if !["mod", "lib"].contains(&stem) {
                name.push(stem.to_owned());
            }
            if stem.ends_with("tests") || stem == "main" {
                continue;
            } else if path.is_dir() {
                self.add(&path, &name);
                continue;
            }
            let text = fs::read_to_string(&path).unwrap().replace('\r', "");
            let code = text.split("\nmod tests {").next().unwrap();
            scan(code.parse().unwrap(), self.0.entry(name).or_default());
        }
    }

    /// The module that `path`, written in the module `from`, leads to; `None` if it leaves the crate.
    /// If it `follows_uses`, that is the module that defines the item.
    fn resolve(&self, from: &[String], path: &[String], follows_uses: bool) -> Option<Name> {
        let mut module = from.to_vec();
        for (index, segment) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(segment)].concat();
            match segment.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => module = child,
                _ if index == 0 => return None,
                _ if !follows_uses => break,
                _ => {
                    let uses = &self.0[&module].uses;
                    let Some(used) = uses.iter().find(|used| used.last() == Some(segment)) else {
                        break;
                    };
                    return self.resolve(&module, &[used, &path[index + 1..]].concat(), true);
                }
            }
        }
        Some(module)
    }

    fn imports(&self, from: &Name, follows_uses: bool) -> BTreeSet<Name> {
        let paths = self.0[from].paths.iter();
        paths
            .filter_map(|path| self.resolve(from, path, follows_uses))
            .filter(|to| to != from)
            .collect()
    }

    /// The imports between the modules in `parent` that do not point down the `order`.
    fn upward_imports(&self, parent: &str, order: &str) -> Vec<String> {
        let parent: Name = parent.split_terminator("::").map(str::to_owned).collect();
        let layer = |module: &Name| {
            let name = module.strip_prefix(&parent[..])?.first()?;
            let layer = order.split(' ').position(|known| known == name);
            Some(layer.unwrap_or_else(|| panic!("{} has no place in LAYERS", module.join("::"))))
        };
        let mut upward = Vec::new();
        for from in self.0.keys().filter(|from| layer(from).is_some()) {
            for to in self.imports(from, true).iter().filter(|to| layer(to) > layer(from)) {
                upward.push(format!("{} imports {}", from.join("::"), to.join("::")));
            }
        }
        upward
    }

    /// The modules under `top` that import each other in a circle, or import such modules.
    fn circles(&self, top: &str) -> Vec<String> {
        let inside =
            self.0.keys().filter(|module| module.first().is_some_and(|first| first == top));
        let mut left: BTreeMap<_, _> =
            inside.map(|module| (module, self.imports(module, false))).collect();
        assert!(left.len() > 5, "{top} was not found");
        while let Some(lowest) = left
            .keys()
            .find(|&&module| left[module].iter().all(|to| !left.contains_key(to)))
            .copied()
        {
            left.remove(lowest);
        }
        left.keys().map(|module| module.join("::")).collect()
    }
}

#[test]
fn imports_point_down_the_layers() {
    for (folder, parent, order) in LAYERS {
        assert_eq!(Crate::read(folder).upward_imports(parent, order), [""; 0], "in {folder}");
    }
}

#[test]
fn no_modules_of_the_app_or_the_command_import_each_other_in_a_circle() {
    let root = Crate::read("src");
    assert_eq!([root.circles("app"), root.circles("cli")].concat(), [""; 0]);
}

#[test]
fn the_checks_notice_a_wrong_import() {
    let mut root = Crate::read("src");
    let mut add = |module: &str, code: &str| {
        let name: Name = module.split("::").map(str::to_owned).collect();
        scan(code.parse().unwrap(), root.0.get_mut(&name).unwrap());
    };
    add("engine::pace", "fn f() { crate::Universe::new(); }");
    add("app::status", "use super::{session::state::Session, edit};");
    assert_eq!(root.upward_imports("", LAYERS[0].2), ["engine::pace imports universe"]);
    assert!(root.circles("app").contains(&"app::status".to_owned()));
}

#[test]
fn no_lint_is_allowed_for_a_whole_crate() {
    for root in ["src", "crates/core/src", "crates/engine/src", "crates/lab/src", "python/src"] {
        let text =
            fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(root).join("lib.rs"));
        assert!(!text.unwrap().contains("#!["), "{root}");
    }
}
