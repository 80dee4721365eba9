//! The player: a network and a depth of search.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use tilt2048_engine::{Board, Direction, Grid, Policy};

use crate::{Network, search::Search};

/// Values the moves of 4x4 boards, and plays the best.
///
/// A move's value is the points that the player expects still to come, the move's own included. It is an estimate,
/// and is best on boards like those of the network's own games.
#[derive(Clone, Debug)]
pub struct Player {
    network: Arc<Network>,
    ply: usize,
    /// A board whose tiles add up to this much could make a tile that the network does not know.
    pub(crate) sum_limit: u64,
}

/// What a [`Player`] cannot do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PlayerError {
    /// The depth of search is out of range.
    #[error("expected a number of plies from 1 to {}", Player::MAX_PLY)]
    BadPly,
    /// The board has these rows and columns.
    #[error("the player plays 4x4 boards, and this one is {0}x{1}")]
    BadSize(usize, usize),
    /// A slide in this direction changes nothing.
    #[error("sliding {0} changes nothing")]
    Idle(Direction),
}

/// The value of each direction on one board.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Values([Option<f32>; 4]);

impl Values {
    /// `None` if a slide in that direction changes nothing.
    pub fn get(&self, direction: Direction) -> Option<f32> {
        self.0[direction as usize]
    }

    /// The direction with the largest value, and of equals the first in [`Direction::ALL`]. A dead board has none.
    pub fn best(&self) -> Option<Direction> {
        let legal = Direction::ALL.into_iter().filter(|&direction| self.get(direction).is_some());
        legal.reduce(|best, next| if self.get(next) > self.get(best) { next } else { best })
    }
}

impl Player {
    /// The deepest search. Each ply takes about ten times as long as the one before.
    pub const MAX_PLY: usize = 6;

    /// A player that looks so many of its own moves ahead.
    ///
    /// # Errors
    ///
    /// If `ply` is not from 1 to [`MAX_PLY`](Self::MAX_PLY).
    pub fn new(network: impl Into<Arc<Network>>, ply: usize) -> Result<Self, PlayerError> {
        let network = network.into();
        Self { sum_limit: 2 * network.largest_trained_tile(), network, ply }.with_ply(ply)
    }

    /// A player that shares this one's network, and looks so many moves ahead.
    ///
    /// # Errors
    ///
    /// If `ply` is not from 1 to [`MAX_PLY`](Self::MAX_PLY).
    pub fn with_ply(&self, ply: usize) -> Result<Self, PlayerError> {
        let 1..=Self::MAX_PLY = ply else { return Err(PlayerError::BadPly) };
        Ok(Self { ply, ..self.clone() })
    }

    /// How many of its own moves it looks ahead.
    pub fn ply(&self) -> usize {
        self.ply
    }

    /// The value of each direction.
    ///
    /// If the tiles could merge into one that the network was not trained on, the player searches a *downgraded*
    /// board: every tile above the largest value that the board lacks is halved. The values are then that board's.
    ///
    /// # Errors
    ///
    /// If the board is not 4x4.
    pub fn values(&self, board: &Grid) -> Result<Values, PlayerError> {
        Ok(self.values_of_all(std::slice::from_ref(board))?[0])
    }

    /// The [`values`](Self::values) of many boards, a little faster than one at a time.
    ///
    /// # Errors
    ///
    /// If a board is not 4x4.
    pub fn values_of_all(&self, boards: &[Grid]) -> Result<Vec<Values>, PlayerError> {
        let mut search = self.search();
        let values = |board: &Grid| {
            let board = self.downgraded(board)?;
            let mut values = Values::default();
            dispatch!(Level::new(), simd => for next in search.moves(simd, board) {
                values.0[usize::from(next.direction)] = Some(next.value);
            });
            Ok(values)
        };
        boards.iter().map(values).collect()
    }

    pub(crate) fn search(&self) -> Search<'_> {
        Search::new(self.network.lookup(), self.ply)
    }

    /// The board to search in place of this one. The same slides are legal on both.
    pub(crate) fn downgraded(&self, board: &Grid) -> Result<Board, PlayerError> {
        let tiles = board.exponents().try_into().ok().filter(|_| board.rows() == 4);
        let mut tiles: [u8; 16] = tiles.ok_or(PlayerError::BadSize(board.rows(), board.cols()))?;
        let sum = |tiles: &[u8; 16]| tiles.iter().map(|&tile| 1_u64 << tile & !1).sum::<u64>();
        while sum(&tiles) >= self.sum_limit
            && let largest = tiles.into_iter().fold(0, u8::max)
            && let Some(missing) = (1..largest).rfind(|exponent| !tiles.contains(exponent))
        {
            tiles = tiles.map(|tile| tile - u8::from(tile > missing));
        }
        // Only 16 different tiles can be left too large, and then no slide is legal.
        Ok(Board::from_exponents(tiles).unwrap_or(Board::EMPTY))
    }
}

/// The player gives up on a board that is not 4x4.
impl Policy for Player {
    fn choose(&mut self, board: &Grid) -> Option<Direction> {
        self.values(board).ok()?.best()
    }
}
