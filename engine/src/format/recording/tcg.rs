//! Episode logs of the NYCU Theory of Computer Games course: `TAG@MS|ACTIONS|TAG@MS`.
//!
//! The fast path finds every `#` of a window with vectors. Each two of them bound a record, so the records are then
//! read without waiting for one another, and a record's length says whether it has more than a reward.

use fearless_simd::prelude::*;
use once_cell::sync::Lazy;

use super::alphabet::Window;
use super::lines::{self, Recording, place_opening, tag_length};
use crate::{
    format::{cursor::Cursor, descriptor::Descriptor, digits::leading_digits},
    rules::{
        Cell, DIRECTION_SHIFT, Direction, Error, ErrorKind, FOUR_BIT, Grid, NO_STEP, PackedStep, Spawn, Step,
    },
    tape::{Record, Tape},
};

pub(crate) const DESCRIPTOR: Descriptor = Descriptor {
    name: "tcg",
    is_recording: true,
    has_times: Tcg::HAS_TIMES,
    is_read_in_pieces: true,
    hint: Some(OTHER_GAMES),
    open: lines::open::<Tcg>,
    writing: None,
};

const OTHER_GAMES: &str = "the log may be of another game in this syntax, such as 2584 or Threes";

const MAX_TAG_BYTES: usize = 256;
/// A number may have this many digits, so that it fits in a `u64`, as does the sum of two.
const MAX_DIGITS: usize = 18;

/// The fast path reads this much at a time.
const WINDOW_BYTES: usize = 2048;
const MIN_RECORD_BYTES: usize = "#U01".len();
const MAX_RECORDS: usize = WINDOW_BYTES / MIN_RECORD_BYTES;
/// The fast path looks this many bytes past the start of a record.
const RECORD_REACH: usize = 32;

/// What each byte adds to a packed step: as a direction, as a cell, and as a tile.
static PARTS: [[PackedStep; 256]; 3] = {
    let mut parts = [[NO_STEP; 256]; 3];
    let mut byte = 0_u8;
    while byte < 128 {
        if let Some(direction) = direction(byte) {
            parts[0][byte as usize] = (direction as u8) << DIRECTION_SHIFT;
        }
        if let Some(cell) = (byte as char).to_digit(16) {
            parts[1][byte as usize] = cell as u8;
        }
        byte += 1;
    }
    parts[2][b'1' as usize] = 0;
    parts[2][b'2' as usize] = FOUR_BIT;
    parts
};

const fn direction(letter: u8) -> Option<Direction> {
    match letter {
        b'U' => Some(Direction::Up),
        b'R' => Some(Direction::Right),
        b'D' => Some(Direction::Down),
        b'L' => Some(Direction::Left),
        _ => None,
    }
}

#[derive(Clone)]
struct Tcg;

#[inline]
fn digit_count(text: &[u8]) -> Option<usize> {
    let count = text.iter().take(MAX_DIGITS + 1).take_while(|byte| byte.is_ascii_digit()).count();
    (1..=MAX_DIGITS).contains(&count).then_some(count)
}

/// The length of the `TAG@MS` that starts a text.
fn stamp_length(text: &[u8]) -> Option<usize> {
    // The tag may hold an `@` of its own, as an e-mail address does.
    let first_at = tag_length(text, b'@', MAX_TAG_BYTES)?;
    let stamp = text.iter().take(MAX_TAG_BYTES + MAX_DIGITS + 1).take_while(|byte| !b"|\n\r".contains(byte));
    let stamp = &text[..stamp.count()];
    let at = first_at + stamp.get(first_at..)?.iter().rposition(|&byte| byte == b'@')?;
    Some(at + 1 + digit_count(&text[at + 1..])?)
}

impl Recording for Tcg {
    const HEADER: &str = "a tcg header (`TAG@MS|`)";
    const HAS_TIMES: bool = true;

    fn recognises(text: &[u8]) -> bool {
        stamp_length(text).is_some_and(|length| text.get(length) == Some(&b'|'))
    }

    fn open(cursor: &mut Cursor<'_>) -> Result<(Self, Grid), Error> {
        let stamp = stamp_length(cursor.rest()).ok_or_else(|| cursor.unexpected(Self::HEADER))?;
        cursor.advance_over(stamp + 1);
        let opening_tile = |cursor: &mut Cursor<'_>| Ok(Some(placement(cursor, Direction::Up)?.0));
        Ok((Self, place_opening(Grid::from_4x4([0; 16]), cursor, opening_tile)?))
    }

