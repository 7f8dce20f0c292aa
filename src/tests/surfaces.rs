//! Every engine equals the reference on every surface, and endless worlds equal wide ones that have an end.

use std::sync::LazyLock;

use proptest::prelude::*;

use crate::{
    EngineKind, Format, Options, Pattern, Rect, Rule, Size, Soup, Soups, Universe,
    engine::{gpu::Kernel, tests::*},
};

fn surfaces() -> impl Strategy<Value = Size> {
    let spellings = vec![
        "Pw,h", "Pw,h", "Pw,h", "Tw+3,h", "Tw,h-1", "Kw*,h", "Kw,h*", "Kw*+1,h", "Kw,h*+1", "Cw,h",
        "Sh",
    ];
    // The host joins the edges of a large world in two panels.
    let sizes = prop_oneof![3 => sizes(), 1 => (129..200u32, 129..200u32).prop_map(|(w, h)| Size::of(w, h))];
    (sizes, prop::sample::select(spellings)).prop_map(|(size, spelling)| {
        let [width, height] =
            [size.width().min(500), size.height().min(200)].map(|it| it.to_string());
        spelling.replace('w', &width).replace('h', &height).parse().unwrap()
    })
}

proptest! {
    #![proptest_config(seeded(70))]

    #[test]
    fn the_cpu_equals_the_reference(size in surfaces(), rule in prop_oneof![plain_rules(), any_rule(), tables()], overrides in limits(), threads in 1..3usize, actions in actions()) {
        agree(&Options { overrides, threads, ..on_cpu() }, size, rule, true, &actions);
    }
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn the_gpu_equals_the_reference(size in surfaces(), rule in plain_rules(), overrides in limits(), actions in actions()) {
        static GPU: LazyLock<Options> = LazyLock::new(on_a_new_gpu);
        agree(&Options { overrides, ..GPU.clone() }, size, rule, true, &actions);
    }
}

/// Runs a `rule` that has no symmetry on each of some `kernels`.
fn check_kernels(kernels: &[Kernel], size: &str, rule: Rule) {
    for &kernel in kernels {
        let options = Options { kernel: Some(kernel), ..on_gpu() };
        agree(
            &options,
            size.parse().unwrap(),
            rule,
            true,
            &[Action::Step(16), Action::Count(2, 1)],
        );
    }
}

#[test]
fn each_shape_of_kernel_has_walls_and_walks_a_diagram() {
    let kernels = ["stack8-binary", "wide-ternary"].map(|name| name.parse().unwrap());
    check_kernels(&kernels, "P530,70", "W30".parse().unwrap());
    check_kernels(&kernels, "P530,70", crate::life::rule_file::random_table(0).parse().unwrap());
}

#[test]
#[ignore = "slow: cargo xtask acceptance runs it"]
fn acceptance_every_kernel_runs_every_kind_of_table_and_surface() {
    for (seed, size) in
        (0..22).zip(["P997,301", "531x77", "K140*,150", "P1,1", "S7"].iter().cycle())
    {
        let table = crate::life::rule_file::random_table(seed).parse().unwrap();
        check_kernels(&Kernel::ALL, size, table);
        check_kernels(&Kernel::ALL, size, Rule::random(seed));
    }
}

/// Compares an endless world with a `wide` one, whose far edges no cell reaches.
fn check_endless(size: &str, wide: &str, rule: Rule, options: &Options) {
    let (size, wide): (Size, Size) = (size.parse().unwrap(), wide.parse().unwrap());
    let patch = Size::of(wide.width().min(37), wide.height().min(37));
    let mut endless = Universe::new(size, rule, options).unwrap();
    endless.fill_patch(patch, Soup::half_full(1)).unwrap();
    let mut rle = Vec::new();
    endless.write(Format::Rle, &mut rle).unwrap();
    let mut reference = Universe::new(wide, rule, &on_reference()).unwrap();
    reference.load(&Pattern::from_bytes(rle).unwrap()).unwrap();
    for generations in [1, 20, 33] {
        endless.step(generations).and_then(|()| reference.step(generations)).unwrap();
        let mut expected = all_cells(&mut reference);
        if rule.has_live_background(wide, reference.generation()) {
            expected.invert();
        }
        let found = endless.region(wide.rect()).unwrap();
        assert_eq!(found.first_difference(&expected), None, "{rule} on {size}");
        assert_eq!(endless.population().unwrap(), expected.population(), "{rule} on {size}");
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn tubes_and_the_plane_equal_wide_worlds(rule in prop_oneof![plain_rules(), any_rule(), tables()], side in 1..70u32, letter in "[TP]") {
        prop_assume!(rule.check_runs_on(Size::PLANE).is_ok());
        check_endless(&format!("{letter}0,{side}"), &format!("{letter}150,{side}"), rule, &on_cpu());
        check_endless(&format!("{letter}{side},0"), &format!("{letter}{side},150"), rule, &on_cpu());
        for engine in [EngineKind::Cpu, EngineKind::HashLife] {
            check_endless("T0,0", "T150,150", rule, &Options::new().engine(engine));
        }
    }
}

#[test]
fn the_gpu_runs_tubes_and_b0_on_the_plane() {
    check_endless("T0,9", "T150,9", Rule::LIFE, &on_gpu());
    check_endless("T0,0", "T150,150", "B013/S23".parse().unwrap(), &on_gpu());
}

#[test]
fn every_format_that_names_a_surface_keeps_it() {
    for spelling in ["P9,7", "K10*+1,7", "S9", "T9+2,7", "T0,7"] {
        let mut universe = Universe::new(spelling.parse().unwrap(), Rule::LIFE, &on_cpu()).unwrap();
        universe.stamp(0, 0, &Pattern::builtin("glider").unwrap()).unwrap();
        for format in [
            Format::Rle,
            Format::Macrocell,
            Format::Snapshot,
            Format::Life106,
            Format::Plaintext,
            Format::Npy,
        ] {
            let mut bytes = Vec::new();
            universe.write(format, &mut bytes).unwrap();
            let mut again =
                Universe::from_pattern(&Pattern::from_bytes(bytes).unwrap(), &on_cpu()).unwrap();
            assert_eq!(
                (again.size(), again.checksum().unwrap()),
                (universe.size(), universe.checksum().unwrap()),
                "{format:?}"
            );
        }
    }
}

#[test]
fn nothing_is_written_beyond_an_edge() {
    let mut universe = Universe::new(Size::bounded(8, 8).unwrap(), Rule::LIFE, &on_cpu()).unwrap();
    let message =
        universe.stamp(2, 0, &Pattern::builtin("glider").unwrap()).unwrap_err().to_string();
    assert!(message.contains("only the cells from (-4, -4) to (3, 3)"), "{message}");
    assert!(universe.set_cell(4, 0, 1).is_err());
    universe.fill(Soup::FULL).unwrap();
    assert_eq!(universe.region(Rect::new(2, -9, 20, 20)).unwrap().population(), 16);
}

#[test]
fn soups_between_dead_edges_have_the_references_fates() {
    for (size, rule, options) in
        [("P33,9", "Life", on_gpu()), ("P70,9", "Life", on_cpu()), ("P9,9", "JvN29", on_cpu())]
    {
        let soups = Soups::new(size.parse().unwrap(), rule.parse().unwrap(), Soup::half_full(1), 5)
            .limit(300);
        let [found, expected] = [options, on_reference()]
            .map(|options| Vec::from_iter(soups.run(&options).unwrap().map(Result::unwrap)));
        assert_eq!(found, expected, "{rule} on {size}");
        assert!(found.iter().any(|fate| fate.cycle.is_some()));
    }
}
