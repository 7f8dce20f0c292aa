//! What `identify` tells people.

use super::{Identity, ObjectCount};
use teralife_core::{
    Behaviour,
    units::{self, grouped},
};

/// What has been found out about a pattern.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Verdict {
    Known(Identity),
    /// It had neither settled nor grown steadily by the limit, or by the time that it had grown too large.
    Unsettled {
        generation: u64,
        population: u64,
        is_overgrown: bool,
    },
}

impl Verdict {
    pub(super) fn identity(self) -> Option<Identity> {
        if let Self::Known(identity) = self { Some(identity) } else { None }
    }

    /// The verdict as lines for people to read, each a label and a value.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        let identity = match self {
            Self::Known(identity) => identity,
            &Self::Unsettled { generation, population, is_overgrown } => {
                let limit = if is_overgrown { ", too many to follow" } else { "" };
                return vec![
                    ("kind", format!("not repeated by generation {}", grouped(generation))),
                    ("population", format!("{} by then{limit}", units::cells(population))),
                ];
            }
        };
        let kind = match (identity.behaviour, identity.transient) {
            (behaviour, 0) => behaviour.to_string(),
            (Behaviour::Empty, last) => format!("dies out at generation {}", grouped(last)),
            (Behaviour::Methuselah, _) => identity.behaviour.to_string(),
            (behaviour, first) => format!("{behaviour} from generation {}", grouped(first)),
        };
        let mut lines = vec![("kind", kind)];
        if identity.behaviour == Behaviour::Empty {
            return lines;
        }
        lines.extend(identity.name.map(|name| ("name", name.to_owned())));
        lines.extend(identity.apgcode.clone().map(|code| ("apgcode", code)));
        if identity.behaviour == Behaviour::Methuselah {
            lines.push(("lifespan", grouped(identity.transient)));
        }
        lines.push(("period", identity.period.to_string()));
        if let Some(speed) = identity.speed() {
            lines.push(("dx, dy", format!("{}, {}", identity.dx, identity.dy)));
            lines.push(("speed", speed));
        }
        if identity.growth > 0 {
            lines.push(("growth", format!("{} in each period", units::cells(identity.growth))));
            return lines;
        }
        let mut population = grouped(identity.min_population);
        if identity.max_population > identity.min_population {
            population += &format!(" to {}", grouped(identity.max_population));
        }
        lines.push(("population", population));
        if identity.census.iter().map(|kind| kind.count).sum::<u64>() > 1 {
            let entry = |kind: &ObjectCount| {
                format!("{} × {}", grouped(kind.count), kind.name.unwrap_or(&kind.apgcode))
            };
            lines.push(("census", Vec::from_iter(identity.census.iter().map(entry)).join(", ")));
        }
        lines
    }
}
