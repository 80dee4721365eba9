//! What every container makes of its text.

use super::cell::{Numbers, Symbol};
use crate::{Error, Place};

/// Names a field in every record: a column, or a hash of a path.
pub(super) type Key = u64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Board(Numbers, Place),
    /// It stands where a board belongs, and is none.
    Damaged(Error),
    Symbol(Symbol),
    /// It stands where a direction might, and is none.
    Other,
}

/// The keys of the fields that matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Keys {
    pub(super) board: Key,
    /// The board after the record's step.
    pub(super) after: Option<Key>,
    pub(super) direction: Option<Key>,
    /// A column that is 0 in the first row of a game. Only a log of our own is known to have one.
    pub(super) move_number: Option<Key>,
}

/// Where a container sends what it reads.
pub(super) trait Records {
    /// `None` asks for every field that might be a board or a direction.
    fn keys(&self) -> Option<Keys>;

    fn field(&mut self, key: Key, field: Field);

    /// A row, a grid, or the JSON array or object with this key, has ended.
    fn end(&mut self, container: Key);

    /// Some text is unreadable, whatever it held.
    fn fail(&mut self, error: Error);
}

/// For `Records::end`, from all but JSON.
pub(super) const LINE: Key = Key::MAX;

/// For a row of a table, and a line among grids.
pub(super) const MAX_LINE_BYTES: usize = 4 << 20;

pub(super) fn too_long(place: Place) -> Error {
    Error::unexpected(format_args!("a record of more than {} MiB", MAX_LINE_BYTES >> 20), "a shorter one")
        .at(place)
}
