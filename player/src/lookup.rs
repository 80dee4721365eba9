//! Finds the weights that make up a board's value.
//!
//! A board has eight weights in each table, one for each of its symmetries. Working out their places a cell at a time
//! would take longer than fetching them, so all eight come from four byte shuffles. The board is spread out to a byte
//! for each cell. One shuffle picks the first and fifth cell of the pattern under every symmetry, the next the second and
//! sixth, and so on, and ORs join them.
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
    ops::Add,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use fearless_simd::{Level, dispatch, prelude::*, u8x32, u16x16, u64x4};
use prefetch_index::prefetch_index;
use tilt2048_board::Board;

use crate::Pattern;

pub(crate) const SYMMETRIES: usize = 8;

/// Where a board's weights are in one table.
pub(crate) type Places = [u32; SYMMETRIES];

/// What 1 stands for in a table of 16-bit whole numbers.
pub(crate) const SHORT_UNIT: f32 = 8.0;

/// A weight in a table: a float, a float that other threads may be training, or a whole number.
pub(crate) trait Weight {
    type Number: Copy + Default + Add<Output = Self::Number>;

    fn get(&self) -> Self::Number;
}

impl Weight for f32 {
    type Number = f32;

    #[inline(always)]
    fn get(&self) -> f32 {
        *self
    }
}

impl Weight for AtomicU32 {
    type Number = f32;

    #[inline(always)]
    fn get(&self) -> f32 {
        f32::from_bits(self.load(Relaxed))
    }
}

impl Weight for i16 {
    /// With a narrower sum the compiler gathers the weights into a vector, which is slower.
    type Number = i64;

    #[inline(always)]
    fn get(&self) -> i64 {
        (*self).into()
    }
}

/// The place of the weight with this index. Four weights in a row, from a multiple of four on, stay together.
#[inline]
pub(crate) fn place_of(index: usize, pattern: Pattern) -> usize {
    // Exchanges the bits of `low` with those `distance` above them.
    let swap = |bits: u32, (low, distance): (u32, u32)| {
        let difference = (bits ^ bits >> distance) & low;
        bits ^ difference ^ difference << distance
    };
    let halves = [(0x0c0c_0c0c, 2), (0x00f0_00f0, 4), (0x0000_ff00, 8)].into_iter().fold(index as u32, swap);
    (halves & 0xffff | halves >> 16 << (2 * pattern.cells().len())) as usize
}

/// The four shuffles of one pattern. Each makes two bytes for each symmetry.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shuffles {
    sources: [[u8; 32]; 4],
    /// The bits in each half of a place, and a mask of them.
    bits: u32,
    mask: u16,
}

impl Shuffles {
    pub(crate) fn of(pattern: Pattern) -> Self {
        // Each cell of this board holds its own number, so a symmetry of it says where each cell comes from.
        const NUMBERED: Board = Board::from_bits(0xfedc_ba98_7654_3210);
        let mut sources = [[0; 32]; 4];
        for (symmetry, board) in NUMBERED.symmetries().into_iter().enumerate() {
            for (digit, cell) in pattern.cells().enumerate() {
                let source = board.exponents()[cell];
                for half in [0, 16] {
                    sources[digit % 4][half + 2 * symmetry + digit / 4] = source % 2 * 8 + source / 2;
                }
            }
        }
        let bits = 2 * pattern.cells().len() as u32;
        Self { sources, bits, mask: u16::MAX >> (16 - bits) }
    }
}

/// A board with a byte for each cell, the even cells before the odd ones. The first half of a vector has the two low bits of
/// each exponent, and the second half the two high bits. Each vector has them two bits higher than the one before.
#[derive(Clone, Copy)]
struct Spread<S: Simd>([u8x32<S>; 4]);

