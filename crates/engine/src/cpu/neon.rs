//! The portable kernels, compiled for Arm processors that have the SHA-3 extension, as all of Apple's do.
//!
//! The compiler then joins two gates into one `EOR3` (a ^ b ^ c) or `BCAX` (a ^ b & !c) where it can.

use super::{
    field::{self, Field},
    halves::{Halves, Portable},
    instruction_set::InstructionSet,
    kernel::{self, Job, Outcome},
    lookup::LookupCode,
    small_torus::{self, SmallTorus, SmallTorusStepper},
    window::{self, Comparison},
};

#[target_feature(enable = "sha3")]
fn step_tile(job: Job<'_>) -> Outcome<'_> {
    kernel::step::<Halves<Portable>>(job)
}

#[target_feature(enable = "sha3")]
fn step_small_torus(stepper: &mut SmallTorusStepper<'_>, torus: &SmallTorus) {
    small_torus::generation::<Halves<Portable>>(stepper, torus);
}

#[target_feature(enable = "sha3")]
fn step_field(field: &mut Field, generations: u32) {
    field::pass::<Halves<Portable>>(field, generations);
}

#[target_feature(enable = "sha3")]
fn step_until_equal(comparison: &mut Comparison<'_>) -> Option<u32> {
    window::until_equal::<Halves<Portable>>(comparison)
}

/// This instruction set, if the processor has it.
pub(super) fn detect() -> Option<InstructionSet> {
    std::arch::is_aarch64_feature_detected!("sha3").then_some(InstructionSet {
        name: "NEON with SHA-3",
        // SAFETY: the function is handed out only when the processor has the SHA-3 extension.
        step_tile: |job| unsafe { step_tile(job) },
        // SAFETY: as above.
        step_small_torus: |stepper, torus| unsafe { step_small_torus(stepper, torus) },
        // SAFETY: as above.
        step_field: |field, generations| unsafe { step_field(field, generations) },
        // SAFETY: as above.
        step_until_equal: |comparison| unsafe { step_until_equal(comparison) },
        lookup: LookupCode::PORTABLE,
    })
}
