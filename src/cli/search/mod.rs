//! The `search` command, which runs apgsearch's soups on the plane and counts their objects.

mod arguments;
mod census_file;
#[cfg(feature = "mpi")]
mod ranks;
mod source;
mod summary;

use std::{
    num::NonZeroU64,
    ops::Range,
    process::ExitCode,
    time::{Duration, Instant},
};

pub(super) use arguments::Arguments;
use census_file::CensusFile;
use source::{Source, describe};
use summary::Summary;

use super::{
    progress_bar::progress_bar,
    report::{final_status, say_json, say_summary},
    signals,
    stream::{check_one_printer, is_stdout},
};
use crate::{Error, Haul, Result, Search, engine::Description, format::fragment, units::grouped};

/// How often the census is saved.
const COMMIT_EVERY: Duration = Duration::from_secs(60);

pub(super) fn search(arguments: &Arguments) -> Result<ExitCode> {
    if let Some((number, root)) = arguments.show.zip(arguments.root.clone()) {
        let search = arguments.search(root)?;
        say!("{}", fragment(&search.soup(number)?, search.0.rule)?.trim_end())?;
        return Ok(ExitCode::SUCCESS);
    } else if arguments.mpi {
        #[cfg(feature = "mpi")]
        return super::cluster::on_ranks(
            |link| lead(arguments, |search, numbers| ranks::distribute(link, search, numbers)),
            |link| ranks::serve(link, arguments),
        );
        #[cfg(not(feature = "mpi"))]
        return Err(super::cluster::lacks_mpi());
    }
    lead(arguments, |search, numbers| {
        let searcher = search.start(&arguments.options()?)?;
        Ok((describe(&searcher, arguments.engine), Box::new((searcher, numbers))))
    })
}

/// Runs the soups up to `count`, or to a signal, and reports each rare find as it comes.
fn run_all(
    source: &mut dyn Source,
    haul: &mut Haul,
    count: u64,
    file: &mut CensusFile,
) -> Result<()> {
    let (began, first) = (Instant::now(), haul.soups);
    let bar = progress_bar(Some(count)).with_position(first);
    bar.reset_eta();
    let mut committed = began;
    while haul.soups < count && signals::received().is_none() {
        let more = source.next_haul()?;
        if more.soups == 0 {
            continue;
        }
        for (find, soup) in summary::rare_finds(&more) {
            if haul.finds.iter().all(|(known, _)| known != find) {
                let rle = fragment(&file.search.cells_of(find, soup)?, file.search.0.rule)?;
                bar.suspend(|| {
                    note!("found in soup {soup}: {}\n{}", summary::title(find), rle.trim_end())
                });
            }
        }
        haul.merge(more);
        let rate = (haul.soups - first) as f64 / began.elapsed().as_secs_f64();
        bar.set_message(format!(
            "{} soups, {}",
            grouped(haul.soups),
            super::soups::rate_text(rate)
        ));
        bar.set_position(haul.soups);
        if committed.elapsed() >= COMMIT_EVERY {
            committed = Instant::now();
            haul.merge(source.longest()?);
            file.commit(haul)?;
        }
    }
    Ok(())
}

/// Runs the command. `start` starts the soups that are not done yet.
fn lead(
    arguments: &Arguments,
    start: impl FnOnce(&Search, Range<u64>) -> Result<(Description, Box<dyn Source>)>,
) -> Result<ExitCode> {
    check_one_printer(arguments.json, &[("--census", arguments.census.as_slice())])?;
    let (mut file, mut haul) = CensusFile::open(arguments)?;
    let (first, count) = (haul.soups, arguments.count.map_or(0, NonZeroU64::get));
    signals::catch()?;
    let (engine, mut source) = start(&file.search, first..count.max(first))?;
    note!("engine: {}", engine.text);
    if arguments.root.is_none() {
        note!("root: {}", file.search.0.root);
    }
    let began = Instant::now();
    let ended = run_all(source.as_mut(), &mut haul, count, &mut file);

    // Whatever goes wrong, all that can still be saved is.
    let mut failures: Vec<Error> = ended.err().into_iter().collect();
    failures.extend(source.longest().map(|longest| haul.merge(longest)).err());
    let seconds = began.elapsed().as_secs_f64();
    failures.extend(file.finish(&haul).err());
    if failures.is_empty() {
        let summary = Summary::of(
            &file.search,
            &haul,
            engine,
            (haul.soups - first, seconds),
            source.host_share(),
        )?;
        let printed = match arguments.json {
            true => say_json(&summary),
            false => say_summary(
                &summary.lines(&haul),
                arguments.census.as_deref().is_some_and(is_stdout),
            ),
        };
        failures.extend(printed.err());
    }
    let advice = if file.path().is_some() { "; the same command carries on" } else { "" };
    Ok(final_status(failures, &format!("after {} soups{advice}", grouped(haul.soups))))
}
