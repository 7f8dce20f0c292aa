//! The circuits of popular rules as generated Rust, for each set of gates that a kernel uses.

#[rustfmt::skip]
pub(super) mod binary;
#[cfg(test)]
mod generate;
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
pub(super) mod ternary;

/// The rules that have compiled code, each spelt as `Rule` displays it. After a change, run
/// `UPDATE=1 cargo test -p teralife-engine --lib compiled_rules` twice.
pub const RULES: [&str; 10] = [
    "B3/S23",
    "B36/S23",
    "B3678/S34678",
    "Immigration",
    "QuadLife",
    "/2/3",
    "345/2/4",
    "B3/S2-i34q",
    "WireWorld",
    "LifeHistory",
];
