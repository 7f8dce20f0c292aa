//! Moving and advancing a selection or a paste preview, and the step size.

use super::*;

const BLOCK: [(i64, i64); 4] = [(8, 0), (9, 0), (8, 1), (9, 1)];

fn sorted(cells: impl IntoIterator<Item = (i64, i64)>) -> Vec<(i64, i64)> {
    let mut cells: Vec<_> = cells.into_iter().collect();
    cells.sort_by_key(|&(x, y)| (y, x));
    cells
}

/// A selected glider, and a block to its right.
fn with_selection(rig: Rig) -> User {
    let mut user = rig.user(empty(40, 40));
    user.draw(&[&GLIDER[..], &BLOCK].concat());
    user.key(Key::S);
    user.drag((0, 0), (2, 2));
    user
}

fn a_selection_is_dragged_and_nudged_over_other_cells_and_takes_none_along(rig: Rig) {
    let mut user = with_selection(rig);
    let with_block = |x, y| sorted(glider_at(x, y).into_iter().chain(BLOCK));
    user.drag((1, 1), (8, 1));
    for _ in 0..6 {
        user.press(Key::ArrowRight, Modifiers::SHIFT);
    }
    user.press(Key::ArrowUp, Modifiers::SHIFT);
    assert_eq!(user.live(), with_block(13, -1));
    user.ctrl(Key::Z);
    user.press(Key::ArrowDown, Modifiers::SHIFT);
    assert_eq!(user.live(), with_block(13, 1));

    let (from, to) = (user.at(14, 2), user.at(0, 9));
    user.send(vec![Event::PointerMoved(from), left_button(from, true), Event::PointerMoved(to)]);
    assert_eq!(user.app.controls.dragged_cells.as_ref().unwrap().population(), 5);
    user.key(Key::Escape);
    user.send(vec![left_button(to, false)]);
    assert_eq!(user.live(), with_block(13, 1));
    user.click(14, 2);
    assert_eq!(user.app.controls.selection, None);
}

#[test]
fn a_selection_or_a_paste_preview_advances_alone() {
    let mut user = with_selection(Rig::Cpu);
    user.key(Key::D);
    user.click(-9, -9);
    (0..8).for_each(|_| user.key(Key::E));
    let expected = sorted(glider_at(2, 2).into_iter().chain(BLOCK).chain([(-9, -9)]));
    assert_eq!((user.generation(), user.live()), (0, expected.clone()));

    user.paste("x = 3, y = 1\n3o!");
    user.key(Key::E);
    let preview = user.app.controls.preview.as_ref().unwrap().cells.clone();
    assert_eq!((preview.width(), preview.height(), user.live()), (1, 3, expected));
}

#[test]
fn undoing_a_delete_leaves_the_same_cells_selected() {
    let mut user = with_selection(Rig::Cpu);
    user.press(Key::ArrowDown, Modifiers::SHIFT);
    user.drag((7, -1), (10, 2));
    user.key(Key::Delete);
    user.ctrl(Key::Z);
    user.key(Key::Delete);
    assert_eq!(user.live(), glider_at(0, 1));
}

#[test]
fn a_slow_nudge_does_not_take_back_a_newer_selection() {
    let mut user = with_selection(Rig::Cpu);
    user.frame(keystroke(Key::ArrowDown, Modifiers::SHIFT));
    user.drag((7, -1), (10, 2));
    user.key(Key::Delete);
    assert_eq!(user.live(), glider_at(0, 1));
}

#[test]
fn after_a_paste_the_keys_act_on_the_copy_and_never_on_the_original() {
    let mut user = with_selection(Rig::Cpu);
    let original = user.live();
    let with_copy = |x, y| sorted(original.iter().copied().chain(glider_at(x, y)));
    user.ctrl(Key::C);
    let Some(Request::Copy { text, .. }) = user.requests.pop() else {
        panic!("nothing was copied")
    };
    user.paste(&text);
    user.key(Key::Delete);
    assert_eq!((user.app.controls.preview.is_none(), user.live()), (true, original.clone()));

    user.paste(&text);
    user.press(Key::ArrowLeft, Modifiers::SHIFT);
    user.ctrl(Key::X);
    assert_eq!(user.live(), original);
    // It lands with its rectangle over a cell of the block, which must not come along.
    user.click(8, 2);
    assert_eq!(user.live(), with_copy(6, 1));
    (0..4).for_each(|_| user.key(Key::E));
    assert_eq!(user.live(), with_copy(7, 2));
    user.press(Key::ArrowDown, Modifiers::SHIFT);
    assert_eq!(user.live(), with_copy(7, 3));

    (0..6).for_each(|_| user.ctrl(Key::Z));
    assert_eq!((user.app.controls.selection, user.live()), (None, original.clone()));
    user.redo();
    user.key(Key::Delete);
    assert_eq!(user.live(), original);
    user.ctrl(Key::Z);
    user.key(Key::Space);
    assert_eq!(user.app.controls.selection, None, "the cells have moved on");
}

#[test]
fn a_small_pattern_rotates_on_an_oblong_torus() {
    let mut user = Rig::Cpu.user(empty(90, 12));
    user.draw(&[(29, 0), (30, 0), (31, 0)]);
    user.ctrl(Key::A);
    user.type_in(">");
    assert_eq!(user.live(), [(30, -1), (30, 0), (30, 1)]);
}

fn steps_runs_and_steps_back_go_by_the_step_size(rig: Rig) {
    let mut user = rig.user(World::soup(Size::of(43, 29), Rule::LIFE, 4));
    user.answer(Key::J, Modifiers::SHIFT, "0");
    assert!(user.shows("A step is from 1"));
    user.key(Key::Escape);
    user.answer(Key::J, Modifiers::SHIFT, "30");
    user.key(Key::Space);
    user.key(Key::Space);
    user.key(Key::B);
    assert_eq!(user.generation(), 30);
    user.app.controls.settings.speed = FLAT_OUT;
    user.run_past(200);
    assert_eq!(user.generation() % 30, 0);
}

on_each_rig![
    a_selection_is_dragged_and_nudged_over_other_cells_and_takes_none_along,
    steps_runs_and_steps_back_go_by_the_step_size,
];
