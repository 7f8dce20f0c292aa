//! Files as people write them, round trips, and limits.

use std::io::Write;

use proptest::prelude::*;

use super::{Notes, builtin, builtin::Kind};
use crate::{
    ErrorKind, Format, Pattern, Rect, Rule, Size, Soup, Universe,
    engine::tests::{all_cells, on_cpu, seeded},
};

const GLIDER: [(i64, i64); 5] = [(0, -1), (1, 0), (-1, 1), (0, 1), (1, 1)];

fn universe(bytes: impl Into<Vec<u8>>, size: Size) -> crate::Result<Universe> {
    let pattern = Pattern::from_bytes(bytes)?;
    let mut universe = Universe::new(size, pattern.rule().unwrap_or_default(), &on_cpu())?;
    universe.load(&pattern).map(|()| universe)
}

fn live(bytes: impl Into<Vec<u8>>) -> Vec<(i64, i64)> {
    let bytes = bytes.into();
    let mut universe = universe(&bytes[..], Size::of(64, 64))
        .unwrap_or_else(|error| panic!("{:?}: {error}", String::from_utf8_lossy(&bytes)));
    all_cells(&mut universe)
        .live()
        .map(|(x, y, _)| (i64::from(x) - 32, i64::from(y) - 32))
        .collect()
}

