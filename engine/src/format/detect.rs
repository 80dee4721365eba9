//! Tells the format and the character set from the start of a text.

use super::{
    Format,
    cursor::{BOM, is_line_end},
    lines::Recording,
    script,
    tcg::Tcg,
    verse::Verse,
    verse_old::VerseOld,
};

/// How much of a text decides.
pub(crate) const HEAD_BYTES: usize = 64 << 10;

/// A title such as `replay: game 1` looks like a recording, so a board this near the top outranks it.
const TITLE_BYTES: usize = 4 << 10;

/// What the bytes past ASCII mean in a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Charset {
    Utf8,
    /// Or Windows-1252, which adds to it.
    Latin1,
    CodePage850,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    pub(crate) format: Format,
    pub(super) charset: Charset,
}

impl Dialect {
    pub(crate) const SCRIPT: Self = Self { format: Format::Script, charset: Charset::Utf8 };

    /// What is not recognised is read as a script, whose errors then list the known formats.
    pub(crate) fn detect(head: &[u8], forced: Option<Format>) -> Self {
        let format = forced.unwrap_or_else(|| {
            let has_board = script::has_board(&head[..head.len().min(TITLE_BYTES)]);
            let recording = || head.split(|&byte| is_line_end(byte)).find_map(recording_format);
            (!has_board).then(recording).flatten().unwrap_or(Format::Script)
        });
        let charset = if format == Format::Script { Charset::Utf8 } else { charset(head) };
        Self { format, charset }
    }
}

fn recording_format(line: &[u8]) -> Option<Format> {
    match line.strip_prefix(BOM).unwrap_or(line).trim_ascii_start() {
        [b'#', ..] => None,
        // First, because its tag may be any text.
        line if Tcg::recognises(line) => Some(Format::Tcg),
        line if Verse::recognises(line) => Some(Format::Verse),
        line if VerseOld::recognises(line) => Some(Format::VerseOld),
        _ => None,
    }
}

/// By majority, so that a damaged byte does not change how the other games are read.
fn charset(head: &[u8]) -> Charset {
    let (mut sequences, mut low, mut high) = (0, 0, 0);
    for chunk in head.utf8_chunks() {
        sequences += chunk.valid().bytes().filter(|&byte| byte >= 0xc0).count();
        let in_code_page = chunk.invalid().iter().filter(|&&byte| byte <= 0xa0).count();
        low += in_code_page;
        high += chunk.invalid().len() - in_code_page;
    }
    if sequences >= low + high {
        Charset::Utf8
    } else if high >= low {
        Charset::Latin1
    } else {
        Charset::CodePage850
    }
}
