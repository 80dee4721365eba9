//! Rows of cells, which are what the scanner makes of any text.
//!
//! In `{"obs": {"grid": [[0, 2], [2, 0]]}, "n": 7}` there are two rows. One has four cells, the width 2 and the field
//! `obs.grid`, and the other has one cell and the field `n`. A row's *kind* is its field, its length and its width.

use super::{MIN_BOARD_CELLS, Name, Place, Value};

/// A hash of the names that lead to a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Field(u32);

impl Field {
    /// The field of the first run of numbers on a line, with or without brackets.
    pub(super) const LINE: Self = Self(0);

    /// Stands for every field, in a log that has a new key on each record.
    pub(super) const ANY: Self = Self(2);

    /// The field of a word that stands in this column, after a label with this key.
    pub(super) fn of_word(column: u16, key: u32) -> Self {
        Self::LINE.child(!u32::from(column)).child(key)
    }

    pub(super) fn child(self, key: u32) -> Self {
        Self((self.0.rotate_left(13) ^ key).wrapping_add(0x7f4a_7c15).wrapping_mul(0x9e37_79b1) & !1)
    }

    /// The field of what stands under a key of an object. Only these have the lowest bit set.
    pub(super) fn member(self, key: u32) -> Self {
        Self(self.child(key).0 | 1)
    }

    pub(super) fn is_member(self) -> bool {
        self.0 & 1 == 1
    }
}

/// Rows of one kind are read alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Kind {
    pub(super) field: Field,
    pub(super) length: u32,
    /// The length of the inner lists if the row is a list of lists, and otherwise `FLAT`, or `RAGGED`.
    pub(super) width: u8,
}

impl Kind {
    pub(super) const FLAT: u8 = 0;
    pub(super) const RAGGED: u8 = u8::MAX;

    pub(super) fn flat(field: Field, length: usize) -> Self {
        Self { field, length: length as u32, width: Self::FLAT }
    }
}

/// Numbers that stand together, a list, or one value by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Row {
    pub(super) kind: Kind,
    /// Where its cells are in `Rows::cells`.
    pub(super) start: u32,
    pub(super) place: Place,
    pub(super) name: Name,
    /// The column of its first cell, and how many columns its line has, or 0 if the row did not wait for the line's end.
    pub(super) column: u16,
    pub(super) columns: u16,
    /// The number of blank or ruled lines between the row and the one above it, or `APART` if text is between.
    pub(super) gap: u8,
    pub(super) flags: Flags,
}

impl Row {
    pub(super) const APART: u8 = u8::MAX;

    pub(super) fn len(&self) -> usize {
        self.kind.length as usize
    }

    pub(super) fn is(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    /// Whether it has enough cells for a board.
    pub(super) fn is_long(&self) -> bool {
        self.len() >= MIN_BOARD_CELLS
    }

    /// Between spaces, a header that is one name short has none for the first column, as pandas and R print their index.
    pub(super) fn has_index(&self, names: usize) -> bool {
        names > 1 && usize::from(self.columns) == names + 1 && !self.is(Flags::DELIMITED)
    }

    pub(super) fn has_brackets(&self) -> bool {
        !self.is(Flags::BARE) && self.len() > 1
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Flags: u16 {
        /// The row starts a record, which is a line with any further lines that its brackets run over.
        const FIRST_IN_RECORD = 1;
        /// The row is the whole of its line or its list.
        const ALONE = 1 << 1;
        /// Its line names columns.
        const HEADING = 1 << 2;
        /// Its line starts with `#`.
        const COMMENT = 1 << 3;
        /// It has a number of 16 hexadecimal digits, which can hardly be anything but a board.
        const HEXADECIMAL = 1 << 4;
        /// The text ends within the row. A row with no cells stands for brackets that were never closed.
        const CUT_OFF = 1 << 5;
        /// The row is short, and has yet to be put in front of the longer rows of its record.
        const LOOSE = 1 << 6;
        /// It has no brackets, so its cells are columns of its line.
        const BARE = 1 << 7;
        /// Its line has commas, semicolons, tabs or bars between its columns, and not just spaces.
        const DELIMITED = 1 << 8;
        /// A word on its line names a number, so the line may be prose that only happens to fit a table.
        const PROSE = 1 << 9;
        /// It is a word on a line, and no direction.
        const WORD = 1 << 10;
    }
}

/// The rows that have been scanned and not yet dropped.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Rows {
    pub(super) list: Vec<Row>,
    pub(super) cells: Vec<Value>,
}

impl Rows {
    pub(super) fn cells_of(&self, row: &Row) -> &[Value] {
        &self.cells[row.start as usize..][..row.len()]
    }

    /// The memory that the rows take.
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.list[..]) + size_of_val(&self.cells[..])
    }

    /// Drops the first rows, and their cells but for the last `unfinished`.
    pub(super) fn drop_first(&mut self, count: usize, unfinished: usize) {
        self.list.drain(..count);
        let unused =
            self.list.iter().map(|row| row.start).fold((self.cells.len() - unfinished) as u32, u32::min);
        self.cells.drain(..unused as usize);
        self.list.iter_mut().for_each(|row| row.start -= unused);
    }
}

/// Whether the cells count up from 0 or 1, as columns that are headed by their numbers do.
pub(super) fn counts_up(cells: &[Value]) -> bool {
    let rises = |[before, after]: &[Value; 2]| before.or_zero().wrapping_add(1) == after.or_zero();
    cells.len() >= 4 && cells.array_windows().all(rises)
}
