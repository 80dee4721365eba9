//! Plays one game on a board of up to 8x8, with tiles of any size.
//!
//! # The problem
//!
//! Such a board has too many different lines for a table, and sliding it cell by cell takes branches that a processor
//! cannot predict. That way, `verify` of 5x5 games takes 7.3 times as long.
//!
//! # The algorithm
//!
//! All lines slide at once, each in one byte of a vector. A *strip* is a row or a column in a `u64`, with an exponent in
//! each byte, and the board is kept both as columns and as rows. A slide takes the strips that lie across its direction,
//! starting at the edge that the tiles move to, so each strip holds one cell of every line. One pass closes the gaps and a
//! second merges the pairs. Both move bytes from each strip to the one before it, in the lines that a mask selects. A
//! transposition then brings the other copy of the board up to date.
//!
//! # An example
//!
//! In a slide up, the strips are the rows. With tiles shown as values:
//!
//! ```text
//!           before    gaps closed    pairs merged
//! strip 0   2 . 4     2 8 4          4 8 4
//! strip 1   . 8 2     2 . 2          . . 2
//! strip 2   2 . .     . . .          . . .
//! ```

use std::array;

use fearless_simd::{Level, prelude::*, u8x16, u64x2};

use crate::{
    rules::{Direction, Grid, MAX_SIDE, Shape, Spawn},
    tape::{Record, Steps},
};

/// The columns or the rows, and after them one that stays empty.
type Strips = [u64; MAX_SIDE + 1];

/// Plays steps that all have a spawn and no reward, up to the first that changes nothing, has no room on its cell or
/// makes `watched_tile`. Returns the board, and how many steps and 4s led to it.
pub(super) fn play(start: &Grid, steps: Steps<'_>, watched_tile: Option<u64>) -> (Grid, usize, u64) {
    let watched = watched_tile.map_or(u8::MAX, |tile| tile.ilog2() as u8);
    fearless_simd::dispatch!(Level::baseline(), simd => match start.rows().max(start.cols()) {
        ..=4 => play_with::<_, 4>(simd, start, steps, watched),
        5 => play_with::<_, 5>(simd, start, steps, watched),
        6 => play_with::<_, 6>(simd, start, steps, watched),
        _ => play_with::<_, MAX_SIDE>(simd, start, steps, watched),
    })
}

#[inline(always)]
fn play_with<S: Simd, const SIDE: usize>(
    simd: S,
    start: &Grid,
    steps: Steps<'_>,
    watched: u8,
) -> (Grid, usize, u64) {
    let shape = start.shape();
    let mut board = [Strips::default(); 2];
    for (strip, row) in board[1].iter_mut().zip(start.exponents().chunks(start.cols())) {
        *strip = row.iter().rfold(0, |strip, &tile| strip << 8 | u64::from(tile));
    }
    board[0] = transposed(simd, &board[1]);
    let orders = Direction::ALL.map(|direction| order::<SIDE>(shape, direction));
    let steps = steps.untimed().without_rewards();
    let mut moves = 0;
    let mut fours = 0;
    while moves < steps.len()
        && let Record { direction, tile: Some((cell, spawn)), .. } = steps.get(moves)
    {
        let axis = usize::from(direction.is_vertical());
        let order = &orders[direction as usize];
        let before: [_; SIDE] = array::from_fn(|depth| vector(simd, board[axis][order[depth]]));
        let after = slide(before);
        let mut slid = Strips::default();
        let mut changed = vector(simd, 0);
        let mut largest = after[0];
        for depth in 0..SIDE {
            slid[order[depth]] = after[depth].bitcast::<u64x2<S>>()[0];
            changed |= before[depth] ^ after[depth];
            largest = largest.max(after[depth]);
        }
        let place = [cell.bits() % shape.cols() as u8, cell.bits() / shape.cols() as u8];
        let strip = &mut slid[usize::from(place[axis])];
        let shift = 8 * place[axis ^ 1];
        if changed.simd_eq(0).all_true() || largest.simd_ge(watched).any_true() || *strip >> shift & 0xff != 0
        {
            break;
        }
        *strip |= u64::from(spawn.exponent()) << shift;
        board[axis] = slid;
        board[axis ^ 1] = transposed(simd, &slid);
        moves += 1;
        fours += u64::from(spawn == Spawn::Four);
    }
    let mut exponents = [0; _];
    for (row, strip) in exponents.chunks_exact_mut(start.cols()).zip(board[1]) {
        row.copy_from_slice(&strip.to_le_bytes()[..row.len()]);
    }
    (Grid::from_padded(shape, exponents), moves, fours)
}

/// The index of the strip at each distance from the edge that the tiles move to. Past the board it is the empty strip.
fn order<const SIDE: usize>(shape: Shape, direction: Direction) -> [usize; SIDE] {
    let length = if direction.is_vertical() { shape.rows() } else { shape.cols() };
    array::from_fn(|depth| match depth {
        _ if depth >= length => MAX_SIDE,
        _ if direction.is_ascending() => length - 1 - depth,
        _ => depth,
    })
}

#[inline(always)]
fn vector<S: Simd>(simd: S, strip: u64) -> u8x16<S> {
    u64x2::simd_from(simd, [strip, 0]).bitcast()
}

#[inline(always)]
fn slide<S: Simd, const SIDE: usize>(mut cells: [u8x16<S>; SIDE]) -> [u8x16<S>; SIDE] {
    for depth in (0..SIDE - 1).rev() {
        let is_gap = cells[depth].simd_eq(0);
        move_up(&mut cells[depth..], is_gap);
    }
    for depth in 0..SIDE - 1 {
        let merges = cells[depth].simd_eq(cells[depth + 1]) & !cells[depth].simd_eq(0);
        cells[depth] -= merges.to_vector().bitcast::<u8x16<S>>();
        move_up(&mut cells[depth + 1..], merges);
    }
    cells
}

/// In the chosen lines, drops the first cell and moves the later ones forward.
#[inline(always)]
fn move_up<S: Simd>(cells: &mut [u8x16<S>], chosen: fearless_simd::mask8x16<S>) {
    for depth in 0..cells.len() {
        let next = cells.get(depth + 1).copied().unwrap_or(u8x16::splat(cells[0].simd, 0));
        cells[depth] = chosen.select(next, cells[depth]);
    }
}

/// Turns rows into columns. Interleaving the two halves of the bytes rotates the bits of each byte's index by one, so
/// doing it three times swaps row and column.
#[inline(always)]
fn transposed<S: Simd>(simd: S, strips: &Strips) -> Strips {
    let mut pairs: [_; 4] =
        array::from_fn(|index| vector(simd, strips[index]).zip_low(vector(simd, strips[index + 4])));
    for _ in 0..2 {
        let (a, b) = pairs[0].interleave(pairs[2]);
        let (c, d) = pairs[1].interleave(pairs[3]);
        pairs = [a, b, c, d];
    }
    array::from_fn(|index| pairs.get(index / 2).map_or(0, |pair| pair.bitcast::<u64x2<S>>()[index % 2]))
}
