use std::{fmt, str::FromStr};

use super::{Error, Quoted};

/// The way a slide moves the tiles.
///
/// ```
/// use tilt2048_engine::Direction;
///
/// assert_eq!(("Left".parse(), "d".parse()), (Ok(Direction::Left), Ok(Direction::Right)));
/// assert_eq!(Direction::Up.opposite().to_string(), "down");
/// ```
// In clockwise order: bit 0 is the axis, and a difference is a number of quarter turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Direction {
    /// `a` in a script.
    Left,
    /// `w` in a script.
    Up,
    /// `d` in a script.
    Right,
    /// `s` in a script.
    Down,
}

/// The order in which players, learning environments and old recordings list them.
pub const CLOCKWISE_FROM_UP: [Direction; 4] =
    [Direction::Up, Direction::Right, Direction::Down, Direction::Left];

impl Direction {
    /// The four directions, clockwise from left.
    pub const ALL: [Self; 4] = [Self::Left, Self::Up, Self::Right, Self::Down];

    /// The other way along its axis.
    #[must_use]
    pub const fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 2]
    }

    /// The letter that a script uses.
    pub const fn letter(self) -> char {
        match self {
            Self::Left => 'a',
            Self::Up => 'w',
            Self::Right => 'd',
            Self::Down => 's',
        }
    }

    /// `left`, `up`, `right` or `down`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Left => "left",
            Self::Up => "up",
            Self::Right => "right",
            Self::Down => "down",
        }
    }

    pub(crate) const fn is_vertical(self) -> bool {
        matches!(self, Self::Up | Self::Down)
    }

    /// Whether tiles move toward the higher cell numbers.
    pub(crate) const fn is_ascending(self) -> bool {
        matches!(self, Self::Right | Self::Down)
    }
}

/// `left`, `up`, `right` or `down`.
impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Its word or its [letter](Self::letter), in any case.
impl FromStr for Direction {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let word = text.trim().to_ascii_lowercase();
        let direction =
            Self::ALL.into_iter().find(|way| word == way.name() || word.chars().eq([way.letter()]));
        direction.ok_or_else(|| {
            Error::unexpected(Quoted(text.as_bytes()), "a direction (w, a, s, d, or the word)")
        })
    }
}
