//! Which patterns of tiles 2048 allows, a game to prove each, how many boards there are, and [`exact`] solutions.
//!
//! The parallel work runs on the current rayon pool, and no result depends on its size.
//!
//! ```
//! use tilt2048_engine::{Board, Rules};
//! use tilt2048_enumerate::{Class, witness};
//!
//! let board: Board = "2 0 0 0  0 0 4 0  0 0 8 16  4 8 16 32".parse()?;
//! assert_eq!(Class::of(board.mask()), Class::OneOff);
//!
//! let end = witness(board.mask())?.replay(Rules::Strict)?.board;
//! assert_eq!(Board::try_from(end)?.mask(), board.mask());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod census;
mod class;
pub mod exact;
mod states;
mod witness;

pub use census::{Census, Group, UnknownGroup};
pub use class::{Class, Explanation, OddTile, UnknownClass, is_reachable};
pub use states::{Layer, Layers, States, StatesError};
pub use witness::{NoWitness, witness};

/// For this project's benchmarks only: not part of the API.
#[doc(hidden)]
pub mod unstable {
    pub fn count_witnesses() -> usize {
        crate::witness::search_afresh()
    }
}
