use super::Evaluation;
use crate::{
    play::{Backend, Game, GameState, Outcome},
    rules::{Dealer, Direction, Error, Grid, Policy, Rules, Shape, Step, check_cell},
};

/// One game in play under strict rules, which keeps its score and its record. A [`Dealer`] deals its spawns.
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
    dealer: Dealer,
}

impl LiveGame {
    /// Starts the seed's first game on a 4x4 board.
    pub fn new(seed: u64) -> Self {
        Self::starting_at(Dealer::new(seed, 0).opening(), seed)
    }

    /// Starts the seed's game with this index, counted from 0, on a board of this size.
    ///
    /// # Errors
    ///
    /// If the board has only one cell.
    pub fn of_size(shape: Shape, seed: u64, game_index: u64) -> Result<Self, Error> {
        let dealer = Dealer::new(seed, game_index);
        Ok(Self::dealt(dealer.grid_opening(shape)?, dealer))
    }

    /// Starts from any board, with the spawns of the seed's first game.
    pub fn starting_at(start: impl Into<Grid>, seed: u64) -> Self {
        Self::dealt(start.into(), Dealer::new(seed, 0))
    }

    /// Starts from any board, with this dealer's spawns.
    pub fn dealt(start: Grid, dealer: Dealer) -> Self {
        Self {
            state: GameState::new(&start, Rules::Strict, Backend::TABLES),
            record: Game::starting_at(start),
            dealer,
        }
    }

    /// Goes on from the end of a game, as if this dealer had dealt its spawns too. A last slide with no spawn is dropped.
    ///
    /// # Errors
    ///
    /// At the game's first illegal step.
    pub fn resumed(game: &Game, dealer: Dealer) -> Result<Self, Error> {
        let mut live = Self::dealt(*game.start(), dealer.after_spawns(game.steps().len() as u64));
        game.steps().try_for_each(|step| live.apply(step).map(drop))?;
        Ok(live)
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

    /// Slides, places a fair spawn, and returns the slide's score. A slide that changes nothing has no
    /// spawn, and returns `None`.
    pub fn play(&mut self, direction: Direction) -> Option<u64> {
        let (cell, spawn) = self.dealer.spawn_on_grid(&mut self.state.slid(direction)?)?;
        self.apply(Step { direction, cell, spawn }).ok()
    }

    /// Lets a policy play until the game is over, and returns the outcome.
    ///
    /// The game stops unfinished if the policy gives up, or if it chooses [`Evaluation::MAX_IDLE_MOVES`] slides in a
    /// row that change nothing.
    pub fn play_out(&mut self, policy: &mut (impl Policy + ?Sized)) -> Outcome {
        let mut idle_moves = 0;
        let mut idle_in_a_row = 0;
        while idle_in_a_row < Evaluation::MAX_IDLE_MOVES
            && let board = self.board()
            && !board.is_over()
            && let Some(direction) = policy.choose(&board)
        {
            let is_idle = self.play(direction).is_none();
            idle_moves += u64::from(is_idle);
            idle_in_a_row = if is_idle { idle_in_a_row + 1 } else { 0 };
        }
        Outcome { idle_moves, ..self.state.outcome() }
    }

    /// Plays a step whose spawn is given, and returns its score. It uses none of the dealer's spawns.
    ///
    /// # Errors
    ///
    /// If the step is illegal, or its cell is off the board. It then changes nothing.
    pub fn apply(&mut self, step: Step) -> Result<u64, Error> {
        check_cell(step.cell, self.record.start().shape())?;
        let score = self.state.step(step.into()).map_err(|why| self.state.explain(why, step.direction))?;
        self.record.push(step);
        Ok(score)
    }
}
