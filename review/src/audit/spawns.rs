//! Counts what spawned and where, and tests the counts against fair play.

use fearless_simd::{Level, dispatch, i16x16, prelude::*, u8x16};
use tilt2048_engine::{Shape, Step};

use super::{
    FindingKind,
    copies::{self, Symbol},
    luck::{Dangers, fatal_tiles, odd_luck},
    odd_fours,
    tally::{ALARM, CERTAIN, Tally, surprise},
};

pub(super) const MAX_CELLS: usize = 64;

/// Places in the list of free cells that a faulty or rigged game might favour.
const RANKS: [&str; 4] =
    ["the first free cell", "the last free cell", "the middle free cell", "the first half of the free cells"];

/// The chance of one in `n`, at index `n`.
static SHARES: [u64; MAX_CELLS + 1] = {
    let mut shares = [0; _];
    let mut cells = 1;
    while cells < shares.len() {
        shares[cells] = CERTAIN / cells as u64;
        cells += 1;
    }
    shares
};

/// The spawns of some games on boards of one shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Spawns {
    pub(super) shape: Shape,
    pub(super) tiles: Tiles,
    /// A tally for each of `RANKS`, and then for each cell. A spawn with no choice of cell is not counted.
    pub(super) targets: Vec<Tally>,
}

/// Which tiles spawned, wherever they fell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Tiles {
    /// All spawns. A hit is a 4.
    fours: Tally,
    dangers: Dangers,
}

impl Tiles {
    /// Returns each finding about these spawns with its message, given that of [`Spawns::odd_cells`].
    pub(super) fn facts(
        &self,
        four_chance: f64,
        odd_cells: Option<String>,
    ) -> [(FindingKind, Option<String>); 3] {
        [
            (FindingKind::Fours, odd_fours(self.fours.hits, self.fours.trials, four_chance, ALARM)),
            (FindingKind::Cells, odd_cells),
            (FindingKind::Luck, odd_luck(&self.dangers, four_chance)),
        ]
    }
}

/// The counts of up to `i16::MAX` spawns, by the number of free cells less one.
#[repr(C, align(32))]
struct Counts<const CELLS: usize> {
    /// How often each cell stayed free, and how often it was taken.
    passed_over: [[i16; CELLS]; CELLS],
    cells: [[u16; CELLS]; CELLS],
    /// How often the free cell of each rank was taken.
    ranks: [[u16; CELLS]; CELLS],
}

impl<const CELLS: usize> Counts<CELLS> {
    const NONE: Self = Self { passed_over: [[0; _]; _], cells: [[0; _]; _], ranks: [[0; _]; _] };

    /// Counts a leg, which has at most 64 steps.
    #[inline(always)]
    fn add<S: Simd>(
        &mut self,
        simd: S,
        shape: Shape,
        steps: &[Symbol],
        boards: &[u8],
        dangers: &mut Dangers,
    ) {
        // A bit for each spawn that filled the board. A branch on that would be mispredicted.
        let mut full = 0_u64;
        for (index, (&step, board)) in steps.iter().zip(boards.chunks_exact(shape.cells())).enumerate() {
            let cell = copies::step(step).cell;
            let mut tiles = [1; CELLS];
            tiles[..board.len().min(CELLS)].copy_from_slice(board);
            let is_free = |index: usize| u8x16::simd_from(simd, tiles.as_chunks().0[index]).simd_eq(0);
            let free =
                (0..CELLS / 16).fold(0, |free, index| free | is_free(index).to_bitmask() << (16 * index));
            let others = free.count_ones() as usize % CELLS;
            for (index, times) in self.passed_over[others].as_chunks_mut().0.iter_mut().enumerate() {
                let (early, late) = is_free(index).to_vector().widen();
                *times = (i16x16::simd_from(simd, *times) - early.combine(late)).into();
            }
            self.cells[others][cell.index() % CELLS] += 1;
            self.ranks[others][(free & ((1 << cell.bits()) - 1)).count_ones() as usize % CELLS] += 1;
            full |= u64::from(free == 0) << index;
        }
        while full != 0 {
            let index = full.trailing_zeros() as usize;
            let Step { cell, spawn, .. } = copies::step(steps[index]);
            let board = &boards[index * shape.cells()..][..shape.cells()];
            let danger = &mut dangers[fatal_tiles(board, shape.cols(), cell)];
            danger.trials += 1;
            danger.hits += spawn as u64;
            full &= full - 1;
        }
    }
}

impl Spawns {
    pub(super) fn new(shape: Shape) -> Self {
        let targets = vec![Tally::default(); RANKS.len() + shape.cells()];
        Self { shape, tiles: Tiles::default(), targets }
    }

    /// Forgets all spawns, and takes another shape.
    pub(super) fn reset(&mut self, shape: Shape) {
        (self.shape, self.tiles) = (shape, Tiles::default());
        self.targets.clear();
        self.targets.resize(RANKS.len() + shape.cells(), Tally::default());
    }

    /// Joins each tally with its like from other spawns on this shape.
    #[inline]
    pub(super) fn join(&mut self, tiles: &Tiles, targets: &[Tally], join: impl Fn(&mut Tally, Tally)) {
        join(&mut self.tiles.fours, tiles.fours);
        self.tiles.dangers.iter_mut().zip(tiles.dangers).for_each(|(own, other)| join(own, other));
        self.targets.iter_mut().zip(targets).for_each(|(own, &other)| join(own, other));
    }

    /// Counts some steps. `play` must show the boards after them, in the way of `Passage::for_each_leg`.
    pub(super) fn add(&mut self, steps: &[Symbol], play: impl FnOnce(&mut dyn FnMut(&[u8]))) {
        let fours: u32 = steps.iter().map(|&step| u32::from(step >> copies::FOUR_SHIFT)).sum();
        self.tiles.fours += Tally { trials: steps.len() as u64, hits: fours.into(), chances: 0 };
        match self.shape.cells() {
            ..=16 => self.add_cells::<16>(steps, play),
            _ => self.add_cells::<MAX_CELLS>(steps, play),
        }
    }

