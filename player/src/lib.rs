//! A strong 4x4 player: an n-tuple network with expectimax search.
//!
//! | To | Use |
//! | --- | --- |
//! | Get the best move on a board, judge a move by rollouts, or play whole games | [`Player`] |
//! | Read and write weight files, or take the built-in one | [`Network`] |
//! | Train a network by self-play | [`Trainer`] |
//!
//! ```
//! use tilt2048_board::Direction;
//! use tilt2048_player::{Network, Player};
//!
//! let player = Player::new(Network::built_in(), 2)?;
//! let values = player.values(&"0 0 0 0  2 0 0 0  8 4 2 0  1024 512 256 128".parse()?)?;
//! assert!(values.get(Direction::Up) < values.get(Direction::Right));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod built_in;
mod dense;
mod downgrade;
mod file;
mod games;
mod lookup;
mod network;
mod pack;
mod pattern;
mod player;
mod position;
mod rollout;
mod search;
mod table;
mod trainer;
mod values;

pub use file::FileError;
pub use network::Network;
pub use pattern::{NAMED_NETWORKS, Pattern, PatternError, Twins};
pub use player::{Player, PlayerError};
pub use rollout::Rollout;
pub use trainer::{Recipe, Scores, Trainer};
pub use values::Values;
