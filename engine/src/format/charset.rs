//! Where bytes become characters. A text is UTF-8, but real recordings have one byte a character.

use super::{
    cursor::{LOOKAHEAD, is_line_end},
    digits::ONES,
};

pub(super) const BOM: &[u8] = "\u{feff}".as_bytes();

/// `ƒ` in Windows-1252. It is the one character of any alphabet that Latin-1 lacks.
pub(super) const FLORIN: u8 = 0x83;

/// Bytes 0x80 to 0xa0 of code page 850. No alphabet has the later ones.
pub(super) const CODE_PAGE_850: [char; 33] = [
    'Ç', 'ü', 'é', 'â', 'ä', 'à', 'å', 'ç', 'ê', 'ë', 'è', 'ï', 'î', 'ì', 'Ä', 'Å', 'É', 'æ', 'Æ', 'ô', 'ö',
    'ò', 'û', 'ù', 'ÿ', 'Ö', 'Ü', 'ø', '£', 'Ø', '×', 'ƒ', 'á',
];

/// So many characters outvote those that one damaged byte makes.
const VOTES: usize = 7;

/// The first character of UTF-8 and its length. A byte that starts none counts as U+FFFD.
#[inline]
pub(super) fn first_char(text: &[u8]) -> (char, usize) {
    let (character, length) = bstr::decode_utf8(text);
    character.map_or((char::REPLACEMENT_CHARACTER, 1), |character| (character, length))
}

/// Joined files leave one at the start of any line.
pub(super) fn without_bom(line: &[u8]) -> &[u8] {
    line.strip_prefix(BOM).unwrap_or(line)
}

/// What the bytes past ASCII mean in a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Charset {
    Utf8,
    CodePage850,
    /// Or Windows-1252, which adds to it.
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

    /// The set that most of a line's next characters past ASCII are in. `text` starts with a record.
    #[inline(always)]
    fn of(text: &[u8], alphabet: Alphabet) -> Self {
        let (mut offset, mut utf8, mut code_page, mut latin1) = (0, 0, 0, 0);
        while utf8.max(code_page + latin1) <= VOTES / 2 && offset < LOOKAHEAD / 2 {
            offset += printable_run(&text[offset..]);
            let mut length = 1;
            match text.get(offset) {
                // So few votes prove little, and a pair of bytes may be two characters that complete a record.
                None | Some(b'\n' | b'\r') if alphabet.is_whole_only_by_bytes(&text[..offset], utf8) => {
                    return Self::Latin1;
                }
                None | Some(b'\n' | b'\r') => break,
                Some(0..0x80 | &FLORIN) => {}
                Some(_)
                    if let (character, bytes) = first_char(&text[offset..])
                        && (alphabet.has)(character) =>
                {
                    (utf8, length) = (utf8 + 1, bytes)
                }
                Some(0x80..=0xa0) => code_page += 1,
                Some(_) => latin1 += 1,
            }
            offset += length;
        }
        match () {
            () if utf8 > 0 && utf8 >= code_page + latin1 => Self::Utf8,
            () if latin1 > code_page => Self::Latin1,
            () => Self::CodePage850,
        }
    }
}

/// How many of the first eight bytes are printable ASCII. It spares a branch on each, which none would predict.
#[inline(always)]
fn printable_run(text: &[u8]) -> usize {
    let word = text.first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
    let others = (word | word.wrapping_sub(ONES * u64::from(b' '))) & (ONES * 0x80);
    others.trailing_zeros() as usize / 8
}

/// The characters that a format's records are made of.
#[derive(Clone, Copy)]
pub(super) struct Alphabet {
    pub(super) characters_per_record: usize,
    pub(super) has: fn(char) -> bool,
}

impl Alphabet {
    /// Whether a line is whole records as single bytes, but not if so many pairs of them are one character each.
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
