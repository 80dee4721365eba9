//! Plays one round: the next 32 steps of 64 games.
//!
//! # The problem
//!
//! A game's steps lie next to each other in memory, a byte each. The circuit needs one bit of one step from every game.
//! And any game may end or go wrong at any step, which it would be slow to look for at each.
//!
//! # The algorithm
//!
//! Eight steps from each of 64 games are a square of 64 by 64 bits, and its transposition is the words of those steps.
//! A vector transposes four such squares at once.
//!
//! Every game then plays all 32 steps, whatever happens to it. The boards after each step are kept, with the games that
//! have stopped by then. So a game's last good board can be looked up after the round, and what follows it is ignored.
//!
//! # An example
//!
//! If the game in lane 5 has a spawn on a taken cell at its tenth step, bit 5 is set in `stopped[10]` and in every later
//! entry. `good_steps` is 9, and `board` gives the board after the ninth step.

use fearless_simd::{prelude::*, u8x32, u64x4};

use super::boards::{Boards, Orders, Word, any};
use crate::{
    play::vector_board::exchange,
    rules::{Board, FOUR_BIT, PackedStep, Rules, Symmetry},
};

pub(super) const GAMES: usize = Word::BITS as usize;
pub(super) const STEPS: usize = 32;

/// How each board is reflected from upright. It is not reflected back after a step.
#[derive(Clone, Copy, Default)]
struct Facing {
    transposed: Word,
    /// Whether it is upside down, and whether left and right are exchanged, after any transposition.
    flipped: Word,
    mirrored: Word,
}

impl Facing {
    /// Makes each direction point up. It takes the words of a packed step, lowest bit first.
    #[inline(always)]
    fn face(
        self,
        [col_0, col_1, row_0, row_1, horizontal, down_or_left, fours]: [Word; 7],
    ) -> (Self, Orders) {
        let transposes = self.transposed ^ horizontal;
        // The other axis stays mirrored as it is, since that makes no difference to a slide.
        let (was_flipped, mirrored) = exchange(self.flipped, self.mirrored, transposes);
        let flipped = horizontal ^ down_or_left;
        let (row_0, col_0) = exchange(row_0, col_0, horizontal);
        let (row_1, col_1) = exchange(row_1, col_1, horizontal);
        let [low, high] = [row_0 ^ flipped, row_1 ^ flipped];
        let orders = Orders {
            transposes,
            flips: was_flipped ^ flipped,
            rows: [!low & !high, low & !high, !low & high, low & high],
            column: [col_0 ^ mirrored, col_1 ^ mirrored],
            fours,
        };
        (Self { transposed: horizontal, flipped, mirrored }, orders)
    }

    #[inline(always)]
    fn symmetry(self, lane: usize) -> Symmetry {
        let bit = |word: Word| word >> lane & 1 != 0;
        Symmetry::new(bit(self.transposed), bit(self.flipped), bit(self.mirrored))
    }
}

/// The steps of a round, and all that came of them. An index into `boards`, `facings` or `stopped` is a count of steps played.
#[repr(C, align(64))]
pub(super) struct Round {
    /// The steps of each game, until they are transposed. Word `i` of row `8 * j + bit` is then that bit of step `8 * i + j`.
    steps: [[PackedStep; STEPS]; GAMES],
    orders: [Orders; STEPS],
    boards: [Boards; STEPS + 1],
    facings: [Facing; STEPS + 1],
    /// For each column, the games in which some step so far was not ordinary there.
    stopped: [[Word; 4]; STEPS + 1],
    /// The games that have stopped by the end.
    all_stopped: Word,
    /// For each game, a bit for each step that places a 4.
    fours: [u32; GAMES],
}

