//! A set of boards that many threads fill at once, in memory that is fixed beforehand and can be reused.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

pub(super) const SLOT_BYTES: usize = size_of::<AtomicU64>();

/// The slots that one thread takes at a time.
const CHUNK_SLOTS: usize = 1024;
/// The boards whose slots are fetched together, so that their cache misses overlap.
const FETCH_BOARDS: usize = 64;

/// How much of a set may be filled.
const FULL_EIGHTHS: usize = 7;

/// The set has too few slots.
pub(super) struct Full;

/// A hash set of boards, with open addressing. A free slot is 0, the empty board, which is never stored.
#[derive(Debug, Default)]
pub(super) struct BoardSet {
    slots: Vec<AtomicU64>,
    len: AtomicUsize,
}

impl BoardSet {
    pub(super) fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    /// The largest set that fits in so many slots together with a list of its boards.
    pub(super) fn most_slots_with_list(room: usize) -> usize {
        room / (8 + FULL_EIGHTHS) * 8
    }

    /// Empties the set and gives it so many slots, if the system has the memory.
    pub(super) fn reset(&mut self, slots: usize) -> Result<(), Full> {
        if slots == 0 {
            return Err(Full);
        }
        self.slots.truncate(slots);
        self.slots.shrink_to_fit();
        self.slots.par_chunks_mut(16 * CHUNK_SLOTS).for_each(|chunk| chunk.fill_with(AtomicU64::default));
        let more = slots - self.slots.len();
        self.slots.try_reserve_exact(more).map_err(|_| Full)?;
        self.slots.par_extend((0..more).into_par_iter().map(|_| AtomicU64::default()));
        self.len.store(0, Relaxed);
        Ok(())
    }

    /// Replaces the list with the boards, in no fixed order, if the system has the memory.
    pub(super) fn copy_to(&self, list: &mut Vec<u64>) -> Result<(), Full> {
        list.clear();
        list.shrink_to(self.len());
        list.try_reserve_exact(self.len()).map_err(|_| Full)?;
        let mut kept = [0; CHUNK_SLOTS];
        for slots in self.slots.chunks(CHUNK_SLOTS) {
            let count = keep(slots.iter().map(|slot| slot.load(Relaxed)), &mut kept, |board| board != 0);
            list.extend_from_slice(&kept[..count]);
        }
        Ok(())
    }

    /// Adds the boards. It fails once the set is too full, and whether it does so is independent of their order.
    pub(super) fn insert_all(&self, boards: &[u64]) -> Result<(), Full> {
        let mut added = 0;
        let mut unseen = [0; FETCH_BOARDS];
        for boards in boards.chunks(FETCH_BOARDS) {
            let is_unseen = |board: u64| self.slots[home(board, self.slots.len())].load(Relaxed) != board;
            let count = keep(boards.iter().copied(), &mut unseen, is_unseen);
            for &board in &unseen[..count] {
                added += usize::from(self.insert(board)?);
            }
        }
        if self.len.fetch_add(added, Relaxed) + added > self.slots.len() / 8 * FULL_EIGHTHS {
            Err(Full)
        } else {
            Ok(())
        }
    }

    /// Returns whether the board is new.
    #[inline]
    fn insert(&self, board: u64) -> Result<bool, Full> {
        for slot in from_home(&self.slots, board) {
            let held = match slot.load(Relaxed) {
                0 => slot.compare_exchange(0, board, Relaxed, Relaxed).unwrap_or_else(|held| held),
                held => held,
            };
            if held == 0 || held == board {
                return Ok(held == 0);
            }
        }
        Err(Full)
    }
}

#[inline(always)]
fn home(board: u64, slots: usize) -> usize {
    ((u128::from(hash(board)) * slots as u128) >> 64) as usize
}

/// The slots from a board's own on, going round at the end.
#[inline(always)]
pub(crate) fn from_home<T>(slots: &[T], board: u64) -> impl Iterator<Item = &T> {
    let (before, rest) = slots.split_at(home(board, slots.len()));
    rest.iter().chain(before)
}

/// A hash of a board, whose high bits are well mixed.
#[inline(always)]
pub(crate) fn hash(board: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = board.wrapping_mul(ODD);
    (mixed ^ mixed >> 32).wrapping_mul(ODD)
}

/// A filter without a branch, for a test that no processor can predict. Returns how many it kept.
#[inline]
fn keep(boards: impl Iterator<Item = u64>, kept: &mut [u64], test: impl Fn(u64) -> bool) -> usize {
    boards.fold(0, |count, board| {
        kept[count] = board;
        count + usize::from(test(board))
    })
}
