//! Takes a record apart with vectors: into its numbers, and the *skeleton* that is left.
//!
//! The skeleton has every byte that is no part of a number, except for padding: a space after a space or after `[`. A
//! byte that follows a number has its top bit set, and so marks a *slot*. The eight bytes before each slot are copied,
//! and `words.rs` then reads them all at once. With `*` for that bit:
//!
//! ```text
//! {"n": 17, "row": [0, 1024]}   ->   {"n": *, "row": [*, *]}   and   17 0 1024
//! ```
//!
//! A record is a line, and its numbers are runs of digits and dots. A *broad* split costs a little more. It lets a record
//! run on while brackets are open, and it also makes slots of `null`, `None` and the empty cells between two delimiters.

use std::{array, mem, ops::Range};

use fearless_simd::prelude::*;

use super::words::{Oddities, UNREAD, is_in_number, read_any, read_short};

/// The bit that marks a byte of the skeleton as the one after a number.
pub(super) const SLOT: u8 = 0x80;

/// The bytes before a record that the word of its first number may take in.
pub(super) const LEAD_BYTES: usize = 8;

/// The words for nothing that a broad split makes slots of, and the delimiters between which it finds empty cells.
const NOTHING: [[u8; 4]; 2] = [*b"null", *b"None"];
const DELIMITERS: [u8; 3] = *b",;\t";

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

    /// Whether the record has an open bracket at its end, a word for nothing or an empty cell.
    #[cold]
    pub(super) fn needs_broad_split(&self) -> bool {
        let skeleton = self.skeleton();
        let count =
            |brackets: &[u8]| skeleton.iter().filter(|&&byte| brackets.contains(&(byte & !SLOT))).count();
        count(b"[{") > count(b"]}")
            || skeleton.array_windows().any(|word| NOTHING.contains(word))
            || skeleton
                .array_windows()
                .any(|&[first, second]| first & !SLOT == second && DELIMITERS.contains(&second))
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
        let mut late_words = 0;
        // The bytes of the whole record that are of each kind, laid over one another.
        let mut found = Marks::default();
        let mut in_numbers = 0;
        let mut is_short = true;
        for index in 0..MAX_BLOCKS {
            let block: &Block = text.get(index * BLOCK_BYTES..)?.first_chunk()?;
            let mut marks = Marks::default();
            let mut stop = 0;
            for start in (0..BLOCK_BYTES).step_by(width) {
                let end = length + marks.kept.count_ones() as usize;
                let skeleton = marks.add::<S, IS_BROAD>(simd, block, start, &mut late_words);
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
            let earlier = mem::replace(&mut in_numbers, !(marks.kept | marks.padding) & inside);
            is_short = is_short && are_short(in_numbers, marks.dots & inside, earlier);
            length += (marks.kept & inside).count_ones() as usize;
            count = self.copy_words(block, marks.slots & inside, count);
            if stop != 0 {
                self.skeleton_length = length;
                self.count = count;
                self.variations = found.variations();
                let Oddities { has_unread, has_blank } = if is_short {
                    read_short(simd, &mut self.numbers, count);
                    Oddities { has_unread: false, has_blank: found.dots != 0 }
                } else if found.dots == 0 {
                    read_any::<S, false, IS_BROAD>(simd, &mut self.numbers, count)
                } else {
                    read_any::<S, true, IS_BROAD>(simd, &mut self.numbers, count)
                };
                self.has_unread = has_unread;
                self.variations |= if has_blank { Variations::BLANK } else { Variations::empty() };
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

    /// Where in the record the text after so many bytes of the skeleton starts.
    #[inline(always)]
    pub(super) fn after(&self, bytes: usize) -> usize {
        if bytes <= self.kept[0].trailing_ones() as usize {
            return bytes;
        }
        let mut rank = bytes as u32 - 1;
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

/// Whether each number in a block is a lone dot, or has no dot and at most four bytes. It takes the block's bytes that
/// are in numbers, its dots, and the bytes in numbers of the block before.
#[inline(always)]
fn are_short(in_numbers: u64, dots: u64, earlier: u64) -> bool {
    let pairs = in_numbers & in_numbers >> 1;
    let fives = pairs & pairs >> 2 & in_numbers >> 4;
    // A dot at the very end may have a neighbour in the next block.
    let has_neighbour = in_numbers << 1 | earlier >> 63 | in_numbers >> 1 | 1 << 63;
    (fives | dots & has_neighbour == 0) & (earlier.leading_ones() + in_numbers.trailing_ones() <= 4)
}

impl Marks {
    /// Marks one vector of a block, and returns its part of the skeleton. `late_words` has a bit for each of the four
    /// bytes before the vector at which a word for nothing starts.
    #[inline(always)]
    fn add<S: Simd, const IS_BROAD: bool>(
        &mut self,
        simd: S,
        block: &Block,
        start: usize,
        late_words: &mut u64,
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
            let late = mem::replace(late_words, starts >> (S::u8s::LEN - 4));
            if starts | late != 0 {
                // The letters of each word, and the byte after it.
                let covered = starts.wrapping_mul(0b1111) | (late * 0b1111) >> 4;
                let ended = starts << 4 | late;
                let touches = starts & (is_after.to_bitmask() | ended) | ended & is_inside.to_bitmask();
                self.refused |= touches << start;
                self.words |= starts << start;
                is_inside |= S::mask8s::from_bitmask(simd, covered);
                is_after |= S::mask8s::from_bitmask(simd, ended);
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

/// Whether a word for nothing starts in each lane.
#[inline(always)]
fn starts_word<S: Simd>(simd: S, block: &Block, start: usize) -> S::mask8s {
    let mut is_null = S::mask8s::splat(simd, true);
    let mut is_none = is_null;
    let [null, none] = NOTHING;
    for index in 0..4 {
        let letters = shifted::<S>(simd, block, start, index as isize);
        is_null &= letters.simd_eq(null[index]);
        is_none &= letters.simd_eq(none[index]);
    }
    is_null | is_none
}

#[inline(always)]
fn is_delimiter<S: Simd>(bytes: S::u8s) -> S::mask8s {
    bytes.simd_eq(DELIMITERS[0]) | bytes.simd_eq(DELIMITERS[1]) | bytes.simd_eq(DELIMITERS[2])
}
