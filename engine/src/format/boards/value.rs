//! What one cell of a log may hold: a number, nothing, a name for a direction, or other text.

use std::fmt;

use fearless_simd::{Level, f32x16, i32x16, prelude::*, u64x8};

/// A whole number, or one of the marks above `FIRST_MARK`. As a 64-bit board, a mark would have eight tiles of
/// 32768.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Value(u64);

const FIRST_MARK: u64 = 0xffff_ffff << 32;
/// A fraction's mark has its whole part added.
const FIRST_FRACTION: u64 = FIRST_MARK + 3;
const FIRST_SYMBOL: u64 = FIRST_MARK + (1 << 30);
/// The bits below this are a hash of the text.
const FIRST_TEXT: u64 = FIRST_MARK + (1 << 31);

/// The largest exponent that is read. No game that starts with tiles up to 2^30 comes near it.
pub(super) const MAX_EXPONENT: u8 = 40;

impl Default for Value {
    fn default() -> Self {
        Self::BLANK
    }
}

impl Value {
    /// An empty cell, a dash, or what some language prints for nothing.
    pub(super) const BLANK: Self = Self(FIRST_MARK);
    /// A number that is too large to hold.
    const HUGE: Self = Self(FIRST_MARK + 1);
    const NEGATIVE: Self = Self(FIRST_MARK + 2);

    pub(super) fn whole(number: u64) -> Self {
        if number < FIRST_MARK { Self(number) } else { Self::HUGE }
    }

    /// The raw bits, since a SIMD vector holds only plain numbers.
    pub(super) const fn bits(self) -> u64 {
        self.0
    }

    pub(super) const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// The exponents of cells that are each a blank, 0 or a tile up to 32768. A cell has the tile's value if
    /// `are_values`, and otherwise its exponent.
    #[inline(always)]
    pub(super) fn small_tiles(cells: &[Self; 16], are_values: bool) -> Option<[u8; 16]> {
        fearless_simd::dispatch!(Level::baseline(), simd => {
            let [first, last] = [0, 8].map(|start| u64x8::from_fn(simd, |lane| cells[start + lane].0));
            let low = first.narrow(last);
            let high = (first >> 32).narrow(last >> 32);
            let is_blank = low.simd_eq(0) & high.simd_eq((Self::BLANK.0 >> 32) as u32);
            let (exponents, faults) = if are_values {
                // A float has its number's logarithm in its top bits.
                let floats: f32x16<_> = (low | 1).bitcast::<i32x16<_>>().to_float();
                ((floats.bitcast::<i32x16<_>>() >> 23) - 127, low & ((low - 1) | !0xfffe))
            } else {
                (low.bitcast(), low & !0xf)
            };
            let (top, bottom) = exponents.split();
            let (top, bottom) = top.saturating_narrow(bottom).split();
            let faults = faults | is_blank.select(low, high);
            faults.simd_eq(0).all_true().then(|| top.saturating_narrow(bottom).to_bytes().into())
        })
    }

    /// `2`, `2.0`, `2,0`, `2.000e+00` and `0x2` are alike.
    pub(super) fn of(text: &[u8]) -> Self {
        const NOTHING: [&[u8]; 11] =
            [b"", b"-", b".", b"_", b"na", b"n/a", b"nan", b"nil", b"none", b"null", b"undefined"];
        if let [b'0'..=b'9', ..] | [b'-' | b'+' | b'.', b'0'..=b'9', ..] = text
            && let Some(number) = number(text)
        {
            number
        } else if NOTHING.iter().any(|word| text.eq_ignore_ascii_case(word)) {
            Self::BLANK
        } else if let Some(symbol) = Symbol::spelled(text) {
            Self(FIRST_SYMBOL + symbol.index() as u64)
        } else {
            let hash = |hash: u32, &byte: &u8| hash.rotate_left(5).wrapping_add(byte.into());
            Self(FIRST_TEXT | u64::from(text.iter().take(64).fold(0, hash)))
        }
    }

    pub(super) fn hexadecimal(digits: &[u8]) -> Self {
        let number = str::from_utf8(digits).ok().and_then(|digits| u64::from_str_radix(digits, 16).ok());
        number.map_or(Self::HUGE, Self::whole)
    }

    pub(super) fn number(self) -> Option<u64> {
        (self.0 < FIRST_MARK).then_some(self.0)
    }

    /// Itself, if it is a number of any kind.
    pub(super) fn figure(self) -> Option<Self> {
        Some(self).filter(|_| self != Self::BLANK && !self.is_text())
    }

    /// Any number, exactly enough to compare it with a score.
    pub(super) fn real(self) -> Option<f64> {
        match self {
            Self(mark @ FIRST_FRACTION..FIRST_SYMBOL) => Some((mark - FIRST_FRACTION) as f64 + 0.5),
            Self::HUGE => Some(f64::MAX),
            Self::NEGATIVE => Some(-1.0),
            _ => self.number().map(|whole| whole as f64),
        }
    }

    /// The number, with 0 for a blank. Any other mark gives a number that is no tile.
    pub(super) fn or_zero(self) -> u64 {
        if self == Self::BLANK { 0 } else { self.0 }
    }

