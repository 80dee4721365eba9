//! Replays from 2048verse.com: `4x4-1_`, then three digits of base 128 for each record.

mod group;

use std::sync::Arc;

use bstr::ByteSlice;
use encoding_rs::mem::decode_latin1;
use fearless_simd::Simd;

use self::group::Group;
use super::{
    alphabet::{GROUP, WINDOW_BYTES, Window},
    lines::{self, Recording, board_size, place_opening, tag_length},
};
use crate::{
    format::{
        charset::{Charset, LineCharset, OwnCharset, TESTED_BYTES, first_char},
        cursor::Cursor,
        descriptor::Descriptor,
        spelling::{Spelling, Spellings, spell_all},
        writing::{GameSoFar, Writing},
    },
    rules::{Cell, Direction, Error, Grid, NO_STEP, Shape, Spawn, Step},
    tape::{Record, Steps, Tape},
};

pub(crate) const DESCRIPTOR: Descriptor = Descriptor {
    name: "verse",
    is_recording: true,
    has_times: Verse::HAS_TIMES,
    is_read_in_pieces: true,
    hint: None,
    open: lines::open::<Verse>,
    writing: Some(&VerseWriting),
};

const MAX_TAG_BYTES: usize = 256;

/// The tag that the site writes.
const USUAL_TAG: &str = "1";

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

/// The digit that each code of Latin-1 is.
const DIGIT_VALUES: [u8; 256] = {
    let mut values = [NO_DIGIT; _];
    let mut code = u8::MAX;
    while code > 0 {
        values[code as usize] = match code {
            b'0'..=b'9' => code - b'0',
            b'a'..=b'z' => code - b'a' + 10,
            b'A'..=b'Z' => code - b'A' + 36,
            0xc0.. => code - 0xc0 + 62,
            0xa4 => 126,
            0xbe => 127,
            _ => NO_DIGIT,
        };
        code -= 1;
    }
    values
};

const DIGIT_CODES: [u8; 128] = {
    let mut codes = [0; _];
    let mut code = 0;
    while code < DIGIT_VALUES.len() {
        if DIGIT_VALUES[code] != NO_DIGIT {
            codes[DIGIT_VALUES[code] as usize] = code as u8;
        }
        code += 1;
    }
    codes
};

#[derive(Clone)]
struct Verse {
    shape: Shape,
    charset: LineCharset,
}

impl Verse {
    /// Whether the next `bytes` bytes are to be read as UTF-8.
    #[inline(always)]
    fn is_utf8(&mut self, cursor: &mut Cursor<'_>, bytes: usize) -> bool {
        self.charset.for_next(cursor, bytes, OwnCharset { of: |_| Charset::Latin1, is_disguised })
            == Charset::Utf8
    }
}

/// Whether a line is whole records in Latin-1, and not in UTF-8. The digits `Ã¤` are also the UTF-8 of the digit `ä`.
#[inline]
fn is_disguised(text: &[u8], first: usize) -> bool {
    let digits = text[first..].iter().take_while(|&&byte| digit_of(byte.into()).is_some()).count();
    let (line, after) = text.split_at(first + digits);
    let ends_line = after.first().map_or(digits < TESTED_BYTES, u8::is_ascii_whitespace);
    ends_line && line.len().is_multiple_of(3) && !line.chars().count().is_multiple_of(3)
}

