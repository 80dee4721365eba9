//! The game itself: boards, slides and spawns. It rests on nothing else in the crate.
//!
//! [`Grid`] states the rule plainly, for any size. [`Board`] is the same game in a `u64`, on `tables` that are built
//! from that rule at compile time.

mod board;
mod direction;
mod error;
mod grid;
mod grid_text;
mod line;
pub(crate) mod link;
mod mask;
mod shape;
mod step;
mod strictness;
mod symmetry;
pub(crate) mod tables;

pub use board::{Board, Overflow};
pub use direction::Direction;
pub(crate) use error::Quoted;
pub use error::{Error, ErrorKind, Place};
pub use grid::Grid;
pub(crate) use grid::{MAX_SIDE, tile_exponent, tile_value};
pub use grid_text::draw_grid;
pub(crate) use line::slide_line;
pub use mask::Mask;
pub(crate) use shape::Shape;
pub(crate) use step::{CELL_BITS, DIRECTION_SHIFT, FOUR_BIT, NO_SPAWN, NO_STEP, PackedStep};
pub use step::{Cell, Spawn, Step};
pub use strictness::Rules;
pub use symmetry::Symmetry;
