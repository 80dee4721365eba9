//! Many games at once: a vector for each cell, and in it a byte lane for each game.
//!
//! Every lane turns its board until its own direction points left, and then all slide left together.
//! A game with a spawn on a taken cell, or with any illegal step, is given back unplayed.

use std::cmp::Reverse;

use fearless_simd::{Level, dispatch, i8x16, prelude::*};

use super::{Job, Leg, tile_sum};
use crate::{
    Rules,
    step::{CELL_BITS, DIRECTION_SHIFT, FOUR_BIT, NO_STEP},
};

const MAX_LANES: usize = 64;

/// With fewer games than this, the tables are faster.
const MIN_GAMES: usize = 4;

/// Where each cell comes from in a quarter turn that makes up into left.
const TURNED_FROM: [usize; 16] = [3, 7, 11, 15, 2, 6, 10, 14, 1, 5, 9, 13, 0, 4, 8, 12];
/// Where each cell goes in that turn.
const TURNED_TO: [i8; 16] = [12, 8, 4, 0, 13, 9, 5, 1, 14, 10, 6, 2, 15, 11, 7, 3];

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([u8; MAX_LANES]);

type Square = [Lanes; MAX_LANES];

/// What the kernel works on for one round: as many steps in each lane as there are lanes.
struct Round {
    cells: [Lanes; 16],
    /// A row of steps for each lane, padded with `NO_STEP`, and room to transpose them.
    steps: [Square; 2],
    /// The 4s that each lane placed.
    fours: Lanes,
    /// Not 0 where some slide changed nothing.
    stalled: Lanes,
}

/// The game in a lane.
#[derive(Clone, Copy)]
struct Seat {
    job: usize,
    moves: usize,
    fours: u64,
}

