//! The plain board, and the plain rule of a slide. The tables are built from it, and the lanes tested against it.

use std::{fmt, str::FromStr};

use super::{Cell, Direction, Error, Quoted, Shape, Spawn, push_tiles};

pub(crate) const MAX_SIDE: usize = 8;

/// The largest tile that a board may start with. It keeps every later tile and score within a `u64`.
const MAX_START_TILE: u64 = 1 << 48;

/// Slides a line of exponents toward its first cell, and returns the score.
#[inline]
pub(crate) fn slide_line(line: &mut [u8]) -> u64 {
    let (mut packed, mut score) = (0, 0);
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

/// The tile with this exponent; 0 is an empty cell.
#[inline]
pub(crate) const fn tile_value(exponent: u8) -> u64 {
    (1 << exponent) & !1
}

/// The exponent of 0 or of a power of two from 2 to `max`.
#[inline]
pub(crate) const fn tile_exponent(value: u64, max: u64) -> Option<u8> {
    let is_tile = (value & value.wrapping_sub(1) == 0) & (value != 1) & (value <= max);
    if is_tile { Some(value.trailing_zeros() as u8 % 64) } else { None }
}

/// A board of any size up to 8x8, with no practical limit on its tiles.
///
/// ```
/// use tilt2048_engine::{Direction, Grid};
///
/// let mut grid = Grid::from_values(2, 2, &[32768, 32768, 0, 2])?;
/// assert_eq!(grid.slide(Direction::Left), 65536);
/// assert_eq!(grid.to_string(), "65536 0 2 0");
/// # Ok::<(), tilt2048_engine::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Grid {
    /// Row by row, then zeros.
    exponents: [u8; MAX_SIDE * MAX_SIDE],
    rows: u8,
    cols: u8,
}

impl Grid {
    /// A board from its values, row by row: 0, or a power of two from 2 to 2^48.
    pub fn from_values(rows: usize, cols: usize, values: &[u64]) -> Result<Self, Error> {
        let mut grid = Self::empty(rows, cols)?;
        if values.len() != rows * cols {
            return Err(Error::unexpected(format_args!("{} values", values.len()), rows * cols));
        }
        for (exponent, &value) in grid.exponents.iter_mut().zip(values) {
            *exponent = tile_exponent(value, MAX_START_TILE)
                .ok_or_else(|| Error::unexpected(value, "a tile (0, or a power of two from 2 to 2^48)"))?;
        }
        Ok(grid)
    }

    /// A board from its [`exponents`](Self::exponents), each from 0 to 48.
    pub fn from_exponents(rows: usize, cols: usize, exponents: &[u8]) -> Result<Self, Error> {
        if let Some(exponent) =
            exponents.iter().find(|&&exponent| u32::from(exponent) > MAX_START_TILE.ilog2())
        {
            return Err(Error::unexpected(exponent, "the exponent of a tile (0 to 48)"));
        }
        Self::from_values(rows, cols, &exponents.iter().copied().map(tile_value).collect::<Vec<_>>())
    }

