//! Finding one's way: the lens, the scale, the grid, positions, saved views and following.

use super::{rendering::plain, *};
use crate::{app::scenes::Scene, format::Source, palette::PALETTES};

fn centre(user: &User) -> [i64; 2] {
    user.app.controls.view.camera.centre.map(|at| at.floor() as i64)
}

fn the_lens_shows_the_true_cells_under_the_pointer(rig: Rig) {
    let world = World::soup(Size::of(3000, 3000), Rule::LIFE, 1);
    let mut user = plain(world.clone(), rig.setting());
    let cells = user.cells();
    user.key(Key::Z);
    user.look([0.0, 0.0], 0.125);
    for pointer in [egui::pos2(400.0, 300.0), egui::pos2(500.0, 110.0)] {
        user.send(vec![Event::PointerMoved(pointer)]);
        let screen = user.screen();
        let view = &user.app.controls.view;
        let ([x, y], (viewport, lens)) = (view.cell_under(pointer), view.lens.unwrap());
        for (x, y) in (x - 18..x + 18).flat_map(|x| (y - 18..y + 18).map(move |y| (x, y))) {
            let point = viewport.point(lens.pixel_of([x as f64 + 0.5, y as f64 + 0.5]), 1.0);
            let (column, row) = world.size.locate(x, y);
            assert_eq!(screen(point), PALETTES[0].colour(Rule::LIFE, cells.get(column, row)));
        }
    }
    user.look([0.0, 0.0], 4.0);
    assert!(user.app.controls.view.lens.is_none());
}

fn every_tenth_grid_line_is_bolder(rig: Rig) {
    let mut user = plain(empty(107, 93), rig.setting());
    user.key(Key::L);
    user.look([0.0, 0.0], 12.0);
    let screen = user.screen();
    let line_before = |x: i64| {
        let middle = user.at(x, 3);
        (0..9).map(|left| screen(middle - egui::vec2(left as f32, 0.0))[0]).max().unwrap()
    };
    for x in -25..25 {
        let (line, dead) = (line_before(x), PALETTES[0].dead[0]);
        assert_eq!((line > dead + 10, line > dead + 45), (true, x % 10 == 0), "column {x}");
    }
}

on_each_rig![the_lens_shows_the_true_cells_under_the_pointer, every_tenth_grid_line_is_bolder];

#[test]
fn the_scale_is_in_view_and_a_position_can_be_gone_to() {
    let mut user = Rig::Cpu.user(empty(20_000, 20_000));
    user.look([0.0, 0.0], 1.0 / 32.0);
    assert!(user.shows("2,000 cells  ·  32 cells to a pixel"));
    user.answer(Key::V, Modifiers::SHIFT, "(9,000, -45)");
    assert_eq!(centre(&user), [9000, -45]);
    assert!(user.shows("10 cells  ·  8 pixels to a cell"));
    user.answer(Key::V, Modifiers::SHIFT, "north");
    assert!(user.shows("Give two whole numbers"));
}

#[test]
fn a_saved_world_reopens_at_its_view_unless_it_has_run_on() {
    for name in ["a.rle", "a.tlife", "a.mc"] {
        let mut user = Rig::Cpu.user(World::soup(Size::of(900, 900), Rule::LIFE, 1));
        user.look([200.5, -300.5], 5.0);
        user.answer(Key::S, Modifiers::COMMAND, name);
        let file = user.files.all().pop().unwrap();
        user.look([0.0, 0.0], 1.0);
        user.app.open(Ok(Source::bytes(file.clone(), None)));
        user.settle();
        let camera = user.app.controls.view.camera;
        assert_eq!(camera.zoom, 5.0, "{name}");
        assert!((camera.centre[0] - 200.5).hypot(camera.centre[1] + 300.5) < 1.0, "{camera:?}");
        assert!(!user.status().comments.iter().any(|comment| comment.contains("view")));

        let mut later =
            Universe::from_pattern(&Pattern::from_bytes(file).unwrap(), &Options::new()).unwrap();
        later.step(1).unwrap();
        let mut file = Vec::new();
        later.write(crate::Format::Rle, &mut file).unwrap();
        user.app.open(Ok(Source::bytes(file, None)));
        user.settle();
        assert!(user.app.controls.view.camera.zoom < 1.0);
    }
}

#[test]
fn following_rides_with_a_selected_spaceship_and_leaves_the_rest_behind() {
    let mut user = Rig::Cpu.user(World { size: Size::PLANE, ..empty(1, 1) });
    user.draw(&glider_at(0, 0));
    user.draw(&[(-20, -9), (-19, -9), (-20, -8), (-19, -8)]);
    user.key(Key::S);
    user.drag((-1, -1), (3, 3));
    user.key(Key::T);
    user.ask(Command::Step(40_000));
    user.settle();
    assert_eq!(centre(&user), [10_001, 10_001]);
    assert_eq!(user.app.controls.selection.unwrap().rect, crate::Rect::new(9999, 9999, 5, 5));
    assert!(user.screen()(user.at(10_001, 10_002))[0] > 200);
    user.key(Key::ArrowLeft);
    assert!(!user.app.controls.view.follows);
}

#[test]
fn explaining_zooms_in_on_cells_and_not_on_empty_space() {
    let mut user = Rig::Cpu.user(empty(400, 400));
    user.draw(&glider_at(20, 10));
    user.look([-40.0, -20.0], 2.0);
    user.key(Key::W);
    assert_eq!(centre(&user), [21, 11]);
    assert!(user.shows("will be born"));
}

#[test]
fn the_largest_soup_flies_out_says_its_size_and_leaves_no_trace_on_the_next_world() {
    let mut user = Rig::Cpu.user(empty(64, 64));
    let speed = user.app.controls.settings.speed;
    user.app.command(Command::Scene(Scene::LargestSoup));
    user.until(|user, _| user.app.controls.view.is_moving());
    assert!(user.app.controls.view.camera.zoom > 4.0);
    assert_eq!(user.app.controls.settings.speed, FLAT_OUT);
    user.until(|user, _| !user.app.controls.view.is_moving() && user.shows("times a second"));
    let size = user.status().size;
    let rows = user.app.controls.view.cells_in_view()[1];
    assert_eq!(rows.round(), f64::from(size.height()));
    assert!(user.shows(&format!("{} cells", crate::units::in_words(size.cells() as f64))));

    user.key(Key::G);
    user.ask(Command::Clear);
    user.settle();
    assert_eq!(user.app.controls.settings.speed, speed);
    assert!(user.app.controls.view.camera.zoom >= 1.0 && !user.shows("times a second"));
}
