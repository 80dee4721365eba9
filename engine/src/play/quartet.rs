//! Four boards in a vector, each whole in 16 bytes, and the slide that moves them all, whatever their tiles.
//!
//! # The problem
//!
//! The lanes slide many boards at once, but hold none of them whole. Some work needs every board as a byte a cell.
//!
//! # The algorithm
//!
//! One shuffle lays each board's lines out along the direction of its slide, each in 32 bits with its front cell lowest.
//! A shift by a byte then moves every line forward, and a mask says which cells take that move. Three such moves close
//! the gaps, and one more closes up after the merges.
//!
//! # An example
//!
//! One line, front cell first, with tiles shown as values:
//!
//! ```text
//! before   gaps closed   merging   doubled   closed up
//! . 2 2 4  2 2 4 .       x . . .   4 2 4 .   4 4 . .
//! ```

use fearless_simd::{prelude::*, u8x16, u8x64, u32x16};

/// The exponents of a board of up to 4x4, in the top left corner.
pub(crate) type Cells = [u8; 16];

/// For each direction, the upright cell at each place of its layout.
pub(super) const LAYOUTS: [Cells; 4] = [
    [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15],
    [3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12],
    [12, 8, 4, 0, 13, 9, 5, 1, 14, 10, 6, 2, 15, 11, 7, 3],
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
];

/// For each direction, the place of each upright cell in its layout.
pub(super) const PLACES: [Cells; 4] = {
    let mut places = [[0; 16]; 4];
    let mut index = 0;
    while index < 64 {
        places[index / 16][LAYOUTS[index / 16][index % 16] as usize] = index as u8 % 16;
        index += 1;
    }
    places
};

#[inline(always)]
pub(super) fn join<S: Simd>(simd: S, [a, b, c, d]: [&Cells; 4]) -> u8x64<S> {
    let early = u8x16::simd_from(simd, *a).combine(u8x16::simd_from(simd, *b));
    early.combine(u8x16::simd_from(simd, *c).combine(u8x16::simd_from(simd, *d)))
}

/// Moves the bytes of each line toward its front.
#[inline(always)]
fn forward<S: Simd>(lines: u8x64<S>) -> u8x64<S> {
    (lines.bitcast::<u32x16<S>>() >> 8).bitcast()
}

/// Moves the bytes of each line so many cells toward its end.
#[inline(always)]
fn back<S: Simd>(lines: u8x64<S>, cells: u32) -> u8x64<S> {
    (lines.bitcast::<u32x16<S>>() << (8 * cells)).bitcast()
}

/// Closes a gap that the lines had on this cell before any was closed. Closing later gaps has not moved it.
#[inline(always)]
fn close_gap<S: Simd, const CELL: u32>(before: u8x64<S>, lines: u8x64<S>) -> u8x64<S> {
    // Each cell from this one on looks at this one, and those in front of it compare it with what no tile is.
    let firsts = u32x16::from_fn(lines.token(), |line| line as u32 % 4 * 0x0404_0404);
    let seen = before.swizzle_dyn_within_blocks((firsts + CELL * 0x0101_0101).bitcast::<u8x64<S>>());
    let gap: u8x64<S> = u32x16::splat(lines.token(), (1 << (8 * CELL)) - 1).bitcast();
    seen.simd_eq(gap).select(forward(lines), lines)
}

/// Slides each line of boards that are in the layouts of their directions.
#[inline(always)]
pub(super) fn slide<S: Simd>(before: u8x64<S>) -> u8x64<S> {
    let lines = close_gap::<S, 0>(before, close_gap::<S, 1>(before, close_gap::<S, 2>(before, before)));
    // A pair is marked on its first cell.
    let pairs: u8x64<S> = (lines.simd_eq(forward(lines)) & !lines.simd_eq(0)).to_vector().bitcast();
    // A pair does not merge if the pair before it does, and that one does unless the front pair takes its tile.
    let merges = pairs & (!back(pairs, 1) | back(pairs, 2));
    // Negating a line's marks sets all the bits behind its first.
    let marks: u32x16<S> = back(merges, 1).bitcast();
    let moves: u8x64<S> = (marks | (u32x16::splat(lines.token(), 0) - marks)).bitcast();
    let doubled = lines - merges;
    // The second tile of the last pair must not move up behind an earlier merge.
    let later = forward(doubled) & !(merges & u32x16::splat(lines.token(), 0xff << 16).bitcast::<u8x64<S>>());
    doubled & !moves | later & moves
}
