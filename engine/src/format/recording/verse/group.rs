//! The fast path, for 32 records at a time.
//!
//! Their first, middle and last digits are parted into a vector each. Then each field of a step or a time is a few bits
//! of one digit, which pick its value from a table of 16 bytes.

use fearless_simd::{mask8x32, prelude::*, u8x16, u8x32};

use super::{DIGIT_VALUES, DIRECTIONS, GROUP, NO_DIGIT, TIME_RANGES, decode_time};
use crate::{
    rules::{DIRECTION_SHIFT, FOUR_BIT, NO_STEP, Shape},
    tape::{Millis, Numbers, Short, Tape, UNKNOWN_MILLIS},
};

/// The digits among 16 codes in a row are one run. For each such row: the run's first code, how far it goes on, and
/// its first digit.
const DIGIT_RUNS: [[u8; 16]; 3] = {
    let [mut firsts, mut spans, mut values] = [[0; 16], [0; 16], [NO_DIGIT; 16]];
    let mut code = u8::MAX;
    while code > 0 {
        let row = code as usize / 16;
        let value = DIGIT_VALUES[code as usize];
        if value != NO_DIGIT {
            spans[row] += (values[row] != NO_DIGIT) as u8;
            firsts[row] = code;
            values[row] = value;
        }
        code -= 1;
    }
    [firsts, spans, values]
};

/// For the low four bits of a last digit, a step without its cell.
const STEPS: [u8; 16] = {
    let mut steps = [NO_STEP; _];
    let mut bits = 0;
    while bits < 8 {
        steps[bits] = (DIRECTIONS[bits % 4] as u8) << DIRECTION_SHIFT | (bits as u8 / 4 * FOUR_BIT);
        bits += 1;
    }
    steps
};

/// The first this many ranges of times fit the tape's short form.
const SHORT_RANGES: usize = 5;

/// For each range, its first time over 256, and its unit. The later ranges count from 0xff00, to give the two special values.
const SHORT_TIMES: [[u8; 16]; 2] = {
    let [mut firsts, mut units] = [[u8::MAX; 16], [1; 16]];
    let mut range = 0;
    while range < SHORT_RANGES {
        firsts[range] = (TIME_RANGES[range].0 / 256) as u8;
        units[range] = TIME_RANGES[range].1 as u8;
        range += 1;
    }
    [firsts, units]
};

/// The digits of the records.
pub(super) struct Group<S: Simd> {
    first: u8x32<S>,
    middle: u8x32<S>,
    last: u8x32<S>,
}

impl<S: Simd> Group<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, codes: &[u8; 3 * GROUP]) -> Self {
        Self { first: digits(simd, codes, 0), middle: digits(simd, codes, 1), last: digits(simd, codes, 2) }
    }

    /// Adds at most so many records to the tape, up to the first that is no step on this board. Returns how many.
    #[inline(always)]
    pub(super) fn append(&self, shape: Shape, at_most: usize, tape: &mut Tape) -> usize {
        let Self { first, middle, last } = *self;
        let x = last >> 4;
        let y = middle & 7;
        let steps = look_up(STEPS, last & 0xf);
        // `NO_DIGIT` has the bit of `NO_STEP`.
        let is_bad = (steps | first | middle | last).simd_ge(NO_STEP)
            | x.simd_ge(shape.cols() as u8)
            | y.simd_ge(shape.rows() as u8);
        let count = at_most.min((is_bad.to_bitmask() | 1 << GROUP).trailing_zeros() as usize);
        let packed = &mut tape.columns.packed;
        if shape.is_small() {
            push_first::<_, GROUP>(count, (steps | y << 2 | x).into(), packed);
        } else {
            let (early, late) = steps.interleave(y * shape.cols() as u8 + x);
            push_first::<_, { 2 * GROUP }>(2 * count, early.combine(late).into(), packed);
        }
        if tape.keeps_times {
            self.append_times(count, &mut tape.columns.millis);
        }
        count
    }

    #[inline(always)]
    fn append_times(&self, count: usize, millis: &mut Numbers<Millis>) {
        let range = self.middle >> 3 & 7;
        let units = self.first << 1 | self.middle >> 6;
        let is_unknown = range.simd_eq(7) & units.simd_eq(u8::MAX);
        let is_special = range.simd_ge(SHORT_RANGES as u8);
        let low_byte = |short: Millis| u8x32::splat(units.token(), short as u8);
        let special = is_unknown.select(low_byte(UNKNOWN_MILLIS), low_byte(Millis::ESCAPE));
        let high = look_up(SHORT_TIMES[0], range);
        let unit = look_up(SHORT_TIMES[1], range);
        let (early_high, late_high) = high.widen();
        let (early, late) = unit.widening_mul(is_special.select(special, units));
        push_first::<_, GROUP>(
            count,
            ((early_high << 8) + early).combine((late_high << 8) + late).into(),
            &mut millis.short,
        );
        let mut large = (is_special & !is_unknown).to_bitmask() & ((1 << count) - 1);
        while large != 0 {
            let index = large.trailing_zeros() as usize;
            millis.large.extend(decode_time(u32::from(units[index]) << 3 | u32::from(range[index])));
            large &= large - 1;
        }
    }
}

