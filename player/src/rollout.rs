//! Rollouts: judging a move by playing on from it.

use fearless_simd::{Level, Simd, dispatch};
use tilt2048_engine::{Board, Dealer, Direction, Grid};

use crate::{Player, PlayerError, batch::best_move};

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
    /// Large boards are downgraded, as in [`values`](Self::values).
    ///
    /// ```
    /// use tilt2048_engine::{Dealer, Direction};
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
        let board = self.downgraded(board)?;
        dispatch!(Level::new(), simd => self.play_on(simd, board, direction, moves, dealer))
    }

    #[inline(always)]
    fn play_on<S: Simd>(
        &self,
        simd: S,
        mut board: Board,
        direction: Direction,
        moves: usize,
        mut dealer: Dealer,
    ) -> Result<Rollout, PlayerError> {
        let mut search = self.search();
        let first = search.moves(simd, board).iter().find(|next| next.direction == direction as u8);
        let mut latest = *first.ok_or(PlayerError::Idle(direction))?;
        let mut points = f64::from(latest.score);
        for _ in 0..moves {
            board = latest.slid;
            dealer.spawn(&mut board);
            if board.values().iter().sum::<u64>() >= self.sum_limit {
                board = self.downgraded(&board.into())?;
            }
            let Some(best) = best_move(search.moves(simd, board)) else {
                return Ok(Rollout { points, has_survived: false });
            };
            latest = *best;
            points += f64::from(latest.score);
        }
        let to_come = f64::from(latest.value - latest.score).max(0.0);
        Ok(Rollout { points: points + to_come, has_survived: true })
    }
}
