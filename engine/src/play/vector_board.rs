//! Many 4x4 boards in vectors, and the operations that slide them all at once.
//!
//! # The problem
//!
//! A vector instruction does the same thing in every lane, but each board has a direction and merges of its own.
//!
//! # The algorithm
//!
//! There are 16 vectors, one for each cell, and each board takes the same byte lane in all of them. Every choice is made
//! with a mask, so there is no branch, and no row table limits the tiles.
//!
//! 1. Each board is reflected until its direction points up: it is transposed for a slide left or right, and flipped
//!    upside down for one right or down. A reflection only exchanges pairs of cells, so it works in place.
//! 2. All boards slide up, one column at a time. The slide closes the gaps, starting from the bottom, then marks the
//!    pairs that merge, and picks each cell of the result by those marks.
//!
//! # An example
//!
//! One column of three boards, from top (`a`) to bottom (`d`), with tiles shown as values:
//!
//! ```text
//!        before    gaps closed    after
//! lane   0 1 2     0 1 2          0 1 2
//! a      2 . 4     2 8 4          4 8 4
//! b      . 8 2     2 . 2          4 . 4
//! c      2 . 2     4 . 2          . . 2
//! d      4 . 2     . . 2          . . .
//! ```
//!
//! Lane 0 merges `a` with `b`. Lane 2 merges `b` with `c`, which keeps `c` from merging with `d`.

use std::{
    mem,
    ops::{BitAnd, BitXor},
};

use fearless_simd::{prelude::*, u8x16};

use crate::rules::{DIRECTION_SHIFT, Direction};

pub(super) const MAX_LANES: usize = 64;

/// A byte for each lane, in memory.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Lanes(pub(super) [u8; MAX_LANES]);

impl Lanes {
    pub(super) const ZERO: Self = Self([0; _]);

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> S::i8s {
        S::u8s::from_slice(simd, &self.0[..S::u8s::LEN]).bitcast()
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, vector: S::i8s) {
        vector.bitcast::<S::u8s>().store_slice(&mut self.0[..S::u8s::LEN]);
    }
}

/// The bits of a cell's index that hold its row, and those that hold its column.
const ROW_BITS: u8 = 12;
const COLUMN_BITS: u8 = 3;

/// The cell that a transposition exchanges each with.
const TRANSPOSED: [u8; 16] = [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15];

/// A 4x4 board in each lane, as four rows of four vectors. An empty cell is 0 and a tile is its exponent plus one, so
/// the value 1 equals neither. `Slide` uses that value to keep empty cells from merging.
#[derive(Clone, Copy)]
pub(super) struct VectorBoard<S: Simd>(pub(super) [Line<S>; 4]);

pub(super) type Line<S> = [<S as Simd>::i8s; 4];

/// For each tile: half its value, wrapping, and a quarter of what two of them score, saturating.
const HALVES: [u8; 16] = [0, 0, 1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0];
const QUARTER_SCORES: [u8; 16] = [0, 0, 1, 2, 4, 8, 16, 32, 64, 128, 255, 255, 255, 255, 255, 255];

/// The entry of the table at each lane's index, which must be below 16.
#[inline(always)]
pub(super) fn look_up<S: Simd>(table: [u8; 16], indexes: S::i8s) -> S::i8s {
    S::u8s::block_splat(u8x16::simd_from(indexes.token(), table))
        .swizzle_dyn_within_blocks(indexes.to_bytes())
        .bitcast()
}

/// How each lane's board is reflected from upright.
#[derive(Clone, Copy)]
pub(super) struct Facing<S: Simd> {
    /// All ones where it is transposed.
    transposed: S::i8s,
    /// The bits that differ between a cell's index and that of its mirror image, before any transposition.
    mirrored: S::i8s,
}

/// The reflections that make each lane's direction point up. Each is all ones in the lanes that need it.
#[derive(Clone, Copy)]
pub(super) struct Turn<S: Simd> {
    transposes: S::i8s,
    flips: S::i8s,
}

impl<S: Simd> Facing<S> {
    #[inline(always)]
    pub(super) fn upright(simd: S) -> Self {
        Self { transposed: S::i8s::splat(simd, 0), mirrored: S::i8s::splat(simd, 0) }
    }

