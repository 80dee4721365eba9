//! Scores from boards alone, so that the kernels need not keep any.
//!
//! Merging a tile of 2^n up from 2s scores (n - 1) * 2^n, and each 4 that spawned saved a merge worth 4. For example, a
//! game that goes from `2 2` to `8 2`, and in which one 4 spawned, has scored 16 - 4 = 12: one merge made a 4, and one made
//! the 8.

use crate::{
    rules::{Board, Spawn},
    tape::Record,
};

/// For each exponent, the score of merging its tile up from 2s.
static SCORES: [u64; 64] = {
    let (mut scores, mut exponent) = ([0; _], 1);
    while exponent < scores.len() {
        scores[exponent] = (exponent as u64 - 1) << exponent;
        exponent += 1;
    }
    scores
};

/// What the board would have scored had every tile been merged up from 2s.
///
/// A slide adds exactly its score to this, and a spawned 4 adds 4.
#[inline(always)]
pub(super) fn merged_from_twos(cells: &[u8]) -> u64 {
    cells.iter().map(|&exponent| SCORES[usize::from(exponent % 64)]).sum()
}

/// The same for a board in a `u64`, two tiles at a time.
#[inline(always)]
pub(super) fn merged_in(board: Board) -> u64 {
    static PAIRS: [u32; 256] = {
        let (mut pairs, mut byte) = ([0; _], 0);
        while byte < pairs.len() {
            pairs[byte] = (SCORES[byte % 16] + SCORES[byte / 16]) as u32;
            byte += 1;
        }
        pairs
    };
    board.bits().to_le_bytes().iter().map(|&byte| PAIRS[usize::from(byte)]).sum::<u32>().into()
}

/// Gives the score of each step of a trace.
pub(crate) struct Scorer(u64);

impl Scorer {
    /// Starts from a board with these exponents.
    #[inline(always)]
    pub(crate) fn new(start: &[u8]) -> Self {
        Self(merged_from_twos(start))
    }

    /// The score of the next step, from the exponents after it.
    #[inline(always)]
    pub(crate) fn score(&mut self, step: Record, board: &[u8]) -> u64 {
        let before = std::mem::replace(&mut self.0, merged_from_twos(board));
        // A 4 that is dropped for lack of room follows a slide that gained nothing.
        (self.0 - before).saturating_sub(4 * u64::from(matches!(step.tile, Some((_, Spawn::Four)))))
    }
}
