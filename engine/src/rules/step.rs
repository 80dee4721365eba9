use std::{fmt, str::FromStr};

use super::{Direction, Error, Quoted};

/// A place on a board, counted row by row from the top left.
///
/// ```
/// use tilt2048_engine::Cell;
///
/// let cell: Cell = "5".parse()?;
/// assert_eq!((cell.number(), cell.index()), (5, 4));
/// # Ok::<(), tilt2048_engine::Error>(())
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

    /// Fails unless a board of so many cells has this one.
    pub(crate) fn check(self, cells: usize) -> Result<(), Error> {
        if self.index() < cells {
            Ok(())
        } else {
            Err(Error::unexpected(self, format_args!("a cell (1 to {cells})")))
        }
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
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let cell = text.trim().parse().ok().and_then(Self::from_number);
        cell.ok_or_else(|| Error::unexpected(Quoted(text.as_bytes()), "a cell (1 to 64)"))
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
    pub(crate) const fn chance(self) -> f64 {
        match self {
            Self::Two => 0.9,
            Self::Four => 0.1,
        }
    }

    pub(crate) const fn exponent(self) -> u8 {
        self as u8 + 1
    }

    pub(crate) const fn four_if(four: bool) -> Self {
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
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let spawn = Self::ALL.into_iter().find(|spawn| text.trim().parse() == Ok(spawn.value()));
        spawn.ok_or_else(|| Error::unexpected(Quoted(text.as_bytes()), "a spawn value (2 or 4)"))
    }
}

/// A slide, then a spawn.
///
/// ```
/// use tilt2048_engine::{Direction, Spawn, Step};
///
/// let step: Step = "right 5 2".parse()?;
/// assert_eq!((step.direction, step.spawn), (Direction::Right, Spawn::Two));
/// assert_eq!(step.to_string(), "d 5 2");
/// # Ok::<(), tilt2048_engine::Error>(())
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
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let [direction, cell, spawn] = text.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err(Error::unexpected(Quoted(text.as_bytes()), "a step such as `d 5 2`"));
        };
        Ok(Self { direction: direction.parse()?, cell: cell.parse()?, spawn: spawn.parse()? })
    }
}

/// A 4x4 step in one byte, `0fddcccc`: `f` is set if a 4 spawns, `dd` is the direction's number, and `cccc` is the
/// cell's index.
///
/// It is a plain byte, so that runs of steps load straight into vectors.
pub(crate) type PackedStep = u8;

pub(crate) const CELL_BITS: u8 = 0x0f;
pub(crate) const DIRECTION_SHIFT: u32 = 4;
pub(crate) const FOUR_BIT: u8 = 0x40;
/// Set in a slide that ends a game without a spawn. The fast paths take no such slide, so to them it marks
/// a byte that is no step.
pub(crate) const NO_SPAWN: u8 = 0x80;
pub(crate) const NO_STEP: u8 = NO_SPAWN;

impl Step {
    /// Packs the step into a byte. Its cell must lie on a 4x4 board.
    #[inline]
    pub(crate) const fn pack(self) -> PackedStep {
        debug_assert!(self.cell.0 <= CELL_BITS);
        self.cell.0 | (self.direction as u8) << DIRECTION_SHIFT | (self.spawn as u8 * FOUR_BIT)
    }

    #[inline]
    pub(crate) const fn unpack(packed: PackedStep) -> Self {
        Self {
            direction: Direction::ALL[(packed >> DIRECTION_SHIFT & 3) as usize],
            cell: Cell(packed & CELL_BITS),
            spawn: Spawn::four_if(packed & FOUR_BIT != 0),
        }
    }
}
