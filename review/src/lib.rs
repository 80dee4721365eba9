//! Judges 2048 games: how well they were played, and whether honestly.
//!
//! | To | Use |
//! | --- | --- |
//! | Sum up many games, or compare two players | [`stats`] |
//! | Look for rigged spawns, undo, copied games and inhuman pace | [`audit`] |
//! | Check what is claimed of a game, such as its score or its seed | [`claims`] |
//! | Value each move, and find the mistakes | [`analysis`] |
//! | Test another engine | [`grading`] |
//!
//! The games come from [`tilt2048_engine`], which reads and replays them.
//!
//! ```
//! use tilt2048_engine::{Generator, Rules};
//! use tilt2048_review::stats::Summary;
//!
//! let mut summary = Summary::default();
//! for index in 0..20 {
//!     summary.add(&Generator::new(1).game(index).replay(Rules::Strict)?);
//! }
//! let mean = summary.mean_score_interval().unwrap();
//! assert!(mean.low < mean.value && mean.value < mean.high);
//! # Ok::<(), tilt2048_engine::Error>(())
//! ```

pub mod analysis;
pub mod audit;
pub mod claims;
pub mod grading;
pub mod stats;
