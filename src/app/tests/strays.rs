//! Presses that were not meant to draw.

use egui::{TouchDeviceId, TouchId, TouchPhase};

use super::*;

fn touch(id: u64, phase: TouchPhase, pos: Pos2) -> Event {
    Event::Touch { device_id: TouchDeviceId(0), id: TouchId(id), phase, pos, force: None }
}

fn the_second_half_of_a_double_click_draws_nothing(rig: Rig) {
    let mut user = rig.user(empty(200, 200));
    user.paste("x = 3, y = 1\n3o!");
    user.click(0, 0);
    user.click(0, 0);
    assert_eq!(user.live(), [(-1, 0), (0, 0), (1, 0)]);
    user.click(0, 0);
    assert_eq!(user.live(), [(-1, 0), (1, 0)], "the click after it is one of its own");

    for (pause, population) in [(0.0, 2), (3.0, 3)] {
        user.press(Key::O, Modifiers::SHIFT);
        let button = user.texts().iter().find(|text| text.0 == "Open").unwrap().1.center();
        user.send(click_at(button));
        assert!(user.app.controls.dialog.is_none() && !user.app.title().starts_with('*'));
        user.time += pause;
        user.send(click_at(button));
        assert_eq!(user.live().len(), population);
    }

    user.pixels = [800, 560];
    user.key(Key::N);
    let create = user.find("Create");
    user.send(click_at(create));
    user.send(click_at(create));
    assert_eq!(user.live(), []);
}

fn the_click_that_gives_the_focus_draws_nothing_but_a_drag_does(rig: Rig) {
    let mut user = rig.user(empty(32, 32));
    let focus = Event::WindowFocused(true);
    let (from, to) = (user.at(0, 0), user.at(3, 0));
    user.send([vec![focus.clone()], click_at(from)].concat());
    assert_eq!(user.live(), []);
    user.send(vec![focus.clone(), left_button(from, true), Event::PointerMoved(to)]);
    user.send(vec![left_button(to, false)]);
    assert_eq!(user.live().len(), 4);
    user.send(vec![focus]);
    user.click(5, 5);
    assert_eq!(user.live().len(), 5, "the focus came by the keyboard");
}

fn a_late_second_finger_takes_back_the_stroke_unless_that_was_long(rig: Rig) {
    let mut user = rig.user(empty(32, 32));
    user.click(-9, -9);
    let kept = user.store.drawings().clone();
    for (last, population) in [(3, 1), (14, 16)] {
        let (from, to, other) = (user.at(0, 0), user.at(last, 0), user.at(0, 9));
        user.send(vec![touch(1, TouchPhase::Start, from), left_button(from, true)]);
        user.send(vec![touch(1, TouchPhase::Move, to), Event::PointerMoved(to)]);
        assert_eq!(user.live().len() as i64, last + 2);
        user.time += 1.0;
        user.send(vec![touch(2, TouchPhase::Start, other)]);
        let lifted = [touch(2, TouchPhase::End, other), touch(1, TouchPhase::End, to)];
        user.send([&lifted[..], &[left_button(to, false)]].concat());
        assert_eq!(user.live().len(), population);
        assert!(!user.status().can_redo);
        assert_eq!(*user.store.drawings() == kept, population == 1);
    }
}

on_each_rig![
    the_second_half_of_a_double_click_draws_nothing,
    the_click_that_gives_the_focus_draws_nothing_but_a_drag_does,
    a_late_second_finger_takes_back_the_stroke_unless_that_was_long,
];
