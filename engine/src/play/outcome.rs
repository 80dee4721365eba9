use super::Timing;
use crate::rules::Grid;

/// Where a game stands after its steps.
///
/// ```
/// use tilt2048_engine::{Game, Rules};
///
/// let game: Game = "2 2 0 0  0 0 0 0  0 0 0 0  0 0 0 0  a 16 4".parse()?;
/// let outcome = game.replay(Rules::Strict)?;
/// assert_eq!((outcome.moves, outcome.score, outcome.fours, outcome.from_opening), (1, 4, 1, true));
/// # Ok::<(), tilt2048_engine::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The board now.
    pub board: Grid,
    /// The number of steps played, and a last slide if there is one.
    pub moves: u64,
    /// In a whole game from a log of boards or an [`Evaluation`](crate::Evaluation),
    /// the moves that changed nothing. They are not among `moves`.
    pub idle_moves: u64,
    /// The sum of the tiles that merges made.
    pub score: u64,
    /// How many of the steps placed a 4.
    pub fours: u64,
    /// Whether the game began with two tiles, each a 2 or a 4.
    pub from_opening: bool,
    /// Whether the last move was a slide with no spawn, as some logs end a game.
    pub ends_on_slide: bool,
    /// The times of a finished game, if its format has them and [`Replayer::timed`] asked.
    ///
    /// [`Replayer::timed`]: crate::Replayer::timed
    pub timing: Option<Box<Timing>>,
}

impl Outcome {
    /// Whether the game is over. After a last slide with no spawn, it is if some spawn could have ended it.
    #[inline(always)]
    pub fn is_over(&self) -> bool {
        if self.ends_on_slide {
            self.board.spawns().any(|(board, _)| board.is_over())
        } else {
            self.board.is_over()
        }
    }

    /// The moves that had a spawn.
    pub fn spawns(&self) -> u64 {
        self.moves - u64::from(self.ends_on_slide)
    }
}
