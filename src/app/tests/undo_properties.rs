//! Whatever the user does, every state that was made by hand can be reached again.

use proptest::{prelude::*, test_runner::TestRunner};

use super::*;
use crate::{
    Rect, Soup,
    app::edit::{Edit, Operation, Selection, Stroke, Transform},
    engine::tests::seeded,
    life::Blend,
};

fn commands() -> impl Strategy<Value = Vec<Command>> {
    let cell = || [-4..4i64, -4..4i64];
    let stroke = (cell(), cell(), any::<bool>()).prop_map(|(from, to, starts)| {
        Command::Stroke(Stroke { from, to, brush: 1, state: 1, starts })
    });
    let paste = cell().prop_map(|corner| {
        let glider = Pattern::builtin("glider").unwrap();
        let cells = block_on(glider.cells(Rule::LIFE, &Default::default())).unwrap();
        Command::Edit(vec![Edit::Cells(corner, Arc::new(cells), Blend::Draw)])
    });
    let operation = prop::sample::select(vec![
        Operation::Transform(Transform::Clockwise),
        Operation::Transform(Transform::FlipDown),
        Operation::Clear,
        Operation::Fill(Soup::half_full(1)),
    ]);
    let selected = (0..2u64, operation).prop_map(|(id, operation)| {
        let rect = Rect::new(-3, id as i64 - 2, 6, 3);
        Command::Selected(Selection { rect, id }, operation)
    });
    let convert = prop_oneof![
        (9..13u32).prop_map(|side| Command::Convert(Some(Size::of(side, side)), None)),
        Just(Command::Convert(None, "HighLife".parse().ok())),
    ];
    let command = prop_oneof![
        5 => stroke,
        1 => paste,
        3 => selected,
        1 => convert,
        4 => (1..5u64).prop_map(Command::Step),
        2 => Just(Command::Back),
        2 => (0..6u64).prop_map(Command::GoTo),
        2 => Just(Command::Reset),
        5 => Just(Command::Undo),
        2 => Just(Command::Redo),
        1 => Just(Command::Clear),
        1 => (0..9u64).prop_map(|seed| Command::World(World::soup(Size::of(12, 12), Rule::LIFE, seed))),
    ];
    prop::collection::vec(command, 10..30)
}

/// Carries out `commands`, and then walks the whole history both ways. A state is its RLE, which
/// has the generation, the rule and the size.
fn check(user: &mut User, commands: Vec<Command>) {
    let mut by_hand = Vec::new();
    for command in commands {
        // Half the strokes come in two parts, as a drag does.
        if let Command::Stroke(stroke @ Stroke { starts: false, .. }) = command {
            user.app.command(Command::Stroke(Stroke { to: stroke.from, starts: true, ..stroke }));
        }
        let draws = command.draws();
        user.app.command(command);
        let state = user.ask(Command::Rle);
        if draws {
            let is_kept = user.store.drawings().values().next_back() == Some(&state);
            assert!(is_kept || state.contains("x = 0,"), "not a recent drawing:\n{state}");
            by_hand.push(state);
        }
    }

    let walk = |user: &mut User, command: Command, is_possible: fn(&User) -> bool| {
        let mut states = vec![user.ask(Command::Rle)];
        while is_possible(user) {
            user.ask(command.clone());
            states.push(user.ask(Command::Rle));
        }
        states
    };
    let can_undo = |user: &User| user.status().can_undo;
    let can_redo = |user: &User| user.status().can_redo;
    let mut seen = walk(user, Command::Undo, can_undo);
    let forwards = walk(user, Command::Redo, can_redo);
    let mut backwards = walk(user, Command::Undo, can_undo);
    backwards.reverse();
    assert_eq!(forwards, backwards, "Undo and Redo pass through the same states");
    seen.extend(forwards);
    for state in by_hand {
        assert!(seen.contains(&state), "out of reach:\n{state}");
    }
}

fn check_sequences(rig: Rig, cases: u32) {
    let sequence = |commands| {
        let setting = Setting { pixels: [1, 1], budget: 1 << 20, ..rig.setting() };
        check(&mut User::unseen(empty(12, 12), setting), commands);
        Ok(())
    };
    TestRunner::new(seeded(cases)).run(&commands(), sequence).unwrap();
}

fn every_state_made_by_hand_can_be_reached_again(rig: Rig) {
    check_sequences(rig, 24);
}

#[test]
#[ignore = "a long sweep: cargo xtask acceptance runs it"]
fn acceptance_every_state_made_by_hand_can_be_reached_again() {
    for rig in [Rig::Gpu, Rig::Cpu, Rig::Workers] {
        check_sequences(rig, 400);
    }
}

on_each_rig![every_state_made_by_hand_can_be_reached_again,];
