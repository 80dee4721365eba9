use std::{fmt, str::FromStr};

use crate::{BoardError, Cell, Direction, Grid, Mask, Spawn, Symmetry, tables, tile_value};

/// The lowest bit of every cell.
pub(crate) const LOW_BITS: u64 = 0x1111_1111_1111_1111;

/// A 4x4 board in a `u64`, for tiles up to 32768.
///
/// Each cell is the 4-bit exponent of its tile, 0 if empty. The top left cell is the lowest nibble and
/// the top row the lowest 16 bits. Left and right look each row up in a table; up and down do the same
/// between two transpositions.
///
/// ```
/// use tilt2048_board::{Board, Direction, Spawn};
///
/// let board: Board = "2 2 4 4  0 0 0 0  0 0 0 0  0 0 0 0".parse()?;
/// let (slid, score) = board.slide(Direction::Right)?;
/// let cell = slid.free_cells().next().unwrap();
/// let next = slid.spawn(cell, Spawn::Two).unwrap();
/// assert_eq!((&next.values()[..4], score), (&[2, 0, 4, 8][..], 12));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Board(u64);

/// The slide would make 65536, which a [`Board`] cannot hold. Go on with a [`Grid`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overflow;

impl fmt::Display for Overflow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the slide makes 65536, which does not fit in four bits")
    }
}

impl std::error::Error for Overflow {}

impl Board {
    /// The board with no tile.
    pub const EMPTY: Self = Self(0);

    /// The board with these bits. Every `u64` is a board.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// The `u64` that holds the board.
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// The board with these [`rows`](Self::rows).
    #[inline(always)]
    pub const fn from_rows([a, b, c, d]: [u16; 4]) -> Self {
        Self((a as u64 | (b as u64) << 16) | ((c as u64) << 32 | (d as u64) << 48))
    }

    /// The four rows, top first, as the [`tables`] take them.
    #[inline(always)]
    pub const fn rows(self) -> [u16; 4] {
        [self.0 as u16, (self.0 as u32 >> 16) as u16, (self.0 >> 32) as u16, (self.0 >> 48) as u16]
    }

    /// A board from its values, row by row: 0, or a power of two from 2 to 32768.
    ///
    /// # Errors
    ///
    /// If a value is no such tile.
    pub fn from_values(values: [u64; 16]) -> Result<Self, BoardError> {
        Grid::from_values(4, 4, &values)?.try_into()
    }

    /// The tiles, row by row; 0 is an empty cell.
    pub fn values(self) -> [u64; 16] {
        self.exponents().map(tile_value)
    }

    /// The board with these [`exponents`](Self::exponents), or `None` if one is past 15.
    #[inline]
    pub fn from_exponents(cells: [u8; 16]) -> Option<Self> {
        let bytes = u128::from_le_bytes(cells);
        let squeeze = |half: u64| {
            let half = (half | half >> 4) & 0x00ff_00ff_00ff_00ff;
            let half = (half | half >> 8) & 0x0000_ffff_0000_ffff;
            (half | half >> 16) & 0xffff_ffff
        };
        let fits = bytes & u128::from_le_bytes([0xf0; 16]) == 0;
        fits.then(|| Self(squeeze(bytes as u64) | squeeze((bytes >> 64) as u64) << 32))
    }

    /// The exponent of each tile, row by row: 1 for a 2, 2 for a 4, and 0 for an empty cell.
    #[inline]
    pub fn exponents(self) -> [u8; 16] {
        let spread = |half: u64| {
            let half = (half | half << 16) & 0x0000_ffff_0000_ffff;
            let half = (half | half << 8) & 0x00ff_00ff_00ff_00ff;
            u128::from((half | half << 4) & 0x0f0f_0f0f_0f0f_0f0f)
        };
        (spread(self.0 & 0xffff_ffff) | spread(self.0 >> 32) << 64).to_le_bytes()
    }

    /// The tile on a cell, or 0 if that is empty or past 16.
    #[inline]
    pub const fn tile(self, cell: Cell) -> u64 {
        tile_value(self.0.unbounded_shr(4 * cell.0 as u32) as u8 & 0xf)
    }

