//! Replays from 2048verse.com: `4x4-1_`, then three digits of base 128 for each record.
//!
//! The fast path takes 32 records at a time. It parts their first, middle and last digits into a vector each, and then
//! works out every step and time without a table or a branch, in loops that the compiler turns into vectors.

use std::array;

use fearless_simd::{mask8x32, prelude::*, u8x32};

use super::{
    alphabet::{GROUP, WINDOW_BYTES, Window},
    lines::{self, Recording, board_size, place_opening, tag_length},
};
use crate::{
    format::{
        charset::{Alphabet, Charset, LineCharset, first_char},
        cursor::Cursor,
        descriptor::Descriptor,
        spelling::{Spelling, Spellings, spell_all},
        writing::{GameSoFar, Writing},
    },
    rules::{
        Cell, DIRECTION_SHIFT, Direction, Error, FOUR_BIT, Grid, NO_STEP, PackedStep, Shape, Spawn, Step,
    },
    tape::{Millis, Record, Steps, Tape, UNKNOWN_MILLIS},
};

pub(crate) const DESCRIPTOR: Descriptor = Descriptor {
    name: "verse",
    is_recording: true,
    has_times: Verse::HAS_TIMES,
    hint: None,
    open: lines::open::<Verse>,
    writing: Some(&VerseWriting),
};

const ALPHABET: Alphabet =
    Alphabet { characters_per_record: 3, has: |character| digit_of(character).is_some() };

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

const NO_DIGIT: u8 = 0xff;

/// The digit with this code in Latin-1. It has no table, so that the compiler can turn it into vectors.
#[inline(always)]
const fn digit_value(code: u8) -> u8 {
    const fn within(code: u8, first: u8, last: u8, first_value: u8) -> u8 {
        if code.wrapping_sub(first) <= last - first {
            code.wrapping_sub(first) + first_value
        } else {
            NO_DIGIT
        }
    }
    within(code, b'0', b'9', 0)
        & within(code, b'a', b'z', 10)
        & within(code, b'A', b'Z', 36)
        & within(code, 0xc0, 0xff, 62)
        & within(code, 0xa4, 0xa4, 126)
        & within(code, 0xbe, 0xbe, 127)
}

const DIGIT_CODES: [u8; 128] = {
    let (mut codes, mut code) = ([0; _], u8::MAX);
    while code > 0 {
        if digit_value(code) != NO_DIGIT {
            codes[digit_value(code) as usize] = code;
        }
        code -= 1;
    }
    codes
};

#[derive(Clone)]
struct Verse {
    rows: u8,
    cols: u8,
    charset: LineCharset,
}

impl Verse {
    /// For so many of the next bytes.
    #[inline(always)]
    fn is_utf8(&mut self, cursor: &Cursor<'_>, bytes: usize) -> bool {
        self.charset.for_next(cursor.rest(), bytes, ALPHABET) == Charset::Utf8
    }
}

#[inline(always)]
fn digit_of(character: char) -> Option<u8> {
    u8::try_from(character).ok().map(digit_value).filter(|&value| value != NO_DIGIT)
}

/// The rows, the columns and the length of a header.
fn header(text: &[u8]) -> Option<(usize, usize, usize)> {
    let (rows, cols, size_length) = board_size(text)?;
    let tag = tag_length(text[size_length..].strip_prefix(b"-")?, b'_', MAX_TAG_BYTES)?;
    Some((rows, cols, size_length + tag + 2))
}

impl Recording for Verse {
    const HEADER: &str = "a verse header such as `4x4-1_`";
    const HAS_TIMES: bool = true;

    fn recognises(text: &[u8]) -> bool {
        header(text).is_some()
    }

    fn open(cursor: &mut Cursor<'_>) -> Result<(Self, Grid), Error> {
        let (rows, cols, length) = header(cursor.rest()).ok_or_else(|| cursor.unexpected(Self::HEADER))?;
        let empty = Grid::empty(rows, cols).map_err(|error| error.at(cursor.place()))?;
        cursor.advance_over(length);
        let mut line = Self { rows: rows as u8, cols: cols as u8, charset: LineCharset::default() };
        let start = place_opening(empty, cursor, |cursor| Ok(line.record(cursor)?.and_then(Record::step)))?;
        Ok((line, start))
    }

