//! A grid as text, and back.

use std::{fmt, str::FromStr};

use super::{Error, Grid, Quoted, push_tiles};

/// The values with single spaces between them, or with `{:#}` drawn as a board.
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !f.alternate() {
            let mut text = Vec::new();
            push_tiles::<b' '>(self.exponents(), &mut text);
            return f.write_str(str::from_utf8(text.trim_ascii_end()).map_err(|_| fmt::Error)?);
        }
        // A board is drawn for each illegal game, and `write!` would take longer than playing it.
        let width = (self.max_tile().checked_ilog10().unwrap_or(0) as usize + 1).max(4) + 3;
        let line = self.cols() * width + 2;
        let mut text = vec![b' '; (2 * self.rows() + 1) * line];
        for (number, text) in text.chunks_mut(line).enumerate() {
            let is_rule = number % 2 == 0;
            if is_rule {
                text.fill(b'-');
            }
            text.iter_mut().step_by(width).for_each(|joint| *joint = if is_rule { b'+' } else { b'|' });
            text[line - 1] = b'\n';
        }
        for (cell, value) in self.values().enumerate().filter(|&(_, value)| value > 0) {
            let (mut buffer, end) = (
                itoa::Buffer::new(),
                (cell / self.cols() * 2 + 1) * line + (cell % self.cols() + 1) * width - 1,
            );
            let digits = buffer.format(value).as_bytes();
            text[end - digits.len()..end].copy_from_slice(digits);
        }
        f.write_str(str::from_utf8(&text[..text.len() - 1]).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid({}x{}: {})", self.rows(), self.cols(), *self)
    }
}

/// A 4x4 board from 16 values with white space between them, or one of any shape as `{:#}` draws it.
impl FromStr for Grid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let value =
            |word: &str| word.parse().map_err(|_| Error::unexpected(Quoted(word.as_bytes()), "a tile"));
        if !text.contains('|') {
            return Self::from_values(
                4,
                4,
                &text.split_whitespace().map(value).collect::<Result<Vec<u64>, _>>()?,
            );
        }
        let row = |line: &str| {
            let cells = line.strip_prefix('|').and_then(|line| line.strip_suffix('|'));
            let cells =
                cells.ok_or_else(|| Error::unexpected(Quoted(line.as_bytes()), "a row between bars"))?;
            cells
                .split('|')
                .map(str::trim)
                .map(|word| if word.is_empty() { Ok(0) } else { value(word) })
                .collect()
        };
        let lines =
            text.lines().map(str::trim).filter(|line| line.contains(|character| !"+-".contains(character)));
        let rows: Vec<Vec<u64>> = lines.map(row).collect::<Result<_, _>>()?;
        match rows.iter().find(|row| row.len() != rows[0].len()) {
            Some(odd) => Err(Error::unexpected(format_args!("a row of {} cells", odd.len()), rows[0].len())),
            None => Self::from_values(rows.len(), rows[0].len(), &rows.concat()),
        }
    }
}
