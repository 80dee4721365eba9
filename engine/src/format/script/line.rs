//! What a line is, from its own tokens alone.

use super::{
    lexer::{Kind, Lexer},
    tiles::BOARD_TILES,
    titles::MAX_NUMBERS,
};
use crate::{
    format::cursor::{Cursor, is_line_end},
    rules::Direction,
};

/// A line counts as a board only if at least this many of its tokens are numbers.
const MIN_BOARD_NUMBERS: usize = 12;

fn kinds(line: &[u8]) -> impl Iterator<Item = Kind> {
    let mut cursor = Cursor::over(line);
    let mut lexer = Lexer::default();
    std::iter::from_fn(move || lexer.next(&mut cursor)).map(|token| token.kind)
}

/// Whether a line starts with a board, good or bad.
pub(super) fn is_board(line: &[u8]) -> bool {
    let tiles = kinds(line).take(BOARD_TILES).take_while(|kind| !matches!(kind, Kind::Direction(_)));
    let (tokens, numbers) =
        tiles.fold((0, 0), |(tokens, numbers), kind| (tokens + 1, numbers + usize::from(kind != Kind::Word)));
    tokens == BOARD_TILES && numbers >= MIN_BOARD_NUMBERS
}

/// Whether a line starts with at least one row of a board.
pub(super) fn is_row(line: &[u8]) -> bool {
    kinds(line).take(4).filter(|kind| matches!(kind, Kind::Number(_) | Kind::Dash)).count() == 4
}

/// Whether a line is a heading such as `Game 2` or `Score: 84`, which cannot be a mistyped step or row.
pub(super) fn is_heading(line: &[u8]) -> bool {
    let kinds: Vec<Kind> = kinds(line).collect();
    let numbers = kinds.iter().filter(|kind| matches!(kind, Kind::Number(_))).count();
    let is_like_step = |(index, triple): (usize, &[Kind; 3])| match *triple {
        [Kind::Direction(_), Kind::Number(1..=16), Kind::Number(2 | 4)] => true,
        [_, Kind::Number(cell), Kind::Number(spawn)] => {
            index == 0 && ((1..=16).contains(&cell) || matches!(spawn, 2 | 4))
        }
        _ => false,
    };
    let is_like_row = kinds.len() == 4
        && kinds.iter().filter(|kind| matches!(kind, Kind::Number(_) | Kind::Dash)).count() == 3;
    kinds.iter().any(|kind| matches!(kind, Kind::Word | Kind::BadNumber))
        && numbers <= MAX_NUMBERS
        && !is_like_row
        && !kinds.array_windows().enumerate().any(is_like_step)
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| is_line_end(byte))
}

/// Whether a text has a step that another follows or that ends its line. In a row of a log, a direction is
/// followed by numbers too, but by more of them.
pub(super) fn has_steps(text: &[u8]) -> bool {
    lines(text).any(|line| {
        let mut last = [Kind::Word; 4];
        kinds(line).chain([Kind::Direction(Direction::Up)]).any(|kind| {
            last = [last[1], last[2], last[3], kind];
            matches!(
                last,
                [Kind::Direction(_), Kind::Number(1..=16), Kind::Number(2 | 4), Kind::Direction(_)]
            )
        })
    })
}

/// Whether some line has just the tokens of a board, good or bad.
pub(super) fn has_bad_board(text: &[u8]) -> bool {
    let is_tile = |kind: &Kind| !matches!(kind, Kind::Direction(_));
    lines(text).any(|line| is_board(line) && kinds(line).take_while(is_tile).count() == BOARD_TILES)
}

pub(super) fn is_all_comments(text: &[u8]) -> bool {
    kinds(text).next().is_none()
}

pub(super) fn has_dash(text: &[u8]) -> bool {
    kinds(text).any(|kind| kind == Kind::Dash)
}
