//! What is drawn, and what a click hits.

use super::*;
use crate::{Rect, Soup, app::edit::Edit, palette::PALETTES, view::Colouring};

pub fn plain(world: World, setting: Setting) -> User {
    let mut user = User::new(world, Setting { pixels: [800, 560], ..setting });
    let controls = &mut user.app.controls;
    controls.view.grid_lines = false;
    controls.view.shows_minimap = false;
    controls.view.shows_lens = false;
    controls.settings.style.activity = false;
    controls.shows_graph = false;
    user
}

/// On a GPU, this kernel and bands of so many `rows`.
pub fn in_bands(rig: Rig, kernel: &str, rows: u32) -> Setting {
    let mut setting = rig.setting();
    setting.options.kernel = kernel.parse().ok().filter(|_| rig == Rig::Gpu);
    setting.options.overrides.gpu.band_rows = Some(rows);
    setting
}

fn every_cell_is_drawn_in_its_colour_across_bands_and_the_wrap(rig: Rig) {
    let (narrow, wide) = ("stream8-binary", "wide-binary");
    for (rule, kernel) in
        [("B3/S23", narrow), ("QuadLife", narrow), ("345/2/40", narrow), ("345/2/4", wide)]
    {
        let world = World::soup(Size::of(229, 131), rule.parse().unwrap(), 5);
        let (mut user, cells) =
            (plain(world.clone(), in_bands(rig, kernel, 40)), all_cells(&mut reference(&world, 9)));
        user.ask(Command::Step(9));
        user.look([100.0, 50.0], 5.0);
        let screen = user.screen();
        for (x, y) in (75..170).flat_map(|x| (15..85).map(move |y| (x, y))) {
            let (column, row) = world.size.locate(x, y);
            assert_eq!(
                screen(user.at(x, y)),
                PALETTES[0].colour(world.rule, cells.get(column, row)),
                "{rule} ({x}, {y})"
            );
        }
    }
}

const SCALES: [f32; 3] = [1.0, 1.25, 2.0];
const ZOOMS: [f64; 5] = [1.0, 1.37, 3.0, 7.3, 64.0];
/// Beyond 2²⁴, an f32 cannot tell neighbouring cells apart.
const FAR: [f64; 2] = [17_000_000.3, -17_000_000.7];
const FAR_WIDTH: u32 = 34_001_003;

fn a_click_lights_the_very_pixel_under_it_at_any_zoom_and_scale(rig: Rig) {
    let views = SCALES.into_iter().flat_map(|scale| ZOOMS.map(|zoom| (scale, zoom, 0.0)));
    check_clicks(rig, 1003, views);
}

fn a_click_lights_the_very_pixel_under_it_far_from_the_origin(rig: Rig) {
    check_clicks(rig, FAR_WIDTH, [(1.25, 1.37, FAR[0]), (2.0, 7.3, FAR[1])]);
}

#[test]
#[ignore = "a long sweep: cargo xtask acceptance runs it"]
fn acceptance_a_click_lights_the_very_pixel_under_it_in_every_far_view() {
    let views = SCALES.into_iter().flat_map(|scale| ZOOMS.map(|zoom| (scale, zoom)));
    check_clicks(
        Rig::Gpu,
        FAR_WIDTH,
        views.flat_map(|(scale, zoom)| FAR.map(|x| (scale, zoom, x))),
    );
}

/// A view is the pixels in a point, the pixels along a cell, and the column in its middle.
fn check_clicks(rig: Rig, width: u32, views: impl IntoIterator<Item = (f32, f64, f64)>) {
    let mut user = plain(empty(width, 8), rig.setting());
    let mut random = crate::life::Random::new(1);
    for (scale, zoom, x) in views {
        user.scale = scale;
        user.look([x, 0.4], zoom);
        let middle = user.at(user.app.controls.view.camera.centre[0] as i64, 0) * scale;
        // Pixels in a row, so that some are on the very edge of a cell.
        for offset in [0.0, 1.0, 2.0] {
            let pixel = egui::pos2(
                middle.x.floor() - 90.0 + offset + random.below(180) as f32,
                middle.y.floor() + offset,
            );
            user.drag_with(PointerButton::Primary, pixel / scale, pixel / scale);
            // On a large torus, the notice that a drawing is not kept would cover cells.
            user.app.controls.notices.0.clear();
            user.frame(Vec::new());
            assert_eq!(
                user.screen()((pixel + egui::vec2(0.5, 0.5)) / scale),
                PALETTES[0].alive,
                "scale {scale}, zoom {zoom}"
            );
            assert_eq!(user.status().population(), Some((0, 1)));
            user.ctrl(Key::Z);
        }
    }
}

