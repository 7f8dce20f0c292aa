//! Each kernel of the CPU engine equals the reference.

use crate::{
    Rule, Size,
    engine::{
        cpu::COMPILED_RULES,
        tests::{Action, agree, on_cpu},
    },
    life::{Blend, Family, Neighbours, Random},
};

fn life_like(random: &mut Random) -> Rule {
    Rule::from_masks(random.below(512) as u16, random.below(512) as u16, Neighbours::Moore)
}

#[test]
fn every_kernel_counts_every_kind_in_tiles_of_any_height() {
    // The second rule fills a tile, which takes the counters to their highest.
    let rules = ["Life", "B012345678/S012345678", "Immigration", "QuadLife", "/2/3", "345/2/20"];
    for (rule, height) in rules.into_iter().zip([301, 256, 47, 33, 16, 21]) {
        for rank in 0..3 {
            let mut options = on_cpu();
            options.overrides.cpu.kernel_rank = rank;
            let actions = [Action::Count(19, 1)];
            agree(&options, Size::of(501, height), rule.parse().unwrap(), true, &actions);
        }
    }
}

#[test]
fn masked_rules_equal_the_reference_in_every_kernel() {
    let mut random = Random::new(2);
    let plain = [Family::Plain; 6];
    let generations = [3, 4, 5, 8, 11, 21, 64, 65, 200, 256].map(Family::Generations);
    for family in plain.into_iter().chain(generations) {
        let rule = life_like(&mut random).in_family(family);
        assert!(rule.counts_all_eight() && !COMPILED_RULES.contains(&&*rule.to_string()), "{rule}");
        for rank in 0..3 {
            let mut options = on_cpu();
            options.overrides.cpu.kernel_rank = rank;
            // The paste brings cells in every state of dying.
            let paste = Action::Paste([0, 0, 299, 20], Blend::Replace, 3);
            let actions = [paste, Action::Step(1), Action::Step(18)];
            agree(&options, Size::of(501, 23), rule, true, &actions);
        }
    }
}

#[test]
fn compiled_rules_equal_the_reference_in_every_kernel() {
    // The ghosts of the first width come in whole words, and those of the second do not.
    for (rule, width) in COMPILED_RULES.into_iter().flat_map(|rule| [(rule, 968), (rule, 501)]) {
        for rank in 0..3 {
            let mut options = on_cpu();
            options.overrides.cpu.kernel_rank = rank;
            agree(&options, Size::of(width, 45), rule.parse().unwrap(), true, &[Action::Step(19)]);
        }
    }
}

#[test]
fn looked_up_rules_equal_the_reference_in_every_kernel() {
    let mut random = Random::new(3);
    let generations = [3, 4, 7, 16, 21, 256].map(Family::Generations);
    for family in [Family::Plain; 3].into_iter().chain(generations) {
        let table = Vec::from_iter((0..512).map(|_| random.below(2) == 0));
        let rule =
            Rule::from_fn(Neighbours::Moore, |cells| table[cells as usize]).in_family(family);
        for rank in 0..3 {
            let mut options = on_cpu();
            options.overrides.cpu.kernel_rank = rank;
            let paste = Action::Paste([0, 0, 299, 20], Blend::Replace, 3);
            agree(
                &options,
                Size::of(501, 23),
                rule,
                true,
                &[paste, Action::Step(1), Action::Count(18, 1)],
            );
        }
    }
}
