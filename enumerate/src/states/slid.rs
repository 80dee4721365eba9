//! The slid boards of one sum, in an order that keeps together those that spawns can make alike.
//!
//! A board's *skeleton* is its tiles from 8 up. No spawn changes it, so two slid boards can lead to the same
//! class only if their skeletons are images of each other.

use std::hint::select_unpredictable;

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

/// A list of up to so many boards is sorted by counting, and only by so many bits of its keys. A longer one would not
/// fit in the cache, and is sorted in full on all threads.
const MAX_COUNTED_BOARDS: usize = 1 << 17;
const COUNTED_BITS: u32 = 13;

/// What boards are sorted by.
#[inline(always)]
fn key(board: u64) -> u64 {
    skeleton(board).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The slid boards of one sum. Each is turned so that its skeleton is least, and they are sorted by a hash of that.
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
        self.0.par_chunks_mut(4 * SHARE_BOARDS).for_each(|boards| {
            shape.as_constant(
                #[inline(always)]
                |shape| boards.iter_mut().for_each(|board| *board = turned(*board, shape)),
            )
        });
        if self.is_counted() {
            self.sort_by_counting();
        } else {
            self.0.par_sort_unstable_by_key(|&board| key(board));
        }
        Ok(())
    }

    fn is_counted(&self) -> bool {
        self.len() <= MAX_COUNTED_BOARDS
    }

    fn sort_by_counting(&mut self) {
        let bucket = |board: u64| (key(board) >> (u64::BITS - COUNTED_BITS)) as usize;
        let mut starts = [0_u32; 1 << COUNTED_BITS];
        self.0.iter().for_each(|&board| starts[bucket(board)] += 1);
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for board in self.0.clone() {
            let start = &mut starts[bucket(board)];
            self.0[*start as usize] = board;
            *start += 1;
        }
    }

    /// Cuts two lists into shares, at the same skeletons.
    pub(super) fn shares(both: &[Self; 2]) -> impl ParallelIterator<Item = [&[u64]; 2]> {
        let unsorted_bits = if both.iter().any(Self::is_counted) { u64::BITS - COUNTED_BITS } else { 0 };
        let place = move |board: u64| key(board) >> unsorted_bits;
        let cuts = both.iter().flat_map(|slid| slid.0.iter().step_by(SHARE_BOARDS));
        let mut cuts: Vec<u64> = cuts.map(|&board| place(board)).collect();
        cuts.sort_unstable();
        cuts.dedup();
        // Shares differ in size, and rayon's own few splits would leave a thread idle at the end.
        (0..cuts.len()).into_par_iter().with_max_len(8).map(move |index| {
            both.each_ref().map(|Self(boards)| {
                let position = |index| match cuts.get(index) {
                    Some(&cut) => boards.partition_point(|&board| place(board) < cut),
                    None => boards.len(),
                };
                &boards[position(index)..position(index + 1)]
            })
        })
    }
}

/// The image of a board whose skeleton is least.
#[inline(always)]
fn turned(board: u64, shape: Rectangle) -> u64 {
    let images = shape.images(board).map(|image| (skeleton(image), image));
    images.into_iter().fold(images[0], |least, next| select_unpredictable(next.0 < least.0, next, least)).1
}
