//! The plain board, which slides each line by the plain rule. The faster boards and the kernels are tested against it.

use crate::{BoardError, Cell, Direction, Mask, Shape, Spawn, Symmetry, line::slide_line};

const MAX_SIDE: usize = Shape::MAX_SIDE;

/// The largest tile that a board may start with. It keeps every later tile and score within a `u64`.
const MAX_START_TILE: u64 = 1 << 48;

/// The tile with this exponent, which must be under 64; 0 is an empty cell.
#[inline]
pub const fn tile_value(exponent: u8) -> u64 {
    (1 << exponent) & !1
}

/// The exponent of 0 or of a power of two from 2 to `max`.
#[inline]
pub const fn tile_exponent(value: u64, max: u64) -> Option<u8> {
    let is_tile = (value & value.wrapping_sub(1) == 0) & (value != 1) & (value <= max);
    if is_tile { Some(value.trailing_zeros() as u8 % 64) } else { None }
}

/// A board of any size up to 8x8, with no practical limit on its tiles.
///
/// ```
/// use tilt2048_board::{Direction, Grid};
///
/// let mut grid = Grid::from_values(2, 2, &[32768, 32768, 0, 2])?;
/// assert_eq!(grid.slide(Direction::Left), 65536);
/// assert_eq!(grid.to_string(), "65536 0 2 0");
/// # Ok::<(), tilt2048_board::BoardError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Grid {
    /// The exponent of each tile, row by row. The entries past the last cell are 0.
    exponents: [u8; MAX_SIDE * MAX_SIDE],
    shape: Shape,
}

impl Grid {
    /// A board from its values, row by row: 0, or a power of two from 2 to 2^48.
    ///
    /// # Errors
    ///
    /// If a side is not from 1 to 8, a value is no such tile, or there is not one for each cell.
    pub fn from_values(rows: usize, cols: usize, values: &[u64]) -> Result<Self, BoardError> {
        let mut grid = Self::empty(Shape::new(rows, cols)?);
        if values.len() != rows * cols {
            return Err(BoardError::unexpected(format_args!("{} values", values.len()), rows * cols));
        }
        for (exponent, &value) in grid.exponents.iter_mut().zip(values) {
            *exponent = tile_exponent(value, MAX_START_TILE).ok_or_else(|| {
                BoardError::unexpected(value, "a tile (0, or a power of two from 2 to 2^48)")
            })?;
        }
        Ok(grid)
    }

    /// A board from its [`exponents`](Self::exponents), each from 0 to 48.
    ///
    /// # Errors
    ///
    /// If a side is not from 1 to 8, an exponent is past 48, or there is not one for each cell.
    pub fn from_exponents(rows: usize, cols: usize, exponents: &[u8]) -> Result<Self, BoardError> {
        if let Some(exponent) =
            exponents.iter().find(|&&exponent| u32::from(exponent) > MAX_START_TILE.ilog2())
        {
            return Err(BoardError::unexpected(exponent, "the exponent of a tile (0 to 48)"));
        }
        Self::from_values(rows, cols, &exponents.iter().copied().map(tile_value).collect::<Vec<_>>())
    }

    /// The board of this shape with no tile.
    #[inline]
    pub fn empty(shape: Shape) -> Self {
        Self::from_padded(shape, [0; _])
    }

    /// A board from the exponents of its cells, and zeros after them. For speed, they are not checked as
    /// [`from_exponents`](Self::from_exponents) checks them.
    #[inline]
    pub fn from_padded(shape: Shape, exponents: [u8; MAX_SIDE * MAX_SIDE]) -> Self {
        Self { exponents, shape }
    }

