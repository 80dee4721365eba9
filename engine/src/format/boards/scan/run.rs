//! Gathers values into rows.

use super::{MIN_BOARD_CELLS, Scanner, order};
use crate::{
    format::boards::{
        name::Name,
        row::{Field, Flags, Kind, Row},
        value::Value,
    },
    rules::{MAX_SIDE, Place},
};

/// A name that waits for its value: a key, or a word of prose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label {
    pub(super) name: Name,
    /// Names that differ only in their numbers, such as `game_1` and `game_20`, have one key, and so do all ids.
    pub(super) key: u32,
    pub(super) has_colon: bool,
    is_direction: bool,
    is_numbered: bool,
}

impl Label {
    pub(super) const NONE: Self =
        Self { name: Name::NONE, key: 0, has_colon: false, is_direction: false, is_numbered: false };

    fn of(text: &[u8], has_colon: bool) -> Self {
        const LONG_ID: usize = 20;
        let is_hexadecimal = || text.iter().all(|&byte| byte.is_ascii_hexdigit() || byte == b'-');
        let is_id = text.len() >= 4
            && (text.len() >= LONG_ID || is_hexadecimal())
            && text.iter().any(u8::is_ascii_digit);
        let mut key = 1_u32;
        let mut is_in_number = false;
        for &byte in if is_id { b"0" } else { text } {
            let is_digit = byte.is_ascii_digit();
            if !(is_in_number && is_digit) {
                key = key.wrapping_mul(131).wrapping_add(if is_digit { b'0' } else { byte }.into());
            }
            is_in_number = is_digit;
        }
        Self {
            name: Name::of(text),
            key,
            has_colon,
            is_direction: false,
            is_numbered: text.iter().any(u8::is_ascii_digit),
        }
    }

    /// The word before says which score is meant, as in `Best score`.
    fn after(self, before: Self) -> Self {
        if self.name.is_score && !before.has_colon && before.name.is_of_many_games() {
            return Self::of(&[before.name.bytes(), self.name.bytes()].join(&b' '), self.has_colon);
        }
        self
    }
}

/// A run of numbers that has not ended, and so is not yet a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Run {
    pub(super) length: usize,
    pub(super) place: Place,
    column: u16,
    delimiters: u16,
    label: Label,
    flags: Flags,
}

impl Run {
    pub(super) const NONE: Self = Self {
        length: 0,
        place: Place::START,
        column: 0,
        delimiters: 0,
        label: Label::NONE,
        flags: Flags::empty(),
    };

    pub(super) fn is_named_number(&self) -> bool {
        self.length == 1 && self.label.has_colon
    }
}

impl Scanner {
    #[inline(always)]
    pub(super) fn name(&mut self, text: &[u8]) {
        // Named numbers stay together, as they may be the cells of a board.
        if !self.frame.is_object() {
            self.end_run();
        }
        self.frame.has_names = true;
        self.label = Label::of(text, true).after(self.label);
        (self.line.has_text, self.line.is_cell_filled) = (true, true);
    }

    #[inline(always)]
    pub(super) fn value(&mut self, value: Value, text: &[u8], is_quoted: bool, place: Place) {
        if self.label.name.is_score && self.frame.is_line() && [&b"is"[..], b"was", b"of"].contains(&text) {
            return;
        }
        let label = std::mem::replace(&mut self.label, Label::NONE);
        self.frame.has_values = true;
        self.frame.has_prose |= value.is_text() && !is_quoted && !label.has_colon && value.symbol().is_none();
        self.line.has_text |= !text.is_empty();
        // Numbered keys, such as `c1` to `c16`, make a run of their own, whatever stands under them.
        let is_numbered = self.frame.is_object() && label.is_numbered;
        if self.frame.is_object() && is_numbered != self.run.label.is_numbered {
            self.end_run();
        }
        if value.is_text() && !self.frame.is_list() && !is_numbered {
            self.end_run();
            self.word(value, text, label, place);
        } else {
            if self.frame.is_line() && std::mem::replace(&mut self.line.has_number_in_cell, true) {
                self.line.extra_numbers = self.line.extra_numbers.saturating_add(1);
            }
            let name = if label.is_direction { Label::NONE } else { label };
            self.line.has_named_number |= self.frame.is_line() && name.key != 0;
            self.extend_run(value, name, place);
            let is_decimal =
                || text.contains(&b'.') || str::from_utf8(text).unwrap_or("").parse().ok() == value.number();
            let flags = if text.len() >= 16 && !is_decimal() { Flags::HEXADECIMAL } else { Flags::empty() };
            self.run.flags |= flags;
            if self.frame.is_object() {
                self.push_single(self.frame.field.member(label.key), label.name, place).flags |= flags;
            }
        }
        self.line.items = self.line.items.saturating_add(self.frame.is_line().into());
        self.line.is_cell_filled = true;
    }

