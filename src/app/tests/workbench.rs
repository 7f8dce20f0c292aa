//! The first screen, the side panel, the menus, the ways of pasting, and remembered settings.

use super::*;
use crate::{
    app::controls::{MENUS, menu_items},
    palette::PALETTES,
};

fn on_screen(pixels: [u32; 2], is_touch: bool) -> Setting {
    let platform =
        Platform { is_touch, is_phone: is_touch && pixels[0] < 500, ..Platform::default() };
    Setting { pixels, platform, ..Rig::Cpu.setting() }
}

fn first_visit(setting: Setting) -> User {
    let world = super::super::scenes::opening_world(setting.platform.is_phone).unwrap();
    let mut user = User::unseen(world, setting);
    user.app.show_welcome();
    user.settle();
    user
}

#[test]
fn the_first_screen_says_what_this_is_and_has_large_cells_in_colour() {
    for (pixels, is_touch) in
        [([1280, 800], false), ([820, 1180], true), ([390, 844], true), ([320, 568], true)]
    {
        let mut user = first_visit(on_screen(pixels, is_touch));
        assert!(user.shows("teralife") && user.shows("Conway's Game of Life"), "{pixels:?}");
        assert!(user.app.controls.view.camera.zoom >= 12.0, "{pixels:?}");
        assert_eq!(user.shows("Gosper glider gun"), pixels[0] == 1280);
        let newborn = PALETTES[0].ages[0];
        assert!(user.paint().chunks(4).filter(|pixel| pixel[..3] == newborn).count() > 4000);
    }
}

#[test]
fn settings_are_remembered_and_damaged_ones_are_ignored() {
    let mut user = first_visit(on_screen([1280, 800], false));
    [Key::A, Key::C, Key::L].into_iter().for_each(|key| user.key(key));
    user.press(Key::M, Modifiers::SHIFT);
    let store = user.store.clone();
    let again = || first_visit(Setting { store: store.clone(), ..on_screen([1280, 800], false) });
    let controls = &again().app.controls;
    assert_eq!(controls.settings.style, user.app.controls.settings.style);
    assert_eq!((controls.settings.style.palette, controls.view.grid_lines), (PALETTES[1], false));
    assert_eq!((controls.paste_mode, controls.panel), (1, Some(Tab::Patterns)));

    *store.settings.lock().unwrap() = Some("{\"palette\": 7".to_owned());
    assert_eq!(again().app.controls.settings.style.palette, PALETTES[0]);
}

#[test]
fn a_world_of_many_colours_turns_ages_off_only_while_it_is_open() {
    let mut user = first_visit(on_screen([800, 400], false));
    user.ask(Command::World(World { rule: "QuadLife".parse().unwrap(), ..empty(64, 64) }));
    user.settle();
    assert!(!user.app.controls.settings.style.ages);
    let next = first_visit(Setting { store: user.store.clone(), ..on_screen([800, 400], false) });
    assert!(next.app.controls.settings.style.ages);
    user.ask(Command::World(empty(64, 64)));
    assert!(user.app.controls.settings.style.ages);
}

#[test]
fn every_menu_shows_all_its_items_within_the_window() {
    for pixels in [[800, 600], [800, 400]] {
        let mut user = User::new(empty(64, 64), on_screen(pixels, false));
        let window =
            egui::Rect::from_min_size(Pos2::ZERO, egui::vec2(pixels[0] as f32, pixels[1] as f32));
        for (title, groups) in MENUS {
            user.click_on(title);
            user.frame(Vec::new());
            let texts = user.texts();
            for item in groups.iter().copied().flatten() {
                let is_listed =
                    item.exists(&Platform::default()) && !matches!(item.action, Action::Scroll(..));
                let is_whole = |(text, rect): &(String, egui::Rect)| {
                    text.starts_with(item.label)
                        && window.contains_rect(*rect)
                        && rect.height() < 22.0
                };
                assert!(!is_listed || texts.iter().any(is_whole), "{} at {pixels:?}", item.label);
            }
            user.key(Key::Escape);
        }
    }
    assert!(menu_items().count() > 60);
}

