//! Whether a game's share of 4s could have come from fair spawns.

use statrs::distribution::{Binomial, DiscreteCDF};

use crate::rules::Spawn;

/// The chance that a spawn is a 4 in the real game.
const FOUR_CHANCE: f64 = Spawn::Four.chance();
const ALARM: f64 = 1e-6;

/// Whether twice the binomial tail of this many 4s is under `ALARM`. That is a true chance only if the number of spawns
/// was fixed beforehand.
pub(crate) fn is_suspect(fours: u64, spawns: u64) -> bool {
    let mean = spawns as f64 * FOUR_CHANCE;
    // Most games end here: within three deviations, no tail is near the alarm.
    if (fours as f64 - mean).powi(2) <= 9.0 * mean * (1.0 - FOUR_CHANCE) {
        return false;
    }
    let fair = Binomial::new(FOUR_CHANCE, spawns).expect("a chance from 0 to 1");
    let tail = if fours as f64 > mean { fair.sf(fours - 1) } else { fair.cdf(fours) };
    2.0 * tail < ALARM
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_pascals_triangle() {
        let mut chances = vec![1.0];
        for spawns in 0..600 {
            for fours in 0..=spawns {
                let (low, high): (f64, f64) = (chances[..=fours].iter().sum(), chances[fours..].iter().sum());
                assert_eq!(
                    is_suspect(fours as u64, spawns as u64),
                    2.0 * low.min(high) < 1e-6,
                    "{fours}/{spawns}"
                );
            }
            chances.push(0.0);
            for fours in (0..chances.len()).rev() {
                chances[fours] =
                    0.9 * chances[fours] + if fours > 0 { 0.1 * chances[fours - 1] } else { 0.0 };
            }
        }
    }

    /// The least and the most that pass, from `scipy.stats.binom`.
    #[test]
    fn long_games() {
        for (spawns, least, most) in
            [(10_000, 856, 1_150), (1_000_000, 98_536, 101_471), (100_000_000, 9_985_328, 10_014_678)]
        {
            let suspects =
                [0, least - 1, least, most, most + 1, spawns].map(|fours| is_suspect(fours, spawns));
            assert_eq!(suspects, [true, true, false, false, true, true], "{spawns}");
        }
    }
}
