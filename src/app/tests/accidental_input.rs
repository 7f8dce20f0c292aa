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

    // A sheet goes away once something in it is chosen.
    user.pixels = [700, 560];
    for (pause, population) in [(0.0, 2), (3.0, 3)] {
        user.press(Key::O, Modifiers::SHIFT);
        let button =
            user.texts().iter().find(|text| text.0.starts_with("A drawing")).unwrap().1.center();
        user.send(click_at(button));
        assert!(user.app.controls.panel.is_none() && !user.app.title().starts_with('*'));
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

fn on_a_phone() -> User {
    let platform = Platform { is_touch: true, is_phone: true, ..Platform::default() };
    let mut user =
        User::new(empty(8, 8), Setting { platform, pixels: [390, 780], ..Rig::Cpu.setting() });
    user.draw(&GLIDER);
    user
}

impl User {
    /// Puts a finger down on the first of `points`, and lifts it from the last.
    fn swipe(&mut self, points: &[Pos2]) {
        let (first, last) = (points[0], points[points.len() - 1]);
        let start = touch(1, TouchPhase::Start, first);
        self.send(vec![start, Event::PointerMoved(first), left_button(first, true)]);
        for &point in &points[1..] {
            self.frame(vec![touch(1, TouchPhase::Move, point), Event::PointerMoved(point)]);
        }
        self.send(vec![
            touch(1, TouchPhase::End, last),
            left_button(last, false),
            Event::PointerGone,
        ]);
    }
}

#[test]
fn a_double_tap_opens_a_dialog_and_works_nothing_in_it() {
    // Which row lies under the finger, if any does, depends on the height of the screen.
    for height in [480, 568, 667, 780] {
        for (label, opened) in
            [("Menu", (Some(Dialog::Menu), None)), ("Patterns", (None, Some(Tab::Patterns)))]
        {
            let mut user = on_a_phone();
            user.pixels = [390, height];
            user.send(Vec::new());
            let (cells, button) = (user.live(), user.find(label) - egui::vec2(0.0, 12.0));
            user.swipe(&[button]);
            user.swipe(&[button + egui::vec2(12.0, -9.0)]);
            assert_eq!(
                (user.app.controls.dialog, user.app.controls.panel),
                opened,
                "{label} at a height of {height}"
            );
            assert_eq!(user.live(), cells);
        }
    }
}

#[test]
fn a_swipe_a_later_tap_and_a_second_tap_on_the_same_button_all_count() {
    let mut user = on_a_phone();
    for _ in 0..2 {
        user.swipe(&[user.find("Step")]);
    }
    assert_eq!(user.generation(), 2);

    user.pixels = [390, 568];
    user.send(Vec::new());
    let menu = user.find("Menu") - egui::vec2(0.0, 30.0);
    user.swipe(&[menu]);
    assert!(user.shows("Speed"));
    user.swipe(&[0.0, 30.0, 60.0, 200.0].map(|up| menu - egui::vec2(0.0, up)));
    assert!(!user.shows("Speed") && user.app.controls.is_modal(), "the menu has scrolled");

    user.key(Key::Escape);
    user.swipe(&[menu]);
    user.time += 3.0;
    user.swipe(&[menu]);
    assert_ne!(user.app.controls.dialog, Some(Dialog::Menu));
}

#[test]
fn far_out_a_click_with_draw_zooms_in_a_drag_pans_and_neither_edits() {
    let mut user = Rig::Cpu.user(empty(4000, 4000));
    let far_out = |user: &mut User| user.look([0.0, 0.0], 0.125);
    let zoom = |user: &User| user.app.controls.view.camera.zoom;
    far_out(&mut user);
    user.drag((0, 0), (800, 0));
    assert_eq!((user.app.controls.view.camera.centre[0], zoom(&user)), (-800.0, 0.125));
    assert!(user.notice().contains("too small to draw"));

    far_out(&mut user);
    let spot = user.at(400, 400);
    let cell = user.app.controls.view.cell_under(spot);
    // The second click is the rest of a double click.
    user.send(click_at(spot));
    user.send(click_at(spot));
    assert_eq!(zoom(&user), 8.0);
    assert!(user.at(cell[0], cell[1]).distance(spot) < 64.0, "it zooms at the pointer");

    far_out(&mut user);
    let spot = user.at(-400, 0);
    user.send(vec![touch(1, TouchPhase::Start, spot), left_button(spot, true)]);
    user.send(vec![touch(1, TouchPhase::End, spot), left_button(spot, false)]);
    assert_eq!((zoom(&user), user.status().can_undo), (8.0, false));

    user.click(-390, 0);
    assert_eq!(user.live(), [(-390, 0)]);
    far_out(&mut user);
    user.app.controls.brush = 6;
    user.click(400, 400);
    assert_eq!(user.status().population(), Some((0, 1 + 33 * 33)), "a wide brush can be seen");
}

#[test]
fn the_opening_scene_takes_a_click_at_once() {
    let showcase = crate::app::showcase(None).unwrap();
    let mut user = User::unseen(showcase, Setting { pixels: [800, 560], ..Rig::Cpu.setting() });
    user.app.show_welcome();
    user.settle();
    let before = user.live().len();
    user.click(8, 5);
    assert_eq!(user.live().len(), before + 1);
}

on_each_rig![
    the_second_half_of_a_double_click_draws_nothing,
    the_click_that_gives_the_focus_draws_nothing_but_a_drag_does,
    a_late_second_finger_takes_back_the_stroke_unless_that_was_long,
];
