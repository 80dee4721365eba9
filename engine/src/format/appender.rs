//! Appends tiles and other numbers to a text, from tables. Formatting a board's numbers with `write!` would take longer
//! than playing a short game.

use crate::rules::tile_value;

/// Two tiles with exponents below this fit in one piece, with their separators.
const SHORT_EXPONENTS: usize = 24;
const PIECE_BYTES: usize = 16;
const BLOCK_TILES: usize = 16;

/// The length of a tile's text with its separator. 77 / 256 is close enough to the logarithm of 2.
#[inline(always)]
const fn length_of(exponent: usize) -> usize {
    exponent * 77 / 256 + 2
}

/// The lengths of the pairs in `Pieces`.
static PAIR_LENGTHS: [u8; 1 << 10] = {
    let (mut lengths, mut index) = ([0; _], 0);
    while index < lengths.len() {
        lengths[index] = (length_of(index % 32) + length_of(index / 32)) as u8;
        index += 1;
    }
    lengths
};

/// Tiles as text, each with a separator after it.
#[repr(align(16))]
struct Pieces {
    /// For two short exponents, at the index that has the first in its low five bits.
    pairs: [[u8; PIECE_BYTES]; 1 << 10],
    /// For each exponent whose tile fits.
    singles: [[u8; PIECE_BYTES]; 50],
}

impl Pieces {
    const fn with(separator: u8) -> Self {
        const fn write(text: &mut [u8; PIECE_BYTES], start: usize, exponent: usize) -> usize {
            let mut value = tile_value(exponent as u8);
            let end = start + length_of(exponent) - 1;
            let mut index = end;
            while index > start {
                index -= 1;
                text[index] = b'0' + (value % 10) as u8;
                value /= 10;
            }
            end + 1
        }
        let mut pieces = Self { pairs: [[separator; _]; _], singles: [[separator; _]; _] };
        let mut index = 0;
        while index < 32 * SHORT_EXPONENTS {
            if index % 32 < SHORT_EXPONENTS {
                let second = write(&mut pieces.pairs[index], 0, index % 32);
                write(&mut pieces.pairs[index], second, index / 32);
            }
            if index < pieces.singles.len() {
                write(&mut pieces.singles[index], 0, index);
            }
            index += 1;
        }
        pieces
    }
}

/// The four digits of each number below 10,000, with zeros in front. With `itoa` in its place, `convert --to boards`
/// takes 25% longer.
static FOUR_DIGITS: [[u8; 4]; 10_000] = {
    let mut digits = [[0; _]; _];
    let mut number = 0;
    while number < digits.len() {
        digits[number] =
            [(number / 1000) as u8, (number / 100 % 10) as u8, (number / 10 % 10) as u8, (number % 10) as u8];
        number += 1;
    }
    digits
};

/// Adds short pieces to a text. Each is stored at a fixed size, and what overhangs is overwritten by the next or cut off
/// at the end, so no piece costs a branch on its length or a call to copy it.
pub(crate) struct Appender<'a> {
    text: &'a mut Vec<u8>,
    end: usize,
    /// How much more room is made than a piece needs.
    spare: usize,
}

impl<'a> Appender<'a> {
    /// An appender for a piece or two, which makes no spare room.
    #[inline(always)]
    pub(crate) fn new(text: &'a mut Vec<u8>) -> Self {
        Self { end: text.len(), text, spare: 0 }
    }

    /// An appender for so many lines, which makes room for about that many at a time.
    #[inline(always)]
    pub(crate) fn in_bulk(text: &'a mut Vec<u8>, lines: usize) -> Self {
        Self { end: text.len(), text, spare: 48 * lines }
    }

    #[inline(always)]
    fn room<const BYTES: usize>(&mut self) -> &mut [u8] {
        if self.text[self.end..].len() < BYTES {
            self.text.resize(self.end + BYTES + self.spare, 0);
        }
        &mut self.text[self.end..][..BYTES]
    }

    /// Appends the first `length` bytes of a piece.
    #[inline(always)]
    pub(crate) fn first_of<const BYTES: usize>(&mut self, piece: [u8; BYTES], length: usize) -> &mut Self {
        self.room::<BYTES>().copy_from_slice(&piece);
        self.end += length;
        self
    }

