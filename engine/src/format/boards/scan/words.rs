//! Reads all the numbers of a record at once, with vectors.
//!
//! Each number comes as a *word*: the eight bytes of text that end with it, whose first may be anything. A word is
//! replaced by the bits of its `Value`. The bytes before the last digits are cleared, and neighbours are then joined,
//! first into pairs of digits and then into fours:
//!
//! ```text
//! "8, 1024"   ->   0 0 0 0 1 0 2 4   ->   00 00 10 24   ->   0000 1024   ->   1024
//! ```
//!
//! A lone dot is a blank. So is a word that ends in no number, which only a broad split makes.

use fearless_simd::prelude::*;

use crate::format::boards::value::Value;

/// What a word becomes if its number is long, or has any other fraction than `.0`.
pub(super) const UNREAD: u64 = Value::HUGE.bits();

/// What some word of a record became.
pub(super) struct Oddities {
    pub(super) has_unread: bool,
    /// A lone dot became a blank.
    pub(super) has_blank: bool,
}

#[inline(always)]
pub(super) fn is_in_number<S: Simd>(bytes: S::u8s) -> S::mask8s {
    (bytes - b'0').simd_le(9) | bytes.simd_eq(b'.')
}

/// Reads the first `count` words, each of which is a blank or has a whole number of at most four digits. That needs only
/// half of a word, so a vector takes twice as many. The list must have room for two whole vectors after them.
#[inline(always)]
pub(super) fn read_short<S: Simd>(simd: S, words: &mut [u64], count: usize) {
    const HIGH: u64 = u64::MAX << 32;
    const { assert!(Value::BLANK.bits() == HIGH) };
    let width = S::u64s::LEN;
    for words in words.chunks_exact_mut(2 * width).take(count.div_ceil(2 * width)) {
        let (first, second) = words.split_at_mut(width);
        let halves = S::u64s::from_slice(simd, first) >> 32 | S::u64s::from_slice(simd, second) & HIGH;
        let digits = halves.bitcast::<S::u8s>() - b'0';
        let others: S::u32s = digits.simd_gt(9).to_vector().bitcast();
        let before = others | others >> 8;
        let before = before | before >> 16;
        let numbers: S::u64s = join_fours::<S>(digits.bitcast::<S::u32s>() & !before).bitcast();
        let blanks: S::u64s = before.simd_eq(u32::MAX).to_vector().bitcast();
        (numbers & !HIGH | blanks << 32).store_slice(first);
        (numbers >> 32 | blanks & HIGH).store_slice(second);
    }
}

/// Reads the first `count` words. The list must have room for a whole vector after them.
#[inline(always)]
pub(super) fn read_any<S: Simd, const HAS_DOT: bool, const IS_BROAD: bool>(
    simd: S,
    words: &mut [u64],
    count: usize,
) -> Oddities {
    let width = S::u64s::LEN;
    let splat = |bits| S::u64s::splat(simd, bits);
    // Whole vectors leave the loop no remainder.
    words[count..][..width].fill(u64::from(b'0') << 56);
    let mut has_unread = S::mask64s::splat(simd, false);
    let mut has_blank = has_unread;
    for words in words.chunks_exact_mut(width).take(count.div_ceil(width)) {
        let word = S::u64s::from_slice(simd, words);
        let bytes: S::u8s = if HAS_DOT { without_point_zero::<S>(word) } else { word }.bitcast();
        let others: S::u64s = (bytes - b'0').simd_gt(9).to_vector().bitcast();
        // All the bytes that come before the last digits.
        let before = others | others >> 8;
        let before = before | before >> 16;
        let before = before | before >> 32;
        let fours = join_fours::<S>(((bytes - b'0').bitcast::<S::u64s>() & !before).bitcast());
        let mut number =
            ((fours * 10_000).bitcast::<S::u64s>() & 0xffff_ffff) + (fours.bitcast::<S::u64s>() >> 32);
        let mut is_unread = before.simd_eq(0);
        if HAS_DOT {
            let dots: S::u64s = bytes.simd_eq(b'.').to_vector().bitcast();
            let is_blank = (dots >> 48).simd_eq(0xff00) & (others >> 48).simd_eq(0xffff);
            is_unread |= !(dots & !(before >> 8)).simd_eq(0) & !is_blank;
            number = is_blank.select(splat(Value::BLANK.bits()), number);
            has_blank |= is_blank;
        }
        if IS_BROAD {
            // `null`, `None` and the delimiter before an empty cell all end in neither a digit nor a dot.
            let is_in_number: S::u64s = is_in_number::<S>(word.bitcast()).to_vector().bitcast();
            let is_nothing = (is_in_number >> 56).simd_eq(0);
            number = is_nothing.select(splat(Value::BLANK.bits()), number);
            is_unread &= !is_nothing;
        }
        is_unread.select(splat(UNREAD), number).store_slice(words);
        has_unread |= is_unread;
    }
    Oddities { has_unread: has_unread.any_true(), has_blank: has_blank.any_true() }
}

/// pandas writes 2 as `2.0` in a column that has a gap. Zeros come in at the front, where they end no number.
#[inline(always)]
fn without_point_zero<S: Simd>(words: S::u64s) -> S::u64s {
    let pair = |text| u64::from(u16::from_le_bytes(text));
    let is_digit: S::u64s = (words.bitcast::<S::u8s>() - b'0').simd_le(9).to_vector().bitcast();
    let is_whole = (words >> 48).simd_eq(pair(*b".0")) & (is_digit >> 40 & 1).simd_eq(1);
    is_whole.select(words << 16 | pair(*b"00"), words)
}

/// The number of each four digits.
#[inline(always)]
fn join_fours<S: Simd>(digits: S::u32s) -> S::u32s {
    let pairs = (digits.bitcast::<S::u16s>() * (10 << 8 | 1)) >> 8;
    (pairs.bitcast::<S::u32s>() * (100 << 16 | 1)) >> 16
}
