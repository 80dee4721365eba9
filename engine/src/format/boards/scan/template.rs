//! The fast path for lines that repeat. Without its numbers, a tidy log has only a few different lines.
//!
//! The tokens read each new skeleton once, with a different number in each slot, and the rows that they make are kept
//! as a template. A later line with that skeleton gets the same rows, with its own numbers. Where the tokens would
//! make something else of other numbers, the line is left to them.

use fearless_simd::{Level, Simd};

use super::{
    Between, Scanner,
    skeleton::{LEAD_BYTES, Parts, SLOT, Skeleton, UNREAD},
    token::may_be_in_word,
};
use crate::{
    format::{
        boards::{
            row::{Row, counts_up},
            value::Value,
        },
        cursor::Cursor,
    },
    play::dispatch,
    rules::Place,
};

const MAX_TEMPLATES: usize = 48;

/// Making a template costs as much as reading two lines, so after the first few only one miss in so many gets one.
const MISSES_PER_TEMPLATE: usize = 16;

/// Where few lines repeat, looking for templates wastes time. So each miss adds to a debt that each hit pays off a
/// little, and the larger the debt, the more lines after a miss go straight to the tokenizer.
const DEBT_PER_MISS: usize = 4;
const DEBT_PER_REST: usize = DEBT_PER_MISS * MAX_TEMPLATES;
const MAX_DEBT: usize = 64 * DEBT_PER_REST;

/// So many lines are scanned before their rows are read.
const BATCH_LINES: usize = 32;

/// Batches stop when the waiting rows take this much, so that they never change the size of a sample.
const MAX_READY_BYTES: usize = 4 << 20;

pub(in super::super) struct Templates {
    level: Option<Level>,
    parts: Option<Box<Parts>>,
    known: Vec<Template>,
    misses: usize,
    debt: usize,
    /// How many more lines go straight to the tokenizer.
    resting: usize,
}

struct Template {
    skeleton: Skeleton,
    before: Between,
    /// `None` if such lines are left to the tokens.
    scan: Option<Scan>,
}

/// What the tokens made of a line.
struct Scan {
    /// Their cells count from the line's first, and their columns are indexes in the skeleton.
    rows: Vec<Row>,
    /// The cells: each time so many of the line's numbers, and then those that are always the same.
    cells: Vec<(usize, Vec<Value>)>,
    /// The index in the skeleton of each number.
    slots: Vec<usize>,
    /// In quotes, in brackets and before a colon, a second space or a dot for a digit can change the tokens.
    may_be_drawn: bool,
    after: Between,
}

impl Templates {
    pub(in super::super) fn new(level: Option<Level>) -> Self {
        Self { level, parts: None, known: Vec::new(), misses: 0, debt: 0, resting: 0 }
    }
}

impl Scanner {
    /// Reads some whole lines, if a record starts here and they have templates. Says whether it read any.
    #[inline]
    pub(super) fn repeated_lines(&mut self, cursor: &mut Cursor<'_>, templates: &mut Templates) -> bool {
        let start = cursor.place();
        if let Some(level) = templates.level
            && start.column == 1
            && self.outer.is_empty()
            && self.ready_bytes < MAX_READY_BYTES
        {
            match templates.resting {
                0 => dispatch!(level, simd => self.take_lines(simd, cursor, templates)),
                _ => templates.resting -= 1,
            }
        }
        cursor.place() != start
    }

    #[inline(always)]
    fn take_lines<S: Simd>(&mut self, simd: S, cursor: &mut Cursor<'_>, templates: &mut Templates) {
        let Templates { parts, known, misses, debt, resting, .. } = templates;
        let parts = parts.get_or_insert_with(Parts::new);
        for _ in 0..BATCH_LINES {
            let Some(text) = cursor.with_lead(LEAD_BYTES) else { break };
            let Some(length) = parts.split(simd, text) else { break };
            let skeleton = parts.skeleton();
            let before = self.between;
            let Some(template) =
                known.iter().find(|one| one.before == before && parts.has_skeleton(simd, &one.skeleton))
            else {
                *misses += 1;
                *debt = MAX_DEBT.min(*debt + DEBT_PER_MISS);
                *resting = *debt / DEBT_PER_REST;
                learn(known, *misses, skeleton, before);
                break;
            };
            match &template.scan {
                Some(scan) if self.take_line(scan, parts, &text[LEAD_BYTES..], cursor.place().line) => {}
                _ => break,
            }
            *debt = debt.saturating_sub(1);
            cursor.advance(length, length);
            cursor.take_line_end();
        }
        self.ready = self.rows.list.len();
        self.ready_bytes = self.rows.bytes();
        self.frame.first_row = self.ready;
    }