    #[inline(always)]
    pub(crate) fn byte(&mut self, byte: u8) -> &mut Self {
        self.first_of([byte], 1)
    }

    /// Makes the last separator a line end.
    #[inline(always)]
    pub(crate) fn end_line(&mut self) {
        self.text[self.end - 1] = b'\n';
    }

    /// Appends the tile of each exponent, with the separator after it.
    #[inline(always)]
    pub(crate) fn tiles<const SEPARATOR: u8>(&mut self, exponents: &[u8]) -> &mut Self {
        const ROOM: usize = 256;
        const FIRSTS: u64 = 0x00ff_00ff_00ff_00ff;
        let Pieces { pairs, singles } = const { &Pieces::with(SEPARATOR) };
        let mut rest = exponents;
        while let Some((block, later)) = rest.split_first_chunk::<BLOCK_TILES>()
            && block.iter().fold(true, |all, &tile| all & (usize::from(tile) < SHORT_EXPONENTS))
        {
            let room = self.room::<{ ROOM + PIECE_BYTES }>();
            let mut length = 0_u8;
            for &eight in block.as_chunks().0 {
                let tiles = u64::from_le_bytes(eight);
                let indices = tiles & FIRSTS | (tiles & !FIRSTS) >> 3;
                for shift in [0, 16, 32, 48] {
                    let index = (indices >> shift) as usize % pairs.len();
                    room[length.into()..][..PIECE_BYTES].copy_from_slice(&pairs[index]);
                    length = length.wrapping_add(PAIR_LENGTHS[index]);
                }
            }
            self.end += usize::from(length);
            rest = later;
        }
        for &exponent in rest {
            match singles.get(usize::from(exponent)) {
                Some(&piece) => self.first_of(piece, length_of(exponent.into())),
                None => self.number(tile_value(exponent)).byte(SEPARATOR),
            };
        }
        self
    }

    /// Appends a number in decimal.
    #[inline(always)]
    pub(crate) fn number(&mut self, number: u64) -> &mut Self {
        self.number_and::<0>(number)
    }

    /// Appends a number and a comma.
    #[inline(always)]
    pub(crate) fn field(&mut self, number: u64) -> &mut Self {
        self.number_and::<1>(number)
    }

    #[inline(always)]
    fn number_and<const COMMAS: usize>(&mut self, number: u64) -> &mut Self {
        let four = |number: u64| u64::from(u32::from_le_bytes(FOUR_DIGITS[number as usize]));
        let digits = match number {
            ..10_000 => four(number) << 24,
            10_000..10_000_000 => four(number / 10_000) >> 8 | four(number % 10_000) << 24,
            _ => {
                self.text.truncate(self.end);
                push_long(number, COMMAS, self.text);
                self.end = self.text.len();
                return self;
            }
        };
        let zeros = (digits | 1 << 48).trailing_zeros() / 8;
        let text = (digits | u64::from_le_bytes(*b"0000000,")) >> (8 * zeros);
        self.first_of(text.to_le_bytes(), 7 + COMMAS - zeros as usize)
    }
}

#[cold]
fn push_long(number: u64, commas: usize, text: &mut Vec<u8>) {
    text.extend(itoa::Buffer::new().format(number).bytes().chain(std::iter::repeat_n(b',', commas)));
}

impl Drop for Appender<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.text.truncate(self.end);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_pushed_as_it_is_formatted() {
        for number in (0..10_000)
            .flat_map(|four| [four, four * 1_001, four * 10_001, four * 10_000 + 9_999, four << 50])
        {
            let mut text = Vec::new();
            Appender::new(&mut text).field(number).number(number);
            assert_eq!(text, format!("{number},{number}").as_bytes());
        }
    }

    #[test]
    fn any_two_tiles_are_pushed_as_they_are_formatted() {
        for (first, second) in (0..=54).flat_map(|first| (0..=54).map(move |second| (first, second))) {
            for count in [1, 9, 16, 25, 64] {
                let exponents = &[first, second].repeat(32)[..count];
                let mut text = b"before ".to_vec();
                Appender::in_bulk(&mut text, count).tiles::<b','>(exponents);
                let expected: String =
                    exponents.iter().map(|&tile| format!("{},", tile_value(tile))).collect();
                assert_eq!(text, format!("before {expected}").as_bytes());
            }
        }
    }
}
