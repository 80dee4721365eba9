//! Whether a game's share of 4s could have come from fair spawns.

const FAIR_SHARE: f64 = 0.1;
const ALARM: f64 = 1e-6;

pub(crate) fn is_suspect(fours: u64, spawns: u64) -> bool {
    let (fours, spawns) = (fours as f64, spawns as f64);
    let mean = spawns * FAIR_SHARE;
    // Most games end here: within three deviations, no tail is near the alarm.
    if (fours - mean).powi(2) <= 9.0 * mean * (1.0 - FAIR_SHARE) {
        return false;
    }
    let tail = if fours > mean {
        at_least(fours, spawns, FAIR_SHARE)
    } else {
        at_least(spawns - fours, spawns, 1.0 - FAIR_SHARE)
    };
    2.0 * tail < ALARM
}

/// The chance of `hits` or more in `trials`, for `hits` above the mean, where the terms only shrink.
fn at_least(mut hits: f64, trials: f64, chance: f64) -> f64 {
    let ln_factorial = |n: f64| libm::lgamma(n + 1.0);
    let ln_ways = ln_factorial(trials) - ln_factorial(hits) - ln_factorial(trials - hits);
    let mut term = (ln_ways + hits * chance.ln() + (trials - hits) * (1.0 - chance).ln()).exp();
    let mut sum = 0.0;
    while term > sum * f64::EPSILON {
        sum += term;
        term *= (trials - hits) / (hits + 1.0) * chance / (1.0 - chance);
        hits += 1.0;
    }
    sum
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

    #[test]
    fn long_games() {
        assert!(!is_suspect(10_001_000, 100_000_000));
        assert!(is_suspect(10_020_000, 100_000_000));
        assert!(is_suspect(0, 100_000_000));
    }
}
