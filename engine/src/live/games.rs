//! Many games in play at once. This is the one game loop behind [`Evaluation`](super::Evaluation) and Python's
//! environments.

use super::progress::{Counters, Progress};
use crate::{
    play::{Backend, Fleet, Game, dispatch},
    rules::{Dealer, Direction, Error, Grid, NO_STEP, Shape, Step},
};

/// Many games of one size that are stepped together in vectors, as a learning environment needs.
///
/// Each game has a slot, counted from 0. A slide that changes nothing is idle: it has no spawn and scores nothing. A
/// game ends when it is over or when a limit truncates it, and the next step then starts a new game in its slot,
/// whatever the direction. Of `count` slots, slot `i` plays the seed's games `i`, `i + count`, `i + 2 * count` and so
/// on, as a [`Dealer`](crate::Dealer) deals them. Each slot may [have its own seed](Self::with_seeds) instead.
///
/// To judge a player, use an [`Evaluation`](crate::Evaluation). Here, the games that have ended at any moment are
/// mostly the short ones.
///
/// ```
/// use tilt2048_engine::{Direction, LiveGames};
///
/// let mut games = LiveGames::new(100, 7);
/// let mut score = 0;
/// for direction in Direction::ALL.repeat(50) {
///     games.step(&[direction; 100]);
///     score += games.rewards().iter().sum::<u32>();
/// }
/// assert!(score > 100_000);
/// ```
#[derive(Clone, Debug)]
pub struct LiveGames {
    /// The seed of each slot.
    seeds: Vec<u64>,
    /// How far apart the indexes of a slot's games are: the number of slots that share its seed.
    stride: u64,
    backend: Backend,
    fleet: Fleet,
    counters: Counters,
    /// The start and the steps of each slot's game, if games are recorded.
    records: Option<Vec<Game>>,
}

impl LiveGames {
    /// Starts so many 4x4 games, on the fastest back end and with no limits.
    pub fn new(count: usize, seed: u64) -> Self {
        Self::of_shape(Shape::CLASSIC, count, seed)
    }

    /// Starts so many games on a board of this size.
    ///
    /// # Errors
    ///
    /// If a side is not from 2 to 4.
    pub fn of_size(shape: Shape, count: usize, seed: u64) -> Result<Self, Error> {
        Ok(Self::of_shape(Fleet::check(shape)?, count, seed))
    }

    /// Starts a game for each seed, on a board of this size. A slot plays its own seed's games 0, 1, 2 and so on.
    ///
    /// # Errors
    ///
    /// If a side is not from 2 to 4.
    pub fn with_seeds(shape: Shape, seeds: impl Into<Vec<u64>>) -> Result<Self, Error> {
        Ok(Self::dealt(Fleet::check(shape)?, seeds.into(), 1))
    }

    pub(super) fn of_shape(shape: Shape, count: usize, seed: u64) -> Self {
        Self::dealt(shape, vec![seed; count], count as u64)
    }

    fn dealt(shape: Shape, seeds: Vec<u64>, stride: u64) -> Self {
        let count = seeds.len();
        let mut games = Self {
            seeds,
            stride,
            backend: Backend::default(),
            fleet: Fleet::new(shape, count),
            counters: Counters::new(count),
            records: None,
        };
        (0..count).for_each(|slot| games.start(slot, slot as u64 % stride));
        games
    }

    /// Steps on this back end. All back ends give the same games.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Truncates a game after so many steps, idle ones included.
    #[must_use]
    pub fn max_steps(mut self, steps: u32) -> Self {
        self.counters.max_steps = steps;
        self
    }

    /// Truncates a game after so many idle slides in a row.
    #[must_use]
    pub fn max_idle_moves(mut self, moves: u32) -> Self {
        self.counters.max_idle_in_a_row = moves;
        self
    }

    /// Sets whether each game's [`record`](Self::record) is kept, from its present board on.
    #[must_use]
    pub fn recorded(self, is_recorded: bool) -> Self {
        let starts = (0..self.count()).map(|slot| Game::starting_at(self.board(slot)));
        Self { records: is_recorded.then(|| starts.collect()), ..self }
    }

    /// Plays a direction in each slot, or starts the slot's next game if its last has ended.
    ///
    /// # Panics
    ///
    /// If there are more or fewer directions than slots.
    pub fn step(&mut self, directions: &[Direction]) {
        assert_eq!(directions.len(), self.count(), "one direction for each board");
        let ended: Vec<usize> = self.ended().collect();
        self.fleet.step(directions, self.backend);
        match self.backend.vectors() {
            Some(level) => dispatch!(level, _simd => self.counters.add_step(&mut self.fleet)),
            None => self.counters.add_step(&mut self.fleet),
        }
        for (game, &step) in self.records.iter_mut().flatten().zip(&self.fleet.steps) {
            if step & NO_STEP == 0 {
                game.push(self.fleet.step_of(step));
            }
        }
        for slot in ended {
            self.start(slot, self.next_game_index(slot));
        }
    }

