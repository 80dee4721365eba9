//! Closes up the marked bytes of a text, eight at a time.
//!
//! Only AVX-512 has an instruction for this. Elsewhere a whole vector's `compress` splices its parts together in
//! registers, which takes longer than storing each part after the one before.

use fearless_simd::{prelude::*, u8x16, u64x2};

/// The indices of the bytes that a mask marks, and after them any others.
#[inline(always)]
pub(super) fn marked<S: Simd>(simd: S, mask: u8) -> u8x16<S> {
    static MARKED: [[u8; 16]; 256] = {
        let (mut marked, mut index) = ([[0; _]; _], 0_usize);
        while index < 256 * 8 {
            let (mask, bit) = (index / 8, index % 8);
            marked[mask][(mask % (1 << bit)).count_ones() as usize] = bit as u8;
            index += 1;
        }
        marked
    };
    u8x16::simd_from(simd, MARKED[usize::from(mask)])
}

/// Writes the bytes of the words that have a bit in `mask`, and returns their count. `to` must have room for all.
#[inline(always)]
pub(super) fn sift<S: Simd>(simd: S, words: &[u64], mask: u64, to: &mut [u8]) -> usize {
    let to = &mut to[..8 * words.len()];
    let mut count = 0;
    for (&word, mask) in words.iter().zip(mask.to_le_bytes()) {
        let bytes: u8x16<S> = u64x2::splat(simd, word).bitcast();
        to[count..][..8]
            .copy_from_slice(&bytes.swizzle_dyn_within_blocks(marked(simd, mask)).as_slice()[..8]);
        count += mask.count_ones() as usize;
    }
    count
}
