#![no_main]

use std::num::NonZeroUsize;

use tilt2048_engine::{Backend, Format, Replayer};

// The reader is the same on every back end but the plain one. `detect` checks what is written.
libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let replayer = Replayer::new().format(Format::Boards).inspecting(true);
    replayer.assert_agreement_of(&[Backend::TABLES], text, &[text.len() / 3 + 1], NonZeroUsize::MIN);
});
