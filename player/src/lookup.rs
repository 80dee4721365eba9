//! Finds the weights that make up a board's value.
//!
//! A board has eight weights in each table, one for each of its symmetries. Working out their places a cell at a time
//! would take longer than fetching them, so all eight come from two byte shuffles. The board is spread out to a byte
//! for each cell. One shuffle picks the first, third, fifth and seventh cell of the pattern under every symmetry, the
//! other picks the rest, and an OR joins them into eight numbers of 32 bits.
//!
//! Most of the time goes to waiting for memory, so a table keeps similar boards close together. A weight's *place* has
//! the two low bits of every cell's exponent at the bottom, and the two high bits above them:
//!
//! ```text
//! cells 1, 2, 3 with the exponents aaAA, bbBB, ccCC
//! index in a file   ccCC bbBB aaAA
//! place in memory   cc bb aa CC BB AA
//! ```
//!
//! A page of memory then holds only boards whose tiles are of about the same size, and a game touches fewer pages.

use std::{
    ops::{BitAnd, BitOr, BitXor, Shl, Shr},
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use fearless_simd::{Level, dispatch, prelude::*, u8x32, u32x8, u64x4};
use tilt2048_board::Board;

use crate::Pattern;

pub(crate) const SYMMETRIES: usize = 8;

/// Where a board's weights are in one table.
pub(crate) type Places = [u32; SYMMETRIES];

/// A float in a table: a plain one, or one that other threads may be training.
pub(crate) trait Weight: Sync {
    fn get(&self) -> f32;
}

impl Weight for f32 {
    #[inline(always)]
    fn get(&self) -> f32 {
        *self
    }
}

impl Weight for AtomicU32 {
    #[inline(always)]
    fn get(&self) -> f32 {
        f32::from_bits(self.load(Relaxed))
    }
}

/// One number of 32 bits, or a vector of them.
trait Bits:
    Copy
    + BitAnd<u32, Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// Exchanges the bits of `low` with those `distance` above them.
    #[inline(always)]
    fn swap(self, low: u32, distance: u32) -> Self {
        let difference = (self ^ self >> distance) & low;
        self ^ difference ^ difference << distance
    }

    /// The place, from bytes that each have the low bits of two cells below their high bits.
    #[inline(always)]
    fn place(self, cells: u32) -> Self {
        let halves = self.swap(0x00f0_00f0, 4).swap(0x0000_ff00, 8);
        let mask = (1 << (2 * cells)) - 1;
        halves & mask | (halves >> 16 & mask) << (2 * cells)
    }
}

impl Bits for u32 {}
impl<S: Simd> Bits for u32x8<S> {}

/// The place of the weight with this index. Four weights in a row, from a multiple of four on, stay together.
#[inline]
pub(crate) fn place_of(index: usize, pattern: Pattern) -> usize {
    (index as u32).swap(0x0c0c_0c0c, 2).place(pattern.cells().len() as u32) as usize
}

/// The two shuffles of one pattern.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shuffles {
    even: [u8; 32],
    odd: [u8; 32],
    cells: u32,
}

impl Shuffles {
    pub(crate) fn of(pattern: Pattern) -> Self {
        // Each cell of this board holds its own number, so a symmetry of it says where each cell comes from.
        const NUMBERED: Board = Board::from_bits(0xfedc_ba98_7654_3210);
        let mut shuffles = [[0; 32]; 2];
        for (symmetry, board) in NUMBERED.symmetries().into_iter().enumerate() {
            for (digit, cell) in pattern.cells().enumerate() {
                let source = board.exponents()[cell];
                shuffles[digit % 2][4 * symmetry + digit / 2] = source % 2 * 8 + source / 2;
            }
        }
        let [even, odd] = shuffles;
        Self { even, odd, cells: pattern.cells().len() as u32 }
    }
}

/// A board with a byte for each cell, the even cells before the odd ones, in each half of a vector.
#[derive(Clone, Copy)]
struct Spread<S: Simd> {
    /// Each exponent's low bits are bits 0 and 1, and its high bits 4 and 5.
    even: u8x32<S>,
    /// The same, two bits higher.
    odd: u8x32<S>,
}

impl<S: Simd> Spread<S> {
    #[inline(always)]
    fn new(simd: S, board: Board) -> Self {
        const LOW_BITS: u64 = 0x0303_0303_0303_0303;
        let cells = u64x4::splat(simd, board.bits()) >> u64x4::simd_from(simd, [0, 4, 0, 4]);
        let even = cells & LOW_BITS | (cells & LOW_BITS << 2) << 2;
        Self { even: even.bitcast(), odd: (even << 2).bitcast() }
    }

    #[inline(always)]
    fn places(self, Shuffles { even, odd, cells }: &Shuffles) -> Places {
        let simd = self.even.token();
        let even = self.even.swizzle_dyn_within_blocks(u8x32::simd_from(simd, *even));
        let odd = self.odd.swizzle_dyn_within_blocks(u8x32::simd_from(simd, *odd));
        (even | odd).bitcast::<u32x8<S>>().place(*cells).into()
    }
}

/// A network's tables, each with its shuffles.
pub(crate) struct Lookup<'a, W>(pub(crate) Vec<(Shuffles, &'a [W])>);

impl<W: Weight> Lookup<'_, W> {
    /// The value of one board. A [`Batch`](crate::batch::Batch) is faster for many.
    pub(crate) fn value(&self, board: Board) -> f32 {
        let mut places = vec![Places::default(); self.0.len()];
        dispatch!(Level::new(), simd => self.locate(simd, board, &mut places));
        self.sum(&places)
    }

    /// Writes the places of a board's weights in each table.
    #[inline(always)]
    pub(crate) fn locate<S: Simd>(&self, simd: S, board: Board, places: &mut [Places]) {
        let spread = Spread::new(simd, board);
        // A closure here would be compiled without the vector instructions.
        for ((shuffles, _), places) in self.0.iter().zip(places) {
            *places = spread.places(shuffles);
        }
    }

    /// The sum of the weights at these places. They are added in one fixed order, so it is the same on every machine.
    #[inline(always)]
    pub(crate) fn sum(&self, places: &[Places]) -> f32 {
        let mut sums = [0.0; 4];
        for ((_, weights), places) in self.0.iter().zip(places) {
            for (sum, &[first, second]) in sums.iter_mut().zip(places.as_chunks().0) {
                *sum += weights[first as usize].get() + weights[second as usize].get();
            }
        }
        (sums[0] + sums[1]) + (sums[2] + sums[3])
    }
}
