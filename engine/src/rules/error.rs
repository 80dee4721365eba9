use std::{
    fmt::{self, Write},
    str::FromStr,
};

use super::{BoardError, Cell, Direction, Grid, Shape};

/// A position in a text. A column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    /// Counted from 1.
    pub line: u64,
    /// Counted from 1.
    pub column: u64,
}

/// The start of a text.
impl Default for Place {
    fn default() -> Self {
        Self::START
    }
}

impl Place {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    /// The place in the whole text, for a place in a part that starts at `origin`.
    pub(crate) fn counted_from(self, origin: Self) -> Self {
        let column = if self.line == 1 { origin.column - 1 + self.column } else { self.column };
        Self { line: origin.line - 1 + self.line, column }
    }
}

/// `LINE:COLUMN`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// `LINE:COLUMN`.
impl FromStr for Place {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let number = |digits: &str| digits.parse().ok().filter(|&number| number > 0);
        let place = |(line, column)| Some(Self { line: number(line)?, column: number(column)? });
        let found = text.trim().split_once(':').and_then(place);
        found.ok_or_else(|| Error::unexpected(Quoted(text.as_bytes()), "a place such as `3:19`"))
    }
}

/// What is wrong with a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text or the values are malformed.
    Syntax,
    /// Under strict rules, a slide changes nothing.
    NoChange,
    /// Under strict rules, a tile appears on a taken cell.
    Occupied,
    /// A recorded reward or score is not what the rules give.
    Score,
    /// The format or the board asked for cannot hold this game.
    Unsupported,
    /// In a log of boards, no step leads from one to the next.
    Mismatch,
    /// A text that was read as a log of boards holds no game, good or bad.
    NoGame,
    /// A policy gave up or got stuck in a game that had to be played to its end.
    Unfinished,
}

impl ErrorKind {
    /// The kind's name in JSON, such as `no_change`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::NoChange => "no_change",
            Self::Occupied => "occupied",
            Self::Score => "score",
            Self::Unsupported => "unsupported",
            Self::Mismatch => "mismatch",
            Self::NoGame => "no_game",
            Self::Unfinished => "unfinished",
        }
    }
}

/// A malformed or illegal game. It displays as `LINE:COLUMN: move N: MESSAGE`, less what is unknown.
///
/// ```
/// use tilt2048_engine::{ErrorKind, Game};
///
/// let error = "2 0 0 0  0 0 0 0  0 0 0 0  0 0 0 2\nd 17 2".parse::<Game>().unwrap_err();
/// assert_eq!((error.kind(), error.move_number()), (ErrorKind::Syntax, Some(1)));
/// assert_eq!(error.to_string(), "2:3: move 1: found `17`, expected a cell (1 to 16)");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    /// The message without the boards, if it spells them out.
    reason: Option<String>,
    place: Option<Place>,
    move_number: Option<u64>,
    board: Option<Grid>,
    next_board: Option<Box<Grid>>,
    direction: Option<Direction>,
    cell: Option<Cell>,
}

impl Error {
    /// What is wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The reason in words. Text from the input is escaped, so it is safe to print.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The [`message`](Self::message) without the tiles of [`board`](Self::board) and [`next_board`](Self::next_board),
    /// for a program that draws the two.
    pub fn reason(&self) -> &str {
        self.0.reason.as_deref().unwrap_or(self.message())
    }

    /// Where the fault is, if the game came from a text.
    pub fn place(&self) -> Option<Place> {
        self.0.place
    }

    /// The bad step, counted from 1, if the fault is in a step.
    pub fn move_number(&self) -> Option<u64> {
        self.0.move_number
    }

    /// The board before an illegal step, or the one on which a policy stopped.
    pub fn board(&self) -> Option<&Grid> {
        self.0.board.as_ref()
    }

    /// In a log of boards, the one that does not follow from [`board`](Self::board).
    pub fn next_board(&self) -> Option<&Grid> {
        self.0.next_board.as_deref()
    }

    /// The slide of an illegal step, if the game names it.
    pub fn direction(&self) -> Option<Direction> {
        self.0.direction
    }

