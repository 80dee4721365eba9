//! A module for each command: its arguments, and what it does with them.

pub(crate) mod analyse;
pub(crate) mod audit;
pub(crate) mod bench;
pub(crate) mod convert;
mod dealing;
pub(crate) mod game;
pub(crate) mod generate;
pub(crate) mod grade;
pub(crate) mod hint;
mod inputs;
pub(crate) mod inspect;
pub(crate) mod masks;
pub(crate) mod play;
mod playing;
pub(crate) mod replay;
mod searches;
pub(crate) mod solve;
pub(crate) mod states;
pub(crate) mod stats;
mod submissions;
pub(crate) mod train;
pub(crate) mod verify;
pub(crate) mod view;
mod whole_games;
