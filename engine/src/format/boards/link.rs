//! How one board leads to the next, on a board of any size.

use crate::rules::{Board, Cell, Direction, Grid, MAX_SIDE, Spawn, Step, tile_value};

/// A set of directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Directions(u8);

impl Directions {
    pub(super) const NONE: Self = Self(0);
    pub(super) const ANY: Self = Self(0xf);

    #[inline]
    pub(super) fn matching(mut test: impl FnMut(Direction) -> bool) -> Self {
        Self(Direction::ALL.into_iter().map(|way| u8::from(test(way)) << way as u8).sum())
    }

    #[inline]
    pub(super) fn has(self, direction: Direction) -> bool {
        self.0 >> direction as u8 & 1 != 0
    }

    pub(super) fn count(self) -> u32 {
        self.0.count_ones()
    }

    #[inline]
    pub(super) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Where two directions explain a step, the first of up, right, down and left is taken.
    #[inline]
    pub(super) fn first(self) -> Option<Direction> {
        let from_up = (self.0 | self.0 << 4) >> 1;
        (self != Self::NONE).then(|| Direction::ALL[(from_up.trailing_zeros() as usize + 1) % 4])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Link {
    Same,
    /// A slide in any of these directions, and then a spawn.
    Step(Directions),
    /// The same with no spawn.
    Slide(Directions),
    /// A tile appears and nothing slides.
    Spawn,
    Mismatch,
}

impl Link {
    #[inline]
    pub(super) fn between(last: &Grid, next: &Grid) -> Self {
        match packed(last).zip(packed(next)) {
            Some((last, next)) if last == next => Self::Same,
            Some((last, next)) if let (ways @ Directions(1..), _) = explanations(last, next) => {
                Self::Step(ways)
            }
            _ if !keeps_line_sums(last, next) => Self::Mismatch,
            _ => Self::by_the_plain_rule(last, next),
        }
    }

    fn by_the_plain_rule(last: &Grid, next: &Grid) -> Self {
        if last == next {
            return Self::Same;
        }
        let ways = |leads: fn(&Grid, &Grid) -> bool| {
            let ways = Directions::matching(|way| {
                let slid = last.slid(way);
                slid != *last && leads(&slid, next)
            });
            Some(ways).filter(|&ways| ways != Directions::NONE)
        };
        let link = match sum(next).wrapping_sub(sum(last)) {
            _ if last.shape() != next.shape() => None,
            0 => ways(Grid::eq).map(Self::Slide),
            2 | 4 => (ways(|slid, next| new_tile(slid, next).is_some()).map(Self::Step))
                .or_else(|| new_tile(last, next).map(|_| Self::Spawn)),
            _ => None,
        };
        link.unwrap_or(Self::Mismatch)
    }
}

/// Whether all rows but one, or all columns but one, keep their sums, as they do in a step. It is quicker to see.
fn keeps_line_sums(last: &Grid, next: &Grid) -> bool {
    let (mut changed_rows, mut columns) = (0, [0_u64; MAX_SIDE]);
    for (before, after) in last.exponents().chunks(last.cols()).zip(next.exponents().chunks(last.cols())) {
        let mut row = 0_u64;
        for ((&before, &after), column) in before.iter().zip(after).zip(&mut columns) {
            let change = tile_value(after).wrapping_sub(tile_value(before));
            (row, *column) = (row.wrapping_add(change), column.wrapping_add(change));
        }
        changed_rows += usize::from(row != 0);
    }
    changed_rows <= 1 || columns.iter().filter(|&&change| change != 0).count() <= 1
}

/// The board in a `u64`, if no slide can overflow it.
#[inline(always)]
pub(super) fn packed(grid: &Grid) -> Option<Board> {
    Board::from_exponents(grid.as_4x4()?).filter(|board| !board.may_overflow())
}

/// The directions that explain a step, and for each the bits that its slide leaves to a spawn. It has no branch, since
/// none would be predicted.
#[inline(always)]
fn explanations(last: Board, next: Board) -> (Directions, [u64; 4]) {
    let (slides, mut tiles) = (last.slides(), [0; 4]);
    let ways = Directions::matching(|way| {
        let slid = slides[way as usize].map_or(last, |(slid, _)| slid);
        let difference = slid.bits() ^ next.bits();
        let shift = difference.trailing_zeros() & 60;
        tiles[way as usize] = difference;
        ((difference >> shift).wrapping_sub(1) < 2) & (slid.bits() >> shift & 0xf == 0) & (slid != last)
    });
    (ways, tiles)
}

/// The step in an allowed direction that leads from one board to the other, if one does.
#[inline(always)]
pub(super) fn step(last: &Grid, next: &Grid, allowed: Directions) -> Option<Step> {
    match packed(last).zip(packed(next)) {
        Some((last, next)) => packed_step(last, next, allowed),
        None => plain_step(last, next, allowed),
    }
}

/// The same from a board that no slide can overflow.
#[inline(always)]
pub(super) fn packed_step(last: Board, next: Board, allowed: Directions) -> Option<Step> {
    let (ways, tiles) = explanations(last, next);
    let direction = ways.and(allowed).first()?;
    let place = tiles[direction as usize].trailing_zeros();
    Some(Step { direction, cell: Cell(place as u8 / 4), spawn: Spawn::four_if(place % 4 == 1) })
}

fn plain_step(last: &Grid, next: &Grid, allowed: Directions) -> Option<Step> {
    let Link::Step(ways) = Link::by_the_plain_rule(last, next) else { return None };
    let direction = ways.and(allowed).first()?;
    new_tile(&last.slid(direction), next).map(|(cell, spawn)| Step { direction, cell, spawn })
}

/// The spawn, if that is all that sets two boards of one shape apart.
#[inline(always)]
pub(super) fn new_tile(before: &Grid, after: &Grid) -> Option<(Cell, Spawn)> {
    let cell = Cell(before.first_difference(after)? as u8);
    let (spawn, mut spawned) = (Spawn::four_if(after.exponents().get(cell.index()) == Some(&2)), *before);
    (spawned.spawn(cell, spawn) && spawned == *after).then_some((cell, spawn))
}

pub(super) fn tiles(board: &Grid) -> usize {
    board.exponents().iter().filter(|&&tile| tile != 0).count()
}

pub(super) fn sum(board: &Grid) -> u64 {
    board.exponents().iter().copied().map(tile_value).sum()
}

/// Whether a game may start here. Some logs start one only after its first step.
pub(super) fn is_early(board: &Grid) -> bool {
    tiles(board) <= 3 && sum(board) <= 12
}

/// Whether a board that does not follow the last one starts a new game.
pub(super) fn starts_game(last: &Grid, next: &Grid) -> bool {
    is_early(next) && (sum(next) <= sum(last) || next.shape() != last.shape())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::live::Generator;

    #[test]
    fn the_tables_link_as_the_plain_rule_does() {
        let boards: Vec<Grid> = Generator::new(1).game(0).positions().collect();
        for (index, last) in boards.iter().enumerate() {
            for next in
                boards[index..].iter().take(3).copied().chain(Direction::ALL.map(|way| last.slid(way)))
            {
                assert_eq!(Link::between(last, &next), Link::by_the_plain_rule(last, &next));
                assert_eq!(step(last, &next, Directions::ANY), plain_step(last, &next, Directions::ANY));
            }
        }
    }
}
