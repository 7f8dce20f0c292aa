//! Links to a world and a view: `?size=512x512&soup=0.4&seed=7`, `?pattern=acorn`, `#rle=…`.
//!
//! A link names no address, so it cannot make the page fetch anything.

use super::{
    scenes::{fresh_seed, showcase},
    status::CameraTarget,
};
use crate::{
    Chance, EngineKind, Pattern, Result, Rule, Size, Soup,
    error::bail,
    format::{Source, builtin, is_apgcode},
    life::{Surface, SurfaceText},
    progress::Progress,
    rules::RuleText,
    world::{Start, World},
};

/// Chat programs and older servers cut off longer links.
pub(crate) const LONGEST: usize = 32_000;

#[derive(Debug)]
pub(crate) struct Link {
    pub world: Option<World>,
    /// The world still opens if the view has a mistake.
    pub view: Result<LinkView>,
}

/// What to do with the world once it is open, and where to look.
#[derive(Debug)]
pub(crate) struct LinkView {
    pub generation: Option<u64>,
    pub camera: CameraTarget,
    pub autoplay: bool,
}

/// The names and values in a link's query and fragment. Names that are not ours are ignored, since
/// other sites add their own to the links that they pass on.
struct Parameters(Vec<(String, String)>);

impl Parameters {
    fn of(link: &str) -> Self {
        let parameters = link.split_once(['?', '#']).map_or("", |parts| parts.1);
        // A hand-made `#rle=` may hold more # characters, as comments.
        let (query, fragment) = if link.split('?').next().is_some_and(|start| start.contains('#')) {
            ("", parameters)
        } else {
            parameters.split_once('#').unwrap_or((parameters, ""))
        };
        let parts = [query, fragment].into_iter();
        Self(parts.flat_map(|part| form_urlencoded::parse(part.as_bytes()).into_owned()).collect())
    }

    fn text(&self, key: &str) -> Result<Option<&str>> {
        let mut values = self.0.iter().filter(|pair| pair.0 == key).map(|pair| pair.1.as_str());
        let first = values.next();
        if values.any(|value| Some(value) != first) {
            bail!(Argument, "the link gives {key} two values: keep one");
        }
        Ok(first)
    }

    /// Parses the value of `key`, if there is one. If `read` fails, the error says what was
    /// `expected`.
    fn get<T>(
        &self,
        key: &str,
        expected: &str,
        read: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        match self.text(key)?.map(read) {
            Some(None) => bail!(Argument, "the link's {key} is not {expected}"),
            value => Ok(value.flatten()),
        }
    }

    fn number(&self, key: &str) -> Result<Option<f64>> {
        self.get(key, "a number", number)
    }

    fn whole_number(&self, key: &str) -> Result<Option<u64>> {
        self.get(key, "a whole number", |text| text.parse().ok())
    }

    /// The first cells, if the link names any.
    async fn start(&self, rule: Option<Rule>, progress: &Progress) -> Result<Option<Start>> {
        let named = self.get("pattern", "a built-in pattern or an apgcode", |name| {
            if is_apgcode(name) { Some(name.to_owned()) } else { Some(builtin::find(name)?.rle()) }
        })?;
        let rle = self.text("rle")?.map(str::to_owned);
        let mistake = match (named, rle, self.number("soup")?, self.whole_number("seed")?) {
            (None, None, None, None) => return Ok(None),
            (Some(text), None, None, None) | (None, Some(text), None, None) => {
                let pattern = Pattern::read(Source::bytes(text, None), rule, progress).await?;
                return Ok(Some(Start::Pattern(Box::new(pattern))));
            }
            (None, None, Some(density), seed) => {
                return Ok(Some(Start::Soup(Soup::new(density, seed.unwrap_or_else(fresh_seed))?)));
            }
            (Some(_), Some(_), ..) => "both pattern and rle: keep one",
            (_, _, Some(_), _) => "both a pattern and a soup: keep one",
            (_, _, None, Some(_)) => "a seed but no soup: add soup, or leave out seed",
        };
        bail!(Argument, "the link has {mistake}")
    }

