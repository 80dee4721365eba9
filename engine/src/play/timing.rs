use crate::tape::{Millis, NumbersRef, Short, UNKNOWN_MILLIS};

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
    /// How many of them have a known interval.
    pub known: u64,
    /// How many of them have no known interval, and so make `millis` too low. The game's first step is not counted:
    /// the clock starts with it, and 2048verse never times it.
    pub unknown: u64,
}

/// How long a recorded game took.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// The time of the whole game.
    pub total: Elapsed,
    /// Each tile from 512 up, with the time through the step that first made it.
    pub tiles: Vec<(u64, Elapsed)>,
}

impl Timing {
    /// The next tile whose time is kept.
    pub(crate) fn awaited_tile(&self) -> u64 {
        self.tiles.last().map_or(FIRST_TIMED_TILE, |(tile, _)| 2 * tile)
    }

    /// Notes that the latest step made that tile.
    pub(crate) fn note_tile(&mut self) {
        self.tiles.push((self.awaited_tile(), self.total));
    }

    /// Counts a step that took this long.
    pub(crate) fn add(&mut self, millis: Option<u64>) {
        self.total.known += u64::from(millis.is_some());
        self.total.unknown += u64::from(self.total.moves > 0 && millis.is_none());
        self.total.moves += 1;
        self.total.millis = self.total.millis.saturating_add(millis.unwrap_or(0));
    }

    /// Counts many steps with their times.
    #[inline(always)]
    pub(crate) fn add_all(&mut self, times: NumbersRef<'_, Millis>) {
        let mut sum = 0;
        let mut others = 0;
        // The sum is taken in blocks, so that it fits in 32-bit lanes.
        for block in times.short.chunks(Millis::MAX.into()) {
            let mut block_sum = 0;
            let mut block_others = 0;
            for &short in block {
                let is_other = short >= Millis::ESCAPE;
                block_sum += if is_other { 0 } else { u32::from(short) };
                block_others += u32::from(is_other);
            }
            sum += u64::from(block_sum);
            others += u64::from(block_others);
        }
        let first_is_unknown = self.total.moves == 0 && times.short.first() == Some(&UNKNOWN_MILLIS);
        self.total.moves += times.short.len() as u64;
        let unknown = others - times.large.len() as u64;
        self.total.known += times.short.len() as u64 - unknown;
        self.total.unknown += unknown - u64::from(first_is_unknown);
        self.total.millis =
            times.large.iter().copied().fold(self.total.millis.saturating_add(sum), u64::saturating_add);
    }
}
