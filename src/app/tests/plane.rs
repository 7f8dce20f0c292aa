//! The app on the plane.

use super::*;
use crate::{EngineKind, Rect, format::Source, palette::PALETTES};

const FILE: &str = "#CXRLE Pos=0,0\n#N Glider\n#C It flies for ever.\nx = 3, y = 3\nbo$2bo$3o!";

fn with_glider(rig: Rig) -> User {
    let mut user = rig.user(empty(8, 8));
    user.app.open(Ok(Source::bytes(FILE, Some("flier.rle"))));
    user.settle();
    user
}

fn sees(user: &User, x: i64, y: i64) -> bool {
    user.app.controls.view.projection().visible().intersection(Rect::new(x, y, 1, 1)).is_some()
}

fn a_file_opens_on_the_plane_where_it_is_drawn_edited_and_undone(rig: Rig) {
    let mut user = with_glider(rig);
    assert!(user.status().size.is_plane() && user.shows("Plane"));
    user.answer(Key::J, NONE, "1200");
    assert_eq!(user.live(), glider_at(300, 300));
    user.key(Key::F);
    assert_eq!(user.screen()(user.at(301, 300)), PALETTES[0].alive);

    user.look([-9e8, 9e8], 8.0);
    user.click(-900_000_003, 900_000_001);
    assert_eq!(user.screen()(user.at(-900_000_003, 900_000_001)), PALETTES[0].alive);
    assert_eq!(user.status().population(), Some((1200, 6)));
    assert!(!user.store.drawings().values().next().unwrap().contains(":T"));
    user.key(Key::F);
    assert!(sees(&user, 300, 300) && sees(&user, -900_000_003, 900_000_001));
    let screen = user.screen();
    let near = (-4..=4).flat_map(|x| (-4..=4).map(move |y| egui::vec2(x as f32, y as f32)));
    assert!(near.clone().any(|offset| screen(user.at(300, 300) + offset) != PALETTES[0].dead));

    user.ctrl(Key::A);
    user.key(Key::Delete);
    assert_eq!(user.status().population(), Some((1200, 0)));
    user.ctrl(Key::Z);
    user.ctrl(Key::Z);
    user.key(Key::B);
    assert_eq!((user.generation(), user.status().population()), (1199, Some((1199, 5))));
}

#[test]
fn cells_move_between_a_torus_and_the_plane_and_b0_stays_off_it() {
    let mut user = with_glider(Rig::Cpu);
    user.answer(Key::R, NONE, "23/03/4");
    assert!(user.shows("as B0 does") && user.status().rule == Rule::LIFE);
    user.key(Key::Escape);
    user.ask(Command::Step(40));
    for (size, question) in [("16", "5 cells outside a 16x16 torus will be lost."), ("64", "")] {
        user.press(Key::N, Modifiers::SHIFT);
        user.click_on("Torus");
        user.type_in(size);
        user.key(Key::Enter);
        assert_eq!(user.question(), question);
        user.key(Key::Escape);
    }
    assert_eq!((user.status().size, user.live()), (Size::of(64, 64), glider_at(10, 10)));
    user.press(Key::N, Modifiers::SHIFT);
    user.click_on("Endless plane");
    user.key(Key::Enter);
    user.ask(Command::Step(400));
    assert_eq!(user.live(), glider_at(110, 110));
}

#[test]
fn a_script_loads_a_pattern_on_the_plane_and_a_link_keeps_it() {
    let mut user = Rig::Cpu.user(empty(8, 8));
    user.ask(Command::Load(Source::bytes(FILE, None), None));
    assert_eq!(user.status().size, Size::PLANE);
    for (link, size) in [
        ("?surface=plane&soup=0.4&seed=3&size=30x20", Size::PLANE),
        ("?pattern=acorn", Size::PLANE),
        ("?surface=plane", Size::PLANE),
        ("?pattern=acorn&size=40x30", Size::of(40, 30)),
        ("?pattern=glider&surface=torus", Size::DEFAULT),
        ("?soup=0.4&size=40x30", Size::of(40, 30)),
        ("?size=40x30", Size::of(40, 30)),
    ] {
        user.ask(Command::Link(link.to_owned()));
        user.ask(Command::Step(300));
        let rle = user.ask(Command::Rle);
        user.ask(Command::Share(String::new(), [0.0; 2], [64.0; 2]));
        user.settle();
        let Some(Request::Copy { text, .. }) = user.requests.pop() else { panic!("no link") };
        user.ask(Command::World(empty(8, 8)));
        user.ask(Command::Link(text));
        assert_eq!((user.status().size, user.ask(Command::Rle)), (size, rle), "{link}");
    }
}

