//! Helpers for programs that print the results of a replay.
//!
//! A file's name may hold characters that a terminal would obey, so pass it through [`escaped`] before showing it.
//! The other functions append to a buffer. They are for output that has a line for every game or step, where
//! `write!` would take longer than the replay.
//!
//! ```
//! use tilt2048_engine::{Grid, display};
//!
//! let mut text = Vec::new();
//! display::push_number(1, &mut text);
//! text.extend(b": ");
//! display::push_board(&Grid::from_values(2, 2, &[2, 0, 0, 4])?, &mut text);
//! assert_eq!(text, b"1: 2 0 0 4\n");
//! assert_eq!(display::escaped("two\nlines"), r"two\nlines");
//! # Ok::<(), tilt2048_engine::Error>(())
//! ```

pub use crate::input::{escaped, is_unsafe_to_show};
use crate::{format::Appender, play::trace, replay::Passage, rules::Grid};

/// Appends a number in decimal.
#[inline(always)]
pub fn push_number(number: u64, text: &mut Vec<u8>) {
    Appender::new(text).number(number);
}

/// Appends a board as one line: its tiles, row by row, with spaces between them.
#[inline(always)]
pub fn push_board(board: &Grid, text: &mut Vec<u8>) {
    Appender::new(text).tiles::<b' '>(board.exponents()).end_line();
}

/// Appends the board after each move of a passage, as [`push_board`] would.
#[inline]
pub fn push_trace(passage: &Passage, text: &mut Vec<u8>) {
    let mut text = Appender::in_bulk(text);
    trace(
        &passage.start(),
        passage.steps(),
        passage.backend(),
        #[inline(always)]
        |_, board| text.tiles::<b' '>(board).end_line(),
    );
}
