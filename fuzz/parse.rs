//! Fuzzes the parsers. The check is among the tests, where CI lints it.

#![no_main]

#[path = "../tests/command/any_bytes.rs"]
mod any_bytes;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    any_bytes::check(bytes);
});