    /// Makes these directions point up, and returns what that does to the boards. The other axis stays mirrored as it
    /// is, since that makes no difference to a slide. Only the low two bits of a direction's four count.
    #[inline(always)]
    pub(super) fn face(&mut self, directions: S::i8s) -> Turn<S> {
        const fn table(up: u8, right: u8, down: u8, left: u8) -> [u8; 16] {
            (u32::from_le_bytes([up, right, down, left]) as u128 * (u128::MAX / u32::MAX as u128))
                .to_le_bytes()
        }
        let transposed = look_up::<S>(const { table(0, u8::MAX, 0, u8::MAX) }, directions);
        let axis = look_up::<S>(const { table(ROW_BITS, COLUMN_BITS, ROW_BITS, COLUMN_BITS) }, directions);
        let change =
            self.mirrored & axis ^ look_up::<S>(const { table(0, COLUMN_BITS, ROW_BITS, 0) }, directions);
        self.mirrored ^= change;
        Turn {
            transposes: transposed ^ mem::replace(&mut self.transposed, transposed),
            flips: any_bit::<S>(change),
        }
    }

    /// Where a cell of an upright board is now.
    #[inline(always)]
    pub(super) fn cell(&self, upright: S::i8s) -> S::i8s {
        let cell = upright ^ self.mirrored;
        cell ^ (cell ^ look_up::<S>(TRANSPOSED, cell)) & self.transposed
    }
}

/// All ones in each lane that is from 1 to 15. It comes from a table so that the compiler takes it for any number:
/// it would turn the `exchange` of a known mask into two selections, which are slower on most processors.
#[inline(always)]
fn any_bit<S: Simd>(numbers: S::i8s) -> S::i8s {
    look_up::<S>((u128::MAX << 8).to_le_bytes(), numbers)
}

/// Exchanges the bits of `a` and `b` that are set in `chosen`.
#[inline(always)]
pub(super) fn exchange<T: Copy + BitXor<Output = T> + BitAnd<Output = T>>(a: T, b: T, chosen: T) -> (T, T) {
    let difference = (a ^ b) & chosen;
    (a ^ difference, b ^ difference)
}

impl<S: Simd> VectorBoard<S> {
    #[inline(always)]
    pub(super) fn load(simd: S, exponents: &[Lanes; 16]) -> Self {
        let mut rows = [[S::i8s::splat(simd, 0); 4]; 4];
        for (cell, lanes) in rows.as_flattened_mut().iter_mut().zip(exponents) {
            *cell = lanes.load(simd) + lanes.load(simd).min(1);
        }
        Self(rows)
    }

    #[inline(always)]
    pub(super) fn store(&self, exponents: &mut [Lanes; 16]) {
        for (&cell, lanes) in self.cells().iter().zip(exponents) {
            lanes.store::<S>(cell - cell.min(1));
        }
    }

    #[inline(always)]
    fn cells(&self) -> &[S::i8s] {
        self.0.as_flattened()
    }

    #[inline(always)]
    pub(super) fn column(&self, index: usize) -> Line<S> {
        [self.0[0][index], self.0[1][index], self.0[2][index], self.0[3][index]]
    }

    #[inline(always)]
    pub(super) fn set_column(&mut self, index: usize, column: Line<S>) {
        [self.0[0][index], self.0[1][index], self.0[2][index], self.0[3][index]] = column;
    }

    /// One column of the boards after a turn. The columns must be taken from left to right, since each leaves its part
    /// of the transposition in those after it. A column fits in the registers of AVX2, and a board does not.
    #[inline(always)]
    pub(super) fn turned_column(&mut self, index: usize, turn: Turn<S>) -> Line<S> {
        let mut column = self.column(index);
        for (row, cell) in column.iter_mut().enumerate().skip(index + 1) {
            (*cell, self.0[index][row]) = exchange(*cell, self.0[index][row], turn.transposes);
        }
        let (a, d) = exchange(column[0], column[3], turn.flips);
        let (b, c) = exchange(column[1], column[2], turn.flips);
        [a, b, c, d]
    }

