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
    /// Counts a step that scored `score`. `max_tile` is asked only if that could have made a new tile.
    pub(crate) fn add(&mut self, millis: Option<u64>, score: u64, max_tile: impl FnOnce() -> u64) {
        self.total.moves += 1;
        match millis {
            Some(millis) => self.total.millis = self.total.millis.saturating_add(millis),
            None => self.total.unknown += 1,
        }
        let awaited = self.tiles.last().map_or(FIRST_TIMED_TILE, |(tile, _)| 2 * tile);
        if score >= awaited && max_tile() >= awaited {
            self.tiles.push((awaited, self.total));
        }
    }
}