    /// The largest tile, or 0 on an empty board.
    pub fn max_tile(self) -> u64 {
        tile_value(self.exponents().into_iter().fold(0, u8::max))
    }

    /// The board after a slide, and the slide's score. A slide that changes nothing returns the same board.
    ///
    /// # Errors
    ///
    /// If two tiles of 32768 would merge.
    #[inline(always)]
    pub fn slide(self, direction: Direction) -> Result<(Self, u64), Overflow> {
        let turn = |board: Self| board.transpose_if(direction.is_vertical());
        let (lines, way) = (turn(self), direction.is_ascending());
        if self.may_overflow() && lines.rows().iter().any(|&row| row != 0 && tables::slide(row, way) == 0) {
            return Err(Overflow);
        }
        Ok((turn(tables::slide_rows(lines, way)), lines.row_score()))
    }

    /// What [`slide`](Self::slide) gives for each of [`Direction::ALL`], at once.
    ///
    /// ```
    /// # use tilt2048_board::{Board, Direction};
    /// let board: Board = "2 2 0 0  0 0 0 0  0 0 0 0  0 0 0 0".parse()?;
    /// let [up, _, _, left] = board.slides();
    /// assert_eq!((left, up), (board.slide(Direction::Left), Ok((board, 0))));
    /// # Ok::<(), tilt2048_board::BoardError>(())
    /// ```
    #[inline(always)]
    pub fn slides(self) -> [Result<(Self, u64), Overflow>; 4] {
        if self.may_overflow() {
            return self.slides_one_by_one();
        }
        let (left, right, across) = self.both_ways();
        let (up, down, upright) = self.transpose().both_ways();
        [
            Ok((up.transpose(), upright)),
            Ok((right, across)),
            Ok((down.transpose(), upright)),
            Ok((left, across)),
        ]
    }

    /// Each legal direction, with the board after that slide and the slide's score, in the order of
    /// [`Direction::ALL`]. No tile has spawned on those boards yet.
    ///
    /// ```
    /// # use tilt2048_board::{Board, Direction};
    /// let board: Board = "2 2 0 0  0 0 0 0  0 0 0 0  0 0 0 0".parse()?;
    /// let scores: Vec<_> = board.moves().map(|(direction, _slid, score)| (direction, score)).collect();
    /// assert_eq!(scores, [(Direction::Right, 4), (Direction::Down, 0), (Direction::Left, 4)]);
    /// # Ok::<(), tilt2048_board::BoardError>(())
    /// ```
    ///
    /// # Tiles past 32768
    ///
    /// A slide that merges two tiles of 32768 is legal, but no `Board` can hold its result, so it is left out. Ask
    /// [`is_over`](Self::is_over) whether such a game has ended, and play on with [`Grid::moves`], which has no limit.
    ///
    /// ```
    /// # use tilt2048_board::{Board, Grid};
    /// let board: Board = "32768 32768 0 0  0 0 0 0  0 0 0 0  0 0 0 0".parse()?;
    /// assert_eq!((board.moves().count(), Grid::from(board).moves().count()), (1, 3));
    /// # Ok::<(), tilt2048_board::BoardError>(())
    /// ```
    #[inline(always)]
    pub fn moves(self) -> impl Iterator<Item = (Direction, Self, u64)> {
        let slides = self.slides().map(|slide| slide.unwrap_or((self, 0)));
        (0..4).filter_map(move |index| {
            let (slid, score) = slides[index];
            (slid != self).then_some((Direction::ALL[index], slid, score))
        })
    }

    /// The board after a slide left, and after one right, and the score of either.
    #[inline(always)]
    fn both_ways(self) -> (Self, Self, u64) {
        (tables::slide_rows(self, false), tables::slide_rows(self, true), self.row_score())
    }

    #[inline(always)]
    fn row_score(self) -> u64 {
        let [a, b, c, d] = self.rows();
        tables::score(a) + tables::score(b) + tables::score(c) + tables::score(d)
    }

