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

/// A frame of a GIF: for how many hundredths of a second it shows, and its rows of pixels.
type Frame = (u16, Vec<Vec<[u8; 3]>>);

fn record(user: &mut User) -> Vec<Frame> {
    user.answer(Key::G, Modifiers::SHIFT, "nowhere/slide");
    assert_eq!(user.notice(), "Saved nowhere/slide.gif");
    let bytes = user.files.all().pop().unwrap();
    let mut decoder = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap();
    let mut frames = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let colours = frame.palette.as_ref().unwrap().as_chunks::<3>().0;
        let row = |row: &[u8]| row.iter().map(|&index| colours[usize::from(index)]).collect();
        frames.push((frame.delay, frame.buffer.chunks(frame.width.into()).map(row).collect()));
    }
    frames
}

fn a_gif_of_the_selection_has_the_windows_speed_and_colours_and_leaves_the_world_alone(rig: Rig) {
    let mut user = rig.user(empty(40, 40));
    user.draw(&GLIDER);
    user.key(Key::S);
    user.drag((0, 0), (9, 4));
    (0..4).for_each(|_| user.type_in("-"));
    user.app.controls.settings.style.ages = true;
    user.app.controls.gif_steps = 6;
    let frames = record(&mut user);
    assert_eq!((user.generation(), user.live()), (0, GLIDER.to_vec()));
    assert_eq!((frames.len(), frames[0].0, frames[0].1[0].len()), (7, 50, 320));
    let palette = user.app.controls.settings.style.palette;
    let top_cell = [0, 1].map(|frame| frames[frame].1[16][48]);
    assert_eq!(top_cell, [palette.of_age(0), palette.of_trail(0)]);
    user.ctrl(Key::Z);
    assert_ne!(user.live(), GLIDER.to_vec(), "the recording was a step for Undo");
}

#[test]
fn a_gif_of_a_blinker_loops_calmly_with_the_marks_of_why_cells_live_or_die() {
    let mut user = Rig::Cpu.user(empty(12, 12));
    user.draw(&[(1, 2), (2, 2), (3, 2)]);
    user.key(Key::S);
    user.drag((0, 0), (4, 4));
    user.key(Key::W);
    user.app.controls.gif_steps = 4;
    let frames = record(&mut user);
    assert_eq!(Vec::from_iter(frames.iter().map(|frame| frame.0)), [50; 4]);
    // A cell is 32 pixels wide. These lie beside the numbers of an end and of the middle.
    let (lonely, survives) = ([0, 114, 178], [0, 158, 115]);
    assert_eq!([frames[0].1[80][38], frames[0].1[80][70]], [lonely, survives]);
    assert_eq!(frames[1].1[48][70], lonely);
    let has_white = |row: &Vec<[u8; 3]>| row[72..88].contains(&[255; 3]);
    assert!(frames[0].1[72..88].iter().any(has_white), "the middle cell has no number");
}

on_each_rig![
    each_cell_shows_its_neighbours_and_its_outcome_across_the_wrap,
    a_gif_of_the_selection_has_the_windows_speed_and_colours_and_leaves_the_world_alone,
];
