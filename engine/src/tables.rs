//! What a slide makes of each of the 65,536 rows, built from the plain rule on first use.

use once_cell::sync::Lazy;

use crate::grid::slide_line;

const ROWS: usize = 1 << 16;

pub(crate) type RowTable = [u16; ROWS];

/// The left table, then the right one. A row that would make 65536 maps to [`OVERFLOW`].
pub(crate) static SLIDES: Lazy<Box<[RowTable; 2]>> = Lazy::new(build_slides);

/// A quarter of each row's score, which is the same to the left and to the right.
pub(crate) static QUARTER_SCORES: Lazy<Box<RowTable>> = Lazy::new(|| {
    let scores: Vec<u16> = (0..=u16::MAX).map(|row| (slide_line(&mut unpack(row)) / 4) as u16).collect();
    scores.try_into().expect("a score for each row")
});

/// No row with a tile in it slides to nothing, so this cannot be mistaken for a result.
pub(crate) const OVERFLOW: u16 = 0;

pub(crate) fn unpack(row: u16) -> [u8; 4] {
    [0, 4, 8, 12].map(|shift| (row >> shift & 0xf) as u8)
}

fn reverse(row: u16) -> u16 {
    let swapped = row.swap_bytes();
    (swapped & 0x0f0f) << 4 | swapped >> 4 & 0x0f0f
}

fn slide_left(row: u16) -> u16 {
    let mut line = unpack(row);
    slide_line(&mut line);
    if line.contains(&16) { OVERFLOW } else { line.iter().rfold(0, |row, &tile| row << 4 | u16::from(tile)) }
}

pub(crate) fn build_slides() -> Box<[RowTable; 2]> {
    let mut tables: Box<[RowTable; 2]> = vec![[0; ROWS]; 2].try_into().expect("two tables");
    let [left, right] = &mut *tables;
    for row in 0..=u16::MAX {
        left[usize::from(row)] = slide_left(row);
        right[usize::from(reverse(row))] = reverse(left[usize::from(row)]);
    }
    tables
}

/// The four rows of a board, top first.
#[inline(always)]
pub(crate) fn rows(bits: u64) -> [usize; 4] {
    [bits as u16 as usize, (bits as u32 >> 16) as usize, (bits >> 32) as u16 as usize, (bits >> 48) as usize]
}

/// The board with these rows, top first.
#[inline(always)]
pub(crate) fn join_rows(rows: [u16; 4]) -> u64 {
    let [a, b, c, d] = rows.map(u64::from);
    (a | b << 16) | (c << 32 | d << 48)
}
