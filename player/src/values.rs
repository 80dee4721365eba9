//! What a search finds, and which direction the player takes from that.

use tilt2048_board::Direction;

/// The value of each direction on one board.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Values {
    values: [Option<f32>; 4],
    may_survive: [bool; 4],
}

impl Values {
    /// `None` if a slide in that direction changes nothing.
    pub fn get(&self, direction: Direction) -> Option<f32> {
        self.values[direction as usize]
    }

    /// The direction with the largest value, and of equals the first in [`Direction::ALL`]. One that is certain to end
    /// the game is taken only if all are. A dead board has none.
    #[inline]
    pub fn best(&self) -> Option<Direction> {
        self.best_among([true; 4])
    }

    /// The [`best`](Self::best) of the directions that are allowed, in the order of [`Direction::ALL`].
    #[inline]
    pub fn best_among(&self, is_allowed: [bool; 4]) -> Option<Direction> {
        // No value is negative, so their bits are in the same order as they are. Whole numbers need no branch to compare.
        let rank = |index: usize| {
            let rank = |value: f32| {
                (1 + u64::from(self.may_survive[index])) << 34
                    | u64::from(value.to_bits()) << 2
                    | (3 - index as u64)
            };
            self.values[index].filter(|_| is_allowed[index]).map_or(0, rank)
        };
        let best = (0..4).map(rank).fold(0, u64::max);
        (best > 0).then(|| Direction::ALL[3 - best as usize % 4])
    }

    /// `survival` is the chance that the spawn after that slide does not end the game.
    #[inline(always)]
    pub(crate) fn set(&mut self, direction: usize, value: f32, survival: f64) {
        self.values[direction] = Some(value);
        self.may_survive[direction] = survival > 0.0;
    }
}
