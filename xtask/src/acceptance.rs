//! The checks that are too slow for CI. `cargo xtask acceptance NAME…` runs only those named.

use std::{fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};

use crate::{
    checks, cluster, laboratory, plane, python,
    toolchain::{cargo_for, from_conda},
    tools::{self, command, output, target_folder},
    web::{self, Profile},
};

type Check = fn() -> Result<()>;

const CHECKS: [(&str, Check); 12] = [
    ("systems", systems),
    ("unoptimised", unoptimised),
    ("large", large),
    ("long", long),
    ("soups", laboratory::benchmark),
    ("lifelib", laboratory::lifelib),
    ("plane", plane::check),
    ("quicklife", plane::benchmark),
    ("python", python::acceptance),
    ("cluster", cluster::check),
    ("installs", installs),
    ("browser", browser),
];

pub fn run(only: &[&str]) -> Result<()> {
    let names = CHECKS.map(|check| check.0);
    ensure!(only.iter().all(|name| names.contains(name)), "the checks are {}", names.join(", "));
    tools::install()?;
    CHECKS
        .iter()
        .filter(|check| only.is_empty() || only.contains(&check.0))
        .try_for_each(|check| check.1())?;
    println!("\nAll acceptance checks passed.");
    Ok(())
}

/// Runs the release build. Returns what it prints, and its peak memory in bytes.
pub fn measured(arguments: &str) -> Result<(String, f64)> {
    let report = target_folder().join("peak-memory");
    let mut time = command("/usr/bin/time -f %M -o");
    time.arg(&report).arg(target_folder().join("release/teralife")).args(arguments.split(' '));
    let printed = output(&mut time).with_context(|| format!("`teralife {arguments}` failed"))?;
    let peak = fs::read_to_string(report)?.trim().parse::<f64>()? * 1024.0;
    println!("\n$ teralife {arguments}\n{printed}\npeak memory: {:.0} MB", peak / 1e6);
    Ok((printed, peak))
}

/// All code, tests too, type-checks for Windows and macOS, and the workflows that run there are sound.
fn systems() -> Result<()> {
    for target in ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"] {
        tools::run(&mut cargo_for(
            target,
            "clippy",
            "--workspace --exclude xtask --exclude teralife-python --all-targets -- -D warnings",
        )?)?;
    }
    let actionlint = match output(&mut command("actionlint -version")) {
        Some(_) => "actionlint".into(),
        None => from_conda("actionlint", "actionlint")?.join("actionlint"),
    };
    tools::run(&mut Command::new(actionlint))
}

/// The CPU kernels fit half of a thread's usual stack with no optimisation, which is how a program
/// that depends on the library is built by default.
fn unoptimised() -> Result<()> {
    let test = |arguments: &str| {
        let unoptimised = "--config profile.dev.package.teralife-engine.opt-level=0";
        command(&format!("cargo test --locked --lib {unoptimised} {arguments}"))
    };
    // The compiler heeds the variable too, and needs more.
    tools::run(&mut test("--no-run"))?;
    tools::run(test("every_kernel_counts_every_kind").env("RUST_MIN_STACK", (1 << 20).to_string()))
}

/// The largest tori, and the memory that they take.
fn large() -> Result<()> {
    tools::run(&mut command("cargo build --locked --release"))?;
    let (printed, peak) = measured("verify --size 100000 --soup 0.5 --seed 1")?;
    ensure!(printed.contains("past cell 2^32") && peak < 1e10 * 2.5 / 8.0 + 500e6);
    for engine in ["gpu", "cpu"] {
        ensure!(
            measured(&format!("run --size 65536 --soup 1 --generations 0 --engine {engine}"))?
                .0
                .contains("4294967296")
        );
    }
    let (_, peak) = measured("run --size 65536 --soup 0.5 --seed 1 --generations 64 --engine cpu")?;
    ensure!(peak < 65_536f64.powi(2) * 1.2 / 8.0 + 100e6);
    measured("verify").map(drop)
}