#[inline(always)]
fn digit_of(character: char) -> Option<u8> {
    DIGIT_VALUES.get(character as usize).copied().filter(|&value| value != NO_DIGIT)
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

    fn tag(header: &[u8]) -> Option<Arc<str>> {
        let tag = &header[board_size(header)?.2 + 1..];
        let tag = &tag[..tag_length(tag, b'_', MAX_TAG_BYTES)?];
        (tag != USUAL_TAG.as_bytes()).then(|| {
            let tag = str::from_utf8(tag).map_or_else(|_| decode_latin1(tag), Into::into);
            tag.replace(char::is_control, "?").into()
        })
    }

    fn open(cursor: &mut Cursor<'_>) -> Result<(Self, Grid), Error> {
        let (rows, cols, length) = header(cursor.rest()).ok_or_else(|| cursor.unexpected(Self::HEADER))?;
        let shape = Shape::new(rows, cols).map_err(|error| Error::from(error).at(cursor.place()))?;
        cursor.advance_over(length);
        let mut line = Self { shape, charset: LineCharset::default() };
        let start = place_opening(Grid::empty(shape), cursor, |cursor| {
            Ok(line.record(cursor)?.and_then(Record::step))
        })?;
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
        let spawn = bits >> 2 & 3;
        let x = (bits >> 4 & 7) as u8;
        let y = (bits >> 7 & 7) as u8;
        if spawn > 1 {
            return Err(Error::unexpected(format_args!("spawn code {spawn}"), "0 (a 2) or 1 (a 4)").at(place));
        }
        if x >= self.shape.cols() as u8 || y >= self.shape.rows() as u8 {
            return Err(Error::off_board(self.shape, y, x).at(place));
        }
        let direction = DIRECTIONS[bits as usize & 3];
        let step = Step {
            direction,
            cell: Cell::from_bits(y * self.shape.cols() as u8 + x),
            spawn: Spawn::four_if(spawn == 1),
        };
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
        let shape = self.shape;
        let is_utf8 = self.is_utf8(cursor, cursor.up_to_limit(WINDOW_BYTES).len());
        let step_bytes = if shape.is_small() { 1 } else { 2 };
        let wanted = (window.read(simd, cursor, is_utf8) / 3).min(tape.room() / step_bytes);
        let mut count = 0;
        for codes in window.codes.as_chunks().0.iter().take(wanted.div_ceil(GROUP)) {
            let taken = Group::new(simd, codes).append(shape, wanted - count, tape);
            count += taken;
            if taken < GROUP {
                break;
            }
        }
        window.advance(cursor, 3 * count, is_utf8);
        count
    }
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

/// Rounds to the nearest time that the format can hold. A known time never becomes unknown, however long it is.
fn encode_time(millis: u64) -> u32 {
    let range = TIME_RANGES.iter().rposition(|&(first, _)| first <= millis).unwrap_or(0);
    let (first, unit) = TIME_RANGES[range];
    let count = (millis - first).saturating_add(unit / 2) / unit;
    let (range, count) = match TIME_RANGES.get(range + 1) {
        None => (range, count.min(254)),
        // The next range starts at least one unit after this one's last time.
        Some(&(next, _)) if millis > (first + 255 * unit).midpoint(next) => (range + 1, 0),
        Some(_) => (range, count.min(255)),
    };
    (count as u32) << 3 | range as u32
}

const fn encode_step(Step { direction, cell, spawn }: Step, cols: u8) -> u32 {
    let mut code = 0;
    while DIRECTIONS[code] as u8 != direction as u8 {
        code += 1;
    }
    code as u32
        | (spawn as u32) << 2
        | ((cell.bits() % cols) as u32) << 4
        | ((cell.bits() / cols) as u32) << 7
}

struct VerseWriting;

impl Writing for VerseWriting {
    fn check_start(&self, start: &Grid) -> Result<(), Error> {
        let reason = "verse cannot hold a mid-game start, only an opening of two tiles, each 2 or 4";
        if start.is_opening() { Ok(()) } else { Err(Error::unsupported(reason)) }
    }

    fn start(&self, game: &GameSoFar, text: &mut Vec<u8>) {
        self.start_tagged(game, USUAL_TAG, text);
    }

    fn start_tagged(&self, &GameSoFar { board, is_latin1, .. }: &GameSoFar, tag: &str, text: &mut Vec<u8>) {
        // A tag that was read as Latin-1 takes more bytes in UTF-8.
        let tag = &tag[..tag.floor_char_boundary(MAX_TAG_BYTES)];
        let header = format!("{}x{}-{tag}_", board.rows(), board.cols());
        let fits = is_latin1 && encoding_rs::mem::is_str_latin1(tag);
        text.extend_from_slice(&if fits {
            encoding_rs::mem::encode_latin1_lossy(&header)
        } else {
            header.as_bytes().into()
        });
        for (value, index) in board.values().zip(0..).filter(|&(value, _)| value != 0) {
            let step = Step {
                direction: Direction::Up,
                cell: Cell::from_bits(index),
                spawn: Spawn::four_if(value == 4),
            };
            spell(UNKNOWN_TIME << 10 | encode_step(step, board.shape().cols() as u8), is_latin1)
                .push_to(text);
        }
    }

    fn steps(&self, &GameSoFar { is_latin1, .. }: &GameSoFar, steps: Steps<'_>, text: &mut Vec<u8>) {
        static UNTIMED: [Spellings; 2] = {
            let mut spellings = [[Spelling::EMPTY; _]; _];
            let mut packed = 0;
            while packed < NO_STEP {
                let record = UNKNOWN_TIME << 10 | encode_step(Step::unpack(packed), 4);
                spellings[0][packed as usize] = spell(record, false);
                spellings[1][packed as usize] = spell(record, true);
                packed += 1;
            }
            spellings
        };
        if steps.shape.is_small() && steps.millis.short.is_empty() {
            return spell_all(&UNTIMED[usize::from(is_latin1)], steps.packed, text);
        }
        for (record, millis) in steps.iter().zip(steps.millis.iter()) {
            let Some(step) = record.step() else { continue };
            let time = millis.map_or(UNKNOWN_TIME, encode_time);
            spell(time << 10 | encode_step(step, steps.shape.cols() as u8), is_latin1).push_to(text);
        }
    }

    fn finish(&self, _: &GameSoFar, text: &mut Vec<u8>) {
        text.push(b'\n');
    }
}

#[inline]
const fn spell(record: u32, is_latin1: bool) -> Spelling {
    let mut spelling = Spelling::EMPTY;
    let mut shift = 21;
    while shift > 0 {
        shift -= 7;
        let code = DIGIT_CODES[(record >> shift & 0x7f) as usize];
        spelling = if is_latin1 { spelling.with(code) } else { spelling.with_utf8(code) };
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
        }
    }

    #[test]
    fn a_time_is_rounded_to_the_nearest_that_can_be_held() {
        let mut held: Vec<u64> = (0..UNKNOWN_TIME).filter_map(decode_time).collect();
        held.sort_unstable();
        let rounded = |millis| decode_time(encode_time(millis)).unwrap();
        for &[low, high] in held.array_windows() {
            for millis in [low + 1, low.midpoint(high), low.midpoint(high) + 1, high - 1] {
                assert_eq!(rounded(millis).abs_diff(millis), (millis - low).min(high - millis), "{millis}");
            }
        }
        assert_eq!([4_186_606, u64::MAX].map(rounded), [4_174_318; 2]);
    }
}
