use std::fmt;

use super::{Direction, Error};

/// A place on a board, counted row by row from the top left.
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

    /// Its number, counted from 1.
    pub const fn number(self) -> usize {
        self.index() + 1
    }

    /// Its place in a board's values, counted from 0.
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

/// Its number.
impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number().fmt(f)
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

    /// 2 or 4.
    pub const fn value(self) -> u64 {
        1 << self.exponent()
    }

    pub(crate) const fn exponent(self) -> u8 {
        self as u8 + 1
    }

    pub(crate) const fn four_if(four: bool) -> Self {
        if four { Self::Four } else { Self::Two }
    }
}

/// A slide, then a spawn.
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

/// A 4x4 step in one byte, `0fddcccc`: a 4 spawns, the direction, the cell's index.
///
/// A bare byte, so that runs of steps load straight into vectors.
pub(crate) type PackedStep = u8;

pub(crate) const CELL_BITS: u8 = 0x0f;
pub(crate) const DIRECTION_SHIFT: u32 = 4;
pub(crate) const FOUR_BIT: u8 = 0x40;
/// Set in a slide that ends a game without a spawn. The fast paths take no such slide, so to them it marks
/// a byte that is no step.
pub(crate) const NO_SPAWN: u8 = 0x80;
pub(crate) const NO_STEP: u8 = NO_SPAWN;

impl Step {
    /// The cell must lie on a 4x4 board.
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