    /// Says whether the line's numbers suit the template. If not, it does nothing.
    #[inline(always)]
    fn take_line(&mut self, scan: &Scan, parts: &mut Parts, text: &[u8], line: u64) -> bool {
        if (parts.is_drawn && !scan.may_be_drawn)
            || (parts.has_unread && !read_long_numbers(scan, parts, text))
        {
            return false;
        }
        let cells = &mut self.rows.cells;
        let mut numbers = &parts.numbers[..];
        let first_cell = cells.len();
        for (count, constants) in &scan.cells {
            cells.extend(numbers[..*count].iter().map(|&bits| Value::from_bits(bits)));
            constants.iter().for_each(|&constant| cells.push(constant));
            numbers = &numbers[*count..];
        }
        if scan.rows.len() > 1 && parts.count > 0 && may_be_heading(&scan.rows, &cells[first_cell..]) {
            cells.truncate(first_cell);
            return false;
        }
        for row in &scan.rows {
            let place = Place { line, column: 1 + parts.start_of(row.place.column as usize) as u64 };
            self.rows.list.push(Row { start: first_cell as u32 + row.start, place, ..*row });
        }
        self.between = scan.after;
        true
    }
}

/// Reads the numbers that the vectors could not. Returns false if the tokenizer would treat one specially.
#[inline(always)]
fn read_long_numbers(scan: &Scan, parts: &mut Parts, text: &[u8]) -> bool {
    const HEXADECIMAL_BOARD: usize = 16;
    const MAX_BYTES: usize = 32;
    for (index, &slot) in scan.slots.iter().enumerate() {
        if parts.numbers[index] == UNREAD {
            let text = &text[parts.span_of(slot)];
            let value = Value::of(text);
            if text.len() == HEXADECIMAL_BOARD || text.len() > MAX_BYTES || value.is_text() || value.is_wide()
            {
                return false;
            }
            parts.numbers[index] = value.bits();
        }
    }
    true
}

/// Headings are words, blanks, and numbers that count up.
#[inline(always)]
fn may_be_heading(rows: &[Row], cells: &[Value]) -> bool {
    rows.iter().all(|row| {
        let cells = &cells[row.start as usize..][..row.len()];
        counts_up(cells) || cells.iter().all(|&cell| cell.is_text() || cell == Value::BLANK)
    })
}

#[cold]
fn learn(known: &mut Vec<Template>, misses: usize, skeleton: &[u8], before: Between) {
    if misses > MAX_TEMPLATES && !misses.is_multiple_of(MISSES_PER_TEMPLATE) {
        return;
    }
    if known.len() == MAX_TEMPLATES {
        known.clear();
    }
    known.push(Template { skeleton: Skeleton::new(skeleton), before, scan: Scan::of(skeleton, before) });
}

impl Scan {
    /// `None` unless the line is one record, and each of its numbers a cell.
    fn of(skeleton: &[u8], before: Between) -> Option<Self> {
        let slots: Vec<usize> = (0..skeleton.len()).filter(|&index| skeleton[index] == SLOT).collect();
        let is_apart =
            |[a, b]: &[u8; 2]| !(may_be_in_word(*a) && may_be_in_word(*b) && [*a, *b].contains(&SLOT));
        if !skeleton.array_windows().all(is_apart) {
            return None;
        }
        // The numbers that stand in for the real ones each have three digits, and do not count up.
        let stand_in = |slot: usize| 100 + 2 * slot as u64;
        let (mut text, mut origins) = (Vec::new(), Vec::new());
        for (index, &byte) in skeleton.iter().chain(b"\n").enumerate() {
            match slots.binary_search(&index) {
                Ok(slot) => text.extend(stand_in(slot).to_string().bytes()),
                Err(_) => text.push(byte),
            }
            origins.resize(text.len(), index as u64);
        }
        let scanner = scan_record(&text, before)?;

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
        let placed = |row: &Row| Row {
            place: Place { line: 0, column: origins[row.place.column as usize - 1] },
            ..*row
        };
        let rows = scanner.rows.list.iter().map(placed).collect();
        let may_be_drawn = !skeleton.iter().any(|byte| b"\"'([{:=".contains(byte));
        (count == slots.len()).then_some(Self { rows, cells, slots, may_be_drawn, after: scanner.between })
    }
}

