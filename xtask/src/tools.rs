//! Runs commands, and installs what they need.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, bail, ensure};

pub const WASM: &str = "wasm32-unknown-unknown";

/// Debian's packages, and why the tests need them.
const PACKAGES: [(&str, &str); 6] = [
    ("mesa-vulkan-drivers libvulkan1", "a software GPU"),
    ("golly", "bgolly and its patterns, to compare with"),
    ("xvfb xdotool xclip imagemagick", "a real window"),
    ("libxkbcommon-x11-0 libxcursor1 libxi6 libxrandr2 libx11-xcb1", "the window's libraries"),
    ("chromium", "a real browser"),
    ("shellcheck time", "checking scripts, and measuring memory"),
];

/// A command from words apart by spaces.
pub fn command(line: &str) -> Command {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    if cfg!(target_os = "linux") {
        command.env("WGPU_BACKEND", "vulkan");
    }
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    let words: Vec<_> = [command.get_program()]
        .into_iter()
        .chain(command.get_args())
        .map(|word| word.to_string_lossy())
        .collect();
    let (line, began) = (words.join(" "), Instant::now());
    println!("\n$ {line}");
    let status = command.status().with_context(|| format!("cannot run `{line}`"))?;
    ensure!(status.success(), "`{line}` failed: {status}");
    println!("({} s)", began.elapsed().as_secs());
    Ok(())
}

/// What a command prints, if it runs and succeeds.
pub fn output(command: &mut Command) -> Option<String> {
    let output =
        command.stderr(Stdio::null()).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

pub fn target_folder() -> PathBuf {
    env::current_dir()
        .unwrap_or_default()
        .join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Installs the system packages, Rust components and npm packages that are missing.
pub fn install() -> Result<()> {
    let is_installed = |package: &str| {
        output(&mut command(&format!("dpkg-query -W -f ${{db:Status-Status}} {package}")))
            .is_some_and(|status| status == "installed")
    };
    let mut missing: Vec<_> = PACKAGES
        .into_iter()
        .filter(|(packages, _)| !packages.split(' ').all(is_installed))
        .collect();
    missing.extend(
        output(&mut command("npm --version"))
            .is_none()
            .then_some(("nodejs npm", "the browser's tests")),
    );
    missing.iter().for_each(|(packages, why)| println!("needed for {why}: {packages}"));
    if output(&mut command("apt-get --version")).is_none() {
        println!(
            "This system has no apt-get: install their equivalents yourself, or tests will fail."
        );
    } else if !missing.is_empty() {
        let sudo = if output(&mut command("id -u")).as_deref() == Some("0") { "" } else { "sudo " };
        let packages = missing.iter().map(|group| group.0).collect::<Vec<_>>().join(" ");
        run(&mut command(&format!("{sudo}apt-get update -qq")))?;
        run(&mut command(&format!(
            "{sudo}env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq {packages}"
        )))?;
    }
    for (tool, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if output(&mut command(&format!("cargo {tool} --version"))).is_none() {
            run(&mut command(&format!("rustup component add {component}")))?;
        }
    }
    run(command("npm ci --no-audit --no-fund").current_dir("web"))
}

fn has_wasm() -> bool {
    output(&mut command(&format!("rustc --print target-libdir --target {WASM}")))
        .is_some_and(|folder| Path::new(&folder).exists())
}

/// A cargo command for wasm: with the installed Rust if it has or can get the target, otherwise
/// with conda-forge's, which goes into the user's cache.
pub fn wasm_cargo(arguments: &str) -> Result<Command> {
    let mut cargo = command(&format!("cargo {arguments}"));
    cargo.env("CARGO_TARGET_DIR", target_folder().join("wasm"));
    let cache = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or(env::home_dir().map(|home| home.join(".cache")));
    let toolchain = cache.unwrap_or_else(target_folder).join("teralife/rust-wasm");
    let is_cached = toolchain.join("lib/rustlib").join(WASM).exists();
    if has_wasm()
        || !is_cached
            && run(&mut command(&format!("rustup target add {WASM}"))).is_ok()
            && has_wasm()
    {
        return Ok(cargo);
    }
    if !is_cached {
        if output(&mut command("micromamba --version")).is_none() {
            bail!(
                "Rust's {WASM} target is missing, and neither rustup nor micromamba can install it"
            );
        }
        run(command(&format!(
            "micromamba create -y -q -c conda-forge rust=1.96.0 rust-std-{WASM}=1.96.0 -p"
        ))
        .arg(&toolchain))?;
    }
    let path = env::join_paths(
        [toolchain.join("bin")]
            .into_iter()
            .chain(env::split_paths(&env::var_os("PATH").unwrap_or_default())),
    )?;
    let mut other = Command::new(toolchain.join("bin/cargo"));
    other
        .args(cargo.get_args())
        .env("PATH", path)
        .env("CARGO_TARGET_DIR", target_folder().join("wasm"));
    other
        .env("CARGO", toolchain.join("bin/cargo"))
        .env("RUSTC", toolchain.join("bin/rustc"))
        .env_remove("RUSTUP_TOOLCHAIN");
    Ok(other)
}
