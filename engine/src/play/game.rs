use super::{Backend, GameState, Job, Outcome, play_in_lanes};
use crate::{
    rules::{Direction, Error, Grid, PackedStep, Rules, Step, check_cell},
    tape::{Columns, Steps},
};

/// A start board and its steps, in memory. To replay text of any length, use a [`Replayer`](crate::Replayer).
///
/// ```
/// use tilt2048_engine::{ErrorKind, Game, Rules};
///
/// let game: Game = "8 4 4 2  0 2 2 0  0 0 0 0  0 0 0 0  w 16 2".parse()?;
/// assert_eq!(game.replay(Rules::Lenient)?.moves, 1);
/// assert_eq!(game.replay(Rules::Strict).unwrap_err().kind(), ErrorKind::NoChange);
/// # Ok::<(), tilt2048_engine::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    start: Grid,
    /// The steps, without times or rewards.
    steps: Columns,
}

impl Game {
    /// A game with this start and these steps. Only a replay checks whether the steps are legal.
    ///
    /// # Errors
    ///
    /// If a step's cell is off the board.
    pub fn new(start: impl Into<Grid>, steps: impl IntoIterator<Item = Step>) -> Result<Self, Error> {
        let mut game = Self::starting_at(start.into());
        for (step, number) in steps.into_iter().zip(1..) {
            check_cell(step.cell, game.start.shape()).map_err(|error| error.in_move(number))?;
            game.push(step);
        }
        Ok(game)
    }

    pub(crate) fn starting_at(start: Grid) -> Self {
        Self { start, steps: Columns::default() }
    }

    /// A game from packed steps, which must be packed for a board of this shape.
    pub(crate) fn from_packed(start: Grid, packed: Vec<PackedStep>) -> Self {
        Self { start, steps: Columns { packed, ..Columns::default() } }
    }

    /// Adds a step, whose cell must be on the board.
    #[inline]
    pub(crate) fn push(&mut self, step: Step) {
        self.steps.push(self.start.shape(), step.into());
    }

    pub(crate) fn records(&self) -> Steps<'_> {
        self.steps.all(self.start.shape())
    }

    /// The board before the first step.
    pub fn start(&self) -> &Grid {
        &self.start
    }

    /// The steps, in order.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = Step> + DoubleEndedIterator + '_ {
        self.records().spawning().iter().map(|record| record.step().expect("only a last slide has no spawn"))
    }

    /// The game up to this many steps, or all of them if it has fewer. It never ends on a slide with no spawn.
    #[must_use]
    pub fn prefix(&self, steps: usize) -> Self {
        Self::from_packed(self.start, self.records().spawning().take(steps).packed.into())
    }

    /// The slide with no spawn that follows the steps, if the game ends on one.
    pub fn last_slide(&self) -> Option<Direction> {
        self.records()
            .iter()
            .next_back()
            .filter(|record| record.tile.is_none())
            .map(|record| record.direction)
    }

    /// The start, and then the board after each move. The rules are lenient, which for a legal game is the same.
    pub fn positions(&self) -> impl Iterator<Item = Grid> + '_ {
        let mut state = GameState::new(&self.start, Rules::Lenient, Backend::TABLES);
        let later =
            self.records().iter().map_while(move |record| state.step(record).ok().map(|_| state.board()));
        [self.start].into_iter().chain(later)
    }

    /// Plays the game to its end.
    ///
    /// # Errors
    ///
    /// At the first step that is illegal under these rules.
    pub fn replay(&self, rules: Rules) -> Result<Outcome, Error> {
        finish(self.job(rules, Backend::TABLES))
    }

    /// Plays many games on this thread. With vectors, that is several times faster than one by one.
    pub fn replay_all(games: &[Self], rules: Rules, backend: Backend) -> Vec<Result<Outcome, Error>> {
        let mut jobs: Vec<Job<'_>> = games.iter().map(|game| game.job(rules, backend)).collect();
        play_in_lanes(&mut jobs, backend);
        jobs.into_iter().map(finish).collect()
    }

    fn job(&self, rules: Rules, backend: Backend) -> Job<'_> {
        Job::new(GameState::new(&self.start, rules, backend), self.records())
    }
}

fn finish(mut job: Job<'_>) -> Result<Outcome, Error> {
    job.finish().map(|()| job.state.outcome())
}
