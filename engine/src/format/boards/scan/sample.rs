//! Has the tokenizer read one sample of a skeleton, and notes what other records with that skeleton can take over.

use super::{Between, Cursor, Row, SLOT, Scanner, Templates, Value, Variations, is_line_end, may_be_in_word};

/// What the tokenizer made of a record.
pub(super) struct Scan {
    /// Their cells count from the record's first, and their lines from its first as 1.
    pub(super) rows: Vec<Row>,
    /// Where each row starts.
    pub(super) origins: Vec<Origin>,
    /// The cells in runs: a count of the record's next numbers, and the constant cells, such as words, after them.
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
    pub(super) index: usize,
    /// The place is that of the number before the byte with that index.
    pub(super) is_number: bool,
    /// The index of the first byte of its line.
    pub(super) line_start: usize,
}

/// The skeleton up to the first line end that is outside brackets, or else up to the first.
pub(super) fn first_record(skeleton: &[u8]) -> Option<&[u8]> {
    let ends = (0..skeleton.len()).filter(|&index| is_line_end(skeleton[index] & !SLOT));
    let mut records = ends.map(|end| &skeleton[..=end]);
    let count = |text: &[u8], of: &[u8]| text.iter().filter(|&&byte| of.contains(&(byte & !SLOT))).count();
    records.clone().take(32).find(|one| count(one, b"[{") <= count(one, b"]}")).or(records.next())
}

impl Scan {
    /// `None` unless the skeleton is that of one record, and each of its numbers a cell.
    pub(super) fn of(skeleton: &[u8], before: Between) -> Option<Self> {
        let slots: Vec<usize> = (0..skeleton.len()).filter(|&index| skeleton[index] & SLOT != 0).collect();
        let is_in_word = |index: usize| skeleton.get(index).is_some_and(|byte| may_be_in_word(byte & !SLOT));
        // In `"2,"` the comma is a decimal one, and so part of the number.
        let has_decimal_comma = |slot: usize| matches!(skeleton[slot.saturating_sub(1)..], [b'"' | b'\'', comma, b'"' | b'\'', ..] if comma == b',' | SLOT);
        let touches_word = |slot: usize| is_in_word(slot) || is_in_word(slot.wrapping_sub(1));
        if slots.iter().any(|&slot| touches_word(slot) || has_decimal_comma(slot)) {
            return None;
        }
        // The numbers that stand in for the real ones each have three digits, and do not count up.
        let stand_in = |slot: usize| 100 + 2 * slot as u64;
        // `lines` has, for each line, the origin of each of its columns.
        let (mut text, mut lines, mut line_start) = (Vec::new(), vec![Vec::new()], 0);
        for (index, &byte) in skeleton.iter().enumerate() {
            let line = lines.last_mut()?;
            let origin = Origin { index, is_number: false, line_start };
            if let Ok(slot) = slots.binary_search(&index) {
                text.extend(stand_in(slot).to_string().bytes());
                line.extend([Origin { is_number: true, ..origin }; 3]);
            }
            text.push(byte & !SLOT);
            line.push(origin);
            if is_line_end(byte & !SLOT) && (byte & !SLOT, skeleton.get(index + 1)) != (b'\r', Some(&b'\n')) {
                lines.push(Vec::new());
                line_start = index + 1;
            }
        }
        let (scanner, has_searched_string) = scan_record(&text, before)?;

        let (mut cells, mut count) = (vec![(0, Vec::new())], 0);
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
        let origins = rows.iter().map(origin).collect::<Option<_>>().filter(|_| count == slots.len())?;
        let allowed = allowed_variations(&text, has_searched_string);
        Some(Self {
            rows,
            origins,
            cells,
            slots,
            lines: lines.len() as u64 - 1,
            allowed,
            after: scanner.between,
        })
    }
}

/// The variations that cannot change the tokens of a sample.
fn allowed_variations(text: &[u8], has_searched_string: bool) -> Variations {
    let has_any = |bytes: &[u8]| text.iter().any(|byte| bytes.contains(byte));
    let has_pair = |test: fn(u8, u8) -> bool| text.array_windows().any(|&[a, b]| test(a, b));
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
    let mut scanner = Scanner { between: before, ..Scanner::new() };
    let (mut mark, mut releases, mut has_searched_string) = (Cursor::over(text).mark(), 0, false);
    while mark.offset < text.len() {
        // Only one token can start in this range.
        let cursor = &mut Cursor::new(text, mark.offset..mark.offset + 1, mark.place);
        let ready = scanner.ready;
        scanner.advance(cursor, &mut Templates::new(None)).ok()?;
        releases += usize::from(scanner.ready > ready);
        has_searched_string |= scanner.quote.is_some();
        mark = cursor.mark();
    }
    let is_one_record = releases <= 1 && scanner.outer.is_empty() && !scanner.has_zipped;
    is_one_record.then_some((scanner, has_searched_string))
}
