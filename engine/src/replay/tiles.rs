//! What a replay reports, as lines of tiles. `write!` would take longer than the replay.

use super::Passage;
use crate::{format::Appender, rules::Grid};

/// Appends a board as one line: its tiles, row by row, with a separator between them.
#[inline(always)]
pub fn write_board<const SEPARATOR: u8>(board: &Grid, text: &mut Vec<u8>) {
    Appender::new(text).tiles::<SEPARATOR>(board.exponents()).end_line();
}

impl Passage {
    /// Appends the board after each move, as [`write_board`] would with spaces.
    pub fn write_boards(&self, text: &mut Vec<u8>) {
        let cells = self.before.shape().cells();
        self.for_each_leg(|boards| write_lines(boards, cells, text));
    }
}

#[inline(never)]
fn write_lines(boards: &[u8], cells: usize, text: &mut Vec<u8>) {
    let mut text = Appender::in_bulk(text, boards.len() / cells);
    // With the commonest size as a constant, the loops over its tiles go.
    match cells {
        16 => boards.as_chunks::<16>().0.iter().for_each(|board| text.tiles::<b' '>(board).end_line()),
        _ => boards.chunks_exact(cells).for_each(|board| text.tiles::<b' '>(board).end_line()),
    }
}