impl<S: Simd> Spread<S> {
    #[inline(always)]
    fn new(simd: S, board: Board) -> Self {
        let cells = u64x4::splat(simd, board.bits()) >> u64x4::simd_from(simd, [0, 4, 2, 6]);
        let pairs = cells & 0x0303_0303_0303_0303;
        Self([pairs.bitcast(), (pairs << 2).bitcast(), (pairs << 4).bitcast(), (pairs << 6).bitcast()])
    }

    #[inline(always)]
    fn places(self, simd: S, Shuffles { sources, bits, mask }: &Shuffles) -> Places {
        let mut bytes = u8x32::splat(simd, 0);
        for (cells, sources) in self.0.into_iter().zip(sources) {
            bytes |= cells.swizzle_dyn_within_blocks(u8x32::simd_from(simd, *sources));
        }
        let (low, high) = (bytes.bitcast::<u16x16<S>>() & *mask).widen();
        (low | high << *bits).into()
    }
}

/// A network's tables, each with its shuffles.
pub(crate) struct Lookup<'a> {
    pub(crate) shuffles: Vec<Shuffles>,
    pub(crate) tables: Tables<'a>,
}

pub(crate) enum Tables<'a> {
    Floats(Vec<&'a [f32]>),
    Shared(Vec<&'a [AtomicU32]>),
    Shorts(Vec<&'a [i16]>),
}

impl Lookup<'_> {
    /// How many [`Places`] a board takes. That is one even if there is no table.
    #[inline(always)]
    pub(crate) fn stride(&self) -> usize {
        self.shuffles.len().max(1)
    }

    /// The value of each board. The weights of the later ones are on their way while the first are added up.
    pub(crate) fn values(&self, boards: &[Board]) -> Vec<f32> {
        let tables = self.stride();
        let mut places = vec![Places::default(); tables * boards.len().min(32)];
        let mut values = Vec::with_capacity(boards.len());
        dispatch!(Level::new(), simd => for boards in boards.chunks(32) {
            for (&board, places) in boards.iter().zip(places.chunks_exact_mut(tables)) {
                self.locate(simd, board, places);
                self.prefetch(places);
            }
            values.extend(places.chunks_exact(tables).take(boards.len()).map(|places| self.sum(places)));
        });
        values
    }

    /// Writes the places of a board's weights in each table.
    #[inline(always)]
    pub(crate) fn locate<S: Simd>(&self, simd: S, board: Board, places: &mut [Places]) {
        let spread = Spread::new(simd, board);
        // A closure here would be compiled without the vector instructions.
        for (shuffles, places) in self.shuffles.iter().zip(places) {
            *places = spread.places(simd, shuffles);
        }
    }

    /// Asks memory for the weights at these places.
    #[inline(always)]
    pub(crate) fn prefetch(&self, places: &[Places]) {
        match &self.tables {
            Tables::Floats(tables) => prefetch(tables, places),
            Tables::Shared(tables) => prefetch(tables, places),
            Tables::Shorts(tables) => prefetch(tables, places),
        }
    }

    /// The sum of the weights at these places.
    #[inline(always)]
    pub(crate) fn sum(&self, places: &[Places]) -> f32 {
        match &self.tables {
            Tables::Floats(tables) => sum(tables, places),
            Tables::Shared(tables) => sum(tables, places),
            Tables::Shorts(tables) => SHORT_UNIT * sum(tables, places) as f32,
        }
    }
}

#[inline(always)]
pub(crate) fn prefetch<T>(tables: &[&[T]], places: &[Places]) {
    for (table, places) in tables.iter().zip(places) {
        places.iter().for_each(|&place| prefetch_index(table, place as usize));
    }
}

/// The weights are added in one fixed order, so the sum is the same on every machine.
#[inline(always)]
fn sum<W: Weight>(tables: &[&[W]], places: &[Places]) -> W::Number {
    let mut sums = [W::Number::default(); 4];
    for (weights, places) in tables.iter().zip(places) {
        for (sum, &[first, second]) in sums.iter_mut().zip(places.as_chunks().0) {
            *sum = *sum + (weights[first as usize].get() + weights[second as usize].get());
        }
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}