    #[cold]
    fn slides_one_by_one(self) -> [Result<(Self, u64), Overflow>; 4] {
        Direction::ALL.map(|direction| self.slide(direction))
    }

    /// Whether at least two tiles are 32768, so that a slide might make 65536.
    #[inline(always)]
    pub const fn may_overflow(self) -> bool {
        let pairs = self.0 & self.0 >> 2;
        let tops = pairs & pairs >> 1 & LOW_BITS;
        tops & tops.wrapping_sub(1) != 0
    }

    /// The board with a new tile, or `None` if the cell is taken or past 16.
    #[inline]
    pub const fn spawn(self, cell: Cell, spawn: Spawn) -> Option<Self> {
        let shift = 4 * cell.index();
        if shift >= 64 || self.0 >> shift & 0xf != 0 {
            return None;
        }
        Some(Self(self.0 | (spawn.exponent() as u64) << shift))
    }

    /// The board after each spawn that there can be, with its chance in a fair game.
    #[inline]
    pub fn spawns(self) -> impl Iterator<Item = (Self, f64)> {
        let free_cells = f64::from(16 - self.occupied().count_ones());
        let chances = Spawn::ALL.map(|spawn| (spawn, spawn.chance() / free_cells));
        self.free_cells().flat_map(move |cell| {
            chances
                .map(|(spawn, chance)| (Self(self.0 | u64::from(spawn.exponent()) << (4 * cell.0)), chance))
        })
    }

    /// Spawns on the first free cell from `cell` on, going round at the end, and returns that cell.
    #[inline(always)]
    pub fn probe(&mut self, cell: Cell, spawn: Spawn) -> Option<Cell> {
        let free = match self.spawn(cell, spawn) {
            Some(_) => cell,
            None => {
                Cell((cell.0 + Self(self.0.rotate_right(4 * u32::from(cell.0))).free_cells().next()?.0) % 16)
            }
        };
        *self = self.spawn(free, spawn)?;
        Some(free)
    }

    /// The directions in which a slide changes the board, those that would overflow included.
    #[inline]
    pub fn legal_directions(self) -> impl Iterator<Item = Direction> {
        Direction::ALL
            .into_iter()
            .filter(move |&way| !matches!(self.slide(way), Ok((same, _)) if same == self))
    }

    /// Whether the board is full and no slide changes it.
    #[inline]
    pub fn is_over(self) -> bool {
        self.occupied() == LOW_BITS && !self.has_equal_neighbours()
    }

    /// Whether two cells that are side by side, or one above the other, hold the same.
    #[inline(always)]
    const fn has_equal_neighbours(self) -> bool {
        let beside = !Self(self.0 ^ self.0 >> 4).occupied() & 0x0111_0111_0111_0111;
        let below = !Self(self.0 ^ self.0 >> 16).occupied() & 0x0000_1111_1111_1111;
        beside | below != 0
    }

    /// The chance that the game is not over after one fair spawn on this board.
    ///
    /// ```
    /// # use tilt2048_board::Board;
    /// let slid: Board = "0 4 8 16  8 16 32 64  16 32 64 128  32 64 128 256".parse()?;
    /// assert_eq!(slid.survival(), 0.1);
    /// # Ok::<(), tilt2048_board::BoardError>(())
    /// ```
    #[inline]
    pub fn survival(self) -> f64 {
        let free = self.occupied() ^ LOW_BITS;
        if free & free.wrapping_sub(1) != 0 {
            return 1.0;
        }
        let lives = |spawn: Spawn| Self(self.0 | (free * u64::from(spawn.exponent()))).has_equal_neighbours();
        Spawn::ALL.into_iter().fold(0.0, |sum, spawn| sum + spawn.chance() * f64::from(lives(spawn)))
    }

    /// Whether a real game could start here: two tiles, each a 2 or a 4.
    pub fn is_opening(self) -> bool {
        Grid::from(self).is_opening()
    }

    /// The lowest bit of each cell that holds a tile.
    #[inline(always)]
    pub(crate) const fn occupied(self) -> u64 {
        let pairs = self.0 | self.0 >> 2;
        (pairs | pairs >> 1) & LOW_BITS
    }

