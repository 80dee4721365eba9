//! A game while a kernel that plays many at once holds its board.

use super::{Cells, Job, Waypoint};
use crate::rules::{Board, PackedStep};

/// The game in a lane. Its state is told of its progress only when it leaves, or makes a tile whose time is wanted.
pub(super) struct Occupant<'j, 'a> {
    job: &'j mut Job<'a>,
    /// The steps that the lane has yet to play.
    rest: &'a [PackedStep],
    /// The length of `rest`, plus the steps that are played but not yet reported to the game's state.
    given: usize,
    fours: u64,
    is_traced: bool,
}

impl<'j, 'a> Occupant<'j, 'a> {
    #[inline(always)]
    pub(super) fn new(job: &'j mut Job<'a>) -> Self {
        let rest = job.steps.spawning().packed;
        Self { is_traced: job.waypoints.is_some(), job, rest, given: rest.len(), fours: 0 }
    }

    #[inline(always)]
    pub(super) fn rest(&self) -> &'a [PackedStep] {
        self.rest
    }

    /// The rewards that the record claims for the steps in `rest`.
    #[inline(always)]
    pub(super) fn claims(&self) -> &[u8] {
        &self.job.steps.rewards.short[self.played()..]
    }

    #[inline(always)]
    pub(super) fn watched_tile(&self) -> Option<u64> {
        self.job.state.watched_tile()
    }

    #[inline(always)]
    fn played(&self) -> usize {
        self.given - self.rest.len()
    }

    /// Moves past so many steps, which placed so many 4s.
    #[inline(always)]
    pub(super) fn pass(&mut self, steps: usize, fours: u64) {
        self.rest = &self.rest[steps..];
        self.fours += fours;
    }

    /// Notes the board after the steps that have been passed, if the game is to be traced.
    #[inline(always)]
    pub(super) fn leave_waypoint(&mut self, cells: impl FnOnce() -> Cells) {
        if self.is_traced {
            let waypoint = Waypoint { steps_left: self.job.steps.len() - self.played(), cells: cells() };
            self.job.waypoints.get_or_insert_default().push(waypoint);
        }
    }

    /// Tells the game's state that the step at this index of `rest` makes the tile whose time is wanted. That step must
    /// be passed before the game leaves.
    #[cold]
    pub(super) fn reach_watched_tile(&mut self, index: usize) {
        let steps = self.job.steps.take(self.given + index + 1 - self.rest.len());
        self.given -= steps.len();
        self.job.state.reach_watched_tile(steps.len());
    }

    /// Frees the lane, and tells the game's state how far it got.
    #[inline(always)]
    pub(super) fn leave(self, cells: [u8; 16]) -> &'j mut Job<'a> {
        let played = self.job.steps.take(self.played());
        self.job.state.advance(played.len(), cells, self.fours);
        self.job
    }

    #[inline(always)]
    pub(super) fn leave_with(self, board: Board) -> &'j mut Job<'a> {
        let played = self.job.steps.take(self.played());
        self.job.state.advance_to(played.len(), board, self.fours);
        self.job
    }
}

/// Starts to fetch the steps that a kernel will want a few rounds after the first of these. The processor's own
/// prefetcher cannot follow a separate stream for each of dozens of games.
#[inline(always)]
pub(super) fn prefetch(column: &[u8]) {
    prefetch_index::prefetch_index(column, 192);
}
