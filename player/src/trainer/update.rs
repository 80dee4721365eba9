//! Moves the weights toward what followed a game's boards.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use fearless_simd::Simd;
use tilt2048_board::Board;

use super::Recipe;
use crate::lookup::{Lookup, Places, SYMMETRIES, Weight, prefetch};

/// While one board is learnt from, the weights and errors of so many boards before it are on their way from memory.
const BOARDS_AHEAD: usize = 2;

/// What all the learners change. Two may now and then overwrite each other's update, which does no harm.
pub(super) struct SharedWeights<'a> {
    pub(super) lookup: Lookup<'a>,
    /// The tables of `lookup`.
    pub(super) tables: Vec<&'a [AtomicU32]>,
    pub(super) errors: Vec<&'a [[AtomicU32; 2]]>,
    pub(super) recipe: Recipe,
    pub(super) past_errors: f32,
    pub(super) max_error: f32,
}

#[inline(always)]
fn add(float: &AtomicU32, amount: f32) {
    float.store((float.get() + amount).to_bits(), Relaxed);
}

impl SharedWeights<'_> {
    /// Learns from some slid boards, last first. Each comes with its slide's score, and the last is worth `target`.
    /// Returns whether every error was a number of a sound size.
    #[inline(always)]
    pub(super) fn learn<S: Simd>(&self, simd: S, path: &[(Board, f32)], mut target: f32) -> bool {
        let mut is_sound = true;
        let tables = self.lookup.stride();
        // A ring that has the places of the board that is learnt from, and of those that are on their way.
        let mut ring = vec![Places::default(); tables * (BOARDS_AHEAD + 1)];
        let start = |turn: usize| tables * (turn % (BOARDS_AHEAD + 1));
        for turn in (0..path.len() + BOARDS_AHEAD).rev() {
            if let Some(ahead) = turn.checked_sub(BOARDS_AHEAD) {
                let places = &mut ring[start(ahead)..][..tables];
                self.lookup.locate(simd, path[ahead].0, places);
                self.lookup.prefetch(places);
                prefetch(&self.errors, places);
            }
            if let Some(&(_, score)) = path.get(turn) {
                let value = self.update(&ring[start(turn)..][..tables], target);
                is_sound &= (target - value).abs() < self.max_error;
                target = score + self.recipe.lambda * target + (1.0 - self.recipe.lambda) * value;
            }
        }
        is_sound
    }

    /// Moves a board's value toward a target, and returns the value that it had.
    #[inline(always)]
    fn update(&self, places: &[Places], target: f32) -> f32 {
        let value = self.lookup.sum(places);
        let error = target - value;
        let step = error * (self.recipe.rate / (SYMMETRIES * places.len()) as f32);
        let least_size = self.past_errors + f32::MIN_POSITIVE;
        for (table, (weights, places)) in self.tables.iter().zip(places).enumerate() {
            let places = places.map(|place| place as usize);
            let Some(errors) = self.errors.get(table) else {
                places.into_iter().for_each(|place| add(&weights[place], step));
                continue;
            };
            for place in places {
                let [sum, size] = errors[place].each_ref().map(Weight::get);
                // The tiny amount makes the first rate in an untrained network 1.
                let coherence = (sum.abs() + f32::MIN_POSITIVE) / (size + least_size);
                add(&weights[place], coherence * step);
                errors[place][0].store((sum + error).to_bits(), Relaxed);
                errors[place][1].store((size + error.abs()).to_bits(), Relaxed);
            }
        }
        value
    }
}
