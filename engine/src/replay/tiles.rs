//! What a replay reports, as lines of tiles. `write!` would take longer than the replay.

use super::Passage;
use crate::{
    format::Appender,
    play::{Outcome, trace},
};

impl Outcome {
    /// Appends the board as one line: its tiles, row by row, with spaces between them.
    #[inline(always)]
    pub fn write_board(&self, text: &mut Vec<u8>) {
        Appender::new(text).tiles::<b' '>(self.board.exponents()).end_line();
    }
}

impl Passage {
    /// Appends the board after each move, as [`Outcome::write_board`] would.
    #[inline]
    pub fn write_boards(&self, text: &mut Vec<u8>) {
        let mut text = Appender::in_bulk(text);
        trace(
            &self.start(),
            self.steps(),
            self.backend(),
            #[inline(always)]
            |_, board| text.tiles::<b' '>(board).end_line(),
        );
    }
}
