//! Links to a world and a view: `?size=512x512&soup=0.4&seed=7`, `?pattern=acorn`, `#rle=…`.
//!
//! A link names no address, so it cannot make the page fetch anything.

use super::scenes::{fresh_seed, showcase};
use crate::{
    EngineKind, Error, ErrorKind, Result, Size, Soup,
    error::bail,
    format::{Source, builtin, is_apgcode},
    life::RuleText,
    progress::Progress,
    world::{Start, Surface, World},
};

/// Chat programs and older servers cut off longer links.
pub(crate) const LONGEST: usize = 32_000;

#[derive(Debug, Default)]
pub(crate) struct Link {
    /// `None` if the link names no world.
    pub world: Option<World>,
    pub generation: Option<u64>,
    pub centre: [Option<f64>; 2],
    /// CSS pixels along a cell.
    pub zoom: Option<f64>,
    pub autoplay: bool,
}

fn pairs(link: &str) -> impl Iterator<Item = (String, String)> {
    let parameters = link.split_once(['?', '#']).map_or("", |parts| parts.1);
    // A hand-made `#rle=` may hold more # characters, as comments.
    let (query, fragment) = if link.split('?').next().is_some_and(|start| start.contains('#')) {
        ("", parameters)
    } else {
        parameters.split_once('#').unwrap_or((parameters, ""))
    };
    [query, fragment]
        .into_iter()
        .flat_map(|part| form_urlencoded::parse(part.as_bytes()).into_owned())
}

pub(crate) fn encode(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}

/// The engine that a link asks for. It is chosen once, before the page starts.
pub(crate) fn engine(link: &str) -> Result<EngineKind> {
    let asked = pairs(link).filter(|pair| pair.0 == "engine").last();
    match asked.as_ref().map(|pair| pair.1.as_str()) {
        None | Some("auto") => Ok(EngineKind::Auto),
        Some("gpu") => Ok(EngineKind::Gpu),
        Some("cpu") => Ok(EngineKind::Cpu),
        Some(_) => bail!(Argument, "the link's engine is not auto, gpu or cpu"),
    }
}

impl Link {
    pub async fn parse(link: &str, progress: &Progress) -> Result<Self> {
        engine(link)?;
        let pairs: Vec<_> = pairs(link).collect();
        let text = |key: &str| pairs.iter().rfind(|pair| pair.0 == key).map(|pair| pair.1.as_str());
        let wrong = |key: &str, what: &str| {
            Error::new(ErrorKind::Argument, format!("the link's {key} is not {what}"))
        };
        let number = |key: &str| {
            text(key)
                .map(|text| {
                    text.parse()
                        .ok()
                        .filter(|number: &f64| number.abs() < 1e12)
                        .ok_or_else(|| wrong(key, "a number"))
                })
                .transpose()
        };
        let whole = |key: &str| {
            text(key)
                .map(|text| text.parse::<u64>().map_err(|_| wrong(key, "a whole number")))
                .transpose()
        };

        let rule = text("rule").map(str::parse::<RuleText>).transpose()?;
        let size =
            text("size").map(str::parse::<Size>).transpose()?.or(rule.and_then(|rule| rule.torus));
        let rule = rule.map(|text| text.rule);
        let surface = match text("surface") {
            None => None,
            Some("torus") => Some(Surface::Torus),
            Some("plane") => Some(Surface::Plane),
            Some(_) => return Err(wrong("surface", "torus or plane")),
        };
        let cells = match (text("rle"), text("pattern")) {
            (Some(rle), _) => Some(rle.to_owned()),
            (_, Some(code)) if is_apgcode(code) => Some(code.to_owned()),
            (_, Some(name)) => Some(
                builtin::find(name)
                    .ok_or_else(|| wrong("pattern", "one of the built-in patterns"))?
                    .rle(),
            ),
            _ => None,
        };
        let start = match (cells, number("soup")?) {
            (Some(_), Some(_)) => {
                bail!(Argument, "the link has both a pattern and a soup: keep one")
            }
            (Some(cells), _) => Some(Start::Pattern(Box::new(
                crate::Pattern::read(Source::bytes(cells, None), rule, progress).await?,
            ))),
            (_, Some(density)) => {
                Some(Start::Soup(Soup::new(density, whole("seed")?.unwrap_or_else(fresh_seed))?))
            }
            _ => (size.is_some() || surface == Some(Surface::Plane)).then_some(Start::Empty),
        };
        let world = match start {
            Some(start) => Some(World::on(surface, start, size, rule)?),
            None => rule.map(|rule| showcase(Some(rule))).transpose()?,
        };
        let (centre, zoom) =
            ([number("x")?, number("y")?], number("zoom")?.filter(|&zoom| zoom > 0.0));
        Ok(Self {
            world,
            generation: whole("generation")?,
            centre,
            zoom,
            autoplay: matches!(text("autoplay"), Some("1" | "true")),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(link: &str) -> Result<Link> {
        pollster::block_on(Link::parse(link, &Progress::default()))
    }

    #[test]
    fn links_give_worlds_and_views() {
        let link =
            parse("?size=512x300&rule=B36/S23&soup=0.5&seed=7&x=-3.5&zoom=4&autoplay=1&utm=1")
                .unwrap();
        let world = link.world.unwrap();
        assert_eq!(
            (world.size, world.rule.to_string()),
            (Size::of(512, 300), "B36/S23".to_owned())
        );
        assert!(matches!(world.start, Start::Soup(soup) if soup == Soup::half_full(7)));
        assert_eq!((link.centre, link.zoom, link.autoplay), ([Some(-3.5), None], Some(4.0), true));

        let rle = "#C 100% & more?\nx = 3, y = 1, rule = B3/S23:T9,9\n3o!";
        for link in [format!("?x=1#rle={}", encode(rle)), format!("#rle={}&x=1", encode(rle))] {
            let world = parse(&link).unwrap().world.unwrap();
            assert_eq!(
                (world.size, world.pattern().unwrap().comments().next()),
                (Size::of(9, 9), Some("100% & more?"))
            );
        }
        let size = |link| parse(link).unwrap().world.unwrap().size;
        for link in ["?pattern=acorn", "#rle=3o!", "?surface=plane"] {
            assert_eq!(size(link), Size::PLANE, "{link}");
        }
        for link in ["?pattern=acorn&surface=torus", "?pattern=acorn&rule=B0/S", "?soup=0.5"] {
            assert_eq!(size(link), Size::DEFAULT, "{link}");
        }
        assert!(parse("").unwrap().world.is_none());
    }

    #[test]
    fn bad_links_say_why() {
        for (link, why) in [
            ("?pattern=elsewhere/a.rle", "built-in"),
            ("?soup=NaN", "not a number"),
            ("?engine=fast", "auto, gpu or cpu"),
            ("?surface=sphere", "torus or plane"),
            ("?surface=plane&size=9", "has no size"),
            ("?surface=plane&rule=B0/S", "B0"),
            ("?soup=2", "from 0 to 1"),
            ("?size=0", "cannot be"),
            ("?size=2&pattern=acorn", "width of 7"),
        ] {
            assert!(parse(link).unwrap_err().to_string().contains(why), "{link}");
        }
    }
}