    async fn world(&self, progress: &Progress) -> Result<Option<World>> {
        let (world, seed) =
            (self.certain_world(progress).await?, self.whole_number("chance_seed")?);
        let (update, noise) = (self.number("update_probability")?, self.number("noise")?);
        if update.or(noise).is_none() {
            if seed.is_some() {
                bail!(
                    Argument,
                    "the link has a chance_seed but no chance: add update_probability or noise"
                );
            }
            return Ok(world);
        }
        let world = world.map_or_else(|| showcase(None), Ok)?;
        let seed = seed.or(self.whole_number("seed")?).unwrap_or_else(fresh_seed);
        world.with_chance(Chance::new(update.unwrap_or(1.0), noise.unwrap_or(0.0), seed)?).map(Some)
    }

    /// The world, but for its chance.
    async fn certain_world(&self, progress: &Progress) -> Result<Option<World>> {
        let rule = self.text("rule")?.map(str::parse::<RuleText>).transpose()?;
        let size = self.text("size")?.map(str::parse::<Size>).transpose()?;
        let surface = self.text("surface")?.map(str::parse).transpose()?;
        let names_surface = size.or(rule.and_then(|text| text.size)).is_some()
            || surface.is_some_and(|surface| surface != SurfaceText::Named(Surface::Torus));
        match self.start(rule.map(|text| text.rule), progress).await? {
            None if !names_surface => rule.map(|text| showcase(Some(text.rule))).transpose(),
            start => World::on(surface, start.unwrap_or(Start::Empty), size, rule).map(Some),
        }
    }

    fn camera(&self) -> Result<CameraTarget> {
        let positive = |text: &str| number(text).filter(|&value| value > 0.0);
        let centre = [self.number("x")?, self.number("y")?];
        let zoom = self.get("zoom", "a number above 0", positive)?;
        let cells = self.get("view", "two numbers above 0, such as 120x80", |text| {
            let (across, down) = text.split_once('x')?;
            Some([positive(across)?, positive(down)?])
        })?;
        match (centre, zoom, cells) {
            (_, _, None) => Ok(CameraTarget::At(centre, zoom)),
            (_, Some(_), Some(_)) => bail!(Argument, "the link has both zoom and view: keep one"),
            ([Some(x), Some(y)], None, Some(cells)) => {
                Ok(CameraTarget::Showing { centre: [x, y], cells })
            }
            _ => bail!(Argument, "the link has a view but not its middle: give both x and y"),
        }
    }

    fn view(&self) -> Result<LinkView> {
        let autoplay = self.get("autoplay", "1, 0, true or false", |text| match text {
            "1" | "true" => Some(true),
            "0" | "false" => Some(false),
            _ => None,
        })?;
        Ok(LinkView {
            generation: self.whole_number("generation")?,
            camera: self.camera()?,
            autoplay: autoplay.unwrap_or(false),
        })
    }
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.abs() < 1e12)
}

pub(crate) fn encode(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}

/// The parameters for a view of so many `cells` across and down, which any screen can then fit.
pub(crate) fn view_query([x, y]: [f64; 2], cells: [f64; 2]) -> String {
    let rounded = |value: f64| (value * 1000.0).round() / 1000.0;
    let [x, y] = [x, y].map(rounded);
    let [across, down] = cells.map(|count| rounded(count.max(0.001)));
    format!("x={x}&y={y}&view={across}x{down}")
}

/// The parameters for a soup, with the shortest density that gives the same cells.
pub(crate) fn soup_query(soup: Soup) -> String {
    let (exact, seed) = (soup.density(), soup.seed());
    let mut rounded = (1..=10).filter_map(|digits| number(&format!("{exact:.digits$}")));
    let density = rounded.find(|&density| Soup::new(density, seed).is_ok_and(|same| same == soup));
    format!("soup={}&seed={seed}", density.unwrap_or(exact))
}

