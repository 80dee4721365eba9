//! The audits' one statistical test: did something happen more or less often than its chances say?
//!
//! A game's length and its free cells depend on its earlier spawns, so the trials are neither independent nor
//! fixed in number, and a binomial tail would not be exact. This test bets. A bet that multiplies the odds of a
//! hit by `r` pays `r^hit / (1 + (r - 1) p)` at a trial whose chance is `p`. Under fair play that is 1 on average
//! whatever went before, so by Ville's inequality a stake of 1 ever grows to `x` with a chance of at most `1 / x`.
//! Using the mean chance in place of each trial's can only lower the winnings, by Jensen's inequality.

use std::ops::{AddAssign, SubAssign};

/// The factor by which a stake must grow to raise an alarm. At most one fair test in this many does so.
pub(super) const ALARM: f64 = 1e9;

/// A chance of 1. Chances are whole numbers so that their sum does not depend on how the work was split.
pub(super) const CERTAIN: u64 = 1 << 44;

/// The bets multiply the odds by `e^(±2^(k/2))` for these `k`: from 0.1% to 3,000-fold.
const BETS: std::ops::RangeInclusive<i32> = -20..=6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Tally {
    pub(super) trials: u64,
    pub(super) hits: u64,
    /// The sum of the trials' chances.
    pub(super) chances: u128,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.trials += other.trials;
        self.hits += other.hits;
        self.chances += other.chances;
    }
}

impl SubAssign for Tally {
    fn sub_assign(&mut self, part: Self) {
        self.trials -= part.trials;
        self.hits -= part.hits;
        self.chances -= part.chances;
    }
}

impl Tally {
    pub(super) fn expected(self) -> f64 {
        // A processor converts each part itself, and would need a library for the whole.
        (self.chances / u128::from(CERTAIN)) as i64 as f64
            + (self.chances as u64 % CERTAIN) as f64 / CERTAIN as f64
    }

    /// No bet wins more than Pearson's statistic. It is infinite if what cannot happen has happened.
    #[inline(always)]
    fn pearson(self) -> f64 {
        let excess = self.hits as f64 - self.expected();
        let expected = self.expected();
        if excess == 0.0 { 0.0 } else { excess.powi(2) / (expected * (1.0 - expected / self.trials as f64)) }
    }

    /// The logarithm of what a stake of 1 grows to, on the bet that multiplies the odds by `e^tilt`.
    fn win(self, tilt: f64) -> f64 {
        let chance = self.expected() / self.trials.max(1) as f64;
        self.hits as f64 * tilt - self.trials as f64 * (tilt.exp_m1() * chance).ln_1p()
    }

    pub(super) fn with_chance(trials: u64, hits: u64, chance: f64) -> Self {
        Self { trials, hits, chances: u128::from(trials) * (chance * CERTAIN as f64).round() as u128 }
    }
}

/// The logarithm of what a stake of 1, spread over the bets, grows to on all these trials, if that is past `limit`.
#[inline(always)]
pub(super) fn surprise(tallies: &[Tally], limit: f64) -> Option<f64> {
    let most: f64 = tallies.iter().map(|tally| tally.pearson()).sum();
    // This settles nearly every fair tally.
    if most <= limit || most.is_infinite() {
        return (most > limit).then_some(most);
    }
    Some(winnings(tallies)).filter(|&mean| mean > limit)
}

#[cold]
fn winnings(tallies: &[Tally]) -> f64 {
    let tilts = BETS.flat_map(|k| [1.0, -1.0].map(|sign| sign * (f64::from(k) / 2.0).exp2()));
    let wins: Vec<f64> = tilts.map(|tilt| tallies.iter().map(|tally| tally.win(tilt)).sum()).collect();
    let best = wins.iter().copied().fold(f64::MIN, f64::max);
    best + (wins.iter().map(|win| (win - best).exp()).sum::<f64>() / wins.len() as f64).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fires(hits: u64, trials: u64, alarm: f64) -> bool {
        surprise(&[Tally::with_chance(trials, hits, 0.1)], alarm.ln()).is_some()
    }

    /// Follows every path, and stops each at its first alarm: the worst that a player could do by quitting.
    #[test]
    fn the_alarm_is_as_rare_as_promised_whenever_the_game_stops() {
        for alarm in [1e2, 1e5, ALARM] {
            let mut quiet = vec![1.0];
            let mut alarmed = 0.0;
            for trials in 1..=400 {
                quiet.push(0.0);
                for hits in (0..quiet.len()).rev() {
                    quiet[hits] =
                        0.9 * quiet[hits] + hits.checked_sub(1).map_or(0.0, |less| 0.1 * quiet[less]);
                    if quiet[hits] > 0.0 && fires(hits as u64, trials, alarm) {
                        alarmed += std::mem::take(&mut quiet[hits]);
                    }
                }
            }
            assert!((0.01..1.0).contains(&(alarmed * alarm)), "{alarmed} for {alarm}");
        }
    }

    /// The thresholds that the manual gives, which were worked out with Python's `decimal`.
    #[test]
    fn where_it_starts_to_fire() {
        let fires = |hits, trials| fires(hits, trials, ALARM);
        for (quiet, loud) in [
            ((0, 224), (0, 225)),
            ((10, 10), (11, 11)),
            ((172, 1000), (173, 1000)),
            ((41, 1000), (40, 1000)),
            ((102112, 1000000), (102113, 1000000)),
            ((97900, 1000000), (97899, 1000000)),
        ] {
            assert!(!fires(quiet.0, quiet.1) && fires(loud.0, loud.1), "{loud:?}");
        }
    }
}
