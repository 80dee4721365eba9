//! Episode logs of the NYCU Theory of Computer Games course: `TAG@MS|ACTIONS|TAG@MS`.

use fearless_simd::Simd;

use super::{
    charset::Charset,
    cursor::Cursor,
    descriptor::Descriptor,
    lines::{self, Recording, place_opening, tag_length},
};
use crate::{
    Cell, Direction, Error, ErrorKind, Grid, Spawn, Step,
    columns::Record,
    step::{DIRECTION_SHIFT, FOUR_BIT, NO_STEP, PackedStep},
    tape::Tape,
};

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    name: "tcg",
    is_recording: true,
    has_times: Tcg::HAS_TIMES,
    hint: Some(OTHER_GAMES),
    open: lines::open::<Tcg>,
    writing: None,
};

const OTHER_GAMES: &str = "the log may be of another game in this syntax, such as 2584 or Threes";

const MAX_TAG_BYTES: usize = 256;
/// So that any number fits in a `u64`, and the sum of two as well.
const MAX_DIGITS: usize = 18;

/// What each byte adds to a packed step: as a direction, as a cell, and as a tile.
static PARTS: [[PackedStep; 256]; 3] = {
    let (mut parts, mut byte) = ([[NO_STEP; 256]; 3], 0_u8);
    while byte < 128 {
        if let Some(direction) = direction(byte) {
            parts[0][byte as usize] = (direction as u8) << DIRECTION_SHIFT;
        }
        if let Some(cell) = (byte as char).to_digit(16) {
            parts[1][byte as usize] = cell as u8;
        }
        byte += 1;
    }
    (parts[2][b'1' as usize], parts[2][b'2' as usize]) = (0, FOUR_BIT);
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

    fn open(cursor: &mut Cursor<'_>, _: Charset) -> Result<(Self, Grid), Error> {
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
        let (reward, slide_millis) = (bracketed(cursor, *b"[]")?, bracketed(cursor, *b"()")?);
        let (step, place_millis) = placement(cursor, direction)?;
        Ok(Some(Record { millis: Some(slide_millis + place_millis), reward: Some(reward), ..step.into() }))
    }

    #[inline(always)]
    fn ordinary_records<S: Simd>(&mut self, _: S, cursor: &mut Cursor<'_>, tape: &mut Tape) -> usize {
        const BLOCK: usize = 256;
        let (mut packed, mut rewards, mut millis) = ([0; BLOCK], [0; BLOCK], [0; BLOCK]);
        let (text, mut end, mut count) = (cursor.up_to_limit(usize::MAX), 0, 0);
        let room = tape.room().min(BLOCK);
        while count < room
            && let Some(record) = text[end..].first_chunk()
            && let Some((length, step)) = ordinary_record(record, &mut rewards[count], &mut millis[count])
        {
            packed[count] = step;
            (end, count) = (end + length, count + 1);
        }
        tape.columns.packed.extend_from_slice(&packed[..count]);
        tape.columns.rewards.extend_from_slice(&rewards[..count]);
        tape.columns.millis.extend_from_slice(&millis[..if tape.keeps_times { count } else { 0 }]);
        cursor.advance(end, end);
        count
    }
}

/// The length and the step of a record that has short numbers, and another record after it.
#[inline(always)]
fn ordinary_record(text: &[u8; 48], reward: &mut u64, millis: &mut u64) -> Option<(usize, PackedStep)> {
    let number = |start: usize, brackets| short_number(text[start..].first_chunk()?, brackets);
    let mut end = 2;
    let add = |start: usize, brackets, sum: &mut u64| {
        number(start, brackets).map(|(length, value)| {
            *sum += value;
            start + length
        })
    };
    // Whether there is a reward is a toss-up, but most logs have nearly all of their times or nearly none.
    end = add(end, *b"[]", reward)?;
    if text[end] == b'(' {
        end = add(end, *b"()", millis)?;
    }
    let step = PARTS[0][usize::from(text[1])]
        | PARTS[1][usize::from(text[end])]
        | PARTS[2][usize::from(text[end + 1])];
    end += 2;
    if text[end] == b'(' {
        end = add(end, *b"()", millis)?;
    }
    ((text[0] == b'#') & (text[end] == b'#') & (step < NO_STEP)).then_some((end, step))
}

/// The length and the value of up to six digits in brackets, or zeros if no bracket opens. It has no branch.
#[inline(always)]
fn short_number(text: &[u8; 8], [open, close]: [u8; 2]) -> Option<(usize, u64)> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let word = u64::from_le_bytes(*text);
    let is_open = text[0] == open;
    let digits = (word ^ (ONES * u64::from(b'0'))) >> 8;
    let others = (digits.wrapping_add(ONES * 0x76) | digits | 0x80 << 48) & (ONES * 0x80);
    let count = others.trailing_zeros() / 8;
    let is_closed = (count > 0) & ((word >> (8 * count + 8)) as u8 == close);
    // Each line joins neighbours: digits into pairs, pairs into fours, and then the two fours.
    let value = digits << 8 << (56 - 8 * count);
    let value = (value.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let value = (value.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let value = value.wrapping_mul(10_000 << 32 | 1) >> 32;
    (is_closed | !is_open).then_some(std::hint::select_unpredictable(
        is_open,
        (count as usize + 2, value),
        (0, 0),
    ))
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
    let step = Step { direction, cell: Cell(cell as u8), spawn: Spawn::four_if(exponent == b'2') };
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
