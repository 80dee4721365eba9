//! Takes a line apart with vectors: into its numbers, and the *skeleton* that is left.
//!
//! In the skeleton, each run of digits and dots is one `0`, and each run of spaces one space. A bit for each byte that
//! ends a number says which eight bytes to copy, and those words are then all read at once.
//!
//! ```text
//! {"n": 17, "row": [0, 1024]}   ->   {"n": 0, "row": [0, 0]}   and   17 0 1024
//! ```

use std::{array, ops::Range};

use fearless_simd::prelude::*;

use crate::format::boards::value::Value;

/// What stands for a number.
pub(super) const SLOT: u8 = b'0';

/// The bytes before a line that the word of its first number may take in.
pub(super) const LEAD_BYTES: usize = 8;

const BLOCK_BYTES: usize = u64::BITS as usize;
const MAX_BLOCKS: usize = 7;
pub(super) const MAX_LINE_BYTES: usize = MAX_BLOCKS * BLOCK_BYTES;

/// Words are copied so many at a time, so that the length of a loop seldom changes.
const GROUP: usize = 4;
const MAX_NUMBERS: usize = 256;

/// A block, with the lead before it and a word after it.
type Block = [u8; LEAD_BYTES + BLOCK_BYTES + 8];

pub(super) struct Parts {
    skeleton: [u8; MAX_LINE_BYTES + BLOCK_BYTES],
    skeleton_length: usize,
    /// For each block, the bytes that end a run and so have one in the skeleton.
    kept: [u64; MAX_BLOCKS],
    /// First the words, and then their bits as values: `UNREAD` for one that is long, or has any other fraction than `.0`.
    pub(super) numbers: [u64; MAX_NUMBERS],
    pub(super) count: usize,
    pub(super) has_unread: bool,
    /// The line has two spaces in a row, or a dot by itself.
    pub(super) is_drawn: bool,
}

pub(super) const UNREAD: u64 = Value::INEXACT.bits();

/// The skeleton of a template, in whole blocks.
pub(super) struct Skeleton {
    length: usize,
    /// Each block has a mask of the bytes that belong to the skeleton.
    blocks: Vec<([u8; BLOCK_BYTES], u64)>,
}

impl Skeleton {
    pub(super) fn new(bytes: &[u8]) -> Self {
        let block = |bytes: &[u8]| {
            (array::from_fn(|index| *bytes.get(index).unwrap_or(&0)), u64::MAX >> (BLOCK_BYTES - bytes.len()))
        };
        Self { length: bytes.len(), blocks: bytes.chunks(BLOCK_BYTES).map(block).collect() }
    }
}

