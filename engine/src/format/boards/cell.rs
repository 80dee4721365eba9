//! What a cell's text may mean: a number, a list of 16, or a direction.

use crate::Direction;

/// The numbers of a board as they are written. One that is no whole number is `NOT_WHOLE`.
pub(super) type Numbers = [u64; 16];

pub(super) const NOT_WHOLE: u64 = u64::MAX;

/// `2`, `2.0`, `2,0` and `2.000e+00` are alike, and `-`, `.` and `_` are 0.
#[inline(always)]
pub(super) fn number(text: &[u8]) -> Option<u64> {
    let mut value = 0_u64;
    for &byte in text {
        if !byte.is_ascii_digit() || text.len() > 18 {
            return other_number(text);
        }
        value = 10 * value + u64::from(byte - b'0');
    }
    (!text.is_empty()).then_some(value)
}

fn other_number(text: &[u8]) -> Option<u64> {
    let text = trimmed(text);
    match text {
        b"-" | b"." | b"_" => Some(0),
        [b'0'..=b'9', ..] | [b'-' | b'+', b'0'..=b'9', ..] => {
            let text = str::from_utf8(text).ok()?;
            let value: f64 = text.parse().or_else(|_| text.replace(',', ".").parse()).ok()?;
            // `2.048` and `2,048` are no whole numbers, so a mark between thousands is never misread.
            Some(if value >= 0.0 && value as u64 as f64 == value { value as u64 } else { NOT_WHOLE })
        }
        _ => None,
    }
}

/// Without spaces, no-break spaces or quotes around it.
fn trimmed(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text {
            [b' ' | b'\t' | b'\'' | b'"', rest @ ..] | [0xc2, 0xa0, rest @ ..] => rest,
            [rest @ .., b' ' | b'\t' | b'\'' | b'"'] | [rest @ .., 0xc2, 0xa0] => rest,
            _ => return text,
        }
    }
}

/// Nothing, or what some language prints for nothing.
pub(super) fn is_blank(text: &[u8]) -> bool {
    [&b""[..], b"null", b"none", b"na", b"nan"].iter().any(|word| trimmed(text).eq_ignore_ascii_case(word))
}

/// The pieces of a text between spaces, brackets and punctuation.
#[inline]
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_gap = |byte: &u8| {
        matches!(byte, 0..=b' ' | b',' | b';' | b'[' | b']' | b'(' | b')' | b'{' | b'}' | b'|' | b'=')
    };
    text.split(is_gap).filter(|word| !word.is_empty())
}

/// A list of exactly `N` numbers, as any language prints one. Words such as `array` and `dtype` are passed over.
pub(super) fn list<const N: usize>(text: &[u8]) -> Option<[u64; N]> {
    let (mut numbers, mut count) = ([0; N], 0);
    for value in words(text).filter_map(|word| number(word).or_else(|| is_blank(word).then_some(0))) {
        *numbers.get_mut(count)? = value;
        count += 1;
    }
    (count == N).then_some(numbers)
}

/// What may stand for a direction: a number from 0 to 3, a word, or one of the letters `wasd` and `udlr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Symbol(u8);

const LETTERS: &[u8] = b"awdslur";

impl Symbol {
    pub(super) const COUNT: usize = 8 + LETTERS.len();

    #[inline]
    pub(super) fn of(text: &[u8]) -> Option<Self> {
        if let Some(number) = number(text) {
            // A dash is 0 only as a tile. As a direction or a move's number it means none.
            return (number < 4 && text.iter().any(u8::is_ascii_digit)).then_some(Self(number as u8));
        }
        // So also `ArrowLeft` and `Action.LEFT`.
        let ends_with = |text: &[u8], name: &str| {
            text.len() <= 24
                && text[text.len().saturating_sub(name.len())..].eq_ignore_ascii_case(name.as_bytes())
        };
        let index = match trimmed(text) {
            [letter] => 8 + LETTERS.iter().position(|known| known.eq_ignore_ascii_case(letter))?,
            word => 4 + Direction::ALL.iter().position(|direction| ends_with(word, direction.name()))?,
        };
        Some(Self(index as u8))
    }

    pub(super) fn index(self) -> usize {
        self.0.into()
    }

    pub(super) fn is_word(self) -> bool {
        (4..8).contains(&self.0)
    }

    /// Every way in which a log might use symbols: for each, the direction that each symbol means, as a bit.
    pub(super) fn conventions() -> impl Iterator<Item = [u8; Self::COUNT]> {
        let spelled =
            [[0, 0, 0, 0, 1, 2, 4, 8, 1, 2, 4, 8, 0, 0, 0], [0, 0, 0, 0, 1, 2, 4, 8, 0, 0, 8, 0, 1, 2, 4]];
        let numbered = (0..=u8::MAX).map(|code| {
            std::array::from_fn(|symbol| if symbol < 4 { 1 << (code >> (2 * symbol) & 3) } else { 0 })
        });
        spelled
            .into_iter()
            .chain(numbered.filter(|meanings: &[u8; _]| meanings.iter().fold(0, |all, bit| all | bit) == 0xf))
    }
}
