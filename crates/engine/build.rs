//! Tells the code when it is compiled with no optimisation, as a dependency is in a debug build.
//!
//! Such a build gives every inlined variable a place of its own on the stack. The CPU kernels inline
//! the circuits of all rules, which would then need more than a thread's 2 MB.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(unoptimised)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimised");
    }
}
