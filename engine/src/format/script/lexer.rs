//! Splits a script into tokens, in every form that people type.

use crate::{
    format::{
        charset::first_char,
        cursor::{Cursor, Mark},
    },
    rules::{Direction, Error, Quoted},
};

const MAX_TOKEN_BYTES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A whole number. It saturates, so that no huge number wraps round to a valid one.
    Number(u32),
    Direction(Direction),
    /// Starts as a number does but is not one, such as `-2` or `2.0`.
    BadNumber,
    /// `-`, `.` or `_`: an empty cell.
    Dash,
    Word,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) mark: Mark,
    pub(super) starts_line: bool,
    pub(super) is_overlong: bool,
}

impl Token {
    pub(super) fn is_numeric(&self) -> bool {
        matches!(self.kind, Kind::Number(_) | Kind::BadNumber | Kind::Dash)
    }

    /// An error that quotes this token, which `cursor` has just passed.
    #[cold]
    pub(super) fn unexpected(&self, cursor: &Cursor<'_>, expected: &str) -> Error {
        let spelling = cursor.since(self.mark);
        let error = if self.is_overlong {
            let start = Quoted(&spelling[..12]);
            Error::unexpected(
                format_args!("a token of more than {MAX_TOKEN_BYTES} bytes ({start}...)"),
                expected,
            )
        } else {
            Error::unexpected(Quoted(spelling), expected)
        };
        let is_initial = matches!(fold(spelling), (b'u' | b'l' | b'r', length) if length == spelling.len());
        let hint = "u, l and r are refused because d would be ambiguous: write w, a, s, d or the whole words";
        if is_initial { error.with_hint(hint) } else { error }.at(self.mark.place)
    }
}

/// What `fold` returns for a non-ASCII character that has no meaning in a script.
const FOREIGN: u8 = b'?';
const SEPARATOR: u8 = b' ';
const LINE_END: u8 = b'\n';
const COMMENT: u8 = b'#';

static FOLDED_ASCII: [u8; 128] = {
    let mut folded = [0; 128];
    let mut byte = 0_u8;
    while byte < 128 {
        folded[byte as usize] = match byte {
            b' ' | b'\t' | b',' | b';' | b'[' | b']' => SEPARATOR,
            b'\n' | b'\r' => LINE_END,
            _ => byte.to_ascii_lowercase(),
        };
        byte += 1;
    }
    folded
};

/// The direction of each letter. A table avoids a branch that the processor could not predict.
static LETTERS: [Option<Direction>; 128] = {
    let mut letters = [None; 128];
    let mut index = 0;
    while index < Direction::ALL.len() {
        letters[Direction::ALL[index].letter() as usize] = Some(Direction::ALL[index]);
        index += 1;
    }
    letters
};

/// Normalises the first character of a text to lower-case ASCII. Returns that, and the character's length in bytes.
#[inline(always)]
fn fold(text: &[u8]) -> (u8, usize) {
    match text.first() {
        None => (LINE_END, 0),
        Some(&byte) if byte.is_ascii() => (FOLDED_ASCII[usize::from(byte)], 1),
        Some(_) => fold_wide(text),
    }
}

#[inline]
fn fold_wide(text: &[u8]) -> (u8, usize) {
    match *text {
        // The no-break spaces U+00A0, U+2007 and U+202F, and the full-width space U+3000.
        [0xc2, 0xa0, ..] => (SEPARATOR, 2),
        [0xe2, 0x80, 0x87 | 0xaf, ..] | [0xe3, 0x80, 0x80, ..] => (SEPARATOR, 3),
        // U+FF01 to U+FF5E are the full-width forms of `!` to `~`.
        [0xef, 0xbc, last @ 0x81..=0xbf, ..] => (FOLDED_ASCII[usize::from(last - 0x81 + b'!')], 3),
        [0xef, 0xbd, last @ 0x80..=0x9e, ..] => (FOLDED_ASCII[usize::from(last - 0x80 + b'`')], 3),
        _ => (FOREIGN, first_char(text).1),
    }
}

/// The characters of a line up to its comment. The separators become spaces, and the other characters of the format
/// become lower-case ASCII.
pub(super) fn folded_characters(mut line: &[u8]) -> impl Iterator<Item = char> {
    std::iter::from_fn(move || {
        let (folded, length) = fold(line);
        let character = match folded {
            LINE_END | COMMENT => return None,
            FOREIGN => first_char(line).0,
            _ => folded.into(),
        };
        line = &line[length..];
        Some(character)
    })
}

