//! The graph and the status bar show only figures that were counted, each at its own generation.

use super::{pacing::on_fake_device, *};
use crate::{
    app::{edit::Stroke, graph::Point},
    clock,
    units::grouped,
};

fn r_pentomino(size: Size) -> World {
    let start = Start::Pattern(Box::new(Pattern::builtin("r-pentomino").unwrap()));
    World { size, rule: Rule::LIFE, start }
}

/// The population of each generation of `world` up to `last`.
fn populations(world: &World, last: u64) -> Vec<u128> {
    let options = crate::engine::tests::on_cpu();
    let mut universe = block_on(world.build(&options, &Default::default())).unwrap();
    let mut populations = vec![universe.population_u128().unwrap()];
    for _ in 0..last {
        universe.step(1).unwrap();
        populations.push(universe.population_u128().unwrap());
    }
    populations
}

impl User {
    /// Checks that the graph is that of the `expected` populations, from generation 0 and with no gap.
    #[track_caller]
    fn check_graph(&self, expected: &[u128]) {
        let graph = &self.status().graph;
        assert_eq!(graph.extent(), Some([0, expected.len() as u64 - 1]));
        assert!(graph.is_complete());
        for span in graph.lines[0].spans() {
            let covered = &expected[span.first.generation as usize..=span.last.generation as usize];
            assert_eq!(Some(&span.lowest.cells), covered.iter().min());
            assert_eq!(Some(&span.highest.cells), covered.iter().max());
            for Point { generation, cells } in [span.first, span.last, span.lowest, span.highest] {
                assert_eq!(cells, expected[generation as usize], "generation {generation}");
            }
        }
    }

    /// The figure that follows `name` in the status bar.
    pub fn figure(&self, name: &str) -> String {
        self.texts().into_iter().skip_while(|text| text.0 != name).nth(1).unwrap().0
    }
}

#[test]
fn the_r_pentominos_peak_is_on_the_graph_after_go_to_tab_an_edit_and_undo() {
    let world = r_pentomino(Size::PLANE);
    let expected = populations(&world, 1103);
    let has_peak =
        |user: &User| user.shows("5 to 319 cells") && user.shows("peak is at generation 821");
    let mut user = Rig::Cpu.user(world);
    user.answer(Key::J, NONE, "1103");
    assert!(has_peak(&user), "{:?}", user.texts());
    user.check_graph(&expected);

    user.answer(Key::J, NONE, "800");
    user.check_graph(&expected[..=800]);
    user.key(Key::Tab);
    assert!(has_peak(&user));
    user.check_graph(&expected[..=900]);

    let stroke = Stroke { from: [900, 900], to: [902, 900], brush: 1, state: 1, starts: true };
    user.ask(Command::Stroke(stroke));
    user.key(Key::Tab);
    let with_blinker: Vec<_> =
        (0..=1000).map(|at| expected[at] + if at >= 900 { 3 } else { 0 }).collect();
    user.check_graph(&with_blinker);
    user.ctrl(Key::Z);
    user.ctrl(Key::Z);
    assert!(has_peak(&user));
    user.check_graph(&expected[..=900]);
}

fn the_graph_follows_runs_steps_back_redo_and_other_worlds(rig: Rig) {
    let world = r_pentomino(Size::of(48, 40));
    let mut user = rig.user(world.clone());
    user.app.controls.settings.speed = 10;
    user.run_past(30);
    user.key(Key::Tab);
    let expected = populations(&world, user.generation());
    user.check_graph(&expected);
    user.act(Action::StepBack);
    user.check_graph(&expected[..expected.len() - 1]);
    user.act(Action::Reset);
    user.check_graph(&expected[..1]);
    // A copy of the cells may spare a replay its earlier generations, which are then not counted.
    let check_replay = |user: &User| {
        let graph = &user.status().graph;
        assert_eq!(graph.extent().unwrap()[1], user.generation());
        for span in graph.lines[0].spans() {
            assert_eq!(span.last.cells, expected[span.last.generation as usize]);
        }
    };
    user.act(Action::Redo);
    check_replay(&user);

    user.act(Action::ClearTorus);
    user.act(Action::BigStep);
    user.check_graph(&[0; 101]);
    user.act(Action::Undo);
    user.act(Action::Undo);
    check_replay(&user);
}