fn written(universe: &mut Universe, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    universe.write(format, &mut bytes).unwrap();
    bytes
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

const CLEAN_GLIDERS: [&str; 7] = [
    "#N Glider\n#C café\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n",
    "#CXRLE Pos=-1,-1\nx = 3, y = 3\nbo$2bo$3o!\n",
    "!Name: Glider\n.O.\n..O\nOOO\n",
    "#Life 1.05\n#D A glider\n#N\n#P -1 -1\n.*\n..*\n#P -1 1\n***\n",
    "#Life 1.06\n0 -1\n1 0\n-1 1\n0 1\n1 1\n",
    "[M2] (golly 3.3)\n#R B3/S23\n$$$$$$*$.*$\n.......*$\n**$\n4 0 1 2 3\n",
    "xq4_456\n",
];

#[test]
fn every_format_survives_the_ways_that_text_is_saved() {
    for clean in CLEAN_GLIDERS {
        let wide = |text: &str, unit: fn(u16) -> [u8; 2]| {
            text.encode_utf16().flat_map(unit).collect::<Vec<u8>>()
        };
        let marked = format!("\u{FEFF}{clean}");
        let variants: [Vec<u8>; 14] = [
            clean.into(),
            marked.clone().into(),
            wide(&marked.replace('\n', "\r\n"), u16::to_le_bytes),
            wide(&marked, u16::to_be_bytes),
            wide(clean, u16::to_le_bytes),
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            clean.trim_end().into(),
            format!("\n\n \t{}\n\n", clean.replace('\n', "  \n \t")).into(),
            clean.replace(' ', "\u{A0}").into(),
            clean.chars().map(|c| c as u8).collect(),
            format!("```\n{clean}```\n").into(),
            format!("Code: Select all\n{clean}").into(),
            gzipped(clean.as_bytes()),
        ];
        for variant in variants {
            assert_eq!(live(variant), GLIDER, "{clean}");
        }
    }
}

#[test]
fn rle_as_people_write_it() {
    for text in [
        "bo$2bo$3o",
        "x=3,y=3\nbo$2bo$3o! and some words, o$o!",
        "x = 0, y = 0\nbo$2bo$3o!",
        "x = 2, y = 1\n3$5bo$6bo$4b3o!",
        "x = 3, y = 3, rule = B3/S23 bo$2bo$3o!",
        "x = 3, y = 3 bo$2bo$3o!",
        "X = 3, Y = 3, Rule = b3 / s23 : T64, 64\n.A$2.x$yzo!",
        "x=3,y=3\nbo$\n#C within\n2\nbo$\n3o! ",
        "#C see [M2] files\n#R -7 9\n#r 23/3\nbo$2bo$3o!",
        "Look what I found!\n[code]x = 3, y = 3, rule = Life\nbo$2bo$3o![/code]",
        "> x = 3, y = 3\n> bo$2bo$\n> 3o!",
        "x = 3, y = 3, rule = LifeHistory\nBAD$2BC$EAE!",
        "#C first\n#CXRLE Pos=9,9\nx = 3, y = 3\nbo$2bo$3o!",
        "#CXRLE Pos=63,-65\nbo$2bo$3o!",
    ] {
        assert_eq!(live(text), GLIDER, "{text}");
    }
    assert_eq!(live("x=1,y=4\no3$o!"), [(0, -2), (0, 1)]);
    assert_eq!(live("#C see [M2] files\nx=2,y=2\n2o$2o!").len(), 4);
    assert_eq!(live("1\n2o!").len(), 12);
    assert_eq!(live("x = 9, y = 5\no!"), [(-4, -2)]);
    assert_eq!(live("O\n\n*\n"), [(0, -1), (0, 1)]);
    assert_eq!(live("xp2_1y01z2"), [(-3, -3), (2, -3), (-3, 3)]);
    let mut row = universe("4o!", Size::of(16, 16)).unwrap();
    row.step(2).unwrap();
    let cells = all_cells(&mut row);
    assert_eq!(
        super::fragment(&cells.crop(cells.bounds().unwrap()).unwrap(), Rule::LIFE)
            .unwrap()
            .lines()
            .last(),
        Some("b2o$o2bo$b2o!")
    );
}

#[test]
fn what_is_wrong_or_ambiguous_is_refused_with_its_cause_and_line() {
    for (text, cause, line) in [
        ("x=1,y=1,rule=B39/S23\no!", "'9'", Some(1)),
        ("#C a\nx=1,y=1,rule=WireWorld\nA!", "WireWorld", Some(2)),
        ("x=1,y=1,rule=B3/S23:K9*,9\no!", "Klein", Some(1)),
        ("x=3,y=3,rule=B3/S2324bo$o!", "runs into the cells", Some(1)),
        ("x=2,y=2\no$\nok!", "'k'", Some(3)),
        ("x=2,y=2\no$\nB!", "state 2", Some(3)),
        ("x=2,y=2\n0o!", "count is 0", Some(2)),
        ("x=2,y=2\no$12", "cut short", Some(2)),
        ("x=2,y=2\n2o$\nx=1,y=1\no!", "one pattern at a time", Some(3)),
        ("#r B36/S23\nx=1,y=1,rule=B3/S23\no!", "two rules", Some(2)),
        ("#CXRLE Gen=-1\no!", "not a generation", Some(1)),
        ("99999999999999999999o!", "count is above", Some(1)),
        ("2000000000b2000000000bo$o!", "at most", None),
        ("!Name: x\n.O\nOX\n", "'X'", Some(3)),
        (" O\n  O\nOOO\n", "indented unevenly", Some(2)),
        ("!a\nO O\n", "space within a row", Some(2)),
        ("#Life 1.06\n1 2\n3\n", "not a position", Some(3)),
        ("#Life 1.06\n0 0\n9000000000 0\n", "at most", None),
        ("[M2]\n*$\n4 1 2 0 0\n", "before it is defined", Some(3)),
        ("[M2]\n*$\n5 1 0 0 0\n", "level 3, not 4", Some(3)),
        ("[M2]\n*$\n.*$\n4 1 0 0 0\n", "cut short", None),
        ("xs4_3", "promises 4 cells", Some(1)),
        ("#MCell 4.00\n#L A$A\n", "MCell", None),
        ("PK\x03\x04", "zip", None),
        ("x \n=-\nx\n3\n", "'='", Some(2)),
        ("", "no pattern", None),
        ("<!doctype html>", "not a cell", Some(1)),
    ] {
        let error = Pattern::from_bytes(text).expect_err(text);
        assert!(error.to_string().contains(cause) && error.line() == line, "{text:?}: {error}");
    }
    assert!(universe("10o!", Size::of(8, 8)).unwrap_err().to_string().contains("width of 10"));
}

#[test]
fn a_few_bytes_that_describe_an_absurd_pattern_are_refused() {
    let tree = |top: u32| {
        (4..=top).fold("[M2]\n*$\n".to_owned(), |text, level| {
            format!("{text}{level} {0} {0} {0} {0}\n", level - 3)
        })
    };
    assert_eq!(Pattern::from_bytes(tree(100)).unwrap_err().kind(), ErrorKind::Size);
    assert_eq!(
        Universe::from_pattern(&tree(29).parse().unwrap(), &on_cpu()).unwrap_err().kind(),
        ErrorKind::Memory
    );
    let bomb = gzipped(&vec![b'b'; 1 << 20]).repeat(4000);
    assert!(Pattern::from_bytes(bomb).unwrap_err().to_string().contains("unzip it first"));
    let whole = gzipped(CLEAN_GLIDERS[0].as_bytes());
    assert!(
        Pattern::from_bytes(&whole[..whole.len() - 3])
            .unwrap_err()
            .to_string()
            .contains("cut short")
    );

    let mut snapshot = written(&mut universe("o!", Size::of(1, 1)).unwrap(), Format::Snapshot);
    snapshot[16..24].copy_from_slice(bytemuck::cast_slice(&[2_000_000_000u32.to_le(); 2]));
    let end = 16 + usize::from(snapshot[12]);
    let crc = crc32fast::hash(&snapshot[..end]);
    snapshot[end..end + 4].copy_from_slice(&crc.to_le_bytes());
    assert_eq!(Pattern::from_bytes(snapshot).unwrap_err().kind(), ErrorKind::Memory);
}

#[test]
fn version_1_snapshots_still_open() {
    for (bytes, rule, generation, checksum) in [
        (&include_bytes!("../../tests/data/life-v1.tlife")[..], "B36/S23", 100, "ca98f91f62fd9717"),
        (include_bytes!("../../tests/data/quadlife-v1.tlife"), "QuadLife", 10, "75bbcf4fb13ad801"),
    ] {
        let mut universe =
            Universe::from_pattern(&Pattern::from_bytes(bytes).unwrap(), &on_cpu()).unwrap();
        assert_eq!(
            (universe.size(), universe.rule().to_string(), universe.generation()),
            (Size::of(70, 45), rule.to_owned(), generation)
        );
        assert_eq!(
            (universe.checksum().unwrap().to_string(), universe.contents.seed),
            (checksum.to_owned(), Some(7))
        );
    }
}

#[test]
fn a_snapshot_that_is_cut_or_changed_anywhere_is_refused() {
    let whole = include_bytes!("../../tests/data/life-v1.tlife");
    for index in 0..whole.len() {
        let mut changed = whole.to_vec();
        changed[index] ^= 1 << (index % 8);
        assert!(
            Pattern::from_bytes(&whole[..index]).is_err() && Pattern::from_bytes(changed).is_err(),
            "byte {index}"
        );
    }
    assert!(Pattern::from_bytes([&whole[..], b"\n"].concat()).is_err());
}

#[test]
fn a_snapshot_of_several_chunks_of_every_kind_comes_back() {
    let mut universe = Universe::new(Size::of(8191, 4100), Rule::LIFE, &on_cpu()).unwrap();
    for (y, density) in [(-2050, 0.5), (-1000, 0.01)] {
        universe.fill_rect(Rect::new(0, y, 8191, 1030), Soup::new(density, 1).unwrap()).unwrap();
    }
    let bytes = written(&mut universe, Format::Snapshot);
    assert!((1 << 20..3 << 19).contains(&bytes.len()), "{} bytes", bytes.len());
    assert_eq!(
        Universe::from_pattern(&Pattern::from_bytes(bytes).unwrap(), &on_cpu())
            .unwrap()
            .checksum()
            .unwrap(),
        universe.checksum().unwrap()
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_format_round_trips(
        (width, height) in prop_oneof![(1..90u32, 1..90u32), (2000..2200u32, 1..140u32)],
        rule in prop_oneof![Just(Rule::LIFE), any::<u64>().prop_map(Rule::random)],
        cells in prop::collection::vec((any::<i64>(), any::<i64>(), 1..=255u32), 0..40),
        density in prop::sample::select(vec![0.0, 0.0, 0.3, 1.0]),
        generation in prop_oneof![0..4u64, any::<u64>()],
        name in prop::option::of("[A-Z#!][a-zé =:,]{0,9}[a-z]"),
        comments in prop::collection::vec(prop::sample::select(vec!["x = 9, y = 9", "#R B2/S", "XRLE Pos=1,1", "[M2]", "o$o!", "1 2", "日本", "  indented"]), 0..4),
    ) {
        let options = crate::engine::tests::on_reference();
        let mut universe = Universe::new(Size::of(width, height), rule, &options).unwrap();
        universe.fill(Soup::new(density, generation).unwrap()).unwrap();
        cells.iter().for_each(|&(x, y, state)| universe.set_cell(x, y, (state % rule.states()) as u8).unwrap());
        (universe.contents.generation, universe.contents.notes) = (generation, Notes { name, comments: comments.iter().map(|&line| line.to_owned()).collect() });
        let cells = all_cells(&mut universe);
        for format in [Format::Rle, Format::Macrocell, Format::Snapshot, Format::Life106, Format::Plaintext] {
            if format.check(rule).is_err() {
                prop_assert!(universe.write(format, Vec::new()).is_err());
                continue;
            }
            let bytes = written(&mut universe, format);
            let pattern = Pattern::from_bytes(&bytes[..]).unwrap();
            prop_assert_eq!(pattern.notes(), &universe.contents.notes);
            let mut again = Universe::new(universe.size(), rule, &options).unwrap();
            again.load(&pattern).unwrap();
            let trimmed = |cells: &crate::Cells| cells.bounds().map(|used| cells.crop(used).unwrap());
            match format {
                Format::Plaintext => prop_assert_eq!(trimmed(&all_cells(&mut again)), trimmed(&cells)),
                _ => prop_assert_eq!(&all_cells(&mut again), &cells, "{:?}", format),
            }
            if !matches!(format, Format::Plaintext | Format::Life106) {
                prop_assert_eq!((pattern.size(), pattern.rule(), pattern.generation()), (Some(universe.size()), Some(rule), generation));
            }
            prop_assert!(format != Format::Rle || bytes.split(|&byte| byte == b'\n').all(|line| line.len() <= 70 || line.starts_with(b"x")));
        }
    }

    #[test]
    fn no_mangled_file_causes_a_panic(clean in prop::sample::select(CLEAN_GLIDERS.to_vec()), changes in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(b"0199-$!#\n xyoApX.*=,:\xC3\0".to_vec())), 1..5)) {
        let mut bytes = clean.as_bytes().to_vec();
        changes.iter().for_each(|(index, byte)| bytes.insert(index.index(bytes.len()), *byte));
        if let Ok(pattern) = Pattern::from_bytes(bytes) {
            let size = Size::of(64, 64);
            let loaded = Universe::new(size, Rule::LIFE, &on_cpu()).unwrap().load(&pattern);
            prop_assert_eq!(loaded.is_ok(), pattern.check_fits(size).is_ok());
        }
    }
}

