use super::dice::Dice;
use crate::{
    play::{Backend, Game, GameState},
    rules::{Direction, Error, Grid, Rules, Step},
};

/// A game in play, under strict rules, that keeps its score and its record.
///
/// ```
/// use tilt2048_engine::{Direction, LiveGame, Rules};
///
/// let mut live = LiveGame::new(7);
/// while Direction::ALL.into_iter().any(|direction| live.play(direction).is_some()) {}
/// assert!(live.board().is_over());
/// assert_eq!(live.record().replay(Rules::Strict)?.score, live.score());
/// # Ok::<(), tilt2048_engine::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LiveGame {
    state: GameState,
    record: Game,
    dice: Dice,
}

impl LiveGame {
    /// A 4x4 game from a fair opening. One seed gives the same opening and spawns on any machine.
    pub fn new(seed: u64) -> Self {
        let mut dice = Dice::new(seed, 0);
        Self::with(dice.opening().into(), dice)
    }

    /// A game from any board.
    pub fn starting_at(start: impl Into<Grid>, seed: u64) -> Self {
        Self::with(start.into(), Dice::new(seed, 0))
    }

    fn with(start: Grid, dice: Dice) -> Self {
        Self {
            state: GameState::new(&start, Rules::Strict, Backend::TABLES),
            record: Game::starting_at(start),
            dice,
        }
    }

    /// The board now.
    pub fn board(&self) -> Grid {
        self.state.board()
    }

    /// The score so far.
    pub fn score(&self) -> u64 {
        self.state.outcome().score
    }

    /// The start and every step so far.
    pub fn record(&self) -> &Game {
        &self.record
    }

    /// Slides, places a fair spawn, and returns the slide's score. A slide that changes nothing does nothing.
    pub fn play(&mut self, direction: Direction) -> Option<u64> {
        let slid = self.state.slid(direction)?;
        let (rank, spawn) = self.dice.choose(slid.free_cells().count());
        let cell = slid.free_cells().nth(rank)?;
        self.apply(Step { direction, cell, spawn }).ok()
    }

    /// Plays a given step, and returns its score.
    ///
    /// # Errors
    ///
    /// If the step is illegal, or its cell is off the board. It then changes nothing.
    pub fn apply(&mut self, step: Step) -> Result<u64, Error> {
        step.cell.check(self.record.start().exponents().len())?;
        let score = self.state.step(step.into()).map_err(|why| self.state.explain(why, step.direction))?;
        self.record.push(step);
        Ok(score)
    }
}
