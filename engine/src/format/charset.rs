//! Turns bytes into characters.
//!
//! Text is UTF-8, except that real `verse` and `verse-old` files have one byte for each character. A line of those
//! formats is read as UTF-8 if it is valid UTF-8 for that format, and otherwise in the format's own character set.

use super::cursor::{LOOKAHEAD, is_line_end};

pub(super) const BOM: &[u8] = "\u{feff}".as_bytes();

/// `ƒ` in Windows-1252. It is the one character of any alphabet that Latin-1 lacks.
pub(super) const FLORIN: u8 = 0x83;

/// Bytes 0x80 to 0xa0 of code page 850. No alphabet has the later ones.
pub(super) const CODE_PAGE_850: [char; 33] = [
    'Ç', 'ü', 'é', 'â', 'ä', 'à', 'å', 'ç', 'ê', 'ë', 'è', 'ï', 'î', 'ì', 'Ä', 'Å', 'É', 'æ', 'Æ', 'ô', 'ö',
    'ò', 'û', 'ù', 'ÿ', 'Ö', 'Ü', 'ø', '£', 'Ø', '×', 'ƒ', 'á',
];

/// A line may be of any length, so only this many of its characters past ASCII are tested for UTF-8.
const TESTED_CHARACTERS: usize = 4;

/// Those characters must start within this many bytes, so that each chunk of the input shows them whole.
const TESTED_BYTES: usize = LOOKAHEAD - char::MAX_LEN_UTF8;

/// The first character of UTF-8 and its length. A byte that starts none counts as U+FFFD.
#[inline]
pub(super) fn first_char(text: &[u8]) -> (char, usize) {
    // The characters of recordings all take two bytes.
    if let [first @ 0xc2..=0xc3, second @ 0x80..=0xbf, ..] = *text {
        return (char::from(first << 6 | second & 0x3f), 2);
    }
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

impl Charset {
    /// The first character, which is past ASCII, and its length.
    #[inline(always)]
    pub(super) fn first_char(self, text: &[u8]) -> (char, usize) {
        match (self, text[0]) {
            (Self::Utf8, _) => first_char(text),
            (Self::CodePage850, byte @ 0x80..=0xa0) => (CODE_PAGE_850[usize::from(byte - 0x80)], 1),
            (Self::CodePage850, _) => (char::REPLACEMENT_CHARACTER, 1),
            (Self::Latin1, FLORIN) => ('ƒ', 1),
            (Self::Latin1, byte) => (char::from(byte), 1),
        }
    }

    /// Returns UTF-8 if the line is valid UTF-8, and otherwise the format's own set. `text` starts with a record.
    #[inline(always)]
    fn of(text: &[u8], alphabet: Alphabet) -> Self {
        let mut offset = 0;
        for count in 0..TESTED_CHARACTERS {
            let rest = text[..text.len().min(TESTED_BYTES)].get(offset..).unwrap_or_default();
            offset += rest.iter().take_while(|&&byte| byte.is_ascii() && !is_line_end(byte)).count();
            if offset >= TESTED_BYTES {
                break;
            }
            if text.get(offset).is_none_or(|&byte| is_line_end(byte)) {
                return if alphabet.is_whole_only_by_bytes(&text[..offset], count) {
                    Self::Latin1
                } else {
                    Self::Utf8
                };
            }
            let (character, length) = first_char(&text[offset..]);
            if !(alphabet.has)(character) {
                return (alphabet.own_charset)(&text[..text.len().min(TESTED_BYTES)]);
            }
            offset += length;
        }
        Self::Utf8
    }
}

/// The characters that a format's records are made of.
#[derive(Clone, Copy)]
pub(super) struct Alphabet {
    pub(super) characters_per_record: usize,
    pub(super) has: fn(char) -> bool,
    /// Returns the character set of a line that is not UTF-8, from a text that starts with that line.
    pub(super) own_charset: fn(&[u8]) -> Charset,
}

impl Alphabet {
    /// Whether a line is whole records as single bytes, but not as UTF-8 with `pairs` characters of two bytes. Such a
    /// line is valid UTF-8 only by chance: the Latin-1 digits `Ã¤` are also the UTF-8 of the digit `ä`.
    fn is_whole_only_by_bytes(self, line: &[u8], pairs: usize) -> bool {
        let is_whole = |characters: usize| characters.is_multiple_of(self.characters_per_record);
        is_whole(line.trim_ascii_end().len()) && !is_whole(pairs)
    }
}

/// A line's character set. It is told at the first byte past ASCII, however far on that is and whichever path gets
/// there, so neither a cut nor a back end can change it.
#[derive(Clone, Copy, Default)]
pub(super) struct LineCharset(Option<Charset>);

impl LineCharset {
    /// The set in which to read the first `bytes` of `text`, which starts with a record.
    #[inline(always)]
    pub(super) fn for_next(&mut self, text: &[u8], bytes: usize, alphabet: Alphabet) -> Charset {
        if self.0.is_none()
            && !text[..bytes.min(text.len())].is_ascii()
            && let Some(first) =
                text.iter().take(bytes).position(|&byte| !byte.is_ascii() || is_line_end(byte))
            && !text[first].is_ascii()
        {
            self.0 = Some(Charset::of(&text[first - first % alphabet.characters_per_record..], alphabet));
        }
        // Any set reads ASCII, and this one fastest.
        self.0.unwrap_or(Charset::Latin1)
    }
}
