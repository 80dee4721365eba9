//! What the tight and the loose scan share: their result, the test for separators, and packing tokens into steps.

use fearless_simd::{prelude::*, u8x16};

use crate::rules::{DIRECTION_SHIFT, Direction, FOUR_BIT, NO_STEP, PackedStep};

pub(super) const MAX_VECTOR_BYTES: usize = 64;

/// The result of a scan: the valid steps at the start of a text.
pub(super) struct Scanned<'a> {
    pub(super) steps: &'a [PackedStep],
    /// The length of the steps' text, up to the end of the last spawn.
    pub(super) bytes: usize,
    /// Whether the text has a control character. If not, it has no line end to count.
    pub(super) has_controls: bool,
    pub(super) is_ascii: bool,
    /// Whether the scan met nothing unusual, so that another scan is worth trying.
    pub(super) goes_on: bool,
}

/// A lookup table of the one-byte separators other than brackets, indexed by the low four bits of the byte.
const SEPARATORS: [u8; 16] = [b' ', 0, 0, 0, 0, 0, 0, 0, 0, b'\t', b'\n', b';', b',', b'\r', 0, 0];

#[inline(always)]
pub(super) fn look_up<S: Simd>(table: [u8; 16], indices: S::u8s) -> S::u8s {
    S::u8s::block_splat(u8x16::simd_from(indices.token(), table)).swizzle_dyn_within_blocks(indices & 0xf)
}

/// Marks the lanes that hold a separator of one byte, including a line end.
#[inline(always)]
pub(super) fn is_separator<S: Simd>(bytes: S::u8s) -> S::mask8s {
    look_up::<S>(SEPARATORS, bytes).simd_eq(bytes)
}

/// Marks the lanes that hold a letter, or any other ASCII character above the digits.
#[inline(always)]
pub(super) fn are_letters<S: Simd>(bytes: S::u8s) -> S::mask8s {
    bytes.bitcast::<S::i8s>().simd_gt(b'@' as i8)
}

/// Packs a step in each lane, and sets `NO_STEP` where the three tokens are not a valid step. `cells` holds the last
/// digit of each cell's number, and `is_teen` marks the numbers from 10 up.
#[inline(always)]
pub(super) fn pack_steps<S: Simd>(
    letters: S::u8s,
    cells: S::u8s,
    is_teen: S::mask8s,
    spawns: S::u8s,
) -> S::u8s {
    /// Each direction's letter, and its bits, at the index of the letter's low four bits.
    const DIRECTIONS: [[u8; 16]; 2] = {
        let mut tables = [[0; 16]; 2];
        let mut index = 0;
        while index < Direction::ALL.len() {
            let letter = Direction::ALL[index].letter() as usize;
            tables[0][letter % 16] = letter as u8;
            tables[1][letter % 16] = (index as u8) << DIRECTION_SHIFT;
            index += 1;
        }
        tables
    };
    let is_direction = look_up::<S>(DIRECTIONS[0], letters).simd_eq(letters | 0x20);
    // A true mask is -1. So `digit` is 0 to 8 for the cells 1 to 9, and 0 to 6 for the cells 10 to 16.
    let digit = cells - b'1' - bits::<S>(is_teen);
    let is_cell = digit.simd_le(bits::<S>(is_teen) + bits::<S>(is_teen) + 8);
    let is_four = spawns.simd_eq(b'4');
    let is_step = is_direction & is_cell & (is_four | spawns.simd_eq(b'2'));
    look_up::<S>(DIRECTIONS[1], letters)
        | (digit + (bits::<S>(is_teen) & 9))
        | bits::<S>(is_four) & FOUR_BIT
        | !bits::<S>(is_step) & NO_STEP
}

#[inline(always)]
fn bits<S: Simd>(mask: S::mask8s) -> S::u8s {
    mask.to_vector().bitcast()
}
