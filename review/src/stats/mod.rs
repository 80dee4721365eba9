//! Statistics over many games, with confidence intervals.

mod interval;

use std::{
    collections::{BTreeMap, BTreeSet},
    iter,
};

use serde::{Serialize, Serializer, ser::SerializeMap};
use tilt2048_engine::{Outcome, Shape};

pub use self::interval::Estimate;

/// Statistics over good games. They do not depend on the order in which games are added or summaries merged.
///
/// The intervals assume that the games are independent. Memory grows only with the number of different scores.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    games: u64,
    failed: u64,
    forfeited: u64,
    moves: u64,
    idle_moves: u64,
    spawns: u64,
    fours: u64,
    finished: u64,
    /// The sum of the finished games' scores.
    finished_score: u128,
    from_opening: u64,
    sizes: BTreeSet<Shape>,
    /// The games with each score.
    scores: BTreeMap<u64, u64>,
    /// The games with each largest tile.
    ended: BTreeMap<u64, u64>,
}

impl Summary {
    /// Counts a game.
    pub fn add(&mut self, outcome: &Outcome) {
        let size = outcome.board.shape();
        self.games += 1;
        self.moves += outcome.moves;
        self.idle_moves += outcome.idle_moves;
        self.sizes.insert(size);
        self.spawns += outcome.spawns();
        self.fours += outcome.fours;
        if outcome.is_over() {
            self.finished += 1;
            self.finished_score += u128::from(outcome.score);
        }
        self.from_opening += u64::from(outcome.from_opening);
        *self.scores.entry(outcome.score).or_default() += 1;
        *self.ended.entry(outcome.board.max_tile()).or_default() += 1;
    }

    /// Counts a good game that its player lost by a fault, as a bot does that crashes. It is in every figure as far as
    /// it went, and the record counts it as failed too.
    pub fn add_forfeited(&mut self, outcome: &Outcome) {
        self.add(outcome);
        self.forfeited += 1;
    }

    /// Counts a malformed or illegal game, which is in no figure but [`failed`](Self::failed).
    pub fn add_failed(&mut self) {
        self.failed += 1;
    }

    /// Counts the games of another summary.
    pub fn merge(&mut self, other: &Self) {
        self.games += other.games;
        self.failed += other.failed;
        self.forfeited += other.forfeited;
        self.moves += other.moves;
        self.idle_moves += other.idle_moves;
        self.sizes.extend(&other.sizes);
        self.spawns += other.spawns;
        self.fours += other.fours;
        self.finished += other.finished;
        self.finished_score += other.finished_score;
        self.from_opening += other.from_opening;
        for (counts, more) in [(&mut self.scores, &other.scores), (&mut self.ended, &other.ended)] {
            more.iter().for_each(|(&key, games)| *counts.entry(key).or_default() += games);
        }
    }

    /// How many good games it has.
    pub fn games(&self) -> u64 {
        self.games
    }

    /// How many games were malformed or illegal.
    pub fn failed(&self) -> u64 {
        self.failed
    }

    /// How many of the good games were [forfeited](Self::add_forfeited).
    pub fn forfeited(&self) -> u64 {
        self.forfeited
    }

    /// The total number of moves.
    pub fn moves(&self) -> u64 {
        self.moves
    }

    /// The total number of [idle moves](Outcome::idle_moves).
    pub fn idle_moves(&self) -> u64 {
        self.idle_moves
    }

