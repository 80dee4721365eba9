//! Confidence intervals, all at 95%.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

const UPPER_QUANTILE: f64 = 0.975;

/// Above this many degrees of freedom, statrs loses digits of Student's quantile, while an expansion around the normal
/// quantile gives nine.
const LARGE_FREEDOM: f64 = 2000.0;

/// A figure, and its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The value that was observed in the games.
    pub value: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Estimate {
    /// Returns Student's interval for a value whose variance was estimated with the given degrees of freedom.
    pub fn student(value: f64, variance: f64, freedom: f64) -> Self {
        let z = normal_quantile();
        let quantile = match StudentsT::new(0.0, 1.0, freedom) {
            Ok(student) if freedom < LARGE_FREEDOM => student.inverse_cdf(UPPER_QUANTILE),
            Ok(_) => {
                z + (z.powi(3) + z) / 4.0 / freedom
                    + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / 96.0 / freedom.powi(2)
            }
            // Welch's freedom is 0/0 when there is no variance, and then any quantile will do.
            Err(_) => z,
        };
        let margin = quantile * variance.sqrt();
        Self { value, low: value - margin, high: value + margin }
    }

    /// Returns Wilson's interval for the share of hits. There must be at least one trial.
    pub(super) fn wilson(hits: u64, trials: u64) -> Self {
        let z = normal_quantile();
        let lower_end = |hits: u64| {
            let hits = hits as f64;
            let trials = trials as f64;
            let spread = z * (hits * (trials - hits) / trials + z * z / 4.0).sqrt();
            // The usual form, with its subtraction moved to where it cannot cancel.
            hits * hits / trials / (hits + z * z / 2.0 + spread)
        };
        Self {
            value: hits as f64 / trials as f64,
            low: lower_end(hits),
            high: 1.0 - lower_end(trials - hits),
        }
    }
}

fn normal_quantile() -> f64 {
    Normal::standard().inverse_cdf(UPPER_QUANTILE)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From `scipy.stats.t.ppf(0.975, freedom)`.
    #[test]
    fn students_quantiles() {
        for (freedom, expected) in [
            (1.0, 12.706204736),
            (1.5, 6.016663104),
            (2.0, 4.302652730),
            (39.0, 2.022690920),
            (1000.0, 1.962339081),
            (100000.0, 1.959987708),
            (1900000.0, 1.959965233),
            (1000000000.0, 1.959963987),
        ] {
            let found = Estimate::student(0.0, 1.0, freedom).high;
            assert!((found / expected - 1.0).abs() < 1e-8, "{freedom}: {found}");
        }
    }

    #[test]
    fn more_freedom_always_narrows_the_interval() {
        let quantile = |tenths: u32| Estimate::student(0.0, 1.0, f64::from(tenths) / 10.0).high;
        assert!((10..30_000).step_by(3).map(quantile).is_sorted_by(|wider, narrower| wider > narrower));
    }

    /// From `scipy.stats.binomtest(hits, trials).proportion_ci(method="wilson")`.
    #[test]
    fn wilsons_intervals() {
        for (hits, trials, low, high) in [
            (0, 1, 0.000000000000, 0.793450685623),
            (0, 50, 0.000000000000, 0.071347599133),
            (1, 4, 0.045587260810, 0.699358157418),
            (81, 263, 0.255288519878, 0.366209576983),
            (50, 50, 0.928652400867, 1.000000000000),
            (999999, 1000000, 0.999994335088, 0.999999823475),
        ] {
            let found = Estimate::wilson(hits, trials);
            assert!((found.low - low).abs() + (found.high - high).abs() < 1e-9, "{hits}: {found:?}");
        }
    }
}
