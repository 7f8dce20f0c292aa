//! Chooses, at run time, the widest vectors that the processor has.

use super::{
    field::{self, Field},
    halves::{Halves, Portable},
    kernel::{self, Job, Outcome},
    lookup::LookupCode,
    small_torus::{self, SmallTorus, SmallTorusStepper},
    window::{self, Comparison},
};

/// The stepping functions, compiled for one instruction set that this processor has.
#[derive(Clone, Copy)]
pub(super) struct InstructionSet {
    pub name: &'static str,
    pub step_tile: fn(Job<'_>) -> Outcome<'_>,
    pub step_small_torus: fn(&mut SmallTorusStepper<'_>, &SmallTorus),
    pub step_field: fn(&mut Field, u32),
    pub step_until_equal: fn(&mut Comparison<'_>) -> Option<u32>,
    pub lookup: LookupCode,
}

impl InstructionSet {
    /// The one that comes `rank` places after the fastest, or else the portable one.
    pub fn ranked(rank: usize) -> Self {
        let portable = Self {
            name: "portable",
            step_tile: kernel::step::<Halves<Portable>>,
            step_small_torus: small_torus::generation::<Halves<Portable>>,
            step_field: field::pass::<Halves<Portable>>,
            step_until_equal: window::until_equal::<Halves<Portable>>,
            lookup: LookupCode::PORTABLE,
        };
        // The root crate's tests run every kernel for x86. This crate's need only one, and compile sooner so.
        if cfg!(all(test, target_arch = "x86_64")) {
            return portable;
        }
        let detected = [
            #[cfg(target_arch = "x86_64")]
            super::avx512::detect(),
            #[cfg(target_arch = "x86_64")]
            super::avx2::detect(),
            #[cfg(target_arch = "aarch64")]
            super::neon::detect(),
            None,
        ];
        detected.into_iter().flatten().nth(rank).unwrap_or(portable)
    }
}

/// The name of the fastest instruction set that this processor has.
pub fn instruction_set() -> &'static str {
    InstructionSet::ranked(0).name
}
