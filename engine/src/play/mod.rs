//! The kernels: from a board and steps to an outcome. Nothing here knows of text.

mod lanes;
mod live;
mod player;
mod rows;
#[cfg(test)]
mod tests;
mod vector_board;

pub(crate) use lanes::play_in_lanes;
pub(crate) use live::{Live, open_game};
pub(crate) use player::{Job, Player};