    pub(crate) fn empty(rows: usize, cols: usize) -> Result<Self, Error> {
        if ![rows, cols].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            return Err(Error::unexpected(format_args!("a {rows}x{cols} board"), "sides of 1 to 8"));
        }
        Ok(Self::from_padded(Shape { rows: rows as u8, cols: cols as u8 }, [0; _]))
    }

    /// The exponents past the board's cells must be 0.
    #[inline]
    pub(crate) fn from_padded(Shape { rows, cols }: Shape, exponents: [u8; MAX_SIDE * MAX_SIDE]) -> Self {
        Self { exponents, rows, cols }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.exponents.as_chunks().0.iter().all(|&word| u128::from_le_bytes(word) == 0)
    }

    /// The index of the first cell in which two boards differ.
    #[inline]
    pub(crate) fn first_difference(&self, other: &Self) -> Option<usize> {
        let words = self.exponents.as_chunks().0.iter().zip(other.exponents.as_chunks().0);
        let mut differences =
            words.map(|(&own, &other)| u128::from_le_bytes(own) ^ u128::from_le_bytes(other)).enumerate();
        differences
            .find(|&(_, bits)| bits != 0)
            .map(|(word, bits)| 16 * word + bits.trailing_zeros() as usize / 8)
    }

    pub(crate) fn slid(mut self, direction: Direction) -> Self {
        self.slide(direction);
        self
    }

    #[inline]
    pub(crate) fn from_4x4(cells: [u8; 16]) -> Self {
        let mut exponents = [0; _];
        exponents[..16].copy_from_slice(&cells);
        Self { exponents, rows: 4, cols: 4 }
    }

    /// The exponents, if this is a 4x4 board.
    #[inline]
    pub(crate) fn as_4x4(&self) -> Option<[u8; 16]> {
        self.exponents.first_chunk().copied().filter(|_| (self.rows, self.cols) == (4, 4))
    }

    /// A small board in the top left corner of a 4x4 one.
    #[inline]
    pub(crate) fn embedded(&self) -> [u8; 16] {
        self.as_4x4().unwrap_or_else(|| {
            let mut cells = [0; 16];
            for (index, row) in cells.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                // Past the last row there are only zeros.
                let four =
                    u32::from_le_bytes(std::array::from_fn(|col| self.exponents[index * self.cols() + col]));
                *row = (four & u32::MAX >> (32 - 8 * self.cols())).to_le_bytes();
            }
            cells
        })
    }

    /// The inverse of `embedded`.
    #[inline]
    pub(crate) fn from_embedded(shape: Shape, cells: [u8; 16]) -> Self {
        if shape == Shape::CLASSIC {
            return Self::from_4x4(cells);
        }
        let mut grid = Self { exponents: [0; _], rows: shape.rows, cols: shape.cols };
        for (index, row) in cells.as_chunks::<4>().0.iter().enumerate() {
            // Each row overwrites the empty cells that the one before has past its end.
            grid.exponents[index * usize::from(shape.cols)..][..4].copy_from_slice(row);
        }
        grid
    }

    #[inline]
    pub(crate) fn shape(&self) -> Shape {
        Shape { rows: self.rows, cols: self.cols }
    }

    /// Its height.
    pub fn rows(&self) -> usize {
        self.rows.into()
    }

    /// Its width.
    pub fn cols(&self) -> usize {
        self.cols.into()
    }

    /// The exponent of each tile, row by row: 1 for a 2, 2 for a 4, and 0 for an empty cell.
    #[inline]
    pub fn exponents(&self) -> &[u8] {
        &self.exponents[..self.rows() * self.cols()]
    }

    /// The tiles, row by row; 0 is an empty cell.
    #[inline]
    pub fn values(&self) -> impl ExactSizeIterator<Item = u64> + Clone + '_ {
        self.exponents().iter().copied().map(tile_value)
    }

    /// The largest tile, or 0 on an empty board.
    pub fn max_tile(&self) -> u64 {
        tile_value(self.exponents.into_iter().fold(0, u8::max))
    }

    /// Slides the tiles, and returns the score.
    pub fn slide(&mut self, direction: Direction) -> u64 {
        self.slide_by(direction, slide_line)
    }

    /// The same, with any way to slide a line toward its first cell.
    #[inline(always)]
    pub(crate) fn slide_by(&mut self, direction: Direction, slide_line: impl Fn(&mut [u8]) -> u64) -> u64 {
        // With the commonest size as constants, the compiler unrolls the loops.
        match (self.rows(), self.cols()) {
            (4, 4) => self.slide_lines(4, 4, direction, slide_line),
            (rows, cols) => self.slide_lines(rows, cols, direction, slide_line),
        }
    }

    #[inline(always)]
    fn slide_lines(
        &mut self,
        rows: usize,
        cols: usize,
        direction: Direction,
        slide_line: impl Fn(&mut [u8]) -> u64,
    ) -> u64 {
        let (lines, length, across, along) =
            if direction.is_vertical() { (cols, rows, 1, cols) } else { (rows, cols, cols, 1) };
        let mut score = 0;
        for number in 0..lines {
            // The cell that is `depth` cells from the edge that the tiles move toward.
            let index = |depth: usize| {
                number * across + along * if direction.is_ascending() { length - 1 - depth } else { depth }
            };
            let line = &mut [0; MAX_SIDE][..length];
            line.iter_mut().enumerate().for_each(|(depth, tile)| *tile = self.exponents[index(depth)]);
            score += slide_line(line);
            line.iter().enumerate().for_each(|(depth, &tile)| self.exponents[index(depth)] = tile);
        }
        score
    }

    /// Puts a tile on a cell. Returns false, and changes nothing, if the cell is taken or off the board.
    #[must_use]
    pub fn spawn(&mut self, cell: Cell, spawn: Spawn) -> bool {
        let is_free = self.exponents().get(cell.index()) == Some(&0);
        if is_free {
            self.exponents[cell.index()] = spawn.exponent();
        }
        is_free
    }

    /// Spawns on the first free cell from `cell` on, going round at the end, and returns that cell.
    #[inline]
    pub(crate) fn probe(&mut self, cell: Cell, spawn: Spawn) -> Option<Cell> {
        let cells = self.exponents().len() as u8;
        (cell.0..cells).chain(0..cell.0).map(Cell).find(|&cell| self.spawn(cell, spawn))
    }

    /// Whether the board is full and no slide changes it.
    pub fn is_over(&self) -> bool {
        let (tiles, cols) = (self.exponents(), self.cols());
        !tiles.contains(&0)
            && tiles.chunks(cols).all(|row| row.windows(2).all(|pair| pair[0] != pair[1]))
            && tiles.iter().zip(&tiles[cols..]).all(|(above, below)| above != below)
    }

    /// Whether a real game could start here: two tiles, each a 2 or a 4.
    #[inline]
    pub fn is_opening(&self) -> bool {
        let count =
            |cells: &[u8]| cells.iter().map(|&tile| u8::from(tile > 0) + 2 * u8::from(tile > 2)).sum::<u8>();
        // A larger tile counts as three.
        self.as_4x4().map_or_else(|| count(&self.exponents), |cells| count(&cells)) == 2
    }
}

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
        write!(f, "Grid({}x{}: {})", self.rows, self.cols, *self)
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
