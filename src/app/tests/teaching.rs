//! What a teacher shows a class.

use super::*;

fn each_cell_shows_its_neighbours_and_its_outcome_across_the_wrap(rig: Rig) {
    let mut user = rig.user(empty(12, 12));
    assert!(user.app.controls.view.camera.zoom > 20.0, "a small torus fills the window");
    user.draw(&[(-6, 0), (-6, 1), (-6, 2)]);
    user.key(Key::W);
    assert!(user.shows("A dead cell is born with 3 live neighbours") && user.shows("loneliness"));
    let number = |user: &User, x, y| {
        let found = user.texts().into_iter().find(|text| text.1.contains(user.at(x, y)));
        found.map(|text| text.0).unwrap_or_default()
    };
    let corner = |user: &mut User, x, y| user.screen()(user.at(x, y) + egui::vec2(7.0, 0.0));
    user.look([-6.0, 1.0], 24.0);
    assert_eq!([-8, -7, -6, -5].map(|x| number(&user, x, 1)), ["", "3", "2", "3"]);
    assert_eq!(
        [corner(&mut user, -6, 0), corner(&mut user, -6, 1)],
        [[0, 114, 178], [0, 158, 115]]
    );
    user.key(Key::Space);
    assert_eq!([-8, -7, -6, -5].map(|x| number(&user, x, 1)), ["1", "1", "2", "1"]);
}

#[test]
fn the_speed_goes_down_to_seconds_and_the_text_up() {
    let mut user = Rig::Cpu.user(empty(12, 12));
    (0..9).for_each(|_| user.type_in("-"));
    assert!(user.shows("every 5 s"));
    user.ctrl(Key::Equals);
    user.press(Key::Plus, Modifiers::COMMAND | Modifiers::SHIFT);
    user.ctrl(Key::Minus);
    assert_eq!(user.app.context.pixels_per_point(), 1.2);
    user.settle();
    let view = &user.app.controls.view;
    assert!(view.camera.zoom * 12.0 <= f64::from(view.viewport.pixels[1]), "the board still fits");
}

#[test]
fn a_gif_of_the_selection_is_recorded_at_the_windows_speed_and_undone_at_once() {
    let mut user = Rig::Cpu.user(empty(40, 40));
    user.draw(&GLIDER);
    user.key(Key::S);
    user.drag((0, 0), (9, 4));
    (0..4).for_each(|_| user.type_in("-"));
    user.answer(Key::G, Modifiers::SHIFT, "nowhere/slide");
    assert_eq!((user.generation(), user.notice().as_str()), (60, "Saved nowhere/slide.gif"));

    let bytes = user.files.all().pop().unwrap();
    let mut decoder = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap();
    assert_eq!(decoder.width(), 320);
    let mut frames = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        frames.push((frame.delay, frame.buffer[16 * 320 + 48]));
    }
    assert_eq!((frames.len(), frames[0], frames[1]), (61, (50, 1), (50, 0)));
    user.ctrl(Key::Z);
    assert_eq!((user.generation(), user.live()), (0, GLIDER.to_vec()));
}

on_each_rig![each_cell_shows_its_neighbours_and_its_outcome_across_the_wrap];
