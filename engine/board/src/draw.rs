//! A grid as text.

use std::{fmt, io::Write};

use crate::{Grid, tile_value};

/// The values with single spaces between them, or with `{:#}` drawn as a board. A width, as in `{:#2}`, indents
/// the drawing.
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::with_capacity(512);
        if f.alternate() {
            self.draw(f.width().unwrap_or(0), &mut text);
        } else {
            for value in self.values() {
                write!(text, "{value} ").map_err(|_| fmt::Error)?;
            }
        }
        f.write_str(str::from_utf8(text.trim_ascii_end()).map_err(|_| fmt::Error)?)
    }
}

impl Grid {
    /// Appends the lines of a drawn board, each after so many spaces. `{:#}` gives the same, less the last line end.
    pub fn draw(&self, indent: usize, text: &mut Vec<u8>) {
        let width = (self.max_tile().checked_ilog10().unwrap_or(0) as usize + 1).max(4) + 3;
        let top = text.len();
        let line = indent + self.cols() * width + 2;
        text.resize(top + 2 * line, b' ');
        let (rule, row) = text[top..].split_at_mut(line);
        rule[indent..].fill(b'-');
        for joint in (indent..line).step_by(width) {
            rule[joint] = b'+';
            row[joint] = b'|';
        }
        rule[line - 1] = b'\n';
        row[line - 1] = b'\n';
        for _ in 1..self.rows() {
            text.extend_from_within(top..top + 2 * line);
        }
        text.extend_from_within(top..top + line);
        for (row, tiles) in text[top + line..].chunks_mut(2 * line).zip(self.exponents().chunks(self.cols()))
        {
            for (cell, &exponent) in row[indent + 1..].chunks_mut(width).zip(tiles) {
                match PADDED_TILES.get(usize::from(exponent)) {
                    Some(tile) => cell[width - 6..][..4].copy_from_slice(*tile),
                    None => {
                        let digits = tile_value(exponent).to_string().into_bytes();
                        cell[width - 2 - digits.len()..width - 2].copy_from_slice(&digits);
                    }
                }
            }
        }
    }
}

const PADDED_TILES: [&[u8; 4]; 14] = [
    b"    ", b"   2", b"   4", b"   8", b"  16", b"  32", b"  64", b" 128", b" 256", b" 512", b"1024",
    b"2048", b"4096", b"8192",
];

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid({}: {})", self.shape(), *self)
    }
}
