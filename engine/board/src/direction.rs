use std::{fmt, str::FromStr};

use crate::BoardError;

/// The way a slide moves the tiles.
///
/// ```
/// use tilt2048_board::Direction;
///
/// assert_eq!(("Left".parse(), "d".parse()), (Ok(Direction::Left), Ok(Direction::Right)));
/// assert_eq!(Direction::Up.opposite().to_string(), "down");
/// ```
// The kernels rely on this order. Bit 0 is the axis (set for a horizontal slide), flipping bit 1 gives the opposite
// direction, and the difference of two directions is a number of quarter turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Direction {
    /// Number 0, and `w` in a script.
    Up,
    /// Number 1, and `d` in a script.
    Right,
    /// Number 2, and `s` in a script.
    Down,
    /// Number 3, and `a` in a script.
    Left,
}

impl Direction {
    /// The four directions, clockwise from up. `direction as usize` is an index into this array, and is also the
    /// direction's action in the Python package.
    pub const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];

    /// The opposite direction.
    #[must_use]
    pub const fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 2]
    }

    /// The letter that a script uses.
    pub const fn letter(self) -> char {
        match self {
            Self::Up => 'w',
            Self::Right => 'd',
            Self::Down => 's',
            Self::Left => 'a',
        }
    }

    /// `up`, `right`, `down` or `left`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Up => "up",
            Self::Right => "right",
            Self::Down => "down",
            Self::Left => "left",
        }
    }

    /// Whether it is up or down.
    pub const fn is_vertical(self) -> bool {
        self as u8 & 1 == 0
    }

    /// Whether tiles move toward the higher cell numbers, as they do to the right (1) and down (2).
    pub const fn is_ascending(self) -> bool {
        (self as u8 + 1) & 2 != 0
    }
}

/// `up`, `right`, `down` or `left`.
impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Reads a direction's name or its [letter](Self::letter), in upper or lower case.
impl FromStr for Direction {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        let word = text.trim().to_ascii_lowercase();
        let direction =
            Self::ALL.into_iter().find(|way| word == way.name() || word.chars().eq([way.letter()]));
        direction.ok_or_else(|| BoardError::unexpected_text(text, "a direction (w, a, s, d, or the word)"))
    }
}