    #[inline(always)]
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Result<Option<Record>, Error> {
        if matches!(cursor.peek(), b'\n' | b'\r' | b' ' | b'\t') {
            return Ok(None);
        }
        let place = cursor.place();
        let is_utf8 = self.is_utf8(cursor, 3);
        let bits = digit(cursor, is_utf8)? << 14 | digit(cursor, is_utf8)? << 7 | digit(cursor, is_utf8)?;
        let (spawn, x, y) = (bits >> 2 & 3, (bits >> 4 & 7) as u8, (bits >> 7 & 7) as u8);
        if spawn > 1 {
            return Err(Error::unexpected(format_args!("spawn code {spawn}"), "0 (a 2) or 1 (a 4)").at(place));
        }
        if x >= self.cols || y >= self.rows {
            return Err(Shape { rows: self.rows, cols: self.cols }.off_board(y, x).at(place));
        }
        let direction = DIRECTIONS[bits as usize & 3];
        let step = Step { direction, cell: Cell(y * self.cols + x), spawn: Spawn::four_if(spawn == 1) };
        Ok(Some(Record { millis: decode_time(bits >> 10), ..step.into() }))
    }

    #[inline(always)]
    fn ordinary_records<S: Simd>(
        &mut self,
        simd: S,
        cursor: &mut Cursor<'_>,
        tape: &mut Tape,
        window: &mut Window,
    ) -> usize {
        let shape = Shape { rows: self.rows, cols: self.cols };
        let is_utf8 = self.is_utf8(cursor, cursor.up_to_limit(WINDOW_BYTES).len());
        let step_bytes = if shape.is_small() { 1 } else { 2 };
        let wanted = (window.read(simd, cursor, is_utf8) / 3).min(tape.room() / step_bytes);
        let (columns, mut count) = (&mut tape.columns, 0);
        let (steps_before, times_before) = (columns.packed.len(), columns.millis.short.len());
        for codes in window.codes.as_chunks().0.iter().take(wanted.div_ceil(GROUP)) {
            let (mut steps, mut cells, mut times) = ([0; GROUP], [0; GROUP], [0; GROUP]);
            let digits = parted_digits(simd, codes);
            for index in 0..GROUP {
                let [first, middle, last] = [digits[0][index], digits[1][index], digits[2][index]];
                let (step, x, y) = step_and_cell(middle, last, shape);
                // `NO_DIGIT` has the bit of `NO_STEP`.
                steps[index] =
                    step | (first | middle | last) & NO_STEP | if shape.is_small() { y << 2 | x } else { 0 };
                cells[index] = (y * shape.cols).wrapping_add(x);
                times[index] = u16::from(first) << 4 | u16::from(middle >> 3);
            }
            if shape.is_small() {
                columns.packed.extend_from_slice(&steps);
            } else {
                columns.packed.extend_from_slice(
                    array::from_fn::<_, GROUP, _>(|index| [steps[index], cells[index]]).as_flattened(),
                );
            }
            if tape.keeps_times {
                let mut millis = [0; GROUP];
                for index in 0..GROUP {
                    millis[index] = short_time(times[index].into());
                }
                columns.millis.short.extend_from_slice(&millis);
            }
            let good = (u8x32::simd_from(simd, steps).simd_ge(NO_STEP).to_bitmask() | 1 << GROUP)
                .trailing_zeros() as usize;
            count = wanted.min(count + good);
            if good < GROUP {
                break;
            }
        }
        columns.packed.truncate(steps_before + step_bytes * count);
        columns.millis.short.truncate(times_before + count);
        window.advance(cursor, 3 * count, is_utf8);
        count
    }
}

/// The first, the middle and the last digits of some records.
#[inline(always)]
fn parted_digits<S: Simd>(simd: S, codes: &[u8; 3 * GROUP]) -> [[u8; GROUP]; 3] {
    let vector = |index: usize| u8x32::from_slice(simd, &codes[GROUP * index..][..GROUP]);
    let mut parts = [[0; GROUP]; 3];
    for (place, part) in parts.iter_mut().enumerate() {
        // A vector's width is no multiple of 3, so each of every third byte of three vectors has a lane of its own.
        let lanes = |index: usize| mask8x32::from_bitmask(simd, 0x4924_9249 << ((place + index) % 3));
        let mixed = lanes(2).select(vector(2), lanes(1).select(vector(1), vector(0)));
        mixed.swizzle_dyn(u8x32::from_fn(simd, |lane| ((3 * lane + place) % GROUP) as u8)).store_slice(part);
        for code in part {
            *code = digit_value(*code);
        }
    }
    parts
}

/// From a record's last two digits: its step without a cell, and that cell's column and row. It has no table, so
/// that the compiler can turn it into vectors.
#[inline(always)]
fn step_and_cell(middle: u8, last: u8, shape: Shape) -> (PackedStep, u8, u8) {
    let (x, y, direction) = (last >> 4, middle & 7, (last & 1) << 1 | !last >> 1 & 1);
    let step = direction << DIRECTION_SHIFT | ((last >> 2 & 1) * FOUR_BIT);
    (if (x < shape.cols) & (y < shape.rows) & (last & 8 == 0) { step } else { NO_STEP }, x, y)
}

