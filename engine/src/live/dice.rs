use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

use crate::rules::{Board, Cell, Spawn};

/// The source of fair spawns. One seed gives the same ones on any machine.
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

    /// Which of so many free cells, and the tile.
    pub(crate) fn choose(&mut self, free_cells: usize) -> (usize, Spawn) {
        (self.below(free_cells), Spawn::four_if(self.below(10) == 0))
    }

    /// A fair spawn, and the board with it. The board must have a free cell.
    pub(crate) fn spawn(&mut self, board: Board) -> (Cell, Spawn, Board) {
        let (rank, spawn) = self.choose(16 - board.mask().tiles() as usize);
        let cell = board.free_cells().nth(rank).expect("a free cell");
        (cell, spawn, board.spawn(cell, spawn).expect("the cell is free"))
    }

    pub(crate) fn opening(&mut self) -> Board {
        let (.., first) = self.spawn(Board::EMPTY);
        self.spawn(first).2
    }

    /// Fills in rolls that `play::fleet` turns into spawns.
    pub(super) fn roll(&mut self, rolls: &mut [[u8; 4]]) {
        self.0.fill_bytes(rolls.as_flattened_mut());
    }
}
