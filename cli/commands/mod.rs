//! A module for each command: its arguments, and what it does with them.

pub(crate) mod analyse;
pub(crate) mod audit;
pub(crate) mod bench;
pub(crate) mod convert;
pub(crate) mod generate;
pub(crate) mod grade;
mod inputs;
pub(crate) mod inspect;
pub(crate) mod masks;
pub(crate) mod replay;
mod searches;
pub(crate) mod solve;
pub(crate) mod states;
pub(crate) mod stats;
pub(crate) mod verify;
pub(crate) mod view;
