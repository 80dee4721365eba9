//! Reads many numbers at once, with vectors.
//!
//! Each number comes as a *word*: the eight bytes of text that end with it, whose first may be anything. A word is
//! replaced by the bits of its `Value`. It is reversed, the bytes from the first that is no digit on are cleared, and
//! neighbours are then joined, first into pairs of digits and then into fours:
//!
//! ```text
//! "8, 1024"   ->   4 2 0 1 0 0 0 0   ->   24 10 00 00   ->   1024 0000   ->   1024
//! ```
//!
//! A word that ends in no digit, as a lone dot or `null` does, is a blank.

use fearless_simd::{prelude::*, u8x16, u8x32, u16x16, u32x8, u64x8};

use super::{BLOCK_BYTES, Block, Split, Value};
use crate::format::sift::marked;

/// What a word becomes if its number is long, or has any other fraction than `.0`.
pub(super) const UNREAD: u64 = u64::MAX;

/// Reads the number before each slot of each block, and says whether any is `UNREAD`. The list must have room to spare.
#[inline(always)]
pub(super) fn read_numbers<S: Simd>(simd: S, text: &[u8], slots: &[[u8; 8]], words: &mut [u64]) -> bool {
    let mut count = 0;
    for (block, &slots) in text.array_windows::<{ size_of::<Block>() }>().step_by(BLOCK_BYTES).zip(slots) {
        let (mut ends, first) = (u64::from_le_bytes(slots), count);
        count += ends.count_ones() as usize;
        // Words are copied eight at a time, so that the length of the loop seldom changes.
        for group in &mut words[first..].as_chunks_mut::<8>().0[..(count - first).div_ceil(8)] {
            for word in group {
                *word = u64::from_le_bytes(block[ends.trailing_zeros() as usize..].as_chunks().0[0]);
                ends &= ends.wrapping_sub(1);
            }
        }
    }
    let width = S::u64s::LEN;
    // Whole vectors leave the loop no remainder.
    words[count..][..width].fill(0);
    let mut any_unread = S::u64s::splat(simd, 0);
    for words in words[..count.next_multiple_of(width)].chunks_exact_mut(width) {
        let bytes: S::u8s = without_point_zero::<S>(S::u64s::from_slice(simd, words).swap_bytes()).bitcast();
        let others: S::u64s = (bytes - b'0').simd_gt(9).to_vector().bitcast();
        let last_digits = (others - 1) & !others;
        let digits: S::u16s = ((bytes - b'0').bitcast::<S::u64s>() & last_digits).bitcast();
        let pairs: S::u32s = ((digits * (1 << 8 | 10)) >> 8).bitcast();
        let fours: S::u64s = ((pairs * (1 << 16 | 100)) >> 16).bitcast();
        let number = (fours & 0xffff) + ((fours >> 32).bitcast::<S::u32s>() * 10_000).bitcast::<S::u64s>();
        let blank = last_digits.simd_eq(0).to_vector().bitcast::<S::u64s>() & Value::BLANK.bits();
        let dots: S::u64s = bytes.simd_eq(b'.').to_vector().bitcast();
        let is_lone_dot = (dots & 0xffff).simd_eq(0xff) & (others & 0xffff).simd_eq(0xffff);
        let has_no_dot = (dots & (last_digits + 1)).simd_eq(0);
        let unread: S::u64s = (others.simd_eq(0) | !(has_no_dot | is_lone_dot)).to_vector().bitcast();
        (number | blank | unread).store_slice(words);
        any_unread |= unread;
    }
    !any_unread.simd_eq(0).all_true()
}

/// The same where each slot has a blank or at most four digits. One shuffle then gathers the words of eight bytes of text.
#[inline(always)]
pub(super) fn read_short_numbers<S: Simd>(simd: S, text: &[u8], split: &mut Split) -> bool {
    let (Split { slots, words, numbers, .. }, mut count) = (split, 0);
    words.resize(numbers.len(), [0; 4]);
    // Through the vectors, their addresses and lengths would be loaded again after every store.
    let (words, numbers) = (&mut words[..], &mut numbers[..]);
    let (fours, back) = (u8x32::from_fn(simd, |lane| lane as u8 / 4), u32x8::splat(simd, 0x0405_0607));
    for (&bytes, &slots) in text.array_windows().step_by(8).zip(slots.as_flattened()) {
        let lanes =
            u8x32::block_splat(marked(simd, slots)).swizzle_dyn_within_blocks(fours) + back.to_bytes();
        let gathered = u8x32::block_splat(u8x16::simd_from(simd, bytes)).swizzle_dyn_within_blocks(lanes);
        gathered.store_slice(words[count..][..8].as_flattened_mut());
        count += slots.count_ones() as usize;
    }
    for (words, numbers) in words.chunks_exact(8).zip(numbers.chunks_exact_mut(8)).take(count.div_ceil(8)) {
        let digits = u8x32::from_slice(simd, words.as_flattened()) - b'0';
        let others: u32x8<S> = digits.simd_gt(9).to_vector().bitcast();
        let last_digits = (others - 1) & !others;
        let digits: u16x16<S> = (digits.bitcast::<u32x8<S>>() & last_digits).bitcast();
        let pairs: u32x8<S> = ((digits * (1 << 8 | 10)) >> 8).bitcast();
        // A blank is a `Value` whose high half is all ones.
        let blanks: u32x8<S> = last_digits.simd_eq(0).to_vector().bitcast();
        let (early, late) = ((pairs * (1 << 16 | 100)) >> 16).interleave(blanks);
        early.combine(late).bitcast::<u64x8<S>>().store_slice(numbers);
    }
    false
}

/// pandas writes 2 as `2.0` in a column that has a gap. The `.0` is shifted out, and zeros come in at the far end.
#[inline(always)]
fn without_point_zero<S: Simd>(words: S::u64s) -> S::u64s {
    let pair = |text| u64::from(u16::from_be_bytes(text));
    let is_digit: S::u64s = (words.bitcast::<S::u8s>() - b'0').simd_le(9).to_vector().bitcast();
    let is_whole = (words & 0xffff | is_digit & 1 << 16).simd_eq(1 << 16 | pair(*b".0"));
    is_whole.select(words >> 16 | pair(*b"00") << 48, words)
}
