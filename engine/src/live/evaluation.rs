use std::{collections::VecDeque, num::NonZeroUsize};

use super::LiveGames;
use crate::{
    play::{Fleet, Game, Outcome},
    rules::{Direction, Error, Grid, Shape},
};

/// Plays a fixed number of games, each to its end, to judge without bias a player that takes boards in batches.
///
/// The games are the seed's first, as a [`Dealer`](crate::Dealer) deals them. So the results do not depend on how many
/// are in play at once, and two players meet the same openings.
///
/// ```
/// use tilt2048_engine::{Direction, Evaluation, Shape};
///
/// let mut evaluation = Evaluation::new(Shape::new(3, 3)?, 1000, 7)?;
/// let mut scores = Vec::new();
/// while !evaluation.boards().is_empty() {
///     let first_legal = |legal: &u8| Direction::ALL[legal.trailing_zeros() as usize];
///     let directions: Vec<_> = evaluation.legal_directions().iter().map(first_legal).collect();
///     evaluation.step(&directions);
///     scores.extend(evaluation.results().map(|(outcome, _)| outcome.score));
/// }
/// assert_eq!(scores.len(), 1000);
/// # Ok::<(), tilt2048_engine::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Evaluation {
    settings: Settings,
    in_play: LiveGames,
    /// An entry for each game that has started and has not been given out, in order. It is `None` until the game ends.
    results: VecDeque<Option<(Outcome, Option<Game>)>>,
    given_out: u64,
}

#[derive(Clone, Copy, Debug)]
struct Settings {
    shape: Shape,
    /// What stands in place of each game's opening.
    first_board: Option<Grid>,
    games: u64,
    seed: u64,
    batch_size: usize,
    is_recorded: bool,
}

impl Evaluation {
    /// A game is stopped unfinished after this many slides in a row that change nothing.
    pub const MAX_IDLE_MOVES: u32 = 100;

    /// Starts so many games on a board of this size, with up to 4,096 in play at once.
    ///
    /// # Errors
    ///
    /// If a side is not from 2 to 4.
    pub fn new(shape: Shape, games: u64, seed: u64) -> Result<Self, Error> {
        let shape = Fleet::check(shape)?;
        Ok(Self::start(Settings {
            shape,
            first_board: None,
            games,
            seed,
            batch_size: 4096,
            is_recorded: false,
        }))
    }

    /// Starts afresh, with this board in place of each game's opening. The spawns are still those of each game.
    ///
    /// # Errors
    ///
    /// If the board is over or empty, or if [`LiveGames::set_board`] refuses it.
    pub fn starting_at(self, board: &Grid) -> Result<Self, Error> {
        LiveGames::of_shape(self.settings.shape, 1, 0).set_board(0, board)?;
        if board.legal_directions().next().is_none() {
            return Err(Error::unexpected("a board that no slide changes", "one to play on from"));
        }
        Ok(Self::start(Settings { first_board: Some(*board), ..self.settings }))
    }

    /// Starts afresh, with at most so many games in play at once.
    #[must_use]
    pub fn batch_size(self, size: NonZeroUsize) -> Self {
        Self::start(Settings { batch_size: size.get(), ..self.settings })
    }

    /// Starts afresh, and sets whether each result comes with the game's steps.
    #[must_use]
    pub fn recorded(self, is_recorded: bool) -> Self {
        Self::start(Settings { is_recorded, ..self.settings })
    }

    fn start(settings: Settings) -> Self {
        let count = settings.games.min(settings.batch_size as u64) as usize;
        let in_play = LiveGames::of_shape(settings.shape, count, settings.seed)
            .max_idle_moves(Self::MAX_IDLE_MOVES)
            .recorded(settings.is_recorded);
        let mut evaluation = Self { settings, in_play, results: vec![None; count].into(), given_out: 0 };
        (0..count).for_each(|slot| evaluation.set_first_board(slot));
        evaluation
    }

    fn set_first_board(&mut self, slot: usize) {
        if let Some(board) = &self.settings.first_board {
            self.in_play.set_board(slot, board).expect("the board has been checked");
        }
    }

    /// The [exponents](crate::Board::exponents) of the games in play, in no fixed order. A board smaller than 4x4 is in
    /// the top left corner. There is none once all games have ended.
    pub fn boards(&self) -> &[[u8; 16]] {
        self.in_play.boards()
    }

    /// For each game in play, bit `i` is set if a slide toward `Direction::ALL[i]` changes it. None is over.
    pub fn legal_directions(&self) -> &[u8] {
        self.in_play.legal_directions()
    }

    /// Plays a direction in each game in play. A game that ends makes room for the next.
    ///
    /// # Panics
    ///
    /// If there are more or fewer directions than boards.
    pub fn step(&mut self, directions: &[Direction]) {
        self.in_play.step(directions);
        // From the last slot, so that a game that is moved into a gap is one that goes on.
        let ended: Vec<usize> = self.in_play.ended().rev().collect();
        ended.into_iter().for_each(|slot| self.finish(slot));
    }

    /// Takes the results that are ready, in the order of the games. A result waits until all earlier games have ended.
    pub fn results(&mut self) -> impl Iterator<Item = (Outcome, Option<Game>)> + '_ {
        std::iter::from_fn(|| {
            let result = self.results.pop_front_if(|result| result.is_some())?;
            self.given_out += 1;
            result
        })
    }

    /// Stores the result of a slot's game, and gives the slot to the next game if there is one.
    fn finish(&mut self, slot: usize) {
        let progress = self.in_play.progress(slot);
        let outcome = Outcome {
            board: self.in_play.board(slot),
            moves: progress.moves.into(),
            idle_moves: progress.idle_moves.into(),
            score: progress.score.into(),
            fours: progress.fours.into(),
            from_opening: self.settings.first_board.is_none_or(|board| board.is_opening()),
            ends_on_slide: false,
            timing: None,
        };
        self.results[(progress.game_index - self.given_out) as usize] =
            Some((outcome, self.in_play.record(slot).cloned()));
        let started = self.given_out + self.results.len() as u64;
        if started < self.settings.games {
            self.in_play.start(slot, started);
            self.set_first_board(slot);
            self.results.push_back(None);
        } else {
            self.in_play.swap_remove(slot);
        }
    }
}
