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
    /// The cells of a line without quotes.
    #[inline]
    pub(super) fn split<'a>(self, line: &'a [u8], cells: &mut Vec<&'a [u8]>) {
        cells.clear();
        match self.delimiter {
            Some(delimiter) => cells.extend(line.split(|&byte| byte == delimiter).take(MAX_COLUMNS)),
            None => cells.extend(cell::words(line).take(MAX_COLUMNS)),
        }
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

fn list(text: &[u8]) -> Found {
    cell::list(text).map(Found::Board).unwrap_or_else(|| {
        match cell::words(text).filter_map(cell::number).count() {
            ..4 => Found::Text,
            count => Found::Damage(format!("a list of {count} numbers")),
        }
    })
}
