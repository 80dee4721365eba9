//! The tally of a trainer's games.

/// The games that ended during some training. Only those that began with an opening count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scores {
    /// How many there were.
    pub games: u64,
    /// The sum of their scores.
    pub total: u64,
    /// The sum of the squares of their scores.
    squares: u128,
    /// The games with each exponent of the largest tile.
    ended: [u64; 16],
}

impl Scores {
    pub(super) fn add(&mut self, score: u64, max_tile: u64) {
        self.games += 1;
        self.total += score;
        self.squares += u128::from(score).pow(2);
        self.ended[max_tile.ilog2() as usize] += 1;
    }

    /// The games of both.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            games: self.games + other.games,
            total: self.total + other.total,
            squares: self.squares + other.squares,
            ended: std::array::from_fn(|exponent| self.ended[exponent] + other.ended[exponent]),
        }
    }

    /// `None` if there is no game.
    pub fn mean(self) -> Option<f64> {
        (self.games > 0).then(|| self.total as f64 / self.games as f64)
    }

    /// The sample's variance of the score, if there are two games.
    pub fn variance(self) -> Option<f64> {
        let games = u128::from(self.games);
        let spread = games * self.squares - u128::from(self.total).pow(2);
        (games > 1).then(|| spread as f64 / (games * (games - 1)) as f64)
    }

    /// The number of games whose largest tile is at least `tile`.
    pub fn reached(self, tile: u64) -> u64 {
        (0..).zip(self.ended).filter(|(exponent, _)| 1 << exponent >= tile).map(|(_, games)| games).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figures_are_those_of_the_games() {
        let [mut some, mut more] = [Scores::default(); 2];
        some.add(10, 4);
        more.add(20, 2048);
        more.add(60, 32768);
        let all = some.and(more);
        assert_eq!((all.mean(), all.variance(), some.variance()), (Some(30.0), Some(700.0), None));
        assert_eq!([4, 2048, 4096, 65536].map(|tile| all.reached(tile)), [3, 2, 1, 0]);
    }
}
