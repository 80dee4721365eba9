//! The solver as a player.

use std::{collections::BTreeMap, ops::ControlFlow};

use rayon::prelude::*;
use tilt2048_engine::{Direction, Game, Grid, Policy, Shape};

use super::{
    AnalysisError, Solver, Values, Watch,
    solver::{Stored, stored, unstored},
};

/// Plays for the highest mean score, on boards of one size with up to nine cells.
///
/// It solves all that can follow from the first board that it is asked about, and keeps the values. So a later board
/// costs only what no earlier one could lead to, which in games from openings is next to nothing.
///
/// ```
/// use tilt2048_engine::{Shape, evaluate};
/// use tilt2048_enumerate::exact::PerfectPlayer;
///
/// let shape = Shape::new(2, 2)?;
/// let games = evaluate(PerfectPlayer::new(shape, 1 << 20)?, shape, 2000, 7)?;
/// assert!((games.iter().map(|game| game.score).sum::<u64>() / 2000).abs_diff(67) < 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct PerfectPlayer {
    solver: Solver,
    known: Known,
}

impl PerfectPlayer {
    /// It takes about `max_memory` bytes at most. A size of 3x3 needs 600 MiB.
    ///
    /// # Errors
    ///
    /// If the board is too large.
    pub fn new(size: Shape, max_memory: u64) -> Result<Self, AnalysisError> {
        Ok(Self { solver: Solver::new(size, None, max_memory / 3)?, known: Known::default() })
    }

    /// Says whether it can play from this board.
    ///
    /// # Errors
    ///
    /// If the board has another size, or tiles that might pass 32768.
    pub fn check(&self, board: &Grid) -> Result<(), AnalysisError> {
        self.solver.check(&Game::new(*board, []).map_err(AnalysisError::Illegal)?)
    }

    /// The points still to come after each slide on this board, the slide's own included.
    ///
    /// # Errors
    ///
    /// If the board fails its [`check`](Self::check), the memory does not suffice, or the work is stopped.
    pub fn values(&mut self, board: &Grid, watch: &Watch<'_>) -> Result<Values, AnalysisError> {
        if let Some(values) = self.known_values(board) {
            return Ok(values);
        }
        self.check(board)?;
        if self.known.bytes() > self.solver.max_memory {
            self.known = Known::default();
        }
        let mut found = Vec::new();
        self.solver.pass(self.solver.roots([board]), &self.known, watch, |sum, table| {
            let new = table.entries().filter(|&(slid, _)| self.known.get(sum, slid).is_none());
            let mut layer: Vec<_> = new.map(|(slid, value)| (stored(slid), value.to_ne_bytes())).collect();
            layer.shrink_to_fit();
            found.push((sum, layer));
        })?;
        self.known.add(found);
        Ok(self.known_values(board).expect("the pass began with this board's slides"))
    }

    /// The [`values`](Self::values), if they need no more work.
    pub fn known_values(&self, board: &Grid) -> Option<Values> {
        if board.shape() != self.solver.size || board.sum() >= 1 << 16 {
            return None;
        }
        let (sum, board) = self.solver.packed(board);
        let mut is_known = true;
        let values = self.solver.slide_values(board, |slid| {
            let value = self.known.get(sum, slid);
            is_known &= value.is_some();
            value.unwrap_or_default() - self.solver.spent(board)
        });
        is_known.then_some(values)
    }
}

/// Of equal directions it takes the first in [`Direction::ALL`]. It gives up where [`values`](Self::values) fails.
impl Policy for PerfectPlayer {
    fn choose(&mut self, board: &Grid) -> Option<Direction> {
        let values = self.values(board, &Watch::new(&|_| ControlFlow::Continue(()))).ok()?;
        let best = values.into_iter().fold(f64::NAN, f64::max);
        Direction::ALL.into_iter().find(|&direction| values[direction as usize] == best)
    }
}

/// A slid board and its value, with no padding.
type Entry = (Stored, [u8; 8]);

/// The slid boards that have been valued, by their sums. Each list is sorted.
#[derive(Clone, Debug, Default)]
pub(super) struct Known(BTreeMap<u64, Vec<Entry>>);

impl Known {
    #[inline]
    pub(super) fn get(&self, sum: u64, slid: u64) -> Option<f64> {
        let layer = self.0.get(&sum)?;
        let index = layer.binary_search_by_key(&slid, |&(board, _)| unstored(board)).ok()?;
        Some(f64::from_ne_bytes(layer[index].1))
    }

    fn add(&mut self, mut layers: Vec<(u64, Vec<Entry>)>) {
        layers.retain(|(_, new)| !new.is_empty());
        for (sum, new) in &mut layers {
            let old = self.0.remove(sum).unwrap_or_default();
            new.reserve_exact(old.len());
            new.extend(old);
        }
        layers.par_iter_mut().for_each(|(_, layer)| layer.sort_by_key(|&(board, _)| unstored(board)));
        self.0.extend(layers);
    }

    fn bytes(&self) -> u64 {
        self.0.values().map(|layer| size_of_val(&layer[..]) as u64).sum()
    }
}
