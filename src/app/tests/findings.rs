//! Identify and the census.

use super::*;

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
    user.click_on("blinker");
    assert!(!user.shows("2 objects"));
    assert!(
        user.at(21, 5).distance(user.at(22, 5)) > 8.0 && (user.at(21, 5).x - 400.0).abs() < 20.0
    );
    user.key(Key::I);
    assert!(user.shows("xp2_7"), "the example is selected");
    user.key(Key::Escape);
    assert_eq!(user.cells(), cells);

    user.answer(Key::R, Modifiers::NONE, "QuadLife");
    user.act(Action::Census);
    assert!(user.notice().contains("no census under QuadLife"));
}

on_each_rig!(identify_and_the_census_tell_of_the_cells_and_change_nothing);