#[test]
fn a_long_way_back_brings_the_detail_back() {
    let world = r_pentomino(Size::of(48, 40));
    // With no room for a copy of the cells, every replay starts from generation 0.
    let mut user = User::new(world.clone(), Setting { budget: 900, ..Rig::Cpu.setting() });
    user.ask(Command::GoTo(2000));
    user.ask(Command::GoTo(60));
    user.check_graph(&populations(&world, 60));
    assert_eq!(user.status().graph.lines[0].spans().count(), 61);
}

/// The number in a figure of the status bar, and the generation that it names, if it names one.
fn numbers(figure: &str) -> Vec<u128> {
    figure.split(" at generation ").map(|part| part.replace(',', "").parse().unwrap()).collect()
}

/// Lets `seconds` go by on the fake clock, and checks the status bar in each frame. On the fake
/// device the population is the generation. Returns the frames in which the count was behind.
fn watch_the_status_bar(user: &mut User, seconds: u32) -> u32 {
    let mut late_counts = 0;
    for _ in 0..10 * seconds {
        user.wait(Duration::from_millis(100));
        user.frame(Vec::new());
        let (generation, population) = (user.figure("Generation"), user.figure("Population"));
        match numbers(&population)[..] {
            [cells] => assert_eq!(grouped(cells), generation),
            [cells, counted_at] => assert_eq!(cells, counted_at),
            _ => panic!("{population}"),
        }
        late_counts += u32::from(user.status().population().unwrap().0 != user.generation());
    }
    late_counts
}

#[test]
fn the_status_bar_pairs_a_population_with_its_generation_flat_out_and_in_a_replay() {
    // As slow as the largest soup, and then a hundred times faster.
    for rate in [1e8, 1e10] {
        let mut user = on_fake_device(1024, rate);
        user.app.controls.settings.speed = FLAT_OUT;
        user.app.command(Command::StartOrStop);
        assert!(watch_the_status_bar(&mut user, 30) > 20);
        user.app.command(Command::GoTo(user.generation() * 9 / 10));
        assert!(watch_the_status_bar(&mut user, 2) > 10 && user.status().job.is_some());
        clock::FAKE.set(None);
    }
}

#[test]
fn a_stretch_that_was_not_counted_is_a_gap() {
    let mut user = on_fake_device(1024, 1e9);
    user.app.command(Command::GoTo(4096));
    user.wait(Duration::from_secs(8));
    // The card fades in.
    for _ in 0..4 {
        user.time += 1.0;
        user.frame(Vec::new());
    }
    clock::FAKE.set(None);
    assert!(user.shows("Not every generation was counted") && !user.shows("peak"));

    let (range, start) = (user.find("0 to 4,096 cells"), user.find("generation 0"));
    let right = user.texts().into_iter().rfind(|text| text.0 == "4,096").unwrap().1.right();
    let screen = user.screen();
    let is_inked = |x: i32| {
        let mut column = range.y as i32 + 8..start.y as i32 - 7;
        column.any(|y| screen(egui::pos2(x as f32, y as f32))[2] > 100)
    };
    let inked =
        |columns: std::ops::Range<i32>| columns.filter(|&x| is_inked(right as i32 + x)).count();
    // The left half was counted in full, and the right half at each 256th generation.
    assert_eq!(inked(-200..-110), 90);
    assert!((4..30).contains(&inked(-90..0)), "{}", inked(-90..0));
}

on_each_rig![the_graph_follows_runs_steps_back_redo_and_other_worlds];
