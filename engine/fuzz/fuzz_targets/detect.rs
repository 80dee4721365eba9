//! Any format, told from the content, under any encoding.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| tilt2048_fuzz::check(None, text));