fn zoomed_out_a_pixel_shows_density_and_a_lone_cell_still_shows(rig: Rig) {
    // The width leaves one cell for the last block, of either kind.
    for kernel in ["stream8-binary", "wide-binary"] {
        check_density(rig, Size::of(10_081, 5003), kernel);
    }
}

fn check_density(rig: Rig, size: Size, kernel: &str) {
    let mut user = plain(empty(size.width(), size.height()), in_bands(rig, kernel, 700));
    let fill =
        |x, side: i64, soup| Edit::Fill(Rect::new(x, -side / 2, side as u64, side as u64), soup);
    user.ask(Command::Edit(vec![
        fill(-4000, 2000, Soup::FULL),
        fill(-1500, 2000, Soup::half_full(1)),
        fill(3000, 1, Soup::FULL),
    ]));
    user.app.controls.notices.0.clear();
    user.press(Key::F, Modifiers::SHIFT);
    let (screen, palette) = (user.screen(), PALETTES[0]);
    let counted = user.status().population().unwrap().1;
    assert!(
        user.ask(Command::Stats).contains(&format!(r#""population":{counted},"#)),
        "counting in slices misses nothing"
    );
    assert_eq!(
        [screen(user.at(-3000, 0)), screen(user.at(1500, 0))],
        [palette.alive, palette.dead]
    );
    assert!(
        (-900..900).step_by(7).all(|y| (175..203).contains(&screen(user.at(-500, y))[0])),
        "a soup is an even grey"
    );
    let near = (0..9).map(|at| {
        screen(user.at(3000, 0) + egui::vec2((at % 3 - 1) as f32, (at / 3 - 1) as f32))[0]
    });
    assert!(near.max().unwrap() > 75);
}

fn zoomed_out_the_colours_follow_a_change_of_rule(rig: Rig) {
    let soup = |rule: &str| World::soup(Size::of(2000, 2000), rule.parse().unwrap(), 1);
    let mut user = plain(soup("Immigration"), rig.setting());
    let row = |user: &mut User| {
        let screen = user.screen();
        (-900..900).step_by(9).map(|x| screen(user.at(x, 0))).collect::<Vec<_>>()
    };
    let before = row(&mut user);
    user.ask(Command::Convert(None, Some("Brian's Brain".parse().unwrap())));
    user.settle();
    assert_ne!(row(&mut user), before);
}

fn a_level_graph_is_unbroken_with_more_samples_than_pixels(rig: Rig) {
    let mut user = plain(empty(64, 64), rig.setting());
    user.app.controls.shows_graph = true;
    (0..5000).for_each(|at| user.app.controls.status.add_sample((at, vec![0, 4])));
    // The card fades in.
    for _ in 0..4 {
        user.time += 1.0;
        user.frame(Vec::new());
    }
    let screen = user.screen();
    let is_inked = |x: u16, y: u16| screen(egui::pos2(x.into(), y.into()))[2] > 150;
    assert!((300..540).any(|y| (30..220).all(|x| is_inked(x, y))));
}

fn ages_run_from_newborn_to_old_and_the_dead_leave_a_trail(rig: Rig) {
    let mut user = plain(empty(64, 64), rig.setting());
    user.key(Key::A);
    for (from, to) in [((-1, 0), (1, 0)), ((9, 9), (9, 9))] {
        user.drag(from, to);
    }
    let palette = PALETTES[0];
    user.key(Key::Space);
    let screen = user.screen();
    assert_eq!([screen(user.at(0, 1)), screen(user.at(-9, -9))], [palette.ages[0], palette.dead]);
    assert_eq!(screen(user.at(9, 9)), crate::palette::mix(palette.dead, palette.dying[1], 0.55));
    user.click(20, 20);
    user.click(20, 20);
    assert_eq!(user.screen()(user.at(20, 20)), palette.dead, "an erased cell leaves no trail");
    user.key(Key::Tab);
    let screen = user.screen();
    assert_eq!([screen(user.at(0, 0)), screen(user.at(9, 9))], [palette.ages[2], palette.dead]);
    user.key(Key::A);
    let map = &user.status().map;
    assert!(
        map.as_ref().is_none_or(|map| rig != Rig::Gpu && map.spec.colouring == Colouring::State),
        "nothing is kept for them"
    );
}

fn panning_a_paused_view_a_little_counts_nothing_again(rig: Rig) {
    let mut user = plain(World::soup(Size::of(9000, 9000), Rule::LIFE, 1), rig.setting());
    user.look([0.0, 0.0], 0.25);
    let window = |user: &User| user.status().map.as_ref().unwrap().spec.window;
    let first = window(&user);
    user.key(Key::ArrowRight);
    assert_eq!(window(&user), first);
    (0..4).for_each(|_| user.key(Key::ArrowRight));
    assert_ne!(window(&user), first);
}

fn every_dialog_and_size_of_window_draws(rig: Rig) {
    let mut user = rig.user(super::super::showcase(None).unwrap());
    user.click(0, 0);
    for pixels in [[1, 1], [40, 300], [390, 700]] {
        user.pixels = pixels;
        for key in [Key::H, Key::P, Key::N, Key::R, Key::J, Key::O] {
            user.press(key, if key == Key::O { Modifiers::SHIFT } else { NONE });
            let is_open = |user: &User| {
                user.app.controls.dialog.is_some() || user.app.controls.panel.is_some()
            };
            assert!(is_open(&user));
            user.paint();
            user.key(Key::Escape);
            assert!(!is_open(&user), "{key:?} at {pixels:?}");
        }
    }
}

#[test]
fn the_host_draws_what_a_device_draws() {
    let world = World::soup(Size::of(900, 700), "QuadLife".parse().unwrap(), 2);
    let mut users = [Rig::Gpu, Rig::Cpu].map(|rig| rig.user(world.clone()));
    for (zoom, key) in [(9.0, Key::Space), (0.6, Key::Space), (0.6, Key::A), (3.0, Key::H)] {
        let [on_device, on_host] = users.each_mut().map(|user| {
            user.look([430.0, 340.0], zoom);
            user.key(key);
            user.paint()
        });
        // The last rows name the engine.
        let pairs = on_device.iter().zip(&on_host).take(4 * 800 * 375);
        let differing = pairs.filter(|(a, b)| a.abs_diff(**b) > 8).count();
        assert!(differing < 1200, "{differing} channels differ at zoom {zoom} after {key:?}");
        users[1].draw_on(Some(gpu().clone()));
        let uploaded = users[1].paint();
        users[1].draw_on(None);
        let pairs = on_device.iter().zip(&uploaded).take(4 * 800 * 375);
        assert!(
            pairs.clone().all(|(a, b)| a.abs_diff(*b) <= 2),
            "the CPU's cells on a device at {zoom}"
        );
    }
}

on_each_rig![
    every_cell_is_drawn_in_its_colour_across_bands_and_the_wrap,
    a_click_lights_the_very_pixel_under_it_at_any_zoom_and_scale,
    a_click_lights_the_very_pixel_under_it_far_from_the_origin,
    zoomed_out_a_pixel_shows_density_and_a_lone_cell_still_shows,
    zoomed_out_the_colours_follow_a_change_of_rule,
    a_level_graph_is_unbroken_with_more_samples_than_pixels,
    ages_run_from_newborn_to_old_and_the_dead_leave_a_trail,
    panning_a_paused_view_a_little_counts_nothing_again,
    every_dialog_and_size_of_window_draws,
];
