//! The built-in patterns.

use crate::{
    Rect, Size, Universe,
    engine::tests::on_cpu,
    format::builtin::{self, Kind},
};

#[test]
fn each_built_in_pattern_does_what_it_is_known_for() {
    for pattern in &builtin::ALL {
        let side = if let Kind::Methuselah(lifespan, _) = pattern.kind {
            lifespan as u32 * 6 / 10 + 64
        } else {
            4096
        };
        let cells = super::read(&pattern.rle());
        let rule = cells.rule().unwrap_or_default();
        let mut universe = Universe::new(Size::of(side, side), rule, &on_cpu()).unwrap();
        universe.load(&cells).unwrap();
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