#[inline(always)]
fn digit(cursor: &mut Cursor<'_>, is_utf8: bool) -> Result<u32, Error> {
    let (character, length) = if is_utf8 { first_char(cursor.rest()) } else { (cursor.peek().into(), 1) };
    let value =
        digit_of(character).ok_or_else(|| cursor.unexpected("a verse digit (each record has three)"))?;
    cursor.advance(length, 1);
    Ok(value.into())
}

#[inline]
const fn decode_time(bits: u32) -> Option<u64> {
    let (first, unit) = TIME_RANGES[bits as usize & 7];
    if bits == UNKNOWN_TIME { None } else { Some(first + unit * (bits >> 3) as u64) }
}

/// The same without a table, so that the compiler can turn it into vectors.
#[inline(always)]
fn short_time(bits: u32) -> Millis {
    let (range, count) = (bits & 7, bits >> 3);
    // Each range is four times as coarse as the one before, but for the first; the last two start late.
    let regular = (256 + 3 * count) << (2 * range) >> 2;
    let late = |number: usize| {
        if range == number as u32 { TIME_RANGES[number].0 as u32 - (64 << (2 * number)) } else { 0 }
    };
    let millis = if range == 0 { count } else { regular + late(6) + late(7) };
    if bits == UNKNOWN_TIME { UNKNOWN_MILLIS } else { millis }
}

/// Rounds down to a time that the format can hold. One past the last range is unknown.
fn encode_time(millis: u64) -> u32 {
    let range = TIME_RANGES.iter().rposition(|&(first, _)| first <= millis).unwrap_or(0);
    let (first, unit) = TIME_RANGES[range];
    (((millis - first) / unit).min(255) as u32) << 3 | range as u32
}

const fn encode_step(Step { direction, cell, spawn }: Step, cols: u8) -> u32 {
    let mut code = 0;
    while DIRECTIONS[code] as u8 != direction as u8 {
        code += 1;
    }
    code as u32 | (spawn as u32) << 2 | ((cell.0 % cols) as u32) << 4 | ((cell.0 / cols) as u32) << 7
}

struct VerseWriting;

impl Writing for VerseWriting {
    fn rounds_times(&self) -> bool {
        true
    }

    fn check_start(&self, start: &Grid) -> Result<(), Error> {
        let reason = "verse cannot hold a mid-game start, only an opening of two tiles, each 2 or 4";
        if start.is_opening() { Ok(()) } else { Err(Error::unsupported(reason)) }
    }

    fn start(&self, GameSoFar { board, .. }: &GameSoFar, text: &mut Vec<u8>) {
        text.extend(format!("{}x{}-1_", board.rows(), board.cols()).bytes());
        for (value, index) in board.values().zip(0..).filter(|&(value, _)| value != 0) {
            let step =
                Step { direction: Direction::Up, cell: Cell(index), spawn: Spawn::four_if(value == 4) };
            spell(UNKNOWN_TIME << 10 | encode_step(step, board.shape().cols)).push_to(text);
        }
    }

    fn steps(&self, _: &mut GameSoFar, steps: Steps<'_>, text: &mut Vec<u8>) {
        static UNTIMED: Spellings = {
            let (mut spellings, mut packed) = ([Spelling::EMPTY; _], 0);
            while packed < NO_STEP {
                spellings[packed as usize] = spell(UNKNOWN_TIME << 10 | encode_step(Step::unpack(packed), 4));
                packed += 1;
            }
            spellings
        };
        if steps.shape.is_small() && steps.millis.short.is_empty() {
            return spell_all(&UNTIMED, steps.packed, text);
        }
        for record in steps.iter() {
            let Some(step) = record.step() else { continue };
            let time = record.millis.map_or(UNKNOWN_TIME, encode_time);
            spell(time << 10 | encode_step(step, steps.shape.cols)).push_to(text);
        }
    }

    fn finish(&self, _: &GameSoFar, text: &mut Vec<u8>) {
        text.push(b'\n');
    }
}

#[inline]
const fn spell(record: u32) -> Spelling {
    let (mut spelling, mut shift) = (Spelling::EMPTY, 21);
    while shift > 0 {
        shift -= 7;
        spelling = spelling.with(DIGIT_CODES[(record >> shift & 0x7f) as usize]);
    }
    spelling
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_time_survives_a_round_trip() {
        for bits in 0..=UNKNOWN_TIME {
            assert_eq!(decode_time(bits).map_or(UNKNOWN_TIME, encode_time), bits);
            assert_eq!(decode_time(bits), crate::tape::Short::number(short_time(bits)));
        }
        assert_eq!(decode_time(encode_time(260)), Some(259));
        assert_eq!(decode_time(encode_time(u64::MAX)), None);
    }
}
