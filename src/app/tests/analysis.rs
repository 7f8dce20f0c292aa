//! Identify and the census.

use super::*;

#[test]
fn identify_takes_an_object_across_the_wrap_whole() {
    let mut user = Rig::Cpu.user(empty(16, 16));
    user.draw(&[(-8, 0), (-8, 1), (7, 0), (7, 1)]);
    user.ctrl(Key::A);
    user.key(Key::I);
    assert!(user.shows("xs4_33"));
}

fn identify_and_the_census_tell_of_the_cells_and_change_nothing(rig: Rig) {
    let mut user = rig.user(empty(64, 64));
    user.paste("x=3,y=3\nbo$2bo$3o!");
    user.click(-10, -10);
    user.draw(&[(20, 5), (21, 5), (22, 5)]);
    let cells = user.cells();

    user.key(Key::I);
    assert_eq!(user.notice(), "Select some cells first");
    user.key(Key::S);
    user.drag((-15, -15), (-5, -5));
    user.key(Key::I);
    assert!(["glider", "xq4_153", "c/4 diagonal"].iter().all(|text| user.shows(text)));
    user.click_on("Copy the apgcode");
    assert!(matches!(user.requests.last(), Some(Request::Copy { text, .. }) if text == "xq4_153"));
    user.key(Key::Escape);

    user.press(Key::I, Modifiers::SHIFT);
    assert!(user.shows("2 objects of 2 kinds"));
    user.click_on("Blinker");
    let camera = user.app.controls.view.camera;
    assert!(camera.zoom > 8.0 && camera.centre == [21.5, 5.5], "{camera:?}");
    user.key(Key::I);
    assert!(user.shows("xp2_7"), "the example is selected");
    user.key(Key::Escape);
    assert_eq!(user.cells(), cells);

    user.answer(Key::R, Modifiers::NONE, "QuadLife");
    user.act(Action::Census);
    assert!(user.notice().contains("no census under QuadLife"));
}

#[test]
fn results_and_questions_wait_in_turn_until_the_open_dialog_is_closed() {
    let mut user = Rig::Cpu.user(empty(32, 32));
    user.draw(&GLIDER);
    user.ctrl(Key::A);
    // The session gets no turn until Save is open, as if Identify were slow.
    user.frame(keystroke(Key::I, NONE));
    user.app.command(Command::Convert(Some(Size::of(2, 2)), None));
    user.frame(keystroke(Key::S, Modifiers::COMMAND));
    user.settle();
    user.type_in("not-there.lif");
    assert_eq!((&user.app.controls.dialog, user.question()), (&Some(Dialog::Save), String::new()));
    user.key(Key::Enter);
    assert!(user.files.all()[0].starts_with(b"#Life 1.06"));
    assert!(user.shows("xq4_153") && user.question().is_empty());
    user.key(Key::Escape);
    assert!(user.question().contains("will be lost"));
    user.key(Key::Escape);

    user.click(9, 9);
    user.app.command(Command::Convert(Some(Size::of(2, 2)), None));
    user.settle();
    assert!(user.question().contains("will be lost"));
    user.app.close();
    user.settle();
    user.key(Key::Enter);
    assert_eq!(user.app.controls.dialog, Some(Dialog::Save));
    assert_eq!(user.status().size, Size::of(32, 32), "one Enter answers one question");
}

#[test]
fn a_search_shows_its_finds_and_a_click_opens_one() {
    let mut user = Rig::Cpu.user(empty(32, 32));
    user.click_on("Tools");
    user.click_on("Search this rule");
    user.frame(Vec::new());
    user.click_on("Filter by name, kind, speed or code");
    user.type_in("glider c/4");
    user.until(|user, _| user.shows("Spaceship, c/4") && user.shows("Longest-lived"));
    user.click_on("Stop");
    user.click_on("Glider");
    assert_eq!((user.status().size, user.status().name.as_deref()), (Size::PLANE, Some("Glider")));
    assert!(user.ask(Command::Stats).contains("\"population\":5"));

    user.answer(Key::R, Modifiers::NONE, "QuadLife");
    user.act(Action::SearchSoups);
    user.frame(Vec::new());
    assert!(user.shows("no census under QuadLife"));
}

on_each_rig!(identify_and_the_census_tell_of_the_cells_and_change_nothing);
