//! The SIMD fast path for steps as programs write them: single letters, and one separator between tokens.
//!
//! The first pass copies the eight bytes that start at each letter. The second transposes those copies, so that each
//! vector holds the same byte of many steps, and then checks and packs one step in every lane.
//!
//! ```text
//! d 7 2 w 16 4 a 3 2 s   ->   d 7 2 w_   w 16 4 a   a 3 2 s_
//! ```

use fearless_simd::{prelude::*, u8x16};

use super::tokens::{MAX_VECTOR_BYTES, Scanned, are_letters, is_separator, pack_steps};
use crate::rules::{CELL_BITS, NO_STEP, PackedStep};

/// A block of text is split into pieces. At 9 bytes, a piece and the copy from its last byte fit in a 16-byte vector.
const PIECE_BYTES: usize = 9;
const BLOCK_BYTES: usize = 7 * PIECE_BYTES;
const WINDOW_BLOCKS: usize = 64;
const COPY_BYTES: usize = 8;
/// A block of text, with lookahead for two steps that start at its last byte.
type Block = [u8; BLOCK_BYTES + 2 * COPY_BYTES];

/// With AVX-512 a block is shorter, so that the copies of its steps fill one vector.
const SHORT_BLOCK_BYTES: usize = 48;

/// A step takes six or seven bytes, which bounds how many start in a block.
const MAX_BLOCK_STEPS: usize = BLOCK_BYTES.div_ceil(6);

/// The number of slots in `copies` that one block may write to. The worst case is a block of nothing but letters.
const ROOM: usize = BLOCK_BYTES + 1;

const MAX_STEPS: usize = (WINDOW_BLOCKS * MAX_BLOCK_STEPS + ROOM).next_multiple_of(MAX_VECTOR_BYTES);

#[repr(align(64))]
pub(super) struct Scratch {
    copies: [[u8; COPY_BYTES]; MAX_STEPS],
    steps: [PackedStep; MAX_STEPS],
}

impl Scratch {
    pub(super) fn new() -> Self {
        Self { copies: [[0; _]; _], steps: [0; _] }
    }

