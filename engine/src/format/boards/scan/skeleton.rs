//! Takes text apart with vectors: into its numbers, and the *skeleton* that is left.
//!
//! The skeleton has every byte that is no part of a number, except for padding: a space after a space or after `[`. A
//! byte that follows a number has its top bit set, and so marks a *slot*. `words.rs` then reads the numbers of all the
//! slots at once. With `*` for that bit:
//!
//! ```text
//! {"n": 17, "row": [0, 1024]}   ->   {"n": *, "row": [*, *]}   and   17 0 1024
//! ```
//!
//! A number is a run of digits and dots. A *broad* split also makes slots of `null`, `None` and empty cells. Many lines
//! are split at a time, without regard to where they end, so that the loops are long and have few branches.

use std::ops::Range;

use fearless_simd::{mask8x64, prelude::*, u8x64, u64x8};

use super::words::{read_numbers, read_short_numbers};
use crate::format::sift::{sift, write_positions};

/// The bit that marks a byte of the skeleton as the one after a number.
pub(super) const SLOT: u8 = 0x80;

/// The bytes before a number's end that are copied with it. So many must come before the text that is split.
pub(super) const LEAD_BYTES: usize = 8;

pub(super) const BLOCK_BYTES: usize = u64::BITS as usize;
const MAX_BLOCKS: usize = 64;

/// A block, with the lead before it and a word after it.
pub(super) type Block = [u8; LEAD_BYTES + BLOCK_BYTES + 8];

bitflags::bitflags! {
    /// The ways in which a text can differ from its skeleton with a number in each slot.
    #[derive(Clone, Copy, Default)]
    pub(super) struct Variations: u8 {
        const PADDING = 1;
        /// A slot has a dot, `null` or `None`.
        const BLANK = 1 << 1;
        /// A slot has nothing.
        const EMPTY = 1 << 2;
        /// A byte is beyond ASCII, or `null` touches a number. No template allows this.
        const OTHER = 1 << 3;
    }
}

/// A few thousand bytes of text, taken apart. Positions count from the start of the lead.
#[derive(Default)]
pub(super) struct Split {
    /// The first byte stands for the lead.
    pub(super) skeleton: Vec<u8>,
    pub(super) length: usize,
    /// The position of each byte of the skeleton.
    pub(super) positions: Vec<u16>,
    /// For each block, the bytes that are slots, and room for the text of short numbers.
    pub(super) slots: Vec<[u8; 8]>,
    pub(super) words: Vec<[u8; 4]>,
    /// The bits of each slot's `Value`.
    pub(super) numbers: Vec<u64>,
    pub(super) has_unread: bool,
    /// The variations in each block, and in all of them.
    blocks: Vec<Variations>,
    pub(super) variations: Variations,
}

impl Split {
    /// Splits the first blocks after the lead, and returns how many bytes they have.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(&mut self, simd: S, text: &[u8], is_broad: bool) -> usize {
        let blocks = text.array_windows().step_by(BLOCK_BYTES).take(MAX_BLOCKS);
        let room = (blocks.len() + 1) * BLOCK_BYTES;
        self.skeleton.resize(room, 0);
        self.positions.resize(room, LEAD_BYTES as u16 - 1);
        self.numbers.resize(room, 0);
        self.blocks.resize(blocks.len(), Variations::empty());
        let (skeleton, positions) = (&mut self.skeleton[..room], &mut self.positions[..room]);
        let (mut length, mut marks, mut long) = (1, Marks::default(), 0);
        self.slots.clear();
        for (index, (block, variations)) in blocks.zip(&mut self.blocks).enumerate() {
            marks = marks.next(simd, block, is_broad);
            let slot_bits: u8x64<S> = mask8x64::from_bitmask(simd, marks.slots).to_vector().bitcast();
            let words: u64x8<S> = (shifted(simd, block, 0) & !SLOT | slot_bits & SLOT).bitcast();
            write_positions(simd, marks.kept, LEAD_BYTES + index * BLOCK_BYTES, &mut positions[length..]);
            length += sift(simd, words.as_slice(), marks.kept, &mut skeleton[length..]);
            self.slots.push(marks.slots.to_le_bytes());
            (*variations, long) = (marks.variations, long | marks.long);
        }
        (self.length, self.variations) = (length, self.blocks.iter().copied().collect());
        self.has_unread = match long {
            0 => read_short_numbers(simd, text, self),
            _ => read_numbers(simd, text, &self.slots, &mut self.numbers),
        };
        self.blocks.len() * BLOCK_BYTES
    }

    /// The variations in the blocks that hold any of these positions.
    pub(super) fn variations_near(&self, positions: Range<usize>) -> Variations {
        let block = |position: usize| (position - LEAD_BYTES) / BLOCK_BYTES;
        self.blocks[block(positions.start)..=block(positions.end)].iter().copied().collect()
    }

    /// The positions of the padding and the number that stand before this byte of the skeleton.
    pub(super) fn before(&self, index: usize) -> Range<usize> {
        usize::from(self.positions[index - 1]) + 1..self.positions[index].into()
    }
}

