//! The rules read backward: which slide and spawn, if any, lead from one board to another.

use fearless_simd::{Level, prelude::*, u8x16, u8x64};

use super::quartet::{Cells, LAYOUTS, join, slide};
use crate::rules::{Cell, Direction, Grid, Spawn, Step};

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
        let step = last
            .as_4x4()
            .zip(next.as_4x4())
            .and_then(|(last, next)| step_between(last, next, Directions::ANY));
        step.map_or_else(|| Self::by_the_plain_rule(last, next), |(_, ways)| Self::Step(ways))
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

/// The step in an allowed direction that leads from one 4x4 board to the other, and all such directions.
#[inline(always)]
pub(crate) fn step_between(last: Cells, next: Cells, allowed: Directions) -> Option<(Step, Directions)> {
    let [changes, differences, spawns] =
        fearless_simd::dispatch!(Level::new(), simd => compare(simd, last, next));
    let part = |bits: u64, way: Direction| (bits >> (16 * way as u8)) as u16;
    // There is no branch for each direction, since none would be predicted.
    let ways = allowed.and(Directions::matching(|way| {
        let cells = part(differences, way);
        (part(changes, way) != 0) & (cells & cells.wrapping_sub(1) == 0) & (cells & part(spawns, way) != 0)
    }));
    let direction = ways.first()?;
    let cell = LAYOUTS[direction as usize][part(differences, direction).trailing_zeros() as usize % 16] % 16;
    let spawn = Spawn::four_if(next[usize::from(cell)] == 2);
    Some((Step { direction, cell: Cell::from_bits(cell), spawn }, ways))
}

/// Slides a board in all four directions at once. Returns 16 bits for each: of the cells that the slide changes, of those
/// in which the next board differs from its result, and of those that a spawn would explain.
#[inline(always)]
fn compare<S: Simd>(simd: S, last: Cells, next: Cells) -> [u64; 3] {
    let layouts = join(simd, LAYOUTS.each_ref());
    let last = u8x64::block_splat(u8x16::simd_from(simd, last)).swizzle_dyn_within_blocks(layouts);
    let next = u8x64::block_splat(u8x16::simd_from(simd, next)).swizzle_dyn_within_blocks(layouts);
    let slid = slide(last);
    let spawns = slid.simd_eq(0) & (next - 1).simd_le(1);
    [!slid.simd_eq(last).to_bitmask(), !slid.simd_eq(next).to_bitmask(), spawns.to_bitmask()]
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
    fn the_vectors_link_as_the_plain_rule_does() {
        let mut boards: Vec<Grid> = vec!["0 2 0 0  0 0 0 0  32768 0 32768 0  0 0 2 0".parse().unwrap()];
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
                let found = step_between(last.embedded(), next.embedded(), Directions::ANY);
                assert_eq!(found.is_some(), matches!(Link::by_the_plain_rule(last, &next), Link::Step(_)));
                for allowed in Direction::ALL.map(|named| Directions::matching(|way| way == named)) {
                    let named = step_between(last.embedded(), next.embedded(), allowed);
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