    fn add_cells<const CELLS: usize>(
        &mut self,
        mut steps: &[Symbol],
        play: impl FnOnce(&mut dyn FnMut(&[u8])),
    ) {
        let (mut counts, mut counted) = (Counts::<CELLS>::NONE, 0);
        play(&mut |boards| {
            // A last slide has a board, but is no step.
            let leg =
                steps.split_off(..steps.len().min(boards.len() / self.shape.cells())).unwrap_or_default();
            // With the commonest size as a constant, a board is one load.
            match self.shape {
                Shape::CLASSIC => {
                    dispatch!(Level::new(), simd => counts.add(simd, Shape::CLASSIC, leg, boards, &mut self.tiles.dangers))
                }
                shape => {
                    dispatch!(Level::baseline(), simd => counts.add(simd, shape, leg, boards, &mut self.tiles.dangers))
                }
            }
            counted += leg.len();
            if counted > 1 << 14 {
                self.add_counts(&counts);
                (counts, counted) = (Counts::NONE, 0);
            }
        });
        self.add_counts(&counts);
    }

    #[inline(never)]
    fn add_counts<const CELLS: usize>(&mut self, counts: &Counts<CELLS>) {
        let (ranks, places) = self.targets.split_at_mut(RANKS.len());
        let sum = |counts: &[u16]| u64::from(counts.iter().sum::<u16>());
        for free in (2..=places.len()).filter(|free| counts.ranks[free - 1] != [0; _]) {
            let (taken, half) = (&counts.ranks[free - 1][..free], free / 2);
            let tally = |trials: u64, hits, cells| Tally {
                trials,
                hits,
                chances: u128::from(trials * cells) * u128::from(SHARES[free]),
            };
            for (target, hits) in
                ranks.iter_mut().zip([&taken[..1], &taken[free - 1..], &taken[half..=half], &taken[..half]])
            {
                *target += tally(sum(taken), sum(hits), hits.len() as u64);
            }
            for (cell, target) in places.iter_mut().enumerate() {
                let hits = counts.cells[free - 1][cell].into();
                *target += tally(counts.passed_over[free - 1][cell] as u64 + hits, hits, 1);
            }
        }
    }

    /// Returns the message of a finding, if some cell or rank is too far from its even share of the spawns.
    pub(super) fn odd_cells(&self) -> Option<String> {
        // The targets share the one false alarm in a billion.
        let limit = (ALARM * self.targets.len() as f64).ln();
        let surprises = self
            .targets
            .iter()
            .enumerate()
            .filter_map(|(index, &tally)| Some((index, surprise(&[tally], limit)?)));
        let (index, _) = surprises.reduce(|best, next| if next.1 > best.1 { next } else { best })?;
        let tally @ Tally { trials, hits, .. } = self.targets[index];
        let cols = self.shape.cols();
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

#[cfg(test)]
mod tests {
    use std::ops::AddAssign;

    use tilt2048_engine::{Cell, Direction, Game, Grid, LiveGame, Spawn};

    use super::{super::pool::Pool, *};

    #[test]
    fn the_counts_are_those_of_a_plain_list_of_free_cells() {
        for (rows, cols) in [(1, 4), (3, 3), (4, 4), (3, 7), (8, 8)] {
            let mut start = Grid::empty(Shape::new(rows, cols).unwrap());
            assert!(start.spawn(Cell::from_bits(1), Spawn::Two));
            let mut live = LiveGame::starting_at(start, 1);
            (0..700).for_each(|turn| _ = live.play(Direction::ALL[[0, 1, 0, 1, 2, 1, 3][turn % 7]]));
            let game = live.record();
            let count = |game: &Game| {
                let mut spawns = Spawns::new(start.shape());
                let steps: Vec<_> = game.steps().map(copies::symbol).collect();
                spawns
                    .add(&steps, |visit| game.positions().skip(1).for_each(|board| visit(board.exponents())));
                (spawns, steps)
            };
            let (found, steps) = count(game);

            let mut expected = Spawns::new(start.shape()).targets;
            for (step, mut board) in game.steps().zip(game.positions()) {
                board.slide(step.direction);
                let free: Vec<usize> =
                    (0..rows * cols).filter(|&cell| board.exponents()[cell] == 0).collect();
                let count = free.len();
                let ranks =
                    [&free[..1], &free[count - 1..], &free[count / 2..=count / 2], &free[..count / 2]];
                let places = free.chunks(1).map(|cell| (RANKS.len() + cell[0], cell));
                for (target, cells) in ranks.into_iter().enumerate().chain(places).filter(|_| count > 1) {
                    let hits = cells.contains(&step.cell.index());
                    let chances = cells.len() as u64 * SHARES[count];
                    expected[target] += Tally { trials: 1, hits: hits.into(), chances: chances.into() };
                }
            }
            assert_eq!((&found.targets, found.tiles.fours.trials), (&expected, game.steps().len() as u64));

            let half = steps.len() / 2;
            let (rest, _) =
                count(&Game::new(game.positions().nth(half).unwrap(), game.steps().skip(half)).unwrap());
            let mut pool = Pool::new(start.shape());
            (0..30).for_each(|_| pool.add(&found.tiles, &found.targets, start, game.steps().take(half)));
            let mut rests = Spawns::new(start.shape());
            (0..30).for_each(|_| rests.join(&rest.tiles, &rest.targets, Tally::add_assign));
            assert_eq!(pool.finish(), (30, rests));
        }
    }
}
