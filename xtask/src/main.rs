//! The project's chores: `cargo xtask` lists them.

mod acceptance;
mod checks;
mod cluster;
mod hashlife;
mod laboratory;
mod plane;
mod python;
mod rules;
mod search;
mod shrink;
mod speed;
mod toolchain;
mod tools;
mod web;

use anyhow::{Result, bail};

const USAGE: &str = "usage: cargo xtask COMMAND
  test          install what the tests need, and run every check that CI runs
  quick [command] [NAME…]
                build the crates' tests, or the command's, and run those with these names
  check-web     lint, build and type-check the page: a part of `test`
  check-python  build, install, lint and test the Python package: a part of `test`
  acceptance    the slow checks: the largest tori, installs, long sweeps, other systems
  web [--quick | --address URL]
                build the site into dist/: unoptimised, as the tests use it, or for that address
  serve [PORT]  build the site and serve it on 127.0.0.1";

fn main() -> Result<()> {
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))?;
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["test"] => checks::all(),
        ["quick", ref filters @ ..] => checks::quick(filters),
        ["check-web"] => checks::page(),
        ["check-python"] => python::check(),
        ["acceptance", ref only @ ..] => acceptance::run(only),
        ["web"] => web::build(web::Profile::Release),
        ["web", "--quick"] => web::build(web::Profile::Quick),
        ["web", "--address", address] => web::build_for(address),
        ["serve"] => web::serve(8080),
        ["serve", port] => web::serve(port.parse()?),
        _ => bail!("{USAGE}"),
    }
}
