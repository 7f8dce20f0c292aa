//! Builds and serves the site.

use std::{fs, path::Path};

use anyhow::{Result, anyhow};
use tiny_http::{Header, Response, Server};

use crate::{
    toolchain::{WASM, cargo_for, cross_folder},
    tools::{linting, run},
};

#[derive(Clone, Copy)]
pub enum Profile {
    /// Small and fast, and minutes to build.
    Release,
    Quick,
}

impl Profile {
    pub fn name(self) -> &'static str {
        match self {
            Self::Release => "web",
            Self::Quick => "web-test",
        }
    }
}

pub fn build(profile: Profile) -> Result<()> {
    let name = profile.name();
    let arguments =
        format!("--lib --crate-type cdylib --profile {name} --no-default-features --features web");
    let mut cargo = cargo_for(WASM, "rustc", &arguments)?;
    run(if let Profile::Quick = profile { linting(&mut cargo) } else { &mut cargo })?;
    let module = cross_folder().join(WASM).join(name).join("teralife.wasm");
    let mut bindings = wasm_bindgen_cli_support::Bindgen::new();
    bindings.input_path(module).out_name("engine").web(true)?.typescript(true);
    bindings.remove_name_section(true).generate("dist")?;
    for entry in fs::read_dir("web")? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let is_source = [".html", ".js", ".d.ts"].iter().any(|ending| name.ends_with(ending));
        if is_source && name != "eslint.config.js" {
            fs::copy(Path::new("web").join(&name), Path::new("dist").join(&name))?;
        }
    }
    match profile {
        Profile::Release => println!("The site is in dist/."),
        Profile::Quick => println!("An unoptimised site, not for publishing, is in dist/."),
    }
    Ok(())
}

pub fn serve(port: u16) -> Result<()> {
    build(Profile::Release)?;
    let server = Server::http(("127.0.0.1", port))
        .map_err(|error| anyhow!("cannot serve on port {port} ({error}): give another"))?;
    println!("Serving http://{}/ until Ctrl-C.", server.server_addr());
    for request in server.incoming_requests() {
        let name = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
        let name = if name.is_empty() { "index.html" } else { name };
        let kind = match name.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("js") => "text/javascript",
            Some("wasm") => "application/wasm",
            _ => "text/plain",
        };
        // The site is one flat folder, so nothing outside it can be named.
        let is_inside = !name.contains(['/', '\\', ':']);
        let header =
            Header::from_bytes("Content-Type", kind).map_err(|()| anyhow!("a malformed header"))?;
        let response = match fs::read(Path::new("dist").join(name)) {
            Ok(bytes) if is_inside => Response::from_data(bytes).with_header(header),
            _ => Response::from_string("not found").with_status_code(404),
        };
        // A browser that has gone away is no reason to stop.
        _ = request.respond(response.with_chunked_threshold(usize::MAX));
    }
    Ok(())
}
