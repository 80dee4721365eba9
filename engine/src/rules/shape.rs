use super::{Cell, Error, PackedStep, Step};

/// The rows and columns of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub(crate) rows: u8,
    pub(crate) cols: u8,
}

impl Shape {
    pub(crate) const CLASSIC: Self = Self { rows: 4, cols: 4 };

    /// The shape, if the vector kernel for live games can play it: each side must be from 2 to 4.
    pub(crate) fn for_vectors(rows: usize, cols: usize) -> Result<Self, Error> {
        let (2..=4, 2..=4) = (rows, cols) else {
            return Err(Error::unexpected(format_args!("a {rows}x{cols} board"), "sides of 2 to 4"));
        };
        Ok(Self { rows: rows as u8, cols: cols as u8 })
    }

    pub(crate) const fn cells(self) -> usize {
        self.rows as usize * self.cols as usize
    }

    /// Whether it fits in the top left corner of a 4x4 board.
    #[inline]
    pub(crate) const fn is_small(self) -> bool {
        self.rows <= 4 && self.cols <= 4
    }

    /// Where a small board's cell is on that 4x4 board.
    #[inline]
    pub(crate) const fn embed(self, cell: Cell) -> Cell {
        if self.cols == 4 { cell } else { Cell(cell.0 / self.cols * 4 + cell.0 % self.cols) }
    }

    /// Whether a small board has this cell of the 4x4 one.
    #[inline]
    pub(crate) const fn contains(self, cell: Cell) -> bool {
        (cell.0 / 4 < self.rows) & (cell.0 % 4 < self.cols)
    }

    /// The error for a tile in a row and a column, from 0, that the board does not have.
    #[cold]
    pub(crate) fn off_board(self, row: u8, column: u8) -> Error {
        let found = format_args!("a tile in row {}, column {}", row + 1, column + 1);
        Error::unexpected(found, format_args!("one on the {}x{} board", self.rows, self.cols))
    }

    /// A small board's step, from one that was packed with its cell embedded.
    #[inline]
    pub(crate) const fn unpack(self, packed: PackedStep) -> Step {
        let step = Step::unpack(packed);
        Step { cell: self.extract(step.cell), ..step }
    }

    /// The inverse of `embed`.
    #[inline]
    pub(crate) const fn extract(self, cell: Cell) -> Cell {
        Cell(cell.0 / 4 * self.cols + cell.0 % 4)
    }
}