/// The digit at this place of each record.
#[inline(always)]
fn digits<S: Simd>(simd: S, codes: &[u8; 3 * GROUP], place: usize) -> u8x32<S> {
    let vector = |index: usize| u8x32::from_slice(simd, &codes[GROUP * index..][..GROUP]);
    // A vector's width is no multiple of 3, so each of every third byte of three vectors has a lane of its own.
    let lanes = |index: usize| mask8x32::from_bitmask(simd, 0x4924_9249 << ((place + index) % 3));
    let mixed = lanes(2).select(vector(2), lanes(1).select(vector(1), vector(0)));
    let codes = mixed.swizzle_dyn(u8x32::from_fn(simd, |lane| ((3 * lane + place) % GROUP) as u8));

    let [firsts, spans, values] = DIGIT_RUNS;
    let row = codes >> 4;
    let offset = codes - look_up(firsts, row);
    offset.simd_le(look_up(spans, row)).select(offset + look_up(values, row), u8x32::splat(simd, NO_DIGIT))
}

#[inline(always)]
fn look_up<S: Simd>(table: [u8; 16], indices: u8x32<S>) -> u8x32<S> {
    u8x32::block_splat(u8x16::simd_from(indices.token(), table)).swizzle_dyn_within_blocks(indices)
}

/// Appends the first `count` items. Copying all and then truncating avoids a call to `memcpy`.
#[inline(always)]
fn push_first<T: Copy, const N: usize>(count: usize, items: [T; N], column: &mut Vec<T>) {
    let end = column.len() + count;
    column.extend_from_slice(&items);
    column.truncate(end);
}

#[cfg(test)]
mod tests {
    use super::{
        super::{DIGIT_CODES, UNKNOWN_TIME},
        *,
    };
    use crate::play::{Backend, dispatch};

    #[test]
    fn every_code_and_every_time_reads_as_by_the_plain_rule() {
        for level in Backend::available().into_iter().filter_map(Backend::vectors) {
            for code in 0..=u8::MAX {
                let digit = dispatch!(level, simd => Group::new(simd, &[code; _]).last[0]);
                assert_eq!(digit, DIGIT_VALUES[usize::from(code)]);
            }
            let mut tape = Tape::default();
            tape.keeps_times = true;
            for bits in 0..=UNKNOWN_TIME as usize {
                let codes =
                    std::array::from_fn(|index| DIGIT_CODES[bits << 10 >> (14 - index % 3 * 7) & 0x7f]);
                assert_eq!(
                    dispatch!(level, simd => Group::new(simd, &codes).append(Shape::CLASSIC, 1, &mut tape)),
                    1
                );
            }
            let steps = tape.columns.all(Shape::CLASSIC);
            assert!(steps.millis.iter().take(steps.len()).eq((0..=UNKNOWN_TIME).map(decode_time)));
        }
    }
}
