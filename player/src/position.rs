//! The real board that the player is asked about, or plays on.

use tilt2048_board::{Board, Cell, Dealer, Direction, Grid, Shape, Spawn};

use crate::{Player, PlayerError};

/// Below this sum of tiles, no search can make 65536, which a [`Board`] cannot hold.
const SMALL_SUM: u64 = 65536 - 4 * Player::MAX_PLY as u64;

/// A 4x4 board in the fastest form that holds it, and the sum of its tiles.
pub(crate) struct Position {
    pub(crate) tiles: Tiles,
    pub(crate) sum: u64,
}

pub(crate) enum Tiles {
    Small(Board),
    Large(Grid),
}

impl Position {
    pub(crate) fn new(grid: &Grid) -> Result<Self, PlayerError> {
        if grid.shape() != Shape::CLASSIC {
            return Err(PlayerError::BadSize(grid.shape()));
        }
        let sum = grid.sum();
        let small = Board::try_from(*grid).ok().filter(|_| sum < SMALL_SUM);
        Ok(Self { tiles: small.map_or(Tiles::Large(*grid), Tiles::Small), sum })
    }

    pub(crate) fn exponents(&self) -> [u8; 16] {
        match &self.tiles {
            Tiles::Small(board) => board.exponents(),
            Tiles::Large(grid) => exponents(grid),
        }
    }

    /// Returns the slide's score.
    #[inline(always)]
    pub(crate) fn slide(&mut self, direction: Direction) -> u64 {
        match &mut self.tiles {
            Tiles::Small(board) => {
                let (slid, score) = board.slide(direction).expect("a small board cannot make 65536");
                *board = slid;
                score
            }
            Tiles::Large(grid) => grid.slide(direction),
        }
    }

    /// Puts the dealer's next tile on a board that has just slid.
    #[inline(always)]
    pub(crate) fn spawn(&mut self, dealer: &mut Dealer) -> (Cell, Spawn) {
        let tile = match &mut self.tiles {
            Tiles::Small(board) => dealer.spawn(board),
            Tiles::Large(grid) => dealer.spawn_on_grid(grid),
        };
        let (cell, spawn) = tile.expect("a slide leaves a free cell");
        self.sum += spawn.value();
        if let (Tiles::Small(board), SMALL_SUM..) = (&self.tiles, self.sum) {
            self.tiles = Tiles::Large((*board).into());
        }
        (cell, spawn)
    }
}

pub(crate) fn exponents(grid: &Grid) -> [u8; 16] {
    grid.exponents().try_into().expect("the board is 4x4")
}
