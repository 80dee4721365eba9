//! Many games at once, a game in each lane of a vector board.
//!
//! Play goes in rounds of as many steps as there are lanes. Between two rounds, a lane whose game has ended is given to
//! the next. Nothing is explained here: if anything out of the ordinary happens to a game, its game state takes that round
//! again, step by step.

mod round;

use std::cmp::Reverse;

use fearless_simd::{Level, prelude::*};

use self::round::{Mode, Round};
use super::{Backend, dispatch, state::Job};
use crate::rules::{PackedStep, Rules, Shape};

/// With fewer games than this, the tables are faster.
const MIN_GAMES: usize = 4;

impl Mode {
    fn of(job: &Job<'_>) -> Option<Self> {
        let Shape { rows, cols } = job.steps.shape;
        match (job.state.rules(), rows, cols) {
            _ if job.steps.spawning().is_empty() => None,
            (Rules::Strict, 4, 4) if !job.steps.rewards.short.is_empty() => Some(Self::Scored),
            (Rules::Lenient, 4, 4) => Some(Self::Hopeful),
            (Rules::Strict, 4, 4) if job.state.watched_tile().is_some() => Some(Self::Timed),
            (Rules::Strict, 4, 4) => Some(Self::Strict),
            (Rules::Strict, 2..=4, 2..=4) => Some(Self::Walled),
            _ => None,
        }
    }
}

/// Plays what it can of the jobs, which is nearly all of many 4x4 games. `Job::finish` does the rest.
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
        if chosen.len() >= MIN_GAMES {
            // Longest first, so that the lanes run dry together. Among short games it matters too little.
            chosen.sort_by_key(|job| Reverse(job.steps.packed.len() / 512));
            dispatch!(level, simd => play_with(simd, level, mode, chosen));
        }
    }
}

/// The game in a lane.
struct Occupant<'j, 'a> {
    job: &'j mut Job<'a>,
    /// The steps that the lane has yet to play, of so many that it was given.
    rest: &'a [PackedStep],
    given: usize,
    fours: u64,
}

#[inline(always)]
fn play_with<S: Simd>(simd: S, level: Level, mut mode: Mode, jobs: Vec<&mut Job<'_>>) {
    let width = S::u8s::LEN;
    let mut unfinished = jobs.len();
    let mut waiting = jobs.into_iter();
    let mut round = Round::new();
    let mut occupants: Vec<Option<Occupant<'_, '_>>> =
        (0..width).map(|lane| Some(Occupant::new(waiting.next()?, &mut round, lane))).collect();
    while unfinished >= MIN_GAMES {
        round.fill_steps(
            simd,
            level,
            occupants.iter().map(|occupant| occupant.as_ref().map_or(&[][..], |occupant| occupant.rest)),
        );
        if mode == Mode::Scored {
            round.fill_claims(
                simd,
                level,
                occupants.iter().map(|occupant| occupant.as_ref().map_or(&[][..], Occupant::claims)),
            );
        }
        let mut unusual = round.play(level, mode);
        if mode == Mode::Hopeful && unusual != 0 {
            round.undo();
            mode = Mode::Probing;
            unusual = round.play(level, mode);
        }
        // Games that probe do so often, so the search goes on until a round has no use for it.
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
                occupant.rest = &occupant.rest[width.min(occupant.rest.len())..];
                occupant.fours += round.fours(lane);
                if !occupant.rest.is_empty() {
                    continue;
                }
            }
            let Some(occupant) = place.take() else { continue };
            let job = occupant.leave(round.board(lane, is_unusual));
            let goes_on = is_unusual && replay_round(job, width);
            unfinished -= usize::from(!goes_on);
            *place = if goes_on { Some(job) } else { waiting.next() }
                .map(|job| Occupant::new(job, &mut round, lane));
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

/// Has the game state take so many steps, and says whether they were legal and there are more.
#[cold]
fn replay_round(job: &mut Job<'_>, steps: usize) -> bool {
    #[cfg(test)]
    REPLAYED_ROUNDS.set(REPLAYED_ROUNDS.get() + 1);
    let mut round = job.steps.first(steps);
    let length = round.len();
    let is_legal = job.state.run(&mut round).is_ok();
    job.steps.take(length - round.len());
    is_legal && !job.steps.spawning().is_empty()
}

impl<'j, 'a> Occupant<'j, 'a> {
    #[inline(always)]
    fn new(job: &'j mut Job<'a>, round: &mut Round, lane: usize) -> Self {
        round.set_up(lane, &job.state, job.steps.shape);
        let rest = job.steps.spawning().packed;
        Self { job, rest, given: rest.len(), fours: 0 }
    }

    /// The rewards of the rest.
    #[inline(always)]
    fn claims(&self) -> &[u8] {
        &self.job.steps.rewards.short[self.played()..]
    }

    #[inline(always)]
    fn played(&self) -> usize {
        self.given - self.rest.len()
    }

    /// Tells the game state which step of the present round made its tile.
    #[cold]
    fn reach_watched_tile(&mut self, step: usize) {
        let steps = self.job.steps.take(self.played() + step + 1);
        self.given -= steps.len();
        self.job.state.reach_watched_tile(steps);
    }

    /// Tells the game state how far the lane got.
    #[inline(always)]
    fn leave(self, cells: [u8; 16]) -> &'j mut Job<'a> {
        let played = self.job.steps.take(self.played());
        self.job.state.advance(played, cells, self.fours);
        self.job
    }
}
