//! The figures that a log states beside its boards: numbers of games, counts of moves, scores and rewards.
//!
//! A number or a count can announce a new game. A score or a reward is checked against what each slide earns.

use super::{
    chain::follows_an_opening,
    layout::{Figure, MAX_FIGURES, Meaning, Scoring, Timing},
    value::Value,
};
use crate::rules::Grid;

/// What each of a layout's figures says beside one board. One that says nothing is blank.
pub(super) type Stated = [Value; MAX_FIGURES];

/// The most that the step before a log's first board can have scored: two 4s that merge.
const FIRST_REWARD: u64 = 8;

/// A score that a log states, beside the one that the rules give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Comparison {
    pub(super) stated: u64,
    pub(super) expected: u64,
    /// Tiles have merged since the last comparison.
    pub(super) has_scored: bool,
}

/// Follows one field of scores through the games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Tally {
    /// What the field should say. A running score goes on from the log's own last figure, so that one raised
    /// score is one error.
    expected: u64,
    origin: Origin,
    /// A figure that waits for the step that it tells of.
    waiting: Option<u64>,
    /// The latest step has been compared, so a figure beside a repeated board may be lower.
    is_compared: bool,
    has_scored: bool,
}

/// What a game's first figure is compared with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Origin {
    /// The log starts in mid-game, so any figure will do.
    #[default]
    Unknown,
    /// The game starts from nothing, or from the score that the log carries over from the game before.
    Opening { carried: u64 },
    /// The first figure has come.
    Known,
}

impl Tally {
    pub(super) fn start_game(&mut self, board: &Grid) {
        let is_early = board.is_opening() || follows_an_opening(board);
        let origin = if is_early { Origin::Opening { carried: self.expected } } else { Origin::Unknown };
        *self = Self { origin, ..Self::default() };
    }

    /// Takes a board, with the figure beside it and the reward of the slide to it, if it has them.
    #[inline]
    pub(super) fn take(
        &mut self,
        way: Scoring,
        stated: Option<u64>,
        reward: Option<u64>,
    ) -> Option<Comparison> {
        let late = stated.filter(|_| way.timing == Timing::Late).map(|stated| self.compare(stated));
        if let Some(reward) = reward {
            self.expected = if way.is_running { self.expected.saturating_add(reward) } else { reward };
            self.origin = if way.is_running { self.origin } else { Origin::Known };
            self.is_compared = false;
            self.has_scored |= reward > 0;
        }
        match way.timing {
            Timing::Late => late,
            Timing::After => stated.map(|stated| self.compare(stated)),
            Timing::Before => {
                let due = self.waiting.take_if(|_| reward.is_some());
                self.waiting = stated.or(self.waiting);
                due.map(|stated| self.compare(stated))
            }
        }
    }

    fn compare(&mut self, stated: u64) -> Comparison {
        let excess = stated.checked_sub(self.expected);
        let is_allowed = match std::mem::replace(&mut self.origin, Origin::Known) {
            Origin::Unknown => true,
            Origin::Opening { carried } => excess.is_some_and(|more| more <= FIRST_REWARD || more == carried),
            Origin::Known => self.is_compared && excess.is_none(),
        };
        let expected = if is_allowed { stated } else { self.expected };
        self.is_compared = true;
        self.expected = stated;
        Comparison { stated, expected, has_scored: std::mem::take(&mut self.has_scored) }
    }
}

/// What the figures of one game after another have said so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Ledger {
    latest: Stated,
    tallies: [Tally; MAX_FIGURES],
}

impl Ledger {
    /// Whether a game's number changes here, or a count of moves starts again. One that only goes back is an undo.
    pub(super) fn announces_game(&self, figures: &[Figure], stated: &Stated) -> bool {
        figures.iter().zip(self.latest).zip(stated).any(|((figure, old), &new)| match figure.meaning {
            Meaning::GameNumber => new != old && new != Value::BLANK && old != Value::BLANK,
            Meaning::MoveCount => {
                new.number().zip(old.number()).is_some_and(|(new, old)| new <= 1 && new < old)
            }
            _ => false,
        })
    }

    /// The last figure of a game in a field of scores that cannot be checked step by step.
    /// `after` is what the log states after the game's last board.
    pub(super) fn last_score(&self, figures: &[Figure], after: &Stated) -> Option<u64> {
        let index = figures.iter().position(|figure| figure.meaning == Meaning::LastScore)?;
        if figures[index].is_trailing { after[index] } else { self.latest[index] }.number()
    }

    pub(super) fn start_game(&mut self, figures: &[Figure], board: &Grid) {
        for ((figure, latest), tally) in figures.iter().zip(&mut self.latest).zip(&mut self.tallies) {
            match figure.meaning {
                Meaning::Score(_) | Meaning::Reward(_) => tally.start_game(board),
                Meaning::LastScore => *latest = Value::BLANK,
                _ => {}
            }
        }
    }

    /// Remembers what the figures say beside a board.
    #[inline(always)]
    pub(super) fn note(&mut self, figures: &[Figure], stated: &Stated) {
        for (latest, &value) in self.latest.iter_mut().zip(stated).take(figures.len()) {
            *latest = if value == Value::BLANK { *latest } else { value };
        }
    }

    /// Takes a board, with the reward of the slide to it if it has one, and returns the figure that is most wrong.
    /// A figure that is too high is always wrong. A score that is too low is, unless another field has it right.
    #[inline]
    pub(super) fn take(
        &mut self,
        figures: &[Figure],
        stated: &Stated,
        reward: Option<u64>,
    ) -> Option<(Figure, Comparison)> {
        self.note(figures, stated);
        let (mut high, mut low, mut high_reward) = (None, None, None);
        let mut has_agreed = false;
        for (index, (figure, &value)) in figures.iter().zip(stated).enumerate() {
            let Some(way) = figure.scoring() else { continue };
            let Some(found) = self.tallies[index].take(way, value.number(), reward) else { continue };
            match figure.meaning {
                Meaning::Score(_) if found.stated > found.expected => high = Some((index, found)),
                Meaning::Score(_) if found.stated < found.expected => low = Some((index, found)),
                Meaning::Score(_) => has_agreed = true,
                _ if found.stated > found.expected => high_reward = Some((index, found)),
                _ => {}
            }
        }
        high.or(low.filter(|_| !has_agreed)).or(high_reward).map(|(index, found)| (figures[index], found))
    }
}
