use std::{fmt, str::FromStr};

use crate::{BoardError, Cell};

/// The size of a board: from 1 to 8 rows, and from 1 to 8 columns.
///
/// A [small](Self::is_small) board can be kept in the top left corner of a 4x4 one, so that code for 4x4 plays it too.
///
/// ```
/// use tilt2048_board::Shape;
///
/// let shape = Shape::new(2, 3)?;
/// assert_eq!((shape.cells(), shape.to_string().as_str()), (6, "2x3"));
/// assert!("2x3".parse() == Ok(shape) && Shape::new(9, 4).is_err());
/// # Ok::<(), tilt2048_board::BoardError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shape {
    pub(crate) rows: u8,
    pub(crate) cols: u8,
}

impl Shape {
    /// 4x4, as in the original game.
    pub const CLASSIC: Self = Self { rows: 4, cols: 4 };

    /// The most rows or columns that a board has.
    pub const MAX_SIDE: usize = 8;

    /// The shape with so many rows and columns.
    ///
    /// # Errors
    ///
    /// If a side is not from 1 to 8.
    #[inline]
    pub fn new(rows: usize, cols: usize) -> Result<Self, BoardError> {
        let (1..=Self::MAX_SIDE, 1..=Self::MAX_SIDE) = (rows, cols) else {
            return Err(BoardError::unexpected(format_args!("a {rows}x{cols} board"), "sides of 1 to 8"));
        };
        Ok(Self { rows: rows as u8, cols: cols as u8 })
    }

    /// Every shape, by its rows and then by its columns.
    pub fn all() -> impl Iterator<Item = Self> {
        let sides = || 1..=Self::MAX_SIDE as u8;
        sides().flat_map(move |rows| sides().map(move |cols| Self { rows, cols }))
    }

    /// The number of rows.
    pub const fn rows(self) -> usize {
        self.rows as usize
    }

    /// The number of columns.
    pub const fn cols(self) -> usize {
        self.cols as usize
    }

    /// The number of cells.
    #[inline]
    pub const fn cells(self) -> usize {
        self.rows() * self.cols()
    }

    /// Whether it fits in the top left corner of a 4x4 board.
    #[inline]
    pub const fn is_small(self) -> bool {
        self.rows <= 4 && self.cols <= 4
    }

    /// Where a small board's cell is on that 4x4 board.
    #[inline]
    pub const fn embed(self, cell: Cell) -> Cell {
        if self.cols == 4 { cell } else { Cell::from_bits(cell.0 / self.cols * 4 + cell.0 % self.cols) }
    }

    /// Whether a small board has this cell of the 4x4 one.
    #[inline]
    pub const fn contains(self, cell: Cell) -> bool {
        (cell.0 / 4 < self.rows) & (cell.0 % 4 < self.cols)
    }

    /// The inverse of [`embed`](Self::embed).
    #[inline]
    pub const fn extract(self, cell: Cell) -> Cell {
        Cell::from_bits(cell.0 / 4 * self.cols + cell.0 % 4)
    }
}

/// `ROWSxCOLUMNS`.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.rows, self.cols)
    }
}

/// `ROWSxCOLUMNS`, with `x`, `X` or `×`.
impl FromStr for Shape {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        let sides = text
            .split_once(['x', 'X', '×'])
            .and_then(|(rows, cols)| rows.parse().ok().zip(cols.parse().ok()));
        let (rows, cols) = sides.ok_or_else(|| BoardError::unexpected_text(text, "a size such as 4x4"))?;
        Self::new(rows, cols)
    }
}
