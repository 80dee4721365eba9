//! Move scripts: 16 tiles, then steps such as `d 5 2`.

mod board_line;
mod cut;
mod grammar;
mod lexer;
mod likeness;
mod line;
mod loose;
mod scan;
#[cfg(test)]
mod tests;
mod tight;
mod tiles;
mod titles;
mod tokens;
mod write;

use super::descriptor::Descriptor;

/// The comment that marks a board as a game without steps, so that it is not detected as a row of a log of boards.
pub(crate) const NO_MOVE: &str = "# no move";

pub(super) const DESCRIPTOR: Descriptor = Descriptor {
    name: "script",
    is_recording: false,
    has_times: false,
    is_read_in_pieces: true,
    hint: None,
    open: likeness::open,
    writing: Some(&write::ScriptWriting),
};
