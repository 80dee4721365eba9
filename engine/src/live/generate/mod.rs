//! Seeded, legal games. Random steps kill a board within a few hundred moves, so these are played with care.

mod fair;
mod reach;

use crate::{
    play::Game,
    rules::{Dealer, Error},
};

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

    /// The seed's game with this index: a finished one from a simple player, with the spawns of its [`Dealer`].
    pub fn game(self, index: u64) -> Game {
        fair::play(Dealer::new(self.seed, index))
    }

    /// A game from an opening that ends as it makes `tile`, with spawns chosen to help.
    ///
    /// # Errors
    ///
    /// Unless `tile` is a power of two from 4 to 131072, the largest that a 4x4 game can make.
    pub fn reach(self, tile: u64) -> Result<Game, Error> {
        reach::search(tile, Dealer::new(self.seed, 0).opening().into())
    }
}