/// A bit for each byte of a block that is of each kind.
#[derive(Default)]
struct Marks {
    kept: u64,
    slots: u64,
    dots: u64,
    /// Some byte of each number that has over four, or that has a dot beside another byte.
    long: u64,
    /// The bytes that a slot holds, and the first of each `null` and `None`.
    in_slots: u64,
    nulls: u64,
    variations: Variations,
}

impl Marks {
    /// The marks of the block after this one.
    #[inline(always)]
    fn next<S: Simd>(&self, simd: S, block: &Block, is_broad: bool) -> Self {
        let (here, before) = (shifted(simd, block, 0), shifted(simd, block, -1));
        let dots = here.simd_eq(b'.').to_bitmask();
        let numbers = (here - b'0').simd_le(9).to_bitmask() | dots;
        let padding = (here.simd_eq(b' ') & (before.simd_eq(b' ') | before.simd_eq(b'['))).to_bitmask();
        let (mut nulls, mut empty_cells) = (0, 0);
        if is_broad {
            nulls = starts_of(simd, block, *b"null") | starts_of(simd, block, *b"None");
            let delimiters = here.simd_eq(b',') | here.simd_eq(b';') | here.simd_eq(b'\t');
            empty_cells = (delimiters & here.simd_eq(before)).to_bitmask();
        }
        let after = |own: u64, earlier: u64, bytes: u32| own << bytes | earlier >> (u64::BITS - bytes);
        let after_null = |bytes| after(nulls, self.nulls, bytes);
        let in_nulls = nulls | after_null(1) | after_null(2) | after_null(3);
        let in_slots = numbers | in_nulls;
        let after_slots = after(in_slots, self.in_slots, 1);
        let fifths = (1..5).fold(numbers, |all, bytes| all & after(in_slots, self.in_slots, bytes));
        let long = fifths | dots & after_slots | numbers & after(dots, self.dots, 1);
        let kept = !(in_slots | padding);
        let others = here.simd_gt(0x7f).to_bitmask() | nulls & after_slots | numbers & after_null(4);
        // These are in the order of the bits of `Variations`, which are then set without a branch.
        let kinds = [padding, in_nulls | dots & !after_slots, empty_cells, others];
        let bits = kinds.into_iter().rfold(0, |bits, kind| bits << 1 | u8::from(kind != 0));
        let variations = Variations::from_bits_retain(bits);
        Self { kept, slots: (after_slots | empty_cells) & kept, dots, long, in_slots, nulls, variations }
    }
}

/// The block's bytes, or those that lie so many further on.
#[inline(always)]
fn shifted<S: Simd>(simd: S, block: &Block, bytes: isize) -> u8x64<S> {
    u8x64::from_slice(simd, &block[LEAD_BYTES.wrapping_add_signed(bytes)..][..BLOCK_BYTES])
}

/// The bytes at which this word starts.
#[inline(always)]
fn starts_of<S: Simd>(simd: S, block: &Block, word: [u8; 4]) -> u64 {
    let mut starts = mask8x64::splat(simd, true);
    for (index, letter) in (0..).zip(word) {
        starts &= shifted(simd, block, index).simd_eq(letter);
    }
    starts.to_bitmask()
}
