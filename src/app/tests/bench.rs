//! The app's benchmark. It prints figures for docs/performance.md, and sets no limits on time.

use super::*;
use crate::bench::timing::Rate;

const WINDOW: [u32; 2] = [1200, 780];

fn soup(rig: Rig, side: u32) -> User {
    let world = World::soup(Size::of(side, side), Rule::LIFE, 1);
    let mut user = {
        let setting = rig.setting();
        let options = setting.options.clone().dense(true);
        User::new(world, Setting { options, pixels: WINDOW, has_threads: true, ..setting })
    };
    user.paints_every_frame = true;
    user
}

impl User {
    fn run_for(&mut self, time: Duration) {
        let began = Instant::now();
        self.until(|_, _| began.elapsed() > time);
    }

    fn flat_out(&mut self) {
        self.app.controls.settings.speed = FLAT_OUT;
        self.frame(keystroke(Key::G, NONE));
        self.run_for(Duration::from_secs(3));
    }

    /// Milliseconds from an event to its finished frame, counting the turn that it arrives in.
    fn latencies(&mut self) -> Rate {
        let sample = |step: u32| {
            self.run_for(Duration::from_millis(130));
            let began = Instant::now();
            self.app.poll();
            self.frame(vec![Event::PointerMoved(egui::pos2(300.0 + step as f32, 300.0))]);
            began.elapsed().as_secs_f64() * 1000.0
        };
        Rate::of((0..40).map(sample).collect())
    }
}

#[test]
#[ignore = "a benchmark: cargo xtask acceptance runs it"]
fn acceptance_app_benchmark() {
    for (rig, name) in [(Rig::Gpu, "GPU"), (Rig::Cpu, "CPU")] {
        println!("\nthe app on the {name} engine");
        measure(rig);
    }
}

fn measure(rig: Rig) {
    let mut user = soup(rig, 16_384);
    user.look([0.0, 0.0], 8.0);
    user.flat_out();
    let mut headless = block_on(
        World::soup(Size::of(16_384, 16_384), Rule::LIFE, 1)
            .build(&rig.setting().options.dense(true), &Default::default()),
    )
    .unwrap();
    headless.step(16).unwrap();
    let mut share = |user: &mut User| {
        let (first, began) = (user.generation(), Instant::now());
        user.run_for(Duration::from_secs(6));
        let in_app = (user.generation() - first) as f64 / began.elapsed().as_secs_f64();
        user.key(Key::G);
        // Both sides run for about as long, since the machine's speed wanders.
        let (generations, began) =
            (((in_app * 3.0) as u64).next_multiple_of(16).max(160), Instant::now());
        headless.step(generations).unwrap();
        let share = in_app * began.elapsed().as_secs_f64() / generations as f64;
        user.flat_out();
        share
    };
    let shares = Rate::of((0..5).map(|_| share(&mut user)).collect());
    println!("share of the headless rate at 16384², zoomed in: {shares:.2?}");
    println!("ms from input to frame, zoomed in: {:.0?}", user.latencies());
    user.app.controls.view.camera.zoom = 0.04;
    user.frame(Vec::new());
    user.run_for(Duration::from_secs(1));
    let shares = Rate::of((0..5).map(|_| share(&mut user)).collect());
    println!("share of the headless rate at 16384², whole with its activity: {shares:.2?}");
    println!("ms from input to frame, whole torus: {:.0?}", user.latencies());
    assert!(user.generation() > 0);
    drop((user, headless));

    let mut users = [16_384, 51_811].map(|side| soup(rig, side));
    for zoom in [8.0, 0.25, 0.0] {
        let times = users.each_mut().map(|user| {
            user.look(
                [0.0, 0.0],
                if zoom > 0.0 { zoom } else { 680.0 / f64::from(user.status().size.height()) },
            );
            let began = Instant::now();
            (0..20).for_each(|_| user.key(Key::ArrowRight));
            began.elapsed().as_secs_f64() * 50.0
        });
        println!(
            "ms for each pan at zoom {zoom} (0 is the whole torus), at 16384² and at ten times the cells: {times:.0?}"
        );
    }
    let [_, mut large] = users;
    large.look([0.0, 0.0], 8.0);
    large.flat_out();
    println!(
        "ms from input to frame at 51811², where a generation takes longer: {:.0?}",
        large.latencies()
    );
}
