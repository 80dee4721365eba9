//! Lookahead for the parser: classifies a line as a board, a row, a heading or steps, from its own tokens alone.

use super::{
    lexer::{Kind, Lexer, folded_characters},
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

/// Whether a line starts with 16 tokens that look like a board, even if some are invalid tiles.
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
    if kinds(line).filter(|kind| matches!(kind, Kind::Number(_))).nth(MAX_NUMBERS).is_some() {
        return false;
    }
    let kinds: Vec<Kind> = kinds(line).collect();
    let has_bad_direction = match kinds[..] {
        [_, Kind::Number(1..=16), Kind::Number(_), ..] | [_, Kind::Number(_), Kind::Number(2 | 4), ..] => {
            true
        }
        // The direction and the cell may be one word, as in `e5 2`.
        [Kind::Word, Kind::Number(2 | 4), ..] => {
            matches!(
                runs(line)[..],
                [Run::Number(1..=16), Run::Number(_), ..] | [_, Run::Number(1..=16), Run::Number(_), ..]
            )
        }
        _ => false,
    };
    let is_like_row = kinds.len() == 4
        && kinds.iter().filter(|kind| matches!(kind, Kind::Number(_) | Kind::Dash)).count() == 3;
    kinds.iter().any(|kind| matches!(kind, Kind::Word | Kind::BadNumber))
        && !(has_bad_direction || is_like_row || may_be_steps(line))
}

/// Whether a line may be steps with odd punctuation or labels, such as `w:9:2` or `dir=w cell=9`. It may if it has a
/// digit and its first run of letters is a direction, or if the first number after any direction could be a cell.
pub(super) fn may_be_steps(line: &[u8]) -> bool {
    let runs = runs(line);
    let number = |run: &Run| if let Run::Number(number) = *run { Some(number) } else { None };
    // The cell and the spawn may be written as one number, as in `s44`.
    let is_cell = |number: u32| matches!((number, number % 10), (1..=16, _) | (..=164, 2 | 4));
    let has_cell = |index: usize| runs[index..].iter().find_map(number).is_some_and(is_cell);
    let first_letters = runs.iter().find(|run| number(run).is_none());
    (first_letters == Some(&Run::Direction) && runs.iter().any(|run| number(run).is_some()))
        || (0..runs.len()).any(|index| runs[index] == Run::Direction && has_cell(index))
}

/// A run of consecutive letters, or of consecutive digits.
#[derive(Clone, Copy, PartialEq)]
enum Run {
    /// The letter or name of a direction, or the initial of its name.
    Direction,
    Word,
    Number(u32),
}

/// The runs of letters and of digits in a line, whatever stands between them.
fn runs(line: &[u8]) -> Vec<Run> {
    let characters: Vec<char> = folded_characters(line).collect();
    // An apostrophe is part of its word, so that the `s` of `Ann's` is not read as a direction.
    let is_apostrophe = |character: char| matches!(character, '\'' | '’');
    let class = |&character: &char| {
        (character.is_alphabetic() || is_apostrophe(character), character.is_ascii_digit())
    };
    let run = |characters: &[char]| {
        let text = String::from_iter(characters);
        let text = Some(text.trim_matches(is_apostrophe)).filter(|text| !text.is_empty())?;
        let is_spelt = |way: &Direction| {
            text == way.name() || text == &way.name()[..1] || text.chars().eq([way.letter()])
        };
        match class(&characters[0]) {
            (true, _) if Direction::ALL.iter().any(is_spelt) => Some(Run::Direction),
            (true, _) => Some(Run::Word),
            (_, true) => Some(Run::Number(text.parse().unwrap_or(u32::MAX))),
            _ => None,
        }
    };
    characters.chunk_by(|a, b| class(a) == class(b)).filter_map(run).collect()
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| is_line_end(byte))
}

/// Whether a text has a step followed by a direction or a line end. In a log of boards, more numbers would follow.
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

/// Whether some line has exactly 16 tokens before any direction, and they look like a board, valid or not.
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
