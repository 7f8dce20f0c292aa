//! Batches equal their boards one by one, and measurements equal counts of the cells.

use proptest::prelude::*;

use crate::{
    Boards, Options, Rect, Rule, Size, Soup, Universe,
    engine::tests::*,
    life::{Neighbours, Random},
};

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn sliced_boards_equal_the_reference(width in 1..20u32, height in 1..9u32, wraps: bool, count in 8..140usize, every in 0..20u64, seed: u64, rank in 0..3usize) {
        let (size, mut random) = (if wraps { Size::new(width, height) } else { Size::bounded(width, height) }.unwrap(), Random::new(seed));
        let rules = (0..count).map(|_| Rule::from_masks(random.below(512) as u16 & !u16::from(!wraps), random.below(512) as u16, Neighbours::Moore));
        let boards = Boards::new(size, count, rules.collect()).unwrap();
        let start = Vec::from_iter((0..boards.bytes(3).unwrap()).map(|_| random.below(2) as u8));
        let mut on_cpu = on_cpu();
        on_cpu.overrides.cpu.kernel_rank = rank;
        let [expected, found @ ..] = [on_reference(), on_cpu, trusting(on_gpu(), false)].map(|options| {
            let mut frames = start.clone();
            boards.trajectory(&mut frames, every, &options, |_| true).unwrap();
            frames
        });
        prop_assert!(found.iter().all(|frames| *frames == expected));
    }
}

#[test]
fn a_batch_stops_when_told_and_refuses_what_is_wrong() {
    let boards = Boards::new(Size::of(4, 4), 9, vec![Rule::LIFE]).unwrap();
    boards.evolve(&mut [0; 144], u64::MAX, &on_cpu(), |_| false).unwrap();
    for (error, cause) in [
        (boards.evolve(&mut [2; 144], 1, &on_cpu(), |_| true).unwrap_err(), "board 0 has state 2"),
        (boards.trajectory(&mut [0; 150], 1, &on_cpu(), |_| true).unwrap_err(), "no frames"),
        (boards.bytes(1 << 50).unwrap_err(), "the result would take"),
    ] {
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn distance_and_density_are_those_of_the_cells() {
    let make = |size: Size, rule: &str, seed, options: &Options| {
        let mut universe = Universe::new(size, rule.parse().unwrap(), options).unwrap();
        universe.fill_rect(Rect::new(-490, -150, 400 * seed, 280), Soup::half_full(seed)).unwrap();
        universe
    };
    let (torus, walled) = (Size::of(1001, 301), Size::bounded(1001, 301).unwrap());
    for (size, rule, one, other) in [
        (torus, "Life", on_cpu(), on_cpu()),
        (walled, "QuadLife", on_cpu(), on_cpu()),
        (torus, "QuadLife", on_gpu(), on_gpu()),
        (torus, "Life", on_gpu(), on_reference()),
        (Size::PLANE, "QuadLife", on_cpu(), on_cpu()),
    ] {
        let (mut one, mut other) = (make(size, rule, 1, &one), make(size, rule, 2, &other));
        let [ours, theirs] =
            [&mut one, &mut other].map(|it| it.region(torus.rect()).unwrap().to_bytes().unwrap());
        let expected = ours.iter().zip(&theirs).filter(|(a, b)| a != b).count() as u64;
        assert_eq!(
            [one.distance(&mut other).unwrap(), other.distance(&mut one).unwrap()],
            [expected; 2],
            "{rule} on {size}"
        );
        for block in [7, 24, 4096].into_iter().filter(|_| !size.is_plane()) {
            let across = 1001usize.div_ceil(block);
            let mut counts = vec![[0.0; 2]; across * 301usize.div_ceil(block)];
            for (index, &state) in ours.iter().enumerate() {
                counts[index / 1001 / block * across + index % 1001 / block]
                    [usize::from(state != 0)] += 1.0;
            }
            assert_eq!(
                one.density(block as u32).unwrap(),
                Vec::from_iter(counts.iter().map(|[dead, live]| live / (dead + live)))
            );
        }
    }
}
