//! Finds or installs Rust for another target, and programs that Debian lacks.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use crate::tools::{command, output, run, target_folder};

pub const WASM: &str = "wasm32-unknown-unknown";

/// The version of Rust that is taken from conda-forge.
const RUST: &str = "1.96.0";

/// The folder of programs from conda-forge's `packages`, which are kept under `name` in the user's
/// cache.
pub fn from_conda(name: &str, packages: &str) -> Result<PathBuf> {
    let folder = cache_folder(name);
    if !is_installed(&folder) {
        run(command(&format!("micromamba create -y -q -c conda-forge {packages} -p")).arg(&folder))
            .with_context(|| format!("{name} is missing, and micromamba cannot install it"))?;
    }
    Ok(folder.join("bin"))
}

/// Where what is installed under `name` is kept.
pub fn cache_folder(name: &str) -> PathBuf {
    let usual = env::home_dir().map(|home| home.join(".cache"));
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or(usual);
    cache.unwrap_or_else(target_folder).join("teralife").join(name)
}

/// micromamba writes an environment's history when it has installed all of it.
fn is_installed(folder: &Path) -> bool {
    folder.join("conda-meta/history").metadata().is_ok_and(|history| history.len() > 0)
}

fn has_target(target: &str) -> bool {
    output(&mut command(&format!("rustc --print target-libdir --target {target}")))
        .is_ok_and(|folder| Path::new(&folder).exists())
}

/// Where builds for other targets go, since they may come from another version of Rust.
pub fn cross_folder() -> PathBuf {
    target_folder().join("cross")
}

/// `cargo VERB --target TARGET ARGUMENTS`: with the installed Rust if it has or can get the target,
/// and otherwise with conda-forge's.
pub fn cargo_for(target: &str, verb: &str, arguments: &str) -> Result<Command> {
    let mut cargo = command(&format!("cargo {verb} --locked --target {target} {arguments}"));
    cargo.env("CARGO_TARGET_DIR", cross_folder());
    let name = format!("rust-{RUST}-{target}");
    let add_target = || run(&mut command(&format!("rustup target add {target}"))).is_ok();
    if has_target(target)
        || !is_installed(&cache_folder(&name)) && add_target() && has_target(target)
    {
        return Ok(cargo);
    }
    let programs = from_conda(&name, &format!("rust={RUST} rust-std-{target}={RUST}"))?;
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([programs.clone()].into_iter().chain(env::split_paths(&path)))?;
    let mut other = Command::new(programs.join("cargo"));
    other
        .args(cargo.get_args())
        .env("PATH", path)
        .env("CARGO_TARGET_DIR", cross_folder())
        .env("CARGO", programs.join("cargo"))
        .env("RUSTC", programs.join("rustc"))
        .env_remove("RUSTUP_TOOLCHAIN");
    Ok(other)
}