impl Round {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self {
            steps: [[0; _]; _],
            orders: [Orders::default(); _],
            boards: [Boards::default(); _],
            facings: [Facing::default(); _],
            stopped: [[0; _]; _],
            all_stopped: 0,
            fours: [0; _],
        }
    }

    /// Gives a game its board for the next round.
    #[inline(always)]
    pub(super) fn set_board<S: Simd>(&mut self, simd: S, lane: usize, board: Board) {
        self.boards[STEPS].set(simd, lane, board);
        let Facing { transposed, flipped, mirrored } = &mut self.facings[STEPS];
        for word in [transposed, flipped, mirrored] {
            *word &= !(1 << lane);
        }
    }

    /// Gives a game its steps for the next round, which are the first of these. If they are too few, whatever is in
    /// the rest of its row is played after them.
    #[inline(always)]
    pub(super) fn set_steps(&mut self, lane: usize, steps: &[PackedStep]) {
        match steps.first_chunk() {
            Some(&steps) => self.steps[lane] = steps,
            None => self.steps[lane][..steps.len()].copy_from_slice(steps),
        }
    }

    /// Plays on from the end of the last round.
    #[inline(always)]
    pub(super) fn play<S: Simd>(&mut self, simd: S, rules: Rules) {
        for (lane, &steps) in self.steps.iter().enumerate() {
            self.fours[lane] = u8x32::simd_from(simd, steps).simd_ge(FOUR_BIT).to_bitmask() as u32;
        }
        transpose(simd, &mut self.steps);
        self.boards[0] = self.boards[STEPS];
        self.facings[0] = self.facings[STEPS];
        for (step, orders) in self.orders.iter_mut().enumerate() {
            let words = std::array::from_fn(|bit| {
                Word::from_ne_bytes(self.steps[8 * (step % 8) + bit].as_chunks().0[step / 8])
            });
            (self.facings[step + 1], *orders) = self.facings[step].face(words);
        }
        let mut stopped = u64x4::splat(simd, 0);
        for (step, orders) in self.orders.iter().enumerate() {
            let (before, after) = self.boards.split_at_mut(step + 1);
            let played = before[step].step(simd, orders, &mut after[0]);
            stopped |= played.spoiled | if rules == Rules::Strict { !played.changed } else { 0 };
            self.stopped[step + 1] = stopped.into();
        }
        self.all_stopped = any(stopped);
    }

    /// How many of a game's first steps were ordinary, of the `given` that it had.
    #[inline(always)]
    pub(super) fn good_steps(&self, lane: usize, given: usize) -> usize {
        let is_good = |&[a, b, c, d]: &[Word; 4]| (a | b | c | d) >> lane & 1 == 0;
        if self.all_stopped >> lane & 1 == 0 || is_good(&self.stopped[given]) {
            given
        } else {
            self.stopped[1..].partition_point(is_good)
        }
    }

    /// The 4s that a game placed in so many steps.
    #[inline(always)]
    pub(super) fn fours(&self, lane: usize, steps: usize) -> u64 {
        (u64::from(self.fours[lane]) & ((1 << steps) - 1)).count_ones().into()
    }

    /// A game's board after so many good steps.
    #[inline(always)]
    pub(super) fn board<S: Simd>(&self, simd: S, lane: usize, steps: usize) -> Board {
        self.boards[steps].get(simd, lane).transform(self.facings[steps].symmetry(lane).inverse())
    }

    /// The largest tile of that board.
    #[inline(always)]
    pub(super) fn max_tile<S: Simd>(&self, simd: S, lane: usize, steps: usize) -> u64 {
        self.boards[steps].get(simd, lane).max_tile()
    }
}

/// Transposes four squares of 64 by 64 bits, each of which has one element of every row.
#[inline(always)]
fn transpose<S: Simd>(simd: S, rows: &mut [[u8; 32]; 64]) {
    // Eight rows fit in the registers, so the six passes are made three at a time.
    for first in (0..64).step_by(8) {
        three_passes(simd, rows, first, 1);
    }
    for first in 0..8 {
        three_passes(simd, rows, first, 8);
    }
}

/// Takes eight rows that are `stride` apart, and transposes their blocks of `stride` bits, eight by eight.
#[inline(always)]
fn three_passes<S: Simd>(simd: S, rows: &mut [[u8; 32]; 64], first: usize, stride: usize) {
    let mut eight = [u64x4::splat(simd, 0); 8];
    for (index, row) in eight.iter_mut().enumerate() {
        *row = u8x32::simd_from(simd, rows[first + stride * index]).bitcast();
    }
    exchange_blocks(&mut eight, 1, stride);
    exchange_blocks(&mut eight, 2, stride);
    exchange_blocks(&mut eight, 4, stride);
    for (index, row) in eight.into_iter().enumerate() {
        rows[first + stride * index] = row.to_bytes().into();
    }
}

/// One pass: in each pair of rows that are `distance` apart, the odd blocks of the first change places with the even
/// blocks of the second.
#[inline(always)]
fn exchange_blocks<S: Simd>(rows: &mut [u64x4<S>; 8], distance: usize, stride: usize) {
    let bits = (distance * stride) as u32;
    let even = u64::MAX / ((1 << bits) + 1);
    for index in 0..8 {
        if index & distance == 0 {
            let difference = (rows[index] >> bits ^ rows[index + distance]) & even;
            rows[index] ^= difference << bits;
            rows[index + distance] ^= difference;
        }
    }
}
