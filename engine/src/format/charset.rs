//! Tells which character set a line of a recording is in.
//!
//! Text is UTF-8, except that real `verse` and `verse-old` files have one byte for each character. A line of those
//! formats is read as UTF-8 if it is valid UTF-8, and otherwise in the format's own character set. A format may also keep
//! for its own set a short line that is valid UTF-8 only by chance.

use super::cursor::{Cursor, LOOKAHEAD, is_line_end};

pub(super) const BOM: &[u8] = "\u{feff}".as_bytes();

/// `ƒ` in Windows-1252. It is the one character of any alphabet that Latin-1 lacks.
pub(super) const FLORIN: u8 = 0x83;

/// A line may be of any length, so only this much of it is tested, from its first byte past ASCII. A parser can see that
/// far wherever the input is cut, even after the longest header.
pub(super) const TESTED_BYTES: usize = LOOKAHEAD / 2;

/// The first character of UTF-8 and its length. A byte that starts none counts as U+FFFD.
#[inline]
pub(super) fn first_char(text: &[u8]) -> (char, usize) {
    let (character, length) = bstr::decode_utf8(text);
    character.map_or((char::REPLACEMENT_CHARACTER, 1), |character| (character, length))
}

/// Strips a byte order mark, which concatenated files may have at the start of any line.
pub(super) fn without_bom(line: &[u8]) -> &[u8] {
    line.strip_prefix(BOM).unwrap_or(line)
}

/// What the bytes past ASCII mean in a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Charset {
    Utf8,
    CodePage850,
    /// Latin-1, or Windows-1252, which adds characters to it.
    Latin1,
}

/// How a format's lines are read if they are not in UTF-8.
#[derive(Clone, Copy)]
pub(super) struct OwnCharset {
    /// The set of a line, from its first byte past ASCII.
    pub(super) of: fn(&[u8]) -> Charset,
    /// Whether a line that is valid UTF-8 is so by chance. It gets text from the start of a record, and the offset there
    /// of the first byte past ASCII.
    pub(super) is_disguised: fn(&[u8], usize) -> bool,
}

impl Charset {
    /// The set of the line whose first byte past ASCII is so many bytes ahead.
    #[inline]
    fn of(cursor: &mut Cursor<'_>, first: usize, own: OwnCharset) -> Self {
        let valid = cursor.valid_utf8(first, TESTED_BYTES);
        let text = &cursor.rest()[..cursor.rest().len().min(first + TESTED_BYTES)];
        let tested = &text[first..];
        let line = || &tested[..memchr::memchr2(b'\n', b'\r', tested).unwrap_or(tested.len())];
        // The last character may lie partly past the tested bytes.
        let is_valid = valid + char::MAX_LEN_UTF8 > TESTED_BYTES || valid >= line().len();
        if is_valid && !(own.is_disguised)(text, first) { Self::Utf8 } else { (own.of)(line()) }
    }
}

/// A line's character set. It is told at the first byte past ASCII, however far on that is and whichever path gets
/// there, so neither a cut nor a back end can change it.
#[derive(Clone, Copy, Default)]
pub(super) struct LineCharset(Option<Charset>);

impl LineCharset {
    /// The set in which to read the next `bytes` bytes.
    #[inline(always)]
    pub(super) fn for_next(&mut self, cursor: &mut Cursor<'_>, bytes: usize, own: OwnCharset) -> Charset {
        let text = cursor.rest();
        if self.0.is_none()
            && !text[..bytes.min(text.len())].is_ascii()
            && let Some(first) =
                text.iter().take(bytes).position(|&byte| !byte.is_ascii() || is_line_end(byte))
            && !text[first].is_ascii()
        {
            self.0 = Some(Charset::of(cursor, first, own));
        }
        // Any set reads ASCII, and this one fastest.
        self.0.unwrap_or(Charset::Latin1)
    }
}
