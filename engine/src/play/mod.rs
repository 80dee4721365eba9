//! Plays games: from a start board and its steps to an [`Outcome`]. This layer neither reads nor writes a format.
//!
//! `GameState`, in `state.rs`, holds one game and decides what the rules allow. It can play any step, but only one at a
//! time. The *kernels* are faster loops that play ordinary steps in bulk:
//!
//! | Kernel | What it plays |
//! | --- | --- |
//! | `rows` | One game whose board fits in a `u64`, on the row tables |
//! | `lines` | One game on a larger board, or with tiles past 32768 |
//! | `lanes` | Many recorded games at once, one in each lane of a vector |
//! | `bitsliced` | 64 ordinary 4x4 games at once, one in each bit of a word |
//! | `bulk` | One slide of many boards |
//! | `fleet` | One step of many live games, whose spawns it draws |
//!
//! The first four never reject a game. At a step that may be illegal they stop and leave it to the `GameState`, so every
//! verdict on a step comes from one place. `lanes`, `bulk` and `fleet` share the vector code in `vector_board`.
//!
//! `trace` gives every board of a game that has been checked, by sliding the whole boards of a `quartet`.

mod backend;
mod bitsliced;
mod bulk;
mod fleet;
mod game;
mod lanes;
mod lines;
mod occupant;
mod outcome;
mod quartet;
mod rows;
mod score;
mod state;
#[cfg(test)]
mod tests;
mod timing;
mod trace;
mod vector_board;

pub use backend::Backend;
pub(crate) use backend::dispatch;
pub(crate) use fleet::Fleet;
pub use game::Game;
pub(crate) use lanes::play_in_lanes;
pub use outcome::Outcome;
pub(crate) use quartet::Cells;
pub(crate) use score::Scorer;
pub(crate) use state::{GameState, Job};
pub use timing::{Elapsed, Timing};
pub(crate) use trace::{Waypoint, trace};
