//! Builds the Python package, installs it as a user would, and checks it.

use std::{env, fs, path::PathBuf, process::Command};

use anyhow::{Context, Result};

use crate::{
    checks::TESTED,
    tools::{build_release, command, linting, run, target_folder},
};

/// A fresh virtual environment outside the checkout.
struct Environment(PathBuf);

impl Environment {
    fn new() -> Result<Self> {
        let folder = env::temp_dir().join(format!("teralife-python-{}", std::process::id()));
        run(command("python3 -m venv --clear").arg(&folder))?;
        Ok(Self(folder))
    }

    /// Runs `python ARGUMENTS` in the environment's own folder.
    fn python(&self, arguments: &str) -> Command {
        let mut python = Command::new(self.0.join("bin/python"));
        python.args(arguments.split_whitespace()).current_dir(&self.0);
        python.env("PYTHONDONTWRITEBYTECODE", "1").env("CARGO_TARGET_DIR", target_folder());
        python
    }

    fn pip_install(&self) -> Command {
        self.python("-m pip install --quiet --disable-pip-version-check --no-compile")
    }

    /// Runs the tests on the installed package, beside the command as it was built in `profile`.
    fn test(&self, profile: &str) -> Result<()> {
        let teralife = target_folder().join(profile).join("teralife");
        run(self.python("-m pytest -q").arg(package()?.join("tests")).env("TERALIFE", teralife))
    }
}

impl Drop for Environment {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

fn package() -> Result<PathBuf> {
    Ok(env::current_dir()?.join("python"))
}

/// Builds the wheel, installs it, and lints, type-checks and tests it.
pub fn check() -> Result<()> {
    // Some tests compare it with the command.
    run(linting(&mut command(&format!("cargo test {TESTED} --features mpi --no-run"))))?;
    let (environment, package) = (Environment::new()?, package()?);
    run(environment.pip_install().arg("-r").arg(package.join("requirements-test.txt")))?;
    let in_package = |arguments| run(environment.python(arguments).current_dir(&package));
    in_package("-m ruff format --check")?;
    in_package("-m ruff check")?;
    let wheels = environment.0.join("wheels");
    let mut maturin = Command::new(environment.0.join("bin/maturin"));
    maturin.args("build --locked --features test-build --strip --out".split(' ')).arg(&wheels);
    run(linting(&mut maturin).current_dir(&package).env("CARGO_TARGET_DIR", target_folder()))?;
    let wheel = fs::read_dir(wheels)?.next().context("no wheel was built")??;
    run(environment.pip_install().arg(wheel.path()))?;
    in_package("-m mypy teralife examples benchmark.py")?;
    run(&mut environment.python("-m mypy.stubtest teralife._native"))?;
    environment.test("debug")
}

/// Installs from a git URL and from the clone, tests that optimised build, and measures it.
pub fn acceptance() -> Result<()> {
    build_release()?;
    let (environment, package) = (Environment::new()?, package()?);
    let url = format!("git+file://{}#subdirectory=python", env::current_dir()?.display());
    run(environment.pip_install().arg(url))?;
    run(environment.python("-c").arg("import teralife; assert teralife.identify('glider')"))?;
    run(environment.pip_install().args(["--force-reinstall", "--no-deps"]).arg(&package))?;
    run(environment.pip_install().arg("-r").arg(package.join("requirements-test.txt")))?;
    environment.test("release")?;
    run(environment.pip_install().args(["scipy", "cax==0.3.3", "cellpylib==2.4.0"]))?;
    // Without -P, the package's source beside the script would be imported.
    run(environment.python("-P").arg(package.join("benchmark.py")))
}
