//! Replays many games at once, one in each lane of a vector.
//!
//! # The problem
//!
//! A vector board plays one step of 16, 32 or 64 games, depending on the processor. But games differ in length, and any
//! of them may hold an illegal step. Checking for either after every step would cost most of the gain.
//!
//! # The algorithm
//!
//! Play goes in *rounds* of as many steps as there are lanes, and this module does the bookkeeping between them. A lane
//! whose game has ended goes to the next waiting game. A round reports only which lanes met something unusual. Such a
//! game goes back to its board from before the round, and its `GameState` plays those steps again to find out what
//! happened. Once fewer than `MIN_GAMES` games are left, the caller finishes them one by one.
//!
//! # An example
//!
//! With 32 lanes, a game of 70 steps stays for three rounds. It plays 32, 32 and 6 steps, and its lane is idle for the
//! rest of the third. If its step 40 is illegal, the second round flags the lane. The `GameState` then starts from the
//! board after step 32, plays steps 33 to 39 and stops at step 40. No other game is affected.

mod round;

use std::cmp::Reverse;

use fearless_simd::{Level, prelude::*};

use self::round::{Mode, Round};
use super::{Backend, bitsliced, dispatch, occupant::Occupant, state::Job};
use crate::rules::Rules;

/// With fewer games than this, the tables are faster.
const MIN_GAMES: usize = 4;

/// So they are for a game of fewer steps than this, which they finish before it could be put in a lane and taken out.
const MIN_STEPS: usize = 8;

impl Mode {
    fn of(job: &Job<'_>) -> Option<Self> {
        let (rows, cols) = (job.steps.shape.rows(), job.steps.shape.cols());
        match (job.state.rules(), rows, cols) {
            _ if job.steps.len() < MIN_STEPS => None,
            (Rules::Strict, 4, 4) if !job.steps.rewards.short.is_empty() => Some(Self::Scored),
            (Rules::Lenient, 4, 4) => Some(Self::Hopeful),
            (Rules::Strict, 4, 4) if job.state.watched_tile().is_some() => Some(Self::Timed),
            (Rules::Strict, 4, 4) => Some(Self::Strict),
            (Rules::Strict, 2..=4, 2..=4) => Some(Self::Walled),
            _ => None,
        }
    }
}

/// Plays as many of the jobs' steps as the lanes can, which for many 4x4 games is nearly all. The bit lanes have
/// the first turn at the games that suit them. The caller must then call `Job::finish` on each job to play the rest.
pub(crate) fn play_in_lanes(jobs: &mut [Job<'_>], backend: Backend) {
    let Some(level) = backend.vectors().filter(|_| jobs.len() >= MIN_GAMES) else { return };
    let mut by_mode: [Vec<&mut Job<'_>>; 5] = Default::default();
    let count = jobs.len();
    for job in jobs {
        if let Some(mode) = Mode::of(job) {
            let chosen = &mut by_mode[mode as usize];
            chosen.reserve(count - chosen.len());
            chosen.push(job);
        }
    }
    for (mode, mut chosen) in
        [Mode::Hopeful, Mode::Strict, Mode::Timed, Mode::Walled, Mode::Scored].into_iter().zip(by_mode)
    {
        if let Mode::Hopeful | Mode::Strict | Mode::Timed = mode {
            let rules = if mode == Mode::Hopeful { Rules::Lenient } else { Rules::Strict };
            chosen = bitsliced::play(level, rules, longest_first(chosen));
        }
        if chosen.len() >= MIN_GAMES {
            dispatch!(level, simd => play_with(simd, level, mode, longest_first(chosen)));
        }
    }
}

/// The order in which all lanes finish at about the same time. That of short games hardly matters.
fn longest_first<'j, 'a>(mut jobs: Vec<&'j mut Job<'a>>) -> Vec<&'j mut Job<'a>> {
    jobs.sort_by_key(|job| Reverse(job.steps.packed.len() / 512));
    jobs
}

#[inline(always)]
fn play_with<S: Simd>(simd: S, level: Level, mut mode: Mode, jobs: Vec<&mut Job<'_>>) {
    let width = S::u8s::LEN;
    let mut unfinished = jobs.len();
    let mut waiting = jobs.into_iter();
    let mut round = Round::new();
    let mut occupants: Vec<Option<Occupant<'_, '_>>> =
        (0..width).map(|lane| Some(seat(waiting.next()?, &mut round, lane))).collect();
    while unfinished >= MIN_GAMES {
        round.fill_steps(
            simd,
            occupants.iter().map(|occupant| occupant.as_ref().map_or(&[][..], Occupant::rest)),
        );
        if mode == Mode::Scored {
            round.fill_claims(
                simd,
                occupants.iter().map(|occupant| occupant.as_ref().map_or(&[][..], Occupant::claims)),
            );
        }
        let mut unusual = round.play(level, mode);
        if mode == Mode::Hopeful && unusual != 0 {
            round.undo();
            mode = Mode::Probing;
            unusual = round.play(level, mode);
        }
        // A game that spawns on a taken cell usually does so often, so probing stays on until a round does not need it.
        if mode == Mode::Probing && std::mem::take(&mut unusual) == 0 {
            mode = Mode::Hopeful;
        }
        let mut watchers = round.has_made_tile & !unusual;
        while watchers != 0 {
            let lane = watchers.trailing_zeros() as usize;
            if let Some(occupant) = &mut occupants[lane] {
                occupant.reach_watched_tile(round.pass_watched_tile(lane));
            }
            watchers &= watchers - 1;
        }
        for (lane, place) in occupants.iter_mut().enumerate() {
            let Some(occupant) = place else { continue };
            let is_unusual = unusual >> lane & 1 != 0;
            if !is_unusual {
                occupant.pass(width.min(occupant.rest().len()), round.fours(lane));
                if !occupant.rest().is_empty() {
                    occupant.leave_waypoint(|| round.board(lane, false));
                    continue;
                }
            }
            let Some(occupant) = place.take() else { continue };
            let job = occupant.leave(round.board(lane, is_unusual));
            let goes_on = is_unusual && replay_round(job, width);
            unfinished -= usize::from(!goes_on);
            *place = if goes_on { Some(job) } else { waiting.next() }.map(|job| seat(job, &mut round, lane));
        }
    }
    for (lane, occupant) in occupants.into_iter().enumerate() {
        if let Some(occupant) = occupant {
            occupant.leave(round.board(lane, false));
        }
    }
}

#[cfg(test)]
thread_local!(pub(super) static REPLAYED_ROUNDS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });

/// Plays one round's steps again without vectors. Returns whether they were all legal and the game has more.
#[cold]
fn replay_round(job: &mut Job<'_>, steps: usize) -> bool {
    #[cfg(test)]
    REPLAYED_ROUNDS.set(REPLAYED_ROUNDS.get() + 1);
    job.play(steps) && !job.steps.spawning().is_empty()
}

/// Puts a game in a lane.
#[inline(always)]
fn seat<'j, 'a>(job: &'j mut Job<'a>, round: &mut Round, lane: usize) -> Occupant<'j, 'a> {
    round.set_up(lane, &job.state, job.steps.shape);
    Occupant::new(job)
}
