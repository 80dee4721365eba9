use std::{collections::VecDeque, num::NonZeroUsize};

use super::dice::Stream;
use crate::{
    play::{Backend, Fleet, Game, Outcome},
    rules::{Board, Direction, Error, FOUR_BIT, NO_STEP, PackedStep, Shape},
};

/// Plays exactly so many games, each to its end, to judge a player without bias.
///
/// Each game has its own stream of spawns, which depend only on the seed, the game's number and its own moves. So the
/// results do not depend on how many games are in play at once, and two players meet the same openings.
///
/// ```
/// use tilt2048_engine::{Direction, Evaluation, Summary};
///
/// let (mut evaluation, mut summary) = (Evaluation::new(3, 3, 1000, 7)?, Summary::default());
/// while !evaluation.boards().is_empty() {
///     let first_legal = |legal: &u8| Direction::ALL[legal.trailing_zeros() as usize];
///     let directions: Vec<_> = evaluation.legal_directions().iter().map(first_legal).collect();
///     evaluation.step(&directions);
///     evaluation.results().for_each(|(outcome, _)| summary.add(&outcome));
/// }
/// assert_eq!((summary.games(), summary.finished()), (1000, 1000));
/// # Ok::<(), tilt2048_engine::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Evaluation {
    games: u64,
    seed: u64,
    batch: usize,
    backend: Backend,
    fleet: Fleet,
    /// For each game in play.
    seats: Vec<Seat>,
    /// The same, if they are recorded.
    records: Option<Vec<Game>>,
    /// For each game that has started and has not been given out, by its number.
    results: VecDeque<Option<(Outcome, Option<Game>)>>,
    given_out: u64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Seat {
    number: u64,
    stream: Stream,
    score: u64,
    turns: u32,
    moves: u32,
    fours: u32,
    idle_in_a_row: u32,
}

impl Evaluation {
    /// A game stops, not over, after so many slides in a row that change nothing.
    pub const MAX_IDLE_MOVES: u32 = 100;

    const DEFAULT_BATCH: usize = 4096;

    /// So many games on a board of this size, with up to 4,096 in play at once.
    ///
    /// # Errors
    ///
    /// If a side is not from 2 to 4.
    pub fn new(rows: usize, cols: usize, games: u64, seed: u64) -> Result<Self, Error> {
        Ok(Self::start(Shape::for_vectors(rows, cols)?, games, seed, Self::DEFAULT_BATCH, false))
    }

    /// Starts afresh, with at most so many games in play at once.
    #[must_use]
    pub fn batch_size(self, size: NonZeroUsize) -> Self {
        Self::start(self.fleet.shape, self.games, self.seed, size.get(), self.records.is_some())
    }

    /// Starts afresh, and gives each game's steps with its outcome or not.
    #[must_use]
    pub fn recorded(self, is_recorded: bool) -> Self {
        Self::start(self.fleet.shape, self.games, self.seed, self.batch, is_recorded)
    }

    fn start(shape: Shape, games: u64, seed: u64, batch: usize, is_recorded: bool) -> Self {
        let count = games.min(batch as u64) as usize;
        let (fleet, seats) = (Fleet::new(shape, count), vec![Seat::default(); count]);
        let records = is_recorded.then(|| vec![Game::starting_at(Board::EMPTY.into()); count]);
        let (backend, results) = (Backend::default(), VecDeque::new());
        let mut evaluation =
            Self { games, seed, batch, backend, fleet, seats, records, results, given_out: 0 };
        (0..count).for_each(|place| evaluation.open(place));
        evaluation
    }

    /// The [exponents](crate::Board::exponents) of the games in play, in no fixed order. A board smaller than 4x4 is in
    /// the top left corner. There is none once all games have ended.
    pub fn boards(&self) -> &[[u8; 16]] {
        &self.fleet.boards[..self.seats.len()]
    }

    /// For each of them, bit `i` is set if a slide toward `Direction::ALL[i]` changes it. None is over.
    pub fn legal_directions(&self) -> &[u8] {
        &self.fleet.legal[..self.seats.len()]
    }

    /// Plays a direction on each of them. A game that ends makes room for the next.
    ///
    /// # Panics
    ///
    /// If there are more or fewer directions than boards.
    pub fn step(&mut self, directions: &[Direction]) {
        assert_eq!(directions.len(), self.seats.len(), "one direction for each board");
        self.fleet.step(directions, self.backend);
        let Fleet { shape, rewards, legal, steps, rolls, .. } = &mut self.fleet;
        for (game, &step) in self.records.iter_mut().flatten().zip(&*steps) {
            if step & NO_STEP == 0 {
                game.push(shape.unpack(step));
            }
        }
        let mut ended = Vec::new();
        let results = steps.iter().zip(&*rewards).zip(&*legal).zip(rolls);
        for (place, (seat, (((&step, &reward), &legal), roll))) in
            self.seats.iter_mut().zip(results).enumerate()
        {
            seat.count(step, reward);
            *roll = seat.stream.roll();
            if legal == 0 || seat.idle_in_a_row == Self::MAX_IDLE_MOVES {
                ended.push(place);
            }
        }
        // From the last, so that a game that fills a gap is one that goes on.
        for place in ended.into_iter().rev() {
            self.close(place);
        }
    }

    /// The games that have ended since the last call, as far as all before them have too. So they come in order.
    pub fn results(&mut self) -> impl Iterator<Item = (Outcome, Option<Game>)> + '_ {
        std::iter::from_fn(|| {
            let result = self.results.pop_front_if(|result| result.is_some())?;
            self.given_out += 1;
            result
        })
    }

    fn started(&self) -> u64 {
        self.given_out + self.results.len() as u64
    }

    fn open(&mut self, place: usize) {
        let mut seat = Seat {
            number: self.started(),
            stream: Stream::new(self.seed, self.started()),
            ..Seat::default()
        };
        self.fleet.rolls[place] = seat.stream.roll();
        self.fleet.open(place);
        seat.stream.advance_if(true);
        (self.seats[place], self.fleet.rolls[place]) = (seat, seat.stream.roll());
        if let Some(records) = &mut self.records {
            records[place] = Game::starting_at(self.fleet.grid(place));
        }
        self.results.push_back(None);
    }

    fn close(&mut self, place: usize) {
        let (seat, board) = (self.seats[place], self.fleet.grid(place));
        let outcome = Outcome {
            board,
            moves: seat.moves.into(),
            idle_moves: (seat.turns - seat.moves).into(),
            score: seat.score,
            fours: seat.fours.into(),
            from_opening: true,
            ends_on_slide: false,
            timing: None,
        };
        let record = self
            .records
            .as_mut()
            .map(|records| std::mem::replace(&mut records[place], Game::starting_at(board)));
        self.results[(seat.number - self.given_out) as usize] = Some((outcome, record));
        if self.started() < self.games {
            return self.open(place);
        }
        self.fleet.shift(self.seats.len() - 1, place);
        self.seats.swap_remove(place);
        if let Some(records) = &mut self.records {
            records.swap_remove(place);
        }
    }
}

impl Seat {
    #[inline(always)]
    fn count(&mut self, step: PackedStep, reward: u32) {
        let has_moved = step & NO_STEP == 0;
        self.stream.advance_if(has_moved);
        self.score += u64::from(reward);
        self.turns += 1;
        self.moves += u32::from(has_moved);
        self.fours += u32::from(has_moved & (step & FOUR_BIT != 0));
        self.idle_in_a_row = (self.idle_in_a_row + 1) * u32::from(!has_moved);
    }
}
