//! Tools, history, and losing nothing.

use super::*;
use crate::{
    Soup,
    engine::{gpu::Gpu, sharded::tests::Workers},
    format::Source,
};

fn a_drag_leaves_no_gap_and_one_that_starts_on_a_live_cell_erases(rig: Rig) {
    let mut user = rig.user(empty(64, 64));
    user.drag((-5, 2), (4, 2));
    assert_eq!(user.live(), (-5..5).map(|x| (x, 2)).collect::<Vec<_>>());
    user.drag((-5, 2), (2, 2));
    assert_eq!(user.live(), [(3, 2), (4, 2)]);
    user.type_in(".");
    user.type_in(".");
    user.click(-10, -10);
    assert_eq!(user.live()[..9], (0..9).map(|at| (at % 3 - 11, at / 3 - 11)).collect::<Vec<_>>());
    for population in [2, 10, 0, 0] {
        user.ctrl(Key::Z);
        assert_eq!(user.live().len(), population);
    }
    user.redo();
    assert_eq!(user.live().len(), 10);
}

fn panning_and_zooming_move_the_view_and_draw_nothing(rig: Rig) {
    let mut user = rig.user(empty(64, 64));
    let (from, to) = (user.at(0, 0), user.at(20, 5));
    user.drag_with(PointerButton::Secondary, from, to);
    user.key(Key::F5);
    user.drag_with(PointerButton::Primary, from, to);
    assert_eq!(
        user.app.controls.view.camera.centre.map(f64::round),
        [24.0, -10.0],
        "-40 wraps to 24"
    );
    let (zoom, under) = (user.app.controls.view.camera.zoom, user.app.controls.view.cell_under(to));
    user.send(vec![Event::Zoom(2.0)]);
    assert_eq!(user.app.controls.view.camera.zoom, 2.0 * zoom);
    assert_eq!(
        Size::of(64, 64).wrap(user.app.controls.view.cell_under(to)),
        Size::of(64, 64).wrap(under)
    );
    assert_eq!(user.live(), []);
}

fn a_paste_is_turned_placed_across_the_wrap_and_copied_back(rig: Rig) {
    let mut user = rig.user(empty(40, 40));
    user.look([20.0, 20.0], 10.0);
    user.paste("!Name: L\nO.\nO.\nOO\n");
    user.type_in(">");
    user.key(Key::Y);
    user.click(-20, -20);
    assert_eq!(user.live(), [(-20, -20), (-19, -20), (19, -20), (19, 19)]);
    user.key(Key::F4);
    user.drag((-23, -23), (-17, -17));
    user.key(Key::X);
    user.ctrl(Key::X);
    assert_eq!(
        user.requests,
        [copy_of("x = 3, y = 2, rule = B3/S23\n2bo$3o!\n", "Copied 4 cells as RLE")]
    );
    assert_eq!(user.live(), []);
    user.type_in("5");
    assert!(
        (5..40).contains(&user.live().len())
            && user.live().iter().all(|(x, y)| x.abs().min(y.abs()) >= 17)
    );
    user.ctrl(Key::A);
    user.key(Key::Delete);
    assert_eq!(user.live(), []);
}

fn steps_back_undo_and_reset_agree_with_the_reference(rig: Rig) {
    let world = World::soup(Size::of(43, 29), Rule::LIFE, 4);
    let mut user = rig.user(world.clone());
    let check = |user: &mut User, expected: &mut Universe| {
        assert_eq!((user.generation(), user.cells()), (expected.generation(), all_cells(expected)))
    };
    user.run_past(5);
    let stopped = user.generation();
    check(&mut user, &mut reference(&world, stopped));
    // Far enough for a step back to leave a keyframe for the next.
    let far = stopped + 200;
    user.answer(Key::J, NONE, &far.to_string());
    let mut edited = reference(&world, far - 2);
    let before_edit = all_cells(&mut edited);
    user.key(Key::B);
    check(&mut user, &mut reference(&world, far - 1));
    user.key(Key::B);
    check(&mut user, &mut edited);
    user.click(3, 4);
    let state = edited.region(crate::Rect::new(3, 4, 1, 1)).unwrap().get(0, 0);
    edited.set_cell(3, 4, 1 - state).unwrap();
    user.answer(Key::R, NONE, "HighLife");
    edited.set_rule("B36/S23".parse().unwrap()).unwrap();
    user.key(Key::Tab);
    user.key(Key::Space);
    edited.step(101).unwrap();
    check(&mut user, &mut edited);
    (0..4).for_each(|_| user.ctrl(Key::Z));
    assert_eq!((user.generation(), user.cells()), (far - 2, before_edit));
    (0..4).for_each(|_| user.redo());
    check(&mut user, &mut edited);
    user.answer(Key::J, NONE, "3");
    check(&mut user, &mut reference(&world, 3));
    user.ctrl(Key::R);
    check(&mut user, &mut reference(&world, 0));
    assert_eq!(user.status().rule, Rule::LIFE);
    user.ctrl(Key::Z);
    check(&mut user, &mut reference(&world, 3));
    user.ctrl(Key::Z);
    check(&mut user, &mut edited);
}

