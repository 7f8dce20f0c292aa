//! The classic patterns that teralife knows by name.

/// What a pattern is known to do. Tests check each claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    StillLife,
    /// The number is its period.
    Oscillator(u64),
    /// The numbers are its period, and the cells that it moves in that time.
    Spaceship(u64, u64),
    /// It makes one more glider in this many generations.
    Gun(u64),
    /// Once under way, it lays one more piece of its trail in this many generations.
    Puffer(u64),
    /// The numbers are its lifespan and its final population.
    Methuselah(u64, u64),
    /// There are two of it after this many generations.
    Replicator(u64),
}

use Kind::{Gun, Methuselah, Oscillator, Puffer, Replicator, Spaceship, StillLife};

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&match *self {
            StillLife => "still life".to_owned(),
            Oscillator(period) => format!("oscillator, period {period}"),
            Spaceship(period, 1) => format!("spaceship, c/{period}"),
            Spaceship(period, cells) => format!("spaceship, {cells}c/{period}"),
            Gun(period) => format!("gun, period {period}"),
            Puffer(period) => format!("puffer, period {period}"),
            Methuselah(lifespan, _) => format!("methuselah, lives {lifespan}"),
            Replicator(period) => format!("replicator, period {period}"),
        })
    }
}

pub struct Builtin {
    pub name: &'static str,
    pub kind: Kind,
    pub credit: &'static str,
    pub about: &'static str,
    pub rule: &'static str,
    cells: &'static str,
}

impl Builtin {
    const fn under(self, rule: &'static str) -> Self {
        Self { rule, ..self }
    }

    pub fn rle(&self) -> String {
        let Self { name, credit, about, rule, cells, .. } = self;
        format!("#N {name}\n#O {credit}\n#C {about}\n#r {rule}\n{cells}!\n")
    }
}

/// The pattern of this name, whatever its case and punctuation.
pub fn find(name: &str) -> Option<&'static Builtin> {
    let plain = |name: &str| name.to_lowercase().replace([' ', '-', '_', '\''], "");
    let wanted = match plain(name).as_str() {
        "gosper" | "gospergun" | "glidergun" | "gun" => "gosperglidergun".to_owned(),
        other => other.to_owned(),
    };
    ALL.iter().find(|pattern| plain(pattern.name) == wanted)
}

const fn pattern(
    name: &'static str,
    kind: Kind,
    credit: &'static str,
    about: &'static str,
    cells: &'static str,
) -> Builtin {
    Builtin { name, kind, credit, about, rule: "B3/S23", cells }
}

const CONWAY: &str = "John Conway, 1970";
const GROUP: &str = "John Conway's group, 1970";

