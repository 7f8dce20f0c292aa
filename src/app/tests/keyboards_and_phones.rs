//! Real keyboards, small screens, and the ways into the app.

use super::*;
use crate::{
    app::{commands::DEFAULT_SPEED, scenes::Scene},
    format::Source,
};

const PHONE: Platform = Platform { address: None, is_mac: false, is_touch: true, is_phone: true };

fn glider() -> World {
    World { start: Start::Pattern(Box::new(Pattern::builtin("glider").unwrap())), ..empty(16, 16) }
}

#[test]
fn a_held_key_toggles_once_and_steps_again_and_again() {
    let mut user = Rig::Cpu.user(glider());
    let held = |key| {
        let event =
            |repeat| Event::Key { key, physical_key: None, pressed: true, repeat, modifiers: NONE };
        vec![event(false), event(true), event(true), event(true)]
    };
    user.send(held(Key::Space));
    assert_eq!(user.generation(), 4);
    user.send(held(Key::A));
    user.send(held(Key::G));
    assert!(user.app.controls.settings.style.ages && user.status().running);
}

#[test]
fn on_a_mac_the_delete_key_clears_and_the_keys_are_named_as_marked() {
    let platform = Platform { is_mac: true, ..Platform::default() };
    let mut user = User::new(glider(), Setting { platform, ..Rig::Cpu.setting() });
    user.key(Key::Space);
    user.ctrl(Key::A);
    user.key(Key::Backspace);
    assert_eq!((user.generation(), user.live()), (1, vec![]));
    user.click_on("File");
    assert!(user.shows("Cmd+Q") && !user.shows("Ctrl"));
    user.key(Key::Escape);
    user.ctrl(Key::Q);
    assert!(user.requests.is_empty() && user.shows("Your edits are not saved"));
}

fn going_to_a_generation_may_be_relative_shows_the_truth_and_is_stopped_by_g(rig: Rig) {
    let mut user = rig.user(glider());
    for (typed, generation) in [("10", 10), ("+52", 62), (" - 2", 60), ("-99", 0)] {
        user.answer(Key::J, NONE, typed);
        assert_eq!(user.generation(), generation, "{typed}");
    }
    user.key(Key::J);
    user.type_in("1000000000000000");
    user.frame(keystroke(Key::Enter, NONE));
    user.until(|user, _| {
        user.shows("generations a second")
            && user.status().population().is_some_and(|counted| counted.0 > 0)
    });
    assert!(!user.shows("paused"));
    user.key(Key::G);
    assert!(user.shows("paused") && user.status().job.is_none());
    assert_eq!(user.cells(), all_cells(&mut reference(&glider(), user.generation() % 64)));
}

#[test]
fn a_dialog_is_filled_in_and_scrolled_by_the_keys_alone() {
    let mut user = Rig::Cpu.user(empty(64, 64));
    user.key(Key::N);
    user.type_in("40x30");
    for key in [Key::Tab, Key::Tab, Key::Enter, Key::Tab, Key::Tab, Key::Tab] {
        user.key(key);
    }
    for text in ["7", "HighLife"] {
        user.ctrl(Key::A);
        user.type_in(text);
        user.key(Key::Tab);
    }
    assert!(user.shows("Create"), "what has the focus comes into view");
    user.key(Key::Enter);
    let world = World { start: Start::Soup(crate::Soup::new(0.375, 7).unwrap()), ..empty(40, 30) };
    assert_eq!(user.cells(), all_cells(&mut reference(&world, 0)));
    assert_eq!(user.status().rule.label(), "HighLife");

    for (opens, text) in [(Key::P, "Largest soup"), (Key::H, "In Conway's Life")] {
        user.key(opens);
        for (key, shows) in [(Key::PageDown, false), (Key::PageUp, true), (Key::ArrowDown, false)] {
            (0..3).for_each(|_| user.key(key));
            assert_eq!(user.shows(text), shows, "{text} after {key:?}");
        }
        user.key(Key::Escape);
    }
}

#[test]
fn a_file_whose_rule_is_refused_opens_under_any_other() {
    let mut user = Rig::Cpu.user(empty(64, 64));
    let open = |user: &mut User, rule: &str| {
        let text = format!("x = 3, y = 1, rule = {rule}\n3o!");
        user.app.open(Ok(Source::bytes(text, Some("odd.rle"))));
        user.settle();
        assert!(user.shows("not supported") && !user.shows("--"), "{:?}", user.texts());
    };
    open(&mut user, "B2/S3T");
    user.type_in("B2/S:T9,9");
    user.key(Key::Enter);
    assert_eq!((user.status().rule.label().as_str(), user.live().len()), ("Seeds", 3));
    assert_eq!(user.status().size, Size::of(9, 9));
}

#[test]
fn a_pasted_rule_file_is_used_and_travels_in_a_link_with_the_surface() {
    let rule = crate::life::rule_file::random_table(3);
    let mut user = Rig::Cpu.user(empty(64, 64));
    user.ask(Command::Convert(Some("K20*+1,20".parse().unwrap()), None));
    user.ask(Command::Paste(Source::bytes(rule.as_str(), None)));
    user.click(2, 3);
    user.click(11, 3);
    assert_eq!((user.status().rule, user.live().len()), (rule.parse().unwrap(), 1));
    assert!(user.shows("Klein bottle K20*+1,20"));
    let link = format!("#rle={}", crate::app::link::encode(&user.ask(Command::Rle)));
    assert!(link.contains("n_states"));
    let mut other = Rig::Workers.user(empty(9, 9));
    other.ask(Command::Link(link));
    let [ours, theirs] = [user, other].map(|mut user| {
        user.ask(Command::Step(40));
        user.ask(Command::Rle)
    });
    assert_eq!(ours, theirs);
}