    /// Takes back all reflections.
    #[inline(always)]
    pub(super) fn set_upright(&mut self, facing: Facing<S>) {
        let turn =
            Turn { transposes: facing.transposed, flips: any_bit::<S>(facing.mirrored & ROW_BITS as i8) };
        for index in 0..4 {
            let column = self.turned_column(index, turn);
            self.set_column(index, column);
        }
        let is_mirrored = any_bit::<S>(facing.mirrored & COLUMN_BITS as i8);
        for row in &mut self.0 {
            (row[0], row[3]) = exchange(row[0], row[3], is_mirrored);
            (row[1], row[2]) = exchange(row[1], row[2], is_mirrored);
        }
    }

    /// The first free cell from each step's own on, in the order of an upright board, and whether there is one.
    #[inline(always)]
    pub(super) fn probe(&self, step: S::i8s, facing: Facing<S>) -> (S::i8s, S::mask8s) {
        let wanted = step.bitcast::<S::u8s>() << 4;
        let taken = S::u8s::splat(step.token(), u8::MAX);
        let mirrored = facing.mirrored.bitcast::<S::u8s>() << 4;
        let transposed = facing.transposed.bitcast::<S::u8s>();
        // The high four bits are the distance from the wanted cell, which wraps as the probing does.
        let mut nearest = taken;
        for (index, cell) in (0..).zip(self.cells()) {
            let origin =
                mirrored ^ transposed & (16 * (index ^ TRANSPOSED[usize::from(index)])) ^ (17 * index);
            nearest = nearest.min((origin - wanted) | cell.simd_gt(0).to_vector().bitcast::<S::u8s>());
        }
        ((nearest & 15).bitcast(), !nearest.simd_eq(taken) | self.0[3][3].simd_eq(0))
    }

    #[inline(always)]
    pub(super) fn place(&mut self, tile: &NewTile<S>) {
        for index in 0..4 {
            self.set_column(index, tile.place(index, self.column(index)));
        }
    }

    /// Half the sum of the tiles, wrapping.
    #[inline(always)]
    pub(super) fn half_sum(&self) -> S::i8s {
        let mut sum = S::i8s::splat(self.0[0][0].token(), 0);
        for &cell in self.cells() {
            sum += look_up::<S>(HALVES, cell.min(15));
        }
        sum
    }

    #[inline(always)]
    pub(super) fn max_exponent(&self) -> S::i8s {
        let mut max = self.0[0][0];
        for &cell in self.cells() {
            max = max.max(cell);
        }
        max - max.min(1)
    }
}

/// A slide up, a column at a time. The compiler works out only those of its results that are read.
pub(super) struct Slide<S: Simd> {
    /// What counts as an empty cell. In an idle lane it is above every tile, so nothing moves or merges.
    gap: S::i8s,
    /// Nonzero in each lane whose board has changed.
    pub(super) changed: S::i8s,
    /// A quarter of the slide's score, or 255 if that is more.
    pub(super) quarter_score: S::u8s,
    /// The exponent of the largest tile that a merge has made.
    pub(super) largest_merge: S::i8s,
}

impl<S: Simd> Slide<S> {
    #[inline(always)]
    pub(super) fn new(idle: S::mask8s) -> Self {
        let zero = S::i8s::splat(idle.token(), 0);
        Self {
            gap: idle.select(zero + i8::MAX, zero),
            changed: zero,
            quarter_score: zero.bitcast(),
            largest_merge: zero,
        }
    }

    #[inline(always)]
    pub(super) fn column(&mut self, before: Line<S>) -> Line<S> {
        let zero = S::i8s::splat(self.gap.token(), 0);
        let mut column = before;
        for cell in (0..3).rev() {
            let is_gap = column[cell].simd_eq(self.gap);
            let mover = is_gap.select(column[cell + 1], zero);
            self.changed |= mover;
            column[cell] |= mover;
            if cell == 2 {
                column[3] ^= mover;
            } else {
                if cell == 0 {
                    column[1] = is_gap.select(column[2], column[1]);
                }
                (column[2], column[3]) = move_last_up::<S>(column[2], column[3], is_gap);
            }
        }
        // Raising one of two gaps to 1 keeps them from merging.
        let [a, b, c, d] = column;
        let floor = self.gap | 1;
        let merges_ab = a.simd_eq(b.max(floor));
        let merges_bc = c.simd_eq(b.max(floor)) & !merges_ab;
        let merges_cd = c.simd_eq(d.max(floor)) & !merges_bc;
        let merges_early = merges_ab | merges_bc;
        for merged in [merges_early.select(b, zero), merges_cd.select(d, zero)] {
            let score = look_up::<S>(QUARTER_SCORES, merged.min(15)).bitcast::<S::u8s>();
            self.quarter_score = self.quarter_score.saturating_add(score);
            self.largest_merge = self.largest_merge.max(merged);
        }
        self.changed |= (merges_early | merges_cd).to_vector();
        let c = doubled::<S>(c, merges_cd);
        let b = merges_ab.select(c, doubled::<S>(b, merges_bc));
        let (c, d) = move_last_up::<S>(c, merges_cd.select(zero, d), merges_early);
        [doubled::<S>(a, merges_ab), b, c, d]
    }

