//! How one board leads to the next.

use crate::{Board, Cell, Direction, Grid, Spawn, Step, grid::tile_value};

/// The exponents of a 4x4 board.
pub(super) type Cells = [u8; 16];

/// A bit for each direction.
pub(super) type Directions = u8;

pub(super) const ANY_DIRECTION: Directions = 0xf;

/// Where two directions explain a step, the first of these is taken.
const PREFERENCE: [Direction; 4] = [Direction::Up, Direction::Right, Direction::Down, Direction::Left];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Link {
    Step(Step),
    Same,
    NewGame,
    /// With no new tile.
    Slide(Direction),
    /// A tile appeared and nothing slid.
    NoChange,
    /// A step, but in none of the allowed directions.
    Contradiction(Direction),
    Mismatch,
}

impl Link {
    #[inline]
    pub(super) fn between(last: Cells, next: Cells, allowed: Directions) -> Self {
        if last == next {
            return Self::Same;
        }
        if let Some(step) = step(last, next, allowed) {
            return Self::Step(step);
        }
        let slide = || directions(allowed).find(|&direction| slid(last, direction) == next);
        if let Some(step) = step(last, next, !allowed) {
            Self::Contradiction(step.direction)
        } else if is_opening(next)
            && sum(next) <= sum(last)
            && (allowed == ANY_DIRECTION || slide().is_none())
        {
            Self::NewGame
        } else if let Some(direction) = slide() {
            Self::Slide(direction)
        } else if new_tile(last, next).is_some() {
            Self::NoChange
        } else {
            Self::Mismatch
        }
    }
}

/// All the directions that explain a step.
#[inline]
pub(super) fn explanations(last: Cells, next: Cells) -> Directions {
    match Board::from_exponents(last)
        .zip(Board::from_exponents(next))
        .filter(|(last, _)| !last.may_overflow())
    {
        // With no branch, since none would be predicted.
        Some((last, next)) => last.slides().iter().zip(0..).fold(0, |bits, (slide, index)| {
            let slid = slide.map_or(last, |(slid, _)| slid);
            let difference = slid.bits() ^ next.bits();
            let shift = difference.trailing_zeros() & 60;
            let is_spawn = ((difference >> shift).wrapping_sub(1) < 2) & (slid.bits() >> shift & 0xf == 0);
            bits | u8::from(is_spawn & (slid != last)) << index
        }),
        None => {
            let explains =
                |&way: &Direction| slid(last, way) != last && new_tile(slid(last, way), next).is_some();
            Direction::ALL.into_iter().filter(explains).map(|direction| 1 << direction as u8).sum()
        }
    }
}

#[inline]
fn directions(allowed: Directions) -> impl Iterator<Item = Direction> {
    PREFERENCE.into_iter().filter(move |&direction| allowed >> direction as u8 & 1 != 0)
}

#[inline]
fn step(last: Cells, next: Cells, allowed: Directions) -> Option<Step> {
    let direction = directions(allowed & explanations(last, next)).next()?;
    new_tile(slid(last, direction), next).map(|(cell, spawn)| Step { direction, cell, spawn })
}

#[inline(always)]
fn slid(cells: Cells, direction: Direction) -> Cells {
    match Board::from_exponents(cells).map(|board| board.slide(direction)) {
        Some(Ok((board, _))) => board.exponents(),
        _ => {
            let mut grid = Grid::from_4x4(cells);
            grid.slide(direction);
            grid.embedded()
        }
    }
}

/// The spawn, if that is all that sets two boards apart.
#[inline(always)]
fn new_tile(before: Cells, after: Cells) -> Option<(Cell, Spawn)> {
    let difference = u128::from_le_bytes(before) ^ u128::from_le_bytes(after);
    let index = difference.trailing_zeros() as usize / 8;
    let exponent = difference.checked_shr(8 * index as u32)?;
    (matches!(exponent, 1 | 2) && before[index] == 0)
        .then(|| (Cell(index as u8), Spawn::four_if(exponent == 2)))
}

/// Some logs start a game only after its first step.
fn is_opening(cells: Cells) -> bool {
    cells.iter().filter(|&&tile| tile != 0).count() <= 3 && sum(cells) <= 12
}

fn sum(cells: Cells) -> u64 {
    cells.into_iter().map(tile_value).sum()
}
