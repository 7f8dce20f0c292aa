//! Runs commands, and installs what they need.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, ensure};

/// Debian's packages, and why the tests need them.
const PACKAGES: [(&str, &str); 8] = [
    ("mesa-vulkan-drivers libvulkan1", "a software GPU"),
    ("golly", "bgolly and its patterns, to compare with"),
    ("xvfb xdotool xclip imagemagick", "a real window"),
    ("libxkbcommon-x11-0 libxcursor1 libxi6 libxrandr2 libx11-xcb1", "the window's libraries"),
    ("ffmpeg", "videos"),
    ("chromium firefox-esr", "real browsers"),
    ("openmpi-bin libopenmpi-dev libclang-dev", "`--mpi`"),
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

fn spelt(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

pub fn run(command: &mut Command) -> Result<()> {
    let (line, began) = (spelt(command), Instant::now());
    println!("\n$ {line}");
    let status = command.status().with_context(|| format!("cannot run `{line}`"))?;
    ensure!(status.success(), "`{line}` failed: {status}");
    println!("({} s)", began.elapsed().as_secs());
    Ok(())
}

/// What a command prints. It must succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::null()).output().ok().filter(|ran| ran.status.success());
    let output = output.with_context(|| format!("`{}` failed", spelt(command)))?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Has a `cargo` command lint our crates as it compiles them, and check the documentation of those
/// whose doctests it runs.
pub fn linting(cargo: &mut Command) -> &mut Command {
    let scripts = env::current_dir().unwrap_or_default().join(".ci");
    cargo
        .env("RUSTC_WORKSPACE_WRAPPER", scripts.join("clippy"))
        .env("RUSTDOC", scripts.join("rustdoc"));
    cargo.env("DOCUMENTATION", target_folder().join("doc"))
}

pub fn target_folder() -> PathBuf {
    let folder = env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    env::current_dir().unwrap_or_default().join(folder)
}

/// Builds the command with optimisation, and gives its path.
pub fn build_release() -> Result<PathBuf> {
    run(&mut command("cargo build --locked --release"))?;
    Ok(target_folder().join("release/teralife"))
}

/// What a build of `teralife` prints when it is run in its own folder.
pub fn printed(teralife: &Path, arguments: &str) -> Result<String> {
    let folder = teralife.parent().context("the command is in no folder")?;
    output(Command::new(teralife).args(arguments.split(' ')).current_dir(folder))
}

/// The cell updates a second that a command of `teralife` reports.
pub fn reported_rate(teralife: &Path, arguments: &str) -> Result<f64> {
    figure(&printed(teralife, &format!("{arguments} --json"))?, "cell_updates_per_second")
}

/// Prints the rate of one command as a share of that of another. The two take so many `turns`.
pub fn compare(teralife: &Path, name: &str, turns: usize, [base, other]: [&str; 2]) -> Result<()> {
    let turn = |_| {
        let (base, other) = (reported_rate(teralife, base)?, reported_rate(teralife, other)?);
        Ok([100.0 * other / base, other / 1e9, base / 1e9])
    };
    let mut all = (0..turns).map(turn).collect::<Result<Vec<_>>>()?;
    all.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let ([share, other, base], least, most) = (all[turns / 2], all[0][0], all[turns - 1][0]);
    println!("{name}: {other:.1} G, {share:.0}% ({least:.0} to {most:.0}) of {base:.1} G");
    Ok(())
}

/// The text of the first value in `json` that has this `key`.
pub fn field<'a>(json: &'a str, key: &str) -> Result<&'a str> {
    let parts = json.split_once(&format!("\"{key}\":"));
    let (_, rest) = parts.with_context(|| format!("no {key} in {json}"))?;
    Ok(rest.split([',', '}']).next().unwrap_or_default())
}

pub fn figure(json: &str, key: &str) -> Result<f64> {
    Ok(field(json, key)?.parse()?)
}

/// Installs the system packages, Rust components and npm packages that are missing.
pub fn install() -> Result<()> {
    let is_installed = |package: &str| {
        let mut query = command("dpkg-query -W -f ${db:Status-Status}");
        output(query.arg(package)).is_ok_and(|status| status == "installed")
    };
    let mut missing = PACKAGES.to_vec();
    missing.retain(|(packages, _)| !packages.split(' ').all(is_installed));
    if output(&mut command("npm --version")).is_err() {
        missing.push(("nodejs npm", "the browser's tests"));
    }
    if output(command("python3 -c").arg("import ensurepip")).is_err() {
        missing.push(("python3 python3-venv", "the Python package"));
    }
    missing.iter().for_each(|(packages, why)| println!("needed for {why}: {packages}"));
    if output(&mut command("apt-get --version")).is_err() {
        println!(
            "This system has no apt-get: install their equivalents yourself, or tests will fail."
        );
    } else if !missing.is_empty() {
        apt_install(&missing.iter().map(|group| group.0).collect::<Vec<_>>().join(" "))?;
    }
    for (tool, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if output(&mut command(&format!("cargo {tool} --version"))).is_err() {
            run(&mut command(&format!("rustup component add {component}")))?;
        }
    }
    run(command("npm ci --no-audit --no-fund").current_dir("web"))
}

/// A command that runs as root.
pub fn as_root(line: &str) -> Command {
    let is_root = output(&mut command("id -u")).is_ok_and(|user| user == "0");
    command(&format!("{}{line}", if is_root { "" } else { "sudo " }))
}

pub fn apt_install(packages: &str) -> Result<()> {
    run(&mut as_root("apt-get update -qq"))?;
    let install = "env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq";
    run(as_root(install).args(packages.split(' ')))
}
