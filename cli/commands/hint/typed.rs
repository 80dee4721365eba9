//! Reads boards as people type or paste them.
//!
//! A board is its tiles with any separators. Its rows may be parted by `/`, by brackets or by line ends, and tiles
//! that are not parted make a square. Words after the tiles are ignored.

use tilt2048_engine::{Grid, Place};

use crate::commands::cells::{is_bar, is_blank, is_in_word, number_in_cell};

const MAX_SIDE: usize = 8;

/// Why some text is not a board.
#[derive(Clone)]
pub(super) struct Fault {
    pub(super) message: String,
    pub(super) place: Place,
}

pub(super) type Typed = Result<Grid, Fault>;

/// The rows of a board that is not yet whole.
#[derive(Default)]
pub(super) struct BoardReader {
    rows: Vec<Vec<u64>>,
    start: Option<Place>,
    /// The first thing in them that is no tile. It waits for the board's end, so that one board gets one error.
    fault: Option<Fault>,
}

impl BoardReader {
    /// The one board of a whole text.
    pub(super) fn whole(text: &str) -> Typed {
        let mut reader = Self::default();
        (1..).zip(text.split(['\n', '\r'])).for_each(|(number, line)| reader.add_rows(line, number));
        let place = Place { line: 1, column: 1 };
        reader.finish().unwrap_or(Err(Fault { message: "found no tile, expected a board".into(), place }))
    }

    /// Takes a line of a stream, and returns the boards that it ends. A line that is one short row waits for the rest
    /// of a square. Any other line with tiles is a board by itself.
    pub(super) fn line(&mut self, text: &str, number: u64) -> impl Iterator<Item = Typed> + use<> {
        let mut new = Self::default();
        new.add_rows(text, number);
        match &mut new.rows[..] {
            [] if text.trim().is_empty() => [self.finish(), None],
            [] => [None, None],
            [row] if row.len() <= MAX_SIDE => {
                self.rows.push(std::mem::take(row));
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
        let mut is_cell_empty = false;
        let mut column = 1;
        let mut tiles = 0;
        for piece in text.split_inclusive(|character: char| !is_in_word(character)) {
            let word = piece.trim_end_matches(|character| !is_in_word(character));
            let place = Place { line, column };
            column += piece.chars().count() as u64;
            let is_label = word.chars().next().is_some_and(char::is_alphabetic) && !is_blank(word);
            let is_ruling = word.len() > 1 && word.chars().all(|character| "-+=_".contains(character));
            // A word after the tiles is no part of the board, but one among them is a mistake.
            if is_label && (tiles == 16 || place.column > last_digit) {
                break;
            }
            if !(word.is_empty() || is_ruling || (is_label && row.is_empty())) {
                self.start.get_or_insert(place);
                row.push(self.tile(word, place));
                tiles += 1;
            }
            is_cell_empty &= word.is_empty();
            if is_drawn && piece.ends_with(is_bar) && std::mem::replace(&mut is_cell_empty, true) {
                self.start.get_or_insert(place);
                row.push(0);
            }
            if piece.ends_with(['/', ']', ')', '}']) && !row.is_empty() {
                self.rows.push(std::mem::take(&mut row));
            }
        }
        self.rows.extend((!row.is_empty()).then_some(row));
    }

    fn tile(&mut self, word: &str, place: Place) -> u64 {
        number_in_cell(word).filter(|&tile| Grid::from_values(1, 1, &[tile]).is_ok()).unwrap_or_else(|| {
            let shown: String = word.chars().take(24).collect();
            let message =
                format!("found `{}`, expected a tile (0, or a power of two from 2)", shown.escape_debug());
            self.fault.get_or_insert(Fault { message, place });
            0
        })
    }

    /// The board so far, if it has a tile.
    pub(super) fn finish(&mut self) -> Option<Typed> {
        let Self { rows, start, fault } = std::mem::take(self);
        let place = start?;
        let tiles = rows.concat();
        let high = if rows.len() == 1 { tiles.len().isqrt() } else { rows.len() };
        let is_square = rows.len() > 1 || (high * high == tiles.len() && high > 2);
        let lengths = || rows.iter().map(|row| row.len().to_string()).collect::<Vec<_>>().join(", ");
        let board = match rows.len() {
            _ if let Some(fault) = fault => return Some(Err(fault)),
            1 if !is_square => {
                Err(format!("found {} tiles, expected 16, or rows with / between them", tiles.len()))
            }
            _ if rows.iter().any(|row| row.len() != rows[0].len()) => {
                Err(format!("found rows of {} tiles, expected rows of one length", lengths()))
            }
            _ => Grid::from_values(high, tiles.len() / high, &tiles).map_err(|error| error.to_string()),
        };
        Some(board.map_err(|message| Fault { message, place }))
    }
}
