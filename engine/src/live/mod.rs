//! Games that are played move by move with fair spawns, and whole games that are generated from a seed.

mod evaluation;
mod game;
mod games;
mod generate;
mod policy;
mod progress;

pub use evaluation::Evaluation;
pub use game::LiveGame;
pub use games::LiveGames;
pub use generate::Generator;
pub use policy::evaluate;
pub use progress::Progress;