fn bad_input_leaves_the_board_as_it_was(rig: Rig) {
    let mut user = rig.user(World::soup(Size::of(50, 50), Rule::LIFE, 1));
    let before = user.cells();
    user.app.open(Ok(Source::bytes("x=1,y=1,rule=B39/S23\no!", Some("bad.rle"))));
    user.settle();
    assert!(user.shows("'9'"));
    user.key(Key::Escape);
    user.app.open(Ok(Source::bytes("x=1,y=1,rule=B3/S23:T2000000000\no!", Some("bad.rle"))));
    user.settle();
    assert!(user.notice().contains("memory"), "{}", user.notice());
    user.paste("dear friend");
    assert!(user.notice().contains("not a cell"), "{}", user.notice());
    user.answer(Key::R, NONE, "B39/S23");
    assert!(user.app.controls.dialog == Some(Dialog::Rule));
    user.key(Key::Escape);
    user.answer(Key::N, NONE, "1900000000");
    assert!(user.notice().contains("memory"), "{}", user.notice());
    assert_eq!((user.cells(), user.status().rule), (before, Rule::LIFE));
}

fn it_asks_before_switching_growing_or_losing_cells(rig: Rig) {
    let mut user = rig.user(empty(20, 20));
    user.paste("x=30,y=1,rule=345/2/4\n28ABC!");
    assert!(user.question().contains("rule Star Wars, and this world runs Life"));
    user.key(Key::Enter);
    assert!(user.question().contains("does not fit"));
    user.key(Key::Enter);
    user.click(0, 0);
    user.paint();
    let placed = user.cells();
    assert_eq!((placed.width(), placed.population(), placed.highest_state()), (60, 30, 3));

    user.answer(Key::R, NONE, "Life");
    assert!(user.question().contains("so 2 cells will be removed"), "{}", user.question());
    user.key(Key::Escape);
    assert_eq!(user.cells(), placed);
    user.answer(Key::N, Modifiers::SHIFT, "10x10");
    assert!(user.question().contains("20 cells outside"), "{}", user.question());
    user.paints_every_frame = true;
    user.key(Key::Enter);
    assert_eq!(user.live(), (-5..5).map(|x| (x, 0)).collect::<Vec<_>>());
    user.ctrl(Key::Z);
    assert_eq!(user.cells(), placed);
}

