//! Trains a network by playing against itself.
//!
//! The method is temporal-difference learning on slid boards (Szubert and Jaśkowski 2014). The learner plays the move
//! that the network likes best. When the game ends, it goes back through the slid boards, and moves the value of each
//! toward what followed it: the next move's score, plus a blend of the next board's value and of that board's own
//! target, by the share λ.
//!
//! With temporal coherence (Jaśkowski 2018), each weight has a rate of its own: the size of the sum of its errors over
//! the sum of their sizes. So a weight whose errors cancel out settles down, and one that is still wrong keeps moving.

mod learner;
mod scores;
mod stages;
mod update;

use std::{io, num::NonZeroUsize};

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use tilt2048_board::{Board, Dealer};

pub use self::scores::Scores;
use self::{learner::Learner, update::SharedWeights};
use crate::{
    Network, Pattern,
    lookup::{Lookup, Tables},
    table::Table,
};

/// A weight file does not say how settled its weights are, and the full rate would undo their training. So each is taken
/// to have had errors that cancelled out. A stronger network has had both more of them and larger ones, so their sizes add
/// up to the square of what it has learnt an opening to be worth, times this. With a tenth as much, a network that averages
/// 200,000 points loses 7% in its next 10 million moves.
const PAST_ERRORS: f32 = 1.0 / 600.0;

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
    /// Whether games also restart from late boards of earlier ones, so that each stage of the game gets as many moves.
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

    /// The default recipe, but with every weight at the [plain rate](Self::PLAIN_RATE).
    pub fn without_coherence() -> Self {
        Self { rate: Self::PLAIN_RATE, has_coherence: false, ..Self::default() }
    }

    /// The bytes that it takes to train these patterns.
    pub fn memory(&self, patterns: &[Pattern]) -> u64 {
        let floats = if self.has_coherence { 3 } else { 1 };
        patterns.iter().map(|pattern| floats * size_of::<f32>() as u64 * pattern.weights()).sum()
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
    /// What is added to the sum of the sizes of each weight's errors.
    past_errors: f32,
    /// An error of this size shows that the weights are growing without bound.
    max_error: f32,
}

impl Trainer {
    /// The learners run on rayon's current pool, each on games of its own.
    ///
    /// # Errors
    ///
    /// If the system has no room for the trainer's tables.
    pub fn new(network: Network, recipe: Recipe, seed: u64, learners: NonZeroUsize) -> io::Result<Self> {
        let coherent = network.patterns().into_iter().filter(|_| recipe.has_coherence);
        let errors = coherent.map(|pattern| Table::new(2 * pattern.weights())).collect::<io::Result<_>>()?;
        let learners = (0..learners.get()).map(|index| Learner::new(seed, index as u64)).collect();
        // No game has a board full of 32768s, so that one still has its first value.
        let learnt = network.value(Dealer::new(0, 0).opening()) - network.value(Board::from_bits(u64::MAX));
        let past_errors = PAST_ERRORS * learnt * learnt;
        let max_error = MAX_ERROR + 2.0 * network.value(Board::EMPTY).abs();
        Ok(Self { network, errors, recipe, learners, past_errors, max_error })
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
        let shuffles = self.network.lookup().shuffles;
        let tables: Vec<_> = self.network.parts.iter_mut().map(|part| part.table.shared()).collect();
        let weights = SharedWeights {
            lookup: Lookup { shuffles, tables: Tables::Shared(tables.clone()) },
            tables,
            errors: self.errors.iter_mut().map(|table| table.shared().as_chunks().0).collect(),
            recipe: self.recipe,
            past_errors: self.past_errors,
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
