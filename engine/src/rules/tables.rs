//! What a slide makes of each of the 65,536 rows, built from the plain rule on first use.

use once_cell::sync::Lazy;

use super::{Direction, slide_line};

type RowTable = [u16; 1 << 16];

pub(crate) static TABLES: Lazy<Tables> = Lazy::new(Tables::build);

/// The left table, the right table, and a quarter of each row's score, which is the same both ways.
pub(crate) struct Tables(Box<[RowTable; 3]>);

/// What a row that would make 65536 slides to. No other row with a tile in it slides to nothing.
pub(crate) const OVERFLOW: u16 = 0;

pub(crate) fn unpack(row: u16) -> [u8; 4] {
    [0, 4, 8, 12].map(|shift| (row >> shift & 0xf) as u8)
}

fn reverse(row: u16) -> u16 {
    let swapped = row.swap_bytes();
    (swapped & 0x0f0f) << 4 | swapped >> 4 & 0x0f0f
}

impl Tables {
    pub(crate) fn build() -> Self {
        let mut tables: Box<[RowTable; 3]> = vec![[0; _]; 3].try_into().expect("three tables");
        let [left, right, quarter_scores] = &mut *tables;
        for row in 0..=u16::MAX {
            let mut line = unpack(row);
            // Most rows have no gap and no pair, and the rule need not be asked.
            let is_stuck = !line.contains(&0) && line.array_windows().all(|[left, right]| left != right);
            let score = if is_stuck { 0 } else { slide_line(&mut line) };
            let slid = if line.contains(&16) {
                OVERFLOW
            } else {
                line.iter().rfold(0, |row, &tile| row << 4 | u16::from(tile))
            };
            left[usize::from(row)] = slid;
            right[usize::from(reverse(row))] = reverse(slid);
            quarter_scores[usize::from(row)] = (score / 4) as u16;
        }
        Self(tables)
    }

    /// The table for a direction. Up is left, and down is right, on a transposed board.
    #[inline(always)]
    pub(crate) fn slides(&self, direction: Direction) -> &RowTable {
        self.slides_toward(direction.is_ascending())
    }

    /// The table for a slide right if `ascending`, and otherwise the one for a slide left.
    #[inline(always)]
    pub(crate) fn slides_toward(&self, ascending: bool) -> &RowTable {
        &self.0[usize::from(ascending)]
    }

    #[inline(always)]
    pub(crate) fn score(&self, row: usize) -> u64 {
        4 * u64::from(self.0[2][row])
    }

    /// Slides a line as the plain `slide_line` does. It calls that function only for a line of more than four cells, or
    /// with two very large tiles.
    #[inline(always)]
    pub(crate) fn slide_line(&self, line: &mut [u8]) -> u64 {
        let largest = line.iter().fold(0, |max, &tile| tile.max(max));
        if line.len() > 4 || (largest >= 15 && line.iter().filter(|&&tile| tile >= 14).count() > 1) {
            return slide_line(line);
        }
        // 15 stands in for a larger tile, as nothing else in the line is or can become that.
        let row = line.iter().rfold(0_u16, |row, &tile| row << 4 | u16::from(tile.min(15)));
        for (tile, slid) in line.iter_mut().zip(unpack(self.0[0][usize::from(row)])) {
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