#[test]
fn a_click_on_a_pattern_opens_it_and_a_double_click_leaves_the_panel_open() {
    let mut user = User::new(empty(64, 64), on_screen([1000, 700], false));
    let button = user.find("Patterns");
    (0..2).for_each(|_| user.send(click_at(button)));
    assert_eq!(user.app.controls.panel, Some(Tab::Patterns));
    let picture = egui::pos2(40.0, user.find("Gosper glider gun").y + 15.0);
    user.send(click_at(picture));
    assert_eq!((user.status().size, user.live().len()), (Size::PLANE, 36));
    assert_eq!(user.app.title(), "Gosper glider gun - teralife");
    user.key(Key::Space);
    assert_eq!((user.generation(), user.app.controls.panel), (1, Some(Tab::Patterns)));
}

#[test]
fn a_folder_can_be_browsed_and_searched_and_its_files_become_recent() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("ships")).unwrap();
    for (name, text) in
        [("ships/small one.rle", "bo$2bo$3o!"), ("row.cells", "OOO"), ("notes.pdf", "")]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut user = User::new(empty(64, 64), on_screen([1000, 700], false));
    user.app.open_path(folder.path().to_owned());
    user.settle();
    assert!(!user.shows("notes.pdf") && !user.shows("small one"));
    user.click_on("row.cells");
    assert_eq!(user.live().len(), 3);
    user.click_on("ships");
    assert!(user.shows("small one.rle"));
    user.answer(Key::O, Modifiers::COMMAND | Modifiers::SHIFT, "small");
    assert_eq!(user.live().len(), 5);

    let mut next = User::new(
        empty(64, 64),
        Setting { store: user.store.clone(), ..on_screen([1000, 700], false) },
    );
    next.click_on("Recent");
    assert!(next.find("small one.rle").y < next.find("row.cells").y);
    next.click_on("row.cells");
    assert_eq!(next.live().len(), 3);
}

#[test]
fn the_census_says_what_each_object_is_can_be_filtered_and_leaves_the_board_in_use() {
    let mut user = User::new(empty(400, 400), on_screen([1000, 700], false));
    user.draw(&glider_at(10, 10));
    user.draw(&[(-20, 0), (-19, 0), (-18, 0), (-20, 20), (-19, 20), (-20, 21), (-19, 21)]);
    user.key(Key::T);
    user.press(Key::I, Modifiers::SHIFT);
    for what in ["Spaceship, c/4 diagonal", "Oscillator, period 2", "Still life, 4 cells"] {
        assert!(user.shows(what), "{what}");
    }
    user.click_on("Spaceships");
    assert!(user.shows("Glider") && !user.shows("Blinker"));
    user.click_on("All");
    user.click_on("Filter by name, kind, speed or code");
    user.type_in("diagonal");
    assert!(user.shows("Glider") && !user.shows("Block"));

    user.click_on("Glider");
    user.key(Key::Tab);
    let centre = user.app.controls.view.camera.centre;
    assert_eq!((user.generation(), centre), (100, [36.5, 36.5]));
    user.click(26, 45);
    assert!(user.live().contains(&(26, 45)) && user.shows("It was taken at generation 0"));

    user.key(Key::Tab);
    user.look([0.0, 0.0], 8.0);
    user.click_on("Glider");
    assert_eq!(
        user.app.controls.view.camera.centre,
        [61.5, 61.5],
        "a ship is found where it is now"
    );
}

fn a_paste_is_an_or_an_xor_or_a_copy_and_stays_so_while_it_floats(rig: Rig) {
    for rule in ["Life", "QuadLife"] {
        let mut user = rig.user(World { rule: rule.parse().unwrap(), ..empty(64, 64) });
        user.drag((0, 0), (3, 0));
        let results = [
            (vec![0, 1, 2, 3], vec![0, 1, 2, 3, 4]),
            (vec![0, 2], vec![0, 1, 3, 4]),
            (vec![0, 1, 3], vec![0, 1, 2, 4]),
        ];
        for (placed, nudged) in results {
            let columns =
                |user: &mut User| user.live().iter().map(|cell| cell.0).collect::<Vec<_>>();
            user.paste("obo!");
            user.click(2, 0);
            assert_eq!(columns(&mut user), placed, "{rule}");
            user.press(Key::ArrowRight, Modifiers::SHIFT);
            assert_eq!(columns(&mut user), nudged, "{rule}");
            (0..2).for_each(|_| user.ctrl(Key::Z));
            user.press(Key::M, Modifiers::SHIFT);
            user.app.controls.notices.0.clear();
        }
    }
}

on_each_rig![a_paste_is_an_or_an_xor_or_a_copy_and_stays_so_while_it_floats];
