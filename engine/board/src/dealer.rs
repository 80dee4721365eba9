//! The one rule that turns a seed into openings and spawns.

use crate::{Board, BoardError, Cell, Grid, Shape, Spawn, board::LOW_BITS};

/// Deals the opening and the fair spawns of one game, on any machine the same.
///
/// A game is named by a seed and an index, counted from 0. The engine's live and generated games, the player and the
/// Python package all deal by this rule, so the same moves in the same game meet the same tiles in each. A dealer
/// allocates nothing. The [crate's example](crate) plays a game with one.
///
/// # The rule
///
/// All numbers are unsigned and 64 bits wide, sums and products wrap round, and `/` rounds down. Cells are counted
/// from 0, row by row from the top left. The random numbers are those of the generator SplitMix64:
///
/// ```text
/// STRIDE  = 0x9e3779b97f4a7c15
/// mix(x):   x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9
///           x = (x ^ (x >> 27)) * 0x94d049bb133111eb
///           return x ^ (x >> 31)
/// key     = mix(mix(seed) + game_index * STRIDE)
/// roll(k) = mix(key + k * STRIDE) >> 32
/// ```
///
/// Roll 0 gives the opening of a board with `n` cells:
///
/// ```text
/// choice = (roll(0) * n * (n - 1) * 100) >> 32
/// first  = choice % n                                 the cell of the first tile
/// second = (first + 1 + choice / n % (n - 1)) % n     the cell of the second tile
/// digits = choice / n / (n - 1)
/// The first tile is a 4 if digits % 10 == 0, and the second if digits / 10 == 0. Otherwise each is a 2.
/// ```
///
/// Roll `k` gives spawn `k`, counted from 1, on a board that has `free` empty cells after its slide. A slide that
/// changes nothing has no spawn, and uses no roll.
///
/// ```text
/// scaled = (roll(k) >> 5) * free
/// The tile goes on the empty cell that has scaled >> 27 empty cells before it.
/// It is a 4 if scaled % 2^27 < 2^27 / 10, and otherwise a 2.
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dealer {
    key: u64,
    /// How many spawns have been dealt.
    spawns: u64,
}

const STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;

impl Dealer {
    /// The dealer of the seed's game with this index, before its first spawn.
    #[inline]
    pub const fn new(seed: u64, game_index: u64) -> Self {
        Self { key: Self::key(seed, game_index), spawns: 0 }
    }

    /// This game's dealer once it has dealt so many spawns.
    #[inline]
    #[must_use]
    pub const fn after_spawns(self, spawns: u64) -> Self {
        Self { spawns, ..self }
    }

    /// The game's opening on a 4x4 board. Asking for it, or not, has no effect on the spawns.
    #[inline]
    pub fn opening(&self) -> Board {
        let tiles = Self::opening_tiles(Self::roll(self.key, 0), Shape::CLASSIC)
            .map(|(cell, spawn)| u64::from(spawn.exponent()) << (4 * cell.0));
        Board::from_bits(tiles[0] | tiles[1])
    }

    /// The game's opening on a board of any size.
    ///
    /// # Errors
    ///
    /// If the board has only one cell.
    pub fn grid_opening(&self, shape: Shape) -> Result<Grid, BoardError> {
        let mut grid = Grid::empty(shape);
        if shape.cells() < 2 {
            return Err(BoardError::unexpected("a 1x1 board", "room for the two tiles of an opening"));
        }
        for (cell, spawn) in Self::opening_tiles(Self::roll(self.key, 0), shape) {
            assert!(grid.spawn(cell, spawn), "the two cells differ");
        }
        Ok(grid)
    }

    /// Puts the game's next spawn on the board, and returns its cell and tile. A full board gets `None`, and uses
    /// no roll.
    #[inline]
    pub fn spawn(&mut self, board: &mut Board) -> Option<(Cell, Spawn)> {
        let free = board.occupied() ^ LOW_BITS;
        // The product holds, in the four bits of each cell, the number of free cells before that one.
        let ranks = (free << 4).wrapping_mul(LOW_BITS);
        let (rank, spawn) = self.next_spawn((ranks >> 60) + (free >> 60))?;
        let chosen = free & !Board::from_bits(ranks ^ (rank * LOW_BITS)).occupied();
        *board = Board::from_bits(board.bits() | (chosen * u64::from(spawn.exponent())));
        Some((Cell(chosen.trailing_zeros() as u8 / 4), spawn))
    }

    /// Does what [`spawn`](Self::spawn) does, on a board of any size. One game may use both, as when it outgrows a
    /// [`Board`].
    #[inline]
    pub fn spawn_on_grid(&mut self, grid: &mut Grid) -> Option<(Cell, Spawn)> {
        let (rank, spawn) = self.next_spawn(grid.free_cells().count() as u64)?;
        let cell = grid.free_cells().nth(rank as usize)?;
        grid.spawn(cell, spawn).then_some((cell, spawn))
    }

    /// The rank of the next spawn's cell among so many free ones, and its tile.
    #[inline]
    fn next_spawn(&mut self, free_cells: u64) -> Option<(u64, Spawn)> {
        if free_cells == 0 {
            return None;
        }
        self.spawns += 1;
        let scaled = u64::from(Self::roll(self.key, self.spawns) >> 5) * free_cells;
        Some((scaled >> 27, Spawn::four_if(scaled % (1 << 27) < (1 << 27) / 10)))
    }

    /// The rule's `key`, from which all of a game's rolls follow. With it and [`roll`](Self::roll), vector code can deal
    /// many games at once.
    #[inline(always)]
    pub const fn key(seed: u64, game_index: u64) -> u64 {
        mix(mix(seed).wrapping_add(game_index.wrapping_mul(STRIDE)))
    }

    /// The rule's `roll`: the random bits of a game's opening, at index 0, or of the spawn with this number.
    #[inline(always)]
    pub const fn roll(key: u64, index: u64) -> u32 {
        (mix(key.wrapping_add(index.wrapping_mul(STRIDE))) >> 32) as u32
    }

    /// The two tiles that a game's roll 0 puts on a board of this shape.
    ///
    /// # Panics
    ///
    /// If the board has only one cell.
    #[inline]
    pub fn opening_tiles(roll: u32, shape: Shape) -> [(Cell, Spawn); 2] {
        let cells = shape.cells() as u32;
        let choice = ((u64::from(roll) * u64::from(cells * (cells - 1) * 100)) >> 32) as u32;
        let first = choice % cells;
        let second = (first + 1 + choice / cells % (cells - 1)) % cells;
        let digits = choice / cells / (cells - 1);
        [(first, digits % 10), (second, digits / 10)]
            .map(|(cell, digit)| (Cell(cell as u8), Spawn::four_if(digit == 0)))
    }
}

#[inline(always)]
const fn mix(number: u64) -> u64 {
    let number = (number ^ number >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ number >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ number >> 31
}
