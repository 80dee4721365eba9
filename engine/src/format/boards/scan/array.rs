//! Boards that are numbers already. They need no tokens, and become rows as nested lists would.

use std::sync::Arc;

use super::{Field, Flags, Kind, Place, Row, Scanner, Shape, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in super::super) struct Array {
    shape: Shape,
    numbers: Arc<Vec<u32>>,
    taken: usize,
}

impl Scanner {
    /// For a text that is empty. Each board counts as a line.
    pub(in super::super) fn of_array(shape: Shape, numbers: Arc<Vec<u32>>) -> Self {
        Self { array: Some(Array { shape, numbers, taken: 0 }), ..Self::new() }
    }

    pub(super) fn take_from_array(&mut self) {
        let Some(Array { shape, numbers, taken }) = &mut self.array else { return };
        let Some(board) = numbers[*taken * shape.cells()..].get(..shape.cells()) else {
            self.array = None;
            return;
        };
        self.rows.cells.extend(board.iter().map(|&number| Value::whole(number.into())));
        *taken += 1;
        let kind = Kind { width: shape.cols() as u8, ..Kind::flat(Field::LINE, shape.cells()) };
        let place = Place { line: *taken as u64, column: 1 };
        self.rows.list.push(Row { flags: Flags::ALONE | Flags::FIRST_IN_RECORD, ..self.row(kind, place) });
        self.release();
    }
}
