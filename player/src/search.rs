//! Expectimax search.
//!
//! A move's value is its score plus what the slid board is worth. At one ply, that is the network's estimate, but never
//! less than 0, and 0 if every spawn ends the game. At more, it is the mean, over fair spawns, of the best value at one ply
//! less, which is 0 on a dead board. Each spawn that is survived adds 1, so that a live board always beats a dead one.
//! Nothing is pruned.

use fearless_simd::Simd;
use foldhash::HashMap;
use tilt2048_board::{Board, Direction, Grid};

use crate::{
    Values,
    batch::{Batch, Move},
    downgrade::{Downgrade, capped},
    lookup::Lookup,
    position::{Position, Tiles, exponents},
};

/// The most boards that one spawn can make: a 2 or a 4 on each of 15 cells.
const MAX_SPAWNS: usize = 30;

pub(crate) struct Search<'a> {
    lookup: Lookup<'a>,
    /// A batch for each number of plies that are left.
    batches: Vec<Batch>,
    /// The values of slid boards, each at some plies. Many orders of spawns and slides lead to one board.
    known: HashMap<(Board, usize), f32>,
    /// The same for boards that are too large for a `Board`.
    known_large: HashMap<(Grid, usize), f32>,
    sum_limit: u64,
    /// That of the board where the search began.
    downgrade: Option<Downgrade>,
}

/// What a slid board at a leaf of the search is worth, from the network's value and its chance to survive the spawn.
#[inline(always)]
fn leaf_worth(estimate: f32, survival: f64) -> f32 {
    if survival > 0.0 { estimate.max(0.0) + survival as f32 } else { 0.0 }
}

impl<'a> Search<'a> {
    pub(crate) fn new(lookup: Lookup<'a>, ply: usize, sum_limit: u64) -> Self {
        let batches = (0..ply).map(|_| Batch::default()).collect();
        Self {
            lookup,
            batches,
            known: HashMap::default(),
            known_large: HashMap::default(),
            sum_limit,
            downgrade: None,
        }
    }

    #[inline(always)]
    pub(crate) fn values<S: Simd>(&mut self, simd: S, position: &Position) -> Values {
        self.downgrade = Downgrade::of(position, self.sum_limit);
        let ply = self.batches.len();
        match &position.tiles {
            Tiles::Small(board) => {
                self.known.clear();
                let mut values = Values::default();
                for next in self.moves_at(simd, &[*board], ply) {
                    values.set(next.direction.into(), next.value, next.slid.survival());
                }
                values
            }
            Tiles::Large(grid) => {
                self.known_large.clear();
                self.large_values(grid, ply)
            }
        }
    }

    /// The same search for a board with tiles past 32768, one move at a time.
    fn large_values(&mut self, grid: &Grid, ply: usize) -> Values {
        let mut values = Values::default();
        for (direction, slid, score) in grid.moves() {
            values.set(direction as usize, score as f32 + self.large_worth(&slid, ply), slid.survival());
        }
        values
    }

    fn large_worth(&mut self, slid: &Grid, ply: usize) -> f32 {
        if ply == 1 {
            let tiles = exponents(slid);
            let seen =
                self.downgrade.as_ref().map_or_else(|| capped(tiles), |downgrade| downgrade.apply(tiles));
            return leaf_worth(self.lookup.values(&[seen])[0], slid.survival());
        }
        if let Some(&worth) = self.known_large.get(&(*slid, ply)) {
            return worth;
        }
        let mut worth = 0.0;
        for (board, chance) in slid.spawns() {
            let values = self.large_values(&board, ply - 1);
            let best = Direction::ALL.into_iter().filter_map(|way| values.get(way)).reduce(f32::max);
            worth += best.map_or(0.0, |best| (best + 1.0) * chance as f32);
        }
        self.known_large.insert((*slid, ply), worth);
        worth
    }

    /// The legal moves of some boards, in order and with their values.
    #[inline(always)]
    fn moves_at<S: Simd>(&mut self, simd: S, boards: &[Board], ply: usize) -> &[Move] {
        self.batches[ply - 1].fill(boards);
        if ply == 1 {
            let downgrade = self.downgrade.as_ref();
            let shown = |next: &Move| downgrade.map_or(next.slid, |way| way.apply(next.slid.exponents()));
            self.batches[0].locate(simd, &self.lookup, shown);
            self.batches[0]
                .add_values(&self.lookup, |next, estimate| leaf_worth(estimate, next.slid.survival()));
        } else {
            for index in 0..self.batches[ply - 1].moves.len() {
                let value = self.slid_value(simd, self.batches[ply - 1].moves[index].slid, ply);
                self.batches[ply - 1].moves[index].value += value;
            }
        }
        &self.batches[ply - 1].moves
    }

    /// The value of a slid board at two plies or more.
    #[inline(never)]
    fn slid_value<S: Simd>(&mut self, simd: S, slid: Board, ply: usize) -> f32 {
        let may_come_again = ply < self.batches.len();
        if may_come_again && let Some(&value) = self.known.get(&(slid, ply)) {
            return value;
        }
        let value = simd.vectorize(
            #[inline(always)]
            || self.mean_over_spawns(simd, slid, ply - 1),
        );
        if may_come_again {
            self.known.insert((slid, ply), value);
        }
        value
    }

    #[inline(always)]
    fn mean_over_spawns<S: Simd>(&mut self, simd: S, slid: Board, ply: usize) -> f32 {
        let mut boards = [Board::EMPTY; MAX_SPAWNS];
        let mut chances = [0.0; MAX_SPAWNS];
        let mut count = 0;
        slid.spawns().for_each(|(board, chance)| {
            boards[count] = board;
            chances[count] = chance as f32;
            count += 1;
        });
        let mut best = [f32::NEG_INFINITY; MAX_SPAWNS];
        for next in self.moves_at(simd, &boards[..count], ply) {
            let best = &mut best[usize::from(next.board)];
            *best = if next.value > *best { next.value } else { *best };
        }
        let alive = best[..count].iter().zip(chances).filter(|(best, _)| best.is_finite());
        alive.fold(0.0, |sum, (best, chance)| sum + (best + 1.0) * chance)
    }
}
