//! Closes up the marked bytes of a text.
//!
//! Only AVX-512 has an instruction for this. Elsewhere a whole vector's `compress` splices its parts together in
//! registers, which takes longer than storing eight bytes' share after the one before.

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
    if S::u8s::LEN == 64 && words.len() == 8 {
        let bytes: S::u8s = S::u64s::from_slice(simd, words).bitcast();
        bytes.compress_merge(S::mask8s::from_bitmask(simd, mask), bytes).store_slice(to);
        return mask.count_ones() as usize;
    }
    let mut count = 0;
    for (&word, mask) in words.iter().zip(mask.to_le_bytes()) {
        let bytes: u8x16<S> = u64x2::splat(simd, word).bitcast();
        to[count..][..8]
            .copy_from_slice(&bytes.swizzle_dyn_within_blocks(marked(simd, mask)).as_slice()[..8]);
        count += mask.count_ones() as usize;
    }
    count
}

/// Writes the positions of the bytes that have a bit in `mask`, of 64 that begin at `start`. There must be room for all.
#[inline(always)]
pub(super) fn write_positions<S: Simd>(simd: S, mask: u64, start: usize, positions: &mut [u16]) {
    let (positions, mut count) = (&mut positions[..64], 0);
    if S::u8s::LEN == 64 {
        let lanes = S::u8s::from_fn(simd, |lane| lane as u8);
        let lanes = lanes.compress_merge(S::mask8s::from_bitmask(simd, mask), lanes);
        return positions
            .iter_mut()
            .zip(lanes.as_slice())
            .for_each(|(to, &lane)| *to = start as u16 + u16::from(lane));
    }
    for (index, mask) in mask.to_le_bytes().into_iter().enumerate() {
        (marked(simd, mask).widen().0 + (start + 8 * index) as u16).store_slice(&mut positions[count..][..8]);
        count += mask.count_ones() as usize;
    }
}
