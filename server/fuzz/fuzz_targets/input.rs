//! Any bytes as an input of the command line: no panic, and the same result however they are cut.
#![no_main]
#![allow(dead_code, unused_imports, reason = "the command line uses the rest")]

#[path = "../../../cli/src/input/cuts.rs"]
mod cuts;
#[path = "../../../cli/src/flags.rs"]
mod flags;
#[path = "../../../cli/src/input/mod.rs"]
mod input;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some((&seed, text)) = bytes.split_last() {
        cuts::check(text, seed);
    }
});
