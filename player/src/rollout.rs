//! Rollouts: judging a move by playing on from it.

use fearless_simd::{Level, Simd, dispatch};
use tilt2048_board::{Dealer, Direction, Grid};

use crate::{Player, PlayerError, position::Position};

/// What came of one move, and of the player's own moves after it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rollout {
    /// The points that were scored, and those that the player still expected at the end, if any.
    pub points: f64,
    /// Whether the player could make all of its moves.
    pub has_survived: bool,
}

impl Player {
    /// Slides the board in a direction, and then plays so many more moves on the dealer's spawns.
    ///
    /// The network's value of a board can be far out if its own games never meet one like it. The mean of many rollouts
    /// is a better measure, since by their end the board is either lost or of the player's own making.
    ///
    /// ```
    /// use tilt2048_board::{Dealer, Direction};
    /// use tilt2048_player::{Network, Player};
    ///
    /// let board = "2 4 8 16  32 64 128 256  512 1024 2048 4096  0 16 32 64".parse()?;
    /// let player = Player::new(Network::built_in(), 1)?;
    /// let rollout = player.rollout(&board, Direction::Left, 60, Dealer::new(7, 0))?;
    /// assert_eq!((rollout.points, rollout.has_survived), (0.0, false));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the board is not 4x4, or the slide changes nothing.
    pub fn rollout(
        &self,
        board: &Grid,
        direction: Direction,
        moves: usize,
        dealer: Dealer,
    ) -> Result<Rollout, PlayerError> {
        let position = Position::new(board)?;
        dispatch!(Level::new(), simd => self.play_on(simd, position, direction, moves, dealer))
    }

    #[inline(always)]
    fn play_on<S: Simd>(
        &self,
        simd: S,
        mut position: Position,
        mut direction: Direction,
        moves: usize,
        mut dealer: Dealer,
    ) -> Result<Rollout, PlayerError> {
        let mut search = self.search();
        let mut values = search.values(simd, &position);
        values.get(direction).ok_or(PlayerError::Idle(direction))?;
        let mut points = 0.0;
        for _ in 0..moves {
            points += position.slide(direction) as f64;
            position.spawn(&mut dealer);
            values = search.values(simd, &position);
            let Some(best) = values.best() else { return Ok(Rollout { points, has_survived: false }) };
            direction = best;
        }
        // The last move's value has its own score in it.
        Ok(Rollout { points: points + values.get(direction).map_or(0.0, f64::from), has_survived: true })
    }
}
