//! Replays from 2048verse.com: `4x4-1_`, then three digits of base 128 for each record.

use super::{
    cursor::Cursor,
    detect::Charset,
    lines::{Recording, board_size, place_opening, tag_length},
};
use crate::{Cell, Direction, Error, Grid, Spawn, Step, outcome::Record};

const MAX_TAG_BYTES: usize = 256;

const DIRECTIONS: [Direction; 4] = [Direction::Up, Direction::Down, Direction::Left, Direction::Right];

/// For each range of times, its first time and its unit, in milliseconds.
const TIME_RANGES: [(u64, u64); 8] = [
    (0, 1),
    (256, 3),
    (1024, 12),
    (4096, 48),
    (16384, 192),
    (65536, 768),
    (266_734, 3072),
    (1_053_166, 12288),
];
/// The eleven time bits when the interval is unknown.
const UNKNOWN_TIME: u32 = 0x7ff;

/// The Latin-1 code of each digit.
const fn digit_code(value: u8) -> u8 {
    match value {
        0..10 => b'0' + value,
        10..36 => b'a' + (value - 10),
        36..62 => b'A' + (value - 36),
        62..126 => 0xc0 + (value - 62),
        126 => 0xa4,
        _ => 0xbe,
    }
}

const NO_DIGIT: u8 = 0xff;
static DIGIT_VALUES: [u8; 256] = {
    let (mut values, mut value) = ([NO_DIGIT; 256], 0);
    while value < 128 {
        values[digit_code(value) as usize] = value;
        value += 1;
    }
    values
};

pub(super) struct Verse {
    rows: u8,
    cols: u8,
    /// Whether this line is UTF-8; unknown until its first byte past ASCII.
    is_utf8: Option<bool>,
    /// How to read two bytes that are a digit in UTF-8 and two digits in Latin-1.
    prefers_utf8: bool,
}

/// The rows, the columns and the length of a header.
fn header(text: &[u8]) -> Option<(usize, usize, usize)> {
    let (rows, cols, size_length) = board_size(text)?;
    let tag = tag_length(text[size_length..].strip_prefix(b"-")?, b'_', MAX_TAG_BYTES)?;
    Some((rows, cols, size_length + tag + 2))
}

impl Recording for Verse {
    const HEADER: &str = "a verse header such as `4x4-1_`";

    fn recognises(text: &[u8]) -> bool {
        header(text).is_some()
    }

    fn open(cursor: &mut Cursor<'_>, charset: Charset) -> Result<(Self, Grid), Error> {
        let (rows, cols, length) = header(cursor.rest()).ok_or_else(|| cursor.unexpected(Self::HEADER))?;
        let empty = Grid::empty(rows, cols).map_err(|error| error.at(cursor.place()))?;
        cursor.advance_over(length);
        // Read as Latin-1, such a pair would put a tile past the fourth row or column.
        let prefers_utf8 = charset == Charset::Utf8 || rows.max(cols) <= 4;
        let mut line = Self { rows: rows as u8, cols: cols as u8, is_utf8: None, prefers_utf8 };
        let start =
            place_opening(empty, cursor, |cursor| Ok(line.record(cursor)?.map(|record| record.step)))?;
        Ok((line, start))
    }

    #[inline(always)]
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Result<Option<Record>, Error> {
        if matches!(cursor.peek(), b'\n' | b'\r' | b' ' | b'\t') {
            return Ok(None);
        }
        let place = cursor.place();
        let bits = self.digit(cursor)? << 14 | self.digit(cursor)? << 7 | self.digit(cursor)?;
        let (spawn, x, y) = (bits >> 2 & 3, (bits >> 4 & 7) as u8, (bits >> 7 & 7) as u8);
        if spawn > 1 {
            return Err(Error::unexpected(format_args!("spawn code {spawn}"), "0 (a 2) or 1 (a 4)").at(place));
        }
        if x >= self.cols || y >= self.rows {
            let found = format_args!("a tile in row {}, column {}", y + 1, x + 1);
            return Err(Error::unexpected(
                found,
                format_args!("one on the {}x{} board", self.rows, self.cols),
            )
            .at(place));
        }
        let direction = DIRECTIONS[bits as usize & 3];
        let step = Step { direction, cell: Cell(y * self.cols + x), spawn: Spawn::four_if(spawn == 1) };
        Ok(Some(Record { step, millis: decode_time(bits >> 10), reward: None }))
    }
}

impl Verse {
    #[inline(always)]
    fn digit(&mut self, cursor: &mut Cursor<'_>) -> Result<u32, Error> {
        let (first, second) = (cursor.peek(), cursor.rest().get(1).copied().unwrap_or(0));
        let is_pair = (first & 0xfe == 0xc2) & (second & 0xc0 == 0x80);
        if self.is_utf8.is_none() && !first.is_ascii() {
            let second_is_digit = DIGIT_VALUES[usize::from(second)] != NO_DIGIT;
            self.is_utf8 = Some(is_pair && (self.prefers_utf8 || !second_is_digit));
        }
        let is_wide = !first.is_ascii() & (self.is_utf8 == Some(true));
        let code = std::hint::select_unpredictable(is_wide, first << 6 | second & 0x3f, first);
        let value = DIGIT_VALUES[usize::from(code)];
        if (value == NO_DIGIT) | (is_wide & !is_pair) {
            return Err(cursor.unexpected("a verse digit (each record has three)"));
        }
        cursor.advance(1 + usize::from(is_wide), 1);
        Ok(value.into())
    }
}

#[inline]
fn decode_time(bits: u32) -> Option<u64> {
    let (first, unit) = TIME_RANGES[bits as usize & 7];
    (bits != UNKNOWN_TIME).then_some(first + unit * u64::from(bits >> 3))
}

/// Rounds down to a time that the format can hold. One past the last range is unknown.
fn encode_time(millis: u64) -> u32 {
    let range = TIME_RANGES.iter().rposition(|&(first, _)| first <= millis).unwrap_or(0);
    let (first, unit) = TIME_RANGES[range];
    (((millis - first) / unit).min(255) as u32) << 3 | range as u32
}

pub(super) fn write_header(text: &mut String, board: &Grid) {
    text.push_str(&format!("{}x{}-1_", board.rows(), board.cols()));
}

pub(super) fn write_record(text: &mut String, cols: usize, step: Step, millis: Option<u64>) {
    let direction = DIRECTIONS.iter().take_while(|&&direction| direction != step.direction).count();
    let (x, y) = (step.cell.index() % cols, step.cell.index() / cols);
    let placement = direction | usize::from(step.spawn == Spawn::Four) << 2 | x << 4 | y << 7;
    let bits = millis.map_or(UNKNOWN_TIME, encode_time) << 10 | placement as u32;
    text.extend([14, 7, 0].map(|shift| char::from(digit_code((bits >> shift & 0x7f) as u8))));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_time_survives_a_round_trip() {
        for bits in 0..=UNKNOWN_TIME {
            assert_eq!(decode_time(bits).map_or(UNKNOWN_TIME, encode_time), bits);
        }
        assert_eq!(decode_time(encode_time(260)), Some(259));
        assert_eq!(decode_time(encode_time(u64::MAX)), None);
    }
}
