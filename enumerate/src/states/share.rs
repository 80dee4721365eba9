//! One thread's share of a layer: from slid boards to the classes that they spawn, and on to those slid again.
//!
//! The work is a series of short passes over lists, so that the compiler can use vector instructions for those that
//! only turn boards, and so that the others have almost no branch to mispredict.

use std::ops::Add;

use super::{
    board_set::Full,
    rectangle::{Rectangle, free_cells},
    slid::skeleton,
    table::insert,
};

#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub(super) boards: u64,
    pub(super) classes: u64,
    pub(super) dead_classes: u64,
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            boards: self.boards + other.boards,
            classes: self.classes + other.classes,
            dead_classes: self.dead_classes + other.dead_classes,
        }
    }
}

/// The table that finds repeated spawns has so many slots for each, so that few need a second look.
const SLOTS_PER_SPAWN: usize = 3;

/// A board's first spawns are written whether or not it has so many, since no processor predicts how many it has.
const EAGER_SPAWNS: usize = 4;

/// The boards that are slid at a time, whose four views fit in the first-level cache.
const BLOCK_BOARDS: usize = 64;

/// Takes the slides of some classes.
type Taker<'a> = dyn FnMut(&[u64]) -> Result<(), Full> + 'a;

/// Memory that a thread uses again for each share.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    /// For each slid board, 1 if its skeleton has a symmetry. It is as wide as a board so that vectors can fill it.
    is_symmetric: Vec<u64>,
    /// The spawns on boards whose skeleton has no symmetry, each of which stands for its class, and those on the others.
    spawns: [Vec<u64>; 2],
    seen: Vec<u64>,
}

impl Scratch {
    /// Spawns a 2 on the boards of the first list, and a 4 on those of the second. Counts the classes, and gives their
    /// slides to `take`, with repeats.
    pub(super) fn expand(
        &mut self,
        shape: Rectangle,
        share: [&[u64]; 2],
        take: &mut Taker<'_>,
    ) -> Result<Counts, Full> {
        shape.specialised(
            #[inline(always)]
            |shape| self.expand_on(shape, share, take),
        )
    }

    #[inline(always)]
    fn expand_on(
        &mut self,
        shape: Rectangle,
        share: [&[u64]; 2],
        take: &mut Taker<'_>,
    ) -> Result<Counts, Full> {
        let [plain, symmetric] = self.spawn(shape, share);
        let [plain_spawns, symmetric_spawns] = &mut self.spawns;
        let plain = distinct(&mut plain_spawns[..plain], &mut self.seen);
        let symmetric = &mut symmetric_spawns[..symmetric];
        for board in &mut *symmetric {
            *board = least_image(shape, *board);
        }
        let symmetric = distinct(symmetric, &mut self.seen);
        let mut boards = (plain.len() * shape.symmetries()) as u64;
        for &board in symmetric {
            boards += class_size(shape, board);
        }
        let mut slid = [0; 4 * BLOCK_BOARDS];
        let mut dead_classes = 0;
        for block in plain.chunks(BLOCK_BOARDS).chain(symmetric.chunks(BLOCK_BOARDS)) {
            let slid = &mut slid[..4 * block.len()];
            dead_classes += slide_all(shape, block, slid);
            take(keep(slid, |slid| slid != 0))?;
        }
        Ok(Counts { boards, classes: (plain.len() + symmetric.len()) as u64, dead_classes })
    }

