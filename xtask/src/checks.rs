//! Every check that CI runs, and the quick way to run a few of them.

use std::{fs, process::Command, thread, time::Instant};

use anyhow::{Context, Result, anyhow, ensure};

use crate::{
    tools::{command, install, linting, run, target_folder},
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
    run(&mut command("shellcheck .ci/run .ci/clippy .ci/rustdoc"))?;
    let test = format!("cargo test {TESTED} --features mpi");
    beside("check-web", || {
        run(linting(&mut command(&format!("{test} --no-run"))))?;
        run(linting(&mut command(&format!("cargo build {ROOT} --lib"))))?;
        run(linting(&mut command("cargo build --locked -p xtask")))?;
        run_first_readme_command()?;
        // That has left its own `teralife` where the tests' should be.
        run(linting(&mut command(&format!("{test} --no-run"))))
    })?;
    beside("check-python", || run(linting(&mut command(&test))))?;
    run(&mut browser_tests("debug"))?;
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
    let mut xtask = Command::new(target_folder().join("debug/xtask"));
    let other = thread::spawn(move || xtask.arg(task).output());
    let result = work();
    let other = other.join().map_err(|_| anyhow!("`cargo xtask {task}` has panicked"))??;
    eprint!("{}", String::from_utf8_lossy(&other.stderr));
    print!("{}", String::from_utf8_lossy(&other.stdout));
    result?;
    ensure!(other.status.success(), "`cargo xtask {task}` failed");
    Ok(())
}

/// Builds and runs what the README gives first. It takes the tests' profile instead of `--release`,
/// which would compile every dependency again.
fn run_first_readme_command() -> Result<()> {
    let readme = fs::read_to_string("README.md")?;
    let line = readme.lines().find_map(|line| line.strip_prefix("cargo run --release "));
    let parts = line.and_then(|line| line.split_once(" -- "));
    let (flags, arguments) = parts.context("the README has no `cargo run --release … -- …`")?;
    run(linting(&mut command(&format!("cargo build {ROOT} {flags}"))))?;
    run(Command::new(target_folder().join("debug/teralife")).args(arguments.split(' ')))
}

/// Lints the page, builds it for the browser's tests, and checks its types.
pub fn page() -> Result<()> {
    run(command("npm run lint").current_dir("web"))?;
    web::build(Profile::Quick)?;
    run(command("npm run types").current_dir("web"))
}

/// The command that tests the site in `dist/`, against the command as it was built in the folder `profile`.
pub fn browser_tests(profile: &str) -> Command {
    let mut test = command("npm test");
    test.current_dir("web").env("TERALIFE", target_folder().join(profile).join("teralife"));
    test
}
