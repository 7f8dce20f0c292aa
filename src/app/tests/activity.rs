//! The picture of activity, and the picture under B0.

use super::{
    rendering::{in_bands, plain},
    *,
};
use crate::{Rect, Soup, app::edit::Edit, life::Blend, palette::PALETTES};

/// The mean colour of a square of 100 pixels around a cell.
fn mean_colour(user: &mut User, x: i64, y: i64) -> [f32; 3] {
    let (screen, middle) = (user.screen(), user.at(x, y));
    let pixels = (0..100).map(|at| middle + egui::vec2((at % 10 - 5) as f32, (at / 10 - 5) as f32));
    let colours: Vec<_> = pixels.map(screen).collect();
    [0, 1, 2]
        .map(|channel| colours.iter().map(|colour| f32::from(colour[channel])).sum::<f32>() / 100.0)
}

fn a_burning_soup_glows_and_blocks_and_oscillators_of_its_density_do_not(rig: Rig) {
    let mut user = plain(empty(4096, 2048), rig.setting());
    user.app.controls.settings.style.activity = true;
    let field = |name: &str, spacing: u32, x: i64| {
        let piece = Pattern::builtin(name).unwrap().to_cells(Rule::LIFE).unwrap();
        let mut cells = Cells::new(640, 640).unwrap();
        let places = || (0..640 - spacing).step_by(spacing as usize);
        for corner in places().flat_map(|x| places().map(move |y| (x, y))) {
            cells.paste(corner, &piece, piece.area(), Blend::Draw);
        }
        Edit::Cells([x, -320], Arc::new(cells), Blend::Draw)
    };
    let soup = Edit::Fill(Rect::new(1000, -320, 640, 640), Soup::half_full(1));
    let fields = [field("block", 6, -2000), field("blinker", 6, -1000), field("pulsar", 19, 0)];
    user.ask(Command::Edit(fields.into_iter().chain([soup]).collect()));
    user.ask(Command::Step(61));
    user.app.controls.notices.0.clear();
    user.press(Key::F, Modifiers::SHIFT);

    let cells = user.cells();
    let population = |x: u32| {
        cells.crop(crate::life::Area { x, y: 724, width: 600, height: 600 }).unwrap().population()
    };
    let ratio = population(68) as f64 / population(3068) as f64;
    assert!((0.8..1.25).contains(&ratio), "the blocks have {ratio} times the soup's density");
    let [red, _, blue] = mean_colour(&mut user, 1320, 0);
    assert!(red > blue + 60.0, "the soup has {red} of red and {blue} of blue");
    for x in [-1680, -680, 320] {
        let [red, _, blue] = mean_colour(&mut user, x, 0);
        assert!(blue > red + 60.0, "the field at {x} has {red} of red and {blue} of blue");
    }
    assert_eq!(user.screen()(user.at(0, 800)), PALETTES[0].dead);
}

#[test]
fn a_gpu_shows_the_hosts_activity_across_bands_and_the_wrap() {
    let (narrow, wide) = ("stream8-binary", "wide-binary");
    for (rule, kernel) in [("Life", narrow), ("Life", wide), ("345/2/4", wide), ("B2/S34H", narrow)]
    {
        // The width leaves one cell for the last block, of either kind.
        let world = World::soup(Size::of(3361, 1203), rule.parse().unwrap(), 3);
        let mut users =
            [Rig::Gpu, Rig::Cpu].map(|rig| plain(world.clone(), in_bands(rig, kernel, 250)));
        for zoom in [0.4, 0.1] {
            let [on_device, on_host] = users.each_mut().map(|user| {
                user.app.controls.settings.style.activity = true;
                user.ask(Command::Step(8));
                user.look([1600.0, 550.0], zoom);
                user.paint()
            });
            let pairs = on_device.iter().zip(&on_host).skip(4 * 800 * 80).take(4 * 800 * 380);
            let differing = pairs.filter(|(a, b)| a.abs_diff(**b) > 4).count();
            assert!(differing < 100, "{differing} channels differ: {rule}, {kernel}, zoom {zoom}");
        }
    }
}

fn under_b0_the_screen_shows_what_differs_from_empty_space(rig: Rig) {
    let rule = "B0123/S0123".parse().unwrap();
    let mut user = plain(World { rule, ..empty(2000, 2000) }, rig.setting());
    user.app.controls.settings.style.activity = true;
    for (zoom, ages) in [(8.0, false), (8.0, true), (0.2, false)] {
        user.app.controls.settings.style.ages = ages;
        user.look([0.0, 0.0], zoom);
        for _ in 0..2 {
            user.key(Key::Space);
            let alive = user.generation() % 2 * 2000 * 2000;
            assert!(user.ask(Command::Stats).contains(&format!(r#""population":{alive},"#)));
            assert_eq!(user.status().population().unwrap().1, 0);
            assert_eq!(user.screen()(user.at(3, 3)), PALETTES[0].dead, "zoom {zoom}");
        }
    }
}

#[test]
fn a_quick_run_under_b0_shows_only_one_phase_of_empty_space() {
    for (rule, period) in [("B02/S23", 2), ("23/02/5", 5)] {
        let mut user = Rig::Cpu.user(World::soup(Size::of(64, 64), rule.parse().unwrap(), 1));
        user.frame(keystroke(Key::G, NONE));
        user.until(|user, _| {
            assert_eq!(user.generation() % period, 0, "{rule}");
            user.generation() >= 20
        });
    }
}

fn under_b0_edits_act_on_the_cells_that_show(rig: Rig) {
    // The first rule is Life with dead and alive swapped, and the second swaps them in each generation.
    for (rule, generation) in [("B0123478/S01234678", 0), ("B0123/S0123", 1)] {
        let mut user = rig.user(World { rule: rule.parse().unwrap(), ..empty(1600, 1600) });
        user.ask(Command::Step(generation));
        let shown = |user: &mut User| {
            let (mut cells, corner) = (user.cells(), user.status().size.rect());
            cells.invert();
            let place = |(x, y, _)| (corner.x + i64::from(x), corner.y + i64::from(y));
            cells.live().take(9).map(place).collect::<Vec<_>>()
        };
        user.paste("bo$2bo$3o!");
        user.click(11, 6);
        assert_eq!((shown(&mut user), user.notice()), (glider_at(10, 5), String::new()), "{rule}");
        user.press(Key::ArrowRight, Modifiers::SHIFT);
        assert_eq!(shown(&mut user), glider_at(11, 5));
        user.key(Key::F);
        assert_eq!(user.app.controls.view.camera.centre, [12.5, 6.5]);

        user.app.controls.select(Rect::new(0, 0, 20, 20));
        user.ctrl(Key::C);
        let text = format!("x = 3, y = 3, rule = {rule}\nbo$2bo$3o!\n");
        assert_eq!(user.requests.pop(), Some(copy_of(&text, "Copied 5 cells as RLE")));
        user.key(Key::Delete);
        assert_eq!(shown(&mut user), []);
    }
}

on_each_rig![
    under_b0_edits_act_on_the_cells_that_show,
    a_burning_soup_glows_and_blocks_and_oscillators_of_its_density_do_not,
    under_b0_the_screen_shows_what_differs_from_empty_space,
];