    /// Reads at most `room` steps, the first at `text[0]`.
    #[inline(always)]
    pub(super) fn scan<S: Simd>(&mut self, simd: S, text: &[u8], room: usize) -> Scanned<'_> {
        let (copied, is_window_full) = self.copy(simd, text);
        let width = S::u8s::LEN;
        let wanted = if text.first().is_some_and(u8::is_ascii_alphabetic) { copied.min(room) } else { 0 };
        let mut is_whole = true;
        let mut has_controls = false;
        let mut count = 0;
        let mut teens = 0;
        let mut lowest = S::u8s::splat(simd, b' ');
        let groups = self
            .copies
            .as_flattened()
            .chunks_exact(COPY_BYTES * width)
            .zip(self.steps.chunks_exact_mut(width));
        for (copies, steps) in groups.take(wanted.div_ceil(width)) {
            let [letter, gap, b2, b3, b4, b5, b6, b7] = transpose(simd, copies);
            let is_teen = !is_separator::<S>(b3);
            let pick = |teen, single| is_teen.select(teen, single);
            let cell = pick(b3, b2);
            let second_gap = pick(b4, b3);
            let spawn = pick(b5, b4);
            let last_gap = pick(b6, b5);
            let next = pick(b7, b6);
            let is_tight = is_separator::<S>(gap)
                & is_separator::<S>(second_gap)
                & is_separator::<S>(last_gap)
                & (b2.simd_eq(b'1') | !is_teen);
            let packed = pack_steps::<S>(letter, cell, is_teen, spawn);
            in_order::<S>(packed).store_slice(steps);

            let is_bad = packed.simd_ge(NO_STEP) | !is_tight;
            let is_followed = are_letters::<S>(next);
            let stops = is_bad | !is_followed;
            if stops.all_false() && wanted - count > width {
                lowest = lowest.min(gap).min(second_gap).min(last_gap);
                count += width;
                teens += is_teen.to_bitmask().count_ones();
                continue;
            }
            // A board must start a line. So a step with no line end inside it cannot be a truncated step plus the
            // start of the next board, and is accepted even if no letter follows it.
            let is_sure = !is_bad & gap.min(second_gap).simd_ge(b' ');
            let before_stop = bits_in_order::<S>(stops).trailing_zeros();
            let good =
                (before_stop + (bits_in_order::<S>(is_sure).unbounded_shr(before_stop) & 1) as u32) as usize;
            let good = good.min(width).min(wanted - count);
            // Ignore the separator after the last step. It is often a newline, which would force a count of line ends.
            let inside = bits_in_order::<S>(gap.min(second_gap).simd_lt(b' '));
            let after = bits_in_order::<S>(last_gap.simd_lt(b' '));
            has_controls = (inside | after << 1).unbounded_shl(64 - good as u32) != 0;
            is_whole = good <= before_stop as usize;
            count += good;
            teens += bits_in_order::<S>(is_teen).unbounded_shl(64 - good as u32).count_ones();
            break;
        }
        Scanned {
            steps: &self.steps[..count],
            bytes: (6 * count + teens as usize).saturating_sub(1),
            has_controls: has_controls || lowest.simd_lt(b' ').any_true(),
            is_ascii: true,
            goes_on: is_window_full && is_whole && count == copied,
        }
    }

    /// The first pass. Returns the number of copies, and whether every block had a plausible number of letters.
    #[inline(always)]
    fn copy<S: Simd>(&mut self, simd: S, text: &[u8]) -> (usize, bool) {
        let block_bytes = if S::u8s::LEN > BLOCK_BYTES { SHORT_BLOCK_BYTES } else { BLOCK_BYTES };
        let mut count = 0;
        let mut rest = &text[..text.len().min(WINDOW_BLOCKS * BLOCK_BYTES + 2 * COPY_BYTES)];
        while let Some(block) = rest.first_chunk::<{ size_of::<Block>() }>() {
            let mut letters = 0;
            for (index, bytes) in block[..u64::BITS as usize].chunks_exact(S::u8s::LEN).enumerate() {
                letters |=
                    are_letters::<S>(S::u8s::from_slice(simd, bytes)).to_bitmask() << (index * S::u8s::LEN);
            }
            letters &= (1 << block_bytes) - 1;
            let found = letters.count_ones() as usize;
            let copies = self.copies[count..][..ROOM].as_flattened_mut();
            if S::u8s::LEN > BLOCK_BYTES {
                gather(simd, block, letters, copies);
            } else {
                copy_by_table(simd, block, letters, copies);
            }
            if !(block_bytes / 7..=block_bytes.div_ceil(6)).contains(&found) {
                return (count + found.min(block_bytes.div_ceil(6)), false);
            }
            count += found;
            rest = &rest[block_bytes..];
        }
        (count, count > 0)
    }
}

/// The number of columns that these steps take in tight form, counting the separator after each.
pub(super) fn width(steps: &[PackedStep]) -> u64 {
    steps.iter().map(|&step| 6 + u32::from(step & CELL_BITS >= 9)).sum::<u32>().into()
}

/// Copies eight bytes from each letter of a block, with one shuffle from a table for each piece, and no branches.
///
/// Valid steps put one or two letters in a piece, so only two are copied. With more, the first step is invalid and the
/// scan stops there, before it reads the missing copies.
#[inline(always)]
fn copy_by_table<S: Simd>(simd: S, block: &Block, letters: u64, copies: &mut [u8]) {
    /// For each bitmask of the letters in a piece, the shuffle that copies eight bytes from each of the first two.
    #[repr(align(16))]
    struct Shuffles([[u8; 16]; 1 << PIECE_BYTES]);
    static SHUFFLES: Shuffles = {
        let mut shuffles = [[0; 16]; 1 << PIECE_BYTES];
        let mut index = 16;
        while index < 16 << PIECE_BYTES {
            let letters: usize = index / 16;
            let from = if index % 16 < COPY_BYTES { letters } else { letters & (letters - 1) };
            shuffles[letters][index % 16] =
                ((from.trailing_zeros() as usize + index % COPY_BYTES) % 16) as u8;
            index += 1;
        }
        Shuffles(shuffles)
    };
    let mut end = 0;
    for start in (0..BLOCK_BYTES / PIECE_BYTES).map(|piece| piece * PIECE_BYTES) {
        // The piece's bitmask of letters, times 16: the byte offset of its shuffle in the table.
        let own = letters.rotate_right(start as u32 + 60) as usize & ((16 << PIECE_BYTES) - 16);
        let text = u8x16::from_slice(simd, &block[start..][..16]);
        let two = text.swizzle_dyn_within_blocks(u8x16::simd_from(simd, SHUFFLES.0[own / 16]));
        two.store_slice(&mut copies[COPY_BYTES * end..][..16]);
        end += own.count_ones() as usize;
    }
}