/// The parameters for a `chance`, each after an `&`.
pub(crate) fn chance_query(chance: Chance) -> String {
    let (update, noise, seed) = (chance.update_probability(), chance.noise(), chance.seed());
    if chance == Chance::NONE {
        String::new()
    } else {
        format!("&update_probability={update}&noise={noise}&chance_seed={seed}")
    }
}

/// The engine that a link asks for. It is chosen once, before the page starts.
pub(crate) fn engine(link: &str) -> Result<EngineKind> {
    let named = |name: &str| EngineKind::named(name).filter(|&kind| kind != EngineKind::Reference);
    Ok(Parameters::of(link).get("engine", "auto, gpu, cpu or hashlife", named)?.unwrap_or_default())
}

impl Link {
    pub async fn parse(link: &str, progress: &Progress) -> Result<Self> {
        engine(link)?;
        let parameters = Parameters::of(link);
        Ok(Self { world: parameters.world(progress).await?, view: parameters.view() })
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
        let LinkView { camera, autoplay, .. } = link.view.unwrap();
        assert!(autoplay && matches!(camera, CameraTarget::At([Some(-3.5), None], Some(4.0))));
        assert!(!parse("?autoplay=false").unwrap().view.unwrap().autoplay);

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
        for link in ["?pattern=acorn&surface=torus", "?pattern=acorn&rule=/0/3", "?soup=0.5"] {
            assert_eq!(size(link), Size::DEFAULT, "{link}");
        }
        assert!(parse("").unwrap().world.is_none());
    }

    #[test]
    fn a_soup_is_shared_with_the_density_that_was_typed() {
        for density in [0.0, 0.37, 0.1, 0.000_001, 0.123_456_789, 1.0] {
            let query = soup_query(Soup::new(density, 7).unwrap());
            assert_eq!(query, format!("soup={density}&seed=7"));
        }
        let third = Soup::new(1.0 / 3.0, 7).unwrap();
        let world = parse(&format!("?{}", soup_query(third))).unwrap().world.unwrap();
        assert!(matches!(world.start, Start::Soup(soup) if soup == third));
    }

    #[test]
    fn a_link_carries_chance() {
        let chance = Chance::new(0.9, 1e-4, 7).unwrap();
        let shared = format!("?size=9{}#rle=3o!", chance_query(chance));
        for link in [&shared, "?soup=0.5&seed=7&update_probability=0.9&noise=0.0001"] {
            assert_eq!(parse(link).unwrap().world.unwrap().rule.chance(), chance);
        }
    }

    #[test]
    fn bad_links_say_why() {
        for (link, why) in [
            ("?pattern=elsewhere/a.rle", "built-in"),
            ("?soup=NaN", "not a number"),
            ("?engine=fast", "auto, gpu, cpu or hashlife"),
            ("?surface=moon", "not a surface"),
            ("?surface=plane&size=9", "has no size"),
            ("?surface=plane&rule=/0/3", "B0"),
            ("?soup=2", "from 0 to 1"),
            ("?size=0", "cannot be"),
            ("?size=2&pattern=acorn", "width of 7"),
            ("?pattern=acorn#rle=3o!", "both pattern and rle"),
            ("?soup=0.5#rle=3o!", "both a pattern and a soup"),
            ("?pattern=acorn&seed=7", "a seed but no soup"),
            ("?size=10&size=20", "size two values"),
        ] {
            assert!(parse(link).unwrap_err().to_string().contains(why), "{link}");
        }
    }

    #[test]
    fn a_bad_view_is_an_error_that_spares_the_world() {
        let numbers = ["autoplay=yes", "zoom=-1", "zoom=0", "zoom=big", "x=NaN", "generation=-1"];
        let views = ["view=9", "view=9x0&x=0&y=0", "view=9x9&x=0", "view=9x9&x=0&y=0&zoom=2"];
        for wrong in numbers.into_iter().chain(views) {
            let link = parse(&format!("?pattern=acorn&{wrong}")).unwrap();
            let key = wrong.split('=').next().unwrap();
            assert!(link.view.unwrap_err().to_string().contains(key), "{wrong}");
            assert!(link.world.is_some());
        }
    }
}
