//! The fast paths within a record that has no template: short whole numbers and blanks with a delimiter or spaces between them,
//! and grids of them in brackets.
//!
//! They leave the scanner as the tokens would, and stop before anything else.

use super::{Scanner, run::Label, token::decimal_part};
use crate::{
    format::{
        boards::value::Value,
        cursor::Cursor,
        digits::{ONES, leading_digits},
    },
    rules::{Error, MAX_SIDE, Place},
};

/// Room for spaces, a delimiter, more spaces and digits, each of which is read as one `u64`.
const CELL_BYTES: usize = 32;

/// The fast paths read no more than this at once, so that the scanner can check its limits.
pub(super) const WINDOW_BYTES: usize = 2048;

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

#[inline(always)]
fn is_delimiter(byte: u8) -> bool {
    matches!(byte, b',' | b';' | b'\t' | b'|')
}

/// The number or the blank that a word starts with, and its length, which is 0 if there is none.
#[inline(always)]
fn leading_value(word: u64) -> (Value, usize) {
    match (leading_digits(word), word.to_le_bytes()) {
        ((number, digits @ 1..), _) => (Value::short(number), digits),
        (_, [b'.', ..]) => (Value::BLANK, 1),
        (_, [b'n', b'u', b'l', b'l', ..] | [b'N', b'o', b'n', b'e', ..]) => (Value::BLANK, 4),
        _ => (Value::BLANK, 0),
    }
}

/// Reads a list of equally long lists of numbers, and returns their length, their count and its bytes.
#[inline(always)]
fn grid(text: &[u8], cells: &mut Vec<Value>) -> Option<(usize, usize, usize)> {
    let mut rest = &text[1..];
    let mut width = 0;
    for lines in 1..=MAX_SIDE {
        rest = rest.strip_prefix(b"[")?;
        let mut count = 0;
        while count < MAX_SIDE {
            let (value, length) = leading_value(u64::from_le_bytes(*rest.first_chunk()?));
            cells.push(Some(value).filter(|_| length > 0)?);
            rest = &rest[length..];
            count += 1;
            let Some(after) = after_comma(rest) else { break };
            rest = if count < MAX_SIDE { after } else { rest };
        }
        rest = rest.strip_prefix(b"]").filter(|_| count > 1 && (count == width || lines == 1))?;
        if rest.starts_with(b"]") && lines > 1 {
            return Some((count, lines, text.len() - rest.len() + 1));
        }
        rest = after_comma(rest)?;
        width = count;
    }
    None
}

#[inline(always)]
fn after_comma(text: &[u8]) -> Option<&[u8]> {
    text.strip_prefix(b", ").or_else(|| text.strip_prefix(b","))
}

impl Scanner {
    /// Reads a nested grid that starts at the cursor. Says whether it read anything.
    #[inline(never)]
    pub(super) fn plain_grid(&mut self, cursor: &mut Cursor<'_>) -> Result<bool, Error> {
        // An opening bracket ends the run whether or not a grid follows.
        self.end_run();
        let place = cursor.place();
        let count_before = self.rows.cells.len();
        let Some((width, lines, bytes)) = grid(cursor.up_to_limit(WINDOW_BYTES), &mut self.rows.cells) else {
            self.rows.cells.truncate(count_before);
            return Ok(false);
        };
        self.take_grid(width, lines, place)?;
        self.line.delimiter = b',';
        self.line.promises_more = false;
        self.line.has_token = true;
        cursor.advance(bytes, bytes);
        Ok(true)
    }

    /// Reads numbers on a line or in a list, when no label is waiting. Says whether it read anything.
    #[inline(never)]
    pub(super) fn plain_numbers(&mut self, cursor: &mut Cursor<'_>) -> bool {
        let text = cursor.rest();
        let limit = cursor.up_to_limit(WINDOW_BYTES).len();
        let is_line = self.frame.is_line();
        let count_before = self.rows.cells.len();
        let mut delimiter = self.line.delimiter;
        let mut is_filled = self.line.is_cell_filled;
        // Each offset comes with the number of delimiters before it.
        let mut first = None;
        let mut end = (0, 0);
        while let Some(cell) = text[end.0..].first_chunk() {
            let mut start = after_spaces(cell, 0);
            let has_delimiter = is_filled && is_delimiter(cell[start]);
            let latest = if has_delimiter { cell[start] } else { delimiter };
            if has_delimiter {
                start = after_spaces(cell, start + 1);
            }
            let (value, length) = leading_value(word(cell, start));
            let after = start + length;
            let next = cell[(start + length) % CELL_BYTES];
            // An empty cell that starts the row is left to the tokens, since the row may have nothing else.
            let is_empty_cell = || is_line && has_delimiter && next == latest && first.is_some();
            let is_decimal = || decimal_part(&cell[start..after], &text[end.0 + after..], latest) > 0;
            if (length == 0 && !is_empty_cell())
                || !(is_delimiter(next) || matches!(next, b' ' | b']' | b'\n' | b'\r'))
                || end.0 + start >= limit
                || (is_line && latest != b',' && next == b',' && is_decimal())
            {
                break;
            }
            let delimiters = end.1 + u16::from(has_delimiter && is_line);
            first.get_or_insert((end.0 + start, delimiters));
            self.rows.cells.push(value);
            end = (end.0 + after, delimiters);
            delimiter = latest;
            is_filled = true;
        }
        let Some((offset, delimiters)) = first else { return false };
        let place = cursor.place();
        let column = self.line.column;
        self.line.column = column.saturating_add(delimiters);
        self.start_run(Label::NONE, Place { column: place.column + offset as u64, ..place });
        self.run.length += self.rows.cells.len() - count_before;
        self.frame.has_values = true;
        let line = &mut self.line;
        line.column = column.saturating_add(end.1);
        line.delimiter = delimiter;
        line.promises_more = false;
        (line.is_cell_filled, line.has_text, line.has_token) = (true, true, true);
        cursor.advance(end.0, end.0);
        true
    }
}
