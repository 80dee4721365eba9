//! Takes a record apart with vectors: into its numbers, and the *skeleton* that is left.
//!
//! The skeleton has every byte that is no part of a number, except for padding: a space after a space or after `[`. A
//! byte that follows a number has its top bit set, and so marks a *slot*. The eight bytes before each slot are copied,
//! and those words are then all read at once. With `*` for that bit:
//!
//! ```text
//! {"n": 17, "row": [0, 1024]}   ->   {"n": *, "row": [*, *]}   and   17 0 1024
//! ```
//!
//! A record is a line, and its numbers are runs of digits and dots. A *broad* split costs a little more. It lets a record
//! run on while brackets are open, and it also makes slots of `null`, `None` and the empty cells between two delimiters.

use std::{array, mem, ops::Range};

use fearless_simd::prelude::*;

use crate::format::boards::value::Value;

/// The bit that marks a byte of the skeleton as the one after a number.
pub(super) const SLOT: u8 = 0x80;

/// The bytes before a record that the word of its first number may take in.
pub(super) const LEAD_BYTES: usize = 8;

const BLOCK_BYTES: usize = u64::BITS as usize;
const MAX_BLOCKS: usize = 7;
const MAX_RECORD_BYTES: usize = MAX_BLOCKS * BLOCK_BYTES;

/// Words are copied so many at a time, so that the length of a loop seldom changes.
const GROUP: usize = 4;
const MAX_NUMBERS: usize = MAX_RECORD_BYTES + BLOCK_BYTES;

/// A block, with the lead before it and a word after it.
type Block = [u8; LEAD_BYTES + BLOCK_BYTES + 8];

pub(super) struct Parts {
    /// In a broad split, a record runs on while brackets are open.
    pub(super) joins_lines: bool,
    skeleton: [u8; MAX_RECORD_BYTES + BLOCK_BYTES],
    skeleton_length: usize,
    /// For each block, the bytes that are in the skeleton.
    kept: [u64; MAX_BLOCKS],
    /// First the words, and then their bits as values: `UNREAD` for one that is long, or has any other fraction than `.0`.
    pub(super) numbers: [u64; MAX_NUMBERS],
    pub(super) count: usize,
    pub(super) has_unread: bool,
    pub(super) variations: Variations,
}

