//! Reset, Clear, Undo and the selection: what was drawn stays within reach.

use super::*;
use crate::{Rect, app::edit::Transform};

impl User {
    fn selected(&self) -> Option<Rect> {
        self.app.controls.selection.map(|selection| selection.rect)
    }
}

fn reset_returns_to_the_drawing_that_was_last_run(rig: Rig) {
    let mut user = rig.user(World::soup(Size::of(32, 32), Rule::LIFE, 1));
    user.run_past(2);
    user.act(Action::SelectAll);
    user.act(Action::Clear);
    user.draw(&GLIDER);
    let drawn_at = user.generation();
    for _ in 0..2 {
        user.run_past(drawn_at + 2);
        user.ctrl(Key::R);
        assert_eq!((user.generation(), user.live()), (drawn_at, GLIDER.into()));
    }
    user.ctrl(Key::R);
    assert_eq!(user.generation(), 0);
    user.ctrl(Key::R);
    assert_eq!(user.notice(), "Nothing has run since the start");
    user.ctrl(Key::Z);
    assert_eq!(user.live(), GLIDER);
}

fn clear_starts_again_in_the_same_view_and_undo_takes_it_back(rig: Rig) {
    let mut user = rig.user(World::soup(Size::of(32, 32), "HighLife".parse().unwrap(), 1));
    user.act(Action::Step);
    user.look([3.0, 4.0], 20.0);
    let before = user.cells();
    user.press(Key::C, Modifiers::SHIFT);
    user.press(Key::C, Modifiers::SHIFT);
    assert_eq!((user.generation(), user.live()), (0, vec![]));
    assert_eq!(user.status().rule.to_string(), "B36/S23");
    assert_eq!(
        (user.app.controls.view.camera.centre, user.app.controls.view.camera.zoom),
        ([3.0, 4.0], 20.0)
    );
    user.act(Action::Undo);
    assert_eq!((user.generation(), user.cells()), (1, before));
}

fn undo_reaches_a_drawing_that_was_stepped_back_from_and_run_over(rig: Rig) {
    let mut user = rig.user(empty(32, 32));
    user.act(Action::Step);
    user.act(Action::Step);
    user.draw(&GLIDER);
    user.act(Action::StepBack);
    user.act(Action::Step);
    assert_eq!((user.generation(), user.live()), (2, vec![]));
    user.act(Action::Undo);
    user.act(Action::Undo);
    assert_eq!((user.generation(), user.live()), (2, GLIDER.into()));
    assert_eq!(user.notice(), "This is what you had before you went back");
}

fn undo_restores_the_selection_so_that_it_turns_the_other_way_whole(rig: Rig) {
    let mut user = rig.user(empty(32, 32));
    let drawn = [(-2, 0), (-1, 0), (2, 0)];
    let (flat, upright) = (Rect::new(-2, 0, 5, 1), Rect::new(0, -2, 1, 5));
    user.draw(&drawn);
    user.app.controls.select(flat);
    user.type_in(">");
    assert_eq!((user.selected(), user.live()), (Some(upright), vec![(0, -2), (0, -1), (0, 2)]));
    user.ctrl(Key::Z);
    assert_eq!((user.selected(), user.live()), (Some(flat), drawn.into()));
    user.redo();
    assert_eq!(user.selected(), Some(upright));
    user.ctrl(Key::Z);
    user.type_in("<");
    assert_eq!((user.selected(), user.live()), (Some(upright), vec![(0, -2), (0, 1), (0, 2)]));
}

fn turned_cells_float_over_others_until_they_are_placed(rig: Rig) {
    let mut user = rig.user(empty(32, 32));
    // The first two are not selected: a live cell will come to lie over one, a dead over the other.
    let drawn = [(0, -2), (0, 1), (-2, 0), (-1, 0)];
    user.draw(&drawn);
    let before = user.live();
    user.app.controls.select(Rect::new(-2, 0, 5, 1));
    // Keys may come faster than the selection moves.
    user.send(vec![Event::Text(">".to_owned()); 4]);
    assert_eq!(user.live(), before);

    user.type_in(">");
    assert_eq!(user.live(), [(0, -2), (0, -1), (0, 1)]);
    user.ctrl(Key::X);
    assert_eq!(
        user.requests,
        [copy_of("x = 1, y = 2, rule = B3/S23\no$o!\n", "Copied 2 cells as RLE")]
    );
    assert_eq!(user.live(), drawn[..2]);

    user.ctrl(Key::Z);
    user.app.controls.select(user.selected().unwrap());
    user.act(Action::Transform(Transform::Anticlockwise));
    assert_eq!(user.live(), [(-2, 0), (-1, 0), (1, 0)], "selected anew, all three turn");
}

fn a_paste_waits_for_the_copy_before_it(rig: Rig) {
    let mut user = rig.user(empty(32, 32));
    user.draw(&[(0, 0), (1, 0), (2, 0)]);
    user.send([Key::A, Key::C, Key::V].map(|key| keystroke(key, Modifiers::COMMAND)).concat());
    let copy = copy_of("x = 3, y = 1, rule = B3/S23\n3o!\n", "Copied 3 cells as RLE");
    assert_eq!(user.requests, [copy, Request::Paste]);
}

fn every_way_in_shows_all_of_a_patterns_warnings(rig: Rig) {
    use crate::{app::link::encode, format::Source};

    let text = "#C first\n#CXRLE Pos=9,9\nx = 3, y = 1, rule = Life\nAbA!";
    let expected = text.parse::<Pattern>().unwrap().warnings(Rule::LIFE);
    assert!(expected[0].contains("#CXRLE is not on the first line"));
    let mut user = rig.user(empty(32, 32));
    for command in [
        Command::Paste(Source::bytes(text, None)),
        Command::Link(format!("?size=32&generation=1#rle={}", encode(text))),
        Command::Open(Source::bytes(text.replace("Life", "Life:T32,32"), Some("a.rle"))),
    ] {
        user.app.controls.notices.0.clear();
        user.app.command(command);
        user.work();
        // It may be long before a hidden tab draws, so the time for reading has not begun.
        assert!(user.app.controls.notices.0[0].shown.is_none());
        user.settle();
        assert!(user.notice().contains(&expected[0][1..]), "{}", user.notice());
    }

    user.app.command(Command::Link(format!("#rle={}", encode("x = 3, y = 3\nbo$2b"))));
    user.settle();
    assert!(user.notice().contains("cut short"), "{}", user.notice());

    user.app.controls.notices.0.clear();
    let many = ["one", "two", "three", "four"].map(str::to_owned);
    user.app.controls.notices.warn(many.into());
    assert_eq!(user.notice(), "One\nTwo\nThree\nFour");

    user.act(Action::Cancel);
    user.ask(Command::Preview(Box::new("x = 1, y = 1, rule = B0/S8\no!".parse().unwrap())));
    assert_eq!(user.notice(), "", "a piece is not complemented");
}

on_each_rig![
    reset_returns_to_the_drawing_that_was_last_run,
    clear_starts_again_in_the_same_view_and_undo_takes_it_back,
    undo_reaches_a_drawing_that_was_stepped_back_from_and_run_over,
    undo_restores_the_selection_so_that_it_turns_the_other_way_whole,
    turned_cells_float_over_others_until_they_are_placed,
    a_paste_waits_for_the_copy_before_it,
    every_way_in_shows_all_of_a_patterns_warnings,
];
