//! A row of a table: 16 adjacent columns, or a list in one cell.

use csv_core::{ReadRecordResult, ReaderBuilder, Terminator};

use super::{
    cell::{self, Numbers, Symbol},
    record::{Field, Key, LINE, Records},
};
use crate::{Error, Place, error::Quoted};

/// Added to a column, for the key of a list in it and that of a direction.
const LIST: Key = 1 << 32;
const SYMBOL: Key = 2 << 32;

pub(super) const fn symbol_key(column: usize) -> Key {
    SYMBOL + column as Key
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Table {
    /// `None` is any run of spaces, brackets and punctuation, with no quoting.
    pub(super) delimiter: Option<u8>,
    /// An empty cell of the table is an empty cell of the board.
    pub(super) allows_blanks: bool,
}

/// Undoes the quoting of a row, which may run over several lines.
pub(super) struct Unquoter {
    reader: csv_core::Reader,
    text: Vec<u8>,
    ends: Vec<usize>,
    used: (usize, usize),
}

impl Unquoter {
    pub(super) fn new(delimiter: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(delimiter).terminator(Terminator::Any(b'\n')).build();
        Self { reader, text: vec![0; 256], ends: vec![0; 64], used: (0, 0) }
    }

    /// Takes more of the row, and gives its cells if a line end in that has ended it.
    pub(super) fn feed(&mut self, mut input: &[u8]) -> Option<Vec<&[u8]>> {
        while !input.is_empty() {
            let (text, ends) = (&mut self.text[self.used.0..], &mut self.ends[self.used.1..]);
            let (result, read, written, ended) = self.reader.read_record(input, text, ends);
            (input, self.used) = (&input[read..], (self.used.0 + written, self.used.1 + ended));
            match result {
                ReadRecordResult::OutputFull => self.text.resize(2 * self.text.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::InputEmpty | ReadRecordResult::End => {}
                ReadRecordResult::Record => {
                    let ends = &self.ends[..std::mem::take(&mut self.used).1];
                    return Some(
                        [0].iter()
                            .chain(ends)
                            .zip(ends)
                            .take(MAX_COLUMNS)
                            .map(|(&start, &end)| &self.text[start..end])
                            .collect(),
                    );
                }
            }
        }
        None
    }
}

/// What stands where a board might.
enum Found {
    Board(Numbers),
    /// A title, a header or a summary.
    Text,
    Damage(String),
}

impl Table {
    /// The fast path to a line's cells. Returns false if it has any quoting but a pair around a cell.
    #[inline]
    pub(super) fn split<'a>(self, line: &'a [u8], cells: &mut Vec<&'a [u8]>) -> bool {
        cells.clear();
        let Some(delimiter) = self.delimiter else {
            cells.extend(cell::words(line).take(MAX_COLUMNS));
            return true;
        };
        let mut rest = line;
        while let Some(quote) = memchr::memchr(b'"', rest) {
            let Some(length) = memchr::memchr(b'"', &rest[quote + 1..]) else { return false };
            split_unquoted(&rest[..quote], delimiter, cells);
            if cells.pop().is_some_and(|start| !start.is_empty()) {
                return false;
            }
            cells.push(&rest[quote + 1..][..length]);
            match &rest[quote + length + 2..] {
                [] => return true,
                [next, after @ ..] if *next == delimiter && cells.len() < MAX_COLUMNS => rest = after,
                _ => return false,
            }
        }
        split_unquoted(rest, delimiter, cells);
        true
    }

    #[inline]
    pub(super) fn row(self, cells: &[&[u8]], place: Place, records: &mut impl Records) {
        let Some(keys) = records.keys() else { return self.offer_all(cells, place, records) };
        for key in [Some(keys.board), keys.after, keys.direction, keys.move_number].into_iter().flatten() {
            let from = cells.get((key % LIST) as usize..).unwrap_or_default();
            let found = match (key / LIST * LIST, from.first()) {
                (_, None) => Found::Text,
                (SYMBOL, Some(text)) => {
                    Symbol::of(text).into_iter().for_each(|symbol| records.field(key, Field::Symbol(symbol)));
                    continue;
                }
                (LIST, Some(text)) => list(text),
                _ => self.columns(from),
            };
            match found {
                Found::Board(numbers) => records.field(key, Field::Board(numbers, place)),
                Found::Damage(found) => {
                    records.field(key, Field::Damaged(Error::unexpected(found, "16 tiles").at(place)))
                }
                Found::Text => {}
            }
        }
        records.end(LINE);
    }

    fn offer_all(self, cells: &[&[u8]], place: Place, records: &mut impl Records) {
        // So many numbers in a row end here.
        let mut run = 0;
        for (column, text) in cells.iter().enumerate().take(MAX_COLUMNS) {
            run = if self.tile(text).is_some() { run + 1 } else { 0 };
            if run >= 16
                && let Found::Board(numbers) = self.columns(&cells[column - 15..])
            {
                records.field(column as Key - 15, Field::Board(numbers, place));
            }
            if let Some(symbol) = Symbol::of(text) {
                records.field(symbol_key(column), Field::Symbol(symbol));
            } else if let Some(numbers) = cell::list(text) {
                records.field(LIST + column as Key, Field::Board(numbers, place));
            }
        }
        records.end(LINE);
    }

    #[inline(always)]
    fn tile(self, text: &[u8]) -> Option<u64> {
        cell::number(text).or_else(|| (self.allows_blanks && cell::is_blank(text)).then_some(0))
    }

    #[inline]
    fn columns(self, cells: &[&[u8]]) -> Found {
        let (cells, mut numbers, mut count) = (&cells[..cells.len().min(16)], [0; 16], 0);
        for (number, text) in numbers.iter_mut().zip(cells) {
            let Some(tile) = self.tile(text) else { break };
            (*number, count) = (tile, count + 1);
        }
        // Columns are often headed by their numbers, and no board rises all the way by ones.
        if count == 16 {
            let is_header = numbers[1] == numbers[0].wrapping_add(1) && numbers.is_sorted_by(|a, b| a < b);
            return if is_header { Found::Text } else { Found::Board(numbers) };
        }
        let found = cells.iter().filter(|text| cell::number(text).is_some()).count();
        match cells.get(count) {
            _ if found < 4 => Found::Text,
            Some(text) if !text.is_empty() && found < 12 => Found::Text,
            Some(text) if !text.is_empty() => Found::Damage(Quoted(&text[..text.len().min(32)]).to_string()),
            _ => Found::Damage(format!("a row of {found} tiles")),
        }
    }
}

/// Later columns are not looked at.
const MAX_COLUMNS: usize = 4096;

/// As `slice::split`, which would mispredict the end of every cell.
#[inline]
fn split_unquoted<'a>(text: &'a [u8], delimiter: u8, cells: &mut Vec<&'a [u8]>) {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let mut start = 0;
    for (index, block) in text.chunks(64).enumerate() {
        if cells.len() > MAX_COLUMNS {
            break;
        }
        let (mut padded, mut ends) = ([0; 64], 0_u64);
        padded[..block.len()].copy_from_slice(block);
        for (shift, word) in (0..).step_by(8).zip(padded.as_chunks().0) {
            // The top bit of each byte that is the delimiter, and then those bits side by side.
            let others = u64::from_le_bytes(*word) ^ (ONES * u64::from(delimiter));
            let found = !(((others & (ONES * 0x7f)) + ONES * 0x7f) | others) & (ONES * 0x80);
            ends |= (found.wrapping_mul(0x0002_0408_1020_4081) >> 56) << shift;
        }
        cells.extend((0..ends.count_ones()).map(|_| {
            let end = 64 * index + ends.trailing_zeros() as usize;
            ends &= ends - 1;
            &text[std::mem::replace(&mut start, end + 1)..end]
        }));
    }
    cells.push(&text[start..]);
}

fn list(text: &[u8]) -> Found {
    cell::list(text).map(Found::Board).unwrap_or_else(|| {
        match cell::words(text).filter_map(cell::number).count() {
            ..4 => Found::Text,
            count => Found::Damage(format!("a list of {count} numbers")),
        }
    })
}
