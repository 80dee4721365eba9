//! The slid boards of one sum, in an order that keeps together those that spawns can make alike.
//!
//! A board's *skeleton* is its tiles from 8 up. No spawn changes it, so two slid boards can lead to the same
//! class only if their skeletons are images of each other.

use rayon::prelude::*;
use tilt2048_engine::Board;

use super::{
    board_set::{BoardSet, Full},
    rectangle::{LOW_BITS, Rectangle},
};

/// About how many boards of each sum go in a share, so that what they spawn fits in a core's own cache.
const SHARE_BOARDS: usize = 256;

#[inline(always)]
pub(super) fn skeleton(board: u64) -> u64 {
    let large = (board >> 3 | board >> 2 | (board >> 1 & board)) & LOW_BITS;
    board & (large * 15)
}

/// The slid boards of one sum. Each is turned so that its skeleton is least, and they are sorted by skeleton.
#[derive(Debug, Default)]
pub(super) struct Slid(Vec<u64>);

impl Slid {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// Replaces the boards with those of the set whose tiles are all below this one.
    pub(super) fn refill(&mut self, set: &BoardSet, shape: Rectangle, below: u64) -> Result<(), Full> {
        set.copy_to(&mut self.0)?;
        if below != u64::MAX {
            self.0.retain(|&board| Board::from_bits(board).max_tile() < below);
        }
        self.0.par_iter_mut().for_each(|board| {
            let images = shape.images(*board);
            let skeletons = shape.images(skeleton(*board));
            *board = images
                .into_iter()
                .zip(skeletons)
                .min_by_key(|&(_, skeleton)| skeleton)
                .map_or(*board, |least| least.0);
        });
        self.0.par_sort_unstable_by_key(|&board| skeleton(board));
        Ok(())
    }

    /// Cuts two lists into shares, at the same skeletons.
    pub(super) fn shares(both: &[Self; 2]) -> impl ParallelIterator<Item = [&[u64]; 2]> {
        let cuts = both.iter().flat_map(|slid| slid.0.iter().step_by(SHARE_BOARDS));
        let mut cuts: Vec<u64> = cuts.map(|&board| skeleton(board)).chain([u64::MAX]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        // Shares differ in size, and rayon's own few splits would leave a thread idle at the end.
        (1..cuts.len()).into_par_iter().with_max_len(8).map(move |index| {
            both.each_ref().map(|Self(boards)| {
                let position = |cut: u64| boards.partition_point(|&board| skeleton(board) < cut);
                &boards[position(cuts[index - 1])..position(cuts[index])]
            })
        })
    }
}
