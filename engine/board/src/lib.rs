//! The game of 2048, with no dependencies: boards, slides and fair spawns.
//!
//! | To | Use |
//! | --- | --- |
//! | Write a bot or a search | [`Board`], a `u64` moved by row [`tables`] |
//! | Play any [`Shape`] up to 8x8, or tiles past 32768 | [`Grid`], the plain board |
//! | Deal the same fair spawns as any other machine | [`Dealer`] |
//! | Name a move | [`Step`]: a [`Direction`], then a [`Spawn`] on a [`Cell`] |
//! | See which cells are taken, or turn a board | [`Mask`], [`Symmetry`] |
//! | Read a board as people type it or programs print it | `str::parse`, or [`text`] for a stream |
//! | Let `tilt2048-engine` play and judge your bot | [`Policy`] |
//!
//! This bot plays a whole game, always by the slide that scores most:
//!
//! ```
//! use tilt2048_board::Dealer;
//!
//! let mut dealer = Dealer::new(7, 0);
//! let mut board = dealer.opening();
//! let mut score = 0;
//! while let Some((_direction, slid, points)) = board.moves().max_by_key(|&(.., points)| points) {
//!     board = slid;
//!     score += points;
//!     dealer.spawn(&mut board);
//! }
//! assert!(board.is_over());
//! println!("{board:#}\nscore {score}");
//! ```

mod board;
mod dealer;
mod direction;
mod draw;
mod error;
mod grid;
mod line;
mod mask;
mod policy;
mod shape;
mod step;
mod symmetry;
pub mod tables;
pub mod text;

pub use board::{Board, Overflow};
pub use dealer::Dealer;
pub use direction::Direction;
pub use error::BoardError;
pub use grid::{Grid, tile_exponent, tile_value};
pub use mask::Mask;
pub use policy::Policy;
pub use shape::Shape;
pub use step::{Cell, Spawn, Step};
pub use symmetry::Symmetry;
