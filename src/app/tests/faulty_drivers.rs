//! The app on a GPU whose driver is at fault.

use super::*;
use crate::engine::gpu::tests::{drivers::with_fault, injected::EVERY_KERNEL};

#[test]
fn the_app_says_that_the_driver_is_wrong_and_draws_the_right_cells_from_the_cpu() {
    // As a page has them.
    let mut options = with_fault(EVERY_KERNEL);
    options.environment.prefers_gpu = true;
    let setting = Setting { gpu: options.environment.gpu.clone(), options, ..Rig::Gpu.setting() };
    let world = World::soup(Size::of(2000, 1500), Rule::LIFE, 1);
    let mut user = User::new(world.clone(), setting);
    assert!(user.status().cell_buffers.is_some());
    user.key(Key::Space);
    assert!(user.shows("gives wrong results with every kernel"), "{:?}", user.texts());
    assert!(user.status().cell_buffers.is_none());
    let map = user.status().map.as_ref().map(|map| map.spec.generation);
    assert_eq!(map, Some(1));
    assert_eq!(user.cells(), all_cells(&mut reference(&world, 1)));
}
