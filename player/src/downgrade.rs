//! Downgrading: showing a network smaller tiles in place of those that it has not been trained on.
//!
//! A board lacks some values below its largest tile. Halving every tile above such a gap keeps the board's shape, so the
//! network can judge it. But it also lets tiles merge that really cannot. So the search slides the real board, and only
//! the boards at its leaves are downgraded, all in the same way so that their estimates can be compared.

use tilt2048_board::{Board, Grid};

use crate::position::Position;

/// The largest exponent that a table has weights for.
const MAX_EXPONENT: u8 = 15;

/// A 32768 is downgraded only across a gap at this exponent or above. Smaller tiles come and go with every move.
const LEAST_GAP: u8 = 6;

/// For each real exponent, the one that the network sees.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Downgrade([u8; 64]);

impl Downgrade {
    /// Closes the gaps among a board's tiles, from the top down, until they add up to less than `sum_limit` and none is
    /// 32768. Any network plays on better from 16384, which it has met far more often. Returns `None` if no tile changes.
    #[inline]
    pub(crate) fn of(position: &Position, sum_limit: u64) -> Option<Self> {
        if position.sum < sum_limit.min(1 << MAX_EXPONENT) {
            return None;
        }
        let tiles = position.exponents();
        let mut seen: [u8; 64] = std::array::from_fn(|exponent| exponent as u8);
        let largest = tiles.into_iter().fold(0, u8::max);
        for gap in (1..largest).rev().filter(|exponent| !tiles.contains(exponent)) {
            let is_rare = seen[usize::from(largest)] >= MAX_EXPONENT && gap >= LEAST_GAP;
            if !is_rare && Grid::from_4x4(tiles.map(|tile| seen[usize::from(tile)])).sum() < sum_limit {
                break;
            }
            seen[usize::from(gap) + 1..].iter_mut().for_each(|exponent| *exponent -= 1);
        }
        (seen[usize::from(largest)].min(MAX_EXPONENT) != largest).then_some(Self(seen))
    }

    /// The board that the network sees in place of the one with these exponents.
    #[inline]
    pub(crate) fn apply(&self, tiles: [u8; 16]) -> Board {
        capped(tiles.map(|tile| self.0[usize::from(tile) % 64]))
    }
}

/// The board with these exponents, but with 32768 in place of any larger tile.
#[inline]
pub(crate) fn capped(tiles: [u8; 16]) -> Board {
    Board::from_exponents(tiles.map(|tile| tile.min(MAX_EXPONENT))).expect("every exponent has four bits")
}
