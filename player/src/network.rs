//! An n-tuple network: a table of weights for each pattern.

use std::{io, ops::Range, sync::Arc};

use once_cell::sync::Lazy;
use tilt2048_board::Board;

use crate::{
    Pattern,
    lookup::{Lookup, SYMMETRIES, Shuffles, place_of},
    table::Table,
};

/// Estimates the points that are still to come after a slide.
///
/// The value of a slid board is a sum of weights: one for each [`Pattern`] under each of the board's eight symmetries.
///
/// ```
/// use tilt2048_player::{Network, Pattern};
///
/// let network = Network::new(&Pattern::list("0123,4567")?, 1000.0)?;
/// assert_eq!(network.value("2 2 0 0  0 0 0 0  0 0 0 0  0 0 0 0".parse()?), 1000.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct Network {
    pub(crate) parts: Vec<Part>,
}

/// One pattern and its weights.
#[derive(Debug)]
pub(crate) struct Part {
    pub(crate) pattern: Pattern,
    pub(crate) shuffles: Shuffles,
    pub(crate) table: Table,
}

impl Part {
    pub(crate) fn new(pattern: Pattern) -> io::Result<Self> {
        Ok(Self { pattern, shuffles: Shuffles::of(pattern), table: Table::new(pattern.weights())? })
    }

    /// The weights with these indexes, which start and end at multiples of four.
    pub(crate) fn weights(&self, indexes: Range<usize>) -> impl Iterator<Item = f32> {
        let fours = self.table.floats().as_chunks::<4>().0;
        indexes.step_by(4).flat_map(|index| fours[place_of(index, self.pattern) / 4])
    }

    /// Sets the weights from this index on, four at a time.
    pub(crate) fn set_weights(&mut self, first: usize, weights: &[f32]) {
        let fours = self.table.floats_mut().as_chunks_mut::<4>().0;
        for (index, four) in (first..).step_by(4).zip(weights.as_chunks().0) {
            fours[place_of(index, self.pattern) / 4] = *four;
        }
    }
}

impl Network {
    /// An untrained network that gives every board this value.
    ///
    /// # Errors
    ///
    /// If the system has no room for the tables.
    pub fn new(patterns: &[Pattern], value: f32) -> io::Result<Self> {
        let mut parts = patterns.iter().map(|&pattern| Part::new(pattern)).collect::<io::Result<Vec<_>>>()?;
        if value != 0.0 {
            let weight = value / (SYMMETRIES * patterns.len()) as f32;
            parts.iter_mut().for_each(|part| part.table.floats_mut().fill(weight));
        }
        Ok(Self { parts })
    }

    /// The network that comes with the crate. It is unpacked on the first call.
    pub fn built_in() -> Arc<Self> {
        static FILE: &[u8] = include_bytes!("../built-in.w.gz");
        static NETWORK: Lazy<Arc<Network>> =
            Lazy::new(|| Arc::new(Network::read(FILE).expect("the built-in network is well formed")));
        Arc::clone(&NETWORK)
    }

    /// Its patterns, in order.
    pub fn patterns(&self) -> Vec<Pattern> {
        self.parts.iter().map(|part| part.pattern).collect()
    }

    /// Each pattern with its weights, in the order of their indexes.
    pub fn tables(&self) -> impl Iterator<Item = (Pattern, impl Iterator<Item = f32>)> {
        self.parts.iter().map(|part| (part.pattern, part.weights(0..part.table.floats().len())))
    }

    /// The value of a board after a slide and before its spawn.
    pub fn value(&self, slid: Board) -> f32 {
        self.lookup().value(slid)
    }

    pub(crate) fn lookup(&self) -> Lookup<'_, f32> {
        Lookup(self.parts.iter().map(|part| (part.shuffles, part.table.floats())).collect())
    }

    /// The largest tile that training made often enough to learn from.
    ///
    /// A tile counts as trained if the weights whose last cell holds it differ from an untouched weight at least a tenth
    /// as often as those of the tile below it do.
    pub(crate) fn largest_trained_tile(&self) -> u64 {
        /// A network that has learnt less than this gains nothing from a smaller board.
        const LEAST_EXPONENT: usize = 11;
        let trained = |exponent: usize| -> usize {
            let count = |part: &Part| {
                let floats = part.table.floats();
                // No game has a 32768 on every cell of a pattern.
                let untouched = floats[floats.len() - 1];
                let share = floats.len() / 16;
                part.weights(share * exponent..share * (exponent + 1))
                    .filter(|&weight| weight != untouched)
                    .count()
            };
            self.parts.iter().filter(|part| part.pattern.cells().len() > 1).map(count).sum()
        };
        let mut above = trained(15);
        for exponent in (LEAST_EXPONENT..15).rev() {
            let below = trained(exponent);
            if above > 0 && 10 * above >= below {
                return 2 << exponent;
            }
            above = below;
        }
        1 << LEAST_EXPONENT
    }
}