    /// Which cells hold a tile.
    #[inline]
    pub const fn mask(self) -> Mask {
        // Each round halves the number of groups, and puts the earlier cells in the higher bits.
        let bits = self.occupied();
        let bits = (bits << 1 | bits >> 4) & 0x0303_0303_0303_0303;
        let bits = (bits << 2 | bits >> 8) & 0x000f_000f_000f_000f;
        let bits = (bits << 4 | bits >> 16) & 0x0000_00ff_0000_00ff;
        Mask::from_bits((bits << 8 | bits >> 32) as u16)
    }

    /// The empty cells, in order.
    #[inline]
    pub fn free_cells(self) -> impl Iterator<Item = Cell> {
        let mut free = self.occupied() ^ LOW_BITS;
        std::iter::from_fn(move || {
            let cell = (free != 0).then_some(Cell(free.trailing_zeros() as u8 / 4))?;
            free &= free - 1;
            Some(cell)
        })
    }

    /// Rows become columns: first within each 2x2 corner, then the corners themselves.
    ///
    /// ```text
    /// 0 1 2 3      0 4 2 6      0 4 8 c
    /// 4 5 6 7  ->  1 5 3 7  ->  1 5 9 d
    /// 8 9 a b      8 c a e      2 6 a e
    /// c d e f      9 d b f      3 7 b f
    /// ```
    #[inline]
    #[must_use]
    pub const fn transpose(self) -> Self {
        self.transpose_if(true)
    }

    /// Transposes the board if `wanted`. It has no branch, since a processor cannot predict the axis of a game's next
    /// slide.
    #[inline(always)]
    #[must_use]
    pub const fn transpose_if(self, wanted: bool) -> Self {
        let all = (wanted as u64).wrapping_neg();
        self.swap(0x0000_f0f0_0000_f0f0 & all, 12).swap(0x0000_0000_ff00_ff00 & all, 24)
    }

    /// Exchanges the bits of `low` with those `distance` above them.
    #[inline(always)]
    const fn swap(self, low: u64, distance: u32) -> Self {
        let high = low << distance;
        Self(self.0 & !(low | high) | (self.0 & low) << distance | (self.0 & high) >> distance)
    }

    /// The board turned or mirrored.
    #[inline]
    #[must_use]
    pub const fn transform(self, symmetry: Symmetry) -> Self {
        let mut board = self.transpose_if(symmetry.transposes());
        if symmetry.mirrors() {
            board = board.swap(0x0f0f_0f0f_0f0f_0f0f, 4).swap(0x00ff_00ff_00ff_00ff, 8);
        }
        if symmetry.flips() {
            board = Self(board.swap(0x0000_ffff_0000_ffff, 16).0.rotate_left(32));
        }
        board
    }

    /// The board under each of [`Symmetry::ALL`].
    #[inline]
    pub fn symmetries(self) -> [Self; 8] {
        Symmetry::ALL.map(|symmetry| self.transform(symmetry))
    }

    /// The least of the board's eight symmetries. Boards that are turns or mirror images of each other have the same
    /// one.
    #[inline]
    #[must_use]
    pub fn canonical(self) -> Self {
        self.symmetries().into_iter().fold(self, Self::min)
    }
}

impl From<Board> for Grid {
    #[inline]
    fn from(board: Board) -> Self {
        Self::from_4x4(board.exponents())
    }
}

impl TryFrom<Grid> for Board {
    type Error = BoardError;

    #[inline]
    fn try_from(grid: Grid) -> Result<Self, BoardError> {
        grid.as_4x4().and_then(Self::from_exponents).ok_or(BoardError::DoesNotFit)
    }
}

/// The values with single spaces between them, or with `{:#}` drawn as a board.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&Grid::from(*self), f)
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Board({})", *self)
    }
}

/// 16 values with white space between them, or any other [`text`](crate::text) of a 4x4 board.
impl FromStr for Board {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        text.parse::<Grid>()?.try_into()
    }
}
