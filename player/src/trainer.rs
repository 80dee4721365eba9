//! Trains a network by playing against itself.
//!
//! The method is temporal-difference learning on slid boards (Szubert and Jaśkowski 2014). The learner plays the move
//! that the network likes best. When the game ends, it goes back through the slid boards, and moves the value of each
//! toward what followed it: the next move's score, plus a blend of the next board's value and of that board's own
//! target, by the share λ.
//!
//! With temporal coherence (Jaśkowski 2018), each weight has a rate of its own: the size of the sum of its errors over
//! the sum of their sizes. So a weight whose errors cancel out settles down, and one that is still wrong keeps moving.

use std::{
    io,
    num::NonZeroUsize,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use fearless_simd::{Level, Simd, dispatch};
use prefetch_index::prefetch_index;
use rayon::prelude::*;
use tilt2048_board::{Board, Dealer};

use crate::{
    Network, Pattern,
    batch::{Batch, Move},
    lookup::{Lookup, Places, SYMMETRIES, Weight},
    table::Table,
};

/// While one board is learnt from, the errors of so many boards before it are on their way from memory.
const BOARDS_AHEAD: usize = 2;

/// A finished game starts again from its middle, unless it was shorter than this.
const MIN_RESTART_MOVES: usize = 10;

/// No game scores 4 million points, so a sound network is never wrong by this much more than it was at first.
const MAX_ERROR: f32 = 2e7;

/// How a [`Trainer`] learns. The default is the best that we have found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recipe {
    /// The share of a board's error that one update removes, from 0 to 1.
    pub rate: f32,
    /// How much a board's target rests on later moves and not on the next board's value, from 0 to 1.
    pub lambda: f32,
    /// Whether each weight slows down as its errors cancel out. It takes twice the network's memory again.
    pub has_coherence: bool,
    /// Whether a finished game starts again from its middle, so that more is learnt about late boards.
    pub restarts: bool,
}

impl Default for Recipe {
    fn default() -> Self {
        Self { rate: 1.0, lambda: 0.5, has_coherence: true, restarts: true }
    }
}

impl Recipe {
    /// The usual rate without coherence.
    pub const PLAIN_RATE: f32 = 0.1;

    /// The bytes that it takes to train these patterns.
    pub fn memory(&self, patterns: &[Pattern]) -> u64 {
        let floats = if self.has_coherence { 3 } else { 1 };
        patterns.iter().map(|pattern| floats * size_of::<f32>() as u64 * pattern.weights()).sum()
    }
}

/// The games that ended during some training. One that was started again counts with its first end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scores {
    /// How many there were.
    pub games: u64,
    /// The sum of their scores.
    pub total: u64,
}

impl Scores {
    /// The games of both.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self { games: self.games + other.games, total: self.total + other.total }
    }

    /// `None` if there is no game.
    pub fn mean(self) -> Option<f64> {
        (self.games > 0).then(|| self.total as f64 / self.games as f64)
    }
}

/// Trains a network by self-play.
///
/// With one learner, a seed gives the same weights on any machine, however the moves are split between calls. Several
/// learners share the weights without locks, so their result varies from run to run.
///
/// ```
/// use std::num::NonZeroUsize;
/// use tilt2048_player::{Network, Pattern, Recipe, Trainer};
///
/// let network = Network::new(&Pattern::list("0123,4567")?, 0.0)?;
/// let mut trainer = Trainer::new(network, Recipe::default(), 1, NonZeroUsize::MIN)?;
/// let [early, later] = [20_000, 200_000].map(|moves| trainer.train(moves).mean());
/// assert!(later > early);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Trainer {
    pub(crate) network: Network,
    /// For each weight of each table, the sum of its errors and the sum of their sizes. Empty without coherence.
    pub(crate) errors: Vec<Table>,
    recipe: Recipe,
    learners: Vec<Learner>,
    /// An error of this size shows that the weights are growing without bound.
    max_error: f32,
}

impl Trainer {
    /// The learners run on rayon's current pool, each on a game of its own.
    ///
    /// # Errors
    ///
    /// If the system has no room for the trainer's tables.
    pub fn new(network: Network, recipe: Recipe, seed: u64, learners: NonZeroUsize) -> io::Result<Self> {
        let coherent = network.patterns().into_iter().filter(|_| recipe.has_coherence);
        let errors = coherent.map(|pattern| Table::new(2 * pattern.weights())).collect::<io::Result<_>>()?;
        let learners =
            (0..learners.get()).map(|index| Learner::new(Dealer::new(seed, index as u64))).collect();
        let max_error = MAX_ERROR + 2.0 * network.value(Board::EMPTY).abs();
        Ok(Self { network, errors, recipe, learners, max_error })
    }

    /// Whether the weights have begun to grow without bound, as they do at too high a rate. The network is then of no use.
    pub fn has_diverged(&self) -> bool {
        self.learners.iter().any(|learner| learner.has_diverged)
    }

    /// The network as it is now.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Ends the training.
    pub fn into_network(self) -> Network {
        self.network
    }

    /// Plays and learns from so many more moves.
    pub fn train(&mut self, moves: u64) -> Scores {
        let parts = self.network.parts.iter_mut();
        let weights = SharedWeights {
            lookup: Lookup(parts.map(|part| (part.shuffles, part.table.shared())).collect()),
            errors: self.errors.iter_mut().map(|table| table.shared().as_chunks().0).collect(),
            recipe: self.recipe,
            max_error: self.max_error,
        };
        let count = self.learners.len() as u64;
        let train = |(index, learner): (usize, &mut Learner)| {
            let share = (moves + index as u64) / count;
            dispatch!(Level::new(), simd => learner.play(simd, &weights, share))
        };
        self.learners.par_iter_mut().enumerate().map(train).reduce(Scores::default, Scores::and)
    }
}

