//! The slid boards of one sum, in an order that keeps together those that spawns can make alike.
//!
//! A board's *skeleton* is its tiles from 8 up. No spawn changes it, so two slid boards can lead to the same
//! class only if their skeletons are images of each other.

use std::{
    hint::select_unpredictable,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use rayon::prelude::*;

use super::{
    board_set::{BoardSet, Full},
    rectangle::{LOW_BITS, Rectangle},
};

/// About how many boards of each sum go in a share, so that what they spawn fits in a core's own cache.
const SHARE_BOARDS: usize = 512;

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

    /// Replaces the boards with those of the set that are wanted.
    pub(super) fn refill(
        &mut self,
        set: &BoardSet,
        shape: Rectangle,
        is_wanted: impl Fn(u64) -> bool,
    ) -> Result<(), Full> {
        set.copy_to(&mut self.0)?;
        self.0.retain(|&board| is_wanted(board));
        self.0.par_chunks_mut(4 * SHARE_BOARDS).for_each(|boards| {
            shape.specialised(
                #[inline(always)]
                |shape| {
                    for board in &mut *boards {
                        *board = turned(*board, shape);
                    }
                },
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
}

/// Two lists of slid boards, cut at the same skeletons into shares that any thread may take.
pub(super) struct Shares<'a> {
    both: &'a [Slid; 2],
    unsorted_bits: u32,
    /// The first place in the order of each share.
    cuts: Vec<u64>,
    taken: AtomicUsize,
}

impl<'a> Shares<'a> {
    pub(super) fn of(both: &'a [Slid; 2]) -> Self {
        let unsorted_bits = if both.iter().any(Slid::is_counted) { u64::BITS - COUNTED_BITS } else { 0 };
        let cuts = both.iter().flat_map(|slid| slid.0.iter().step_by(SHARE_BOARDS));
        let mut cuts: Vec<u64> = cuts.map(|&board| key(board) >> unsorted_bits).collect();
        cuts.sort_unstable();
        cuts.dedup();
        Self { both, unsorted_bits, cuts, taken: AtomicUsize::new(0) }
    }

    /// A share that no thread has had.
    pub(super) fn take(&self) -> Option<[&'a [u64]; 2]> {
        let index = self.taken.fetch_add(1, Relaxed);
        let start = *self.cuts.get(index)?;
        Some(self.both.each_ref().map(|Slid(boards)| {
            let position = |cut| boards.partition_point(|&board| key(board) >> self.unsorted_bits < cut);
            &boards[position(start)..self.cuts.get(index + 1).map_or(boards.len(), |&end| position(end))]
        }))
    }
}

/// The image of a board whose skeleton is least.
#[inline(always)]
fn turned(board: u64, shape: Rectangle) -> u64 {
    let mut least = board;
    let mut least_skeleton = skeleton(board);
    for (image, skeleton) in shape.images(board).into_iter().zip(shape.images(least_skeleton)) {
        least = select_unpredictable(skeleton < least_skeleton, image, least);
        least_skeleton = least_skeleton.min(skeleton);
    }
    least
}