/// How far each job got. Most reach their end; the last few are left for the tables to finish.
pub(super) fn play(level: Level, jobs: &[Job<'_>]) -> Vec<Option<Leg>> {
    dispatch!(level, simd => play_with(simd, jobs))
}

#[inline(always)]
fn play_with<S: Simd>(simd: S, jobs: &[Job<'_>]) -> Vec<Option<Leg>> {
    let width = S::u8s::LEN;
    let mut legs = vec![None; jobs.len()];
    // Longest first, so that the lanes run dry together.
    let mut order: Vec<usize> = (0..jobs.len()).filter(|&job| !jobs[job].steps.is_empty()).collect();
    order.sort_unstable_by_key(|&job| Reverse(jobs[job].steps.len().div_ceil(width)));
    let mut unfinished = order.len();
    let mut waiting = order.into_iter();

    let zeros = Lanes([0; _]);
    let mut round = Round { cells: [zeros; _], steps: [[zeros; _]; _], fours: zeros, stalled: zeros };
    let seats = &mut [None::<Seat>; MAX_LANES][..width];
    while unfinished >= MIN_GAMES {
        for (lane, seat) in seats.iter_mut().enumerate() {
            if seat.is_none() {
                *seat = waiting.next().map(|job| round.seat(lane, job, &jobs[job].start));
            }
            let steps = seat.map_or(&[][..], |seat| &jobs[seat.job].steps[seat.moves..]);
            let row = &mut round.steps[0][lane].0[..width];
            match steps.get(..width) {
                Some(steps) => row.copy_from_slice(steps),
                None => {
                    row.fill(NO_STEP);
                    row[..steps.len()].copy_from_slice(steps);
                }
            }
        }
        round.play(simd);
        for (lane, place) in seats.iter_mut().enumerate() {
            let Some(seat) = place else { continue };
            let job = &jobs[seat.job];
            seat.moves = job.steps.len().min(seat.moves + width);
            seat.fours += u64::from(round.fours.0[lane]);
            let illegal = round.stalled.0[lane] != 0 && job.rules == Rules::Strict;
            if illegal || seat.moves == job.steps.len() {
                legs[seat.job] = round.leg(lane, seat, job).filter(|_| !illegal);
                *place = None;
                unfinished -= 1;
            }
        }
    }
    for (lane, seat) in seats.iter().enumerate() {
        if let Some(seat) = seat {
            legs[seat.job] = round.leg(lane, seat, &jobs[seat.job]);
        }
    }
    legs
}

impl Round {
    #[inline(always)]
    fn seat(&mut self, lane: usize, job: usize, start: &[u8; 16]) -> Seat {
        for (cell, &exponent) in self.cells.iter_mut().zip(start) {
            cell.0[lane] = exponent;
        }
        Seat { job, moves: 0, fours: 0 }
    }

    /// A spawn on a taken cell loses a tile, and nothing can make up for the loss. So one look at
    /// the tile sum checks every spawn of the game.
    #[inline(always)]
    fn leg(&self, lane: usize, seat: &Seat, job: &Job<'_>) -> Option<Leg> {
        let board = std::array::from_fn(|cell| self.cells[cell].0[lane]);
        let spawned = 2 * (seat.moves as u64 + seat.fours);
        let leg = Leg { board, moves: seat.moves, fours: seat.fours };
        (tile_sum(&board) == tile_sum(&job.start) + spawned).then_some(leg)
    }

    #[inline(always)]
    fn play<S: Simd>(&mut self, simd: S) {
        let zero = S::i8s::splat(simd, 0);
        let mut board = [zero; 16];
        for (cell, lanes) in board.iter_mut().zip(&self.cells) {
            *cell = lanes.load(simd);
        }
        let (mut facing, mut fours, mut stalled) = (zero, zero, zero);
        for steps in &transpose(simd, &mut self.steps)[..S::i8s::LEN] {
            let step = steps.load(simd);
            let idle = step.simd_lt(0);
            let direction = step & (3 * QUARTER);
            turn::<S>(&mut board, direction - facing);
            facing = direction;

            let changed = slide_left::<S>(&mut board, idle.select(zero + i8::MAX, zero));
            stalled = (changed | (step & NO_STEP as i8)).simd_eq(0).select(zero + 1, stalled);

            let four = (step & FOUR_BIT as i8).min(1);
            spawn::<S>(&mut board, turned_cell(simd, step), idle.select(zero, four + 1));
            fours += four;
        }
        turn::<S>(&mut board, zero - facing);
        for (&cell, lanes) in board.iter().zip(&mut self.cells) {
            lanes.store::<S>(cell);
        }
        self.fours.store::<S>(fours);
        self.stalled.store::<S>(stalled);
    }
}

impl Lanes {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> S::i8s {
        S::u8s::from_slice(simd, &self.0[..S::u8s::LEN]).bitcast()
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, vector: S::i8s) {
        vector.bitcast::<S::u8s>().store_slice(&mut self.0[..S::u8s::LEN]);
    }
}

/// Turns a row of steps for each lane, in the first square, into a row of lanes for each step.
#[inline(always)]
fn transpose<S: Simd>(simd: S, squares: &mut [Square; 2]) -> &Square {
    // A perfect shuffle rotates the bits of (row, column) by one; so many of them swap the two.
    let (width, half) = (S::i8s::LEN, S::i8s::LEN / 2);
    let [from, to] = squares;
    let (mut from, mut to) = (from, to);
    for _ in 0..width.ilog2() {
        for row in 0..half {
            let (low, high) = from[row].load(simd).interleave(from[row + half].load(simd));
            to[2 * row].store::<S>(low);
            to[2 * row + 1].store::<S>(high);
        }
        (from, to) = (to, from);
    }
    from
}

/// A quarter turn, in the direction bits of a packed step.
const QUARTER: i8 = 1 << DIRECTION_SHIFT;

/// Which lanes need a quarter turn, and which a half turn.
#[inline(always)]
fn turns<S: Simd>(angle: S::i8s) -> (S::mask8s, S::mask8s) {
    ((angle & QUARTER).simd_eq(QUARTER), (angle & (2 * QUARTER)).simd_eq(2 * QUARTER))
}

#[inline(always)]
fn turn<S: Simd>(board: &mut [S::i8s; 16], angle: S::i8s) {
    let (quarter, half) = turns::<S>(angle);
    let before = *board;
    for cell in 0..16 {
        board[cell] = quarter.select(before[TURNED_FROM[cell]], before[cell]);
    }
    let before = *board;
    for cell in 0..16 {
        board[cell] = half.select(before[15 - cell], before[cell]);
    }
}

/// Where a step's cell is once the board has been turned for that step.
#[inline(always)]
fn turned_cell<S: Simd>(simd: S, step: S::i8s) -> S::i8s {
    let (quarter, half) = turns::<S>(step);
    let cell = step & CELL_BITS as i8;
    let table = S::i8s::block_splat(i8x16::simd_from(simd, TURNED_TO));
    let cell = quarter.select(table.swizzle_dyn_within_blocks(cell.to_bytes()), cell);
    half.select(cell ^ 15, cell)
}

/// Slides every lane left, and returns something other than 0 where the board changed.
///
/// `empty` is 0 in a playing lane. In an idle one it is above every tile, so nothing moves or merges.
#[inline(always)]
fn slide_left<S: Simd>(board: &mut [S::i8s; 16], empty: S::i8s) -> S::i8s {
    let mut changed = S::i8s::splat(empty.token(), 0);
    for row in board.as_chunks_mut::<4>().0 {
        let before = *row;
        for cell in (0..3).rev() {
            close_gap::<S>(row, cell, row[cell].simd_eq(empty));
        }
        // No gap comes before a tile now, so raising gaps to 1 keeps two of them from merging.
        let mut merges = [row[0].simd_eq(empty); 3];
        for cell in 0..3 {
            merges[cell] = row[cell].max(empty | 1).simd_eq(row[cell + 1]);
        }
        merges[1] &= !merges[0];
        merges[2] &= !merges[1];
        for cell in (0..3).rev() {
            row[cell] = merges[cell].select(row[cell + 1] + 1, row[cell]);
            close_gap::<S>(row, cell + 1, merges[cell]);
        }
        // A slide keeps the sum, so the first cell never changes alone.
        for cell in 1..4 {
            changed |= row[cell] ^ before[cell];
        }
    }
    changed
}

/// Puts `tile` on each lane's `cell`. If that is taken, the smaller of the two tiles is lost.
#[inline(always)]
fn spawn<S: Simd>(board: &mut [S::i8s; 16], cell: S::i8s, tile: S::i8s) {
    let mut in_column = [tile; 4];
    for (column, tiles) in (0..).zip(&mut in_column) {
        *tiles = (cell & 3).simd_eq(column).select(tile, S::i8s::splat(tile.token(), 0));
    }
    for (first, row) in (0..).step_by(4).zip(board.as_chunks_mut::<4>().0) {
        let in_row = (cell & 12).simd_eq(first);
        for (old, &new) in row.iter_mut().zip(&in_column) {
            *old = in_row.select(new.max(*old), *old);
        }
    }
}

/// In the chosen lanes, drops the cell at `gap` and moves the later ones up.
#[inline(always)]
fn close_gap<S: Simd>(row: &mut [S::i8s; 4], gap: usize, chosen: S::mask8s) {
    for cell in gap..3 {
        row[cell] = chosen.select(row[cell + 1], row[cell]);
    }
    row[3] = chosen.select(S::i8s::splat(chosen.token(), 0), row[3]);
}