    pub(super) fn is_text(self) -> bool {
        self.0 >= FIRST_SYMBOL
    }

    /// Whether it is a tile or the exponent of one.
    pub(super) fn may_be_tile(self) -> bool {
        let number = self.or_zero();
        number <= MAX_EXPONENT.into() || (number.is_power_of_two() && number <= 1 << MAX_EXPONENT)
    }

    /// Whether it is too large for a count or a direction, and may be a board by itself.
    pub(super) fn is_wide(self) -> bool {
        (1 << 24..FIRST_MARK).contains(&self.0) && !self.0.is_power_of_two()
    }

    pub(super) fn symbol(self) -> Option<Symbol> {
        match self.0 {
            number @ 0..4 => Some(Symbol(number as u8)),
            mark @ FIRST_SYMBOL..FIRST_TEXT => Some(Symbol((mark - FIRST_SYMBOL) as u8)),
            _ => None,
        }
    }
}

/// What was found, for an error.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            _ if let Some(whole) = self.number() => whole.fmt(f),
            Self(mark @ FIRST_FRACTION..FIRST_SYMBOL) => {
                write!(f, "{} and a fraction", mark - FIRST_FRACTION)
            }
            Self::HUGE => f.write_str("a huge number"),
            Self::NEGATIVE => f.write_str("a negative number"),
            _ => f.write_str("text"),
        }
    }
}

fn number(text: &[u8]) -> Option<Value> {
    if let [b'0', b'x' | b'X', digits @ ..] = text {
        return Some(Value::hexadecimal(digits));
    }
    // JavaScript and Python 2 mark a long integer.
    let text = str::from_utf8(text).ok()?.trim_end_matches(['n', 'L']);
    if let Ok(whole) = text.parse() {
        return Some(Value::whole(whole));
    }
    // A comma is a decimal one unless three digits follow it. `2.048` is not whole, so it is never misread.
    let comma = if text.split(',').skip(1).all(|group| group.len() == 3) { "" } else { "." };
    let real: f64 = if text.contains(',') { text.replace(',', comma).parse() } else { text.parse() }.ok()?;
    Some(match real as u64 {
        _ if real < 0.0 => Value::NEGATIVE,
        whole if whole as f64 == real => Value::whole(whole),
        whole if whole < FIRST_SYMBOL - FIRST_FRACTION => Value(FIRST_FRACTION + whole),
        _ => Value::HUGE,
    })
}

/// What may stand for a direction: a number from 0 to 3, a word, or one of the letters `wasd` and `udlr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Symbol(u8);

impl Symbol {
    /// A log's layout lists its symbols in this order.
    pub(super) const SPELLINGS: [&str; 15] =
        ["0", "1", "2", "3", "left", "up", "right", "down", "a", "w", "d", "s", "l", "u", "r"];
    pub(super) const FIRST_WORD: usize = 4;
    const FIRST_LETTER: usize = 8;

    fn spelled(text: &[u8]) -> Option<Self> {
        // `ArrowLeft` and `Action.LEFT` end in a direction, but `group` does not.
        let ends_with = |name: &str| {
            let (front, word) = text.split_at(text.len().saturating_sub(name.len()));
            let is_joined =
                matches!((front, word), ([.., b'A'..=b'Z'], _) | ([.., b'a'..=b'z'], [b'a'..=b'z', ..]));
            word.eq_ignore_ascii_case(name.as_bytes()) && front.len() <= 20 && !is_joined
        };
        let index = match text {
            [_] => Self::SPELLINGS.iter().position(|letter| letter.as_bytes().eq_ignore_ascii_case(text))?,
            _ => (Self::FIRST_WORD..Self::FIRST_LETTER).find(|&word| ends_with(Self::SPELLINGS[word]))?,
        };
        Some(Self(index as u8))
    }

    pub(super) fn index(self) -> usize {
        self.0.into()
    }

    pub(super) fn is_word(self) -> bool {
        (Self::FIRST_WORD..Self::FIRST_LETTER).contains(&self.index())
    }
}

#[cfg(test)]
mod tests {
    use super::{super::tile_exponent, *};

    #[test]
    fn any_value_on_any_cell_is_a_small_tile_as_by_the_plain_rule() {
        let near_powers =
            (0..64).flat_map(|shift| [0, 1, 3, u64::MAX].map(|more| (1_u64 << shift).wrapping_add(more)));
        for (index, value) in near_powers.chain(FIRST_MARK - 2..FIRST_MARK + 33).map(Value).enumerate() {
            let cells = std::array::from_fn(|cell| if cell == index % 16 { value } else { Value(2) });
            let found = |are_values| Value::small_tiles(&cells, are_values).map(Vec::from);
            let values = cells.iter().map(|cell| tile_exponent(cell.or_zero(), 1 << 15));
            let exponents = cells.iter().map(|cell| (cell.or_zero() < 16).then_some(cell.or_zero() as u8));
            assert_eq!([found(true), found(false)], [values.collect(), exponents.collect()], "{value:?}");
        }
    }
}
