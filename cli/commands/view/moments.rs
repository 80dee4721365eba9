//! The moves of a game that are worth jumping to.

use std::cmp::Reverse;

use serde::Serialize;
use tilt2048_enumerate::Analysis;

use crate::commands::analyse::words;

/// At most this many escapes are listed, and as many pauses.
const MOST: usize = 5;

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Moment {
    /// The move made a tile larger than any before it.
    Tile { at: usize, exponent: u8 },
    /// After move `at`, the board had only `free` free cells, for `moves` moves in a row.
    Escape { at: usize, free: usize, moves: usize },
    /// The player thought for `millis` milliseconds on the board after move `at`.
    Pause { at: usize, millis: u64 },
    /// The move from the board after move `at` was worse than the best. `cost` says so briefly, and `judgement` in full.
    Mistake { at: usize, played: &'static str, best: &'static str, cost: String, judgement: String },
}

/// `positions` has the exponents of the start and of each later board, with so many cells each.
pub(super) fn of(positions: &[u8], cells: usize, millis: &[Option<u64>]) -> Vec<Moment> {
    let boards = || positions.chunks_exact(cells);
    let largest: Vec<u8> = boards().map(|board| board.iter().fold(0, |max, &tile| tile.max(max))).collect();
    let free: Vec<usize> = boards().map(|board| board.iter().filter(|&&tile| tile == 0).count()).collect();
    let tiles = (1..).zip(largest.array_windows()).filter(|(_, [before, after])| after > before);
    let tiles = tiles.map(|(at, &[_, exponent])| Moment::Tile { at, exponent });
    tiles.chain(escapes(&free, cells)).chain(pauses(millis)).collect()
}

pub(super) fn mistakes(analysis: &Analysis) -> impl Iterator<Item = Moment> {
    analysis.mistakes().into_iter().filter_map(|position| {
        Some(Moment::Mistake {
            at: position.move_number as usize - 1,
            played: position.played?.name(),
            best: position.best()?.name(),
            cost: words::cost(&position, analysis.measure())?,
            judgement: words::judgement(&position, analysis.measure())?,
        })
    })
}

/// A squeeze lasts while under a fifth of the cells are free. Of those that end in more room, the narrowest
/// have the fewest free cells, and then the longest run with so few.
fn escapes(free: &[usize], cells: usize) -> impl Iterator<Item = Moment> {
    let is_tight = |free: usize| 5 * free < cells;
    let mut squeezes = Vec::new();
    let mut start = 0;
    for stretch in free.chunk_by(|&a, &b| is_tight(a) == is_tight(b)) {
        let first = start;
        let is_survived = start + stretch.len() < free.len();
        let runs = stretch.chunk_by(usize::eq).scan(first, |at, run| {
            *at += run.len();
            Some((run[0], Reverse(run.len()), *at - run.len()))
        });
        squeezes.extend(runs.min().filter(|_| is_survived && is_tight(stretch[0])));
        start += stretch.len();
    }
    squeezes.sort_unstable();
    squeezes.into_iter().take(MOST).map(|(free, Reverse(moves), at)| Moment::Escape { at, free, moves })
}

fn pauses(millis: &[Option<u64>]) -> impl Iterator<Item = Moment> {
    let known = millis
        .iter()
        .enumerate()
        .filter_map(|(at, millis)| Some((Reverse(millis.filter(|&ms| ms > 0)?), at)));
    let mut pauses: Vec<_> = known.collect();
    pauses.sort_unstable();
    pauses.into_iter().take(MOST).map(|(Reverse(millis), at)| Moment::Pause { at, millis })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_narrowest_escape_comes_first_and_a_last_squeeze_is_none() {
        let found: Vec<_> = escapes(&[14, 3, 2, 4, 1, 0, 1, 5, 0, 2, 0, 0, 4, 0, 0, 0], 16).collect();
        let expected =
            [(10, 0, 2), (5, 0, 1), (2, 2, 1)].map(|(at, free, moves)| Moment::Escape { at, free, moves });
        assert_eq!(found, expected);
    }

    #[test]
    fn a_pause_is_on_the_board_before_its_move() {
        let found: Vec<_> = pauses(&[Some(5), None, Some(90), Some(0)]).collect();
        assert_eq!(found, [Moment::Pause { at: 2, millis: 90 }, Moment::Pause { at: 0, millis: 5 }]);
    }
}
