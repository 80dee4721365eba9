//! The moves of a game that are worth jumping to.

use std::cmp::Reverse;

use serde::Serialize;
use tilt2048_review::analysis::{Analysis, Position};

use super::review::Review;
use crate::commands::analyse::words;

/// At most this many escapes are listed, and as many pauses.
const MOST: usize = 5;

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Moment {
    /// The move made a tile larger than any before it.
    Tile { at: usize, exponent: u8 },
    /// After move `at`, the board had only `free` free cells, for `moves` moves in a row.
    Squeeze { at: usize, free: usize, moves: usize },
    /// The move from the board after move `at` risked the game, which went on. `chance` is that of surviving so
    /// many `spawns`, and `judgement` says so in full.
    Escape { at: usize, played: &'static str, chance: String, spawns: u64, judgement: String },
    /// The player thought for `millis` milliseconds on the board after move `at`.
    Pause { at: usize, millis: u64 },
    /// The move from the board after move `at` was worse than the best. `cost` says so briefly, and `judgement` in full.
    Mistake { at: usize, played: &'static str, best: &'static str, cost: String, judgement: String },
}

/// `positions` has the exponents of the start and of each later board, with so many cells each.
pub(super) fn of(
    positions: &[u8],
    cells: usize,
    millis: &[Option<u64>],
    review: Option<&Review>,
) -> Vec<Moment> {
    let boards = || positions.chunks_exact(cells);
    let largest: Vec<u8> = boards().map(|board| board.iter().fold(0, |max, &tile| tile.max(max))).collect();
    let tiles = (1..).zip(largest.array_windows()).filter(|(_, [before, after])| after > before);
    let tiles = tiles.map(|(at, &[_, exponent])| Moment::Tile { at, exponent });
    let mut moments: Vec<_> = tiles.chain(pauses(millis)).collect();
    if let Some(review) = review {
        moments.extend(mistakes(&review.analysis).chain(escapes(review.survival())));
    } else {
        // Without an analysis, a lack of room is the only sign of risk.
        let free: Vec<usize> =
            boards().map(|board| board.iter().filter(|&&tile| tile == 0).count()).collect();
        moments.extend(squeezes(&free, cells));
    }
    moments
}

fn mistakes(analysis: &Analysis) -> impl Iterator<Item = Moment> {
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

/// The moves with the lowest chance of surviving some spawns, among those that the game did survive for so long.
/// Moves that are closer together than that ran the same risk, and only the worst of them is listed.
fn escapes(survival: &Analysis) -> impl Iterator<Item = Moment> {
    let (measure, game) = (survival.measure(), survival.game());
    let depth = u64::from(measure.depth().expect("the measure is survival"));
    let spawns_survived =
        game.positions().skip(1).take(game.steps().len()).filter(|board| !board.is_over()).count();
    let risk = |position: &Position| {
        position.played.and_then(|way| position.value(way)).map_or(0.0, |chance| 1.0 - chance)
    };
    let mut risky: Vec<_> = survival
        .positions()
        .filter(|position| position.move_number - 1 + depth <= spawns_survived as u64)
        .filter(|position| risk(position) >= position.tolerance())
        .collect();
    risky.sort_by(|a, b| risk(b).total_cmp(&risk(a)));
    let mut narrowest: Vec<Position> = Vec::new();
    for position in risky {
        let is_apart = |other: &Position| other.move_number.abs_diff(position.move_number) >= depth;
        if narrowest.len() < MOST && narrowest.iter().all(is_apart) {
            narrowest.push(position);
        }
    }
    narrowest.into_iter().filter_map(move |position| {
        let played = position.played?;
        let chance = words::figures(&position, measure)[played as usize].clone();
        let judgement = format!("after {played}, {measure} was {chance} at best, and the game went on");
        Some(Moment::Escape {
            at: position.move_number as usize - 1,
            played: played.name(),
            chance,
            spawns: depth,
            judgement,
        })
    })
}

/// A squeeze lasts while under a fifth of the cells are free. Of those that end in more room, the narrowest
/// have the fewest free cells, and then the longest run with so few.
fn squeezes(free: &[usize], cells: usize) -> impl Iterator<Item = Moment> {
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
    squeezes.into_iter().take(MOST).map(|(free, Reverse(moves), at)| Moment::Squeeze { at, free, moves })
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
    fn the_narrowest_squeeze_comes_first_and_a_last_one_is_left_out() {
        let found: Vec<_> = squeezes(&[14, 3, 2, 4, 1, 0, 1, 5, 0, 2, 0, 0, 4, 0, 0, 0], 16).collect();
        let expected =
            [(10, 0, 2), (5, 0, 1), (2, 2, 1)].map(|(at, free, moves)| Moment::Squeeze { at, free, moves });
        assert_eq!(found, expected);
    }

    #[test]
    fn a_pause_is_on_the_board_before_its_move() {
        let found: Vec<_> = pauses(&[Some(5), None, Some(90), Some(0)]).collect();
        assert_eq!(found, [Moment::Pause { at: 2, millis: 90 }, Moment::Pause { at: 0, millis: 5 }]);
    }
}
