//! What `search` says at its end, as text or as JSON.

use crate::{
    Find, Haul, Lifespan, Result, Search,
    cli::soups::rate_text,
    engine::Description,
    format::fragment,
    lab::census::headline,
    units::{counted, grouped},
};

/// The rare finds of a `haul`, each with its first soup, in the order of those.
pub(super) fn rare_finds(haul: &Haul) -> Vec<(&Find, u64)> {
    let rare = haul.finds.iter().filter(|(find, _)| find.is_rare());
    let mut finds = Vec::from_iter(
        rare.filter_map(|(find, sightings)| Some((find, *sightings.soups.first()?))),
    );
    finds.sort_by_key(|&(find, soup)| (soup, find));
    finds
}

pub(super) fn title(find: &Find) -> String {
    match (find.apgcode(), find.name()) {
        (Some(code), Some(name)) => format!("{code} ({name})"),
        (code, name) => name.unwrap_or_else(|| code.unwrap_or_default().to_owned()),
    }
}

#[derive(serde::Serialize)]
struct RareFind {
    apgcode: Option<String>,
    name: Option<String>,
    soup: u64,
    rle: String,
}

#[derive(serde::Serialize)]
pub(super) struct Summary {
    root: String,
    symmetry: String,
    rule: String,
    soups: u64,
    objects: u64,
    species: usize,
    growing: u64,
    unsettled: u64,
    rare: Vec<RareFind>,
    longest: Vec<Lifespan>,
    engine: String,
    adapter: Option<String>,
    host_share: Option<f64>,
    seconds: f64,
    soups_per_second: f64,
}

impl Summary {
    /// This run has done so many `new_soups` of the `haul` in so many `seconds`.
    pub fn of(
        search: &Search,
        haul: &Haul,
        engine: Description,
        (new_soups, seconds): (u64, f64),
        host_share: Option<f64>,
    ) -> Result<Self> {
        let recipe = &search.0;
        let count = |is_wanted: fn(&Find) -> bool| {
            haul.finds.iter().filter(|it| is_wanted(&it.0)).map(|it| it.1.count).sum()
        };
        let rare = |(find, soup): (&Find, u64)| {
            let rle = fragment(&search.cells_of(find, soup)?, recipe.rule)?;
            Ok(RareFind {
                apgcode: find.apgcode().map(str::to_owned),
                name: find.name(),
                soup,
                rle,
            })
        };
        Ok(Self {
            root: recipe.root.clone(),
            symmetry: recipe.symmetry.to_string(),
            rule: recipe.rule.to_string(),
            soups: haul.soups,
            objects: haul.objects(),
            species: haul.finds.iter().filter(|it| it.0.apgcode().is_some()).count(),
            growing: count(|find| matches!(find, Find::Growth { .. })),
            unsettled: count(|find| *find == Find::Unsettled),
            rare: rare_finds(haul).into_iter().map(rare).collect::<Result<_>>()?,
            longest: haul.longest.clone(),
            engine: engine.kind.to_string(),
            adapter: engine.adapter,
            host_share,
            seconds,
            soups_per_second: if new_soups > 0 { new_soups as f64 / seconds } else { 0.0 },
        })
    }

    pub fn lines(&self, haul: &Haul) -> Vec<String> {
        let Self { root, symmetry, rule, seconds, .. } = self;
        let mut lines = vec![
            format!(
                "soups       {} of root {root}, symmetry {symmetry}, rule {rule}",
                grouped(self.soups)
            ),
            format!("census      {}", headline(self.objects, self.species, 0)),
        ];
        let mut list = |label: &str, entries: Vec<String>| {
            let labels = std::iter::once(label).chain(std::iter::repeat(""));
            lines.extend(labels.zip(entries).map(|(label, entry)| format!("{label:<12}{entry}")));
        };
        let objects = haul.finds.iter().filter(|it| it.0.apgcode().is_some());
        list(
            "commonest",
            objects
                .take(5)
                .map(|(find, it)| format!("{} × {}", grouped(it.count), title(find)))
                .collect(),
        );
        for (label, count) in [("growing", self.growing), ("unsettled", self.unsettled)] {
            list(
                label,
                Vec::from_iter(
                    (count > 0).then(|| counted(count, "soup") + ", whose objects are not counted"),
                ),
            );
        }
        let lifespan = |it: &Lifespan| {
            format!("{} in soup {}", counted(it.generations, "generation"), it.soup)
        };
        list("longest", self.longest.iter().map(lifespan).collect());
        if self.soups_per_second > 0.0 {
            list(
                "speed",
                vec![format!("{}, for {seconds:.2} s", rate_text(self.soups_per_second))],
            );
            list(
                "on the host",
                Vec::from_iter(
                    self.host_share
                        .map(|share| format!("{:.0}% of the generations", 100.0 * share)),
                ),
            );
        }
        lines
    }
}
