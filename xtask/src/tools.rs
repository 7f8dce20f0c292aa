//! Runs commands, and installs what they need.

use std::{
    env,
    path::PathBuf,
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, ensure};

/// Debian's packages, and why the tests need them.
const PACKAGES: [(&str, &str); 7] = [
    ("mesa-vulkan-drivers libvulkan1", "a software GPU"),
    ("golly", "bgolly and its patterns, to compare with"),
    ("xvfb xdotool xclip imagemagick", "a real window"),
    ("libxkbcommon-x11-0 libxcursor1 libxi6 libxrandr2 libx11-xcb1", "the window's libraries"),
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
    missing.extend(
        output(command("python3 -c").arg("import ensurepip"))
            .is_none()
            .then_some(("python3 python3-venv", "the Python package")),
    );
    missing.iter().for_each(|(packages, why)| println!("needed for {why}: {packages}"));
    if output(&mut command("apt-get --version")).is_none() {
        println!(
            "This system has no apt-get: install their equivalents yourself, or tests will fail."
        );
    } else if !missing.is_empty() {
        apt_install(&missing.iter().map(|group| group.0).collect::<Vec<_>>().join(" "))?;
    }
    for (tool, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if output(&mut command(&format!("cargo {tool} --version"))).is_none() {
            run(&mut command(&format!("rustup component add {component}")))?;
        }
    }
    run(command("npm ci --no-audit --no-fund").current_dir("web"))
}

/// A command that runs as root.
pub fn as_root(line: &str) -> Command {
    let is_root = output(&mut command("id -u")).as_deref() == Some("0");
    command(&format!("{}{line}", if is_root { "" } else { "sudo " }))
}

pub fn apt_install(packages: &str) -> Result<()> {
    run(&mut as_root("apt-get update -qq"))?;
    run(&mut as_root(&format!(
        "env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq {packages}"
    )))
}