    #[inline(always)]
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Result<Option<Record>, Error> {
        if cursor.take(b'|') {
            let stamp = stamp_length(cursor.rest());
            cursor.advance_over(stamp.ok_or_else(|| cursor.unexpected_text(12, "the closing `TAG@MS`"))?);
            return Ok(None);
        }
        if !cursor.take(b'#') {
            return Err(bad_action(cursor, "a slide (`#U`, `#R`, `#D` or `#L`) or the closing `|`"));
        }
        let direction =
            direction(cursor.peek()).ok_or_else(|| cursor.unexpected("a direction (U, R, D or L)"))?;
        cursor.advance(1, 1);
        let reward = bracketed(cursor, *b"[]")?;
        let slide_millis = bracketed(cursor, *b"()")?;
        if cursor.peek() == b'|' {
            return Ok(Some(Record {
                direction,
                tile: None,
                millis: Some(slide_millis),
                reward: Some(reward),
            }));
        }
        let (step, place_millis) = placement(cursor, direction)?;
        Ok(Some(Record { millis: Some(slide_millis + place_millis), reward: Some(reward), ..step.into() }))
    }

    #[inline(always)]
    fn ordinary_records<S: Simd>(
        &mut self,
        simd: S,
        cursor: &mut Cursor<'_>,
        tape: &mut Tape,
        _: &mut Window,
    ) -> usize {
        let text = cursor.up_to_limit(WINDOW_BYTES + RECORD_REACH);
        let mut starts = [0; MAX_RECORDS + 1];
        let mut found = 0;
        // Knowing where each record starts, the processor can work on several at once.
        for (index, bytes) in
            text[..text.len().saturating_sub(RECORD_REACH)].chunks_exact(S::u8s::LEN).enumerate()
        {
            let bytes = S::u8s::from_slice(simd, bytes);
            let mut hashes = bytes.simd_eq(b'#').to_bitmask();
            let count = hashes.count_ones() as usize;
            if count > S::u8s::LEN / MIN_RECORD_BYTES || bytes.simd_eq(b'|').any_true() {
                break;
            }
            for start in &mut starts[found..][..S::u8s::LEN / MIN_RECORD_BYTES] {
                *start = (index * S::u8s::LEN) as u16 + hashes.trailing_zeros() as u16;
                hashes &= hashes.wrapping_sub(1);
            }
            found += count;
        }
        let found = if text.starts_with(b"#") { found.min(tape.room().saturating_add(1)) } else { 0 };

        let mut packed = [0; MAX_RECORDS];
        let mut rewards = [0; MAX_RECORDS];
        let mut times = [0; MAX_RECORDS];
        let columns = &mut tape.columns;
        let mut count = 0;
        let outputs = packed.iter_mut().zip(&mut rewards).zip(&mut times);
        for (&[start, end], ((step, short_reward), short_millis)) in
            starts[..found].array_windows().zip(outputs)
        {
            let Some((record, reward, millis)) = ordinary_record(&text[start.into()..], (end - start).into())
            else {
                break;
            };
            *step = record;
            *short_reward = columns.rewards.shorten(Some(reward));
            if millis > 0 && tape.keeps_times {
                *short_millis = columns.millis.shorten(Some(millis));
            }
            count += 1;
        }
        columns.packed.extend_from_slice(&packed[..count]);
        columns.rewards.short.extend_from_slice(&rewards[..count]);
        columns.millis.short.extend_from_slice(&times[..if tape.keeps_times { count } else { 0 }]);
        let bytes = if count > 0 { starts[count].into() } else { 0 };
        cursor.advance(bytes, bytes);
        count
    }
}

/// The step, the reward and the time of a record of this length that has short numbers.
#[inline(always)]
fn ordinary_record(text: &[u8], length: usize) -> Option<(PackedStep, u64, u64)> {
    let text: &[u8; RECORD_REACH] = text.first_chunk()?;
    let number = |start: usize, brackets| short_number(text[start..].first_chunk()?, brackets);
    let (bytes, reward) = usual_reward(text, length).or_else(|| number(2, *b"[]"))?;
    let mut placement = 2 + bytes;
    let mut end = 4 + bytes;
    let mut millis = 0;
    // Whether there is a reward is a toss-up, but most logs have nearly all of their times or nearly none.
    if end != length {
        let (slide_bytes, slide_millis) = number(placement, *b"()")?;
        let (place_bytes, place_millis) = number(end + slide_bytes, *b"()")?;
        placement += slide_bytes;
        end += slide_bytes + place_bytes;
        millis = slide_millis + place_millis;
    }
    let part = |kind: usize, offset: usize| PARTS[kind][usize::from(text[offset])];
    let step = part(0, 1) | part(1, placement) | part(2, placement + 1);
    (end == length && step < NO_STEP).then_some((step, reward, millis))
}

