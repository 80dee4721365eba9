//! A buffer of the latest consecutive tiles. It collects a board, and after an error it is searched for the next one.

use std::collections::VecDeque;

use super::lexer::{Kind, Token};
use crate::{
    format::descriptor::MAX_START_TILE,
    rules::{Grid, Place, tile_exponent},
};

pub(super) const BOARD_TILES: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Tile {
    exponent: u8,
    place: Place,
    /// Whether the tile is first on its line, and has not yet been tried as the start of a game.
    may_start_game: bool,
    /// Whether this number may belong to a game that failed, as part of its board or of a step.
    is_of_failed_game: bool,
}

impl Tile {
    #[inline]
    pub(super) fn from_token(token: &Token) -> Option<Self> {
        let value = match token.kind {
            Kind::Number(value) => value,
            Kind::Dash => 0,
            _ => return None,
        };
        let exponent = tile_exponent(value.into(), MAX_START_TILE)?;
        Some(Self {
            exponent,
            place: token.mark.place,
            may_start_game: token.starts_line,
            is_of_failed_game: false,
        })
    }

    pub(super) fn of_failed_game(self, is_of_failed_game: bool) -> Self {
        Self { is_of_failed_game, ..self }
    }
}

#[derive(Clone)]
pub(super) struct Tiles(VecDeque<Tile>);

impl Tiles {
    pub(super) fn new() -> Self {
        Self(VecDeque::with_capacity(BOARD_TILES))
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    /// Appends a tile. A token that is not a tile breaks the run, and empties the buffer.
    #[inline]
    pub(super) fn push(&mut self, tile: Option<Tile>) {
        match tile {
            Some(tile) => self.0.push_back(tile),
            None => self.0.clear(),
        }
    }

    pub(super) fn all_on_line(&self, line: u64) -> bool {
        self.0.iter().all(|tile| tile.place.line == line)
    }

    /// Marks the first tile as tried, so that error recovery does not start a game there again.
    pub(super) fn claim_first(&mut self) {
        if let Some(first) = self.0.front_mut() {
            first.may_start_game = false;
        }
    }

    /// The board in the 16 tiles, and where it starts.
    #[inline]
    pub(super) fn board(&self) -> (Grid, Place) {
        (Grid::from_4x4(std::array::from_fn(|cell| self.0[cell].exponent)), self.0[0].place)
    }

    /// Marks the tiles as those of a failed game, and drops any before the first that could start a new one.
    pub(super) fn mark_failed(&mut self) {
        self.0.iter_mut().for_each(|tile| tile.is_of_failed_game = true);
        self.drop_to_next_start();
    }

    pub(super) fn drop_to_next_start(&mut self) {
        while self.0.pop_front_if(|tile| !tile.may_start_game).is_some() {}
    }

    /// Whether the start of the board is ambiguous: its first lines may be the rest of a failed game, with the real
    /// board starting on a later line. To start too early would put every tile in the wrong cell.
    pub(super) fn is_doubtful(&self) -> bool {
        let first_free = self.0.iter().position(|tile| !tile.is_of_failed_game);
        first_free.is_some_and(|index| index > 0 && self.0[index].may_start_game)
    }
}
