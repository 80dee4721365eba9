//! The fast path: reads runs of ordinary steps with vectors, and leaves all else to the plain parser.
//!
//! It works in two passes over a window of text. The first squeezes each token into one byte:
//!
//! ```text
//! d 7 2 w 16 4\r\na 3 2   ->   d 7 2 w ⑥ 4 a 3 2      (⑥ is `6` with its top bit set)
//! ```
//!
//! The second checks those bytes three at a time and packs each three into a step.

use fearless_simd::{Level, dispatch, prelude::*, u8x16};

use crate::{
    Direction,
    format::{Sink, cursor::Cursor},
    step::{DIRECTION_SHIFT, FOUR_BIT, NO_STEP, PackedStep},
};

const WINDOW_BYTES: usize = 8 << 10;
const MIN_VECTOR_BYTES: usize = 16;
const MAX_VECTOR_BYTES: usize = 64;
/// Room for a token in every byte, and for the vectors that overhang the last.
const TOKEN_ROOM: usize = WINDOW_BYTES + 4 * MAX_VECTOR_BYTES;

/// 0, 3, 6 and so on.
const THIRDS: [u8; MAX_VECTOR_BYTES] = {
    let (mut thirds, mut lane) = ([0; _], 0);
    while lane < MAX_VECTOR_BYTES {
        thirds[lane] = 3 * lane as u8;
        lane += 1;
    }
    thirds
};

/// Set in the byte for a token of two characters whose first is `1`.
const TEENS: u8 = 0x80;
/// The byte for a token that is surely no part of an ordinary step.
const OTHER: u8 = 0x7f;

/// The ordinary separators, each at the index of its own low four bits; elsewhere, a byte that has others.
const SEPARATORS: [u8; 16] = [b' ', 0, 0, 0, 0, 0, 0, 0, 0, b'\t', b'\n', b';', b',', b'\r', 0, 0];

/// How many steps the plain parser reads alone after a scan that found none.
const REST_STEPS: u32 = 8;

pub(super) struct Scanner {
    level: Level,
    /// The steps to leave to the plain parser before the next scan.
    resting: u32,
    scratch: Box<Scratch>,
}

#[repr(align(64))]
struct Scratch {
    tokens: [u8; TOKEN_ROOM],
    steps: [PackedStep; TOKEN_ROOM / 3],
    /// For each vector of text, the bytes that gave a token.
    kept: [u64; WINDOW_BYTES / MIN_VECTOR_BYTES],
}

/// What the first pass read.
struct Squeezed {
    vectors: usize,
    tokens: usize,
    /// If not, there is no line end to count.
    has_controls: bool,
}

impl Scanner {
    pub(super) fn new(level: Level) -> Self {
        Self { level, resting: 0, scratch: Box::new(Scratch { tokens: [0; _], steps: [0; _], kept: [0; _] }) }
    }

    /// Reads the step whose direction `cursor` has just passed, and those after it, and returns how many.
    ///
    /// It always leaves the last step of a run to the plain parser: if that step was cut short, its
    /// numbers may really be the start of the next board.
    #[inline]
    pub(super) fn scan(
        &mut self,
        direction: Direction,
        cursor: &mut Cursor<'_>,
        sink: &mut impl Sink,
    ) -> usize {
        if self.resting > 0 || !is_separator(cursor.peek()) {
            self.resting = self.resting.saturating_sub(1);
            return 0;
        }
        let scratch = &mut *self.scratch;
        let (taken, is_run_over) = dispatch!(self.level, simd => scratch.scan(simd, direction, cursor, sink));
        self.resting = if taken == 0 { REST_STEPS } else { is_run_over.into() };
        taken
    }
}

impl Scratch {
    /// Returns the steps taken, and whether the next is the last ordinary one.
    #[inline(always)]
    fn scan<S: Simd>(
        &mut self,
        simd: S,
        direction: Direction,
        cursor: &mut Cursor<'_>,
        sink: &mut impl Sink,
    ) -> (usize, bool) {
        let text = cursor.rest();
        self.tokens[0] = direction.letter() as u8;
        let Squeezed { vectors, tokens, has_controls } = self.squeeze(simd, text);
        let steps = self.pack(simd, tokens / 3);
        let taken = sink.run(&self.steps[..steps.saturating_sub(1)]);
        if taken > 0 {
            let bytes = self.end_of_token(3 * taken - 1, vectors, tokens, S::u8s::LEN);
            cursor.advance_lines(bytes, if has_controls { count_line_ends(simd, text, bytes) } else { 0 });
        }
        (taken, steps < tokens / 3)
    }