/// The length and the value of a reward below 1,024, if a record of this length has nothing else between its slide
/// and its placement. Looking the text up is quicker than reading it.
#[inline(always)]
fn usual_reward(text: &[u8; RECORD_REACH], length: usize) -> Option<(usize, u64)> {
    const SLOT_BITS: u32 = 10;
    /// Six bytes of text, then their count, and room for a quarter of the reward.
    fn key(text: u64, bytes: usize) -> (u64, usize) {
        let key = text & ((1 << (8 * bytes)) - 1) | (bytes as u64) << 48;
        (key, (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize)
    }
    // Where two meet in a slot, the smaller and so commoner stays. A free slot stands for no reward.
    static REWARDS: Lazy<[u64; 1 << SLOT_BITS]> = Lazy::new(|| {
        let mut slots = [0; _];
        for quarter in (0..256_u64).rev() {
            let text = if quarter > 0 { format!("[{}]", 4 * quarter) } else { String::new() };
            let (key, slot) =
                key(text.bytes().rfold(0, |word, byte| word << 8 | u64::from(byte)), text.len());
            slots[slot] = key | quarter << 56;
        }
        slots
    });
    let bytes = length.checked_sub(MIN_RECORD_BYTES).filter(|&bytes| bytes <= 6)?;
    let (key, slot) = key(u64::from_le_bytes(*text[2..].first_chunk()?), bytes);
    let found = REWARDS[slot];
    (found << 8 == key << 8).then_some((bytes, 4 * (found >> 56)))
}

/// The length and the value of up to six digits in brackets, or zeros if no bracket opens. It has no branch.
#[inline(always)]
fn short_number(text: &[u8; 8], [open, close]: [u8; 2]) -> Option<(usize, u64)> {
    let word = u64::from_le_bytes(*text);
    let is_open = text[0] == open;
    let (value, count) = leading_digits(word >> 8);
    let is_closed = (count > 0) & ((word >> 8 >> (8 * count)) as u8 == close);
    let if_open = u64::from(is_open).wrapping_neg();
    (is_closed | !is_open).then_some(((count + 2) & if_open as usize, u64::from(value) & if_open))
}

/// Reads the placement that follows a slide in this direction, and its time.
#[inline(always)]
fn placement(cursor: &mut Cursor<'_>, direction: Direction) -> Result<(Step, u64), Error> {
    let cell = char::from(cursor.peek()).to_digit(16);
    let cell = cell.ok_or_else(|| bad_action(cursor, "a placement (a cell from 0 to F, then 1 or 2)"))?;
    cursor.advance(1, 1);
    let exponent = cursor.peek();
    if !matches!(exponent, b'1' | b'2') {
        return Err(bad_action(cursor, "a tile (1 for a 2, or 2 for a 4)"));
    }
    cursor.advance(1, 1);
    let place = cursor.place();
    let reward = bracketed(cursor, *b"[]")?;
    if reward != 0 {
        let reason = format!("a placement scores nothing, but the reward is {reward}");
        return Err(Error::new(ErrorKind::Score, reason).with_hint(OTHER_GAMES).at(place));
    }
    let step = Step { direction, cell: Cell::from_bits(cell as u8), spawn: Spawn::four_if(exponent == b'2') };
    Ok((step, bracketed(cursor, *b"()")?))
}

/// A number between these brackets, or 0 if they are left out.
#[inline(always)]
fn bracketed(cursor: &mut Cursor<'_>, [open, close]: [u8; 2]) -> Result<u64, Error> {
    if !cursor.take(open) {
        return Ok(0);
    }
    let count = digit_count(cursor.rest()).ok_or_else(|| cursor.unexpected("a number of 1 to 18 digits"))?;
    let number = cursor.rest()[..count].iter().fold(0, |number, digit| 10 * number + u64::from(digit - b'0'));
    cursor.advance(count, count);
    if cursor.take(close) { Ok(number) } else { Err(cursor.unexpected(&format!("`{}`", char::from(close)))) }
}

/// Other games have other tiles and openings, which show as a digit in the wrong place.
#[cold]
fn bad_action(cursor: &Cursor<'_>, expected: &str) -> Error {
    let error = cursor.unexpected(expected);
    if cursor.peek().is_ascii_hexdigit() { error.with_hint(OTHER_GAMES) } else { error }
}
