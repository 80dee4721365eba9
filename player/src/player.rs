//! The player: a network and a depth of search.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use tilt2048_board::{Direction, Grid, Policy, Shape};

use crate::{Network, Values, downgrade::Downgrade, position::Position, search::Search};

/// Values the moves of 4x4 boards, and plays the best.
///
/// A move's value is the points that the player expects still to come, the move's own included. It is an estimate,
/// and is best on boards like those of the network's own games.
#[derive(Clone, Debug)]
pub struct Player {
    network: Arc<Network>,
    ply: usize,
    /// A board whose tiles add up to this much could make a tile that the network does not know.
    sum_limit: u64,
}

/// What a [`Player`] cannot do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PlayerError {
    /// The depth of search is out of range.
    #[error("expected a number of plies from 1 to {}", Player::MAX_PLY)]
    BadPly,
    /// The board has these rows and columns.
    #[error("the player plays 4x4 boards, and this one is {0}")]
    BadSize(Shape),
    /// A slide in this direction changes nothing.
    #[error("sliding {0} changes nothing")]
    Idle(Direction),
}

impl Player {
    /// The deepest search. Each ply takes about 15 times as long as the one before.
    pub const MAX_PLY: usize = 6;

    /// A player that looks so many of its own moves ahead.
    ///
    /// # Errors
    ///
    /// If `ply` is not from 1 to [`MAX_PLY`](Self::MAX_PLY).
    pub fn new(network: impl Into<Arc<Network>>, ply: usize) -> Result<Self, PlayerError> {
        let network = network.into();
        // A network that has learnt less than 2048 gains nothing from a smaller board.
        let largest_tile = network.largest_trained_tile().unwrap_or(0).max(2048);
        Self { sum_limit: 2 * largest_tile, network, ply }.with_ply(ply)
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

    /// Its network.
    pub fn network(&self) -> &Arc<Network> {
        &self.network
    }

    /// How many of its own moves it looks ahead.
    pub fn ply(&self) -> usize {
        self.ply
    }

    /// The value of each direction. It is never below the slide's score, and is just that score if every spawn then ends
    /// the game. Each spawn of the search that the game survives adds 1, so of two moves that are otherwise equal the
    /// safer is worth more.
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
            let position = Position::new(board)?;
            Ok(dispatch!(Level::new(), simd => search.values(simd, &position)))
        };
        boards.iter().map(values).collect()
    }

    /// Whether the estimates of this board's values are *downgraded*.
    ///
    /// They are if the tiles could merge into one that the network was not trained on, or if the board has a 32768 and
    /// lacks a smaller tile of 64 or more. The network is then shown
    /// boards on which every tile above the largest value that this board lacks is halved. The slides, their scores and
    /// the end of the game are always those of the real board.
    pub fn downgrades(&self, board: &Grid) -> bool {
        Position::new(board).is_ok_and(|position| Downgrade::of(&position, self.sum_limit).is_some())
    }

    pub(crate) fn search(&self) -> Search<'_> {
        Search::new(self.network.lookup(), self.ply, self.sum_limit)
    }
}

/// The player gives up on a board that is not 4x4.
impl Policy for Player {
    fn choose(&mut self, board: &Grid) -> Option<Direction> {
        self.values(board).ok()?.best()
    }
}
