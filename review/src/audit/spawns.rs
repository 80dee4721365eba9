//! Counts what spawned and where, and tests the counts against fair play.

use tilt2048_engine::{Cell, Game, Grid, Passage, Shape, Step};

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

/// By the number of free cells less one, and the rank of the one that was taken: a byte for each of `RANKS`, which is 1
/// if that was hit. A spawn with no choice hits none.
static RANK_HITS: [[u32; MAX_CELLS]; MAX_CELLS] = {
    let mut hits = [[0; _]; _];
    let mut index = MAX_CELLS;
    while index < MAX_CELLS * MAX_CELLS {
        let others = index / MAX_CELLS;
        let rank = index % MAX_CELLS;
        let half = others.div_ceil(2);
        hits[others][rank] = u32::from_le_bytes([
            (rank == 0) as u8,
            (rank == others) as u8,
            (rank == half) as u8,
            (rank < half) as u8,
        ]);
        index += 1;
    }
    hits
};

/// Read from `n` bytes before its middle, this has a byte of 1 for each of the first `n` cells.
static EARLIER: [[u8; MAX_CELLS]; 2] = [[1; _], [0; _]];

/// A 1 in each byte.
const ONES: u64 = u64::MAX / 255;

/// The spawns of some games on boards of one shape.
#[derive(Clone, Debug)]
pub(super) struct Spawns {
    pub(super) shape: Shape,
    /// All spawns. A hit is a 4.
    fours: Tally,
    dangers: Dangers,
    /// A tally for each of `RANKS`, and then for each cell. A spawn with no choice of cell is not counted.
    targets: Vec<Tally>,
}

/// Steps that can be played, to see the exponents after each.
pub(super) trait Playable {
    fn play(&self, visit: impl FnMut(Step, &[u8]));
}

impl Playable for Passage {
    #[inline(always)]
    fn play(&self, visit: impl FnMut(Step, &[u8])) {
        self.for_each_step(visit);
    }
}

impl Playable for Game {
    fn play(&self, mut visit: impl FnMut(Step, &[u8])) {
        self.steps().zip(self.positions().skip(1)).for_each(|(step, board)| visit(step, board.exponents()));
    }
}

/// The counts of up to 255 spawns. They fit in bytes, so one word handles eight cells.
struct Block<const WORDS: usize, const CELLS: usize> {
    count: u8,
    steps: [Symbol; 256],
    /// How many spawns there were, by the number of free cells less one.
    totals: [u8; CELLS],
    /// How often each cell was free, by the same index.
    free_times: [[u64; WORDS]; CELLS],
    rank_hits: u32,
    cell_hits: [u8; CELLS],
}

impl<const WORDS: usize, const CELLS: usize> Block<WORDS, CELLS> {
    const EMPTY: Self = Self {
        count: 0,
        steps: [0; _],
        totals: [0; _],
        free_times: [[0; _]; _],
        rank_hits: 0,
        cell_hits: [0; _],
    };
}

impl Spawns {
    pub(super) fn new(shape: Shape) -> Self {
        let targets = vec![Tally::default(); RANKS.len() + shape.cells()];
        Self { shape, fours: Tally::default(), dangers: Dangers::default(), targets }
    }

    fn tallies(&mut self) -> impl Iterator<Item = &mut Tally> {
        self.targets.iter_mut().chain(&mut self.dangers).chain([&mut self.fours])
    }

    pub(super) fn merge(&mut self, mut other: Self) {
        self.tallies().zip(other.tallies()).for_each(|(own, more)| *own += *more);
    }

    /// Counts some steps, and appends them to `kept`.
    pub(super) fn add(&mut self, steps: &impl Playable, kept: &mut Vec<Symbol>) {
        match self.shape.cells() {
            ..=16 => self.add_in_blocks::<2, 16>(steps, kept),
            _ => self.add_in_blocks::<8, MAX_CELLS>(steps, kept),
        }
    }

    /// Takes back the first steps of a game that was counted.
    pub(super) fn remove(&mut self, start: Grid, steps: &[Symbol]) {
        let game = Game::new(start, steps.iter().copied().map(copies::step)).expect("the game is legal");
        let mut part = Self::new(self.shape);
        part.add(&game, &mut Vec::new());
        self.tallies().zip(part.tallies()).for_each(|(own, less)| *own = own.without(*less));
    }

    fn add_in_blocks<const WORDS: usize, const CELLS: usize>(
        &mut self,
        steps: &impl Playable,
        kept: &mut Vec<Symbol>,
    ) {
        let mut block = Block::<WORDS, CELLS>::EMPTY;
        let sum = |words: [u64; WORDS]| (words.iter().sum::<u64>().wrapping_mul(ONES) >> 56) as usize;
        steps.play(
            #[inline(always)]
            |step @ Step { cell, spawn, .. }, board| {
                let mut tiles = [1; CELLS];
                tiles[..board.len()].copy_from_slice(board);
                let (free, earlier) = free_before_spawn(&tiles, cell);
                let others = (sum(free) - 1) % CELLS;
                block.totals[others] += 1;
                block.free_times[others].iter_mut().zip(free).for_each(|(times, more)| *times += more);
                block.rank_hits += RANK_HITS[others][sum(earlier) % CELLS];
                block.cell_hits[cell.index() % CELLS] += u8::from(others > 0);
                block.steps[usize::from(block.count)] = copies::symbol(step);
                block.count += 1;
                if others == 0 {
                    let danger = &mut self.dangers[fatal_tiles(board, self.shape.cols(), cell)];
                    danger.trials += 1;
                    danger.hits += spawn as u64;
                }
                if block.count == u8::MAX {
                    self.add_block(&block, kept);
                    block = Block::EMPTY;
                }
            },
        );
        self.add_block(&block, kept);
    }

