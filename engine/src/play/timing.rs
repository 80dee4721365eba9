use super::GameState;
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

/// The numbers of the moves that first made each timed tile. Most short games make none, and pay for no memory.
#[derive(Clone, Debug, Default)]
#[expect(clippy::box_collection, reason = "a game's state is kept small")]
pub(super) struct TileMoves(Option<Box<Vec<u64>>>);

impl TileMoves {
    #[inline]
    pub(super) fn all(&self) -> &[u64] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    /// The next tile whose time is kept.
    #[inline]
    pub(super) fn awaited_tile(&self) -> u64 {
        FIRST_TIMED_TILE << self.all().len()
    }

    #[cold]
    pub(super) fn push(&mut self, number: u64) {
        self.0.get_or_insert_default().push(number);
    }
}

impl Timing {
    /// Goes on to where the game now stands. `times` starts at the first move that is not yet counted.
    #[inline(always)]
    pub(crate) fn up_to(mut self, state: &GameState, mut times: NumbersRef<'_, Millis>) -> Self {
        for &number in &state.tile_moves()[self.tiles.len()..] {
            self.add_all(times.take((number - self.total.moves) as usize));
            self.tiles.push((FIRST_TIMED_TILE << self.tiles.len(), self.total));
        }
        self.add_all(times.take((state.moves() - self.total.moves) as usize));
        self
    }

    /// Counts many steps with their times.
    #[inline(always)]
    fn add_all(&mut self, times: NumbersRef<'_, Millis>) {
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