    /// Whether the board has no tile.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.exponents.as_chunks().0.iter().all(|&word| u128::from_le_bytes(word) == 0)
    }

    /// The first cell in which two boards differ.
    #[inline]
    pub fn first_difference(&self, other: &Self) -> Option<Cell> {
        let words = self.exponents.as_chunks().0.iter().zip(other.exponents.as_chunks().0);
        let mut differences =
            words.map(|(&own, &other)| u128::from_le_bytes(own) ^ u128::from_le_bytes(other)).enumerate();
        differences
            .find(|&(_, bits)| bits != 0)
            .map(|(word, bits)| Cell(16 * word as u8 + bits.trailing_zeros() as u8 / 8))
    }

    /// The board after a slide.
    #[inline]
    #[must_use]
    pub fn slid(mut self, direction: Direction) -> Self {
        self.slide(direction);
        self
    }

    /// A 4x4 board from its exponents, which are not checked.
    #[inline]
    pub fn from_4x4(cells: [u8; 16]) -> Self {
        let mut exponents = [0; _];
        exponents[..16].copy_from_slice(&cells);
        Self { exponents, shape: Shape::CLASSIC }
    }

    /// The exponents, if this is a 4x4 board.
    #[inline]
    pub fn as_4x4(&self) -> Option<[u8; 16]> {
        self.exponents.first_chunk().copied().filter(|_| self.shape == Shape::CLASSIC)
    }

    /// The same, to be changed in place. The new exponents are not checked.
    #[inline]
    pub fn as_4x4_mut(&mut self) -> Option<&mut [u8; 16]> {
        self.exponents.first_chunk_mut().filter(|_| self.shape == Shape::CLASSIC)
    }

    /// The exponents of a 4x4 board that has this one, which must be [small](Shape::is_small), in its top left corner.
    #[inline]
    pub fn embedded(&self) -> [u8; 16] {
        self.as_4x4().unwrap_or_else(|| {
            let mut cells = [0; 16];
            for (index, row) in cells.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                // Past the last row there are only zeros.
                let four =
                    u32::from_le_bytes(std::array::from_fn(|col| self.exponents[index * self.cols() + col]));
                *row = (four & u32::MAX >> (32 - 8 * self.cols())).to_le_bytes();
            }
            cells
        })
    }

    /// The inverse of [`embedded`](Self::embedded). The exponents are not checked.
    #[inline]
    pub fn from_embedded(shape: Shape, cells: [u8; 16]) -> Self {
        if shape == Shape::CLASSIC {
            return Self::from_4x4(cells);
        }
        let mut grid = Self::empty(shape);
        for (index, row) in cells.as_chunks::<4>().0.iter().enumerate() {
            // Each row overwrites the empty cells that the one before has past its end.
            grid.exponents[index * usize::from(shape.cols)..][..4].copy_from_slice(row);
        }
        grid
    }

    /// The numbers of rows and columns.
    #[inline]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.shape.rows.into()
    }

    /// The number of columns.
    #[inline]
    pub fn cols(&self) -> usize {
        self.shape.cols.into()
    }

    /// The exponent of each tile, row by row: 1 for a 2, 2 for a 4, and 0 for an empty cell.
    #[inline]
    pub fn exponents(&self) -> &[u8] {
        &self.exponents[..self.rows() * self.cols()]
    }

    /// The tiles, row by row; 0 is an empty cell.
    #[inline]
    pub fn values(&self) -> impl ExactSizeIterator<Item = u64> + Clone + '_ {
        self.exponents().iter().copied().map(tile_value)
    }

    /// The largest tile, or 0 on an empty board.
    #[inline]
    pub fn max_tile(&self) -> u64 {
        let largest = |cells: &[u8]| cells.iter().copied().fold(0, u8::max);
        tile_value(if let Some(cells) = self.as_4x4() { largest(&cells) } else { largest(&self.exponents) })
    }

    /// The tile on a cell, or 0 if that is empty or off the board.
    #[inline]
    pub fn tile(&self, cell: Cell) -> u64 {
        tile_value(self.exponents[cell.index()])
    }

    /// The empty cells, in order.
    ///
    /// ```
    /// # use tilt2048_board::Grid;
    /// let grid = Grid::from_values(2, 2, &[2, 0, 4, 0])?;
    /// assert!(grid.free_cells().map(|cell| cell.number()).eq([2, 4]));
    /// # Ok::<(), tilt2048_board::BoardError>(())
    /// ```
    #[inline]
    pub fn free_cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let grid = *self;
        (0..self.exponents().len() as u8).map(Cell).filter(move |&cell| grid.tile(cell) == 0)
    }

    /// The directions in which a slide changes the board.
    ///
    /// ```
    /// # use tilt2048_board::{Direction, Grid};
    /// let grid = Grid::from_values(2, 2, &[2, 0, 4, 0])?;
    /// assert!(grid.legal_directions().eq([Direction::Right]));
    /// # Ok::<(), tilt2048_board::BoardError>(())
    /// ```
    pub fn legal_directions(&self) -> impl Iterator<Item = Direction> + use<> {
        self.moves().map(|(direction, ..)| direction)
    }

    /// Each legal direction, with the board after that slide and the slide's score, in the order of
    /// [`Direction::ALL`]. No tile has spawned on those boards yet.
    ///
    /// ```
    /// # use tilt2048_board::{Direction, Grid};
    /// let grid = Grid::from_values(1, 3, &[2, 4, 0])?;
    /// assert!(grid.moves().eq([(Direction::Right, Grid::from_values(1, 3, &[0, 2, 4])?, 0)]));
    /// # Ok::<(), tilt2048_board::BoardError>(())
    /// ```
    #[inline]
    pub fn moves(&self) -> impl Iterator<Item = (Direction, Self, u64)> + use<> {
        let grid = *self;
        Direction::ALL.into_iter().filter_map(move |direction| {
            let mut slid = grid;
            let score = slid.slide(direction);
            (slid != grid).then_some((direction, slid, score))
        })
    }

    /// The board after a slide in each of [`Direction::ALL`], and that slide's score.
    pub fn slides(&self) -> [(Self, u64); 4] {
        Direction::ALL.map(|direction| {
            let mut slid = *self;
            let score = slid.slide(direction);
            (slid, score)
        })
    }

    /// The board after each spawn that there can be, with its chance in a fair game.
    pub fn spawns(&self) -> impl Iterator<Item = (Self, f64)> + use<> {
        let grid = *self;
        let free_cells = self.free_cells().count() as f64;
        self.free_cells().flat_map(move |cell| {
            Spawn::ALL.map(|spawn| {
                let mut spawned = grid;
                spawned.exponents[cell.index()] = spawn.exponent();
                (spawned, spawn.chance() / free_cells)
            })
        })
    }

    /// Which cells hold a tile, if the board is 4x4.
    pub fn mask(&self) -> Option<Mask> {
        let cells = self.as_4x4()?;
        Some(Mask::from_bits(cells.iter().fold(0, |bits, &tile| bits << 1 | u16::from(tile != 0))))
    }

    /// Rows become columns.
    #[must_use]
    pub fn transpose(&self) -> Self {
        self.transform(Symmetry::TRANSPOSITION)
    }

    /// The board turned or mirrored. A quarter turn makes a 2x3 board a 3x2 one.
    #[must_use]
    pub fn transform(&self, symmetry: Symmetry) -> Self {
        let mut image = Self::empty(symmetry.shape(self.shape));
        for (cell, &exponent) in (0..).map(Cell).zip(self.exponents()) {
            image.exponents[symmetry.cell_on(self.shape(), cell).index()] = exponent;
        }
        image
    }

    /// The board under each of [`Symmetry::ALL`]. The first four keep the shape of an oblong.
    pub fn symmetries(&self) -> [Self; 8] {
        Symmetry::ALL.map(|symmetry| self.transform(symmetry))
    }

    /// The least of the board's symmetries that have its shape. On 4x4 it is the one that a `Board` picks.
    #[must_use]
    pub fn canonical(&self) -> Self {
        let alike = self.symmetries().into_iter().filter(|image| image.shape() == self.shape());
        alike.min_by(|a, b| a.exponents.iter().rev().cmp(b.exponents.iter().rev())).unwrap_or(*self)
    }

    /// Slides the tiles, and returns the score.
    pub fn slide(&mut self, direction: Direction) -> u64 {
        self.slide_by(direction, slide_line)
    }

    /// Like `slide`, with the given function to slide one line toward its first cell.
    #[inline(always)]
    pub(crate) fn slide_by(&mut self, direction: Direction, slide_line: impl Fn(&mut [u8]) -> u64) -> u64 {
        // With the commonest size as constants, the compiler unrolls the loops.
        match (self.rows(), self.cols()) {
            (4, 4) => self.slide_lines(4, 4, direction, slide_line),
            (rows, cols) => self.slide_lines(rows, cols, direction, slide_line),
        }
    }

    #[inline(always)]
    fn slide_lines(
        &mut self,
        rows: usize,
        cols: usize,
        direction: Direction,
        slide_line: impl Fn(&mut [u8]) -> u64,
    ) -> u64 {
        let (lines, length, across, along) =
            if direction.is_vertical() { (cols, rows, 1, cols) } else { (rows, cols, cols, 1) };
        let mut score = 0;
        for number in 0..lines {
            // The cell that is `depth` cells from the edge that the tiles move toward.
            let index = |depth: usize| {
                number * across + along * if direction.is_ascending() { length - 1 - depth } else { depth }
            };
            let line = &mut [0; MAX_SIDE][..length];
            line.iter_mut().enumerate().for_each(|(depth, tile)| *tile = self.exponents[index(depth)]);
            score += slide_line(line);
            line.iter().enumerate().for_each(|(depth, &tile)| self.exponents[index(depth)] = tile);
        }
        score
    }

    /// Puts a tile on a cell. Returns false, and changes nothing, if the cell is taken or off the board.
    #[must_use]
    #[inline]
    pub fn spawn(&mut self, cell: Cell, spawn: Spawn) -> bool {
        let is_free = self.exponents().get(cell.index()) == Some(&0);
        if is_free {
            self.exponents[cell.index()] = spawn.exponent();
        }
        is_free
    }

    /// Spawns on the first free cell from `cell` on, going round at the end, and returns that cell.
    #[inline]
    pub fn probe(&mut self, cell: Cell, spawn: Spawn) -> Option<Cell> {
        let cells = self.exponents().len() as u8;
        (cell.0..cells).chain(0..cell.0).map(Cell).find(|&cell| self.spawn(cell, spawn))
    }

    /// How many cells hold a tile.
    #[inline]
    pub fn tile_count(&self) -> usize {
        self.exponents().iter().filter(|&&tile| tile != 0).count()
    }

    /// The sum of the tiles.
    #[inline]
    pub fn sum(&self) -> u64 {
        self.values().sum()
    }

    /// The board with this cell emptied.
    #[inline]
    #[must_use]
    pub fn without(mut self, cell: Cell) -> Self {
        self.exponents[cell.index()] = 0;
        self
    }

    /// Whether the board is full and no slide changes it.
    #[inline]
    pub fn is_over(&self) -> bool {
        // These loops never exit early, since a processor could not predict where they would.
        #[inline(always)]
        fn is_over(tiles: &[u8], cols: usize) -> bool {
            let differ = |a: &[u8], b: &[u8]| a.iter().zip(b).fold(true, |all, (a, b)| all & (a != b));
            tiles.iter().fold(true, |all, &tile| all & (tile != 0))
                && tiles
                    .chunks(cols)
                    .fold(differ(tiles, &tiles[cols..]), |all, row| all & differ(row, &row[1..]))
        }
        if let Some(cells) = self.as_4x4() {
            is_over(&cells, 4)
        } else {
            is_over(self.exponents(), self.cols())
        }
    }

    /// The chance that the game is not over after one fair spawn on this board.
    pub fn survival(&self) -> f64 {
        match self.free_cells().count() {
            0 => f64::from(!self.is_over()),
            1 => {
                self.spawns().filter(|(board, _)| !board.is_over()).fold(0.0, |sum, (_, chance)| sum + chance)
            }
            _ => 1.0,
        }
    }

    /// Whether a real game could start here: two tiles, each a 2 or a 4.
    #[inline(always)]
    pub fn is_opening(&self) -> bool {
        let count =
            |cells: &[u8]| cells.iter().map(|&tile| u8::from(tile > 0) + 2 * u8::from(tile > 2)).sum::<u8>();
        // A larger tile counts as three.
        2 == if let Some(cells) = self.as_4x4() { count(&cells) } else { count(&self.exponents) }
    }
}
