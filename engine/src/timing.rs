use crate::columns::UNKNOWN_MILLIS;

/// The smallest tile whose time is kept.
const FIRST_TIMED_TILE: u64 = 512;

/// Time spent on some steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Elapsed {
    /// The number of steps.
    pub moves: u64,
    /// The sum of their known intervals.
    pub millis: u64,
    /// How many of them have no known interval. These add nothing to `millis`.
    pub unknown: u64,
}

/// How long a recorded game took.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// Over all steps.
    pub total: Elapsed,
    /// Each tile from 512 up, with the time through the step that first made it.
    pub tiles: Vec<(u64, Elapsed)>,
}

impl Timing {
    /// The next tile whose time is kept.
    pub(crate) fn awaited_tile(&self) -> u64 {
        self.tiles.last().map_or(FIRST_TIMED_TILE, |(tile, _)| 2 * tile)
    }

    /// Counts steps that took these times.
    #[inline]
    pub(crate) fn add(&mut self, times: &[u64]) {
        // Each half is summed apart, which cannot overflow and so needs no check in the loop.
        let (mut low, mut high, mut unknown) = (0, 0, 0);
        for &millis in times {
            let known = if millis == UNKNOWN_MILLIS { 0 } else { millis };
            unknown += u64::from(millis == UNKNOWN_MILLIS);
            (low, high) = (low + (known & 0xffff_ffff), high + (known >> 32));
        }
        self.total.moves += times.len() as u64;
        self.total.unknown += unknown;
        self.total.millis =
            self.total.millis.saturating_add(low).saturating_add(high.saturating_mul(1 << 32));
    }
}
