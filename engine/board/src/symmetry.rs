use crate::{Cell, Direction, Shape};

/// One of the eight ways to turn or mirror a board.
///
/// ```
/// use tilt2048_board::{Board, Direction, Symmetry};
///
/// let board: Board = "2 2 0 0  0 0 0 4  0 0 0 0  0 0 0 0".parse()?;
/// for symmetry in Symmetry::ALL {
///     let (slid, _) = board.transform(symmetry).slide(symmetry.direction(Direction::Left))?;
///     assert_eq!(slid.transform(symmetry.inverse()), board.slide(Direction::Left)?.0);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symmetry(u8);

impl Symmetry {
    /// All eight, the identity first.
    pub const ALL: [Self; 8] = [Self(0), Self(1), Self(2), Self(3), Self(4), Self(5), Self(6), Self(7)];

    pub(crate) const TRANSPOSITION: Self = Self(4);

    /// The symmetry that makes rows columns, then exchanges top and bottom, then left and right, each if asked to.
    #[inline]
    pub const fn new(transposes: bool, flips: bool, mirrors: bool) -> Self {
        Self((transposes as u8) << 2 | (flips as u8) << 1 | mirrors as u8)
    }

    /// Whether rows become columns. That is done before mirroring and flipping.
    pub(crate) const fn transposes(self) -> bool {
        self.0 & 4 != 0
    }

    /// Whether left and right are exchanged.
    pub(crate) const fn mirrors(self) -> bool {
        self.0 & 1 != 0
    }

    /// Whether top and bottom are exchanged.
    pub(crate) const fn flips(self) -> bool {
        self.0 & 2 != 0
    }

    /// The symmetry that undoes this one.
    #[must_use]
    pub const fn inverse(self) -> Self {
        // Every symmetry undoes itself, except for the two quarter turns, which undo each other.
        if self.transposes() && self.mirrors() != self.flips() { Self(self.0 ^ 3) } else { self }
    }

    /// The slide that does on the transformed board what this one does on the original.
    pub const fn direction(self, direction: Direction) -> Direction {
        let vertical = direction.is_vertical() != self.transposes();
        let reversed = if vertical { self.flips() } else { self.mirrors() };
        let ascending = direction.is_ascending() != reversed;
        let by_axis = [[Direction::Left, Direction::Right], [Direction::Up, Direction::Down]];
        by_axis[vertical as usize][ascending as usize]
    }

    /// Where a cell of a 4x4 board goes. One past 16 stays where it is.
    pub const fn cell(self, cell: Cell) -> Cell {
        if cell.0 < 16 { self.cell_on(Shape::CLASSIC, cell) } else { cell }
    }

    /// What a board of this shape becomes.
    pub const fn shape(self, shape: Shape) -> Shape {
        if self.transposes() { Shape { rows: shape.cols, cols: shape.rows } } else { shape }
    }

    /// Where a cell of a board of this shape goes. The board must have that cell.
    #[inline]
    pub const fn cell_on(self, shape: Shape, cell: Cell) -> Cell {
        let row = cell.0 / shape.cols;
        let col = cell.0 % shape.cols;
        let Shape { rows, cols } = self.shape(shape);
        let (row, col) = if self.transposes() { (col, row) } else { (row, col) };
        let row = if self.flips() { rows - 1 - row } else { row };
        let col = if self.mirrors() { cols - 1 - col } else { col };
        Cell::from_bits(cols * row + col)
    }
}
