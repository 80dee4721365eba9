//! Takes a line apart with vectors: into its numbers, and the *skeleton* that is left.
//!
//! In the skeleton, each run of digits and dots is one `0`, and each run of spaces one space. A bit for each byte that
//! ends a number says which eight bytes to copy, and those words are then all read at once.
//!
//! ```text
//! {"n": 17, "row": [0, 1024]}   ->   {"n": 0, "row": [0, 0]}   and   17 0 1024
//! ```

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::format::{boards::value::Value, digits::ONES};

/// What stands for a number.
pub(super) const SLOT: u8 = b'0';

/// The bytes before a line that the word of its first number may take in.
pub(super) const LEAD_BYTES: usize = 8;

const BLOCK_BYTES: usize = u64::BITS as usize;
const MAX_BLOCKS: usize = 7;
pub(super) const MAX_LINE_BYTES: usize = MAX_BLOCKS * BLOCK_BYTES;

/// Words are copied and read so many at a time, so that the length of a loop seldom changes.
const GROUP: usize = 4;
const MAX_NUMBERS: usize = 256;

/// A block, with the lead before it and a word after it.
type Block = [u8; LEAD_BYTES + BLOCK_BYTES + 8];

pub(super) struct Parts {
    skeleton: [u8; MAX_LINE_BYTES + BLOCK_BYTES],
    skeleton_length: usize,
    /// For each block, the bytes that end a run and so have one in the skeleton.
    kept: [u64; MAX_BLOCKS],
    words: [u64; MAX_NUMBERS],
    /// `UNREAD` for one that is long, or has a dot in it.
    pub(super) numbers: [Value; MAX_NUMBERS],
    pub(super) count: usize,
    pub(super) has_unread: bool,
    /// It has two spaces in a row, or a dot by itself.
    pub(super) is_drawn: bool,
}

pub(super) const UNREAD: Value = Value::INEXACT;

impl Parts {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self {
            skeleton: [0; _],
            skeleton_length: 0,
            kept: [0; _],
            words: [0; _],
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

    /// Takes the line that starts after the lead, and returns its length. `None` if it is long or not all ASCII.
    #[inline(always)]
    pub(super) fn split<S: Simd>(&mut self, simd: S, text: &[u8]) -> Option<usize> {
        let (width, mut length, mut count, mut padding) = (S::u8s::LEN, 0, 0, 0);
        for index in 0..MAX_BLOCKS {
            let block: &Block = text.get(index * BLOCK_BYTES..)?.first_chunk()?;
            let (mut kept, mut ends, mut stops, mut spaces) = (0, 0, 0, 0);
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
                spaces |= is_padding.to_bitmask() << start;
                stops |=
                    (here.simd_eq(b'\n') | here.simd_eq(b'\r') | here.simd_ge(0x80)).to_bitmask() << start;
            }
            let in_line = stops.wrapping_sub(1) & !stops;
            (self.kept[index], padding) = (kept, padding | spaces & in_line);
            length += (kept & in_line).count_ones() as usize;
            count = self.copy_words(block, ends & in_line, count);
            if stops != 0 {
                (self.skeleton_length, self.count, self.is_drawn) = (length, count, padding != 0);
                self.read_words();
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
        for group in self.words[count..].as_chunks_mut::<GROUP>().0.iter_mut().take(more.div_ceil(GROUP)) {
            for word in group {
                let start = ends.trailing_zeros() as usize + 1;
                *word = u64::from_le_bytes(block[start..start + 8].try_into().expect("eight bytes"));
                ends &= ends.wrapping_sub(1);
            }
        }
        count + more
    }

    #[inline(always)]
    fn read_words(&mut self) {
        // Whole groups leave the loop no remainder.
        let length = self.count.next_multiple_of(GROUP);
        self.words[self.count..][..GROUP].fill(u64::from(SLOT) << 56);
        let (mut has_unread, mut has_blank) = (0, 0);
        for (number, &word) in self.numbers[..length].iter_mut().zip(&self.words[..length]) {
            *number = last_number(word);
            has_unread |= u64::from(*number == UNREAD);
            has_blank |= u64::from(*number == Value::BLANK);
        }
        (self.has_unread, self.is_drawn) = (has_unread != 0, self.is_drawn || has_blank != 0);
    }

    /// Where in the line the run starts that gave this byte of the skeleton.
    #[inline(always)]
    pub(super) fn start_of(&self, index: usize) -> usize {
        // It follows the end of the run before.
        let Some(mut rank) = index.checked_sub(1).map(|rank| rank as u32) else { return 0 };
        let mut block = 0;
        while rank >= self.kept[block].count_ones() {
            (rank, block) = (rank - self.kept[block].count_ones(), block + 1);
        }
        let mut offset = 0;
        for half in [32, 16, 8, 4, 2, 1] {
            let below = (self.kept[block] << (64 - offset - half)).count_ones();
            offset += if below <= rank { half } else { 0 };
        }
        block * BLOCK_BYTES + offset + 1
    }

    pub(super) fn span_of(&self, index: usize) -> Range<usize> {
        self.start_of(index)..self.start_of(index + 1)
    }
}

#[inline(always)]
fn is_in_number<S: Simd>(bytes: S::u8s) -> S::mask8s {
    (bytes - b'0').simd_le(9) | bytes.simd_eq(b'.')
}

/// The number that a word ends with: up to seven digits, or a dot for a blank. It has no branch and no wide
/// product, so that the compiler can turn it into vectors.
#[inline(always)]
fn last_number(word: u64) -> Value {
    // A BOM may come before a line, and must carry nothing into it.
    let word = word & (ONES * 0x7f);
    let digits = word ^ (ONES * u64::from(b'0'));
    let others = digits.wrapping_add(ONES * 0x76) & (ONES * 0x80);
    let dots = !(word ^ (ONES * u64::from(b'.'))).wrapping_add(ONES * 0x7f) & (ONES * 0x80);
    // The top bit of each byte that comes before the last digits.
    let before = others | others >> 8;
    let before = before | before >> 16;
    let before = before | before >> 32;
    let digits = digits & !before & !before.wrapping_sub(before >> 7);
    let pairs = (digits & 0x00ff_00ff_00ff_00ff) * 10 + (digits >> 8 & 0x00ff_00ff_00ff_00ff);
    let fours = (pairs & 0x0000_ffff_0000_ffff) * 100 + (pairs >> 16 & 0x0000_ffff_0000_ffff);
    let number = Value::short((fours & 0xffff_ffff) * 10_000 + (fours >> 32));
    let is_lone_dot = (dots >> 55 & 0x101 == 0x100) & (others >> 55 & 1 == 1);
    let is_whole = (before != 0) & (dots & !(before >> 8) == 0);
    if is_whole {
        number
    } else if is_lone_dot {
        Value::BLANK
    } else {
        UNREAD
    }
}