fn png(universe: &mut Universe, longest: u32) -> (u32, u32, Vec<[u8; 3]>) {
    let (mut bytes, frame) =
        (Vec::new(), super::picture::Frame::new(universe.size().rect(), longest, 1));
    pollster::block_on(universe.encode(Format::Png, frame, &mut bytes, &Default::default()))
        .unwrap();
    let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut pixels).unwrap();
    (info.width, info.height, pixels.as_chunks().0.to_vec())
}

#[test]
fn a_picture_shows_states_or_density_and_never_loses_a_glider() {
    let palette = crate::palette::PALETTES[0];
    let mut strains = universe("x=4,y=1,rule=QuadLife\nABCD!", Size::of(5, 1)).unwrap();
    assert_eq!(png(&mut strains, 100), (5, 1, [&palette.strains[..], &[palette.dead]].concat()));

    let mut large = universe("#CXRLE Pos=1,1\nbo$2bo$3o!", Size::of(4000, 2000)).unwrap();
    large.fill_rect(Rect::new(-2000, -1000, 100, 100), Soup::FULL).unwrap();
    large.fill_rect(Rect::new(-1900, -1000, 100, 100), Soup::half_full(1)).unwrap();
    let (width, height, pixels) = png(&mut large, 40);
    assert_eq!((width, height, pixels[0], pixels[2]), (40, 20, palette.alive, palette.dead));
    let (half, glider) = (pixels[1][0], pixels[10 * 40 + 20][0]);
    assert!((185..195).contains(&half) && (75..95).contains(&glider), "{half} {glider}");
}

