//! Games that are played as they go, with fair spawns, and games that are made: from a seed, or as tests.

mod dealer;
mod dice;
mod evaluation;
mod game;
mod games;
mod generate;
mod grading;
mod progress;

pub use dealer::Dealer;
pub(crate) use dice::Dice;
pub use evaluation::Evaluation;
pub use game::LiveGame;
pub use games::LiveGames;
pub use generate::Generator;
pub use grading::{GradedRule, GradingCase};
pub use progress::Progress;
