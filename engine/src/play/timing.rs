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
    /// How many of them have no known interval. These add nothing to `millis`.
    pub unknown: u64,
    /// Whether the game's first step is among the unknown ones. 2048verse never times it.
    pub first_is_unknown: bool,
}

impl Elapsed {
    /// The unknown intervals after the first step. The clock starts with that step, so only these make `millis` too low.
    pub fn gaps(self) -> u64 {
        self.unknown - u64::from(self.first_is_unknown)
    }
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
        self.total.first_is_unknown |= self.total.moves == 0 && millis.is_none();
        self.total.moves += 1;
        self.total.unknown += u64::from(millis.is_none());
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
        self.total.first_is_unknown |= self.total.moves == 0 && times.short.first() == Some(&UNKNOWN_MILLIS);
        self.total.moves += times.short.len() as u64;
        self.total.unknown += others - times.large.len() as u64;
        self.total.millis =
            times.large.iter().copied().fold(self.total.millis.saturating_add(sum), u64::saturating_add);
    }
}
