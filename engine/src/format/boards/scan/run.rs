//! Gathers values into rows.

use super::{Field, Flags, Kind, MAX_SIDE, MIN_BOARD_CELLS, Name, Place, Row, Scanner, Value, order};

/// A name that waits for its value: a key, or a word of prose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Label {
    pub(super) name: Name,
    /// Names that differ only in their numbers, such as `game_1` and `game_20`, have one key, and so do all ids.
    pub(super) key: u32,
    pub(super) has_colon: bool,
    is_direction: bool,
    is_numbered: bool,
}

impl Label {
    fn of(text: &[u8], has_colon: bool) -> Self {
        const LONG_ID: usize = 20;
        let is_hexadecimal = || text.iter().all(|&byte| byte.is_ascii_hexdigit() || byte == b'-');
        let is_numbered = text.iter().any(u8::is_ascii_digit);
        let is_id = is_numbered && text.len() >= 4 && (text.len() >= LONG_ID || is_hexadecimal());
        let pieces =
            if is_id { b"0" } else { text }.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        let bytes = pieces.map(|piece| if piece[0].is_ascii_digit() { b'0' } else { piece[0] });
        let key = bytes.fold(1_u32, |key, byte| key.wrapping_mul(131).wrapping_add(byte.into()));
        Self { name: Name::of(text), key, has_colon, is_direction: false, is_numbered }
    }

    /// Joins `score` to a word before it that says which score is meant, as in `Best score`.
    fn after(self, before: Self) -> Self {
        if self.name.is_score && !before.has_colon && before.name.is_of_many_games() {
            return Self::of(&[before.name.bytes(), self.name.bytes()].join(&b' '), self.has_colon);
        }
        self
    }
}

/// A run of numbers that has not ended, and so is not yet a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Run {
    pub(super) length: usize,
    pub(super) place: Place,
    column: u16,
    delimiters: u16,
    label: Label,
    flags: Flags,
}

impl Run {
    pub(super) fn is_named_number(&self) -> bool {
        self.length == 1 && self.label.has_colon
    }
}

impl Scanner {
    pub(super) fn name(&mut self, text: &[u8]) {
        // Named numbers stay together, as they may be the cells of a board.
        if !self.frame.is_object() {
            self.end_run();
        }
        self.frame.has_names = true;
        self.label = Label::of(text, true).after(self.label);
        (self.line.has_text, self.line.is_cell_filled) = (true, true);
    }

    pub(super) fn value(&mut self, value: Value, text: &[u8], is_quoted: bool, place: Place) {
        if self.label.name.is_score && self.frame.is_line() && [&b"is"[..], b"was", b"of"].contains(&text) {
            return;
        }
        let label = std::mem::take(&mut self.label);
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
            let name = if label.is_direction { Label::default() } else { label };
            self.line.has_named_number |= self.frame.is_line() && name.key != 0;
            self.extend_run(value, name, place);
            let decimal = || str::from_utf8(text).unwrap_or("").parse().ok();
            let is_hexadecimal = text.len() >= 16 && !text.contains(&b'.') && decimal() != value.number();
            let flags = if is_hexadecimal { Flags::HEXADECIMAL } else { Flags::empty() };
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
            // `left` is a direction whatever prose comes before it, so that prose is no part of its field.
            let is_direction = symbol.is_some_and(|symbol| symbol.is_word());
            let label = if is_direction && !label.has_colon { Label::default() } else { label };
            let field = Field::of_word(self.line.delimiters, label.key);
            self.rows.cells.push(value);
            let row = self.push_single(field, if is_heading { own.name } else { label.name }, place);
            row.flags.set(Flags::WORD, symbol.is_none());
            row.flags.set(Flags::HEADING, is_heading);
        }
    }

    pub(super) fn delimit(&mut self, delimiter: u8, place: Place) {
        // A bar at the start of a line is a frame, and has no cell before it.
        let is_frame = if delimiter == b'|' { self.line.delimiter != b'|' } else { self.frame.is_bracket() };
        if !is_frame && !self.line.is_cell_filled {
            self.extend_run(Value::BLANK, Label::default(), place);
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
            self.label = Label::default();
        }
        (self.line.delimiter, self.line.is_cell_filled) = (delimiter, false);
    }

    #[inline(always)]
    pub(super) fn extend_run(&mut self, value: Value, label: Label, place: Place) {
        if self.run.length == 0 {
            let (column, delimiters) = (self.line.column(), self.line.delimiters);
            self.run = Run { place, column, delimiters, label, ..Run::default() };
        }
        self.run.length += 1;
        self.rows.cells.push(value);
    }

    pub(super) fn end_run(&mut self) {
        if self.run.length > 0 {
            self.push_run();
        }
    }

    fn push_run(&mut self) {
        let Run { length, place, column, delimiters, label, flags } = std::mem::take(&mut self.run);
        let mut row = Row { column, ..self.row(Kind::flat(self.frame.field, length), place) };
        let is_empty_row = !self.line.has_text && self.line.is_in_table();
        if self.frame.is_object() {
            if length < MIN_BOARD_CELLS {
                return;
            }
            row.name = label.name;
            row.kind.field = if label.is_numbered { row.kind.field.child(label.key) } else { row.kind.field };
            // A few numeric members in a row are seldom a board, so they are sorted with the short rows.
            row.flags.set(Flags::LOOSE, length <= MAX_SIDE);
            let members = &self.rows.list[self.rows.list.len().saturating_sub(length)..];
            for (first, order) in order::stretches(members) {
                order::apply(&order, &mut self.rows.cells[first.start as usize..]);
            }
        } else if (self.frame.is_line() && is_empty_row) || (self.frame.is_string() && length == 1) {
            return self.rows.cells.truncate(row.start as usize);
        } else if self.frame.is_line() && length == 1 {
            row.kind.field = Field::LINE.child(delimiters.into()).child(label.key);
            (row.name, row.flags) = (label.name, row.flags | flags);
        } else if self.frame.is_line() {
            (row.kind.field, row.gap) = (self.line.next_field(), self.take_gap());
            (row.name, row.flags) = (label.name, row.flags | Flags::BARE | flags);
            self.line.ordinal += 1;
        }
        self.rows.list.push(row);
    }

    /// Adds a row of the last cell.
    #[inline(always)]
    fn push_single(&mut self, field: Field, name: Name, place: Place) -> &mut Row {
        self.rows.list.push_mut(Row { name, ..self.row(Kind::flat(field, 1), place) })
    }

    /// A row of the last cells.
    pub(super) fn row(&self, kind: Kind, place: Place) -> Row {
        let start = self.rows.cells.len() - kind.length as usize;
        let (name, column) = (self.frame.name, self.line.column());
        let flags = if kind.length < MIN_BOARD_CELLS as u32 { Flags::LOOSE } else { Flags::empty() };
        Row { kind, start: start as u32, place, name, column, columns: 0, gap: Row::APART, flags }
    }
}