/// The scanner after a line, if that ends its record, gives its rows all at once, and no value decided their order.
fn scan_record(line: &[u8], before: Between) -> Option<Scanner> {
    let mut scanner = Scanner::new(false);
    let cursor = &mut Cursor::over(line);
    let mut releases = 0;
    scanner.between = before;
    while cursor.has_more() {
        let ready = scanner.ready;
        scanner.advance(cursor, &mut Templates::new(None)).ok()?;
        releases += usize::from(scanner.ready > ready);
    }
    (releases <= 1 && scanner.outer.is_empty() && !scanner.has_zipped).then_some(scanner)
}

#[cfg(test)]
mod tests {
    use proptest::{
        prelude::*,
        sample::select,
        test_runner::{Config, RngSeed},
    };

    use super::*;
    use crate::play::Backend;

    fn scan(text: &str, level: Option<Level>, has_fast_path: bool) -> Scanner {
        let mut scanner = Scanner::new(has_fast_path);
        let cursor = &mut Cursor::over(text.as_bytes());
        let templates = &mut Templates::new(level);
        while cursor.has_more() && scanner.advance(cursor, templates).is_ok() {}
        Scanner { has_fast_path: false, ..scanner }
    }

    fn levels() -> impl Iterator<Item = Level> {
        Backend::available().into_iter().filter_map(Backend::vectors)
    }

    #[test]
    fn a_template_takes_the_lines_of_each_usual_log() {
        let lines = [
            "7,0,2,1024\r\n",
            "3;left;0.25;1234567\n",
            "|    . | 1024 |\n",
            "{\"n\": 9, \"b\": [[7, 0], [2, 4]]}\n",
        ];
        for (line, level) in lines.into_iter().flat_map(|line| levels().map(move |level| (line, level))) {
            let text = line.repeat(100);
            let templates = &mut Templates::new(Some(level));
            let mut scanner = Scanner::new(false);
            let cursor = &mut Cursor::over(text.as_bytes());
            while cursor.place().line < 6 {
                scanner.advance(cursor, templates).unwrap();
            }
            let start = cursor.place().line;
            assert!(scanner.repeated_lines(cursor, templates), "{line}");
            assert_eq!(cursor.place().line, start + BATCH_LINES as u64, "{line}");
        }
    }

    proptest! {
        #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(2048), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_line_with_any_numbers_is_scanned_as_by_the_tokens(
            pieces in prop::collection::vec(select("N,~N,~N,~N,N,N,N~N~N_~N;~,N~[~]~[N,N,N,N]~[[N,N],[N,N]],~{~}~\"k\": ~k:~\"~'~(~)~_~|~;~\t~,~up~x~e~-~#~=~/~\\~\x1b[~L~\r~\n\u{feff}".split('~').collect::<Vec<_>>()), 1..14),
            numbers in prop::collection::vec(select("0 0 1 2 3 4 9 16 . .   null None nulls 007 1234567 12345678 99999999 2.0 0.5 .5 5. .0 ..0 1.2.0 2.00 32768.0 131072.0 99999999.0 .. 1.2.3 0000000000000011".split(' ').collect::<Vec<_>>()), 1..24),
        ) {
            let mut turn = 0;
            let template = pieces.concat() + "\n";
            let fill = |character| {
                turn += 1;
                match character {
                    'N' if turn / 64 % 3 == 2 => (turn / 2 % 16).to_string(),
                    'N' => numbers[turn % numbers.len()].to_string(),
                    '_' => " ".repeat(1 + turn % 5 / 3),
                    _ => String::from(character),
                }
            };
            let text: String = template.repeat(30).chars().map(fill).collect();
            let expected = scan(&text, None, false);
            assert!(scan(&text, None, true) == expected, "{text}");
            levels().for_each(|level| assert!(scan(&text, Some(level), false) == expected, "{level:?}\n{text}"));
        }
    }
}
