use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

use crate::rules::{Board, Cell, Spawn};

/// The random numbers behind generated games and grading cases, on any machine the same.
///
/// Live games use a [`Dealer`](super::Dealer) instead. The two stay apart because the games that a seed generates must
/// not change.
#[derive(Clone, Debug)]
pub(crate) struct Dice(ChaCha8Rng);

impl Dice {
    pub(crate) fn new(seed: u64, stream: u64) -> Self {
        let mut source = ChaCha8Rng::seed_from_u64(seed);
        source.set_stream(stream);
        Self(source)
    }

    fn below(&mut self, limit: usize) -> usize {
        ((u64::from(self.0.next_u32()) * limit as u64) >> 32) as usize
    }

    /// Picks a fair spawn: the rank of its cell among so many free ones, and its tile.
    pub(crate) fn choose(&mut self, free_cells: usize) -> (usize, Spawn) {
        (self.below(free_cells), Spawn::four_if(self.below(10) == 0))
    }

    /// Returns a fair spawn, and the board with it. The board must have a free cell.
    pub(crate) fn spawn(&mut self, board: Board) -> (Cell, Spawn, Board) {
        let (rank, spawn) = self.choose(16 - board.mask().tiles() as usize);
        let cell = board.free_cells().nth(rank).expect("a free cell");
        (cell, spawn, board.spawn(cell, spawn).expect("the cell is free"))
    }

    pub(crate) fn opening(&mut self) -> Board {
        let (.., first) = self.spawn(Board::EMPTY);
        self.spawn(first).2
    }
}
