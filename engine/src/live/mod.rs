//! Games that are played as they go, with fair spawns, and games that are made from a seed.

mod dice;
mod game;
mod games;
mod generate;

pub(crate) use dice::Dice;
pub use game::LiveGame;
pub use games::LiveGames;
pub use generate::Generator;
