//! The fast path for records that repeat. Without its numbers, a tidy log has only a few different records.
//!
//! The tokenizer reads each new skeleton once, with a different number in each slot, and the rows that it makes are kept
//! as a template. A later record with that skeleton gets the same rows, with its own numbers. Where the tokenizer would
//! make something else of other numbers, the record is left to it.

use fearless_simd::{Level, Simd};

use super::{words::UNREAD, *};
use crate::play::dispatch;

const MAX_TEMPLATES: usize = 48;

/// Making a template costs as much as reading a few lines, so after the first ones only one miss in so many gets one.
const MISSES_PER_TEMPLATE: usize = 64;

/// Empty cells and `null` give a log countless skeletons, so after this many misses the split becomes broad.
const NARROW_MISSES: usize = 16;

/// A batch of records starts with at least so many bytes split, so no shorter record is cut off.
const MAX_RECORD_BYTES: usize = 512;

/// So many records are scanned before their rows are read.
const BATCH_RECORDS: usize = 32;

/// No batch starts once the waiting rows take this much, so a sample for learning is as large on every back end.
const MAX_READY_BYTES: usize = 4 << 20;

/// The templates of one chunk.
#[derive(Default)]
pub(in super::super) struct Templates {
    pub(super) level: Option<Level>,
    known: Vec<Template>,
    misses: usize,
    split: Split,
    /// The offsets in the chunk of the bytes that are split.
    offsets: std::ops::Range<usize>,
    /// Where the next record starts, in the skeleton and among the numbers.
    index: usize,
    slot: usize,
}

struct Template {
    /// It ends with the first byte of the record's line end.
    skeleton: Vec<u8>,
    before: Between,
    /// `None` if such records are left to the tokenizer.
    scan: Option<Scan>,
}

impl Templates {
    pub(in super::super) fn new(level: Option<Level>) -> Self {
        Self { level, ..Self::default() }
    }

    #[cold]
    fn learn(&mut self, before: Between) {
        self.misses += 1;
        let ahead = &self.split.skeleton[self.index..self.split.length.min(self.index + MAX_RECORD_BYTES)];
        if self.misses == NARROW_MISSES {
            (self.known, self.offsets) = Default::default();
        } else if (self.misses <= MAX_TEMPLATES || self.misses.is_multiple_of(MISSES_PER_TEMPLATE))
            && let Some(skeleton) = first_record(ahead)
        {
            self.known.truncate(MAX_TEMPLATES - 1);
            self.known.push(Template { skeleton: skeleton.into(), before, scan: Scan::of(skeleton, before) });
        }
    }
}

impl Scanner {
    /// Reads some whole records, if one starts here and they have templates. Says whether it read any.
    pub(super) fn repeated_lines(&mut self, cursor: &mut Cursor<'_>, templates: &mut Templates) -> bool {
        let start = cursor.place();
        let may_start = start.column == 1 && self.outer.is_empty() && self.order.is_empty();
        if let Some(level) = templates.level.filter(|_| may_start && self.ready_bytes < MAX_READY_BYTES) {
            dispatch!(level, simd => self.take_records(simd, cursor, templates));
            (self.ready, self.ready_bytes) = (self.rows.list.len(), self.rows.bytes());
            self.frame.first_row = self.ready;
        }
        cursor.place() != start
    }

    #[inline(always)]
    fn take_records<S: Simd>(&mut self, simd: S, cursor: &mut Cursor<'_>, templates: &mut Templates) {
        let Templates { known, misses, split, offsets, index, slot, .. } = templates;
        let offset = cursor.mark().offset;
        if offsets.end < offset + MAX_RECORD_BYTES {
            let Some(text) = cursor.text_from(offset.wrapping_sub(LEAD_BYTES)) else { return };
            *offsets = offset..offset + split.fill(simd, text, *misses >= NARROW_MISSES);
            (*index, *slot) = (1, 0);
        }
        let Some(text) = cursor.text_from(offsets.start - LEAD_BYTES) else { return };
        for count in 0..BATCH_RECORDS {
            // The tokenizer may have read some lines, and CRLF leaves a byte.
            let start = cursor.mark().offset - offsets.start + LEAD_BYTES;
            while *index < split.length && usize::from(split.positions[*index]) < start {
                *slot += usize::from(split.skeleton[*index] & SLOT != 0);
                *index += 1;
            }
            let ahead = &split.skeleton[*index..split.length];
            let fits = |Template { skeleton, before, .. }: &&Template| {
                ahead.get(skeleton.len() - 1) == skeleton.last()
                    && *before == self.between
                    && ahead.starts_with(skeleton)
            };
            let Some(Template { skeleton, scan, .. }) = known.iter().find(fits) else {
                // A later record of the batch may only have been cut off by the end of the split.
                return if count == 0 {
                    templates.learn(self.between)
                };
            };
            let end = split.before(*index + skeleton.len() - 1).end;
            let is_allowed = |scan: &&Scan| {
                scan.allowed.contains(split.variations)
                    || scan.allowed.contains(split.variations_near(start..end))
            };
            let Some(scan) = scan.as_ref().filter(is_allowed) else { return };
            if !self.take_record(scan, split, (*index, *slot), text, cursor.place().line) {
                return;
            }
            cursor.take_lines(end - start, scan.lines);
            (*index, *slot) = (*index + skeleton.len(), *slot + scan.slots.len());
        }
    }

