//! Replays 64 ordinary 4x4 games at once. A game's lane is one bit of each word, where in `lanes` it is a byte of each
//! vector.
//!
//! # The problem
//!
//! Nearly all games are 4x4, stay below 65536 and spawn on free cells. The byte lanes handle much more than that, and take
//! over half as long again for a step as a circuit that handles nothing else.
//!
//! # The algorithm
//!
//! Play goes in rounds of 32 steps. After a round, a game leaves its lane if it has ended or has met a step that is not
//! ordinary, and the next waiting game takes the lane. A game leaves with the board from just before that step, so nothing
//! is played twice. Once half the lanes are empty, the byte lanes take over.
//!
//! # An example
//!
//! A game of 70 steps stays for three rounds. If its step 40 makes 65536, it leaves after the second round with the
//! board after step 39, and the byte lanes play the rest.

mod boards;
mod round;

use fearless_simd::{Level, prelude::*};

use self::round::{GAMES, Round, STEPS};
use super::{
    dispatch,
    occupant::{Occupant, prefetch},
    state::Job,
};
use crate::rules::Rules;

/// With fewer games than this, one vector of AVX2 has a byte for each, and the byte lanes are faster.
const MIN_GAMES: usize = 33;

/// Plays 4x4 games that have these rules and no rewards, in the order given. Returns those that the byte lanes
/// should go on with.
pub(super) fn play<'j, 'a>(level: Level, rules: Rules, jobs: Vec<&'j mut Job<'a>>) -> Vec<&'j mut Job<'a>> {
    dispatch!(level, simd => play_with(simd, level, rules, jobs))
}

#[inline(always)]
fn play_with<'j, 'a, S: Simd>(
    simd: S,
    level: Level,
    rules: Rules,
    jobs: Vec<&'j mut Job<'a>>,
) -> Vec<&'j mut Job<'a>> {
    // With narrower vectors the circuit has too few registers, and with wider ones there are 64 byte lanes already.
    if S::u64s::LEN != 4 || jobs.len() < MIN_GAMES {
        return jobs;
    }
    let count = jobs.len();
    let mut waiting = jobs.into_iter();
    let mut passed_on = Vec::new();
    let mut finished = 0;
    let mut round = Round::new();
    let mut occupants: [Option<Occupant<'_, '_>>; GAMES] = [const { None }; _];
    // The sum of the tiles in each game whose tiles are timed.
    let mut tile_sums: [Option<u64>; GAMES] = [None; _];
    loop {
        for (lane, place) in occupants.iter_mut().enumerate() {
            if let Some(occupant) = place {
                let steps = round.good_steps(lane, occupant.rest().len().min(STEPS));
                let fours = round.fours(lane, steps);
                if let Some(sum) = &mut tile_sums[lane] {
                    // A board is slow to get, and cannot have a tile until its tiles add up to as much.
                    *sum += 2 * (steps as u64 + fours);
                    if Some(*sum) >= occupant.watched_tile() {
                        time_tiles(simd, &round, lane, steps, occupant);
                    }
                }
                occupant.pass(steps, fours);
                let has_ended = occupant.rest().is_empty();
                if !has_ended && steps == STEPS {
                    occupant.leave_waypoint(
                        #[inline(always)]
                        || round.board(simd, lane, STEPS).exponents(),
                    );
                    prefetch(occupant.rest());
                    round.set_steps(lane, occupant.rest());
                    continue;
                }
                let board = round.board(simd, lane, steps);
                let Some(job) = place.take().map(|occupant| occupant.leave_with(board)) else {
                    continue;
                };
                // A strict game with small tiles can only have stopped at an illegal step, which its state will explain.
                if has_ended || (rules == Rules::Strict && !board.may_overflow()) {
                    finished += 1;
                } else {
                    passed_on.push(job);
                }
            }
            for job in waiting.by_ref() {
                let Some(board) = job.state.packed() else {
                    passed_on.push(job);
                    continue;
                };
                round.set_board(simd, lane, board);
                tile_sums[lane] = job.state.watched_tile().map(|_| board.values().iter().sum());
                round.set_steps(lane, place.insert(Occupant::new(job)).rest());
                break;
            }
        }
        // Where most games have to be passed on, as in a file of random steps, it is quicker not to start them.
        if count - finished - passed_on.len() < MIN_GAMES || passed_on.len() >= finished + MIN_GAMES {
            break;
        }
        play_round(level, &mut round, rules);
    }
    for (lane, place) in occupants.into_iter().enumerate() {
        if let Some(occupant) = place {
            passed_on.push(occupant.leave_with(round.board(simd, lane, STEPS)));
        }
    }
    waiting.chain(passed_on).collect()
}

/// A function of its own, so that the bookkeeping takes none of the circuit's registers.
#[inline(never)]
fn play_round(level: Level, round: &mut Round, rules: Rules) {
    // With the rules as a constant, the compiler drops what lenient ones do not need.
    match rules {
        Rules::Strict => dispatch!(level, simd => round.play(simd, Rules::Strict)),
        Rules::Lenient => dispatch!(level, simd => round.play(simd, Rules::Lenient)),
    }
}

/// Reports each of a lane's first steps of the round that makes a tile whose time is wanted.
#[inline(always)]
fn time_tiles<S: Simd>(simd: S, round: &Round, lane: usize, steps: usize, occupant: &mut Occupant<'_, '_>) {
    let largest = round.max_tile(simd, lane, steps);
    let mut first = 0;
    while first < steps
        && let Some(tile) = occupant.watched_tile().filter(|&tile| tile <= largest)
    {
        // The largest tile never shrinks, so a binary search finds the step.
        let mut last = steps - 1;
        while first < last {
            let middle = first.midpoint(last);
            if round.max_tile(simd, lane, middle + 1) >= tile {
                last = middle;
            } else {
                first = middle + 1;
            }
        }
        occupant.reach_watched_tile(first);
        first += 1;
    }
}
