//! A set of boards that many threads fill at once, in memory that is fixed beforehand and can be reused.
//!
//! Threads that all wrote to one table would spend their time taking its cache lines from each other. So the set has
//! *shards*, each a table with a lock, and a board's hash says which shard it belongs in. A thread sorts its boards into a
//! batch for each shard, and takes the lock only to add a whole batch.

use std::{
    mem,
    sync::{Mutex, PoisonError},
};

use rayon::prelude::*;

use super::table::insert;

pub(super) const SLOT_BYTES: usize = size_of::<u64>();

/// A set has only as many shards as it can give so many slots each, so that they all fill at much the same rate.
const MIN_SHARD_SLOTS: usize = 2048;
/// With more shards, a thread's batches would not stay in its cache.
const MAX_SHARDS: usize = 16;

/// Not a power of two, which would put the ends of all batches in the same few sets of the cache.
const BATCH_BOARDS: usize = 1000;

/// How much of a shard may be filled.
const FULL_EIGHTHS: usize = 7;

/// The set has too few slots.
pub(super) struct Full;

#[derive(Debug, Default)]
pub(super) struct BoardSet {
    /// The slots of one shard after another.
    slots: Vec<u64>,
    /// The number of boards in each shard. The shards are a power of two.
    lengths: Vec<usize>,
}

/// One shard of a set that is being filled: its slots, and the number of its boards.
pub(super) struct Shard<'a>(Mutex<(&'a mut [u64], &'a mut usize)>);

impl BoardSet {
    pub(super) fn len(&self) -> usize {
        self.lengths.iter().sum()
    }

    /// The largest set that fits in so many slots together with a list of its boards.
    pub(super) fn most_slots_with_list(room: usize) -> usize {
        room / (8 + FULL_EIGHTHS) * 8
    }

    /// Empties the set and gives it so many slots, if the system has the memory. Returns the shards to fill.
    pub(super) fn reset(&mut self, slots: usize) -> Result<Vec<Shard<'_>>, Full> {
        if slots == 0 {
            return Err(Full);
        }
        let shards = 1 << (slots / MIN_SHARD_SLOTS).clamp(1, MAX_SHARDS).ilog2();
        self.lengths = vec![0; shards];
        self.slots.truncate(slots);
        self.slots.shrink_to_fit();
        self.slots.par_chunks_mut(slots / shards).for_each(|shard| shard.fill(0));
        let more = slots - self.slots.len();
        self.slots.try_reserve_exact(more).map_err(|_| Full)?;
        self.slots.par_extend(rayon::iter::repeat_n(0, more));
        Ok(self
            .slots
            .chunks_exact_mut(slots / shards)
            .zip(&mut self.lengths)
            .map(Mutex::new)
            .map(Shard)
            .collect())
    }

    /// Replaces the list with the boards, in no fixed order, if the system has the memory.
    pub(super) fn copy_to(&self, list: &mut Vec<u64>) -> Result<(), Full> {
        let len = self.len();
        list.truncate(len);
        list.shrink_to(len);
        list.try_reserve_exact(len - list.len()).map_err(|_| Full)?;
        list.resize(len, 0);
        let mut rest = &mut list[..];
        let parts: Vec<_> = self.lengths.iter().filter_map(|&length| rest.split_off_mut(..length)).collect();
        self.slots.par_chunks_exact(self.slots.len() / parts.len()).zip(parts).for_each(|(slots, part)| {
            // Every slot is written, since no processor predicts which are free.
            let mut count = 0;
            for &slot in slots {
                let Some(place) = part.get_mut(count) else { break };
                *place = slot;
                count += usize::from(slot != 0);
            }
        });
        Ok(())
    }
}

impl Shard<'_> {
    /// Adds the boards. It fails once the shard is too full, and whether it does so is independent of their order.
    #[inline(never)]
    fn insert_all(&self, boards: &[u64]) -> Result<(), Full> {
        let (slots, length) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let slots = &mut **slots;
        let max_length = slots.len() / 8 * FULL_EIGHTHS;
        let mut count = **length;
        for &board in boards {
            if count > max_length {
                break;
            }
            count += usize::from(insert(slots, board));
        }
        **length = count;
        if count > max_length { Err(Full) } else { Ok(()) }
    }
}

/// The boards that one thread has yet to add to a set: a batch for each shard.
#[derive(Debug)]
pub(super) struct Batches {
    boards: Vec<[u64; BATCH_BOARDS]>,
    lengths: [usize; MAX_SHARDS],
}

impl Default for Batches {
    fn default() -> Self {
        Self { boards: vec![[0; _]; MAX_SHARDS], lengths: [0; _] }
    }
}

impl Batches {
    /// Takes boards for the set. Some may reach it only with `flush`.
    pub(super) fn add(&mut self, boards: &[u64], shards: &[Shard<'_>]) -> Result<(), Full> {
        let batches = &mut self.boards[..MAX_SHARDS];
        let last_shard = (shards.len() - 1) % MAX_SHARDS;
        for &board in boards {
            // This is not the tables' own hash, or a shard's boards would all want the same part of it.
            let shard = (board.wrapping_mul(0xd6e8_feb8_6659_fd93) >> 56) as usize & last_shard;
            let length = self.lengths[shard];
            batches[shard][length] = board;
            self.lengths[shard] = length + 1;
            if length + 1 == BATCH_BOARDS {
                self.lengths[shard] = 0;
                shards[shard].insert_all(&batches[shard])?;
            }
        }
        Ok(())
    }

    /// Adds all that is left to the set. Threads end together, so each starts at another shard.
    pub(super) fn flush(&mut self, shards: &[Shard<'_>], thread: usize) -> Result<(), Full> {
        let count = shards.len();
        (0..count).map(|turn| (turn + 7 * thread) % count).try_for_each(|shard| {
            shards[shard].insert_all(&self.boards[shard][..mem::take(&mut self.lengths[shard])])
        })
    }
}