    /// The first pass, from the separator at `text[0]`.
    #[inline(always)]
    fn squeeze<S: Simd>(&mut self, simd: S, text: &[u8]) -> Squeezed {
        let width = S::u8s::LEN;
        let text = &text[..text.len().min(WINDOW_BYTES)];
        let (mut vectors, mut tokens, mut lowest) = (0, 1, S::u8s::splat(simd, b' '));
        for (bytes, kept) in text.windows(width + 2).step_by(width).zip(&mut self.kept) {
            let before = S::u8s::from_slice(simd, &bytes[..width]);
            let here = S::u8s::from_slice(simd, &bytes[1..=width]);
            let after = S::u8s::from_slice(simd, &bytes[2..]);
            let (starts, ends) = (separators(simd, before), separators(simd, after));
            // Two characters give one byte. More give several, of which no step can be made.
            let keep = !separators(simd, here) & (starts | !ends);
            let teens = here.simd_eq(b'1').select(after.min(OTHER) | TEENS, S::u8s::splat(simd, OTHER));
            let squeezed = ends.select(here.min(OTHER), teens).compress(keep);
            squeezed.store_slice(&mut self.tokens[tokens..][..width]);
            *kept = keep.to_bitmask();
            tokens += kept.count_ones() as usize;
            vectors += 1;
            lowest = lowest.min(before);
            // No step has a token that starts with 0, and nearly every board has.
            if here.simd_eq(b'0').to_bitmask() & *kept != 0 {
                break;
            }
        }
        Squeezed { vectors, tokens, has_controls: lowest.simd_lt(b' ').any_true() }
    }

    /// The second pass. Returns how many of the first `count` triples are steps, up to the first that is not.
    #[inline(always)]
    fn pack<S: Simd>(&mut self, simd: S, count: usize) -> usize {
        let width = S::u8s::LEN;
        let steps = self.steps.chunks_exact_mut(width).take(count.div_ceil(width));
        for (group, steps) in steps.enumerate() {
            let tokens = &self.tokens[3 * width * group..][..3 * width + 2];
            let (letters, cells) = (every_third(simd, tokens), every_third(simd, &tokens[1..]));
            let packed = pack_steps(simd, letters, cells, every_third(simd, &tokens[2..]));
            let packed = packed.swizzle_dyn(S::u8s::from_slice(simd, &THIRDS[..width]) & (width as u8 - 1));
            packed.store_slice(steps);
            let faults = packed.simd_ge(NO_STEP).to_bitmask();
            if faults != 0 {
                return count.min(group * width + faults.trailing_zeros() as usize);
            }
        }
        count
    }

    /// The offset just past a token of one character, counting back from the end of the first pass.
    #[inline(always)]
    fn end_of_token(&self, token: usize, vectors: usize, tokens: usize, width: usize) -> usize {
        let mut later = (tokens - 1 - token) as u32;
        let mut vector = vectors - 1;
        while later >= self.kept[vector].count_ones() {
            later -= self.kept[vector].count_ones();
            vector -= 1;
        }
        let kept = (0..later).fold(self.kept[vector], |kept, _| kept ^ 1 << kept.ilog2());
        vector * width + kept.ilog2() as usize + 2
    }
}

/// Whether a byte is one of the ordinary separators, which include the line ends.
#[inline]
pub(super) fn is_separator(byte: u8) -> bool {
    SEPARATORS[usize::from(byte & 0xf)] == byte
}

#[inline(always)]
fn separators<S: Simd>(simd: S, bytes: S::u8s) -> S::mask8s {
    S::u8s::block_splat(u8x16::simd_from(simd, SEPARATORS))
        .swizzle_dyn_within_blocks(bytes & 0xf)
        .simd_eq(bytes)
}

/// Every third byte of three vectors. The width is no multiple of 3, so each stays in a lane of its own:
/// byte `3 * n` in lane `3 * n % width`.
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

/// A packed step in each lane, with `NO_STEP` set where the three tokens make none.
#[inline(always)]
fn pack_steps<S: Simd>(simd: S, letters: S::u8s, cells: S::u8s, values: S::u8s) -> S::u8s {
    let (zero, no_step) = (S::u8s::splat(simd, 0), S::u8s::splat(simd, NO_STEP));
    let mut direction = no_step;
    for candidate in Direction::ALL {
        let is_match = (letters | 0x20).simd_eq(candidate.letter() as u8);
        direction = is_match.select(zero + ((candidate as u8) << DIRECTION_SHIFT), direction);
    }
    let (ones, teens) = (cells - b'1', cells - (TEENS | b'0'));
    let cell = ones.simd_le(8).select(ones, teens.simd_le(6).select(teens + 9, no_step));
    let spawn = values.simd_eq(b'2').select(zero, values.simd_eq(b'4').select(zero + FOUR_BIT, no_step));
    direction | cell | spawn
}

/// The line ends in `text[..length]`, where the first pass has read on for at least one more byte.
#[inline(always)]
fn count_line_ends<S: Simd>(simd: S, text: &[u8], length: usize) -> u64 {
    let width = S::u8s::LEN;
    let mut count = 0;
    for start in (0..length).step_by(width) {
        let here = S::u8s::from_slice(simd, &text[start..][..width]);
        if here.simd_le(b'\r').any_true() {
            let after = S::u8s::from_slice(simd, &text[start + 1..][..width]);
            let ends = here.simd_eq(b'\n') | (here.simd_eq(b'\r') & !after.simd_eq(b'\n'));
            count += (ends.to_bitmask() << (64 - width.min(length - start))).count_ones();
        }
    }
    count.into()
}
