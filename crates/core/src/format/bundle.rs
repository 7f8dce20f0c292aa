//! Zip archives, in which Golly's users pass a pattern round together with its rule files.

use std::io::Read;

use zip::{ZipArchive, result::ZipError};

use super::Source;
use crate::{Error, ErrorKind, Result, error::bail, memory, rules::read_text};

const PATTERN_ENDINGS: [&str; 9] =
    ["rle", "mc", "lif", "life", "cells", "mcl", "l", "tlife", "npy"];
/// The most bytes of rule files that are read from one archive.
const MOST_RULE_BYTES: usize = 64 << 20;

fn damaged(cause: impl Into<ZipError>) -> Error {
    Error::new(ErrorKind::Format, format!("the zip archive cannot be read: {}", cause.into()))
}

fn ending_of(name: &str) -> String {
    name.to_lowercase().trim_end_matches(".gz").rsplit('.').next().unwrap_or_default().to_owned()
}

/// The pattern in `source` if that is an archive, unpacked to memory. Any other source is itself.
pub(super) fn pattern_in(source: Source) -> Result<Source> {
    let mut start = Vec::new();
    source.raw().take(4).read_to_end(&mut start)?;
    if start != b"PK\x03\x04" {
        return Ok(source);
    }
    let mut archive = ZipArchive::new(source.raw()).map_err(damaged)?;
    // macOS adds a hidden twin of each file.
    let is_hidden = |name: &&str| name.rsplit('/').next().is_some_and(|own| own.starts_with('.'));
    let names: Vec<String> =
        archive.file_names().filter(|it| !is_hidden(it)).map(str::to_owned).collect();
    let is_pattern = |name: &&str| PATTERN_ENDINGS.contains(&ending_of(name).as_str());
    let patterns: Vec<&str> = names.iter().map(String::as_str).filter(is_pattern).collect();
    let outer = source.name.as_deref().unwrap_or("ARCHIVE.zip");
    let name = match (&source.member, &patterns[..]) {
        (Some(member), _) if names.contains(member) => member.as_str(),
        (None, [only]) => only,
        (_, []) => {
            bail!(Format, "the zip archive holds no pattern file, and teralife runs no scripts")
        }
        (_, [first, ..]) => bail!(
            Format,
            "name one of the archive's patterns, as in \"{outer}/{first}\". It has {:.2000}",
            patterns.join(", ")
        ),
    };
    let (mut rules, mut rule_bytes) = (Vec::new(), 0);
    for name in names.iter().filter(|name| ending_of(name) == "rule") {
        let text = read_text(archive.by_name(name).map_err(damaged)?).map_err(damaged)?;
        rule_bytes += text.len();
        if rule_bytes > MOST_RULE_BYTES {
            bail!(Format, "the zip archive has over {} MiB of rule files", MOST_RULE_BYTES >> 20);
        }
        rules.push(text);
    }
    let mut file = archive.by_name(name).map_err(damaged)?;
    let Ok(mut bytes) = memory::zeroed::<u8>(file.size()) else {
        bail!(Memory, "{name} is too large to unpack in memory: unpack the archive first");
    };
    // The checksum is checked at the end of the stream.
    file.read_exact(&mut bytes).and_then(|()| file.read(&mut [0])).map_err(damaged)?;
    let mut pattern = Source::bytes(bytes, Some(&format!("{outer}/{name}")));
    pattern.nearby = crate::rules::Nearby { bundled: rules.into(), ..source.nearby.clone() };
    pattern.threads = source.threads;
    Ok(pattern)
}
