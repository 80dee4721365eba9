//! Seeded, legal games. Random steps kill a board within a few hundred moves, so these are played with care.

mod fair;
mod reach;

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

use crate::{Board, Cell, Error, Game, Spawn};

/// Makes games from a seed. The same seed gives the same games on any machine.
///
/// ```
/// use tilt2048_engine::{Generator, Rules};
///
/// let outcome = Generator::new(7).game(0).replay(Rules::Strict)?;
/// assert!(outcome.from_opening && outcome.board.is_over());
/// # Ok::<(), tilt2048_engine::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Generator {
    seed: u64,
}

impl Generator {
    /// The generator for a seed.
    pub const fn new(seed: u64) -> Self {
        Self { seed }
    }

    /// The seed's game with this index: a finished one from a simple player, with fair spawns.
    pub fn game(self, index: u64) -> Game {
        fair::play(&mut self.dice(index))
    }

    /// A game from an opening that ends as it makes `tile`, with spawns chosen to help.
    ///
    /// `tile` is a power of two from 4 to 131072, the largest that a 4x4 game can make.
    pub fn reach(self, tile: u64) -> Result<Game, Error> {
        reach::search(tile, &mut self.dice(0))
    }

    fn dice(self, stream: u64) -> Dice {
        let mut source = ChaCha8Rng::seed_from_u64(self.seed);
        source.set_stream(stream);
        Dice(source)
    }
}

struct Dice(ChaCha8Rng);

impl Dice {
    fn below(&mut self, limit: u32) -> usize {
        ((u64::from(self.0.next_u32()) * u64::from(limit)) >> 32) as usize
    }

    /// A fair spawn, and the board with it. The board must have a free cell.
    fn spawn(&mut self, board: Board) -> (Cell, Spawn, Board) {
        let cell = board.free_cells().nth(self.below(16 - board.mask().tiles())).expect("a free cell");
        let spawn = Spawn::four_if(self.below(10) == 0);
        (cell, spawn, board.spawn(cell, spawn).expect("the cell is free"))
    }

    fn opening(&mut self) -> Board {
        let (.., first) = self.spawn(Board::EMPTY);
        self.spawn(first).2
    }
}
