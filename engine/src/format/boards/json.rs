//! JSON: one document of any size, or one a line.
//!
//! `serde_json` decodes the strings and numbers. The nesting is followed here, since a reader must stop at the
//! end of any chunk and know the place of every board, and `serde_json` can do neither.

use super::{
    cell::{self, NOT_WHOLE, Numbers, Symbol},
    record::{Field, Key, Records},
};
use crate::{
    Error, Place,
    format::cursor::{Cursor, is_line_end},
};

pub(super) const MAX_DEPTH: usize = 128;

/// A longer string is no board, no direction and no useful name, and is passed over.
const MAX_STRING_BYTES: usize = 512;
const MAX_SCALAR_BYTES: usize = 64;

/// A key has its path's hash in the high bits and its depth in the lowest byte.
const ROOT: Key = 0;

fn child(parent: Key, name: &[u8]) -> Key {
    // `game_1` and `game_2` are one path, as the items of an array are.
    let name = name.iter().filter(|byte| !byte.is_ascii_digit());
    let hash = name.fold(parent ^ 0xcbf2_9ce4, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
    });
    hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) & !0xff | ((parent & 0xff) + 1)
}

/// A value that might be a direction has another key than a board in the same place.
fn symbol_key(key: Key) -> Key {
    key ^ 1 << 63
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Json {
    open: Vec<Container>,
    due: Due,
    /// The name of the member that is being read.
    member: Key,
    /// A value has ended at the top, so after an error the next line is likely to start another.
    has_many_values: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Due {
    #[default]
    Value,
    ValueOrEnd,
    Name,
    NameOrEnd,
    Colon,
    CommaOrEnd,
    /// The rest of a long string.
    Quote {
        is_name: bool,
    },
    /// After an error: a line that starts a value.
    NextLine,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Container {
    key: Key,
    /// The key of its items, if it is an array.
    items: Option<Key>,
    place: Place,
    length: usize,
    /// Its first numbers, or those of its rows. `count` goes on past them.
    numbers: Numbers,
    count: usize,
    rows: usize,
    /// It has an item that is neither a number nor a row of four.
    is_mixed: bool,
    has_board: bool,
}

impl Container {
    #[inline]
    fn add(&mut self, numbers: &[u64]) {
        for &number in numbers {
            self.numbers[self.count % 16] = number;
            self.count += 1;
        }
    }
}

impl Json {
    pub(super) fn has_many_values(&self) -> bool {
        self.has_many_values
    }

    pub(super) fn at_top(has_many_values: bool) -> Self {
        Self { has_many_values, ..Self::default() }
    }

    /// Reads one token. An error means that the text is nested too deep to go on.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        cursor: &mut Cursor<'_>,
        records: &mut impl Records,
    ) -> Result<(), Error> {
        let (byte, is_array) = (cursor.peek(), self.open.last().map(|open| open.items.is_some()));
        match (self.due, byte) {
            (Due::Quote { is_name }, _) => self.skip_string(is_name, cursor, records),
            (_, b'\n' | b'\r') => cursor.take_line_end(),
            (Due::NextLine, b'{' | b'[') if cursor.place().column == 1 => self.due = Due::Value,
            (Due::NextLine, _) => _ = cursor.skip_line(),
            (_, b' ' | b'\t') | (Due::Colon, b':') => {
                cursor.advance(1, 1);
                self.due = if byte == b':' { Due::Value } else { self.due };
            }
            (Due::CommaOrEnd, b',') => {
                cursor.advance(1, 1);
                self.due = if is_array == Some(true) { Due::Value } else { Due::Name };
            }
            (Due::ValueOrEnd | Due::CommaOrEnd, b']') if is_array == Some(true) => {
                self.close(cursor, records)
            }
            (Due::NameOrEnd | Due::CommaOrEnd, b'}') if is_array == Some(false) => {
                self.close(cursor, records)
            }
            // Where a line was cut short, the next is a document of its own and no part of it.
            (_, b'{' | b'[')
                if self.has_many_values
                    && is_array.is_some()
                    && self.open[0].place.line + 1 == cursor.place().line
                    && cursor.place().column == 1
                    && self.open[0].length > 0 =>
            {
                self.fail(cursor.unexpected("the rest of the line before"), records);
            }
            (Due::Value | Due::ValueOrEnd, b'{' | b'[') => return self.open(byte == b'[', cursor),
            (Due::Value | Due::ValueOrEnd | Due::Name | Due::NameOrEnd, b'"') => self.string(cursor, records),
            (Due::Value, _) if is_array.is_none() => {
                // Between documents: a comma, a BOM, a title or a comment.
                if !cursor.take(b',') && !cursor.take_bom() {
                    cursor.skip_line();
                    self.due = Due::NextLine;
                }
            }
            (Due::Value | Due::ValueOrEnd, _) => self.scalar(cursor, records),
            _ => self.fail(cursor.unexpected("the rest of the JSON"), records),
        }
        Ok(())
    }

    pub(super) fn finish(&mut self, cursor: &Cursor<'_>, records: &mut impl Records) {
        if !self.open.is_empty() {
            self.fail(
                Error::unexpected("the end of the input", "the rest of the JSON").at(cursor.place()),
                records,
            );
        }
    }

    fn fail(&mut self, error: Error, records: &mut impl Records) {
        self.open.drain(..).rev().for_each(|open| records.end(open.key));
        records.fail(error);
        (self.due, self.member) = (Due::NextLine, ROOT);
    }

    /// Of the value that is next.
    #[inline]
    fn key(&self) -> Key {
        self.open.last().map_or(ROOT, |open| open.items.unwrap_or(self.member))
    }

    fn open(&mut self, is_array: bool, cursor: &mut Cursor<'_>) -> Result<(), Error> {
        let (key, place) = (self.key(), cursor.place());
        if self.open.len() == MAX_DEPTH {
            return Err(Error::unexpected(
                format_args!("JSON nested more than {MAX_DEPTH} deep"),
                "a log of boards",
            )
            .at(place));
        }
        cursor.advance(1, 1);
        let items = is_array.then(|| child(key, b"[]"));
        self.open.push(Container {
            key,
            items,
            place,
            length: 0,
            numbers: [0; 16],
            count: 0,
            rows: 0,
            is_mixed: !is_array,
            has_board: false,
        });
        self.due = if is_array { Due::ValueOrEnd } else { Due::NameOrEnd };
        Ok(())
    }

    fn close(&mut self, cursor: &mut Cursor<'_>, records: &mut impl Records) {
        cursor.advance(1, 1);
        let Some(closed) = self.open.pop() else { return };
        let Container { key, place, numbers, count, rows, is_mixed, .. } = closed;
        let is_board = !is_mixed && count == 16 && matches!(rows, 0 | 4);
        if is_board {
            records.field(key, Field::Board(numbers, place));
        } else if closed.items.is_some()
            && closed.length > 0
            && records.keys().is_some_and(|keys| keys.board == key || keys.after == Some(key))
        {
            let error = Error::unexpected("another list", "a board: 16 numbers, or four rows of four");
            records.field(key, Field::Damaged(error.at(place)));
        }
        records.end(key);
        let is_row = !is_mixed && (count, rows) == (4, 0);
        if let Some(parent) = self.open.last_mut() {
            parent.rows += 1;
            parent.has_board |= is_board;
        }
        self.end_value(is_row.then(|| &numbers[..4]));
    }

    #[inline(always)]
    fn end_value(&mut self, numbers: Option<&[u64]>) {
        let Some(parent) = self.open.last_mut() else {
            return *self = Self { open: std::mem::take(&mut self.open), ..Self::at_top(true) };
        };
        parent.length += 1;
        parent.is_mixed |= numbers.is_none();
        parent.add(numbers.unwrap_or_default());
        self.due = Due::CommaOrEnd;
    }

    /// Offers a value as a direction. One that is none still holds its place in a list of them.
    #[inline(always)]
    fn offer_symbol(&self, text: &[u8], records: &mut impl Records) {
        // In a tuple such as `[board, action, reward]`, the index tells the items apart.
        let key = match self.open.last() {
            Some(tuple) if tuple.has_board && tuple.items.is_some() => {
                self.key() ^ (tuple.length as Key % 16) << 8
            }
            _ => self.key(),
        };
        if records.keys().is_none_or(|keys| keys.direction == Some(symbol_key(key))) {
            records.field(symbol_key(key), Symbol::of(text).map_or(Field::Other, Field::Symbol));
        }
    }

    #[inline(always)]
    fn scalar(&mut self, cursor: &mut Cursor<'_>, records: &mut impl Records) {
        let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        let text = &cursor.rest()[..cursor.rest().iter().take(MAX_SCALAR_BYTES).take_while(is_part).count()];
        let number = match text {
            b"null" => Some(0),
            // The last three are not JSON, but Python writes them.
            b"true" | b"false" | b"NaN" | b"Infinity" | b"-Infinity" => None,
            [b'0'..=b'9', ..] if text.iter().all(u8::is_ascii_digit) => cell::number(text),
            _ if serde_json::from_slice::<f64>(text).is_ok() => cell::number(text).or(Some(NOT_WHOLE)),
            _ => return self.fail(cursor.unexpected_text(text.len().clamp(1, 12), "a JSON value"), records),
        };
        self.offer_symbol(text, records);
        cursor.advance(text.len(), text.len());
        self.end_value(number.as_ref().map(std::slice::from_ref));
    }

    fn string(&mut self, cursor: &mut Cursor<'_>, records: &mut impl Records) {
        let (is_name, place) = (matches!(self.due, Due::Name | Due::NameOrEnd), cursor.place());
        let text = &cursor.rest()[..cursor.rest().len().min(MAX_STRING_BYTES)];
        let Some(length) = string_length(text) else {
            cursor.advance(1, 1);
            return self.due = Due::Quote { is_name };
        };
        let decoded = text[..length]
            .contains(&b'\\')
            .then(|| serde_json::from_slice::<String>(&text[..length]).ok())
            .flatten();
        let text = decoded.as_ref().map_or(&text[1..length - 1], |decoded| decoded.as_bytes());
        cursor.advance_over(length);
        self.end_string(is_name, text, place, records);
    }

    fn end_string(&mut self, is_name: bool, text: &[u8], place: Place, records: &mut impl Records) {
        if is_name {
            self.member = child(self.open.last().map_or(ROOT, |open| open.key), text);
            return self.due = Due::Colon;
        }
        let key = self.key();
        if records.keys().is_none_or(|keys| keys.board == key || keys.after == Some(key))
            && let Some(numbers) = cell::list(text)
        {
            records.field(key, Field::Board(numbers, place));
        }
        self.offer_symbol(text, records);
        self.end_value(cell::number(text).as_ref().map(std::slice::from_ref));
    }

    fn skip_string(&mut self, is_name: bool, cursor: &mut Cursor<'_>, records: &mut impl Records) {
        match *cursor.rest() {
            [b'"', ..] => {
                cursor.advance(1, 1);
                self.end_string(is_name, b"", cursor.place(), records);
            }
            [b'\\', b'"' | b'\\', ..] => cursor.advance(2, 2),
            [b'\n' | b'\r', ..] => self.fail(cursor.unexpected("the end of a string"), records),
            _ => {
                let text = cursor.up_to_limit(usize::MAX);
                let length = 1 + text[1..].iter().take_while(|byte| !b"\"\\\n\r".contains(byte)).count();
                cursor.advance(length, text[..length].iter().filter(|&&byte| byte & 0xc0 != 0x80).count());
            }
        }
    }
}

/// With both quotes, if the string ends on this line of the text.
fn string_length(text: &[u8]) -> Option<usize> {
    let mut end = 1;
    loop {
        match *text.get(end)? {
            b'"' => return Some(end + 1),
            b'\\' if !text.get(end + 1).copied().is_some_and(is_line_end) => end += 2,
            byte if is_line_end(byte) => return None,
            _ => end += 1,
        }
    }
}
