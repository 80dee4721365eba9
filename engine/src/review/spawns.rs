//! Counts what spawned and where, and tests the counts against fair play.

use std::ops::AddAssign;

use super::tally::{ALARM, CERTAIN, Tally};
use crate::{Cell, Spawn, grid::MAX_SIDE, shape::Shape};

const MAX_CELLS: usize = MAX_SIDE * MAX_SIDE;

/// Places in the list of free cells that a faulty or rigged game might favour.
const RANKS: [&str; 4] =
    ["the first free cell", "the last free cell", "the middle free cell", "the first half of the free cells"];

/// One in so many.
static SHARES: [u64; MAX_CELLS + 1] = {
    let (mut shares, mut cells) = ([0; _], 1);
    while cells < shares.len() {
        shares[cells] = CERTAIN / cells as u64;
        cells += 1;
    }
    shares
};

/// The spawns of some games on boards of one shape.
#[derive(Clone, Debug)]
pub(super) struct Spawns {
    pub(super) shape: Shape,
    count: u64,
    fours: u64,
    /// For each of `RANKS`, and then for each cell. A spawn with no choice of cell is no trial.
    targets: Vec<Tally>,
}

impl AddAssign<&Self> for Spawns {
    fn add_assign(&mut self, other: &Self) {
        self.count += other.count;
        self.fours += other.fours;
        self.targets.iter_mut().zip(&other.targets).for_each(|(own, &more)| *own += more);
    }
}

impl Spawns {
    pub(super) fn new(shape: Shape) -> Self {
        Self { shape, count: 0, fours: 0, targets: vec![Tally::default(); RANKS.len() + shape.cells()] }
    }

    /// Counts the spawns of one passage. `boards` has the exponents after each.
    pub(super) fn add(&mut self, spawns: impl Iterator<Item = (Cell, Spawn)>, boards: &[u8]) {
        // With the commonest size as a constant, the loops over cells become a few vector instructions.
        match self.shape.cells() {
            16 => self.add_on::<16>(16, spawns, boards),
            cells => self.add_on::<MAX_CELLS>(cells, spawns, boards),
        }
    }

    #[inline(always)]
    fn add_on<const MAX: usize>(
        &mut self,
        cells: usize,
        spawns: impl Iterator<Item = (Cell, Spawn)>,
        boards: &[u8],
    ) {
        // By the number of free cells less one: how many spawns there were, and how often each cell was free.
        let (mut totals, mut free_times) = ([0_u32; MAX], [[0_u32; MAX]; MAX]);
        let (ranks, places) = self.targets.split_at_mut(RANKS.len());
        for ((cell, spawn), board) in spawns.zip(boards.chunks_exact(cells)) {
            let is_empty = |tile: &u8| u8::from(*tile == 0);
            let others = usize::from(board.iter().map(is_empty).sum::<u8>()) % MAX;
            let earlier =
                board.iter().zip(0..).map(|(tile, index)| is_empty(tile) & u8::from(index < cell.0));
            let (rank, has_choice) = (usize::from(earlier.sum::<u8>()), others > 0);
            totals[others] += 1;
            free_times[others]
                .iter_mut()
                .zip(board)
                .for_each(|(times, tile)| *times += u32::from(is_empty(tile)));
            free_times[others][cell.index()] += 1;
            let half = others.div_ceil(2);
            for (target, is_hit) in
                ranks.iter_mut().zip([rank == 0, rank == others, rank == half, rank < half])
            {
                target.hits += u64::from(has_choice & is_hit);
            }
            places[cell.index()].hits += u64::from(has_choice);
            self.fours += u64::from(spawn == Spawn::Four);
        }
        self.count += u64::from(totals.iter().sum::<u32>());
        for free in (2..=cells).filter(|free| totals[free - 1] > 0) {
            let sizes = [1, 1, 1, free as u64 / 2].map(|size| (totals[free - 1], size));
            let trials = sizes.into_iter().chain(free_times[free - 1].map(|times| (times, 1)));
            for (target, (trials, size)) in self.targets.iter_mut().zip(trials) {
                target.trials += u64::from(trials);
                target.chances += u128::from(trials) * u128::from(size * SHARES[free]);
            }
        }
    }

    /// What there is to say if the share of 4s does not fit this chance.
    pub(super) fn odd_fours(&self, chance: f64) -> Option<String> {
        let (fours, count) = (self.fours, self.count);
        let chances = u128::from(count) * (chance * CERTAIN as f64).round() as u128;
        let tally = Tally { trials: count, hits: fours, chances };
        tally.surprise(ALARM)?;
        let (share, expected) = (100.0 * fours as f64 / count as f64, tally.expected());
        Some(format!(
            "{fours} of {count} spawns are 4s ({share:.1}%); a chance of {chance} would give about {expected:.0}"
        ))
    }

    /// The same for the target that is furthest from getting its even share.
    pub(super) fn odd_cells(&self) -> Option<String> {
        // The targets share the one false alarm in a billion.
        let alarm = ALARM * self.targets.len() as f64;
        let surprises = self
            .targets
            .iter()
            .enumerate()
            .filter_map(|(index, tally)| Some((index, tally.surprise(alarm)?)));
        let (index, _) = surprises.reduce(|best, next| if next.1 > best.1 { next } else { best })?;
        let (tally @ Tally { trials, hits, .. }, cols) = (self.targets[index], usize::from(self.shape.cols));
        let fact = match index.checked_sub(RANKS.len()) {
            None => format!("{hits} of {trials} spawns that had a choice took {}", RANKS[index]),
            Some(cell) => format!(
                "cell {} (row {}, column {}) got {hits} of the {trials} spawns that had it among their choices",
                cell + 1,
                cell / cols + 1,
                cell % cols + 1
            ),
        };
        Some(format!("{fact}; even spawns would give about {:.0}", tally.expected()))
    }
}
