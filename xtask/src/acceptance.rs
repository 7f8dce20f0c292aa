//! The checks that are too slow for CI. `cargo xtask acceptance NAME…` runs only those named.

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};

use crate::{
    checks, cluster, hashlife, laboratory, plane, python, rules,
    toolchain::{WASM, cargo_for, from_conda},
    tools::{self, build_release, command, field, output, printed, target_folder},
    web::{self, Profile},
};

type Check = fn() -> Result<()>;

const CHECKS: [(&str, Check); 18] = [
    ("systems", systems),
    ("unoptimised", unoptimised),
    ("large", large),
    ("long", long),
    ("soups", laboratory::benchmark),
    ("search", crate::search::benchmark),
    ("lifelib", laboratory::lifelib),
    ("plane", plane::check),
    ("quicklife", plane::benchmark),
    ("hashlife", hashlife::check),
    ("rules", rules::benchmark),
    ("ranges", rules::ranges),
    ("speed", crate::speed::benchmark),
    ("arm", crate::speed::arm),
    ("python", python::acceptance),
    ("cluster", cluster::check),
    ("installs", installs),
    ("browser", browser),
];

pub fn run(only: &[&str]) -> Result<()> {
    let names = CHECKS.map(|check| check.0);
    ensure!(only.iter().all(|name| names.contains(name)), "the checks are {}", names.join(", "));
    tools::install()?;
    let mut chosen = CHECKS.iter().filter(|(name, _)| only.is_empty() || only.contains(name));
    chosen.try_for_each(|(_, check)| check())?;
    println!("\nAll acceptance checks passed.");
    Ok(())
}

/// Runs the release build. Returns what it prints, and its peak memory in bytes.
pub fn measured(arguments: &str) -> Result<(String, f64)> {
    let report = target_folder().join("peak-memory");
    let mut time = command("/usr/bin/time -f %M -o");
    time.arg(&report).arg(target_folder().join("release/teralife")).args(arguments.split(' '));
    let printed = output(&mut time)?;
    let peak = fs::read_to_string(report)?.trim().parse::<f64>()? * 1024.0;
    println!("\n$ teralife {arguments}\n{printed}\npeak memory: {:.0} MB", peak / 1e6);
    Ok((printed, peak))
}

/// All code, tests too, type-checks for Windows and macOS, as the bare library does for wasm. The workflows
/// are sound.
fn systems() -> Result<()> {
    let lint = "--workspace --exclude xtask --exclude teralife-python --all-targets -- -D warnings";
    for target in ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"] {
        tools::run(&mut cargo_for(target, "clippy", lint)?)?;
    }
    tools::run(&mut cargo_for(WASM, "clippy", "--lib --no-default-features -- -D warnings")?)?;
    let actionlint = match output(&mut command("actionlint -version")) {
        Ok(_) => "actionlint".into(),
        Err(_) => from_conda("actionlint", "actionlint")?.join("actionlint"),
    };
    tools::run(&mut Command::new(actionlint))
}

/// The CPU kernels fit half of a thread's usual stack with no optimisation, which is how a program
/// that depends on the library is built by default.
fn unoptimised() -> Result<()> {
    let test = "cargo test --locked --lib --config profile.dev.package.teralife-engine.opt-level=0";
    // The compiler heeds the variable too, and needs more.
    tools::run(command(test).arg("--no-run"))?;
    let stack = (1 << 20).to_string();
    tools::run(command(test).arg("every_kernel_counts_every_kind").env("RUST_MIN_STACK", stack))
}

