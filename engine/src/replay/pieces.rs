//! Reads and parses a chunk a piece at a time, so that the text is still in the core's own cache when it is parsed.
//!
//! A chunk has to be large, to hold enough games for the lanes. Its steps take only a sixth of the room on the tape.

use std::io;

use crate::{
    format::{ChunkParser, LOOKAHEAD},
    input::{Buffer, Chunk, Next},
    tape::Tape,
};

/// Parses what is left of a chunk onto the tape. Returns false if the tape filled up first, and the same chunk must be
/// offered again. After an error, the tape has what was parsed until then.
pub(super) fn parse(
    chunk: &Chunk,
    piece_bytes: usize,
    reader: &mut ChunkParser,
    buffer: &mut Buffer,
    tape: &mut Tape,
) -> io::Result<bool> {
    let first_entry = tape.entries.len();
    loop {
        let start = reader.offset();
        let end = chunk.length.min(start.saturating_add(piece_bytes));
        let is_last = end == chunk.length;
        let text = chunk.text(start..end + LOOKAHEAD, buffer)?;
        tape.reopen(first_entry);
        if !reader.read(text, end.saturating_sub(start), is_last && chunk.next == Next::End, tape) {
            return Ok(false);
        }
        if is_last {
            reader.pass_chunk(chunk.length);
            return Ok(true);
        }
    }
}
