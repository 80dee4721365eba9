//! The boards that a search for survival runs on: a `u64` wherever the tiles can be made to fit, and otherwise a grid.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use tilt2048_engine::{Board, Cell, Grid, Spawn};

use crate::states::{Rectangle, free_cells, hash};

pub(super) trait SearchBoard: Copy + Eq + Send {
    /// A board that no search meets, which marks an unused slot.
    fn none() -> Self;

    fn hash(self) -> u64;

    /// The lowest bit of each free cell's nibble, in any numbering that `with` knows.
    fn free(self, shape: Rectangle) -> u64;

    fn with(self, free_bit: u32, spawn: Spawn) -> Self;

    /// The board after a slide in each of `Direction::ALL`.
    fn slides(self, shape: Rectangle) -> [Self; 4];

    /// A number of merges that some slide is sure to make, whichever tile spawns first.
    fn sure_merges(self) -> u32 {
        0
    }
}

impl SearchBoard for u64 {
    fn none() -> Self {
        0
    }

    #[inline(always)]
    fn hash(self) -> u64 {
        hash(self)
    }

    #[inline(always)]
    fn free(self, shape: Rectangle) -> u64 {
        free_cells(self) & shape.cells()
    }

    #[inline(always)]
    fn with(self, free_bit: u32, spawn: Spawn) -> Self {
        self | (spawn.value() / 2) << free_bit
    }

    #[inline(always)]
    fn slides(self, shape: Rectangle) -> [Self; 4] {
        let [up, right, down, left] = Board::from_bits(self).slides();
        let bits = |slide: Result<(Board, u64), _>| slide.map_or(self, |(slid, _)| slid.bits());
        // A small board is in the top left corner, and has slid past its own edge.
        [bits(up), bits(right) >> (16 - 4 * shape.cols), bits(down) >> (64 - 16 * shape.rows), bits(left)]
    }

    /// Counts pairs of equal neighbours, since no spawn can come between them.
    #[inline(always)]
    fn sure_merges(self) -> u32 {
        let taken = !free_cells(self);
        let across = free_cells(self ^ self >> 4) & taken & 0x0111_0111_0111_0111;
        let upright = free_cells(self ^ self >> 16) & taken & 0x0000_1111_1111_1111;
        count(across & !(across << 4)).max(count(upright & !(upright << 16)))
    }
}

/// How many nibbles have their lowest bit set, if not all have. Not every processor has an instruction for it.
#[inline(always)]
pub(super) fn count(low_bits: u64) -> u32 {
    (low_bits.wrapping_mul(u64::MAX / 15) >> 60) as u32
}

impl SearchBoard for Grid {
    fn none() -> Self {
        Board::EMPTY.into()
    }

    fn hash(self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(self.exponents())
    }

    fn free(self, _: Rectangle) -> u64 {
        self.free_cells().map(|cell| 1 << (4 * cell.index())).sum()
    }

    fn with(mut self, free_bit: u32, spawn: Spawn) -> Self {
        assert!(Cell::from_index(free_bit as usize / 4).is_some_and(|cell| self.spawn(cell, spawn)));
        self
    }

    fn slides(self, _: Rectangle) -> [Self; 4] {
        Grid::slides(&self).map(|(slid, _)| slid)
    }
}

/// The board in the top left corner of a `u64`. Its exponents must fit.
pub(super) fn embedded(board: &Grid, exponent: impl Fn(u8) -> u8) -> u64 {
    let row = |row: &[u8]| row.iter().rfold(0, |bits, &tile| bits << 4 | u64::from(exponent(tile)));
    board.exponents().chunks(board.cols()).rfold(0, |bits, tiles| bits << 16 | row(tiles))
}

/// A board that plays just as this one for so many spawns, and makes no tile past 32768, if there is one.
///
/// A tile that is larger than all smaller ones together can meet no equal from below. So it can be halved, with all
/// above it, for as long as that holds.
pub(super) fn shrunk(board: &Grid, spawns: u32) -> Option<u64> {
    let mut tiles: Vec<u8> = board.exponents().iter().copied().filter(|&tile| tile > 0).collect();
    tiles.sort_unstable();
    let mut smaller = [0; 64];
    let mut sum = 4 * u64::from(spawns);
    let mut cut = 0;
    for tile in tiles {
        cut = cut.max(tile.saturating_sub(sum.ilog2() as u8 + 1));
        smaller[usize::from(tile)] = tile - cut;
        sum += 1 << (tile - cut);
    }
    (sum < 1 << 16).then(|| embedded(board, |tile| smaller[usize::from(tile)]))
}
