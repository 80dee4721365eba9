//! The fast path for an ordinary board, which is most of the work in a short game.

use crate::{
    format::{
        cursor::{Cursor, is_line_end},
        descriptor::MAX_START_TILE,
    },
    rules::{Grid, Place, tile_exponent},
};

/// More text than a board of ten-digit tiles needs, with a comma and a space after each.
const WINDOW_BYTES: usize = 256;
/// The length of an opening after its first tile.
const OPENING_BYTES: usize = 30;
const MAX_DIGITS: usize = 10;

#[inline]
fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b',' | b';' | b'[' | b']' | b'\n' | b'\r')
}

/// Reads the 15 tiles after `first`, if they are on this line and the next token starts with a letter.
///
/// If a number comes next, the plain parser reads the board instead: error recovery needs the position of each tile.
#[inline]
pub(super) fn read(first: u32, cursor: &mut Cursor<'_>) -> Option<Grid> {
    let text: &[u8; WINDOW_BYTES] = cursor.rest().first_chunk()?;
    let mut cells = [tile_exponent(first.into(), MAX_START_TILE)?; 16];
    let opening = opening(b'0' + first.min(9) as u8, text).map(|opening| cells = opening);
    let end = opening.map(|()| OPENING_BYTES).or_else(|| read_any(text, &mut cells))?;
    let next = text[end..].iter().find(|&&byte| !is_separator(byte))?;
    next.is_ascii_alphabetic().then(|| {
        cursor.advance(end, end);
        Grid::from_4x4(cells)
    })
}

/// Reads a line end and then a line that has only an opening, if the line after it starts with a letter. Returns the
/// exponents and their place.
#[inline(always)]
pub(super) fn read_opening_line(cursor: &mut Cursor<'_>) -> Option<([u8; 16], Place)> {
    let text: &[u8; 40] = cursor.up_to_limit(40).first_chunk()?;
    let ending = if text[0] == b'\r' { 2 } else { 1 };
    let after = &text[ending + 1 + OPENING_BYTES..];
    let is_line = text[ending - 1] == b'\n' && after[0] == text[0] && after[ending - 1] == b'\n';
    let cells = opening(text[ending], &text[ending + 1..])
        .filter(|_| is_line && after[ending].is_ascii_alphabetic())?;
    cursor.take_line_end();
    let place = cursor.place();
    cursor.advance(1 + OPENING_BYTES, 1 + OPENING_BYTES);
    Some((cells, place))
}

/// The exponents of a first digit and 15 more, each after one space, if all are 0, 2 or 4.
#[inline(always)]
fn opening(first: u8, text: &[u8]) -> Option<[u8; 16]> {
    // Checks eight space-and-digit pairs at once. `2` and `4` are `0` with bit 1 or bit 2 set; both would be `6`.
    const PAIRS: u128 = u128::MAX / 0xffff;
    let pairs = |start: usize| u128::from_le_bytes(*text[start..].first_chunk().expect("16 bytes"));
    let halves = [pairs(0) << 16 | u128::from(u16::from_le_bytes([b' ', first])), pairs(14)];
    let is_opening = |half: u128| {
        half & !(0x0600 * PAIRS) == u128::from(u16::from_le_bytes(*b" 0")) * PAIRS
            && half & half >> 1 & (0x0200 * PAIRS) == 0
    };
    // The multiplication moves the exponents of two pairs next to each other, and the shifts do the same for two such.
    let four = |pairs: u64| {
        let twos = ((pairs >> 9 & (3 * PAIRS as u64)) * 0x101) >> 8 & 0x0000_ffff_0000_ffff;
        u128::from((twos | twos >> 16) as u32)
    };
    let [early, late] = halves.map(|half| four(half as u64) | four((half >> 64) as u64) << 32);
    (halves.into_iter().all(is_opening) && is_separator(text[OPENING_BYTES]))
        .then_some((early | late << 64).to_le_bytes())
}

fn read_any(text: &[u8; WINDOW_BYTES], cells: &mut [u8; 16]) -> Option<usize> {
    let mut end = 0;
    for cell in &mut cells[1..] {
        while is_separator(*text.get(end)?) && !is_line_end(text[end]) {
            end += 1;
        }
        let start = end;
        let mut value = 0;
        while text.get(end)?.is_ascii_digit() && end < start + MAX_DIGITS {
            value = 10 * value + u64::from(text[end] - b'0');
            end += 1;
        }
        *cell = tile_exponent(value, MAX_START_TILE).filter(|_| end > start && is_separator(text[end]))?;
    }
    Some(end)
}