    /// The taken cell on which an illegal step puts its tile.
    pub fn cell(&self) -> Option<Cell> {
        self.0.cell
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            reason: None,
            place: None,
            move_number: None,
            board: None,
            next_board: None,
            direction: None,
            cell: None,
        }))
    }

    #[cold]
    pub(crate) fn unexpected(found: impl fmt::Display, expected: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Syntax, format!("found {found}, expected {expected}"))
    }

    /// The error for a tile in a row and a column, from 0, that a board does not have.
    #[cold]
    pub(crate) fn off_board(shape: Shape, row: u8, column: u8) -> Self {
        let found = format_args!("a tile in row {}, column {}", row + 1, column + 1);
        Self::unexpected(found, format_args!("one on the {shape} board"))
    }

    /// The error for a text that ends without any game, good or bad.
    pub(crate) fn no_game(has_comments: bool) -> Self {
        Self::unexpected(
            if has_comments { "no game, as every line is a comment" } else { "no game" },
            "at least one",
        )
        .at(Place::START)
    }

    /// The error for a text that was read as a log of boards, and holds no game.
    pub(crate) fn without_game(reason: &str, place: Place) -> Self {
        Self::new(ErrorKind::NoGame, reason).at(place)
    }

    /// Makes an error of kind [`Unsupported`](ErrorKind::Unsupported), for a game that your own code cannot handle.
    pub fn unsupported(reason: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, reason)
    }

    /// Returns the error with this place in the input.
    #[must_use]
    pub fn at(mut self, place: Place) -> Self {
        self.set_place(place);
        self
    }

    pub(crate) fn in_move(mut self, number: u64) -> Self {
        self.0.move_number = Some(number);
        self
    }

    pub(crate) fn on(mut self, board: Grid) -> Self {
        self.0.board = Some(board);
        self
    }

    pub(crate) fn by(mut self, direction: Direction, cell: Option<Cell>) -> Self {
        self.0.direction = Some(direction);
        self.0.cell = cell;
        self
    }

    pub(crate) fn leading_to(mut self, board: Grid, reason: String) -> Self {
        self.0.reason = Some(reason);
        self.0.next_board = Some(Box::new(board));
        self
    }

    pub(crate) fn with_hint(mut self, hint: &str) -> Self {
        self.0.reason.iter_mut().chain([&mut self.0.message]).for_each(|text| text.extend(["; ", hint]));
        self
    }

    pub(crate) fn set_place(&mut self, place: Place) {
        self.0.place = Some(place);
    }

    pub(crate) fn place_mut(&mut self) -> Option<&mut Place> {
        self.0.place.as_mut()
    }

    /// Turns a move number within a part of a game into one in the whole.
    pub(crate) fn after_moves(mut self, moves: u64) -> Self {
        self.0.move_number = self.0.move_number.map(|number| moves + number);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = self.place() {
            write!(f, "{place}: ")?;
        }
        if let Some(number) = self.move_number() {
            write!(f, "move {number}: ")?;
        }
        f.write_str(self.message())
    }
}

impl From<BoardError> for Error {
    fn from(error: BoardError) -> Self {
        let kind = if error == BoardError::DoesNotFit { ErrorKind::Unsupported } else { ErrorKind::Syntax };
        Self::new(kind, error.to_string())
    }
}

/// Fails unless a board of this shape has the cell.
pub(crate) fn check_cell(cell: Cell, shape: Shape) -> Result<(), Error> {
    match shape.cells() {
        cells if cell.index() < cells => Ok(()),
        cells => Err(Error::unexpected(cell, format_args!("a cell (1 to {cells})"))),
    }
}

/// Bytes of the input in backquotes, with whatever a terminal would not show plainly escaped.
pub(crate) struct Quoted<'a>(pub(crate) &'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('`')?;
        for chunk in self.0.utf8_chunks() {
            for character in chunk.valid().chars() {
                match character {
                    '"' | '\'' => f.write_char(character)?,
                    _ => character.escape_debug().fmt(f)?,
                }
            }
            chunk.invalid().escape_ascii().fmt(f)?;
        }
        f.write_char('`')
    }
}