fn the_gallery_places_a_pattern_and_colours_can_be_painted(rig: Rig) {
    let mut user = rig.user(World { rule: "QuadLife".parse().unwrap(), ..empty(64, 64) });
    user.answer(Key::P, NONE, "three cells");
    user.click(0, 0);
    user.key(Key::K);
    user.drag((0, 0), (1, 0));
    user.key(Key::Space);
    assert_eq!(user.cells().live().collect::<Vec<_>>(), [(32, 31, 2), (32, 32, 2), (32, 33, 2)]);
    assert!(user.ask(Command::Stats).contains(r#""states":[4093,0,3,0,0]"#));
}

fn closing_asks_until_the_edits_are_saved(rig: Rig) {
    let mut user = rig.user(empty(64, 64));
    user.click(1, 2);
    user.app.close();
    user.settle();
    assert!(user.requests.is_empty() && matches!(user.app.controls.dialog, Some(Dialog::Quit)));
    user.key(Key::Escape);
    user.answer(Key::S, Modifiers::SHIFT, "not-there.png");
    user.app.close();
    user.settle();
    user.answer(Key::Enter, NONE, "not-there.lif");
    assert!(user.files.all()[0].starts_with(b"\x89PNG"));
    let saved = String::from_utf8(user.files.all()[1].clone()).unwrap();
    assert_eq!(saved.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>(), ["1 2"]);
    assert_eq!(user.requests, [Request::Quit]);
}

#[test]
fn quitting_asks_after_a_long_run_until_it_is_saved() {
    let mut user = pacing::on_fake_device(256, 2e7);
    let after_closing = |user: &mut User, seconds| {
        user.wait(Duration::from_secs(seconds));
        user.app.close();
        for _ in 0..2 {
            user.frame(Vec::new());
        }
        user.app.take_requests()
    };
    user.app.controls.settings.speed = FLAT_OUT;
    user.app.command(Command::StartOrStop);
    assert_eq!(after_closing(&mut user, 50), [Request::Quit]);
    assert!(!user.app.would_lose_edits());
    assert_eq!(after_closing(&mut user, 20), []);
    assert!(user.shows("This run is not saved") && user.app.would_lose_edits());

    user.frame(keystroke(Key::Enter, NONE));
    assert_eq!(user.app.controls.dialog, Some(Dialog::Save));
    user.app.save_as("not-there.tlife".to_owned());
    user.frame(Vec::new());
    user.wait(Duration::from_secs(5));
    assert_eq!((user.files.all().len(), &user.requests[..]), (1, &[Request::Quit][..]));
    assert_eq!(after_closing(&mut user, 70), [], "what ran after the save is not in the file");
    crate::clock::FAKE.set(None);
}

fn closing_waits_for_a_save_in_progress(rig: Rig) {
    let mut user = rig.user(World::soup(Size::of(64, 64), Rule::LIFE, 1));
    user.app.save_as("not-there.rle".to_owned());
    user.frame(Vec::new());
    user.app.close();
    assert_eq!(user.app.take_requests(), []);
    user.settle();
    assert_eq!((user.files.all().len(), &user.requests[..]), (1, &[Request::Quit][..]));
}

fn undo_brings_back_a_files_name_and_its_unsaved_edits(rig: Rig) {
    let mut user = rig.user(empty(64, 64));
    let open = |user: &mut User, name| {
        user.app.open(Ok(Source::bytes("x=3,y=1,rule=B3/S23:T32,32\n3o!", Some(name))));
        user.settle();
    };
    open(&mut user, "a.rle");
    user.click(2, 2);
    open(&mut user, "b.rle");
    assert_eq!(user.app.title(), "b.rle - teralife");
    for title in ["*a.rle - teralife", "a.rle - teralife"] {
        user.ctrl(Key::Z);
        assert_eq!(user.app.title(), title);
    }
    user.redo();
    user.answer(Key::S, Modifiers::COMMAND, "not-there.rle");
    user.key(Key::Space);
    for title in ["not-there.rle - teralife", "*not-there.rle - teralife"] {
        user.ctrl(Key::Z);
        assert_eq!(user.app.title(), title);
    }
}

fn a_paste_with_no_rule_may_use_the_toruss_states(rig: Rig) {
    let mut user = rig.user(World { rule: "QuadLife".parse().unwrap(), ..empty(64, 64) });
    user.paste("x=5,y=1\nABCDE!");
    assert!(user.notice().contains("QuadLife has only 5 states"), "{}", user.notice());
    user.paste("x=4,y=1\nABCD!");
    user.click(0, 0);
    assert_eq!(user.cells().live().map(|cell| cell.2).collect::<Vec<_>>(), [1, 2, 3, 4]);
    user.answer(Key::R, NONE, "Immigration:T3,3");
    let question = user.question();
    assert!(question.contains("2 cells will take state 1. 1 cell outside"), "{question}");
}

fn an_edit_too_large_to_undo_is_announced(rig: Rig) {
    let mut user =
        User::new(empty(600, 600), Setting { pixels: [800, 560], budget: 40_000, ..rig.setting() });
    let mut soup = reference(&empty(600, 600), 0);
    soup.fill(Soup::half_full(1)).unwrap();
    user.paste(&crate::format::fragment(&all_cells(&mut soup), Rule::LIFE).unwrap());
    user.click(0, 0);
    assert!(user.question().contains("too large to undo") && user.live().is_empty());
    user.key(Key::Enter);
    assert_eq!(user.cells(), all_cells(&mut soup));
}

fn a_long_job_shows_progress_and_can_be_cancelled(rig: Rig) {
    // A glider comes round this torus in 64 generations, so the reference need not run long.
    let glider = Start::Pattern(Box::new(Pattern::builtin("glider").unwrap()));
    let world = World { start: glider, ..empty(16, 16) };
    let mut user = rig.user(world.clone());
    user.app.command(Command::GoTo(u64::MAX));
    user.until(|user, _| user.generation() > 0 && user.status().long_job().is_some());
    user.key(Key::Escape);
    assert_eq!(user.notice(), "Cancelled");
    assert_eq!(user.cells(), all_cells(&mut reference(&world, user.generation() % 64)));
}

/// A user at generation 101 whose device or workers have just been lost, and the cells before that.
fn after_a_loss(rig: Rig, budget: u64) -> (User, Cells) {
    let workers = Workers::default();
    let doomed = (rig == Rig::Gpu).then(|| block_on(Gpu::open(None, true)).unwrap());
    let options =
        doomed.as_ref().map_or(workers.options(3, true), |doomed| rig.setting().options.on(doomed));
    let setting =
        Setting { options, gpu: doomed.clone(), pixels: [800, 560], budget, ..rig.setting() };
    let mut user = User::new(World::soup(Size::of(400, 300), Rule::LIFE, 3), setting);
    user.key(Key::Tab);
    user.drag((-9, 0), (9, 3));
    user.key(Key::Space);
    let before = user.cells();
    user.paint();
    if let Some(doomed) = doomed {
        doomed.device.destroy();
        assert!(block_on(doomed.finished()).is_err());
        // The session has yet to hear of it, and the new device must not be given the old one's buffers.
        user.draw_on(Some(gpu().clone()));
        user.app.replace_gpu(gpu());
    }
    workers.kill();
    user.paints_every_frame = true;
    user.frame(Vec::new());
    (user, before)
}

#[test]
fn after_a_lost_device_or_worker_the_app_returns_to_its_generation_and_says_so() {
    for rig in [Rig::Gpu, Rig::Workers] {
        let (mut user, before) = after_a_loss(rig, 1 << 20);
        user.settle();
        assert!(user.notice().contains("back at generation 101"), "{}", user.notice());
        assert_eq!(user.cells(), before);
    }
}

#[test]
fn cancelling_that_return_leaves_the_rest_for_redo() {
    for rig in [Rig::Gpu, Rig::Workers] {
        let cancel = |_| {
            // With no room for a copy of the torus, the run must be replayed.
            let (mut user, before) = after_a_loss(rig, 50_000);
            while user.status().job.is_none() && !user.notice().contains("back at") {
                user.app.poll();
            }
            user.status().job.iter().for_each(|job| job.progress.cancel());
            user.settle();
            (user.generation() < 101).then_some((user, before))
        };
        // The replay is so short that it is sometimes over before it can be cancelled.
        let (mut user, before) = (0..20).find_map(cancel).unwrap();
        assert!(user.notice().contains("Redo carries on to generation 101"), "{}", user.notice());
        (0..3).for_each(|_| user.redo());
        assert_eq!(user.cells(), before);
    }
}

fn a_script_that_keeps_asking_neither_stops_the_run_nor_splits_it_for_undo(rig: Rig) {
    let mut user = rig.user(World::soup(Size::of(32, 32), Rule::LIFE, 1));
    user.app.controls.settings.speed = FLAT_OUT;
    user.frame(keystroke(Key::G, NONE));
    let _answers: Vec<_> = (0..20).map(|_| user.app.call(vec![Command::Stats])).collect();
    let mut while_waiting = 0;
    while user.app.controls.channel.waiting_tasks() > 0 {
        while_waiting = user.generation();
        user.turn();
    }
    assert!(while_waiting > 1);
    user.key(Key::G);
    user.act(Action::Undo);
    assert_eq!(user.generation(), 0);
}

on_each_rig![
    a_drag_leaves_no_gap_and_one_that_starts_on_a_live_cell_erases,
    panning_and_zooming_move_the_view_and_draw_nothing,
    a_paste_is_turned_placed_across_the_wrap_and_copied_back,
    steps_back_undo_and_reset_agree_with_the_reference,
    bad_input_leaves_the_board_as_it_was,
    it_asks_before_switching_growing_or_losing_cells,
    the_gallery_places_a_pattern_and_colours_can_be_painted,
    closing_asks_until_the_edits_are_saved,
    closing_waits_for_a_save_in_progress,
    undo_brings_back_a_files_name_and_its_unsaved_edits,
    a_paste_with_no_rule_may_use_the_toruss_states,
    an_edit_too_large_to_undo_is_announced,
    a_long_job_shows_progress_and_can_be_cancelled,
    a_script_that_keeps_asking_neither_stops_the_run_nor_splits_it_for_undo,
];
