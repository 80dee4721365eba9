//! Many 4x4 boards in vectors, and the operations that slide them all at once.
//!
//! # The problem
//!
//! A vector instruction does the same thing in every lane, but each board has a direction and merges of its own.
//!
//! # The algorithm
//!
//! There are 16 vectors, one for each cell, and each board takes the same byte lane in all of them. Every choice is made
//! by selecting between two vectors with a mask, so there is no branch, and no row table limits the tiles.
//!
//! 1. Each board is turned anticlockwise until its direction points up. A direction's number is the count of quarter
//!    turns that this takes, so bit 0 selects a quarter turn and bit 1 a half turn.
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

use fearless_simd::{i8x16, prelude::*, u8x16};

use crate::rules::{CELL_BITS, DIRECTION_SHIFT, Direction};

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

/// A quarter turn, in the direction bits of a packed step.
pub(super) const QUARTER: i8 = 1 << DIRECTION_SHIFT;

/// Where each cell comes from in an anticlockwise quarter turn, which makes right into up.
const TURNED_FROM: [usize; 16] = [3, 7, 11, 15, 2, 6, 10, 14, 1, 5, 9, 13, 0, 4, 8, 12];
/// Where each cell goes in that turn.
const TURNED_TO: [i8; 16] = [12, 8, 4, 0, 13, 9, 5, 1, 14, 10, 6, 2, 15, 11, 7, 3];

/// For each cell and each number of quarter turns: where it was before them, times 16, plus where it is.
const ORIGINS: [[u8; 16]; 16] = {
    let mut origins = [[0; 16]; 16];
    let mut cell = 0;
    while cell < 16 {
        let mut origin = cell;
        let mut turns = 0;
        while turns < 4 {
            origins[cell][turns] = (16 * origin + cell) as u8;
            origin = TURNED_FROM[origin];
            turns += 1;
        }
        cell += 1;
    }
    origins
};

/// A 4x4 board in each lane, as four rows of four vectors. An empty cell is 0 and a tile is its exponent plus one, so
/// the value 1 equals neither. `Slide` uses that value to keep empty cells from merging.
#[derive(Clone, Copy)]
pub(super) struct VectorBoard<S: Simd>(pub(super) [Line<S>; 4]);

pub(super) type Line<S> = [<S as Simd>::i8s; 4];

/// For each tile: half its value, wrapping, and a quarter of what two of them score, saturating.
const HALVES: [u8; 16] = [0, 0, 1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0];
const QUARTER_SCORES: [u8; 16] = [0, 0, 1, 2, 4, 8, 16, 32, 64, 128, 255, 255, 255, 255, 255, 255];

