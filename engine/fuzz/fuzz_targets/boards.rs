#![no_main]

use tilt2048_engine::Format;

libfuzzer_sys::fuzz_target!(|text: &[u8]| tilt2048_fuzz::check(Some(Format::Boards), text));
