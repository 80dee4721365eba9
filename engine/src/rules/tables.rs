//! What a slide makes of each of the 65,536 rows. `build.rs` works that out from the plain rule.

use super::{Direction, slide_line};

const TABLE_BYTES: usize = 2 << u16::BITS;

pub(crate) static TABLES: Tables = Tables(*include_bytes!(concat!(env!("OUT_DIR"), "/tables")));

/// The left table, the right table, and a quarter of each row's score, which is the same both ways.
#[repr(align(64))]
pub(crate) struct Tables([u8; 3 * TABLE_BYTES]);

/// A little-endian `u16` for each row.
#[derive(Clone, Copy)]
pub(crate) struct RowTable(&'static [u8; TABLE_BYTES]);

impl RowTable {
    #[inline(always)]
    pub(crate) fn get(self, row: usize) -> u16 {
        u16::from_le_bytes(self.0.as_chunks().0[row])
    }
}

/// What a row that would make 65536 slides to. No other row with a tile in it slides to nothing.
pub(crate) const OVERFLOW: u16 = 0;

pub(crate) fn unpack(row: u16) -> [u8; 4] {
    [0, 4, 8, 12].map(|shift| (row >> shift & 0xf) as u8)
}

impl Tables {
    #[inline(always)]
    fn table(&'static self, index: usize) -> RowTable {
        RowTable(&self.0.as_chunks().0[index])
    }

    /// The table for a direction. Up is left, and down is right, on a transposed board.
    #[inline(always)]
    pub(crate) fn slides(&'static self, direction: Direction) -> RowTable {
        self.slides_toward(direction.is_ascending())
    }

    /// The table for a slide right if `ascending`, and otherwise the one for a slide left.
    #[inline(always)]
    pub(crate) fn slides_toward(&'static self, ascending: bool) -> RowTable {
        self.table(usize::from(ascending))
    }

    #[inline(always)]
    pub(crate) fn score(&'static self, row: usize) -> u64 {
        4 * u64::from(self.table(2).get(row))
    }

    /// Slides a line as the plain `slide_line` does. It calls that function only for a line of more than four cells, or
    /// with two very large tiles.
    #[inline(always)]
    pub(crate) fn slide_line(&'static self, line: &mut [u8]) -> u64 {
        let largest = line.iter().fold(0, |max, &tile| tile.max(max));
        if line.len() > 4 || (largest >= 15 && line.iter().filter(|&&tile| tile >= 14).count() > 1) {
            return slide_line(line);
        }
        // 15 stands in for a larger tile, as nothing else in the line is or can become that.
        let row = line.iter().rfold(0_u16, |row, &tile| row << 4 | u16::from(tile.min(15)));
        for (tile, slid) in line.iter_mut().zip(unpack(self.table(0).get(row.into()))) {
            *tile = std::hint::select_unpredictable(slid == 15, largest.max(15), slid);
        }
        self.score(row.into())
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_with_large_tiles_slides_as_by_the_plain_rule() {
        for (row, length) in (0..1 << 12).flat_map(|row| (1..=4).map(move |length| (row, length))) {
            let mut plain = [0, 3, 6, 9].map(|shift| [0, 1, 13, 14, 15, 16, 17, 40][row >> shift & 7]);
            let mut found = plain;
            assert_eq!(TABLES.slide_line(&mut found[..length]), slide_line(&mut plain[..length]));
            assert_eq!(found, plain);
        }
    }
}
