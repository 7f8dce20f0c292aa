//! Every check that CI runs.

use std::{env, process::Command, thread, time::Instant};

use anyhow::{Result, anyhow, ensure};

use crate::{
    python,
    toolchain::{WASM, cargo_for},
    tools::{command, install, run, target_folder},
    web::{self, Profile},
};

pub fn all() -> Result<()> {
    let began = Instant::now();
    install()?;
    run(&mut command("cargo fmt --all --check"))?;
    run(&mut command("rustfmt --edition 2024 --check fuzz/parse.rs"))?;
    run(&mut command("shellcheck .ci/run"))?;

    // Each build has stretches that use one core, so the page's runs beside the native one.
    let mut page = Command::new(env::current_exe()?);
    let page = thread::spawn(move || page.arg("check-web").output());
    let native = native_builds();
    let page = page.join().map_err(|_| anyhow!("the page's checks have panicked"))??;
    native?;
    eprint!("{}", String::from_utf8_lossy(&page.stderr));
    print!("{}", String::from_utf8_lossy(&page.stdout));
    ensure!(page.status.success(), "`cargo xtask check-web` failed");

    run(&mut command("cargo test --locked --features mpi"))?;
    python::Installed::new()?.test()?;
    browser_tests("debug")?;
    println!("\nAll checks passed in {} s.", began.elapsed().as_secs());
    Ok(())
}

fn native_builds() -> Result<()> {
    for features in ["", " --features mpi"] {
        let clippy = format!("cargo clippy --locked --workspace --all-targets{features}");
        run(command(&clippy).args(["--", "-D", "warnings"]))?;
    }
    run(command(
        "cargo doc --locked --workspace --features mpi --no-deps --document-private-items",
    )
    .env("RUSTDOCFLAGS", "-D warnings"))?;
    run(&mut command("cargo test --locked --features mpi --no-run"))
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
