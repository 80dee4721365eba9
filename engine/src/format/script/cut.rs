//! Finds a line that starts a game without knowing what came before, so that threads can share a script.
//!
//! Two kinds of line are sure to: one that holds a whole board, and one that starts a board right after a
//! whole step. Whatever the parser's state, it has begun that game by the board's last tile.

use super::{
    lexer::{Kind, Lexer},
    tiles::{BOARD_TILES, Tile},
};
use crate::{
    Place,
    format::{
        Cut,
        cursor::{Cursor, Mark, is_line_end},
    },
};

/// The search is slow, and a game longer than this is played by one thread anyway.
const SEARCH_BYTES: usize = 256 << 10;

pub(in crate::format) fn find_cut(text: &[u8]) -> Option<Cut> {
    // The first line may be the end of a comment.
    let from = memchr::memchr2(b'\n', b'\r', text)?;
    let text = &text[from..text.len().min(from + SEARCH_BYTES)];
    let (first, end) = find_board(Cursor::new(text, Place::START, false), false)?;
    let start = text[..first.offset].iter().rposition(|&byte| is_line_end(byte))? + 1;
    Some(Cut { start: from + start, settled: from + end.offset, lines: end.place.line - first.place.line })
}

/// Whether some line of a whole text starts a board.
pub(in crate::format) fn has_board(text: &[u8]) -> bool {
    find_board(Cursor::new(text, Place::START, true), true).is_some()
}

/// The start and the end of the first board that is sure to start a game, or with `any` of the first board.
fn find_board(mut cursor: Cursor<'_>, any: bool) -> Option<(Mark, Mark)> {
    let mut lexer = Lexer::default();
    let mut numbers_since_direction = None;
    // The first tile and the count of tiles: on this line, and since a line start that is a sure one.
    let (mut on_line, mut sure) = (None, None);
    while let Some(token) = lexer.next(&mut cursor) {
        if token.starts_line {
            on_line = Some((token.mark, 0));
            sure = sure.or(on_line.filter(|_| any || numbers_since_direction == Some(2)));
        }
        numbers_since_direction = match token.kind {
            Kind::Direction(_) => Some(0),
            Kind::Number(_) => numbers_since_direction.map(|numbers| numbers + 1),
            Kind::BadNumber | Kind::Word => None,
        };
        let is_tile = Tile::from_token(&token).is_some();
        for run in [&mut sure, &mut on_line] {
            *run = run.filter(|_| is_tile).map(|(first, tiles)| (first, tiles + 1));
            if let Some((first, BOARD_TILES)) = *run {
                return Some((first, cursor.mark()));
            }
        }
    }
    None
}
