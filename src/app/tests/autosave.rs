//! The recent drawings.

use super::*;
use crate::{
    Rect, Soup,
    app::{
        drawings::{Drawings, LONGEST, MOST_DRAWINGS},
        edit::{Edit, Stroke},
    },
};

impl User {
    /// The last line of each kept drawing's RLE, the latest first.
    fn kept(&self) -> Vec<String> {
        let drawings = self.store.drawings();
        drawings.values().rev().map(|rle| rle.lines().last().unwrap().to_owned()).collect()
    }
}

fn a_click_after_a_reload_or_in_another_tab_leaves_the_drawing_in_the_list(rig: Rig) {
    let mut first = rig.user(empty(32, 32));
    first.draw(&GLIDER);
    assert_eq!(first.kept(), ["bo$2bo$3o!"]);

    let mut second =
        User::new(empty(32, 32), Setting { store: first.store.clone(), ..rig.setting() });
    second.app.offer_drawing();
    assert_eq!(second.notice(), "A drawing from a moment ago is among the recent drawings.");
    second.click(5, 5);
    assert_eq!(second.kept(), ["o!", "bo$2bo$3o!"]);
    first.click(0, 0);
    assert_eq!(second.kept(), ["2o$2bo$3o!", "o!"]);
    second.press(Key::O, Modifiers::SHIFT);
    second.key(Key::Enter);
    assert_eq!(second.live(), first.live());
}

fn the_drawing_is_kept_before_it_runs(rig: Rig) {
    let mut user = rig.user(empty(32, 32));
    let clicks = GLIDER.map(|(x, y)| click_at(user.at(x, y))).concat();
    user.frame([clicks, keystroke(Key::G, NONE)].concat());
    assert!(user.app.would_lose_edits());
    user.until(|user, _| user.generation() > 0);
    assert!(!user.app.would_lose_edits());
    assert_eq!(user.kept(), ["bo$2bo$3o!"]);

    // Flat out, the first cell would die before the stroke reached the next.
    user.act(Action::ClearTorus);
    user.app.controls.settings.speed = FLAT_OUT;
    user.frame(keystroke(Key::G, NONE));
    user.until(|user, _| user.generation() > 0);
    user.frame(vec![left_button(user.at(0, 0), true)]);
    assert!(user.app.controls.settings.drawing);
    user.settle();
    let began = user.generation();
    user.send(vec![Event::PointerMoved(user.at(2, 0))]);
    user.frame(vec![Event::PointerMoved(user.at(5, 0)), left_button(user.at(5, 0), false)]);
    user.until(|user, _| user.generation() > began + 20);
    assert_eq!(user.kept(), ["6o!", "bo$2bo$3o!"]);
}

fn erasing_undoing_and_prodding_a_run_leave_the_drawing_in_the_list(rig: Rig) {
    let mut user = rig.user(empty(32, 32));
    user.draw(&GLIDER);
    user.act(Action::Undo);
    user.act(Action::Undo);
    assert_eq!(user.kept(), ["bo$2bo$o!", "bo$2bo$3o!"]);
    user.act(Action::Redo);
    user.act(Action::Redo);
    assert_eq!(user.kept(), ["bo$2bo$3o!"]);
    user.drag((0, 2), (2, 2));
    assert_eq!(user.kept(), ["o$bo!", "bo$2bo$3o!"]);
    for _ in 0..6 {
        user.act(Action::Step);
        user.click(9, 9);
    }
    assert_eq!(user.kept(), ["o!", "o!", "o$bo!", "bo$2bo$3o!"]);
}