    /// The rows and columns of their boards, ascending. Scores on different boards are hardly to be pooled.
    pub fn sizes(&self) -> impl ExactSizeIterator<Item = Shape> + '_ {
        self.sizes.iter().copied()
    }

    /// The number of games that are over.
    pub fn finished(&self) -> u64 {
        self.finished
    }

    /// The number of games that began with two tiles, each a 2 or a 4.
    pub fn from_opening(&self) -> u64 {
        self.from_opening
    }

    /// The share of all spawns that were a 4, if there was a spawn.
    pub fn four_share(&self) -> Option<f64> {
        (self.spawns > 0).then(|| self.fours as f64 / self.spawns as f64)
    }

    /// The best score, if there is a game.
    pub fn max_score(&self) -> Option<u64> {
        self.scores.keys().next_back().copied()
    }

    /// The middle score, or the mean of the middle two.
    pub fn median_score(&self) -> Option<f64> {
        let ranked = |rank: u64| {
            let mut seen = 0;
            self.scores.iter().find_map(|(&score, games)| {
                seen += games;
                (seen > rank).then_some(score as f64)
            })
        };
        Some(ranked(self.games.checked_sub(1)? / 2)?.midpoint(ranked(self.games / 2)?))
    }

    /// Whether any game is not over. Its score is then less than it might have become.
    pub fn has_cut_games(&self) -> bool {
        self.finished < self.games
    }

    /// The mean score of the games that are over, if there is one.
    pub fn mean_score_finished(&self) -> Option<f64> {
        (self.finished > 0).then(|| self.finished_score as f64 / self.finished as f64)
    }

    /// The mean score, if there is a game. With [cut games](Self::has_cut_games), it is only a lower bound.
    pub fn mean_score(&self) -> Option<f64> {
        let sum: u128 =
            self.scores.iter().map(|(&score, &games)| u128::from(score) * u128::from(games)).sum();
        (self.games > 0).then(|| sum as f64 / self.games as f64)
    }

    /// The sample's standard deviation of the score, if there are two games.
    pub fn sd_score(&self) -> Option<f64> {
        let mean = self.mean_score()?;
        let squares = self.scores.iter().map(|(&score, &games)| games as f64 * (score as f64 - mean).powi(2));
        (self.games > 1).then(|| (squares.sum::<f64>() / self.freedom()).sqrt())
    }

    /// The mean score with Student's interval, if there are two games.
    pub fn mean_score_interval(&self) -> Option<Estimate> {
        Some(Estimate::student(self.mean_score()?, self.variance_of_mean()?, self.freedom()))
    }

    /// This mean score less the other's, with Welch's interval, if each has two games.
    pub fn mean_score_over(&self, other: &Self) -> Option<Estimate> {
        let own = self.variance_of_mean()?;
        let others = other.variance_of_mean()?;
        let freedom =
            (own + others).powi(2) / (own.powi(2) / self.freedom() + others.powi(2) / other.freedom());
        Some(Estimate::student(self.mean_score()? - other.mean_score()?, own + others, freedom))
    }

    /// Each tile that is the largest in some game, ascending, with the number of those games. An empty board
    /// gives 0.
    pub fn ended(&self) -> impl DoubleEndedIterator<Item = (u64, u64)> + '_ {
        self.ended.iter().map(|(&tile, &games)| (tile, games))
    }

    /// Each tile from 2 up to the largest in any game.
    pub fn tiles(&self) -> impl Iterator<Item = u64> + '_ {
        iter::successors(Some(2), |tile: &u64| tile.checked_mul(2)).take_while(|&tile| self.reached(tile) > 0)
    }

    /// The number of games whose largest tile is at least `tile`.
    pub fn reached(&self, tile: u64) -> u64 {
        self.ended.range(tile..).map(|(_, games)| games).sum()
    }

    /// The share of games that [reached](Self::reached) `tile`, with Wilson's interval, if there is a game.
    pub fn reach_rate(&self, tile: u64) -> Option<Estimate> {
        (self.games > 0).then(|| Estimate::wilson(self.reached(tile), self.games))
    }

    fn freedom(&self) -> f64 {
        self.games as f64 - 1.0
    }

    fn variance_of_mean(&self) -> Option<f64> {
        Some(self.sd_score()?.powi(2) / self.games as f64)
    }
}

/// The record that `tilt2048 stats --json` prints. Its `games` include those that failed.
impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let interval = self.mean_score_interval();
        let reached: BTreeMap<_, _> = self.tiles().map(|tile| (tile, self.reached(tile))).collect();
        let mut record = serializer.serialize_map(None)?;
        record.serialize_entry("games", &(self.games + self.failed))?;
        record.serialize_entry("failed", &(self.failed + self.forfeited))?;
        record.serialize_entry("moves", &self.moves)?;
        record.serialize_entry("mean_score", &self.mean_score())?;
        record.serialize_entry("max_score", &self.max_score())?;
        record.serialize_entry("reached", &reached)?;
        record.serialize_entry("sd_score", &self.sd_score())?;
        record.serialize_entry("median_score", &self.median_score())?;
        record.serialize_entry("mean_score_low", &interval.map(|interval| interval.low))?;
        record.serialize_entry("mean_score_high", &interval.map(|interval| interval.high))?;
        record.serialize_entry("finished", &self.finished)?;
        record.serialize_entry("from_opening", &self.from_opening)?;
        record.serialize_entry("four_share", &self.four_share())?;
        record.serialize_entry("ended", &self.ended)?;
        record.serialize_entry("idle_moves", &self.idle_moves)?;
        record.serialize_entry("mean_score_finished", &self.mean_score_finished())?;
        record.end()
    }
}
