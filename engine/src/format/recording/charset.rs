//! Tells a game's character set from its own line: it is the one in which the line has the fewest flaws.
//!
//! A flaw is a character past ASCII that the format does not use, or a last record that lacks characters. A sound
//! line has none in its own set, and one damaged byte adds too few to change how the rest is read.

use crate::format::cursor::{self, LOOKAHEAD, is_line_end};

/// How much of a line may be weighed. It leaves room in the lookahead for a header.
const SAMPLE_BYTES: usize = LOOKAHEAD / 2;

/// A set with so many fewer flaws than any other has won, which takes a few characters of most lines.
const DECISIVE_LEAD: usize = 3;

/// `ƒ` in Windows-1252. It is the one character of any alphabet that Latin-1 lacks.
pub(super) const FLORIN: u8 = 0x83;

/// Bytes 0x80 to 0xa0 of code page 850. No alphabet has the later ones.
pub(super) const CODE_PAGE_850: [char; 33] = [
    'Ç', 'ü', 'é', 'â', 'ä', 'à', 'å', 'ç', 'ê', 'ë', 'è', 'ï', 'î', 'ì', 'Ä', 'Å', 'É', 'æ', 'Æ', 'ô', 'ö',
    'ò', 'û', 'ù', 'ÿ', 'Ö', 'Ü', 'ø', '£', 'Ø', '×', 'ƒ', 'á',
];

/// What the bytes past ASCII mean in a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Charset {
    Utf8,
    CodePage850,
    /// Or Windows-1252, which adds to it.
    Latin1,
}

/// The characters that a format's records are made of.
pub(super) trait Alphabet {
    const CHARACTERS_PER_RECORD: usize;
    /// The sets of one byte a character that it may be in. Any may be in UTF-8.
    const NARROW_CHARSETS: &[Charset];

    /// Whether it has this character, which is past ASCII.
    fn has(character: char) -> bool;
}

impl Charset {
    /// The first character and its length, unless that is ASCII. A byte that starts none counts as U+FFFD.
    #[inline(always)]
    pub(super) fn first_char(self, text: &[u8]) -> (char, usize) {
        match (self, text[0]) {
            (Self::Utf8, _) => cursor::first_char(text),
            (Self::CodePage850, byte @ 0x80..=0xa0) => (CODE_PAGE_850[usize::from(byte - 0x80)], 1),
            (Self::CodePage850, _) => (char::REPLACEMENT_CHARACTER, 1),
            (Self::Latin1, FLORIN) => ('ƒ', 1),
            (Self::Latin1, byte) => (char::from(byte), 1),
        }
    }

    /// The set of the line that `text` is the rest of, from the start of a record.
    fn of<A: Alphabet>(text: &[u8]) -> Self {
        let mut flaws = Flaws::among(A::NARROW_CHARSETS);
        let (mut offset, mut continuations) = (0, 0);
        while offset < SAMPLE_BYTES {
            match text.get(offset) {
                None | Some(b'\n' | b'\r') => {
                    let bytes = text[..offset].trim_ascii_end().len();
                    let is_cut_short = |characters| characters % A::CHARACTERS_PER_RECORD != 0;
                    flaws.add_if(Self::Utf8, is_cut_short(bytes - continuations));
                    for &charset in A::NARROW_CHARSETS {
                        flaws.add_if(charset, is_cut_short(bytes));
                    }
                    break;
                }
                Some(byte) if byte.is_ascii() => offset += 1,
                Some(_) => {
                    // Every set is weighed on the same bytes: those of one character of UTF-8.
                    let (character, length) = cursor::first_char(&text[offset..]);
                    flaws.add_if(Self::Utf8, !A::has(character));
                    for &byte in &text[offset..offset + length] {
                        for &charset in A::NARROW_CHARSETS {
                            flaws.add_if(charset, !A::has(charset.first_char(&[byte]).0));
                        }
                    }
                    (offset, continuations) = (offset + length, continuations + length - 1);
                    if flaws.are_decisive() {
                        break;
                    }
                }
            }
        }
        flaws.fewest()
    }
}

/// A count for each set.
struct Flaws([usize; 3]);

impl Flaws {
    /// The sets that are neither UTF-8 nor one of these start too far behind to win.
    #[inline(always)]
    fn among(narrow: &[Charset]) -> Self {
        let mut flaws = [2 * SAMPLE_BYTES; 3];
        flaws[Charset::Utf8 as usize] = 0;
        narrow.iter().for_each(|&charset| flaws[charset as usize] = 0);
        Self(flaws)
    }

    #[inline(always)]
    fn add_if(&mut self, charset: Charset, is_flawed: bool) {
        self.0[charset as usize] += usize::from(is_flawed);
    }

    #[inline(always)]
    fn are_decisive(&self) -> bool {
        let [a, b, c] = self.0;
        let leads = |own: usize, rival: usize, other: usize| own + DECISIVE_LEAD <= rival.min(other);
        leads(a, b, c) || leads(b, a, c) || leads(c, a, b)
    }

    fn fewest(&self) -> Charset {
        let by_preference = [Charset::Utf8, Charset::CodePage850, Charset::Latin1];
        by_preference.into_iter().min_by_key(|&charset| self.0[charset as usize]).unwrap_or(Charset::Utf8)
    }
}

/// A line's character set. It is told at the first record that has a byte past ASCII, however far on that is and
/// whichever path gets there, so neither a cut nor a back end can change it.
#[derive(Clone, Copy, Default)]
pub(super) struct LineCharset(Option<Charset>);

impl LineCharset {
    /// The set in which to read the first `bytes` of `text`, which starts with a record.
    #[inline(always)]
    pub(super) fn for_next<A: Alphabet>(&mut self, text: &[u8], bytes: usize) -> Charset {
        if self.0.is_none() {
            let ahead = &text[..bytes.min(text.len())];
            if !ahead.is_ascii() {
                let ascii = ahead.iter().take_while(|&&byte| byte.is_ascii() && !is_line_end(byte)).count();
                let record = ascii - ascii % A::CHARACTERS_PER_RECORD;
                self.0 = (!ahead[ascii].is_ascii()).then(|| Charset::of::<A>(&text[record..]));
            }
        }
        // Any set reads ASCII, and this one fastest.
        self.0.unwrap_or(Charset::Latin1)
    }
}
