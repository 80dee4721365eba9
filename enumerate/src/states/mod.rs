//! Counts the boards of strict games, a layer of one tile sum at a time.
//!
//! A slide keeps the sum, and a spawn adds 2 or 4. So a layer is made from the slid boards of the two sums
//! before it, and nothing older is kept. Nor is the layer itself: it is made, counted and slid in shares that
//! have no class in common.

mod board_set;
mod rectangle;
mod share;
mod slid;
mod table;

use std::collections::BTreeMap;

use rayon::prelude::*;
use tilt2048_engine::{Board, Shape};

use self::{
    board_set::{Batches, BoardSet, Full, SLOT_BYTES, Shard},
    share::{Counts, Scratch},
    slid::{Shares, Slid},
};
pub(crate) use self::{
    rectangle::{Rectangle, free_cells},
    table::{from_home, hash, home},
};

const MIN_SLOTS: usize = 256;

/// The board and the limits of a count of reachable boards.
///
/// ```
/// use tilt2048_enumerate::States;
///
/// let layers: Vec<_> = States::new().max_sum(6).layers().collect::<Result<_, _>>()?;
/// assert_eq!((layers[0].sum, layers[0].boards, layers[0].classes), (4, 120, 21));
///
/// let classes: u64 = States::new().size("2x2".parse().unwrap())?.layers().flatten().map(|layer| layer.classes).sum();
/// assert_eq!(classes, 110);
/// # Ok::<(), tilt2048_enumerate::StatesError>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct States {
    shape: Rectangle,
    max_sum: u64,
    below: u64,
    max_memory: u64,
}

/// The boards of one tile sum, at the opening or after a spawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layer {
    /// The sum of the tiles.
    pub sum: u64,
    /// The number of boards.
    pub boards: u64,
    /// The number of boards up to symmetry. A square has eight symmetries, and an oblong four.
    pub classes: u64,
    /// The number of classes in which the game is over.
    pub dead_classes: u64,
}

/// Why a count cannot start or go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StatesError {
    /// The limit is not a tile that only a slide can make.
    #[error("expected a power of two from 8 to 32768, such as 8 or 16")]
    BadTile,
    /// A layer does not fit in the memory allowed, or in what the system has.
    #[error("the layer of sum {sum} needs more memory")]
    #[non_exhaustive]
    OutOfMemory {
        /// The first layer that was not counted.
        sum: u64,
    },
    /// A side of the board is not from 2 to 4.
    #[error("expected rows and columns from 2 to 4, such as 3x3 or 2x4")]
    BadSize,
}

impl Default for States {
    fn default() -> Self {
        Self {
            shape: Rectangle::CLASSIC,
            max_sum: u64::MAX,
            below: u64::MAX,
            max_memory: Self::DEFAULT_MAX_MEMORY,
        }
    }
}

impl States {
    /// The bytes that a count may use unless told otherwise.
    pub const DEFAULT_MAX_MEMORY: u64 = 2 << 30;

    /// A 4x4 board, and no limit but that on memory.
    pub fn new() -> Self {
        Self::default()
    }

    /// Plays on a board of this size.
    ///
    /// # Errors
    ///
    /// If a side is not from 2 to 4.
    pub fn size(self, shape: Shape) -> Result<Self, StatesError> {
        let (rows @ 2..=4, cols @ 2..=4) = (shape.rows(), shape.cols()) else {
            return Err(StatesError::BadSize);
        };
        Ok(Self { shape: Rectangle { rows: rows as u32, cols: cols as u32 }, ..self })
    }

    /// Stops after the layer of this sum.
    pub fn max_sum(self, max_sum: u64) -> Self {
        Self { max_sum, ..self }
    }

    /// Drops every slide that makes this tile.
    ///
    /// # Errors
    ///
    /// Unless the tile is a power of two from 8 to 32768.
    pub fn below(self, tile: u64) -> Result<Self, StatesError> {
        let is_made_tile = tile.is_power_of_two() && (8..=32768).contains(&tile);
        if is_made_tile { Ok(Self { below: tile, ..self }) } else { Err(StatesError::BadTile) }
    }

    /// Keeps the tables of boards within this many bytes.
    pub fn max_memory(self, bytes: u64) -> Self {
        Self { max_memory: bytes, ..self }
    }

    /// The layers that are not empty, each counted as it is asked for. An error is the last item.
    pub fn layers(self) -> Layers {
        Layers::from_roots(self, lone_tiles(self.shape))
    }

    pub(crate) fn of(shape: Rectangle, below: Option<u64>) -> Self {
        Self { shape, below: below.unwrap_or(u64::MAX), ..Self::default() }
    }
}

/// The iterator that [`States::layers`] returns.
#[derive(Debug)]
pub struct Layers {
    limits: States,
    /// The slid boards that the walk starts from, by their sums.
    roots: BTreeMap<u64, Vec<u64>>,
    /// The tile sum of the next layer.
    sum: Option<u64>,
    /// The slides of the layer that is being counted.
    latest: BoardSet,
    /// Slid boards, by the spawn that brings them to the next layer: a 2, then a 4.
    slid: [Slid; 2],
    workers: Vec<Worker>,
}

