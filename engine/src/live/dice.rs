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

    /// How many rolls it has given.
    pub(super) fn position(&self) -> u128 {
        self.0.get_word_pos()
    }

    pub(super) fn seek(&mut self, position: u128) {
        self.0.set_word_pos(position);
    }

    /// Fills in rolls that `play::fleet` turns into spawns.
    pub(super) fn roll(&mut self, rolls: &mut [[u8; 4]]) {
        self.0.fill_bytes(rolls.as_flattened_mut());
    }
}

/// One game's own rolls: SplitMix64, whose whole state is a number that each roll adds to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stream(u64);

impl Stream {
    const STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;

    pub(super) fn new(seed: u64, game: u64) -> Self {
        Self(mix(mix(seed).wrapping_add(game.wrapping_mul(Self::STRIDE))))
    }

    #[inline(always)]
    pub(super) fn roll(self) -> [u8; 4] {
        ((mix(self.0) >> 32) as u32).to_le_bytes()
    }

    #[inline(always)]
    pub(super) fn advance_if(&mut self, is_used: bool) {
        self.0 = self.0.wrapping_add(Self::STRIDE & u64::from(is_used).wrapping_neg());
    }
}

#[inline(always)]
fn mix(number: u64) -> u64 {
    let number = (number ^ number >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ number >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ number >> 31
}
