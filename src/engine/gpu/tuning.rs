//! Chooses the kernel variant for an adapter by measuring, and remembers the choice.
//!
//! `bench` measures every variant. Otherwise a universe measures a few once it has run for so
//! long that the delay no longer matters. Until then it uses [`Kernel::default_for`].

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use web_time::Instant;

use super::{Gpu, GpuEngine, Kernel, Shape};
use crate::{
    Result, Rule, Size, Soup,
    engine::{Engine, Options, Pace, circuit::GateSet, reference::Reference, run},
    error::bail,
};

static CHOSEN: Mutex<BTreeMap<String, Kernel>> = Mutex::new(BTreeMap::new());

/// Names the adapter, its driver and our own version: a change in any calls for a new choice.
fn key(gpu: &Gpu) -> String {
    let info = &gpu.info;
    format!("{} {} {} {}", env!("CARGO_PKG_VERSION"), gpu.name(), info.driver, info.driver_info)
        .replace('\n', " ")
}

pub(crate) fn cached(gpu: &Gpu) -> Option<Kernel> {
    let key = key(gpu);
    let chosen = CHOSEN.lock().unwrap_or_else(PoisonError::into_inner).get(&key).copied();
    chosen.or_else(|| parse(&store::read(&key)?, &key))
}

/// A stored choice is the key, then the kernel's name. Anything else is ignored.
fn parse(text: &str, key: &str) -> Option<Kernel> {
    text.strip_prefix(key)?.trim().parse().ok()
}

pub(crate) fn remember(gpu: &Gpu, kernel: Kernel) {
    let key = key(gpu);
    store::write(&key, &format!("{key}\n{kernel}\n"));
    CHOSEN.lock().unwrap_or_else(PoisonError::into_inner).insert(key, kernel);
}

#[cfg(not(target_arch = "wasm32"))]
mod store {
    use std::{fs, path::PathBuf};

    fn path(key: &str) -> Option<PathBuf> {
        let folder = std::env::var_os("TERALIFE_CACHE")
            .map(PathBuf::from)
            .or_else(|| Some(dirs::cache_dir()?.join("teralife")))?;
        Some(folder.join(format!("kernel-{:08x}", crc32fast::hash(key.as_bytes()))))
    }

    pub fn read(key: &str) -> Option<String> {
        fs::read_to_string(path(key)?).ok()
    }

    pub fn write(key: &str, text: &str) {
        let Some(path) = path(key) else { return };
        if let Err(error) =
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text))
        {
            log::info!("cannot keep the choice of kernel in {}: {error}", path.display());
        }
    }
}

/// A page keeps its choice only while it is open.
#[cfg(target_arch = "wasm32")]
mod store {
    pub fn read(_: &str) -> Option<String> {
        None
    }

    pub fn write(_: &str, _: &str) {}
}

/// Fails unless `kernel` equals the reference on an odd-sized soup.
pub(crate) async fn check(gpu: &Arc<Gpu>, kernel: Kernel) -> Result<()> {
    let size = Size::of(229, 271);
    let options = Options { kernel: Some(kernel), ..Options::new() };
    let mut tested = GpuEngine::new(gpu.clone(), size, Rule::LIFE, &options).await?;
    let mut reference = Reference::new(size, Rule::LIFE, &options.profile)?;
    let mut results = Vec::new();
    for engine in [&mut tested as &mut dyn Engine, &mut reference] {
        engine.fill(size.area(), Soup::half_full(1))?;
        run(engine, &mut Pace::headless(), 16).await?;
        results.push(engine.read(size.area()).await?);
    }
    if results[0] != results[1] {
        bail!(Device, "kernel {kernel} gives wrong cells on {}: run `teralife verify`", gpu.name());
    }
    Ok(())
}

/// Generations a second with `kernel`, on a soup large enough to fill the device.
async fn rate(gpu: &Arc<Gpu>, kernel: Kernel) -> Result<f64> {
    check(gpu, kernel).await?;
    let side = if gpu.is_software() { 4096 } else { 32_768 };
    let (size, options) =
        (Size::of(side, side), Options { kernel: Some(kernel), dense: true, ..Options::new() });
    let mut engine = GpuEngine::new(gpu.clone(), size, Rule::LIFE, &options).await?;
    engine.fill(size.area(), Soup::half_full(1))?;
    let (mut pace, mut generations) = (Pace::headless(), 8);
    run(&mut engine, &mut pace, generations).await?;
    loop {
        let start = Instant::now();
        run(&mut engine, &mut pace, generations).await?;
        if start.elapsed() > Duration::from_millis(100) {
            return Ok(generations as f64 / start.elapsed().as_secs_f64());
        }
        generations *= 2;
    }
}

/// Measures each shape, then each set of gates in the best shape, and remembers the winner.
pub(crate) async fn tune(gpu: Arc<Gpu>) -> Result<Kernel> {
    let guess = Kernel::default_for(&gpu);
    let mut best = (0.0, guess);
    for round in 0..2 {
        let candidates: Vec<Kernel> = match round {
            0 => Shape::ALL.map(|shape| Kernel { shape, ..guess }).into(),
            _ => GateSet::ALL
                .into_iter()
                .filter(|&gates| gates != guess.gates)
                .map(|gates| Kernel { gates, ..best.1 })
                .collect(),
        };
        for kernel in candidates {
            match rate(&gpu, kernel).await {
                Ok(rate) if rate > best.0 => best = (rate, kernel),
                Ok(_) => {}
                Err(error) => log::warn!("{error}"),
            }
            gpu.check()?;
        }
    }
    if best.0 > 0.0 {
        remember(&gpu, best.1);
    }
    Ok(best.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_or_foreign_choice_is_ignored() {
        assert_eq!(parse("key\nstack8-fused\n", "key"), Some("stack8-fused".parse().unwrap()));
        for text in ["", "key\nstack8-fus", "other\nstack8-fused\n", "key2\nstack8-fused", "\0\0\0"]
        {
            assert_eq!(parse(text, "key"), None);
        }
    }
}