    /// Says whether the record's numbers suit the template. If not, it does nothing.
    #[inline(always)]
    fn take_record(
        &mut self,
        scan: &Scan,
        split: &mut Split,
        (index, slot): (usize, usize),
        text: &[u8],
        line: u64,
    ) -> bool {
        for number in 0..if split.has_unread { scan.slots.len() } else { 0 } {
            if split.numbers[slot + number] == UNREAD {
                let Some(value) = long_number(&text[split.before(index + scan.slots[number])]) else {
                    return false;
                };
                split.numbers[slot + number] = value.bits();
            }
        }
        let mut numbers = &split.numbers[slot..][..scan.slots.len()];
        // The tokenizer drops a row of nothing but empty cells.
        let may_be_empty = split.variations.contains(Variations::EMPTY) && !numbers.is_empty();
        if may_be_empty && numbers.iter().all(|&bits| bits == Value::BLANK.bits()) {
            return false;
        }
        let cells = &mut self.rows.cells;
        let first_cell = cells.len();
        for (count, constants) in &scan.cells {
            cells.extend(numbers[..*count].iter().map(|&bits| Value::from_bits(bits)));
            constants.iter().for_each(|&constant| cells.push(constant));
            numbers = &numbers[*count..];
        }
        if scan.rows.len() > 1 && !scan.slots.is_empty() && may_be_heading(&scan.rows, &cells[first_cell..]) {
            cells.truncate(first_cell);
            return false;
        }
        for (row, origin) in scan.rows.iter().zip(&scan.origins) {
            let before = split.before(index + origin.index);
            let padding = || text[before.clone()].iter().take_while(|&&byte| byte == b' ').count();
            let start = if origin.is_number { before.start + padding() } else { before.end };
            let column = 1 + (start - split.before(index + origin.line_start).start) as u64;
            // A row is copied whole and then mended, which is quicker than building it a field at a time.
            let copy = self.rows.list.push_mut(*row);
            copy.start = first_cell as u32 + row.start;
            copy.place = Place { line: line + row.place.line - 1, column };
        }
        self.between = scan.after;
        true
    }
}

/// A number that the vectors could not read, unless the tokenizer would treat it specially.
fn long_number(text: &[u8]) -> Option<Value> {
    const HEXADECIMAL_BOARD: usize = 16;
    const MAX_BYTES: usize = 32;
    let text = text.trim_ascii_start();
    let is_plain = text.len() != HEXADECIMAL_BOARD && text.len() <= MAX_BYTES;
    Some(Value::of(text)).filter(|value| is_plain && !value.is_text() && !value.is_wide())
}

/// Whether the tokenizer might take these rows for a header, whose cells are words, blanks or numbers that count up.
fn may_be_heading(rows: &[Row], cells: &[Value]) -> bool {
    rows.iter().all(|row| {
        let cells = &cells[row.start as usize..][..row.len()];
        counts_up(cells) || cells.iter().all(|&cell| cell.is_text() || cell == Value::BLANK)
    })
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};

    use super::*;
    use crate::play::Backend;

    fn scan(text: &str, level: Option<Level>, is_broad: bool) -> Scanner {
        let (mut scanner, cursor) = (Scanner::new(), &mut Cursor::over(text.as_bytes()));
        let templates =
            &mut Templates { misses: if is_broad { NARROW_MISSES } else { 0 }, ..Templates::new(level) };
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
            let templates = &mut Templates { misses: NARROW_MISSES, ..Templates::new(Some(level)) };
            let (mut scanner, cursor) = (Scanner::new(), &mut Cursor::over(text.as_bytes()));
            while cursor.place().line < 9 {
                scanner.advance(cursor, templates).unwrap();
            }
            let start = cursor.place().line;
            assert!(scanner.repeated_lines(cursor, templates), "{line}");
            assert_eq!(cursor.place().line, start + (BATCH_RECORDS * line.lines().count()) as u64, "{line}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(2048), failure_persistence: None, ..ProptestConfig::default() })]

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
            let text: String = template.repeat(30 + numbers.len() % 8 / 7 * 300).chars().map(fill).collect();
            let expected = scan(&text, None, false);
            for (level, is_broad) in levels().flat_map(|level| [(level, false), (level, true)]) {
                assert!(scan(&text, Some(level), is_broad) == expected, "{level:?}, {is_broad}\n{text}");
            }
        }
    }
}