#[test]
fn a_stored_drawing_opens_on_the_surface_that_it_had() {
    let mut user = Rig::Cpu.user(empty(8, 8));
    for (key, surface, size) in
        [(0, ":T64,64", Size::of(64, 64)), (1, ":T4096,4096", Size::DEFAULT), (2, "", Size::PLANE)]
    {
        let rle =
            format!("#CXRLE Pos=-1,0 Gen=1\nx = 3, y = 3, rule = B3/S23{surface}\nobo$b2o$bo!\n");
        user.store.drawings().insert(key, rle.clone());
        user.press(Key::O, Modifiers::SHIFT);
        user.key(Key::Enter);
        assert_eq!((user.status().size, user.ask(Command::Rle)), (size, rle));
    }
}

#[test]
fn a_script_is_told_if_its_links_generation_cannot_be_reached() {
    let mut user = Rig::Cpu.user(empty(8, 8));
    let rle = crate::app::link::encode("#CXRLE Gen=9\nx = 3, y = 1\n3o!");
    let answer = user.app.call(vec![Command::Link(format!("?generation=5#rle={rle}"))]);
    user.work();
    assert!(block_on(answer).unwrap_err().to_string().contains("before generation 9"));

    // A visitor may stop the run, which is no error.
    let answer = user.app.call(vec![Command::Link(format!("?generation={}#rle=3o!", u64::MAX))]);
    user.until(|user, _| user.status().long_job().is_some() && user.generation() > 0);
    user.act(Action::Cancel);
    block_on(answer).unwrap();
}

#[test]
fn the_view_follows_the_pattern_until_the_user_moves_it() {
    let mut user = with_glider(Rig::Cpu);
    user.key(Key::T);
    user.answer(Key::J, NONE, "40000");
    assert!(sees(&user, 10_000, 10_000) && user.app.controls.view.camera.zoom > 4.0);
    user.key(Key::ArrowLeft);
    user.answer(Key::J, NONE, "80000");
    assert!(!sees(&user, 20_000, 20_000) && user.app.controls.is_on(Action::Follow) == Some(false));
}

#[test]
fn pattern_info_has_the_files_name_and_comments() {
    let mut user = with_glider(Rig::Cpu);
    user.press(Key::H, Modifiers::SHIFT);
    assert!(
        ["flier.rle", "Glider", "It flies for ever.", "3 × 3 cells"]
            .iter()
            .all(|text| user.shows(text))
    );
}

#[test]
fn a_tree_is_drawn_edited_and_undone_at_any_scale_here_and_on_a_worker() {
    const FAR: i64 = 1 << 44;
    for rig in [Rig::Cpu, Rig::Workers] {
        let mut setting = rig.setting();
        setting.options = setting.options.engine(EngineKind::Auto).for_screen(None);
        let mut user = User::new(empty(8, 8), setting);
        user.app.open(Ok(Source::bytes(FILE, Some("flier.rle"))));
        user.settle();
        user.ask(Command::Step(4 * FAR as u64));
        assert_eq!(user.status().engine.as_ref().unwrap().kind, EngineKind::HashLife);
        user.key(Key::F);
        assert_eq!(user.screen()(user.at(FAR + 1, FAR)), PALETTES[0].alive);
        assert_eq!(user.screen()(user.at(FAR, FAR)), PALETTES[0].dead);

        user.look([-FAR as f64, 0.0], 8.0);
        user.click(-FAR, 0);
        assert_eq!(user.status().population().unwrap().1, 6);
        user.key(Key::F);
        let screen = user.screen();
        let shows_near = |x, y| {
            let mut near =
                (-4..=4).flat_map(|x| (-4..=4).map(move |y| egui::vec2(x as f32, y as f32)));
            near.any(|offset| screen(user.at(x, y) + offset) != PALETTES[0].dead)
        };
        assert!(shows_near(FAR, FAR) && shows_near(-FAR, 0) && !shows_near(0, FAR / 2));

        user.look([0.0; 2], 1e-30);
        user.ctrl(Key::A);
        user.key(Key::Delete);
        assert_eq!(user.status().population().unwrap().1, 0);
        user.ctrl(Key::Z);
        user.ctrl(Key::Z);
        user.ask(Command::Convert(None, Some("QuadLife".parse().unwrap())));
        user.key(Key::B);
        assert_eq!(user.status().population(), Some((4 * FAR as u64 - 1, 5)));

        user.app.command(Command::Scene(crate::app::scenes::Scene::Line));
        user.until(|user, _| user.status().leap.is_some_and(|leap| leap > 256));
        assert!(user.status().population().unwrap().1 >= 1 << 30);
    }
}

on_each_rig![a_file_opens_on_the_plane_where_it_is_drawn_edited_and_undone];
