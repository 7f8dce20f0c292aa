//! Every check that CI runs, and the quick way to run a few of them.

use std::{env, fs, process::Command, thread, time::Instant};

use anyhow::{Context, Result, anyhow, ensure};

use crate::{
    toolchain::{WASM, cargo_for},
    tools::{command, install, run, target_folder},
    web::{self, Profile},
};

/// The crates whose tests Cargo runs.
pub const TESTED: &str = "--locked --workspace --exclude xtask --exclude teralife-python";
/// The root crate, with the features of its dependencies that the tests have.
const ROOT: &str = "--locked -p teralife -p teralife-features";

pub fn all() -> Result<()> {
    let began = Instant::now();
    install()?;
    run(&mut command("cargo fmt --all --check"))?;
    run(&mut command("rustfmt --edition 2024 --check fuzz/parse.rs"))?;
    run(&mut command("shellcheck .ci/run"))?;
    beside("check-web", || {
        lint()?;
        run_first_readme_command()?;
        run(&mut command(&format!("cargo test {TESTED} --features mpi --no-run")))
    })?;
    beside("check-python", || run(&mut command(&format!("cargo test {TESTED} --features mpi"))))?;
    browser_tests("debug")?;
    println!("\nAll checks passed in {} s.", began.elapsed().as_secs());
    Ok(())
}

/// Builds one set of tests and runs those whose names contain any of the `filters`. The set is that
/// of the command if the first word is `command`, and otherwise those inside the crates.
pub fn quick(filters: &[&str]) -> Result<()> {
    let (tests, filters) = match filters {
        ["command", rest @ ..] => ("--test command", rest),
        _ => ("--lib", filters),
    };
    run(command(&format!("cargo test {TESTED} {tests} --")).args(filters))
}

/// Runs another `task` of xtask while it does the `work`, since each has stretches that use one core.
fn beside(task: &'static str, work: impl FnOnce() -> Result<()>) -> Result<()> {
    let mut xtask = Command::new(env::current_exe()?);
    let other = thread::spawn(move || xtask.arg(task).output());
    let result = work();
    let other = other.join().map_err(|_| anyhow!("`cargo xtask {task}` has panicked"))??;
    eprint!("{}", String::from_utf8_lossy(&other.stderr));
    print!("{}", String::from_utf8_lossy(&other.stdout));
    result?;
    ensure!(other.status.success(), "`cargo xtask {task}` failed");
    Ok(())
}

/// Lints all native code, and the root crate with each set of features that users build.
fn lint() -> Result<()> {
    let everything = "--locked --workspace --exclude xtask --features mpi";
    let selections = [
        format!("{everything} --all-targets"),
        format!("{ROOT} --lib"),
        format!("{ROOT} --lib --no-default-features --features teralife/cli"),
        format!("{ROOT} --lib --no-default-features"),
        "--locked -p xtask".to_owned(),
    ];
    for selection in selections {
        run(&mut command(&format!("cargo clippy {selection} -- -D warnings")))?;
    }
    let doc = format!("cargo doc {everything} --no-deps --document-private-items");
    run(command(&doc).env("RUSTDOCFLAGS", "-D warnings"))
}

/// Builds and runs what the README gives first. It takes the tests' profile instead of `--release`,
/// which would compile every dependency again.
fn run_first_readme_command() -> Result<()> {
    let readme = fs::read_to_string("README.md")?;
    let line = readme.lines().find_map(|line| line.strip_prefix("cargo run --release "));
    let parts = line.and_then(|line| line.split_once(" -- "));
    let (flags, arguments) = parts.context("the README has no `cargo run --release … -- …`")?;
    run(&mut command(&format!("cargo build {ROOT} {flags}")))?;
    run(Command::new(target_folder().join("debug/teralife")).args(arguments.split(' ')))
}

/// Lints the page, builds it for the browser's tests, and checks its types.
pub fn page() -> Result<()> {
    run(command("npm run lint").current_dir("web"))?;
    // Linting and building under one profile share the compiled macros.
    let quick = Profile::Quick.name();
    for features in ["", " --features web"] {
        let arguments =
            format!("--lib --profile {quick} --no-default-features{features} -- -D warnings");
        run(&mut cargo_for(WASM, "clippy", &arguments)?)?;
    }
    web::build(Profile::Quick)?;
    run(command("npm run types").current_dir("web"))
}

/// Tests the site in `dist/`, against the command as it was built in the folder `profile`.
pub fn browser_tests(profile: &str) -> Result<()> {
    let teralife = target_folder().join(profile).join("teralife");
    run(command("npm test").current_dir("web").env("TERALIFE", teralife))
}