#[test]
fn each_built_in_pattern_does_what_it_is_known_for() {
    for pattern in &builtin::ALL {
        let side = if let Kind::Methuselah(lifespan, _) = pattern.kind {
            lifespan as u32 * 6 / 10 + 64
        } else {
            4096
        };
        let mut universe = universe(pattern.rle(), Size::of(side, side)).unwrap();
        let shape = |universe: &mut Universe| {
            let cells = universe.region(Rect::new(-32, -32, 64, 64)).unwrap();
            cells.bounds().map(|used| (cells.crop(used).unwrap(), used.x, used.y)).unwrap()
        };
        let (first, start) = (shape(&mut universe), universe.population().unwrap());
        let mut after = |generations: u64| {
            universe.step(generations).and_then(|()| universe.population()).unwrap()
        };
        let (period, distance) = match pattern.kind {
            Kind::StillLife => (1, 0),
            Kind::Oscillator(period) => (period, 0),
            Kind::Spaceship(period, distance) => (period, distance),
            Kind::Gun(period) | Kind::Puffer(period) => {
                // Three periods, since the puffer train's trail has pulsars in it.
                let populations = [5600, 3 * period, 3 * period, 3 * period].map(&mut after);
                let gains: Vec<_> = populations.windows(2).map(|pair| pair[1] - pair[0]).collect();
                assert!(
                    gains[0] > 0
                        && gains == [gains[0]; 3]
                        && (gains[0] == 15 || pattern.kind != Kind::Gun(period)),
                    "{}: {gains:?}",
                    pattern.name
                );
                continue;
            }
            Kind::Methuselah(lifespan, population) => {
                let populations = [lifespan - 2, 1, 1, 4, 1, 1, 60].map(&mut after);
                assert_eq!(
                    [populations[2], populations[5], populations[6]],
                    [population; 3],
                    "{}",
                    pattern.name
                );
                assert_ne!(populations[..2], populations[3..5], "{} settles sooner", pattern.name);
                continue;
            }
            Kind::Replicator(period) => {
                assert_eq!(after(period), 2 * start);
                continue;
            }
        };
        let returns = (1..=period).find_map(|generation| {
            universe.step(1).unwrap();
            let now = shape(&mut universe);
            (now.0 == first.0).then(|| {
                (generation, u64::from(now.1.abs_diff(first.1).max(now.2.abs_diff(first.2))))
            })
        });
        assert_eq!(returns, Some((period, distance)), "{}", pattern.name);
    }
}

