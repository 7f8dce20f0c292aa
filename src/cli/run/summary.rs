//! What `run` prints at its end.

use std::time::Duration;

use super::arguments::Arguments;
use crate::{
    Result,
    cli::{
        census::CensusSummary,
        report::{say_json, say_summary},
        stream::{is_dash, is_stdout},
    },
    engine::profile::Profile,
    lab::stability::Stability,
    units::{grouped, si},
    universe::report::{ChanceReport, Corner, Report},
};

#[derive(serde::Serialize)]
pub(super) struct Json {
    #[serde(flatten)]
    pub report: Report,
    #[serde(flatten)]
    pub stability: Option<Stable>,
    #[serde(flatten)]
    pub census: Option<CensusSummary>,
}

#[derive(serde::Serialize)]
pub(super) struct Stable {
    stable: bool,
    period: Option<u64>,
    stable_since: Option<u64>,
}

impl Stable {
    pub fn of(stability: &Stability) -> Self {
        let found = stability.found();
        Self {
            stable: found.is_some(),
            period: found.map(|found| found.period),
            stable_since: found.map(|found| found.since),
        }
    }
}

/// Prints the result. `first` is the generation from which this process stepped.
pub(super) fn print(arguments: &Arguments, json: &Json, first: u64) -> Result<()> {
    if arguments.json {
        return say_json(json);
    }
    let report = &json.report;
    let Report { width, height, rule, .. } = report;
    let surface = report.surface.as_deref().unwrap_or("torus");
    let corner = report.corner.as_ref().map(|Corner { x, y }| format!(" from ({x}, {y})"));
    let mut lines = vec![
        format!("{surface:<11} {width}x{height}{}, rule {rule}", corner.unwrap_or_default()),
        format!("generation  {}", report.generation),
        format!("population  {}", report.population),
        format!(
            "checksum    {}",
            report.checksum.as_deref().unwrap_or("none, since the pattern is huge")
        ),
    ];
    lines
        .extend(report.chance.iter().map(|ChanceReport { update_probability, noise, chance_seed }| {
        format!(
            "chance      update probability {update_probability}, noise {noise}, seed {chance_seed}"
        )
    }));
    lines.extend(report.states.iter().map(|counts| format!("states      {:?}, from 0", counts)));
    if let Some(Stable { period: Some(period), stable_since: Some(since), .. }) = json.stability {
        // A resumed run cannot see the generations before its first.
        let earlier = if since == first && first > 0 { " or earlier" } else { "" };
        let since = grouped(since);
        lines.push(format!("stable      since generation {since}{earlier}, with period {period}"));
    } else if json.stability.is_some() {
        lines.push("stable      not yet".to_owned());
    }
    lines.extend(json.census.map(|census| census.line()));
    let seconds = report.step_seconds;
    if report.generation > first && seconds > 0.0 {
        let generations = si((report.generation - first) as f64 / seconds);
        let rate = match report.cell_updates_per_second {
            Some(updates) => format!("{} cell updates", si(updates)),
            None => format!("{} generations", generations.trim_end()),
        };
        lines.push(format!("speed       {rate}/s, for {seconds:.2} s"));
    }
    let prints_pattern = arguments.output.iter().any(|path| is_dash(path));
    let prints_csv = arguments.stats.iter().chain(&arguments.census).any(|path| is_stdout(path));
    say_summary(&lines, prints_pattern || prints_csv)
}

pub(super) fn print_profile(profile: &Profile, total: Duration, timestamps: bool) {
    note!("profile, by {}:", if timestamps { "the GPU's timestamps" } else { "the host's clock" });
    let mut phases = profile.totals();
    phases.push(("other", total.saturating_sub(phases.iter().map(|phase| phase.1).sum())));
    for (name, time) in phases {
        let percent = 100.0 * time.div_duration_f64(total);
        note!("  {name:<9} {:>9.3} s {percent:>5.1}%", time.as_secs_f64());
    }
}
