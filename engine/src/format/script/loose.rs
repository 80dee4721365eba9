//! The SIMD fast path for steps as people write them: any separators, comments, whole words and leading zeros.
//!
//! It makes three passes over a window of text. The first replaces separators and comments with blanks, the second
//! reduces each token to one byte, and the third packs each three of those bytes into a step.
//!
//! ```text
//! [d,07,2] Up 16 4 # yes   ->   _d_07_2__up_16_4______   ->   d72w⑥4      (⑥ is `6` with its top bit set)
//! ```

use fearless_simd::prelude::*;

use super::tokens::{MAX_VECTOR_BYTES, Scanned, are_letters, is_separator, pack_steps};
use crate::format::sift::sift;
use crate::rules::{Direction, NO_STEP, PackedStep};

pub(super) const WINDOW_BYTES: usize = 8 << 10;
const MIN_VECTOR_BYTES: usize = 16;
/// The size of a buffer: a window, and room for the vectors that overhang its last byte.
const ROOM: usize = WINDOW_BYTES + 4 * MAX_VECTOR_BYTES;

/// The lookahead of the second pass: the longest token, `right`, and the blank after it.
const TOKEN_REACH: usize = 6;

const BLANK: u8 = 0;
/// Set in the byte for a token of two characters whose first is `1`.
const TEEN: u8 = 0x80;
/// Stands for any character or token that cannot be part of a valid step. The scan stops at it.
const OTHER: u8 = 0x7f;

/// 0, 3, 6 and so on.
const THIRDS: [u8; MAX_VECTOR_BYTES] = {
    let mut thirds = [0; _];
    let mut lane = 0;
    while lane < MAX_VECTOR_BYTES {
        thirds[lane] = 3 * lane as u8;
        lane += 1;
    }
    thirds
};

#[repr(align(64))]
pub(super) struct Scratch {
    /// The output of the first pass. It starts with a vector of blanks, so that the second can look one byte back.
    blanked: [u8; ROOM],
    tokens: [u8; ROOM],
    /// For each vector of text, a bitmask of the bytes at which a token starts.
    starts: [u64; WINDOW_BYTES / MIN_VECTOR_BYTES],
    steps: [PackedStep; ROOM / 3],
}

