//! Finds boards and steps without the parser's state, to choose where a chunk starts and to detect the format.

use super::{
    lexer::{Kind, Lexer},
    line,
    tiles::{BOARD_TILES, Tile},
};
use crate::format::cursor::{Cursor, is_line_end};

/// The offset of a line that starts with a board. A new game begins there in any parser state.
pub(super) fn find_board(text: &[u8]) -> Option<usize> {
    let ends: Vec<usize> = memchr::memchr2_iter(b'\n', b'\r', text).take(BOARD_TILES).collect();
    let mut lines = ends.array_windows().map(|&[before, end]| before + 1..end);
    lines.find(|line| line::is_board(&text[line.clone()])).map(|line| line.start)
}

/// An offset at which the parser probably expects a direction: a direction token, or else a number that starts a line.
pub(super) fn find_step(text: &[u8]) -> Option<usize> {
    // The text may start inside a comment or a token, so skip to the first line end, or else to the first separator.
    let line_end = memchr::memchr2(b'\n', b'\r', &text[..text.len() / 2]);
    let from = line_end.or_else(|| text.iter().position(|byte| b" \t,;[]\xa0\x80".contains(byte)))? + 1;
    let cursor = &mut Cursor::over(&text[from..]);
    let mut lexer = Lexer::default();
    let mut number_line = None;
    for token in std::iter::from_fn(|| lexer.next(cursor)).take(4 * BOARD_TILES) {
        let offset = from + token.mark.offset;
        match token.kind {
            Kind::Direction(_) => return Some(offset),
            Kind::Number(_) if is_line_end(text[offset - 1]) => number_line = number_line.or(Some(offset)),
            _ => {}
        }
    }
    number_line
}

/// Whether a run of 16 valid tiles begins at the start of some line.
pub(super) fn has_board(text: &[u8]) -> bool {
    let cursor = &mut Cursor::over(text);
    let mut lexer = Lexer::default();
    let mut tiles = None;
    std::iter::from_fn(|| lexer.next(cursor)).any(|token| {
        tiles = tiles
            .or(token.starts_line.then_some(0))
            .and_then(|tiles| Tile::from_token(&token).map(|_| tiles + 1));
        tiles == Some(BOARD_TILES)
    })
}
