//! What the fuzz targets share.

use std::num::NonZeroUsize;

use tilt2048_engine::{Format, Input, Replayer, Rules};

/// No panic, no hang, and every back end agrees with the plain one wherever the text is cut.
pub fn check(format: Option<Format>, text: &[u8]) {
    // Settings that follow the length leave the input a plain game file.
    let length = text.len();
    let rules = if length.is_multiple_of(2) { Rules::Lenient } else { Rules::Strict };
    let moves = if length.is_multiple_of(7) { 3 } else { u64::MAX };
    let replayer = Replayer::new().rules(rules).stop_after(moves).timed(length.is_multiple_of(3));
    let replayer = format.into_iter().fold(replayer, Replayer::format);
    replayer.assert_agreement(text, &[length + 1, length / 2 + 300], NonZeroUsize::MIN);

    for game in replayer.parse(Input::reader("", text)).into_iter().flatten().flatten().take(2) {
        for written in [Format::Script, Format::Verse, Format::Boards]
            .into_iter()
            .filter_map(|format| game.to_text(format).ok())
        {
            assert_eq!(written.parse().as_ref(), Ok(&game));
        }
    }
}
