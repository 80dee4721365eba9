//! The rules read backward: which slide and spawn, if any, lead from one board to another.

use std::hint::select_unpredictable;

use super::{Board, Cell, Direction, Grid, Spawn, Step, tables::slide_rows};

/// A set of directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Directions(u8);

impl Directions {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ANY: Self = Self(0xf);

    #[inline]
    pub(crate) fn matching(mut test: impl FnMut(Direction) -> bool) -> Self {
        Self(Direction::ALL.into_iter().map(|way| u8::from(test(way)) << way as u8).sum())
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Direction> {
        Direction::ALL.into_iter().filter(move |&way| self.0 >> way as u8 & 1 != 0)
    }

    /// The direction, if there is exactly one.
    pub(crate) fn only(self) -> Option<Direction> {
        self.first().filter(|_| self.count() == 1)
    }

    pub(crate) fn count(self) -> u32 {
        self.0.count_ones()
    }

    #[inline]
    pub(crate) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Where two directions explain a step, the first of up, right, down and left is taken.
    #[inline]
    pub(crate) fn first(self) -> Option<Direction> {
        Direction::ALL.get(self.0.trailing_zeros() as usize).copied()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    Same,
    /// A slide in any of these directions, and then a spawn.
    Step(Directions),
    /// A slide in any of these directions, with no spawn.
    Slide(Directions),
    /// A tile appears and nothing slides.
    Spawn,
    Mismatch,
}

impl Link {
    #[inline]
    pub(crate) fn between(last: &Grid, next: &Grid) -> Self {
        match last.as_4x4().and_then(packed).zip(next.as_4x4().and_then(packed)) {
            Some((last, next)) if last == next => Self::Same,
            Some((last, next)) if let (ways @ Directions(1..), _) = explanations(last, next) => {
                Self::Step(ways)
            }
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
        let link = match next.sum().wrapping_sub(last.sum()) {
            _ if last.shape() != next.shape() => None,
            0 => ways(Grid::eq).map(Self::Slide),
            2 | 4 => (ways(|slid, next| new_tile(slid, next).is_some()).map(Self::Step))
                .or_else(|| new_tile(last, next).map(|_| Self::Spawn)),
            _ => None,
        };
        link.unwrap_or(Self::Mismatch)
    }
}

/// The board in a `u64`, if no slide can overflow it.
#[inline(always)]
pub(crate) fn packed(cells: [u8; 16]) -> Option<Board> {
    Board::from_exponents(cells).filter(|board| !board.may_overflow())
}

/// The directions that explain a step, and for each the bits that its slide leaves to a spawn. Those of up and down are
/// transposed. It has no branch, since none would be predicted.
#[inline(always)]
fn explanations(last: Board, next: Board) -> (Directions, [u64; 4]) {
    let turned = [last.transpose(), next.transpose()];
    let (left, right) = (slide_rows(last, false), slide_rows(last, true));
    let (up, down) = (slide_rows(turned[0], false), slide_rows(turned[0], true));
    let mut tiles = [0; 4];
    let ways = Directions::matching(|way| {
        let slid = [up, right, down, left][way as usize];
        let [last, next] = if way.is_vertical() { turned } else { [last, next] };
        tiles[way as usize] = slid.bits() ^ next.bits();
        is_step(last, slid, next)
    });
    (ways, tiles)
}

/// Whether a slide changed the board, and only a spawn sets its result apart from the next board.
#[inline(always)]
fn is_step(last: Board, slid: Board, next: Board) -> bool {
    let difference = slid.bits() ^ next.bits();
    // The lowest bit of each cell that differs in one of its low two.
    let cells = (difference | difference >> 1) & 0x1111_1111_1111_1111;
    let faults = difference & difference.wrapping_sub(1) | slid.bits() & (cells * 0xf);
    (faults == 0) & (cells != 0) & (slid != last)
}

/// The step in an allowed direction that leads from one board to the other, and all such directions. No slide may
/// overflow the first board.
#[inline(always)]
pub(crate) fn packed_step(last: Board, next: Board, allowed: Directions) -> Option<(Step, Directions)> {
    let step = |direction, tile: u64| {
        let place = tile.trailing_zeros();
        Step { direction, cell: Cell::from_bits(place as u8 / 4), spawn: Spawn::four_if(place % 4 == 1) }
    };
    if allowed != Directions::ANY
        && let Some(direction) = allowed.only()
    {
        let (slid, _) = last.slide(direction).ok()?;
        return is_step(last, slid, next).then(|| (step(direction, slid.bits() ^ next.bits()), allowed));
    }
    let (ways, tiles) = explanations(last, next);
    let direction = ways.and(allowed).first()?;
    let mut found = step(direction, tiles[direction as usize]);
    let cell = found.cell.bits();
    found.cell =
        Cell::from_bits(select_unpredictable(direction.is_vertical(), cell % 4 * 4 + cell / 4, cell));
    Some((found, ways.and(allowed)))
}

/// The spawn, if that is all that sets two boards of one shape apart.
#[inline(always)]
pub(crate) fn new_tile(before: &Grid, after: &Grid) -> Option<(Cell, Spawn)> {
    let cell = before.first_difference(after)?;
    let spawn = Spawn::four_if(after.exponents().get(cell.index()) == Some(&2));
    let mut spawned = *before;
    (spawned.spawn(cell, spawn) && spawned == *after).then_some((cell, spawn))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_link_as_the_plain_rule_does() {
        let mut boards: Vec<Grid> = vec!["0 2 0 0  0 0 0 0  0 0 0 0  0 0 2 0".parse().unwrap()];
        for turn in 0..2000 {
            let last = boards[boards.len() - 1];
            let next: Vec<_> = last.moves().flat_map(|(_, slid, _)| slid.spawns()).collect();
            boards.push(next.get(turn * turn % next.len().max(1)).map_or(boards[0], |&(board, _)| board));
        }
        for (index, last) in boards.iter().enumerate() {
            for next in
                boards[index..].iter().take(3).copied().chain(Direction::ALL.map(|way| last.slid(way)))
            {
                assert_eq!(Link::between(last, &next), Link::by_the_plain_rule(last, &next));
                let found = packed_step(
                    packed(last.embedded()).unwrap(),
                    packed(next.embedded()).unwrap(),
                    Directions::ANY,
                );
                assert_eq!(found.is_some(), matches!(Link::between(last, &next), Link::Step(_)));
                for allowed in Direction::ALL.map(|named| Directions::matching(|way| way == named)) {
                    let named = packed_step(
                        packed(last.embedded()).unwrap(),
                        packed(next.embedded()).unwrap(),
                        allowed,
                    );
                    assert_eq!(named.is_some(), found.is_some_and(|(_, ways)| ways.and(allowed) == allowed));
                    if let Some((step, ways)) = named {
                        assert_eq!((ways, ways.only()), (allowed, Some(step.direction)));
                        assert_eq!(
                            new_tile(&last.slid(step.direction), &next),
                            Some((step.cell, step.spawn))
                        );
                    }
                }
                if let Some((step, _)) = found {
                    assert_eq!(new_tile(&last.slid(step.direction), &next), Some((step.cell, step.spawn)));
                }
            }
        }
    }
}
