use std::{fmt, str::FromStr};

use crate::{BoardError, Direction};

/// A place on a board, counted row by row from the top left.
///
/// ```
/// use tilt2048_board::Cell;
///
/// let cell: Cell = "5".parse()?;
/// assert_eq!((cell.number(), cell.index()), (5, 4));
/// # Ok::<(), tilt2048_board::BoardError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell(pub(crate) u8);

impl Cell {
    /// The cell with this number, counted from 1 as in a script. The largest board has 64.
    pub const fn from_number(number: usize) -> Option<Self> {
        if matches!(number, 1..=64) { Some(Self(number as u8 - 1)) } else { None }
    }

    /// The cell with this index, counted from 0.
    pub const fn from_index(index: usize) -> Option<Self> {
        if index < 64 { Some(Self(index as u8)) } else { None }
    }

    /// The cell's number, counted from 1.
    pub const fn number(self) -> usize {
        self.index() + 1
    }

    /// The cell's index in a board's values, counted from 0.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The cell whose index is the low six bits.
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits % 64)
    }

    /// The cell's index as a byte.
    pub const fn bits(self) -> u8 {
        self.0
    }
}

/// As text, a cell is its number, counted from 1.
impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number().fmt(f)
    }
}

/// As text, a cell is its number, counted from 1.
impl FromStr for Cell {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        let cell = text.trim().parse().ok().and_then(Self::from_number);
        cell.ok_or_else(|| BoardError::unexpected_text(text, "a cell (1 to 64)"))
    }
}

/// The tile that appears after a slide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Spawn {
    /// A 2: nine times in ten in a fair game.
    Two,
    /// A 4.
    Four,
}

impl Spawn {
    /// Both spawns.
    pub const ALL: [Self; 2] = [Self::Two, Self::Four];

    /// The tile's value: 2 or 4.
    pub const fn value(self) -> u64 {
        1 << self.exponent()
    }

    /// The chance of this spawn in a fair game.
    pub const fn chance(self) -> f64 {
        match self {
            Self::Two => 0.9,
            Self::Four => 0.1,
        }
    }

    /// The tile's exponent: 1 or 2.
    pub const fn exponent(self) -> u8 {
        self as u8 + 1
    }

    /// A 4 if `four`, and otherwise a 2.
    pub const fn four_if(four: bool) -> Self {
        if four { Self::Four } else { Self::Two }
    }
}

/// As text, a spawn is `2` or `4`.
impl fmt::Display for Spawn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}

/// As text, a spawn is `2` or `4`.
impl FromStr for Spawn {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        let spawn = Self::ALL.into_iter().find(|spawn| text.trim().parse() == Ok(spawn.value()));
        spawn.ok_or_else(|| BoardError::unexpected_text(text, "a spawn value (2 or 4)"))
    }
}

/// A slide, then a spawn.
///
/// ```
/// use tilt2048_board::{Direction, Spawn, Step};
///
/// let step: Step = "right 5 2".parse()?;
/// assert_eq!((step.direction, step.spawn), (Direction::Right, Spawn::Two));
/// assert_eq!(step.to_string(), "d 5 2");
/// # Ok::<(), tilt2048_board::BoardError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// Which way the tiles slide.
    pub direction: Direction,
    /// Where the new tile appears.
    pub cell: Cell,
    /// The new tile.
    pub spawn: Spawn,
}

/// As in a script: `d 5 2`.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.direction.letter(), self.cell.number(), self.spawn.value())
    }
}

/// A direction, a cell and a spawn, with white space between them.
impl FromStr for Step {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        let [direction, cell, spawn] = text.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err(BoardError::unexpected_text(text, "a step such as `d 5 2`"));
        };
        Ok(Self { direction: direction.parse()?, cell: cell.parse()?, spawn: spawn.parse()? })
    }
}

impl Step {
    /// A step of a 4x4 game in one byte, `0fddcccc`: `f` is set if a 4 spawns, `dd` is the direction's number, and `cccc`
    /// is the cell's index, which must be under 16.
    #[inline]
    pub const fn pack(self) -> u8 {
        debug_assert!(self.cell.0 < 16);
        self.cell.0 | (self.direction as u8) << 4 | (self.spawn as u8) << 6
    }

    /// The inverse of [`pack`](Self::pack). The top bit is ignored.
    #[inline]
    pub const fn unpack(packed: u8) -> Self {
        Self {
            // A loop over steps can be vectorised with a match, and not with an index.
            direction: match packed >> 4 & 3 {
                0 => Direction::Up,
                1 => Direction::Right,
                2 => Direction::Down,
                _ => Direction::Left,
            },
            cell: Cell(packed & 0xf),
            spawn: Spawn::four_if(packed & 1 << 6 != 0),
        }
    }
}