#[inline(always)]
fn look_up<S: Simd>(table: [u8; 16], tiles: S::i8s) -> S::i8s {
    S::u8s::block_splat(u8x16::simd_from(tiles.token(), table))
        .swizzle_dyn_within_blocks(tiles.min(15).to_bytes())
        .bitcast()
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

    /// The columns `left` and `3 - left`, with each lane turned by so many `QUARTER`s. Two columns fit in the
    /// registers of AVX2, and a board does not.
    #[inline(always)]
    pub(super) fn turned_columns(&self, left: usize, angle: S::i8s) -> [Line<S>; 2] {
        let (quarter, half) = turns::<S>(angle);
        let cells = self.cells();
        let mut columns = [self.column(left), self.column(3 - left)];
        for row in 0..4 {
            let cell = 4 * row + left;
            let opposite = 15 - 4 * row - left;
            let near = quarter.select(cells[TURNED_FROM[cell]], cells[cell]);
            let far = quarter.select(cells[TURNED_FROM[opposite]], cells[opposite]);
            columns[0][row] = half.select(far, near);
            columns[1][3 - row] = half.select(near, far);
        }
        columns
    }

    #[inline(always)]
    pub(super) fn turned(&self, angle: S::i8s) -> Self {
        let [a, d] = self.turned_columns(0, angle);
        let [b, c] = self.turned_columns(1, angle);
        Self([
            [a[0], b[0], c[0], d[0]],
            [a[1], b[1], c[1], d[1]],
            [a[2], b[2], c[2], d[2]],
            [a[3], b[3], c[3], d[3]],
        ])
    }

    /// On boards that are turned for these steps: the first free cell from each step's own on, in the order
    /// of an upright board, and whether there is one.
    #[inline(always)]
    pub(super) fn probe(&self, step: S::i8s) -> (S::i8s, S::mask8s) {
        let simd = step.token();
        let step = step.bitcast::<S::u8s>();
        let turns = step >> DIRECTION_SHIFT & 3;
        let wanted = step << 4;
        let taken = S::u8s::splat(simd, u8::MAX);
        // The high four bits are the distance from the wanted cell, which wraps as the probing does.
        let mut nearest = taken;
        for (cell, origins) in self.cells().iter().zip(ORIGINS) {
            let origin =
                S::u8s::block_splat(u8x16::simd_from(simd, origins)).swizzle_dyn_within_blocks(turns);
            nearest = nearest.min(cell.simd_eq(0).select(origin - wanted, taken));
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
            sum += look_up::<S>(HALVES, cell);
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
            for later in cell..3 {
                column[later] = is_gap.select(column[later + 1], column[later]);
            }
            column[3] = is_gap.select(zero, column[3]);
        }
        // Raising one of two gaps to 1 keeps them from merging.
        let [a, b, c, d] = column;
        let floor = self.gap | 1;
        let merges_ab = a.simd_eq(b.max(floor));
        let merges_bc = c.simd_eq(b.max(floor)) & !merges_ab;
        let merges_cd = c.simd_eq(d.max(floor)) & !merges_bc;
        let merges_early = merges_ab | merges_bc;
        for merged in [merges_early.select(b, zero), merges_cd.select(d, zero)] {
            let score = look_up::<S>(QUARTER_SCORES, merged).bitcast::<S::u8s>();
            self.quarter_score = self.quarter_score.saturating_add(score);
            self.largest_merge = self.largest_merge.max(merged);
        }
        let c = doubled::<S>(c, merges_cd);
        let d = merges_cd.select(zero, d);
        column = [
            doubled::<S>(a, merges_ab),
            merges_ab.select(c, doubled::<S>(b, merges_bc)),
            merges_early.select(d, c),
            merges_early.select(zero, d),
        ];
        // A slide keeps the sum, so the first cell never changes alone.
        for cell in 1..4 {
            self.changed |= column[cell] ^ before[cell];
        }
        column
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

#[inline(always)]
fn doubled<S: Simd>(tile: S::i8s, chosen: S::mask8s) -> S::i8s {
    tile - chosen.to_vector()
}

/// How many cells lie beyond the edge that each lane slides toward. A small board is in the top left corner, so only a
/// slide right or down has any.
#[inline(always)]
pub(super) fn walls<S: Simd>(direction: S::i8s, missing_columns: S::i8s, missing_rows: S::i8s) -> S::i8s {
    (direction.simd_eq(Direction::Right as i8 * QUARTER).to_vector() & missing_columns)
        | (direction.simd_eq(Direction::Down as i8 * QUARTER).to_vector() & missing_rows)
}

/// Which lanes need a quarter turn, and which a half turn.
#[inline(always)]
fn turns<S: Simd>(angle: S::i8s) -> (S::mask8s, S::mask8s) {
    ((angle & QUARTER).simd_eq(QUARTER), (angle & (2 * QUARTER)).simd_eq(2 * QUARTER))
}

/// Where a step's cell is once the board has been turned for that step.
#[inline(always)]
pub(super) fn turned_cell<S: Simd>(step: S::i8s) -> S::i8s {
    let (quarter, half) = turns::<S>(step);
    let cell = step & CELL_BITS as i8;
    let table = S::i8s::block_splat(i8x16::simd_from(step.token(), TURNED_TO));
    let cell = quarter.select(table.swizzle_dyn_within_blocks(cell.to_bytes()), cell);
    cell ^ (half.to_vector() & 15)
}
