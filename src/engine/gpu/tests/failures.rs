//! What a driver can do to a running engine.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use pollster::block_on;

use super::{super::Gpu, injected::SlowDevice};
use crate::{
    ErrorKind, Format, Options, Rect, Rule, Size, Soup, Universe, clock,
    engine::tests::{on_cpu, on_gpu, samples},
};

fn soup(options: &Options) -> Universe {
    let mut universe = Universe::new(Size::of(3000, 3000), Rule::LIFE, options).unwrap();
    universe.fill(Soup::half_full(1)).unwrap();
    universe
}

fn on_a_device_of_its_own() -> (Arc<Gpu>, Universe) {
    let gpu = block_on(Gpu::open(None, true)).unwrap();
    let mut universe = soup(&on_gpu().on(&gpu));
    universe.step(8).unwrap();
    (gpu, universe)
}

fn assert_every_call_fails(universe: &mut Universe) {
    let results = [
        universe.step(8),
        universe.population().map(drop),
        universe.region(Rect::new(0, 0, 9, 9)).map(drop),
        universe.set_cell(0, 0, 1),
        universe.checksum().map(drop),
    ];
    for result in results {
        assert_eq!(result.map_err(|error| error.kind()), Err(ErrorKind::Device));
    }
}

#[test]
fn a_lost_device_is_an_error_from_every_call() {
    let (gpu, mut universe) = on_a_device_of_its_own();
    gpu.device.destroy();
    assert_every_call_fails(&mut universe);
}

#[test]
fn a_submission_that_is_reported_done_but_was_not_is_noticed() {
    // Nobody waits for an edit, and the submissions after it succeed.
    let (gpu, mut universe) = on_a_device_of_its_own();
    gpu.injected.skips_next_submission.store(true, Ordering::Relaxed);
    _ = universe.set_cell(0, 0, 1);
    let error = universe.population().unwrap_err();
    assert!(error.to_string().contains("did not finish"), "{error}");
    assert_every_call_fails(&mut universe);
}

#[test]
fn a_run_goes_on_and_is_saved_after_another_program_takes_the_memory() {
    let (gpu, mut tested) = on_a_device_of_its_own();
    let mut expected = soup(&on_cpu());
    expected.step(8).unwrap();
    gpu.injected.refuses_buffers.store(true, Ordering::Relaxed);
    let results = [&mut tested, &mut expected].map(|universe| {
        universe.step(40).unwrap();
        universe.set_cell(5, 5, 1).unwrap();
        let samples = samples(universe, 40, 1);
        let mut snapshot = Vec::new();
        universe.write(Format::Snapshot, &mut snapshot).unwrap();
        // These are more transfers at once than the device pools staging buffers for.
        let cells = universe.region(universe.size().rect()).unwrap();
        for shift in 0..8 {
            universe.set_region(shift, 0, &cells).unwrap();
        }
        (samples, snapshot, universe.states().unwrap(), universe.checksum().unwrap())
    });
    assert!(results[0] == results[1]);

    // What does need memory is refused, and the run is none the worse.
    let refusal = tested.set_rule("HighLife".parse().unwrap()).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Memory);
    assert_eq!(tested.checksum().unwrap(), expected.checksum().unwrap());
    // The refusal is real.
    assert!(Universe::new(Size::of(9, 9), Rule::LIFE, &on_gpu().on(&gpu)).is_err());
}

#[test]
fn no_submission_lasts_half_a_second_when_a_quiet_torus_wakes() {
    // A weak card, and a phone that needs two seconds for a pass.
    for rate in [1e11, 1e9] {
        let gpu = block_on(Gpu::open(None, true)).unwrap();
        clock::FAKE.set(Some(clock::Instant::now()));
        let slow = || gpu.injected.slow.lock().unwrap();
        *slow() = Some(SlowDevice { rate, is_awake: false, longest_slice: Duration::ZERO });
        let size = Size::of(16_384, 16_384);
        let mut universe = Universe::new(size, Rule::LIFE, &on_gpu().on(&gpu)).unwrap();
        let step_slices = |universe: &mut Universe, is_awake| {
            slow().as_mut().unwrap().is_awake = is_awake;
            let mut heard = 0;
            let goes_on = |_| {
                heard += 1;
                heard < 24
            };
            universe.step_while(1 << 40, goes_on).unwrap();
        };
        for is_awake in [false, true, false] {
            step_slices(&mut universe, is_awake);
        }
        // Another shader wakes every tile too, and may be far slower.
        slow().as_mut().unwrap().rate /= 8.0;
        universe.set_rule("HighLife".parse().unwrap()).unwrap();
        step_slices(&mut universe, true);

        let seconds = slow().as_ref().unwrap().longest_slice.as_secs_f64();
        assert!((0.05..0.5).contains(&seconds), "{seconds} s at {rate}");
    }
}
