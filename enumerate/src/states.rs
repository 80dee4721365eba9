//! Counts the boards of strict games, a layer of one tile sum at a time.
//!
//! A slide keeps the sum, and a spawn adds 2 or 4. So a layer is made from the slid boards of the two
//! before it, and nothing older is kept. Each family of symmetric boards is stored once.

use std::array;

use rayon::prelude::*;
use tilt2048_engine::{Board, Direction, Spawn};

use crate::{
    board_set::{BoardSet, Full, SLOT_BYTES},
    witness::openings,
};

const MIN_SLOTS: usize = 256;

/// The limits of a count of reachable boards.
///
/// ```
/// use tilt2048_enumerate::States;
///
/// let layers: Vec<_> = States::new().max_sum(6).layers().collect::<Result<_, _>>()?;
/// assert_eq!((layers[0].sum, layers[0].boards, layers[0].classes), (4, 120, 21));
/// # Ok::<(), tilt2048_enumerate::StatesError>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct States {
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
    /// The boards.
    pub boards: u64,
    /// The boards up to the eight symmetries.
    pub classes: u64,
    /// The classes in which the game is over.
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
}

impl Default for States {
    fn default() -> Self {
        Self { max_sum: u64::MAX, below: u64::MAX, max_memory: Self::DEFAULT_MAX_MEMORY }
    }
}

impl States {
    /// The bytes that a count may use unless told otherwise.
    pub const DEFAULT_MAX_MEMORY: u64 = 2 << 30;

    /// No limit but that on memory.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops after the layer of this sum.
    pub fn max_sum(self, max_sum: u64) -> Self {
        Self { max_sum, ..self }
    }

    /// Drops every slide that makes this tile.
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
        Layers { limits: self, sum: Some(4), boards: BoardSet::default(), slid: Default::default() }
    }
}

/// The iterator that [`States::layers`] returns.
#[derive(Debug)]
pub struct Layers {
    limits: States,
    /// The next layer's.
    sum: Option<u64>,
    /// The last layer.
    boards: BoardSet,
    /// Slid boards, by the spawn that brings them to the next layer: a 2, then a 4.
    slid: [BoardSet; 2],
}

impl Iterator for Layers {
    type Item = Result<Layer, StatesError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let sum = self.sum.take().filter(|&sum| sum <= self.limits.max_sum)?;
            if self.slide().and_then(|()| self.spawn(sum)).is_err() {
                return Some(Err(StatesError::OutOfMemory { sum }));
            }
            let layer = self.tally(sum);
            self.sum = (layer.classes > 0 || self.slid[0].len() > 0).then_some(sum + 2);
            if layer.classes > 0 {
                return Some(Ok(layer));
            }
        }
    }
}

impl Layers {
    /// Slides the last layer, into the set that is no longer needed.
    fn slide(&mut self) -> Result<(), Full> {
        self.slid.swap(0, 1);
        let Self { boards, slid: [target, older], limits, .. } = self;
        // A slide makes the tile if it scores that much and then has the tile.
        let is_allowed = |slid: Board, score: u64| score < limits.below || slid.max_tile() < limits.below;
        fill(target, older.len(), limits.slots_beside([boards, older]), |target| {
            boards.chunks().try_for_each(|boards| {
                let mut found = Vec::with_capacity(4 * boards.len());
                for board in boards {
                    let slides =
                        Direction::ALL.into_iter().filter_map(|direction| board.slide(direction).ok());
                    let slides = slides.filter(|&(slid, score)| slid != board && is_allowed(slid, score));
                    found.extend(slides.map(|(slid, _)| slid.canonical()));
                }
                target.insert_all(&found)
            })
        })
    }

    fn spawn(&mut self, sum: u64) -> Result<(), Full> {
        let Self { boards, slid, limits, .. } = self;
        let openings = openings().filter(|board| board.values().iter().sum::<u64>() == sum);
        let openings: Vec<Board> = openings.map(Board::canonical).collect();
        fill(boards, boards.len(), limits.slots_beside(slid.each_ref()), |target| {
            target.insert_all(&openings)?;
            slid.iter().zip(Spawn::ALL).try_for_each(|(slid, spawn)| {
                let tiles = lone_tiles(spawn);
                slid.chunks().try_for_each(|boards| target.insert_all(&spawned(&boards, &tiles)))
            })
        })
    }

    fn tally(&self, sum: u64) -> Layer {
        let family_size =
            |board: &Board| 8 / board.symmetries().iter().filter(|&same| same == board).count() as u64;
        let totals = self.boards.chunks().map(|boards| {
            (
                boards.iter().map(family_size).sum(),
                boards.iter().filter(|board| board.is_over()).count() as u64,
            )
        });
        let (boards, dead_classes) = totals.reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
        Layer { sum, boards, classes: self.boards.len() as u64, dead_classes }
    }
}

impl States {
    fn slots_beside(&self, others: [&BoardSet; 2]) -> usize {
        let all = usize::try_from(self.max_memory).unwrap_or(usize::MAX) / SLOT_BYTES;
        all.saturating_sub(others.iter().map(|set| set.slots()).sum())
    }
}

/// Fills a set whose forerunner held `last_len` boards, starting again with more slots if it must.
fn fill(
    set: &mut BoardSet,
    last_len: usize,
    max_slots: usize,
    insert: impl Fn(&BoardSet) -> Result<(), Full>,
) -> Result<(), Full> {
    let mut slots = MIN_SLOTS.max(last_len * 5 / 2).min(max_slots);
    while slots > 0 {
        set.reset(slots)?;
        match insert(set) {
            Err(Full) if slots < max_slots => slots = max_slots.min(2 * slots),
            done => return done,
        }
    }
    Err(Full)
}

/// For each cell, the symmetries of the board that has only this spawn there.
fn lone_tiles(spawn: Spawn) -> Vec<[Board; 8]> {
    Board::EMPTY
        .free_cells()
        .filter_map(|cell| Board::EMPTY.spawn(cell, spawn))
        .map(Board::symmetries)
        .collect()
}

/// Each board with each spawn, in canonical form. A board is turned once, not once for every spawn.
fn spawned(boards: &[Board], tiles: &[[Board; 8]]) -> Vec<Board> {
    let mut found = Vec::with_capacity(8 * boards.len());
    for board in boards {
        let turned = board.symmetries();
        for cell in board.free_cells() {
            let tile = &tiles[cell.index()];
            let family: [u64; 8] = array::from_fn(|turn| turned[turn].bits() | tile[turn].bits());
            found.push(Board::from_bits(family.into_iter().fold(u64::MAX, u64::min)));
        }
    }
    found
}
