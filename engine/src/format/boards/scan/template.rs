//! The fast path for records that repeat. Without its numbers, a tidy log has only a few different records.
//!
//! The tokens read each new skeleton once, with a different number in each slot, and the rows that they make are kept
//! as a template. A later record with that skeleton gets the same rows, with its own numbers. Where the tokens would
//! make something else of other numbers, the record is left to them.

use fearless_simd::{Level, Simd};

use super::{
    Between, Scanner,
    sample::Scan,
    skeleton::{LEAD_BYTES, Parts, Skeleton, Variations},
    words::UNREAD,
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

/// Of so many records that no template takes, one is looked at to see whether a broad split would help. The number is
/// prime, so that the look does not always fall on the same line of a longer record.
const FAILURES_PER_LOOK: usize = 31;

/// So many records are scanned before their rows are read.
const BATCH_LINES: usize = 32;

/// Batches stop when the waiting rows take this much, so that they never change the size of a sample.
const MAX_READY_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(in super::super) struct Templates {
    pub(super) level: Option<Level>,
    parts: Option<Box<Parts>>,
    known: Vec<Template>,
    is_broad: bool,
    /// The records that no template took, and those of them that had none.
    failures: usize,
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

impl Templates {
    pub(in super::super) fn new(level: Option<Level>) -> Self {
        Self { level, ..Self::default() }
    }
}

impl Scanner {
    /// Reads some whole records, if one starts here and they have templates. Says whether it read any.
    pub(super) fn repeated_lines(&mut self, cursor: &mut Cursor<'_>, templates: &mut Templates) -> bool {
        let start = cursor.place();
        if let Some(level) = templates.level
            && start.column == 1
            && self.outer.is_empty()
            && self.order.is_empty()
            && self.ready_bytes < MAX_READY_BYTES
        {
            match templates.resting {
                0 if templates.is_broad => {
                    dispatch!(level, simd => self.take_records::<_, true>(simd, cursor, templates))
                }
                0 => dispatch!(level, simd => self.take_records::<_, false>(simd, cursor, templates)),
                _ => templates.resting -= 1,
            }
        }
        cursor.place() != start
    }

    #[inline(always)]
    fn take_records<S: Simd, const IS_BROAD: bool>(
        &mut self,
        simd: S,
        cursor: &mut Cursor<'_>,
        templates: &mut Templates,
    ) {
        let Templates { parts, known, is_broad, failures, misses, debt, resting, .. } = templates;
        let parts = parts.get_or_insert_with(Parts::new);
        for _ in 0..BATCH_LINES {
            let Some(text) = cursor.with_lead(LEAD_BYTES) else { break };
            let Some(length) = parts.split::<S, IS_BROAD>(simd, text) else { break };
            let before = self.between;
            let template =
                known.iter().find(|one| one.before == before && parts.has_skeleton(simd, &one.skeleton));
            let scan = template.and_then(|template| template.scan.as_ref());
            let is_miss =
                template.is_none() || scan.is_some_and(|scan| !scan.allowed.contains(parts.variations));
            if let Some(scan) = scan
                && !is_miss
                && self.take_record(scan, parts, &text[LEAD_BYTES..], cursor.place().line)
            {
                *debt = debt.saturating_sub(1);
                cursor.take_lines(length, scan.lines);
                continue;
            }
            *failures += 1;
            let needs_broad = failures.is_multiple_of(FAILURES_PER_LOOK) && parts.needs_broad_split();
            parts.joins_lines |= needs_broad;
            if needs_broad && !IS_BROAD {
                *is_broad = true;
                *misses = 0;
                *debt = 0;
                known.clear();
            } else if is_miss {
                *debt = MAX_DEBT.min(*debt + DEBT_PER_MISS);
                *resting = *debt / DEBT_PER_REST;
                if template.is_none() {
                    *misses += 1;
                    learn(known, *misses, parts.skeleton(), before);
                }
            }
            break;
        }
        self.ready = self.rows.list.len();
        self.ready_bytes = self.rows.bytes();
        self.frame.first_row = self.ready;
    }

    /// Says whether the record's numbers suit the template. If not, it does nothing.
    #[inline(always)]
    fn take_record(&mut self, scan: &Scan, parts: &mut Parts, text: &[u8], line: u64) -> bool {
        // The tokens drop a row of nothing but empty cells.
        let is_empty_row = || parts.numbers[..parts.count].iter().all(|&bits| bits == Value::BLANK.bits());
        if (parts.variations.contains(Variations::EMPTY) && !text[0].is_ascii_digit() && is_empty_row())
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
        for (row, origin) in scan.rows.iter().zip(&scan.origins) {
            let mut start = parts.after(origin.index);
            if parts.variations.contains(Variations::PADDING) {
                start += text[start..].iter().take_while(|&&byte| byte == b' ').count();
            }
            if origin.is_after_slot {
                start = parts.before(origin.index).end;
            }
            let column = 1 + (start - parts.after(origin.line_start)) as u64;
            let place = Place { line: line + row.place.line - 1, column };
            // A row is copied whole and then mended, which is quicker than building it a field at a time.
            self.rows.list.extend_from_slice(std::slice::from_ref(row));
            if let Some(copy) = self.rows.list.last_mut() {
                copy.start = first_cell as u32 + row.start;
                copy.place = place;
            }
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
            let text = text[parts.before(slot)].trim_ascii_start();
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

#[cfg(test)]
mod tests {
    use proptest::{
        prelude::*,
        sample::select,
        test_runner::{Config, RngSeed},
    };

    use super::*;
    use crate::play::Backend;

    fn scan(text: &str, level: Option<Level>, is_broad: bool) -> Scanner {
        let mut scanner = Scanner::new();
        let cursor = &mut Cursor::over(text.as_bytes());
        let templates = &mut Templates { is_broad, ..Templates::new(level) };
        while cursor.has_more() && scanner.advance(cursor, templates).is_ok() {}
        scanner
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
            "{\"b\": [[null, 2], [2, null]]}\n",
            "7,\"[[0, 2], [4, 0]]\",1,\"[0, 2, 4, 0]\"\n",
            "{\"note\": \"a [\", \"b\": [null, 2, 2, null]}\n",
            "{\"note\": \"a \\\"b\\\"\", \"b\": [null, 2, 2, null]}\n",
            "[None, 2, None, 4]\n",
            ",2,,,1024,\r\n",
            "[[   0    2]\n [1024   16]]\n",
            "array([[ 0,  2],\r\n       [32,  4]])\r\n",
        ];
        for (line, level) in lines.into_iter().flat_map(|line| levels().map(move |level| (line, level))) {
            let text = line.repeat(100);
            let templates = &mut Templates { is_broad: true, ..Templates::new(Some(level)) };
            let mut scanner = Scanner::new();
            let cursor = &mut Cursor::over(text.as_bytes());
            while cursor.place().line < 9 {
                scanner.advance(cursor, templates).unwrap();
            }
            let start = cursor.place().line;
            assert!(scanner.repeated_lines(cursor, templates), "{line}");
            assert_eq!(cursor.place().line, start + (BATCH_LINES * line.lines().count()) as u64, "{line}");
        }
    }

    proptest! {
        #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(2048), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_line_with_any_numbers_is_scanned_as_by_the_tokens(
            pieces in prop::collection::vec(select("N,~N,~N,~N,N,N,N~N~N_~N;~,N~[~]~[N,N,N,N]~[[N,N],[N,N]],~[[PN_PN]\n_[PN_PN]]~[P~\n~\r\n~,\n_~N;N;N~\tN\t~\"N\"~\"N,\"~\"a \\\"b\"~\\\"~[\"~{~}~\"k\": ~k:~\"~'~(~)~_~|~;~\t~,~up~x~e~-~#~=~/~\\~\x1b[~L~\r~\n\u{feff}".split('~').collect::<Vec<_>>()), 1..14),
            numbers in prop::collection::vec(select("0 0 1 2 3 4 9 16 . .   null None nulls 5null null5 nullNone 007 1024 9999 10000 16384 1234567 12345678 99999999 2.0 0.5 .5 5. .0 ..0 1.2.0 2.00 32768.0 131072.0 99999999.0 .. 1.2.3 0000000000000011".split(' ').collect::<Vec<_>>()), 1..24),
        ) {
            let mut turn = 0;
            let template = pieces.concat() + "\n";
            let fill = |character| {
                turn += 1;
                match character {
                    'N' if turn / 64 % 3 == 2 => (turn / 2 % 16).to_string(),
                    'N' => numbers[turn % numbers.len()].to_string(),
                    'P' => " ".repeat(turn % 7 / 3),
                    '_' => " ".repeat(1 + turn % 5 / 3),
                    _ => String::from(character),
                }
            };
            let text: String = template.repeat(30).chars().map(fill).collect();
            let expected = scan(&text, None, false);
            for (level, is_broad) in levels().flat_map(|level| [(level, false), (level, true)]) {
                assert!(scan(&text, Some(level), is_broad) == expected, "{level:?}, {is_broad}\n{text}");
            }
        }
    }
}
