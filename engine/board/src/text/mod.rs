//! Reads boards as people type or paste them.
//!
//! A board is its tiles with any separators. Its rows may be parted by `/`, by brackets or by line ends, and tiles
//! that are not parted make a square, if there are at least nine. Words after the tiles are ignored. A tile may
//! be written as `1,024` or `32K`. A word of 16 hex digits is a whole 4x4 board of exponents, the top left one first.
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

use crate::{Board, BoardError, Grid, Shape};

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
    /// The first thing that was skipped but may have been meant as a cell. Only 16 tiles show that it was none.
    doubt: Option<Fault>,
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
                self.doubt = self.doubt.take().or(new.doubt);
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
        // The last comma, semicolon, tab or slash, if no word or bracket has come since.
        let mut delimiter = None;
        let mut words = words(text).peekable();
        while let Some(mut word) = words.next() {
            let place = (line, word.column);
            if let Some(board) = hex_board(word.text).filter(|_| tiles == 0) {
                self.start.get_or_insert(place);
                self.rows.extend(board.as_chunks::<4>().0.iter().map(Vec::from));
                tiles = 16;
                continue;
            }
            let mut joined = String::new();
            while let Some(group) =
                words.next_if(|next| word.separator == ',' && is_group(word.text, next.text))
            {
                joined = [if joined.is_empty() { word.text } else { &joined }, ",", group.text].concat();
                word.separator = group.separator;
            }
            let word = Word { text: if joined.is_empty() { word.text } else { &joined }, ..word };
            let is_label = word.text.starts_with(char::is_alphabetic)
                && !word.is_blank()
                && !word.text.eq_ignore_ascii_case("k");
            let is_skipped = match (word.text, delimiter, word.separator) {
                (_, _, '?' | '*') => true,
                ("", Some(earlier), ',' | ';' | '\t') => earlier == word.separator && !row.is_empty(),
                (_, Some('/'), _) => is_label,
                _ => false,
            };
            if is_skipped && word.number().is_none() {
                let error =
                    BoardError::unexpected("a cell with no tile", "a tile, or 0 or . for an empty cell");
                self.doubt.get_or_insert(Fault { error, place });
            }
            delimiter = match word.separator {
                ',' | ';' | '\t' | '/' => Some(word.separator),
                ' ' | '"' | '\'' => delimiter.filter(|_| word.text.is_empty()),
                _ => None,
            };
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
        let number = || Word { text: &word.text.replace(',', ""), ..word }.number();
        word.number()
            .or_else(number)
            .or_else(|| thousands(word.text))
            .filter(|&tile| is_tile(tile))
            .unwrap_or_else(|| {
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
        let Self { rows, start, fault, doubt } = self;
        let tiles = rows.concat();
        let side = tiles.len().isqrt();
        let board = match &rows[..] {
            _ if let Some(fault) = fault.or(doubt.filter(|_| tiles.len() != 16)) => return Err(fault),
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

fn is_tile(number: u64) -> bool {
    Grid::from_values(1, 1, &[number]).is_ok()
}

/// Whether a comma between these words parts thousands. No group of three digits within a tile is itself a tile.
fn is_group(before: &str, after: &str) -> bool {
    before.len() <= 3
        && before.starts_with(|first| ('1'..='9').contains(&first))
        && after.len() == 3
        && after.parse().is_ok_and(|number| !is_tile(number))
}

/// The tile that a word such as `32K` stands for. Players write 65536 both as `64K` and as `65K`.
fn thousands(text: &str) -> Option<u64> {
    let count: u64 = text.strip_suffix(['k', 'K'])?.parse().ok()?;
    (10..u64::BITS).map(|exponent| 1 << exponent).find(|tile| tile / 1024 == count || tile / 1000 == count)
}

fn hex_board(text: &str) -> Option<[u64; 16]> {
    let digits = text.strip_prefix("0x").unwrap_or(text);
    let bits =
        u64::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 16 && !digits.starts_with('+'))?;
    let mut tiles = Board::from_bits(bits).values();
    tiles.reverse();
    Some(tiles)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_are_read_as_players_and_solvers_write_them() {
        let plain = Reader::whole("32768 16384 1024 128/2 4 256 2048/0 0 0 0/0 0 0 2").unwrap();
        for text in [
            "32K 16k 1K 128/2 4 256 2K/. . . ./. . . 2",
            "32,768 16,384 1,024 128/2 4 256 2,048/0 0 0 0/0 0 0 2",
            "32,768,16,384,1,024,128,2,4,256,2,048,0,0,0,0,0,0,0,2",
            "fea7128b00000001",
            "board: 0xFEA7128B00000001 left",
        ] {
            assert_eq!(Reader::whole(text), Ok(plain), "{text}");
        }
        assert_eq!(Reader::whole("64K 65K/131K 1,048,576"), Reader::whole("65536 65536/131072 1048576"));
        for text in ["3K 2/2 2", "1,025 2/2 2", "0K 2/2 2", "fea7128b0000001", "fea7128b00000001 2"] {
            assert!(Reader::whole(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_skipped_cell_never_makes_a_smaller_board() {
        let short = [
            "2,,,2/4,,,4",
            r#"[[2,"",4],[2,"",8]]"#,
            "2\t\t2\n4\t\t4",
            "2 ? 4/* 2 8",
            "2 0/2 4/x x",
            "2 2/2 32 K",
        ];
        for text in short {
            assert!(Reader::whole(text).is_err(), "{text}");
        }
        for text in ["[[2, 0],\n\t\t[2, 4]], left", "2,0,\n2,4,", &"2\t\t4\t\t8\t\t16\n".repeat(4)] {
            assert!(Reader::whole(text).is_ok(), "{text}");
        }
    }
}
