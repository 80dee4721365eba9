//! An n-tuple network: a table of weights for each pattern.

use std::{io, ops::Range};

use tilt2048_board::Board;

use crate::{
    Pattern,
    lookup::{Lookup, SHORT_UNIT, SYMMETRIES, Shuffles, Tables, place_of},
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
    shuffles: Shuffles,
    pub(crate) table: Table,
}

impl Part {
    pub(crate) fn new(pattern: Pattern) -> io::Result<Self> {
        Ok(Self::of(pattern, Table::new(pattern.weights())?))
    }

    pub(crate) fn of(pattern: Pattern, table: Table) -> Self {
        Self { pattern, shuffles: Shuffles::of(pattern), table }
    }

    pub(crate) fn len(&self) -> usize {
        self.pattern.weights() as usize
    }

    /// The weights with these indexes, which start and end at multiples of four.
    pub(crate) fn weights(&self, indexes: Range<usize>) -> impl Iterator<Item = f32> {
        let shorts = self.table.shorts().map(|shorts| shorts.as_chunks::<4>().0);
        let floats = if shorts.is_none() { self.table.floats().as_chunks::<4>().0 } else { &[] };
        indexes.step_by(4).map(|index| place_of(index, self.pattern) / 4).flat_map(move |four| {
            shorts.map_or_else(
                || floats[four],
                |shorts| shorts[four].map(|short| SHORT_UNIT * f32::from(short)),
            )
        })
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

    /// A copy.
    ///
    /// # Errors
    ///
    /// If the system has no room for the tables.
    pub fn try_clone(&self) -> io::Result<Self> {
        let mut copy = Self::new(&self.patterns(), 0.0)?;
        for (copy, part) in copy.parts.iter_mut().zip(&self.parts) {
            match part.table.shorts() {
                Some(shorts) => copy
                    .table
                    .floats_mut()
                    .iter_mut()
                    .zip(shorts)
                    .for_each(|(float, &short)| *float = SHORT_UNIT * f32::from(short)),
                None => copy.table.floats_mut().copy_from_slice(part.table.floats()),
            }
        }
        Ok(copy)
    }

    /// Its patterns, in order.
    pub fn patterns(&self) -> Vec<Pattern> {
        self.parts.iter().map(|part| part.pattern).collect()
    }

    /// Each pattern with its weights, in the order of their indexes.
    pub fn tables(&self) -> impl Iterator<Item = (Pattern, impl Iterator<Item = f32>)> {
        self.parts.iter().map(|part| (part.pattern, part.weights(0..part.len())))
    }

    /// The value of a board after a slide and before its spawn.
    pub fn value(&self, slid: Board) -> f32 {
        self.values(&[slid])[0]
    }

    /// The [`value`](Self::value) of each of many boards, faster than one at a time.
    pub fn values(&self, slid: &[Board]) -> Vec<f32> {
        self.lookup().values(slid)
    }

    pub(crate) fn lookup(&self) -> Lookup<'_> {
        let tables = || self.parts.iter().map(|part| &part.table);
        let shorts: Option<_> = tables().map(Table::shorts).collect();
        Lookup {
            shuffles: self.parts.iter().map(|part| part.shuffles).collect(),
            tables: shorts
                .map_or_else(|| Tables::Floats(tables().map(Table::floats).collect()), Tables::Shorts),
        }
    }

    /// The largest tile that training made often enough to learn from.
    ///
    /// A tile counts as trained if the weights whose last cell holds it differ from an untouched weight at least a tenth
    /// as often as those of the tile below it do. An untrained network has none.
    pub fn largest_trained_tile(&self) -> Option<u64> {
        let trained = |exponent: usize| -> usize {
            let count = |part: &Part| {
                // No game has a 32768 on every cell of a pattern.
                let untouched = part.weights(part.len() - 4..part.len()).last();
                let share = part.len() / 16;
                part.weights(share * exponent..share * (exponent + 1))
                    .filter(|&weight| Some(weight) != untouched)
                    .count()
            };
            self.parts.iter().filter(|part| part.pattern.cells().len() > 1).map(count).sum()
        };
        let mut above = trained(15);
        for exponent in (0..15).rev() {
            let below = trained(exponent);
            if above > 0 && 10 * above >= below {
                return Some(2 << exponent);
            }
            above = below;
        }
        None
    }
}