/// The tests whose names start with `acceptance_`.
fn long() -> Result<()> {
    // Some of them are benchmarks, so the root crate is optimised too.
    let build = format!(
        "cargo test {} --features mpi --config profile.dev.package.teralife.opt-level=2",
        checks::TESTED
    );
    tools::run(&mut command(&format!(
        "{build} acceptance_ -- --ignored --nocapture --test-threads 1"
    )))
}

/// Installs from git and from a copy of the source each give a binary that works elsewhere.
fn installs() -> Result<()> {
    let scratch = std::env::temp_dir().join(format!("teralife-installs-{}", std::process::id()));
    fs::create_dir_all(&scratch)?;
    // This builds each crate from its archive, which shows that no file is left out.
    tools::run(&mut command(
        "cargo package --locked --allow-dirty -p teralife-core -p teralife-engine -p teralife-lab -p teralife",
    ))?;
    let copy = scratch.join("source");
    tools::run(command("git clone --quiet .").arg(&copy))?;
    let url = format!("file://{}", std::env::current_dir()?.display());
    let sources: [&[&Path]; 2] =
        [&["--git".as_ref(), url.as_ref(), "teralife".as_ref()], &["--path".as_ref(), &copy]];
    for source in sources {
        // The dependencies are reused, but teralife itself must be built from this source.
        tools::run(&mut command("cargo clean --release --workspace"))?;
        tools::run(
            command("cargo install --locked --force --root")
                .arg(&scratch)
                .args(source)
                .arg("--target-dir")
                .arg(target_folder()),
        )?;
        let mut installed = Command::new(scratch.join("bin/teralife"));
        let printed = output(
            installed
                .args(
                    "run r-pentomino --size 512 --generations 1103 --engine gpu --json".split(' '),
                )
                .current_dir(&scratch),
        );
        ensure!(
            printed.is_some_and(|printed| printed.contains("\"population\":116")),
            "the installed binary does not work"
        );
    }
    installed_results(&scratch.join("bin/teralife"))?;
    Ok(fs::remove_dir_all(scratch)?)
}

/// Golly's period-52 gun has Golly's population with no flag, and all engines agree on a large soup.
fn installed_results(binary: &Path) -> Result<()> {
    let run = |arguments: &str| {
        output(Command::new(binary).args(arguments.split(' ')))
            .with_context(|| format!("`teralife {arguments}` failed"))
    };
    let gun = "/usr/share/golly/Patterns/Life/Guns/period-52-glider-gun.rle";
    let printed = run(&format!("run {gun} --generations 20000 --json"))?;
    ensure!(printed.contains("\"population\":2857,"), "the gun gives {printed}");

    let checksum = |engine: &str| {
        let soup = "run --size 16384 --soup 0.5 --seed 1 --generations 100 --json";
        let printed = run(&format!("{soup} {engine}"))?;
        let field = printed.split(',').find(|field| field.contains("\"checksum\""));
        let field = field.context("no checksum was printed")?.to_owned();
        println!("{engine}: {field}");
        anyhow::Ok(field)
    };
    let expected = checksum("--engine cpu")?;
    for kernel in run("kernel")?.lines().filter_map(|line| line.split(' ').next()) {
        ensure!(checksum(&format!("--kernel {kernel}"))? == expected, "{kernel} differs");
    }
    Ok(())
}

/// The site as it is published passes the browser's tests, and is measured.
fn browser() -> Result<()> {
    tools::run(&mut command("cargo build --locked --release"))?;
    web::build(Profile::Release)?;
    checks::browser_tests("release")?;
    let teralife = target_folder().join("release/teralife");
    for script in ["bench.js", "bench-workers.js"] {
        tools::run(command(&format!("node web/tests/{script}")).env("TERALIFE", &teralife))?;
    }
    Ok(())
}
