//! Every check that CI runs.

use anyhow::Result;

use crate::{
    tools::{WASM, command, install, run, target_folder, wasm_cargo},
    web,
};

pub fn all() -> Result<()> {
    install()?;
    run(&mut command("cargo fmt --all --check"))?;
    run(&mut command("rustfmt --edition 2024 --check fuzz/parse.rs"))?;
    run(&mut command("shellcheck .ci/run"))?;
    run(command("npm run lint").current_dir("web"))?;
    run(&mut command("cargo clippy --locked --workspace --all-targets -- -D warnings"))?;
    run(command("cargo doc --locked --workspace --no-deps --document-private-items")
        .env("RUSTDOCFLAGS", "-D warnings"))?;
    run(&mut command("cargo test --locked"))?;
    for features in ["", " --features web"] {
        run(&mut wasm_cargo(&format!(
            "clippy --locked --lib --target {WASM} --no-default-features{features} -- -D warnings"
        ))?)?;
    }
    web::build()?;
    run(command("npm run types").current_dir("web"))?;
    run(command("npm test")
        .current_dir("web")
        .env("TERALIFE", target_folder().join("debug/teralife")))?;
    println!("\nAll checks passed.");
    Ok(())
}
