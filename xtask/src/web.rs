//! Builds and serves the site.

use std::{fs, path::Path};

use anyhow::{Context, Result, anyhow, ensure};
use tiny_http::{Header, Response, Server};

use crate::{
    shrink::Shrinker,
    toolchain::{WASM, cargo_for, cross_folder},
    tools::{linting, run},
};

/// The files of `web/` that are published as they are.
const PUBLISHED: [&str; 18] = [
    "index.html",
    "embed.html",
    "icon.svg",
    "icon.png",
    "teralife.js",
    "teralife.d.ts",
    "canvas.js",
    "events.js",
    "glyphs.js",
    "host.js",
    "loading.js",
    "page.js",
    "serve.js",
    "services.js",
    "status.js",
    "storage.js",
    "worker.js",
    "workers.js",
];

/// The picture that other sites show beside a link to the page.
const PREVIEW: &str = "docs/images/window.png";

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
    fs::create_dir_all("dist")?;
    let shrinker = match profile {
        Profile::Release => Shrinker::install()?,
        Profile::Quick => {
            linting(&mut cargo);
            None
        }
    };
    if let Some(shrinker) = &shrinker {
        shrinker.subset_fonts(&mut cargo)?;
    }
    run(&mut cargo)?;
    let module = cross_folder().join(WASM).join(name).join("teralife.wasm");
    let mut bindings = wasm_bindgen_cli_support::Bindgen::new();
    bindings.input_path(module).out_name("engine").web(true)?.typescript(true);
    bindings.remove_name_section(true).generate("dist")?;
    if let Some(shrinker) = &shrinker {
        shrinker.optimise(Path::new("dist/engine_bg.wasm"))?;
    }
    for name in PUBLISHED {
        publish(&Path::new("web").join(name), name)?;
    }
    publish(Path::new(PREVIEW), "preview.png")?;
    match (profile, shrinker) {
        (Profile::Quick, _) => println!("An unoptimised site, not for publishing, is in dist/."),
        (Profile::Release, Some(_)) => println!("The site is in dist/."),
        (Profile::Release, None) => {
            println!("The site is in dist/. Install Node.js and npm to build a smaller one.");
        }
    }
    Ok(())
}

fn publish(source: &Path, name: &str) -> Result<()> {
    let copied = fs::copy(source, Path::new("dist").join(name));
    copied.map(drop).with_context(|| format!("cannot copy {} to dist/", source.display()))
}

/// Builds the site for the `address` of its folder, which the previews of links need.
pub fn build_for(address: &str) -> Result<()> {
    let page = with_address(&fs::read_to_string("web/index.html")?, address)?;
    build(Profile::Release)?;
    Ok(fs::write("dist/index.html", page)?)
}

/// Gives the preview's picture a whole address, since many sites ignore a relative one.
fn with_address(page: &str, address: &str) -> Result<String> {
    let rest = address.strip_prefix("https://").or(address.strip_prefix("http://"));
    let is_folder = |rest: &str| !rest.is_empty() && !rest.contains([' ', '"', '?', '#']);
    ensure!(
        rest.is_some_and(is_folder),
        "the address must be that of the site's folder, such as https://example.org/life/"
    );
    let relative = r#"content="preview.png""#;
    ensure!(page.contains(relative), "web/index.html names no picture for previews");
    let folder = address.trim_end_matches('/');
    Ok(page.replace(relative, &format!(r#"content="{folder}/preview.png""#)))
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
            Some("svg") => "image/svg+xml",
            Some("png") => "image/png",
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
