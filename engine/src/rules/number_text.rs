//! Tiles and other numbers as text. Formatting a board's numbers would take longer than playing a short game.

use super::grid::tile_value;

/// Tiles up to 131072, the most that a 4x4 game can make, are in the table.
const SHORT_EXPONENTS: usize = 18;
const PAIR_BYTES: usize = 16;
const BLOCK_TILES: usize = 16;

/// For two exponents, at the index that has the first in its low five bits: each tile with a separator after it,
/// and in the last byte their length.
#[repr(align(16))]
struct Pairs([[u8; PAIR_BYTES]; 1 << 10]);

impl Pairs {
    const fn with(separator: u8) -> Self {
        const fn append(text: &mut [u8; PAIR_BYTES], exponent: usize, separator: u8) {
            let mut value = tile_value(exponent as u8);
            let (start, digits) = (text[PAIR_BYTES - 1] as usize, (value | 1).ilog10() as usize + 1);
            (text[start + digits], text[PAIR_BYTES - 1]) = (separator, (start + digits + 1) as u8);
            let mut end = start + digits;
            while end > start {
                (text[end - 1], value, end) = (b'0' + (value % 10) as u8, value / 10, end - 1);
            }
        }
        let (mut pairs, mut index) = ([[0; _]; _], 0);
        while index < 32 * SHORT_EXPONENTS {
            if index % 32 < SHORT_EXPONENTS {
                append(&mut pairs[index], index % 32, separator);
                append(&mut pairs[index], index / 32, separator);
            }
            index += 1;
        }
        Self(pairs)
    }
}

/// Appends the tile of each exponent, with the separator after it.
#[inline(always)]
pub fn push_tiles<const SEPARATOR: u8>(exponents: &[u8], text: &mut Vec<u8>) {
    const ROOM: usize = BLOCK_TILES / 2 * PAIR_BYTES;
    let (Pairs(pairs), mut rest) = (const { &Pairs::with(SEPARATOR) }, exponents);
    while let Some((block, later)) = rest.split_first_chunk::<BLOCK_TILES>()
        && block.iter().fold(true, |all, &tile| all & (usize::from(tile) < SHORT_EXPONENTS))
    {
        let start = text.len();
        text.extend_from_slice(&[0; ROOM + PAIR_BYTES]);
        let (room, mut end) = (&mut text[start..][..ROOM + PAIR_BYTES], 0);
        for &[first, second] in block.as_chunks().0 {
            let pair = &pairs[(usize::from(first) | usize::from(second) << 5) % pairs.len()];
            room[end % ROOM..][..PAIR_BYTES].copy_from_slice(pair);
            end += usize::from(pair[PAIR_BYTES - 1]);
        }
        text.truncate(start + end);
        rest = later;
    }
    for &exponent in rest {
        push_number(tile_value(exponent), text);
        text.push(SEPARATOR);
    }
}

/// Appends a number. A short one costs no branch on its length, and no call to copy it.
#[inline(always)]
pub fn push_number(number: u64, text: &mut Vec<u8>) {
    if number >= 100_000_000 {
        return text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }
    // Each line splits every part in two: into fours of digits, into pairs, and into digits.
    let fours = (number / 10_000) | (number % 10_000) << 32;
    let hundreds = (fours * 10_486) >> 20 & 0x0000_007f_0000_007f;
    let pairs = hundreds | (fours - 100 * hundreds) << 16;
    let tens = (pairs * 103) >> 10 & 0x000f_000f_000f_000f;
    let digits = tens | (pairs - 10 * tens) << 8;
    let zeros = (digits | 1 << 56).trailing_zeros() / 8;
    let end = text.len() + 8 - zeros as usize;
    text.extend_from_slice(&((digits | u64::from_le_bytes([b'0'; 8])) >> (8 * zeros)).to_le_bytes());
    text.truncate(end);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_pushed_as_it_is_formatted() {
        for number in (0..10_000).flat_map(|four| [four, four * 10_001, four * 10_000 + 9_999, four << 50]) {
            let mut text = Vec::new();
            push_number(number, &mut text);
            assert_eq!(text, number.to_string().as_bytes());
        }
    }

    #[test]
    fn any_two_tiles_are_pushed_as_they_are_formatted() {
        for (first, second) in (0..=48).flat_map(|first| (0..=48).map(move |second| (first, second))) {
            for count in [1, 9, 16, 25, 64] {
                let (exponents, mut text) = (&[first, second].repeat(32)[..count], b"before ".to_vec());
                push_tiles::<b','>(exponents, &mut text);
                let expected: String =
                    exponents.iter().map(|&tile| format!("{},", tile_value(tile))).collect();
                assert_eq!(text, format!("before {expected}").as_bytes());
            }
        }
    }
}