impl Iterator for Layers {
    type Item = Result<Layer, StatesError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (sum, Counts { boards, classes, dead_classes }) =
                match self.advance(self.limits.max_memory, |_, _| false)? {
                    Ok(layer) => layer,
                    Err(sum) => return Some(Err(StatesError::OutOfMemory { sum: sum.max(4) })),
                };
            if classes > 0 {
                return Some(Ok(Layer { sum, boards, classes, dead_classes }));
            }
        }
    }
}

impl Layers {
    pub(crate) fn from_roots(limits: States, roots: BTreeMap<u64, Vec<u64>>) -> Self {
        Self {
            limits,
            sum: roots.keys().next().copied(),
            roots,
            latest: BoardSet::default(),
            slid: Default::default(),
            workers: Vec::new(),
        }
    }

    /// The next sum that any board leads to, with its counts. As an error, it is the sum that did not fit.
    /// The walk ends at each slid board for which `is_end`, given its sum too.
    pub(crate) fn advance(
        &mut self,
        max_memory: u64,
        is_end: impl Fn(u64, u64) -> bool,
    ) -> Option<Result<(u64, Counts), u64>> {
        let sum = self.sum.take().filter(|&sum| sum <= self.limits.max_sum)?;
        let Ok(counts) = self.count(sum, max_memory, |slid| is_end(sum, slid)) else { return Some(Err(sum)) };
        let goes_on = self.slid.iter().any(|slid| slid.len() > 0);
        self.sum = if goes_on { Some(sum + 2) } else { self.roots.keys().next().copied() };
        Some(Ok((sum, counts)))
    }

    /// Replaces the list with the slid boards of the latest sum. Says whether the system had the memory.
    pub(crate) fn copy_latest(&self, list: &mut Vec<u64>) -> bool {
        self.latest.copy_to(list).is_ok()
    }

    /// Counts a layer and, unless it is the last, keeps its slides in place of the oldest.
    fn count(&mut self, sum: u64, max_memory: u64, is_end: impl Fn(u64) -> bool) -> Result<Counts, Full> {
        let States { shape, max_sum, below, .. } = self.limits;
        self.workers.resize_with(rayon::current_num_threads(), Worker::default);
        if sum + 2 > max_sum {
            return expand(shape, &self.slid, &mut self.workers, &[]);
        }
        let [newer, older] = self.slid.each_ref().map(Slid::len);
        let room = (usize::try_from(max_memory).unwrap_or(usize::MAX) / SLOT_BYTES).saturating_sub(newer);
        // The set needs room beside the older list, and then beside a list of its own boards.
        let max_slots = room.saturating_sub(older).min(BoardSet::most_slots_with_list(room));
        let mut slots = MIN_SLOTS.max(self.latest.len() * 3).min(max_slots);
        let roots = self.roots.remove(&sum).unwrap_or_default();
        let counts = loop {
            let shards = self.latest.reset(slots)?;
            let added = self.workers[0].batches.add(&roots, &shards);
            match added.and_then(|()| expand(shape, &self.slid, &mut self.workers, &shards)) {
                Err(Full) if slots < max_slots => {
                    slots = max_slots.min(2 * slots);
                    // Their batches have boards left over from the try that failed.
                    self.workers.fill_with(Worker::default);
                }
                counts => break counts?,
            }
        };
        self.slid.swap(0, 1);
        let is_below = |slid| below == u64::MAX || Board::from_bits(slid).max_tile() < below;
        self.slid[0].refill(&self.latest, shape, |slid| is_below(slid) && !is_end(slid))?;
        Ok(counts)
    }
}

/// Counts the classes that the slid boards spawn, with a worker on each thread, and adds their slides to the set that has
/// these shards, if there are any.
fn expand(
    shape: Rectangle,
    slid: &[Slid; 2],
    workers: &mut [Worker],
    shards: &[Shard<'_>],
) -> Result<Counts, Full> {
    let shares = Shares::of(slid);
    let work = |(index, Worker { scratch, batches }): (usize, &mut Worker)| {
        let mut total = Counts::default();
        let mut keep = |slides: &[u64]| if shards.is_empty() { Ok(()) } else { batches.add(slides, shards) };
        while let Some(share) = shares.take() {
            total = total + scratch.expand(shape, share, &mut keep)?;
        }
        batches.flush(shards, index).map(|()| total)
    };
    workers.par_iter_mut().enumerate().map(work).try_reduce(Counts::default, |a, b| Ok(a + b))
}

/// The memory of one thread.
#[derive(Debug, Default)]
struct Worker {
    scratch: Scratch,
    batches: Batches,
}

/// The boards with only a 2 or a 4, by their sums. Taken for slid boards, they spawn exactly the openings.
pub(crate) fn lone_tiles(shape: Rectangle) -> BTreeMap<u64, Vec<u64>> {
    let cells = || (0..16).map(|cell| 1 << (4 * cell)).filter(|cell| shape.cells() & cell != 0);
    [2, 4].map(|sum| (sum, cells().map(|cell| cell * (sum / 2)).collect())).into()
}
