//! What a slide makes of each of the 65,536 rows, for a kernel or an evaluation of your own.
//!
//! A row is four exponents in a `u16`, with its left cell in the lowest bits. The tables are worked out from the plain
//! rule when the crate is built.
//!
//! ```
//! use tilt2048_board::tables;
//!
//! // 2 2 0 8 slides left to 4 8 0 0, and scores 4.
//! assert_eq!((tables::slide(0x3011, false), tables::score(0x3011)), (0x0032, 4));
//! ```

use crate::{Board, Direction, Grid, line};

const TABLE_BYTES: usize = 2 << u16::BITS;

/// The left table, the right table, and a quarter of each row's score. Each has a little-endian `u16` for each row.
#[repr(align(64))]
struct Tables([u8; 3 * TABLE_BYTES]);

static TABLES: Tables = Tables(*include_bytes!(concat!(env!("OUT_DIR"), "/tables")));

#[inline(always)]
fn entry(table: usize, row: u16) -> u16 {
    let table: &[u8; TABLE_BYTES] = &TABLES.0.as_chunks().0[table];
    u16::from_le_bytes(table.as_chunks().0[usize::from(row)])
}

/// The row after a slide left or right. One that would make 65536 slides to 0, as no other row with a tile does.
#[inline(always)]
pub fn slide(row: u16, is_to_the_right: bool) -> u16 {
    entry(usize::from(is_to_the_right), row)
}

/// What a row scores when it slides, which is the same both ways.
#[inline(always)]
pub fn score(row: u16) -> u64 {
    4 * u64::from(entry(2, row))
}

/// The board after each of its rows has gone through [`slide`]. Up and down are left and right on a transposed board.
#[inline(always)]
pub fn slide_rows(board: Board, is_to_the_right: bool) -> Board {
    let [a, b, c, d] = board.rows();
    let way = is_to_the_right;
    Board::from_rows([slide(a, way), slide(b, way), slide(c, way), slide(d, way)])
}

/// The exponents of a row, from the left.
#[inline]
pub fn exponents(row: u16) -> [u8; 4] {
    [0, 4, 8, 12].map(|shift| (row >> shift & 0xf) as u8)
}

/// Does what [`Grid::slide`] does, and is faster for lines of up to four cells.
#[inline(always)]
pub fn slide_grid(grid: &mut Grid, direction: Direction) -> u64 {
    grid.slide_by(direction, slide_line)
}

/// Slides a line as the plain rule does. It calls that only for a line of more than four cells, or with two very large
/// tiles.
#[inline(always)]
fn slide_line(line: &mut [u8]) -> u64 {
    let largest = line.iter().fold(0, |max, &tile| tile.max(max));
    if line.len() > 4 || (largest >= 15 && line.iter().filter(|&&tile| tile >= 14).count() > 1) {
        return line::slide_line(line);
    }
    // 15 stands in for a larger tile, as nothing else in the line is or can become that.
    let row = line.iter().rfold(0_u16, |row, &tile| row << 4 | u16::from(tile.min(15)));
    for (tile, slid) in line.iter_mut().zip(exponents(slide(row, false))) {
        *tile = std::hint::select_unpredictable(slid == 15, largest.max(15), slid);
    }
    score(row)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_with_large_tiles_slides_as_by_the_plain_rule() {
        for (row, length) in (0..1 << 12).flat_map(|row| (1..=4).map(move |length| (row, length))) {
            let mut plain = [0, 3, 6, 9].map(|shift| [0, 1, 13, 14, 15, 16, 17, 40][row >> shift & 7]);
            let mut found = plain;
            assert_eq!(slide_line(&mut found[..length]), line::slide_line(&mut plain[..length]));
            assert_eq!(found, plain);
        }
    }
}
