//! The fast path: short whole numbers with one delimiter or spaces between them, which are most of any log.
//!
//! It leaves the scanner as their tokens would, and stops before anything else.

use super::{Scanner, run::Label, token::decimal_part};
use crate::{
    Place,
    format::{boards::value::Value, cursor::Cursor},
};

/// Spaces, a delimiter, spaces and digits, each read as one word.
const CELL_BYTES: usize = 32;

/// It reads no more at once, so that the scanner can check its limits.
pub(super) const WINDOW_BYTES: usize = 2048;

const ONES: u64 = u64::from_le_bytes([1; 8]);

#[inline(always)]
fn word(cell: &[u8; CELL_BYTES], start: usize) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|index| cell[start.min(CELL_BYTES - 8) + index]))
}

/// Where the spaces from `start` on end, within eight bytes.
#[inline(always)]
fn after_spaces(cell: &[u8; CELL_BYTES], start: usize) -> usize {
    if cell[start % CELL_BYTES] != b' ' {
        return start;
    }
    start + (word(cell, start) ^ (ONES * u64::from(b' '))).trailing_zeros() as usize / 8
}

/// The value and the count of the first digits, up to seven. It has no branch, since lengths are a toss-up.
#[inline(always)]
fn digits(word: u64) -> (u64, usize) {
    let digits = word ^ (ONES * u64::from(b'0'));
    let others = (digits.wrapping_add(ONES * 0x76) | digits | 0x80 << 56) & (ONES * 0x80);
    let count = others.trailing_zeros() / 8;
    // Each line joins neighbours: digits into pairs, pairs into fours, and then the two fours.
    let value = digits << 8 << (56 - 8 * count);
    let value = (value.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let value = (value.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (value.wrapping_mul(10_000 << 32 | 1) >> 32, count as usize)
}

#[inline(always)]
fn is_delimiter(byte: u8) -> bool {
    matches!(byte, b',' | b';' | b'\t' | b'|')
}

static ENDS_NUMBER: [bool; 256] = {
    let (mut ends, mut index, bytes) = ([false; _], 0, b",;\t| ]\n\r");
    while index < bytes.len() {
        ends[bytes[index] as usize] = true;
        index += 1;
    }
    ends
};

impl Scanner {
    /// On a line or in a list, with no label waiting. Says whether it read anything.
    #[inline(never)]
    pub(super) fn plain_numbers(&mut self, cursor: &mut Cursor<'_>) -> bool {
        let (text, limit) = (cursor.rest(), cursor.up_to_limit(WINDOW_BYTES).len());
        let (is_line, count_before) = (self.frame.is_line(), self.rows.cells.len());
        let (mut delimiter, mut is_filled) = (self.line.delimiter, self.line.is_cell_filled);
        // With each offset, the delimiters before it.
        let (mut first, mut end) = (None, (0, 0));
        while let Some(cell) = text[end.0..].first_chunk() {
            let mut start = after_spaces(cell, 0);
            let has_delimiter = is_filled && is_delimiter(cell[start]);
            let latest = if has_delimiter { cell[start] } else { delimiter };
            if has_delimiter {
                start = after_spaces(cell, start + 1);
            }
            let (number, count) = digits(word(cell, start));
            let is_dot = cell[start % CELL_BYTES] == b'.';
            let after = start + count + usize::from(is_dot);
            let next = cell[after % CELL_BYTES];
            let is_decimal = || decimal_part(&cell[start..after], &text[end.0 + after..], latest) > 0;
            if after == start
                || !ENDS_NUMBER[usize::from(next)]
                || end.0 + start >= limit
                || (is_line && latest != b',' && next == b',' && is_decimal())
            {
                break;
            }
            let delimiters = end.1 + u16::from(has_delimiter && is_line);
            first.get_or_insert((end.0 + start, delimiters));
            self.rows.cells.push(std::hint::select_unpredictable(is_dot, Value::BLANK, Value::whole(number)));
            (end, delimiter, is_filled) = ((end.0 + after, delimiters), latest, true);
        }
        let Some((offset, delimiters)) = first else { return false };
        let (place, column) = (cursor.place(), self.line.column);
        self.line.column = column.saturating_add(delimiters);
        self.start_run(Label::NONE, Place { column: place.column + offset as u64, ..place });
        self.run.length += self.rows.cells.len() - count_before;
        self.frame.has_values = true;
        let line = &mut self.line;
        (line.column, line.delimiter, line.promises_more) = (column.saturating_add(end.1), delimiter, false);
        (line.is_cell_filled, line.has_text, line.has_token) = (true, true, true);
        cursor.advance(end.0, end.0);
        true
    }
}
