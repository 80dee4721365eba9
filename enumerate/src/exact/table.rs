//! The values of one layer's slid boards, which many threads fill at once.

use std::{
    hint::select_unpredictable,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use rayon::prelude::*;

use crate::states::{from_home, home};

/// A hash table with open addressing. A free slot has the empty board.
#[derive(Default)]
pub(super) struct Table(Vec<[AtomicU64; 2]>);

impl Table {
    fn slots_for(boards: usize) -> usize {
        2 * boards + 1
    }

    pub(super) fn bytes_for(boards: usize) -> u64 {
        (Self::slots_for(boards) * size_of::<[AtomicU64; 2]>()) as u64
    }

    /// Its boards and their values, in no fixed order.
    pub(super) fn entries(&self) -> impl Iterator<Item = (u64, f64)> {
        let entries =
            self.0.iter().map(|[board, value]| (board.load(Relaxed), f64::from_bits(value.load(Relaxed))));
        entries.filter(|&(board, _)| board != 0)
    }

    pub(super) fn reset(&mut self, boards: usize) {
        self.0.clear();
        self.0.par_extend((0..Self::slots_for(boards)).into_par_iter().map(|_| <[AtomicU64; 2]>::default()));
    }

    #[inline(always)]
    pub(super) fn insert(&self, board: u64, value: f64) {
        let slot = from_home(&self.0, board).find(|[key, _]| {
            key.load(Relaxed) == 0 && key.compare_exchange(0, board, Relaxed, Relaxed).is_ok()
        });
        slot.expect("half the slots are free")[1].store(value.to_bits(), Relaxed);
    }

    /// The value of a slid board. Only a board that has the goal is missing from the table, and its chance is 1.
    #[inline(always)]
    pub(super) fn get(&self, board: u64) -> f64 {
        // Nearly every board is in one of its first two slots, but no processor predicts in which.
        if let [first, second, ..] = &self.0[home(board, self.0.len())..] {
            let [key, value] = select_unpredictable(first[0].load(Relaxed) == board, first, second);
            if key.load(Relaxed) == board {
                return f64::from_bits(value.load(Relaxed));
            }
        }
        for [key, value] in from_home(&self.0, board) {
            match key.load(Relaxed) {
                key if key == board => return f64::from_bits(value.load(Relaxed)),
                0 => break,
                _ => {}
            }
        }
        1.0
    }
}
