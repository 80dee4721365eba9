//! The fast path of the formats in which each character is data: a window of a line, a byte for each character.
//!
//! Each vector is loaded twice, one byte apart, so that a lead byte of UTF-8 and its continuation share a lane. The
//! pair becomes one byte there, and the continuations are squeezed out. A format then maps the bytes to steps.

use fearless_simd::prelude::*;

use crate::format::{charset::FLORIN, cursor::Cursor};

pub(super) const WINDOW_BYTES: usize = 2048;

/// This many records are worked on at once. The window has room past the last, so that no loop has a remainder.
pub(super) const GROUP: usize = 32;

/// The characters of a window.
pub(super) struct Window {
    pub(super) codes: [u8; WINDOW_BYTES + 4 * GROUP],
    count: usize,
    /// The number of bytes of text that the characters came from.
    bytes: usize,
}

impl Window {
    pub(super) fn new() -> Self {
        Self { codes: [0; _], count: 0, bytes: 0 }
    }

    /// Takes the next characters, and returns how many: as they are, or from UTF-8 into Windows-1252.
    /// A control character ends them, as does any that cannot be told by a byte.
    #[inline(always)]
    pub(super) fn read<S: Simd>(&mut self, simd: S, cursor: &Cursor<'_>, is_utf8: bool) -> usize {
        let width = S::u8s::LEN;
        let text = cursor.up_to_limit(WINDOW_BYTES);
        // A bit for the first byte of the next vector, if that ends a character.
        let mut count = 0;
        let mut length = 0;
        let mut overhang = 0;
        for bytes in text.windows(width + 1).step_by(width) {
            let here = S::u8s::from_slice(simd, &bytes[..width]);
            let after = S::u8s::from_slice(simd, &bytes[1..]);
            let mut codes = here;
            let mut stops = here.simd_lt(b' ').to_bitmask();
            let mut starts = u64::MAX >> (64 - width);
            if is_utf8 {
                let is_continuation = (here & 0xc0).simd_eq(0x80);
                let is_high = here.simd_eq(0xc3) & (after & 0xc0).simd_eq(0x80);
                let is_low = here.simd_eq(0xc2) & (after & 0xe0).simd_eq(0xa0);
                let is_florin = here.simd_eq(0xc6) & after.simd_eq(0x92);
                let wide = is_florin.select(S::u8s::splat(simd, FLORIN), is_high.select(after | 0x40, after));
                let is_lead = is_high | is_low | is_florin;
                codes = is_lead.select(wide, here).compress(!is_continuation);
                let leads = is_lead.to_bitmask();
                stops |= here.simd_ge(0x80).to_bitmask() & !(leads | leads << 1 | overhang);
                starts &= !is_continuation.to_bitmask();
                overhang = leads >> (width - 1);
            }
            codes.store_slice(&mut self.codes[count..][..width]);
            if stops != 0 {
                count += (starts & ((1 << stops.trailing_zeros()) - 1)).count_ones() as usize;
                length += stops.trailing_zeros() as usize;
                overhang = 0;
                break;
            }
            count += starts.count_ones() as usize;
            length += width;
        }
        self.count = count;
        self.bytes = length + overhang as usize;
        count
    }

    /// Moves the cursor over the first `characters` of the window. Few are ever left over, so it counts back from the
    /// end.
    #[inline(always)]
    pub(super) fn advance(&self, cursor: &mut Cursor<'_>, characters: usize, is_utf8: bool) {
        let text = cursor.rest();
        let mut bytes = self.bytes;
        for _ in characters..self.count {
            bytes -= 1 + usize::from(is_utf8 & !text[bytes - 1].is_ascii());
        }
        cursor.advance(bytes, characters);
    }
}
