//! A set of boards that many threads fill at once, in memory that is fixed beforehand and can be reused.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use tilt2048_engine::Board;

pub(crate) const SLOT_BYTES: usize = size_of::<AtomicU64>();

/// The slots that one thread takes at a time.
const CHUNK_SLOTS: usize = 1024;
/// The boards whose slots are fetched together, so that their cache misses overlap.
const FETCH_BOARDS: usize = 64;

/// The set has too few slots.
pub(crate) struct Full;

/// Open addressing. A free slot is 0, the empty board, which is never stored.
#[derive(Debug, Default)]
pub(crate) struct BoardSet {
    slots: Vec<AtomicU64>,
    len: AtomicUsize,
}

impl BoardSet {
    pub(crate) fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    pub(crate) fn slots(&self) -> usize {
        self.slots.len()
    }

    /// Empties the set and gives it so many slots, if the system has the memory.
    pub(crate) fn reset(&mut self, slots: usize) -> Result<(), Full> {
        self.slots.truncate(slots);
        self.slots.shrink_to_fit();
        self.slots.par_chunks_mut(16 * CHUNK_SLOTS).for_each(|chunk| chunk.fill_with(AtomicU64::default));
        let more = slots - self.slots.len();
        self.slots.try_reserve_exact(more).map_err(|_| Full)?;
        self.slots.par_extend((0..more).into_par_iter().map(|_| AtomicU64::default()));
        self.len.store(0, Relaxed);
        Ok(())
    }

    /// The boards, in chunks for threads to share and in no fixed order.
    pub(crate) fn chunks(&self) -> impl ParallelIterator<Item = Vec<Board>> + '_ {
        self.slots.par_chunks(CHUNK_SLOTS).map(|slots| {
            let boards = slots.iter().map(|slot| Board::from_bits(slot.load(Relaxed)));
            let mut kept = vec![Board::EMPTY; slots.len()];
            let count = keep(boards, &mut kept, |board| board != Board::EMPTY);
            kept.truncate(count);
            kept
        })
    }

    /// Fails once the set is seven eighths full, so whether it fails does not depend on the order.
    pub(crate) fn insert_all(&self, boards: &[Board]) -> Result<(), Full> {
        let mut added = 0;
        let mut unseen = [Board::EMPTY; FETCH_BOARDS];
        for boards in boards.chunks(FETCH_BOARDS) {
            let is_unseen = |board: Board| self.slots[self.home(board)].load(Relaxed) != board.bits();
            let count = keep(boards.iter().copied(), &mut unseen, is_unseen);
            for &board in &unseen[..count] {
                added += usize::from(self.insert(board)?);
            }
        }
        if self.len.fetch_add(added, Relaxed) + added > self.slots() / 8 * 7 { Err(Full) } else { Ok(()) }
    }

    /// Returns whether the board is new.
    #[inline]
    fn insert(&self, board: Board) -> Result<bool, Full> {
        let (before, from_home) = self.slots.split_at(self.home(board));
        for slot in from_home.iter().chain(before) {
            let held = match slot.load(Relaxed) {
                0 => slot.compare_exchange(0, board.bits(), Relaxed, Relaxed).unwrap_or_else(|held| held),
                held => held,
            };
            if held == 0 || held == board.bits() {
                return Ok(held == 0);
            }
        }
        Err(Full)
    }

    #[inline]
    fn home(&self, board: Board) -> usize {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let mixed = board.bits().wrapping_mul(ODD);
        let hash = (mixed ^ mixed >> 32).wrapping_mul(ODD);
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }
}

/// A filter without a branch, for a test that no processor can predict. Returns how many it kept.
#[inline]
fn keep(boards: impl Iterator<Item = Board>, kept: &mut [Board], test: impl Fn(Board) -> bool) -> usize {
    boards.fold(0, |count, board| {
        kept[count] = board;
        count + usize::from(test(board))
    })
}