#[rustfmt::skip]
pub const ALL: [Builtin; 35] = [
    pattern("glider", Spaceship(4, 1), "Richard Guy, 1969",
        "The smallest thing that travels. It goes diagonally.", "bo$2bo$3o"),
    pattern("gosper-glider-gun", Gun(30), "Bill Gosper, 1970",
        "Two shuttles collide and make gliders: the first proof of endless growth.",
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o"),
    pattern("r-pentomino", Methuselah(1103, 116), "John Conway, 1969",
        "Five cells that boil for a thousand generations and throw six gliders.", "b2o$2o$bo"),
    pattern("acorn", Methuselah(5206, 633), "Charles Corderman, 1971",
        "Seven cells that grow into a wide field of ash.", "bo$3bo$2o2b3o"),
    pattern("pulsar", Oscillator(3), CONWAY,
        "Large and symmetric, yet common in soups.",
        "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o"),
    pattern("puffer-train", Puffer(140), "Bill Gosper, 1971",
        "Two spaceships escort an explosion that leaves a broad, dirty trail.",
        "b3o11b3o$o2bo10bo2bo$3bo4b3o6bo$3bo4bo2bo5bo$2bo4bo8bo"),
    pattern("block", StillLife, "John Conway, 1969", "The commonest thing that never changes.", "2o$2o"),
    pattern("beehive", StillLife, GROUP, "What a row of four cells becomes.", "b2o$o2bo$b2o"),
    pattern("loaf", StillLife, GROUP, "A beehive with one corner pushed out.", "b2o$o2bo$bobo$2bo"),
    pattern("boat", StillLife, GROUP, "The only still life of five cells.", "2o$obo$bo"),
    pattern("eater", StillLife, "Bill Gosper's group, 1971", "Swallows a glider and mends itself.", "2o$obo$2bo$2b2o"),
    pattern("blinker", Oscillator(2), "John Conway, 1969", "Three cells that turn back and forth.", "3o"),
    pattern("toad", Oscillator(2), "Simon Norton, 1970", "Two offset rows that puff in and out.", "b3o$3o"),
    pattern("beacon", Oscillator(2), CONWAY, "Two blocks whose touching corners flash.", "2o$2o$2b2o$2b2o"),
    pattern("figure-eight", Oscillator(8), "Simon Norton, 1970",
        "Two squares that swell and shrink.", "3o$3o$3o$3b3o$3b3o$3b3o"),
    pattern("koks-galaxy", Oscillator(8), "Jan Kok, 1971",
        "Four arms that seem to spin.", "2ob6o$2ob6o$2o$2o5b2o$2o5b2o$2o5b2o$7b2o$6ob2o$6ob2o"),
    pattern("tumbler", Oscillator(14), "George Collins, 1970",
        "Turns upside down every seven generations.", "bo5bo$obo3bobo$o2bobo2bo$2bo3bo$2b2ob2o"),
    pattern("pentadecathlon", Oscillator(15), CONWAY,
        "What a row of ten cells becomes.", "2bo4bo$2ob4ob2o$2bo4bo"),
    pattern("queen-bee-shuttle", Oscillator(30), "Bill Gosper, 1970",
        "Flies between two blocks, which eat the beehives that it lays.",
        "9bo$7bobo$6bobo$2o3bo2bo11b2o$2o4bobo11b2o$7bobo$9bo"),
    pattern("lwss", Spaceship(4, 2), CONWAY, "The lightweight spaceship.", "bo2bo$o$o3bo$4o"),
    pattern("mwss", Spaceship(4, 2), CONWAY, "The middleweight spaceship.", "3bo$bo3bo$o$o4bo$5o"),
    pattern("hwss", Spaceship(4, 2), CONWAY, "The heavyweight spaceship.", "3b2o$bo4bo$o$o5bo$6o"),
    pattern("weekender", Spaceship(7, 2), "David Eppstein, 2000", "The first ship of its speed, found by a search program.",
        "bo12bo$bo12bo$obo10bobo$bo12bo$bo12bo$2bo3b4o3bo$6b4o$2b4o4b4o2$4bo6bo$5b2o2b2o"),
    pattern("loafer", Spaceship(7, 1), "Josh Ball, 2013", "A slow ship that pushes a loaf ahead of it.",
        "b2o2bob2o$o2bo2b2o$bobo$2bo$8bo$6b3o$5bo$6bo$7b2o"),
    pattern("copperhead", Spaceship(10, 1), "zdr, 2016", "Small and very slow, and overlooked for decades.",
        "b2o2b2o$3b2o$3b2o$obo2bobo$o6bo2$o6bo$b2o2b2o$2b4o2$3b2o$3b2o"),
    pattern("simkin-glider-gun", Gun(120), "Michael Simkin, 2015", "A gun made of little more than blocks.",
        "2o5b2o$2o5b2o2$4b2o$4b2o5$22b2ob2o$21bo5bo$21bo6bo2b2o$21b3o3bo3b2o$26bo4$20b2o$20bo$21b3o$23bo"),
    pattern("blinker-puffer", Puffer(8), "Robert Wainwright, 1984", "Leaves a neat line of blinkers.",
        "3bo$bo3bo$o$o4bo$5o4$b2o$2ob3o$b4o$2b2o2$5b2o$3bo4bo$2bo$2bo5bo$2b6o"),
    pattern("ten-cell-growth", Puffer(288), "Paul Callahan, 1997",
        "The fewest cells that grow for ever: they start an engine that lays blocks.", "6bo$4bob2o$4bobo$4bo$2bo$obo"),
    pattern("diehard", Methuselah(130, 0), "discoverer unknown", "Lingers, and then leaves nothing at all.", "6bo$2o$bo3b3o"),
    pattern("b-heptomino", Methuselah(148, 28), CONWAY, "Rushes forward; the heart of many puffers.", "ob2o$3o$bo"),
    pattern("pi-heptomino", Methuselah(173, 55), CONWAY, "A symmetric explosion that soups are full of.", "3o$obo$obo"),
    pattern("thunderbird", Methuselah(243, 46), "Hugh Thompson, 1971", "Two blinkers that spread their wings.", "3o2$bo$bo$bo"),
    pattern("rabbits", Methuselah(17_331, 1744), "Andrew Trevorrow, 1986",
        "Nine cells that multiply for a very long time.", "o3b3o$3o2bo$bo"),
    pattern("replicator", Replicator(12), "Nathan Thompson, 1994",
        "Copies itself along a diagonal, under the rule HighLife.", "2b3o$bo2bo$o3bo$o2bo$3o").under("B36/S23"),
    pattern("wireworld-xor", Oscillator(36), "teralife's authors, 2026",
        "Two clocks feed a gate that passes an electron only if it comes alone, under the rule WireWorld.",
        ".5C$C5.3CBA10CB$.CAB2C16.A$21.4A$21.B2.BA7C$21.3CB$.5CBAC13.C$C8.13C$.8C").under("WireWorld"),
];