#[test]
fn an_overriding_rule_lends_its_states_to_a_file() {
    let read = |rule: &str| {
        let source = super::Source::bytes("x=3,y=1,rule=B3/S23\nABD!", None);
        Pattern::read_now(source, Some(rule.parse().unwrap()))
    };
    let cells = crate::progress::now(
        read("QuadLife").unwrap().cells("QuadLife".parse().unwrap(), &Default::default()),
    );
    assert_eq!(cells.unwrap().live().map(|cell| cell.2).collect::<Vec<_>>(), [1, 2, 4]);
    assert!(read("Immigration").unwrap_err().to_string().contains("state 4"));
}

#[test]
fn a_soup_starts_afresh_after_a_pattern() {
    let new = || {
        Universe::new(Size::of(9, 9), Rule::LIFE, &crate::engine::tests::on_reference()).unwrap()
    };
    let (mut used, mut fresh) = (new(), new());
    used.load(&"#N old\nx=3,y=1\n3o!".parse().unwrap()).and_then(|()| used.step(5)).unwrap();
    used.fill(Soup::half_full(7)).and(fresh.fill(Soup::half_full(7))).unwrap();
    assert_eq!(written(&mut used, Format::Snapshot), written(&mut fresh, Format::Snapshot));
}

#[test]
fn a_buffered_writer_that_runs_out_of_room_is_an_error() {
    let mut universe =
        Universe::new(Size::of(9, 9), Rule::LIFE, &crate::engine::tests::on_reference()).unwrap();
    let error = universe.write(Format::Rle, std::io::BufWriter::new(&mut [0; 4][..])).unwrap_err();
    assert_eq!(error.kind(), crate::ErrorKind::Io);
}
