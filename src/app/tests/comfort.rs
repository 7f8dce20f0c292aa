//! Saving, going back, and edits that do not quite fit.

use super::*;
use crate::{Rect, Soup, app::edit::Edit, format::Source};

fn dot(x: i64, y: i64) -> Edit {
    Edit::Fill(Rect::new(x, y, 1, 1), Soup::FULL)
}

#[test]
fn save_asks_for_a_name_once_and_never_replaces_a_file_that_was_only_opened() {
    let mut user = Rig::Cpu.user(empty(64, 64));
    user.app.open(Ok(Source::bytes("3o!", Some("theirs.rle"))));
    user.settle();
    user.answer(Key::S, Modifiers::COMMAND, "my gun v1.2");
    assert_eq!(user.status().file.as_deref(), Some("my gun v1.2.rle"));
    user.key(Key::Space);
    user.ctrl(Key::S);
    assert_eq!((user.files.all().len(), user.app.controls.dialog), (2, None));
    user.press(Key::S, Modifiers::COMMAND | Modifiers::SHIFT);
    assert_eq!(user.app.controls.dialog, Some(Dialog::Save));
}

#[test]
fn a_huge_soup_is_saved_as_a_snapshot_unless_the_user_says_otherwise() {
    for (side, name) in [(64, "life.rle"), (4096, "life.tlife")] {
        let mut user = Rig::Cpu.user(World::soup(Size::of(side, side), Rule::LIFE, 1));
        user.ctrl(Key::S);
        user.find(name);
    }
}

#[test]
fn reset_goes_to_the_last_edit_and_then_to_the_start_and_going_back_says_what_it_leaves() {
    let mut user = Rig::Cpu.user(empty(64, 64));
    user.draw(&GLIDER);
    user.key(Key::Tab);
    user.click(-9, -9);
    user.key(Key::B);
    assert!(user.notice().contains("before your last edit"), "{}", user.notice());
    user.ctrl(Key::Z);
    user.key(Key::Tab);
    user.ctrl(Key::R);
    assert!(user.generation() == 100 && user.notice().contains("Reset again"));
    user.ctrl(Key::R);
    assert_eq!((user.generation(), user.live()), (0, GLIDER.to_vec()));
}

#[test]
fn cells_far_out_on_the_plane_can_be_centred_on_a_torus() {
    let mut user = Rig::Cpu.user(World { size: Size::PLANE, ..empty(1, 1) });
    user.draw(&GLIDER);
    user.ask(Command::Step(4000));
    user.app.command(Command::Convert(Some(Size::of(64, 64)), None));
    user.settle();
    user.click_on("Centre the cells, and keep them");
    assert_eq!(user.live(), glider_at(-1, -1));
    user.ctrl(Key::Z);
    assert_eq!(user.live(), glider_at(1000, 1000));
    user.redo();
    assert_eq!(user.live(), glider_at(-1, -1));
}

#[test]
fn a_rotated_paste_that_does_not_fit_stays_in_hand() {
    let mut user = Rig::Cpu.user(empty(64, 8));
    user.paste("20o!");
    user.type_in(">");
    user.click(0, 0);
    assert!(user.notice().contains("does not fit") && user.live().is_empty());
    user.type_in("<");
    user.click(20, 0);
    assert_eq!(user.live().len(), 20);
}

#[test]
fn a_few_cells_far_apart_can_be_copied_and_cut() {
    let mut user = Rig::Cpu.user(World { size: Size::PLANE, ..empty(1, 1) });
    user.ask(Command::Edit(vec![dot(-40_000, 5), dot(30_000, 60_005), dot(31_000, 0)]));
    user.app.controls.select(Rect::new(-50_000, 0, 80_001, 70_000));
    user.ctrl(Key::X);
    let Some(Request::Copy { text, notice }) = user.requests.pop() else {
        panic!("{}", user.notice())
    };
    assert!(text.contains("o60000$70000bo!"), "{text}");
    assert_eq!(notice.unwrap(), "Copied 2 cells as RLE");
    assert_eq!(user.live(), [(31_000, 0)]);
}

#[test]
fn a_selection_as_wide_as_the_torus_advances_across_the_wrap() {
    for width in [15, 16] {
        let mut user = Rig::Cpu.user(empty(16, 16));
        user.ask(Command::Edit(vec![dot(-8, -1), dot(-8, 0), dot(-8, 1)]));
        user.app.controls.select(Rect::new(-8, -8, width, 16));
        user.key(Key::E);
        assert_eq!(user.live(), [(-8, 0), (-7, 0), (7, 0)], "{}", user.notice());
    }
}

#[test]
fn a_phones_menu_starts_with_clear_and_its_cards_can_be_closed() {
    let platform = Platform { is_touch: true, is_phone: true, ..Platform::default() };
    let setting = Setting { pixels: [390, 700], platform, ..Rig::Cpu.setting() };
    let mut user = User::new(empty(16, 16), setting);
    user.act(Action::Show(Dialog::Menu));
    user.frame(Vec::new());
    user.settle();
    assert!(user.find("Clear").y < 130.0);
    user.key(Key::Escape);
    user.key(Key::W);
    user.click_on("×");
    assert!(!user.app.controls.view.explains);
}