fn a_drawing_outlasts_being_erased_bit_by_bit_or_painted_over(rig: Rig) {
    let mut user = rig.user(empty(32, 32));
    let row = |user: &mut User, y| user.drag((0, y), (9, y));
    (0..4).for_each(|y| row(&mut user, y));
    let whole = "10o$10o$10o$10o!";
    assert_eq!(user.kept(), [whole]);
    row(&mut user, 3);
    assert_eq!(user.kept(), ["10o$10o$10o!", whole]);
    row(&mut user, 3);
    assert_eq!(user.kept(), [whole], "it is as full as it was");
    (1..4).for_each(|y| row(&mut user, y));
    (5..9).for_each(|y| row(&mut user, y));
    assert_eq!(user.kept().last().unwrap(), whole, "this is another drawing, though it is fuller");

    let mut user = rig.user(empty(32, 32));
    user.draw(&GLIDER);
    let over = Stroke { from: [-3, -3], to: [-3, -3], brush: 9, state: 1, starts: true };
    user.ask(Command::Stroke(over));
    assert_eq!(user.kept()[1..], ["bo$2bo$3o!"]);
}

fn prodding_a_run_pushes_out_neither_the_first_drawing_nor_a_long_stroke(rig: Rig) {
    let mut user = rig.user(empty(32, 32));
    user.click(0, 0);
    user.act(Action::Step);
    user.drag((0, 0), (1, 0));
    user.act(Action::Step);
    user.drag((0, 0), (9, 9));
    for _ in 0..5 {
        user.ask(Command::Step(9));
        user.draw(&[(-9, -9), (-9, -5), (-5, -9)]);
    }
    let kept = user.kept();
    assert_eq!((kept.len(), kept[2].matches('o').count(), &*kept[3]), (4, 10, "o!"));
}

fn a_drawing_on_a_large_torus_is_kept_or_said_not_to_be(rig: Rig) {
    let mut user = rig.user(empty(8200, 8200));
    user.click(0, 0);
    assert_eq!((user.kept(), user.notice()), (vec!["o!".to_owned()], String::new()));
    assert!(!user.app.would_lose_edits());

    let fill =
        |side| Command::Edit(vec![Edit::Fill(Rect::new(0, 0, side, side), Soup::half_full(1))]);
    for (side, filled, is_full, why) in [
        (1300, 1300, false, "it has too many cells"),
        (11_600, 4, false, "the torus is too large"),
        (32, 4, true, "the disk is full"),
    ] {
        user.store.set_full(is_full);
        user.ask(Command::World(empty(side, side)));
        user.ask(fill(filled));
        assert!(user.notice().contains(&format!("not kept among the recent drawings: {why}")));
        assert!(user.app.would_lose_edits() && user.kept() == ["o!"]);
    }
    user.app.controls.notices.0.clear();
    user.ask(fill(5));
    assert_eq!(user.notice(), "", "once is enough");
    user.store.set_full(false);
    user.ask(fill(6));
    assert!(!user.app.would_lose_edits() && user.kept().len() == 2);
}

#[test]
fn the_list_drops_the_oldest_when_it_is_long_and_the_largest_when_it_is_heavy() {
    let store = Arc::new(Memory::default());
    let drawings = Drawings(store.clone());
    let lengths = || store.drawings().values().map(String::len).collect::<Vec<_>>();
    for length in 1..=MOST_DRAWINGS + 2 {
        drawings.add(&"o".repeat(length), &[]).unwrap();
    }
    assert_eq!(lengths(), (3..=MOST_DRAWINGS + 2).collect::<Vec<_>>());

    store.drawings().clear();
    for length in [5, LONGEST - 1, LONGEST, LONGEST - 2] {
        drawings.add(&"o".repeat(length), &[]).unwrap();
    }
    assert_eq!(lengths(), [5, LONGEST - 1, LONGEST - 2]);
}

on_each_rig![
    a_click_after_a_reload_or_in_another_tab_leaves_the_drawing_in_the_list,
    the_drawing_is_kept_before_it_runs,
    erasing_undoing_and_prodding_a_run_leave_the_drawing_in_the_list,
    a_drawing_outlasts_being_erased_bit_by_bit_or_painted_over,
    prodding_a_run_pushes_out_neither_the_first_drawing_nor_a_long_stroke,
    a_drawing_on_a_large_torus_is_kept_or_said_not_to_be,
];