impl Scratch {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self { blanked: [BLANK; _], tokens: [0; _], starts: [0; _], steps: [0; _] })
    }

    /// Reads at most `room` steps from a text of at most `WINDOW_BYTES` that starts between tokens.
    #[inline(always)]
    pub(super) fn scan<S: Simd>(&mut self, simd: S, text: &[u8], room: usize) -> Scanned<'_> {
        let (length, has_controls, is_ascii) = self.blank(simd, text);
        let tokens = self.squeeze(simd, length);
        let good = self.pack(simd, tokens / 3);
        let count = good.saturating_sub(1).min(room);
        let bytes = if count > 0 { self.start_of_token(3 * count - 1, S::u8s::LEN) + 1 } else { 0 };
        Scanned { steps: &self.steps[..count], bytes, has_controls, is_ascii, goes_on: good == tokens / 3 }
    }

    /// The first pass: blanks separators and comments, and puts letters in lower case. Returns the number of bytes
    /// done, whether they had a control character, and whether they were all ASCII.
    #[inline(always)]
    fn blank<S: Simd>(&mut self, simd: S, text: &[u8]) -> (usize, bool, bool) {
        let width = S::u8s::LEN;
        let zero = S::u8s::splat(simd, 0);
        let mut length = 0;
        let mut lowest = zero + b' ';
        let mut is_ascii = true;
        // State for the next vector: which of its bytes finish a multi-byte space, and whether it starts in a comment.
        let mut overhang = 0;
        let mut in_comment = false;
        let blanked = self.blanked[MAX_VECTOR_BYTES..].chunks_exact_mut(width);
        for (bytes, blanked) in text.windows(width + 2).step_by(width).zip(blanked) {
            let here = S::u8s::from_slice(simd, &bytes[..width]);
            let mut is_blank = is_separator::<S>(here) | here.simd_eq(b'[') | here.simd_eq(b']');
            let is_wide = here.simd_ge(0x80);
            let is_hash = here.simd_eq(b'#');
            if (is_wide | is_hash).any_true() || in_comment {
                let line_ends = (here.simd_eq(b'\n') | here.simd_eq(b'\r')).to_bitmask();
                let mut blanks = comments(is_hash.to_bitmask(), line_ends, width, &mut in_comment);
                if is_wide.any_true() {
                    is_ascii = false;
                    let spaces = wide_spaces(simd, bytes) | overhang;
                    blanks |= spaces as u64;
                    overhang = spaces >> width;
                }
                is_blank |= S::mask8s::from_bitmask(simd, blanks);
            }
            // Setting bit 5 puts a letter in lower case, and turns no other character into a letter or a digit.
            let lower = are_letters::<S>(here).select(here | 0x20, here);
            is_blank.select(zero + BLANK, lower.min(OTHER).max(1)).store_slice(blanked);
            lowest = lowest.min(here);
            length += width;
        }
        (length, lowest.simd_lt(b' ').any_true(), is_ascii)
    }

    /// The second pass: writes one byte for each token. Returns the number of tokens.
    #[inline(always)]
    fn squeeze<S: Simd>(&mut self, simd: S, length: usize) -> usize {
        let width = S::u8s::LEN;
        let other = S::u8s::splat(simd, OTHER);
        let text = &self.blanked[MAX_VECTOR_BYTES - 1..MAX_VECTOR_BYTES + length];
        let mut count = 0;
        for (bytes, starts) in text.windows(width + TOKEN_REACH).step_by(width).zip(&mut self.starts) {
            let at = |offset: usize| S::u8s::from_slice(simd, &bytes[offset..][..width]);
            let before = at(0);
            let here = at(1);
            let next = at(2);
            let is_letter = are_letters::<S>(here);
            // A token of letters ends where they do, since a direction needs no separator before its cell.
            let is_single = next.simd_eq(BLANK) | (is_letter & !are_letters::<S>(next));
            let follows_token = before.simd_eq(BLANK) | (are_letters::<S>(before) & !is_letter);
            let is_zero = here.simd_eq(b'0');
            let follows_zero = before.simd_eq(b'0');
            // Leading zeros are skipped by starting a token after a `0`. That also splits a number such as 205, which
            // is harmless: its first part becomes `OTHER`, and the scan stops there.
            let is_start = (follows_token | follows_zero) & !here.simd_eq(BLANK) & (is_single | !is_zero);
            let is_teen = here.simd_eq(b'1') & at(3).simd_eq(BLANK);
            let mut token = is_single.select(here, is_teen.select(next | TEEN, other));
            if (is_letter & !is_single).any_true() {
                for direction in Direction::ALL {
                    let name = direction.name().as_bytes();
                    let mut is_word = !are_letters::<S>(at(1 + name.len()));
                    for (offset, &letter) in (1..).zip(name) {
                        is_word &= at(offset).simd_eq(letter);
                    }
                    token = is_word.select(S::u8s::splat(simd, direction.letter() as u8), token);
                }
            }
            // Eight zeros in a row may belong to a token over the length limit, so leave them to the plain parser.
            if [1, 2, 4].into_iter().fold(is_zero.to_bitmask(), |run, shift| run & run >> shift) != 0 {
                break;
            }
            let token = (follows_zero & is_letter).select(other, token);
            *starts = is_start.to_bitmask();
            if width == MAX_VECTOR_BYTES {
                token.compress(is_start).store_slice(&mut self.tokens[count..][..width]);
            } else {
                sift(simd, token.bitcast::<S::u64s>().as_slice(), *starts, &mut self.tokens[count..]);
            }
            count += starts.count_ones() as usize;
        }
        count
    }

    /// The third pass: packs up to `count` triples of tokens. Returns how many come before the first invalid step.
    #[inline(always)]
    fn pack<S: Simd>(&mut self, simd: S, count: usize) -> usize {
        let width = S::u8s::LEN;
        let steps = self.steps.chunks_exact_mut(width).take(count.div_ceil(width));
        for (group, steps) in steps.enumerate() {
            let tokens = &self.tokens[3 * width * group..][..3 * width + 2];
            let letters = every_third(simd, tokens);
            let cells = every_third(simd, &tokens[1..]);
            let packed =
                pack_steps::<S>(letters, cells & !TEEN, cells.simd_ge(TEEN), every_third(simd, &tokens[2..]));
            let packed = packed.swizzle_dyn(S::u8s::from_slice(simd, &THIRDS[..width]) & (width as u8 - 1));
            packed.store_slice(steps);
            let faults = packed.simd_ge(NO_STEP).to_bitmask();
            if faults != 0 {
                return count.min(group * width + faults.trailing_zeros() as usize);
            }
        }
        count
    }

    /// The offset of a token that the second pass found, past any leading zeros.
    #[inline(always)]
    fn start_of_token(&self, mut token: usize, width: usize) -> usize {
        let mut vector = 0;
        while token >= self.starts[vector].count_ones() as usize {
            token -= self.starts[vector].count_ones() as usize;
            vector += 1;
        }
        let starts = (0..token).fold(self.starts[vector], |starts, _| starts & (starts - 1));
        vector * width + starts.trailing_zeros() as usize
    }
}

/// A bit for each byte of a vector that is in a comment.
#[inline(always)]
fn comments(hashes: u64, line_ends: u64, width: usize, in_comment: &mut bool) -> u64 {
    // `lines` is a run of ones for each line. Adding a `#`'s bit carries through the run, and flips it to the line end.
    let lines = u128::from(!line_ends & u64::MAX >> (64 - width));
    let openings = (u128::from(hashes) | u128::from(*in_comment)) & lines;
    let carried = lines + openings;
    *in_comment = carried >> width != 0;
    ((carried ^ lines | openings) & lines) as u64
}

/// A bit for each byte of the no-break and ideographic spaces that start in a vector.
#[inline(always)]
fn wide_spaces<S: Simd>(simd: S, bytes: &[u8]) -> u128 {
    let is =
        |offset: usize, byte: u8| S::u8s::from_slice(simd, &bytes[offset..][..S::u8s::LEN]).simd_eq(byte);
    let two_bytes = is(0, 0xc2) & is(1, 0xa0);
    let three_bytes =
        is(1, 0x80) & ((is(0, 0xe3) & is(2, 0x80)) | (is(0, 0xe2) & (is(2, 0x87) | is(2, 0xaf))));
    (u128::from(two_bytes.to_bitmask()) * 0b11) | (u128::from(three_bytes.to_bitmask()) * 0b111)
}

/// Gathers every third byte of three vectors, with byte `3 * n` in lane `3 * n % width`. The width is not a multiple
/// of 3, so no two of those bytes share a lane, and two blends are enough.
#[inline(always)]
fn every_third<S: Simd>(simd: S, bytes: &[u8]) -> S::u8s {
    let width = S::u8s::LEN;
    let mut thirds = S::u8s::from_slice(simd, &bytes[..width]);
    for start in [width, 2 * width] {
        let lanes =
            S::mask8s::from_bitmask(simd, 0x9249_2492_4924_9249 << (start.next_multiple_of(3) - start));
        thirds = lanes.select(S::u8s::from_slice(simd, &bytes[start..][..width]), thirds);
    }
    thirds
}