/// The largest tori, and the memory that they take.
fn large() -> Result<()> {
    build_release()?;
    let (printed, peak) = measured("verify --size 100000 --soup 0.5 --seed 1")?;
    ensure!(printed.contains("past cell 2^32") && peak < 1e10 * 2.5 / 8.0 + 500e6);
    for engine in ["gpu", "cpu"] {
        let full = format!("run --size 65536 --soup 1 --generations 0 --engine {engine}");
        ensure!(measured(&full)?.0.contains("4294967296"));
    }
    let (_, peak) = measured("run --size 65536 --soup 0.5 --seed 1 --generations 64 --engine cpu")?;
    ensure!(peak < 65_536f64.powi(2) * 1.2 / 8.0 + 100e6);
    measured("verify").map(drop)
}

/// The tests whose names start with `acceptance_`.
fn long() -> Result<()> {
    // Some of them are benchmarks, so the root crate is optimised too.
    let optimised = "--config profile.dev.package.teralife.opt-level=2";
    let test = format!("cargo test {} --features mpi {optimised} acceptance_", checks::TESTED);
    tools::run(command(&test).args(["--", "--ignored", "--nocapture", "--test-threads", "1"]))
}

/// Installs from git and from a copy of the source each give a binary that works elsewhere.
fn installs() -> Result<()> {
    let scratch = std::env::temp_dir().join(format!("teralife-installs-{}", std::process::id()));
    fs::create_dir_all(&scratch)?;
    // This builds each crate from its archive, which shows that no file is left out.
    let crates =
        "-p teralife-core -p teralife-engine -p teralife-hashlife -p teralife-lab -p teralife";
    tools::run(&mut command(&format!("cargo package --locked --allow-dirty {crates}")))?;
    let teralife = scratch.join("bin/teralife");
    let copy = scratch.join("source");
    tools::run(command("git clone --quiet .").arg(&copy))?;
    let url = format!("file://{}", std::env::current_dir()?.display());
    let sources: [&[&Path]; 2] =
        [&["--git".as_ref(), url.as_ref(), "teralife".as_ref()], &["--path".as_ref(), &copy]];
    for source in sources {
        // The dependencies are reused, but teralife itself must be built from this source.
        tools::run(&mut command("cargo clean --release --workspace"))?;
        let mut install = command("cargo install --locked --force --root");
        tools::run(install.arg(&scratch).args(source).arg("--target-dir").arg(target_folder()))?;
        let run = "run r-pentomino --size 512 --generations 1103 --engine gpu --json";
        let json = printed(&teralife, run)?;
        ensure!(json.contains("\"population\":116"), "the installed binary does not work");
    }
    installed_results(&teralife)?;
    Ok(fs::remove_dir_all(scratch)?)
}

/// Golly's period-52 gun has Golly's population with no flag, and all engines agree on a large soup.
fn installed_results(teralife: &Path) -> Result<()> {
    let gun = "/usr/share/golly/Patterns/Life/Guns/period-52-glider-gun.rle";
    let json = printed(teralife, &format!("run {gun} --generations 20000 --json"))?;
    ensure!(json.contains("\"population\":2857,"), "the gun gives {json}");

    let checksum = |engine: &str| {
        let soup = "run --size 16384 --soup 0.5 --seed 1 --generations 100 --json";
        let sum = field(&printed(teralife, &format!("{soup} {engine}"))?, "checksum")?.to_owned();
        println!("{engine}: checksum {sum}");
        anyhow::Ok(sum)
    };
    let expected = checksum("--engine cpu")?;
    for kernel in printed(teralife, "kernel")?.lines().filter_map(|line| line.split(' ').next()) {
        ensure!(checksum(&format!("--kernel {kernel}"))? == expected, "{kernel} differs");
    }
    Ok(())
}

/// The site as it is published passes the browser's tests, and is measured.
fn browser() -> Result<()> {
    let teralife = build_release()?;
    web::build(Profile::Release)?;
    tools::run(checks::browser_tests("release").env("EVERY_ENGINE", "1"))?;
    for script in ["bench.js", "bench-workers.js"] {
        tools::run(command(&format!("node web/tests/{script}")).env("TERALIFE", &teralife))?;
    }
    Ok(())
}