#[test]
fn chance_is_set_beside_the_rule_is_the_same_after_undo_and_is_kept_by_a_new_world() {
    let start = Start::Soup(crate::Soup::new(0.375, 7).unwrap());
    let world = World { start, ..empty(40, 30) };
    let mut user = Rig::Cpu.user(world.clone());
    user.key(Key::R);
    for text in ["0.9", "0.01", "5"] {
        user.key(Key::Tab);
        user.ctrl(Key::A);
        user.type_in(text);
    }
    user.key(Key::Tab);
    user.key(Key::Enter);
    let chance = crate::Chance::new(0.9, 0.01, 5).unwrap();
    assert!(user.status().rule.chance() == chance && user.shows("by chance"));
    let expected = all_cells(&mut reference(&world.with_chance(chance).unwrap(), 9));
    for _ in 0..2 {
        user.ask(Command::Step(9));
        assert_eq!(user.cells(), expected);
        user.ctrl(Key::Z);
        assert_eq!(user.generation(), 0);
    }
    user.key(Key::N);
    user.key(Key::Enter);
    assert_eq!((user.status().rule.chance(), user.live().len()), (chance, 0));
}

#[test]
fn on_a_phone_nothing_overflows_and_no_key_or_keyboard_comes_unasked() {
    for pixels in [[320, 568], [390, 780], [568, 320]] {
        let mut user =
            User::new(glider(), Setting { platform: PHONE, pixels, ..Rig::Cpu.setting() });
        user.app.show_welcome();
        user.settle();
        let dialogs = [
            Action::Show(Dialog::Menu),
            Action::Panel(Tab::Patterns),
            Action::Show(Dialog::New),
            Action::Show(Dialog::Rule),
            Action::Show(Dialog::Resize),
        ];
        let more = [
            Action::Show(Dialog::GoTo),
            Action::Show(Dialog::Save),
            Action::Panel(Tab::Recent),
            Action::Show(Dialog::Help),
        ];
        let more = more.into_iter().chain([
            Action::Show(Dialog::Info),
            Action::Show(Dialog::Record),
            Action::Show(Dialog::StepSize),
        ]);
        for action in [Action::GridLines].into_iter().chain(dialogs).chain(more) {
            user.act(action);
            user.settle();
            for (text, rect) in user.texts() {
                assert!(
                    rect.left() >= 0.0 && rect.right() <= pixels[0] as f32,
                    "{text} at {pixels:?}"
                );
                assert!(!["Ctrl", "press G", "Esc"].iter().any(|key| text.contains(key)), "{text}");
            }
            assert!(!user.app.context.text_edit_focused(), "{action:?}");
            user.key(Key::Escape);
        }
    }
}

#[test]
fn on_a_phone_one_row_and_a_menu_do_everything() {
    let setting = Setting { platform: PHONE, pixels: [320, 568], ..Rig::Cpu.setting() };
    let mut user = User::new(empty(8, 8), setting);
    user.ask(Command::Scene(Scene::Showcase));
    user.settle();
    assert!(user.app.controls.view.camera.zoom >= 14.0, "a finger can hit a cell");
    user.click_on("Stop");
    let generation = user.generation();
    // A finger may land 20 points from the middle of a button.
    user.send(click_at(user.find("Step") + egui::vec2(20.0, -32.0)));
    assert_eq!(user.generation(), generation + 1);
    user.click_on("Menu");
    user.click_on("New world…");
    assert_eq!(user.app.controls.dialog, Some(Dialog::New));
    user.click_on("×");
    user.paste("x = 3, y = 1\n3o!");
    user.click_on("Rotate");
    assert_eq!(user.app.controls.preview.as_ref().unwrap().cells.height(), 3);
    user.click_on("Cancel");
    assert!(user.app.controls.preview.is_none());
}

fn one_click_starts_a_scene_and_shows_its_rate(rig: Rig) {
    let mut user = rig.user(empty(8, 8));
    user.app.show_welcome();
    user.settle();
    user.frame(click_at(user.find("Largest soup")));
    user.until(|user, _| user.shows("cell updates") && user.status().size.width() >= 256);
    assert_eq!(user.app.controls.settings.speed, FLAT_OUT);
    assert!(!user.shows("or try"));
    user.key(Key::G);
    user.key(Key::P);
    user.frame(click_at(user.find("Four colours")));
    user.until(|user, _| user.status().rule.states() == 5 && user.generation() > 0);
    assert_eq!(user.app.controls.settings.speed, DEFAULT_SPEED);
}

#[test]
fn a_session_on_a_thread_of_its_own_runs_with_no_poll_and_no_frame() {
    let mut user = User::new(glider(), Setting { has_threads: true, ..Rig::Cpu.setting() });
    let answer = user.app.call(vec![Command::Step(64), Command::Stats]);
    assert!(block_on(answer).unwrap().contains(r#""generation":64,"#));
    user.run_past(70);
    assert_eq!(user.cells(), all_cells(&mut reference(&glider(), user.generation())));
}

on_each_rig![
    going_to_a_generation_may_be_relative_shows_the_truth_and_is_stopped_by_g,
    one_click_starts_a_scene_and_shows_its_rate,
];