    /// The index of the game that a slot plays after its present one.
    ///
    /// # Panics
    ///
    /// If there is no such slot.
    pub fn next_game_index(&self, slot: usize) -> u64 {
        self.progress(slot).game_index.wrapping_add(self.stride)
    }

    /// Replaces a slot's game with the seed's game of this index, at its opening.
    ///
    /// # Panics
    ///
    /// If there is no such slot.
    pub fn start(&mut self, slot: usize, game_index: u64) {
        self.fleet.rolls[slot] = Dealer::roll(Dealer::key(self.seeds[slot], game_index), 0).to_le_bytes();
        self.fleet.open(slot);
        self.set_progress(slot, Progress { game_index, ..Progress::default() });
    }

    /// Ends a slot's game, so that the next step starts another.
    ///
    /// # Panics
    ///
    /// If there is no such slot.
    pub fn abandon(&mut self, slot: usize) {
        self.counters.has_ended[slot] = 1;
    }

    /// Has a slot's game go on from another board. Its record starts again there.
    ///
    /// # Errors
    ///
    /// If the board has another size, or its tiles add up to 262144 or more, which no game's do.
    ///
    /// # Panics
    ///
    /// If there is no such slot.
    pub fn set_board(&mut self, slot: usize, board: &Grid) -> Result<(), Error> {
        let progress = self.progress(slot);
        if board.shape() != self.fleet.shape {
            return Err(Error::unexpected(format_args!("a {} board", board.shape()), self.fleet.shape));
        }
        let sum: u64 = board.values().sum();
        if sum >= 1 << 18 {
            return Err(Error::unexpected(format_args!("tiles that add up to {sum}"), "less than 262144"));
        }
        self.fleet.set(slot, board);
        self.set_progress(slot, progress);
        Ok(())
    }

    /// How far a slot's game has come. With the seed and the board, that is all it takes to restore the game.
    ///
    /// # Panics
    ///
    /// If there is no such slot.
    pub fn progress(&self, slot: usize) -> Progress {
        self.counters.get(slot)
    }

    /// Restores what [`progress`](Self::progress) gave, and with it the spawns to come. The slot's record starts
    /// again from its present board.
    ///
    /// # Panics
    ///
    /// If there is no such slot.
    pub fn set_progress(&mut self, slot: usize, progress: Progress) {
        self.counters.set(slot, self.seeds[slot], progress, &mut self.fleet);
        if let Some(records) = &mut self.records {
            records[slot] = Game::starting_at(self.fleet.grid(slot));
        }
    }

    /// The number of slots.
    pub fn count(&self) -> usize {
        self.counters.has_ended.len()
    }

    /// The board in one slot.
    ///
    /// # Panics
    ///
    /// If there is no such slot.
    pub fn board(&self, slot: usize) -> Grid {
        Grid::from_embedded(self.fleet.shape, self.boards()[slot])
    }

    /// The [exponents](crate::Board::exponents) of each board. A board smaller than 4x4 is in the top left corner.
    pub fn boards(&self) -> &[[u8; 16]] {
        &self.fleet.boards[..self.count()]
    }

    /// What the last step scored in each game.
    pub fn rewards(&self) -> &[u32] {
        &self.fleet.rewards[..self.count()]
    }

    /// The score of each game so far.
    pub fn scores(&self) -> &[u32] {
        &self.counters.scores
    }

    /// For each game, bit `i` is set if a slide toward `Direction::ALL[i]` changes its board. A game that is over
    /// has 0.
    pub fn legal_directions(&self) -> &[u8] {
        &self.fleet.legal[..self.count()]
    }

    /// Whether each game has reached a limit.
    pub fn truncated(&self) -> &[bool] {
        &self.counters.is_truncated
    }

    /// The slots, in order, whose games are over, truncated or abandoned.
    pub fn ended(&self) -> impl DoubleEndedIterator<Item = usize> + '_ {
        memchr::memchr_iter(1, &self.counters.has_ended)
    }

    /// The step that each game has just taken: none if its slide changed nothing, or if it has just started.
    #[inline]
    pub fn last_steps(&self) -> impl ExactSizeIterator<Item = Option<Step>> + '_ {
        self.fleet.steps[..self.count()]
            .iter()
            .map(|&step| (step & NO_STEP == 0).then(|| self.fleet.step_of(step)))
    }

    /// The start and the steps of a slot's game, if games are [`recorded`](Self::recorded) and there is such a slot.
    pub fn record(&self, slot: usize) -> Option<&Game> {
        self.records.as_ref()?.get(slot)
    }

    /// Drops a slot, and moves the last slot's game into its place.
    pub(super) fn swap_remove(&mut self, slot: usize) {
        self.fleet.shift(self.count() - 1, slot);
        self.seeds.swap_remove(slot);
        self.counters.swap_remove(slot);
        if let Some(records) = &mut self.records {
            records.swap_remove(slot);
        }
    }
}