    /// Of prose, only what may be a direction, a heading or a named value is kept.
    fn word(&mut self, value: Value, text: &[u8], label: Label, place: Place) {
        if self.frame.is_object() {
            self.rows.cells.push(value);
            self.push_single(self.frame.field.member(label.key), label.name, place);
            return;
        }
        let symbol = value.symbol();
        let own = Label { is_direction: symbol.is_some(), ..Label::of(text, false) };
        self.label = own.after(label);
        let starts_cell = !self.line.is_cell_filled;
        let goes_on = self.rows.list[self.ready..].last().is_some_and(|row| row.is(Flags::HEADING));
        let is_heading = starts_cell || (goes_on && symbol.is_none() && !label.has_colon);
        if self.frame.is_line() && (is_heading || label.has_colon || symbol.is_some()) {
            // A whole word is known for a direction whatever prose is before it.
            let is_direction = symbol.is_some_and(|symbol| symbol.is_word());
            let label = if is_direction && !label.has_colon { Label::NONE } else { label };
            let field = Field::of_word(self.line.delimiters, label.key);
            self.rows.cells.push(value);
            let row = self.push_single(field, label.name, place);
            row.flags.set(Flags::WORD, symbol.is_none());
            if is_heading {
                row.name = own.name;
                row.flags |= Flags::HEADING;
            }
        }
    }

    #[inline(always)]
    pub(super) fn delimit(&mut self, delimiter: u8, place: Place) {
        // A bar at the start of a line is a frame, and has no cell before it.
        let ends_cell =
            if delimiter == b'|' { self.line.delimiter == b'|' } else { !self.frame.is_bracket() };
        if ends_cell && !self.line.is_cell_filled {
            self.extend_run(Value::BLANK, Label::NONE, place);
        }
        if self.frame.is_line() {
            // A cell such as `--` has no value, so the next number is not in the next column of the run.
            if !std::mem::take(&mut self.line.has_number_in_cell) && self.line.is_cell_filled {
                self.end_run();
            }
            // Until the first delimiter came, spaces seemed to part the columns.
            if self.line.delimiters == 0 {
                self.rows.list[self.ready..].iter_mut().for_each(|row| row.column = 0);
                self.run.column = 0;
            }
            self.line.delimiters = self.line.delimiters.saturating_add(1);
        }
        // A line such as `final_score,184` has a name and its value.
        if !(self.label.has_colon || (self.label.name.is_score && self.line.delimiters == 1)) {
            self.label = Label::NONE;
        }
        self.line.delimiter = delimiter;
        self.line.is_cell_filled = false;
    }

    #[inline(always)]
    pub(super) fn extend_run(&mut self, value: Value, label: Label, place: Place) {
        if self.run.length == 0 {
            let (column, delimiters) = (self.line.column(), self.line.delimiters);
            self.run = Run { place, column, delimiters, label, ..Run::NONE };
        }
        self.run.length += 1;
        self.rows.cells.push(value);
    }

    #[inline(always)]
    pub(super) fn end_run(&mut self) {
        if self.run.length > 0 {
            self.push_run();
        }
    }

    fn push_run(&mut self) {
        let Run { length, place, column, delimiters, label, flags } =
            std::mem::replace(&mut self.run, Run::NONE);
        let mut row = Row { column, ..self.row(Kind::flat(self.frame.field, length), place) };
        let is_empty_row = !self.line.has_text && self.line.is_in_table();
        if self.frame.is_object() {
            if length < MIN_BOARD_CELLS {
                return;
            }
            row.name = label.name;
            // A few numbers in a row come by chance, and must not move their record among the others.
            row.flags.set(Flags::LOOSE, length <= MAX_SIDE);
            let members = &self.rows.list[self.rows.list.len().saturating_sub(length)..];
            for (first, order) in order::stretches(members) {
                order::apply(&order, &mut self.rows.cells[first.start as usize..]);
            }
        } else if (self.frame.is_line() && is_empty_row) || (self.frame.is_string() && length == 1) {
            self.rows.cells.truncate(row.start as usize);
            return;
        } else if self.frame.is_line() && length == 1 {
            row.kind.field = Field::LINE.child(delimiters.into()).child(label.key);
            row.name = label.name;
            row.flags |= flags;
        } else if self.frame.is_line() {
            row.kind.field = self.line.next_field();
            row.gap = self.take_gap();
            row.name = label.name;
            row.flags |= Flags::BARE | flags;
            self.line.ordinal += 1;
        }
        self.rows.list.push(row);
    }

    /// Adds a row of the last cell.
    #[inline(always)]
    fn push_single(&mut self, field: Field, name: Name, place: Place) -> &mut Row {
        let row = Row { name, ..self.row(Kind::flat(field, 1), place) };
        self.rows.list.push_mut(row)
    }

    /// A row of the last cells.
    #[inline(always)]
    pub(super) fn row(&self, kind: Kind, place: Place) -> Row {
        let start = self.rows.cells.len() - kind.length as usize;
        let is_short = (kind.length as usize) < MIN_BOARD_CELLS;
        let name = self.frame.name;
        let column = self.line.column();
        let flags = if is_short { Flags::LOOSE } else { Flags::empty() };
        Row { kind, start: start as u32, place, name, column, columns: 0, gap: Row::APART, flags }
    }
}