    #[inline(never)]
    fn add_block<const WORDS: usize, const CELLS: usize>(
        &mut self,
        block: &Block<WORDS, CELLS>,
        kept: &mut Vec<Symbol>,
    ) {
        let Block { count, steps, totals, free_times, rank_hits, cell_hits } = block;
        let steps = &steps[..usize::from(*count)];
        kept.extend_from_slice(steps);
        let fours: u16 = steps.iter().map(|step| step >> copies::FOUR_SHIFT).sum();
        self.fours += Tally { trials: (*count).into(), hits: fours.into(), chances: 0 };
        let (ranks, places) = self.targets.split_at_mut(RANKS.len());
        let mut trials = 0;
        let mut chances = 0;
        let mut half_chances = 0;
        let mut cell_trials = [0; WORDS];
        let mut cell_chances = [0; CELLS];
        for free in (2..=places.len()).filter(|free| totals[free - 1] > 0) {
            let total = u64::from(totals[free - 1]);
            let times = free_times[free - 1];
            let share = SHARES[free];
            trials += total;
            chances += total * share;
            half_chances += total * (free as u64 / 2) * share;
            cell_trials.iter_mut().zip(times).for_each(|(trials, more)| *trials += more);
            for (chances, &times) in cell_chances.iter_mut().zip(times.map(u64::to_le_bytes).as_flattened()) {
                *chances += u64::from(times) * share;
            }
        }
        for (index, chances) in [chances, chances, chances, half_chances].into_iter().enumerate() {
            ranks[index] +=
                Tally { trials, hits: rank_hits.to_le_bytes()[index].into(), chances: chances.into() };
        }
        for (cell, target) in places.iter_mut().enumerate() {
            let trials = cell_trials[cell / 8].to_le_bytes()[cell % 8].into();
            *target += Tally { trials, hits: cell_hits[cell].into(), chances: cell_chances[cell].into() };
        }
    }

    /// Returns each finding about these spawns with its message, given that of [`odd_cells`](Self::odd_cells).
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

/// A byte of 1 for each cell that was free before this one got its tile, and the same for those that come before it.
#[inline(always)]
fn free_before_spawn<const WORDS: usize>(tiles: &[u8], cell: Cell) -> ([u64; WORDS], [u64; WORDS]) {
    // Adding 127 sets the top bit of every byte but 0.
    let is_zero = |bytes: u64| !(bytes + 127 * ONES) >> 7 & ONES;
    let mut free = [0; WORDS];
    let mut earlier = [0; WORDS];
    let [before, through] = [0, 1]
        .map(|more| EARLIER.as_flattened()[MAX_CELLS - cell.index() % MAX_CELLS - more..].as_chunks().0);
    for (word, &tiles) in tiles.as_chunks().0.iter().enumerate() {
        let before = u64::from_le_bytes(before[word]);
        free[word] = is_zero(u64::from_le_bytes(tiles)) | (before ^ u64::from_le_bytes(through[word]));
        earlier[word] = free[word] & before;
    }
    (free, earlier)
}

#[cfg(test)]
mod tests {
    use tilt2048_engine::{Direction, LiveGame, Spawn};

    use super::*;

    #[test]
    fn the_counts_are_those_of_a_plain_list_of_free_cells() {
        for (rows, cols) in [(1, 4), (3, 3), (4, 4), (3, 7), (8, 8)] {
            let mut start = Grid::empty(Shape::new(rows, cols).unwrap());
            assert!(start.spawn(Cell::from_bits(1), Spawn::Two));
            let mut live = LiveGame::starting_at(start, 1);
            (0..700).for_each(|turn| _ = live.play(Direction::ALL[[0, 1, 0, 1, 2, 1, 3][turn % 7]]));
            let game = live.record();
            let mut found = Spawns::new(start.shape());
            let mut steps = Vec::new();
            found.add(game, &mut steps);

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
            assert_eq!((&found.targets, found.fours.trials), (&expected, game.steps().len() as u64));

            let half = steps.len() / 2;
            let mut rest = Spawns::new(start.shape());
            rest.add(
                &Game::new(game.positions().nth(half).unwrap(), game.steps().skip(half)).unwrap(),
                &mut Vec::new(),
            );
            found.remove(start, &steps[..half]);
            assert_eq!((found.targets, found.dangers, found.fours), (rest.targets, rest.dangers, rest.fours));
        }
    }
}