#[inline(always)]
fn ends_token(folded: u8) -> bool {
    matches!(folded, SEPARATOR | LINE_END | COMMENT)
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Skipping {
    #[default]
    Nothing,
    Comment,
    OverlongToken,
}

#[derive(Clone, Default)]
pub(super) struct Lexer {
    line_has_token: bool,
    skipping: Skipping,
    pub(super) has_seen_comment: bool,
}

impl Lexer {
    /// Passes over the rest of the line.
    pub(super) fn skip_line(&mut self) {
        self.skipping = Skipping::Comment;
    }

    pub(super) fn is_between_tokens(&self) -> bool {
        self.skipping == Skipping::Nothing
    }

    #[inline(always)]
    pub(super) fn next(&mut self, cursor: &mut Cursor<'_>) -> Option<Token> {
        while cursor.has_more() {
            if self.skipping != Skipping::Nothing {
                self.skip(cursor);
                continue;
            }
            match fold(cursor.rest()) {
                (SEPARATOR, length) => cursor.advance(length, 1),
                (LINE_END, _) => {
                    cursor.take_line_end();
                    self.line_has_token = false;
                }
                (COMMENT, _) => {
                    self.skipping = Skipping::Comment;
                    self.has_seen_comment = true;
                }
                (FOREIGN, _) if cursor.take_bom() => {}
                _ => return Some(self.token(cursor)),
            }
        }
        None
    }

    fn skip(&mut self, cursor: &mut Cursor<'_>) {
        let is_done = match (self.skipping, fold(cursor.rest())) {
            (Skipping::Comment, _) => cursor.skip_line(),
            (_, (folded, _)) if ends_token(folded) => true,
            (_, (_, length)) => {
                cursor.advance(length, 1);
                false
            }
        };
        if is_done {
            self.skipping = Skipping::Nothing;
        }
    }

    #[inline(always)]
    fn token(&mut self, cursor: &mut Cursor<'_>) -> Token {
        let mark = cursor.mark();
        let text = cursor.rest();
        let mut bytes = 0;
        let mut characters = 0;
        let mut number = 0_u64;
        let mut is_number = true;
        // The last eight characters, a byte each.
        let mut word = 0_u64;
        while bytes <= MAX_TOKEN_BYTES {
            let (folded, length) = fold(&text[bytes..]);
            // A direction needs no separator before its cell, so `d5` is two tokens.
            if ends_token(folded)
                || (!is_number && folded.is_ascii_digit() && direction(word, characters).is_some())
            {
                break;
            }
            is_number &= folded.is_ascii_digit();
            number = number.min(1 << 59) * 10 + u64::from(folded & 0xf);
            word = word << 8 | u64::from(folded);
            bytes += length;
            characters += 1;
        }
        cursor.advance(bytes, characters);
        let is_overlong = bytes > MAX_TOKEN_BYTES;
        if is_overlong {
            self.skipping = Skipping::OverlongToken;
        }
        let kind = if is_number && !is_overlong {
            Kind::Number(number.try_into().unwrap_or(u32::MAX))
        } else if let Some(direction) = direction(word, characters) {
            Kind::Direction(direction)
        } else if characters == 1 && b"-._".contains(&(word as u8)) {
            Kind::Dash
        } else if starts_as_number(text) {
            Kind::BadNumber
        } else {
            Kind::Word
        };
        Token { kind, mark, starts_line: !std::mem::replace(&mut self.line_has_token, true), is_overlong }
    }
}

/// The direction that a token spells, if any. `word` holds its last characters.
#[inline(always)]
fn direction(word: u64, characters: usize) -> Option<Direction> {
    if characters == 1 {
        return LETTERS[word as usize];
    }
    let spelling = &word.to_be_bytes()[8 - characters.min(8)..];
    Direction::ALL.into_iter().find(|direction| direction.name().as_bytes() == spelling)
}

fn starts_as_number(text: &[u8]) -> bool {
    let (first, length) = fold(text);
    if matches!(first, b'+' | b'-') { fold(&text[length..]).0 } else { first }.is_ascii_digit()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_past_ascii_folds_by_its_code() {
        for character in '\u{80}'..='\u{1ffff}' {
            let folded = match character {
                '\u{a0}' | '\u{2007}' | '\u{202f}' | '\u{3000}' => SEPARATOR,
                '\u{ff01}'..='\u{ff5e}' => FOLDED_ASCII[character as usize - 0xfee0],
                _ => FOREIGN,
            };
            assert_eq!(
                fold(character.to_string().as_bytes()),
                (folded, character.len_utf8()),
                "{character:?}"
            );
        }
    }
}
