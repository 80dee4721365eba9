//! Expectimax search.
//!
//! At one ply, a move's value is its score plus the network's value of the slid board. At more, it is its score plus
//! the mean, over fair spawns, of the best value at one ply less, which is 0 on a dead board. Nothing is pruned.

use fearless_simd::Simd;
use foldhash::HashMap;
use tilt2048_engine::Board;

use crate::{
    batch::{Batch, Move},
    lookup::Lookup,
};

/// The most boards that one spawn can make: a 2 or a 4 on each of 15 cells.
const MAX_SPAWNS: usize = 30;

pub(crate) struct Search<'a> {
    lookup: Lookup<'a, f32>,
    /// A batch for each number of plies that are left.
    batches: Vec<Batch>,
    /// The values of slid boards, each at some plies. Many orders of spawns and slides lead to one board.
    known: HashMap<(Board, usize), f32>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(lookup: Lookup<'a, f32>, ply: usize) -> Self {
        Self { lookup, batches: (0..ply).map(|_| Batch::default()).collect(), known: HashMap::default() }
    }

    /// The legal moves of a board, in order and with their values.
    #[inline(always)]
    pub(crate) fn moves<S: Simd>(&mut self, simd: S, board: Board) -> &[Move] {
        self.known.clear();
        self.moves_at(simd, &[board], self.batches.len())
    }

    #[inline(always)]
    fn moves_at<S: Simd>(&mut self, simd: S, boards: &[Board], ply: usize) -> &[Move] {
        self.batches[ply - 1].fill(boards);
        if ply == 1 {
            self.batches[0].add_values(simd, &self.lookup);
        } else {
            for index in 0..self.batches[ply - 1].moves.len() {
                let Move { slid, has_overflowed, .. } = self.batches[ply - 1].moves[index];
                let value = if has_overflowed { 0.0 } else { self.slid_value(simd, slid, ply) };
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
        alive.fold(0.0, |sum, (best, chance)| sum + best * chance)
    }
}
