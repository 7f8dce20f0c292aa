//! Tests of the `teralife` command as users run it. They are one binary, so that linking is quick.

mod any_bytes;
mod basics;
mod carrying_on;
#[cfg(all(feature = "mpi", unix))]
mod cluster;
#[cfg(target_os = "linux")]
mod films;
mod golly;
mod laboratory;
mod long_runs;
mod mixups;
mod ownership;
#[cfg(target_os = "linux")]
mod pictures;
mod plane;
mod process;
mod resaved;
mod rule_files;
mod search;
#[cfg(unix)]
mod streams;
#[cfg(target_os = "linux")]
mod window;

use std::{
    path::PathBuf,
    process::{Command, Output},
    time::{Duration, Instant},
};

use serde_json::Value;

/// An empty folder to run commands in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_teralife"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env("TERALIFE_CACHE", self.path("cache"));
        command
    }

    /// Runs a shell script in which `teralife` is the command under test.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Output {
        let script = format!("teralife() {{ \"$TERALIFE\" \"$@\"; }}; {script}");
        Command::new("sh")
            .args(["-c", &script])
            .current_dir(self.0.path())
            .env("TERALIFE", env!("CARGO_BIN_EXE_teralife"))
            .env("TERALIFE_CACHE", self.path("cache"))
            .output()
            .unwrap()
    }

    fn stdout(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", stderr(&output));
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.stdout(&format!("{arguments} --json"))).unwrap()
    }

    /// `teralife run`, on the CPU unless the arguments say otherwise.
    fn run(&self, arguments: &str) -> Value {
        let engine = if arguments.contains("--engine") { "" } else { "--engine cpu" };
        self.json(&format!("run {arguments} {engine}"))
    }
}

/// Fails unless the running test is in `module`. A system that lacks a tool skips that tool's tests
/// by the name of their module.
#[track_caller]
fn assert_in_module(module: &str) {
    let thread = std::thread::current();
    let test = thread.name().unwrap_or_default();
    assert!(test.contains(&format!("{module}::")), "{test} must move to the module {module}");
}

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[track_caller]
fn wait_for<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(began.elapsed() < Duration::from_secs(120), "gave up waiting");
        std::thread::sleep(Duration::from_millis(20));
    }
}