impl Parts {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self {
            skeleton: [0; _],
            skeleton_length: 0,
            kept: [0; _],
            numbers: [UNREAD; _],
            count: 0,
            has_unread: false,
            is_drawn: false,
        })
    }

    #[inline(always)]
    pub(super) fn skeleton(&self) -> &[u8] {
        &self.skeleton[..self.skeleton_length]
    }

    #[inline(always)]
    pub(super) fn has_skeleton<S: Simd>(&self, simd: S, other: &Skeleton) -> bool {
        if self.skeleton_length != other.length {
            return false;
        }
        let width = S::u8s::LEN;
        let mut differences = 0;
        for (own, (other, counted)) in self.skeleton.as_chunks::<BLOCK_BYTES>().0.iter().zip(&other.blocks) {
            for start in (0..BLOCK_BYTES).step_by(width) {
                let own = S::u8s::from_slice(simd, &own[start..][..width]);
                let other = S::u8s::from_slice(simd, &other[start..][..width]);
                differences |= (!own.simd_eq(other)).to_bitmask() << start & counted;
            }
        }
        differences == 0
    }

    /// Takes the line that starts after the lead, and returns its length. `None` if it is long or not all ASCII.
    #[inline(always)]
    pub(super) fn split<S: Simd>(&mut self, simd: S, text: &[u8]) -> Option<usize> {
        let width = S::u8s::LEN;
        let mut length = 0;
        let mut count = 0;
        let mut padding = 0;
        let mut has_dot = false;
        for index in 0..MAX_BLOCKS {
            let block: &Block = text.get(index * BLOCK_BYTES..)?.first_chunk()?;
            let (mut kept, mut ends, mut stops, mut spaces, mut dots) = (0, 0, 0, 0, 0);
            for start in (0..BLOCK_BYTES).step_by(width) {
                let here = S::u8s::from_slice(simd, &block[LEAD_BYTES + start..][..width]);
                let after = S::u8s::from_slice(simd, &block[LEAD_BYTES + start + 1..][..width]);
                let is_slot = is_in_number::<S>(here);
                let is_padding = here.simd_eq(b' ') & after.simd_eq(b' ');
                let is_kept = !((is_slot & is_in_number::<S>(after)) | is_padding);
                let skeleton = is_slot.select(S::u8s::splat(simd, SLOT), here).compress(is_kept);
                skeleton.store_slice(&mut self.skeleton[length + u64::count_ones(kept) as usize..][..width]);
                kept |= is_kept.to_bitmask() << start;
                ends |= (is_slot & is_kept).to_bitmask() << start;
                dots |= here.simd_eq(b'.').to_bitmask() << start;
                spaces |= is_padding.to_bitmask() << start;
                stops |=
                    (here.simd_eq(b'\n') | here.simd_eq(b'\r') | here.simd_ge(0x80)).to_bitmask() << start;
            }
            let in_line = stops.wrapping_sub(1) & !stops;
            self.kept[index] = kept;
            padding |= spaces & in_line;
            has_dot |= dots & in_line != 0;
            length += (kept & in_line).count_ones() as usize;
            count = self.copy_words(block, ends & in_line, count);
            if stops != 0 {
                self.skeleton_length = length;
                self.count = count;
                self.is_drawn = padding != 0;
                if has_dot {
                    self.read_words::<S, true>(simd)
                } else {
                    self.read_words::<S, false>(simd)
                }
                let end = stops.trailing_zeros() as usize;
                return block[LEAD_BYTES + end].is_ascii().then_some(index * BLOCK_BYTES + end);
            }
        }
        None
    }

    /// Adds to the first `count` words those that end at these bytes, and returns how many there are then.
    #[inline(always)]
    fn copy_words(&mut self, block: &Block, mut ends: u64, count: usize) -> usize {
        let more = ends.count_ones() as usize;
        for group in self.numbers[count..].as_chunks_mut::<GROUP>().0.iter_mut().take(more.div_ceil(GROUP)) {
            for word in group {
                let start = ends.trailing_zeros() as usize + 1;
                *word = u64::from_le_bytes(block[start..start + 8].try_into().expect("eight bytes"));
                ends &= ends.wrapping_sub(1);
            }
        }
        count + more
    }

    #[inline(always)]
    fn read_words<S: Simd, const HAS_DOT: bool>(&mut self, simd: S) {
        let width = S::u64s::LEN;
        let splat = |bits| S::u64s::splat(simd, bits);
        // Whole vectors leave the loop no remainder.
        self.numbers[self.count..][..width].fill(u64::from(SLOT) << 56);
        let (mut has_unread, mut has_blank) =
            (S::mask64s::splat(simd, false), S::mask64s::splat(simd, false));
        for words in self.numbers.chunks_exact_mut(width).take(self.count.div_ceil(width)) {
            let word = S::u64s::from_slice(simd, words);
            let bytes: S::u8s = if HAS_DOT { without_point_zero::<S>(word) } else { word }.bitcast();
            let others: S::u64s = (bytes - b'0').simd_gt(9).to_vector().bitcast();
            // All the bytes that come before the last digits.
            let before = others | others >> 8;
            let before = before | before >> 16;
            let before = before | before >> 32;
            let mut number = join_digits::<S>((bytes - b'0').bitcast::<S::u64s>() & !before);
            let mut is_unread = before.simd_eq(0);
            if HAS_DOT {
                let dots: S::u64s = bytes.simd_eq(b'.').to_vector().bitcast();
                let is_blank = (dots >> 48).simd_eq(0xff00) & (others >> 48).simd_eq(0xffff);
                is_unread |= !(dots & !(before >> 8)).simd_eq(0) & !is_blank;
                number = is_blank.select(splat(Value::BLANK.bits()), number);
                has_blank |= is_blank;
            }
            is_unread.select(splat(UNREAD), number).store_slice(words);
            has_unread |= is_unread;
        }
        self.has_unread = has_unread.any_true();
        self.is_drawn |= has_blank.any_true();
    }

    /// Where in the line the run starts that gave this byte of the skeleton.
    #[inline(always)]
    pub(super) fn start_of(&self, index: usize) -> usize {
        // A run starts just after the end of the run before it.
        let Some(mut rank) = index.checked_sub(1).map(|rank| rank as u32) else { return 0 };
        let mut block = 0;
        while rank >= self.kept[block].count_ones() {
            rank -= self.kept[block].count_ones();
            block += 1;
        }
        let mut offset = 0;
        for half in [32, 16, 8, 4, 2, 1] {
            let below = (self.kept[block] << (64 - offset - half)).count_ones();
            offset += if below <= rank { half } else { 0 };
        }
        block * BLOCK_BYTES + offset + 1
    }

    #[inline(always)]
    pub(super) fn span_of(&self, index: usize) -> Range<usize> {
        self.start_of(index)..self.start_of(index + 1)
    }
}

#[inline(always)]
fn is_in_number<S: Simd>(bytes: S::u8s) -> S::mask8s {
    (bytes - b'0').simd_le(9) | bytes.simd_eq(b'.')
}

/// pandas writes 2 as `2.0` in a column that has a gap. Zeros come in at the front, where they end no number.
#[inline(always)]
fn without_point_zero<S: Simd>(words: S::u64s) -> S::u64s {
    let pair = |text| u64::from(u16::from_le_bytes(text));
    let is_digit: S::u64s = (words.bitcast::<S::u8s>() - b'0').simd_le(9).to_vector().bitcast();
    let is_whole = (words >> 48).simd_eq(pair(*b".0")) & (is_digit >> 40 & 1).simd_eq(1);
    is_whole.select(words << 16 | pair(*b"00"), words)
}

/// Each line joins neighbours: digits into pairs, pairs into fours, and then the two fours.
#[inline(always)]
fn join_digits<S: Simd>(digits: S::u64s) -> S::u64s {
    let pairs = (digits.bitcast::<S::u16s>() * (10 << 8 | 1)) >> 8;
    let fours: S::u64s = ((pairs.bitcast::<S::u32s>() * (100 << 16 | 1)) >> 16).bitcast();
    ((fours.bitcast::<S::u32s>() * 10_000).bitcast::<S::u64s>() & 0xffff_ffff) + (fours >> 32)
}
