//! Values the moves of some boards in three loops: one lists the moves, one finds their weights, and one adds those up.
//! The last does little but load, so the processor can wait for many weights at once.

use fearless_simd::Simd;
use tilt2048_board::Board;

use crate::lookup::{Lookup, Places};

/// The legal moves of some boards.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    pub(crate) moves: Vec<Move>,
    places: Vec<Places>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Move {
    /// Which of the batch's boards it is played on, and the direction's place in `Direction::ALL`.
    pub(crate) board: u16,
    pub(crate) direction: u8,
    /// It merges two tiles of 32768, which a `Board` cannot hold.
    pub(crate) has_overflowed: bool,
    pub(crate) slid: Board,
    pub(crate) score: f32,
    /// The score, and then the slid board's value too.
    pub(crate) value: f32,
}

impl Batch {
    /// Lists the moves of these boards, in order.
    #[inline(always)]
    pub(crate) fn fill(&mut self, boards: &[Board]) {
        const OVERFLOW_SCORE: u64 = 65536;
        let blank = Move {
            board: 0,
            direction: 0,
            has_overflowed: false,
            slid: Board::EMPTY,
            score: 0.0,
            value: 0.0,
        };
        self.moves.resize(4 * boards.len(), blank);
        let mut count = 0;
        for (index, &board) in (0..).zip(boards) {
            for (direction, slide) in (0..).zip(board.slides()) {
                let (slid, score) = slide.unwrap_or((Board::EMPTY, OVERFLOW_SCORE));
                let score = score as i32 as f32;
                self.moves[count] = Move {
                    board: index,
                    direction,
                    has_overflowed: slide.is_err(),
                    slid,
                    score,
                    value: score,
                };
                // An idle move is overwritten by the next, which needs no branch.
                count += usize::from(slid != board);
            }
        }
        self.moves.truncate(count);
    }

    /// Finds the weights of the board that the network is `shown` for each move.
    #[inline(always)]
    pub(crate) fn locate<S: Simd>(&mut self, simd: S, lookup: &Lookup<'_>, shown: impl Fn(&Move) -> Board) {
        let tables = lookup.stride();
        self.places.resize(self.places.len().max(tables * self.moves.len()), Places::default());
        for (next, places) in self.moves.iter().zip(self.places.chunks_exact_mut(tables)) {
            lookup.locate(simd, shown(next), places);
        }
    }

    /// Asks memory for those weights. It pays if there is other work to do meanwhile.
    #[inline(always)]
    pub(crate) fn prefetch(&self, lookup: &Lookup<'_>) {
        let places = self.places.chunks_exact(lookup.stride());
        places.take(self.moves.len()).for_each(|places| lookup.prefetch(places));
    }

    /// Adds to each move's value what its slid board is worth. `worth` works that out from the sum of those weights.
    #[inline(always)]
    pub(crate) fn add_values(&mut self, lookup: &Lookup<'_>, worth: impl Fn(&Move, f32) -> f32) {
        for (next, places) in self.moves.iter_mut().zip(self.places.chunks_exact(lookup.stride())) {
            next.value += worth(next, lookup.sum(places));
        }
    }

    /// For each board, the move with the largest value, and of equals the first.
    #[inline(always)]
    pub(crate) fn best_moves<const BOARDS: usize>(&self) -> [Option<Move>; BOARDS] {
        let mut best = [(f32::NEG_INFINITY, usize::MAX); BOARDS];
        for (index, next) in self.moves.iter().enumerate() {
            let best = &mut best[usize::from(next.board)];
            // Once the weights have diverged a value may be NaN, and some move must be played all the same.
            let is_better = (next.value > best.0) | (best.1 == usize::MAX);
            *best = std::hint::select_unpredictable(is_better, (next.value, index), *best);
        }
        best.map(|(_, index)| self.moves.get(index).copied())
    }
}