/// Copies eight bytes from each of a block's first eight letters. For AVX-512, which can compress a whole block at once.
#[inline(always)]
fn gather<S: Simd>(simd: S, block: &Block, letters: u64, copies: &mut [u8]) {
    let width = S::u8s::LEN;
    let lanes = S::u8s::from_fn(simd, |lane| lane as u8);
    // Use the merging form of compress: on AMD, the zeroing form has a false dependency on its destination register.
    let starts = lanes.compress_merge(S::mask8s::from_bitmask(simd, letters), lanes);
    let offsets = starts.swizzle_dyn(lanes >> 3) + (lanes & 7);
    S::u8s::from_slice(simd, &block[..width]).swizzle_dyn(offsets).store_slice(&mut copies[..width]);
}

/// A vector of the first bytes of the copies, one of their second bytes, and so on.
///
/// Moving bytes between blocks of 16 is slow, so the lanes come out of order; `in_order` sorts them.
#[inline(always)]
fn transpose<S: Simd>(simd: S, copies: &[u8]) -> [S::u8s; COPY_BYTES] {
    // Each 16 bytes hold two copies. With their bytes interleaved, eight vectors form an 8x8 matrix of byte pairs.
    // Moving pair `p` of row `r` to place `p ^ r` lets three rounds of blends transpose it. A last shuffle undoes that.
    const SHUFFLES: [[[u8; 16]; 2]; COPY_BYTES] = {
        let mut shuffles = [[[0; 16]; 2]; COPY_BYTES];
        let mut index = 0;
        while index < 16 * COPY_BYTES {
            let row = index / 16;
            let pair = index % 16 / 2;
            let copy = index % 2;
            shuffles[row][0][index % 16] = (8 * copy + (pair ^ row)) as u8;
            shuffles[row][1][index % 16] = (2 * (pair ^ row) + copy) as u8;
            index += 1;
        }
        shuffles
    };
    let width = S::u8s::LEN;
    let shuffle = |vector: S::u8s, order| {
        vector.swizzle_dyn_within_blocks(S::u8s::block_splat(u8x16::simd_from(simd, order)))
    };
    let mut rows = [S::u8s::splat(simd, 0); COPY_BYTES];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = shuffle(S::u8s::from_slice(simd, &copies[index * width..][..width]), SHUFFLES[index][0]);
    }
    for (distance, pairs) in [(1, 0xcccc_u64), (2, 0xf0f0), (4, 0xff00)] {
        let before = rows;
        let exchanges = S::mask8s::from_bitmask(simd, pairs * 0x0001_0001_0001_0001);
        for (index, row) in rows.iter_mut().enumerate() {
            *row = exchanges.select(before[index ^ distance], before[index]);
        }
    }
    for (index, row) in rows.iter_mut().enumerate() {
        *row = shuffle(*row, SHUFFLES[index][1]);
    }
    rows
}

/// The lanes of a vector from `transpose`, in the order of the copies.
#[inline(always)]
fn in_order<S: Simd>(lanes: S::u8s) -> S::u8s {
    let per_vector = S::u8s::LEN / COPY_BYTES;
    let lane = |copy: usize| (copy % per_vector / 2 * 16 + copy / per_vector * 2 + copy % 2) as u8;
    lanes.swizzle_dyn(S::u8s::from_fn(lanes.token(), lane))
}

#[inline(always)]
fn bits_in_order<S: Simd>(lanes: S::mask8s) -> u64 {
    in_order::<S>(lanes.to_vector().bitcast()).simd_ge(0x80).to_bitmask()
}
