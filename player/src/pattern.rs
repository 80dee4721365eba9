//! Patterns: the lists of cells that a network has a table for.

use std::{fmt, str::FromStr};

use tilt2048_board::Board;

/// The networks that have a name, with their patterns. All but `6x5` are those of TDL2048+, which puts `patt` after a name.
pub const NAMED_NETWORKS: [(&str, &str); 15] = [
    ("2x4", "0123,4567"),
    ("5x4", "0123,4567,0145,1256,569a"),
    ("4x5", "01234,45678,01245,45689"),
    ("6x5", "01234,45678,01245,45689,89abc,89acd"),
    ("4x6", "012345,456789,012456,45689a"),
    ("5x6", "012345,456789,89abcd,012456,45689a"),
    ("6x6", "012456,456789,012345,234569,01259a,345678"),
    ("7x6", "012456,456789,012345,234569,01259a,345678,134567"),
    ("8x6", "012456,456789,012345,234569,01259a,345678,134567,01489a"),
    ("2x7", "0123456,456789a"),
    ("3x7", "0123456,456789a,89abcde"),
    ("1x8", "01234567"),
    ("2x8", "01234567,456789ab"),
    ("3x8", "01234567,456789ab,0123458c"),
    ("4x8", "01234567,456789ab,01245689,0123458c"),
];

/// One to eight different cells, written in hex with 0 at the top left, such as `01245`.
///
/// Its table has a weight for each combination of tiles on those cells. The first cell's exponent is the lowest
/// four bits of the index, the second cell's the next four, and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// The digits, read as one hexadecimal number.
    number: u32,
    length: u8,
}

/// A text that is not a pattern, or not a list of them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    /// The text is not one to eight different hexadecimal digits.
    #[error(
        "found `{}`, expected a name such as 4x5, 4x6 or 8x6patt, or patterns of one to eight different cells in hex, such as 0123,4567",
        .0.escape_debug()
    )]
    Malformed(String),
    /// The list has this pattern twice.
    #[error("the pattern {0} is listed twice")]
    Repeated(Pattern),
}

/// Two patterns, of which one is a rotation or a reflection of the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the pattern {1} is a rotation or reflection of {0}, which marks a network that does not share symmetries, and this \
     player cannot use one; if each table does serve all eight, give --shared-symmetries (in Python, shared_symmetries=True)"
)]
pub struct Twins(pub Pattern, pub Pattern);

impl Pattern {
    const MAX_CELLS: u8 = 8;

    /// `None` unless the number has that many hexadecimal digits at most, and they all differ.
    pub(crate) fn new(number: u32, length: u8) -> Option<Self> {
        let pattern = Self { number, length };
        let fits = (1..=Self::MAX_CELLS).contains(&length) && u64::from(number) >> (4 * length) == 0;
        let different = || pattern.cells().fold(0_u16, |seen, cell| seen | 1 << cell).count_ones();
        (fits && different() == u32::from(length)).then_some(pattern)
    }

    /// The patterns in a text that has commas or spaces between them. A [name](NAMED_NETWORKS) stands for all of its own.
    ///
    /// # Errors
    ///
    /// If there is no pattern, or one is malformed or comes twice.
    pub fn list(text: &str) -> Result<Vec<Self>, PatternError> {
        let words = text.split([',', ' ']).flat_map(|word| {
            let lowercase = word.trim().to_ascii_lowercase();
            let named = NAMED_NETWORKS.iter().find(|(name, _)| *name == lowercase.trim_end_matches("patt"));
            named.map_or(word, |(_, patterns)| patterns).split(',')
        });
        let mut patterns = Vec::new();
        for word in words.filter(|word| !word.is_empty()) {
            let pattern = word.parse()?;
            if patterns.contains(&pattern) {
                return Err(PatternError::Repeated(pattern));
            }
            patterns.push(pattern);
        }
        if patterns.is_empty() { Err(PatternError::Malformed(text.into())) } else { Ok(patterns) }
    }

    /// Checks that no pattern has the cells of another, turned or mirrored.
    ///
    /// Here each table serves all eight symmetries of its pattern, so a twin adds nothing. Other trainers can give each
    /// symmetry a table of its own, and a weight file does not say so. Twins are the only sign of such a network, which
    /// would play badly here.
    ///
    /// # Errors
    ///
    /// The first two patterns that are twins.
    pub fn check_twins(patterns: &[Self]) -> Result<(), Twins> {
        let shape =
            |pattern: &Self| Board::from_bits(pattern.cells().map(|cell| 1 << (4 * cell)).sum()).canonical();
        let shapes: Vec<Board> = patterns.iter().map(shape).collect();
        for (later, shape) in shapes.iter().enumerate() {
            if let Some(earlier) = shapes[..later].iter().position(|other| other == shape) {
                return Err(Twins(patterns[earlier], patterns[later]));
            }
        }
        Ok(())
    }

    /// Its cells in order, each counted from 0.
    pub fn cells(self) -> impl ExactSizeIterator<Item = usize> {
        (0..self.length).rev().map(move |digit| (self.number >> (4 * digit) & 0xf) as usize)
    }

    /// The number of weights in its table.
    pub const fn weights(self) -> u64 {
        1 << (4 * self.length)
    }

    pub(crate) const fn number(self) -> u32 {
        self.number
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:01$x}", self.number, self.length.into())
    }
}

impl FromStr for Pattern {
    type Err = PatternError;

    fn from_str(text: &str) -> Result<Self, PatternError> {
        let number = u32::from_str_radix(text, 16).ok().filter(|_| !text.starts_with('+'));
        let pattern = number.and_then(|number| Self::new(number, text.len().try_into().ok()?));
        pattern.ok_or_else(|| PatternError::Malformed(text.into()))
    }
}
