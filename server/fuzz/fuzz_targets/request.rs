//! Any bytes as a request. Our decoder must not panic, and must agree with prost on all that prost accepts.
#![no_main]

// The decoder is private to the server, so it is compiled in here.
#[path = "../../src/wire/conformance.rs"]
mod conformance;
#[allow(dead_code, unused_imports)]
#[path = "../../src/wire/mod.rs"]
mod wire;

libfuzzer_sys::fuzz_target!(|message: &[u8]| {
    conformance::agrees_with_prost(message);
});