/// What all the learners change. Two may now and then overwrite each other's update, which does no harm.
struct SharedWeights<'a> {
    lookup: Lookup<'a, AtomicU32>,
    errors: Vec<&'a [[AtomicU32; 2]]>,
    recipe: Recipe,
    max_error: f32,
}

#[inline(always)]
fn add(float: &AtomicU32, amount: f32) {
    float.store((float.get() + amount).to_bits(), Relaxed);
}

impl SharedWeights<'_> {
    /// Learns from some slid boards, last first. Each comes with its slide's score, and the last is worth `target`.
    /// Returns whether every error was a number of a sound size.
    #[inline(always)]
    fn learn<S: Simd>(&self, simd: S, path: &[(Board, f32)], mut target: f32) -> bool {
        let mut is_sound = true;
        let tables = self.lookup.0.len();
        // A ring that has the places of the board that is learnt from, and of those that are on their way.
        let mut ring = vec![Places::default(); tables * (BOARDS_AHEAD + 1)];
        let start = |turn: usize| tables * (turn % (BOARDS_AHEAD + 1));
        for turn in (0..path.len() + BOARDS_AHEAD).rev() {
            if let Some(ahead) = turn.checked_sub(BOARDS_AHEAD) {
                let places = &mut ring[start(ahead)..][..tables];
                self.lookup.locate(simd, path[ahead].0, places);
                for (errors, places) in self.errors.iter().zip(places) {
                    places.iter().for_each(|&place| prefetch_index(errors, place as usize));
                }
            }
            if let Some(&(_, score)) = path.get(turn) {
                let value = self.update(&ring[start(turn)..][..tables], target);
                is_sound &= (target - value).abs() < self.max_error;
                target = score + self.recipe.lambda * target + (1.0 - self.recipe.lambda) * value;
            }
        }
        is_sound
    }

    /// Moves a board's value toward a target, and returns the value that it had.
    #[inline(always)]
    fn update(&self, places: &[Places], target: f32) -> f32 {
        let value = self.lookup.sum(places);
        let error = target - value;
        let step = error * (self.recipe.rate / (SYMMETRIES * places.len()) as f32);
        for (table, ((_, weights), places)) in self.lookup.0.iter().zip(places).enumerate() {
            let places = places.map(|place| place as usize);
            let Some(errors) = self.errors.get(table) else {
                places.into_iter().for_each(|place| add(&weights[place], step));
                continue;
            };
            for place in places {
                let [sum, size] = errors[place].each_ref().map(Weight::get);
                // The tiny amount makes the rate of an untouched weight 1.
                let coherence = (sum.abs() + f32::MIN_POSITIVE) / (size + f32::MIN_POSITIVE);
                add(&weights[place], coherence * step);
                errors[place][0].store((sum + error).to_bits(), Relaxed);
                errors[place][1].store((size + error.abs()).to_bits(), Relaxed);
            }
        }
        value
    }
}

/// The move with the largest value, and of equals the first.
#[inline(always)]
fn best_move(moves: &[Move]) -> Option<&Move> {
    moves.iter().reduce(|best, next| std::hint::select_unpredictable(next.value > best.value, next, best))
}

/// One thread's games. It has cache lines of its own.
#[derive(Debug)]
#[repr(align(128))]
struct Learner {
    dealer: Dealer,
    board: Board,
    /// The slid boards since the game started or started again, each with the score of its slide.
    path: Vec<(Board, f32)>,
    /// The game's score, or `None` once it has started again.
    score: Option<u64>,
    has_diverged: bool,
}

impl Learner {
    fn new(dealer: Dealer) -> Self {
        Self { board: dealer.opening(), dealer, path: Vec::new(), score: Some(0), has_diverged: false }
    }

    #[inline(always)]
    fn play<S: Simd>(&mut self, simd: S, weights: &SharedWeights<'_>, mut moves: u64) -> Scores {
        let mut scores = Scores::default();
        let mut batch = Batch::default();
        while moves > 0 {
            batch.fill(&[self.board]);
            batch.add_values(
                simd,
                &weights.lookup,
                None,
                |next, value| if next.has_overflowed { 0.0 } else { value },
            );
            let best = best_move(&batch.moves);
            let Some(best) = best.filter(|best| !best.has_overflowed) else {
                self.has_diverged |= !weights.learn(simd, &self.path, best.map_or(0.0, |best| best.value));
                scores = scores.and(self.end_game(weights.recipe.restarts));
                continue;
            };
            self.path.push((best.slid, best.score));
            self.score = self.score.map(|total| total + best.score as u64);
            self.spawn_on(best.slid);
            moves -= 1;
        }
        scores
    }

    #[inline(always)]
    fn spawn_on(&mut self, slid: Board) {
        self.board = slid;
        self.dealer.spawn(&mut self.board);
    }

    fn end_game(&mut self, restarts: bool) -> Scores {
        let ended = self.score.take().map_or_else(Scores::default, |total| Scores { games: 1, total });
        if restarts && self.path.len() >= MIN_RESTART_MOVES {
            self.spawn_on(self.path[self.path.len() / 2].0);
        } else {
            // A dealer has only one opening, but two spawns on an empty board make another.
            self.spawn_on(Board::EMPTY);
            self.spawn_on(self.board);
            self.score = Some(0);
        }
        self.path.clear();
        ended
    }
}
