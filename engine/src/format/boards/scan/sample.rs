//! Has the tokens read one sample of a skeleton, and notes what other records with that skeleton can take over.

use super::{
    Between, Scanner, Templates,
    skeleton::{SLOT, Variations},
    token::may_be_in_word,
};
use crate::format::{
    boards::{row::Row, value::Value},
    cursor::{Cursor, is_line_end},
};

/// What the tokens made of a record.
pub(super) struct Scan {
    /// Their cells count from the record's first, and their lines from its first as 1.
    pub(super) rows: Vec<Row>,
    /// Where each row starts.
    pub(super) origins: Vec<Origin>,
    /// The cells: each time so many of the record's numbers, and then those that are always the same.
    pub(super) cells: Vec<(usize, Vec<Value>)>,
    /// The index in the skeleton of each slot.
    pub(super) slots: Vec<usize>,
    pub(super) lines: u64,
    /// The variations that cannot change the tokens.
    pub(super) allowed: Variations,
    pub(super) after: Between,
}

/// A place in a record, by its skeleton.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    /// The index of the byte, or of the one that marks the slot.
    pub(super) index: usize,
    /// The place is that of the byte, and a slot comes before it.
    pub(super) is_after_slot: bool,
    /// The index of the first byte of its line.
    pub(super) line_start: usize,
}

impl Scan {
    /// `None` unless the skeleton is that of one record, and each of its numbers a cell.
    pub(super) fn of(skeleton: &[u8], before: Between) -> Option<Self> {
        let slots: Vec<usize> = (0..skeleton.len()).filter(|&index| skeleton[index] & SLOT != 0).collect();
        let is_in_word = |index: usize| skeleton.get(index).is_some_and(|byte| may_be_in_word(byte & !SLOT));
        // In `"2,"` the comma is a decimal one, and so part of the number.
        let has_decimal_comma = |slot: usize| matches!(skeleton[slot.saturating_sub(1)..], [b'"' | b'\'', comma, b'"' | b'\'', ..] if comma == b',' | SLOT);
        if slots
            .iter()
            .any(|&slot| is_in_word(slot) || is_in_word(slot.wrapping_sub(1)) || has_decimal_comma(slot))
        {
            return None;
        }
        // The numbers that stand in for the real ones each have three digits, and do not count up.
        let stand_in = |slot: usize| 100 + 2 * slot as u64;
        let mut text = Vec::new();
        // For each line, the origin of each of its columns.
        let mut lines = vec![Vec::new()];
        let mut line_start = 0;
        for (index, &byte) in skeleton.iter().enumerate() {
            let line = lines.last_mut()?;
            let origin = Origin { index, is_after_slot: false, line_start };
            if let Ok(slot) = slots.binary_search(&index) {
                text.extend(stand_in(slot).to_string().bytes());
                line.extend([origin; 3]);
            }
            text.push(byte & !SLOT);
            line.push(Origin { is_after_slot: byte & SLOT != 0, ..origin });
            if is_line_end(byte & !SLOT)
                && !(byte & !SLOT == b'\r' && skeleton.get(index + 1) == Some(&b'\n'))
            {
                lines.push(Vec::new());
                line_start = index + 1;
            }
        }
        let (scanner, has_searched_string) = scan_record(&text, before)?;

        let mut cells = vec![(0, Vec::new())];
        let mut count = 0;
        for &cell in &scanner.rows.cells {
            let (numbers, constants) = cells.last_mut()?;
            match cell.number() {
                None => constants.push(cell),
                Some(number) if number != stand_in(count) => return None,
                Some(_) if constants.is_empty() => *numbers += 1,
                Some(_) => cells.push((1, Vec::new())),
            }
            count += usize::from(cell.number().is_some());
        }
        let rows = scanner.rows.list;
        let origin =
            |row: &Row| lines.get(row.place.line as usize - 1)?.get(row.place.column as usize - 1).copied();
        (count == slots.len()).then_some(Self {
            origins: rows.iter().map(origin).collect::<Option<_>>()?,
            rows,
            cells,
            slots,
            lines: lines.len() as u64 - 1,
            allowed: allowed_variations(&text, has_searched_string),
            after: scanner.between,
        })
    }
}

/// The variations that cannot change the tokens of a sample.
fn allowed_variations(text: &[u8], has_searched_string: bool) -> Variations {
    let has_any = |bytes: &[u8]| text.iter().any(|byte| bytes.contains(byte));
    let has_pair =
        |test: fn(u8, u8) -> bool| text.array_windows().any(|&[first, second]| test(first, second));
    // Brackets around one word or none are a single token, but only if they have little padding.
    let is_enclosure = |rest: &[u8]| {
        let inside = rest.trim_ascii_start();
        let word = inside.iter().take_while(|&&byte| may_be_in_word(byte)).count();
        inside[word..].trim_ascii_start().first().is_some_and(|byte| b")]}".contains(byte))
    };
    let has_enclosure = text.split(|byte| b"([{".contains(byte)).skip(1).any(is_enclosure);
    // A word and a colon make a name, but only with at most one space between them.
    let has_loose_colon = has_pair(|first, second| first == b' ' && b":=".contains(&second));
    // A line that starts with a digit goes on with an open list, and one that starts with a blank does not.
    let starts_line_with_number = has_pair(|first, second| is_line_end(first) && second.is_ascii_digit());
    // A slash or a quote ends a number, but may go on with a word.
    let has_open_end = has_pair(|first, second| first.is_ascii_digit() && b"/\"'".contains(&second));

    let mut allowed = Variations::empty();
    allowed.set(Variations::PADDING, !has_any(b"\"'\\\x1b") && !has_enclosure && !has_loose_colon);
    // Only a string with a digit in it is searched for tiles.
    allowed.set(Variations::BLANK, !starts_line_with_number && !has_open_end && !has_searched_string);
    allowed.set(Variations::EMPTY, !has_any(b"\"'([{:=\\\x1b"));
    allowed
}

/// The scanner after a record, if its text ends it, gives its rows all at once, and no value decided their order. With it
/// comes whether a string was searched for tiles.
fn scan_record(text: &[u8], before: Between) -> Option<(Scanner, bool)> {
    let mut scanner = Scanner::new();
    let mut mark = Cursor::over(text).mark();
    let mut releases = 0;
    let mut has_searched_string = false;
    scanner.between = before;
    while mark.offset < text.len() {
        // Only one token can start in this range.
        let cursor = &mut Cursor::new(text, mark.offset..mark.offset + 1, mark.place);
        let ready = scanner.ready;
        scanner.advance(cursor, &mut Templates::new(None)).ok()?;
        releases += usize::from(scanner.ready > ready);
        has_searched_string |= scanner.quote.is_some();
        mark = cursor.mark();
    }
    (releases <= 1 && scanner.outer.is_empty() && !scanner.has_zipped)
        .then_some((scanner, has_searched_string))
}
