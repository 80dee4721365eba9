//! The fast path for an ordinary board, which is most of the work in a short game.

use crate::{
    format::{
        cursor::{Cursor, is_line_end},
        descriptor::MAX_START_TILE,
    },
    rules::{Grid, tile_exponent},
};

/// More text than a board of ten-digit tiles needs, with a comma and a space after each.
const WINDOW_BYTES: usize = 256;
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
    let end = read_opening(text, &mut cells).or_else(|| read_any(text, &mut cells))?;
    let next = text[end..].iter().find(|&&byte| !is_separator(byte))?;
    next.is_ascii_alphabetic().then(|| {
        cursor.advance(end, end);
        Grid::from_4x4(cells)
    })
}

/// Reads 15 tiles of 0, 2 or 4, each after one space, as in an opening. Returns the offset of their end.
#[inline]
fn read_opening(text: &[u8; WINDOW_BYTES], cells: &mut [u8; 16]) -> Option<usize> {
    // Checks eight space-and-digit pairs at once. `2` and `4` are `0` with bit 1 or bit 2 set; both would be `6`.
    const PAIRS: u128 = u128::MAX / 0xffff;
    let halves =
        [&text[..16], &text[14..30]].map(|half| u128::from_le_bytes(half.try_into().expect("16 bytes")));
    let is_opening = |half: u128| {
        half & !(0x0600 * PAIRS) == u128::from(u16::from_le_bytes(*b" 0")) * PAIRS
            && half & half >> 1 & (0x0200 * PAIRS) == 0
    };
    for (cell, [_, digit]) in cells[1..].iter_mut().zip(text.as_chunks().0) {
        *cell = digit >> 1 & 3;
    }
    (halves.into_iter().all(is_opening) && is_separator(text[30])).then_some(30)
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