    /// Fills both lists of spawns, and returns their lengths.
    #[inline(always)]
    fn spawn(&mut self, shape: Rectangle, share: [&[u64]; 2]) -> [usize; 2] {
        let mut spawns = EAGER_SPAWNS;
        for slid in share {
            for &board in slid {
                spawns += (free_cells(board) & shape.cells()).count_ones() as usize;
            }
        }
        let [plain, symmetric] = &mut self.spawns;
        grow(plain, spawns);
        grow(symmetric, spawns);
        let [plain, symmetric] = [&mut plain[..], &mut symmetric[..]];
        let mut plain_length = 0;
        let mut symmetric_length = 0;
        for (slid, exponent) in share.into_iter().zip([1, 2]) {
            grow(&mut self.is_symmetric, slid.len());
            for (is_symmetric, &board) in self.is_symmetric.iter_mut().zip(slid) {
                *is_symmetric = u64::from(shape.is_symmetric(skeleton(board)));
            }
            for (&board, &is_symmetric) in slid.iter().zip(&self.is_symmetric) {
                if is_symmetric == 0 {
                    plain_length += write_spawns(shape, board, exponent, &mut plain[plain_length..]);
                } else {
                    symmetric_length +=
                        write_spawns(shape, board, exponent, &mut symmetric[symmetric_length..]);
                }
            }
        }
        [plain_length, symmetric_length]
    }
}

/// Writes the board with the tile on each free cell, and returns how many those are.
#[inline(always)]
fn write_spawns(shape: Rectangle, board: u64, exponent: u64, room: &mut [u64]) -> usize {
    let mut free = (free_cells(board) & shape.cells()) * exponent;
    let count = free.count_ones() as usize;
    for group in room.as_chunks_mut::<EAGER_SPAWNS>().0 {
        for spawned in group {
            *spawned = board | free & free.wrapping_neg();
            free &= free.wrapping_sub(1);
        }
        if free == 0 {
            break;
        }
    }
    count
}

/// Moves one of each of the boards to the front, and returns those. `seen` is room for a table.
#[inline(always)]
fn distinct<'a>(boards: &'a mut [u64], seen: &mut Vec<u64>) -> &'a [u64] {
    seen.clear();
    seen.resize(SLOTS_PER_SPAWN * boards.len(), 0);
    let seen = &mut seen[..];
    keep(
        boards,
        #[inline(always)]
        |board| insert(seen, board),
    )
}

/// A filter without a branch, for a test that no processor can predict.
#[inline(always)]
fn keep(boards: &mut [u64], mut test: impl FnMut(u64) -> bool) -> &[u64] {
    let mut count = 0;
    for index in 0..boards.len() {
        let board = boards[index];
        boards[count] = board;
        count += usize::from(test(board));
    }
    &boards[..count]
}

/// Writes what `Rectangle::slides` gives for a block of boards, with 0 for a slide that changes nothing. Returns how many
/// of the boards are dead.
///
/// Only the row tables need a board at a time. The passes before and after them are compiled to vector instructions.
#[inline(always)]
fn slide_all(shape: Rectangle, boards: &[u64], slid: &mut [u64]) -> u64 {
    let mut views = [[0; BLOCK_BOARDS]; 4];
    let count = boards.len().min(BLOCK_BOARDS);
    for index in 0..count {
        [views[0][index], views[1][index], views[2][index], views[3][index]] = shape.views(boards[index]);
    }
    let mut alive = [0; BLOCK_BOARDS];
    for (direction, (views, slid)) in views.iter().zip(slid.chunks_exact_mut(count)).enumerate() {
        for (slid, &view) in slid.iter_mut().zip(views) {
            *slid = shape.slide_left(view);
        }
        for ((slid, &view), alive) in slid.iter_mut().zip(views).zip(&mut alive) {
            *slid = if *slid == view { 0 } else { shape.stored(direction, *slid) };
            *alive |= *slid;
        }
    }
    alive[..count].iter().filter(|&&alive| alive == 0).count() as u64
}

#[inline(always)]
fn least_image(shape: Rectangle, board: u64) -> u64 {
    shape.images(board).into_iter().fold(board, u64::min)
}

/// How many different images a board has.
#[inline(always)]
fn class_size(shape: Rectangle, board: u64) -> u64 {
    let mut unchanged = 0;
    for image in shape.images(board) {
        unchanged += u64::from(image == board);
    }
    // This is 8 divided by 1, 2, 4 or 8, but a vector cannot divide.
    8 >> (unchanged / 2 - unchanged / 8)
}

#[inline(always)]
fn grow(list: &mut Vec<u64>, length: usize) {
    if list.len() < length {
        list.resize(length, 0);
    }
}
