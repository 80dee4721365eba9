//! Episode logs of the NYCU Theory of Computer Games course: `TAG@MS|ACTIONS|TAG@MS`.

use super::{
    cursor::Cursor,
    detect::Charset,
    lines::{Recording, place_opening, tag_length},
};
use crate::{Cell, Direction, Error, ErrorKind, Grid, Spawn, Step, outcome::Record};

pub(super) const OTHER_GAMES: &str = "the log may be of another game in this syntax, such as 2584 or Threes";

const MAX_TAG_BYTES: usize = 256;
/// So that any number fits in a `u64`, and the sum of two as well.
const MAX_DIGITS: usize = 18;

pub(super) struct Tcg;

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
        let direction = match cursor.peek() {
            b'U' => Direction::Up,
            b'R' => Direction::Right,
            b'D' => Direction::Down,
            b'L' => Direction::Left,
            _ => return Err(cursor.unexpected("a direction (U, R, D or L)")),
        };
        cursor.advance(1, 1);
        let (reward, slide_millis) = (bracketed(cursor, *b"[]")?, bracketed(cursor, *b"()")?);
        let (step, place_millis) = placement(cursor, direction)?;
        Ok(Some(Record { step, millis: Some(slide_millis + place_millis), reward: Some(reward) }))
    }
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
