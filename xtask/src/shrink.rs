//! Makes the published site a smaller download, with the npm packages of `web/tools/`.

use std::{fs, path::Path, process::Command};

use anyhow::Result;

use crate::{
    toolchain::{WASM, cross_folder},
    tools::{command, output, run},
};

/// The proof that the packages are installed.
pub struct Shrinker(());

impl Shrinker {
    /// Returns `None` on a system without npm, where the site can still be built.
    pub fn install() -> Result<Option<Self>> {
        let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
        if output(command(npm).arg("--version")).is_err() {
            return Ok(None);
        }
        run(command(&format!("{npm} ci --no-audit --no-fund")).current_dir("web/tools"))?;
        Ok(Some(Self(())))
    }

    /// Cuts the fonts down to the Latin characters, and has `cargo` build the app with those.
    pub fn subset_fonts(&self, cargo: &mut Command) -> Result<()> {
        let folder = cross_folder().join("fonts");
        run(command("node web/tools/subset-fonts.js").arg(&folder))?;
        fs::copy(folder.join("font-licences.txt"), "dist/font-licences.txt")?;
        cargo.env("TERALIFE_FONTS", folder);
        cargo.arg("--config").arg(format!("target.{WASM}.rustflags=['--cfg=subset_fonts']"));
        Ok(())
    }

    /// Runs wasm-opt on a module. It finds the features that it may use, such as SIMD, in the module.
    pub fn optimise(&self, module: &Path) -> Result<()> {
        // The higher levels take three times as long, and what they leave compresses less well.
        let mut optimiser = command("node web/tools/node_modules/binaryen/bin/wasm-opt -O1");
        run(optimiser.arg(module).arg("-o").arg(module))
    }
}
