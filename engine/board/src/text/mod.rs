//! Reads boards as people type or paste them.
//!
//! A board is its tiles with any separators. Its rows may be parted by `/`, by brackets or by line ends, and tiles
//! that are not parted make a square, if there are at least nine. Words after the tiles are ignored.
//!
//! `str::parse` reads one [`Grid`], and a [`Reader`] a stream of them. [`words`] is the step under both, for a program
//! that must search a text for its board.
//!
//! ```
//! use tilt2048_board::Grid;
//!
//! let grid = Grid::from_values(2, 3, &[2, 0, 0, 4, 8, 0])?;
//! for text in ["2 0 0/4 8 0", "[[2, 0, 0], [4, 8, 0]]", "2 . .\n4 8 .", &format!("{grid:#}")] {
//!     assert_eq!(text.parse(), Ok(grid));
//! }
//! # Ok::<(), tilt2048_board::BoardError>(())
//! ```

mod words;

use std::{mem, str::FromStr};

use words::is_bar;
pub use words::{Word, words};

use crate::{BoardError, Grid, Shape};

/// Why some text is not a board, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// What is wrong.
    pub error: BoardError,
    /// The line and the column, each counted from 1.
    pub place: (u64, u64),
}

/// Gathers boards from the lines of a text.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    /// The rows of a board that is not yet whole.
    rows: Vec<Vec<u64>>,
    start: Option<(u64, u64)>,
    /// The first thing in them that is no tile. It waits for the board's end, so that one board gets one error.
    fault: Option<Fault>,
}

impl Reader {
    /// The one board of a whole text.
    ///
    /// # Errors
    ///
    /// If a word among the tiles is no tile, or the tiles make no board.
    pub fn whole(text: &str) -> Result<Grid, Fault> {
        Self::of(text.split(['\n', '\r'])).into_board()
    }

    fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut reader = Self::default();
        (1..).zip(lines).for_each(|(number, line)| reader.add_rows(line, number));
        reader
    }

    /// Takes a line of a stream, and returns the boards that it ends. A line that is one short row waits for the rest
    /// of a square. Any other line with tiles is a board by itself.
    pub fn line(&mut self, text: &str, number: u64) -> impl Iterator<Item = Result<Grid, Fault>> + use<> {
        let mut new = Self::default();
        new.add_rows(text, number);
        match &mut new.rows[..] {
            [] if text.trim().is_empty() => [self.finish(), None],
            [] => [None, None],
            [row] if row.len() <= Shape::MAX_SIDE => {
                self.rows.push(mem::take(row));
                self.start = self.start.or(new.start);
                self.fault = self.fault.take().or(new.fault);
                [(self.rows.len() == self.rows[0].len()).then(|| self.finish()).flatten(), None]
            }
            _ => [self.finish(), new.finish()],
        }
        .into_iter()
        .flatten()
    }

    fn add_rows(&mut self, text: &str, line: u64) {
        // In a drawn board, an empty cell may be only a gap between two bars.
        let is_drawn = text.trim_start().starts_with(is_bar);
        let last_digit = (1..).zip(text.chars()).filter(|(_, character)| character.is_ascii_digit()).last();
        let last_digit = last_digit.map_or(0, |(column, _)| column);
        let mut row = Vec::new();
        let mut tiles = 0;
        for word in words(text) {
            let place = (line, word.column);
            let is_label = word.text.starts_with(char::is_alphabetic) && !word.is_blank();
            let is_ruling =
                word.text.len() > 1 && word.text.chars().all(|character| "-+=_".contains(character));
            // A word after the tiles is no part of the board, but one among them is a mistake.
            if is_label && (tiles == 16 || word.column > last_digit) {
                break;
            }
            if !(word.text.is_empty() || is_ruling || (is_label && row.is_empty())) {
                self.start.get_or_insert(place);
                row.push(self.tile(word, place));
                tiles += 1;
            } else if is_drawn && is_bar(word.separator) && word.gap.is_some() {
                self.start.get_or_insert(place);
                row.push(0);
            }
            if "/])}".contains(word.separator) && !row.is_empty() {
                self.rows.push(mem::take(&mut row));
            }
        }
        self.rows.extend((!row.is_empty()).then_some(row));
    }

    fn tile(&mut self, word: Word<'_>, place: (u64, u64)) -> u64 {
        word.number().filter(|&tile| Grid::from_values(1, 1, &[tile]).is_ok()).unwrap_or_else(|| {
            let shown: String = word.text.chars().take(24).collect();
            let error = BoardError::unexpected_text(&shown, "a tile (0, or a power of two from 2)");
            self.fault.get_or_insert(Fault { error, place });
            0
        })
    }

    /// Ends a stream, and returns the board so far if it has a tile.
    pub fn finish(&mut self) -> Option<Result<Grid, Fault>> {
        self.start.is_some().then(|| mem::take(self).into_board())
    }

    fn into_board(self) -> Result<Grid, Fault> {
        let Self { rows, start, fault } = self;
        let tiles = rows.concat();
        let side = tiles.len().isqrt();
        let board = match &rows[..] {
            _ if let Some(fault) = fault => return Err(fault),
            [] => Err(BoardError::unexpected("no tile", "a board")),
            [_] if side > 2 && side * side == tiles.len() => Grid::from_values(side, side, &tiles),
            [_] => Err(BoardError::unexpected(
                format_args!("{} tiles", tiles.len()),
                "16, or rows with / between them",
            )),
            [top, ..] if rows.iter().all(|row| row.len() == top.len()) => {
                Grid::from_values(rows.len(), top.len(), &tiles)
            }
            _ => {
                let lengths: Vec<_> = rows.iter().map(|row| row.len().to_string()).collect();
                Err(BoardError::unexpected(
                    format_args!("rows of {} tiles", lengths.join(", ")),
                    "rows of one length",
                ))
            }
        };
        board.map_err(|error| Fault { error, place: start.unwrap_or((1, 1)) })
    }
}

/// Reads as [`Reader::whole`] does, but for three things. 16 bare numbers are 4x4 on any number of lines, a drawn
/// board may have a single row, and a text that has `/` between its rows may break its lines anywhere.
impl FromStr for Grid {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        let is_drawn = text.contains('|');
        let is_ruling = |line: &str| is_drawn && line.trim().trim_matches(['+', '-']).is_empty();
        let line_ends: &[char] = if text.contains('/') { &[] } else { &['\n', '\r'] };
        let reader = Reader::of(text.split(line_ends).filter(|line| !is_ruling(line)));
        let tiles = reader.rows.concat();
        match reader.rows.len() {
            _ if reader.fault.is_some() => {}
            1 if is_drawn && tiles.len() <= Shape::MAX_SIDE => {
                return Self::from_values(1, tiles.len(), &tiles);
            }
            _ if tiles.len() == 16
                && text.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || "+,".contains(c)) =>
            {
                return Self::from_values(4, 4, &tiles);
            }
            _ => {}
        }
        reader.into_board().map_err(|fault| fault.error)
    }
}
