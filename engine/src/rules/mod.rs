//! The board crate's types, and what the engine adds to them: errors with places, strictness, and the step that links
//! two boards. It rests on nothing else in the crate.

mod error;
pub(crate) mod link;
mod strictness;

pub use error::{Error, ErrorKind, Place};
pub(crate) use error::{Quoted, check_cell};
pub use strictness::Rules;
pub use tilt2048_board::{
    Board, BoardError, Cell, Dealer, Direction, Grid, Mask, Overflow, Policy, Shape, Spawn, Step, Symmetry,
};
pub(crate) use tilt2048_board::{tables, tile_exponent, tile_value};

pub(crate) const MAX_SIDE: usize = Shape::MAX_SIDE;

/// The byte of [`Step::pack`], whose fields follow. It is a plain byte, so that runs of steps load straight into vectors.
pub(crate) type PackedStep = u8;

pub(crate) const CELL_BITS: u8 = 0x0f;
pub(crate) const DIRECTION_SHIFT: u32 = 4;
pub(crate) const FOUR_BIT: u8 = 0x40;
/// Set in a slide that ends a game without a spawn. The fast paths take no such slide, so to them it marks
/// a byte that is no step.
pub(crate) const NO_SPAWN: u8 = 0x80;
pub(crate) const NO_STEP: u8 = NO_SPAWN;
