use crate::{Grid, Timing, fairness};

/// What a step may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rules {
    /// Every step counts. A slide may change nothing, a spawn on a taken cell moves on to the next free
    /// one, and a spawn on a full board is dropped.
    #[default]
    Lenient,
    /// As in the real game: a slide must change the board, and a spawn needs a free cell.
    Strict,
}

/// Where a game stands after its steps.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The board now.
    pub board: Grid,
    /// The number of steps played, and a last slide if there is one.
    pub moves: u64,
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
    /// The moves that had a spawn.
    pub fn spawns(&self) -> u64 {
        self.moves - u64::from(self.ends_on_slide)
    }

    /// Whether fair spawns, one 4 in ten, would give so extreme a share of 4s less than once in a million
    /// games. The test is two-sided: twice the binomial tail on the side where the count lies.
    pub fn has_suspect_spawns(&self) -> bool {
        fairness::is_suspect(self.fours, self.spawns())
    }
}