    /// Slides a column whose first cells are off the board. `walls` says how many in each lane, from 0 to 2.
    #[inline(always)]
    pub(super) fn walled_column(&mut self, [a, b, c, d]: Line<S>, walls: S::i8s) -> Line<S> {
        // Two tiles that nothing can merge with stand in for those cells during the slide.
        let first = walls.simd_gt(0).to_vector() & 120;
        let second = walls.simd_gt(1).to_vector() & 121;
        let [a, b, c, d] = self.column([a ^ first, b ^ second, c, d]);
        [a ^ first, b ^ second, c, d]
    }
}

/// A tile for each lane, to be placed a column at a time. On a taken cell, the smaller of the two tiles is lost.
pub(super) struct NewTile<S: Simd> {
    cell: S::i8s,
    in_rows: Line<S>,
}

impl<S: Simd> NewTile<S> {
    /// Prepares a tile for each lane. An exponent of 0 places nothing.
    #[inline(always)]
    pub(super) fn new(cell: S::i8s, exponent: S::i8s) -> Self {
        let mut in_rows = [exponent + exponent.min(1); 4];
        for (row, tile) in (0..).zip(&mut in_rows) {
            *tile &= (cell & 12).simd_eq(4 * row).to_vector();
        }
        Self { cell, in_rows }
    }

    #[inline(always)]
    pub(super) fn place(&self, index: usize, mut column: Line<S>) -> Line<S> {
        let is_in_column = (self.cell & 3).simd_eq(index as i8).to_vector();
        for (old, &new) in column.iter_mut().zip(&self.in_rows) {
            *old = (new & is_in_column).max(*old);
        }
        column
    }
}

/// In the chosen lanes, the last cell of a column replaces the one above it.
#[inline(always)]
fn move_last_up<S: Simd>(above: S::i8s, last: S::i8s, chosen: S::mask8s) -> (S::i8s, S::i8s) {
    (chosen.select(last, above), chosen.select(S::i8s::splat(last.token(), 0), last))
}

#[inline(always)]
fn doubled<S: Simd>(tile: S::i8s, chosen: S::mask8s) -> S::i8s {
    tile - chosen.to_vector()
}

/// How many cells lie beyond the edge that each lane slides toward. A small board is in the top left corner, so only a
/// slide right or down has any.
#[inline(always)]
pub(super) fn walls<S: Simd>(directions: S::i8s, missing_columns: S::i8s, missing_rows: S::i8s) -> S::i8s {
    ((directions & 3).simd_eq(Direction::Right as i8).to_vector() & missing_columns)
        | ((directions & 3).simd_eq(Direction::Down as i8).to_vector() & missing_rows)
}

/// The high four bits of packed steps, of which the low two are the direction.
#[inline(always)]
pub(super) fn directions<S: Simd>(steps: S::i8s) -> S::i8s {
    (steps.bitcast::<S::u8s>() >> DIRECTION_SHIFT).bitcast()
}

/// Exchanges the rows and the columns of a square of bytes.
#[inline(always)]
pub(super) fn transposed<S: Simd>(rows: [u8x16<S>; 16]) -> [u8x16<S>; 16] {
    // Interleaving the two halves rotates the bits of (row, column) by one, so four passes swap row and column.
    interleaved(interleaved(interleaved(interleaved(rows))))
}

#[inline(always)]
fn interleaved<S: Simd>(rows: [u8x16<S>; 16]) -> [u8x16<S>; 16] {
    let mut mixed = rows;
    for row in 0..8 {
        (mixed[2 * row], mixed[2 * row + 1]) = rows[row].interleave(rows[row + 8]);
    }
    mixed
}
