//! Looks at a piece of a script without knowing what came before.

use super::{
    lexer::{Kind, Lexer},
    line,
    tiles::{BOARD_TILES, Tile},
};
use crate::format::cursor::{Cursor, is_line_end};

/// A line that starts with a board, where a game starts whatever came before.
pub(super) fn find_board(text: &[u8]) -> Option<usize> {
    let ends: Vec<usize> = memchr::memchr2_iter(b'\n', b'\r', text).take(BOARD_TILES).collect();
    let mut lines = ends.array_windows().map(|&[before, end]| before + 1..end);
    lines.find(|line| line::is_board(&text[line.clone()])).map(|line| line.start)
}

/// Where a direction is likely due: at one, or failing that at a line that starts with a number.
pub(super) fn find_step(text: &[u8]) -> Option<usize> {
    // What comes before the first line end may be the end of a comment, or at least of a token.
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

/// Whether some line of a whole text starts a board.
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
