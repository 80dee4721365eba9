//! Games that are played as they go, with fair spawns.

mod dice;
mod game;
mod games;

pub(crate) use dice::Dice;
pub use game::LiveGame;
pub use games::LiveGames;
