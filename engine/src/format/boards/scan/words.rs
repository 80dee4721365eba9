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

use fearless_simd::prelude::*;

use super::Value;

/// What a word becomes if its number is long, or has any other fraction than `.0`.
pub(super) const UNREAD: u64 = u64::MAX;

/// Reads the first `count` words, and says whether any is `UNREAD`. The list must have room for a whole vector after them.
#[inline(always)]
pub(super) fn read_numbers<S: Simd, const HAS_DOTS: bool>(simd: S, words: &mut [u64], count: usize) -> bool {
    let width = S::u64s::LEN;
    // Whole vectors leave the loop no remainder.
    words[count..][..width].fill(0);
    let mut any_unread = S::u64s::splat(simd, 0);
    for words in words[..count.next_multiple_of(width)].chunks_exact_mut(width) {
        let word = S::u64s::from_slice(simd, words).swap_bytes();
        let bytes: S::u8s = if HAS_DOTS { without_point_zero::<S>(word) } else { word }.bitcast();
        let others: S::u64s = (bytes - b'0').simd_gt(9).to_vector().bitcast();
        let last_digits = (others - 1) & !others;
        let digits: S::u16s = ((bytes - b'0').bitcast::<S::u64s>() & last_digits).bitcast();
        let pairs: S::u32s = ((digits * (1 << 8 | 10)) >> 8).bitcast();
        let fours: S::u64s = ((pairs * (1 << 16 | 100)) >> 16).bitcast();
        let number = (fours & 0xffff) + ((fours >> 32).bitcast::<S::u32s>() * 10_000).bitcast::<S::u64s>();
        let blank = last_digits.simd_eq(0).to_vector().bitcast::<S::u64s>() & Value::BLANK.bits();
        let mut unread: S::u64s = others.simd_eq(0).to_vector().bitcast();
        if HAS_DOTS {
            let dots: S::u64s = bytes.simd_eq(b'.').to_vector().bitcast();
            let is_lone_dot = (dots & 0xffff).simd_eq(0xff) & (others & 0xffff).simd_eq(0xffff);
            let has_no_dot = (dots & (last_digits + 1)).simd_eq(0);
            unread |= (!(has_no_dot | is_lone_dot)).to_vector().bitcast::<S::u64s>();
        }
        (number | blank | unread).store_slice(words);
        any_unread |= unread;
    }
    !any_unread.simd_eq(0).all_true()
}

/// pandas writes 2 as `2.0` in a column that has a gap. The `.0` is shifted out, and zeros come in at the far end.
#[inline(always)]
fn without_point_zero<S: Simd>(words: S::u64s) -> S::u64s {
    let pair = |text| u64::from(u16::from_be_bytes(text));
    let is_digit: S::u64s = (words.bitcast::<S::u8s>() - b'0').simd_le(9).to_vector().bitcast();
    let is_whole = (words & 0xffff | is_digit & 1 << 16).simd_eq(1 << 16 | pair(*b".0"));
    is_whole.select(words >> 16 | pair(*b"00") << 48, words)
}
