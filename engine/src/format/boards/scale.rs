//! Turns the cells of a log into a board.

use super::{Board, Cells, Grid, MAX_EXPONENT, MAX_SIDE, Shape, Value, tile_exponent};

/// How a log writes a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scale {
    Values,
    Exponents,
    /// A board is one number, with the top left cell in its lowest four bits.
    Nibbles,
}

impl Scale {
    /// The cells that a board takes.
    pub(super) fn cells(self, shape: Shape) -> usize {
        if self == Self::Nibbles { 1 } else { shape.cells() }
    }

    pub(super) fn holds(self, cell: Value) -> bool {
        match self {
            Self::Values => tile_exponent(cell.or_zero(), 1 << MAX_EXPONENT).is_some(),
            Self::Exponents => cell.or_zero() <= MAX_EXPONENT.into(),
            Self::Nibbles => cell.number().is_some() || cell == Value::BLANK,
        }
    }

    /// Whether most of these cells are tiles.
    pub(super) fn holds_most(self, cells: &[Value]) -> bool {
        2 * cells.iter().filter(|&&cell| self.holds(cell)).count() > cells.len()
    }

    /// The board that the cells start with, or the first of them that is no tile.
    #[inline(always)]
    pub(super) fn board(self, shape: Shape, cells: &[Value]) -> Result<Grid, Value> {
        if let Some(board) = self.classic(shape, cells) {
            return Ok(Grid::from_4x4(board));
        }
        let mut exponents = [0; MAX_SIDE * MAX_SIDE];
        for (exponent, &cell) in exponents.iter_mut().zip(&cells[..self.cells(shape)]) {
            let number = if self.holds(cell) { cell.or_zero() } else { return Err(cell) };
            *exponent = if self == Self::Values { (number | 1).ilog2() as u8 } else { number as u8 };
        }
        Ok(Grid::from_padded(shape, exponents))
    }

    /// Its exponents, if it is 4x4 and has tiles up to 32768.
    #[inline(always)]
    pub(super) fn classic(self, shape: Shape, cells: &[Value]) -> Option<Cells> {
        if self == Self::Nibbles {
            return self.holds(cells[0]).then(|| Board::from_bits(cells[0].or_zero()).exponents());
        }
        let cells: &[Value; 16] = cells.first_chunk().filter(|_| shape == Shape::CLASSIC)?;
        Value::small_tiles(cells, self == Self::Values)
    }

    /// Its name, and what a cell must be.
    pub(super) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Values => ("values", "a tile (0, or a power of two from 2 to 2^40)"),
            Self::Exponents => ("exponents", "the exponent of a tile (0 to 40)"),
            Self::Nibbles => ("nibbles", "a 64-bit board"),
        }
    }
}
