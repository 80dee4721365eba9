//! From a board and steps to an outcome. Nothing here knows of text.
//!
//! The `game state` decides what the rules allow. The kernels take the steps about which there is no doubt: `rows` for
//! one game, `lines` for one that no `u64` holds, `lanes` for many, and `fleet` for many that are played as they go.

mod backend;
mod fairness;
mod fleet;
mod game;
mod lanes;
mod lines;
mod outcome;
mod rows;
mod state;
#[cfg(test)]
mod tests;
mod timing;
mod vector_board;

pub use backend::Backend;
pub(crate) use backend::dispatch;
pub(crate) use fairness::FOUR_CHANCE;
pub(crate) use fleet::Fleet;
pub use game::Game;
pub(crate) use lanes::play_in_lanes;
pub use outcome::Outcome;
pub(crate) use state::{GameState, Job};
pub use timing::{Elapsed, Timing};
