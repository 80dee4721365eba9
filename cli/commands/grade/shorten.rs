//! Finds the first step of a game that a program gets wrong, by running it on the game's prefixes.
//!
//! Halving soon finds a prefix that fails, and that passes without its last step. But later slides can undo a fault, as
//! when a tile that merged too early meets its partner anyway. So only a run on each shorter prefix proves that a step is
//! the first, and on a long game that may take hours. Those runs have a time limit, and take the likeliest steps first.

use std::{
    collections::{BTreeSet, HashSet},
    time::{Duration, Instant},
};

use tilt2048_engine::{Direction, Game, Grid, Step};

/// Every prefix of up to this many steps is tried, however long that takes.
const ALWAYS_TRIED: usize = 64;

/// What the search has found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct WrongStep {
    /// The step's number, which is the length of the shortest prefix that has failed.
    pub(super) number: usize,
    /// How many shorter prefixes have not been tried. If none, this is the first wrong step.
    pub(super) untried: usize,
}

/// The whole game must have failed. `fails` runs the prefix of a length, and is told what has been found so far.
pub(super) fn first_wrong_step(
    game: &Game,
    patience: Duration,
    mut fails: impl FnMut(usize, WrongStep) -> bool,
) -> WrongStep {
    let deadline = Instant::now() + patience;
    let mut number = game.steps().len();
    // The lengths below `number` that have passed.
    let mut passed = BTreeSet::new();
    let mut suspects = suspects(game);
    loop {
        let found = WrongStep { number, untried: number.saturating_sub(1 + passed.len()) };
        let longest = passed.last().copied().unwrap_or(0);
        let next = if longest + 1 < number {
            // Doubling comes first, since short prefixes are quick, and a failure may be a timeout.
            Some((2 * longest + 1).min(longest.midpoint(number)))
        } else {
            let suspect = suspects.find(|length| *length < number && !passed.contains(length));
            suspect.filter(|&length| length <= ALWAYS_TRIED || Instant::now() < deadline)
        };
        let Some(length) = next else { return found };
        if fails(length, found) {
            number = length;
            passed.retain(|&shorter| shorter < length);
        } else {
            passed.insert(length);
        }
    }
}

/// The numbers of all steps. First come the early ones, and those that ask something of an engine for the first time.
fn suspects(game: &Game) -> impl Iterator<Item = usize> + use<> {
    let mut seen = HashSet::new();
    let (mut likely, mut others) = (Vec::new(), Vec::new());
    for (number, (board, step)) in (1..).zip(game.positions().zip(game.steps())) {
        let known = seen.len();
        seen.extend(demands(&board, step));
        if number <= ALWAYS_TRIED || seen.len() > known { &mut likely } else { &mut others }.push(number);
    }
    likely.into_iter().chain(others)
}

/// Something that a step asks of an engine. One that gets it right once is likely to do so again.
#[derive(PartialEq, Eq, Hash)]
enum Demand {
    /// A line to slide. Each tile is given by the first place of its equal, and `pair` is the largest that has one.
    Line {
        direction: Direction,
        pattern: [Option<usize>; 4],
        pair: u8,
    },
    Spawn {
        cell: usize,
        value: u64,
        is_taken: bool,
        is_idle: bool,
    },
}

fn demands(board: &Grid, Step { direction, cell, spawn }: Step) -> impl Iterator<Item = Demand> + use<> {
    let rows = if direction.is_vertical() { board.transpose() } else { *board };
    let lines = [0, 4, 8, 12].map(|first| {
        let line = &rows.exponents()[first..][..4];
        let pattern = [0, 1, 2, 3].map(|place| line.iter().position(|&tile| tile > 0 && tile == line[place]));
        let pairs = (0..4).filter(|&place| pattern[place] != Some(place)).map(|place| line[place]);
        Demand::Line { direction, pattern, pair: pairs.max().unwrap_or(0) }
    });
    let slid = board.slid(direction);
    let (is_taken, is_idle) = (slid.tile(cell) != 0, slid == *board);
    lines.into_iter().chain([Demand::Spawn { cell: cell.index(), value: spawn.value(), is_taken, is_idle }])
}

#[cfg(test)]
mod tests {
    use tilt2048_engine::Generator;

    use super::*;

    const AMPLE: Duration = Duration::from_secs(3600);

    #[test]
    fn a_fault_that_later_slides_undo_is_still_the_first() {
        let game = Generator::new(1).game(0).prefix(500);
        for first in [1, 2, 64, 65, 299, 300, 301, 500] {
            let lasting = first.max(300);
            let found = first_wrong_step(&game, AMPLE, |length, _| length == first || length >= lasting);
            assert_eq!(found, WrongStep { number: first, untried: 0 });
        }
    }

    #[test]
    fn with_no_time_left_the_untried_steps_are_counted() {
        let game = Generator::new(1).game(0).prefix(500);
        let mut passed = 0;
        let found = first_wrong_step(&game, Duration::ZERO, |length, _| {
            passed += usize::from(length < 300);
            length >= 300
        });
        assert_eq!(found, WrongStep { number: 300, untried: 299 - passed });
        assert!((64..80).contains(&passed));
    }

    #[test]
    fn the_first_merge_of_a_large_tile_is_among_the_first_suspects() {
        let game = Generator::new(1).reach(16384).unwrap();
        let merge = game.positions().position(|board| board.max_tile() == 8192).unwrap();
        assert!(merge > 2000 && suspects(&game).take(600).any(|number| number == merge));
    }
}