bitflags::bitflags! {
    /// The ways in which a record can differ from its skeleton with a number in each slot.
    #[derive(Clone, Copy)]
    pub(super) struct Variations: u8 {
        const PADDING = 1;
        /// A slot has a dot, `null` or `None`.
        const BLANK = 1 << 1;
        /// A slot has nothing.
        const EMPTY = 1 << 2;
    }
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
            joins_lines: true,
            skeleton: [0; _],
            skeleton_length: 0,
            kept: [0; _],
            numbers: [UNREAD; _],
            count: 0,
            has_unread: false,
            variations: Variations::empty(),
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

    /// Takes the record that starts after the lead, and returns its length without its line end, which the skeleton has.
    /// `None` if it is long or not all ASCII.
    #[inline(always)]
    pub(super) fn split<S: Simd, const IS_BROAD: bool>(&mut self, simd: S, text: &[u8]) -> Option<usize> {
        let width = S::u8s::LEN;
        let mut length = 0;
        let mut count = 0;
        let mut depth = 0;
        let mut words = Words::default();
        // The bytes of the whole record that are of each kind, laid over one another.
        let mut found = Marks::default();
        for index in 0..MAX_BLOCKS {
            let block: &Block = text.get(index * BLOCK_BYTES..)?.first_chunk()?;
            let mut marks = Marks::default();
            let mut stop = 0;
            for start in (0..BLOCK_BYTES).step_by(width) {
                let end = length + marks.kept.count_ones() as usize;
                let skeleton = marks.add::<S, IS_BROAD>(simd, block, start, &mut words);
                skeleton.store_slice(&mut self.skeleton[end..][..width]);
                stop =
                    if IS_BROAD && self.joins_lines { marks.end_of_record(depth) } else { marks.line_ends };
                if stop != 0 {
                    break;
                }
                // These line ends are all inside brackets.
                marks.line_ends = 0;
            }
            depth += marks.depth_within(u64::MAX);
            let inside = stop ^ stop.wrapping_sub(1);
            self.kept[index] = marks.kept;
            found.add_inside(&marks, inside);
            length += (marks.kept & inside).count_ones() as usize;
            count = self.copy_words(block, marks.slots & inside, count);
            if stop != 0 {
                self.skeleton_length = length;
                self.count = count;
                self.variations = found.variations();
                if found.dots != 0 {
                    self.read_words::<S, true, IS_BROAD>(simd)
                } else {
                    self.read_words::<S, false, IS_BROAD>(simd)
                }
                return (found.refused == 0).then_some(index * BLOCK_BYTES + stop.trailing_zeros() as usize);
            }
        }
        // A bracket that never closes, such as one in a string, would make every record too long.
        self.joins_lines = false;
        None
    }

    /// Adds to the first `count` words those that end before these bytes, and returns how many there are then.
    #[inline(always)]
    fn copy_words(&mut self, block: &Block, mut ends: u64, count: usize) -> usize {
        let more = ends.count_ones() as usize;
        for group in self.numbers[count..].as_chunks_mut::<GROUP>().0.iter_mut().take(more.div_ceil(GROUP)) {
            for word in group {
                let start = ends.trailing_zeros() as usize;
                *word = u64::from_le_bytes(block[start..start + 8].try_into().expect("eight bytes"));
                ends &= ends.wrapping_sub(1);
            }
        }
        count + more
    }

    #[inline(always)]
    fn read_words<S: Simd, const HAS_DOT: bool, const IS_BROAD: bool>(&mut self, simd: S) {
        let width = S::u64s::LEN;
        let splat = |bits| S::u64s::splat(simd, bits);
        // Whole vectors leave the loop no remainder.
        self.numbers[self.count..][..width].fill(u64::from(b'0') << 56);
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
        self.has_unread = has_unread.any_true();
        if has_blank.any_true() {
            self.variations |= Variations::BLANK;
        }
    }

    /// Where in the record the text after so many bytes of the skeleton starts.
    #[inline(always)]
    pub(super) fn after(&self, bytes: usize) -> usize {
        let Some(mut rank) = bytes.checked_sub(1).map(|rank| rank as u32) else { return 0 };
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

    /// Where in the record the number or the padding is that stands before this byte of the skeleton.
    #[inline(always)]
    pub(super) fn before(&self, index: usize) -> Range<usize> {
        self.after(index)..self.after(index + 1) - 1
    }
}

/// A bit for each byte of a block that is of each kind.
#[derive(Default)]
struct Marks {
    kept: u64,
    slots: u64,
    line_ends: u64,
    padding: u64,
    dots: u64,
    /// A byte beyond ASCII, or the place where a word for nothing touches a number.
    refused: u64,
    words: u64,
    empty_cells: u64,
    opening: u64,
    closing: u64,
}

/// What the words for nothing in one vector reach of the next: a bit for each of their letters, and for the byte after each.
#[derive(Default)]
struct Words {
    covered: u128,
    ended: u128,
}

impl Marks {
    /// Marks one vector of a block, and returns its part of the skeleton.
    #[inline(always)]
    fn add<S: Simd, const IS_BROAD: bool>(
        &mut self,
        simd: S,
        block: &Block,
        start: usize,
        words: &mut Words,
    ) -> S::u8s {
        let here = shifted::<S>(simd, block, start, 0);
        let before = shifted::<S>(simd, block, start, -1);
        let is_line_end = here.simd_eq(b'\n') | here.simd_eq(b'\r');
        let is_padding = here.simd_eq(b' ') & (before.simd_eq(b' ') | before.simd_eq(b'['));
        let mut is_inside = is_in_number::<S>(here);
        let mut is_after = is_in_number::<S>(before);
        if IS_BROAD {
            let may_have_word = (here | 0x20).simd_eq(b'n').any_true();
            let starts = if may_have_word { starts_word::<S>(simd, block, start).to_bitmask() } else { 0 };
            let covered = (u128::from(starts) * 0b1111) | mem::take(&mut words.covered);
            let ended = u128::from(starts) << 4 | mem::take(&mut words.ended);
            *words = Words { covered: covered >> S::u8s::LEN, ended: ended >> S::u8s::LEN };
            if covered | ended != 0 {
                let touches =
                    starts & (is_after.to_bitmask() | ended as u64) | ended as u64 & is_inside.to_bitmask();
                self.refused |= touches << start;
                self.words |= starts << start;
                is_inside |= S::mask8s::from_bitmask(simd, covered as u64);
                is_after |= S::mask8s::from_bitmask(simd, ended as u64);
            }
            let is_empty = is_delimiter::<S>(here) & here.simd_eq(before);
            is_after |= is_empty;
            self.empty_cells |= is_empty.to_bitmask() << start;
            // Square brackets and braces differ in one bit.
            self.opening |= (here | 0x20).simd_eq(b'{').to_bitmask() << start;
            self.closing |= (here | 0x20).simd_eq(b'}').to_bitmask() << start;
        }
        let is_kept = !(is_inside | is_padding);
        let is_slot = is_after & is_kept;
        self.kept |= is_kept.to_bitmask() << start;
        self.slots |= is_slot.to_bitmask() << start;
        self.line_ends |= is_line_end.to_bitmask() << start;
        self.padding |= is_padding.to_bitmask() << start;
        self.dots |= here.simd_eq(b'.').to_bitmask() << start;
        self.refused |= here.bitcast::<S::i8s>().simd_lt(0).to_bitmask() << start;
        (here | is_slot.to_vector().bitcast::<S::u8s>() & SLOT).compress(is_kept)
    }

    /// The line ends from the first one outside all brackets on. `depth` counts those that are open before the block.
    #[inline(always)]
    fn end_of_record(&self, depth: i32) -> u64 {
        let mut ends = self.line_ends;
        while ends != 0 && depth + self.depth_within(ends ^ (ends - 1)) > 0 {
            ends &= ends - 1;
        }
        ends
    }

    /// How many more brackets open than close in these bytes.
    #[inline(always)]
    fn depth_within(&self, bytes: u64) -> i32 {
        (self.opening & bytes).count_ones() as i32 - (self.closing & bytes).count_ones() as i32
    }

    #[inline(always)]
    fn add_inside(&mut self, block: &Self, inside: u64) {
        self.padding |= block.padding & inside;
        self.dots |= block.dots & inside;
        self.refused |= block.refused & inside;
        self.words |= block.words & inside;
        self.empty_cells |= block.empty_cells & inside;
    }

    #[inline(always)]
    fn variations(&self) -> Variations {
        let mut variations = Variations::empty();
        variations.set(Variations::PADDING, self.padding != 0);
        variations.set(Variations::BLANK, self.words != 0);
        variations.set(Variations::EMPTY, self.empty_cells != 0);
        variations
    }
}

/// The vector that lies so many bytes after the one at `start`.
#[inline(always)]
fn shifted<S: Simd>(simd: S, block: &Block, start: usize, bytes: isize) -> S::u8s {
    S::u8s::from_slice(simd, &block[(LEAD_BYTES + start).wrapping_add_signed(bytes)..][..S::u8s::LEN])
}

/// Whether `null` or `None` starts in each lane.
#[inline(always)]
fn starts_word<S: Simd>(simd: S, block: &Block, start: usize) -> S::mask8s {
    let mut is_null = S::mask8s::splat(simd, true);
    let mut is_none = is_null;
    for index in 0..4 {
        let letters = shifted::<S>(simd, block, start, index as isize);
        is_null &= letters.simd_eq(b"null"[index]);
        is_none &= letters.simd_eq(b"None"[index]);
    }
    is_null | is_none
}

#[inline(always)]
fn is_delimiter<S: Simd>(bytes: S::u8s) -> S::mask8s {
    bytes.simd_eq(b',') | bytes.simd_eq(b';') | bytes.simd_eq(b'\t')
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
