//! The `identify` command, which says what kind of object a pattern is.

use std::path::PathBuf;

use super::{
    progress_bar::watch,
    world::{RuleArguments, generations, open},
};
use crate::{
    Identity, ObjectCount, Result, Rule, Size,
    lab::identify::{USUAL_LIMIT, Verdict, examine_pattern},
    progress::Progress,
};

const EXAMPLES: &str = "\
Examples:
  teralife identify lwss
  teralife identify find.rle --rule HighLife --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// A pattern file (- is stdin), an apgcode, or a name from `teralife patterns`
    #[arg(value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,
    #[command(flatten)]
    rule: RuleArguments,
    /// Give up if the pattern is not known by this generation, or by ten million
    #[arg(long, value_name = "LIMIT", default_value_t = USUAL_LIMIT, value_parser = generations::<u64>)]
    generations: u64,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

fn json(verdict: &Verdict, rule: Rule) -> serde_json::Value {
    let (identity, generations): (Option<&Identity>, u64) = match verdict {
        Verdict::Known(identity) => (Some(identity), identity.transient + identity.period),
        Verdict::Unsettled { generation, .. } => (None, *generation),
    };
    let kind = |it: &ObjectCount| serde_json::json!({"apgcode": it.apgcode, "name": it.name, "count": it.count});
    serde_json::json!({
        "rule": rule.to_string(),
        "generations": generations,
        "kind": identity.map_or("unknown".to_owned(), |found| found.behaviour.to_string()),
        "name": identity.map(|found| found.name),
        "apgcode": identity.map(|found| &found.apgcode),
        "transient": identity.map(|found| found.transient),
        "period": identity.map(|found| found.period),
        "dx": identity.map(|found| found.dx),
        "dy": identity.map(|found| found.dy),
        "speed": identity.map(Identity::speed),
        "min_population": identity.map(|found| found.min_population),
        "max_population": identity.map(|found| found.max_population),
        "growth": identity.map(|found| found.growth),
        "census": identity.map(|found| Vec::from_iter(found.census.iter().map(kind))),
    })
}

pub(super) fn identify(arguments: &Arguments) -> Result<()> {
    let overriding = arguments.rule.read()?.map(|text| text.rule);
    let pattern = open(&arguments.file, overriding, None)?;
    let rule = overriding.or(pattern.rule()).unwrap_or_default();
    for warning in pattern.conversion_warnings(rule) {
        note!("note: {warning}");
    }
    let progress = Progress::default();
    let size = pattern.size().unwrap_or(Size::PLANE);
    let search = examine_pattern(&pattern, rule, arguments.generations, &progress);
    let verdict = watch("identifying", &progress, search)?;
    if matches!(verdict, Verdict::Unsettled { .. }) {
        if !size.is_plane() {
            note!(
                "note: it was run on the plane; `run --until-stable` follows it on {}",
                size.name()
            );
        }
        note!(
            "note: more --generations may show how it ends, and `run --census` names its objects so far"
        );
    }
    if arguments.json {
        return say!("{}", json(&verdict, rule));
    }
    say!("{:<12}{rule}", "rule")?;
    verdict.lines().iter().try_for_each(|(label, value)| say!("{label:<12}{value}"))
}
