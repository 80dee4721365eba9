//! Short decimal numbers, read from eight bytes at once. There is no branch, since lengths are a toss-up.

/// A 1 in each byte.
const ONES: u64 = u64::from_le_bytes([1; 8]);

/// The value and the count of the digits in the lowest bytes, up to seven.
#[inline(always)]
pub(super) fn leading_digits(word: u64) -> (u32, usize) {
    let digits = word ^ (ONES * u64::from(b'0'));
    let others = (digits.wrapping_add(ONES * 0x76) | digits | 0x80 << 56) & (ONES * 0x80);
    let count = others.trailing_zeros() / 8;
    (join_digits(digits << 8 << (56 - 8 * count)), count as usize)
}

/// The number whose digits are the bytes, the last in the highest.
#[inline(always)]
fn join_digits(digits: u64) -> u32 {
    // Each line joins neighbours: digits into pairs, pairs into fours, and then the two fours.
    let value = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let value = (value.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (value.wrapping_mul(10_000 << 32 | 1) >> 32) as u32
}
