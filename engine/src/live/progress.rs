//! What [`LiveGames`](super::LiveGames) counts for each game, and the limits that end one.

use std::iter::zip;

use crate::{
    play::Fleet,
    rules::{Dealer, FOUR_BIT, NO_STEP},
};

/// How far one of the [`LiveGames`](crate::LiveGames) has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// Which of the seed's games it is, counted from 0.
    pub game_index: u64,
    /// The score so far.
    pub score: u32,
    /// The slides that changed the board. Each was followed by a spawn.
    pub moves: u32,
    /// How many of those spawns were a 4.
    pub fours: u32,
    /// The slides that changed nothing.
    pub idle_moves: u32,
    /// How many of those have come since the board last changed.
    pub idle_in_a_row: u32,
}

/// The [`Progress`] of every slot, stored as a column for each field so that a step is counted in vector code.
#[derive(Clone, Debug)]
pub(super) struct Counters {
    pub(super) max_steps: u32,
    pub(super) max_idle_in_a_row: u32,
    game_indexes: Vec<u64>,
    /// The dealer's key for each game.
    keys: Vec<u64>,
    pub(super) scores: Vec<u32>,
    moves: Vec<u32>,
    fours: Vec<u32>,
    idle_moves: Vec<u32>,
    idle_in_a_row: Vec<u32>,
    pub(super) is_truncated: Vec<bool>,
    /// 1 for a game that has ended. These are bytes, so that `memchr` can search them.
    pub(super) has_ended: Vec<u8>,
}

impl Counters {
    pub(super) fn new(count: usize) -> Self {
        Self {
            max_steps: u32::MAX,
            max_idle_in_a_row: u32::MAX,
            game_indexes: vec![0; count],
            keys: vec![0; count],
            scores: vec![0; count],
            moves: vec![0; count],
            fours: vec![0; count],
            idle_moves: vec![0; count],
            idle_in_a_row: vec![0; count],
            is_truncated: vec![false; count],
            has_ended: vec![0; count],
        }
    }

    pub(super) fn get(&self, slot: usize) -> Progress {
        Progress {
            game_index: self.game_indexes[slot],
            score: self.scores[slot],
            moves: self.moves[slot],
            fours: self.fours[slot],
            idle_moves: self.idle_moves[slot],
            idle_in_a_row: self.idle_in_a_row[slot],
        }
    }

    /// Also gives the fleet the roll for the game's next spawn.
    pub(super) fn set(&mut self, slot: usize, seed: u64, progress: Progress, fleet: &mut Fleet) {
        let Progress { game_index, score, moves, fours, idle_moves, idle_in_a_row } = progress;
        self.game_indexes[slot] = game_index;
        self.keys[slot] = Dealer::key(seed, game_index);
        self.scores[slot] = score;
        self.moves[slot] = moves;
        self.fours[slot] = fours;
        self.idle_moves[slot] = idle_moves;
        self.idle_in_a_row[slot] = idle_in_a_row;
        self.is_truncated[slot] = self.limits()(moves, idle_moves, idle_in_a_row);
        self.has_ended[slot] = u8::from(self.is_truncated[slot] || fleet.legal[slot] == 0);
        fleet.rolls[slot] = next_roll(self.keys[slot], moves);
    }

    /// Counts the step that the fleet has just played, and gives it the rolls for the next.
    ///
    /// Each loop has few columns and no branch, so that the compiler turns it into vector code.
    #[inline(always)]
    pub(super) fn add_step(&mut self, fleet: &mut Fleet) {
        for (score, &reward) in zip(&mut self.scores, &fleet.rewards) {
            *score = score.wrapping_add(reward);
        }
        for ((moves, fours), &step) in zip(zip(&mut self.moves, &mut self.fours), &fleet.steps) {
            *moves = moves.wrapping_add(u32::from(step & NO_STEP == 0));
            *fours = fours.wrapping_add(u32::from(step & (NO_STEP | FOUR_BIT) == FOUR_BIT));
        }
        for ((idle, in_a_row), &step) in zip(zip(&mut self.idle_moves, &mut self.idle_in_a_row), &fleet.steps)
        {
            let is_idle = u32::from(step & NO_STEP != 0);
            *idle = idle.wrapping_add(is_idle);
            *in_a_row = in_a_row.wrapping_add(1) & is_idle.wrapping_neg();
        }
        let is_at_limit = self.limits();
        let counts = zip(zip(&self.moves, &self.idle_moves), &self.idle_in_a_row);
        for (is_truncated, ((&moves, &idle), &in_a_row)) in zip(&mut self.is_truncated, counts) {
            *is_truncated = is_at_limit(moves, idle, in_a_row);
        }
        for (has_ended, (&is_truncated, &legal)) in
            zip(&mut self.has_ended, zip(&self.is_truncated, &fleet.legal))
        {
            *has_ended = u8::from(is_truncated | (legal == 0));
        }
        for (roll, (&key, &moves)) in zip(&mut fleet.rolls, zip(&self.keys, &self.moves)) {
            *roll = next_roll(key, moves);
        }
    }

    /// The test of whether a game with so many moves, idle moves and idle moves in a row is truncated.
    #[inline(always)]
    fn limits(&self) -> impl Fn(u32, u32, u32) -> bool + use<> {
        let Self { max_steps, max_idle_in_a_row, .. } = *self;
        move |moves, idle, in_a_row| (moves.wrapping_add(idle) >= max_steps) | (in_a_row >= max_idle_in_a_row)
    }

    pub(super) fn swap_remove(&mut self, slot: usize) {
        self.game_indexes.swap_remove(slot);
        self.keys.swap_remove(slot);
        self.scores.swap_remove(slot);
        self.moves.swap_remove(slot);
        self.fours.swap_remove(slot);
        self.idle_moves.swap_remove(slot);
        self.idle_in_a_row.swap_remove(slot);
        self.is_truncated.swap_remove(slot);
        self.has_ended.swap_remove(slot);
    }
}

#[inline(always)]
fn next_roll(key: u64, moves: u32) -> [u8; 4] {
    Dealer::roll(key, u64::from(moves) + 1).to_le_bytes()
}
