//! The plain rule of a slide, for one row or column. The build script makes the row tables from it.

/// Slides a line of exponents toward its first cell, and returns the score.
#[inline]
pub(crate) fn slide_line(line: &mut [u8]) -> u64 {
    let mut packed = 0;
    let mut score = 0;
    let mut may_merge = false;
    for index in 0..line.len() {
        let tile = std::mem::take(&mut line[index]);
        if tile == 0 {
            continue;
        }
        if may_merge && line[packed - 1] == tile {
            line[packed - 1] = tile + 1;
            score += 1 << (tile + 1);
            may_merge = false;
        } else {
            line[packed] = tile;
            packed += 1;
            may_merge = true;
        }
    }
    score
}
