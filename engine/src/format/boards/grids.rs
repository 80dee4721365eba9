//! Boards as programs print them: four lines of four cells, among other text.

use super::{
    cell::{self, Numbers, Symbol},
    record::{Field, Key, LINE, Records},
};
use crate::{Error, Place};

const BOARD: Key = 0;
const DIRECTION: Key = 1;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Grids {
    /// A blank line may stand between the rows of one grid.
    is_spaced: bool,
    /// The rows so far, their number, and where the first is.
    partial: Option<(Numbers, usize, Place)>,
    was_rule: bool,
    /// The last direction named since the grid before.
    symbol: Option<Symbol>,
}

impl Grids {
    pub(super) fn new(is_spaced: bool) -> Self {
        Self { is_spaced, ..Self::default() }
    }

    pub(super) fn is_between_grids(&self) -> bool {
        self.partial.is_none()
    }

    pub(super) fn line(&mut self, line: &[u8], place: Place, records: &mut impl Records) {
        let plain = (!line.is_ascii() || line.contains(&ESCAPE)).then(|| plain_text(line));
        let line = plain.as_deref().unwrap_or(line).trim_ascii();
        let was_rule = std::mem::take(&mut self.was_rule);
        let Some(row) = row(line) else {
            self.was_rule = !line.is_empty() && !line.iter().any(u8::is_ascii_alphanumeric);
            let is_within_grid = if line.is_empty() { self.is_spaced } else { self.was_rule && !was_rule };
            self.partial = self.partial.filter(|_| is_within_grid);
            self.symbol = direction(line).or(self.symbol);
            return;
        };
        let (numbers, rows, _) = self.partial.get_or_insert(([0; 16], 0, place));
        numbers[4 * *rows..][..4].copy_from_slice(&row);
        *rows += 1;
        if let Some((numbers, _, place)) = self.partial.take_if(|(_, rows, _)| *rows == 4) {
            self.symbol.take().into_iter().for_each(|symbol| records.field(DIRECTION, Field::Symbol(symbol)));
            records.field(BOARD, Field::Board(numbers, place));
            records.end(LINE);
        }
    }

    pub(super) fn finish(&mut self, records: &mut impl Records) {
        // One line of four numbers may be a summary.
        if let Some((_, rows @ 2.., place)) = self.partial.take() {
            records.fail(Error::unexpected(format_args!("a grid of {rows} rows"), "four").at(place));
        }
    }
}

const ESCAPE: u8 = 0x1b;

/// Without a terminal's colours, and with ASCII for the characters that draw boxes.
fn plain_text(line: &[u8]) -> Vec<u8> {
    let (text, mut plain) = (String::from_utf8_lossy(line), Vec::new());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '\u{1b}' => _ = characters.find(char::is_ascii_alphabetic),
            '│' | '┃' | '║' => plain.push(b'|'),
            '·' | '•' => plain.push(b'.'),
            _ if character.is_whitespace() => plain.push(b' '),
            _ => plain.push(u8::try_from(character).ok().filter(u8::is_ascii).unwrap_or(b'+')),
        }
    }
    plain
}

fn row(line: &[u8]) -> Option<[u64; 4]> {
    fn four<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Option<[u64; 4]> {
        let mut cells = cells.map(|text| cell::number(text).or_else(|| cell::is_blank(text).then_some(0)));
        let row = [cells.next()??, cells.next()??, cells.next()??, cells.next()??];
        cells.next().is_none().then_some(row)
    }
    let between = |start: Option<usize>, end: u8| {
        let rest = &line[start? + 1..];
        Some(&rest[..if end == b'|' { memchr::memrchr(end, rest) } else { memchr::memchr(end, rest) }?])
    };
    // Text may stand outside the bars or the brackets, as in `array([[0, 2, 0, 0],`.
    let (barred, bracketed) =
        (between(memchr::memchr(b'|', line), b'|'), between(memchr::memrchr(b'[', line), b']'));
    (barred.and_then(|cells| four(cells.split(|&byte| byte == b'|'))))
        .or_else(|| four(cell::words(line)))
        .or_else(|| four(cell::words(bracketed?)))
}

/// The last word for a direction, or whatever follows `action` or `move`.
fn direction(line: &[u8]) -> Option<Symbol> {
    let words = cell::words(line)
        .flat_map(|word| word.split(|byte| b":!".contains(byte)))
        .filter(|word| !word.is_empty());
    let (mut found, mut is_announced) = (None, false);
    for word in words {
        let symbol = Symbol::of(word.strip_suffix(b".").unwrap_or(word));
        let is_better =
            |symbol: &Symbol| symbol.is_word() || (is_announced && !found.is_some_and(Symbol::is_word));
        found = symbol.filter(is_better).or(found);
        is_announced = word.eq_ignore_ascii_case(b"action") || word.eq_ignore_ascii_case(b"move");
    }
    found
}
